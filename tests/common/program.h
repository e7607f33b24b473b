#pragma once

#include <string>
#include <vector>

namespace smemsim::test {

struct Outcome {
  int status = 0;  ///< 128 plus the signal, if one ended it
  std::string out;
  std::string err;
};

/// Runs a program found on PATH or given by path, without a shell, from the root of the checkout.
Outcome run_program(const std::vector<std::string>& command, const std::string& standard_input = {});

/// Runs the built `smemsim`.
Outcome run_smemsim(std::vector<std::string> arguments, const std::string& standard_input = {});

bool is_on_path(const std::string& program);

}  // namespace smemsim::test
