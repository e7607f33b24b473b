#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "src/frontend/common/block_observer.h"

namespace smemsim::advise {

/// What the threads of a kernel do with data, whatever its place in shared memory. Two kernels that differ
/// only in their layouts have equal ones.
struct Behaviour {
  struct Thread {
    std::uint64_t block = 0;
    unsigned index = 0;
    std::uint64_t held = 0;  ///< a digest of the values that it loads and stores between each two barriers
    std::uint64_t delivered = 0;  ///< a digest of its results
  };

  std::vector<Thread> threads{};
  std::size_t blocks = 0;
  std::uint64_t stray_accesses = 0;  ///< that are misaligned, or leave their array
  bool is_cut_short = false;         ///< a block could not run to its end
};

inline auto members_of(Behaviour& behaviour) {
  return std::tie(behaviour.threads, behaviour.blocks, behaviour.stray_accesses, behaviour.is_cut_short);
}

/// How an edited kernel departs from the original, as a clause; empty if it does not.
std::string difference(const Behaviour& original, const Behaviour& edited);

/// Listens to a run of PTX.
class BehaviourRecorder : public BlockObserver {
 public:
  Behaviour finish();
  void note_failure() { behaviour_.is_cut_short = true; }

 private:
  void begin_block(const BlockShape& shape) override;
  LaneMask access(const SharedAccess& access) override;
  void arrive(const Threads& by, const InstructionHeader& /*barrier*/) override { settle(by.warp, by.lanes); }
  void end_warp(unsigned warp) override { settle(warp, kAllLanes); }
  bool follows_values() const override { return true; }
  void hold(unsigned warp, LaneMask lanes, const PerLane<Word>& values) override;
  void deliver(unsigned warp, LaneMask lanes, const PerLane<Word>& results) override;

  // Only the values count, and not how the threads wait for each other.
  void command(const Threads& /*by*/, OpKind /*kind*/, const Command& /*command*/,
               ArrayId /*array*/) override {}
  void split_barrier(const Threads& /*some*/, const Threads& /*others*/, bool /*aligned*/) override {}
  void sync_lanes(unsigned warp, LaneMask present, LaneMask /*named*/) override { settle(warp, present); }
  void fence(unsigned /*warp*/, LaneMask /*lanes*/) override {}
  void signal(const Signal& /*signal*/) override {}
  void store_to_global(const Threads& /*by*/) override {}
  void branch(const Threads& /*by*/) override {}
  void use_unwritten(const Threads& /*reader*/, Address /*address*/, const Threads& /*user*/) override {}
  void bad_wait(const Threads& /*by*/, const std::string& /*what*/) override { note_failure(); }
  void lose_order() override {}

  /// Adds what the lanes have held since their last barrier to their digests.
  void settle(unsigned warp, LaneMask lanes);

  Behaviour behaviour_;
  BlockShape block_;
  std::size_t first_thread_ = 0;
  std::vector<std::vector<Word>> held_;  ///< by thread
};

}  // namespace smemsim::advise
