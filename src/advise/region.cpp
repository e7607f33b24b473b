#include "src/advise/region.h"

#include <bit>
#include <numeric>
#include <set>
#include <utility>

#include "src/advise/consumers.h"

namespace smemsim::advise {
namespace {

/// More pieces than this are no set of tiles, and would take long to search.
constexpr std::size_t kMostTiles = 64;
/// A larger element is a struct, which may hold a whole tile or take a padding member.
constexpr unsigned kLargestWholeElement = 16;

Region region_of(const Pattern& pattern) {
  return {.begin = pattern.begin(),
          .end = pattern.end(),
          .patterns = {&pattern},
          .widest_access = pattern.op.bytes};
}

Region region_of(const EngineOperand& operand) {
  return {.begin = operand.begin, .end = operand.end, .engine_parts = {operand}};
}

/// It was declared without a length, or it is the memory that the launch added.
bool is_dynamic(const SharedArray& array, const Profile& profile) {
  if (!array.extents.empty() && array.extents.front() == 0) return true;
  if (const std::optional<std::uint32_t> bytes = profile.kernel.static_bytes)
    return array.offset >= profile.reserved_bytes + *bytes;
  return profile.dynamic_bytes != 0 && array.offset + profile.dynamic_bytes >= profile.shared_bytes;
}

/// An array of unknown size reaches to the next one, or to the end of the block's memory.
Region region_of(const SharedArray& array, const Profile& profile) {
  Region region{.begin = array.offset,
                .end = array.offset + array.bytes,
                .array = array,
                .is_dynamic = is_dynamic(array, profile)};
  if (array.bytes != 0) return region;
  region.end = std::max(array.offset, profile.shared_bytes);
  for (const SharedArray& other : profile.kernel.arrays) {
    if (other.offset > array.offset) region.end = std::min(region.end, other.offset);
  }
  region.array.bytes = region.end - region.begin;
  region.array.extents.clear();
  return region;
}

/// Joins each region to the one before it where `belong_together(before, region)`.
template <class Test>
std::vector<Region> joined(std::vector<Region> regions, const Test& belong_together) {
  std::vector<Region> result;
  for (Region& region : regions) {
    if (!result.empty() && belong_together(result.back(), region)) {
      result.back().extend(region);
    } else {
      result.push_back(std::move(region));
    }
  }
  return result;
}

std::vector<Region> without_overlaps(std::vector<Region> regions) {
  std::ranges::stable_sort(regions, {}, &Region::begin);
  return joined(std::move(regions),
                [](const Region& before, const Region& next) { return next.begin < before.end; });
}

/// The region's accesses, whatever their position.
std::set<std::size_t> shapes_of(const Region& region) {
  std::set<std::size_t> shapes;
  for (const Pattern* pattern : region.patterns) {
    Access shape = *pattern;
    for (Address& address : shape.address) address -= region.begin;
    shapes.insert(shape.hash());
  }
  return shapes;
}

/// The places at which wmma or a descriptor gives the region its layout.
std::set<std::size_t> binding_places(const Region& region) {
  std::set<std::size_t> places;
  for (const EngineOperand& part : region.engine_parts) {
    if (part.has_swizzle_mode()) places.insert(part.place);
  }
  for (const Pattern* pattern : region.patterns) {
    if (pattern->is_wmma) places.insert(pattern->place);
  }
  return places;
}

/// One pitch or one descriptor serves both, or neither can change.
bool are_bound_together(const Region& before, const Region& next) {
  if (before.consumer() == Consumer::kFixed && next.consumer() == Consumer::kFixed) return true;
  const std::set<std::size_t> places = binding_places(next);
  if (places.empty()) return false;
  return std::ranges::any_of(binding_places(before),
                             [&](std::size_t place) { return places.contains(place); });
}

bool is_exposed(const Region& region, const std::vector<Note>& notes) {
  return std::ranges::any_of(notes, [&](const Note& note) {
    const auto is_inside = [&](Address place) { return region.contains(place); };
    return note.leaves_out_traffic && (!note.is_placed || std::ranges::any_of(note.places, is_inside));
  });
}

}  // namespace

Consumer Region::consumer() const {
  if (is_exposed ||
      std::ranges::count(engine_parts, EngineOperand::Kind::kUnplaced, &EngineOperand::kind) != 0)
    return Consumer::kUnseen;
  const bool has_wmma = std::ranges::any_of(patterns, &Pattern::is_wmma);
  if (engine_parts.empty()) return has_wmma ? Consumer::kWmma : Consumer::kWarps;
  return !has_wmma && std::ranges::all_of(engine_parts, &EngineOperand::has_swizzle_mode)
             ? Consumer::kDescriptor
             : Consumer::kFixed;
}

const ModeChange* Region::mode_of(const AddressMap& map) const {
  const auto found = std::ranges::find(modes, map, &ModeChange::map);
  return found == modes.end() ? nullptr : &*found;
}

unsigned Region::alignment() const {
  unsigned most = std::ranges::any_of(patterns, &Pattern::is_wmma) ? kWmmaPointerBytes : 1;
  if (begin == array.offset) most = std::max(most, array.alignment);
  for (const EngineOperand& operand : engine_parts) most = std::max(most, operand.alignment());
  return most;
}

std::uint32_t Region::declared_row_bytes() const {
  return is_whole_array() && array.extents.size() > 1 ? array.extents.back() * array.element_bytes : 0;
}

unsigned Region::whole_element_bytes() const {
  return array.element_bytes == 0 || array.element_bytes > kLargestWholeElement ? 1 : array.element_bytes;
}

unsigned Region::piece_bytes() const { return std::lcm(widest_access, whole_element_bytes()); }

std::vector<std::size_t> Region::places() const {
  std::set<std::size_t> all;
  for (const Pattern* pattern : patterns) {
    for (const Pattern::Share& share : pattern->shares) all.insert(share.place);
  }
  for (const EngineOperand& operand : engine_parts) all.insert(operand.place);
  return {all.begin(), all.end()};
}

std::uint32_t Region::pad_bytes(Address origin, std::uint32_t row_bytes) const {
  const unsigned piece = piece_bytes();
  if (row_bytes % piece != 0 || std::has_single_bit(row_bytes) || end - origin <= row_bytes) return 0;
  std::vector<bool> is_used(row_bytes / piece);
  for (const Pattern* pattern : patterns) {
    for (const Address address : pattern->address) is_used[(address - origin) % row_bytes / piece] = true;
    if (is_used.back()) return 0;
  }
  const auto pad = std::find(is_used.begin(), is_used.end(), false);
  const std::uint32_t bytes = (is_used.end() - pad) * piece;
  const bool is_round = 3 * bytes <= row_bytes && (row_bytes - bytes) % kMatrixRowBytes == 0;
  return is_round && std::find(pad, is_used.end(), true) == is_used.end() ? bytes : 0;
}

Region Region::part(Address from, Address to) const {
  return {.begin = from,
          .end = to,
          .earliest = from,
          .array = array,
          .widest_access = unrun_access,
          .unrun_access = unrun_access,
          .is_dynamic = is_dynamic,
          .is_exposed = is_exposed,
          .use = use,
          .use_sites = use_sites};
}

void Region::add(const Pattern& pattern) {
  patterns.push_back(&pattern);
  widest_access = std::max<unsigned>(widest_access, pattern.op.bytes);
}

void Region::extend(const Region& next) {
  end = std::max(end, next.end);
  widest_access = std::max(widest_access, next.widest_access);
  is_dynamic |= next.is_dynamic;
  engine_parts.insert(engine_parts.end(), next.engine_parts.begin(), next.engine_parts.end());
  patterns.insert(patterns.end(), next.patterns.begin(), next.patterns.end());
  if (next.array.name.empty() || next.array == array) return;
  array = array.name.empty() ? next.array : SharedArray{.name = array.name + ", " + next.array.name};
}

std::vector<Region> regions_of(const Profile& profile) {
  std::vector<Region> regions;
  regions.reserve(profile.kernel.arrays.size() + profile.patterns.size());
  for (const SharedArray& array : profile.kernel.arrays) regions.push_back(region_of(array, profile));
  for (const Pattern& pattern : profile.patterns) regions.push_back(region_of(pattern));
  for (const EngineOperand& operand : profile.engine_operands) regions.push_back(region_of(operand));
  regions = joined(without_overlaps(std::move(regions)), [](const Region& before, const Region& next) {
    return before.array.name.empty() && next.array.name.empty();
  });
  Address used = std::min(profile.reserved_bytes, regions.empty() ? 0 : regions.front().begin);
  for (Region& region : regions) {
    region.earliest = region.array.name.empty() ? used : region.begin;
    used = region.end;
    region.is_exposed = is_exposed(region, profile.notes);
    for (const auto& [start, bytes] : profile.unrun_accesses) {
      if (region.contains(start)) region.unrun_access = std::max(region.unrun_access, bytes);
    }
    region.widest_access = std::max(region.widest_access, region.unrun_access);
  }
  return regions;
}

std::vector<Region> likely_tiles(const Region& region) {
  std::vector<Region> tiles;
  tiles.reserve(region.patterns.size());
  for (const Pattern* pattern : region.patterns) tiles.push_back(region_of(*pattern));
  for (const EngineOperand& part : region.engine_parts) tiles.push_back(region_of(part));
  std::set<std::size_t> last_shapes;
  tiles = joined(without_overlaps(std::move(tiles)), are_bound_together);
  if (tiles.size() > kMostTiles) {
    last_shapes = shapes_of(tiles.front());
    tiles = joined(std::move(tiles), [&](const Region& /*before*/, const Region& next) {
      const std::set<std::size_t> shapes = shapes_of(next);
      return shapes == std::exchange(last_shapes, shapes);
    });
  }
  if (tiles.empty() || tiles.size() > kMostTiles) return {region};

  Address used = region.earliest;
  for (Region& tile : tiles) {
    Region part = region.part(tile.begin, tile.end);
    part.extend(tile);
    part.earliest = std::exchange(used, tile.end);
    tile = std::move(part);
  }
  tiles.front().begin = region.begin;
  tiles.back().end = region.end;
  return tiles;
}

}  // namespace smemsim::advise
