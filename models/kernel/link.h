#pragma once

#include <algorithm>
#include <systemc>
#include <utility>

#include "models/kernel/stage.h"
#include "models/logic/ring.h"

namespace smemsim {

/// A bounded channel from one stage to another. An item shows at a later cycle than it was sent in, and freed
/// room counts from the next cycle, so the order in which stages step within a cycle never matters. A call
/// that finds nothing to take, or no room, sets the caller's alarm for when there will be.
template <class T>
class Link final : public sc_core::sc_interface, public sc_core::sc_object {
 public:
  Link(const char* name, Stage& sender, Stage& receiver, std::size_t capacity)
      : sc_object(name), sender_(sender), receiver_(receiver), entries_(capacity) {}

  bool has_room(Cycle now) {
    if (entries_.size() + (taken_at_ == now ? taken_ : 0) < entries_.capacity()) return true;
    sender_waits_ = entries_.full();
    if (!sender_waits_) sender_.wake_at(now + 1);
    return false;
  }

  /// Needs room. Items never overtake one another.
  void send(T* item, Cycle shows_at) {
    last_shows_at_ = std::max(last_shows_at_, shows_at);
    entries_.push({item, last_shows_at_});
    receiver_.wake_at(last_shows_at_);
  }

  /// The oldest item if it shows, else null.
  T* peek(Cycle now) {
    if (entries_.empty()) return nullptr;
    if (entries_.front().shows_at <= now) return entries_.front().item;
    receiver_.wake_at(entries_.front().shows_at);
    return nullptr;
  }

  /// Removes the item that `peek` gave, and sets the receiver's alarm for the next.
  void pop(Cycle now) {
    entries_.pop();
    taken_ = taken_at_ == now ? taken_ + 1 : 1;
    taken_at_ = now;
    if (std::exchange(sender_waits_, false)) sender_.wake_at(now + 1);
    if (!entries_.empty()) receiver_.wake_at(std::max(now + 1, entries_.front().shows_at));
  }

  std::size_t size() const { return entries_.size(); }
  /// How many of the items show.
  std::size_t shown(Cycle now) const {
    std::size_t count = size();
    while (count != 0 && entries_[count - 1].shows_at > now) --count;
    return count;
  }
  /// Counted from the oldest, shown or not.
  const T& operator[](std::size_t index) const { return *entries_[index].item; }

 private:
  struct Entry {
    T* item;
    Cycle shows_at;
  };

  Stage& sender_;
  Stage& receiver_;
  Ring<Entry> entries_;
  Cycle last_shows_at_ = 0;
  Cycle taken_at_ = kNever;
  std::size_t taken_ = 0;
  bool sender_waits_ = false;
};

template <class T>
using LinkPort = sc_core::sc_port<Link<T>>;

}  // namespace smemsim
