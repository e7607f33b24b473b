#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <span>
#include <sstream>

#include "tests/common/files.h"
#include "tests/common/program.h"

namespace smemsim::test {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Lines manual_pages() {
  Lines pages{"CONTRIBUTING.md", "README.md"};
  for (const auto& entry : fs::directory_iterator(source_path("docs"))) {
    if (entry.path().extension() == ".md") pages.push_back("docs" / entry.path().filename());
  }
  std::sort(pages.begin(), pages.end());
  return pages;
}

struct Example {
  std::string command;
  Lines output;
  std::size_t block = 0;
};

/// In a `console` block, `$ ` starts a command, and the lines up to the next are what it prints.
std::vector<Example> examples_in(const std::string& page) {
  std::vector<Example> examples;
  bool inside = false;
  std::size_t block = 0;
  for (const std::string& line : lines_of(page)) {
    if (line.starts_with("```")) {
      inside = line == "```console";
      ++block;
    } else if (inside && line.starts_with("$ ")) {
      examples.push_back({line.substr(2), {}, block});
    } else if (inside && examples.at(examples.size() - 1).command.ends_with('\\')) {
      examples.back().command += '\n' + line;
    } else if (inside) {
      examples.back().output.push_back(line);
    }
  }
  return examples;
}

bool compiles_source(const Example& example) {
  return example.command.starts_with("smemsim ") && (example.command + ' ').find(".cu ") != std::string::npos;
}

/// Another release makes other machine code.
bool has_the_manuals_compiler() {
  static const bool has = is_on_path("nvcc") && is_on_path("nvdisasm") &&
                          run_program({"nvcc", "--version"}).out.find("release 13.0") != std::string::npos;
  return has;
}

/// A shown line of `...` stands for any number of lines.
bool matches(std::span<const std::string> shown, std::span<const std::string> printed) {
  if (shown.empty()) return printed.empty();
  if (shown[0] == "...")
    return matches(shown.subspan(1), printed) || (!printed.empty() && matches(shown, printed.subspan(1)));
  return !printed.empty() && shown[0] == printed[0] && matches(shown.subspan(1), printed.subspan(1));
}

/// The names by which links lead to a page's headings.
Lines anchors_in(const std::string& page) {
  Lines anchors;
  for (const std::string& line : lines_of(page)) {
    if (!line.starts_with('#')) continue;
    std::string& anchor = anchors.emplace_back();
    for (const unsigned char c : line.substr(line.find(' ') + 1)) {
      if (c == ' ' || c == '-') anchor += '-';
      if (std::isalnum(c) != 0 || c == '_') anchor += static_cast<char>(std::tolower(c));
    }
  }
  return anchors;
}

class Manual : public testing::TestWithParam<std::string> {};

TEST_P(Manual, CommandsPrintWhatThePageShows) {
  const ScratchFolder folder;
  for (const char* name : {"configs", "docs", "tests", "tools", "traces"})
    fs::create_symlink(source_path(name), folder.path(name));
  const std::vector<Example> examples = examples_in(read_file(source_path(GetParam())));
  std::set<std::size_t> skipped_blocks;
  for (const Example& example : examples) {
    if (compiles_source(example) && !has_the_manuals_compiler()) skipped_blocks.insert(example.block);
  }
  for (const Example& example : examples) {
    if (skipped_blocks.contains(example.block)) continue;
    const Outcome outcome =
        run_program({"bash", "-c", R"(cd "$0" && PATH=$1:$PATH && eval "$2" 2>&1)", folder.path(),
                     fs::path(program_path()).parent_path(), example.command});
    EXPECT_EQ(outcome.status, 0) << example.command;
    EXPECT_TRUE(matches(example.output, lines_of(outcome.out))) << example.command << " prints\n"
                                                                << outcome.out;
  }
  if (!skipped_blocks.empty()) GTEST_SKIP() << "some examples need nvcc 13.0 and nvdisasm";
}

TEST_P(Manual, LinksLeadSomewhere) {
  const fs::path path = source_path(GetParam());
  const std::string page = read_file(path);
  for (std::size_t at = page.find("]("); at != std::string::npos; at = page.find("](", at + 1)) {
    const std::string link = page.substr(at + 2, page.find(')', at) - at - 2);
    if (link.starts_with("http")) continue;
    const std::size_t mark = link.find('#');
    const fs::path target = mark == 0 ? path : path.parent_path() / link.substr(0, mark);
    EXPECT_TRUE(fs::exists(target)) << link;
    if (mark != std::string::npos && fs::exists(target)) {
      EXPECT_THAT(anchors_in(read_file(target)), testing::Contains(link.substr(mark + 1))) << link;
    }
  }
  if (GetParam() != "README.md") {
    EXPECT_THAT(read_file(source_path("README.md")), testing::HasSubstr('(' + GetParam() + ')'));
  }
}

INSTANTIATE_TEST_SUITE_P(Pages, Manual, testing::ValuesIn(manual_pages()));

}  // namespace
}  // namespace smemsim::test
