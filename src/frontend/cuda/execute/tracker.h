#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "src/frontend/cuda/execute/marks.h"
#include "src/frontend/cuda/program/hoisted_loads.h"

namespace smemsim::cuda {

/// Ends a block that can never go on, once its observer knows why.
struct BlockStopped {};

/// Whether anything takes its results. Waits and flags order nothing for a thread that ignores their answer.
inline bool is_heeded(const Statement& statement) {
  return std::ranges::any_of(statement.results, [](Operand result) { return static_cast<bool>(result); });
}

/// Where the lanes of an access go.
struct Places {
  LaneMask lanes = 0;
  LaneMask shared = 0;
  LaneMask global = 0;
  LaneMask local = 0;
  const LaneBits& addresses;
};

/// Follows the executor through the blocks of a launch, and tells an observer what their threads do. Each
/// call comes before the statement has changed anything.
class Tracker {
 public:
  Tracker(Run& run, BlockObserver& observer);

  BlockObserver& observer() const { return observer_; }
  void begin_block(BlockState& block);
  void add_warp(const WarpState& warp) { warps_.push_back({MarkedRegisters(warp)}); }

  /// Any statement that has active lanes.
  void execute(WarpState& warp, const Statement& statement, LaneMask lanes);
  void test_guard(WarpState& warp, const Statement& statement, LaneMask lanes);
  void branch(WarpState& warp, const Exit& exit, LaneMask lanes);
  /// The lanes pass over code, since the latest guard or branch is unknown.
  void pass_over(WarpState& warp, const Effects& effects, LaneMask lanes);
  /// Returns the lanes whose shared addresses are illegal.
  LaneMask access(WarpState& warp, const Statement& statement, const Places& places);
  void copy_local(const WarpState& warp, unsigned lane, std::uint64_t from, std::uint64_t to,
                  std::uint32_t bytes);
  /// `sources` has the lane that each lane of a shuffle reads.
  void exchange(WarpState& warp, std::span<const Party> parties, const PerLane<unsigned>& sources);
  void sync_lanes(WarpState& warp, std::span<const Party> parties);
  void arrive(const WarpState& warp, std::span<const Party> parties, const InstructionHeader& barrier);
  /// `command` is as the observer gets it.
  void command(WarpState& warp, const Statement& statement, LaneMask lanes, const Command& command);
  /// Something that is not followed may have written this range of shared memory.
  void overwrite(ByteRange range) { shared_.overwrite(range, ++salt_); }

  /// A warp tests for a phase that is not over, after `phases` that are. Returns whether it passes all the
  /// same.
  bool await(const WarpState& warp, Address mbarrier, Word phases);
  /// When no warp can go on: lets those pass that would have, had they come before the latest phase ended.
  /// Returns whether there are any.
  bool excuse_late_waits();
  void bad_wait(unsigned warp, const Origin& origin, const std::string& what);

 private:
  struct Wait {
    const Origin* origin = nullptr;
    Address mbarrier = 0;
    Word phases = 0;
    bool is_excused = false;
  };

  struct WarpMarks {
    MarkedRegisters registers;
    std::vector<MarkedMemory> local{};  ///< of each lane, once any has some
    Operand condition{};
    LaneMask just_fenced = 0;  ///< have stored nothing since their fence
    std::optional<Wait> wait{};
    std::map<Address, Word> seen_phases{};
    std::vector<std::pair<const HoistedLoad*, LaneMask>> hoisted{};  ///< that have not come to their gates
    std::pair<const Statement*, Tags> loading{};  ///< the latest part of a fragment, and the tags up to it
  };

  MarkedRegisters& registers_of(const WarpState& warp) { return warps_[warp.index()].registers; }
  MarkedMemory* local_of(const WarpState& warp, unsigned lane, std::uint64_t end);
  SiteId site_of(const Statement& statement) { return run_.sites().id_of(statement, nullptr); }
  SiteId site_of(const Origin& origin);
  /// Whether all threads that come to it are at the same place in the source.
  bool is_written_once(const Origin& origin) const;
  /// Reports the garbage among these `bits` of an operand.
  void use(WarpState& warp, Operand operand, LaneMask lanes, const Origin& origin, std::uint64_t bits);
  /// An engine reads the range. That is reported if nothing has written some of it.
  void use_range(const Threads& by, ByteRange range);
  void fence(const WarpState& warp, LaneMask lanes);
  void access_opaquely(WarpState& warp, const Statement& statement, LaneMask lanes);

  Strength strength_of(const WarpState& warp, const Statement& statement, LaneMask lanes) const;
  LaneMask report_access(WarpState& warp, const Statement& statement, const Places& places);
  /// Returns the bytes of a load that are reported only at their gates.
  std::uint16_t postpone_hoisted(const WarpState& warp, const Statement& load, LaneMask lanes);
  void report_hoisted(WarpState& warp, const Statement& gate, LaneMask lanes);
  void describe_store(WarpState& warp, const Statement& statement, LaneMask lanes);
  void describe_copy(WarpState& warp, const Statement& statement, LaneMask lanes);
  void hand_over(WarpState& warp, const Statement& statement, const Places& places);
  MarkedMemory::Piece read_shared(const Threads& by, unsigned lane, Address address, unsigned bytes);
  void load(WarpState& warp, const Statement& statement, const Places& places);
  void load_matrix(WarpState& warp, const Statement& statement, const Places& places);
  void store(WarpState& warp, const Statement& statement, const Places& places);
  void update(WarpState& warp, const Statement& statement, const Places& places);
  void move_whole(WarpState& warp, const Statement& statement, const Places& places);
  void show_held(const WarpState& warp, LaneMask lanes, const Tags& tags, unsigned bytes);
  void show_result(const WarpState& warp, const Places& places, LaneMask lanes, const Tags& tags,
                   const Part& part);

  Run& run_;
  BlockObserver& observer_;
  bool follows_values_;
  BlockState* block_ = nullptr;
  std::unordered_set<const Statement*> flag_loads_;
  HoistedLoads hoisted_loads_;
  bool has_releases_ = false;
  std::unordered_map<const Origin*, Statement> stand_ins_;  ///< for the sites of what is no access
  std::deque<WarpMarks> warps_;
  MarkedMemory shared_;
  Tag salt_ = 0;
  Marks scratch_;
  bool has_stand_ins_ = false;  ///< among these:
  LaneValues data_{};           ///< of the store that is being made
};

}  // namespace smemsim::cuda
