#pragma once

#include <map>
#include <string>
#include <vector>

namespace smemsim {

/// How a run departs from a shipped chip, and from its input as written. Every report names these, so that an
/// invented chip cannot pass for a real one.
struct Changes {
  struct Setting {
    std::string key;
    std::string value;
    std::string was;
  };

  /// The shipped chip that the config is based on or named after. A config that is neither is its own base.
  std::string base{};
  std::vector<Setting> settings{};                   ///< those whose value is not the base's
  std::map<std::string, std::string> definitions{};  ///< the `-D` options

  /// `Changed from ada: banks.count=33 (was 32).` and `Defined: PAD=1.`, each only if there is something.
  std::vector<std::string> sentences() const;
};

}  // namespace smemsim
