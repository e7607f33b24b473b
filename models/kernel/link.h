#pragma once

#include <systemc>
#include <vector>

#include "models/kernel/port.h"
#include "models/logic/cycle.h"

namespace smemsim {

/// A bounded first-in, first-out channel from one stage to another. An item shows at a later cycle than it
/// was sent in, and freed room counts from the next cycle, so the order in which stages step within a cycle
/// never matters.
template <class T>
class Link final : public sc_core::sc_interface, public sc_core::sc_object {
 public:
  Link(const char* name, std::size_t capacity) : sc_object(name), entries_(capacity) {
    for (std::size_t index = 0; index < capacity; ++index)
      entries_[index].next = &entries_[(index + 1) % capacity];
  }

  bool has_room(Cycle now) const { return tail_->free_at <= now; }
  /// Needs room.
  void send(T* item, Cycle shows_at) {
    tail_->item = item;
    tail_->shows_at = shows_at;
    tail_->free_at = kNever;
    tail_ = tail_->next;
  }

  /// When the oldest item shows; kNever if there is none.
  Cycle shows_at() const { return head_->shows_at; }
  bool shows(Cycle now) const { return shows_at() <= now; }
  /// These two need an item that shows.
  T& front() const { return *head_->item; }
  T& take(Cycle now) {
    T& item = front();
    head_->shows_at = kNever;
    head_->free_at = now + 1;
    head_ = head_->next;
    return item;
  }

  /// Calls `visit(item, shows_at)` for all items, the oldest first.
  template <class Visit>
  void for_each(const Visit& visit) const {
    const Entry* entry = head_;
    for (std::size_t seen = 0; seen < entries_.size() && entry->shows_at != kNever;
         ++seen, entry = entry->next) {
      visit(*entry->item, entry->shows_at);
    }
  }

 private:
  struct Entry {
    T* item = nullptr;
    Cycle shows_at = kNever;
    Cycle free_at = 0;
    Entry* next = nullptr;
  };

  std::vector<Entry> entries_;
  Entry* head_ = entries_.data();
  Entry* tail_ = entries_.data();
};

template <class T>
using LinkPort = Port<Link<T>>;

}  // namespace smemsim
