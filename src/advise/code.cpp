#include "src/advise/code.h"

#include <fmt/format.h>

#include "src/advise/consumers.h"
#include "src/advise/finalist.h"

namespace smemsim::advise {
namespace {

std::string mask_text(Address mask) { return mask < 64 ? std::to_string(mask) : fmt::format("{:#x}", mask); }

/// `xors` acts on elements. Empty unless it takes every source from the row and puts it into the column.
std::string subscripts_text(const std::string& name, std::uint32_t columns, const XorMap& xors) {
  if (!std::has_single_bit(columns) || xors.targets() >= columns || xors.sources() % columns != 0) return {};
  const int column_bits = std::countr_zero(columns);
  std::string column = "col";
  for (const XorTerm& term : xors.terms())
    column += " ^ " + term_text("row", {term.shift - column_bits, term.mask >> column_bits});
  return fmt::format("{}[row][{}]", name, column);
}

/// What the array has, and what its accesses and its consumer need; 0 if it gets that without a word.
unsigned stated_alignment(const Region& region, const AddressMap& map) {
  /// nvcc gives an extern array this much.
  constexpr unsigned kOfDynamicArray = 16;
  const SharedArray& array = region.array;
  unsigned alignment = region.widest_access;
  if (!region.is_dynamic || array.alignment > kOfDynamicArray)
    alignment = std::max(alignment, array.alignment);
  if (region.consumer() == Consumer::kWmma) alignment = std::max(alignment, kWmmaPointerBytes);
  if (const ModeChange* const change = region.mode_of(map))
    alignment = std::max(alignment, alignment_for(*change));
  return alignment > 1U << std::countr_zero(region.whole_element_bytes()) ? alignment : 0;
}

std::string declaration_text(const Region& region, const AddressMap& map,
                             const std::vector<std::uint32_t>& extents, std::int64_t added) {
  const SharedArray& array = region.array;
  const unsigned bytes = stated_alignment(region, map);
  const std::string alignment = bytes == 0 ? "" : fmt::format("__align__({}) ", bytes);
  std::string text = fmt::format("{}__shared__ {}{} {}", region.is_dynamic ? "extern " : "", alignment,
                                 array.element_type, array.name);
  for (std::size_t dimension = 0; dimension + 1 < extents.size(); ++dimension)
    text += region.is_dynamic && dimension == 0 ? "[]" : fmt::format("[{}]", extents[dimension]);
  if (region.is_dynamic && extents.size() == 1) return text + "[];";
  return text + (added <= 0 ? fmt::format("[{}];", extents.back() + added)
                            : fmt::format("[{} + {}];", extents.back(), added));
}

}  // namespace

std::string term_text(const std::string& operand, const XorTerm& term) {
  if (term.shift == 0) return fmt::format("({} & {})", operand, mask_text(term.mask));
  if (term.shift < 0) return fmt::format("(({} & {}) << {})", operand, mask_text(term.mask), -term.shift);
  return fmt::format("(({} >> {}) & {})", operand, term.shift, mask_text(term.targets()));
}

std::string index_text(const Padding& padding, const XorMap& xors) {
  std::string padded = "i";
  if (padding.bytes != 0) {
    padded += padding.bytes < 0 ? " - i" : " + i";
    if (padding.row_bytes != 1) padded += fmt::format(" / {}", padding.row_bytes);
    if (std::abs(padding.bytes) != 1) padded += fmt::format(" * {}", std::abs(padding.bytes));
    if (!xors.empty()) padded = '(' + padded + ')';
  }
  std::string text = padded;
  for (const XorTerm& term : xors.terms()) text += " ^ " + term_text(padded, term);
  return text;
}

Code code_for(const Region& region, const AddressMap& map) {
  const SharedArray& array = region.array;
  Code code{.on_elements = acts_on_elements(region, map)};
  if (code.on_elements) code.unit_bytes = array.element_bytes;
  const unsigned unit = code.unit_bytes;
  const Padding padding{map.padding.row_bytes / unit, map.padding.bytes / static_cast<int>(unit)};
  const XorMap xors = map.xors.in_units_of(unit);

  code.index = index_text(padding, xors);
  if (const std::optional<Swizzle> swizzle = xors.as_swizzle(); swizzle && !map.pads()) {
    code.cute = fmt::format("cute::Swizzle<{}, {}, {}>", swizzle->bits, swizzle->base, swizzle->shift);
  }
  const bool is_declared = region.is_whole_array() && region.use == 0 && map.origin == region.begin &&
                           !array.extents.empty() && code.on_elements && !array.element_type.empty();
  if (!is_declared) return code;

  const std::int64_t growth = static_cast<std::int64_t>(map.end_for(region.end)) - region.end;
  const std::uint32_t row = region.declared_row_bytes() + map.padding.bytes;
  const AddressMap padded{map.origin, map.padding};
  if (changes_declared_row(region, map) && map.end_for(region.end) == padded.end_for(region.end)) {
    code.declaration = declaration_text(region, map, array.extents, padding.bytes);
    if (array.extents.size() == 2 && !xors.empty())
      code.subscripts = subscripts_text(array.name, row / unit, xors);
  } else if (growth > 0 && !region.is_dynamic) {
    code.declaration = declaration_text(region, map, {array.bytes / unit},
                                        static_cast<std::int64_t>(round_up(growth, unit) / unit));
  } else if (!map.pads()) {
    if (region.mode_of(map) != nullptr) code.declaration = declaration_text(region, map, array.extents, 0);
    if (array.extents.size() == 2) code.subscripts = subscripts_text(array.name, array.extents.back(), xors);
  }
  return code;
}

}  // namespace smemsim::advise
