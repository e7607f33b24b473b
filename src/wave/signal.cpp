#include "src/wave/signal.h"

namespace smemsim::wave {
namespace {

/// The bits of a word that lie inside the value. SystemC's clean_tail shifts out of range if that is all of
/// them.
Word used_bits(const sc_dt::sc_lv_base& value, unsigned index) {
  const unsigned bits = value.length() - 32 * index;
  return bits < 32 ? (Word{1} << bits) - 1 : ~Word{0};
}

}  // namespace

Signal::Signal(std::string path, unsigned bits, Radix radix)
    : path_(std::move(path)), radix_(radix), value_(static_cast<int>(bits)) {
  rest();
}

void Signal::set(std::uint64_t number) {
  for (int index = 0; index < value_.size(); ++index, number >>= 32)
    set_word(index, static_cast<Word>(number));
}

void Signal::set_word(unsigned index, Word word) {
  value_.set_word(index, word & used_bits(value_, index));
  value_.set_cword(index, 0);
  ever_driven_ = true;
}

void Signal::set_text(std::string_view text) {
  for (int index = 0; index < value_.size(); ++index) {
    Word word = 0;
    for (unsigned byte = 0; byte < kWordBytes && !text.empty(); ++byte, text.remove_suffix(1))
      word |= Word{static_cast<unsigned char>(text.back())} << 8 * byte;
    set_word(index, word);
  }
}

void Signal::rest() {
  if (radix_ == Radix::kFlag) return set(0);
  // SystemC holds `z` as a clear data bit with a set control bit.
  for (int index = 0; index < value_.size(); ++index) {
    value_.set_word(index, 0);
    value_.set_cword(index, used_bits(value_, index));
  }
}

Signal& Bundle::add(std::string_view name, unsigned bits, Radix radix) {
  return signals_.emplace_back(name_.scope + '.' + name_.prefix + std::string(name), bits, radix);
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
