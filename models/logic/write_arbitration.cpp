#include "models/logic/write_arbitration.h"

#include <algorithm>

#include "models/logic/address_match.h"
#include "models/logic/atomic_alu.h"

namespace smemsim {
namespace {

/// Whether some address may be shared: false for rising addresses, and for most scattered ones.
bool may_share_addresses(const Instruction& store) {
  // A shifted copy, so that the comparison is one of whole vectors.
  PerLane<Address> next;
  std::copy(store.address.begin() + 1, store.address.end(), next.begin());
  next.back() = ~Address{0};
  if (lanes_where([&](unsigned lane) { return store.address[lane] >= next[lane]; }) == 0) return false;

  constexpr unsigned kHashBits = 12;
  constexpr Address kGoldenRatio = 0x9E3779B1;
  std::array<std::uint64_t, (1U << kHashBits) / 64> seen{};
  for (const unsigned lane : Lanes(store.active)) {
    const unsigned hash = store.address[lane] * kGoldenRatio >> (32 - kHashBits);
    const std::uint64_t bit = std::uint64_t{1} << hash % 64;
    if ((seen[hash / 64] & bit) != 0) return true;
    seen[hash / 64] |= bit;
  }
  return false;
}

/// Under changed-value: the lanes that would store the old value back over a rival's new one.
LaneMask unchanged_rivals(const Request& request, const MemoryView& memory) {
  const Instruction& store = request.instruction;
  LaneMask changed = 0;
  for (unsigned word = 0; word < store.op.words(); ++word) {
    const Placement& placement = request.progress.placements[word];
    for (const unsigned lane : Lanes(request.racing)) {
      const Word old = memory.latest(placement.row[lane], placement.column[lane]);
      if (ByteField(store.address[lane], store.op.bytes).extract(old) != store.data[word][lane]) {
        changed |= lane_bit(lane);
      }
    }
  }
  return request.racing & ~changed;
}

std::uint64_t lane_value(const LaneValues& values, unsigned words, unsigned lane) {
  return values[0][lane] | (words > 1 ? std::uint64_t{values[1][lane]} << 32 : 0);
}

/// In ascending lane order, each lane seeing what the one before it left.
void apply_atomics(Wavefront& wavefront, const MemoryView& memory) {
  const Instruction& atomic = wavefront.request->instruction;
  const Placements& placements = wavefront.request->progress.placements;
  const unsigned words = atomic.op.words();
  for (const unsigned lane : Lanes(any_word(wavefront.granted))) {
    const ByteField field(atomic.address[lane], atomic.op.bytes);
    std::uint64_t old = 0;
    for (unsigned word = 0; word < words; ++word) {
      const Column column = placements[word].column[lane];
      const Word stored = memory.latest(placements[word].row[lane], column);
      const Word current = merge_bytes(stored, wavefront.write_data[column], wavefront.enables[column]);
      old |= std::uint64_t{field.extract(current)} << 32 * word;
    }
    const std::uint64_t value = apply_atomic(atomic.op, old, lane_value(atomic.data, words, lane),
                                             lane_value(atomic.compare, words, lane));
    for (unsigned word = 0; word < words; ++word) {
      const Column column = placements[word].column[lane];
      const Word placed = field.place(static_cast<Word>(value >> 32 * word));
      wavefront.write_data[column] = merge_bytes(wavefront.write_data[column], placed, field.enables);
      wavefront.enables[column] |= field.enables;
    }
  }
}

/// Where no two lanes meet in a word, there is nothing to decide.
void pass_whole_words(Wavefront& wavefront) {
  const Request& request = *wavefront.request;
  for (unsigned word = word_count(wavefront.granted); word-- > 0;) {
    for_lanes(wavefront.granted[word], [&](std::size_t lane) {
      const Column column = request.progress.placements[word].column[lane];
      wavefront.write_data[column] = request.instruction.data[word][lane];
      wavefront.enables[column] = kAllBytes;
    });
  }
}

}  // namespace

LaneMask racing_lanes(const Instruction& store) {
  LaneMask rest = store.active & store.op.address_lanes();
  LaneMask racing = 0;
  while (rest != 0) {
    const unsigned first = lowest_lane(rest);
    const LaneMask rivals = lanes_at(store.address, rest, store.address[first]);
    rest &= ~rivals;
    for (unsigned word = 0; word < store.op.words() && rivals != lane_bit(first); ++word) {
      const PerLane<Word>& data = store.data[word];
      if ((rivals & lanes_where([&](unsigned lane) { return data[lane] != data[first]; })) != 0)
        racing |= rivals;
    }
  }
  return racing;
}

void WriteArbitration::arbitrate(Wavefront& wavefront, const MemoryView& memory) const {
  std::fill_n(wavefront.enables.begin(), map_.columns(), 0);
  wavefront.dropped = 0;
  if (wavefront.action == BankAction::kUpdate) return apply_atomics(wavefront, memory);

  Request& request = *wavefront.request;
  const bool first_write = has_lane(wavefront.pending[0], lowest_lane(request.instruction.active));
  if (first_write) {
    request.may_collide = may_share_addresses(request.instruction);
    request.racing = request.may_collide ? racing_lanes(request.instruction) : 0;
    request.outvoted = policy_ == WritePolicy::kChangedValue ? unchanged_rivals(request, memory) : 0;
  }
  if (request.may_collide || request.instruction.op.bytes < kWordBytes) return merge_stores(wavefront);
  pass_whole_words(wavefront);
}

// Lanes of one instruction have one aligned size, so two of them write either the same bytes or different
// ones.
void WriteArbitration::merge_stores(Wavefront& wavefront) const {
  const Request& request = *wavefront.request;
  const Instruction& store = request.instruction;
  const bool highest_first = policy_ == WritePolicy::kHighestLane;
  const unsigned bytes = store.op.bytes;
  LaneMask dropped = any_word(wavefront.granted) & request.outvoted;
  for (unsigned word = 0; word < store.op.words(); ++word) {
    for (LaneMask rest = wavefront.granted[word] & ~request.outvoted; rest != 0;) {
      const unsigned lane = highest_first ? highest_lane(rest) : lowest_lane(rest);
      rest ^= lane_bit(lane);
      const Column column = request.progress.placements[word].column[lane];
      const ByteField field(store.address[lane], bytes);
      if ((wavefront.enables[column] & field.enables) != 0) {
        dropped |= lane_bit(lane);
        continue;
      }
      wavefront.write_data[column] =
          merge_bytes(wavefront.write_data[column], field.place(store.data[word][lane]), field.enables);
      wavefront.enables[column] |= field.enables;
    }
  }
  wavefront.dropped = dropped;
}

}  // namespace smemsim
