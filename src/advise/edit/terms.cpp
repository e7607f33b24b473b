#include "src/advise/edit/terms.h"

#include <fmt/format.h>

#include <algorithm>

namespace smemsim::advise {
namespace {

/// Of definitions within definitions.
constexpr unsigned kDeepest = 6;

bool has_looser_operator(const SourceCode& code, TokenRange text) {
  return code.split(text, {"?", "<<", ">>", "&", "|", "^", "<", ">", "==", "!=", "&&", "||", "="}).size() > 1;
}

}  // namespace

std::vector<TokenRange> Terms::terms_of(TokenRange sum) const {
  sum = code_.without_parentheses(sum);
  return has_looser_operator(code_, sum) ? std::vector{sum} : code_.split(sum, {"+", "-"});
}

// In `t / 8 * P`, the division comes first.
std::vector<TokenRange> Terms::factors_of(TokenRange term) const {
  if (has_looser_operator(code_, term)) return {term};
  const TokenId divisor = code_.split(term, {"/", "%"}).back().begin;
  std::vector<TokenRange> factors = code_.split({divisor, term.end}, {"*"});
  factors.front().begin = term.begin;
  return factors;
}

const Definition* Terms::named_by(TokenRange text) const {
  text = code_.without_parentheses(text);
  const bool is_one_name =
      text.size() == 1 || (code_[text.end - 2] == "::" && operand(text) == code_.text_of(text));
  return is_one_name ? code_.definition_of(text.end - 1) : nullptr;
}

void Terms::for_each_product(TokenRange index, const std::function<bool(const Product&)>& visit,
                             const Product& around, unsigned depth) const {
  if (depth > kDeepest) return;
  for (const TokenRange term : terms_of(index)) {
    Product product{factors_of(code_.without_parentheses(term)), around.step, around.within};
    std::vector<TokenRange> variables;
    for (const TokenRange factor : product.factors) {
      if (!of(factor)) variables.push_back(factor);
      product.step = std::min<std::int64_t>(product.step * std::abs(of(factor).value_or(1)), INT32_MAX);
    }
    const TokenRange inner = code_.without_parentheses(term);
    if (inner != term && terms_of(inner).size() > 1) {
      for_each_product(inner, visit, around, depth + 1);
      continue;
    }
    if (product.step == 0 || !visit(product) || variables.size() != 1) continue;
    const TokenRange rest = variables.front();
    const bool is_call = code_[rest.begin + 1] == "(" && code_.after(rest.begin + 1) == rest.end;
    const Definition* const definition = is_call ? code_.definition_of(rest.begin) : named_by(rest);
    if (definition == nullptr) {
      if (code_.without_parentheses(rest) != rest) for_each_product(rest, visit, product, depth + 1);
      continue;
    }
    if (is_call) visit({code_.split(code_.inside(rest.begin + 1), {","}), 0, product.within});
    product.within.push_back(definition);
    for_each_product(definition->value, visit, product, depth + 1);
  }
}

std::set<const Definition*> Terms::roots_of(TokenRange text, unsigned depth) const {
  std::set<const Definition*> roots;
  for (TokenId at = text.begin; at < text.end && depth <= kDeepest; ++at) {
    const Definition* const definition = code_.definition_of(at);
    if (definition == nullptr || definition->kind == Definition::Kind::kType) continue;
    std::set<const Definition*> deeper = roots_of(definition->value, depth + 1);
    if (deeper.empty()) roots.insert(definition);
    roots.merge(deeper);
  }
  return roots;
}

bool Terms::is_reassigned(const Definition& variable) const {
  return std::ranges::any_of(code_.uses_of(variable), [&](TokenId use) {
    return has_side_effects({use + 1, use + 2}) || code_[use - 1].is_any_of({"++", "--"});
  });
}

bool Terms::is_multiple(TokenRange text, std::int64_t of, unsigned depth) const {
  if (const Value value = Values::of(text); value || of == 1) return value.value_or(0) % of == 0;
  if (depth > kDeepest) return false;
  if (const Definition* const definition = named_by(text))
    return !is_reassigned(*definition) && is_multiple(definition->value, of, depth + 1);
  const auto is_one = [&](TokenRange part) { return part != text && is_multiple(part, of, depth + 1); };
  const std::vector<TokenRange> terms = terms_of(text);
  return terms.size() > 1 ? std::ranges::all_of(terms, is_one)
                          : std::ranges::any_of(factors_of(terms.front()), is_one);
}

bool Terms::has_side_effects(TokenRange text) const {
  for (TokenId id = text.begin; id < text.end; ++id) {
    if (code_[id].is_any_of({"++", "--", "=", "+=", "-=", "*=", "/=", "^=", "|=", "&=", "<<=", ">>="}))
      return true;
  }
  return false;
}

// In a macro, a single name may stand for a whole expression.
std::string Terms::operand(TokenRange text) const {
  bool is_plain =
      code_[text.begin].directive == kNoToken || code_[text.begin].is_number() || code_[text.begin] == "(";
  for (TokenId id = text.begin; id < text.end; id = code_.after(id))
    is_plain &=
        code_[id].is_name() || code_[id].is_number() || code_[id].is_any_of({".", "->", "::", "(", "["});
  return fmt::format(is_plain ? fmt::runtime("{}") : fmt::runtime("({})"), code_.text_of(text));
}

std::optional<std::string> Terms::changed(TokenRange text, std::int64_t by) const {
  if (const TokenRange inner = code_.without_parentheses(text); inner != text) {
    const std::optional<std::string> within = changed(inner, by);
    return within ? std::optional('(' + *within + ')') : std::nullopt;
  }
  const TokenRange last = terms_of(text).back();
  const Value added = code_[last.begin - 1] == "+" && last != text ? of(last) : Value();
  if (added && *added + by >= 0 && (by < 0 || (last.size() == 1 && code_[last.begin].is_number()))) {
    const std::string_view rest = code_.text_of({text.begin, last.begin - 1});
    return *added + by == 0 ? std::string(rest) : fmt::format("{} + {}", rest, *added + by);
  }
  if (by < 0 && text.size() == 1 && code_[text.begin].is_number() && of(text) >= -by)
    return std::to_string(*of(text) + by);
  if (by < 0) return std::nullopt;
  return fmt::format("{} + {}", has_looser_operator(code_, text) ? operand(text) : code_.text_of(text), by);
}

std::string Terms::as_factor(TokenRange old, const std::string& text) const {
  return code_.without_parentheses(old) == old && text.find(' ') != text.npos ? '(' + text + ')' : text;
}

Terms::Value Terms::loop_bound(TokenRange text) const {
  const Definition* const counter = named_by(text);
  const TokenId head = counter == nullptr ? kNoToken : code_[counter->name].parent;
  if (code_[head - 1] != "for" || of(counter->value) != 0) return {};
  const TokenId test = counter->value.end + 1;
  const TokenId step = code_.expression_end(test) + 1;
  const bool counts = code_[test] == code_[counter->name].text && code_[test + 1] == "<" &&
                      code_.holds({step, code_.after(head)}, "++");
  return counts ? of({test + 2, step - 1}) : Value();
}

std::string Terms::along_vectors(TokenRange index, unsigned vector,
                                 const std::function<std::string(const std::string&)>& map) const {
  std::string start;
  std::string rest;
  std::vector<TokenRange> terms = terms_of(index);
  for (const TokenRange term : terms) {
    if (term.begin > terms.front().begin && code_[term.begin - 1] == "-") return map(operand(index));
    std::string whole(code_.text_of(term));
    if (!is_multiple(term, vector)) {
      const Value bound = loop_bound(term);
      if (!rest.empty() || (!bound && of(term) != of(term).value_or(0) % vector)) return map(operand(index));
      const bool is_short = bound.value_or(0) <= vector;
      rest = is_short ? whole : fmt::format("{} % {}", whole, vector);
      whole = is_short ? "" : fmt::format("{0} / {1} * {1}", whole, vector);
    }
    start += (start.empty() || whole.empty() ? "" : " + ") + whole;
  }
  if (rest.empty()) return map(operand(index));
  const std::string mapped = map(start.empty()                   ? "0"
                                 : start.find(' ') == start.npos ? start
                                                                 : '(' + start + ')');
  return fmt::format(mapped.find(" ^ ") == mapped.npos ? fmt::runtime("{} + {}") : fmt::runtime("({}) + {}"),
                     mapped, rest);
}

}  // namespace smemsim::advise
