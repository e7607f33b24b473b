#include "src/wave/vcd_joiner.h"

#include <istream>
#include <ostream>
#include <string>
#include <utility>

#include "src/support/error.h"

namespace smemsim::wave {
namespace {

void skip_past(std::istream& part, std::string_view keyword) {
  for (std::string line; std::getline(part, line) && !line.starts_with(keyword);) {
  }
}

/// SystemC spells out every bit of an undriven vector, where one stands for all.
void write_change(std::ostream& out, std::string_view line) {
  if (line.starts_with("bZ")) out << "bz";
  out << line.substr(line.starts_with("bZ") ? line.find(' ') : 0) << '\n';
}

}  // namespace

void VcdJoiner::copy_declarations(std::istream& part) {
  out_ << "$version smemsim $end\n$comment A nanosecond stands for a cycle. $end\n$timescale 1 ns $end\n";
  skip_past(part, "$scope");
  int depth = 0;
  for (std::string line; std::getline(part, line);) {
    if (line.starts_with("$scope")) ++depth;
    if (line.starts_with("$upscope") && --depth < 0) break;
    out_ << line << '\n';
  }
  out_ << "$enddefinitions $end\n";
}

void VcdJoiner::append(std::istream& part, Cycle start, CycleWindow window) {
  const bool first = !std::exchange(declared_, true);
  if (first) copy_declarations(part);
  skip_past(part, "$dumpvars");
  advance(start + window.from);
  if (first) out_ << "$dumpvars\n";
  std::string line;
  while (std::getline(part, line) && line != "$end") write_change(out_, line);
  if (first) out_ << "$end\n";

  Cycle time = window.from;
  while (std::getline(part, line) && line != kEndMark) {
    if (line.starts_with('#')) time = std::stoull(line.substr(1));
    if (line.empty() || line.starts_with('#') || line.starts_with('$') || time >= window.to) continue;
    advance(start + time);
    write_change(out_, line);
  }
  if (!part) throw InputError({"--wave"}, "the temporary folder (TMPDIR) has no room for the waveform");
}

void VcdJoiner::finish(Cycle end) { advance(end); }

void VcdJoiner::advance(Cycle time) {
  if (std::exchange(time_, time) != time) out_ << '#' << time << '\n';
}

}  // namespace smemsim::wave
