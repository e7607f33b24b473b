#include "src/cli/view_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/cli/input_options.h"
#include "src/support/text.h"
#include "src/views/html/report_page.h"
#include "src/views/timeline/timeline.h"
#include "src/views/wave/waveform.h"

namespace smemsim::cli {
namespace {

CycleWindow read_window(const CommandLine& line) {
  if ((line.has("from") || line.has("to")) && !line.has("wave") && !line.has("timeline") && !line.has("html"))
    line.fail("--from and --to need --wave or --html or --timeline");
  const CycleWindow window{line.number("from").value_or(0), line.number("to").value_or(kNever)};
  if (window.from >= window.to)
    line.fail("--to is the first cycle left out, so it must be greater than --from");
  return window;
}

}  // namespace

void add_view_options(CommandLine& line) {
  line.section("Views");
  line.option("wave", "FILE.vcd", "record a waveform, and FILE.gtkw beside it for GTKWave");
  line.option("timeline", "FILE.json", "record each access's stages as Chrome trace events, for Perfetto");
  line.option("html", "FILE", "write a report page with a heat map, a timeline and each site's banks");
  line.option("from", "CYCLE", "start the waveform and the timelines at this cycle");
  line.option("to", "CYCLE", "end them before this cycle");
}

Views::Views(const CommandLine& line, const Config& config, const std::string& input)
    : window_(read_window(line)) {
  if (const auto path = line.text("wave")) {
    Changes changes = config.changes();
    changes.definitions = read_definitions(line);
    views_.push_back(make_waveform(*path, config.parameters(), changes, window_));
  }
  if (const auto path = line.text("timeline"))
    views_.push_back(make_timeline(*path, config.parameters(), window_));
  if (const auto path = line.text("html"))
    views_.push_back(make_report_page(*path, input == "-" ? "<stdin>" : input, config, window_));
}

std::vector<Observer*> Views::observers() const {
  std::vector<Observer*> observers;
  for (const auto& view : views_) std::ranges::copy(view->observers(), std::back_inserter(observers));
  return observers;
}

void Views::write(const RunResult& run) {
  Cycle cycles = 0;  // the totals count a repeated launch more than once
  for (const KernelResult& kernel : run.kernels) cycles += kernel.totals.cycles;
  if (window_.from != 0 && window_.from >= cycles) {
    throw InputError({fmt::format("--from {}", window_.from)},
                     "the run is over by then: it has " + counted(cycles, "cycle"));
  }
  for (const auto& view : views_) view->finish(run);
  for (const auto& view : views_) view->commit();
}

}  // namespace smemsim::cli
