#pragma once

#include <array>
#include <cstdint>

#include "models/logic/pass_sequencer.h"
#include "models/logic/request.h"

namespace smemsim {

/// Bit i enables byte i of a word.
using ByteEnables = std::uint16_t;
inline constexpr ByteEnables kAllBytes = 0xF;

/// The bits of a word that `enables` covers.
inline Word enabled_bits(ByteEnables enables) {
  static constexpr std::array<Word, kAllBytes + 1> kBits = [] {
    std::array<Word, kAllBytes + 1> bits{};
    for (unsigned set = 0; set <= kAllBytes; ++set) {
      for (const unsigned byte : SetBits(set)) bits[set] |= Word{0xFF} << 8 * byte;
    }
    return bits;
  }();
  return kBits[enables];
}

inline Word merge_bytes(Word kept, Word written, ByteEnables enables) {
  return kept ^ ((kept ^ written) & enabled_bits(enables));
}

/// Where an access of `bytes` at `address` lies within each word that it touches.
struct ByteField {
  constexpr ByteField(Address address, unsigned bytes)
      : shift(address % kWordBytes * 8),
        enables(static_cast<ByteEnables>(bytes < kWordBytes ? ((1U << bytes) - 1) << address % kWordBytes
                                                            : kAllBytes)) {}

  Word extract(Word word) const { return (word & enabled_bits(enables)) >> shift; }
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
