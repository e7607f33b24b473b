#pragma once

#include <span>
#include <vector>

#include "src/advise/candidates.h"

namespace smemsim::advise {

/// Proposes general XOR maps, to follow the padding of `start`. Under a linear map two offsets share a bank
/// exactly if their XOR goes to bank 0, so it looks for maps that send few of the XORs within a phase there.
/// That is only an estimate of cost. There are no proposals unless the bank is a field of the address.
std::vector<XorMap> propose_xor_maps(const Parameters& chip, std::span<const Weighted> patterns,
                                     const AddressMap& start, const BitRange& bits);

}  // namespace smemsim::advise
