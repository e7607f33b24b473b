#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <span>
#include <utility>

#include "models/crossbar/request_queue.h"

namespace smemsim {

/// Holds the accesses of one warp while the crossbar serves them.
struct alignas(64) ServiceSlot {
  RequestQueue requests;
  unsigned owner = 0;       ///< the warp slot of the warp that it serves
  unsigned load = 0;        ///< accesses that still need a turn
  Cycle owned_until = 0;    ///< after it empties, no other warp can take it until this cycle
  unsigned idle_turns = 0;  ///< turns still owed to the access that has just had its last wavefront
  unsigned idle_words = 0;  ///< words of data that this access holds in the shared queue meanwhile
};

/// The crossbar serves its service slots round robin, one a cycle: that cycle is the service slot's turn.
/// Each belongs to one warp at a time. With two of them, one warp gets a wavefront every second cycle, and
/// two warps fill every cycle.
class ServiceSlots {
 public:
  explicit ServiceSlots(const Parameters& parameters)
      : count_(parameters.crossbar.slots),
        depth_(parameters.crossbar.slot_depth),
        fence_cycles_(parameters.barrier.fence_cycles) {
    latest_.fill(all_.data());
  }

  /// The service slot whose turn it is.
  ServiceSlot& at(Cycle now) { return all_[(now - held_turns_) & (count_ - 1)]; }

  /// Puts the request into the service slot that its warp already owns, or else into `current`, whose turn it
  /// is, if that is free. False if the request must wait.
  bool admit(Request& request, ServiceSlot& current, Cycle now) {
    // The first access after a barrier waits until all earlier ones have left the service slots, and then for
    // `barrier.fence_cycles`.
    if (request.epoch != epoch_) [[unlikely]] {
      if (busy() || now < fence_end_) return false;
      epoch_ = request.epoch;
    }
    const unsigned warp = request.issuer.slot;
    ServiceSlot& latest = *latest_[warp];
    const bool follows = latest.owner == warp && now < latest.owned_until;
    if (follows ? latest.load == depth_ : now < current.owned_until) return false;
    ServiceSlot& service = follows ? latest : current;
    assert(follows || service.load == 0);
    latest_[warp] = &service;
    service.owner = warp;
    service.owned_until = kNever;
    service.requests.push(request);
    ++service.load;
    ++load_;
    return true;
  }

  /// The first cycle in which `admit` may take a request that it has refused in `now`, a cycle without work.
  Cycle next_try(const Request& request, Cycle now) const {
    if (busy()) return kNever;  // the crossbar is stalled, and only another stage can end that
    return request.epoch != epoch_ ? std::max(fence_end_, now + 1) : now + 1;
  }

  /// The service slot whose turn it is cannot send a wavefront in this cycle, so the next cycle is its turn
  /// too.
  void keep_turn() { ++held_turns_; }
  /// Makes it keep its turn also through any cycles that are skipped between `now` and `end_stall`.
  void begin_stall(Cycle now) { first_skipped_ = now + 1; }
  void end_stall(Cycle now) {
    if (first_skipped_ != kNever) held_turns_ += now - std::exchange(first_skipped_, kNever);
  }
  /// Call when an access of `service` has had its last turn, in cycle `now`.
  void leave(ServiceSlot& service, Cycle now) {
    assert(service.load != 0 && load_ != 0);
    --load_;
    service.owned_until = --service.load == 0 ? now + count_ : kNever;
    fence_end_ = now + fence_cycles_;
  }

  std::span<const ServiceSlot> all() const { return {all_.data(), count_}; }
  bool busy() const { return load_ != 0; }
  unsigned load() const { return load_; }

 private:
  std::array<ServiceSlot, kMaxServiceSlots> all_{};
  unsigned count_;
  unsigned depth_;
  unsigned fence_cycles_;
  unsigned load_ = 0;
  /// The service slot that each warp used last. Another warp may have taken it since.
  std::array<ServiceSlot*, kMaxWarps> latest_{};
  unsigned held_turns_ = 0;
  std::uint64_t epoch_ = 0;
  Cycle fence_end_ = 0;
  Cycle first_skipped_ = kNever;
};

}  // namespace smemsim
