#include "src/advise/map_search.h"

#include <map>

#include "src/advise/xor_solver.h"

namespace smemsim::advise {
namespace {

constexpr unsigned kMostClimbingSteps = 10;
constexpr std::size_t kRowsToRoundUp = 2;

class MapSearch {
 public:
  MapSearch(const Parameters& chip, const Region& region, std::uint32_t spare_bytes,
            std::vector<Weighted> patterns)
      : chip_(chip),
        region_(region),
        spare_bytes_(spare_bytes),
        origins_(likely_origins(region, chip.banks)),
        rows_(likely_rows(region, patterns)),
        scorer_(chip, std::move(patterns)),
        unchanged_{{}, scorer_.excess({})} {}

  std::vector<Finalist> run() {
    try_swizzles();
    try_paddings();
    try_without_pads();
    for (const Address origin : origins_) try_xor_maps({origin});
    try_xor_maps_on_round_rows();
    std::vector<Finalist> finalists;
    finalists.reserve(best_.size());
    for (const auto& entry : best_) finalists.push_back(entry.second);
    return finalists;
  }

 private:
  /// Replaces `best` if the map is cheaper, or as cheap and simpler.
  bool improve(Finalist& best, const AddressMap& map) {
    if (!keeps_pieces_whole(region_, map) ||
        map.end_for(region_.end) > std::uint64_t{region_.end} + spare_bytes_)
      return false;
    const bool wins_ties = simplicity_of(region_, map) < simplicity_of(region_, best.map);
    if (!wins_ties && best.excess == 0) return false;
    const std::optional<std::uint64_t> excess = scorer_.excess_within(best.excess - (wins_ties ? 0 : 1), map);
    // The full test reads all of the region's patterns, so it comes last.
    if (!excess || !is_allowed(region_, map, spare_bytes_)) return false;
    best = {map, *excess};
    return true;
  }

  void offer(const AddressMap& map) {
    improve(best_.try_emplace(family_of(map), unchanged_).first->second, map);
  }

  std::uint64_t least_excess() const {
    std::uint64_t least = unchanged_.excess;
    for (const auto& entry : best_) least = std::min(least, entry.second.excess);
    return least;
  }

  void try_swizzles() {
    for (const Address origin : origins_) {
      for (const Swizzle& swizzle : swizzles(bits_of(region_, {origin}, chip_.banks))) {
        offer({origin, {}, XorMap(swizzle)});
      }
    }
  }

  void try_paddings() {
    for (const Address origin : origins_) {
      for (const Padding& padding : paddings(region_, origin, rows_, chip_)) offer({origin, padding});
    }
  }

  /// A pad that does not do its job can give way to an XOR map.
  void try_without_pads() {
    for (const Address origin : origins_) {
      for (const std::uint32_t row : rows_) {
        const AddressMap bare{origin, {row, -static_cast<std::int32_t>(region_.pad_bytes(origin, row))}};
        if (!bare.unpads() || scorer_.excess_within(0, bare)) continue;
        for (const Swizzle& swizzle : swizzles(bits_of(region_, bare, chip_.banks)))
          offer({origin, bare.padding, XorMap(swizzle)});
        try_xor_maps(bare);
      }
    }
  }

  /// Climbs from the best proposal or swizzle, one small change at a time.
  void try_xor_maps(const AddressMap& start) {
    if (least_excess() == 0 || !is_allowed(region_, start, spare_bytes_)) return;
    const BitRange bits = bits_of(region_, start, chip_.banks);
    Finalist best{start, scorer_.excess(start)};
    const auto try_all = [&](const std::vector<XorMap>& maps) {
      bool improved = false;
      for (const XorMap& xors : maps) improved |= improve(best, {start.origin, start.padding, xors});
      return improved;
    };
    try_all(propose_xor_maps(chip_, scorer_.patterns(), start, bits));
    if (const auto swizzle = best_.find(Family::kSwizzle); swizzle != best_.end())
      try_all({swizzle->second.map.xors});
    for (unsigned step = 0; step < kMostClimbingSteps; ++step) {
      if (!try_all(neighbours(best.map.xors, bits))) break;
    }
    if (best.excess < least_excess()) offer(best.map);
  }

  /// XOR can tell rows from columns only once a row is a power of two long.
  void try_xor_maps_on_round_rows() {
    std::size_t tried = 0;
    for (const std::uint32_t row : rows_) {
      if (std::has_single_bit(row) || tried++ >= kRowsToRoundUp) continue;
      try_xor_maps({origins_.back(), {row, static_cast<std::int32_t>(std::bit_ceil(row) - row)}});
    }
  }

  const Parameters& chip_;
  const Region& region_;
  std::uint32_t spare_bytes_;
  std::vector<Address> origins_;
  std::vector<std::uint32_t> rows_;
  Scorer scorer_;
  Finalist unchanged_;
  std::map<Family, Finalist> best_;
};

}  // namespace

std::vector<Finalist> best_maps(const Parameters& chip, const Region& region, std::uint32_t spare_bytes,
                                std::vector<Weighted> patterns) {
  return MapSearch(chip, region, spare_bytes, std::move(patterns)).run();
}

}  // namespace smemsim::advise
