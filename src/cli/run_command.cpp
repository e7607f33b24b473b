#include <iostream>

#include "src/cli/chip_options.h"
#include "src/cli/input_options.h"
#include "src/cli/input_progress.h"
#include "src/cli/view_options.h"
#include "src/estimate/estimate_run.h"
#include "src/frontend/common/notes.h"
#include "src/frontend/input_readings.h"
#include "src/sim/simulate.h"
#include "src/support/kept_text.h"
#include "src/support/text.h"
#include "src/views/report/machine_report.h"
#include "src/views/report/text_report.h"

namespace smemsim::cli {
namespace {

enum class Format : std::uint8_t { kText, kJson, kCsv };

/// What takes a further reading of the input.
struct Extras {
  bool conflict_cost = false;
  bool estimate = false;
  bool page = false;  ///< shows the conflict cost unasked, if the input can be read again
};

constexpr const char* kCostOfSharedMemoryAlone =
    "The conflict cost is that of shared memory alone, in the blocks that ran. Global memory, arithmetic and "
    "other blocks can make it matter less or more.";
constexpr const char* kAskForEstimate =
    " --estimate gives its share of a whole launch, from CUDA code with its --grid, an Accel-Sim recording, "
    "or a trace with a 'launch' line.";

void declare_options(CommandLine& line) {
  add_chip_options(line);
  add_input_options(line);
  line.section("Results");
  line.option("format", "FORMAT", "text (the default), json or csv");
  line.option("table", "NAME",
              "the table for csv: summary (the default), kernels, sites, arrays, notes, warps or accesses");
  line.option("sites", "N", "list the N costliest sites (default 10), or all");
  line.flag("per-access", "list every access, with the values that it loaded");
  line.flag("per-warp", "list each warp's cycles by cause");
  line.flag("estimate",
            "estimate the time of the whole launch on the whole chip, and what conflicts cost it");
  line.flag(
      "conflict-cost",
      "simulate again without conflicts, to say what they cost; implies --estimate if the grid is known");
  line.option("max-conflicts", "N", "exit with status 1 if there are more bank conflicts");
  line.flag("lock-step", "run each module as a SystemC process of its own: slower, same results");
  line.option("jobs,j", "N",
              "simulate up to N kernels side by side (default 1), with the same output; not with a view");
  add_view_options(line);
}

CsvTable read_table(const CommandLine& line, Format format) {
  if (line.has("table") && format != Format::kCsv) line.fail("--table needs --format csv");
  if (!line.has("table") && line.has("per-access")) return CsvTable::kAccesses;
  if (!line.has("table") && line.has("per-warp")) return CsvTable::kWarps;
  return static_cast<CsvTable>(
      line.choice("table", {"summary", "kernels", "sites", "arrays", "notes", "warps", "accesses"}));
}

SimulationOptions read_simulation_options(const CommandLine& line, CsvTable table) {
  SimulationOptions options;
  options.most_sites =
      line.text("sites") == "all" ? SIZE_MAX : line.number("sites").value_or(options.most_sites);
  options.per_access = line.has("per-access") || table == CsvTable::kAccesses;
  options.per_warp = line.has("per-warp") || table == CsvTable::kWarps;
  if (line.has("lock-step")) options.lock_step = CycleWindow::always();
  options.jobs = read_jobs(line, 1);
  return options;
}

RunResult simulate_path(const Config& config, const std::string& path, const InputOptions& reading,
                        SimulationOptions options, Extras extras) {
  InputProgress progress;
  const auto [open, open_launches] =
      readings_of(path, progress.watching(reading), extras.conflict_cost, extras.estimate);
  options.on_progress = progress.counter();
  options.on_share = progress.share_setter();
  RunResult run = simulate(config, progress.follow(open()), options);
  run.changes.definitions = reading.definitions;
  const bool may_have_conflicts = run.totals.bank_conflicts != 0 || !run.engine_sites.empty();
  if (extras.conflict_cost || (extras.page && may_have_conflicts && !is_pipe(path)))
    run.conflict_free_cycles = simulate_without_conflicts(config, progress.follow(open()), options);
  const std::size_t earlier_notes = run.notes.size();
  if ((extras.estimate || extras.conflict_cost) && open_launches) {
    add_estimates(config, progress.follow(open_launches()),
                  extras.estimate ? EstimateWish::kAsked : EstimateWish::kIfKnown, run);
  }
  const bool has_failed = run.notes.size() != earlier_notes;
  if (!run.estimate && extras.conflict_cost && run.totals.bank_conflicts + run.totals.retries != 0)
    run.notes.push_back({std::string(kCostOfSharedMemoryAlone) + (has_failed ? "" : kAskForEstimate)});
  return run;
}

/// A limit that holds only because something was not counted must not pass in silence.
int check_limit(const RunResult& run, std::uint64_t most_conflicts, const std::string& input) {
  if (!run.is_complete()) {
    std::cerr << input
              << ": warning: the result is incomplete, and --max-conflicts checks only what was simulated\n";
    for (const Note& note : run.notes) {
      if (note.leaves_out_traffic) std::cerr << "  " << printable(text_of(note)) << '\n';
    }
  } else if (run.totals.instructions == 0) {
    std::cerr << input << ": warning: there is no shared-memory access for --max-conflicts to check\n";
  }
  if (run.totals.bank_conflicts <= most_conflicts) return kDone;
  std::cerr << input << ": " << counted(run.totals.bank_conflicts, "bank conflict")
            << ", more than --max-conflicts " << most_conflicts << " allows\n";
  return kLimitPassed;
}

}  // namespace

int run_command(Arguments arguments) {
  CommandLine line(
      "run", {"INPUT --arch NAME [OPTION]...",
              "Simulates INPUT on one SM. INPUT is a trace, an Accel-Sim or NVBit recording, CUDA source,\n"
              "PTX, a cubin or its listing, a program or library with kernels, a .launches file, or - for\n"
              "standard input.",
              {"traces/transpose.trace --arch hopper", "traces/transpose.trace --arch hopper -D PAD=1",
               "traces/transpose.trace --arch ada --set banks.count=33 --conflict-cost",
               "traces/transpose.cu --arch hopper --block 32,8 --grid 256,256 --arg 2=8192 --estimate",
               "kernelslist.g --arch ampere --format json --max-conflicts 0"}});
  declare_options(line);
  if (!line.parse(arguments)) return kDone;

  const std::string path = line.operand("input");
  const Config config = read_chip(line);
  const auto format = static_cast<Format>(line.choice("format", {"text", "json", "csv"}));
  const CsvTable table = read_table(line, format);
  const std::optional<std::uint64_t> most_conflicts = line.number("max-conflicts");
  SimulationOptions options = read_simulation_options(line, table);
  Views views(line, config, path);
  options.observers = views.observers();

  RunResult run = simulate_path(config, path, read_input_options(line, config), options,
                                {line.has("conflict-cost"), line.has("estimate"), line.has("html")});
  views.write(run);
  if (!line.has("conflict-cost")) run.conflict_free_cycles.reset();  // a view changes no other output
  switch (format) {
    case Format::kText: write_text(std::cout, run, path); break;
    case Format::kJson: write_json(std::cout, run); break;
    case Format::kCsv: write_csv(std::cout, run, table); break;
  }
  return most_conflicts ? check_limit(run, *most_conflicts, printable(path)) : kDone;
}

}  // namespace smemsim::cli
