#include "src/config/config_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "src/config/keys.h"
#include "src/config/shipped.h"
#include "src/support/text.h"
#include "src/support/text_source.h"
#include "src/support/toml_file.h"

namespace smemsim {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kMostBases = 16;
constexpr std::size_t kLargestFile = 1 << 20;
constexpr std::int64_t kFormatVersion = 1;

std::string letters_and_digits(std::string_view text) {
  std::string kept = lower_case(text);
  std::erase_if(kept, [](unsigned char c) { return std::isalnum(c) == 0; });
  return kept;
}

/// Whether a user who typed `H100`, `rtx 4090`, `sm_90a` or `8.9` had this chip in mind.
bool is_card_or_target(std::string_view typed, const Config& chip) {
  const std::string wanted = letters_and_digits(typed);
  const std::string target = letters_and_digits(chip.parameters().launch.target);
  if (wanted == target || wanted == target + 'a' || "sm" + wanted == target) return true;
  // A description is such as `AD102 (RTX 4090)`.
  const std::string card = split(split(chip.description(), '(').back(), ')').front();
  return wanted == letters_and_digits(card) || wanted == letters_and_digits(split(card, ' ').back());
}

std::string unknown_architecture(const std::string& name) {
  const std::string unknown = "unknown architecture " + in_quotes(name);
  const std::vector<std::string> known = shipped_architectures();
  std::vector<std::string> listed;
  for (const std::string& arch : known) {
    const Config chip = Config::load(arch);
    if (is_card_or_target(name, chip))
      return fmt::format("{}; did you mean '{}', which is {}?", unknown, arch, chip.description());
    listed.push_back(fmt::format("{} ({})", arch, chip.parameters().launch.target));
  }
  const std::string hint = suggestion(name, known);
  return unknown +
         (hint.empty() ? fmt::format("; give a .toml file or one of {}", fmt::join(listed, ", ")) : hint);
}

}  // namespace

bool names_a_file(const std::string& name) {
  return name.find('/') != std::string::npos || lower_case(name).ends_with(".toml");
}

class ConfigFile::Reader {
 public:
  /// `named_at` is the line of the config that has this one as its base, if there is one.
  static Config read(const std::string& name, const Location& named_at, unsigned depth) {
    if (depth > kMostBases)
      throw InputError(named_at, fmt::format("more than {} bases: is there a cycle?", kMostBases));
    if (names_a_file(name)) {
      const std::string path = fs::path(named_at.file).parent_path() / name;
      return Reader(path, TextSource(path).read_rest(kLargestFile), depth).config_;
    }
    const auto shipped = shipped_config_files().find(lower_case(name));
    if (shipped == shipped_config_files().end()) {
      throw InputError(depth == 0 ? Location{"--arch"} : named_at, unknown_architecture(name));
    }
    Config config = Reader("configs/" + shipped->first + ".toml", shipped->second, depth).config_;
    config.base_ = std::make_shared<const Parameters>(config.parameters_);
    return config;
  }

 private:
  Reader(std::string file, std::string_view text, unsigned depth) : file_(std::move(file)) {
    const toml::table root = parse_toml(file_, text);
    check_version(file_, root, "configs", kFormatVersion);
    if (const toml::node* base = root.get("base")) inherit(read(text_of(*base), place(*base), depth + 1));
    config_.parameters_.name = fs::path(file_).stem();
    for (const auto& [key, node] : root) read_top_level(std::string(key.str()), node);
    for (const ConfigKey& key : config_keys()) {
      if (!key.required || config_.provenance_.contains(key.name)) continue;
      throw InputError({file_},
                       key.name + " is missing; set it, or start from a shipped chip with base = \"hopper\"");
    }
  }

  Location place(const toml::node& node) const { return place_in(file_, node); }

  /// What is known of one chip is only assumed of another.
  void inherit(Config base) {
    for (auto& [key, provenance] : base.provenance_) {
      if (provenance.evidence == Evidence::kAssumed || provenance.evidence == Evidence::kChosen) continue;
      provenance.source = fmt::format("as on {}, where it is {}", base.name(), name_of(provenance.evidence));
      provenance.evidence = Evidence::kAssumed;
    }
    config_ = std::move(base);
    config_.description_.clear();
  }

  std::string text_of(const toml::node& node) const {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* number = node.as_integer()) return std::to_string(number->get());
    if (const auto* number = node.as_floating_point()) return fmt::to_string(number->get());
    if (const auto* truth = node.as_boolean()) return fmt::to_string(truth->get());
    if (!node.is_array())
      throw InputError(place(node), "expected a number, a string, true, false or a list of strings");
    std::vector<std::string> items;
    for (const toml::node& item : *node.as_array()) items.push_back(text_of(item));
    return fmt::format("{}", fmt::join(items, "+"));
  }

  /// A file that a config names is relative to that config.
  std::string value_of(const std::string& key, const toml::node& node) const {
    std::string text = text_of(node);
    if (lower_case(key) != "cost.table" || !names_a_file(text)) return text;
    return fs::path(file_).parent_path() / text;
  }

  void read_top_level(const std::string& key, const toml::node& node) {
    static const std::vector<std::string> kKeys{"name", "description", "compute_capability", "base",
                                                "version"};
    if (const toml::table* table = node.as_table()) {
      for (const auto& [name, value] : *table) read_setting(key + '.' + std::string(name.str()), value);
    } else if (key == "name") {
      config_.parameters_.name = printable(text_of(node));
    } else if (key == "description") {
      config_.description_ = printable(text_of(node));
    } else if (key == "compute_capability") {
      config_.compute_capability_ = node.value_or(0.0);
    } else if (std::ranges::count(kKeys, key) == 0) {
      const std::string hint = suggestion(key, kKeys);
      if (hint.empty()) return read_setting(key, node);
      throw InputError(place(node), "unknown key " + in_quotes(key) + hint);
    }
  }

  /// `count = 32`, or `count = { value = 32, documented = "where" }`.
  void read_setting(const std::string& key, const toml::node& node) {
    const toml::table* table = node.as_table();
    if (table == nullptr)
      return config_.set(key, value_of(key, node), {Evidence::kChosen, file_, place(node)});
    for (const Evidence evidence : {Evidence::kMeasured, Evidence::kDocumented, Evidence::kPublished,
                                    Evidence::kFitted, Evidence::kAssumed}) {
      const toml::node* source = table->get(name_of(evidence));
      if (source == nullptr || table->size() != 2 || !table->contains("value")) continue;
      return config_.set(key, value_of(key, *table->get("value")),
                         {evidence, printable(text_of(*source)), place(node)});
    }
    throw InputError(place(node), in_quotes(key) +
                                      " must be a plain value, or { value = ..., measured = \"source\" }" +
                                      " with one of measured, documented, published, fitted and assumed");
  }

  std::string file_;
  Config config_;
};

Config ConfigFile::read(const std::string& name_or_path) { return Reader::read(name_or_path, {}, 0); }

}  // namespace smemsim
