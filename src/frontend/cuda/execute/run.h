#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "models/isa/block.h"
#include "src/frontend/common/kernel.h"
#include "src/frontend/cuda/execute/memory.h"
#include "src/frontend/cuda/execute/tensor_maps.h"
#include "src/frontend/cuda/execute/uncertainty.h"
#include "src/frontend/cuda/program/program.h"
#include "src/frontend/cuda/program/retry_loops.h"
#include "src/support/error.h"

namespace smemsim {
class BlockObserver;
}

namespace smemsim::cuda {

struct StepLog;
class Tracker;

struct LaunchShape {
  Extents block{};
  Extents grid{};
  std::optional<std::uint32_t> dynamic_bytes{};      ///< if not given, as many as the block uses
  std::uint64_t most_steps = 0;                      ///< for each block
  std::map<std::string, std::string> tensor_maps{};  ///< as `--tensor-map` describes them
};

/// The statements that have accessed shared memory. Copies of one place in the source are one site.
struct StatementSites {
  struct Entry {
    const Statement* statement;
    const SharedVariable* array;  ///< null if none holds the address
  };

  SiteId id_of(const Statement& statement, const SharedVariable* array);

  std::vector<Entry> entries;

 private:
  using Place = std::tuple<const Frame*, std::uint32_t, std::string, unsigned, bool, const SharedVariable*>;

  using Key = std::pair<const Statement*, const SharedVariable*>;

  std::array<std::pair<Key, SiteId>, 1021> recent_{};
  std::map<Key, SiteId> by_statement_;
  std::map<Place, SiteId> by_place_;
};

/// Something that happens as a block runs, and that a note reports.
enum class Event : std::uint8_t {
  kOtherBlockAccess,
  kOutsideBytes,
  kWaitPassedOver,
  kSplitClusterBarrier,
  kFlagPassedOver,
  kUnknownSource,
  kAssumedAccess,
  kShortestWay,
  kLock,
  kGlobalPoll,
  kPoll
};
inline constexpr std::size_t kEvents = static_cast<std::size_t>(Event::kPoll) + 1;

/// One launch of a program: what its blocks have in common.
class Run {
 public:
  /// `file` is the one that the lines of instructions count in.
  Run(const Program& program, const LaunchShape& launch, const std::string& file,
      Memory::Contents global_contents);
  ~Run();

  /// Call once the program is final. From then on the observer hears of all that happens, and the blocks that
  /// are returned have no instructions.
  void observe(BlockObserver& observer);

  /// Executes the block with this linear index to its end. With a log, the block has steps.
  std::unique_ptr<Block> execute_block(std::uint64_t index, StepLog* step_log = nullptr);
  unsigned warps_of_block() const { return aligned(volume(launch_.block), kWarpSize) / kWarpSize; }

  const Program& program() const { return program_; }
  const LaunchShape& launch() const { return launch_; }
  Memory& global() { return global_; }
  const RetryLoopMap& retry_loops() const { return *retry_loops_; }
  TensorMaps& tensor_maps() { return tensor_maps_; }
  /// The bytes of shared memory that the launch gives a block; none if it has as many as it uses.
  std::optional<std::uint32_t> shared_bytes() const {
    if (!launch_.dynamic_bytes && program_.may_have_dynamic_array()) return std::nullopt;
    return program_.static_shared_bytes + launch_.dynamic_bytes.value_or(0);
  }
  /// One past the highest shared address that a block may use.
  std::uint32_t shared_limit() const {
    return aligned(shared_bytes().value_or(kLargestAllocation), kAllocationStep) + program_.trailing_reserve;
  }
  Uncertainty& uncertainty() { return uncertainty_; }
  StatementSites& sites() { return sites_; }
  const StatementSites& sites() const { return sites_; }

  /// `address` is one that it names in shared memory, if that is known.
  void count_unmodelled(const Statement& statement, std::optional<Address> address = std::nullopt) {
    ++unmodelled_counts_[statement.unmodelled - 1];
    leave_out_at(address);
  }
  /// Other blocks run the same code, so an address in one of them stands for the same in this one.
  void count_in_other_block(Address address) {
    count(Event::kOtherBlockAccess);
    leave_out_at(address);
  }
  /// If the note leaves out traffic, names the arrays that all such traffic stays within.
  void place(Note& note) const;
  /// That the warps of the blocks so far have issued.
  std::uint64_t instructions() const { return instructions_; }
  void count(Event event, std::uint64_t times = 1) {
    event_counts_[static_cast<std::size_t>(event)] += times;
  }
  /// On what the blocks so far have left out or assumed.
  std::vector<Note> notes() const;

  /// The source line if it is known, and else the line of the PTX.
  Location location_of(const Origin& origin) const;
  /// For `Instruction::line`.
  std::uint32_t line_of(const Origin& origin) const;
  [[noreturn]] void fail(const Origin& origin, const std::string& cause) const;
  /// `subject` is what must be known, such as "this shared address".
  [[noreturn]] void fail_on_unknown(const Origin& origin, const std::string& subject, Cause cause) const;

 private:
  void leave_out_at(std::optional<Address> address);

  const Program& program_;
  LaunchShape launch_;
  Memory global_;
  TensorMaps tensor_maps_;
  Uncertainty uncertainty_;
  std::optional<RetryLoopMap> retry_loops_;  ///< found before the first block, when the program is final
  std::unique_ptr<Tracker> tracker_;
  StatementSites sites_;
  std::vector<std::uint64_t> unmodelled_counts_;
  std::set<const SharedVariable*> left_out_in_;  ///< null stands for anywhere
  std::array<std::uint64_t, kEvents> event_counts_{};
  std::uint64_t instructions_ = 0;
  std::optional<std::uint32_t> own_file_;  ///< the number of the user's file among the module's source files
  bool is_module_file_;
};

}  // namespace smemsim::cuda
