#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <random>

#include "src/estimate/estimate_run.h"
#include "src/frontend/launches/writer.h"
#include "src/frontend/survey.h"
#include "src/support/run_files.h"
#include "src/support/text.h"
#include "tests/common/files.h"
#include "tests/common/notes.h"
#include "tests/common/program.h"
#include "tests/common/simulation.h"

namespace smemsim::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Counts = std::vector<std::uint64_t>;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::uint64_t kAddress = 0x7f0000000000;

std::string launch(const std::string& name, const std::string& kernel, const std::string& more = "") {
  return fmt::format("[[launch]]\nname = '{}'\ncode = 'gather.ptx'\nkernel = '{}'\nblock = 32\n{}\n", name,
                     kernel, more);
}

/// It has `pitch - 1` conflicts, for a power of two.
std::string strided(const std::string& name, int pitch, const std::string& more = "") {
  return launch(name, "by_numbers", fmt::format("args = {{ 0 = {}, 2 = 1 }}\n{}", pitch, more));
}

std::string gathering(const std::string& name, std::uint64_t address = kAddress) {
  return launch(name, "by_data", fmt::format("args = {{ 0 = {:#x} }}", address));
}

std::string rows_with_pitch(int pitch) {
  std::array<int, 32> rows{};
  for (int lane = 0; lane < 32; ++lane) rows[lane] = lane * pitch;
  return {reinterpret_cast<const char*>(rows.data()), sizeof rows};
}

std::string memory(std::uint64_t offset, std::string_view bytes, const std::string& from = "") {
  return fmt::format("[[memory]]\naddress = {:#x}\nbytes = {}\ncontents = '{}'\nfrom = '{}'\n",
                     kAddress + offset, bytes.size(), launches::argument_of_bytes(bytes), from);
}

Counts conflicts_of(const RunResult& run) {
  Counts counts;
  for (const KernelResult& kernel : run.kernels) counts.push_back(kernel.totals.bank_conflicts);
  return counts;
}

class LaunchFiles : public testing::Test {
 protected:
  LaunchFiles() { folder_.write("gather.ptx", read_file(source_path("tests/launches/gather.ptx"))); }

  void write(const std::string& text) { folder_.write("app.launches", "version = 1\n" + text); }
  ListedResult run(const InputOptions& options = {}) { return run_file(chip_, path_, options); }
  std::string refusal(const std::string& text, const InputOptions& options = {}) {
    write(text);
    return error_of([&] { run(options); });
  }
  Outcome command(const std::string& name, std::vector<std::string> options) {
    options.insert(options.begin(), {name, path_, "--arch", "hopper"});
    return run_smemsim(options);
  }

  /// One launch that reads the last 32 rows of `bytes`.
  launches::LaunchFile store(launches::Writer& writer, const std::string& bytes) {
    const std::uint64_t pointer = kAddress + bytes.size() - 128;
    return {.launches = {{.name = "a \"quoted\" n\xc3\xa4me",
                          .code = writer.store_code(read_file(folder_.path("gather.ptx")), ".ptx"),
                          .kernel = "by_data",
                          .block = {{32, 1, 1}},
                          .args = {{"0", launches::argument_of_bytes(
                                             {reinterpret_cast<const char*>(&pointer), 8})}}}},
            .memory = writer.store_memory({.address = kAddress}, bytes)};
  }

  ScratchFolder folder_;
  std::string path_ = folder_.path("app.launches");
  Config chip_ = chip("hopper");
};

TEST_F(LaunchFiles, TotalsCountRepeatsAndKernelsDoNot) {
  write(strided("often", 4, "repeat = 1000\ngrid = 8") + strided("once", 32, "grid = [2, 2]\nblocks = '0-'"));
  ListedResult result = run();
  EXPECT_THAT(conflicts_of(result), ElementsAre(3, 4 * 31));
  EXPECT_EQ(result.totals.bank_conflicts, 3124);
  EXPECT_EQ(result.totals.cycles, 1000 * result.kernels[0].totals.cycles + result.kernels[1].totals.cycles);
  EXPECT_EQ(result.sites.front().counts.bank_conflicts, 3000);
  EXPECT_EQ(result.arrays.front().counts.bank_conflicts, 3000);
  EXPECT_EQ(result.kernels[0].listed.grid_blocks, 8);
  EXPECT_THAT(result.notes,
              AllOf(has_note("as often as it is repeated"), has_note("only the blocks that ran")));
  add_estimates(chip_, *open_input(path_), EstimateWish::kAsked, result);
  EXPECT_EQ(result.estimate->cycles,
            1000 * result.kernels[0].estimate->cycles + result.kernels[1].estimate->cycles);
  EXPECT_THAT(conflicts_of(run({.blocks = IndexSet::parse("0-1")})), ElementsAre(6, 62));
}

TEST_F(LaunchFiles, ArePickedByNameGroupKernelOrNumber) {
  write(strided("a", 2, "group = 'tuned/matrix'") + strided("b", 4, "group = 'tuned'") +
        strided("tuned/x", 8) + launch("d", "by_cluster", "cluster = 16"));
  const auto picked = [&](const std::string& wanted) { return conflicts_of(run({.kernel = wanted})); };
  EXPECT_THAT(picked("b"), ElementsAre(3));
  EXPECT_EQ(run({.kernel = "b"}).kernels[0].launch, 2);
  EXPECT_THAT(picked("tuned"), ElementsAre(1, 3));
  EXPECT_THAT(picked("by_numbers"), ElementsAre(1, 3, 7));
  EXPECT_THAT(picked("3-"), ElementsAre(7, 15));
  EXPECT_THAT(picked("d, matrix,3"), ElementsAre(1, 7, 15));
  EXPECT_THAT(error_of([&] { picked("a,matrics"); }),
              HasSubstr("'matrics' matches none of its 4 launches: 1 'a', 2 'b'"));
}

TEST_F(LaunchFiles, OptionsGoBeforeTheValuesOfOneLaunch) {
  write(launch("named", "by_numbers", "args = { pitch = 2, steps = 1 }") + gathering("lost"));
  InputOptions options{.cuda = {.arguments = {{0, "8"}}}};
  EXPECT_THAT(error_of([&] { run(options); }), HasSubstr("--arg describes one launch"));
  EXPECT_THAT(error_of([&] { run({.definitions = {{"A", "1"}}}); }), HasSubstr("-D means nothing"));
  // Names come from the source, which the PTX gives relative to the checkout.
  EXPECT_THAT(command("run", {"--kernel", "named", "--arg", "0=8"}).out, HasSubstr("bank conflicts    7 "));
  const std::string rows = launches::argument_of_bytes(rows_with_pitch(4));
  EXPECT_THAT(conflicts_of(run({.kernel = "lost", .cuda = {.buffers = {{"0", rows}}}})), ElementsAre(3));
}

TEST_F(LaunchFiles, LaterMemoryCoversEarlierMemory) {
  // The same bytes in a plain array are the reference.
  std::mt19937 random(5);
  std::array<int, 64> rows{};
  std::string text = memory(0, std::string(sizeof rows, '\0'));
  std::string reference;
  for (int number = 0; number < 24; ++number) {
    const std::string name = fmt::format("l{}", number);
    const std::size_t first = random() % rows.size();
    const std::size_t count = 1 + random() % (rows.size() - first);
    for (std::size_t row = first; row < first + count; ++row) rows[row] = random() % 32 * 32 + random() % 2;
    const std::string_view bytes(reinterpret_cast<const char*>(rows.data()), sizeof rows);
    const std::size_t read_at = random() % 33 * 4;
    text.insert(0, memory(4 * first, bytes.substr(4 * first, 4 * count), name));
    text += gathering(name, kAddress + read_at);
    if (number == 0) text += memory(4 * first, bytes.substr(4 * first, 4 * count), name);
    reference +=
        launch(name, "by_data", "buffers.0 = '" + launches::argument_of_bytes(bytes.substr(read_at)) + "'");
  }
  write(reference);
  const Counts expected = conflicts_of(run());
  write(text);
  EXPECT_EQ(conflicts_of(run()), expected);
  EXPECT_THAT(conflicts_of(run({.kernel = "17"})), ElementsAre(expected[16]));
}

TEST_F(LaunchFiles, SymbolsAndPointersInStructuresReachTheirMemory) {
  write(launch("a", "by_symbol") + launch("b", "by_symbol") +
        launch("c", "by_job", fmt::format("args.0 = ['u64:{}', 0, 3, 2.0, 'u64:1']", kAddress)) +
        memory(0, rows_with_pitch(2)) + "[[memory]]\nsymbol = 'weights'\nbytes = 8\ncontents = 'zeros'\n" +
        "[[memory]]\nsymbol = 'weights'\noffset = 4\nbytes = 1\ncontents = 'hex:10'\nfrom = 'b'\n");
  EXPECT_THAT(conflicts_of(run()), ElementsAre(0, 15, 9));
  EXPECT_THAT(conflicts_of(run({.kernel = "b", .cuda = {.buffers = {{"weights", "zeros"}}}})),
              ElementsAre(0));
}

TEST_F(LaunchFiles, ALaunchThatStopsIsNamedAndTheOthersGoOn) {
  write(gathering("first") + gathering("second") + strided("third", 2) + memory(0, rows_with_pitch(8)) +
        fmt::format("[[memory]]\naddress = {}\nbytes = 4\nfrom = 'second'\nunknown = 'first wrote it'\n",
                    kAddress + 64));
  ListedResult result = run();
  EXPECT_THAT(conflicts_of(result), ElementsAre(7, 0, 1));
  EXPECT_FALSE(result.is_complete() || result.kernels[1].is_complete);
  EXPECT_TRUE(result.kernels[0].is_complete);
  EXPECT_THAT(result.notes,
              AllOf(has_note("the launch 'second' could not run"), has_note("(first wrote it)")));
  add_estimates(chip_, *open_input(path_), EstimateWish::kAsked, result);
  EXPECT_EQ(result.estimated_launches(), 2);
  EXPECT_THAT(result.estimate_notes, has_note("lacks the launch 'second'"));
  EXPECT_THAT(error_of([&] { run({.kernel = "second"}); }), HasSubstr("app.launches:8: launch 'second': "));
  EXPECT_THAT(refusal(gathering("a") + gathering("b")), HasSubstr("launch 'a': "));
}

TEST_F(LaunchFiles, WorkThatWasLeftOutMakesOnlyTheTotalIncomplete) {
  write("left_out = ['cublasSgemm']\nnotes = 'it crashed'\n" + strided("a", 2, "notes = ['own']") +
        strided("b", 2));
  const ListedResult result = run();
  EXPECT_FALSE(result.is_complete());
  EXPECT_TRUE(result.kernels[0].is_complete && result.kernels[1].is_complete);
  EXPECT_THAT(result.notes, AllOf(has_note("cublasSgemm"), has_note("it crashed"), has_note("'a': own")));
  EXPECT_TRUE(run({.kernel = "a"}).is_complete());
}

TEST_F(LaunchFiles, FaultsAreNamedWithTheirLines) {
  EXPECT_THAT(refusal(strided("a", 2, "gird = 4")),
              HasSubstr(":8: unknown key 'gird' in [[launch]]; did you mean 'grid'?"));
  EXPECT_THAT(refusal(strided("a", 2, "grid = '4,4'")), HasSubstr(":8: grid needs one to three numbers"));
  EXPECT_THAT(refusal(strided("a", 2, "repeat = 0")), HasSubstr(":8: repeat needs a whole number from 1 to"));
  EXPECT_THAT(refusal(strided("a", 2) + strided("a", 2)),
              HasSubstr(":9: an earlier launch has the name 'a'"));
  EXPECT_THAT(refusal(strided("7", 2)), HasSubstr("cannot be a number"));
  EXPECT_THAT(refusal(strided("a", 2) + launch("b", "by_dat")), HasSubstr(":9: launch 'b': "));
  EXPECT_THAT(refusal(strided("a", 2, "defines.A = 1")),
              HasSubstr("mean nothing for code that is already compiled"));
  EXPECT_THAT(refusal(strided("a", 2) + memory(0, "x", "b")), HasSubstr("no launch has the name 'b'"));
  EXPECT_THAT(refusal(strided("a", 2) + "[[memory]]\naddress = 64\nbytes = 4"),
              HasSubstr("addresses start at"));
  EXPECT_THAT(refusal("notes = ['nothing ran']"), HasSubstr("it has no [[launch]]\n  nothing ran"));
  folder_.write("app.launches", "version = 2\nnew_key = 1\n");
  EXPECT_THAT(error_of([&] { run(); }), HasSubstr("of version 2, and this release reads version 1"));
}

TEST_F(LaunchFiles, WhatIsWrittenReplaysAfterAMove) {
  // Bytes that start as a gzip file does, then zeros, and a further piece.
  const std::string bytes = "\x1f\x8b\x08" + std::string((12 << 20) - 3, '\0') + rows_with_pitch(16);
  launches::Writer writer(path_);
  const launches::LaunchFile file = store(writer, bytes);
  ASSERT_EQ(file.memory.size(), 3);
  EXPECT_EQ(file.memory[1].contents, "zeros");
  writer.finish(file);
  EXPECT_LT(fs::file_size(folder_.path(file.memory[0].contents)), 4096);

  const ScratchFolder other;
  fs::rename(path_ + ".d", other.path("app.launches.d"));
  fs::rename(path_, other.path("renamed.launches"));
  path_ = other.path("renamed.launches");
  const ListedResult result = run();
  EXPECT_THAT(conflicts_of(result), ElementsAre(15));
  EXPECT_EQ(result.kernels[0].listed.name, file.launches[0].name);
  EXPECT_EQ(files_drawn_on(TextSource(path_), {}).size(), 3);
  // The first piece: lane 0 reads word 0x088b1f, which is in bank 31.
  EXPECT_EQ(run({.cuda = {.arguments = {{0, std::to_string(kAddress)}}}}).totals.wavefronts, 1);
}

TEST_F(LaunchFiles, AMissingOrChangedFileIsAnError) {
  launches::Writer writer(path_);
  const launches::LaunchFile file = store(writer, rows_with_pitch(2));
  writer.finish(file);
  const std::string name = file.memory[0].contents;
  std::string data = read_file(folder_.path(name));
  data.back() ^= 1;
  folder_.write(name, data);
  EXPECT_THAT([&] { run(); },
              ThrowsMessage<FileClash>(HasSubstr(name + "' has changed since it was stored")));
  fs::remove(folder_.path(name));
  const Outcome outcome = command("run", {});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr(name + "' cannot be read"));
}

TEST_F(LaunchFiles, AnEarlierFileStaysWholeUntilTheNextIsFinished) {
  const auto write_with_pitch = [&](int pitch, bool finishes) {
    launches::Writer writer(path_);
    const launches::LaunchFile file = store(writer, rows_with_pitch(pitch));
    if (finishes) writer.finish(file);
  };
  const auto stored_files = [&] { return std::distance(fs::directory_iterator(path_ + ".d"), {}); };
  write_with_pitch(2, true);
  folder_.write("app.launches.d/mine.txt", "");
  write_with_pitch(4, false);
  EXPECT_THAT(conflicts_of(run()), ElementsAre(1));
  EXPECT_EQ(stored_files(), 3);
  write_with_pitch(8, true);
  EXPECT_THAT(conflicts_of(run()), ElementsAre(7));
  EXPECT_EQ(stored_files(), 3);
  fs::copy(path_, folder_.path("before.launches"));
  write_with_pitch(16, true);
  EXPECT_THAT(conflicts_of(run_file(chip_, folder_.path("before.launches"))), ElementsAre(7));
  // Also under any other name, and with the other quotes of TOML.
  std::string text;
  for (std::string line : split(read_file(folder_.path("before.launches")), '\n')) {
    if (line.find(".d/") != std::string::npos) std::ranges::replace(line, '"', '\'');
    text += line + '\n';
  }
  fs::remove(folder_.path("before.launches"));
  const std::string copy = folder_.write("before.old", text);
  write_with_pitch(32, true);
  EXPECT_THAT(conflicts_of(run_file(chip_, copy)), ElementsAre(7));
}

TEST_F(LaunchFiles, OverwriteNoOtherKindOfFile) {
  EXPECT_THAT(error_of([&] { launches::Writer(folder_.path("gather.ptx")); }), HasSubstr("no launch file"));
}

TEST_F(LaunchFiles, GiveNvccNoOptionThatCanStartAProgram) {
  for (const char* const option :
       {"-ccbin=./mine", "-Xcompiler=-wrapper,./mine", "--options-file=more", "-Xptxas=-O3,-o,x", "-run",
        "-std=c++17 -run", "-std=", "-std", "O3", "other.cu", "-", ""}) {
    EXPECT_THAT(refusal(strided("a", 2, fmt::format("nvcc_options = ['-O3', '{}']", option))),
                AllOf(HasSubstr("nvcc_options cannot hold"), HasSubstr("--nvcc-option")))
        << option;
  }
  write(
      strided("a", 2, "nvcc_options = ['-Xptxas=-O1', '--std=c++20', '-use_fast_math', '-maxrregcount=64']"));
  EXPECT_EQ(launches::read_launch_file(TextSource(path_)).launches.at(0).nvcc_options.size(), 4);
}

TEST_F(LaunchFiles, EveryCommandTakesOne) {
  write("left_out = ['more']\n" + strided("a", 32, "repeat = 10\ngroup = 'g'\ngrid = 4") +
        gathering("stops") + strided("b", 2));
  const std::string json = command("run", {"--format", "json"}).out;
  EXPECT_EQ(Json::parse(json)["bank_conflicts"], 311);
  EXPECT_EQ(command("run", {"--format", "json", "-j", "2"}).out, json);

  const Json converted = Json::parse(
      run_smemsim({"run", "-", "--arch", "hopper", "--format", "json"}, command("convert", {}).out).out);
  EXPECT_EQ(converted["bank_conflicts"], 311);
  EXPECT_EQ(converted["kernels"][0]["group"], "g");
  EXPECT_THAT(converted["notes"].dump(), HasSubstr("lacks: more"));

  EXPECT_THAT(command("explain", {}).out, testing::ContainsRegex("310\\sbank\\sconflicts"));
  const Json advice = Json::parse(command("advise", {"--format", "json"}).out)["kernels"][0];
  EXPECT_EQ(advice["current"]["bank_conflicts"], 32);
  EXPECT_LT(advice["current"]["cycles"], 200);
  EXPECT_THAT(command("convert", {"-o", folder_.path("gather.ptx")}).err, HasSubstr("input"));
  // The launch that stops has empty cells for its estimate.
  const std::string table = command("run", {"--estimate", "--format", "csv", "--table", "kernels"}).out;
  EXPECT_THAT(table, testing::ContainsRegex("by_data[^\n]*,{19}\n"));
}

}  // namespace
}  // namespace smemsim::test
