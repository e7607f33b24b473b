#pragma once

#include <vector>

#include "src/advise/region.h"

// The layouts that wmma, tensor copies and wgmma can follow.

namespace smemsim::advise {

/// Documented for wmma's load_matrix_sync and store_matrix_sync: the alignment of a tile's pointer, and of
/// its pitch.
inline constexpr unsigned kWmmaPointerBytes = 32;
inline constexpr unsigned kWmmaPitchBytes = 16;

/// The pitch in bytes that all of the region's wmma accesses have; 0 if they have no one pitch.
std::uint32_t wmma_pitch(const Region& region);
/// Whether the map changes nothing but that pitch, and keeps it and every tile's pointer aligned.
bool suits_wmma(const Region& region, const AddressMap& map);

/// The other swizzle modes that all of the region's tensor copies and wgmma can take, the least trouble
/// first.
std::vector<ModeChange> mode_changes(const Region& region);
/// A changed tile must start at a multiple of this.
unsigned alignment_for(const ModeChange& change);

// These give a command's operands under a change, but before the region moves.
Address start_under(const ModeChange& change, Address start);
smemsim::Tile matrix_under(const ModeChange& change, const EngineOperand& matrix);

}  // namespace smemsim::advise
