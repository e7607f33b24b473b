#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/frontend/common/definitions.h"
#include "src/support/text_source.h"

// A `.launches` file as plain data. docs/programs.md describes each key. Paths count from the file's folder.
namespace smemsim::launches {

inline constexpr std::int64_t kVersion = 1;
/// Lower addresses stand for shared, local and constant memory when a kernel is executed.
inline constexpr std::uint64_t kLowestAddress = std::uint64_t{1} << 42;

using Sizes = std::array<std::uint32_t, 3>;

struct Launch {
  std::string name{};  ///< no two launches of a file have the same
  std::string group{};
  std::uint64_t repeat = 1;

  std::string code{};    ///< a listing, PTX, a cubin, a program or CUDA source
  std::string ptx{};     ///< for a listing or a cubin: what it was assembled from
  std::string kernel{};  ///< as for `--kernel`
  // For CUDA source.
  Definitions defines{};
  std::vector<std::string> includes{};
  std::vector<std::string> nvcc_options{};
  std::optional<std::string> cuda_arch{};

  std::optional<Sizes> grid{};  ///< as the host passes it
  std::optional<Sizes> block{};
  std::optional<Sizes> cluster{};
  std::optional<std::uint32_t> dynamic_shared{};
  std::string blocks{};  ///< as for `--blocks`; empty for block 0
  /// As for `--arg`, by position or name. `argument_of_bytes` spells one that is given as bytes.
  std::map<std::string, std::string> args{};
  std::map<std::string, std::string> buffers{};      ///< as for `--buffer`
  std::map<std::string, std::string> tensor_maps{};  ///< as for `--tensor-map`
  std::vector<std::string> notes{};

  std::uint32_t line = 0;  ///< where it starts in a file that was read
};

/// What a range of device memory holds, from one launch on. It covers what earlier ranges say of its bytes.
struct MemoryRange {
  std::string symbol{};       ///< a `__device__` or `__constant__` variable; empty for allocated memory
  std::uint64_t address = 0;  ///< in a symbol, the offset from its start
  std::uint64_t bytes = 0;
  std::string from{};      ///< the name of the first launch that sees it; empty for the file's first
  std::string contents{};  ///< as for `--buffer`; empty if they are unknown
  std::string unknown{};   ///< why they are, as in "the launch 'init' may have written it"

  std::uint32_t line = 0;
};

/// What shows that a file is still the one that was stored.
struct Checksum {
  std::uint64_t bytes = 0;
  std::uint32_t crc32 = 0;

  static Checksum of(std::string_view contents);
  bool operator==(const Checksum&) const = default;
};

struct LaunchFile {
  std::vector<Launch> launches{};
  std::vector<MemoryRange> memory{};  ///< in the order of their `from`
  std::vector<std::string> notes{};
  std::vector<std::string> left_out{};  ///< work of the program that the launches lack
  std::map<std::string, Checksum> files{};
};

/// Whether the name or the first lines mark a launch file.
bool is_launch_file(const TextSource& source);

/// Reads and checks the text alone, and none of the files that it names. Throws InputError.
LaunchFile read_launch_file(TextSource source);

/// The path that the launch file at `launch_file` means by `name`.
std::string beside(const std::string& launch_file, const std::string& name);

/// The positions of the launches that `--kernel wanted` picks: all if it is empty. If there is none, it
/// throws InputError about `path`.
std::vector<std::size_t> pick_launches(const LaunchFile& file, const std::string& wanted,
                                       const std::string& path);

}  // namespace smemsim::launches
