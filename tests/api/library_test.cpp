#include <gmock/gmock.h>
#include <smemsim/smemsim.h>

#include <filesystem>
#include <future>

#include "tests/common/files.h"
#include "tests/common/program.h"

namespace smemsim::api {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Addresses strided(std::uint32_t bytes) {
  Addresses addresses;
  for (unsigned lane = 0; lane < addresses.size(); ++lane) addresses[lane] = bytes * lane;
  return addresses;
}

auto is_refused(const std::string& cause) { return ThrowsMessage<Error>(HasSubstr(cause)); }

class Library : public testing::Test {
 protected:
  // The shipped PTX names its source from the checkout, which is where the program runs.
  void SetUp() override { std::filesystem::current_path(test::source_path("")); }

  const Config hopper = Config::load("hopper");
  const std::string transpose = test::source_path("traces/transpose.trace");
};

TEST_F(Library, EstimatesALaunchAsTheProgramDoes) {
  const std::string launch = test::source_path("traces/transpose_launch.trace");
  EXPECT_FALSE(simulate_file(hopper, launch).estimate);
  const Result result = simulate_file(hopper, launch, {.estimate = true});
  EXPECT_EQ(result.json,
            test::run_smemsim({"run", launch, "--arch", "hopper", "--estimate", "--format", "json"}).out);
  const Estimate& estimate = result.estimate.value();
  EXPECT_THAT(result.json, HasSubstr("\"estimate\": {\"cycles\": " + std::to_string(estimate.cycles) + ','));
  EXPECT_LT(estimate.conflict_free_cycles, estimate.cycles);
  EXPECT_GT(estimate.busy.at(estimate.limiter), .9);
  EXPECT_EQ(
      simulate_text(hopper, test::read_file(launch), {.estimate = true}).kernel_estimates.at(0).microseconds,
      estimate.microseconds);
  EXPECT_THAT(
      [&] {
        simulate_file(Config::load("hopper", {{"board.sms", "unknown"}}), launch, {.estimate = true});
      },
      is_refused("board.sms"));
}

TEST_F(Library, KnowsItsVersionAndArchitectures) {
  EXPECT_EQ(test::run_smemsim({"--version"}).out, "smemsim " + version() + "\n");
  EXPECT_EQ(architectures().front(), "tesla");
  for (const std::string& name : architectures()) EXPECT_EQ(Config::load(name).name(), name);
}

TEST_F(Library, LoadsAFileAndChangesKeys) {
  const Config narrow = Config::load(test::source_path("configs/hopper.toml"), {{"banks.count", "33"}});
  EXPECT_EQ(narrow.value("banks.count"), "33");
  EXPECT_EQ(cost(narrow, "ld.b32", strided(128)).wavefronts, 1);
}

TEST_F(Library, RefusesABadConfig) {
  EXPECT_THAT([] { Config::load("hoper"); }, is_refused("hopper"));
  const std::map<std::string, std::string> no_banks{{"banks.count", "0"}};
  EXPECT_THAT([&] { Config::load("hopper", no_banks); }, is_refused("banks.count cannot be"));
  EXPECT_THAT([&] { hopper.value("banks.cont"); }, is_refused("unknown key"));
}

TEST_F(Library, CostsOneAccess) {
  EXPECT_THAT(cost(hopper, "ld.b32", strided(128)), testing::FieldsAre(32, 31));
  EXPECT_THAT(cost(hopper, "ld.b32", strided(128), 0xf), testing::FieldsAre(4, 3));
  EXPECT_THAT(cost(hopper, "ld.b32", strided(128), 0), testing::FieldsAre(0, 0));
  EXPECT_THAT(cost(hopper, "st.shared.v4.f32", strided(16)), testing::FieldsAre(4, 0));
  EXPECT_THAT(cost(hopper, "ldmatrix.x1", strided(128)), testing::FieldsAre(8, 7));
  EXPECT_THAT(cost(hopper, "bar", {}), testing::FieldsAre(0, 0));
}

TEST_F(Library, RefusesAnAccessThatTheChipCannotMake) {
  EXPECT_THAT([&] { cost(hopper, "ld.b33", {}); }, is_refused("unknown operation"));
  EXPECT_THAT([&] { cost(hopper, "ld.b64", strided(4)); }, is_refused("misaligned"));
  EXPECT_THAT([&] { cost(hopper, "ld.b32", strided(1 << 20)); }, is_refused("out of range"));
  EXPECT_THAT([] { cost(Config::load("fermi"), "ldmatrix.x1", {}); }, is_refused("not supported on fermi"));
}

TEST_F(Library, GivesTotalsAndSites) {
  const Result result = simulate_file(hopper, transpose);
  EXPECT_THAT(result.totals, testing::FieldsAre(64, 1056, 992, testing::Ge(1056)));
  ASSERT_EQ(result.sites.size(), 2);
  EXPECT_THAT(result.sites[0],
              testing::FieldsAre("", transpose, 13, "read_columns", "ld.b32", "tile", 32, 1024, 992));
}

TEST_F(Library, CompilesSourceForItsChipAndSaysWhichCodeRan) {
  if (!test::is_on_path("nvcc") || !test::is_on_path("nvdisasm")) GTEST_SKIP() << "needs nvcc and nvdisasm";
  Options options{.block = {{32, 8, 1}}, .arguments = {{2, "64"}}};
  const auto code_on = [&](const std::string& arch) {
    const Result result =
        simulate_file(Config::load(arch), test::source_path("traces/transpose.cu"), options);
    return result.code + ' ' + result.target;
  };
  EXPECT_EQ(code_on("ada"), "machine sm_89");
  options.cuda_arch = "sm_89";
  EXPECT_EQ(code_on("hopper"), "machine sm_89");
  options.code = "ptx";
  EXPECT_EQ(code_on("hopper"), "ptx sm_89");
  options.code = "sass";
  EXPECT_THAT([&] { code_on("hopper"); }, is_refused("machine or ptx"));
}

TEST_F(Library, GivesTheProgramsJson) {
  const Options options{.definitions = {{"PAD", "2"}}, .sites = 1, .per_access = true, .per_warp = true};
  EXPECT_EQ(simulate_file(hopper, transpose, options).json,
            test::run_smemsim({"run", transpose, "--arch=hopper", "-DPAD=2", "--sites=1", "--per-access",
                               "--per-warp", "--format=json"})
                .out);
}

TEST_F(Library, PicksKernelsAndBlocksAndGivesNotes) {
  const std::string list = test::source_path("traces/recordings/kernelslist.g");
  EXPECT_EQ(
      simulate_file(hopper, list, {.kernel = "1", .blocks = "0"}).json,
      test::run_smemsim({"run", list, "--arch=hopper", "--kernel=1", "--blocks=0", "--format=json"}).out);
  const Result assumed = simulate_file(hopper, test::source_path("traces/recordings/mem_trace.log"));
  ASSERT_FALSE(assumed.notes.empty());
  EXPECT_THAT(assumed.json, HasSubstr(assumed.notes[0].text));
}

TEST_F(Library, SaysWhetherAResultIsComplete) {
  EXPECT_TRUE(simulate_text(hopper, "0 ld.b32 [0]").complete);
  const Result partial = simulate_text(hopper, "0 ld.b32 [0]\nnote lost incomplete=1");
  EXPECT_FALSE(partial.complete);
  EXPECT_TRUE(partial.notes.at(0).leaves_out_traffic);
}

TEST_F(Library, LaunchesPtx) {
  const char* const ptx = R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry scatter(.param .u32 stride) {
  .reg .b32 %r<5>;
  .shared .align 4 .b8 tile[8192];
  ld.param.u32 %r1, [stride];
  mov.u32 %r2, %tid.x;
  mov.u32 %r3, tile;
  mad.lo.s32 %r4, %r2, %r1, %r3;
  st.shared.u32 [%r4], %r2;
  ret;
})";
  const Result result = simulate_text(
      hopper, ptx, {.blocks = "0-2", .block = {{64, 1, 1}}, .grid = {{3, 1, 1}}, .arguments = {{0, "16"}}});
  EXPECT_THAT(result.totals, testing::FieldsAre(6, 24, 18, testing::_));
  EXPECT_EQ(result.sites.at(0).kernel, "scatter");
}

TEST_F(Library, ChecksAsTheProgramDoes) {
  const std::string ptx = test::source_path("traces/transpose.ptx");
  Options options{.block = {{32, 8, 1}}, .named_arguments = {{"2", "64"}}};
  const CheckResult clean = check_file(hopper, ptx, options);
  EXPECT_THAT(clean.findings, testing::IsEmpty());
  EXPECT_THAT(clean.kernels, testing::ElementsAre(testing::FieldsAre("transpose", "ptx", 1, 1, 64)));
  EXPECT_THAT(clean.notes.at(0).text, HasSubstr("holds for these blocks"));

  options.block = {32, 9, 1};
  const CheckResult stray = check_file(hopper, ptx, options);
  EXPECT_THAT(stray.findings, testing::Contains(testing::Field(&Finding::kind, "out-of-bounds")));
  for (const auto& [format, text] : {std::pair{"json", stray.json}, {"sarif", stray.sarif}}) {
    EXPECT_EQ(text, test::run_smemsim(
                        {"check", ptx, "--arch=hopper", "--block=32,9", "--arg=2=64", "--format", format})
                        .out);
  }
}

TEST_F(Library, GivesBothPlacesOfARace) {
  const std::string write = "block 64\nshared int sums[64]\nall st.b32 sums[tid]\n";
  const std::string read = "1 ld.b32 sums[lane]\n";
  const CheckResult racy = check_text(hopper, write + read);
  ASSERT_EQ(racy.findings.size(), 1);
  const Finding& race = racy.findings[0];
  EXPECT_EQ(race.kind, "race");
  EXPECT_EQ(race.element, "sums[0]");
  EXPECT_EQ(race.address, 0);
  const auto at = [](unsigned line, unsigned thread) {
    return testing::FieldsAre("<text>", line, HasSubstr("sums["), thread, testing::_);
  };
  EXPECT_THAT(race.places, testing::UnorderedElementsAre(at(3, 0), at(4, 32)));
  EXPECT_THAT(check_text(hopper, write + "all bar\n" + read).findings, testing::IsEmpty());

  const CheckResult unsure = check_text(hopper, write + read + "note lost incomplete=1 lost_waits=1");
  EXPECT_THAT(unsure.findings, testing::IsEmpty());
  EXPECT_EQ(unsure.harmless.size(), 1);
  EXPECT_FALSE(unsure.complete);
  EXPECT_THAT([&] { check_text(hopper, "0 ld.b33 [0]"); }, is_refused("<text>:1: "));
}

TEST_F(Library, AdvisesAsTheProgramDoes) {
  const Advice advice = advise_text(hopper, test::read_file(transpose));
  const KernelAdvice& kernel = advice.kernels.at(0);
  EXPECT_EQ(kernel.answer, "snippet");
  EXPECT_EQ(kernel.current.bank_conflicts, 992);
  EXPECT_THAT(kernel.choices.at(0), testing::FieldsAre("pad tile", 64, 0, testing::Lt(kernel.current.cycles),
                                                       4224, 8, testing::Eq(std::nullopt), "", 0));
  EXPECT_THAT(advice.text, HasSubstr(kernel.sentences.at(0)));
  EXPECT_EQ(advice.patch, "");
  EXPECT_EQ(advise_file(hopper, transpose, {.definitions = {{"PAD", "1"}}}).kernels.at(0).answer, "leave");

  const test::ScratchFolder folder;
  std::string listed = "version = 1\n";
  for (const std::string name : {"transpose", "histogram"}) {
    listed += "[[launch]]\nname = '" + name + "'\ncode = '" + test::source_path("traces/" + name + ".ptx") +
              "'\ngrid = 1\nblock = [32, 8]\nargs = { 2 = 64 }\nbuffers = { 0 = 'random:u8' }\n";
  }
  const std::string launches = folder.write("two.launches", listed);
  EXPECT_EQ(advise_file(hopper, launches, {.simulate = 40, .top = 1}).text,
            test::run_smemsim({"advise", launches, "--arch=hopper", "--simulate=40", "--top=1"}).out);
  EXPECT_EQ(
      advise_file(hopper, transpose, {.definitions = {{"PAD", "2"}}, .estimate = true}).json,
      test::run_smemsim({"advise", transpose, "--arch=hopper", "-DPAD=2", "--estimate", "--format=json"})
          .out);
  EXPECT_THAT([&] { advise_text(hopper, "0 ld.b32 [1]"); }, is_refused("<text>:1: "));
  EXPECT_THAT([&] { advise_text(hopper, "0 bar", {.simulate = 0}); }, is_refused("at least 1"));
}

TEST_F(Library, GivesAPatchForSource) {
  if (!test::is_on_path("nvcc") || !test::is_on_path("nvdisasm")) GTEST_SKIP() << "needs nvcc and nvdisasm";
  const std::string source = test::source_path("traces/tile.cu");
  Options options{.block = {{32, 32, 1}}, .arguments = {{2, "32"}}};
  const Advice advice = advise_file(hopper, source, options);
  const KernelAdvice& kernel = advice.kernels.at(0);
  EXPECT_EQ(kernel.answer, "patch");
  EXPECT_TRUE(kernel.patched);
  EXPECT_THAT(kernel.choices.at(0).patch, HasSubstr("+  __shared__ float tile[32][32 + 1];"));
  EXPECT_THAT(advice.patch, testing::EndsWith(kernel.choices[0].patch));
  options.compile = false;
  EXPECT_EQ(advise_file(hopper, source, options).patch, "");
}

TEST_F(Library, SeedsBuffersAndLimitsInstructions) {
  const std::string ptx = test::source_path("traces/histogram.ptx");
  Options options{.block = {{256, 1, 1}}, .arguments = {{2, "4096"}}, .buffers = {{"0", "random:u8"}}};
  const std::string first = simulate_file(hopper, ptx, options).json;
  options.seed = 2;
  EXPECT_NE(simulate_file(hopper, ptx, options).json, first);
  options.max_instructions = 10;
  EXPECT_THAT([&] { simulate_file(hopper, ptx, options); }, is_refused("--max-instructions"));
  EXPECT_THAT([&] { simulate_file(hopper, transpose, {.include_folders = {"."}}); }, is_refused("-I"));
}

TEST_F(Library, RefusesBadInputAndGoesOn) {
  EXPECT_THAT([&] { simulate_file(hopper, "absent.trace"); }, is_refused("absent.trace"));
  EXPECT_THAT([&] { simulate_text(hopper, "0 bar\n0 ld.b32 [1]"); }, is_refused("<text>:2: "));
  EXPECT_THAT([&] { simulate_text(hopper, "0 bar", {.blocks = "x"}); }, is_refused("0,4-7"));
  EXPECT_THAT([&] { simulate_text(hopper, "0 bar", {.dynamic_shared = 4}); }, is_refused("means nothing"));
  EXPECT_EQ(simulate_text(hopper, "0 ld.b32 [8 * lane]").totals.bank_conflicts, 1);
}

TEST_F(Library, ThreadsTakeTurns) {
  std::array<std::future<Result>, 8> runs;
  for (auto& run : runs)
    run = std::async(std::launch::async, [&] { return simulate_file(hopper, transpose); });
  const std::string alone = simulate_file(hopper, transpose).json;
  for (auto& run : runs) EXPECT_EQ(run.get().json, alone);
}

}  // namespace
}  // namespace smemsim::api
