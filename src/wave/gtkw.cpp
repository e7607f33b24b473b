#include "src/wave/gtkw.h"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "src/support/text.h"

namespace smemsim::wave {
namespace {

// GTKWave's flags, which hold for the lines after `@FLAGS`.
constexpr unsigned kHex = 0x2;
constexpr unsigned kDecimal = 0x4;
constexpr unsigned kBinary = 0x8;
constexpr unsigned kAscii = 0x800;
constexpr unsigned kGroupBegin = 0x800200;
constexpr unsigned kGroupEnd = 0x1000200;
constexpr unsigned kClosed = 0x400000;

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

void write_bundle(std::ostream& out, const Bundle& bundle) {
  if (std::ranges::none_of(bundle.signals(), &Signal::ever_driven)) return;
  const Bundle::Name& name = bundle.name();
  const unsigned closed = name.folded ? kClosed : 0;
  if (!name.title.empty()) write_line(out, kGroupBegin | closed, '-' + name.title);
  for (const Signal& signal : bundle.signals()) {
    const int bits = signal.value().length();
    if (!signal.ever_driven()) continue;
    // The alias in braces is what GTKWave shows.
    write_line(out, flags_of(signal.radix()),
               fmt::format("+{{{}}} {}{}", signal.path().substr(name.scope.size() + 1 + name.prefix.size()),
                           signal.path(), bits > 1 ? fmt::format("[{}:0]", bits - 1) : ""));
  }
  if (!name.title.empty()) write_line(out, kGroupEnd | closed, '-' + name.title);
}

}  // namespace

void write_gtkw(std::ostream& out, const std::string& vcd_name, Cycle start, std::span<Bundle* const> bundles) {
  // The line with `*` sets a zoom at which a lane mask fits in one cycle, and no markers.
  out << fmt::format("[dumpfile] \"{}\"\n[timestart] {}\n[size] 1600 1000\n[sst_expanded] 0\n*-1.4 -1\n",
                     printable(vcd_name), start);
  for (auto bundle = bundles.begin(); bundle != bundles.end();) {
    const std::string scope = (*bundle)->name().scope;
    write_line(out, kGroupBegin, '-' + scope);
    for (; bundle != bundles.end() && (*bundle)->name().scope == scope; ++bundle) write_bundle(out, **bundle);
    write_line(out, kGroupEnd, '-' + scope);
  }
}

}  // namespace smemsim::wave
