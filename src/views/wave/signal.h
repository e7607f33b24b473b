#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <systemc>

#include "models/chip/cycle.h"
#include "models/isa/lanes.h"

namespace smemsim::wave {

enum class Radix : std::uint8_t { kFlag, kDecimal, kHex, kBinary, kText };

/// A VCD has only changes, so the equal values of successive wavefronts merge in a viewer. For a signal that
/// is `kEdged`, VcdJoiner adds a copy that keeps them apart.
enum class Drawing : std::uint8_t { kPlain, kEdged };
inline constexpr std::string_view kCopyScope = "drawn";

/// A traced value. At rest a flag is 0, and any other signal is undriven (`z`).
class Signal {
 public:
  Signal(std::string path, unsigned bits, Radix radix, Drawing drawing);

  void set(std::uint64_t number);
  /// Bits `32 * index` and up. Set all words, from the lowest on.
  void set_word(unsigned index, Word word);
  /// As ASCII, the way that Verilog holds a string.
  void set_text(std::string_view text);
  void rest();

  /// `SCOPE.NAME`
  const std::string& path() const { return path_; }
  /// Of its copy in kCopyScope; empty if it has none.
  std::string name_of_copy() const;
  Radix radix() const { return radix_; }
  unsigned bits() const { return bits_; }
  void trace_in(sc_core::sc_trace_file* file) const;
  bool ever_driven() const { return ever_driven_; }

 private:
  std::string path_;
  Radix radix_;
  Drawing drawing_;
  unsigned bits_;
  /// SystemC traces a number faster than a logic vector, so the vector is only for 64 bits and more.
  /// A number that overflows its bits is written as `x`, which stands for `z` until VcdJoiner copies it.
  sc_dt::uint64 number_ = 0;
  std::optional<sc_dt::sc_lv_base> vector_;
  bool ever_driven_ = false;
};

/// Signals that are driven together and come to rest together.
class Bundle {
 public:
  struct Name {
    std::string scope;
    std::string prefix{};  ///< of the signals' names
    std::string title{};   ///< of the group that a viewer folds them into; empty to keep them in view
    /// A change of any signal of a stage shows that a new wavefront is there. Only edged signals need it.
    std::string stage{};
  };

  explicit Bundle(Name name) : name_(std::move(name)) {}
  Bundle(const Bundle&) = delete;
  Bundle& operator=(const Bundle&) = delete;

  Signal& add(std::string_view name, unsigned bits, Radix radix, Drawing drawing = Drawing::kPlain);
  const Name& name() const { return name_; }
  const std::deque<Signal>& signals() const { return signals_; }

  /// Clears the signals for values that last until `end`.
  void drive_until(Cycle end);
  /// When the signals come to rest; kNever if they are at rest, or keep their values.
  Cycle end() const { return end_; }
  void rest();

 private:
  Name name_;
  std::deque<Signal> signals_;
  Cycle end_ = kNever;
};

}  // namespace smemsim::wave
