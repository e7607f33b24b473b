#include "src/trace/packed_stream.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace smemsim {
namespace {

// A record is a Head, then the Fields with their high zero bytes left out, then any listed addresses, data
// and compare values. Fields are copied four bytes at a time, which takes no branch on their lengths.
static_assert(std::endian::native == std::endian::little);

enum Field { kInactive, kDep, kGap, kSite, kLine, kBarrier, kBase, kStride, kFieldCount };
using Fields = std::array<std::uint32_t, kFieldCount>;

struct Head {
  Operation op;
  bool has_data;
  bool listed;            ///< 32 addresses follow, in place of a base and a stride
  std::uint16_t lengths;  ///< two bits a field, which index kFieldBytes
};

constexpr std::array<std::uint8_t, 4> kFieldBytes{0, 1, 2, 4};
constexpr std::array<std::uint32_t, 4> kFieldMasks{0, 0xff, 0xffff, 0xffffffff};
constexpr unsigned kOvershoot = sizeof(std::uint32_t);
constexpr unsigned kRowBytes = sizeof(PerLane<Word>);

constexpr std::size_t kSmallestChunk = 128;
constexpr std::size_t kLargestChunk = std::size_t{64} << 10;
/// A new chunk adds this share of the stream, which bounds the unused room.
constexpr std::size_t kGrowthDivisor = 8;

unsigned length_code(std::uint32_t value) {
  return unsigned{value != 0} + unsigned{value > 0xff} + unsigned{value > 0xffff};
}

unsigned data_bytes(const InstructionHeader& header) {
  return header.has_data ? header.op.value_words() * kRowBytes : 0;
}

unsigned compare_bytes(const InstructionHeader& header) {
  return header.op.is_cas() ? data_bytes(header) : 0;
}

void spread(PerLane<Address>& addresses, Address base, Address stride) {
  for (Address& address : addresses) {
    address = base;
    base += stride;
  }
}

}  // namespace

void PackedStream::append(const Instruction& instruction) {
  const std::optional<Spacing> spacing = even_spacing(instruction.address, instruction.active);
  const bool listed = !spacing;
  const unsigned data = data_bytes(instruction);
  const unsigned compare = compare_bytes(instruction);
  std::byte* tail = append_record(instruction, spacing.value_or(Spacing{}), listed,
                                  (listed ? kRowBytes : 0) + data + compare);
  if (listed) {
    std::memcpy(tail, instruction.address.data(), kRowBytes);
    tail += kRowBytes;
  }
  if (instruction.has_data) {
    std::memcpy(tail, instruction.data.data(), data);
    std::memcpy(tail + data, instruction.compare.data(), compare);
  }
}

/// Returns the room for the record's tail.
std::byte* PackedStream::append_record(const InstructionHeader& header, Spacing spacing, bool listed,
                                       unsigned tail_bytes) {
  const std::uint32_t barrier = header.barrier_id | header.barrier_warps << 8U;
  const Fields fields{~header.active, header.dep, header.gap,   header.site,
                      header.line,    barrier,    spacing.base, spacing.stride};
  unsigned lengths = 0;
  std::array<unsigned, kFieldCount + 1> offsets{sizeof(Head)};
#pragma GCC unroll 8
  for (unsigned i = 0; i < kFieldCount; ++i) {
    const unsigned code = length_code(fields[i]);
    lengths |= code << 2 * i;
    offsets[i + 1] = offsets[i] + kFieldBytes[code];
  }

  const unsigned record_bytes = offsets.back() + tail_bytes;
  if (empty() || chunks_.back().capacity - chunks_.back().used < record_bytes) add_chunk(record_bytes);
  Chunk& chunk = chunks_.back();
  std::byte* const record = chunk.data.get() + chunk.used;
  chunk.used += record_bytes;

  const Head head{header.op, header.has_data, listed, static_cast<std::uint16_t>(lengths)};
  std::memcpy(record, &head, sizeof head);
#pragma GCC unroll 8
  for (unsigned i = 0; i < kFieldCount; ++i) std::memcpy(record + offsets[i], &fields[i], sizeof fields[i]);
  return record + offsets.back();
}

void PackedStream::add_chunk(unsigned record_bytes) {
  const std::size_t wanted = std::clamp(bytes_ / kGrowthDivisor, kSmallestChunk, kLargestChunk);
  const auto capacity =
      static_cast<std::uint32_t>(std::max<std::size_t>(wanted / record_bytes, 1) * record_bytes);
  chunks_.push_back({std::make_unique_for_overwrite<std::byte[]>(capacity + kOvershoot), capacity});
  bytes_ += sizeof(Chunk) + capacity + kOvershoot;
}

bool PackedStream::Cursor::next(Instruction& instruction) {
  const std::vector<Chunk>& chunks = stream_->chunks_;
  if (chunks.empty()) return false;
  if (offset_ == chunks[chunk_].used) {
    if (chunk_ + 1 == chunks.size()) return false;
    ++chunk_;
    offset_ = 0;
  }
  const std::byte* const start = chunks[chunk_].data.get();
  const std::byte* at = start + offset_;
  const auto take = [&at](void* to, std::size_t bytes) {
    std::memcpy(to, at, bytes);
    at += bytes;
  };

  Head head{};
  take(&head, sizeof head);
  Fields fields;
#pragma GCC unroll 8
  for (unsigned i = 0; i < kFieldCount; ++i) {
    const unsigned code = head.lengths >> 2 * i & 3U;
    std::memcpy(&fields[i], at, sizeof fields[i]);
    fields[i] &= kFieldMasks[code];
    at += kFieldBytes[code];
  }
  instruction.header() = {.op = head.op,
                          .active = ~fields[kInactive],
                          .dep = fields[kDep],
                          .gap = fields[kGap],
                          .site = fields[kSite],
                          .line = fields[kLine],
                          .has_data = head.has_data,
                          .barrier_id = static_cast<std::uint8_t>(fields[kBarrier]),
                          .barrier_warps = static_cast<std::uint8_t>(fields[kBarrier] >> 8U)};
  if (head.listed) {
    take(instruction.address.data(), kRowBytes);
  } else {
    spread(instruction.address, fields[kBase], fields[kStride]);
  }
  if (head.has_data) {
    take(instruction.data.data(), data_bytes(instruction));
    take(instruction.compare.data(), compare_bytes(instruction));
  }
  offset_ = at - start;
  return true;
}

PackedBlock::PackedBlock(const BlockInfo& info, std::vector<PackedStream>&& warps)
    : info_(info), owned_(std::move(warps)), cursors_(owned_.begin(), owned_.end()) {}

PackedBlock::PackedBlock(const BlockInfo& info, std::span<const PackedStream> warps)
    : info_(info), cursors_(warps.begin(), warps.end()) {}

}  // namespace smemsim
