#include "src/frontend/cuda/launch/options.h"

#include <algorithm>

#include "src/support/text.h"

namespace smemsim {

bool CudaOptions::needs_target_option() const {
  return target || std::ranges::none_of(compiler_options, [](const std::string& option) {
           return option.starts_with("-gencode") || option.starts_with("--generate-code") ||
                  option.starts_with("-arch") || option.starts_with("--gpu-architecture");
         });
}

void CudaOptions::set_argument(const std::string& place, const std::string& value) {
  const std::optional<std::uint64_t> position = parse_unsigned(place);
  (position ? arguments[*position] : named_arguments[place]) = value;
}

const char* CudaOptions::first_launch_flag() const {
  if (block) return "--block";
  if (grid) return "--grid";
  if (cluster) return "--cluster";
  if (dynamic_shared_bytes) return "--dynamic-shared";
  if (!arguments.empty() || !named_arguments.empty()) return "--arg";
  if (!buffers.empty()) return "--buffer";
  return tensor_maps.empty() ? nullptr : "--tensor-map";
}

const char* CudaOptions::first_flag() const {
  if (const char* const flag = first_launch_flag()) return flag;
  if (seed) return "--seed";
  if (max_instructions) return "--max-instructions";
  if (code) return "--code";
  if (target) return "--cuda-arch";
  return joins ? first_compiler_flag() : "--no-join";
}

const char* CudaOptions::first_compiler_flag() const {
  if (!include_folders.empty()) return "-I";
  return compiler_options.empty() ? nullptr : "--nvcc-option";
}

}  // namespace smemsim
