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
    : map_(banks), addressing_(banks.addressing) {}

WordMasks ConflictResolver::grant(const PerLane<Address>& address, const Placements& placements,
                                  const WordMasks& pending, Sharing sharing, RowSelect& select) const {
  select.clear();
  if (any_word(pending) == 0) return pending;
  if (sharing == Sharing::kSameRow) return grant_words(placements, pending, select);
  if (sharing != Sharing::kEveryLane) return grant_lanes(address, placements, pending, sharing, select);
  grant_words(placements, pending, select);
  return pending;
}

// The words of a wide access go independently, so a phase takes as many passes as its busiest bank has rows.
WordMasks ConflictResolver::grant_words(const Placements& placements, const WordMasks& pending,
                                        RowSelect& select) const {
  WordMasks granted{};
  for (unsigned word = 0; word < kMaxLaneWords; ++word) {
    LaneMask lanes = pending[word];
    if (lanes == 0) continue;
    const Placement& placement = placements[word];
    if (addressing_ == BankAddressing::kSingleRow) {
      const Row only_row = leading_row(placements, pending, lowest_lane(any_word(pending)));
      lanes &= lanes_where([&](unsigned lane) { return placement.row[lane] == only_row; });
    }
    LaneMask served = 0;
    for (const unsigned lane : Lanes(lanes)) {
      if (select.claim(map_.bank_at(placement.column[lane]), placement.row[lane])) served |= lane_bit(lane);
    }
    granted[word] = served;
  }
  return granted;
}

// Where the order of lanes matters, a lane goes with all its words or waits.
WordMasks ConflictResolver::grant_lanes(const PerLane<Address>& address, const Placements& placements,
                                        const WordMasks& pending, Sharing sharing, RowSelect& select) const {
  const LaneMask waiting = any_word(pending);
  const unsigned leader =
      sharing == Sharing::kOneWord ? broadcast_lane(address, waiting) : lowest_lane(waiting);
  const Row only_row = leading_row(placements, pending, leader);
  LaneMask served = 0;

  const auto fits = [&](unsigned lane, const Placement& placement) {
    const unsigned bank = map_.bank_at(placement.column[lane]);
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
      if (has_lane(pending[word], lane))
        select.claim(map_.bank_at(placement.column[lane]), placement.row[lane]);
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
  return {pending[0] & served, pending[1] & served, pending[2] & served, pending[3] & served};
}

}  // namespace smemsim
