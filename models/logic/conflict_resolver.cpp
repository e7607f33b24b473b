#include "models/logic/conflict_resolver.h"

#include "models/logic/address_match.h"

namespace smemsim {
namespace {

/// The row of a lane's first pending word.
Row leading_row(const Placements& placements, const WordMasks& pending, unsigned lane) {
  unsigned word = 0;
  while (!has_lane(pending[word], lane)) ++word;
  return placements[word].row[lane];
}

WordMasks on_leading_row(const Placements& placements, WordMasks pending) {
  const Row row = leading_row(placements, pending, lowest_lane(any_word(pending)));
  for (unsigned word = 0; word < kMaxLaneWords; ++word) {
    pending[word] &= lanes_where([&](unsigned lane) { return placements[word].row[lane] == row; });
  }
  return pending;
}

/// Tesla's guide leaves the choice open. The most-read word makes its conflict-free examples conflict-free.
unsigned broadcast_lane(const PerLane<Address>& address, LaneMask lanes) {
  LaneMask best = 0;
  while (lane_count(lanes) > lane_count(best)) {
    const LaneMask readers = lanes_at_word(address, lanes, address[lowest_lane(lanes)]);
    if (lane_count(readers) > lane_count(best)) best = readers;
    lanes &= ~readers;
  }
  return lowest_lane(best);
}

}  // namespace

ConflictResolver::ConflictResolver(const BankParameters& banks)
    : banks_(banks.count), addressing_(banks.addressing) {}

WordMasks ConflictResolver::grant(const PerLane<Address>& address, const Placements& placements,
                                  const WordMasks& pending, Sharing sharing, RowSelect& select) const {
  select.clear(banks_);
  if (sharing == Sharing::kSameRow && addressing_ == BankAddressing::kIndependent) {
    return grant_words(placements, pending, select);
  }
  if (any_word(pending) == 0) return pending;
  if (sharing == Sharing::kSameRow)
    return grant_words(placements, on_leading_row(placements, pending), select);
  if (sharing != Sharing::kEveryLane) return grant_lanes(address, placements, pending, sharing, select);
  grant_words(placements, pending, select);
  return pending;
}

// The words of a wide access go independently, so a phase takes as many passes as its busiest bank has rows.
inline WordMasks ConflictResolver::grant_words(const Placements& placements, const WordMasks& pending,
                                               RowSelect& select) const {
  unsigned claims = 0;
  for (unsigned word = word_count(pending); word-- > 0;) {
    const Placement& placement = placements[word];
    for_lanes_downwards(pending[word],
                        [&](unsigned lane) { select.open(placement.bank[lane], placement.row[lane]); });
    claims += lane_count(pending[word]);
  }
  if (select.settle() == claims) return pending;

  WordMasks granted{};
  for (unsigned word = word_count(pending); word-- > 0;) {
    const Placement& placement = placements[word];
    PerLane<Row> opened{};
    for_lanes(pending[word], [&](std::size_t lane) { opened[lane] = select.row(placement.bank[lane]); });
    granted[word] =
        pending[word] & lanes_where([&](unsigned lane) { return opened[lane] == placement.row[lane]; });
  }
  return granted;
}

// Where the order of lanes matters, a lane goes with all its words or waits.
[[gnu::noinline]] WordMasks ConflictResolver::grant_lanes(const PerLane<Address>& address,
                                                          const Placements& placements,
                                                          const WordMasks& pending, Sharing sharing,
                                                          RowSelect& select) const {
  const LaneMask waiting = any_word(pending);
  const unsigned leader =
      sharing == Sharing::kOneWord ? broadcast_lane(address, waiting) : lowest_lane(waiting);
  const Row only_row = leading_row(placements, pending, leader);
  LaneMask served = 0;

  const auto fits = [&](unsigned lane, const Placement& placement) {
    const unsigned bank = placement.bank[lane];
    if (addressing_ == BankAddressing::kSingleRow && placement.row[lane] != only_row) return false;
    if (select.idle(bank)) return true;
    if (select.row(bank) != placement.row[lane]) return false;
    if (sharing == Sharing::kOneWord) return address[lane] / kWordBytes == address[leader] / kWordBytes;
    return sharing == Sharing::kDistinctBytes && lanes_at(address, served, address[lane]) == 0;
  };
  const auto serve = [&](unsigned lane) {
    served |= lane_bit(lane);
    for (unsigned word = 0; word < kMaxLaneWords; ++word) {
      const Placement& placement = placements[word];
      if (!has_lane(pending[word], lane) || !select.idle(placement.bank[lane])) continue;
      select.open(placement.bank[lane], placement.row[lane]);
    }
  };

  serve(leader);
  for (const unsigned lane : Lanes(waiting & ~served)) {
    bool goes = true;
    for (unsigned word = 0; word < kMaxLaneWords && goes; ++word) {
      goes = !has_lane(pending[word], lane) || fits(lane, placements[word]);
    }
    if (goes) serve(lane);
  }
  select.settle();
  return {pending[0] & served, pending[1] & served, pending[2] & served, pending[3] & served};
}

}  // namespace smemsim
