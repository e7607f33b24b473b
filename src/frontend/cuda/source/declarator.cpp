#include "src/frontend/cuda/source/declarator.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "src/frontend/cuda/source/values.h"

namespace smemsim::cuda {
namespace {

/// Ends typedefs that name themselves.
constexpr unsigned kMostAliases = 8;

std::string demangled(std::string_view symbol) {
  const std::string mangled(symbol);
  const std::unique_ptr<char, decltype(&std::free)> whole(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr) : nullptr,
      &std::free);
  return whole ? whole.get() : mangled;
}

/// The tokens of a type that name it.
std::vector<TokenId> words_of_type(const SourceCode& code, TokenRange type) {
  std::vector<TokenId> words;
  for (TokenId at = type.begin; at < type.end; ++at) {
    const Definition* const macro = code.definition_of(at);
    const bool is_keyword = code[at].is_any_of({"extern", "static", "volatile", "const", "typedef",
                                                "typename", "struct", "union"}) ||
                            is_attribute(code[at]) ||
                            (macro != nullptr && macro->is_macro() &&
                             std::ranges::any_of(code.split(macro->value, {","}), [&](TokenRange text) {
                               return is_attribute(code[text.begin]);
                             }));
    if (is_keyword && code[at + 1] == "(") at = code.after(at + 1) - 1;
    if (!is_keyword) words.push_back(at);
  }
  return words;
}

/// Follows a type's other names to the type itself, and adds the extents that they have.
void resolve_type(const SourceCode& code, Declarator& declared) {
  for (unsigned step = 0; step < kMostAliases; ++step) {
    const std::vector<TokenId> words = words_of_type(code, declared.type);
    const Definition* const alias = words.empty() ? nullptr : code.definition_of(words.back());
    if (alias == nullptr || (alias->kind != Definition::Kind::kType && !alias->is_macro())) return;
    const bool is_typedef = code[alias->value.begin] == "typedef";
    declared.type = {alias->value.begin, is_typedef ? alias->name : alias->value.begin};
    while (!is_typedef && declared.type.end < alias->value.end && code[declared.type.end] != "[")
      declared.type.end = code.after(declared.type.end);
    for (TokenId at = declared.type.end + (is_typedef ? 1 : 0); code[at] == "[" && at < alias->value.end;
         at = code.after(at))
      declared.extents.push_back(code.inside(at));
  }
}

/// The opening brace of the structure or union that a type names.
TokenId body_of_type(const SourceCode& code, TokenRange type) {
  if (code[type.end - 1] == "}") return code.start_of(type.end - 1);
  std::vector<TokenId> words = words_of_type(code, type);
  words.erase(std::ranges::find_if(words, [&](TokenId id) { return code[id] == "<"; }), words.end());
  for (const TokenId name : code.tokens_named(words.empty() ? "" : code[words.back()].text)) {
    if (code[name + 1] == "{" && code[name].is_active) return name + 1;
  }
  return kNoToken;
}

std::uint32_t alignment_in(const SourceCode& code, TokenRange declaration) {
  for (TokenId at = declaration.begin; at < declaration.end; ++at) {
    if (code[at].is_any_of({"alignas", "__align__", "aligned"}))
      return Values(code).of(code.inside(at + 1)).value_or(1);
  }
  return 1;
}

/// Skips the labels such as `public:` and the functions that a class defines here.
TokenId next_member(const SourceCode& code, TokenId start) {
  bool is_function = false;
  for (TokenId at = start; !code[at].is_any_of({";", "}", ""}); at = code.after(at)) {
    is_function |= code[at] == "(" && !is_attribute(code[at - 1]);
    const bool ends_label = code[at] == ":" && code[at - 1].is_any_of({"public", "protected", "private"});
    if (!ends_label && !(is_function && code[at] == "{")) continue;
    start = code.after(at);
    is_function = false;
  }
  return start;
}

/// The token in a macro's text that declares this argument of it as a shared array.
TokenId declared_through_macro(const SourceCode& code, TokenId argument) {
  const TokenId call = code[argument].parent;
  const Definition* const macro = code[call] == "(" ? code.definition_of(call - 1) : nullptr;
  if (macro == nullptr || macro->kind != Definition::Kind::kMacroWithParameters) return kNoToken;
  const std::vector<TokenRange> arguments = code.split(code.inside(call), {","});
  const std::vector<TokenRange> parameters = code.split(code.inside(macro->name + 1), {","});
  const std::size_t position = std::ranges::find(arguments, TokenRange::of(argument)) - arguments.begin();
  if (position >= std::min(arguments.size(), parameters.size())) return kNoToken;
  for (const TokenId name : code.tokens_named(code[parameters[position].begin].text)) {
    if (macro->value.contains(name) && code.holds({code.statement_start(name), name}, "__shared__"))
      return name;
  }
  return kNoToken;
}

/// The start of the statement that declares a name, with a structure that it defines on the way.
TokenId declaration_start(const SourceCode& code, TokenId name) {
  const TokenId start = code.statement_start(name);
  return start == name && code[name - 1] == "}" ? code.statement_start(code.start_of(name - 1)) : start;
}

}  // namespace

std::uint32_t size_of_type(std::string_view type) {
  // clang-format off
  static const std::map<std::string_view, std::uint32_t> kSizes{
      {"bool", 1}, {"char", 1}, {"uchar", 1}, {"int8_t", 1}, {"uint8_t", 1}, {"short", 2}, {"ushort", 2}, {"int16_t", 2},
      {"uint16_t", 2}, {"half", 2}, {"__half", 2}, {"__nv_bfloat16", 2}, {"int", 4}, {"uint", 4}, {"unsigned", 4},
      {"int32_t", 4}, {"uint32_t", 4}, {"float", 4}, {"double", 8}, {"long", 8}, {"int64_t", 8}, {"uint64_t", 8}, {"size_t", 8}};
  // clang-format on
  if (type.ends_with("short int") || type.ends_with("long int")) type.remove_suffix(4);
  type.remove_prefix(type.find_last_of(" :") + 1);
  if (const auto scalar = kSizes.find(type); scalar != kSizes.end()) return scalar->second;
  const auto vector = type.empty() ? kSizes.end() : kSizes.find(type.substr(0, type.size() - 1));
  return vector != kSizes.end() && type.back() >= '1' && type.back() <= '4'
             ? vector->second * (type.back() - '0')
             : 0;
}

std::uint32_t bytes_of_type(const SourceCode& code, TokenRange type) {
  Declarator declared{.type = type};
  const std::uint32_t bytes = size_of_type(text_of_type(code, type));
  if (bytes == 0) resolve_type(code, declared);
  return bytes != 0 ? bytes : declared.extents.empty() ? size_of_type(text_of_type(code, declared.type)) : 0;
}

std::string text_of_type(const SourceCode& code, TokenRange type) {
  std::string text;
  bool follows_name = false;
  for (const TokenId word : words_of_type(code, type)) {
    if (std::exchange(follows_name, code[word].is_name()) && follows_name) text += ' ';
    text += code[word].text;
  }
  return text;
}

TokenId declared_name(const SourceCode& code, TokenRange declaration) {
  TokenId name = kNoToken;
  for (TokenId at = declaration.begin; at < declaration.end; at = code.after(at)) {
    if (code[at].is_any_of({"[", ",", "=", ";"})) break;
    if (code[at] == "(" && code[at + 1].is_any_of({"*", "&"})) return code.after(at) - 2;
    if (!code[at].is_name() || is_attribute(code[at]) || code[at + 1] == "(") continue;
    name = at;
    at = code.after_angles(at + 1) - 1;
  }
  return name;
}

Declarator declarator_at(const SourceCode& code, TokenId name) {
  // In `float (*rows)[32]`, the parentheses take the name's place.
  const bool is_wrapped = code[name + 1] == ")" && code[name + 2] == "[";
  const TokenRange core = is_wrapped ? TokenRange{code[name].parent, name + 2} : TokenRange::of(name);
  const TokenId start = declaration_start(code, core.begin);
  Declarator declared{name, {start, std::min(core.begin, declared_name(code, {start, core.end}))}};
  const auto skip_marks = [&](TokenId end) {
    while (code[end - 1].is_any_of({"*", "&", "(", "const", "__restrict__", "__restrict"}) && end > start)
      --end;
    return end;
  };
  declared.type.end = skip_marks(declared.type.end);
  if (code.holds({skip_marks(name), name}, "*")) declared.extents.emplace_back();
  for (TokenId at = core.end; code[at] == "["; at = code.after(at))
    declared.extents.push_back(code.inside(at));
  Declarator resolved = declared;
  resolve_type(code, resolved);
  return resolved.extents.size() > declared.extents.size() ? resolved : declared;
}

std::vector<Member> members_of_type(const SourceCode& code, TokenRange type) {
  Declarator resolved{.type = type};
  resolve_type(code, resolved);
  const TokenId brace = body_of_type(code, resolved.type);
  std::vector<Member> members;
  if (brace == kNoToken) return members;
  const bool is_union = code.holds({code.statement_start(brace), brace}, "union");
  std::uint64_t end = 0;
  for (TokenId at = brace + 1; at < code.after(brace) - 1; at = code.expression_end(at) + 1) {
    at = next_member(code, at);
    const TokenRange text{at, code.expression_end(at)};
    if (text.empty() ||
        code[code.statement_start(at)].is_any_of({"static", "using", "typedef", "static_assert", "enum"}))
      continue;
    const TokenId name = declared_name(code, text);
    if (name == kNoToken || code.holds(text, "{")) break;
    Member member{declarator_at(code, name)};
    const std::uint64_t element = bytes_of_type(code, member.type);
    std::uint64_t bytes = element;
    for (const TokenRange extent : member.extents)
      bytes = std::min<std::uint64_t>(bytes * Values(code).of(extent).value_or(0), kLargestSource);
    if (bytes == 0) break;
    const std::uint64_t step = std::max<std::uint64_t>(element, alignment_in(code, text));
    member.offset = is_union ? 0 : (end + step - 1) / step * step;
    member.bytes = bytes;
    end = member.offset + bytes;
    members.push_back(std::move(member));
  }
  return members;
}

std::optional<SharedDeclaration> find_declaration(SourceCode& code, const std::string& symbol,
                                                  const Location& use) {
  TokenRange owners = code.bind_templates(demangled(symbol));
  --owners.end;
  std::optional<SharedDeclaration> best;
  std::tuple<bool, bool, bool> best_fit;
  const std::uint64_t start = code.looks();
  for (const TokenId token : code.tokens_named(plain_variable_name(symbol))) {
    if (code.has_looked_enough(start)) break;
    const bool is_direct = code[code[token].parent] != "[" && code[token + 1] != "(" &&
                           code.mentions({declaration_start(code, token), token}, "__shared__");
    const TokenId name = is_direct ? token : declared_through_macro(code, token);
    if (name == kNoToken || !code[token].is_active) continue;
    const TokenRange scope = code.scope_from(token);
    const SourceFunction* const function = code.function_around(token);
    const bool has_owner = function == nullptr
                               ? !code.holds(owners, ")")
                               : code.holds(owners, code[function->name].text) ||
                                     code.holds({declaration_start(code, name), name}, "extern");
    std::error_code error;
    const bool precedes_use = code[token].line <= use.line &&
                              std::filesystem::equivalent(code.file_of(token).path, use.file, error);
    const bool reaches_use = precedes_use && (scope.end == kNoToken || code[scope.end - 1].line >= use.line);
    const std::tuple fit{has_owner, reaches_use, precedes_use};
    if (best && (fit < best_fit || (fit == best_fit && !precedes_use))) continue;
    best = {declarator_at(code, name), scope};
    best_fit = fit;
  }
  return best;
}

std::string plain_variable_name(std::string_view symbol) {
  const std::string name = demangled(symbol);
  return name.substr(name.rfind(':') + 1);
}

}  // namespace smemsim::cuda
