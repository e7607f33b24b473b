#include <fmt/format.h>

#include <filesystem>
#include <iostream>

#include "src/advise/launch_gains.h"
#include "src/advise/report/edit_wording.h"
#include "src/advise/report/reports.h"
#include "src/cli/chip_options.h"
#include "src/cli/input_options.h"
#include "src/cli/input_progress.h"
#include "src/frontend/input_readings.h"
#include "src/frontend/native/trace_writer.h"
#include "src/support/child_process.h"
#include "src/support/output_file.h"
#include "src/support/run_files.h"
#include "src/support/text.h"

namespace smemsim::cli {
namespace {

void declare_options(CommandLine& line) {
  add_chip_options(line);
  add_input_options(line);
  line.section("Results");
  line.option("format", "FORMAT", "text (the default) or json");
  line.option("patch", "FILE",
              "write the best edit of CUDA source as a diff, for 'patch -p0'; none if nothing gains");
  line.option("write", "FILE", "write the accesses under the best layout, as a trace");
  line.option("html", "FILE", "draw the banks before and after, as one page");
  line.flag("estimate", "estimate what each choice gains the whole launch; the default if the grid is known");
  line.flag("no-estimate", "leave that out, which is quicker");
  line.option("simulate", "N",
              "take cycles from the first N accesses of each kernel (default 50000), or all");
  line.option("top", "N",
              "of a launch file, advise in full on the N kernels that would gain most (default 3), or all");
  line.flag("no-compile", "for CUDA source, give snippets in place of edits that were compiled and run");
  line.option("jobs,j", "N", "compile N edits side by side (default: one for each core)");
}

advise::Options read_options(const CommandLine& line) {
  advise::Options options;
  options.simulated_accesses = line.text("simulate") == "all"
                                   ? UINT64_MAX
                                   : line.number("simulate").value_or(options.simulated_accesses);
  if (line.has("estimate") && line.has("no-estimate"))
    line.fail("--estimate and --no-estimate contradict each other");
  if (options.simulated_accesses == 0) line.fail("--simulate needs at least 1 access");
  options.featured_kernels =
      line.text("top") == "all" ? SIZE_MAX : line.number("top").value_or(options.featured_kernels);
  options.dynamic_bytes = read_input_options(line).cuda.dynamic_shared_bytes.value_or(0);
  if (line.has("patch") && line.has("no-compile"))
    line.fail("--patch and --no-compile contradict each other");
  options.jobs = read_jobs(line, usable_cores());
  return options;
}

void edit_with_progress(const Config& config, const std::string& path, const InputOptions& input,
                        advise::Options options, advise::Advice& advice) {
  ProgressLine progress;
  options.on_trials = [&](const advise::Profile& kernel, std::size_t ended, std::size_t all) {
    progress.update(fmt::format("{}: {} of {} compiled and run", printable(advise::name_of(kernel)), ended,
                                counted(all, "edit")),
                    {});
  };
  advise::try_edits(config, path, input, options, advice);
}

/// GNU patch takes no file from a diff that leads out of its folder.
bool leaves_folder(const advise::KernelAdvice* kernel) {
  return std::ranges::any_of(kernel->choices.front().edit->rewrite.edited_files(), [](const auto& file) {
    const std::filesystem::path path(advise::path_for_patch(file.first));
    return path.is_absolute() || std::ranges::count(path, std::filesystem::path("..")) != 0;
  });
}

void write_patch(const advise::Advice& advice, OutputFile& file) {
  const advise::Patch patch = advise::patch_of(advice);
  const std::string name = printable(file.path().text());
  if (patch.diff.empty()) {
    const bool has_source = std::ranges::any_of(
        advice.kernels, [](const auto& kernel) { return kernel.profile->kernel.source != nullptr; });
    constexpr std::string_view kNoSource =
        "only CUDA source can be edited. Give the .cu file with --kernel and its launch, which 'smemsim "
        "kernels' lists "
        "for a capture";
    std::cerr << fmt::format(
        "{} was not written: {}.{}\n", name, has_source ? "there is no edit that gains" : kNoSource,
        FileStamp::of(file.path().text()) ? " The file of that name is an older one." : "");
    return;
  }
  file.stream() << advise::text_of(patch, advice);
  file.commit();
  for (const advise::KernelAdvice* const kernel : patch.left_out) {
    std::cerr << fmt::format(
        "{} lacks the edit of {}, since another changes the same code: advise again after it.\n", name,
        printable(advise::name_of(*kernel->profile)));
  }
  if (std::ranges::any_of(patch.kernels, leaves_folder))
    std::cerr << name
              << " names a file outside this folder, so patch will ask for it; or give it, as in 'patch FILE "
              << name << "'.\n";
}

}  // namespace

int advise_command(Arguments arguments) {
  CommandLine line(
      "advise",
      {"INPUT --arch NAME [OPTION]...",
       "Finds the padding, swizzle or bank mode that suits all accesses to each shared array. In CUDA\n"
       "source it makes the best few as edits, compiles and runs them, and shows those that gain.\n"
       "INPUT is anything that 'smemsim run' reads.",
       {"traces/transpose.cu --arch hopper --block 32,8 --grid 256,256 --arg 2=8192 --patch fix.diff",
        "traces/transpose.trace --arch ada", "traces/ldmatrix.trace --arch hopper --html banks.html",
        "kernel.traceg --arch ampere --write fixed.trace --format json"}});
  declare_options(line);
  if (!line.parse(arguments)) return kDone;

  const std::string path = line.operand("input");
  const Config config = read_chip(line);
  const bool as_json = line.choice("format", {"text", "json"}) == 1;
  advise::Options options = read_options(line);
  std::optional<OutputFile> trace;
  std::optional<OutputFile> page;
  std::optional<OutputFile> patch;
  if (const auto target = line.text("patch")) patch.emplace(*target);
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
  advise::rank_kernels(advice, options.featured_kernels);
  if (trace) {
    write_trace(*advise::with_best_layouts(open(), advice), trace->stream(), TraceDetail::kAccessesOnly);
    trace->stream().flush();
  }
  if (!line.has("no-compile"))
    edit_with_progress(config, path, read_input_options(line, config), options, advice);
  if (patch) write_patch(advice, *patch);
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
