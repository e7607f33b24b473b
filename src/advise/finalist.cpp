#include "src/advise/finalist.h"

#include "src/advise/consumers.h"

namespace smemsim::advise {
namespace {

/// A padding of more than one part in this many is no longer the easy way out.
constexpr unsigned kModestPadding = 8;

bool keeps_elements_whole(const SharedArray& array, AddressMap map, unsigned element_bytes) {
  map.origin = std::max(map.origin, array.offset) - std::min(map.origin, array.offset);
  return map.keeps_whole(element_bytes);
}

bool changes_column_by_row(const Region& region, const AddressMap& map) {
  const std::uint32_t row = region.declared_row_bytes() + map.padding.bytes;
  return std::has_single_bit(row) && map.xors.targets() < row && map.xors.sources() % row == 0;
}

}  // namespace

bool keeps_pieces_whole(const Region& region, const AddressMap& map) {
  return map.keeps_whole(region.widest_access) &&
         keeps_elements_whole(region.array, map, region.whole_element_bytes()) && map.xors.is_one_to_one();
}

bool is_allowed(const Region& region, const AddressMap& map, std::uint32_t spare_bytes) {
  if (map.is_identity()) return true;
  if (!keeps_pieces_whole(region, map) || map.end_for(region.end) > std::uint64_t{region.end} + spare_bytes)
    return false;
  const Padding& padding = map.padding;
  if (map.unpads() &&
      padding.row_bytes - padding.new_row_bytes() > region.pad_bytes(map.origin, padding.row_bytes))
    return false;
  switch (region.consumer()) {
    case Consumer::kWarps: return true;
    case Consumer::kWmma: return suits_wmma(region, map);
    case Consumer::kDescriptor: return region.mode_of(map) != nullptr;
    case Consumer::kFixed:
    case Consumer::kUnseen: break;
  }
  return false;
}

Family family_of(const AddressMap& map) {
  if (map.xors.empty()) return map.pads() ? Family::kPadding : Family::kUnchanged;
  if (map.pads()) return Family::kPaddingAndXor;
  return map.xors.as_swizzle() ? Family::kSwizzle : Family::kXor;
}

bool changes_declared_row(const Region& region, const AddressMap& map) {
  return map.pads() && region.use == 0 && map.origin == region.begin &&
         map.padding.row_bytes == region.declared_row_bytes() &&
         map.padding.new_row_bytes() % region.array.element_bytes == 0;
}

bool changes_declaration(const Region& region, const AddressMap& map) {
  return map.xors.empty() && changes_declared_row(region, map);
}

Effort effort_of(const Region& region, const AddressMap& map) {
  const Family family = family_of(map);
  if (family == Family::kUnchanged) return Effort::kNone;
  if (region.mode_of(map) != nullptr) return Effort::kOneStep;
  if (family == Family::kXor) return Effort::kXor;
  if (family == Family::kPaddingAndXor)
    return map.unpads() && map.xors.as_swizzle() ? Effort::kOneStep : Effort::kPaddingAndXor;
  const bool is_modest =
      map.padding.new_row_bytes() <= map.padding.row_bytes + map.padding.row_bytes / kModestPadding;
  return changes_declaration(region, map) && is_modest ? Effort::kDeclaration : Effort::kOneStep;
}

bool acts_on_elements(const Region& region, const AddressMap& map) {
  const SharedArray& array = region.array;
  return array.element_bytes != 0 && map.origin >= array.offset &&
         keeps_elements_whole(array, map, array.element_bytes);
}

Simplicity simplicity_of(const Region& region, const AddressMap& map) {
  return {effort_of(region, map),
          !acts_on_elements(region, map),
          map.end_for(region.end),
          !changes_column_by_row(region, map),
          map.xors.terms().size(),
          map.xors.links(),
          -std::int64_t{map.padding.row_bytes}};
}

}  // namespace smemsim::advise
