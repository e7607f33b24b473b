#include "src/advise/edit/tiles.h"

#include <algorithm>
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

/// Reads one mention of a view from its name outwards.
class UseReader {
 public:
  UseReader(const SourceCode& code, const View& view, TokenId name)
      : code_(code), rank_(view.extents.size()), use_{.name = name, .whole = TokenRange::of(name)} {
    TokenRange& whole = use_.whole;
    use_.unit_bytes = view.element_bytes;
    while (before().is_any_of({".", "->"})) {
      whole.begin = code.start_of(whole.begin - 2);
      if (code[whole.begin] == "[") --whole.begin;
    }
    for (; next() == "[" && use_.subscripts.size() < rank_; whole.end = code.after(whole.end))
      use_.subscripts.push_back(code.inside(whole.end));
    use_.is_pointer = use_.subscripts.size() < rank_ || rank_ == 0;
    use_.is_flat = rank_ == 1;
  }

  Use read() {
    while (take_address() || take_cast() || take_offset() || take_parentheses()) continue;
    if (follows_unary("*") || next() == "->") use_.is_pointer = false;
    return use_;
  }

 private:
  const cuda::SourceToken& before() const { return code_[use_.whole.begin - 1]; }
  const cuda::SourceToken& next() const { return code_[use_.whole.end]; }
  bool follows_unary(std::string_view mark) const {
    return before() == mark && !code_.ends_operand(use_.whole.begin - 2);
  }

  bool take_address() {
    if (!follows_unary("&") || next() == "[") return false;
    --use_.whole.begin;
    return use_.is_pointer = is_retyped_ = true;
  }

  /// `type` is such as `float4*` or `float (*)[32]`.
  bool cast_to(TokenRange type) {
    Declarator cast{.type = {type.begin, type.begin}, .extents = {{}}};
    while (cast.type.end < type.end && code_[cast.type.end] != "*" && code_[cast.type.end] != "(")
      ++cast.type.end;
    if (!code_[type.begin].is_name() || !code_.holds(type, "*")) return false;
    for (TokenId at = code_.after(cast.type.end); code_[at] == "["; at = code_.after(at))
      cast.extents.push_back(code_.inside(at));
    use_.cast = std::move(cast);
    return is_retyped_ = true;
  }

  bool take_cast() {
    if (!use_.is_pointer || before() != ")" || next() == "[") return false;
    const TokenId opening = before().partner;
    if (code_[opening - 1].is_any_of({"if", "for", "while"}) || !cast_to(code_.inside(opening))) return false;
    use_.whole.begin = opening;
    return true;
  }

  bool take_parentheses() {
    if (before() != "(" || next() != ")") return false;
    TokenId begin = use_.whole.begin - 1;
    if (code_[begin - 1].is_any_of({">", ">>"})) {
      const TokenId end = begin - 1;
      while (begin > code_.statement_start(end) && !code_[begin].text.ends_with("_cast")) --begin;
      if (code_.after_angles(begin + 1) != end + 1 || !use_.is_pointer || !cast_to({begin + 2, end}))
        return false;
    } else if (code_[begin - 1].is_name() && code_[begin - 1] != "return") {
      return false;
    }
    use_.whole = {begin, use_.whole.end + 1};
    return true;
  }

  bool take_offset() {
    if (!use_.is_pointer || !next().is_any_of({"[", "+", "+="}) || (follows_unary("*") && next() != "["))
      return false;
    const bool is_bracket = next() == "[";
    const TokenId begin = use_.whole.end + 1;
    const TokenRange offset =
        is_bracket
            ? code_.inside(begin - 1)
            : code_.split({begin, code_.expression_end(begin)}, {"?", ":", "==", "!=", "<", ">"}).front();
    use_.whole.end = offset.end + (is_bracket ? 1 : 0);
    use_.is_pointer = !is_bracket;
    const auto is_zero = [&](TokenRange text) { return Values(code_).of(text) == 0; };
    if (!is_retyped_ && use_.subscripts.size() < rank_) {
      use_.subscripts.push_back(offset);
    } else if (std::ranges::all_of(use_.subscripts, is_zero) && use_.cast.extents.size() < 2) {
      use_.subscripts = {offset};
      use_.is_flat = true;
      if (!use_.cast.type.empty()) use_.unit_bytes = bytes_of_type(code_, use_.cast.type);
    } else {
      use_.moves_on |= !is_zero(offset);
    }
    return true;
  }

  const SourceCode& code_;
  std::size_t rank_;
  Use use_;
  bool is_retyped_ = false;
};

/// The name of the function whose arguments these parentheses hold.
TokenId callee_of(const SourceCode& code, TokenId opening) {
  if (code[opening - 1].is_name()) return opening - 1;
  for (TokenId name = code.statement_start(opening); name < opening; ++name) {
    if (code.after_angles(name + 1) == opening) return name;
  }
  return kNoToken;
}

struct Callee {
  std::vector<TokenId> parameters;  ///< their names, as many as the call has arguments
  TokenRange body;
};

struct Call {
  std::string_view name{};
  std::vector<TokenRange> arguments{};
  std::size_t position = 0;  ///< of the use among those
  std::vector<Callee> callees{};
};

/// The call of which a use is an argument, with the functions or the lambda of that name.
Call call_around(const SourceCode& code, const Use& use) {
  const TokenId opening = code[use.whole.begin].parent;
  if (code[opening] != "(") return {};
  const TokenId name = callee_of(code, opening);
  Call call{code[name].text, code.split(code.inside(opening), {","})};
  call.position = std::ranges::find(call.arguments, use.whole) - call.arguments.begin();
  if (call.position == call.arguments.size()) return {};
  const auto add = [&](TokenRange parameters, TokenRange body) {
    call.callees.push_back({{}, body});
    for (const TokenRange text : code.split(parameters, {","}))
      call.callees.back().parameters.push_back(declared_name(code, text));
    call.callees.back().parameters.resize(call.arguments.size(), kNoToken);
  };
  for (const cuda::SourceFunction& function : code.functions()) {
    if (code[function.name] == call.name) add(function.parameters, function.body);
  }
  if (const Definition* const lambda = code.definition_of(name);
      lambda != nullptr && code[lambda->value.begin] == "[")
    add(code.inside(code.after(lambda->value.begin)), code.inside(code.start_of(lambda->value.end - 1)));
  return call;
}

/// That of wmma's loads and stores, or those that the callee only multiplies by or steps by.
std::vector<TokenRange> strides_in(const SourceCode& code, const Call& call) {
  if (call.name.ends_with("_matrix_sync") && call.arguments.size() > 2) return {call.arguments[2]};
  std::vector<TokenRange> strides;
  for (std::size_t index = 0; index < call.arguments.size() && !call.callees.empty(); ++index) {
    const auto& [parameters, body] = call.callees.front();
    std::vector<TokenId> mentions = code.tokens_named(code[parameters[index]].text);
    std::erase_if(mentions, [&, within = body](TokenId id) { return !within.contains(id); });
    const auto is_step = [&](TokenId id) {
      return code[id - 1].is_any_of({"*", "+="}) || code[id + 1] == "*" ||
             code[code[id].parent - 1].text.ends_with("_matrix_sync");
    };
    if (!mentions.empty() && std::ranges::all_of(mentions, is_step)) strides.push_back(call.arguments[index]);
  }
  return strides;
}

class TileFinder {
 public:
  TileFinder(const SourceCode& code, const Profile& profile) : code_(code), profile_(profile) {}

  void add_array(std::size_t array, const cuda::SharedDeclaration& declared) {
    const SharedArray& known = profile_.kernel.arrays[array];
    const std::size_t tile = add_tile({.array = array, .start = known.offset}, declared);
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
    for (const cuda::Member& member : members_of_type(code_, type)) {
      if (!seen_.emplace(whole, member.name).second) continue;
      const Tile tile{Tile::Kind::kMember, tiles_[whole].array, whole, start + member.offset};
      add_view(add_tile(tile, member), {member.name, bytes_of_type(code_, member.type), member.extents}, {});
    }
  }

  /// A member has no scope. A macro that is used in the scope may name what lies there.
  bool means_view(TokenId use, TokenRange scope) const {
    if (code_[use - 1].is_any_of({".", "->"}) != scope.empty() || code_[use + 1] == "=") return false;
    if (scope.empty() || scope.contains(use)) return true;
    const Definition* const macro = code_.macro_around(use);
    return macro != nullptr && !code_.holds({macro->name, macro->value.begin}, code_[use].text) &&
           std::ranges::any_of(code_.tokens_named(code_[macro->name].text),
                               [&](TokenId call) { return scope.contains(call); });
  }

  void add_view(std::size_t tile, View view, TokenRange scope) {
    const std::string_view name = code_[scope.empty() ? view.name : scope.begin].text;
    for (const TokenId use : code_.tokens_named(name)) {
      if (use != scope.begin && means_view(use, scope))
        view.uses.push_back(UseReader(code_, view, use).read());
    }
    for (Use& use : view.uses) {
      if (use.is_pointer) use.strides = strides_in(code_, call_around(code_, use));
    }
    view.scope = scope;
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
          (use.is_pointer && (follow_assignment(tile, view, use, start) || follow_call(tile, view, use)));
      tiles_[tile].views[position].uses[index].makes_view = makes_view;
      tiles_[tile].views[position].uses[index].makes_tile = start && tiles_.size() != tiles_before;
    }
  }

  /// Where a pointer into a buffer points, if that is constant and no access runs across it.
  std::optional<Address> constant_start(const Tile& tile, const Use& use) const {
    if (tile.own().extents.size() != 1 || tile.kind == Tile::Kind::kMember || use.moves_on)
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
    if (code_[use.whole.begin - 1] != "=" || !code_[use.whole.end].is_any_of({";", ","})) return false;
    TokenId name = use.whole.begin - 2;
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

  const SourceCode& code_;
  const Profile& profile_;
  std::vector<Tile> tiles_;
  std::set<std::pair<std::size_t, TokenId>> seen_;  ///< each name that a tile has led to
};

bool is_accessed(const Tile& tile) {
  return tile.views.size() > 1 || !std::ranges::all_of(tile.own().uses, &Use::makes_view);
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
  return finder.tiles();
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
