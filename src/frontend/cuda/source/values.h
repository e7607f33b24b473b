#pragma once

#include <map>
#include <optional>

#include "src/frontend/cuda/source/source_code.h"

namespace smemsim::cuda {

/// Works out the integer constant expressions of CUDA source.
class Values {
 public:
  using Value = std::optional<std::int64_t>;
  /// What is added to some constants.
  using Changes = std::map<const Definition*, std::int64_t>;

  explicit Values(const SourceCode& code) : code_(code) {}

  /// Nothing if it is not constant, or not understood.
  Value of(TokenRange range) const;
  /// How much the changes add to an expression. What is not constant counts as 1.
  std::int64_t growth_of(TokenRange range, const Changes& changes) const;
  /// Nothing for a name that the compiler may define.
  Value is_defined(TokenId name) const;

 private:
  const SourceCode& code_;
};

}  // namespace smemsim::cuda
