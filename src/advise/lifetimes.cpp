#include "src/advise/lifetimes.h"

#include <array>
#include <cstring>
#include <map>
#include <numeric>

#include "models/isa/warp_mask.h"

namespace smemsim::advise {
namespace {

constexpr unsigned kWriterBits = 8;
/// Engines count as warps of their own.
constexpr unsigned kEngineWriter = kMaxWarps;
constexpr unsigned kEngineReader = kMaxWarps + 1;
constexpr std::uint32_t kMostEpochs = UINT32_MAX >> kWriterBits;
/// Blocks and stretches of epochs that are kept. Past this, no buffer counts as reused.
constexpr std::size_t kMostEntries = 1 << 20;

}  // namespace

std::vector<std::vector<std::size_t>> Lifetimes::apart_in_time(std::span<const std::size_t> places) const {
  std::vector<std::pair<Epochs, std::size_t>> lives;  // with an index into `places`
  for (std::size_t index = 0; index < places.size(); ++index) {
    for (const Epochs epochs : by_place_.at(places[index])) lives.emplace_back(epochs, index);
  }
  std::ranges::stable_sort(lives, {}, [](const auto& life) { return life.first.first; });

  std::vector<std::size_t> leader(places.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto leader_of = [&](std::size_t index) {
    while (leader[index] != index) index = leader[index] = leader[leader[index]];
    return index;
  };
  std::uint32_t last = 0;
  for (std::size_t life = 0; life < lives.size(); ++life) {
    if (lives[life].first.first <= last)
      leader[leader_of(lives[life].second)] = leader_of(lives[life - 1].second);
    last = std::max(last, lives[life].first.last);
  }

  std::map<std::size_t, std::size_t> set_of;
  const auto block_of = [&](Epochs epochs) { return std::ranges::upper_bound(block_starts_, epochs.first); };
  for (const auto& [epochs, index] : lives) {
    const bool is_new = set_of.try_emplace(leader_of(index), set_of.size()).second;
    if (is_new && block_of(epochs) != block_of(lives.front().first)) return {{places.begin(), places.end()}};
  }
  std::vector<std::vector<std::size_t>> sets(set_of.size());
  for (std::size_t index = 0; index < places.size(); ++index)
    sets[set_of.at(leader_of(index))].push_back(places[index]);
  return sets;
}

void LifetimeTracker::begin_block() {
  unfinished_.clear();
  pass_barrier();
  if (!lifetimes_.is_known_) return;
  lifetimes_.block_starts_.push_back(epoch_);
  count_entry();
}

void LifetimeTracker::pass_barrier() {
  if (++epoch_ >= kMostEpochs) give_up();
  if (!lifetimes_.is_known_) return;
  for (const auto& [kind, warp, place] : unfinished_) keep_alive(place, epoch_);
}

void LifetimeTracker::access(const Access& access, unsigned warp, std::size_t place) {
  if (!lifetimes_.is_known_) return;
  if (access.op.bytes < 1U << unit_bits_ && !access.op.is_load()) count_in_bytes();
  switch (std::max(access.op.bytes >> unit_bits_, 1)) {
    case 1: return follow<1>(access, warp, place);
    case 2: return follow<2>(access, warp, place);
    case 4: return follow<4>(access, warp, place);
    case 8: return follow<8>(access, warp, place);
    default: return follow<16>(access, warp, place);
  }
}

// With the width fixed, each lane takes a few vector instructions.
template <unsigned Units>
void LifetimeTracker::follow(const Access& access, unsigned warp, std::size_t place) {
  Stamp* const all = stamps(0, access.end()).data();
  const unsigned unit_bits = unit_bits_;
  std::uint32_t since = epoch_;
  if (!access.op.is_store()) {
    std::array<Stamp, Units * kWarpSize> read;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      std::memcpy(&read[Units * lane], all + (access.address[lane] >> unit_bits), Units * sizeof(Stamp));
    since = written_since(read, warp);
  }
  if (!access.op.is_load()) {
    std::array<Stamp, Units> written;
    written.fill(epoch_ << kWriterBits | warp);
    for (const Address address : access.address)
      std::memcpy(all + (address >> unit_bits), written.data(), sizeof written);
  }
  keep_alive(place, since);
}

// What an engine reads must last until its warp has waited for it, and an mbarrier as long as its block.
void LifetimeTracker::use(const EngineOperand& operand, OpKind kind, unsigned warp) {
  if (operand.kind == EngineOperand::Kind::kUnplaced) give_up();
  if (!lifetimes_.is_known_) return;
  const std::span<Stamp> bytes = stamps(operand.begin, std::max(operand.end, operand.begin + 1));
  if (operand.kind == EngineOperand::Kind::kMbarrier) {
    keep_alive(operand.place, lifetimes_.block_starts_.back());
    unfinished_.emplace(OpKind::kMbarrierInit, 0, operand.place);
  } else if (kind == OpKind::kBulkLoad) {
    std::ranges::fill(bytes, epoch_ << kWriterBits | kEngineWriter);
    keep_alive(operand.place, epoch_);
  } else {
    keep_alive(operand.place, written_since(bytes, kEngineReader));
    unfinished_.emplace(kind, warp, operand.place);
  }
}

void LifetimeTracker::finish(OpKind kind, unsigned warp) {
  unfinished_.erase(unfinished_.lower_bound({kind, warp, 0}), unfinished_.lower_bound({kind, warp + 1, 0}));
}

std::span<LifetimeTracker::Stamp> LifetimeTracker::stamps(Address begin, Address end) {
  const std::size_t first = begin >> unit_bits_;
  const std::size_t last = (end - 1) >> unit_bits_;
  if (stamps_.size() <= last) stamps_.resize(last + 1);
  return std::span(stamps_).subspan(first, last + 1 - first);
}

void LifetimeTracker::count_in_bytes() {
  std::vector<Stamp> bytes(stamps_.size() << unit_bits_);
  for (std::size_t byte = 0; byte < bytes.size(); ++byte) bytes[byte] = stamps_[byte >> unit_bits_];
  stamps_ = std::move(bytes);
  unit_bits_ = 0;
}

// Another warp's write in this epoch may come after the read, which then gets anything older.
std::uint32_t LifetimeTracker::written_since(std::span<const Stamp> bytes, unsigned warp) const {
  const Stamp now = epoch_ << kWriterBits;
  Stamp earliest = now;
  Stamp latest_of_others = 0;
  for (const Stamp stamp : bytes) {
    earliest = std::min(earliest, stamp);
    latest_of_others = std::max(latest_of_others, stamp == (now | warp) ? 0 : stamp);
  }
  if (latest_of_others >= now) earliest = 0;
  return std::max(earliest >> kWriterBits, lifetimes_.block_starts_.back());
}

void LifetimeTracker::keep_alive(std::size_t place, std::uint32_t since) {
  if (lifetimes_.by_place_.size() <= place) lifetimes_.by_place_.resize(place + 1);
  std::vector<Lifetimes::Epochs>& lives = lifetimes_.by_place_[place];
  for (; !lives.empty() && lives.back().last + 1 >= since; --entries_) {
    since = std::min(since, lives.back().first);
    lives.pop_back();
  }
  lives.push_back({since, epoch_});
  count_entry();
}

void LifetimeTracker::count_entry() {
  if (++entries_ > kMostEntries) give_up();
}

}  // namespace smemsim::advise
