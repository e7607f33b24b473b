// kernels/NAME.ptx.xz comes from:
//   nvcc -w -O3 -lineinfo -arch=sm_90a -ptx tests/check/kernels/NAME.cu -o - | sed "s|$PWD/||;
//   s|\"/.*/include/|\"|" | xz
#include "src/check/check.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <regex>
#include <set>

#include "tests/common/files.h"
#include "tests/common/json_lines.h"
#include "tests/common/program.h"
#include "tests/common/simulation.h"
#include "tests/cuda/snippet.h"

namespace smemsim::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Kinds = std::set<std::string>;

const Config& hopper() {
  static const Config kConfig = chip("hopper");
  return kConfig;
}

Kinds kinds_of(const std::vector<check::Finding>& findings) {
  Kinds kinds;
  for (const check::Finding& finding : findings) kinds.emplace(name_of(finding.kind));
  return kinds;
}

check::Result check_trace(const std::string& text, const Config& config = hopper()) {
  return check::check(config, TextSource("test.trace", text));
}

check::Result check_body(const std::string& body, unsigned threads = 64, const Config& config = hopper()) {
  InputOptions options = one_warp();
  options.cuda.block = {threads, 1, 1};
  return check::check(config, TextSource("test.ptx", kernel_text(body)), options);
}

std::string text_of(const std::string& path) { return TextSource(source_path(path)).read_rest(1 << 24); }

/// Without the module's other kernels, which take time to read.
std::string kernel_in(const std::string& module, const std::string& name) {
  const std::string entry = ".visible .entry ";
  const std::size_t start = module.find(entry + name + '(');
  const std::size_t files = module.find("\n\t.file");
  const std::size_t end = std::min(module.find(entry, start + 1), files);
  return module.substr(0, module.find(entry)) + module.substr(start, end - start) + module.substr(files);
}

check::Result check_pair(const std::string& ptx, bool has_data = true) {
  InputOptions options{.cuda = {.block = {{128, 1, 1}}, .dynamic_shared_bytes = 32768}};
  if (has_data) options.cuda.buffers["0"] = "random:u32";
  return check::check(hopper(), TextSource("pair.ptx", ptx), options);
}

class Pairs : public testing::TestWithParam<std::string> {};

TEST_P(Pairs, EachPlantedFaultIsFoundAndItsCorrectTwinIsClean) {
  const std::string module = text_of("tests/check/kernels/" + GetParam() + ".ptx.xz");
  const std::string source = text_of("tests/check/kernels/" + GetParam() + ".cu");
  unsigned pairs = 0;
  for (std::size_t at = 0; (at = source.find("\nPAIR(", at + 1)) != std::string::npos; ++pairs) {
    const std::size_t comma = source.find(',', at);
    const std::string name = source.substr(at + 6, comma - at - 6);
    const std::string fault = source.substr(comma + 3, source.find('"', comma + 3) - comma - 3);
    EXPECT_THAT(kinds_of(check_pair(kernel_in(module, name + "_a")).findings), Contains(fault)) << name;
    EXPECT_THAT(kinds_of(check_pair(kernel_in(module, name + "_b")).findings), IsEmpty()) << name;
  }
  EXPECT_GE(pairs, 9U);
}

INSTANTIATE_TEST_SUITE_P(Files, Pairs, testing::Values("measured", "idioms", "engines", "libraries"));

// Each of these kernels needs every one of its barriers and waits.
TEST(Mutants, LackingAnyOneWaitGivesAFinding) {
  const std::regex wait(
      R"(bar\.(sync|arrive|warp\.sync)[^;]*;|(cp\.async(\.bulk)?\.wait|wgmma\.wait_group|membar)[^;]*;)");
  const std::map<std::string, std::vector<std::string>> kernels{
      {"measured",
       {"refill_too_soon", "counter", "copy_not_awaited", "arrive_without_wait", "never_written"}},
      {"idioms",
       {"two_block_sums", "named_producer_consumer", "leavers_hand_on", "every_warp_fills_table",
        "warp_transposes_twice", "volatile_flag", "store_among_atomics", "swapped_pointers"}},
      {"engines",
       {"three_stages", "fetch_before_barrier", "ring_released_early", "bulk_store_still_reading",
        "swizzled_matrices", "wmma_tile_becomes_result"}}};
  unsigned mutants = 0;
  for (const auto& [file, names] : kernels) {
    const std::string module = text_of("tests/check/kernels/" + file + ".ptx.xz");
    for (const std::string& name : names) {
      const std::string ptx = kernel_in(module, name + "_b");
      for (std::sregex_iterator match(ptx.begin(), ptx.end(), wait), end; match != end; ++match, ++mutants) {
        EXPECT_THAT(check_pair(std::string(ptx).erase(match->position(), match->length())).findings,
                    testing::Not(IsEmpty()))
            << name << " without " << match->str() << " at byte " << match->position();
      }
    }
  }
  EXPECT_GE(mutants, 45U);
}

TEST(Check, AFindingNamesBothLinesTheElementAndTheFix) {
  const check::Result result =
      check_pair(kernel_in(text_of("tests/check/kernels/measured.ptx.xz"), "refill_too_soon_a"));
  ASSERT_THAT(kinds_of(result.findings), ElementsAre("race"));
  const check::Finding& finding = result.findings.front();
  ASSERT_EQ(finding.places.size(), 2U);
  const auto [write, read] = std::pair(finding.places[0], finding.places[1]);
  EXPECT_EQ(read.where.line, write.where.line + 2);
  EXPECT_EQ(write.stack.size(), 2U);
  EXPECT_EQ(*write.thread, (*read.thread + 40) % 128);
  EXPECT_EQ(finding.address, 4 * *write.thread);
  EXPECT_EQ(finding.array, "s");
  EXPECT_EQ(finding.fix, "a __syncthreads() after line " + std::to_string(read.where.line) +
                             ", before line " + std::to_string(write.where.line) + " runs again");
}

TEST(Check, UnknownValuesAreTheSameIfTheyAreComputedAlike) {
  const std::string module = text_of("tests/check/kernels/idioms.ptx.xz");
  for (const std::string name : {"two_block_sums", "every_warp_fills_table"}) {
    const check::Result result = check_pair(kernel_in(module, name + "_b"), false);
    EXPECT_THAT(result.findings, IsEmpty()) << name;
    EXPECT_THAT(result.harmless, testing::Not(IsEmpty())) << name;
    EXPECT_THAT(kinds_of(check_pair(kernel_in(module, name + "_a"), false).findings), Contains("race"))
        << name;
  }
}

TEST(Check, TheChipDecidesOnLockStepAndOnSpareLanes) {
  const std::string lanes =
      "shl.b32 %a, %t, 2; st.shared.u32 [%a], %t; xor.b32 %a, %a, 4; ld.shared.u32 %b, [%a]; st.global.u32 "
      "[%o], %b;";
  EXPECT_THAT(kinds_of(check_body(lanes, 32, chip("volta")).findings), ElementsAre("warp-race"));
  const check::Result in_step = check_body(lanes, 32, chip("pascal"));
  EXPECT_THAT(in_step.findings, IsEmpty());
  EXPECT_THAT(kinds_of(in_step.harmless), ElementsAre("warp-race"));

  const std::string spare =
      "shl.b32 %a, %t, 4; st.shared.v4.u32 [%a], {%t, %t, %t, %t}; bar.sync 0; setp.ge.u32 %p, %t, 16; @%p "
      "mov.u32 %a, 8;"
      "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r0, %r1}, [%a]; st.global.v2.u32 [%o], {%r0, %r1};";
  EXPECT_THAT(kinds_of(check_body(spare, 32, chip("turing")).findings), ElementsAre("out-of-bounds"));
  EXPECT_THAT(check_body(spare, 32, chip("ampere")).findings, IsEmpty());
}

TEST(Check, ABulkClearIsAStore) {
  const auto clearing_after = [](const std::string& barrier) {
    return check_body("shl.b32 %a, %t, 2; st.shared.u32 [%a], %t; setp.eq.u32 %p, %t, 63;" + barrier +
                      "@%p st.bulk.weak.shared::cta [%s], 128, 0;");
  };
  EXPECT_THAT(kinds_of(clearing_after("").findings), ElementsAre("race"));
  EXPECT_THAT(clearing_after("bar.sync 0;").findings, IsEmpty());
}

TEST(Check, TheUnusedPartOfALoadIsNoFault) {
  const auto using_part = [](const std::string& part) {
    return kinds_of(check_body("setp.eq.u32 %p, %t, 0; @%p st.shared.v2.u32 [s], {%t, %t}; bar.sync 0;"
                               "setp.eq.u32 %p, %t, 40; @%p st.shared.u32 [s+12], %t;"
                               "ld.shared.v4.u32 {%r0, %r1, %r2, %r3}, [s]; st.global.u32 [%o], " +
                               part + ';')
                        .findings);
  };
  EXPECT_THAT(using_part("%r1"), IsEmpty());
  EXPECT_THAT(using_part("%r2"), ElementsAre("uninitialized"));
  EXPECT_THAT(using_part("%r3"), Contains("race"));
}

TEST(Check, AFlagWithoutAFenceAfterItIsANoteOnlyWhereNothingCanMove) {
  const auto polling_by = [](const std::string& poll) {
    return check_body(
        "setp.eq.u32 %p, %t, 0; @%p st.shared.u32 [s], 0; bar.sync 0; @%p st.shared.u32 [s+4], 7;"
        "@%p st.release.cta.shared.u32 [s], 1; setp.ne.u32 %p, %t, 32; @%p ret; L:" +
        poll + "setp.eq.u32 %p, %a, 0; @%p bra L; ld.shared.u32 %b, [s+4]; st.global.u32 [%o], %b;");
  };
  const check::Result atomic = polling_by("atom.shared.add.u32 %a, [s], 0;");
  EXPECT_THAT(atomic.findings, IsEmpty());
  EXPECT_THAT(kinds_of(atomic.harmless), ElementsAre("race"));
  EXPECT_THAT(kinds_of(polling_by("ld.volatile.shared.u32 %a, [s];").findings), ElementsAre("race"));
  EXPECT_THAT(polling_by("ld.acquire.cta.shared.u32 %a, [s];").harmless, IsEmpty());
}

TEST(Check, ALoadThatTheCompilerHoistedCountsOnlyWhereItsValueIsKept) {
  const auto keeping_in = [](const std::string& thread, const std::string& use) {
    return kinds_of(check_body("setp.eq.u32 %p, %t, 0; @%p st.shared.u32 [s+4], 7; st.global.u32 [%o+4], %t;"
                               "ld.shared.u32 %a, [s+4]; setp.eq.u32 %p, %t, " +
                               thread + ';' + use)
                        .findings);
  };
  for (const std::string use : {"add.u32 %r0, %a, 1; selp.b32 %b, %r0, 0, %p; st.global.u32 [%o], %b;",
                                "not.pred %q, %p; selp.b32 %b, 0, %a, %q; st.global.u32 [%o], %b;",
                                "setp.eq.u32 %q, %a, 7; and.pred %p, %p, %q; @%p st.global.u32 [%o], %t;"}) {
    EXPECT_THAT(keeping_in("0", use), IsEmpty()) << use;
    EXPECT_THAT(keeping_in("32", use), ElementsAre("race")) << use;
  }
  EXPECT_THAT(keeping_in("0", "selp.b32 %b, %a, 0, %p; st.global.v2.u32 [%o], {%a, %b};"), Contains("race"));
}

/// Threads 0 and 32 each store a word and `give`. Thread 64 comes last, and reads both after `take`.
Kinds handing_over(const std::string& give, const std::string& take) {
  return kinds_of(check_body("setp.eq.u32 %p, %t, 0; @%p st.shared.u32 [s], 0; @%p mbarrier.init.shared.b64 "
                             "[s+8], 2; bar.sync 0; and.b32 %a, %t, 31; setp.ne.u32 %p, %a, 0; @%p ret;"
                             "setp.eq.u32 %p, %t, 64; @%p bra L; st.shared.u32 [%t+16], %t;" +
                                 give + "ret; L:" + take +
                                 "ld.shared.u32 %r0, [s+16]; ld.shared.u32 %r1, [s+48];"
                                 "st.global.v2.u32 [%o], {%r0, %r1};",
                             96)
                      .findings);
}

TEST(Check, ACounterHandsOverWhatAllItsReductionsFollow) {
  EXPECT_THAT(handing_over("red.release.cta.shared.add.u32 [s], 1;",
                           "ld.acquire.cta.shared.u32 %a, [s]; setp.lt.u32 %p, %a, 2; @%p bra L;"),
              IsEmpty());
}

TEST(Check, AnAnswerThatIsIgnoredOrdersNothing) {
  const std::string again = "@!%q bra L;";
  for (const auto& [give, ask] : std::vector<std::pair<std::string, std::string>>{
           {"mbarrier.arrive.shared.b64 _, [s+8];", "mbarrier.try_wait.parity.shared.b64 %q, [s+8], 0;"},
           {"membar.cta; atom.shared.add.u32 %b, [s], 1;",
            "atom.shared.add.u32 %r5, [s], 0; membar.cta; setp.eq.u32 %q, %r5, 2;"}}) {
    EXPECT_THAT(handing_over(give, ask + again), IsEmpty()) << ask;
    EXPECT_THAT(handing_over(give, ask), ElementsAre("race")) << ask;
  }
}

TEST(Check, AStoreKeepsItsOwnValueOnceAnotherHasReplacedIt) {
  EXPECT_THAT(kinds_of(check_body("setp.eq.u32 %p, %t, 0; @%p st.shared.u32 [s], 0; and.b32 %a, %t, 31;"
                                  "setp.eq.u32 %p, %a, 3; @%p st.shared.u32 [s], 1;")
                           .findings),
              ElementsAre("race", "warp-race"));
}

TEST(Check, BadInputIsAnErrorUnlessThereIsAFinding) {
  const std::string unknown = "ld.global.u32 %a, [%i]; st.shared.u32 [%a], 0;";
  EXPECT_THAT(error_of([&] { check_body(unknown); }), HasSubstr("--buffer"));
  const check::Result result = check_body("st.shared.u32 [s+8192], %t;" + unknown);
  EXPECT_THAT(kinds_of(result.findings), ElementsAre("out-of-bounds"));
  EXPECT_THAT(result.notes.back().text, HasSubstr("ended early"));
}

TEST(Traces, HaveRacesStrayAccessesAndBadBarriers) {
  const std::string start = "block 64\nshared int s[64]\n";
  const std::string copy = "all cp.async.b32 s[tid]\nall cp.async.commit_group\n";
  const std::string load =
      "0 mbarrier.init [512] count=1\nall bar\n0 mbarrier.arrive [512] bytes=256\n0 bulk.load s[0] bytes=256 "
      "mbarrier=[512]\n";
  const std::vector<std::pair<std::string, Kinds>> cases{
      {"all st.b32 s[tid]\nall ld.b32 s[63 - tid]", {"race"}},
      {"all st.b32 s[tid]\nall bar\nall ld.b32 s[63 - tid]", {}},
      {"all st.b32 s[tid]\nall ld.b32 s[tid ^ 1]", {}},
      {"0 st.b32 s[0]", {"warp-race"}},
      {"all st.b32 s[0] data=5", {}},
      {"all st.b32 s[0] data=tid == 32 ? 9 : 5 if lane == 0", {"race"}},
      {"all atom.add.u32 s[0]", {}},
      {"all atom.add.u32 s[0]\n1 ld.b32 s[0]", {"race"}},
      {copy + "all ld.b32 s[tid]", {"race"}},
      {copy + "all cp.async.wait_group 0\nall ld.b32 s[tid ^ 1]", {}},
      {load + "all mbarrier.wait [512]\nall ld.b32 s[tid]", {}},
      {load + "0 mbarrier.wait [512]\nall ld.b32 s[tid]", {"race"}},
      {"all ld.b32 s[tid + 1]", {"out-of-bounds"}},
      {"all ld.b64 s[lane]", {"out-of-bounds"}},
      {"0 bar.arrive id=1 warps=2\n1 bar id=1 warps=1", {"barrier"}},
      {"0 bar id=1 warps=2", {"barrier"}},
      {"0 bar\nall ld.b32 s[tid]", {"barrier"}},
      {"0 bar\n0 ld.b32 s[tid]", {}}};
  for (const auto& [lines, kinds] : cases)
    EXPECT_EQ(kinds_of(check_trace(start + lines + '\n').findings), kinds) << lines;
}

std::string recording_with(const std::string& between) {
  std::string text =
      "-kernel name = k\n-grid dim = (1,1,1)\n-block dim = (64,1,1)\n-shmem = 256\n-accelsim tracer version "
      "= 5\n#traces format\n";
  for (const unsigned warp : {0, 1}) {
    text += fmt::format(
        "0 0 0 {0} 0000 ffffffff 0 STS 2 R0 R2 4 1 {1:#x} 4 0\n"
        "0 0 0 {0} 0010 ffffffff 0 {2} 0 0 0\n"
        "0 0 0 {0} 0020 ffffffff 1 R4 LDS 1 R0 4 1 0x0 0 0\n"
        "0 0 0 {0} 0030 ffffffff 0 EXIT 0 0 0\n",
        warp, 128 * warp, between);
  }
  return text;
}

TEST(Recordings, RaceOnlyWhereTheyShowAllWaits) {
  EXPECT_THAT(kinds_of(check_trace(recording_with("NOP")).findings), ElementsAre("race"));
  EXPECT_THAT(check_trace(recording_with("BAR.SYNC")).findings, IsEmpty());
  const check::Result skipped = check_trace(recording_with("SYNCS.PHASECHK"));
  EXPECT_THAT(skipped.findings, IsEmpty());
  EXPECT_THAT(kinds_of(skipped.harmless), ElementsAre("race"));
  EXPECT_THAT(skipped.notes.front().text, HasSubstr("cannot show"));
}

TEST(Recordings, SayByAFlagOnANoteThatWaitsAreLost) {
  const auto races = [](const std::string& note) {
    return check_trace("0-1 st.b32 [4 * lane]\nnote " + note + '\n').findings.size();
  };
  EXPECT_EQ(races("\"any words\""), 1);
  EXPECT_EQ(races("\"any words\" lost_waits=1"), 0);
  EXPECT_EQ(races("\"a warp polls shared memory in a loop\""), 0) << "as older traces have it";
  EXPECT_EQ(races("\"a warp polls shared memory in a loop\" lost_waits=0"), 1);
}

// The verdicts are those of `compute-sanitizer --tool racecheck` 2025.3.1 on an H200, for kernels of
// tests/cuda/kernels with the data of its measure.py. Races between lanes are its warnings, which machine
// code does not show.
TEST(MachineCode, RacesWhereComputeSanitizerHasErrors) {
  std::string data;
  for (std::uint32_t i = 0; i < 1 << 16; ++i) {
    const auto value = std::bit_cast<std::array<char, 4>>(static_cast<float>((i * 2654435761U >> 8) % 1000));
    data.append(value.begin(), value.end());
  }
  const ScratchFolder folder;
  InputOptions options{.cuda = {.arguments = {{2, "64"}}, .buffers = {{"0", folder.write("in.bin", data)}}}};
  const std::string listing = text_of("tests/cuda/listings/machine_held_out.sm_90.sass.xz");
  unsigned racy = 0;
  for (const json& verdict : json_lines("tests/check/kernels/h200-racecheck.jsonl")) {
    if (verdict["file"] != "machine_held_out") continue;
    std::vector<std::uint32_t> block = verdict["block"];
    block.resize(3, 1);
    options.kernel = verdict["kernel"];
    options.cuda.block = {block[0], block[1], block[2]};
    const check::Result result = check::check(hopper(), TextSource("kernels.sass", listing), options);
    Kinds kinds = kinds_of(result.findings);
    kinds.erase("uninitialized");
    EXPECT_EQ(!kinds.empty(), verdict["errors"] != 0) << verdict;
    EXPECT_THAT(result.notes.front().text, HasSubstr("has lost __syncwarp"));
    racy += kinds.empty() ? 0 : 1;
  }
  EXPECT_EQ(racy, 8U);
}

TEST(Triton, APipelineOfTensorCopiesAndWgmmaIsClean) {
  const check::Result result = check::check(hopper(), source_path("tests/engines/kernels/tma_small.ptx.xz"),
                                            {.cuda = {.dynamic_shared_bytes = 32800}});
  EXPECT_THAT(result.findings, IsEmpty());
  EXPECT_GT(result.kernels.at(0).accesses, 50U);
}

TEST(Command, WritesJsonAndSarifAndExitsWithOneOnAFinding) {
  const ScratchFolder folder;
  const std::string path = folder.write(
      "a b.trace", "block 64\nshared int s[2][32]\nall st.b32 s[warp][lane]\nall ld.b32 s[1 - warp][3]\n");
  const Outcome outcome = run_smemsim({"check", path, "--arch", "hopper", "--format", "json"});
  EXPECT_EQ(outcome.status, 1);
  const json finding = json::parse(outcome.out).at("findings").at(0);
  EXPECT_EQ(finding["kind"], "race");
  EXPECT_EQ(finding["element"], "s[1][3]");
  EXPECT_EQ(finding["fix"], "a bar between lines 3 and 4");

  const json run =
      json::parse(run_smemsim({"check", path, "--arch", "hopper", "--format", "sarif"}).out).at("runs").at(0);
  const json result = run.at("results").at(0);
  EXPECT_EQ(run["tool"]["driver"]["rules"].at(result["ruleIndex"].get<int>())["id"], result["ruleId"]);
  EXPECT_THAT(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
              testing::EndsWith("/a%20b.trace"));
  EXPECT_EQ(result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 3);

  EXPECT_EQ(run_smemsim({"check", "traces/transpose.trace", "--arch", "hopper"}).status, 0);
  EXPECT_THAT(run_smemsim({"run", "traces/same_word_store.trace", "--arch", "hopper"}).out,
              HasSubstr("'smemsim check'"));
}

TEST(Command, ChecksThePtxOfEachLaunchAndMergesEqualFindings) {
  const ScratchFolder folder;
  folder.write("k.ptx", kernel_text("st.shared.u32 [s], %t;"));
  const auto launch = [](const std::string& name) {
    return "[[launch]]\nname = '" + name + "'\ncode = 'k.ptx'\nblock = 32\n";
  };
  const check::Result result =
      check::check(hopper(), folder.write("two.launches", "version = 1\n" + launch("one") + launch("two")));
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_EQ(result.findings.front().launch, "one");
  EXPECT_EQ(result.kernels.at(0).launches, 2U);
}

}  // namespace
}  // namespace smemsim::test
