#include "src/advise/edit/constants.h"

#include <algorithm>

namespace smemsim::advise {
namespace {

using enum Definition::Kind;

constexpr unsigned kDeepest = 4;

class ConstantFinder {
 public:
  ConstantFinder(const SourceCode& code, std::span<const Pitch> pitches, std::span<const TokenRange> sizes)
      : code_(code), terms_(code), pitches_(pitches), sizes_(sizes) {}

  /// The innermost that will do, so `SKEW` before `PITCH = 64 + SKEW`.
  const Definition* find(TokenRange text, const Pitch& pitch, unsigned depth = 0) const {
    std::vector<TokenRange> terms = terms_.terms_of(text);
    std::ranges::reverse(terms);
    for (const TokenRange term : terms) {
      const Definition* const constant = terms_.named_by(term);
      if (constant == nullptr || depth > kDeepest || code_.file_of(constant->name).path.empty() ||
          (constant->kind != kMacro && constant->kind != kConstant))
        continue;
      if (const Definition* const inner = find(constant->value, pitch, depth + 1)) return inner;
      const bool is_pad = terms_.of(term).value_or(INT32_MAX) * 2 < terms_.of(pitch.text).value_or(0);
      // A constant that is all of an extent is the number of columns, unless something multiplies by it.
      const bool is_length = depth == 0 && terms.size() == 1 &&
                             terms_.terms_of(constant->value).size() == 1 &&
                             pitch.role == Pitch::Role::kExtent;
      if (!is_length && terms_.growth_of(pitch.text, {{constant, 1}}) == 1 &&
          changed_constant(code_, *constant, pitch.change) && serves_only_layout(*constant, is_pad, 0))
        return constant;
    }
    return nullptr;
  }

 private:
  /// The host may use a pad freely. A pitch may also be that of its own arrays.
  bool serves_only_layout(const Definition& constant, bool is_pad, unsigned depth) const {
    return depth <= kDeepest && std::ranges::all_of(code_.uses_of(constant), [&](TokenId use) {
             const auto holds_use = [&](TokenRange text) { return text.contains(use); };
             if (std::ranges::any_of(pitches_, holds_use, &Pitch::text)) return true;
             // One that a size holds twice also counts rows.
             if (const auto size = std::ranges::find_if(sizes_, holds_use); size != sizes_.end())
               return is_pad || !code_.holds({use + 1, size->end}, code_[use].text);
             if (code_[code_[use].directive + 1].is_any_of({"ifndef", "ifdef", "define"}) &&
                 use == code_[use].directive + 2)
               return true;
             TokenId outermost = use;
             while (code_[code_[outermost].parent] == "(") outermost = code_[outermost].parent;
             const TokenRange statement{code_.statement_start(outermost), code_.expression_end(outermost)};
             if (code_[statement.begin] == "static_assert") return true;
             const cuda::SourceFunction* const function = code_.function_around(use);
             if (is_pad && function != nullptr && !runs_on_device(*function)) return true;
             const Definition* const user = definition_around(use, statement);
             return user != nullptr && serves_only_layout(*user, is_pad, depth + 1);
           });
  }

  bool runs_on_device(const cuda::SourceFunction& function) const {
    const TokenRange head{function.begin, function.name};
    return code_.mentions(head, "__global__") || code_.mentions(head, "__device__");
  }

  const Definition* definition_around(TokenId use, TokenRange statement) const {
    for (TokenId name = statement.begin; name < use; ++name) {
      const Definition* const definition = code_.definition_of(name);
      if (definition != nullptr && definition->name == name && definition->value.contains(use))
        return definition;
    }
    return code_.macro_around(use);
  }

  const SourceCode& code_;
  Terms terms_;
  std::span<const Pitch> pitches_;
  std::span<const TokenRange> sizes_;
};

}  // namespace

std::optional<std::string> changed_constant(const SourceCode& code, const Definition& constant,
                                            std::int64_t by) {
  const Terms terms(code);
  const TokenRange value = constant.value;
  if (value.size() == 1 && code[value.begin].is_number()) {
    const std::int64_t number = terms.of(value).value_or(INT32_MIN) + by;
    const std::string_view text = code[value.begin].text;
    return number < 0
               ? std::nullopt
               : std::optional(std::to_string(number).append(text.substr(text.find_last_not_of("uUlL") + 1)));
  }
  const std::optional<std::string> text = terms.changed(value, by);
  return text && constant.is_macro() && code.without_parentheses(value) == value ? '(' + *text + ')' : text;
}

// A constant that would overshoot in another pitch is of no use.
Terms::Changes constants_for(const SourceCode& code, std::span<const Pitch> pitches,
                             std::span<const TokenRange> sizes) {
  const Terms terms(code);
  const ConstantFinder finder(code, pitches, sizes);
  Terms::Changes changes;
  for (const Pitch& pitch : pitches) {
    const Definition* const constant =
        terms.growth_of(pitch.text, changes) == 0 ? finder.find(pitch.text, pitch) : nullptr;
    if (constant == nullptr) continue;
    changes[constant] = pitch.change;
    const auto agrees = [&](const Pitch& other) {
      const std::int64_t growth = terms.growth_of(other.text, changes);
      return growth == 0 || growth == other.change;
    };
    if (!std::ranges::all_of(pitches, agrees)) changes.erase(constant);
  }
  return changes;
}

}  // namespace smemsim::advise
