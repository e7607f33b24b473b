#include "src/frontend/cuda/source/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <utility>

#include "src/frontend/cuda/toolkit/tool.h"

namespace smemsim::cuda {
namespace {

namespace fs = std::filesystem;

/// Past this much, further headers are taken for a library's.
constexpr std::size_t kMostHeaderBytes = 1 << 20;
constexpr std::size_t kMostFiles = 256;
/// Template arguments are rarely longer, and a `<` that compares has no partner to find.
constexpr TokenId kLongestAngles = 256;

/// A quote that is not closed, such as an apostrophe in an `#error`, takes the rest of its line.
std::size_t quoted_length(std::string_view text) {
  std::size_t at = 1;
  for (; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == text.front()) return at + 1;
    if (text[at] == '\\') ++at;
  }
  return at;
}

std::size_t token_length(std::string_view text) {
  constexpr std::array<std::string_view, 23> kOperators{
      "<<<", ">>>", "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
      "++",  "--",  "+=",  "-=",  "*=", "/=", "^=", "|=", "&=", "->", "::"};
  if (text.starts_with("R\"")) {
    const std::string end = fmt::format("){}\"", text.substr(2, text.substr(2, 17).find('(')));
    return std::min(text.find(end), text.size() - std::min(text.size(), end.size())) + end.size();
  }
  if (text.front() == '"' || text.front() == '\'') return quoted_length(text);
  if (continues_name(text.front())) {
    const bool is_number = std::isdigit(static_cast<unsigned char>(text.front())) != 0;
    return std::ranges::find_if_not(
               text, [&](char c) { return continues_name(c) || (is_number && (c == '.' || c == '\'')); }) -
           text.begin();
  }
  const auto* const found = std::ranges::find_if(kOperators, [&](auto op) { return text.starts_with(op); });
  return found == kOperators.end() ? 1 : found->size();
}

/// Of a blank, a comment or a continued line's end; 0 at a token. A line's end is none of these.
std::size_t gap_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  for (const std::string_view gap : {" ", "\t", "\r", "\f", "\\\n", "\\\r\n", "\xef\xbb\xbf"}) {
    if (text.starts_with(gap)) return gap.size();
  }
  return 0;
}

}  // namespace

bool continues_name(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; }

bool SourceToken::is_name() const { return !text.empty() && continues_name(text.front()) && !is_number(); }
bool SourceToken::is_number() const { return !text.empty() && text.front() >= '0' && text.front() <= '9'; }
bool SourceToken::is_any_of(std::initializer_list<std::string_view> texts) const {
  return std::ranges::find(texts, text) != texts.end();
}

SourceTokens::SourceTokens(const KernelSource& source) {
  std::string directives;
  for (const auto& [name, value] : source.definitions)
    directives += fmt::format("#define {} {}\n", name, value);
  files_.push_back({"", std::move(directives)});
  add_tokens({});
  add_file(source.file, source.include_folders);
}

void SourceTokens::add_file(const std::string& path, const std::vector<std::string>& folders) {
  std::error_code error;
  const auto is_same = [&](const File& file) { return fs::equivalent(file.path, path, error); };
  if (fs::file_size(path, error) > kLargestSource || std::ranges::any_of(files_, is_same)) return;
  files_.push_back({path, bytes_of(path)});
  if (files_.size() > 2) header_bytes_ += files_.back().text.size();
  add_tokens(folders);
}

void SourceTokens::add_tokens(const std::vector<std::string>& folders) {
  SourceToken next{.file = static_cast<std::uint32_t>(files_.size() - 1), .line = 1};
  bool starts_line = true;
  for (std::string_view rest = files_.back().text; !rest.empty();) {
    std::size_t length = gap_length(rest);
    if (rest.front() == '\n') {
      end_directive(std::exchange(next.directive, kNoToken), folders);
      starts_line = true;
      length = 1;
    } else if (length == 0) {
      if (std::exchange(starts_line, false) && rest.front() == '#') next.directive = size();
      length = std::min(token_length(rest), rest.size());
      next.text = rest.substr(0, length);
      tokens_.push_back(next);
    }
    next.line += std::ranges::count(rest.substr(0, length), '\n');
    rest.remove_prefix(length);
  }
  end_directive(next.directive, folders);
}

void SourceTokens::end_directive(TokenId hash, const std::vector<std::string>& folders) {
  if (hash == kNoToken) return;
  tokens_[hash].partner = size() - 1;
  const std::string_view named = text_of({hash + 2, size()});
  if ((*this)[hash + 1] != "include" || named.size() < 3) return;
  if (header_bytes_ > kMostHeaderBytes || files_.size() > kMostFiles) return;
  std::vector<fs::path> places(folders.begin(), folders.end());
  if (named.starts_with('"')) places.insert(places.begin(), fs::path(file_of(hash).path).parent_path());
  for (const fs::path& place : places) {
    const fs::path header = place / named.substr(1, named.size() - 2);
    std::error_code error;
    if (!fs::is_regular_file(header, error)) continue;
    const fs::path plain = header.lexically_normal();
    return add_file(fs::equivalent(plain, header, error) ? plain : header, folders);
  }
}

TokenRange SourceTokens::append(std::string text) {
  const TokenId begin = size();
  files_.push_back({"", std::move(text)});
  add_tokens({});
  pair_brackets(begin);
  return {begin, size()};
}

// A directive's brackets pair only with each other.
void SourceTokens::pair_brackets(TokenId from) {
  std::vector<TokenId> in_code;
  std::vector<TokenId> in_directive;
  for (TokenId id = from; id < size(); ++id) {
    SourceToken& token = tokens_[id];
    if (token.directive == id) in_directive.clear();
    std::vector<TokenId>& open = token.directive == kNoToken ? in_code : in_directive;
    const bool counts = token.is_active || !token.is_any_of({"{", "}"});
    if (counts && token.is_any_of({")", "]", "}"}) && !open.empty()) {
      token.partner = open.back();
      tokens_[open.back()].partner = id;
      open.pop_back();
    }
    token.parent = open.empty() ? kNoToken : open.back();
    if (counts && token.is_any_of({"(", "[", "{"})) open.push_back(id);
  }
}

const SourceToken& SourceTokens::operator[](TokenId id) const {
  static constexpr SourceToken kNone;
  ++looks_;
  return id < tokens_.size() ? tokens_[id] : kNone;
}

std::string_view SourceTokens::text_of(TokenRange range) const {
  if (range.empty() || range.end > size() || tokens_[range.begin].file != tokens_[range.end - 1].file)
    return {};
  return {tokens_[range.begin].text.begin(), tokens_[range.end - 1].text.end()};
}

TokenId SourceTokens::after(TokenId id) const {
  const TokenId partner = (*this)[id].partner;
  return (partner == kNoToken ? id : std::max(id, partner)) + 1;
}

TokenId SourceTokens::start_of(TokenId id) const { return std::min(id, (*this)[id].partner); }

TokenId SourceTokens::after_angles(TokenId id) const {
  if ((*this)[id] != "<") return id;
  std::ptrdiff_t depth = 0;
  for (TokenId at = id; at < std::min(size(), id + kLongestAngles); at = after(at)) {
    const SourceToken& token = tokens_[at];
    if (token.is_any_of({";", "{", ")", "]", "}"})) break;
    depth += token == "<" ? 1 : token.is_any_of({">", ">>", ">>>"}) ? -std::ssize(token.text) : 0;
    if (depth <= 0) return at + 1;
  }
  return id;
}

TokenRange SourceTokens::without_parentheses(TokenRange range) const {
  while (range.size() > 2 && (*this)[range.begin] == "(" && after(range.begin) == range.end)
    range = inside(range.begin);
  return range;
}

// A `>` is taken for the end of template arguments only where a call or a member follows.
std::vector<TokenRange> SourceTokens::split(TokenRange range,
                                            std::initializer_list<std::string_view> operators) const {
  std::vector<TokenRange> pieces{range};
  for (TokenId at = range.begin; at < range.end; at = after(at)) {
    const TokenId past = (*this)[at - 1].is_name() ? after_angles(at) : at;
    if (past != at && past <= range.end &&
        (past == range.end || (*this)[past].is_any_of({"(", "::", "*", "&", ","}) ||
         *operators.begin() == ",")) {
      at = past - 1;
    } else if (at > range.begin && (*this)[at].is_any_of(operators) &&
               ((*this)[at] == "," || ends_operand(at - 1))) {
      pieces.back().end = at;
      pieces.push_back({at + 1, range.end});
    }
  }
  return pieces;
}

bool SourceTokens::ends_operand(TokenId id) const {
  const SourceToken& token = (*this)[id];
  if (token == ")") return (*this)[id - 1] != "*";  // a cast to a pointer ends none
  return token.is_number() || token.is_any_of({"]", "++", "--"}) || (token.is_name() && token != "return");
}

bool SourceTokens::holds(TokenRange range, std::string_view text) const {
  for (TokenId id = range.begin; id < std::min(range.end, size()); ++id) {
    if ((*this)[id] == text) return true;
  }
  return false;
}

}  // namespace smemsim::cuda
