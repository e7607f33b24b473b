#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "models/isa/block.h"
#include "src/frontend/common/definitions.h"
#include "src/frontend/common/kernel_code.h"
#include "src/support/error.h"

namespace smemsim {

/// A named range of a block's shared memory.
struct SharedArray {
  std::string name;
  Address offset = 0;
  std::uint32_t bytes = 0;
  std::string element_type{};            ///< as declared, such as `float`; empty if unknown
  std::uint32_t element_bytes = 0;       ///< 0 if unknown
  std::vector<std::uint32_t> extents{};  ///< in elements, outermost first; empty if unknown
  std::string symbol{};                  ///< its name in the PTX; empty if there is none
  std::uint32_t alignment = 0;           ///< in bytes; 0 if unknown
  Location declared_at{};                ///< without a line if unknown

  bool operator==(const SharedArray&) const = default;
};

/// A place in a program that accesses shared memory: a trace line, a PC or a source line.
struct Site {
  Location where{};  ///< the line that a user would open: of the trace, or of the source if it is known
  Operation op{};
  std::string label{};   ///< a short name: the user's label, or a PC; may be empty
  std::string text{};    ///< the statement, shortened; may be empty
  std::string array{};   ///< the array that it accesses; empty if unknown
  std::string remark{};  ///< such as "4 scalar loads joined"; may be empty
  /// For inlined code: the innermost line, then each call that led there. `where` is one of them.
  std::vector<Location> stack{};
};

/// Something that a front end skipped, guessed or approximated. Reports show each once.
struct Note {
  std::string text;
  std::uint64_t count = 0;          ///< how often; 0 where a count means nothing
  bool leaves_out_traffic = false;  ///< what was skipped may use shared memory, so the counts are too low
  bool leaves_out_waits = false;    ///< warps may be ordered in ways that the instructions do not show
  bool is_placed = false;           ///< the traffic that is left out stays within the arrays at `places`
  std::vector<Address> places{};
};

// For `pack`.
inline auto members_of(SharedArray& array) {
  return std::tie(array.name, array.offset, array.bytes, array.element_type, array.element_bytes,
                  array.extents, array.symbol, array.alignment, array.declared_at);
}
inline auto members_of(Site& site) {
  return std::tie(site.where, site.op, site.label, site.text, site.array, site.remark, site.stack);
}
inline auto members_of(Note& note) {
  return std::tie(note.text, note.count, note.leaves_out_traffic, note.leaves_out_waits, note.is_placed,
                  note.places);
}

/// Blocks in x, y and z.
using Grid = std::array<std::uint32_t, 3>;

/// The sizes of a launch in x, y and z.
struct LaunchExtents {
  std::array<std::uint32_t, 3> block{};  ///< in threads
  std::array<std::uint32_t, 3> grid{};   ///< in blocks
  std::uint64_t cluster_blocks = 0;      ///< 0 if the kernel runs on a chip without clusters too
};

/// What a launch file says of one of its launches.
struct ListedLaunch {
  static constexpr std::uint64_t kMostRepeats = 1'000'000'000;

  std::string name{};  ///< empty for other inputs
  std::string group{};
  std::uint64_t repeat = 1;         ///< totals count the launch this often
  std::uint64_t grid_blocks = 0;    ///< 0 if unknown
  std::uint32_t dynamic_bytes = 0;  ///< of shared memory; 0 if not given
};

inline auto members_of(ListedLaunch& launch) {
  return std::tie(launch.name, launch.group, launch.repeat, launch.grid_blocks, launch.dynamic_bytes);
}

/// The CUDA source that a kernel was compiled from.
struct KernelSource {
  std::string file;  ///< as the user named it
  std::vector<std::string> include_folders{};
  Definitions definitions{};
  /// For each kernel of the file, by its mangled name: a digest that changes with its code.
  std::map<std::string, std::string> digests{};
};

struct KernelInfo {
  std::string name;  ///< empty if the input gives none
  std::string file;  ///< the file that `Instruction::line` counts in
  std::vector<SharedArray> arrays{};
  std::optional<std::uint64_t> launch{};  ///< the number that a recording gives this launch
  /// Of a launch that the user asks for, which the chip may refuse. Traces and recordings have none.
  std::optional<LaunchExtents> extents{};
  KernelCode code{};
  std::optional<Grid> grid{};  ///< of the whole launch, if the input or the user states it
  ListedLaunch listed{};
  std::shared_ptr<const KernelSource> source{};  ///< null for other inputs
  std::optional<std::uint32_t> static_bytes{};   ///< of shared memory, if the code says how much is static
};

/// One launch, as every front end yields it. Its blocks can be read once. Bad input throws InputError.
/// Front ends know nothing of the chip: the simulation checks alignment, capacity and operations.
class Kernel : public BlockSource {
 public:
  virtual const KernelInfo& info() const = 0;
  /// Describes a site that an instruction of this kernel has carried.
  virtual Site site(SiteId id) const = 0;
  /// For an estimate, in place of `next_block`: the first block not yet read whose index is at least `index`,
  /// with its steps if the input has any. Null if there is none.
  virtual std::unique_ptr<Block> sample_from(std::uint64_t index) {
    std::unique_ptr<Block> block = next_block();
    while (block && block->info().index < index) block = next_block();
    return block;
  }
  /// What the steps of the sampled blocks leave out or assume.
  virtual std::vector<Note> step_notes() const { return {}; }
  /// Complete once the last block has been read.
  virtual std::vector<Note> notes() const { return {}; }
};

/// An opened input: kernels in launch order.
class Input {
 public:
  virtual ~Input() = default;
  /// Null after the last. A kernel is valid until the next call.
  virtual Kernel* next_kernel() = 0;
  /// The share of the input read so far, from 0 to 1, where that is known.
  virtual std::optional<double> progress() const { return std::nullopt; }
  /// Notes that belong to none of its kernels.
  virtual std::vector<Note> input_notes() const { return {}; }

  // Copies of the process can share the kernels out: each runs some of them, and skips the others.

  /// Call before the first kernel, and before the process is copied. False if the kernels cannot be shared
  /// out.
  virtual bool prepare_sharing() { return false; }
  /// Each copy calls this first.
  virtual void begin_share() {}
  /// Passes over the next kernel, whose faults may go unnoticed. False after the last.
  virtual bool skip_kernel() { return next_kernel() != nullptr; }
};

}  // namespace smemsim
