#pragma once

#include <systemc>
#include <utility>

#include "models/kernel/stage.h"

namespace smemsim {

/// Room in a buffer of another stage. As on a Link, freed room counts from the next cycle, and a call that
/// finds too little sets the sender's alarm for when there may be more.
class Credits final : public sc_core::sc_interface, public sc_core::sc_object {
 public:
  Credits(const char* name, Stage& sender, unsigned capacity)
      : sc_object(name), sender_(sender), free_(capacity) {}

  bool available(unsigned amount, Cycle now) {
    if (amount + (freed_at_ == now ? freed_ : 0) <= free_) return true;
    sender_waits_ = amount > free_;
    if (!sender_waits_) sender_.wake_at(now + 1);
    return false;
  }
  void take(unsigned amount) { free_ -= amount; }

  /// At most once a cycle.
  void give_back(unsigned amount, Cycle now) {
    free_ += amount;
    freed_ = amount;
    freed_at_ = now;
    if (std::exchange(sender_waits_, false)) sender_.wake_at(now + 1);
  }

 private:
  Stage& sender_;
  unsigned free_;
  unsigned freed_ = 0;
  Cycle freed_at_ = kNever;
  bool sender_waits_ = false;
};

using CreditPort = sc_core::sc_port<Credits>;

}  // namespace smemsim
