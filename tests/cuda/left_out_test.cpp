// Nothing that may use shared memory or order warps passes without a note.
#include <gmock/gmock.h>

#include "tests/common/notes.h"
#include "tests/cuda/snippet.h"

namespace smemsim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// `%x0` is a generic address of shared memory.
std::vector<Note> notes_on(const std::string& body, const std::string& outside = {}) {
  return notes_of(kernel_text(".reg .b128 Q; cvta.shared.u64 %x0, s;" + body, outside));
}

TEST(PtxLeftOut, NotesEachInstructionThatMayUseSharedMemory) {
  const std::map<std::string, std::string> notes{
      {"atom.exch.relaxed.cta.b128 Q, [%x0], Q;", "'atom.exch.relaxed.cta.b128'"},
      {"atom.shared.cas.b128 Q, [s], Q, Q;", "'atom.shared.cas.b128'"},
      {"ldmatrix.sync.aligned.m16n16.x1.trans.b8 {%a, %b}, [%x0];", "m16n16"},
      {"stmatrix.sync.aligned.m16n8.x1.trans.b8 [%x0], {%t};", "m16n8"},
      {"st.bulk.weak [%x0], 64, 0;", "'st.bulk.weak'"},
      {"st.async.weak.mbarrier::complete_tx::bytes.u32 [%x0], 1, [%x0+8];", "'st.async"},
      {"cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [s], [s+64], 64, [s+128];",
       "between the shared memories of a cluster"},
      {"tcgen05.mma.cta_group::1.kind::f16 [%a], %x1, %x1, %b, %p;", "operands of tcgen05"},
      {"tcgen05.alloc.cta_group::1.sync.aligned.b32 [%x0], 32;", "'tcgen05.alloc"},
      {"ld.shared.sideways.u32 %a, [s];", "'ld.shared.sideways.u32'"},
      {"ld.global.u64 %x1, [%i]; atom.exch.b128 Q, [%x1], Q;", "'atom.exch.b128'"},
      {"bar.sideways 0;", "'bar.sideways' is not understood"},
      {"gather.u32 %a, %s;", "'gather.u32' is not understood"},
      {"gather.u32 %a, [%i];", "'gather.u32' is not understood"},
      {"call elsewhere;", "'elsewhere' is not defined in this file"},
      {"ld.global.u64 %x1, [%i]; call %x1;", "a pointer that is unknown"}};
  for (const auto& [body, text] : notes)
    EXPECT_THAT(notes_on(body), ElementsAre(is_note(text, 1, true))) << body;
}

TEST(PtxLeftOut, SaysNothingOfWhatIsKnownToBeHarmless) {
  for (const char* const body :
       {"atom.exch.b128 Q, [%o], Q;", "red.global.add.v2.f32 [%o], {%a, %b};",
        "vadd4.u32.u32.u32 %a, %t.b3210, %t, %t;", "tex.1d.v4.u32.s32 {%r0, %r1, %r2, %r3}, [%i, {%t}];",
        "fence.proxy.async.shared::cta;", "nanosleep.u32 %t;", "cp.async.commit_group; cp.async.wait_all;",
        "wgmma.fence.sync.aligned;", "prefetch.L2 [%i];", "call vprintf;",
        "setp.gt.u32 %p, %t, 99; @%p atom.exch.b128 Q, [%x0], Q;"}) {
    EXPECT_THAT(notes_on(body), IsEmpty()) << body;
  }
}

TEST(PtxLeftOut, AnUnknownModifierMakesTheResultUnknown) {
  EXPECT_THAT(error_in("add.twice.u32 %a, %t, 1; st.shared.u8 [%a], 0;"),
              HasSubstr("result of 'add.twice.u32'"));
}

TEST(PtxLeftOut, ForgetsJustWhatAnUnmodelledWriteMayReach) {
  const std::string copy =
      "st.shared.u32 [s], 5; st.shared.u32 [s+64], 6;"
      "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [s], [%i], 64, [s+128];";
  EXPECT_EQ(run_body(copy + "ld.shared.u32 %a, [s+64]; st.shared.u8 [%a], 0;").back().address[0], 6U);
  EXPECT_THAT(error_in(copy + "ld.shared.u32 %a, [s]; st.shared.u8 [%a], 0;"), HasSubstr("a bulk copy"));
  EXPECT_THAT(error_in("st.global.u32 [%o], 4; red.add.v2.f32 [%o], {%a, %b}; ld.global.u32 %a, [%o];"
                       "st.shared.u8 [%a], 0;"),
              HasSubstr("not modelled"));
}

TEST(PtxClusters, KnowsABlocksPlaceInItsCluster) {
  InputOptions options = one_warp();
  options.cuda.grid = {4, 6, 1};
  options.blocks = IndexSet::parse("19");
  const std::string text = with_directives(
      kernel_text(
          "mov.u32 %r0, %cluster_ctarank; mov.u32 %r1, %cluster_nctarank; mov.u32 %r2, %clusterid.y;"
          "mapa.shared::cluster.u32 %a, %s, 5; getctarank.shared::cluster.u32 %r3, %a;"
          "mapa.shared::cluster.u32 %a, %a, %r0; st.shared::cluster.v4.u32 [%a+16], {%r0, %r1, %r2, %r3};"),
      ".reqnctapercluster 2, 3");
  const Instruction store = instructions_of(*open_text(text, options)).at(0);
  EXPECT_THAT(
      (std::array{store.address[0], store.data[0][0], store.data[1][0], store.data[2][0], store.data[3][0]}),
      ElementsAre(16, 3, 6, 1, 5));
}

TEST(PtxClusters, CountsOnlyTheLanesThatStayInTheBlock) {
  const std::string text = with_directives(
      kernel_text("cvta.shared.u64 %x0, s; and.b32 %a, %t, 1; mapa.u64 %x0, %x0, %a; st.u32 [%x0+8], 0;"),
      ".reqnctapercluster 2");
  EXPECT_EQ(outline(instructions_of(*open_text(text))), "st.b32@8/55555555");
  EXPECT_THAT(notes_of(text), testing::IsSupersetOf({is_note("accesses to other blocks", 1, true),
                                                     is_note("other blocks read and write", 0, true)}));
}

}  // namespace
}  // namespace smemsim::test
