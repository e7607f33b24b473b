#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/advise/edit/tiles.h"
#include "src/frontend/cuda/source/values.h"

namespace smemsim::advise {

/// Takes the index expressions of CUDA source apart, and writes changed ones.
class Terms : public cuda::Values {
 public:
  explicit Terms(const SourceCode& code) : Values(code), code_(code) {}

  /// What is added or subtracted. Anything but a sum is one term.
  std::vector<TokenRange> terms_of(TokenRange sum) const;
  /// Anything but a plain product is one factor.
  std::vector<TokenRange> factors_of(TokenRange term) const;
  /// The definition of an expression that is one name; else null.
  const Definition* named_by(TokenRange text) const;

  /// One term of an index.
  struct Product {
    std::vector<TokenRange> factors{};
    std::int64_t step =
        0;  ///< what its constant factors, and those around it, come to; 0 for the arguments of a macro
    std::vector<const Definition*> within{};  ///< the variables and macros on the way to it
  };
  /// Where `visit` returns true, it goes on into a product's one factor that is not constant.
  void for_each_product(TokenRange index, const std::function<bool(const Product&)>& visit) const {
    for_each_product(index, visit, {.step = 1}, 0);
  }
  /// The constants that the text is made from in the end.
  std::set<const Definition*> roots_of(TokenRange text, unsigned depth = 0) const;
  /// False if that does not show.
  bool is_multiple(TokenRange text, std::int64_t of, unsigned depth = 0) const;
  bool has_side_effects(TokenRange text) const;

  /// The text, in parentheses unless it can stand beside any operator.
  std::string operand(TokenRange text) const;
  /// The text with a number added, or taken from a term that it ends in. Nothing if it has no such term.
  std::optional<std::string> changed(TokenRange text, std::int64_t by) const;

  /// The changed text of a factor, in parentheses if it has become a sum and had none.
  std::string as_factor(TokenRange old, const std::string& text) const;

  /// A compiler joins `a[start + k]` into vectors only while it sees that `k` runs along one. So this gives
  /// `map(start + k / 4 * 4) + k % 4` where it can, and else `map(index)`.
  std::string along_vectors(TokenRange index, unsigned vector,
                            const std::function<std::string(const std::string&)>& map) const;

 private:
  void for_each_product(TokenRange index, const std::function<bool(const Product&)>& visit,
                        const Product& around, unsigned depth) const;
  /// The bound of a variable that counts up from 0 in a `for`.
  Value loop_bound(TokenRange text) const;
  bool is_reassigned(const Definition& variable) const;

  const SourceCode& code_;
};

}  // namespace smemsim::advise
