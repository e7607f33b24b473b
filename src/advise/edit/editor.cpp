#include "src/advise/edit/editor.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "src/advise/edit/constants.h"
#include "src/advise/edit/room.h"
#include "src/advise/edit/subscripts.h"

namespace smemsim::advise {
namespace {

using enum Pitch::Role;

constexpr std::size_t kMostPitches = 3;

bool is_on_line(const SourceCode& code, const Use& use, const Location& line) {
  TokenId outermost = use.name;
  while (code[code[outermost].parent].is_any_of({"(", "["})) outermost = code[outermost].parent;
  return line.line >= code[code.statement_start(outermost)].line && line.line <= code[use.whole.end].line &&
         std::filesystem::path(line.file).filename() ==
             std::filesystem::path(code.file_of(use.name).path).filename();
}

bool is_at_site(const SourceCode& code, const Tile& tile, const Site& site) {
  const auto is_there = [&](const Use& use) {
    const auto is_here = [&](const Location& line) { return is_on_line(code, use, line); };
    return !use.makes_view && (is_here(site.where) || std::ranges::any_of(site.stack, is_here));
  };
  return std::ranges::any_of(tile.views,
                             [&](const View& view) { return std::ranges::any_of(view.uses, is_there); });
}

bool has_last_subscript(const View& view, const Use& use) {
  return !use.subscripts.empty() && (use.is_flat || use.subscripts.size() == view.extents.size());
}

/// Collects the places that must change with the pitches of some tiles, and changes the subscripts.
class Planning {
 public:
  Planning(const SourceCode& code, std::span<const TileChange> changes, Draft& draft)
      : code_(code), terms_(code), draft_(draft) {
    for (const TileChange& change : changes) {
      for (const Tile* const tile : change.tiles) {
        for (const View& view : tile->views) {
          for (const Use& use : view.uses) uses_.push_back(use.whole);
        }
      }
    }
  }

  void add(const TileChange& change, const Tile& tile) {
    const AddressMap& map = change.map;
    if (map.origin != tile.start)
      throw NotEditable("the map does not count from the start of " + change.region->array.name);
    for (const View& view : tile.views) {
      if (map.pads()) add_padding(change, view);
    }
    if (!map.xors.empty()) swizzle_subscripts(code_, change, tile, draft_);
  }

  const std::vector<Pitch>& pitches() const { return pitches_; }

  /// A function or a macro whose indices change must serve no other code.
  void check_others(TokenId changed) const {
    const Definition* const macro = code_.macro_around(changed);
    const cuda::SourceFunction* const function = code_.function_around(changed);
    if (macro == nullptr && (function == nullptr || !takes_pointer(*function))) return;
    const TokenId name = macro != nullptr ? macro->name : function->name;
    for (const TokenId caller : code_.tokens_named(code_[name].text)) {
      const cuda::SourceFunction* const around = code_.function_around(caller);
      if (around == nullptr || caller == around->name || code_[caller].directive != kNoToken) continue;
      const auto is_inside = [&](TokenRange use) { return around->body.contains(use.begin); };
      if (std::ranges::none_of(uses_, is_inside) &&
          std::ranges::none_of(declared_in_, [&](auto* own) { return own == around; }))
        throw NotEditable(fmt::format("{} also serves {}", code_[name].text, code_[around->name].text));
    }
  }

  void note_views(const Tile& tile) {
    for (const View& view : tile.views) {
      const cuda::SourceFunction* const function = code_.function_around(view.scope.begin);
      (function != nullptr && function->parameters.contains(view.name) ? callees_ : declared_in_)
          .insert(function);
    }
  }

 private:
  bool takes_pointer(const cuda::SourceFunction& function) const { return callees_.contains(&function); }

  void add_pitch(TokenRange text, Pitch::Role role, const Padding& padding, unsigned unit) {
    if (unit == 0 || padding.bytes % static_cast<int>(unit) != 0)
      throw NotEditable("the pad is no whole number of elements");
    if (!text.empty()) pitches_.push_back({text, role, padding.bytes / static_cast<int>(unit)});
  }

  bool is_pitch(TokenRange text, unsigned unit, const Padding& padding) const {
    return terms_.of(text).value_or(0) * unit == padding.row_bytes;
  }

  void add_padding(const TileChange& change, const View& view) {
    const Padding& padding = change.map.padding;
    const std::uint32_t row = row_bytes_of(terms_, view, *change.region);
    if (row == padding.row_bytes) add_pitch(view.extents.back(), kExtent, padding, view.element_bytes);
    if (row % padding.row_bytes != 0)
      throw NotEditable("the padding does not follow the rows of " + change.region->array.name);
    if (row > padding.row_bytes) {
      const auto extra = static_cast<std::int64_t>(row / padding.row_bytes) * padding.bytes;
      draft_.replace(view.extents.back(),
                     grown(code_, view.extents.back(), view.element_bytes, extra, padding, draft_));
    }
    const bool knows_rows = view.made_by && row_starts_.contains(view.made_by->name);
    for (const Use& use : view.uses) {
      const unsigned cast_bytes = bytes_of_type(code_, use.cast.type);
      if (use.cast.extents.size() > 1 && is_pitch(use.cast.extents.back(), cast_bytes, padding))
        add_pitch(use.cast.extents.back(), kExtent, padding, cast_bytes);
      const unsigned pointee_bytes = cast_bytes != 0 ? cast_bytes : view.element_bytes;
      for (const TokenRange stride : use.strides) {
        if (!is_pitch(stride, pointee_bytes, padding)) continue;
        add_pitch(stride, kArgument, padding, pointee_bytes);
        row_starts_.insert(use.name);
      }
      const bool is_by_rows = row == padding.row_bytes && !use.is_flat;
      if (is_by_rows && !use.subscripts.empty() && !terms_.of(use.subscripts.front()))
        row_starts_.insert(use.name);
      if (!change.map.xors.empty() || is_by_rows || use.makes_tile || !has_last_subscript(view, use))
        continue;
      if (add_factors(use, padding)) {
        row_starts_.insert(use.name);
      } else if (!knows_rows) {
        map_last_subscript(code_, change, view, use, draft_);
      }
    }
  }

  bool add_factors(const Use& use, const Padding& padding) {
    const std::size_t before = pitches_.size();
    const auto serves_only_tiles = [&](const Definition& definition) {
      return std::ranges::all_of(code_.uses_of(definition), [&](TokenId mention) {
        return std::ranges::any_of(uses_, [&](TokenRange text) { return text.contains(mention); });
      });
    };
    terms_.for_each_product(
        use.subscripts.back(), serves_only_tiles, [&](const std::vector<TokenRange>& factors) {
          const auto pitch = std::find_if(factors.rbegin(), factors.rend(), [&](TokenRange text) {
            return is_pitch(text, use.unit_bytes, padding);
          });
          if (pitch != factors.rend()) add_pitch(*pitch, kFactor, padding, use.unit_bytes);
        });
    return pitches_.size() != before;
  }

  const SourceCode& code_;
  Terms terms_;
  Draft& draft_;
  std::vector<TokenRange> uses_;
  std::vector<Pitch> pitches_;
  std::set<TokenId> row_starts_;  ///< uses that get to their row by its pitch, or hand that on
  std::set<const cuda::SourceFunction*> callees_;
  std::set<const cuda::SourceFunction*> declared_in_;
};

void write_pitch(const SourceCode& code, const Pitch& pitch, std::int64_t by, Draft& draft) {
  const std::optional<std::string> text = Terms(code).changed(pitch.text, by);
  if (!text) throw NotEditable("the pad that would have to shrink is not written out");
  const bool is_bare = pitch.role == kFactor && code.without_parentheses(pitch.text) == pitch.text &&
                       text->find(' ') != text->npos;
  draft.replace(pitch.text, is_bare ? '(' + *text + ')' : *text);
}

/// XOR shuffles within blocks, so an array of another size would be left.
void guard_swizzle(const SourceCode& code, const TileChange& change, const Tile& tile, Draft& draft) {
  const View& own = tile.own();
  if (change.map.xors.empty() || own.extents.empty() || own.extents.back().empty()) return;
  const Terms terms(code);
  const TokenRange extent = own.extents.back();
  const std::int64_t block =
      (std::int64_t{1} << std::bit_width(change.map.xors.targets())) / own.element_bytes;
  const std::int64_t pad =
      own.extents.size() > 1 ? change.map.padding.bytes / static_cast<int>(own.element_bytes) : 0;
  const std::int64_t length = terms.of(extent).value_or(0) + pad;
  const std::string text = pad == 0 ? terms.operand(extent) : terms.changed(extent, pad).value_or("");
  if (text.empty() || length % block != 0 || text.find_first_not_of("0123456789+*() ") == text.npos) return;
  draft.guard(extent, fmt::format("{} % {} == 0",
                                  pad == 0 || text.find(' ') == text.npos ? text : '(' + text + ')', block));
}

}  // namespace

std::vector<const Tile*> Editor::tiles_of(const Region& region, bool is_reused) const {
  const std::vector<std::size_t> places = region.places();
  std::vector<const Tile*> found;
  for (const Tile& tile : tiles_) {
    const auto is_at = [&](std::size_t place) { return is_at_site(code_, tile, profile_.places[place]); };
    const bool is_only_a_base =
        tile.views.size() == 1 && std::ranges::all_of(tile.own().uses, &Use::makes_view);
    if (tile.start != region.array.offset || tile.own().extents.empty() || is_only_a_base) continue;
    if (!is_reused || std::ranges::any_of(places, is_at)) found.push_back(&tile);
  }
  return found;
}

std::vector<std::uint32_t> Editor::pitches_of(const Region& region,
                                              std::span<const Tile* const> tiles) const {
  const Terms terms(code_);
  std::map<std::int64_t, unsigned> votes;
  std::vector<std::uint32_t> pitches;
  for (const Tile* const tile : tiles) {
    for (const View& view : tile->views) {
      if (const std::uint32_t row = row_bytes_of(terms, view, region)) votes[row] += view.uses.size() + 1;
      for (const Use& use : view.uses) {
        if (!has_last_subscript(view, use)) continue;
        terms.for_each_product(
            use.subscripts.back(), [](const Definition&) { return true; },
            [&](const auto& factors) {
              for (const TokenRange factor : factors)
                votes[terms.of(factor).value_or(0) * use.unit_bytes] += factors.size() > 1 ? 1 : 0;
            });
      }
    }
  }
  for (const auto& [bytes, count] : votes) {
    if (count != 0 && bytes > region.piece_bytes() && bytes < region.end - region.begin &&
        bytes % region.piece_bytes() == 0)
      pitches.push_back(bytes);
  }
  std::ranges::stable_sort(pitches, std::greater(),
                           [&](std::uint32_t bytes) { return std::pair(votes[bytes], bytes); });
  pitches.resize(std::min(pitches.size(), kMostPitches));
  return pitches;
}

SourceEdit Editor::edit(std::span<const TileChange> changes, bool may_change_constants) const {
  Draft draft(code_);
  Planning planning(code_, changes, draft);
  SourceEdit edit;
  for (const TileChange& change : changes) {
    if (change.tiles.empty())
      throw NotEditable("the source does not show how " + change.region->array.name +
                        " is declared and indexed");
    for (const Tile* const tile : change.tiles) {
      planning.note_views(*tile);
      planning.add(change, *tile);
      guard_swizzle(code_, change, *tile, draft);
    }
    if (!change.map.xors.empty()) edit.form = Form::kSubscripts;
  }
  if (draft.has_functions()) edit.form = Form::kSubscripts;
  if (draft.places().empty() && planning.pitches().empty())
    throw NotEditable("the source has no subscripts to change");
  for (const TokenId place : draft.places()) planning.check_others(place);

  Terms::Changes constants;
  if (may_change_constants && edit.form == Form::kPitch)
    constants = constants_for(code_, planning.pitches(), sizes_of(tiles_, changes));
  for (const auto& [constant, by] : constants)
    draft.replace(constant->value, changed_constant(code_, *constant, by).value());
  for (const Pitch& pitch : planning.pitches()) {
    const std::int64_t left = pitch.change - Terms(code_).growth_of(pitch.text, constants);
    if (left == 0) continue;
    if (pitch.role != kExtent) planning.check_others(pitch.text.begin);
    write_pitch(code_, pitch, left, draft);
  }
  const AddedRoom room = make_room(code_, tiles_, profile_, changes, constants, draft);
  edit.added_dynamic_bytes = room.dynamic_bytes;
  edit.resizes_launch = room.resizes_launch;
  edit.rewrite = draft.finish();
  return edit;
}

}  // namespace smemsim::advise
