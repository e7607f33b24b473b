#include "src/advise/consumers.h"

#include <numeric>
#include <set>

#include "src/advise/candidates.h"

namespace smemsim::advise {
namespace {

using Kind = EngineOperand::Kind;

/// How one of wmma's accesses lies in its tile.
struct FragmentShape {
  std::uint32_t pitch = 0;  ///< 0 if its lanes are contiguous, so that they show none
  unsigned run = 1;         ///< accesses that start on consecutive lines, and share the lines between them
};

/// Lane 1 is on the next line in an ldmatrix, and lane 4 where four lanes go along a line. Where they go
/// across, each takes a run of lines: four of bytes, two of an accumulator, and else one. `starts` are those
/// of the region's other accesses by wmma.
FragmentShape shape_of(const Pattern& pattern, const Region& region, const std::set<Address>& starts) {
  const Address first = pattern.address[0];
  const std::uint32_t step = pattern.address[1] - first;
  const unsigned bytes = pattern.op.bytes;
  if (step == bytes) {
    const std::uint32_t pitch = pattern.address[4] - first;
    return {pitch == 4 * bytes ? 0 : pitch};
  }
  if (pattern.op.is_matrix() || step == region.declared_row_bytes()) return {step};
  if (bytes < kWordBytes) return {step / (kWordBytes / bytes), kWordBytes / bytes};
  const bool has_partner = starts.contains(first + step / 2) || starts.contains(first - step / 2);
  return has_partner || pattern.op.is_store() ? FragmentShape{step / 2, 2} : FragmentShape{step};
}

std::vector<std::pair<const Pattern*, FragmentShape>> fragments_of(const Region& region) {
  std::set<Address> starts;
  for (const Pattern* pattern : region.patterns) {
    if (pattern->is_wmma) starts.insert(pattern->address[0]);
  }
  std::vector<std::pair<const Pattern*, FragmentShape>> fragments;
  for (const Pattern* pattern : region.patterns) {
    if (pattern->is_wmma) fragments.emplace_back(pattern, shape_of(*pattern, region, starts));
  }
  return fragments;
}

/// The bits of an offset that number chunks: which goes to each position, from the lowest up.
using BitOrder = std::vector<unsigned>;

constexpr unsigned kChunkBit = std::countr_zero(kChunkBytes);
constexpr unsigned kRowBits = std::countr_zero(kMatrixRows);

Address reordered(Address offset, const BitOrder& order) {
  const Address moved = ((Address{1} << order.size()) - 1) << kChunkBit;
  Address result = offset & ~moved;
  for (unsigned position = 0; position < order.size(); ++position)
    result |= (offset >> order[position] & 1) << (kChunkBit + position);
  return result;
}

/// `columns` number the chunks of a new row, and the three bits from `row_bit` on number eight rows. The rest
/// of a row follows the rows of a group, whose size is `group_bit`.
BitOrder order_of(BitOrder columns, unsigned row_bit, unsigned group_bit) {
  unsigned top = std::max(group_bit, row_bit + kRowBits);
  for (const unsigned bit : columns) top = std::max(top, bit + 1);
  BitOrder order = std::move(columns);
  const auto add = [&](unsigned from, unsigned to) {
    for (unsigned bit = from; bit < to; ++bit) {
      if (std::ranges::count(order, bit) == 0) order.push_back(bit);
    }
  };
  add(row_bit, top);
  add(kChunkBit, row_bit);
  return order;
}

/// Undoes the old swizzle, pads, reorders and swizzles anew. All but the padding is linear.
AddressMap map_of(const ModeChange& change, Address origin, Padding padding, const BitOrder& order) {
  AddressMap map{origin, padding};
  for (unsigned source = kChunkBit; source + 1 < kAddressBits; ++source) {
    const Address bit = Address{1} << source;
    const Address old = map.pads() ? bit / padding.new_row_bytes() * padding.row_bytes : bit;
    const Address plain = bit ^ old ^ swizzled(old, change.old_swizzle);
    for (Address links = swizzled(reordered(plain, order), change.swizzle) ^ bit; links != 0;
         links &= links - 1)
      map.xors.toggle(source, std::countr_zero(links));
  }
  return map;
}

/// A row may be no longer than its swizzle. A shorter one is padded, and a box with longer ones is cut into
/// several that lie one after another.
std::optional<ModeChange> for_boxes(const Region& region, ModeChange change, Address origin) {
  const Word pitch = std::max(change.old_row, change.old_swizzle);
  Word rows = 0;
  for (const EngineOperand& box : region.engine_parts) {
    if (box.kind != Kind::kBox) continue;
    if ((box.begin - origin) % pitch != 0) return std::nullopt;
    rows = std::gcd(rows, std::gcd(box.begin - origin, box.end - box.begin) / pitch);
  }
  change.row = change.old_row;
  if (change.swizzle >= pitch) {
    const auto added = static_cast<std::int32_t>(change.swizzle - pitch);
    change.map = map_of(change, origin, added == 0 ? Padding{} : Padding{pitch, added}, {});
  } else if (pitch != change.old_row) {
    return std::nullopt;
  } else if (change.swizzle == 0) {
    change.map = map_of(change, origin, {}, {});
  } else {
    change.row = change.swizzle;
    change.rows = rows & (0 - rows);
    if (!std::has_single_bit(pitch) || change.rows < kMatrixRows) return std::nullopt;
    BitOrder columns(std::countr_zero(change.row) - kChunkBit);
    std::iota(columns.begin(), columns.end(), kChunkBit);
    change.map = map_of(change, origin, {},
                        order_of(columns, std::countr_zero(pitch), std::countr_zero(pitch * change.rows)));
  }
  return change;
}

/// Where a chunk would lie without its swizzle, from the start of its matrix. `along` counts core matrices in
/// the direction of a chunk, and `other` in the other.
Address offset_in(const Tile& tile, unsigned along, unsigned other) {
  const Address chunk = tile.transposed != 0 ? tile.chunk(along, other, 0) : tile.chunk(other, along, 0);
  return swizzled(chunk, tile.swizzle) - tile.start;
}

/// A new row takes the chunks that lie side by side in the matrix, and then those of the nearest other
/// matrices.
std::optional<ModeChange> for_matrices(const EngineOperand& matrix, ModeChange change, Address origin) {
  const Tile& tile = matrix.tile;
  const auto [along, other] = tile.transposed != 0 ? std::pair(matrix.across, matrix.along_k)
                                                   : std::pair(matrix.along_k, matrix.across);
  const unsigned row_bit = std::countr_zero(std::max(tile.swizzle, kChunkBytes));
  const std::size_t wanted = std::countr_zero(std::max(change.swizzle, kChunkBytes)) - kChunkBit;
  Address taken = (kMatrixRows - 1) << row_bit;
  for (unsigned index = 1; index < other; index *= 2) taken |= offset_in(tile, 0, index);
  const unsigned group_bit = std::bit_width(taken);
  BitOrder columns;
  for (unsigned index = 1; index < along && columns.size() < wanted; index *= 2) {
    const Address step = offset_in(tile, index, 0);
    if (!std::has_single_bit(step) || (step & taken) != 0) return std::nullopt;
    columns.push_back(std::countr_zero(step));
    taken |= step;
  }
  for (unsigned bit = kChunkBit; columns.size() < wanted; ++bit) {
    if (bit + 1 >= kAddressBits) return std::nullopt;
    if ((taken >> bit & 1) == 0) columns.push_back(bit);
  }
  change.map = map_of(change, origin, {}, order_of(columns, row_bit, group_bit));
  return change;
}

/// Whether a new descriptor finds each chunk of the operand where the map has put it.
bool follows(const ModeChange& change, const EngineOperand& operand) {
  const Address origin = change.map.origin;
  if (operand.kind == Kind::kBox)
    return (start_under(change, operand.begin) - origin) % kSwizzleLineBytes == 0;
  Tile tile = matrix_under(change, operand);
  tile.start -= origin;
  const bool leaves_row = tile.transposed == 0 && operand.along_k * kChunkBytes > tile.swizzle;
  if (tile.swizzle != 0 && (leaves_row || tile.start % (kMatrixRows * tile.swizzle) >= tile.swizzle))
    return false;
  if (static_cast<std::int32_t>(tile.leading | tile.stride) < 0) return false;
  for (unsigned core = 0; core < operand.across * operand.along_k; ++core) {
    for (unsigned index = 0; index < kMatrixRows; ++index) {
      const unsigned across = core / operand.along_k;
      const unsigned along_k = core % operand.along_k;
      if (origin + tile.chunk(across, along_k, index) !=
          change.map(operand.tile.chunk(across, along_k, index)))
        return false;
    }
  }
  return true;
}

/// The mode and the row that all operands have now. A tensor map that is not known is taken to agree with
/// the other operands, or else to have no swizzle and the rows that the warps use.
std::optional<ModeChange> present_mode(const Region& region) {
  std::set<Word> swizzles;
  std::set<Word> rows;
  bool is_assumed = false;
  for (const EngineOperand& part : region.engine_parts) {
    const bool is_unknown = part.kind == Kind::kBox && part.row == 0;
    is_assumed |= is_unknown;
    if (!is_unknown) swizzles.insert(part.swizzle);
    if (part.row != 0) rows.insert(part.row);
  }
  if (is_assumed && rows.empty() && !swizzles.empty()) rows = {std::max(*swizzles.begin(), kChunkBytes)};
  if (is_assumed && rows.empty()) {
    const std::vector<std::uint32_t> likely = likely_rows(region, sample_of(region.patterns, kSampleSize));
    if (likely.empty() || likely.front() % kChunkBytes != 0) return std::nullopt;
    rows = {likely.front()};
  }
  if (swizzles.size() > 1 || rows.size() > 1) return std::nullopt;
  return ModeChange{.old_swizzle = swizzles.empty() ? 0 : *swizzles.begin(),
                    .old_row = rows.empty() ? 0 : *rows.begin(),
                    .is_assumed = is_assumed};
}

}  // namespace

std::uint32_t wmma_pitch(const Region& region) {
  std::set<std::uint32_t> pitches;
  for (const auto& [pattern, shape] : fragments_of(region)) {
    if (shape.pitch != 0) pitches.insert(shape.pitch);
  }
  return pitches.size() == 1 ? *pitches.begin() : 0;
}

bool suits_wmma(const Region& region, const AddressMap& map) {
  const std::uint32_t pitch = map.padding.row_bytes;
  if (!map.xors.empty() || map.padding.new_row_bytes() % kWmmaPitchBytes != 0) return false;
  const auto fragments = fragments_of(region);
  Address lowest = UINT32_MAX;
  for (const auto& [pattern, shape] : fragments) {
    const Address first = pattern->address[0];
    lowest = std::min(lowest, first);
    const auto stays_in_line = [&](Address address) {
      return (address - map.origin) % pitch >= (first - map.origin) % pitch;
    };
    if (shape.pitch == 0 ? pattern->end() - first > pitch : shape.pitch != pitch) return false;
    if (!std::ranges::all_of(pattern->address, stays_in_line)) return false;
    // Of a run, only the first access starts on a line that a tile can start on.
    if (shape.run == 1 && (map(first) - first) % kWmmaPointerBytes != 0) return false;
  }
  return fragments.empty() || (map(lowest) - lowest) % kWmmaPointerBytes == 0;
}

std::vector<ModeChange> mode_changes(const Region& region) {
  const std::optional<ModeChange> now = present_mode(region);
  if (!now) return {};
  const EngineOperand& lowest = *std::ranges::min_element(region.engine_parts, {}, &EngineOperand::begin);
  const Address origin = lowest.begin - lowest.begin % std::max(kMatrixRows * now->old_swizzle, kChunkBytes);
  const auto is_below = [&](const Pattern* pattern) { return pattern->begin() < origin; };
  if (origin < region.earliest || std::ranges::any_of(region.patterns, is_below)) return {};

  std::vector<ModeChange> changes;
  for (const Word swizzle : {128, 64, 32, 0}) {
    ModeChange wish = *now;
    wish.swizzle = swizzle;
    if (swizzle == now->old_swizzle) continue;
    const std::optional<ModeChange> change =
        now->old_row != 0 ? for_boxes(region, wish, origin) : for_matrices(lowest, wish, origin);
    const auto is_followed = [&](const EngineOperand& operand) { return follows(*change, operand); };
    if (change && change->map.xors.is_one_to_one() && std::ranges::all_of(region.engine_parts, is_followed))
      changes.push_back(*change);
  }
  std::ranges::stable_sort(changes, {}, [&](const ModeChange& change) {
    return std::pair(change.map.end_for(region.end), change.rows != 0);
  });
  return changes;
}

unsigned alignment_for(const ModeChange& change) {
  return std::max(kMatrixRows * change.swizzle, kSwizzleLineBytes);
}

Address start_under(const ModeChange& change, Address start) {
  const Address origin = change.map.origin;
  return origin + swizzled(change.map(swizzled(start, change.old_swizzle)) - origin, change.swizzle);
}

// The inverse of Tile::chunk. An offset that the matrix is too small to use stays as it is.
Tile matrix_under(const ModeChange& change, const EngineOperand& matrix) {
  Tile tile = matrix.tile;
  const auto plain = [&](unsigned across, unsigned along_k) {
    return start_under(change, swizzled(matrix.tile.chunk(across, along_k, 0), change.old_swizzle));
  };
  tile.swizzle = change.swizzle;
  tile.start = plain(0, 0);
  const unsigned side_by_side = std::max(tile.swizzle, kChunkBytes) / kChunkBytes;
  if (tile.transposed != 0 && tile.swizzle != 0) {
    tile.stride = plain(0, 1) - tile.start;
    if (matrix.across > side_by_side) tile.leading = plain(side_by_side, 0) - tile.start;
  } else {
    if (matrix.across > 1) tile.stride = plain(1, 0) - tile.start;
    if (matrix.along_k > side_by_side) tile.leading = plain(0, side_by_side) - tile.start;
  }
  return tile;
}

}  // namespace smemsim::advise
