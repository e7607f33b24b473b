#include "src/views/wave/gtkw.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <vector>

#include "src/support/text.h"
#include "src/views/wave/vcd_joiner.h"

namespace smemsim::wave {
namespace {

// GTKWave's flags, which hold for the lines after `@FLAGS`.
constexpr unsigned kHex = 0x2;
constexpr unsigned kDecimal = 0x4;
constexpr unsigned kBinary = 0x8;
constexpr unsigned kComment = 0x200;
constexpr unsigned kAscii = 0x800;
constexpr unsigned kGroupBegin = 0x800200;
constexpr unsigned kGroupEnd = 0x1000200;
constexpr unsigned kClosed = 0x400000;

constexpr unsigned kFramePixels = 200;
// What the window leaves beside the names depends on the desktop's theme.
constexpr unsigned kFewestWavePixels = 860;
constexpr unsigned kMostWavePixels = 900;
constexpr Cycle kMostWidening = 3;
constexpr Cycle kCyclesWithoutAccess = 12;  // so few that a lane mask fits in each

unsigned flags_of(Radix radix) {
  switch (radix) {
    case Radix::kDecimal: return kDecimal;
    case Radix::kHex: return kHex;
    case Radix::kText: return kAscii;
    default: return kBinary;
  }
}

void write_line(std::ostream& out, unsigned flags, const std::string& text) {
  out << fmt::format("@{:x}\n{}\n", flags, text);
}

void write_signal(std::ostream& out, const Signal& signal) {
  if (!signal.ever_driven()) return;
  const std::string& path = signal.path();
  const std::string copy = signal.name_of_copy();
  // The alias in braces is what GTKWave shows.
  write_line(out, flags_of(signal.radix()),
             fmt::format("+{{{}}} {}{}", path.substr(path.find('.') + 1),
                         copy.empty() ? path : fmt::format("{}.{}", kCopyScope, copy),
                         signal.bits() > 1 ? fmt::format("[{}:0]", signal.bits() - 1) : ""));
}

void write_signals(std::ostream& out, const Bundle& bundle) {
  for (const Signal& signal : bundle.signals()) write_signal(out, signal);
}

template <class Contents>
void write_group(std::ostream& out, const std::string& title, unsigned flags, const Contents& contents) {
  write_line(out, kGroupBegin | flags, '-' + title);
  contents();
  write_line(out, kGroupEnd | flags, '-' + title);
}

bool was_driven(const Bundle* bundle) { return std::ranges::any_of(bundle->signals(), &Signal::ever_driven); }

/// The bundles with a title go into one closed group, so that the whole pipeline fits on a screen.
void write_scope(std::ostream& out, std::span<Bundle* const> bundles) {
  std::vector<const Bundle*> folded;
  for (const Bundle* const bundle : bundles) {
    if (bundle->name().title.empty()) {
      write_signals(out, *bundle);
    } else if (was_driven(bundle)) {
      folded.push_back(bundle);
    }
  }
  if (folded.empty()) return;
  write_group(out, "more", kClosed, [&] {
    for (const Bundle* const bundle : folded)
      write_group(out, bundle->name().title, 0, [&] { write_signals(out, *bundle); });
  });
}

/// GTKWave's zoom is the cycles in a frame of 200 pixels.
Cycle frame_for(CycleWindow cycles) {
  return ((cycles.to - cycles.from) * kFramePixels + kFewestWavePixels - 1) / kFewestWavePixels;
}

/// The cycles to fit into the width. GTKWave jumps to the start of the waveform if the screen would reach
/// past its end. So for an access near the end, it shows all from the start if that is not much more.
CycleWindow cycles_in_view(const FirstScreen& screen) {
  const CycleWindow recorded = screen.recorded;
  if (!screen.access) return {recorded.from, recorded.from + kCyclesWithoutAccess};
  const auto [issue, result] = *screen.access;
  const Cycle margin = 1 + (result - issue) / 32;
  const CycleWindow wanted{issue - std::min(issue - recorded.from, margin), result + margin};
  const Cycle widest = (frame_for(wanted) * kMostWavePixels + kFramePixels - 1) / kFramePixels;
  if (wanted.from + widest <= recorded.to) return wanted;
  if (recorded.to - recorded.from <= kMostWidening * widest) return {recorded.from, wanted.to};
  return {recorded.to - widest, recorded.to - widest + (wanted.to - wanted.from)};
}

void write_window(std::ostream& out, const FirstScreen& screen) {
  const CycleWindow cycles = cycles_in_view(screen);
  out << fmt::format("[timestart] {}\n[size] 1280 800\n[sst_expanded] 0\n[signals_width] 330\n*{:.4f}",
                     cycles.from, -std::log2(static_cast<double>(frame_for(cycles))));
  // After the zoom come the cursor, and the markers from A on.
  out << (screen.access ? fmt::format(" {} {} {}\n[markername] Aissue\n[markername] Bresult\n", screen.cursor,
                                      screen.access->from, screen.access->to)
                        : " -1\n");
}

void write_first_screen(std::ostream& out, std::span<Bundle* const> bundles, const FirstScreen& screen) {
  std::map<std::string_view, const Signal*> by_path;
  for (const Bundle* const bundle : bundles) {
    for (const Signal& signal : bundle->signals()) by_path[signal.path()] = &signal;
  }
  for (const std::string& caption : screen.captions) write_line(out, kComment, '-' + printable(caption));
  write_line(out, kBinary, fmt::format("+{{{1}}} {0}.{1}", VcdJoiner::kClockScope, VcdJoiner::kClock));
  for (const FirstScreen::Group& group : screen.groups) {
    write_line(out, kComment, '-' + group.title);
    for (const std::string& path : group.signals) write_signal(out, *by_path.at(path));
  }
}

}  // namespace

void write_gtkw(OutputFile& file, const std::string& vcd_path, std::span<Bundle* const> bundles,
                const FirstScreen& screen) {
  std::ostream& out = file.stream();
  // From both full paths, GTKWave finds the waveform even after the two files have moved together.
  const auto full = [](const std::string& path) {
    return printable(std::filesystem::absolute(path).string());
  };
  out << fmt::format("[dumpfile] \"{}\"\n[savefile] \"{}\"\n", full(vcd_path), full(file.path().text()));
  write_window(out, screen);
  write_first_screen(out, bundles, screen);
  const bool folds = screen.access.has_value();
  for (auto first = bundles.begin(); first != bundles.end();) {
    const std::string& scope = (*first)->name().scope;
    const auto end =
        std::find_if(first, bundles.end(), [&](const Bundle* next) { return next->name().scope != scope; });
    if (std::any_of(first, end, was_driven))
      write_group(out, folds ? "all of " + scope : scope, folds ? kClosed : 0, [&] {
        write_scope(out, {first, end});
      });
    first = end;
  }
}

}  // namespace smemsim::wave
