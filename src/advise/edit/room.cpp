#include "src/advise/edit/room.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "src/advise/consumers.h"

namespace smemsim::advise {
namespace {

/// What a part adds to the start of its parent; empty if nothing.
TokenRange offset_of(const Tile& part) {
  const std::optional<Use>& use = part.own().made_by;
  return use && !use->subscripts.empty() ? use->subscripts.front() : TokenRange{};
}

/// The extent of a tile that has one dimension and its own memory.
TokenRange length_of(const Tile& tile) {
  return tile.kind != Tile::Kind::kPart && tile.own().extents.size() == 1 ? tile.own().extents.front()
                                                                          : TokenRange{};
}

/// The dynamic bytes of each launch of the kernel in the source, and of each opt-in to more of them.
std::vector<TokenRange> dynamic_sizes(const SourceCode& code, const KernelInfo& kernel) {
  std::vector<TokenRange> sizes;
  for (const TokenId mention : code.tokens_named(name_in_source(kernel))) {
    const TokenId opening = code[mention].parent;
    TokenRange list{code.after_angles(mention + 1) + 1, 0};
    if (code[list.begin - 1] == "<<<") {
      for (list.end = list.begin; list.end < code.size() && !code[list.end].is_any_of({">>>", ";"});)
        list.end = code.after(list.end);
    } else if (code.holds(code.inside(opening), "cudaFuncAttributeMaxDynamicSharedMemorySize") &&
               code[opening] == "(") {
      list = code.inside(opening);
    }
    if (const std::vector<TokenRange> parts = code.split(list, {","}); parts.size() > 2)
      sizes.push_back(parts[2]);
  }
  return sizes;
}

/// Places the tiles of one array anew, from the lowest up.
class Placing {
 public:
  Placing(const SourceCode& code, const std::vector<Tile>& tiles, std::span<const TileChange> changes,
          const Terms::Changes& constants, Draft& draft)
      : code_(code), terms_(code), tiles_(tiles), changes_(changes), constants_(constants), draft_(draft) {}

  /// Returns how many bytes the array has to grow.
  std::int64_t place(const Tile& array) {
    std::multimap<Address, const Tile*> by_start;
    for (const Tile& tile : tiles_) {
      if (tile.array == array.array) by_start.emplace(tile.start, &tile);
    }
    std::int64_t shift = 0;
    std::optional<std::int64_t> growth;
    Address start = array.start;
    for (const auto& [address, tile] : by_start) {
      if (std::exchange(start, address) != address) shift += std::exchange(growth, std::nullopt).value_or(0);
      shift = move(*tile, shift);
      for (const TileChange& change : changes_) {
        if (std::ranges::count(change.tiles, tile) == 0) continue;
        const std::int64_t own =
            static_cast<std::int64_t>(change.map.end_for(change.region->end)) - change.region->end;
        latest_ = &change;
        // A use of a buffer may end below the buffer's own end.
        const std::int64_t spare =
            change.region->array.offset + change.region->array.bytes - change.region->end;
        growth = std::max(growth.value_or(INT32_MIN), own - std::max<std::int64_t>(spare, 0));
        if (tile->kind == Tile::Kind::kMember) lengthen(*tile, own);
      }
    }
    return shift + growth.value_or(0);
  }

  void lengthen(const Tile& tile, std::int64_t bytes) {
    const TokenRange length = length_of(tile);
    const unsigned unit = tile.own().element_bytes;
    const std::int64_t left = length.empty() ? 0 : bytes - terms_.growth_of(length, constants_) * unit;
    if (left > 0) draft_.replace(length, grown(code_, length, unit, left, *latest_, draft_));
  }

 private:
  /// Moves a tile up by at least this much, and returns how far it has moved. It keeps any alignment that
  /// wmma asks for.
  std::int64_t move(const Tile& tile, std::int64_t least) {
    const std::int64_t step = std::gcd<std::int64_t>(tile.start, kWmmaPointerBytes);
    const std::int64_t wanted = least > 0 ? round_up(least, step) : 0;
    if (tile.kind != Tile::Kind::kPart) return shifts_[&tile] = wanted;
    const TokenRange offset = offset_of(tile);
    const unsigned unit = tile.own().made_by->unit_bytes;
    const std::int64_t moved = shifts_[&tiles_[tile.parent]] + terms_.growth_of(offset, constants_) * unit;
    if (moved >= least) return shifts_[&tile] = moved;
    draft_.replace(offset, grown(code_, offset, unit, wanted - moved, *latest_, draft_));
    return shifts_[&tile] = wanted;
  }

  const SourceCode& code_;
  Terms terms_;
  const std::vector<Tile>& tiles_;
  std::span<const TileChange> changes_;
  const Terms::Changes& constants_;
  Draft& draft_;
  std::map<const Tile*, std::int64_t> shifts_;
  const TileChange* latest_ = &changes_.front();
};

bool is_changed(std::size_t array, std::span<const TileChange> changes) {
  return std::ranges::any_of(changes,
                             [&](const TileChange& change) { return change.tiles.front()->array == array; });
}

/// Null if no dynamic memory is padded.
const TileChange* with_largest_share_of_pad(std::span<const TileChange> changes) {
  const auto share_of = [](const TileChange& change) {
    const Padding& padding = change.map.padding;
    return change.region->is_dynamic && padding.bytes > 0
               ? static_cast<double>(padding.bytes) / padding.row_bytes
               : 0;
  };
  const TileChange& most = *std::ranges::max_element(changes, {}, share_of);
  return share_of(most) > 0 ? &most : nullptr;
}

/// A size that depends on the launch's arguments or on constants grows by a share, so that it suffices for
/// all their values.
void resize_launches(const SourceCode& code, const std::vector<Tile>& tiles, const Profile& profile,
                     std::span<const TileChange> changes, const Terms::Changes& constants, Draft& draft,
                     AddedRoom& room) {
  const Terms terms(code);
  const std::int64_t needed = room.dynamic_bytes;
  const bool has_members = std::ranges::count(tiles, Tile::Kind::kMember, &Tile::kind) != 0;
  const TileChange* const most = with_largest_share_of_pad(changes);
  const auto buffer = std::ranges::find_if(tiles, [&](const Tile& tile) { return is_extern(code, tile); });
  for (const TokenRange size : dynamic_sizes(code, profile.kernel)) {
    room.resizes_launch = true;
    const std::int64_t growth = terms.growth_of(size, constants);
    if (growth >= needed || (has_members && code.holds(size, "sizeof"))) continue;
    if (most == nullptr || growth != 0 || (terms.of(size) && terms.roots_of(size).empty())) {
      draft.replace(size, terms.changed(size, needed - growth).value());
      if (most != nullptr && growth == 0) draft.fix_row(*most, Draft::RowNeed::kSame);
      continue;
    }
    const auto [row, pad] = most->map.padding;
    const std::int64_t share = std::int64_t{(profile.shared_bytes - buffer->start) / row} * pad;
    draft.replace(size, fmt::format("{0} + {0} / {1} * {2}{3}", terms.operand(size), row, pad,
                                    share < needed ? fmt::format(" + {}", needed - share) : ""));
    draft.fix_row(*most, Draft::RowNeed::kNoShorter);
    room.dynamic_bytes = std::max(share, needed);
  }
}

}  // namespace

std::vector<TokenRange> sizes_of(const SourceCode& code, const std::vector<Tile>& tiles,
                                 const Profile& profile, std::span<const TileChange> changes) {
  std::vector<TokenRange> sizes = dynamic_sizes(code, profile.kernel);
  for (const Tile& tile : tiles) {
    if (is_changed(tile.array, changes))
      sizes.push_back(tile.kind == Tile::Kind::kPart ? offset_of(tile) : length_of(tile));
  }
  return sizes;
}

std::string grown(const SourceCode& code, TokenRange text, unsigned unit, std::int64_t extra,
                  const TileChange& change, Draft& draft) {
  const Padding& padding = change.map.padding;
  const Terms terms(code);
  const std::int64_t length = terms.of(text).value_or(0);
  if (text.empty() || unit == 0) throw NotEditable("a size that would have to grow is not written out");
  const std::int64_t row = padding.row_bytes / unit;
  const std::int64_t pad = padding.bytes / static_cast<int>(unit);
  const bool is_padded_whole = row != 0 && length % row == 0 && length / row * pad * unit == extra;
  const std::vector<TokenRange> factors = terms.factors_of(code.without_parentheses(text));
  if (is_padded_whole && terms.terms_of(text).size() == 1 && factors.size() > 1) {
    for (std::size_t index = factors.size(); index-- > 0;) {
      const TokenRange factor = factors[index];
      const std::optional<std::string> pitch = terms.changed(factor, pad);
      const bool is_row = terms.roots_of(factor).empty() || draft.spells_row(change, factor);
      if (terms.of(factor) != row || !pitch || !is_row) continue;
      return fmt::format("{}{}{}",
                         std::string_view(code[text.begin].text.begin(), code[factor.begin].text.begin()),
                         terms.as_factor(factor, *pitch),
                         std::string_view(code[factor.end - 1].text.end(), code[text.end - 1].text.end()));
    }
  }
  if (extra < 0) throw NotEditable("a size that would have to shrink is not written as rows");
  draft.fix_row(change, Draft::RowNeed::kNoShorter);
  const std::string old = terms.operand(text);
  const bool is_literal = terms.roots_of(text).empty();
  if (is_padded_whole && !is_literal)
    return fmt::format("{0} + {0} / {1}{2}", old, row, pad == 1 ? "" : fmt::format(" * {}", pad));
  if (!is_literal && length != 0) draft.guard(text, fmt::format("{} == {}", old, length));
  return terms.changed(text, round_up(extra, unit) / unit).value();
}

AddedRoom make_room(const SourceCode& code, const std::vector<Tile>& tiles, const Profile& profile,
                    std::span<const TileChange> changes, const Terms::Changes& constants, Draft& draft) {
  AddedRoom room;
  for (const Tile& array : tiles) {
    if (array.kind != Tile::Kind::kArray || !is_changed(array.array, changes)) continue;
    Placing placing(code, tiles, changes, constants, draft);
    const std::int64_t growth = placing.place(array);
    if (!is_extern(code, array)) placing.lengthen(array, growth);
    if (is_extern(code, array) && growth > 0) room.dynamic_bytes = growth;
  }
  if (room.dynamic_bytes != 0) resize_launches(code, tiles, profile, changes, constants, draft, room);
  return room;
}

}  // namespace smemsim::advise
