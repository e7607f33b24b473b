// What the tracker does at a load, a store, an atomic or a cp.async.
#include "src/frontend/cuda/execute/tracker.h"

namespace smemsim::cuda {
namespace {

using Piece = MarkedMemory::Piece;

std::uint64_t bits_in(unsigned bytes) {
  return bytes >= 8 ? kU64.mask() : (std::uint64_t{1} << 8 * bytes) - 1;
}
Tag tag_of_global(std::uint64_t address) { return mix(tag_of_bits(address), 0x5bd1e995); }

std::uint16_t bytes_of(const Part& part) { return first_lanes(part.bytes) << part.offset; }

std::uint16_t used_bytes_of(const Statement& statement) {
  const Access& access = statement.access;
  if (access.op.kind != OpKind::kLoad || access.parts.empty()) return 0xffff;
  unsigned used = 0;
  for (std::size_t i = 0; i < access.parts.size(); ++i)
    used |= statement.results[i] ? bytes_of(access.parts[i]) : 0;
  return used & (access.byte_mask != 0 ? access.byte_mask : 0xffff);
}

void put(LaneValues& values, unsigned lane, unsigned offset, unsigned bytes, std::uint64_t value) {
  Word& word = values[offset / kWordBytes][lane];
  const unsigned shift = 8 * (offset % kWordBytes);
  word = (word & ~(bits_in(bytes) << shift)) | (value & bits_in(bytes)) << shift;
  if (bytes > kWordBytes) values[offset / kWordBytes + 1][lane] = value >> 32U;
}

}  // namespace

// Machine code does not say which shared accesses are volatile.
Strength Tracker::strength_of(const WarpState& warp, const Statement& statement, LaneMask lanes) const {
  const Access& access = statement.access;
  if (access.op.is_atomic() || statement.ordering.is_atomic) return Strength::kAtomic;
  if (access.op.is_load() && !flag_loads_.empty() && flag_loads_.contains(&statement)) return Strength::kFlag;
  if (access.parts.empty() || (!access.is_volatile && statement.origin.machine == nullptr))
    return Strength::kPlain;
  const bool sets_flag = access.op.is_store() && (lanes & ~warps_[warp.index()].just_fenced) == 0;
  return sets_flag ? Strength::kFlag : Strength::kVolatile;
}

LaneMask Tracker::access(WarpState& warp, const Statement& statement, const Places& places) {
  const Access& access = statement.access;
  const Operation& op = access.op;
  use(warp, statement.sources[0], places.lanes & op.address_lanes(), statement.origin, kU32.mask());
  if (statement.ordering.releases) fence(warp, places.lanes);
  const bool fits = op.bytes <= kMaxLaneWords * kWordBytes;
  const LaneMask stray = places.shared != 0 && fits ? report_access(warp, statement, places) : 0;
  Places legal = places;
  legal.shared = fits ? places.shared & ~stray : 0;
  std::uint64_t highest = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    highest = std::max(highest, (legal.shared & kLaneBits[lane]) != 0 ? places.addresses[lane] : 0);
  shared_.reach(highest + op.bytes);

  if (has_releases_) hand_over(warp, statement, legal);
  if (places.global != 0 && !op.is_load() && is_written_once(statement.origin))
    observer_.store_to_global({warp.index(), places.global, site_of(statement)});
  if (op.is_atomic()) {
    update(warp, statement, legal);
  } else if (access.parts.empty()) {
    move_whole(warp, statement, legal);
  } else if (op.is_load()) {
    op.is_matrix() ? load_matrix(warp, statement, legal) : load(warp, statement, legal);
  } else {
    store(warp, statement, legal);
  }
  if (!op.is_load() && places.local == 0) warps_[warp.index()].just_fenced &= ~places.lanes;
  return stray;
}

LaneMask Tracker::report_access(WarpState& warp, const Statement& statement, const Places& places) {
  const Operation& op = statement.access.op;
  const std::uint16_t postponed = postpone_hoisted(warp, statement, places.shared);
  const std::uint16_t used_bytes = used_bytes_of(statement) & ~postponed;
  if (postponed != 0 && used_bytes == 0) return 0;
  has_stand_ins_ = statement.access.parts.empty();
  PerLane<Address> addresses;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) addresses[lane] = places.addresses[lane];
  if (op.is_store())
    op.is_copy() ? describe_copy(warp, statement, places.shared)
                 : describe_store(warp, statement, places.lanes);
  const Marks& base = registers_of(warp).peek(statement.sources[0], scratch_);
  const LaneMask known = warp.view(statement.sources[0], warp.block().scratch[0]).known;
  return observer_.access(
      {.by = {warp.index(), places.shared, site_of(statement)},
       .op = op,
       .address = &addresses,
       .data = op.is_store() ? &data_ : nullptr,
       .has_stand_ins = has_stand_ins_,
       .arrays = &base.arrays,
       .used_bytes = used_bytes,
       .strength = strength_of(warp, statement, places.shared),
       .is_warp_wide = op.is_matrix() || statement.ordering.is_aligned,
       .spare_lanes = statement.access.parts.empty() ? 0 : places.lanes & known & ~op.address_lanes()});
}

std::uint16_t Tracker::postpone_hoisted(const WarpState& warp, const Statement& load, LaneMask lanes) {
  std::uint16_t bytes = 0;
  for (auto [entry, end] = hoisted_loads_.equal_range(&load); entry != end; ++entry) {
    warps_[warp.index()].hoisted.emplace_back(&entry->second, lanes);
    bytes |= bytes_of(load.access.parts[entry->second.part]);
  }
  return bytes;
}

void Tracker::report_hoisted(WarpState& warp, const Statement& gate, LaneMask lanes) {
  auto& waiting = warps_[warp.index()].hoisted;
  for (auto& [hoisted, loaders] : waiting) {
    if (hoisted->gate != &gate) continue;
    const Value& condition = warp.view(hoisted->condition, warp.block().scratch[0]);
    const LaneMask dropping = condition.known & (hoisted->keeps_if ? ~condition.holds() : condition.holds());
    const LaneMask keeping = loaders & lanes & ~dropping;
    loaders &= ~lanes;
    if (keeping == 0) continue;
    const Statement& load = *hoisted->load;
    PerLane<Address> addresses;
    addresses.fill(load.sources[0].value + load.access.offset);
    const PerLane<ArrayId> arrays = registers_of(warp).peek(load.sources[0], scratch_).arrays;
    observer_.access({.by = {warp.index(), keeping, site_of(load)},
                      .op = load.access.op,
                      .address = &addresses,
                      .arrays = &arrays,
                      .used_bytes = bytes_of(load.access.parts[hoisted->part]),
                      .strength = strength_of(warp, load, keeping)});
  }
  std::erase_if(waiting, [](const auto& entry) { return entry.second == 0; });
}

/// Unknown values are described by their tags.
void Tracker::describe_store(WarpState& warp, const Statement& statement, LaneMask lanes) {
  const Access& access = statement.access;
  if (access.parts.empty()) {
    Marks fragment = registers_of(warp).read(statement.sources[1]);
    for (unsigned word = 0; word < access.op.words(); ++word) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        data_[word][lane] = fragment.tags[lane] = mix(fragment.tags[lane], lane + 1);
    }
    registers_of(warp).write(statement.sources[1], lanes, fragment);
  }
  for (std::size_t i = 0; i < access.parts.size(); ++i) {
    const Part& part = access.parts[i];
    const Tags& tags = registers_of(warp).peek(statement.sources[i + 1], scratch_).tags;
    const Value& value = warp.view(statement.sources[i + 1], warp.block().scratch[0]);
    has_stand_ins_ |= (lanes & ~value.known) != 0;
    for (const unsigned lane : Lanes(lanes)) {
      const std::uint64_t bits =
          has_lane(value.known, lane) ? value.lanes[lane] : tags[lane] ^ tags[lane] >> 16U;
      if (!access.op.is_matrix()) put(data_, lane, part.offset, part.bytes, bits);
      for (unsigned half = 0; half < 2 && access.op.is_matrix(); ++half) {
        const auto [row, offset] = matrix_place(access.op, lane, part, half);
        put(data_, row, offset, 2, bits >> 16 * half);
      }
    }
  }
}

/// A copy's data is described by where it comes from.
void Tracker::describe_copy(WarpState& warp, const Statement& statement, LaneMask lanes) {
  const Tags& sources = registers_of(warp).read(statement.sources[1], scratch_).tags;
  const Value& size = warp.view(statement.sources[2], warp.block().scratch[0]);
  for (unsigned word = 0; word < statement.access.op.words(); ++word) {
    for (const unsigned lane : Lanes(lanes)) {
      const bool is_filled = has_lane(size.known, lane) && kU32.extend(size.lanes[lane]) <= word * kWordBytes;
      data_[word][lane] = is_filled ? 0 : tag_of_global(sources[lane] + word * kWordBytes);
    }
  }
}

void Tracker::hand_over(WarpState& warp, const Statement& statement, const Places& places) {
  const Operation& op = statement.access.op;
  const LaneMask lanes = places.shared | places.global;
  const bool is_machine_code = statement.origin.machine != nullptr;
  const Strength least =
      is_machine_code && !statement.access.is_volatile ? Strength::kAtomic : Strength::kVolatile;
  if (lanes == 0 || strength_of(warp, statement, lanes) < least) return;
  observer_.signal({.by = {warp.index(), lanes},
                    .address = &places.addresses,
                    .reads = is_heeded(statement),
                    .writes = !op.is_load(),
                    .updates = op.is_atomic(),
                    .acquires = statement.ordering.acquires || is_machine_code});
}

Piece Tracker::read_shared(const Threads& by, unsigned lane, Address address, unsigned bytes) {
  Piece piece = shared_.read(address, bytes);
  if (piece.garbage.bits == 0) return piece;
  shared_.fill_blanks(address, bytes, block_->shared);
  piece.tag = shared_.read(address, bytes).tag;
  if (piece.garbage.read.site == UnwrittenRead::kNone)
    piece.garbage.read = {by.site, address + std::countr_zero(piece.garbage.bits) / 8,
                          by.warp * kWarpSize + lane};
  return piece;
}

void Tracker::load(WarpState& warp, const Statement& statement, const Places& places) {
  const Access& access = statement.access;
  const Threads by{warp.index(), places.shared, places.shared != 0 ? site_of(statement) : 0};
  const LaneMask others = places.lanes & ~places.shared;
  const Tags bases = others != 0 ? registers_of(warp).read(statement.sources[0], scratch_).tags : Tags{};
  const Tag offset = access.offset + (statement.can_poll() ? mix(++salt_, 0) : 0);
  for (std::size_t i = 0; i < access.parts.size(); ++i) {
    if (!statement.results[i]) continue;
    const Part& part = access.parts[i];
    Marks marks;
    const auto take = [&](unsigned lane, const Piece& piece) {
      marks.tags[lane] = piece.tag;
      marks.set_array(lane, piece.array);
      if (piece.garbage.bits != 0) marks.set_garbage(lane, piece.garbage);
    };
    for (unsigned lane = 0; lane < kWarpSize && others != 0; ++lane)
      marks.tags[lane] = tag_of_global(bases[lane] + offset + part.offset);
    const LaneMask left = part.bytes == kWordBytes
                              ? shared_.read_tags(places.addresses, part.offset, places.shared, marks.tags)
                              : places.shared;
    for (const unsigned lane : Lanes(left))
      take(lane, read_shared(by, lane, places.addresses[lane] + part.offset, part.bytes));
    for (const unsigned lane : Lanes(places.local)) {
      const std::uint64_t address = kU32.extend(places.addresses[lane]) + part.offset;
      if (const MarkedMemory* const local = local_of(warp, lane, address + part.bytes))
        take(lane, local->read(address, part.bytes));
    }
    show_held(warp, places.shared, marks.tags, part.bytes);
    registers_of(warp).write(statement.results[i], places.lanes, marks);
  }
}

void Tracker::load_matrix(WarpState& warp, const Statement& statement, const Places& places) {
  const Access& access = statement.access;
  const Threads by{warp.index(), places.shared, site_of(statement)};
  const unsigned pieces = access.op.transposed ? 2 : 1;
  LaneMask left = places.shared != access.op.address_lanes() ? kAllLanes : 0;
  std::array<Tags, kMaxLaneWords> rows;
  for (unsigned word = 0; word < rows.size(); ++word)
    left |= shared_.read_tags(places.addresses, word * kWordBytes, places.shared, rows[word]);
  for (std::size_t i = 0; i < access.parts.size(); ++i) {
    Marks marks;
    for (unsigned lane = 0; lane < kWarpSize && left == 0; ++lane) {
      for (unsigned half = 0; half < pieces; ++half) {
        const auto [row, offset] = matrix_place(access.op, lane, access.parts[i], half);
        const Tag tag = rows[offset / kWordBytes][row] >> 8 * (offset % kWordBytes);
        marks.tags[lane] |= (tag & bits_in(kWordBytes / pieces)) << 16 * half;
      }
    }
    for (const unsigned lane : Lanes(statement.results[i] && left != 0 ? places.lanes : 0)) {
      for (unsigned half = 0; half < pieces; ++half) {
        const auto [row, offset] = matrix_place(access.op, lane, access.parts[i], half);
        if (!has_lane(places.shared, row)) continue;
        const Piece piece = read_shared(by, row, places.addresses[row] + offset, kWordBytes / pieces);
        marks.tags[lane] |= piece.tag << 16 * half;
        if (piece.garbage.bits != 0)
          marks.set_garbage(
              lane, {marks.garbage_at(lane).bits | piece.garbage.bits << 16 * half, piece.garbage.read});
      }
    }
    if (statement.results[i]) show_held(warp, places.lanes, marks.tags, kWordBytes);
    registers_of(warp).write(statement.results[i], places.lanes, marks);
  }
}

// Garbage may be copied about in shared and local memory. In global memory it is a result.
void Tracker::store(WarpState& warp, const Statement& statement, const Places& places) {
  const Access& access = statement.access;
  const bool is_matrix = access.op.is_matrix();
  const LaneMask kept = is_matrix ? places.lanes : places.shared | places.local;
  for (std::size_t i = 0; i < access.parts.size(); ++i) {
    const Part& part = access.parts[i];
    const LaneMask leaving = access.space == Space::kGlobal ? places.lanes : places.global;
    use(warp, statement.sources[i + 1], leaving, statement.origin, bits_in(part.bytes));
    if (kept == 0 && !follows_values_) continue;
    const Marks& marks = registers_of(warp).read(statement.sources[i + 1], scratch_);
    show_held(warp, is_matrix ? places.lanes : places.shared, marks.tags, part.bytes);
    show_result(warp, places, leaving, marks.tags, part);
    for (const unsigned lane : Lanes(kept)) {
      const Piece piece{marks.tags[lane], marks.arrays[lane], marks.garbage_at(lane)};
      const std::uint64_t address = kU32.extend(places.addresses[lane]) + part.offset;
      for (unsigned half = 0; half < 2 && is_matrix; ++half) {
        const auto [row, offset] = matrix_place(access.op, lane, part, half);
        if (!has_lane(places.shared, row)) continue;
        shared_.write(
            places.addresses[row] + offset, 2,
            {piece.tag >> 16 * half, kNoArray, {piece.garbage.bits >> 16 * half, piece.garbage.read}});
      }
      if (is_matrix) continue;
      MarkedMemory* const memory =
          has_lane(places.shared, lane) ? &shared_ : local_of(warp, lane, address + part.bytes);
      if (memory != nullptr) memory->write(address, part.bytes, piece);
    }
  }
}

void Tracker::update(WarpState& warp, const Statement& statement, const Places& places) {
  const Operation& op = statement.access.op;
  const Threads by{warp.index(), places.shared, site_of(statement)};
  use(warp, statement.sources[1], places.lanes & ~places.shared, statement.origin, bits_in(op.bytes));
  const Marks& operand = registers_of(warp).read(statement.sources[1], scratch_);
  show_held(warp, places.shared, operand.tags, op.bytes);
  show_result(warp, places, places.lanes & ~places.shared, operand.tags, {.bytes = kWordBytes});
  Marks old;
  for (Tag& tag : old.tags) tag = mix(++salt_, 0);
  for (const unsigned lane : Lanes(places.shared)) {
    const auto [tag, array, found] = read_shared(by, lane, places.addresses[lane], op.bytes);
    if (found.bits != 0) old.set_garbage(lane, found);
    const Garbage left = op.atomic == AtomicOp::kExch || found.bits == 0 ? operand.garbage_at(lane) : found;
    // A sum is the same in whichever order the warps come.
    shared_.write(places.addresses[lane], op.bytes, {tag + mix(operand.tags[lane], 1), kNoArray, left});
  }
  for (const Operand result : statement.results) registers_of(warp).write(result, places.lanes, old);
}

/// A cp.async, or a part of a fragment. All of a fragment's parts share one register, and its layout is not
/// known.
void Tracker::move_whole(WarpState& warp, const Statement& statement, const Places& places) {
  const Operation& op = statement.access.op;
  MarkedRegisters& registers = registers_of(warp);
  const Threads by{warp.index(), places.shared, site_of(statement)};
  const unsigned step = std::min<unsigned>(op.bytes, kWordBytes);
  if (op.is_load()) {
    Marks marks = registers.read(statement.results.front());
    auto& [last_part, fragment] = warps_[warp.index()].loading;
    const bool goes_on =
        last_part != nullptr && last_part < &statement && last_part->origin.line == statement.origin.line;
    marks.tags = goes_on ? fragment : Tags{};
    for (const unsigned lane : Lanes(places.lanes & ~places.shared)) {
      marks.tags[lane] = mix(marks.tags[lane],
                             has_lane(places.global, lane) ? tag_of_global(places.addresses[lane]) : ++salt_);
    }
    for (const unsigned lane : Lanes(places.shared)) {
      for (unsigned offset = 0; offset < op.bytes; offset += step) {
        const Piece piece = read_shared(by, lane, places.addresses[lane] + offset, step);
        marks.tags[lane] = mix(marks.tags[lane], piece.tag);
        if (piece.garbage.bits != 0) marks.set_garbage(lane, piece.garbage);
      }
    }
    last_part = &statement;
    fragment = marks.tags;
    show_held(warp, places.shared, marks.tags, kWordBytes);
    return registers.write(statement.results.front(), places.lanes, marks);
  }
  use(warp, statement.sources[1], op.is_copy() ? places.shared : places.global, statement.origin,
      kU32.mask());
  const Marks& source = registers.peek(statement.sources[1], scratch_);
  if (!op.is_copy())
    show_result(warp, places, places.lanes & ~places.shared, source.tags, {.bytes = kWordBytes});
  for (const unsigned lane : Lanes(places.shared)) {
    const Garbage garbage = op.is_copy() ? Garbage{} : source.garbage_at(lane);
    for (unsigned offset = 0; offset < op.bytes; offset += step)
      shared_.write(places.addresses[lane] + offset, step,
                    {data_[offset / kWordBytes][lane], kNoArray, garbage});
  }
}

void Tracker::show_held(const WarpState& warp, LaneMask lanes, const Tags& tags, unsigned bytes) {
  if (!follows_values_ || lanes == 0) return;
  Tags values = tags;
  for (Tag& value : values) value &= bits_in(bytes);
  observer_.hold(warp.index(), lanes, values);
}

// An address that is unknown is left out, since a compiler has many ways to work it out.
void Tracker::show_result(const WarpState& warp, const Places& places, LaneMask lanes, const Tags& tags,
                          const Part& part) {
  if (!follows_values_ || lanes == 0) return;
  Tags results;
  for (const unsigned lane : Lanes(lanes)) {
    const Tag place = has_lane(places.global, lane) ? tag_of_global(places.addresses[lane] + part.offset) : 0;
    results[lane] = mix(place, tags[lane] & bits_in(part.bytes));
  }
  observer_.deliver(warp.index(), lanes, results);
}

}  // namespace smemsim::cuda
