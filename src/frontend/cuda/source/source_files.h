#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "src/frontend/common/kernel.h"
#include "src/frontend/cuda/source/source_code.h"

namespace smemsim::cuda {

/// The source files that a kernel's code names, where they can still be read.
class SourceFiles {
 public:
  /// `compiled` is null unless smemsim has compiled the code itself.
  explicit SourceFiles(std::shared_ptr<const KernelSource> compiled) : compiled_(std::move(compiled)) {}

  const std::shared_ptr<const KernelSource>& compiled() const { return compiled_; }

  /// Empty if the file or the line is not there.
  std::string_view line(const Location& where);

  /// Adds the place, the element type and the extents of the array's declaration. `use` is the first line of
  /// `kernel` that accesses it. One extent that cannot be worked out follows from the size.
  void describe(SharedArray& array, const std::string& kernel, const Location& use);

 private:
  const std::vector<std::string>& lines(const std::string& path);

  std::shared_ptr<const KernelSource> compiled_;
  std::map<std::string, std::vector<std::string>> files_;
  std::map<std::string, SourceCode> codes_;  ///< by the file that each starts from
};

}  // namespace smemsim::cuda
