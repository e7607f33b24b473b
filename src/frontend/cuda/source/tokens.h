#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "src/frontend/common/kernel.h"

namespace smemsim::cuda {

/// A larger file is not searched for declarations.
inline constexpr std::uintmax_t kLargestSource = 16 << 20;

/// Whether a name of C++ can hold this byte.
bool continues_name(unsigned char c);

using TokenId = std::uint32_t;
/// So far from any token that its neighbours are none either.
inline constexpr TokenId kNoToken = 0xf0000000;

struct TokenRange {
  TokenId begin = 0;
  TokenId end = 0;

  static TokenRange of(TokenId id) { return {id, id + 1}; }
  bool empty() const { return begin >= end; }
  TokenId size() const { return empty() ? 0 : end - begin; }
  bool contains(TokenId id) const { return id >= begin && id < end; }
  bool operator==(const TokenRange&) const = default;
};

struct SourceToken {
  std::string_view text{};
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  TokenId parent = kNoToken;     ///< the opening bracket around it; angle brackets do not count
  TokenId partner = kNoToken;    ///< of a bracket; of a directive's `#`, its last token
  TokenId directive = kNoToken;  ///< the `#` of the directive that it stands in
  bool is_active = true;         ///< false if a conditional is known to leave it out

  bool is_name() const;
  bool is_number() const;
  bool is_any_of(std::initializer_list<std::string_view> texts) const;
  bool operator==(std::string_view other) const { return text == other; }
};

/// The text of a CUDA file and of the user's headers, with each header where it is included. Macros are not
/// expanded, so that every token has a place that can be edited.
class SourceTokens {
 public:
  struct File {
    std::string path;  ///< empty for text that lies in no file
    std::string text;
  };

  /// The definitions come first, as directives. A file that cannot be read has no tokens.
  explicit SourceTokens(const KernelSource& source);
  SourceTokens(const SourceTokens&) = delete;
  SourceTokens& operator=(const SourceTokens&) = delete;

  /// An empty token where there is none.
  const SourceToken& operator[](TokenId id) const;
  TokenId size() const { return tokens_.size(); }
  const File& file_of(TokenId id) const { return files_[(*this)[id].file]; }
  Location place_of(TokenId id) const { return {file_of(id).path, (*this)[id].line}; }
  /// As it is written, with what lies between the tokens.
  std::string_view text_of(TokenRange range) const;

  /// The token after this one, or after the brackets that it opens.
  TokenId after(TokenId id) const;
  /// The first token of the brackets that this one closes, or else itself.
  TokenId start_of(TokenId id) const;
  TokenRange inside(TokenId opening) const { return {opening + 1, after(opening) - 1}; }
  /// The token after the template arguments that start here; `id` if none do.
  TokenId after_angles(TokenId id) const;
  TokenRange without_parentheses(TokenRange range) const;
  /// The pieces between those of the binary `operators` that stand outside all brackets.
  std::vector<TokenRange> split(TokenRange range, std::initializer_list<std::string_view> operators) const;
  /// Whether an operand ends with this token, so that an operator after it is binary.
  bool ends_operand(TokenId id) const;
  bool holds(TokenRange range, std::string_view text) const;

  /// How often a token has been looked at.
  std::uint64_t looks() const { return looks_; }
  /// Some text makes a search look at each token very often. It gives up once this is true of the count at
  /// its start.
  bool has_looked_enough(std::uint64_t since) const { return looks_ - since > kMostLooks + 128ULL * size(); }

 protected:
  /// Adds text that lies in no file.
  TokenRange append(std::string text);
  void count_looks(std::uint64_t looks) const { looks_ += looks; }
  void deactivate(TokenId id) { tokens_[id].is_active = false; }
  /// Branches of a conditional may each open a brace, so only active ones are paired.
  void pair_brackets(TokenId from);

 private:
  static constexpr std::uint64_t kMostLooks = 1 << 22;

  void add_file(const std::string& path, const std::vector<std::string>& folders);
  void add_tokens(const std::vector<std::string>& folders);
  void end_directive(TokenId hash, const std::vector<std::string>& folders);

  std::deque<File> files_;
  std::vector<SourceToken> tokens_;
  std::size_t header_bytes_ = 0;
  mutable std::uint64_t looks_ = 0;
};

}  // namespace smemsim::cuda
