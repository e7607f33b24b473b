#pragma once

#include <fmt/format.h>
#include <toml++/toml.h>

#include <string>
#include <string_view>

#include "src/support/error.h"
#include "src/support/text.h"

// What the readers of TOML files share. Each links toml++ itself.
namespace smemsim {

inline Location place_in(const std::string& file, const toml::node& node) {
  return {file, node.source().begin.line};
}

/// Throws InputError, with the line, if `text` is not TOML.
inline toml::table parse_toml(const std::string& file, std::string_view text) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError({file, error.source().begin.line}, printable(error.description()));
  }
}

/// Refuses a file that states another version. `kind` is such as `sweep files`.
inline void check_version(const std::string& file, const toml::table& root, std::string_view kind,
                          std::int64_t readable) {
  const toml::node* const version = root.get("version");
  if (version == nullptr || version->value_or(0L) == readable) return;
  throw InputError(place_in(file, *version),
                   version->is_integer() ? fmt::format("this release reads {} of version {}", kind, readable)
                                         : "the version must be a whole number, without quotes");
}

}  // namespace smemsim
