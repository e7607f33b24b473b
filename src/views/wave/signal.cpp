#include "src/views/wave/signal.h"

#include <algorithm>

namespace smemsim::wave {
namespace {

constexpr unsigned kWordBits = 32;
constexpr unsigned kMostNumberBits = 63;

/// The bits of a word that lie inside a value. SystemC's clean_tail shifts out of range if that is all of
/// them.
Word used_bits(unsigned value_bits, unsigned index) {
  const unsigned bits = value_bits - kWordBits * index;
  return bits < kWordBits ? (Word{1} << bits) - 1 : ~Word{0};
}

}  // namespace

Signal::Signal(std::string path, unsigned bits, Radix radix, Drawing drawing)
    : path_(std::move(path)), radix_(radix), drawing_(drawing), bits_(bits) {
  if (bits > kMostNumberBits) vector_.emplace(static_cast<int>(bits));
  rest();
}

// With the suffix, a script that looks for names by their ending does not find a signal twice.
std::string Signal::name_of_copy() const {
  if (drawing_ == Drawing::kPlain) return "";
  std::string name = path_ + "_edged";
  std::ranges::replace(name, '.', '_');
  return name;
}

void Signal::trace_in(sc_core::sc_trace_file* file) const {
  if (vector_) return sc_core::sc_trace(file, *vector_, path_);
  sc_core::sc_trace(file, number_, path_, static_cast<int>(bits_));
}

void Signal::set(std::uint64_t number) {
  for (unsigned index = 0; kWordBits * index < bits_; ++index, number >>= kWordBits)
    set_word(index, static_cast<Word>(number));
}

void Signal::set_word(unsigned index, Word word) {
  ever_driven_ = true;
  word &= used_bits(bits_, index);
  if (vector_) {
    vector_->set_word(index, word);
    vector_->set_cword(index, 0);
  } else {
    number_ = (index == 0 ? 0 : number_) | sc_dt::uint64{word} << kWordBits * index;
  }
}

void Signal::set_text(std::string_view text) {
  for (unsigned index = 0; kWordBits * index < bits_; ++index) {
    Word word = 0;
    for (unsigned byte = 0; byte < kWordBytes && !text.empty(); ++byte, text.remove_suffix(1))
      word |= Word{static_cast<unsigned char>(text.back())} << 8 * byte;
    set_word(index, word);
  }
}

void Signal::rest() {
  if (radix_ == Radix::kFlag) return set(0);
  number_ = ~sc_dt::uint64{0};
  // SystemC holds `z` as a clear data bit with a set control bit.
  for (int index = 0; vector_ && index < vector_->size(); ++index) {
    vector_->set_word(index, 0);
    vector_->set_cword(index, used_bits(bits_, index));
  }
}

Signal& Bundle::add(std::string_view name, unsigned bits, Radix radix, Drawing drawing) {
  return signals_.emplace_back(name_.scope + '.' + name_.prefix + std::string(name), bits, radix, drawing);
}

void Bundle::drive_until(Cycle end) {
  rest();
  end_ = end;
}

void Bundle::rest() {
  for (Signal& signal : signals_) signal.rest();
  end_ = kNever;
}

}  // namespace smemsim::wave
