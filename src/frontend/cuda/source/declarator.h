#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/frontend/cuda/source/source_code.h"

namespace smemsim::cuda {

/// How a variable, a parameter or a member is declared.
struct Declarator {
  TokenId name = kNoToken;
  TokenRange type{};  ///< of its elements, with any keywords and attributes
  /// What stands in its brackets, outermost first. A pointer counts as empty brackets.
  std::vector<TokenRange> extents{};
};

/// A member of a structure, and its place in it.
struct Member : Declarator {
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
};

/// 0 for a type that is not one of CUDA's own.
std::uint32_t size_of_type(std::string_view type);
/// Likewise, looking through typedefs, macros and the parameters of templates.
std::uint32_t bytes_of_type(const SourceCode& code, TokenRange type);
/// Without keywords and attributes.
std::string text_of_type(const SourceCode& code, TokenRange type);

/// Extents that a typedef supplies are among its own.
Declarator declarator_at(const SourceCode& code, TokenId name);
/// The name that a parameter, or a statement's first declarator, declares; kNoToken if there is none.
TokenId declared_name(const SourceCode& code, TokenRange declaration);
/// Up to the first whose size is unknown. None unless the type is a structure or a union in the source.
std::vector<Member> members_of_type(const SourceCode& code, TokenRange type);

/// The declaration of a shared array, and the part of the source in which its name means it.
struct SharedDeclaration : Declarator {
  TokenRange scope{};
};

/// Among several of this name, it picks by the function that the array's symbol names, and then by the line
/// of one `use`. It binds the templates that the symbol shows.
std::optional<SharedDeclaration> find_declaration(SourceCode& code, const std::string& symbol,
                                                  const Location& use);

/// `tile` for `_ZZ9transposeE4tile`.
std::string plain_variable_name(std::string_view symbol);

}  // namespace smemsim::cuda
