#pragma once

#include <string>

#include "src/advise/layout.h"

namespace smemsim::advise {

/// What a programmer changes to get a region's map. Parts that do not apply are empty.
struct Code {
  /// `index` and `cute` act on elements of this size, counted from the map's origin, or else on bytes.
  bool on_elements = false;
  unsigned unit_bytes = 1;

  std::string declaration{};  ///< if it has to change; a dynamic array also grows by its launch
  std::string subscripts{};   ///< `tile[row][col ^ (row & 31)]`, if XOR only moves elements within their rows
  std::string index{};        ///< a C expression for the new offset of what was at offset `i`
  std::string cute{};         ///< the type, if the map is one of CuTe's swizzles
};

/// `operand` is a name or stands in parentheses.
std::string term_text(const std::string& operand, const XorTerm& term);
/// The new index of `i`. Both parts count in its units.
std::string index_text(const Padding& padding, const XorMap& xors);

Code code_for(const Region& region, const AddressMap& map);

}  // namespace smemsim::advise
