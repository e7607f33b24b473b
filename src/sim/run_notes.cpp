#include "src/sim/run_notes.h"

#include <fmt/format.h>

#include "src/support/text.h"

namespace smemsim {

std::string_view winner_under(WritePolicy policy) {
  switch (policy) {
    case WritePolicy::kLowestLane: return "the lowest lane of the last phase wins";
    case WritePolicy::kHighestLane: return "the highest lane wins";
    case WritePolicy::kChangedValue: return "a lane that changes the old value wins";
    case WritePolicy::kSerialize: return "the lanes store one after another, so the highest wins";
  }
  return {};
}

namespace {

std::string collision_note(const Config& config) {
  const std::string_view winner = winner_under(config.parameters().write_arbiter.policy);
  const Evidence evidence = config.provenance("write_arbiter.policy").evidence;
  if (evidence == Evidence::kAssumed) {
    return fmt::format("Which of the colliding lanes wins is undocumented on {}. This run assumes that {}.",
                       config.name(), winner);
  }
  if (evidence == Evidence::kChosen)
    return fmt::format("Where stores collide, {}, as write_arbiter.policy asks.", winner);
  return fmt::format("Where stores collide, {} ({} on {}; CUDA promises no winner).", winner,
                     name_of(evidence), config.name());
}

void add_design_notes(const Config& config, RunResult& run) {
  for (std::string& warning : fit_warnings({&config, 1})) run.notes.push_back({std::move(warning)});
  if (run.prices.is_scaled()) {
    run.notes.push_back({fmt::format(
        "The table {} has no figures for {}, so energy and area are scaled from its nearest entries.",
        run.prices.table, run.prices.outside)});
  }
}

}  // namespace

void add_run_notes(const Config& config, RunResult& run) {
  const bool copies = run.totals.by_kind[WavefrontKind::kBulk] != 0;
  const bool uses_banks =
      run.totals.instructions != 0 || copies || run.totals.by_kind[WavefrontKind::kWgmma] != 0;
  if (copies) {
    run.notes.push_back(
        {"The cycles take bulk copies to find their data in L2, with no other SM at work; "
         "--estimate gives them their share of the chip."});
  }
  if (run.totals.by_kind[WavefrontKind::kCopy] != 0 && config.parameters().copies.heeds_source) {
    run.notes.push_back(
        {"The wavefronts of cp.async are those that Nsight Compute counts, and its cycles follow measured "
         "time, which can differ. The cycles take its data to be in the L1 cache, or in L2 for "
         "cp.async.cg."});
  }
  if (run.totals.retries != 0) {
    run.notes.push_back(
        {"How often warps make each other's atomics retry turns on single cycles. Where they do, the "
         "wavefronts and the cycles can be off by half."});
  }
  if (!uses_banks && run.is_complete())
    run.notes.push_back({"There is no shared-memory access in what was run."});
  if (run.launches() > run.kernels.size()) {
    run.notes.push_back(
        {"The totals, sites, arrays and the total estimate count each launch as often as it is repeated. "
         "The figures of a kernel are those of one launch."});
  }
  add_design_notes(config, run);
  if (run.totals.store_collisions != 0) {
    run.notes.push_back(
        {"Colliding stores race. 'smemsim check' lists them, and the races between warps too."});
    run.notes.push_back({collision_note(config)});
  }
  if (run.totals.blocks > run.launches() && uses_banks) {
    run.notes.push_back({fmt::format("The cycles are those of one SM running all {}, not of a whole GPU.",
                                     counted(run.totals.blocks, "block"))});
  }
}

}  // namespace smemsim
