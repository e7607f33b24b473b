#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "src/support/error.h"

namespace smemsim::test {

/// A path in the checkout, such as `traces/transpose.trace`.
std::string source_path(std::string_view relative);

/// The built `smemsim` program.
std::string program_path();

std::string read_file(const std::filesystem::path& path);

/// A folder that lasts as long as this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string path(std::string_view name = {}) const { return folder_ / name; }
  /// Writes a file and returns its path.
  std::string write(std::string_view name, std::string_view contents) const;

 private:
  std::filesystem::path folder_;
};

/// The message of the InputError that `action` throws, or "no error".
template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace smemsim::test
