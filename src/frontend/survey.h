#pragma once

#include <string>
#include <vector>

#include "src/support/text_source.h"

// What can be told of an input without parsing or compiling it.
namespace smemsim {

/// The other files whose contents are part of an input: the traces of a kernel list, what a launch file
/// names, or the headers that a CUDA file includes from beside it or from `include_folders`.
std::vector<std::string> files_drawn_on(TextSource source, const std::vector<std::string>& include_folders);

/// What `-D` can set: a trace's params, or any name that occurs in a CUDA file or those headers.
class InputParameters {
 public:
  InputParameters(TextSource source, const std::vector<std::string>& include_folders);

  const std::vector<std::string>& names() const { return names_; }
  bool has(const std::string& name) const;
  bool are_macros() const { return are_macros_; }
  /// Throws InputError at `where` if no parameter can have this value. A macro can have any.
  void check_value(const std::string& value, const Location& where) const;

 private:
  bool are_macros_;
  std::vector<std::string> names_;
};

}  // namespace smemsim
