#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "models/crossbar/wavefront_sequencer.h"
#include "tests/common/files.h"
#include "tests/common/simulation.h"
#include "tests/silicon/measured.h"

// Copies, passes and contended atomics against what an H100 did. data/README.md gives the methods.
namespace smemsim::test {
namespace {

using nlohmann::json;

constexpr unsigned kSaturatingWarps = 16;

Instruction copy_of(const json& measured) {
  Instruction copy = measured_access(measured["op"], measured["addr"]);
  copy.has_source = true;
  copy.source() = measured["source"].get<PerLane<Address>>();
  for (const unsigned lane : measured.value("filled", std::vector<unsigned>{}))
    copy.source()[lane] |= kZeroFill;
  return copy;
}

class Errors {
 public:
  void add(double simulated, const json& measured) {
    all_.push_back(std::abs(simulated / measured["cycles"].get<double>() - 1));
  }
  double mean() const { return std::reduce(all_.begin(), all_.end()) / all_.size(); }
  double worst() const { return std::ranges::max(all_); }

 private:
  std::vector<double> all_;
};

class H100Traffic : public testing::Test {
 protected:
  /// The assembler puts three empty accesses before each run of copies.
  double copy_cycles(const Instruction& copy, unsigned run) const {
    WarpListing listing(3, strided("empty", 0));
    listing.resize(3 + run, copy);
    return steady_cycles(hopper, {std::vector(kSaturatingWarps, listing)}, 1) / (run * kSaturatingWarps);
  }

  const Config hopper = chip("hopper");
};

TEST_F(H100Traffic, CopiesTakeTheWavefrontsThatNsightComputeCounts) {
  AccessCounter counter(hopper.parameters());
  unsigned bypass_misses = 0;
  for (const char* const file : {"h100-copies.jsonl", "h100-copies-holdout.jsonl"}) {
    for (const json& measured : measurements(file)) {
      if (!measured.contains("wavefronts")) continue;
      const Instruction copy = copy_of(measured);
      const bool is_exact = counter.cost(copy).wavefronts == measured["wavefronts"];
      EXPECT_TRUE(is_exact || copy.op.kind == OpKind::kBypassCopy) << measured;
      bypass_misses += is_exact ? 0 : 1;
    }
  }
  EXPECT_LE(bypass_misses, 8);
}

TEST_F(H100Traffic, CopiesKeepTheirAccuracyAtSaturation) {
  Errors cached;
  Errors bypassing;
  for (const json& measured : measurements("h100-copies-holdout.jsonl", 16)) {
    const Instruction copy = copy_of(measured);
    (copy.op.kind == OpKind::kBypassCopy ? bypassing : cached).add(copy_cycles(copy, 32), measured);
  }
  EXPECT_LE(cached.mean(), .03);
  EXPECT_LE(bypassing.mean(), .2);
}

TEST_F(H100Traffic, ReductionsAreWithinThreePercentAtSaturation) {
  Errors errors;
  for (const json& measured : measurements("h100-atomics.jsonl")) {
    if (!measured["op"].get<std::string>().starts_with("red")) continue;
    Instruction update = measured_access(measured["op"], measured["addr"]);
    update.has_data = true;
    errors.add(
        steady_cycles(hopper, {std::vector<WarpListing>(kSaturatingWarps, {update})}, 4) / kSaturatingWarps,
        measured);
  }
  EXPECT_LE(errors.mean(), .03);
}

TEST_F(H100Traffic, ACopyAndAWaitForItTakeTheMeasuredTime) {
  const auto link = [&](const char* op, Address stride) {
    return steady_cycles(
        hopper,
        {{{strided(op, stride), strided("cp.async.commit_group", 0), strided("cp.async.wait_group", 0)}}});
  };
  EXPECT_NEAR(link("cp.async.b32", 4), 52, 1);
  EXPECT_NEAR(link("cp.async.b128", 16), 56, 3);
  EXPECT_NEAR(link("cp.async.cg.b128", 16), 305, 1);
}

TEST_F(H100Traffic, ShufflesAndEmptyAccessesTakeOnePassEach) {
  for (const json& measured : measurements("h100-passes.jsonl")) {
    const unsigned warps = measured["warps"];
    if (warps != kSaturatingWarps) continue;
    const double cycles =
        steady_cycles(hopper, {std::vector<WarpListing>(warps, {strided(measured["op"], 0)})}, 32);
    EXPECT_NEAR(cycles / warps, measured["cycles"].get<double>(), .04) << measured;
  }
}

TEST_F(H100Traffic, ContendedAtomicsKeepTheirAccuracy) {
  Errors errors;
  for (const json& measured : measurements("h100-contention.jsonl", 2)) {
    if (measured["cycles"] > 1500) continue;
    BlockListing block;
    for (const json& addresses : measured["addr"]) {
      Instruction& add = block.warps.emplace_back().emplace_back(measured_access(measured["op"], addresses));
      add.dep = 1;
      add.has_data = true;
      add.data[add.op.words() - 1].fill(add.op.words() == 1 ? 0x40400000 : 0x40080000);  // 3.0
    }
    errors.add(steady_cycles(hopper, block, 32), measured);
  }
  EXPECT_LE(errors.mean(), .21);
  EXPECT_LE(errors.worst(), .55);
}

TEST_F(H100Traffic, KernelsHaveTheMeasuredWavefrontsOfEachKind) {
  const std::map<std::string, double> tolerances{{"ragged_tile", .04}, {"float_histogram", .45}};
  for (const json& measured : measurements("h100-traffic-kernels.jsonl")) {
    const std::string name = measured["kernel"];
    if (name == "cas_histogram") continue;  // its lanes drift apart: see docs/accuracy.md
    InputOptions options{.cuda = {.block = {{256, 1, 1}}, .arguments = {{2, "64"}}}};
    options.kernel = name;
    const Totals totals =
        run_file(hopper, source_path("tests/silicon/data/traffic_kernels.sass.xz"), options).totals;
    for (const WavefrontKind kind : kWavefrontKinds) {
      const double count = measured.value(std::string(name_of(kind)), 0);
      const double tolerance = tolerances.contains(name)       ? tolerances.at(name)
                               : kind == WavefrontKind::kOther ? .01
                                                               : 0;
      EXPECT_NEAR(totals.by_kind[kind], count, tolerance * count) << name << ' ' << name_of(kind);
    }
  }
}

}  // namespace
}  // namespace smemsim::test
