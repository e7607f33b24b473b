// Whole launches of made-up kernels on a chip with round figures, where the right answer is plain.
#include <gmock/gmock.h>

#include <functional>

#include "src/estimate/estimate_launch.h"
#include "src/frontend/common/packed_stream.h"
#include "src/frontend/common/step_recorder.h"
#include "tests/common/notes.h"
#include "tests/common/simulation.h"

namespace smemsim::test {
namespace {

using enum StepKind;
using testing::Contains;
using testing::Field;
using testing::HasSubstr;

constexpr double kSms = 10;
constexpr double kDramBytesPerCycle = 100;
constexpr std::uint64_t kInput = std::uint64_t{1} << 40;
constexpr std::uint64_t kOutput = std::uint64_t{2} << 40;

Config round_chip(std::vector<std::string> settings = {}) {
  settings.insert(settings.begin(),
                  {"board.sms=10", "board.clock_mhz=1000", "board.dram_gb_per_s=100",
                   "board.l2_bytes=1048576", "board.l2_bytes_per_cycle=400", "board.launch_cycles=0",
                   "board.block_latency=0", "board.block_interval=0", "board.warp_interval=0",
                   "memory.one_way_percent=100", "memory.dram_latency=500", "memory.latency_spread=0",
                   "memory.loaded_latency=0", "memory.turnaround_latency=0"});
  return chip("hopper", settings);
}

/// Writes one warp's program.
struct Writer {
  std::uint64_t block;
  unsigned warp;
  StepRecorder steps;
  PackedStream stream{};

  /// Lane l accesses the word at `address` + l x `stride`.
  StepRecorder::Token global(StepKind kind, std::uint64_t address, unsigned stride = 4) {
    PerLane<std::uint64_t> addresses{};
    for (unsigned lane = 0; lane < kWarpSize; ++lane) addresses[lane] = address + lane * stride;
    steps.touch(addresses, kAllLanes, kWordBytes);
    return steps.add({kind});
  }
  void shared_load(Address stride) {
    stream.append(strided("ld.b32", stride));
    steps.add({kShared});
  }
  void await(StepRecorder::Token token) {
    steps.need(token);
    steps.add({});
  }
};

class MadeUpKernel final : public Kernel {
 public:
  MadeUpKernel(Grid grid, unsigned warps, std::function<void(Writer&)> program)
      : info_{.name = "k", .file = "k", .grid = grid}, warps_(warps), program_(std::move(program)) {}

  const KernelInfo& info() const override { return info_; }
  Site site(SiteId /*id*/) const override { return {}; }
  std::unique_ptr<Block> next_block() override { return nullptr; }
  std::unique_ptr<Block> sample_from(std::uint64_t index) override {
    std::vector<PackedStream> streams;
    std::vector<WarpSteps> steps;
    for (unsigned warp = 0; warp < warps_; ++warp) {
      Writer writer{index, warp, StepRecorder(warps_)};
      program_(writer);
      streams.push_back(std::move(writer.stream));
      steps.push_back(std::move(writer.steps).finish());
    }
    const BlockInfo block{.index = index, .warps = warps_, .shared_bytes = 4096};
    return with_steps(std::make_unique<PackedBlock>(block, std::move(streams)), std::move(steps));
  }

 private:
  KernelInfo info_;
  unsigned warps_;
  std::function<void(Writer&)> program_;
};

class Launch : public testing::Test {
 protected:
  Estimate run(Grid grid, unsigned warps, std::function<void(Writer&)> program,
               const Config& config = round_chip()) {
    MadeUpKernel kernel(grid, warps, std::move(program));
    notes.clear();
    return estimate_launch(config, kernel, notes);
  }
  static auto about(double value, double share = 0.03) { return testing::DoubleNear(value, share * value); }
  static double real(std::uint64_t count) { return static_cast<double>(count); }
  std::vector<Note> notes;
};

void copy_line(Writer& w) {
  const std::uint64_t offset = (w.block * 8 + w.warp) * 4 * kLineBytes;
  StepRecorder::Token last = 0;
  for (unsigned i = 0; i < 4; ++i) last = w.global(kLoad, kInput + offset + i * kLineBytes);
  w.await(last);
  w.shared_load(16);
  for (unsigned i = 0; i < 4; ++i) w.global(kStore, kOutput + offset + i * kLineBytes);
}

TEST_F(Launch, ACopyTakesDramsTimeAndItsConflictsCostNothing) {
  const Estimate estimate = run({100'000, 1, 1}, 8, copy_line);
  EXPECT_THAT(real(estimate.dram_bytes), about(100'000 * 8192.0));
  EXPECT_THAT(real(estimate.cycles), about(100'000 * 8192 / kDramBytesPerCycle));
  EXPECT_THAT(real(estimate.conflict_free_cycles), about(real(estimate.cycles), 0.01));
  EXPECT_EQ(estimate.limiter, Unit::kDram);
  EXPECT_EQ(estimate.resident_blocks, 8);
  EXPECT_DOUBLE_EQ(estimate.microseconds, real(estimate.cycles) / 1000);
}

TEST_F(Launch, DataThatFitsL2StaysThereAndANoteSaysSo) {
  EXPECT_EQ(run({100, 1, 1}, 8, copy_line).dram_bytes, 0);
  EXPECT_THAT(notes, has_note("in L2 already"));
}

TEST_F(Launch, ConflictsThatSaturateTheBanksSetTheTime) {
  const Estimate estimate = run({5000, 1, 1}, 8, [](Writer& w) {
    for (int i = 0; i < 16; ++i) w.shared_load(32);
  });
  EXPECT_THAT(real(estimate.cycles), about(5000 / kSms * 8 * 16 * 8));
  EXPECT_THAT(real(estimate.conflict_free_cycles), about(5000 / kSms * 8 * 16));
  EXPECT_EQ(estimate.limiter, Unit::kSharedMemory);
}

TEST_F(Launch, EachPipeLimitsAtItsOwnRate) {
  const auto of = [&](StepKind kind) {
    return run({2000, 1, 1}, 8, [&](Writer& w) { w.steps.repeat({kind}, 50); });
  };
  const double instructions = 2000 / kSms * 8 * 50 / 4;
  EXPECT_THAT(real(of(kFp32).cycles), about(instructions));
  EXPECT_THAT(real(of(kFp64).cycles), about(2 * instructions));
  EXPECT_THAT(real(of(kSpecial).cycles), about(8 * instructions));
  EXPECT_EQ(of(kTensor).limiter, Unit::kTensor);
  const auto product = [](Writer& w) { w.steps.add({kTensor}); };
  EXPECT_THROW(run({1, 1, 1}, 1, product, chip("fermi")), ChipRefusal);
}

TEST_F(Launch, FewWarpsWaitForTheLatencyAndALastWaveTakesAWholeOne) {
  const auto chase = [](Writer& w) {
    for (unsigned i = 0; i < 10; ++i) w.await(w.global(kLoad, kInput + (w.block * 10 + i) * kLineBytes));
  };
  const Config two_resident = round_chip({"sm.max_blocks=2", "board.l2_bytes=1024"});
  const Estimate full = run({20, 1, 1}, 1, chase, two_resident);
  EXPECT_THAT(real(full.cycles), about(10 * 500));
  EXPECT_EQ(full.limiter, Unit::kLatency);
  EXPECT_THAT(real(run({21, 1, 1}, 1, chase, two_resident).cycles), about(2 * 10 * 500));
  EXPECT_THAT(real(run({2001, 1, 1}, 1, chase, two_resident).cycles), about(101 * real(full.cycles), 0.005));
}

TEST_F(Launch, ShortBlocksAreLimitedByTheirStarts) {
  const Estimate estimate = run(
      {10'000, 1, 1}, 1, [](Writer& w) { w.steps.add({}); },
      round_chip({"board.block_interval=100", "board.launch_cycles=5000"}));
  EXPECT_THAT(real(estimate.cycles), about(105'000, 0.01));
  EXPECT_EQ(estimate.limiter, Unit::kLaunch);
}

TEST_F(Launch, TheRowsAndColumnsOfAGridShareTheirTiles) {
  const Estimate estimate = run(
      {16, 16, 1}, 1,
      [](Writer& w) {
        for (std::uint64_t i = 0; i < 64; ++i) {
          w.global(kLoad, kInput + (w.block % 16 * 64 + i) * kLineBytes);
          w.global(kLoad, kOutput + (w.block / 16 * 64 + i) * kLineBytes);
        }
      },
      round_chip({"board.l2_bytes=65536"}));
  EXPECT_THAT(real(estimate.l2_bytes), about(256 * 16384.0));
  EXPECT_THAT(real(estimate.dram_bytes), about(32 * 8192.0));
}

TEST_F(Launch, GroupsOfBlocksThatShareTheirDataStillCoverTheBuffer) {
  const Estimate estimate =
      run({100'000, 1, 1}, 1, [](Writer& w) { w.global(kLoad, kInput + w.block / 2 * kLineBytes); });
  EXPECT_THAT(real(estimate.dram_bytes), about(50'000.0 * kLineBytes));
}

TEST_F(Launch, AHaloInAGridOfOneDimensionIsReadFromDramOnce) {
  const Estimate estimate = run({100'000, 1, 1}, 1, [](Writer& w) {
    for (unsigned i = 0; i < 3; ++i) w.global(kLoad, kInput + (2 * w.block + i) * kLineBytes);
  });
  EXPECT_THAT(real(estimate.dram_bytes), about(200'000.0 * kLineBytes));
}

TEST_F(Launch, AnIdleBlockInsideTheGridDoesNotHideTheOthersTraffic) {
  const Estimate estimate = run({256, 256, 1}, 1, [](Writer& w) {
    w.steps.add({});
    if (w.block % 256 > w.block / 256) w.await(w.global(kLoad, kInput + w.block * kLineBytes));
  });
  EXPECT_THAT(real(estimate.dram_bytes), about(256.0 * 128 * kLineBytes, 0.2));
}

TEST_F(Launch, OneLongFirstBlockCountsOnce) {
  const Estimate estimate =
      run({5000, 1, 1}, 4, [](Writer& w) { w.steps.repeat({kFp32}, w.block == 0 ? 300'000 : 1); });
  EXPECT_THAT(real(estimate.cycles), about(300'000));
}

TEST_F(Launch, ATableThatAllBlocksReadStaysInL1) {
  const Estimate estimate = run({10'000, 1, 1}, 1, [](Writer& w) { w.await(w.global(kLoad, kInput)); });
  EXPECT_LT(estimate.l2_bytes, 10'000 * kLineBytes / 100);
}

TEST_F(Launch, SparseAccessesMoveWholePiecesAndPartialWritesReadThemFirst) {
  const auto dram_bytes = [&](StepKind kind) {
    return real(
        run({10'000, 1, 1}, 1, [&](Writer& w) { w.global(kind, kInput + w.block * 8192, 256); }).dram_bytes);
  };
  EXPECT_THAT(dram_bytes(kLoad), about(10'000 * 32 * 64.0));
  EXPECT_THAT(dram_bytes(kStore), about(2 * 10'000 * 32 * 64.0));
}

TEST_F(Launch, AtomicsOnOneAddressTakeTurnsAcrossTheChip) {
  const Estimate estimate = run({10'000, 1, 1}, 1, [](Writer& w) { w.global(kAtomic, kOutput, 0); });
  EXPECT_THAT(real(estimate.cycles), about(10'000 * 32 * 4.0));
}

TEST_F(Launch, BlocksOfUnequalWorkCountByTheirMean) {
  const Estimate estimate = run({1000, 1, 1}, 4, [](Writer& w) { w.steps.repeat({kFp32}, w.block); });
  EXPECT_THAT(real(estimate.cycles), about(1000 / kSms * 500, 0.06));
  EXPECT_THAT(notes, has_note("differ much"));
}

TEST_F(Launch, AVeryLongBlockIsExtrapolatedFromItsBeginning) {
  const Estimate estimate = run({1, 1, 1}, 4, [](Writer& w) { w.steps.repeat({kFp32}, 1'000'000'000); });
  EXPECT_THAT(real(estimate.cycles), about(1e9, 0.001));
  EXPECT_THAT(notes, has_note("their beginning"));
}

TEST_F(Launch, ConflictsLateInALongBlockStillCount) {
  const Estimate estimate = run({1, 1, 1}, 32, [](Writer& w) {
    w.steps.repeat({kFp32}, 50'000);
    for (int i = 0; i < 1000; ++i) w.shared_load(128);
  });
  EXPECT_GE(estimate.cycles, 32 * 1000 * 32);
  EXPECT_THAT(real(estimate.conflict_free_cycles), about(32 * 51'000 / 4.0));
  EXPECT_EQ(estimate.limiter, Unit::kSharedMemory);
}

TEST(Estimates, SayWhatAConfigLacks) {
  const Config config = round_chip({"board.sms=unknown", "board.l2_bytes=unknown"});
  EXPECT_THAT(lacking_keys(config), testing::ElementsAre("board.sms", "board.l2_bytes"));
}

Estimate estimate_of(const std::string& text, const InputOptions& options, std::vector<Note>& notes) {
  return estimate_launch(round_chip(), *input_of(text, options)->next_kernel(), notes);
}

TEST(Estimates, NoteWhatPtxAndUnknownDataLeaveOpen) {
  std::vector<Note> notes;
  const Estimate estimate = estimate_of(R"(.version 8.5 .target sm_90
.entry k(.param .u64 in) {
  .reg .b64 %p, %q; .reg .b32 %x; .reg .pred %c;
  ld.param.u64 %p, [in]; ld.global.u64 %q, [%p]; ld.global.u32 %x, [%q];
  setp.eq.u32 %c, %x, 0; @%c bra E; st.global.u32 [%p], %x;
E: ret; })",
                                        {.cuda = {.block = {{32, 1, 1}}, .grid = {{100, 1, 1}}}}, notes);
  EXPECT_EQ(estimate.blocks, 100);
  EXPECT_GT(estimate.cycles, 2 * 280) << "the second load waits for the first";
  for (const char* const text :
       {"from PTX", "addresses depend on the data that argument 0", "conditions that depend on"})
    EXPECT_THAT(notes, Contains(Field(&Note::text, HasSubstr(text))));
}

}  // namespace
}  // namespace smemsim::test
