#pragma once

#include <algorithm>

#include "models/logic/request.h"
#include "models/logic/ring.h"

namespace smemsim {

/// One scheduler's queue. An entry can leave once a single register port has read its addresses and data.
class IssueQueue {
 public:
  explicit IssueQueue(const SchedulerParameters& scheduler)
      : entries_(scheduler.queue_depth),
        address_cycles_(scheduler.address_cycles),
        data_cycles_(scheduler.data_cycles) {}

  bool full() const { return entries_.full(); }
  unsigned size() const { return entries_.size(); }
  /// When the oldest entry can leave; kNever if there is none.
  Cycle head_ready() const { return entries_.empty() ? kNever : entries_.front().ready; }
  Request& head() const { return *entries_.front().request; }
  /// The cycles before `now` in which the queue was full.
  Cycle full_cycles(Cycle now) const { return full_cycles_ + (full() ? now - full_since_ : 0); }

  void push(Request& request, Cycle now) {
    const Operation& op = request.instruction.op;
    if (!op.is_barrier())
      port_free_ = std::max(port_free_, now) + address_cycles_ + data_registers(op) * data_cycles_;
    entries_.push({&request, op.is_barrier() ? now + 1 : port_free_});
    full_since_ = now;
  }
  void pop(Cycle now) {
    full_cycles_ = full_cycles(now);
    entries_.pop();
  }

 private:
  struct Entry {
    Request* request;
    Cycle ready;
  };

  static unsigned data_registers(const Operation& op) {
    if (op.is_load() || op.kind == OpKind::kAsyncCopy || op.atomic == AtomicOp::kAddOne) return 0;
    return op.value_words() * (op.is_cas() ? 2 : 1);
  }

  Ring<Entry> entries_;
  unsigned address_cycles_;
  unsigned data_cycles_;
  Cycle port_free_ = 0;
  Cycle full_cycles_ = 0;
  Cycle full_since_ = 0;
};

}  // namespace smemsim
