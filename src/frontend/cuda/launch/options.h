#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/frontend/common/kernel_code.h"

namespace smemsim {

class BlockObserver;

/// How to compile and launch a kernel from CUDA source, PTX or machine code.
struct CudaOptions {
  static constexpr std::uint64_t kDefaultMaxInstructions = 20'000'000;
  static constexpr const char* kDefaultTarget = "sm_90";

  std::optional<std::array<std::uint32_t, 3>> block{};  ///< may be left out if the kernel has `.reqntid`
  std::optional<std::array<std::uint32_t, 3>> grid{};
  std::optional<std::uint32_t> dynamic_shared_bytes{};
  /// By the parameter's position, from 0: a number, or several for a structure.
  std::map<std::uint64_t, std::string> arguments{};
  /// By a pointer's position or a variable's name: a file, `zeros` or `random[:TYPE[:LOW..HIGH]]`.
  std::map<std::string, std::string> buffers{};
  /// By the place of a tensor map, such as `0`, `0+128`, a variable's name or `all`: `BOX:TYPE[:SWIZZLE]`.
  std::map<std::string, std::string> tensor_maps{};
  std::optional<std::uint64_t> seed{};
  std::optional<std::uint64_t> max_instructions{};  ///< for each block
  bool joins = true;                                ///< whether to change accesses as ptxas does

  // For a .cu file.
  std::vector<std::string> include_folders{};
  std::vector<std::string> compiler_options{};
  std::optional<std::string> target{};

  std::optional<KernelCode::Kind> code{};  ///< PTX or machine code; by default the input decides
  bool uses_cache = true;                  ///< whether compiled code is kept in the user's cache folder
  /// `launch.target` of the chip that will run the kernel, if that chip is known. It is empty for a chip
  /// that has none. Other inputs than kernels ignore it.
  std::optional<std::string> chip_target{};

  /// Hears what the threads do, in place of the blocks' instructions. The PTX then runs wherever there is
  /// some, with the accesses that it has.
  BlockObserver* observer = nullptr;
  /// Has the PTX run in the same way without an observer.
  bool keeps_written_accesses = false;

  bool runs_as_written() const { return observer != nullptr || keeps_written_accesses; }
  /// Machine code has lost `__syncwarp` and the bounds of arrays.
  bool prefers_ptx() const { return runs_as_written() && !code; }

  /// Text that nvcc gets in place of these files, which stay as they are.
  std::map<std::string, std::string> edited_files{};
  std::uint32_t added_dynamic_bytes = 0;  ///< that the edited kernel needs, if its launch gives a size

  /// Further arguments: by a parameter's name, or by a part of a structure, as `job.rows` or `0+16`.
  std::map<std::string, std::string> named_arguments{};
  std::optional<std::array<std::uint32_t, 3>> cluster{};  ///< that the host asks for

  /// Those of a launch file, by any kind of place. The options above go before them.
  std::map<std::string, std::string> stored_arguments{};
  std::map<std::string, std::string> stored_buffers{};

  /// Whether the options rule machine code out.
  bool wants_ptx() const { return code == KernelCode::Kind::kPtx || !joins; }
  /// Whether nvcc needs an `-arch` from us. It would add that to a target among `compiler_options`.
  bool needs_target_option() const;

  /// Adds to `arguments` or `named_arguments`, as `place` requires.
  void set_argument(const std::string& place, const std::string& value);

  /// The flag of an option that is set, if any is.
  const char* first_flag() const;
  /// Likewise, among those that describe one launch.
  const char* first_launch_flag() const;
  /// Likewise, among those that only a .cu file uses.
  const char* first_compiler_flag() const;
};

}  // namespace smemsim
