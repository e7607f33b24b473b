#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "models/chip/parameters.h"

namespace smemsim {

/// One key of a config. Files and `--set` both hand it text.
struct ConfigKey {
  std::string name;
  /// Throws std::invalid_argument with what the value must be.
  std::function<void(Parameters&, std::string_view)> set;
  std::function<std::string(const Parameters&)> get;
  bool required = false;
  /// Release 1.0 did not have it, and behaved as its default does. A shipped chip may set another value.
  bool is_later_addition = false;
  /// It describes how one chip was seen to behave, and is not a resource: see `fit_warnings`.
  bool is_fit = false;
};

/// In the order of the pipeline.
std::span<const ConfigKey> config_keys();

}  // namespace smemsim
