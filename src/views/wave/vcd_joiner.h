#pragma once

#include <iosfwd>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/views/wave/signal.h"

namespace smemsim::wave {

/// Joins the VCD files that SystemC writes, one a kernel and all with the same signals, on one time line.
/// It leaves out SystemC's date and root scope, so that equal runs give equal files. It adds a clock, and the
/// copies of edged signals.
class VcdJoiner {
 public:
  /// The comment that must end each part. SystemC ignores a failed write, so only its absence shows one.
  static constexpr const char* kEndMark = "complete";
  static constexpr std::string_view kClockScope = "warp_scheduler";
  static constexpr std::string_view kClock = "clock";

  /// `comment` may be any text.
  VcdJoiner(std::ostream& out, std::span<Bundle* const> bundles, std::string_view comment);

  /// Adds the cycles `window` of a part whose cycle 0 is `start` on the time line.
  void append(std::istream& part, Cycle start, CycleWindow window);
  void finish(Cycle end);
  bool empty() const { return !declared_; }

 private:
  struct Stage;
  struct Wire {
    Stage* stage = nullptr;
    std::string name_of_copy{};
    std::string change{};  ///< the copy's latest, if that drives it
    Cycle changed_at = kNever;
  };
  struct Stage {
    std::vector<Wire*> copied{};
    Cycle changed_at = kNever;
  };

  void copy_declarations(std::istream& part);
  void advance(Cycle time);
  void add_change(std::string_view line);
  void add_edges();
  void flush();

  std::ostream& out_;
  std::string comment_;
  std::map<std::string, Stage> stages_;
  std::map<std::string, Wire> wires_;  ///< the signals of the stages, by path
  std::vector<Wire*> by_code_;         ///< null for other signals
  std::string changes_;                ///< not yet written
  bool declared_ = false;
  Cycle time_ = kNever;
};

}  // namespace smemsim::wave
