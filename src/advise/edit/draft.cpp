#include "src/advise/edit/draft.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/support/text.h"

namespace smemsim::advise {

bool TileChange::covers(const Use& use) const {
  return region->use == 0 || use.places.empty() ||
         std::ranges::any_of(region->places(), [&](std::size_t place) { return use.places.contains(place); });
}

bool TileChange::covers(const View& view) const {
  const auto is_own = [&](const Use& use) { return covers(use); };
  return std::ranges::all_of(view.uses, is_own) || std::ranges::any_of(view.uses, [&](const Use& use) {
           return is_own(use) && !use.places.empty() && (!use.is_flat || view.extents.size() == 1);
         });
}

// New lines end as the file's first does.
void Draft::put(TokenId near, std::string_view old, std::string text) {
  const auto& [path, contents] = code_.file_of(near);
  if (path.empty()) throw NotEditable("a size that would have to change is set outside the source");
  const std::size_t first_break = contents.find('\n');
  const bool has_returns =
      first_break != contents.npos && first_break != 0 && contents[first_break - 1] == '\r';
  for (std::size_t at = 0; old.empty() && has_returns && (at = text.find('\n', at)) != text.npos; at += 2)
    text.insert(at, 1, '\r');
  if (!rewrite_.replace(path, contents, old, std::move(text)))
    throw NotEditable(to_string(code_.place_of(near)) + " would have to change in two ways");
}

std::string_view Draft::lead_of(TokenId id) const {
  const std::string_view before(code_.file_of(id).text.data(), code_[id].text.data());
  return before.substr(before.rfind('\n') + 1);
}

void Draft::replace(TokenRange old, const std::string& text) {
  if (code_.text_of(old).empty())
    throw NotEditable("a size or a subscript that would have to change is not written out");
  put(old.begin, code_.text_of(old), text);
  places_.push_back(old.begin);
}

bool Draft::guard(TokenRange text, const std::string& condition) {
  if (text.size() <= 1 && !code_[text.begin].is_name()) return true;
  const cuda::SourceFunction* const function = code_.function_around(text.begin);
  if (function != nullptr && !function->body.contains(text.begin)) return false;
  TokenId end = outermost_bracket(code_, text.begin);
  const TokenId start = code_.statement_start(end);
  while (code_[end = code_.expression_end(end)] == ",") ++end;
  if (code_[end] != ";" || code_[end + 1] == "else" || !code_[end].is_active) return false;
  const std::string_view lead = lead_of(start);
  const std::string gap = code_[end + 1].line == code_[end].line || code_[end].directive != kNoToken
                              ? " "
                              : '\n' + std::string(lead.substr(0, lead.find_first_not_of(" \t")));
  // A comment that follows stays on its line.
  const std::string_view after(code_[end].text.end(),
                               code_.file_of(end).text.data() + code_.file_of(end).text.size());
  const std::string_view rest = after.substr(0, after.find_first_of("\r\n"));
  put(end, after.substr(gap != " " && trim(rest).starts_with("//") ? rest.size() : 0, 0),
      fmt::format("{}static_assert({}, \"this layout needs such a size\");", gap, condition));
  return true;
}

bool Draft::spells_row(const TileChange& change, TokenRange text) {
  const Terms terms(code_);
  return std::ranges::any_of(rows_[&change].spellings,
                             [&](TokenRange row) { return terms.roots_of(row) == terms.roots_of(text); });
}

void Draft::fix_row(const TileChange& change, RowNeed need) {
  rows_[&change].need = std::max(rows_[&change].need, need);
}

void Draft::guard_rows(std::span<const TileChange> changes, const Terms::Changes& constants) {
  const Terms terms(code_);
  for (const TileChange& change : changes) {
    Row& row = rows_[&change];
    std::erase_if(row.spellings, [&](TokenRange text) { return !terms.of(text); });
    std::ranges::sort(row.spellings, {}, &TokenRange::begin);
    for (const TokenRange text : row.spellings) {
      if (terms.roots_of(text) != terms.roots_of(row.spellings.front())) row.need = RowNeed::kSame;
    }
    std::set<std::set<const Definition*>> guarded;
    guarded.emplace();
    for (const TokenRange text : row.spellings) {
      const std::set<const Definition*> roots = terms.roots_of(text);
      if (row.need == RowNeed::kNone || guarded.contains(roots)) continue;
      const std::int64_t length = terms.of(text).value_or(0) + terms.growth_of(text, constants);
      if (guard(text, fmt::format("{} {} {}", terms.operand(text),
                                  row.need == RowNeed::kSame ? "==" : ">=", length)))
        guarded.insert(roots);
    }
  }
}

std::string Draft::index_function(const std::string& tile, const std::string& value, TokenId use) {
  Function& function = functions_[value];
  const auto is_taken = [&](const std::string& name) {
    return !code_.tokens_named(name).empty() ||
           std::ranges::any_of(functions_, [&](const auto& other) { return other.second.name == name; });
  };
  for (unsigned number = 1; function.name.empty(); ++number) {
    const std::string name = number == 1 ? tile + "_index" : fmt::format("{}_index{}", tile, number);
    if (!is_taken(name)) function = {name, tile};
  }
  // It stands outside all classes and namespaces, so that each later use can call it.
  const cuda::SourceFunction* const around = code_.function_around(use);
  TokenId before = around != nullptr ? around->begin : std::min(code_[use].directive, use);
  while (code_[before].parent != kNoToken) before = code_.statement_start(code_[before].parent);
  if (code_[use].is_active) function.before = std::min(function.before, before);
  return function.name;
}

// A function goes above the comment of the one that it precedes.
Rewrite Draft::finish() {
  for (const auto& [value, function] : functions_) {
    if (function.before == kNoToken)
      throw NotEditable("there is no place for a function that gives the new index");
    const std::string_view lead = lead_of(function.before);
    const bool starts_line = trim(lead).empty();
    std::string_view above(code_.file_of(function.before).text.data(),
                           starts_line ? lead.begin() : lead.end());
    while (starts_line && !above.empty()) {
      const std::size_t line = above.substr(0, above.size() - 1).rfind('\n') + 1;
      if (!trim(above.substr(line)).starts_with("//")) break;
      above = above.substr(0, line);
    }
    put(function.before, above.substr(above.size()),
        fmt::format("// Spreads the accesses to {} over the banks.\n"
                    "static __device__ inline unsigned {}(unsigned i) {{ return {}; }}\n\n",
                    function.tile, function.name, value));
  }
  return rewrite_;
}

}  // namespace smemsim::advise
