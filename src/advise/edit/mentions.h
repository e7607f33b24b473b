#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "src/frontend/cuda/source/declarator.h"

// What one mention of an array in CUDA source does with it.

namespace smemsim::advise {

using cuda::Definition;
using cuda::kNoToken;
using cuda::SourceCode;
using cuda::TokenId;
using cuda::TokenRange;

inline constexpr unsigned kWidestVector = kMaxLaneWords * kWordBytes;

/// One mention of an array, or of a pointer into it.
struct Use {
  TokenId name = kNoToken;
  TokenRange whole{};  ///< with its subscripts, casts and parentheses
  /// What stands in its brackets, or is added to it as a pointer.
  std::vector<TokenRange> subscripts{};
  bool is_flat = false;     ///< a single subscript counts across all rows
  unsigned unit_bytes = 0;  ///< of the last subscript; 0 if unknown
  bool is_pointer = false;  ///< it gives an address, not an element
  bool is_address = false;  ///< it gives that as an integer
  bool moves_on = false;    ///< its address is then indexed further
  bool makes_view = false;  ///< of this tile or another
  bool makes_tile = false;
  std::vector<TokenRange> strides{};  ///< the arguments beside it in a call that may be the distance of rows
  cuda::Declarator cast{};            ///< the type that it is last cast to, if any
  unsigned access_bytes = 0;  ///< how much may be accessed through it at once, if more than an element
  /// Those of the profile that lie on its line, or else those of the view that it makes.
  std::set<std::size_t> places{};
  bool has_run = true;  ///< also if the profile does not tell
};

/// A name through which a tile is accessed: its own, or that of a pointer or a parameter.
struct View {
  TokenId name = kNoToken;
  unsigned element_bytes = 0;
  std::vector<TokenRange> extents{};  ///< one for each subscript; empty where none is written
  std::optional<Use> made_by{};
  std::vector<Use> uses{};
  TokenRange scope{};                ///< empty for a member
  bool is_address = false;           ///< it is an integer that counts bytes
  std::vector<TokenRange> values{};  ///< all that a pointer is given
};

struct Callee {
  std::vector<TokenId> parameters;  ///< their names, as many as the call has arguments
  TokenRange body;
};

struct Call {
  std::string_view name{};
  std::vector<TokenRange> arguments{};
  std::size_t position = 0;  ///< of the use among those
  std::vector<Callee> callees{};
};

Use read_use(const SourceCode& code, const View& view, TokenId name);

/// Whether it picks an element of the view, and not a row or all of it.
bool has_last_subscript(const View& view, const Use& use);

/// The outermost parenthesis or square bracket around a token in its statement, or else the token.
TokenId outermost_bracket(const SourceCode& code, TokenId token);

/// The call of which a use is an argument, with the functions or the lambda of that name.
Call call_around(const SourceCode& code, const Use& use);

/// Whether it stands in a `sizeof` or the like.
bool is_unevaluated(const SourceCode& code, const Use& use);

/// Whether the statement that holds this token, or a use of the macro that does, lies on this line.
bool is_on_line(const SourceCode& code, TokenId token, const Location& line);

}  // namespace smemsim::advise
