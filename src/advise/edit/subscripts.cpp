#include "src/advise/edit/subscripts.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "src/advise/code.h"

namespace smemsim::advise {
namespace {

[[noreturn]] void refuse(const SourceCode& code, const Use& use) {
  throw NotEditable(fmt::format("{} uses {} in a way whose subscripts cannot be told",
                                to_string(code.place_of(use.name)), code[use.name].text));
}

/// How many elements in a row the map leaves together, as far as a vector can hold them.
unsigned vector_of(const AddressMap& map, const Use& use) {
  unsigned bytes = kWidestVector;
  while (!map.keeps_whole(bytes)) bytes /= 2;
  return use.is_pointer ? 1 : std::max(bytes / use.unit_bytes, 1U);
}

/// The map acts alike on each stretch of this many bytes.
std::uint64_t period_of(const AddressMap& map) {
  const std::uint64_t block = std::uint64_t{1} << std::bit_width(map.xors.sources() | map.xors.targets());
  return map.pads()
             ? map.padding.row_bytes * (block / std::gcd<std::uint64_t>(block, map.padding.new_row_bytes()))
             : block;
}

/// Whether a pointer made here starts at a multiple of the map's period, so that it can be indexed as the
/// tile is.
bool starts_period(const Terms& terms, const AddressMap& map, const View& view, const Use& use) {
  std::uint64_t stride = use.is_flat ? use.unit_bytes : view.element_bytes;
  const std::uint64_t period = period_of(map);
  for (std::size_t dimension = use.is_flat ? 1 : view.extents.size(); dimension-- > 0;) {
    if (dimension < use.subscripts.size() &&
        !terms.is_multiple(use.subscripts[dimension], period / std::gcd(period, stride)))
      return false;
    stride *= terms.of(view.extents[dimension]).value_or(1);
  }
  return true;
}

bool is_indexed(const View& view) {
  return std::ranges::any_of(view.uses,
                             [](const Use& use) { return !use.subscripts.empty() || use.makes_view; });
}

/// Throws for a use that an XOR cannot be put into. One that hands on the address of one element can take it.
bool needs_new_subscripts(const SourceCode& code, const AddressMap& map, const Tile& tile, const View& view,
                          const Use& use) {
  if (use.makes_tile || is_unevaluated(code, use)) return false;
  const bool is_whole = has_last_subscript(view, use);
  if (use.moves_on || (!use.strides.empty() && !use.makes_view)) refuse(code, use);
  if (use.makes_view && starts_period(Terms(code), map, view, use)) return is_whole && map.pads();
  const auto goes_on = [&](const View& made) {
    return made.made_by && made.made_by->name == use.name && is_indexed(made);
  };
  const bool names_one_element =
      use.subscripts.empty() && (!use.is_pointer || (view.made_by && !view.made_by->subscripts.empty()));
  if (std::ranges::any_of(tile.views, goes_on) || (!is_whole && !names_one_element)) refuse(code, use);
  return is_whole;
}

/// For each dimension of a view, the bits of an element's index that its subscript gives.
std::vector<Address> fields_of(const Terms& terms, const View& view, std::uint32_t row_bytes) {
  std::vector<Address> fields(view.extents.size());
  std::uint64_t stride = 1;
  for (std::size_t dimension = fields.size(); dimension-- > 0 && std::has_single_bit(stride);) {
    const std::uint64_t extent = dimension + 1 == fields.size()
                                     ? row_bytes / view.element_bytes
                                     : terms.of(view.extents[dimension]).value_or(0);
    // An extent that is no power of two leaves the low bits of the index to its subscript alone.
    fields[dimension] = (dimension == 0 ? 0 : stride << std::countr_zero(extent | 1U << 31U)) - stride;
    stride *= extent;
  }
  return fields;
}

/// What is XORed into one subscript, as ` ^ (row & 7)`.
std::string xor_text(const Terms& terms, const XorMap& xors, const std::vector<Address>& fields,
                     const Use& use, std::size_t target) {
  std::string text;
  for (const XorTerm& term : xors.terms()) {
    for (std::size_t source = 0; source < fields.size(); ++source) {
      const Address mask = term.mask & fields[source] & std::rotl(fields[target], term.shift);
      if (mask == 0) continue;
      const int low = std::countr_zero(fields[source]);
      text += " ^ " + term_text(terms.operand(use.subscripts[source]),
                                {term.shift - low + std::countr_zero(fields[target]), mask >> low});
    }
  }
  return text;
}

void swizzle_in_place(const SourceCode& code, const AddressMap& map, const std::vector<Address>& fields,
                      const Use& use, Draft& draft) {
  const Terms terms(code);
  const XorMap xors = map.xors.in_units_of(use.unit_bytes);
  if (std::ranges::any_of(use.subscripts, [&](TokenRange text) { return terms.has_side_effects(text); }))
    refuse(code, use);
  for (std::size_t dimension = 0; dimension < fields.size(); ++dimension) {
    const std::string mask = xor_text(terms, xors, fields, use, dimension);
    if (mask.empty()) continue;
    const TokenRange old = use.subscripts[dimension];
    const bool runs_along = dimension + 1 == fields.size() && (xors.sources() & fields[dimension]) == 0;
    const bool is_alone = terms.of(old) == 0 && mask.rfind(" ^ (") == 0;
    const std::string text =
        is_alone
            ? mask.substr(4, mask.size() - 5)
            : terms.along_vectors(old, runs_along ? vector_of(map, use) : 1, [&](const std::string& start) {
                return start == "0" ? mask.substr(3) : start + mask;
              });
    draft.replace(old, code[old.begin - 1] == "[" ? text : '(' + text + ')');
  }
}

/// XOR shuffles a subscript within blocks, so it would leave an extent of another size. Without `fields`, it
/// stays within the last subscript.
void guard_extents(const Terms& terms, const AddressMap& map, const View& view,
                   const std::vector<Address>& fields, Draft& draft) {
  if (view.element_bytes == 0 || view.extents.empty()) return;
  const Address targets = map.xors.targets() / view.element_bytes;
  const std::size_t last = view.extents.size() - 1;
  for (std::size_t dimension = fields.empty() ? last : 0; dimension <= last; ++dimension) {
    const Address field = fields.empty() ? ~Address{0} : fields[dimension];
    const TokenRange extent = view.extents[dimension];
    if ((targets & field) == 0 || terms.roots_of(extent).empty()) continue;
    const std::int64_t block = std::int64_t{1}
                               << std::bit_width((targets & field) >> std::countr_zero(field));
    const std::int64_t pad =
        last != 0 && dimension == last ? map.padding.bytes / static_cast<int>(view.element_bytes) : 0;
    const std::string text = pad == 0 ? terms.operand(extent) : terms.changed(extent, pad).value_or("");
    if (text.empty() || (terms.of(extent).value_or(0) + pad) % block != 0) continue;
    draft.guard(extent,
                fmt::format("{} % {} == 0", pad == 0 || text.find(' ') == text.npos ? text : '(' + text + ')',
                            block));
  }
}

std::string index_function_for(const TileChange& change, const Use& use, Draft& draft) {
  const unsigned unit = use.unit_bytes;
  const Padding& padding = change.map.padding;
  const std::string value = index_text({padding.row_bytes / unit, padding.bytes / static_cast<int>(unit)},
                                       change.map.xors.in_units_of(unit));
  if (use.is_flat) draft.fix_row(change, Draft::RowNeed::kSame);
  return draft.index_function(change.region->array.name, value, use.name);
}

}  // namespace

std::uint32_t row_bytes_of(const Terms& terms, const View& view, const Region& region) {
  if (view.extents.size() < 2) return 0;
  const Terms::Value length = terms.of(view.extents.back());
  return length ? *length * view.element_bytes : region.declared_row_bytes();
}

void map_last_subscript(const SourceCode& code, const TileChange& change, const View& view, const Use& use,
                        Draft& draft) {
  const Terms terms(code);
  if (use.subscripts.empty() || (!use.is_flat && use.subscripts.size() < view.extents.size())) return;
  const TokenRange old = use.subscripts.back();
  const unsigned unit = use.unit_bytes;
  if (unit == 0 || !change.map.keeps_whole(unit) || code[old.begin - 1] == "+=") refuse(code, use);
  if (terms.of(old) == 0) return;
  const std::string name = index_function_for(change, use, draft);
  draft.replace(old, terms.along_vectors(old, vector_of(change.map, use), [&](const std::string& start) {
    const bool is_wrapped =
        start.starts_with('(') && (start != code.text_of(old) || code.after(old.begin) == old.end);
    return name + (is_wrapped ? start : '(' + start + ')');
  }));
}

void map_through_base(const SourceCode& code, const TileChange& change, const View& base, const View& pointer,
                      Draft& draft) {
  const std::string distance = fmt::format("{} - {}", code[pointer.name].text, code[base.name].text);
  for (const Use& use : pointer.uses) {
    const bool is_plain = base.extents.size() == 1 && base.scope.contains(use.name) && !use.is_pointer &&
                          use.subscripts.size() == 1 && use.unit_bytes == base.element_bytes &&
                          use.unit_bytes != 0 && code[use.name + 1] == "[" &&
                          change.map.keeps_whole(use.unit_bytes);
    if (!is_plain) refuse(code, use);
    draft.replace(use.subscripts.front(),
                  fmt::format("{0}({1} + {2}) - int({1})", index_function_for(change, use, draft), distance,
                              Terms(code).operand(use.subscripts.front())));
  }
}

void swizzle_subscripts(const SourceCode& code, const TileChange& change, const Tile& tile, Draft& draft) {
  const Terms terms(code);
  const AddressMap& map = change.map;
  for (const View& view : tile.views) {
    const std::uint32_t row = row_bytes_of(terms, view, *change.region);
    const bool is_within_rows = row % period_of(map) == 0 && (row != map.padding.row_bytes || !map.pads());
    std::vector<Address> fields;
    if (!is_within_rows && view.element_bytes != 0 && map.keeps_whole(view.element_bytes))
      fields = fields_of(terms, view, row + map.padding.bytes);
    const Address reached = std::reduce(fields.begin(), fields.end()) * view.element_bytes;
    if (row != 0 && change.covers(view)) draft.note_row(change, view.extents.back());
    if (&view == &tile.own()) guard_extents(terms, map, view, fields, draft);
    for (const Use& use : view.uses) {
      if (!change.covers(use) || !needs_new_subscripts(code, map, tile, view, use)) continue;
      if (use.is_flat || is_within_rows) {
        map_last_subscript(code, change, view, use, draft);
      } else if (((map.xors.sources() | map.xors.targets()) & ~reached) == 0 &&
                 (!map.pads() || row == map.padding.row_bytes)) {
        swizzle_in_place(code, map, fields, use, draft);
      } else {
        throw NotEditable("the map does not follow the rows of " + change.region->array.name);
      }
    }
  }
}

}  // namespace smemsim::advise
