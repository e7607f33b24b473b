#include "src/trace/packed_stream.h"

#include <algorithm>
#include <cstring>

namespace smemsim {
namespace {

// A record is a Head, then those of Overflow, addresses, data and compare values that it announces.

enum Flag : std::uint8_t { kHasOverflow = 1, kHasAddresses = 2, kHasData = 4 };

/// The fields that are small in nearly every instruction.
struct Narrow {
  std::uint64_t site : 24;
  std::uint64_t gap : 8;
  std::int64_t base : 19;
  std::int64_t stride : 13;
};

struct Head {
  Operation op;
  std::uint8_t flags;
  std::uint8_t dep;
  LaneMask active;
  std::uint32_t line;
  Narrow narrow;
};

/// For an instruction that does not fit the head.
struct Overflow {
  std::uint32_t dep;
  std::uint32_t gap;
  SiteId site;
  Spacing spacing;
  std::uint8_t barrier_id;
  std::uint8_t barrier_warps;
};

constexpr unsigned kRowBytes = sizeof(PerLane<Word>);
constexpr std::size_t kLargestChunk = std::size_t{64} << 10;
constexpr std::size_t kFewestRecords = 4;
/// A new chunk adds this share of the stream, which bounds the unused room.
constexpr std::size_t kGrowthDivisor = 8;

unsigned data_bytes(const InstructionHeader& header) {
  return header.has_data ? header.op.value_words() * kRowBytes : 0;
}

unsigned compare_bytes(const InstructionHeader& header) {
  return header.op.is_cas() ? data_bytes(header) : 0;
}

void put(std::byte*& at, const void* from, std::size_t bytes) {
  std::memcpy(at, from, bytes);
  at += bytes;
}

void take(const std::byte*& at, void* to, std::size_t bytes) {
  std::memcpy(to, at, bytes);
  at += bytes;
}

Spacing take_overflow(const std::byte*& at, InstructionHeader& header) {
  Overflow overflow{};
  take(at, &overflow, sizeof overflow);
  header.dep = overflow.dep;
  header.gap = overflow.gap;
  header.site = overflow.site;
  header.barrier_id = overflow.barrier_id;
  header.barrier_warps = overflow.barrier_warps;
  return overflow.spacing;
}

void spread(PerLane<Address>& addresses, Spacing spacing) {
  Address next = spacing.base;
  for (Address& address : addresses) {
    address = next;
    next += spacing.stride;
  }
}

}  // namespace

void PackedStream::append(const Instruction& instruction) {
  const std::optional<Spacing> spacing = even_spacing(instruction.address, instruction.active);
  const unsigned data = data_bytes(instruction);
  const unsigned compare = compare_bytes(instruction);
  std::byte* tail = append_record(instruction, spacing.value_or(Spacing{}), !spacing,
                                  (spacing ? 0 : kRowBytes) + data + compare);
  if (!spacing) put(tail, instruction.address.data(), kRowBytes);
  if (instruction.has_data) {
    put(tail, instruction.data.data(), data);
    put(tail, instruction.compare.data(), compare);
  }
}

void PackedStream::append(const InstructionHeader& header, Spacing spacing) {
  append_record(header, spacing, false, 0);
}

/// Returns the room for the record's tail.
inline std::byte* PackedStream::append_record(const InstructionHeader& header, Spacing spacing,
                                              bool has_addresses, unsigned tail_bytes) {
  const Narrow narrow{header.site, header.gap, static_cast<std::int32_t>(spacing.base),
                      static_cast<std::int32_t>(spacing.stride)};
  const bool fits = header.dep <= UINT8_MAX && header.barrier_id == 0 && header.barrier_warps == 0 &&
                    narrow.site == header.site && narrow.gap == header.gap &&
                    static_cast<Address>(narrow.base) == spacing.base &&
                    static_cast<Address>(narrow.stride) == spacing.stride;
  const std::uint8_t flags =
      (fits ? 0 : kHasOverflow) | (has_addresses ? kHasAddresses : 0) | (header.has_data ? kHasData : 0);

  std::byte* at = make_room(sizeof(Head) + (fits ? 0 : sizeof(Overflow)) + tail_bytes);
  new (at) Head{header.op, flags, static_cast<std::uint8_t>(header.dep), header.active, header.line, narrow};
  at += sizeof(Head);
  if (!fits) {
    const Overflow overflow{header.dep, header.gap,        header.site,
                            spacing,    header.barrier_id, header.barrier_warps};
    put(at, &overflow, sizeof overflow);
  }
  return at;
}

inline std::byte* PackedStream::make_room(unsigned record_bytes) {
  static_assert(sizeof(Overflow) % alignof(Head) == 0, "records stay aligned");
  if (empty() || chunks_.back().capacity - chunks_.back().used < record_bytes) add_chunk(record_bytes);
  Chunk& chunk = chunks_.back();
  chunk.used += record_bytes;
  return chunk.data.get() + chunk.used - record_bytes;
}

void PackedStream::add_chunk(unsigned record_bytes) {
  const std::size_t wanted =
      std::max<std::size_t>(std::min(bytes_ / kGrowthDivisor, kLargestChunk), smallest_chunk_);
  const auto capacity =
      static_cast<std::uint32_t>(std::max<std::size_t>(wanted / record_bytes, kFewestRecords) * record_bytes);
  chunks_.push_back({std::make_unique_for_overwrite<std::byte[]>(capacity), capacity});
  bytes_ += sizeof(Chunk) + capacity;
}

bool PackedStream::Cursor::next(Instruction& instruction) {
  if (at_ == end_ && !find_more()) return false;
  const Head& head = *std::launder(reinterpret_cast<const Head*>(at_));
  const std::byte* at = at_ + sizeof(Head);
  const std::uint8_t flags = head.flags;
  const Narrow narrow = head.narrow;
  Spacing spacing{static_cast<Address>(narrow.base), static_cast<Address>(narrow.stride)};
  instruction.op = head.op;
  instruction.active = head.active;
  instruction.dep = head.dep;
  instruction.gap = narrow.gap;
  instruction.site = narrow.site;
  instruction.line = head.line;
  instruction.has_data = (flags & kHasData) != 0;
  instruction.barrier_id = 0;
  instruction.barrier_warps = 0;
  if ((flags & kHasOverflow) != 0) spacing = take_overflow(at, instruction);
  if ((flags & kHasAddresses) != 0) {
    take(at, instruction.address.data(), kRowBytes);
  } else {
    spread(instruction.address, spacing);
  }
  if (instruction.has_data) {
    take(at, instruction.data.data(), data_bytes(instruction));
    take(at, instruction.compare.data(), compare_bytes(instruction));
  }
  at_ = at;
  return true;
}

/// Looks for records that were appended to the current chunk, then for a further chunk.
bool PackedStream::Cursor::find_more() {
  const std::vector<Chunk>& chunks = stream_->chunks_;
  if (chunks_entered_ != 0) end_ = chunks[chunks_entered_ - 1].end();
  if (at_ == end_ && chunks_entered_ < chunks.size()) {
    const Chunk& chunk = chunks[chunks_entered_++];
    at_ = chunk.data.get();
    end_ = chunk.end();
  }
  return at_ != end_;
}

PackedBlock::PackedBlock(const BlockInfo& info, std::vector<PackedStream>&& warps)
    : info_(info), owned_(std::move(warps)), cursors_(owned_.begin(), owned_.end()) {}

PackedBlock::PackedBlock(const BlockInfo& info, std::span<const PackedStream> warps)
    : info_(info), cursors_(warps.begin(), warps.end()) {}

}  // namespace smemsim
