#include "src/advise/xor_map.h"

#include <algorithm>
#include <cstdlib>

namespace smemsim::advise {

XorMap::XorMap(const Swizzle& swizzle)
    : terms_{{swizzle.shift, ((1U << swizzle.bits) - 1) << (swizzle.base + std::max(swizzle.shift, 0))}} {}

void XorMap::toggle(unsigned source, unsigned target) {
  const int shift = static_cast<int>(source) - static_cast<int>(target);
  auto term = std::ranges::lower_bound(terms_, shift, {}, &XorTerm::shift);
  if (term == terms_.end() || term->shift != shift) term = terms_.insert(term, {shift, 0});
  term->mask ^= 1U << source;
  if (term->mask == 0) terms_.erase(term);
}

XorMap XorMap::in_units_of(unsigned unit) const {
  XorMap scaled = *this;
  for (XorTerm& term : scaled.terms_) term.mask /= unit;
  return scaled;
}

Address XorMap::operator()(Address offset) const {
  Address result = offset;
  for (const XorTerm& term : terms_) result ^= term(offset);
  return result;
}

void XorMap::apply(PerLane<Address>& offsets) const {
  const PerLane<Address> before = offsets;
  for (const XorTerm term : terms_) {
    const int down = std::max(term.shift, 0);
    const int up = down - term.shift;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      offsets[lane] ^= (before[lane] & term.mask) >> down << up;
  }
}

Address XorMap::sources() const {
  Address bits = 0;
  for (const XorTerm& term : terms_) bits |= term.mask;
  return bits;
}

Address XorMap::targets() const {
  Address bits = 0;
  for (const XorTerm& term : terms_) bits |= term.targets();
  return bits;
}

unsigned XorMap::links() const {
  unsigned count = 0;
  for (const XorTerm& term : terms_) count += std::popcount(term.mask);
  return count;
}

bool XorMap::is_one_to_one() const {
  Span images;
  const unsigned bits = std::bit_width(sources() | targets());
  for (unsigned bit = 0; bit < bits; ++bit) {
    if (!images.add((*this)(1U << bit))) return false;
  }
  return true;
}

std::optional<Swizzle> XorMap::as_swizzle() const {
  if (terms_.size() != 1) return std::nullopt;
  const XorTerm& term = terms_.front();
  const Swizzle swizzle{links(), static_cast<unsigned>(std::countr_zero(term.mask | term.targets())),
                        term.shift};
  const bool fields_are_apart = std::abs(term.shift) >= static_cast<int>(swizzle.bits);
  return fields_are_apart && XorMap(swizzle) == *this ? std::optional(swizzle) : std::nullopt;
}

bool Span::add(Address vector) {
  while (vector != 0) {
    Address& known = by_top_bit_[std::bit_width(vector) - 1];
    if (known == 0) {
      known = vector;
      return true;
    }
    vector ^= known;
  }
  return false;
}

}  // namespace smemsim::advise
