#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "src/frontend/cuda/source/tokens.h"

namespace smemsim::cuda {

/// A name that stands for some tokens.
struct Definition {
  enum class Kind : std::uint8_t { kMacro, kMacroWithParameters, kConstant, kVariable, kType };

  Kind kind = Kind::kMacro;
  TokenId name = kNoToken;
  TokenRange value{};  ///< of a typedef, its whole declaration
  TokenRange scope{};

  bool is_macro() const { return kind <= Kind::kMacroWithParameters; }
};

struct SourceFunction {
  TokenId begin = kNoToken;  ///< with its template's head
  TokenId name = kNoToken;
  TokenRange parameters{};
  TokenRange body{};
};

/// What the names in CUDA source stand for, as far as its tokens tell. This is no C++ parser and can be
/// wrong, so nothing may rest on it that a compiler or a run does not confirm.
class SourceCode : public SourceTokens {
 public:
  explicit SourceCode(const KernelSource& source);

  /// Gives the templates' parameters the arguments that a name such as `flip<64>` shows, in place of those
  /// of earlier names. Returns its tokens.
  TokenRange bind_templates(std::string name);
  /// Likewise for a type in the source, but only the parameters whose names mean nothing so far.
  void bind_open_templates(TokenRange type);

  /// Of the name at this token; null if none is known.
  const Definition* definition_of(TokenId use) const;
  /// All tokens with this text, inactive ones too.
  const std::vector<TokenId>& tokens_named(std::string_view name) const;
  std::vector<TokenId> uses_of(const Definition& definition) const;
  /// Whether the range holds the word, or a macro whose text does.
  bool mentions(TokenRange range, std::string_view word) const;

  const std::vector<SourceFunction>& functions() const { return functions_; }
  /// Null outside all functions. A lambda belongs to the function around it.
  const SourceFunction* function_around(TokenId id) const;
  /// The macro in whose text this token stands, or null.
  const Definition* macro_around(TokenId id) const;
  /// The first token of the statement, or of the parameter, that holds this one.
  TokenId statement_start(TokenId id) const;
  /// The first `;` or `,` from here on, or else the end of the brackets or the directive.
  TokenId expression_end(TokenId id) const;
  /// From this token to the end of the braces or the directive around it.
  TokenRange scope_from(TokenId id) const;

 private:
  using Entry = std::multimap<std::string_view, Definition>::const_iterator;

  std::pair<Entry, Entry> definitions_named(std::string_view name) const;
  void follow_directives();
  std::optional<bool> condition_at(TokenId hash) const;
  void add_macro(TokenId hash);
  void add_definition(TokenId name);
  void add_function(TokenId brace);
  void bind_templates_in(TokenRange text, bool replaces);
  void bind_template(TokenId name, TokenId arguments, bool replaces);

  std::unordered_map<std::string_view, std::vector<TokenId>> names_;
  std::multimap<std::string_view, Definition> definitions_;
  std::map<std::string_view, Definition> bound_;
  std::vector<SourceFunction> functions_;
};

/// Such as `__align__`, which take parentheses and name no function.
bool is_attribute(const SourceToken& token);

}  // namespace smemsim::cuda
