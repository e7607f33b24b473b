#pragma once

#include <string>

#include "src/config/config.h"

namespace smemsim {

/// Whether a config's name is a path rather than that of a shipped architecture.
bool names_a_file(const std::string& name);

/// Reads a config's TOML, on top of its `base`.
class ConfigFile {
 public:
  static Config read(const std::string& name_or_path);

 private:
  class Reader;
};

}  // namespace smemsim
