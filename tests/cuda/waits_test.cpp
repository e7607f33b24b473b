#include <fmt/format.h>
#include <gmock/gmock.h>

#include "src/sim/launch_limits.h"
#include "tests/common/files.h"
#include "tests/common/notes.h"
#include "tests/common/program.h"
#include "tests/common/simulation.h"
#include "tests/cuda/snippet.h"

namespace smemsim::test {
namespace {

using testing::Contains;
using testing::Field;
using testing::HasSubstr;

/// A word holds 1, until thread 32 makes it 40. After `wait`, warp 0 uses it as an address. An mbarrier at
/// `s+8` expects 64 arrivals, `%p` holds in thread 0 and `%q` in warp 1.
std::string around(const std::string& wait) {
  return kernel_text(
      "setp.eq.u32 %p, %t, 0; @%p st.shared.u32 [s], 1; @%p mbarrier.init.shared.b64 [s+8], 64; bar.sync 0;"
      "setp.eq.u32 %q, %t, 32; @%q st.shared.u32 [s], 40; setp.ge.u32 %q, %t, 32; { .reg .pred done;" +
      wait + "} ld.shared.u32 %a, [s]; st.shared.u8 [%a], 0;");
}

Address seen_after(const std::string& wait) {
  return instructions_of(*open_text(around(wait), as_written(64))).back().address[0];
}

std::string until(const std::string& test) { return "{ L: mbarrier." + test + "; @!done bra L; }"; }

const std::string kArrive = "mbarrier.arrive.shared.b64 %x0, [s+8];";
const std::string kWait = until("try_wait.shared.b64 done, [s+8], %x0");

TEST(PtxWaits, EachKindOfWaitLetsAValueThrough) {
  EXPECT_EQ(seen_after(""), 1U);
  const std::vector<std::string> waits{
      "barrier.cluster.arrive.release.aligned; barrier.cluster.wait.acquire.aligned;",
      "barrier.cta.red.or.pred done, 1, %p;",
      kArrive + kWait,
      kArrive + until("test_wait.parity.acquire.cta.shared::cta.b64 done, [s+8], 0"),
      "cvta.shared.u64 %x1, s; mbarrier.arrive.b64 %x0, [%x1+8];" +
          until("try_wait.b64 done, [%x1+8], %x0, 100"),
      "mbarrier.arrive.expect_tx.shared.b64 %x0, [s+8], 16;" + kWait,
      "@%q mbarrier.arrive.shared.b64 _, [s+8], 2;" + until("try_wait.parity.shared.b64 done, [s+8], 0"),
      "cp.async.mbarrier.arrive.noinc.shared.b64 [s+8];" + until("try_wait.parity.shared.b64 done, [s+8], 0"),
      "cp.async.mbarrier.arrive.shared.b64 [s+8];" + kArrive + kWait,
      "@%q mbarrier.arrive_drop.shared.b64 _, [s+8]; @%q ret;" + kArrive + kWait + kArrive + kWait};
  for (const std::string& wait : waits) {
    EXPECT_EQ(seen_after(wait), 40U) << wait;
    EXPECT_NO_THROW(simulate(chip("hopper"), *open_text(around(wait), as_written(64)), {})) << wait;
  }
}

TEST(PtxWaits, ThePhaseBeforeTheFirstIsOver) {
  EXPECT_EQ(seen_after(until("try_wait.parity.shared.b64 done, [s+8], 1")), 1U);
}

TEST(PtxWaits, ATestFailsIfNoOtherWarpCanEndThePhase) {
  EXPECT_EQ(seen_after("mbarrier.test_wait.parity.shared.b64 done, [s+8], 0; @done trap;" + kArrive + kWait),
            40U);
}

TEST(PtxWaits, LanesThatWaitLetTheOthersOfTheirWarpArrive) {
  EXPECT_EQ(seen_after("@!%p bra A;" + kArrive + kWait + "bra B; A:" + kArrive + "B:"), 40U);
}

TEST(PtxWaits, AnArrivalTellsHowManyWerePending) {
  EXPECT_EQ(
      outline(run_body("mbarrier.init.shared.b64 [s], 99; mbarrier.arrive.noComplete.shared.b64 %x0, [s], 1;"
                       "mbarrier.pending_count.b64 %a, %x0; st.shared.u8 [%a], 0;")),
      "mbarrier.init mbarrier.arrive st.b8@99");
}

TEST(PtxWaits, RefusesAWaitThatCannotEndAndNotesOneThatItCannotFollow) {
  const std::string too_few = "@!%q " + kArrive + until("try_wait.parity.shared.b64 done, [s+8], 0");
  EXPECT_THAT(error_of([&] { seen_after(too_few); }), HasSubstr("waits for ever at this mbarrier"));
  const auto passed_over = Contains(Field(&Note::text, HasSubstr("waits at an mbarrier were passed over")));
  EXPECT_THAT(notes_of(with_directives(around(too_few), ".reqnctapercluster 2"), as_written(64)),
              passed_over);
  EXPECT_THAT(notes_of(around("ld.global.u32 %a, [%i]; setp.eq.u32 %p, %a, 0; @%p " + kArrive + too_few),
                       as_written(64)),
              passed_over);
  EXPECT_THAT(notes_of(around(kArrive + kWait), as_written(64)), testing::IsEmpty());
}

TEST(PtxWaits, AWarpThatPollsGivesUpItsTurnAtOnce) {
  const std::string text = around("L: ld.volatile.shared.u32 %a, [s]; setp.eq.u32 done, %a, 1; @done bra L;");
  EXPECT_EQ(outline(instructions_of(*open_text(text, as_written(64)))),
            "st.b32@0/1 mbarrier.init bar empty@0 ld.b32@0 ld.b32@0 ld.b32@0 ld.b32@0 st.b8@40");
  EXPECT_THAT(notes_of(text, as_written(64)), Contains(Field(&Note::text, HasSubstr("polls shared memory"))));
}

std::string outline_of(const std::string& text, unsigned warp = 0) {
  return outline(instructions_of(*open_text(text, as_written(64)), warp));
}

TEST(PtxWaits, AnAtomicPollsAsALoadDoes) {
  for (const std::string poll :
       {"atom.shared.add.u32 %a, [s], 0;", "atom.shared.cas.b32 %a, [s], 40, 40;",
        "atom.shared.max.u32 %a, [s], 1;", "atom.shared.add.u32 %a, [s], 1; red.shared.add.u32 [s], -1;",
        "ld.shared.u32 %b, [s+4]; atom.shared.or.b32 %a, [s], 0;",
        "ld.volatile.shared.u32 %b, [s+4]; ld.volatile.shared.u32 %a, [s];"}) {
    const std::string text = around("@!%p bra E; L:" + poll + "setp.eq.u32 done, %a, 1; @done bra L; E:");
    const std::vector<Instruction> issued = instructions_of(*open_text(text, as_written(64)));
    EXPECT_LE(issued.size(), 12U) << poll;
    EXPECT_EQ(issued.back().address[0], 40U) << poll;
    EXPECT_THAT(notes_of(text, as_written(64)), has_note("polls shared memory")) << poll;
  }
}

TEST(PtxWaits, ALoopThatWorksIsNoPoll) {
  for (const std::string pass :
       {"st.shared.u32 [s+4], %b; ld.volatile.shared.u32 %a, [s]; setp.lt.u32 %q, %b, %a;",
        "atom.shared.add.u32 %a, [s], 1; setp.lt.u32 %q, %a, 20;",
        "M: atom.shared.cas.b32 %a, [s], 9, 1; setp.ne.u32 %q, %a, 9; @%q bra M;"
        "atom.shared.exch.b32 %a, [s], 9; setp.lt.u32 %q, %b, 9;"}) {
    EXPECT_THAT(notes_of(kernel_text("setp.ne.u32 %p, %t, 0; @%p ret; st.shared.u32 [s], 9; mov.u32 %b, 0;"
                                     "L: add.u32 %b, %b, 1;" +
                                     pass + "@%q bra L;"),
                         as_written()),
                testing::IsEmpty())
        << pass;
  }
}

TEST(PtxWaits, AFlagInGlobalMemoryLetsAValueThrough) {
  for (const std::string read : {"ld.volatile.global.u32 %a, [%i];", "ld.acquire.gpu.u32 %a, [%i];",
                                 "ld.global.cv.u32 %a, [%i];", "atom.global.add.u32 %a, [%i], 0;"}) {
    const std::string test = read + "setp.eq.u32 done, %a, 0;";
    for (const std::string& loop :
         {"L:" + test + "@done bra L;",
          fmt::format("{0} @!done bra E; L: nanosleep.u32 20; {0} @done bra L; E:", test)}) {
      const std::string wait = "@%q st.volatile.global.u32 [%i], 1;" + loop;
      EXPECT_EQ(seen_after(wait), 40U) << wait;
      EXPECT_THAT(notes_of(around(wait), as_written(64)), has_note("waits for a flag in global")) << wait;
      EXPECT_THAT(notes_of(around(loop), as_written(64)), has_note("waits on unknown global memory")) << loop;
    }
  }
}

TEST(PtxWaits, AnUpdateByCompareAndSwapIsNoWait) {
  EXPECT_THAT(notes_of(kernel_text("ld.global.u32 %a, [%i]; L: atom.global.cas.b32 %b, [%i], %a, 7;"
                                   "setp.ne.u32 %p, %a, %b; mov.u32 %a, %b; @%p bra L;")),
              testing::IsEmpty());
}

const std::string kClusterArrive = "barrier.cluster.arrive;";
const std::string kClusterWait = "barrier.cluster.wait;";

TEST(PtxWaits, AClusterWaitNeedsOnlyTheArrivals) {
  const std::vector<std::pair<std::string, std::string>> signals{
      {"bar.arrive 1, 64;", "bar.sync 1, 64;"},
      {"bar.sync 0;", "bar.sync 0;"},
      {kArrive, kArrive + kWait},
      {"st.volatile.shared.u32 [s+4], 1;",
       "L: ld.volatile.shared.u32 %a, [s+4]; setp.eq.u32 done, %a, 0; @done bra L;"}};
  for (const auto& [signal, await] : signals) {
    const std::string wait =
        fmt::format("@%q st.shared.u32 [s+4], 0; {0} @%q bra A; {1} {2} bra B; A: {3} {1} B:", kClusterArrive,
                    kClusterWait, signal, await);
    EXPECT_EQ(seen_after(wait), 40U) << wait;
  }
}

TEST(PtxWaits, EachPhaseOfAClusterBarrierIsOneBarrierOfTheBlock) {
  const std::string whole = kClusterArrive + kClusterWait;
  const std::string text = kernel_text(kClusterArrive + "st.shared.u8 [1], 0;" + kClusterWait + whole);
  for (const unsigned warp : {0, 1}) EXPECT_EQ(outline_of(text, warp), "bar st.b8@1 bar");
  EXPECT_THAT(notes_of(text, as_written(64)), has_note("as if each warp waited"));
  EXPECT_THAT(notes_of(kernel_text(whole), as_written(64)), testing::IsEmpty());
  EXPECT_EQ(run_body("bar.arrive 0, 64;" + whole, as_written(64)).back().barrier_id, 1U);
}

// Only the cluster's barrier keeps warp 0 from signalling twice before warp 1 has listened once.
TEST(PtxWaits, ASplitClusterBarrierKeepsWarpsInStepWhenTheyAreTimed) {
  const std::string pass = kClusterArrive + "@!%q " + kClusterWait + "@!%q bar.arrive 1, 64;" +
                           "@%q st.volatile.shared.u32 [%a], 0; @%q bar.sync 1, 64; @%q " + kClusterWait;
  const ScratchFolder folder;
  const std::string file = folder.write(
      "k.ptx", kernel_text("setp.ge.u32 %q, %t, 32; mul.lo.u32 %a, %t, 128;" + pass + pass + pass));
  EXPECT_THAT(run_smemsim({"run", file, "--block", "64", "--arch", "hopper"}).out,
              testing::ContainsRegex("bank conflicts +93 "));
}

TEST(PtxWaits, ALongBlockComesBackWholeFromDisk) {
  constexpr unsigned kStores = 40'000;
  const std::vector<Instruction> issued = run_body(
      "mov.u32 %a, 0; L: st.volatile.shared.u32 [s], %a; add.u32 %a, %a, 1; setp.lt.u32 %p, %a, 40000; @%p "
      "bra L;",
      as_written());
  ASSERT_EQ(issued.size(), kStores);
  for (unsigned i = 0; i < kStores; ++i) ASSERT_EQ(issued[i].data[0][0], i);
}

TEST(PtxClusters, AreRefusedByAChipWithoutThem) {
  const auto refusal = [](const std::string& arch, const std::string& text) {
    return error_of([&] { check_launch(chip(arch).parameters(), open_text(text)->next_kernel()->info()); });
  };
  EXPECT_EQ(refusal("ada", kernel_text("bar.sync 0;")), "no error");
  for (const std::string& text :
       {kernel_text(kClusterArrive + kClusterWait), with_directives(kernel_text(""), ".reqnctapercluster 2"),
        with_directives(kernel_text(""), ".explicitcluster")}) {
    EXPECT_EQ(refusal("hopper", text), "no error");
    for (const char* const arch : {"tesla", "ampere", "ada"})
      EXPECT_THAT(refusal(arch, text), HasSubstr("uses thread block clusters")) << arch;
  }
}

TEST(PtxWaits, LanesInDifferentBranchesMeetAtASyncwarpOrAShuffle) {
  const std::string part = "st.shared.u32 [s], 1; setp.lt.u32 %p, %t, 16; @%p bra A;";
  EXPECT_EQ(outline(run_body(part + "bar.warp.sync -1; ld.shared.u32 %a, [s]; st.shared.u8 [%a], 0; bra B;"
                                    "A: st.shared.u32 [s], 40; bar.warp.sync -1; B: st.shared.u8 [2], 0;",
                             as_written())),
            "st.b32@0 st.b32@0/ffff ld.b32@0/ffff0000 st.b8@40/ffff0000 st.b8@2");
  const Instruction store =
      run_body(part +
               "add.u32 %r0, %t, 100; shfl.sync.bfly.b32 %a, %r0, 16, 31, -1; bra B;"
               "A: add.u32 %r1, %t, 200; shfl.sync.bfly.b32 %a, %r1, 16, 31, -1; B: st.shared.u8 [%a], 0;")
          .back();
  EXPECT_THAT((std::array{store.address[1], store.address[17]}), testing::ElementsAre(117, 201));
}

TEST(PtxWaits, LanesThatSkipASyncwarpDoNotRunAhead) {
  EXPECT_EQ(outline(run_body("setp.lt.u32 %p, %t, 16; @%p bra B; bar.warp.sync -1; st.shared.u8 [1], 0;"
                             "B: st.shared.u8 [2], 0; bar.warp.sync -1;",
                             as_written())),
            "st.b8@1/ffff0000 st.b8@2");
}

}  // namespace
}  // namespace smemsim::test
