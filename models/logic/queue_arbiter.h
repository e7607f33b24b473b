#pragma once

#include <span>

#include "models/logic/issue_queue.h"

namespace smemsim {

/// Chooses, round robin, which scheduler's queue feeds the shared one. A barrier does not wait for earlier
/// accesses; instead, no access leaves while one from before the barrier is still queued.
class QueueArbiter {
 public:
  explicit QueueArbiter(std::span<IssueQueue> queues) : queues_(queues), turn_(queues.data()) {}

  /// Null if none can. The chosen queue keeps its turn until it is `served`.
  IssueQueue* choose(Cycle now) {
    IssueQueue* queue = turn_;
    do {
      if (queue->head_ready() <= now && is_oldest(queue->head_epoch())) [[likely]]
        return queue;
      queue = after(queue);
    } while (queue != turn_);
    return nullptr;
  }
  void served(IssueQueue* queue) { turn_ = after(queue); }

 private:
  IssueQueue* after(IssueQueue* queue) const { return queue == &queues_.back() ? queues_.data() : queue + 1; }
  bool is_oldest(std::uint64_t epoch) {
    if (epoch == oldest_) [[likely]]
      return true;
    oldest_ = epoch;
    for (const IssueQueue& queue : queues_) oldest_ = std::min(oldest_, queue.head_epoch());
    return epoch == oldest_;
  }

  std::span<IssueQueue> queues_;
  IssueQueue* turn_;
  std::uint64_t oldest_ = 0;  ///< no queued access has an older epoch
};

}  // namespace smemsim
