#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/chip/parameters.h"
#include "src/config/changes.h"
#include "src/config/prices.h"
#include "src/support/error.h"

namespace smemsim {

/// The strongest comes first.
enum class Evidence : std::uint8_t {
  kMeasured,    ///< by this project, on that chip
  kDocumented,  ///< by the vendor
  kPublished,   ///< someone else's measurement
  kFitted,      ///< picked so that the model matches measurements that do not show the value itself
  kAssumed,
  kChosen,  ///< by the user, who gave no source
};

/// `measured`, `documented`, `published`, `fitted`, `assumed` or `chosen`.
std::string_view name_of(Evidence evidence);

/// Why a key has its value.
struct Provenance {
  Evidence evidence = Evidence::kAssumed;
  std::string source = "the default";
  Location where{};
  unsigned order = 0;  ///< later settings have higher numbers
};

/// `--set KEY=VALUE`.
struct Override {
  std::string key;
  std::string value;
};

/// Splits `KEY=VALUE`; the key and value are checked when they are applied.
Override parse_override(std::string_view text);

class CostTable;

/// A chip: its parameters, and where each came from. Anything wrong throws InputError.
class Config {
 public:
  /// A shipped architecture by name, or a TOML file by path.
  static Config load(const std::string& name_or_path);
  /// This config with some keys changed, checked as a whole.
  Config with(std::span<const Override> overrides) const;

  const std::string& name() const { return parameters_.name; }
  const std::string& description() const { return description_; }
  const Parameters& parameters() const { return parameters_; }
  /// The value of a key, as `--set` would spell it.
  std::string value(const std::string& key) const;
  Provenance provenance(const std::string& key) const;
  /// What its shared memory costs, by the table that `cost.table` names.
  Prices prices() const;
  /// Those of a run on this chip with these `-D` options.
  Changes changes(std::map<std::string, std::string> definitions = {}) const;

 private:
  friend class ConfigFile;
  friend std::vector<std::string> shipped_architectures();

  void set(const std::string& key, std::string_view value, Provenance provenance);
  void check() const;
  /// Blames whichever of the keys was set last.
  [[noreturn]] void refuse(std::initializer_list<const char*> keys, const std::string& cause) const;

  Parameters parameters_;
  std::shared_ptr<const Parameters> base_;  ///< see `Changes::base`
  std::string description_;
  double compute_capability_ = 0;
  std::map<std::string, Provenance> provenance_;
  unsigned settings_ = 0;
  std::shared_ptr<const CostTable> costs_;  ///< null for the default
};

/// Oldest first.
std::vector<std::string> shipped_architectures();

/// The list with each `all` replaced by the shipped architectures.
std::vector<std::string> expand_architectures(std::span<const std::string> names);

/// Throws unless the key exists and can have that value on some chip.
void check_override(const Override& setting);

/// A warning for each key that is a fit to one chip's timings, and not a resource that a designer could add
/// or remove, if one of the chips has a chosen value for it or it is among `swept_keys`.
std::vector<std::string> fit_warnings(std::span<const Config> chips,
                                      std::span<const std::string> swept_keys = {});

}  // namespace smemsim
