#include "src/support/error.h"

namespace smemsim {

std::string to_string(const Location& where) {
  return where.line == 0 ? where.file : where.file + ':' + std::to_string(where.line);
}

InputError::InputError(const Location& where, const std::string& cause)
    : std::runtime_error(to_string(where) + ": " + cause) {}

}  // namespace smemsim
