#pragma once

#include <array>
#include <cstdint>

#include "models/logic/pass_sequencer.h"
#include "models/logic/request.h"

namespace smemsim {

/// Bit i enables byte i of a word.
using ByteEnables = std::uint8_t;

/// The bits of a word that `enables` covers.
constexpr Word enabled_bits(ByteEnables enables) {
  constexpr Word kSpreadBits = 0x00204081;
  constexpr Word kLowBitOfEachByte = 0x01010101;
  return (enables * kSpreadBits & kLowBitOfEachByte) * 0xFF;
}

constexpr Word merge_bytes(Word kept, Word written, ByteEnables enables) {
  return (kept & ~enabled_bits(enables)) | (written & enabled_bits(enables));
}

/// Where an access of `bytes` at `address` lies within each word that it touches.
struct ByteField {
  constexpr ByteField(Address address, unsigned bytes)
      : shift(address % kWordBytes * 8),
        enables(static_cast<ByteEnables>(bytes < kWordBytes ? ((1U << bytes) - 1) << address % kWordBytes
                                                            : 0xF)) {}

  constexpr Word extract(Word word) const { return (word & enabled_bits(enables)) >> shift; }
  constexpr Word place(Word value) const { return value << shift; }

  unsigned shift;
  ByteEnables enables;
};

/// A pass with its data, on the way from the crossbar through the write arbiter to the banks and back.
/// The arrays hold something only in the columns of open banks.
struct Wavefront : Pass {
  Request* request = nullptr;

  // From the write arbiter, if the pass writes.
  LaneMask dropped = 0;  ///< granted lanes whose value loses to another lane's
  std::array<ByteEnables, kMaxColumns> enables{};
  std::array<Word, kMaxColumns> write_data{};

  // From the banks, if the pass reads.
  std::array<Word, kMaxColumns> read_data{};

  bool writes() const { return action == BankAction::kWrite || action == BankAction::kUpdate; }
  bool reads() const { return action != BankAction::kWrite; }
};

}  // namespace smemsim
