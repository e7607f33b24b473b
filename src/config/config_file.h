#pragma once

#include <string>

#include "src/config/config.h"

namespace smemsim {

/// Reads a config's TOML, on top of its `base`.
class ConfigFile {
 public:
  static Config read(const std::string& name_or_path);

 private:
  class Reader;
};

}  // namespace smemsim
