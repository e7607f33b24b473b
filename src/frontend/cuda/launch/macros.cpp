#include "src/frontend/cuda/launch/macros.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <utility>

#include "src/frontend/cuda/source/tokens.h"
#include "src/support/text.h"

namespace smemsim::cuda {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string, std::less<>>;

void add_names(std::string_view text, Names& names) {
  for (const auto* end = text.begin(); end != text.end();) {
    const auto* const start = std::find_if(end, text.end(), continues_name);
    end = std::find_if_not(start, text.end(), continues_name);
    if (start != end && !names.contains(std::string_view(start, end))) names.emplace(start, end);
  }
}

void add_names_in_file(const std::string& path, bool only_directives, Names& names) {
  std::ifstream file(path);
  bool continues = false;
  for (std::string line; std::getline(file, line);) {
    const bool is_directive = continues || trim(line).starts_with('#');
    continues = is_directive && trim(line).ends_with('\\');
    if (is_directive || !only_directives) add_names(line, names);
  }
}

bool lies_in(const fs::path& file, const std::string& folder) {
  std::error_code absent;
  const fs::path rest = file.lexically_relative(fs::weakly_canonical(fs::absolute(folder, absent), absent));
  return !rest.empty() && *rest.begin() != "..";
}

}  // namespace

std::vector<Note> note_unused_macros(const Definitions& definitions, const std::vector<std::string>& sources,
                                     const std::vector<std::string>& own_folders) {
  if (definitions.empty()) return {};
  Names own;
  std::vector<std::string> libraries;
  for (const auto& [name, value] : definitions) add_names(value, own);
  for (const std::string& source : sources) {
    if (std::ranges::any_of(own_folders,
                            [&](const std::string& folder) { return lies_in(source, folder); })) {
      add_names_in_file(source, false, own);
    } else {
      libraries.push_back(source);
    }
  }
  Names in_libraries;
  std::vector<Note> notes;
  for (const auto& [definition, value] : definitions) {
    const std::string name = definition.substr(0, definition.find('('));
    if (own.contains(name)) continue;
    for (const std::string& library : std::exchange(libraries, {}))
      add_names_in_file(library, true, in_libraries);
    if (in_libraries.contains(name)) continue;
    notes.push_back({"-D " + printable(name) +
                     " seems to have no effect, since no file of the compilation mentions it" +
                     suggestion(name, std::vector<std::string>(own.begin(), own.end()))});
  }
  return notes;
}

}  // namespace smemsim::cuda
