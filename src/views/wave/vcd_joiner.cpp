#include "src/views/wave/vcd_joiner.h"

#include <fmt/format.h>

#include <algorithm>
#include <istream>
#include <ostream>
#include <sstream>
#include <string>
#include <utility>

#include "src/support/error.h"
#include "src/support/text.h"

namespace smemsim::wave {
namespace {

constexpr std::size_t kBatchBytes = std::size_t{64} << 10;
// SystemC's codes are letters.
constexpr char kClockCode = '!';
constexpr char kCopyCodeSuffix = '+';
/// The clock stops in a longer stretch without any change, which could otherwise fill a disk.
constexpr Cycle kLongestClockedPause = 1000;

std::string clock_in(Cycle cycle) { return {cycle % 2 == 0 ? '1' : '0', kClockCode, '\n'}; }
std::string stamp(Cycle cycle) { return '#' + std::to_string(cycle) + '\n'; }

/// SystemC counts its codes up from `aaaaa`, so they can index a table.
std::size_t number_of(std::string_view code) {
  std::size_t number = 0;
  for (const char letter : code) number = ('z' - 'a' + 1) * number + static_cast<std::size_t>(letter - 'a');
  return number;
}

void skip_past(std::istream& part, std::string_view keyword) {
  for (std::string line; std::getline(part, line) && !line.starts_with(keyword);) {
  }
}

}  // namespace

VcdJoiner::VcdJoiner(std::ostream& out, std::span<Bundle* const> bundles, std::string_view comment)
    : out_(out), comment_(printable(trim(comment))) {
  std::ranges::replace(comment_, '$', '?');  // which would begin a keyword
  for (const Bundle* const bundle : bundles) {
    if (bundle->name().stage.empty()) continue;
    Stage& stage = stages_[bundle->name().stage];
    for (const Signal& signal : bundle->signals()) {
      Wire& wire = wires_[signal.path()] = {.stage = &stage, .name_of_copy = signal.name_of_copy()};
      if (!wire.name_of_copy.empty()) stage.copied.push_back(&wire);
    }
  }
}

void VcdJoiner::copy_declarations(std::istream& part) {
  out_ << "$version smemsim $end\n$comment A nanosecond stands for a cycle. " << comment_
       << " $end\n$timescale 1 ns $end\n";
  skip_past(part, "$scope");
  std::string scope;
  std::string copies;
  for (std::string line; std::getline(part, line);) {
    if (line.starts_with("$upscope") && std::exchange(scope, "").empty()) break;
    out_ << line << '\n';
    std::istringstream words(line);
    std::string keyword;
    std::string word;
    std::string bits;
    std::string code;
    words >> keyword >> word;
    if (keyword == "$scope" && words >> scope && scope == kClockScope)
      out_ << "$var wire 1 " << kClockCode << ' ' << kClock << " $end\n";
    if (keyword != "$var" || !(words >> bits >> code >> word)) continue;
    const auto wire = wires_.find((scope + '.').append(word));
    if (wire == wires_.end()) continue;
    by_code_.resize(std::max(by_code_.size(), number_of(code) + 1));
    by_code_[number_of(code)] = &wire->second;
    if (const std::string& name = wire->second.name_of_copy; !name.empty()) {
      copies += fmt::format("$var wire {} {}{} {} [{}:0] $end\n", bits, code, kCopyCodeSuffix, name,
                            std::stoul(bits) - 1);
    }
  }
  out_ << "$scope module " << kCopyScope << " $end\n" << copies << "$upscope $end\n$enddefinitions $end\n";
}

void VcdJoiner::append(std::istream& part, Cycle start, CycleWindow window) {
  const bool first = !std::exchange(declared_, true);
  if (first) copy_declarations(part);
  skip_past(part, "$dumpvars");
  if (first) {
    time_ = start + window.from;
    changes_ += stamp(time_) + "$dumpvars\n" + clock_in(time_);
  }
  advance(start + window.from);
  std::string line;
  while (std::getline(part, line) && line != "$end") add_change(line);
  if (first) changes_ += "$end\n";

  Cycle time = window.from;
  while (std::getline(part, line) && line != kEndMark) {
    if (part.eof()) continue;  // a line that a full disk has cut
    if (line.starts_with('#')) time = std::stoull(line.substr(1));
    if (line.empty() || line.starts_with('#') || line.starts_with('$') || time >= window.to) continue;
    advance(start + time);
    add_change(line);
  }
  flush();
  if (!part) {
    throw MachineError({"--wave"},
                       "the waveform does not fit in the temporary folder (TMPDIR) or under `ulimit -f`; "
                       "--from and --to make it smaller");
  }
}

void VcdJoiner::finish(Cycle end) {
  advance(end);
  flush();
}

void VcdJoiner::advance(Cycle time) {
  if (time == time_) return;
  add_edges();
  if (time - time_ > kLongestClockedPause) {
    changes_ += stamp(time_ + 1) + 'z' + kClockCode + '\n';
    time_ = time - 1;
  }
  while (time_ < time) {
    ++time_;
    changes_ += stamp(time_) + clock_in(time_);
  }
}

// Where a stage repeats a value, its copy passes through `z` in no time, and GTKWave draws an edge. The
// signal itself does not, since a script could take that for two changes.
void VcdJoiner::add_edges() {
  for (const auto& [name, stage] : stages_) {
    if (stage.changed_at != time_) continue;
    for (const Wire* const wire : stage.copied) {
      if (wire->change.empty() || wire->changed_at == time_) continue;
      changes_.append("bz").append(wire->change, wire->change.find(' ')).push_back('\n');
      changes_.append(wire->change).push_back('\n');
    }
  }
}

// SystemC spells out every bit of an undriven vector, where one stands for all. See Signal for `x`.
void VcdJoiner::add_change(std::string_view line) {
  if (line.empty()) return;
  const bool rests = line.starts_with("bZ") || line.starts_with("bx");
  const std::string_view code = line.substr(line.starts_with('b') ? line.find(' ') + 1 : 1);
  const std::size_t start = changes_.size();
  (rests ? changes_.append("bz ").append(code) : changes_.append(line)).push_back('\n');
  if (const std::size_t number = number_of(code); number < by_code_.size() && by_code_[number] != nullptr) {
    Wire& wire = *by_code_[number];
    wire.stage->changed_at = wire.changed_at = time_;
    if (!wire.name_of_copy.empty()) {
      wire.change.assign(changes_, start).back() = kCopyCodeSuffix;  // in place of the line's end
      changes_.append(wire.change).push_back('\n');
      if (rests) wire.change.clear();
    }
  }
  if (changes_.size() >= kBatchBytes) flush();
}

void VcdJoiner::flush() {
  out_ << changes_;
  changes_.clear();
}

}  // namespace smemsim::wave
