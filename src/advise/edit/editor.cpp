#include "src/advise/edit/editor.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "src/advise/edit/constants.h"
#include "src/advise/edit/room.h"
#include "src/advise/edit/subscripts.h"

namespace smemsim::advise {
namespace {

using enum Pitch::Role;

constexpr std::size_t kMostPitches = 3;

unsigned pointee_bytes(const SourceCode& code, const View& view, const Use& use) {
  const unsigned cast_bytes = bytes_of_type(code, use.cast.type);
  return cast_bytes != 0 ? cast_bytes : view.element_bytes;
}

/// What a pitch in its subscript most likely counts: an address is mostly `(row * pitch + col) * sizeof(T)`.
unsigned unit_of(const Tile& tile, const Use& use) {
  return use.is_address && use.unit_bytes == 1 ? tile.own().element_bytes : use.unit_bytes;
}

/// The proof says nothing of code that did not run, so there an edit must see all that a use does.
void check_unrun(const SourceCode& code, const TileChange& change, const View& view, const Use& use) {
  if (use.has_run || !use.is_pointer || use.makes_view) return;
  const auto is_start = [&](const Use& pointer) {
    return std::ranges::all_of(pointer.subscripts,
                               [&](TokenRange text) { return Terms(code).of(text) == 0; });
  };
  const auto is_unknown = [&](TokenRange stride) { return !Terms(code).of(stride); };
  const std::string_view callee = call_around(code, use).name;
  const bool is_harmless = callee.starts_with("atomic") || code[code[use.name].parent] == "[" ||
                           code[use.whole.begin - 1].is_any_of({"==", "!=", "-"}) ||
                           code[use.whole.end].is_any_of({"==", "!="});
  const bool hands_on_all = is_start(use) && (!view.made_by || is_start(*view.made_by)) && !is_harmless;
  if (use.strides.empty() ? hands_on_all : std::ranges::any_of(use.strides, is_unknown)) {
    throw NotEditable(fmt::format("{} hands {} {}, and no run shows what is then done with it",
                                  to_string(code.place_of(use.name)), change.region->array.name,
                                  callee.empty() ? "on" : "to " + std::string(callee)));
  }
}

/// The subscripts of a pointer cannot change if it may also point into other memory.
void check_values(const SourceCode& code, const std::vector<Tile>& tiles, const View& view) {
  for (const TokenRange value : view.values) {
    const auto gives_it = [&](const View& from) {
      return std::ranges::any_of(from.uses, [&](const Use& use) { return value.contains(use.name); });
    };
    const auto has_it = [&](const Tile& tile) { return std::ranges::any_of(tile.views, gives_it); };
    if (value == view.made_by->whole || code[value.begin].is_any_of({"nullptr", "NULL", "0"}) ||
        std::ranges::any_of(tiles, has_it))
      continue;
    throw NotEditable(
        fmt::format("{} gives {} other memory", to_string(code.place_of(value.begin)), code[view.name].text));
  }
}

/// Collects the places that must change with the pitches of some tiles, and changes the subscripts.
class Planning {
 public:
  Planning(const SourceCode& code, const Profile& profile, std::span<const TileChange> changes, Draft& draft)
      : code_(code), profile_(profile), terms_(code), draft_(draft) {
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
    const std::size_t changed_before = draft_.places().size() + pitches_.size();
    for (const View& view : tile.views) {
      const bool is_mixed =
          !std::ranges::all_of(view.uses, [&](const Use& use) { return change.covers(use); });
      for (const Use& use : view.uses) {
        check_unrun(code_, change, view, use);
        if (is_mixed && !use.has_run)
          throw NotEditable(to_string(code_.place_of(use.name)) +
                            " did not run, so it may serve any use of the buffer");
      }
      if (map.pads()) add_padding(change, tile, view);
    }
    if (!map.xors.empty()) swizzle_subscripts(code_, change, tile, draft_);
    const std::size_t own_extent = map.pads() && tile.own().extents.size() > 1 ? 1 : 0;
    if (tile.has_twin && draft_.places().size() + pitches_.size() > changed_before + own_extent)
      throw NotEditable("its subscripts also serve a declaration in another branch of a conditional");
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
      const TokenRange call{caller, code_.after(code_.after_angles(caller + 1))};
      const auto is_argument = [&](TokenRange use) { return call.contains(use.begin); };
      if (macro == nullptr && std::ranges::none_of(uses_, is_argument) && !has_run(caller))
        throw NotEditable(
            fmt::format("{} gives {} other memory", to_string(code_.place_of(caller)), code_[name].text));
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

  bool has_run(TokenId call) const {
    const auto is_here = [&](const Location& line) { return is_on_line(code_, call, line); };
    return std::ranges::any_of(profile_.places,
                               [&](const Site& site) { return std::ranges::any_of(site.stack, is_here); });
  }

  void add_pitch(TokenRange text, Pitch::Role role, const TileChange& change, unsigned unit) {
    const int bytes = change.map.padding.bytes;
    if (unit == 0 || bytes % static_cast<int>(unit) != 0)
      throw NotEditable("the pad is no whole number of elements");
    if (text.empty()) return;
    pitches_.push_back({text, role, bytes / static_cast<int>(unit)});
    draft_.note_row(change, text);
  }

  bool is_pitch(TokenRange text, unsigned unit, const Padding& padding) const {
    return terms_.of(text).value_or(0) * unit == padding.row_bytes;
  }

  void add_padding(const TileChange& change, const Tile& tile, const View& view) {
    if (view.made_by && unmoved_.contains(view.made_by->name))
      return map_through_base(code_, change, *unmoved_[view.made_by->name], view, draft_);
    const Padding& padding = change.map.padding;
    const std::uint32_t row = change.covers(view) ? row_bytes_of(terms_, view, *change.region) : 0;
    if (row == padding.row_bytes) add_pitch(view.extents.back(), kExtent, change, view.element_bytes);
    if (row % padding.row_bytes != 0)
      throw NotEditable("the padding does not follow the rows of " + change.region->array.name);
    if (row > padding.row_bytes) {
      const auto extra = static_cast<std::int64_t>(row / padding.row_bytes) * padding.bytes;
      draft_.replace(view.extents.back(),
                     grown(code_, view.extents.back(), view.element_bytes, extra, change, draft_));
    }
    const bool knows_rows = view.made_by && row_starts_.contains(view.made_by->name);
    for (const Use& use : view.uses) {
      if (!change.covers(use)) continue;
      const unsigned pointee = pointee_bytes(code_, view, use);
      if (use.cast.extents.size() > 1 && is_pitch(use.cast.extents.back(), pointee, padding))
        add_pitch(use.cast.extents.back(), kExtent, change, pointee);
      for (const TokenRange stride : use.strides) {
        if (!is_pitch(stride, pointee, padding)) continue;
        add_pitch(stride, kArgument, change, pointee);
        row_starts_.insert(use.name);
      }
      const bool is_by_rows = row == padding.row_bytes && !use.is_flat;
      if (is_by_rows && !use.subscripts.empty() && !terms_.of(use.subscripts.front()))
        row_starts_.insert(use.name);
      if (!change.map.xors.empty() || is_by_rows || use.makes_tile || !has_last_subscript(view, use))
        continue;
      const std::optional<std::vector<Factor>> factors = row_factors(use, unit_of(tile, use), padding);
      if (!factors || (factors->empty() && !knows_rows)) {
        if (points_into_row(tile, view, use, padding)) {
          unmoved_[use.name] = &view;
        } else {
          map_last_subscript(code_, change, view, use, draft_);
        }
        continue;
      }
      for (const auto& [text, unit] : *factors) add_pitch(text, kFactor, change, unit);
      if (!factors->empty()) row_starts_.insert(use.name);
    }
  }

  /// Two offsets that are padded one by one miss the pad that their sum may cross. That matters if the same
  /// element is also reached by the whole sum.
  bool points_into_row(const Tile& tile, const View& view, const Use& use, const Padding& padding) const {
    const auto steps_by_rows = [&](const Use& step) {
      return step.subscripts.empty() || step.unit_bytes == 0 ||
             terms_.is_multiple(step.subscripts.back(), std::max(padding.row_bytes / step.unit_bytes, 1U));
    };
    const auto goes_on = [&](const Use& next) {
      return !steps_by_rows(next) && !terms_.of(next.subscripts.back());
    };
    const auto is_made_here = [&](const View& made) {
      return made.made_by && made.made_by->name == use.name && std::ranges::any_of(made.uses, goes_on);
    };
    const auto is_element = [](const Use& other) { return !other.is_pointer && !other.subscripts.empty(); };
    return !steps_by_rows(use) && std::ranges::any_of(tile.views, is_made_here) &&
           std::ranges::any_of(view.uses, is_element);
  }

  struct Factor {
    TokenRange text;
    unsigned unit;
  };

  bool serves_only_tiles(const Definition* definition) const {
    return std::ranges::all_of(code_.uses_of(*definition), [&](TokenId mention) {
      return std::ranges::any_of(uses_, [&](TokenRange text) { return text.contains(mention); });
    });
  }

  /// The factor that is the length of a row, also within a constant such as `STAGE = ROWS * PITCH`.
  std::optional<Factor> pitch_among(std::vector<TokenRange> factors, unsigned unit, const Padding& padding,
                                    bool may_enter = true) const {
    std::ranges::reverse(factors);
    for (const TokenRange factor : factors) {
      if (is_pitch(factor, unit, padding)) return Factor{factor, unit};
    }
    for (const TokenRange factor : factors) {
      const Definition* const constant = may_enter && terms_.of(factor) ? terms_.named_by(factor) : nullptr;
      if (constant == nullptr || !serves_only_tiles(constant) || terms_.terms_of(constant->value).size() > 1)
        continue;
      const std::vector<TokenRange> inner = terms_.factors_of(code_.without_parentheses(constant->value));
      if (const auto found = inner.size() > 1 ? pitch_among(inner, unit, padding, false) : std::nullopt)
        return found;
    }
    return std::nullopt;
  }

  /// The pitch in each term of a flat subscript that steps over rows. Nothing if such a term has none.
  std::optional<std::vector<Factor>> row_factors(const Use& use, unsigned element,
                                                 const Padding& padding) const {
    std::vector<Factor> found;
    bool has_all = true;
    terms_.for_each_product(use.subscripts.back(), [&](const Terms::Product& product) {
      const std::int64_t bytes = product.step * use.unit_bytes;
      if (product.step != 0 && bytes < padding.row_bytes) return true;
      std::optional<Factor> pitch = pitch_among(product.factors, use.unit_bytes, padding);
      if (!pitch) pitch = pitch_among(product.factors, element, padding);
      const bool is_own =
          std::ranges::all_of(product.within, [&](auto* name) { return serves_only_tiles(name); });
      if (pitch && is_own) found.push_back(*pitch);
      has_all &= pitch ? is_own : product.step == 0;
      return false;
    });
    return has_all ? std::optional(found) : std::nullopt;
  }

  const SourceCode& code_;
  const Profile& profile_;
  Terms terms_;
  Draft& draft_;
  std::vector<TokenRange> uses_;
  std::vector<Pitch> pitches_;
  std::set<TokenId> row_starts_;            ///< uses that get to their row by its pitch, or hand that on
  std::map<TokenId, const View*> unmoved_;  ///< uses that make a pointer as before, and their views
  std::set<const cuda::SourceFunction*> callees_;
  std::set<const cuda::SourceFunction*> declared_in_;
};

void write_pitch(const SourceCode& code, const Pitch& pitch, std::int64_t by, Draft& draft) {
  const std::optional<std::string> text = Terms(code).changed(pitch.text, by);
  if (!text) throw NotEditable("the pad that would have to shrink is not written out");
  draft.replace(pitch.text, pitch.role == kFactor ? Terms(code).as_factor(pitch.text, *text) : *text);
}

}  // namespace

std::vector<const Tile*> Editor::tiles_of(const Region& region, bool is_reused) const {
  const std::vector<std::size_t> places = region.places();
  std::vector<const Tile*> found;
  for (const Tile& tile : tiles_) {
    const auto is_here = [&](const Use& use) {
      return !use.makes_view &&
             std::ranges::any_of(places, [&](std::size_t place) { return use.places.contains(place); });
    };
    const auto has_use_here = [&](const View& view) { return std::ranges::any_of(view.uses, is_here); };
    if (tile.start != region.array.offset || tile.own().extents.empty() || !is_accessed(tile)) continue;
    if (!is_reused || std::ranges::any_of(tile.views, has_use_here)) found.push_back(&tile);
  }
  return found;
}

std::vector<std::uint32_t> Editor::pitches_of(const Region& region,
                                              std::span<const Tile* const> tiles) const {
  const Terms terms(code_);
  const TileChange any{&region};
  std::map<std::int64_t, unsigned> votes;
  std::vector<std::uint32_t> pitches;
  for (const Tile* const tile : tiles) {
    for (const View& view : tile->views) {
      const std::uint32_t row = row_bytes_of(terms, view, region);
      if (row != 0 && any.covers(view)) votes[row] += view.uses.size() + 1;
      for (const Use& use : view.uses) {
        if (!any.covers(use)) continue;
        for (const TokenRange stride : use.strides)
          ++votes[terms.of(stride).value_or(0) * pointee_bytes(code_, view, use)];
        if (!has_last_subscript(view, use)) continue;
        terms.for_each_product(use.subscripts.back(), [&](const Terms::Product& product) {
          for (const TokenRange factor : product.factors)
            votes[terms.of(factor).value_or(0) * unit_of(*tile, use)] += product.factors.size() > 1 ? 1 : 0;
          return true;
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
  Planning planning(code_, profile_, changes, draft);
  SourceEdit edit;
  for (const TileChange& change : changes) {
    if (change.tiles.empty())
      throw NotEditable("the source does not show how " + change.region->array.name +
                        " is declared and indexed");
    for (const Tile* const tile : change.tiles) {
      planning.note_views(*tile);
      planning.add(change, *tile);
      for (const View& view : tile->views) check_values(code_, tiles_, view);
    }
    if (!change.map.xors.empty()) edit.form = Form::kSubscripts;
  }
  if (draft.has_functions()) edit.form = Form::kSubscripts;
  if (draft.places().empty() && planning.pitches().empty())
    throw NotEditable("the source has no subscripts to change");
  for (const TokenId place : draft.places()) planning.check_others(place);

  Terms::Changes constants;
  if (may_change_constants && edit.form == Form::kPitch)
    constants = constants_for(code_, planning.pitches(), sizes_of(code_, tiles_, profile_, changes));
  for (const auto& [constant, by] : constants)
    draft.replace(constant->value, changed_constant(code_, *constant, by).value());
  for (const Pitch& pitch : planning.pitches()) {
    const std::int64_t left = pitch.change - Terms(code_).growth_of(pitch.text, constants);
    if (left == 0) continue;
    if (pitch.role != kExtent) planning.check_others(pitch.text.begin);
    write_pitch(code_, pitch, left, draft);
  }
  const AddedRoom room = make_room(code_, tiles_, profile_, changes, constants, draft);
  draft.guard_rows(changes, constants);
  edit.added_dynamic_bytes = room.dynamic_bytes;
  edit.resizes_launch = room.resizes_launch;
  edit.rewrite = draft.finish();
  return edit;
}

}  // namespace smemsim::advise
