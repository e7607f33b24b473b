#pragma once

#include <bit>
#include <cstddef>
#include <vector>

namespace smemsim {

/// A first-in, first-out queue of fixed capacity, which never allocates after it is made.
template <class T>
class Ring {
 public:
  explicit Ring(std::size_t capacity)
      : items_(std::bit_ceil(capacity)), mask_(items_.size() - 1), capacity_(capacity) {}

  std::size_t size() const { return tail_ - head_; }
  std::size_t capacity() const { return capacity_; }
  bool empty() const { return head_ == tail_; }
  bool full() const { return size() == capacity_; }

  /// Counted from the oldest.
  const T& operator[](std::size_t index) const { return items_[(head_ + index) & mask_]; }
  const T& front() const { return (*this)[0]; }
  T& front() { return items_[head_ & mask_]; }

  void push(const T& item) { items_[tail_++ & mask_] = item; }
  void pop() { ++head_; }

 private:
  std::vector<T> items_;
  std::size_t mask_;
  std::size_t capacity_;
  std::size_t head_ = 0;
  std::size_t tail_ = 0;
};

}  // namespace smemsim
