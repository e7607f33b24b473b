#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <tuple>

namespace smemsim {

/// A place in the user's input. `file` may also name an option, such as `--set banks.count=0`.
struct Location {
  std::string file;
  std::uint64_t line = 0;  ///< from 1; 0 where there is none

  bool operator==(const Location&) const = default;
};

inline auto members_of(Location& where) { return std::tie(where.file, where.line); }

/// `FILE:LINE`, or `FILE` alone.
std::string to_string(const Location& where);

/// Something that the user can mend: the program prints it and exits with status 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause) : std::runtime_error(cause) {}
  InputError(const Location& where, const std::string& cause);
};

/// A failure of the machine and not of the input, such as a full disk or a missing compiler. The same work
/// may succeed later, so it is never kept as a result.
class MachineError : public std::runtime_error {
 public:
  explicit MachineError(const std::string& cause) : std::runtime_error(cause) {}
  MachineError(const Location& where, const std::string& cause)
      : std::runtime_error(InputError(where, cause)) {}
};

/// An exception as plain values, on its way to another process.
struct CaughtError {
  enum class Kind : std::uint8_t { kInput, kMachine, kInternal };

  /// A lack of memory counts as the machine's failure.
  static CaughtError of(const std::exception& error);
  [[noreturn]] void rethrow() const;

  Kind kind = Kind::kInternal;
  std::string message;
};

inline auto members_of(CaughtError& error) { return std::tie(error.kind, error.message); }

}  // namespace smemsim
