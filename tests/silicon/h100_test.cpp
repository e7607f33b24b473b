#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "tests/common/files.h"
#include "tests/common/simulation.h"
#include "tests/silicon/measured.h"

// The simulator against what an H100 did. data/README.md says how each figure was measured.
namespace smemsim::test {
namespace {

using nlohmann::json;

std::vector<json> all_instructions() {
  std::vector<json> all = measurements("h100-instructions.jsonl");
  for (json& measured : measurements("h100-atomics.jsonl")) all.push_back(std::move(measured));
  return all;
}

Instruction access_of(const json& measured) { return measured_access(measured["op"], measured["addr"]); }

json low_words(const AccessResult& access) {
  json values;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    values.push_back(has_lane(access.value_lanes, lane) ? json(access.values[0][lane]) : json());
  }
  return values;
}

class H100 : public testing::Test {
 protected:
  const Config hopper = chip("hopper");
};

TEST_F(H100, EveryCountIsExact) {
  for (const json& measured : all_instructions()) {
    const Totals totals = run_block(hopper, {{{access_of(measured)}}}).totals;
    ASSERT_EQ(totals.wavefronts, measured["wavefronts"]) << measured;
    ASSERT_EQ(totals.bank_conflicts, measured["bank_conflicts"]) << measured;
  }
}

// An H200 has the same SM.
TEST_F(H100, BankReadsAndWritesAreThoseOfAnH200) {
  for (const char* const file : {"h200-bank-counts.jsonl", "h200-bank-counts-holdout.jsonl"}) {
    for (const json& measured : measurements(file)) {
      Instruction zeros = access_of(measured);
      zeros.has_data = true;
      const BankWorkSum work = run_block(hopper, {{{zeros}}}).totals.work;
      EXPECT_NEAR(work.reads, measured["bank_reads"].get<double>(), .25) << measured;
      EXPECT_NEAR(work.writes, measured["bank_writes"].get<double>(), .25) << measured;
    }
  }
}

TEST_F(H100, CollidingStoresAndAtomicsLeaveAndReturnTheMeasuredValues) {
  for (const json& measured : all_instructions()) {
    if (!measured.contains("left")) continue;
    Instruction write = access_of(measured);
    write.has_data = true;
    std::iota(write.data[0].begin(), write.data[0].end(), 1);
    Instruction read = write;
    read.op = Operation::plain(OpKind::kLoad, write.op.bytes);
    const ListedResult run = run_block(hopper, {{{write, read}}});
    ASSERT_EQ(low_words(run.accesses->back()), measured["left"]) << measured;
    if (measured.contains("returned")) {
      ASSERT_EQ(low_words(run.accesses->front()), measured["returned"]) << measured;
    }
  }
}

TEST_F(H100, EveryLatencyIsExact) {
  for (const json& measured : measurements("h100-instructions.jsonl")) {
    if (!measured.contains("latency")) continue;
    Instruction link = access_of(measured);
    link.dep = 1;
    ASSERT_EQ(steady_cycles(hopper, {{{link}}}, 4), measured["latency"]) << measured;
  }
}

TEST_F(H100, EverySaturatedCostIsWithinFivePercent) {
  constexpr unsigned kWarps = 16;
  for (const json& measured : measurements("h100-instructions.jsonl")) {
    const double cost =
        steady_cycles(hopper, {std::vector<WarpListing>(kWarps, {access_of(measured)})}, 8) / kWarps;
    ASSERT_NEAR(cost / measured["cycles"].get<double>(), 1, .05) << measured;
  }
}

TEST_F(H100, AFloatAddTakes94CyclesForEachFurtherContender) {
  for (const unsigned lanes : {1, 2, 32}) {
    Instruction add = access(
        "atom.add.f32", [](unsigned) { return 0; }, first_lanes(lanes));
    add.dep = 1;
    EXPECT_EQ(steady_cycles(hopper, {{{add}}}), 92 + 94 * (lanes - 1));
  }
}

TEST_F(H100, ABarrierAloneCostsTwelveCyclesAndTwoAWarp) {
  for (const unsigned warps : {1, 2, 8, 32}) {
    EXPECT_EQ(steady_cycles(hopper, {std::vector<WarpListing>(warps, {strided("bar", 0)})}), 12 + 2 * warps);
  }
}

BlockListing listing_of(const json& program) {
  BlockListing block{std::vector<WarpListing>(program["warps"].get<std::size_t>())};
  for (std::size_t warp = 0; warp < block.warps.size(); ++warp) {
    for (const json& step : program["body"]) {
      Instruction& instruction = block.warps[warp].emplace_back(
          step["op"] == "bar" ? strided("bar", 0)
                              : measured_access(step["op"], step["addr"][warp % step["addr"].size()]));
      instruction.dep = step.value("dep", 0);
    }
  }
  return block;
}

void expect_programs_within(const Config& config, const std::string& file, bool random, double mean,
                            double percentile_95) {
  std::vector<double> errors;
  for (const json& program : measurements(file)) {
    if ((program["family"] == "random") != random) continue;
    errors.push_back(
        std::abs(steady_cycles(config, listing_of(program), 64) / program["cycles"].get<double>() - 1));
  }
  std::sort(errors.begin(), errors.end());
  EXPECT_LE(std::accumulate(errors.begin(), errors.end(), 0.0) / errors.size(), mean);
  EXPECT_LE(errors.at(errors.size() * 95 / 100), percentile_95);
}

TEST_F(H100, RegularProgramsKeepTheirAccuracy) {
  expect_programs_within(hopper, "h100-programs.jsonl", false, .004, .02);
}

TEST_F(H100, RandomProgramsKeepTheirAccuracy) {
  expect_programs_within(hopper, "h100-programs.jsonl", true, .007, .025);
}

TEST_F(H100, HeldOutProgramsKeepTheirAccuracy) {
  expect_programs_within(hopper, "h100-programs-holdout.jsonl", true, .008, .03);
}

}  // namespace
}  // namespace smemsim::test
