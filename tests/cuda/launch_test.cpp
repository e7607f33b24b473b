#include <gmock/gmock.h>

#include "tests/common/files.h"
#include "tests/common/program.h"
#include "tests/common/simulation.h"
#include "tests/cuda/snippet.h"

namespace smemsim::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

/// Shows each thread's word of the first buffer as the data of a store.
const std::string kShowInput = "mad.wide.u32 %i, %t, 4, %i; ld.global.u32 %a, [%i]; st.shared.u32 [s], %a;";

PerLane<Word> words_of(const std::string& buffer, std::uint64_t seed = 1) {
  InputOptions options = one_warp();
  options.cuda.buffers["0"] = buffer;
  options.cuda.seed = seed;
  return run_body(kShowInput, options).at(0).data[0];
}

std::string error_with(const std::vector<std::string>& options) {
  std::vector<std::string> arguments{"run", "traces/transpose.ptx", "--arch", "ada"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  const Outcome outcome = run_smemsim(arguments);
  return outcome.status == 2 ? outcome.err : "status " + std::to_string(outcome.status);
}

TEST(PtxLaunch, PicksAKernelByItsPlainOrMangledName) {
  const std::string text =
      ".version 8.5 .entry _Z4gemmIfEvv() { bar.sync 0; } .entry _Z4gemmIdEvv() {} .entry _ZN2ns4scanEv() {}";
  const auto pick = [&](const std::string& name) {
    return open_text(text, {.kernel = name, .cuda = {.block = {{1, 1, 1}}}})->next_kernel()->info().name;
  };
  EXPECT_EQ(pick("gemm<double>"), "_Z4gemmIdEvv");
  EXPECT_EQ(pick("void gemm< float >()"), "_Z4gemmIfEvv");
  EXPECT_EQ(pick("scan"), "_ZN2ns4scanEv");
  EXPECT_EQ(pick("_Z4gemmIdEvv"), "_Z4gemmIdEvv");
  EXPECT_THAT(error_of([&] { pick("gemm"); }), HasSubstr("give one of gemm<float>, gemm<double>"));
  EXPECT_THAT(error_of([&] { pick(""); }), HasSubstr("it has 3 kernels; pick one with --kernel"));
  EXPECT_THAT(error_of([&] { pick("gem"); }), HasSubstr("did you mean 'gemm'?"));
}

TEST(PtxLaunch, TheKernelThatCubAddsNeedsNoChoice) {
  const auto input = open_text(".version 8.5 .entry _ZN3cub6detail11EmptyKernelIvEEvv() {} .entry own() {}",
                               {.cuda = {.block = {{1, 1, 1}}}});
  EXPECT_EQ(input->next_kernel()->info().name, "own");
}

TEST(PtxLaunch, RunsTheChosenBlocksOfTheGrid) {
  InputOptions options = one_warp();
  options.cuda.grid = {10, 60'000, 60'000};
  options.blocks = IndexSet::parse("23,35999999999-");
  const auto input = open_text(
      kernel_text("mov.u32 %a, %ctaid.x; mov.u32 %b, %ctaid.y; st.shared.v2.u32 [s], {%a, %b};"), options);
  Kernel& kernel = *input->next_kernel();
  std::vector<Word> coordinates;
  for (Instruction store; const auto block = kernel.next_block();) {
    ASSERT_TRUE(block->next(0, store));
    coordinates.insert(coordinates.end(), {store.data[0][0], store.data[1][0]});
  }
  EXPECT_THAT(coordinates, ElementsAre(3, 2, 9, 59'999));
  EXPECT_THAT(kernel.notes().at(0).text, HasSubstr("covers 2 of the grid's 36,000,000,000 blocks"));
}

TEST(PtxLaunch, PassesNumbersAndStructures) {
  const std::string text =
      ".version 8.5 .entry k(.param .f32 x, .param .align 8 .b8 fields[16], .param .u64 size) { .shared .b32 "
      "s[4]; .reg .b32 %r<4>;"
      "ld.param.b32 %r0, [x]; ld.param.b32 %r1, [fields]; ld.param.b32 %r2, [fields+8]; ld.param.b32 %r3, "
      "[size];"
      "st.shared.v4.b32 [s], {%r0, %r1, %r2, %r3}; st.shared.u8 [%r3], 0; }";
  InputOptions options{
      .cuda = {.block = {{1, 1, 1}}, .arguments = {{0, "2"}, {1, "-1, u64:0x20"}, {2, "5"}}}};
  const LaneValues data = instructions_of(*open_text(text, options)).at(0).data;
  EXPECT_THAT((std::array{data[0][0], data[1][0], data[2][0], data[3][0]}),
              ElementsAre(0x40000000, 0xffffffff, 32, 5));
  InputOptions without = one_warp();
  without.cuda.arguments.clear();
  EXPECT_THAT(error_in("st.shared.u8 [%n], 0;", without),
              HasSubstr("argument 2; give it with --arg 2=VALUE"));
  EXPECT_THAT(error_in("cvt.u32.u64 %a, %o; st.shared.u8 [%a], 0;"),
              HasSubstr("argument 1; give it with --arg 1=VALUE"));
}

TEST(PtxLaunch, FillsBuffersFromFilesOrSeeds) {
  const ScratchFolder folder;
  EXPECT_THAT(words_of(folder.write("data", std::string(128, '\1'))), Each(0x01010101));
  EXPECT_THAT(words_of("zeros"), Each(0));
  EXPECT_THAT(words_of("random:u32:5..7"),
              AllOf(Each(testing::AnyOf(5, 6, 7)), testing::IsSupersetOf({5, 6, 7})));
  EXPECT_THAT(words_of("random:f32:1..2"), Each(AllOf(testing::Ge(0x3f800000U), testing::Lt(0x40000000U))));
  EXPECT_EQ(words_of("random", 3), words_of("random", 3));
  EXPECT_NE(words_of("random", 3), words_of("random", 4));

  InputOptions options = one_warp();
  options.cuda.buffers["0"] = folder.write("short", std::string(64, '\0'));
  EXPECT_THAT(error_in(kShowInput + "st.shared.u8 [%a], 0;", options),
              HasSubstr("outside what --buffer 0 supplies"));
}

TEST(PtxLaunch, AVariableWithoutAValueIsTheHostsToFill) {
  const std::string text =
      kernel_text("ld.const.u32 %a, [offsets]; st.shared.u8 [%a], 0;", ".const .b32 offsets[4];");
  EXPECT_THAT(error_of([&] { instructions_of(*open_text(text)); }), HasSubstr("--buffer offsets=FILE"));
  InputOptions options = one_warp();
  options.cuda.buffers["offsets"] = "random:u32:9..9";
  EXPECT_EQ(outline(instructions_of(*open_text(text, options))), "st.b8@9");
}

TEST(PtxLaunch, RefusesOptionsThatCannotBeMeant) {
  EXPECT_THAT(error_with({}), HasSubstr("--block X[,Y[,Z]]"));
  EXPECT_THAT(error_with({"--block", "32x8"}), HasSubstr("such as 32,8"));
  EXPECT_THAT(error_with({"--block", "64,64"}), HasSubstr("1 to 2,048 threads"));
  EXPECT_THAT(error_with({"--block", "64,32"}), HasSubstr("launch.max_threads is 1,024"));
  for (const auto& [option, message] :
       std::map<std::string, std::string>{{"--arg=3=1", "the kernel has 3 parameters"},
                                          {"--arg=2=1.5", "'1.5' is not an integer of 32 bits"},
                                          {"--arg=2=1,3=4", "each argument needs its own --arg"},
                                          {"--arg=2=4294967296", "is not an integer of 32 bits"},
                                          {"--buffer=2=zeros", "no such pointer or variable; it has 0, 1"},
                                          {"--buffer=0=random:u8:9..1", "a rising range"},
                                          {"--buffer=0=missing.bin", "cannot read 'missing.bin'"},
                                          {"--blocks=1", "matches none of the 1 block"},
                                          {"--grid=0", "a grid has from 1"},
                                          {"-DPAD=1", "-D means nothing for PTX"}}) {
    EXPECT_THAT(error_with({"--block", "32,8", option}), HasSubstr(message)) << option;
  }
}

TEST(PtxReport, DescribesArraysAndSitesFromTheSource) {
  const ScratchFolder folder;
  const std::string source = folder.write(
      "k.cu", "#define ROWS 16\n__shared__ __align__(16) unsigned short t[ROWS][W + P];\n  x = t[i][j];  \n");
  const std::string body =
      ".shared .align 2 .b8 _ZZ1kE1t[1088]; .loc 1 3 5\n.loc 2 9 1, function_name f, inlined_at 1 3 5\n"
      "ld.shared.u16 %h0, [_ZZ1kE1t]; ld.shared.u16 %h1, [_ZZ1kE1t+2]; st.global.v2.u16 [%o], {%h0, %h1};";
  const auto input =
      open_text(kernel_text(body) + ".file 1 \"" + source + "\"\n.file 2 \"/cuda/include/x.h\"\n");
  Kernel& kernel = *input->next_kernel();
  Instruction load;
  ASSERT_TRUE(kernel.next_block()->next(0, load));
  EXPECT_THAT(kernel.info().arrays.at(1),
              testing::FieldsAre("t", 8192, 1088, "unsigned short", 2, ElementsAre(16, 34), testing::_,
                                 testing::_, testing::_));
  EXPECT_THAT(kernel.site(load.site),
              testing::FieldsAre(
                  testing::FieldsAre(source, 3), load.op, "", "x = t[i][j];", "t", "2 loads joined",
                  ElementsAre(testing::FieldsAre("/cuda/include/x.h", 9), testing::FieldsAre(source, 3))));
}

TEST(PtxReport, NotesCallersThatTheLineInformationLeavesOpen) {
  const auto call_from = [](const std::string& line) {
    return ".loc 1 " + line + " 1\n.loc 1 2 1, function_name f, inlined_at 1 " + line + " 1\n";
  };
  const std::string store = ".loc 1 1 1, function_name g, inlined_at 1 2 1\nst.shared.u32 [s], 0;\n";
  const std::string clear = call_from("5") + store + call_from("6") + store;
  EXPECT_THAT(notes_of(kernel_text(clear)), testing::IsEmpty());
  EXPECT_THAT(notes_of(kernel_text(clear + ".loc 1 7 1\nbar.sync 0;\n" + store)),
              ElementsAre(Field(&Note::text, HasSubstr("under another of its callers"))));
}

TEST(PtxReport, NotesWhatItLeavesOutOrWorksOut) {
  const std::string body =
      "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [s], [s], 64, [s+64]; "
      "st.shared.u32 [pool+96], 0;";
  const auto input = open_text(kernel_text(body, ".extern .shared .align 16 .b8 pool[];"));
  Kernel& kernel = *input->next_kernel();
  EXPECT_EQ(kernel.next_block()->info().shared_bytes, 8292U);
  EXPECT_THAT(kernel.notes(), ElementsAre(Field(&Note::text, HasSubstr("not modelled: bulk copies between")),
                                          Field(&Note::text, HasSubstr("the 100 bytes of dynamic"))));
}

TEST(CudaSource, IsCompiledWithItsMacros) {
  if (!is_on_path("nvcc")) GTEST_SKIP() << "nvcc is not installed";
  InputOptions options{.definitions = {{"PAD", "2"}},
                       .cuda = {.block = {{32, 8, 1}}, .arguments = {{2, "1024"}}}};
  const ListedResult result = run_file(chip("ada"), source_path("traces/transpose.cu"), options);
  EXPECT_EQ(result.totals.bank_conflicts, 32U);
  EXPECT_THAT(result.arrays.at(0).array.extents, ElementsAre(32, 34));
  EXPECT_THAT(result.sites.at(0).site.text, HasSubstr("tile[threadIdx.x][threadIdx.y + j]"));
  options.definitions["PAD"] = "oops";
  EXPECT_THAT(error_of([&] { open_input(source_path("traces/transpose.cu"), options); }),
              HasSubstr("\"oops\" is undefined"));
}

TEST(CudaSource, NotesAMacroThatNoFileMentions) {
  if (!is_on_path("nvcc")) GTEST_SKIP() << "nvcc is not installed";
  // The toolkit's headers test __CUDA_NO_HALF_OPERATORS__.
  const ScratchFolder folder;
  folder.write("sizes.h", "constexpr int kColumns = 32 + PAD;\n");
  const std::string source =
      folder.write("k.cuh", "#include <cuda_fp16.h>\n#include \"sizes.h\"\n__global__ void k() {}\n");
  const InputOptions options{
      .definitions = {{"PAD", "EXTRA"}, {"EXTRA", "1"}, {"PADD", "1"}, {"__CUDA_NO_HALF_OPERATORS__", "1"}},
      .cuda = {.block = {{32, 1, 1}}}};
  const auto input = open_input(source, options);
  Kernel& kernel = *input->next_kernel();
  kernel.next_block();
  EXPECT_THAT(kernel.notes(),
              ElementsAre(Field(&Note::text, AllOf(HasSubstr("-D PADD"), HasSubstr("did you mean 'PAD'?")))));
}

TEST(CudaSource, NamesTheOptionForAnInstructionOfAnotherTarget) {
  if (!is_on_path("nvcc")) GTEST_SKIP() << "nvcc is not installed";
  const ScratchFolder folder;
  const std::string source =
      folder.write("k.cu", "__global__ void k() { asm volatile(\"wgmma.fence.sync.aligned;\"); }\n");
  const Outcome outcome = run_smemsim({"run", source, "--arch", "hopper", "--block", "128"});
  // An older nvcc does not check the PTX that it writes.
  if (outcome.status != 0) {
    EXPECT_THAT(outcome.err, HasSubstr("--cuda-arch picks another target, such as sm_90a"));
  }
  EXPECT_EQ(
      run_smemsim({"run", source, "--arch", "hopper", "--block", "128", "--cuda-arch", "sm_90a"}).status, 0);
}

TEST(PtxLaunch, NamesTheOptionForAnInstructionThatTheChipLacks) {
  const ScratchFolder folder;
  const auto error_on = [&](const std::string& arch, const std::string& body) {
    return run_smemsim({"run", folder.write("k.ptx", kernel_text(body)), "--arch", arch, "--block", "32"})
        .err;
  };
  EXPECT_THAT(error_on("ampere", "atom.shared.add.noftz.bf16 %h0, [s], %h1;"),
              HasSubstr("is not supported on ampere; compile for this chip with --cuda-arch"));
  EXPECT_THAT(error_on("volta", "wmma.load.a.sync.aligned.row.m16n16k16.shared.f16 {%r0, %r1}, [s];"),
              HasSubstr("is not supported on volta; choose a later chip with --arch"));
}

TEST(CudaSource, SaysSoIfItCannotBeCompiled) {
  const Outcome outcome =
      run_program({"env", "PATH=", program_path(), "run", "traces/transpose.cu", "--arch", "ada"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("traces/transpose.cu: a .cu file needs nvcc"));
  EXPECT_THAT(error_of([] {
                open_input(source_path("traces/transpose.cu"), {.definitions = {{"PAD", "$X"}}});
              }),
              HasSubstr("cannot be given to nvcc"));
}

}  // namespace
}  // namespace smemsim::test
