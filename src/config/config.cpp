#include "src/config/config.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>

#include "src/config/config_file.h"
#include "src/config/cost_table.h"
#include "src/config/keys.h"
#include "src/config/shipped.h"
#include "src/support/text.h"

namespace smemsim {
namespace {

const ConfigKey& find_key(const std::string& name, const Location& where) {
  const auto found = std::ranges::find(config_keys(), lower_case(name), &ConfigKey::name);
  if (found != config_keys().end()) return *found;
  std::vector<std::string> known;
  for (const ConfigKey& key : config_keys()) known.push_back(key.name);
  const std::string hint = suggestion(name, known);
  throw InputError(
      where, "unknown key " + in_quotes(name) + (hint.empty() ? "; 'smemsim archs --all' lists them" : hint));
}

void assign(const ConfigKey& key, std::string_view value, Parameters& parameters, const Location& where) {
  try {
    key.set(parameters, value);
  } catch (const std::invalid_argument& expected) {
    throw InputError(
        where, fmt::format("{} cannot be {}: it must be {}", key.name, in_quotes(value), expected.what()));
  }
}

Location place_of(const Override& setting) {
  return {printable("--set " + setting.key + '=' + setting.value)};
}

/// What a hash picks from. Without a hash, each `unit_bytes` of memory go to the next entry.
struct HashedTable {
  std::string_view count_key;
  std::string_view entry;
  unsigned count;
  unsigned unit_bytes;
};

/// Why the hash cannot index the table, as the rest of a sentence that starts with its key.
std::optional<std::string> fault_in(const IndexHash& hash, const HashedTable& table) {
  if (hash.is_none()) return std::nullopt;
  if (!std::has_single_bit(table.count)) {
    return fmt::format("needs a power of two for {}, not {}", table.count_key,
                       table.count == kUnlimited ? "unlimited" : std::to_string(table.count));
  }
  if (hash.kind == IndexHash::Kind::kXor) return std::nullopt;
  if (const unsigned bits = std::countr_zero(table.count); hash.bits != bits) {
    return fmt::format("has {}, but {} = {} needs {}: one for each bit of a {}'s number",
                       counted(hash.bits, "mask"), table.count_key, table.count, bits, table.entry);
  }
  for (const std::uint32_t mask : hash.masks) {
    if (mask % table.unit_bytes == 0) continue;
    return fmt::format(
        "has the mask {:#x}, which would part the {} bytes that share a {}; masks are of byte addresses",
        mask, table.unit_bytes, table.entry);
  }
  // The hash is linear, so it is one-to-one if no other unit of the first row joins address 0.
  for (unsigned unit = 1; unit < table.count; ++unit) {
    if (hash.index(unit * table.unit_bytes, unit, 0, table.count) != 0) continue;
    return fmt::format("is not one-to-one: addresses 0 and {} lie in the same row, and would both get {} 0",
                       unit * table.unit_bytes, table.entry);
  }
  return std::nullopt;
}

}  // namespace

std::string_view name_of(Evidence evidence) {
  constexpr std::array<std::string_view, 6> kNames{"measured", "documented", "published",
                                                   "fitted",   "assumed",    "chosen"};
  return kNames.at(static_cast<std::size_t>(evidence));
}

std::vector<std::string> Changes::sentences() const {
  constexpr std::size_t kLongestWord = 100;
  const auto word = [&](const std::string& text) { return printable(shortened(text, kLongestWord)); };
  std::vector<std::string> changed;
  changed.reserve(settings.size());
  for (const auto& [key, value, was] : settings)
    changed.push_back(fmt::format("{}={} (was {})", key, word(value), was.empty() ? "not set" : word(was)));
  std::vector<std::string> defined;
  defined.reserve(definitions.size());
  for (const auto& [name, value] : definitions) defined.push_back(word(name) + '=' + word(value));

  std::vector<std::string> lines;
  if (!changed.empty())
    lines.push_back(fmt::format("Changed from {}: {}.", word(base), fmt::join(changed, ", ")));
  if (!defined.empty()) lines.push_back(fmt::format("Defined: {}.", fmt::join(defined, ", ")));
  return lines;
}

Override parse_override(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    throw InputError({"--set " + printable(text)}, "expected KEY=VALUE, such as banks.count=16");
  }
  return {std::string(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1)))};
}

void check_override(const Override& setting) {
  Parameters scratch;
  assign(find_key(setting.key, place_of(setting)), setting.value, scratch, place_of(setting));
}

std::vector<std::string> fit_warnings(std::span<const Config> chips,
                                      std::span<const std::string> swept_keys) {
  std::vector<std::string> warnings;
  for (const ConfigKey& key : config_keys()) {
    const auto chooses_it = [&](const Config& chip) {
      return chip.provenance(key.name).evidence == Evidence::kChosen;
    };
    if (!key.is_fit ||
        (std::ranges::count(swept_keys, key.name) == 0 && std::ranges::none_of(chips, chooses_it)))
      continue;
    warnings.push_back(key.name +
                       " is a fit to one chip's timings, not a resource: another value does not describe a "
                       "design that could be built, and more can be slower.");
  }
  return warnings;
}

Config Config::load(const std::string& name_or_path) {
  Config config = ConfigFile::read(name_or_path);
  config.check();
  if (!names_a_file(name_or_path)) return config;
  // Whatever its base, a file would pass for the shipped chip whose name or description it has.
  for (const auto& file : shipped_config_files()) {
    const Config shipped = ConfigFile::read(file.first);
    if (lower_case(config.name()) == shipped.name() || config.description_ == shipped.description_)
      config.base_ = shipped.base_;
  }
  if (!config.base_) config.base_ = std::make_shared<const Parameters>(config.parameters_);
  return config;
}

Config Config::with(std::span<const Override> overrides) const {
  Config changed = *this;
  for (const Override& setting : overrides) {
    changed.set(setting.key, setting.value, {Evidence::kChosen, "--set", place_of(setting)});
  }
  changed.check();
  return changed;
}

std::string Config::value(const std::string& key) const { return find_key(key, {name()}).get(parameters_); }

Provenance Config::provenance(const std::string& key) const {
  const auto found = provenance_.find(find_key(key, {name()}).name);
  return found == provenance_.end() ? Provenance{} : found->second;
}

void Config::set(const std::string& key, std::string_view value, Provenance provenance) {
  const ConfigKey& known = find_key(key, provenance.where);
  assign(known, value, parameters_, provenance.where);
  if (known.name == "cost.table") costs_ = CostTable::load(parameters_.cost.table, provenance.where);
  provenance.order = ++settings_;
  provenance_[known.name] = std::move(provenance);
}

Prices Config::prices() const {
  return (costs_ ? costs_ : CostTable::load(parameters_.cost.table, {}))->prices_of(parameters_);
}

Changes Config::changes(std::map<std::string, std::string> definitions) const {
  Changes changes{.base = base_->name, .definitions = std::move(definitions)};
  for (const ConfigKey& key : config_keys()) {
    Changes::Setting setting{key.name, key.get(parameters_), key.get(*base_)};
    if (setting.value != setting.was) changes.settings.push_back(std::move(setting));
  }
  return changes;
}

void Config::refuse(std::initializer_list<const char*> keys, const std::string& cause) const {
  const auto order = [this](const char* key) { return provenance(key).order; };
  throw InputError(provenance(*std::ranges::max_element(keys, {}, order)).where, cause);
}

void Config::check() const {
  const Parameters& chip = parameters_;
  if (chip.banks.interleave() > chip.banks.width_bytes) {
    refuse({"banks.interleave_bytes", "banks.width_bytes"},
           fmt::format("banks.interleave_bytes ({}) exceeds banks.width_bytes ({})", chip.banks.interleave(),
                       chip.banks.width_bytes));
  }
  if (chip.sm.block_shared_bytes + chip.sm.reserved_bytes > chip.sm.shared_bytes) {
    refuse({"sm.block_shared_bytes", "sm.reserved_bytes", "sm.shared_bytes"},
           fmt::format(
               "sm.block_shared_bytes ({}) and sm.reserved_bytes ({}) do not fit in sm.shared_bytes ({})",
               chip.sm.block_shared_bytes, chip.sm.reserved_bytes, chip.sm.shared_bytes));
  }
  if (chip.crossbar.load_latency < chip.shortest_load_latency()) {
    refuse({"crossbar.load_latency", "banks.cycle_time", "crossbar.return_cycles"},
           fmt::format(
               "crossbar.load_latency ({}) is less than the {} cycles that a load needs to cross the stages",
               chip.crossbar.load_latency, chip.shortest_load_latency()));
  }
  if (const auto fault =
          fault_in(chip.banks.hash, {"banks.count", "bank", chip.banks.count, chip.banks.interleave()}))
    refuse({"banks.hash", "banks.count", "banks.width_bytes", "banks.interleave_bytes"},
           "banks.hash " + *fault);
  // Where every word has a lock of its own, exchanging the locks changes nothing.
  if (chip.atomics.locks == kUnlimited && chip.atomics.lock_hash.kind == IndexHash::Kind::kXor) return;
  if (const auto fault =
          fault_in(chip.atomics.lock_hash, {"atomics.locks", "lock", chip.atomics.locks, kWordBytes}))
    refuse({"atomics.lock_hash", "atomics.locks"}, "atomics.lock_hash " + *fault);
}

std::vector<std::string> shipped_architectures() {
  static const std::vector<std::string> names = [] {
    std::multimap<double, std::string> by_age;
    for (const auto& file : shipped_config_files()) {
      by_age.emplace(ConfigFile::read(file.first).compute_capability_, file.first);
    }
    std::vector<std::string> sorted;
    for (const auto& entry : by_age) sorted.push_back(entry.second);
    return sorted;
  }();
  return names;
}

std::vector<std::string> expand_architectures(std::span<const std::string> names) {
  std::vector<std::string> expanded;
  for (const std::string& name : names) {
    const std::vector<std::string> meant =
        lower_case(name) == "all" ? shipped_architectures() : std::vector{name};
    expanded.insert(expanded.end(), meant.begin(), meant.end());
  }
  return expanded;
}

}  // namespace smemsim
