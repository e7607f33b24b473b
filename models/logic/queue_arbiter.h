#pragma once

#include <span>

#include "models/logic/issue_queue.h"

namespace smemsim {

/// Chooses, round robin, which scheduler's queue feeds the shared one. A barrier does not wait for earlier
/// accesses; instead, no access leaves while one from before the barrier is still queued.
class QueueArbiter {
 public:
  struct Choice {
    IssueQueue* queue = nullptr;
    Cycle next_ready = kNever;  ///< without a queue: when there will be one, unless something is pushed
  };

  /// The choice keeps its turn until `served`.
  Choice choose(std::span<IssueQueue> queues, Cycle now) {
    std::uint64_t oldest = kNever;
    for (const IssueQueue& queue : queues) oldest = std::min(oldest, queue.head_epoch());
    Choice choice;
    chosen_ = turn_;
    for (std::size_t tried = 0; tried < queues.size(); ++tried, ++chosen_) {
      if (chosen_ == queues.size()) chosen_ = 0;
      IssueQueue& queue = queues[chosen_];
      if (queue.head_epoch() != oldest) continue;
      if (queue.head_ready() <= now) return {&queue};
      choice.next_ready = std::min(choice.next_ready, queue.head_ready());
    }
    return choice;
  }
  void served() { turn_ = chosen_ + 1; }

 private:
  std::size_t turn_ = 0;
  std::size_t chosen_ = 0;
};

}  // namespace smemsim
