#include <smemsim/smemsim.h>

#include "src/api/bridge.h"
#include "src/estimate/estimate_run.h"
#include "src/frontend/common/operation_names.h"
#include "src/frontend/open_input.h"
#include "src/sim/simulate.h"
#include "src/support/text.h"
#include "src/views/report/machine_report.h"
#include "src/views/report/result_records.h"

namespace smemsim::api {
namespace {

Result public_result(const RunResult& run) {
  Result result{.totals = public_totals(run.totals), .complete = run.is_complete()};
  result.code = code_of(run).kind_name();
  result.target = code_of(run).target;
  for (const WavefrontKind kind : kWavefrontKinds)
    result.wavefronts_by_kind.emplace(name_of(kind), run.totals.by_kind[kind]);
  result.retries = run.totals.retries;
  result.bank_reads = run.totals.work.reads;
  result.bank_writes = run.totals.work.writes;
  result.crossbar_words = run.totals.work.words;
  result.energy_pj = run.energy_pj();
  result.area_mm2 = run.prices.area_mm2;
  result.cost_scaled = run.prices.is_scaled();
  run.sites.for_each([&](const SiteResult& entry) {
    result.sites.push_back({.kernel = run.kernels[entry.kernel].name,
                            .file = entry.site.where.file,
                            .line = entry.site.where.line,
                            .label = entry.site.label,
                            .op = to_string(entry.site.op),
                            .array = entry.site.array,
                            .instructions = entry.counts.instructions,
                            .wavefronts = entry.counts.wavefronts,
                            .bank_conflicts = entry.counts.bank_conflicts});
  });
  result.notes = public_notes(run.notes);
  for (const KernelResult& kernel : run.kernels) {
    result.launches.push_back({kernel.name, kernel.listed.name, kernel.listed.group, kernel.listed.repeat,
                               public_totals(kernel.totals), kernel.is_complete});
  }
  if (run.estimate) {
    result.estimate = public_estimate(*run.estimate);
    for (const KernelResult& kernel : run.kernels)
      result.kernel_estimates.push_back(kernel.estimate ? public_estimate(*kernel.estimate) : Estimate{});
  }
  result.json = text_from([&](std::ostream& out) { write_json(out, run); });
  return result;
}

Result simulate_readings(const Config& config, const InputReadings& input, const Options& options) {
  const auto turn = take_turn();
  const smemsim::Config& chip = Chip::of(config);
  RunResult run =
      simulate(chip, *input.as_chosen(),
               {.most_sites = options.sites, .per_access = options.per_access, .per_warp = options.per_warp});
  run.changes.definitions = options.definitions;
  if (options.estimate) add_estimates(chip, *input.whole_launches(), EstimateWish::kAsked, run);
  return public_result(run);
}

}  // namespace

InputOptions input_options(const Options& options, const Config& config) {
  InputOptions input{.definitions = options.definitions,
                     .kernel = options.kernel,
                     .cuda = {.block = options.block,
                              .grid = options.grid,
                              .dynamic_shared_bytes = options.dynamic_shared,
                              .arguments = options.arguments,
                              .buffers = options.buffers,
                              .tensor_maps = options.tensor_maps,
                              .seed = options.seed,
                              .max_instructions = options.max_instructions,
                              .include_folders = options.include_folders,
                              .compiler_options = options.nvcc_options,
                              .uses_cache = options.cache,
                              .chip_target = Chip::of(config).parameters().launch.target,
                              .named_arguments = options.named_arguments,
                              .cluster = options.cluster}};
  if (!options.cuda_arch.empty()) input.cuda.target = options.cuda_arch;
  if (options.code == "machine") input.cuda.code = KernelCode::Kind::kMachine;
  if (options.code == "ptx") input.cuda.code = KernelCode::Kind::kPtx;
  if (!options.code.empty() && !input.cuda.code)
    throw Error("code must be machine or ptx, not " + in_quotes(options.code));
  if (options.blocks.empty()) return input;
  input.blocks = IndexSet::parse(options.blocks);
  if (!input.blocks)
    throw Error("blocks needs indices and ranges such as 0,4-7, not " + in_quotes(options.blocks));
  return input;
}

InputReadings readings_of_text(std::string_view text, const InputOptions& options) {
  InputOptions whole = options;
  whole.blocks.reset();
  return {[=] { return open_input(TextSource(kTextName, text), options); },
          [=] { return open_input(TextSource(kTextName, text), whole); }};
}

Estimate public_estimate(const smemsim::Estimate& estimate) {
  Estimate result{estimate.cycles, estimate.microseconds, estimate.conflict_free_cycles,
                  std::string(name_of(estimate.limiter)), estimate.resident_blocks};
  for (std::size_t unit = 0; unit < kUnits; ++unit)
    result.busy.emplace(name_of(static_cast<Unit>(unit)), estimate.busy[unit]);
  return result;
}

std::vector<Note> public_notes(const std::vector<smemsim::Note>& notes) {
  std::vector<Note> result;
  result.reserve(notes.size());
  for (const smemsim::Note& note : notes) result.push_back({note.text, note.count, note.leaves_out_traffic});
  return result;
}

std::unique_lock<std::mutex> take_turn() {
  static std::mutex turns;
  return std::unique_lock(turns);
}

Operation operation_named(std::string_view name) {
  const std::optional<Operation> op = parse_operation(name);
  if (!op) throw Error(unknown_operation(name));
  return *op;
}

Totals public_totals(const smemsim::Totals& totals) {
  return {totals.instructions, totals.wavefronts, totals.bank_conflicts, totals.cycles};
}

std::string version() { return SMEMSIM_VERSION; }

std::vector<std::string> architectures() { return shipped_architectures(); }

Config::Config(std::shared_ptr<const Chip> chip) : chip_(std::move(chip)) {}

Config Config::load(const std::string& name_or_path, const std::map<std::string, std::string>& settings) {
  std::vector<Override> overrides;
  overrides.reserve(settings.size());
  for (const auto& [key, value] : settings) overrides.push_back({key, value});
  return with_public_errors([&] {
    return Config(std::make_shared<Chip>(Chip{smemsim::Config::load(name_or_path).with(overrides)}));
  });
}

const std::string& Config::name() const { return chip_->config.name(); }

std::string Config::value(const std::string& key) const {
  return with_public_errors([&] { return chip_->config.value(key); });
}

Cost cost(const Config& config, std::string_view op, const Addresses& addresses, std::uint32_t active) {
  const Parameters& parameters = Chip::of(config).parameters();
  smemsim::Instruction access;
  access.op = operation_named(op);
  access.active = active & access.op.address_lanes();
  access.address = addresses;
  with_public_errors([&] { check_instruction(parameters, {}, 0, access); });
  const AccessCost counted = AccessCounter(parameters).cost(access);
  return {counted.wavefronts, counted.bank_conflicts};
}

Result simulate_file(const Config& config, const std::string& path, const Options& options) {
  return with_public_errors([&] {
    return simulate_readings(
        config, readings_of(path, input_options(options, config), false, options.estimate), options);
  });
}

Result simulate_text(const Config& config, std::string_view text, const Options& options) {
  return with_public_errors([&] {
    return simulate_readings(config, readings_of_text(text, input_options(options, config)), options);
  });
}

}  // namespace smemsim::api
