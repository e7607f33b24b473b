#pragma once

#include <algorithm>

#include "models/logic/request.h"
#include "models/logic/ring.h"

namespace smemsim {

/// One scheduler's queue of accesses. A single register port reads the address of its head, and then the
/// data.
class IssueQueue {
 public:
  explicit IssueQueue(const SchedulerParameters& scheduler)
      : entries_(scheduler.queue_depth),
        register_cycles_(scheduler.register_cycles),
        data_latency_(scheduler.data_latency) {}

  bool full() const { return entries_.full(); }
  unsigned size() const { return entries_.size(); }
  Request& head() const { return *entries_.front(); }
  /// When the head can leave; kNever if there is none.
  Cycle head_ready() const { return head_ready_; }
  /// The head's epoch; the highest there is if there is no head.
  std::uint64_t head_epoch() const { return head_epoch_; }

  /// Whether the queue was full when the scheduler chose in this cycle. Ask before `pop`.
  bool was_full(Cycle now) const { return full() && full_since_ <= now; }
  /// The cycles before `now` in which it was.
  Cycle full_cycles(Cycle now) const { return full_cycles_ + (was_full(now) ? now - full_since_ : 0); }

  void push(Request& request, Cycle now) {
    entries_.push(&request);
    full_since_ = now + 1;
    if (entries_.size() == 1) read_head(now);
  }
  void pop(Cycle now) {
    full_cycles_ = full_cycles(now + 1);
    entries_.pop();
    head_ready_ = head_epoch_ = kNever;
    if (!entries_.empty()) read_head(now + 1);
  }

 private:
  void read_head(Cycle from) {
    const Cycle start = std::max(from, port_free_);
    const unsigned words = head().data_words;
    port_free_ = start + register_cycles_ * (1 + words);
    head_ready_ = words == 0 ? start : start + register_cycles_ * words + data_latency_;
    head_epoch_ = head().epoch;
  }

  Ring<Request*> entries_;
  unsigned register_cycles_;
  unsigned data_latency_;
  Cycle port_free_ = 0;
  Cycle head_ready_ = kNever;
  std::uint64_t head_epoch_ = kNever;
  Cycle full_cycles_ = 0;
  Cycle full_since_ = 0;
};

}  // namespace smemsim
