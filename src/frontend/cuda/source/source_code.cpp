#include "src/frontend/cuda/source/source_code.h"

#include <algorithm>

#include "src/frontend/cuda/source/values.h"

namespace smemsim::cuda {

using enum Definition::Kind;

bool is_attribute(const SourceToken& token) {
  return token.is_any_of({"alignas", "decltype", "noexcept", "__declspec"}) ||
         (token.text.starts_with("__") && token.text.ends_with("__"));
}

SourceCode::SourceCode(const KernelSource& source) : SourceTokens(source) {
  pair_brackets(0);
  follow_directives();
  pair_brackets(0);
  for (TokenId id = 0; id < size(); ++id) {
    const SourceToken& token = (*this)[id];
    if (token.is_name()) names_[token.text].push_back(id);
    if (has_looked_enough(0)) continue;
    if (token.is_name() && token.is_active) add_definition(id);
    if (token == "{" && token.is_active && token.directive == kNoToken) add_function(id);
  }
}

// Where a condition cannot be decided, as one on `__CUDA_ARCH__`, all its branches stay active.
void SourceCode::follow_directives() {
  struct Conditional {
    bool is_active = true;
    bool is_settled = false;  ///< no later branch can be active
  };
  std::vector<Conditional> open{{}};
  for (TokenId id = 0; id < size() && !has_looked_enough(0); ++id) {
    const SourceToken& word = (*this)[(*this)[id].directive == id ? id + 1 : kNoToken];
    if (word.is_any_of({"if", "ifdef", "ifndef"})) open.push_back({.is_settled = !open.back().is_active});
    if (word.is_any_of({"if", "ifdef", "ifndef", "elif", "else"}) && open.size() > 1) {
      const std::optional<bool> holds = open.back().is_settled ? false : condition_at(id);
      open.back() = {holds.value_or(true), open.back().is_settled || holds.value_or(false)};
    }
    if (word == "endif" && open.size() > 1) open.pop_back();
    if (!open.back().is_active) {
      deactivate(id);
    } else if (word == "define") {
      add_macro(id);
    } else if (word == "undef") {
      auto [first, macro] = definitions_.equal_range((*this)[id + 2].text);
      while (macro != first && (--macro)->second.scope.end == kNoToken) macro->second.scope.end = id;
    }
  }
}

std::optional<bool> SourceCode::condition_at(TokenId hash) const {
  const SourceToken& word = (*this)[hash + 1];
  if (word == "else") return true;
  const Values values(*this);
  const auto value =
      word.is_any_of({"if", "elif"}) ? values.of({hash + 2, after(hash)}) : values.is_defined(hash + 2);
  return value ? std::optional((*value != 0) != (word == "ifndef")) : std::nullopt;
}

void SourceCode::add_macro(TokenId hash) {
  const TokenId name = hash + 2;
  if (name >= after(hash)) return;
  const bool has_parameters =
      (*this)[name + 1] == "(" && (*this)[name].text.end() == (*this)[name + 1].text.begin();
  definitions_.insert({(*this)[name].text,
                       {has_parameters ? kMacroWithParameters : kMacro,
                        name,
                        {has_parameters ? after(name + 1) : name + 1, after(hash)},
                        {name, kNoToken}}});
}

void SourceCode::add_definition(TokenId name) {
  const SourceToken& before = (*this)[name - 1];
  const SourceToken& next = (*this)[name + 1];
  if (!next.is_any_of({"=", ";", "["}) || before.is_any_of({"else", "do", ".", "->", "::", "(", ")"})) return;
  const TokenId start = statement_start(name);
  Definition definition{kVariable, name, {name + 2, name + 2}, scope_from(name)};
  if ((*this)[start] == "typedef" && (*this)[start].parent == (*this)[name].parent) {
    definition.kind = kType;
    definition.value = {start, expression_end(name)};
  } else if (next == "=") {
    definition.value.end = expression_end(name + 2);
    const TokenId brace = (*this)[name].parent;
    const bool is_enumerator = (*this)[brace] == "{" && before.is_any_of({"{", ","}) &&
                               holds({statement_start(brace), brace}, "enum");
    const bool has_type =
        start != name && (*this)[start].is_name() &&
        ((*this)[start + 1].is_name() || (*this)[start + 1].is_any_of({"*", "&", "::", "<"}));
    if (!is_enumerator && !has_type) return;
    if (is_enumerator) definition.scope.end = scope_from(brace).end;
    if (is_enumerator || holds({start, name}, "const") || holds({start, name}, "constexpr"))
      definition.kind = kConstant;
    if (before == "using") definition.kind = kType;
  } else {
    return;
  }
  definitions_.emplace((*this)[name].text, definition);
}

void SourceCode::add_function(TokenId brace) {
  if (!functions_.empty() && functions_.back().body.contains(brace)) return;
  const TokenId begin = statement_start(brace);
  for (TokenId at = begin; at < brace && (*this)[at] != "="; at = after(at)) {
    const TokenId next = after_angles(at + 1);
    if ((*this)[at].is_name() && (*this)[next] == "(" && !is_attribute((*this)[at]) &&
        (*this)[at] != "template") {
      // A macro that stands for attributes is followed by more of the head.
      if ((*this)[after(next)].is_name() && definition_of(at) != nullptr) continue;
      return functions_.push_back({begin, at, inside(next), inside(brace)});
    }
    if (next != at + 1) at = next - 1;
  }
}

TokenRange SourceCode::bind_templates(std::string name) {
  const TokenRange shown = append(std::move(name));
  bind_templates_in(shown, true);
  return shown;
}

void SourceCode::bind_open_templates(TokenRange type) { bind_templates_in(type, false); }

void SourceCode::bind_templates_in(TokenRange text, bool replaces) {
  const std::uint64_t start = looks();
  for (TokenId at = text.begin; at < text.end; ++at) {
    if (after_angles(at + 1) == at + 1) continue;
    for (const TokenId namesake : tokens_named((*this)[at].text)) {
      if (!has_looked_enough(start)) bind_template(namesake, at + 1, replaces);
    }
  }
}

void SourceCode::bind_template(TokenId name, TokenId arguments, bool replaces) {
  const TokenId head = statement_start(name);
  if ((*this)[head] != "template" || after_angles(head + 1) > name) return;
  const std::vector<TokenRange> parameters = split({head + 2, after_angles(head + 1) - 1}, {","});
  const std::vector<TokenRange> values = split({arguments + 1, after_angles(arguments) - 1}, {","});
  for (std::size_t i = 0; i < std::min(parameters.size(), values.size()); ++i) {
    const TokenId parameter = split(parameters[i], {"="}).front().end - 1;
    const bool is_type = (*this)[parameters[i].begin].is_any_of({"class", "typename"});
    if (replaces || definition_of(parameter) == nullptr)
      bound_[(*this)[parameter].text] = {is_type ? kType : kConstant, values[i].begin, values[i]};
  }
}

std::pair<SourceCode::Entry, SourceCode::Entry> SourceCode::definitions_named(std::string_view name) const {
  const auto [first, end] = definitions_.equal_range(name);
  count_looks(std::distance(first, end));
  return {first, end};
}

// A macro goes first, then the innermost definition. A member or a name in a macro is also found out of its
// scope, if no other has that name.
const Definition* SourceCode::definition_of(TokenId use) const {
  if ((*this)[use - 1].is_any_of({".", "->"})) return nullptr;
  const auto [first, end] = definitions_named((*this)[use].text);
  const Definition* found = nullptr;
  for (auto entry = first; entry != end; ++entry) {
    const Definition& definition = entry->second;
    if (definition.scope.contains(use) && (found == nullptr || !found->is_macro() || definition.is_macro()))
      found = &definition;
  }
  const auto bound = bound_.find((*this)[use].text);
  if (bound != bound_.end() &&
      (found == nullptr || (function_around(found->name) == nullptr && !found->is_macro())))
    return &bound->second;
  const bool reaches_far =
      (*this)[use - 1] == "::" || macro_around(use) != nullptr ||
      (first != end && function_around(first->second.name) == nullptr && !first->second.is_macro());
  return found == nullptr && reaches_far && std::distance(first, end) == 1 ? &first->second : found;
}

const std::vector<TokenId>& SourceCode::tokens_named(std::string_view name) const {
  static const std::vector<TokenId> kNone;
  const auto found = names_.find(name);
  return found == names_.end() ? kNone : found->second;
}

std::vector<TokenId> SourceCode::uses_of(const Definition& definition) const {
  std::vector<TokenId> uses = tokens_named((*this)[definition.name].text);
  std::erase_if(uses, [&](TokenId id) { return id == definition.name || definition_of(id) != &definition; });
  return uses;
}

bool SourceCode::mentions(TokenRange range, std::string_view word) const {
  for (TokenId id = range.begin; id < range.end; ++id) {
    const Definition* const macro = definition_of(id);
    if ((*this)[id] == word || (macro != nullptr && macro->is_macro() && holds(macro->value, word)))
      return true;
  }
  return false;
}

const SourceFunction* SourceCode::function_around(TokenId id) const {
  const auto next = std::ranges::upper_bound(functions_, id, {}, &SourceFunction::begin);
  return next != functions_.begin() && id <= next[-1].body.end ? &next[-1] : nullptr;
}

const Definition* SourceCode::macro_around(TokenId id) const {
  const TokenId name = (*this)[id].directive + 2;
  for (auto [entry, end] = definitions_named((*this)[name].text); entry != end; ++entry) {
    if (entry->second.name == name && entry->second.value.contains(id)) return &entry->second;
  }
  return nullptr;
}

TokenId SourceCode::statement_start(TokenId id) const {
  const SourceToken& token = (*this)[id];
  const Definition* const macro = macro_around(id);
  const bool is_listed = (*this)[token.parent] == "(" && (*this)[token.parent - 1] != "for";
  constexpr TokenId kLongestStatement = 1000;
  const TokenId farthest = macro != nullptr ? macro->value.begin : id - std::min(id, kLongestStatement);
  for (; id - 1 != token.parent && id > farthest; id = start_of(id - 1)) {
    const SourceToken& before = (*this)[id - 1];
    if (before.text.empty() || before.directive != token.directive || before.file != token.file ||
        before.is_any_of({";", "{", "}"}) || (is_listed && before == ",") ||
        (before == ":" && (*this)[id - 2].is_any_of({"public", "protected", "private"})))
      break;
    // The use of a macro may end a statement of its own, such as a `_Pragma`.
    const TokenId called = before == ")" ? before.partner - 1 : kNoToken;
    if ((*this)[called].is_name() && !is_attribute((*this)[called]) && (*this)[id].is_name() &&
        ((*this)[id].line != before.line || (*this)[called].is_any_of({"if", "for", "while"})))
      break;
  }
  return id;
}

TokenId SourceCode::expression_end(TokenId id) const {
  const TokenId directive = (*this)[id].directive;
  while (id < size() && (*this)[id].directive == directive &&
         !(*this)[id].is_any_of({";", ",", ")", "]", "}"})) {
    const TokenId past = (*this)[id - 1].is_name() ? after_angles(id) : id;
    id = past != id && (*this)[past].is_any_of({"(", "::", ";", "{"}) ? past : after(id);
  }
  return id;
}

TokenRange SourceCode::scope_from(TokenId id) const {
  TokenId brace = (*this)[id].parent;
  while (brace != kNoToken && (*this)[brace] != "{") brace = (*this)[brace].parent;
  if (brace != kNoToken) return {id, after(brace)};
  return {id, (*this)[id].directive != kNoToken ? after((*this)[id].directive) : kNoToken};
}

}  // namespace smemsim::cuda
