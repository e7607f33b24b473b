#include "src/frontend/launches/launch_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <functional>
#include <limits>
#include <set>

#include "src/frontend/common/index_set.h"
#include "src/frontend/common/kernel.h"
#include "src/frontend/common/kernel_name.h"
#include "src/support/file_names.h"
#include "src/support/text.h"
#include "src/support/toml_file.h"

namespace smemsim::launches {
namespace {

constexpr std::size_t kLargestFile = std::size_t{64} << 20;
constexpr std::size_t kMostListed = 12;
constexpr std::uint64_t kMostInteger = std::numeric_limits<std::int64_t>::max();
constexpr std::uint64_t kMostWord = std::numeric_limits<std::uint32_t>::max();

using Texts = std::vector<std::string>;

/// One table of the file. Each value is checked as it is asked for, and `finish` refuses the other keys.
class Table {
 public:
  Table(const toml::table& table, const std::string& file) : table_(table), file_(file) {}

  std::uint32_t line() const { return table_.source().begin.line; }
  [[noreturn]] void fail(const std::string& cause) const { throw InputError({file_, line()}, cause); }

  std::string text(const std::string& key) {
    const toml::node* const node = find(key);
    return node == nullptr ? "" : text_of(key, *node);
  }

  std::optional<std::uint64_t> number(const std::string& key, std::uint64_t least, std::uint64_t most) {
    const toml::node* const node = find(key);
    return node == nullptr ? std::nullopt : std::optional(number_of(key, *node, least, most));
  }

  /// A text, or a number or a list as an option would spell it.
  std::string value(const std::string& key) {
    const toml::node* const node = find(key);
    return node == nullptr ? "" : value_of(key, *node);
  }

  Texts texts(const std::string& key) {
    Texts found;
    for (const toml::node* const item : items(key)) found.push_back(text_of(key, *item));
    return found;
  }

  std::optional<Sizes> sizes(const std::string& key) {
    const std::vector<const toml::node*> given = items(key);
    if (!table_.contains(key)) return std::nullopt;
    Sizes found{1, 1, 1};
    if (given.empty() || given.size() > found.size() || !given.front()->is_integer())
      fail_at(*table_.get(key), key + " needs one to three numbers, as in [32, 8]");
    for (std::size_t axis = 0; axis < given.size(); ++axis)
      found[axis] = number_of(key, *given[axis], 1, kMostWord);
    return found;
  }

  std::map<std::string, std::string> values(const std::string& key) {
    std::map<std::string, std::string> found;
    if (const toml::table* const inner = table(key)) add_values(key, "", *inner, found);
    return found;
  }

  const toml::table* table(const std::string& key) {
    const toml::node* const node = find(key);
    if (node != nullptr && !node->is_table())
      fail_at(*node, in_quotes(key) + " needs a table, as in { 2 = 1024 }");
    return node == nullptr ? nullptr : node->as_table();
  }

  std::vector<Table> tables(const std::string& key) {
    std::vector<Table> found;
    for (const toml::node* const item : items(key)) {
      if (!item->is_table()) fail_at(*item, fmt::format("each {0} is a table that starts with [[{0}]]", key));
      found.emplace_back(*item->as_table(), file_);
    }
    return found;
  }

  void finish(std::string_view name) const {
    for (const auto& [key, node] : table_) {
      if (std::ranges::count(asked_, key.str()) == 0)
        fail_at(node, fmt::format("unknown key {} {}{}", in_quotes(key.str()), name,
                                  suggestion(key.str(), asked_)));
    }
  }

 private:
  [[noreturn]] void fail_at(const toml::node& node, const std::string& cause) const {
    throw InputError(place_in(file_, node), cause);
  }

  const toml::node* find(const std::string& key) {
    asked_.push_back(key);
    return table_.get(key);
  }

  /// A single value stands for a list of one.
  std::vector<const toml::node*> items(const std::string& key) {
    const toml::node* const node = find(key);
    if (node == nullptr) return {};
    if (!node->is_array()) return {node};
    std::vector<const toml::node*> found;
    for (const toml::node& item : *node->as_array()) found.push_back(&item);
    return found;
  }

  std::string text_of(const std::string& key, const toml::node& node) const {
    if (!node.is_string()) fail_at(node, key + " needs a text in quotes");
    if (node.as_string()->get().find('\0') != std::string::npos)
      fail_at(node, key + " holds a NUL character");
    return node.as_string()->get();
  }

  std::uint64_t number_of(const std::string& key, const toml::node& node, std::uint64_t least,
                          std::uint64_t most) const {
    const std::int64_t number = node.is_integer() ? node.as_integer()->get() : -1;
    if (number < 0 || std::uint64_t(number) < least || std::uint64_t(number) > most) {
      fail_at(node, fmt::format("{} needs a whole number from {}{}, without quotes", key, grouped(least),
                                most == kMostInteger ? " on" : " to " + grouped(most)));
    }
    return number;
  }

  std::string value_of(const std::string& key, const toml::node& node) const {
    if (node.is_integer()) return std::to_string(node.as_integer()->get());
    if (node.is_floating_point()) return fmt::format("{:#}", node.as_floating_point()->get());
    if (node.is_boolean()) return node.as_boolean()->get() ? "1" : "0";
    if (!node.is_array()) return text_of(key, node);
    Texts fields;
    for (const toml::node& item : *node.as_array()) fields.push_back(value_of(key, item));
    return fmt::to_string(fmt::join(fields, ","));
  }

  /// TOML reads `job.rows = 4` as a table inside a table.
  void add_values(const std::string& key, const std::string& prefix, const toml::table& inner,
                  std::map<std::string, std::string>& found) const {
    for (const auto& [name, node] : inner) {
      if (node.is_table() && prefix.empty()) {
        add_values(key, std::string(name.str()) + '.', *node.as_table(), found);
      } else {
        found[prefix + std::string(name.str())] = value_of("each entry of " + key, node);
      }
    }
  }

  const toml::table& table_;
  const std::string& file_;
  Texts asked_;
};

/// Launch files are passed around, and many of nvcc's other options can start a program or write a file.
bool only_shapes_code(std::string_view option) {
  // clang-format off
  static const std::set<std::string_view> kAllowed{
      "O0", "O1", "O2", "O3", "Xptxas=-O0", "Xptxas=-O1", "Xptxas=-O2", "Xptxas=-O3", "G", "lineinfo", "w", "restrict",
      "use_fast_math", "expt-relaxed-constexpr", "extended-lambda", "expt-extended-lambda", "extra-device-vectorization",
      "std=", "maxrregcount=", "fmad=", "ftz=", "prec-div=", "prec-sqrt=", "rdc="};
  // clang-format on
  if (!option.starts_with('-')) return false;
  option.remove_prefix(option.starts_with("--") ? 2 : 1);
  const std::size_t value = option.find('=') + 1;
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '+'; };
  return !option.ends_with('=') &&
         (kAllowed.contains(option) || (kAllowed.contains(option.substr(0, value)) &&
                                        std::ranges::all_of(option.substr(value), is_plain)));
}

Launch read_launch(Table& table) {
  Launch launch{.name = table.text("name"),
                .group = table.text("group"),
                .repeat = table.number("repeat", 1, ListedLaunch::kMostRepeats).value_or(1),
                .code = table.text("code"),
                .ptx = table.text("ptx"),
                .kernel = table.text("kernel"),
                .defines = table.values("defines"),
                .includes = table.texts("includes"),
                .nvcc_options = table.texts("nvcc_options"),
                .grid = table.sizes("grid"),
                .block = table.sizes("block"),
                .cluster = table.sizes("cluster"),
                .dynamic_shared = table.number("dynamic_shared", 0, kMostWord),
                .blocks = table.value("blocks"),
                .args = table.values("args"),
                .buffers = table.values("buffers"),
                .tensor_maps = table.values("tensor_maps"),
                .notes = table.texts("notes"),
                .line = table.line()};
  if (std::string target = table.text("cuda_arch"); !target.empty()) launch.cuda_arch = std::move(target);
  table.finish("in [[launch]]");
  if (launch.name.empty()) table.fail("this launch needs a name");
  if (IndexSet::parse(launch.name))
    table.fail("a launch's name cannot be a number, by which --kernel picks launches");
  for (const std::string& option : launch.nvcc_options) {
    if (only_shapes_code(option)) continue;
    table.fail(fmt::format(
        "nvcc_options cannot hold {}: a launch file takes only a few that cannot start a program, such as "
        "-O3 "
        "and -std=c++20. Use defines, includes or cuda_arch; or, if you trust it, give it with --nvcc-option",
        in_quotes(option)));
  }
  if (launch.code.empty()) table.fail("this launch needs code: the file that holds its kernel");
  if (!launch.blocks.empty() && !IndexSet::parse(launch.blocks))
    table.fail("blocks needs indices and ranges such as \"0,4-7\", not " + in_quotes(launch.blocks));
  return launch;
}

MemoryRange read_range(Table& table) {
  const std::optional<std::uint64_t> address = table.number("address", 0, kMostInteger);
  const std::optional<std::uint64_t> offset = table.number("offset", 0, kMostWord);
  MemoryRange range{.symbol = table.text("symbol"),
                    .address = address.value_or(offset.value_or(0)),
                    .bytes = table.number("bytes", 1, kMostInteger).value_or(0),
                    .from = table.text("from"),
                    .contents = table.text("contents"),
                    .unknown = table.text("unknown"),
                    .line = table.line()};
  table.finish("in [[memory]]");
  if (address.has_value() != range.symbol.empty() || (address && offset))
    table.fail("this memory needs either an address, or a symbol and perhaps an offset");
  if (address && *address < kLowestAddress)
    table.fail(fmt::format("addresses start at {:#x}", kLowestAddress));
  if (range.bytes == 0) table.fail("this memory needs its size in bytes");
  if (range.contents.empty() == range.unknown.empty())
    table.fail("this memory needs either its contents, or under 'unknown' the reason why it has none");
  return range;
}

void read_checksums(const toml::table& files, const std::string& path, LaunchFile& file) {
  for (const auto& [name, node] : files) {
    const InputError fault(place_in(path, node), "each file is \"PATH\" = { bytes = N, crc32 = N }");
    if (!node.is_table()) throw fault;
    Table table(*node.as_table(), path);
    const auto bytes = table.number("bytes", 0, kMostInteger);
    const auto crc = table.number("crc32", 0, kMostWord);
    if (!bytes || !crc) throw fault;
    table.finish("in [files]");
    file.files[std::string(name.str())] = {*bytes, static_cast<std::uint32_t>(*crc)};
  }
}

/// Checks the launches' names, and puts the memory in their order.
void connect(LaunchFile& file, const std::string& path) {
  std::map<std::string, std::size_t> positions{{"", 0}};
  Texts names;
  for (const Launch& launch : file.launches) {
    if (!positions.emplace(launch.name, names.size()).second)
      throw InputError({path, launch.line},
                       "an earlier launch has the name " + in_quotes(launch.name) + " too");
    names.push_back(launch.name);
  }
  for (const MemoryRange& range : file.memory) {
    if (!positions.contains(range.from))
      throw InputError({path, range.line},
                       "no launch has the name " + in_quotes(range.from) + suggestion(range.from, names));
  }
  std::multimap<std::size_t, MemoryRange> ordered;
  for (MemoryRange& range : file.memory) {
    const std::size_t position = positions[range.from];
    ordered.emplace(position, std::move(range));
  }
  file.memory.clear();
  for (auto& [position, range] : ordered) file.memory.push_back(std::move(range));
}

std::vector<std::size_t> launches_called(const LaunchFile& file, const std::string& word) {
  const std::vector<Launch>& all = file.launches;
  const std::optional<IndexSet> numbers = IndexSet::parse(word);
  // The first meaning that fits any launch counts.
  const std::array<std::function<bool(std::size_t)>, 4> meanings{
      [&](std::size_t i) { return numbers && numbers->contains(i + 1); },
      [&](std::size_t i) { return all[i].name == word; },
      [&](std::size_t i) { return ('/' + all[i].group + '/').find('/' + word + '/') != std::string::npos; },
      [&](std::size_t i) { return names_kernel(word, all[i].kernel); }};
  std::vector<std::size_t> found;
  for (const auto& fits : meanings) {
    for (std::size_t i = 0; i < all.size() && !word.empty(); ++i) {
      if (fits(i)) found.push_back(i);
    }
    if (!found.empty()) break;
  }
  return found;
}

[[noreturn]] void refuse_pick(const LaunchFile& file, const std::string& word, const std::string& path) {
  Texts known;
  Texts listed;
  for (const Launch& launch : file.launches) {
    known.insert(known.end(), {launch.name, launch.group});
    if (listed.size() < kMostListed)
      listed.push_back(fmt::format("{} {}", listed.size() + 1, in_quotes(launch.name)));
  }
  std::erase(known, "");
  throw InputError({path},
                   fmt::format("--kernel {} matches none of its {}: {}{}{}", in_quotes(word),
                               counted(file.launches.size(), "launch", "launches"), fmt::join(listed, ", "),
                               file.launches.size() > kMostListed ? ", ..." : "", suggestion(word, known)));
}

}  // namespace

Checksum Checksum::of(std::string_view contents) {
  return {contents.size(), static_cast<std::uint32_t>(
                               crc32_z(0, reinterpret_cast<const Bytef*>(contents.data()), contents.size()))};
}

bool is_launch_file(const TextSource& source) {
  return ending_of(source.name()) == ".launches" ||
         source.peek().find("\n[[launch]]") != std::string_view::npos;
}

LaunchFile read_launch_file(TextSource source) {
  const std::string& path = source.name();
  const toml::table root = parse_toml(path, source.read_rest(kLargestFile));
  Table top(root, path);
  const std::optional<std::uint64_t> version = top.number("version", 1, kMostInteger);
  if (!version) top.fail(fmt::format("a launch file starts with the line: version = {}", kVersion));
  if (*version > kVersion)
    top.fail(fmt::format("this launch file is of version {}, and this release reads version {}", *version,
                         kVersion));

  LaunchFile file{.notes = top.texts("notes"), .left_out = top.texts("left_out")};
  for (Table& table : top.tables("launch")) file.launches.push_back(read_launch(table));
  for (Table& table : top.tables("memory")) file.memory.push_back(read_range(table));
  if (const toml::table* const files = top.table("files")) read_checksums(*files, path, file);
  top.finish("in a launch file");
  connect(file, path);
  return file;
}

std::string beside(const std::string& launch_file, const std::string& name) {
  std::error_code absent;
  const bool is_link = std::filesystem::is_symlink(launch_file, absent);
  return (is_link ? std::filesystem::canonical(launch_file, absent) : std::filesystem::path(launch_file))
             .parent_path() /
         name;
}

std::vector<std::size_t> pick_launches(const LaunchFile& file, const std::string& wanted,
                                       const std::string& path) {
  if (file.launches.empty()) {
    std::string cause = "it has no [[launch]]";
    for (const Texts* const texts : {&file.left_out, &file.notes}) {
      for (const std::string& text : *texts) cause += "\n  " + printable(text);
    }
    throw InputError({path}, cause);
  }
  // A kernel's name may hold commas.
  std::vector<std::size_t> picked = launches_called(file, wanted.empty() ? "1-" : wanted);
  if (!picked.empty()) return picked;
  std::set<std::size_t> all;
  for (const std::string& word : split(wanted, ',')) {
    picked = launches_called(file, word);
    if (picked.empty()) refuse_pick(file, word, path);
    all.insert(picked.begin(), picked.end());
  }
  return {all.begin(), all.end()};
}

}  // namespace smemsim::launches
