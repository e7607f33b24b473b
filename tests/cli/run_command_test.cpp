#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "src/support/text.h"
#include "tests/common/files.h"
#include "tests/common/program.h"

namespace smemsim::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kTrace = "0 st.b64 [8 * (lane / 2)]\n0 ld.b32 [128 * lane] dep=1\n";

Outcome run(std::vector<std::string> options, const std::string& trace = kTrace,
            const char* arch = "hopper") {
  options.insert(options.begin(), {"run", "-", "--arch", arch});
  return run_smemsim(options, trace);
}

TEST(Run, TheTextReportTellsAKernelAuthorWhatHappened) {
  const Outcome outcome = run({"--conflict-cost"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("wavefronts        34"), HasSubstr("bank conflicts    31"),
                                 HasSubstr("conflict cost     62 cycles"), HasSubstr("of the peak of 128"),
                                 HasSubstr("% dependency"), HasSubstr("1 store wrote different values"),
                                 HasSubstr("measured on hopper")));
  EXPECT_THAT(run({}, kTrace, "tesla").out, HasSubstr("undocumented on tesla"));
}

TEST(Run, BandwidthAboveThePeakIsPutDownToBroadcasts) {
  EXPECT_THAT(run({}, "for i in 0..40\n0-31 ld.b128 [0]\nend").out,
              HasSubstr("by broadcasts above the peak of 128"));
}

TEST(Run, JsonListsAccessesWithTheirValues) {
  const json result = json::parse(run({"--format", "json", "--per-access", "--per-warp"}).out);
  EXPECT_EQ(result["arch"], "hopper");
  EXPECT_EQ(result["instructions"], 2);
  EXPECT_EQ(result["sites"][0]["line"], 2);
  EXPECT_EQ(result["warps"][0]["warp_cycles"], result["cycles"]);
  const json& accesses = result["accesses"];
  EXPECT_FALSE(accesses[0].contains("values"));
  EXPECT_EQ(accesses[1]["op"], "ld.b32");
  EXPECT_EQ(accesses[1]["issue_cycle"], accesses[0]["complete_cycle"]);
  EXPECT_EQ(accesses[1]["complete_cycle"], result["cycles"]);
}

TEST(Run, WideValuesAreWholeAndInactiveLanesAreNull) {
  std::string lane_zero = " 0";
  std::string data = " data=0x10000000000000002";
  for (int lane = 1; lane < 32; ++lane) {
    lane_zero += " -";
    data += ",0";
  }
  const std::string trace = "0 st.b128" + lane_zero + data + "\n0 ld.b128" + lane_zero;
  const json values =
      json::parse(run({"--format", "json", "--per-access"}, trace).out)["accesses"][1]["values"];
  EXPECT_EQ(values.size(), 32);
  EXPECT_EQ(values[0], "0x10000000000000002");
  EXPECT_EQ(values[1], nullptr);
}

void expect_same(const std::string& csv, const json& objects) {
  const std::vector<std::string> lines = split(trim(csv), '\n');
  ASSERT_EQ(lines.size(), objects.size() + 1);
  const std::vector<std::string> keys = split(lines[0], ',');
  for (std::size_t row = 0; row < objects.size(); ++row) {
    const std::vector<std::string> cells = split(lines[row + 1], ',');
    for (std::size_t column = 0; column < keys.size(); ++column) {
      const std::string& key = keys[column];
      const json& value = key.ends_with("_wavefronts")
                              ? objects[row].at("wavefronts_by_kind").at(key.substr(0, key.find('_')))
                              : objects[row].at(key);
      const std::string& cell = cells.at(column);
      EXPECT_EQ(value.is_string() ? json(cell) : json::parse(cell.empty() ? "null" : cell), value) << key;
    }
  }
}

TEST(Run, CsvCarriesWhatJsonDoes) {
  json result = json::parse(run({"--format", "json", "--per-warp"}).out);
  const auto add_columns = [](json& object) {
    const json by_kind = object["wavefronts_by_kind"];
    for (const auto& [kind, count] : by_kind.items()) object[kind + "_wavefronts"] = count;
  };
  add_columns(result);
  result["changes"] = "";
  for (json& kernel : result["kernels"]) add_columns(kernel);
  expect_same(run({"--format", "csv"}).out, json::array({result}));
  for (const char* table : {"kernels", "sites", "arrays", "warps"}) {
    expect_same(run({"--format", "csv", "--table", table}).out, result[table]);
  }
}

TEST(Run, ANameStaysTextInASpreadsheet) {
  const ScratchFolder folder;
  const std::string config = folder.write("c.toml", "base = 'ada'\nname = '=SUM(1,\"2\")'");
  EXPECT_THAT(run({"--format", "csv"}, kTrace, config.c_str()).out, HasSubstr("\n\"'=SUM(1,\"\"2\"\")\","));
}

TEST(Changes, EveryReportNamesThem) {
  const auto output = [](std::vector<std::string> command) {
    command.insert(command.end(), {"traces/transpose.trace", "--arch", "ada", "--set", "banks.count=16",
                                   "--set", "banks.ports=1", "-D", "PAD=1"});
    return run_smemsim(command).out;
  };
  for (const std::vector<std::string>& command :
       std::vector<std::vector<std::string>>{{"run"},
                                             {"run", "--format", "csv"},
                                             {"explain"},
                                             {"advise"},
                                             {"check"},
                                             {"check", "--format", "sarif"}}) {
    EXPECT_THAT(output(command), testing::AllOf(HasSubstr("Changed from ada: banks.count=16 (was 32)."),
                                                HasSubstr("Defined: PAD=1.")))
        << command.front();
  }
  const json changes =
      json::parse(R"({"base": "ada", "settings": {"banks.count": "16"}, "definitions": {"PAD": "1"}})");
  for (const char* command : {"run", "advise", "check"})
    EXPECT_EQ(json::parse(output({command, "--format", "json"})).at("changes"), changes) << command;
}

TEST(Changes, AConfigFileIsHeldAgainstTheChipThatItCouldPassFor) {
  const ScratchFolder folder;
  const auto changes = [&](const std::string& name, const std::string& text) {
    const std::string config = folder.write(name, text);
    const json found = json::parse(run({"--format", "json"}, kTrace, config.c_str()).out)["changes"];
    return found["base"].get<std::string>() + found["settings"].dump();
  };
  const std::string ada = run_smemsim({"archs", "ada", "--toml"}).out;
  EXPECT_EQ(changes("same.toml", ada), "ada{}");
  EXPECT_EQ(changes("wide.toml", "base = 'ada'\nbanks.count = 64"), R"(ada{"banks.count":"64"})");
  EXPECT_EQ(changes("Kepler.toml", "base = 'kepler-8b'"), R"(kepler{"banks.interleave_bytes":"auto"})");
  EXPECT_EQ(changes("mine.toml", "base = 'same.toml'\ndescription = 'AD102 (RTX 4090)'\nbanks.ports = 2"),
            R"(ada{"banks.ports":"2"})");
  EXPECT_EQ(changes("own.toml", "base = 'same.toml'\nbanks.ports = 2"), "own{}");
}

TEST(Run, MaxConflictsFailsABuildButStillReports) {
  EXPECT_EQ(run({"--max-conflicts", "31"}).status, 0);
  const Outcome outcome = run({"--max-conflicts", "30", "--format", "json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(json::parse(outcome.out)["bank_conflicts"], 31);
  EXPECT_THAT(outcome.err, HasSubstr("31 bank conflicts, more than --max-conflicts 30"));
}

TEST(Run, LockStepChangesNothing) {
  EXPECT_EQ(run({"--lock-step", "--per-access"}).out, run({"--per-access"}).out);
}

TEST(CommandLine, BadInputExitsWithTwoAndPrintsNoResult) {
  const std::vector<std::pair<Outcome, std::string>> cases{
      {run({}, "\n0 ld.b32 [2]"), "<stdin>:2: address 2"},
      {run({}, kTrace, "hoper"), "did you mean 'hopper'?"},
      {run({}, kTrace, "H100"), "did you mean 'hopper', which is GH100 (H100)?"},
      {run({}, kTrace, "rtx-4090"), "did you mean 'ada'"},
      {run({}, kTrace, "sm_90a"), "did you mean 'hopper'"},
      {run({}, kTrace, "8.6"), "did you mean 'ampere-ga10x'"},
      {run({}, kTrace, "rtx3060"), "ampere-ga10x (sm_86), ada (sm_89)"},
      {run({"-arch=sm_80"}), "--arch takes two dashes"},
      {run({"-std=c++17"}), "--nvcc-option=-O3"},
      {run({"--json"}), "did you mean '--format json'?"},
      {run({}, "0 load [0]"), "such as ld.b32"},
      {run({}, "0 bar\n__syncthreads();"), "'all bar'"},
      {run_smemsim({"traces/transpose.cu"}), "'run' comes before the file"},
      {run({"--fromat=json"}), "did you mean '--format'?"},
      {run({"--format", "jsn"}), "did you mean 'json'?"},
      {run({"--max-conflicts=-1"}), "needs a whole number"},
      {run({"extra"}), "expected one input"},
      {run_smemsim({"run", "absent.trace", "--arch", "ada"}), "absent.trace: "},
      {run_smemsim({"run", "-"}), "--arch is missing"},
      {run_smemsim({"rnu"}), "did you mean 'run'?"},
      {run_smemsim({}), "Usage:"}};
  for (const auto& [outcome, message] : cases) {
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST(CommandLine, EveryCommandHasHelpWithExamples) {
  for (const std::string command : {"run", "archs", "convert"}) {
    EXPECT_THAT(run_smemsim({"--help"}).out, HasSubstr("\n  " + command + ' '));
    EXPECT_THAT(run_smemsim({command, "--help"}).out,
                AllOf(StartsWith("Usage: smemsim " + command), HasSubstr("Examples:")));
  }
}

TEST(Archs, ComparesChipsWithTheirEvidence) {
  EXPECT_THAT(run_smemsim({"archs"}).out, testing::ContainsRegex("tesla +16x4B +32 "));
  EXPECT_THAT(run_smemsim({"archs", "tesla", "hopper"}).out,
              testing::ContainsRegex("banks.count +16 \\(d\\) +32 \\(m\\)"));
}

}  // namespace
}  // namespace smemsim::test
