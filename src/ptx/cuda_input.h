#pragma once

#include <memory>
#include <optional>
#include <string>

#include "src/ptx/launch/options.h"
#include "src/trace/definitions.h"
#include "src/trace/index_set.h"
#include "src/trace/kernel.h"
#include "src/trace/text_source.h"

namespace smemsim::ptx {

struct Request {
  std::string kernel{};              ///< plain or mangled; may be empty if the file has only one
  std::optional<IndexSet> blocks{};  ///< block 0 if not given
  Definitions definitions{};         ///< macros of a .cu file
  CudaOptions options{};
};

/// Whether `start`, the beginning of a file, is PTX.
bool is_ptx(std::string_view start);

/// One launch of a kernel in a PTX file. Each block is executed when it is asked for.
std::unique_ptr<Input> open_ptx(TextSource source, const Request& request);

/// Likewise for a CUDA file, which nvcc compiles first.
std::unique_ptr<Input> open_cuda(const std::string& path, const Request& request);

}  // namespace smemsim::ptx
