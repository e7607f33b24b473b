#include "src/sweep/plan/sweep_spec.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "src/config/config_file.h"
#include "src/support/file_names.h"
#include "src/support/text.h"
#include "src/support/text_source.h"
#include "src/support/toml_file.h"
#include "src/sweep/plan/swept_input.h"

namespace smemsim::sweep {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kFormatVersion = 1;
constexpr std::size_t kLargestFile = 1 << 20;

class SweepFile {
 public:
  explicit SweepFile(std::string path) : path_(std::move(path)) {
    const toml::table root = parse_toml(path_, TextSource(path_).read_rest(kLargestFile));
    check_version(path_, root, "sweep files", kFormatVersion);
    for (const auto& [key, node] : root) read(std::string(key.str()), node);
  }

  const SweepSpec& spec() const { return spec_; }

 private:
  using Entry = std::pair<std::string, const toml::node*>;

  void read(const std::string& key, const toml::node& node) {
    static const std::vector<std::string> kKeys{"version",  "title",  "inputs",     "arch",
                                                "set",      "define", "baseline",   "options",
                                                "estimate", "design", "per-kernel", "summary"};
    if (key == "title") {
      spec_.title = printable(text_of(node));
    } else if (key == "inputs") {
      for (const std::string& input : items_of(node, false)) spec_.inputs.push_back(input_at(input));
    } else if (key == "arch") {
      spec_.archs = {key, items_of(node, false), place(node)};
      if (!node.is_array())
        spec_.archs.items = split_outside_paths(text_of(node), fs::path(path_).parent_path());
      for (std::string& arch : spec_.archs.items) arch = names_a_file(arch) ? beside(arch) : arch;
    } else if (key == "set" || key == "define") {
      (key == "set" ? spec_.settings : spec_.definitions) = listings_of(node, true);
    } else if (key == "baseline" || key == "options") {
      (key == "baseline" ? spec_.baseline : spec_.options) = listings_of(node, false);
    } else if (key == "design") {
      spec_.designs = designs_of(node);
    } else if (key == "estimate" || key == "per-kernel" || key == "summary") {
      if (!node.is_boolean()) throw InputError(place(node), key + " must be true or false, without quotes");
      (key == "estimate"  ? spec_.estimates
       : key == "summary" ? spec_.summary
                          : spec_.per_kernel) = node.value_or(false);
    } else if (key != "version") {
      const std::string hint = suggestion(key, kKeys);
      throw InputError(place(node), "a sweep file has no key " + in_quotes(key) +
                                        (hint.empty() ? "; a chip's config is given with --arch" : hint));
    }
  }

  Location place(const toml::node& node) const { return place_in(path_, node); }

  std::string beside(const std::string& name) const {
    const fs::path path = fs::path(path_).parent_path() / name;
    std::error_code absent;
    const fs::path short_path = path.lexically_normal();
    return fs::equivalent(path, short_path, absent) ? short_path : path;
  }

  std::string input_at(const std::string& name) const {
    const std::string path = beside(name);
    std::error_code absent;
    return name == kSuite && !fs::is_regular_file(path, absent) ? name : path;
  }

  std::string text_of(const toml::node& node) const {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* number = node.as_integer()) return std::to_string(number->get());
    if (const auto* truth = node.as_boolean()) return truth->get() ? "true" : "false";
    throw InputError(place(node), "expected a whole number, a string, true or false");
  }

  /// With `cut_at_commas`, one string is a list as on the command line. The items of an array stay whole.
  std::vector<std::string> items_of(const toml::node& node, bool cut_at_commas) const {
    if (!node.is_array()) return cut_at_commas ? split(text_of(node), ',') : std::vector{text_of(node)};
    std::vector<std::string> items;
    for (const toml::node& item : *node.as_array()) items.push_back(text_of(item));
    if (items.empty()) throw InputError(place(node), "the list has no values");
    return items;
  }

  /// TOML reads `banks.count` as a table inside a table.
  static void flatten(const toml::table& table, const std::string& prefix, std::vector<Entry>& entries) {
    for (const auto& [key, node] : table) {
      const std::string name = prefix + std::string(key.str());
      if (const toml::table* inner = node.as_table()) {
        flatten(*inner, name + '.', entries);
      } else {
        entries.emplace_back(name, &node);
      }
    }
  }

  static void sort_by_place(std::vector<Entry>& entries) {
    std::sort(entries.begin(), entries.end(), [](const Entry& left, const Entry& right) {
      return left.second->source().begin < right.second->source().begin;
    });
  }

  /// In the order of the file, which is that of the axes.
  std::vector<Listing> listings_of(const toml::node& node, bool cut_at_commas) const {
    if (!node.is_table()) throw InputError(place(node), "expected a table of NAME = VALUES lines");
    std::vector<Entry> entries;
    flatten(*node.as_table(), "", entries);
    sort_by_place(entries);
    std::vector<Listing> listings;
    listings.reserve(entries.size());
    for (const auto& [name, value] : entries)
      listings.push_back({name, items_of(*value, cut_at_commas), place(*value)});
    return listings;
  }

  std::vector<DesignListing> designs_of(const toml::node& node) const {
    if (!node.is_table())
      throw InputError(place(node), "expected a table such as [design.NAME] for each design");
    std::vector<Entry> entries;
    for (const auto& [name, design] : *node.as_table()) entries.emplace_back(name.str(), &design);
    sort_by_place(entries);
    std::vector<DesignListing> designs;
    designs.reserve(entries.size());
    for (const auto& [name, design] : entries)
      designs.push_back({name, listings_of(*design, false), place(*design)});
    return designs;
  }

  std::string path_;
  SweepSpec spec_;
};

void replace_or_add(std::vector<Listing>& listings, const std::vector<Listing>& typed) {
  for (const Listing& listing : typed) {
    // A name that was typed twice stays twice, for the plan to refuse.
    const auto from_file = std::ranges::find_if(
        listings, [&](const Listing& other) { return other.name == listing.name && other.where.line != 0; });
    (from_file == listings.end() ? listings.emplace_back() : *from_file) = listing;
  }
}

}  // namespace

SweepSpec read_sweep_file(const std::string& path) { return SweepFile(path).spec(); }

SweepSpec overridden(SweepSpec file, const SweepSpec& typed) {
  if (!typed.inputs.empty()) file.inputs = typed.inputs;
  if (!typed.archs.items.empty()) file.archs = typed.archs;
  if (!typed.baseline.empty()) file.baseline = typed.baseline;
  if (!typed.designs.empty()) file.designs = typed.designs;
  file.estimates |= typed.estimates;
  file.per_kernel |= typed.per_kernel;
  file.summary |= typed.summary;
  replace_or_add(file.settings, typed.settings);
  replace_or_add(file.definitions, typed.definitions);
  replace_or_add(file.options, typed.options);
  return file;
}

}  // namespace smemsim::sweep
