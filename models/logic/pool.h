#pragma once

#include <memory>
#include <vector>

namespace smemsim {

/// Grows to the most items that are ever in use, and then allocates no more. It hands out the one that came
/// back last, which is likely to be in the cache, as its last user left it.
template <class T>
class Pool {
 public:
  T* take() {
    if (free_.empty()) return grow();
    T* const item = free_.back();
    free_.pop_back();
    return item;
  }
  void give_back(T* item) { free_.push_back(item); }

 private:
  [[gnu::noinline]] T* grow() { return all_.emplace_back(std::make_unique<T>()).get(); }

  std::vector<std::unique_ptr<T>> all_;
  std::vector<T*> free_;
};

}  // namespace smemsim
