// Holds the front end against an H100. kernels/measure.py and kernels/arithmetic.py took the measurements.
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/common/files.h"
#include "tests/common/json_lines.h"
#include "tests/common/program.h"
#include "tests/common/simulation.h"
#include "tests/cuda/snippet.h"

namespace smemsim::test {
namespace {

using nlohmann::json;

std::string data_path(const std::string& name) { return source_path("tests/cuda/kernels/" + name); }

std::string ptx_path(const std::string& name) { return data_path(name + ".ptx.xz"); }
std::string listing_path(const std::string& name) {
  return source_path("tests/cuda/listings/" + name + ".sm_90.sass.xz");
}

/// The floats that the kernels were given.
std::string measured_input() {
  std::string bytes;
  for (std::uint32_t i = 0; i < 1 << 16; ++i) {
    const auto value = std::bit_cast<std::array<char, 4>>(static_cast<float>((i * 2654435761U >> 8) % 1000));
    bytes.append(value.begin(), value.end());
  }
  return bytes;
}

ListedResult run_measured(const std::string& path, const json& measured, const std::string& input = {},
                          std::optional<KernelCode::Kind> code = {}) {
  std::vector<std::uint32_t> block = measured["block"];
  block.resize(3, 1);
  InputOptions options{
      .kernel = measured["kernel"],
      .cuda = {.block = {{block[0], block[1], block[2]}}, .arguments = {{2, "64"}}, .code = code}};
  if (measured.contains("needs_input")) options.cuda.buffers["0"] = input;
  return run_file(chip("hopper"), path, options);
}

/// The counters that were read do not see asynchronous copies.
std::pair<int, int> counted_by_smemsim(const ListedResult& run) {
  std::pair<int, int> counts;
  for (const SiteResult& site : run.sites) {
    if (site.site.op.is_copy()) continue;
    counts.first += site.counts.wavefronts;
    counts.second += site.counts.bank_conflicts;
  }
  return counts;
}

std::pair<int, int> counted_by_hardware(const json& measured) {
  const auto wavefronts = [&](const std::string& kind) { return measured[kind + "_wavefronts"].get<int>(); };
  return {wavefronts("load") + wavefronts("store") + wavefronts("atomic"), measured["bank_conflicts"]};
}

/// A GPU keeps some NaNs' payloads, which the front end does not.
bool is_nan(const std::string& instruction, std::uint64_t bits) {
  if (instruction.find(".f64 D") != std::string::npos || instruction.starts_with("cvt.f64")) {
    return instruction.find("s64") == std::string::npos && std::isnan(std::bit_cast<double>(bits));
  }
  const bool gives_float =
      instruction.starts_with("copysign") || instruction.find(".f32.f64") != std::string::npos;
  return gives_float && std::isnan(std::bit_cast<float>(static_cast<Word>(bits)));
}

TEST(KernelsOnH100, TheFirstTenMatchFromPtxAndFromMachineCode) {
  const std::vector<json> cases = json_lines("tests/silicon/data/h100-kernels.jsonl");
  ASSERT_EQ(cases.size(), 10U);
  for (const json& measured : cases) {
    EXPECT_EQ(counted_by_smemsim(run_measured(ptx_path("kernels"), measured)), counted_by_hardware(measured))
        << measured;
    EXPECT_EQ(counted_by_smemsim(run_measured(listing_path("kernels"), measured)),
              counted_by_hardware(measured))
        << measured;
  }
}

TEST(PtxOnH100, FurtherKernelsMatchExceptThoseListedAsMisses) {
  const ScratchFolder folder;
  const std::string input = folder.write("input", measured_input());
  const std::vector<json> cases = json_lines(data_path("h100-kernels.jsonl"));
  ASSERT_GT(cases.size(), 200U);
  for (const json& measured : cases) {
    const auto predicted = counted_by_smemsim(run_measured(ptx_path(measured["file"]), measured, input));
    EXPECT_EQ(predicted != counted_by_hardware(measured), measured.contains("misses"))
        << measured << testing::PrintToString(predicted);
  }
}

// The keys of this sort come from floating-point arithmetic, and the addresses of its stores from the keys.
TEST(MachineCodeOnH100, TheStoresOfASortOfFloatsMatch) {
  const InputOptions options{.cuda = {.block = {{256, 1, 1}}, .arguments = {{2, "64"}}}};
  const ListedResult run = run_file(chip("hopper"), listing_path("cub_sort_floats"), options);
  const std::vector<json> cases = json_lines(data_path("h100-kernels.jsonl"));
  const auto measured =
      std::ranges::find_if(cases, [](const json& one) { return one["kernel"] == "cub_sort_floats"; });
  EXPECT_EQ(run.totals.by_kind[WavefrontKind::kStore], measured->at("store_wavefronts").get<std::uint64_t>());
}

TEST(MachineCodeOnH100, FurtherKernelsMatchExceptThoseListedAsMisses) {
  if (!is_on_path("ptxas") || !is_on_path("nvdisasm") ||
      run_program({"ptxas", "--version"}).out.find("release 13.0") == std::string::npos)
    GTEST_SKIP() << "needs nvdisasm, and ptxas 13.0, whose code was measured";
  const ScratchFolder folder;
  const std::string input = folder.write("input", measured_input());
  for (const json& measured : json_lines(data_path("h100-kernels.jsonl"))) {
    const auto predicted = counted_by_smemsim(
        run_measured(ptx_path(measured["file"]), measured, input, KernelCode::Kind::kMachine));
    EXPECT_EQ(predicted != counted_by_hardware(measured), measured.contains("misses")) << measured;
  }
}

TEST(MachineCodeOnH100, KernelsThatWereHeldOutMatch) {
  const ScratchFolder folder;
  const std::string input = folder.write("input", measured_input());
  const std::vector<json> cases = json_lines(data_path("h100-machine-kernels.jsonl"));
  ASSERT_EQ(cases.size(), 36U);
  for (json measured : cases) {
    measured["needs_input"] = true;
    const ListedResult run = run_measured(listing_path("machine_held_out"), measured, input);
    EXPECT_EQ(counted_by_smemsim(run), counted_by_hardware(measured)) << measured;
    const double executed = measured["warp_instructions"];
    EXPECT_NEAR(run.kernels.front().code.warp_instructions, executed,
                measured["kernel"] == "tiles_of_eight" ? 4 : 0)
        << measured;
  }
}

/// Returns the instructions whose results are unknown.
std::vector<std::string> check_arithmetic(const std::string& path) {
  const std::vector<json> cases = json_lines(data_path("h100-arithmetic.jsonl.xz"));
  auto stores = instructions_of(*open_input(path, {.cuda = {.block = {{32, 1, 1}}}}));
  std::erase_if(stores, [](const Instruction& instruction) { return !instruction.op.is_store(); });
  EXPECT_EQ(stores.size(), cases.size());
  stores.resize(cases.size());
  std::vector<std::string> unknown;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const std::string text = cases[i]["case"];
    if (!stores[i].has_data) unknown.push_back(text);
    for (const unsigned lane : Lanes(stores[i].has_data ? kAllLanes : 0)) {
      const std::uint64_t result = std::uint64_t{stores[i].data[1][lane]} << 32 | stores[i].data[0][lane];
      const std::uint64_t measured = cases[i]["results"][lane];
      if (is_nan(text, result) && is_nan(text, measured)) continue;
      EXPECT_EQ(result, measured) << text << " in lane " << lane;
    }
  }
  return unknown;
}

TEST(KernelsOnH100, InstructionsGiveTheSameBits) {
  EXPECT_THAT(check_arithmetic(ptx_path("arithmetic")), testing::ElementsAre("set.lt.f32.s32 d,a,b"));
  EXPECT_THAT(check_arithmetic(listing_path("arithmetic")), testing::IsEmpty());
}

}  // namespace
}  // namespace smemsim::test
