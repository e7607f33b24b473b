#include "src/advise/edit/behaviour.h"

#include <fmt/format.h>

#include <algorithm>

namespace smemsim::advise {
namespace {

/// More than any chip gives a block.
constexpr std::uint32_t kMostBytes = 1 << 20;

/// The finaliser of SplitMix64.
std::uint64_t scattered(std::uint64_t value) {
  value = (value ^ value >> 30U) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27U) * 0x94d049bb133111eb;
  return value ^ value >> 31U;
}

void keep_distinct(std::vector<Word>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace

std::string difference(const Behaviour& original, const Behaviour& edited) {
  if (edited.stray_accesses > original.stray_accesses) return "an access is misaligned or leaves its array";
  if (edited.is_cut_short != original.is_cut_short || edited.threads.size() != original.threads.size())
    return "a block does not run as far as before";
  for (const auto digest : {&Behaviour::Thread::held, &Behaviour::Thread::delivered}) {
    const auto thread = std::ranges::mismatch(original.threads, edited.threads, {}, digest, digest).in1;
    if (thread == original.threads.end()) continue;
    return fmt::format("thread {} of block {} {}", thread->index, thread->block,
                       digest == &Behaviour::Thread::held ? "loads other values" : "gives other results");
  }
  return {};
}

Behaviour BehaviourRecorder::finish() { return std::move(behaviour_); }

void BehaviourRecorder::begin_block(const BlockShape& shape) {
  block_ = shape;
  ++behaviour_.blocks;
  first_thread_ = behaviour_.threads.size();
  held_.assign(shape.threads, {});
  for (unsigned thread = 0; thread < shape.threads; ++thread)
    behaviour_.threads.push_back({shape.index, thread});
}

LaneMask BehaviourRecorder::access(const SharedAccess& access) {
  LaneMask strays = 0;
  for (const unsigned lane : Lanes(access.by.lanes)) {
    const std::uint64_t address = (*access.address)[lane];
    const std::size_t array = access.arrays != nullptr ? (*access.arrays)[lane] - 1U : SIZE_MAX;
    const bool is_illegal =
        address % access.op.bytes != 0 || address + access.op.bytes > block_.bytes.value_or(kMostBytes);
    const bool leaves = array < block_.arrays.size() &&
                        (address < block_.arrays[array].from || address >= block_.arrays[array].to);
    if (is_illegal) strays |= lane_bit(lane);
    if (is_illegal || leaves) ++behaviour_.stray_accesses;
  }
  return strays;
}

// A compiler may keep a value in a register where it loaded it again before, so each value counts once.
void BehaviourRecorder::hold(unsigned warp, LaneMask lanes, const PerLane<Word>& values) {
  constexpr std::size_t kFewestToSort = 1024;
  for (const unsigned lane : Lanes(lanes)) {
    std::vector<Word>& held = held_[warp * kWarpSize + lane];
    if (held.size() == held.capacity() && held.size() >= kFewestToSort) {
      keep_distinct(held);
      held.reserve(2 * held.size());
    }
    held.push_back(values[lane]);
  }
}

void BehaviourRecorder::deliver(unsigned warp, LaneMask lanes, const PerLane<Word>& results) {
  for (const unsigned lane : Lanes(lanes))
    behaviour_.threads[first_thread_ + warp * kWarpSize + lane].delivered += scattered(results[lane] + 1ULL);
}

void BehaviourRecorder::settle(unsigned warp, LaneMask lanes) {
  for (const unsigned lane : Lanes(lanes)) {
    const unsigned thread = warp * kWarpSize + lane;
    if (thread >= held_.size() || held_[thread].empty()) continue;
    keep_distinct(held_[thread]);
    std::uint64_t& digest = behaviour_.threads[first_thread_ + thread].held;
    for (const Word value : held_[thread]) digest = scattered(digest + value + 1);
    held_[thread].clear();
  }
}

}  // namespace smemsim::advise
