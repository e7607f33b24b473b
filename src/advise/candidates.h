#pragma once

#include <span>
#include <vector>

#include "src/advise/region.h"
#include "src/advise/scorer.h"

// The maps that are worth a try. None of this decides what an access costs.

namespace smemsim::advise {

/// Where the region's tile may start: its first address, or one of the round ones below it.
std::vector<Address> likely_origins(const Region& region, const BankParameters& banks);

/// The declared row length, then the commonest distances between lanes and between accesses.
std::vector<std::uint32_t> likely_rows(const Region& region, std::span<const Weighted> patterns);

/// Each change of a pitch that turns the next row to another bank, from the shortest that drops a pad.
std::vector<Padding> pitches(const Region& region, Address origin, std::uint32_t row_bytes,
                             const BankParameters& banks);

/// Those for rows of these lengths, for the fewest rows that keep a contiguous access in one piece, and for
/// every power of two.
std::vector<Padding> paddings(const Region& region, Address origin, std::span<const std::uint32_t> rows,
                              const Parameters& chip);

/// The address bits that an XOR map may use.
struct BitRange {
  unsigned first = 0;    ///< lower bits lie within one access or element
  unsigned row_end = 0;  ///< lower bits lie within one row of the banks
  unsigned end = 0;      ///< higher bits are zero
};

BitRange bits_of(const Region& region, const AddressMap& map, const BankParameters& banks);

/// Every swizzle that changes bits within a row of the banks.
std::vector<Swizzle> swizzles(const BitRange& bits);

/// The maps that differ from `map` by one link, or by an exchange of two bits of the result.
std::vector<XorMap> neighbours(const XorMap& map, const BitRange& bits);

}  // namespace smemsim::advise
