#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace smemsim {

/// A place in the user's input. `file` may also name an option, such as `--set banks.count=0`.
struct Location {
  std::string file;
  std::uint64_t line = 0;  ///< from 1; 0 where there is none
};

/// `FILE:LINE`, or `FILE` alone.
std::string to_string(const Location& where);

/// Something that the user can mend: the program prints it and exits with status 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause) : std::runtime_error(cause) {}
  InputError(const Location& where, const std::string& cause);
};

}  // namespace smemsim
