#pragma once

#include <optional>
#include <span>

#include "models/logic/issue_queue.h"

namespace smemsim {

/// Chooses, round robin, which scheduler's queue feeds the shared one. A barrier does not wait for earlier
/// accesses; instead, no access leaves while one from before the barrier is still queued.
class QueueArbiter {
 public:
  /// The chosen queue keeps its turn until it is `served`.
  std::optional<std::size_t> choose(std::span<const IssueQueue> queues, Cycle now) {
    std::size_t index = turn_;
    for (std::size_t tried = 0; tried < queues.size(); ++tried, ++index) {
      index = index == queues.size() ? 0 : index;
      if (queues[index].head_ready() <= now && is_oldest(queues, queues[index].head_epoch())) return index;
    }
    return std::nullopt;
  }
  void served(std::size_t index) { turn_ = index + 1; }

 private:
  bool is_oldest(std::span<const IssueQueue> queues, std::uint64_t epoch) {
    if (epoch == oldest_) return true;
    oldest_ = epoch;
    for (const IssueQueue& queue : queues) oldest_ = std::min(oldest_, queue.head_epoch());
    return epoch == oldest_;
  }

  std::size_t turn_ = 0;
  std::uint64_t oldest_ = 0;  ///< no queued access has an older epoch
};

}  // namespace smemsim
