#include "src/advise/edit/tiles.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "src/frontend/common/kernel_name.h"
#include "src/frontend/cuda/source/values.h"

namespace smemsim::advise {
namespace {

using cuda::Declarator;
using cuda::Values;

/// No kernel has as many, but a function that calls itself could make any number.
constexpr std::size_t kMostViews = 256;

/// If this mention declares something else of the same name, the part of the source in which that hides it.
TokenRange hidden_by(const SourceCode& code, TokenId name) {
  const TokenId start = code.statement_start(name);
  const cuda::SourceFunction* const function = code.function_around(name);
  if (function == nullptr || start == name || !code[start].is_name() || code[name - 1] == "::") return {};
  for (TokenId at = start; at < name; ++at) {
    if (cuda::is_attribute(code[at]) && code[at + 1] == "(") {
      at = code.after(at + 1) - 1;
    } else if (code[at].is_name() ? code[at].is_any_of({"return", "else", "do"})
                                  : !code[at].is_any_of({"*", "&", "::"})) {
      return {};
    }
  }
  if (function->parameters.contains(name)) return {name, function->body.end};
  return code[code[name].parent] == "{" ? code.scope_from(name) : TokenRange{};
}

/// What an assignment gives: its right side, or the two arms of a choice there.
std::vector<TokenRange> values_after(const SourceCode& code, TokenId equals) {
  const TokenRange value{equals + 1, code.expression_end(equals + 1)};
  const std::vector<TokenRange> pieces = code.split(value, {"?", ":"});
  return pieces.size() == 3 ? std::vector{pieces[1], pieces[2]} : std::vector{value};
}

/// The `=` that gives this text to a name, or kNoToken.
TokenId assignment_of(const SourceCode& code, TokenRange text) {
  const TokenId start = code.statement_start(text.begin);
  TokenId equals = text.begin;
  while (equals > start && code[equals] != "=") equals = code.start_of(equals - 1);
  const bool is_value = code[equals] == "=" && std::ranges::count(values_after(code, equals), text) != 0;
  return is_value && code[code.expression_end(text.end)].is_any_of({";", ","}) ? equals : kNoToken;
}

/// The names of the function that holds a statement, and of the class that holds that.
std::vector<std::string_view> owners_of(const SourceCode& code, TokenId statement) {
  std::vector<std::string_view> names;
  if (const cuda::SourceFunction* const function = code.function_around(statement))
    names.push_back(code[function->name].text);
  const TokenId brace = code[code[statement].parent].parent;
  for (TokenId at = brace == kNoToken ? brace : code.statement_start(brace); at < brace; ++at) {
    if (code[at].is_any_of({"struct", "class"}) && code[at + 2].is_any_of({"{", "<", ":"}))
      names.push_back(code[at + 1].text);
  }
  return names;
}

class TileFinder {
 public:
  TileFinder(SourceCode& code, const Profile& profile) : code_(code), profile_(profile) {}

  void add_array(std::size_t array, const cuda::SharedDeclaration& declared) {
    const SharedArray& known = profile_.kernel.arrays[array];
    const std::size_t tile = add_tile({.array = array, .start = known.offset}, declared);
    tiles_[tile].has_twin =
        std::ranges::any_of(code_.tokens_named(code_[declared.name].text), [&](TokenId other) {
          return other != declared.name && code_[other].parent == code_[declared.name].parent &&
                 code_[other].directive == kNoToken && code_[other + 1] == "[" &&
                 code_.holds({code_.statement_start(other), other}, "__shared__");
        });
    const unsigned bytes = bytes_of_type(code_, declared.type);
    add_view(tile, {declared.name, bytes != 0 ? bytes : known.element_bytes, declared.extents},
             declared.scope);
    if (declared.extents.empty()) add_members(tile, declared.type, known.offset);
  }

  std::vector<Tile> tiles() { return std::move(tiles_); }

 private:
  std::size_t add_tile(Tile tile, const Declarator& declared) {
    tile.element_type = text_of_type(code_, declared.type);
    tiles_.push_back(std::move(tile));
    return tiles_.size() - 1;
  }

  void add_members(std::size_t whole, TokenRange type, Address start) {
    code_.bind_open_templates(type);
    for (const cuda::Member& member : members_of_type(code_, type)) {
      if (!seen_.emplace(whole, member.name).second) continue;
      const Tile tile{Tile::Kind::kMember, tiles_[whole].array, whole, start + member.offset};
      add_view(add_tile(tile, member), {member.name, bytes_of_type(code_, member.type), member.extents}, {});
    }
  }

  bool is_the_kernel(const cuda::SourceFunction* function) const {
    return function != nullptr && code_[function->name] == name_in_source(profile_.kernel);
  }

  /// Other kernels and the host may have other structures with such a member.
  bool means_member(TokenId use, TokenId member) const {
    const TokenId brace = code_[member].parent;
    if (!code_[use - 1].is_any_of({".", "->"})) return use != member && code_.inside(brace).contains(use);
    const cuda::SourceFunction* const function = code_.function_around(use);
    return function == nullptr || is_the_kernel(function) ||
           code_.mentions({function->begin, function->name}, "__device__") ||
           code_.holds({function->begin, function->body.end}, code_[brace - 1].text);
  }

  /// A macro that is used in the scope may name what lies there.
  bool means_variable(TokenId use, TokenRange scope) const {
    if (use == scope.begin || code_[use - 1].is_any_of({".", "->"})) return false;
    if (scope.contains(use)) return true;
    if (code_[use - 1] == "::") return code_[use - 2] == code_[code_[scope.begin].parent - 1].text;
    const Definition* const macro = code_.macro_around(use);
    return macro != nullptr && !code_.holds({macro->name, macro->value.begin}, code_[use].text) &&
           std::ranges::any_of(code_.tokens_named(code_[macro->name].text),
                               [&](TokenId call) { return scope.contains(call); });
  }

  void read_mentions(View& view) const {
    if (view.made_by && code_[view.name + 1] == "=") view.values = values_after(code_, view.name + 1);
    TokenRange hidden;
    for (const TokenId use :
         code_.tokens_named(code_[view.scope.empty() ? view.name : view.scope.begin].text)) {
      if (hidden.contains(use) && !code_[use - 1].is_any_of({".", "->", "::"})) continue;
      if (view.scope.empty() ? !means_member(use, view.name) : !means_variable(use, view.scope)) continue;
      // Two branches of a conditional may each declare the array.
      if (const TokenRange own = hidden_by(code_, use); !own.empty()) {
        if (code_[use].is_active && code_[use].parent != code_[view.scope.begin].parent) hidden = own;
      } else if (code_[use + 1] != "=" || code_[use - 1] == "*") {
        view.uses.push_back(read_use(code_, view, use));
      } else if (view.made_by && code_.statement_start(use) == use) {
        std::ranges::copy(values_after(code_, use + 1), std::back_inserter(view.values));
      }
    }
  }

  void add_view(std::size_t tile, View view, TokenRange scope) {
    view.scope = scope;
    read_mentions(view);
    const std::size_t position = tiles_[tile].views.size();
    tiles_[tile].views.push_back(view);
    for (std::size_t index = 0; index < view.uses.size() && seen_.size() < kMostViews; ++index) {
      const Use& use = view.uses[index];
      if (!use.is_pointer && use.cast.type.empty()) continue;
      const std::optional<Address> start = position == 0 ? constant_start(tiles_[tile], use) : std::nullopt;
      const std::size_t tiles_before = tiles_.size();
      if (start && !use.cast.type.empty()) add_members(tile, use.cast.type, *start);
      const bool makes_view =
          tiles_.size() != tiles_before ||
          (use.is_pointer && (follow_assignment(tile, view, use, start) ||
                              follow_return(tile, view, use, start) || follow_call(tile, view, use)));
      tiles_[tile].views[position].uses[index].makes_view = makes_view;
      tiles_[tile].views[position].uses[index].makes_tile = start && tiles_.size() != tiles_before;
    }
  }

  /// Where a pointer into a buffer points, if that is constant and no access runs across it.
  std::optional<Address> constant_start(const Tile& tile, const Use& use) const {
    if (tile.own().extents.size() != 1 || tile.kind == Tile::Kind::kMember || use.moves_on || use.is_address)
      return std::nullopt;
    const auto offset = use.subscripts.empty() ? 0 : Values(code_).of(use.subscripts.front());
    if (!offset || *offset < 0 || (*offset != 0 && use.unit_bytes == 0)) return std::nullopt;
    const std::uint64_t start = tile.start + *offset * use.unit_bytes;
    const auto crosses = [&](const Pattern& access) {
      return access.begin() < start && access.end() > start;
    };
    if (start >= profile_.shared_bytes || std::ranges::any_of(profile_.patterns, crosses))
      return std::nullopt;
    return start;
  }

  /// Where a declaration says `auto`, or a template's parameter, the use tells the shape.
  View view_of(const Declarator& declared, const View& from, const Use& use) const {
    if (use.is_address) return {declared.name, 1, {TokenRange{}}, use, {}, {}, true};
    View view{declared.name, bytes_of_type(code_, declared.type), declared.extents, use};
    if (view.element_bytes != 0 && !view.extents.empty()) return view;
    const bool is_cast = !use.cast.type.empty();
    view.element_bytes = is_cast ? bytes_of_type(code_, use.cast.type) : from.element_bytes;
    const std::size_t rank =
        from.extents.size() -
        (code_[use.whole.begin] == "&" || code_[use.name + 1] == "[" ? use.subscripts.size() : 0);
    if (view.extents.size() < 2)
      view.extents = is_cast ? use.cast.extents : std::vector<TokenRange>(std::max<std::size_t>(rank, 1));
    return view;
  }

  bool follow_assignment(std::size_t tile, const View& from, const Use& use, std::optional<Address> start) {
    const TokenId equals = assignment_of(code_, use.whole);
    if (equals == kNoToken) return false;
    if (code_[use.whole.begin - 1] != "=") start.reset();
    TokenId name = equals - 1;
    while (code_[name] == "]") name = code_.start_of(name) - 1;
    if (code_[name] == ")") --name;
    if (!code_[name].is_name()) return false;
    const bool is_declared = code_.statement_start(name) != name || code_[name - 1] == "*";
    if (!seen_.emplace(tile, name).second || code_[name] == code_[from.name].text) return true;
    const Declarator declared = is_declared ? declarator_at(code_, name) : Declarator{name};
    if (start) tile = add_tile({Tile::Kind::kPart, tiles_[tile].array, tile, *start}, declared);
    const cuda::SourceFunction* const function = code_.function_around(name);
    add_view(
        tile, view_of(declared, from, use),
        is_declared || function == nullptr ? code_.scope_from(name) : TokenRange{name, function->body.end});
    return true;
  }

  /// Templates get their dynamic memory from a helper, as in `T* data = SharedMemory<T>()`.
  bool follow_return(std::size_t tile, const View& from, Use use, std::optional<Address> start) {
    const TokenId statement = use.whole.begin - 1;
    if (code_[statement] != "return" || !use.subscripts.empty() || from.made_by) return false;
    bool is_followed = false;
    for (const std::string_view owner : owners_of(code_, statement)) {
      for (const TokenId call : code_.tokens_named(owner)) {
        use.whole = {code_[call - 1] == "." ? call - 2 : call, code_.after(code_.after_angles(call + 1))};
        while (code_[use.whole.begin - 1] == "::") use.whole.begin -= 2;
        if (is_the_kernel(code_.function_around(call)))
          is_followed |= follow_assignment(tile, from, use, start);
      }
    }
    return is_followed;
  }

  bool follow_call(std::size_t tile, const View& from, const Use& use) {
    const Call call = call_around(code_, use);
    bool is_followed = false;
    for (const Callee& callee : call.callees) {
      const TokenId name = callee.parameters[call.position];
      if (name == kNoToken) continue;
      is_followed = true;
      if (seen_.emplace(tile, name).second)
        add_view(tile, view_of(declarator_at(code_, name), from, use), {name, callee.body.end});
    }
    return is_followed;
  }

  SourceCode& code_;
  const Profile& profile_;
  std::vector<Tile> tiles_;
  std::set<std::pair<std::size_t, TokenId>> seen_;  ///< each name that a tile has led to
};

/// A view comes after the use that makes it, so the later ones go first.
void find_places(const SourceCode& code, const Profile& profile, Tile& tile) {
  std::map<TokenId, std::set<std::size_t>> by_maker;
  for (std::size_t index = tile.views.size(); index-- > 0;) {
    View& view = tile.views[index];
    for (Use& use : view.uses) {
      const auto is_here = [&](const Location& line) { return is_on_line(code, use.name, line); };
      for (std::size_t place = 0; place < profile.places.size(); ++place) {
        const Site& site = profile.places[place];
        if (is_here(site.where) || std::ranges::any_of(site.stack, is_here)) use.places.insert(place);
      }
      if (use.places.empty()) use.places = by_maker[use.name];
      if (view.made_by) by_maker[view.made_by->name].insert(use.places.begin(), use.places.end());
    }
  }
  const auto has_places = [](const View& view) {
    return std::ranges::any_of(view.uses, [](const Use& use) { return !use.places.empty(); });
  };
  if (!profile.has_all_places || std::ranges::none_of(tile.views, has_places)) return;
  for (View& view : tile.views) {
    for (Use& use : view.uses)
      use.has_run = !use.places.empty() || use.makes_tile || is_unevaluated(code, use);
  }
}

/// A first extent of 0 marks dynamic memory.
SharedArray array_of(const SourceCode& code, const Tile& tile, const SharedArray& whole, Address end,
                     bool is_dynamic) {
  SharedArray array{std::string(code[tile.own().name].text), tile.start, end - tile.start, tile.element_type,
                    tile.own().element_bytes};
  array.alignment = tile.start == whole.offset ? whole.alignment : 0;
  array.declared_at = code.place_of(tile.own().name);
  for (const TokenRange extent : tile.own().extents)
    array.extents.push_back(Values(code).of(extent).value_or(0));
  if (array.extents.empty() || std::count(array.extents.begin() + 1, array.extents.end(), 0) != 0)
    array.extents = {0};
  array.extents.front() = is_dynamic ? 0 : std::max(array.extents.front(), 1U);
  return array;
}

}  // namespace

bool is_accessed(const Tile& tile) {
  return tile.views.size() > 1 || !std::ranges::all_of(tile.own().uses, &Use::makes_view);
}

std::string name_in_source(const KernelInfo& kernel) {
  const std::string name = plain_kernel_name(kernel.name);
  return name.substr(name.rfind(':') + 1);
}

bool is_extern(const SourceCode& code, const Tile& array) {
  return code.holds({code.statement_start(array.own().name), array.own().name}, "extern");
}

std::vector<Tile> find_tiles(SourceCode& code, const Profile& profile) {
  code.bind_templates(demangled_kernel_name(profile.kernel.name));
  TileFinder finder(code, profile);
  for (std::size_t index = 0; index < profile.kernel.arrays.size(); ++index) {
    const SharedArray& array = profile.kernel.arrays[index];
    if (array.declared_at.line == 0) continue;
    const auto declared = find_declaration(code, array.symbol, array.declared_at);
    if (declared) finder.add_array(index, *declared);
  }
  std::vector<Tile> tiles = finder.tiles();
  for (Tile& tile : tiles) find_places(code, profile, tile);
  return tiles;
}

std::vector<SharedArray> arrays_of(const SourceCode& code, const std::vector<Tile>& tiles,
                                   const Profile& profile) {
  std::vector<SharedArray> arrays;
  for (std::size_t index = 0; index < profile.kernel.arrays.size(); ++index) {
    const SharedArray& whole = profile.kernel.arrays[index];
    std::map<Address, const Tile*> starts;
    const Tile* root = nullptr;
    for (const Tile& tile : tiles) {
      if (tile.array != index) continue;
      if (root == nullptr) root = &tile;
      const Tile*& first = starts[tile.start];
      if (first == nullptr || (first == root && (tile.kind == Tile::Kind::kMember || !is_accessed(*root))))
        first = &tile;
    }
    if (starts.empty() || (starts.size() == 1 && starts.begin()->second == root)) {
      arrays.push_back(whole);
      continue;
    }
    const Address end = whole.bytes != 0 ? whole.offset + whole.bytes : profile.shared_bytes;
    for (auto tile = starts.begin(); tile != starts.end() && tile->first < end; ++tile) {
      const auto next = std::next(tile);
      arrays.push_back(array_of(code, *tile->second, whole,
                                next == starts.end() ? end : std::min(end, next->first),
                                is_extern(code, *root)));
    }
  }
  return arrays;
}

}  // namespace smemsim::advise
