#include "src/frontend/cuda/source/values.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "src/frontend/cuda/source/declarator.h"

namespace smemsim::cuda {
namespace {

using Value = Values::Value;

/// Ends definitions that name themselves, or that double in length at each step.
constexpr unsigned kMostOperands = 500;
/// No size in a kernel comes near it, and no product of two such numbers overflows.
constexpr std::int64_t kLargestValue = std::int64_t{1} << 31;

/// 0 for what is no binary operator.
int precedence_of(const SourceToken& token) {
  constexpr std::array<std::pair<std::string_view, int>, 18> kLevels{{{"||", 1},
                                                                      {"&&", 2},
                                                                      {"|", 3},
                                                                      {"^", 4},
                                                                      {"&", 5},
                                                                      {"==", 6},
                                                                      {"!=", 6},
                                                                      {"<", 7},
                                                                      {">", 7},
                                                                      {"<=", 7},
                                                                      {">=", 7},
                                                                      {"<<", 8},
                                                                      {">>", 8},
                                                                      {"+", 9},
                                                                      {"-", 9},
                                                                      {"*", 10},
                                                                      {"/", 10},
                                                                      {"%", 10}}};
  const auto* const level = std::ranges::find(kLevels, token.text, [](auto entry) { return entry.first; });
  return level == kLevels.end() ? 0 : level->second;
}

Value compute(std::string_view op, std::int64_t a, std::int64_t b) {
  if (op == "<<" || op == ">>") return b < 0 || b > 31 ? Value() : op == "<<" ? a << b : a >> b;
  if (op == "/" || op == "%") return b == 0 ? Value() : op == "/" ? a / b : a % b;
  const std::array<std::pair<std::string_view, std::int64_t>, 14> results{{{"||", a != 0 || b != 0},
                                                                           {"&&", a != 0 && b != 0},
                                                                           {"|", a | b},
                                                                           {"^", a ^ b},
                                                                           {"&", a & b},
                                                                           {"==", a == b},
                                                                           {"!=", a != b},
                                                                           {"<", a < b},
                                                                           {">", a > b},
                                                                           {"<=", a <= b},
                                                                           {">=", a >= b},
                                                                           {"+", a + b},
                                                                           {"-", a - b},
                                                                           {"*", a * b}}};
  return std::ranges::find(results, op, [](auto entry) { return entry.first; })->second;
}

Value number_in(std::string text) {
  std::erase(text, '\'');
  text.erase(text.find_last_not_of("uUlL") + 1);
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data() + (is_hex ? 2 : 0), text.data() + text.size(), number,
                                            is_hex                  ? 16
                                            : text.starts_with('0') ? 8
                                                                    : 10);
  return error == std::errc() && end == text.data() + text.size() ? Value(number) : Value();
}

class Evaluation {
 public:
  /// With `changes`, it also looks into variables, and takes what it cannot know for 1.
  Evaluation(const SourceCode& code, const Values::Changes* changes) : code_(code), changes_(changes) {}

  Value whole(TokenRange range) {
    const Value first = binary(range, 1);
    if (range.empty()) return first;
    const std::vector<TokenRange> branches = code_.split({range.begin + 1, range.end}, {":"});
    if (code_[range.begin] != "?" || branches.size() < 2 || !first) return unknown();
    return whole(*first != 0 ? branches.front() : TokenRange{branches[1].begin, range.end});
  }

 private:
  Value unknown() const { return changes_ != nullptr ? Value(1) : Value(); }

  /// Each of these takes what it has read off the front of `rest`.
  Value binary(TokenRange& rest, int least) {
    Value left = operand(rest);
    while (!rest.empty() && precedence_of(code_[rest.begin]) >= least) {
      const SourceToken& op = code_[rest.begin++];
      const Value right = binary(rest, precedence_of(op) + 1);
      left = left && right ? compute(op.text, *left, *right) : Value();
      if (left && std::abs(*left) > kLargestValue) left.reset();
    }
    return left;
  }

  Value operand(TokenRange& rest) {
    if (rest.empty() || ++operands_ > kMostOperands) {
      rest = {};
      return {};
    }
    const TokenId at = std::exchange(rest.begin, code_.after(rest.begin));
    const SourceToken& token = code_[at];
    if (token.is_any_of({"-", "+", "!", "~"})) {
      const Value value = operand(rest);
      if (!value || token == "+") return value;
      return token == "-" ? -*value : token == "~" ? ~*value : static_cast<std::int64_t>(*value == 0);
    }
    if (token.is_number()) {
      const Value number = number_in(std::string(token.text));
      return number && *number <= kLargestValue ? number : unknown();
    }
    if (token != "(") return token.is_name() ? named(at, rest) : unknown();
    const bool is_cast = !rest.empty() && bytes_of_type(code_, code_.inside(at)) != 0;
    return is_cast ? operand(rest) : whole(code_.inside(at));
  }

  Value named(TokenId name, TokenRange& rest) {
    const SourceToken& word = code_[name];
    const TokenId directive = word.directive;
    for (TokenId past = 0; code_[past = code_.after_angles(name + 1)] == "::" && past < rest.end;)
      name = past + 1;
    rest.begin = word == "static_cast" ? code_.after_angles(name + 1) : name + 1;
    if (word == "defined" && code_[rest.begin] != "(") return Values(code_).is_defined(rest.begin++);
    if (!rest.empty() && code_[rest.begin] == "(") {
      const TokenRange argument = code_.inside(std::exchange(rest.begin, code_.after(rest.begin)));
      if (word == "defined") return Values(code_).is_defined(argument.begin);
      if (word == "static_cast" || size_of_type(word.text) != 0) return whole(argument);
      if (code_[name].is_any_of({"max", "MAX"})) return larger_of(code_.split(argument, {","}));
      const std::uint32_t bytes = word == "sizeof" ? bytes_of_type(code_, argument) : 0;
      return bytes != 0 ? Value(bytes) : unknown();
    }
    if (!rest.empty() && code_[rest.begin].is_any_of({".", "->"})) {
      rest.begin += 2;
      return unknown();
    }
    if (word.is_any_of({"true", "false"})) return word == "true" ? 1 : 0;
    const Definition* const definition = code_.definition_of(name);
    if (definition != nullptr) return defined_by(*definition);
    return code_[directive + 1].is_any_of({"if", "elif"}) ? Values(code_).is_defined(name) : unknown();
  }

  Value larger_of(const std::vector<TokenRange>& arguments) {
    const Value first = whole(arguments.front());
    const Value second = whole(arguments.back());
    return first && second && arguments.size() == 2 ? std::max(first, second) : unknown();
  }

  Value defined_by(const Definition& definition) {
    using enum Definition::Kind;
    if (definition.kind != kMacro && definition.kind != kConstant &&
        (definition.kind != kVariable || changes_ == nullptr))
      return unknown();
    const Value value = whole(definition.value);
    if (changes_ == nullptr) return value;
    const auto change = changes_->find(&definition);
    return value.value_or(1) + (change == changes_->end() ? 0 : change->second);
  }

  const SourceCode& code_;
  const Values::Changes* changes_;
  unsigned operands_ = 0;
};

}  // namespace

Value Values::of(TokenRange range) const { return Evaluation(code_, nullptr).whole(range); }

std::int64_t Values::growth_of(TokenRange range, const Changes& changes) const {
  const Changes none;
  return Evaluation(code_, &changes).whole(range).value_or(0) -
         Evaluation(code_, &none).whole(range).value_or(0);
}

Value Values::is_defined(TokenId name) const {
  if (code_.definition_of(name) != nullptr) return 1;
  return code_[name].text.starts_with("__") || code_[name].text.starts_with("CUDA") ? Value() : Value(0);
}

}  // namespace smemsim::cuda
