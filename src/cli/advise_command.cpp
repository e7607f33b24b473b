#include <iostream>

#include "src/advise/launch_gains.h"
#include "src/advise/report/reports.h"
#include "src/cli/chip_options.h"
#include "src/cli/input_options.h"
#include "src/cli/input_progress.h"
#include "src/cli/input_readings.h"
#include "src/frontend/native/trace_writer.h"
#include "src/support/output_file.h"

namespace smemsim::cli {
namespace {

void declare_options(CommandLine& line) {
  add_chip_options(line);
  add_input_options(line);
  line.section("Results");
  line.option("format", "FORMAT", "text (the default) or json");
  line.option("write", "FILE", "write the accesses under the best layout, as a trace");
  line.option("html", "FILE", "draw the banks before and after, as one page");
  line.flag("estimate", "estimate what each choice gains the whole launch; the default if the grid is known");
  line.flag("no-estimate", "leave that out, which is quicker");
  line.option("simulate", "N",
              "take cycles from the first N accesses of each kernel (default 50000), or all");
}

advise::Options read_options(const CommandLine& line) {
  advise::Options options;
  options.simulated_accesses = line.text("simulate") == "all"
                                   ? UINT64_MAX
                                   : line.number("simulate").value_or(options.simulated_accesses);
  if (line.has("estimate") && line.has("no-estimate"))
    line.fail("--estimate and --no-estimate contradict each other");
  if (options.simulated_accesses == 0) line.fail("--simulate needs at least 1 access");
  options.dynamic_bytes = read_input_options(line).cuda.dynamic_shared_bytes.value_or(0);
  return options;
}

}  // namespace

int advise_command(Arguments arguments) {
  CommandLine line(
      "advise",
      {"INPUT --arch NAME [OPTION]...",
       "Finds the padding, swizzle or bank mode that suits all accesses to each shared array, and\n"
       "prints code for the best few. INPUT is anything that 'smemsim run' reads.",
       {"traces/transpose.trace --arch ada", "traces/ldmatrix.trace --arch hopper --html banks.html",
        "kernel.traceg --arch ampere --write fixed.trace --format json"}});
  declare_options(line);
  if (!line.parse(arguments)) return kDone;

  const std::string path = line.operand("input");
  const Config config = read_chip(line);
  const bool as_json = line.choice("format", {"text", "json"}) == 1;
  advise::Options options = read_options(line);
  std::optional<OutputFile> trace;
  std::optional<OutputFile> page;
  if (const auto target = line.text("write")) trace.emplace(*target);
  if (const auto target = line.text("html")) page.emplace(*target);

  InputProgress progress;
  const auto [open, open_launches] = readings_of(path, progress.watching(read_input_options(line, config)),
                                                 trace.has_value(), line.has("estimate"));
  options.on_progress = progress.counter();
  advise::Advice advice = advise::advise(config, progress.follow(open()), options);
  advice.changes.definitions = read_definitions(line);
  progress.finish();
  if (open_launches && !line.has("no-estimate"))
    advise::add_estimates(config, open_launches,
                          line.has("estimate") ? EstimateWish::kAsked : EstimateWish::kIfKnown, advice);
  if (trace) {
    write_trace(*advise::with_best_layouts(open(), advice), trace->stream(), TraceDetail::kAccessesOnly);
    trace->stream().flush();
  }
  if (page) {
    advise::write_html(page->stream(), advice, path);
    page->commit();
  }
  if (trace) trace->commit();
  if (as_json) {
    advise::write_json(std::cout, advice);
  } else {
    advise::write_text(std::cout, advice, path);
  }
  return kDone;
}

}  // namespace smemsim::cli
