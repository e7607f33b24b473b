#pragma once

#include <algorithm>
#include <vector>

#include "models/logic/request.h"
#include "models/logic/ring.h"

namespace smemsim {

/// The places from which requests reach the banks. They take the cycles in turn, and each belongs to one warp
/// at a time, so with two slots one warp gets a wavefront every second cycle and two warps fill every cycle.
class ServiceSlots {
 public:
  struct Slot {
    Ring<Request*> requests;
    unsigned owner = 0;
    unsigned load = 0;        ///< requests that have not had their last turn
    Cycle owned_until = 0;    ///< an emptied slot is given up at its next turn
    unsigned idle_turns = 0;  ///< owed for the empty phases of the request that has just had its last pass
    unsigned idle_words = 0;  ///< the data words that this request still holds
  };

  explicit ServiceSlots(const Parameters& parameters)
      : slots_(parameters.crossbar.slots, {Ring<Request*>(parameters.crossbar.slot_depth)}),
        count_(parameters.crossbar.slots),
        fence_cycles_(parameters.barrier.fence_cycles) {}

  /// The slot whose turn it is. Call first in any cycle.
  Slot& begin_cycle(Cycle now) {
    if (!keeps_turn_) turn_ = (turn_ + now - turn_cycle_) & (count_ - 1);
    turn_cycle_ = now;
    keeps_turn_ = false;
    return slots_[turn_];
  }

  /// Puts the request behind its warp's earlier ones, or else in this cycle's slot. False if it must wait.
  bool admit(Request& request, Cycle now) {
    if (request.epoch != epoch_) {
      if (busy() || now < fence_end_) return false;
      epoch_ = request.epoch;
    }
    const unsigned warp = request.issuer.slot;
    Slot& latest = slots_[latest_slot_[warp]];
    const bool follows = latest.owner == warp && now < latest.owned_until;
    Slot& slot = follows ? latest : slots_[turn_];
    if (follows ? slot.load == slot.requests.capacity() : now < slot.owned_until) return false;
    if (!follows) latest_slot_[warp] = turn_;
    slot.owner = warp;
    slot.owned_until = kNever;
    slot.requests.push(&request);
    ++slot.load;
    ++load_;
    return true;
  }

  /// The banks are busy, so this cycle's slot tries again in the next.
  void keep_turn() { keeps_turn_ = true; }
  /// A request has had its last turn in this cycle.
  void leave(Slot& slot) {
    --load_;
    slot.owned_until = --slot.load == 0 ? turn_cycle_ + count_ : kNever;
    fence_end_ = turn_cycle_ + fence_cycles_;
  }

  bool busy() const { return load_ != 0; }
  unsigned load() const { return load_; }

 private:
  std::vector<Slot> slots_;
  unsigned count_;
  unsigned fence_cycles_;
  unsigned load_ = 0;
  std::array<unsigned, kMaxWarps> latest_slot_{};
  unsigned turn_ = 0;
  Cycle turn_cycle_ = 0;
  bool keeps_turn_ = false;
  std::uint64_t epoch_ = 0;
  Cycle fence_end_ = 0;
};

}  // namespace smemsim
