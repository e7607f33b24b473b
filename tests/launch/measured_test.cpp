// Holds estimates against an H100. tests/silicon/data/README.md says how the launches were measured.
#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "src/estimate/estimate_launch.h"
#include "tests/common/files.h"
#include "tests/common/json_lines.h"
#include "tests/common/simulation.h"

namespace smemsim::test {
namespace {

using nlohmann::json;

std::string data_path(const std::string& name) { return source_path("tests/silicon/data/" + name); }

std::vector<json> read_launches(const std::string& name) { return json_lines("tests/silicon/data/" + name); }

Grid extents_of(const json& sizes) {
  Grid extents{1, 1, 1};
  std::copy(sizes.begin(), sizes.end(), extents.begin());
  return extents;
}

/// The launch's `args` start at parameter `first`. Those that are no numbers are buffers.
Estimate estimate_of(const std::string& listing, const json& launch, unsigned first) {
  InputOptions options{.kernel = launch["kernel"]};
  options.cuda.block = extents_of(launch["block"]);
  options.cuda.grid = extents_of(launch["grid"]);
  if (launch.contains("dynamic_shared"))
    options.cuda.dynamic_shared_bytes = launch["dynamic_shared"].get<unsigned>();
  for (const json& argument : launch["args"]) {
    if (argument.is_number()) options.cuda.arguments[first] = argument.dump();
    ++first;
  }
  std::vector<Note> notes;
  return estimate_launch(chip("hopper"), *open_input(data_path(listing), options)->next_kernel(), notes);
}

double ratio(double top, double bottom) { return top / bottom; }

// The pairs that are quick to estimate. The benchmark has all.
TEST(EstimatesOnH100, GiveTheTimeOfPairsAndTheGainOfTheirFix) {
  const std::set<std::string> quick{"transpose", "reduce", "scan", "split_fields", "softmax_transposed"};
  const std::vector<json> launches = read_launches("h100-launches.jsonl");
  std::vector<double> errors;
  for (std::size_t i = 0; i < launches.size(); i += 2) {
    const json& before = launches[i];
    const json& after = launches[i + 1];
    if (!quick.contains(before["pair"])) continue;
    const Estimate slow = estimate_of("launches.sass.xz", before, 0);
    const Estimate fast = estimate_of("launches.sass.xz", after, 0);
    errors.push_back(ratio(slow.cycles, before["cycles"]) - 1);
    errors.push_back(ratio(fast.cycles, after["cycles"]) - 1);
    const double gain = ratio(before["cycles"], after["cycles"]);
    EXPECT_NEAR(ratio(slow.cycles, fast.cycles) / gain, 1, 0.15) << before["pair"];
    EXPECT_NEAR(ratio(slow.dram_bytes, before["dram_bytes"]), 1, 0.07) << before["pair"];
    if (before["warp_instructions"] == after["warp_instructions"]) {
      EXPECT_NEAR(ratio(slow.cycles, slow.conflict_free_cycles) / gain, 1, 0.15) << before["pair"];
    }
  }
  ASSERT_EQ(errors.size(), 2 * quick.size());
  EXPECT_THAT(errors, testing::Each(testing::DoubleNear(0, 0.15)));
}

TEST(EstimatesOnH100, FollowTheProbesThatTheKeysComeFrom) {
  const std::map<std::string, double> tolerances{{"start", 0.15}, {"capacity", 0.15}, {"blocks", 0.15}};
  unsigned seen = 0;
  for (const json& launch : read_launches("h100-units.jsonl")) {
    const auto tolerance = tolerances.find(launch["family"]);
    if (tolerance == tolerances.end() || ++seen % 5 != 0) continue;
    EXPECT_NEAR(ratio(estimate_of("units.sass.xz", launch, 2).cycles, launch["cycles"]), 1, tolerance->second)
        << launch;
  }
  EXPECT_GT(seen, 50);
}

}  // namespace
}  // namespace smemsim::test
