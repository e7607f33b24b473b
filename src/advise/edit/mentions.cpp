#include "src/advise/edit/mentions.h"

#include <algorithm>
#include <bit>
#include <filesystem>

#include "src/frontend/cuda/source/values.h"

namespace smemsim::advise {
namespace {

using cuda::Declarator;
using cuda::Values;

/// Whether the text turns a pointer into an address of shared memory, and does no more.
bool only_converts(const SourceCode& code, TokenRange text) {
  bool converts = false;
  for (TokenId at = text.begin; at < text.end; ++at) {
    const std::string_view word = code[at].text;
    const bool is_conversion = word.find("cvta") != word.npos;
    const bool is_call = code[at].is_name() && code[at + 1] == "(" && cuda::size_of_type(word) == 0 &&
                         !cuda::is_attribute(code[at]) && !code[at].is_any_of({"asm", "volatile", "return"});
    if (word.find('[') != word.npos || (is_call && !is_conversion)) return false;
    converts |= is_conversion;
  }
  return converts;
}

bool gives_address(const SourceCode& code, TokenId callee) {
  const Definition* const macro = code.definition_of(callee);
  return code[callee] == "__cvta_generic_to_shared" ||
         (macro != nullptr && only_converts(code, macro->value)) ||
         std::ranges::any_of(code.functions(), [&](const cuda::SourceFunction& function) {
           return code[function.name] == code[callee].text && only_converts(code, function.body);
         });
}

/// Reads one mention of a view from its name outwards.
class UseReader {
 public:
  UseReader(const SourceCode& code, const View& view, TokenId name)
      : code_(code), rank_(view.extents.size()), use_{.name = name, .whole = TokenRange::of(name)} {
    TokenRange& whole = use_.whole;
    use_.unit_bytes = view.element_bytes;
    use_.is_address = view.is_address;
    while (before().is_any_of({".", "->", "::"}) && code.ends_operand(whole.begin - 2)) {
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
    if (use_.is_address && !code_.holds(type, "*")) return bytes_of_type(code_, type) != 0;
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
      --begin;
      const bool is_cast = use_.is_address && cuda::size_of_type(code_[begin].text) != 0;
      if (!is_cast && !(use_.is_pointer && gives_address(code_, begin))) return false;
      use_.is_address = is_retyped_ = true;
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
      if (use_.is_address) use_.unit_bytes = 1;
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

/// Macros such as `FLOAT4(tile[r][c])` hide a cast. An address or a stride may serve any instruction.
unsigned access_bytes_of(const SourceCode& code, const Use& use) {
  unsigned bytes =
      use.is_address || !use.strides.empty() ? kWidestVector : bytes_of_type(code, use.cast.type);
  const Definition* const macro = code.definition_of(code[use.whole.begin].parent - 1);
  const TokenRange text = macro != nullptr && macro->is_macro() ? macro->value : TokenRange{};
  for (TokenId at = text.begin; at < text.end; ++at) {
    if (code[at + 1] == "*") bytes = std::max(bytes, cuda::size_of_type(code[at].text));
  }
  return std::min(std::bit_floor(bytes), kWidestVector);
}

bool statement_is_on(const SourceCode& code, TokenId token, const Location& line) {
  const TokenId outermost = outermost_bracket(code, token);
  if (line.line < code[code.statement_start(outermost)].line) return false;
  TokenId end = outermost;
  while (!code[end].is_any_of({";", "{", "}", ""}) && code[end].line < line.line) end = code.after(end);
  return line.line <= code[end].line && std::filesystem::path(line.file).filename() ==
                                            std::filesystem::path(code.file_of(token).path).filename();
}

}  // namespace

Use read_use(const SourceCode& code, const View& view, TokenId name) {
  Use use = UseReader(code, view, name).read();
  if (use.is_pointer) use.strides = strides_in(code, call_around(code, use));
  use.access_bytes = access_bytes_of(code, use);
  return use;
}

bool has_last_subscript(const View& view, const Use& use) {
  return !use.subscripts.empty() && (use.is_flat || use.subscripts.size() == view.extents.size());
}

TokenId outermost_bracket(const SourceCode& code, TokenId token) {
  while (code[code[token].parent].is_any_of({"(", "["})) token = code[token].parent;
  return token;
}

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

bool is_unevaluated(const SourceCode& code, const Use& use) {
  return code[use.whole.begin - 1].is_any_of({"sizeof", "decltype"}) ||
         code[code[use.whole.begin].parent - 1].is_any_of({"sizeof", "decltype"});
}

bool is_on_line(const SourceCode& code, TokenId token, const Location& line) {
  const Definition* const macro = code.macro_around(token);
  if (macro == nullptr) return statement_is_on(code, token, line);
  return std::ranges::any_of(code.tokens_named(code[macro->name].text),
                             [&](TokenId call) { return statement_is_on(code, call, line); });
}

}  // namespace smemsim::advise
