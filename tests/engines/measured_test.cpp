// The engines against what an H100 did. tests/silicon/data/README.md says how that was measured.
#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "tests/common/files.h"
#include "tests/common/json_lines.h"
#include "tests/common/simulation.h"

namespace smemsim::test {
namespace {

using nlohmann::json;

/// The errors of the roles' cycles for one more repeat. Also checks the wavefronts.
std::vector<double> errors_of(const Config& config, const json& record) {
  const auto run = [&](const char* scale) -> ListedResult {
    return simulate(config, *input_of(record["trace"], {.definitions = {{"SCALE", scale}}}),
                    {.per_warp = true});
  };
  const ListedResult once = run("1");
  const ListedResult twice = run("2");
  EXPECT_EQ(once.totals.by_kind[WavefrontKind::kWgmma], record["wgmma_wavefronts"]) << record["trace"];
  std::vector<double> errors;
  unsigned first = 0;
  for (std::size_t role = 0; role < record["warps"].size(); ++role) {
    const unsigned end = first + record["warps"][role].get<unsigned>();
    const auto last_cycle = [&](const ListedResult& result) {
      Cycle cycle = 0;
      for (unsigned warp = first; warp < end; ++warp)
        cycle = std::max(cycle, result.warps.value()[warp].time.end);
      return static_cast<double>(cycle);
    };
    const double cycles = (last_cycle(twice) - last_cycle(once)) / record["repeats"][role].get<double>();
    errors.push_back(std::abs(cycles / record["cycles"][role].get<double>() - 1));
    first = end;
  }
  return errors;
}

/// Takes every `step`-th case, and requires each family's mean error to stay below its bound.
void expect_errors_below(const std::string& file, std::size_t step,
                         const std::map<std::string, double>& bounds) {
  const Config hopper = chip("hopper");
  const std::vector<json> records = json_lines("tests/silicon/data/" + file);
  std::map<std::string, std::vector<double>> errors;
  for (std::size_t index = 0; index < records.size(); index += step) {
    if (!records[index].contains("trace")) continue;
    for (const double error : errors_of(hopper, records[index]))
      errors[records[index]["family"]].push_back(error);
  }
  EXPECT_EQ(errors.size(), bounds.size());
  for (const auto& [family, found] : errors)
    EXPECT_LT(std::accumulate(found.begin(), found.end(), 0.0) / found.size(), bounds.at(family)) << family;
}

TEST(EnginesOnH100, WavefrontsAreExactAndCyclesAreClose) {
  expect_errors_below("h100-engines.jsonl", 3,
                      {{"mbarrier beside loads", 0.04},
                       {"handshake", 0.14},
                       {"operands", 0.01},
                       {"bulk", 0.09},
                       {"tensor", 0.04},
                       {"copies beside loads", 0.03},
                       {"copies beside warps", 0.11},
                       {"wgmma beside warps", 0.03},
                       {"wgmma beside copies", 0.05},
                       {"wgmma latency", 0.05},
                       {"warpgroups", 0.01}});
}

TEST(EnginesOnH100, PipelinesThatNothingWasFittedTo) {
  expect_errors_below("h100-engines-holdout.jsonl", 4, {{"pipelines", 0.06}});
}

std::uint64_t bytes_of(const RunResult& run, OpKind kind) {
  std::uint64_t bytes = 0;
  for (const EngineSiteResult& site : run.engine_sites)
    bytes += site.site.op.kind == kind ? site.counts.bytes : 0;
  return bytes;
}

TEST(EnginesOnH100, TritonsKernelsFromBothKindsOfCode) {
  const Config hopper = chip("hopper");
  for (const json& record : json_lines("tests/engines/kernels/h100-triton.jsonl")) {
    for (const std::string file : record["files"]) {
      const InputOptions options{
          .cuda = {.dynamic_shared_bytes = record["dynamic_shared"].get<std::uint32_t>()}};
      const RunResult run =
          simulate(hopper, *open_input(source_path("tests/engines/kernels/" + file), options), {});
      EXPECT_EQ(run.totals.by_kind[WavefrontKind::kWgmma], record["wgmma_wavefronts"]) << file;
      EXPECT_EQ(bytes_of(run, OpKind::kBulkLoad), record["loaded_bytes"]) << file;
      // Only the machine code that builds its own tensor maps tells how large its stores are.
      const bool knows_maps = file == "tma_device.sass.xz";
      EXPECT_EQ(bytes_of(run, OpKind::kBulkStore),
                knows_maps ? record["stored_bytes"].get<std::uint64_t>() : 0)
          << file;
      EXPECT_EQ(run.is_complete(), knows_maps) << file;
    }
  }
}

TEST(EnginesOnH100, ADescribedMapGivesTheBytesOfAStore) {
  for (const char* const file : {"tma_wide.ptx.xz", "tma_wide.sass.xz"}) {
    const InputOptions options{.cuda = {.tensor_maps = {{"10", "64x128:f16:128"}}}};
    const RunResult run = simulate(
        chip("hopper"), *open_input(source_path(std::string("tests/engines/kernels/") + file), options), {});
    EXPECT_EQ(bytes_of(run, OpKind::kBulkStore), 65536) << file;
    EXPECT_TRUE(run.is_complete()) << file;
  }
}

}  // namespace
}  // namespace smemsim::test
