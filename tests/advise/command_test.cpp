#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "src/advise/code.h"
#include "src/support/text.h"
#include "tests/advise/advised.h"
#include "tests/common/files.h"
#include "tests/common/program.h"

namespace smemsim::test {
namespace {

using testing::HasSubstr;

nlohmann::json advice_json(std::vector<std::string> arguments, const std::string& input = {}) {
  arguments.insert(arguments.begin(), {"advise", "--arch", "hopper", "--format", "json"});
  const Outcome outcome = run_smemsim(arguments, input);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return nlohmann::json::parse(outcome.out).at("kernels").at(0);
}

std::string lanes_with_stride(unsigned stride) {
  std::string text;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) text += fmt::format(" {}", lane * stride);
  return text;
}

TEST(AdviseCommand, WritesACleanInputUnchangedWithItsOptions) {
  const ScratchFolder folder;
  const auto kernel = advice_json({"-", "--write", folder.path("fixed")},
                                  "1 st.b32 [4 * lane]\n0 ld.b64 [8 * lane] dep=1 gap=3\n");
  EXPECT_EQ(kernel["verdict"], "clean");
  EXPECT_EQ(read_file(folder.path("fixed")),
            "1 st.b32" + lanes_with_stride(4) + "\n0 ld.b64" + lanes_with_stride(8) + " dep=1 gap=3\n");
}

TEST(AdviseCommand, KeepsAddressesListedPastAMatrixIfTheyHaveAPlace) {
  const ScratchFolder folder;
  advice_json({"-", "--write", folder.path("fixed")},
              "0 ldmatrix.x1" + lanes_with_stride(32) + "\n0-1 st.b128 [16 * (tid < 62 ? tid : 61)]\n");
  const std::string first_line = split(read_file(folder.path("fixed")), '\n').at(0);
  EXPECT_THAT(first_line, testing::AllOf(testing::StartsWith("0 ldmatrix.x1 0 32 64 96 144 176 208 240 256"),
                                         testing::EndsWith(" 912 944 976 -")));
}

TEST(AdviseCommand, WritesATraceThatRunsInThePredictedCycles) {
  const ScratchFolder folder;
  const auto best = advice_json({"traces/transpose.trace", "--write", folder.path("fixed")})["choices"][0];
  const Totals run = run_file(chip("hopper"), folder.path("fixed")).totals;
  EXPECT_EQ(run.bank_conflicts, 0);
  EXPECT_EQ(best["cycles"], run.cycles);
}

TEST(AdviseCommand, RefusesBadInputAndLeavesNoFile) {
  const ScratchFolder folder;
  const std::string input =
      folder.write("late.trace", "for i in 0..500\n0 ld.b32 [8 * lane]\nend\n0 ld.b32 [2 * lane]\n");
  const Outcome outcome =
      run_smemsim({"advise", input, "--arch", "ada", "--simulate", "1", "--write", folder.path("fixed")});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("late.trace:4: address 2 (warp 0, lane 1) is misaligned"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("fixed")));
  EXPECT_EQ(run_smemsim({"advise", input, "--arch", "ada", "--write", input}).status, 2);
}

TEST(AdviseCommand, SaysWhatItWritesWhenABankModeIsBest) {
  const auto report = [](const std::string& trace) {
    return run_smemsim({"advise", "-", "--arch", "kepler"}, trace).out;
  };
  EXPECT_THAT(report("shared double t[32][33]\n0 ld.b64 t[lane][0]\n0 ld.b64 t[0][lane]\n"),
              HasSubstr("no layout helps in this mode, so --write leaves the addresses"));
  EXPECT_THAT(report("0 st.b32 [8 * lane + 4]\n0 ld.b32 [8 * lane + 132]\n"),
              HasSubstr("--write uses the best choice without one"));
}

/// The report on a kernel that stores a column of 32 by 32 floats in a dynamic array.
std::string report_on_dynamic(const std::string& declaration, std::vector<std::string> arguments) {
  const ScratchFolder folder;
  const std::string ptx = fmt::format(R"(.version 8.0
    .target sm_80
    .address_size 64
    .extern .shared .align 16 .b8 d[];
    .visible .entry k() {{
      .reg .b32 %r<4>;
      .loc 1 2 1
      mov.u32 %r1, %tid.x;
      mov.u32 %r2, d;
      mad.lo.s32 %r3, %r1, 128, %r2;
      st.shared.u32 [%r3+124], %r1;
      ret;
    }}
    .file 1 "{}"
    )",
                                      folder.write("k.cu", declaration + "\nstore(d);\n"));
  arguments.insert(arguments.begin(),
                   {"advise", folder.write("k.ptx", ptx), "--arch", "ada", "--block", "32"});
  const Outcome outcome = run_smemsim(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

TEST(AdviseCommand, KeepsADynamicArrayExtern) {
  const auto grows = HasSubstr("Keep d extern, and launch with 128 more bytes");
  for (const std::vector<std::string>& launch : {std::vector<std::string>{}, {"--dynamic-shared", "4096"}}) {
    EXPECT_THAT(report_on_dynamic("extern __shared__ float d[];", launch),
                testing::AllOf(grows, testing::Not(HasSubstr("__shared__"))));
    EXPECT_THAT(report_on_dynamic("extern __shared__ float d[][32];", launch),
                testing::AllOf(grows, HasSubstr("extern __shared__ float d[][32 + 1];")));
  }
}

/// `row` is from counts.csv.
void expect_measured_counts(const std::vector<std::string>& row, const std::vector<std::string>& input) {
  const auto kernel = advice_json(input);
  const auto& choice = kernel["choices"].at(std::stoul(row[1]) - 1);
  std::vector<std::string> predicted{row[0], row[1]};
  for (const auto& figures : {kernel["current"], choice}) {
    for (const char* key : {"wavefronts", "bank_conflicts"}) predicted.push_back(figures[key].dump());
  }
  EXPECT_EQ(predicted, row);
  // The code that was measured must be the code that is advised.
  const std::string source = read_file(source_path("tests/advise/h100/kernels.cu"));
  for (const auto& region : choice["regions"]) {
    EXPECT_THAT(
        source,
        HasSubstr(region[region["declaration"].is_null() ? "subscripts" : "declaration"].get<std::string>()));
  }
}

std::vector<std::string> measured_row(std::size_t index) {
  return split(split(read_file(source_path("tests/advise/h100/counts.csv")), '\n').at(index + 1), ',');
}

TEST(AdviseCommand, PredictsWhatAnH100CountedBeforeAndAfter) {
  expect_measured_counts(measured_row(0), {"tests/advise/h100/transpose_doubles.trace"});
  expect_measured_counts(measured_row(1), {"tests/advise/h100/gemm_tiles.trace"});
}

TEST(AdviseCommand, PredictsTheSameFromCudaSource) {
  if (!is_on_path("nvcc")) GTEST_SKIP() << "nvcc is not on PATH";
  expect_measured_counts(measured_row(1), {"tests/advise/h100/kernels.cu", "--kernel", "gemm_tiles",
                                           "--block", "256", "--no-compile"});
}

/// C statements that print the new place of each unit of a region, and what they should print.
struct Program {
  std::string body;
  std::string expected;

  void add(const advise::Region& region, const advise::AddressMap& map) {
    const advise::Code code = code_for(region, map);
    const unsigned units = (region.end - map.origin) / code.unit_bytes;
    std::string places;
    for (unsigned unit = 0; unit < units; ++unit) {
      places += fmt::format("{} ", (map(map.origin + unit * code.unit_bytes) - map.origin) / code.unit_bytes);
    }
    const auto print = [&](const std::string& setup, const std::string& value) {
      body += fmt::format("for (unsigned i = 0; i < {}; ++i) {{ {} printf(\"%u \", (unsigned)({})); }}\n",
                          units, setup, value);
      expected += places;
    };
    print("", code.index);
    if (!code.cute.empty()) print("", code.cute + "::apply(i)");
    if (!code.subscripts.empty())
      print("float tile[32][32]; unsigned row = i / 32, col = i % 32;", '&' + code.subscripts + " - *tile");
    if (changes_declaration(region, map)) print(code.declaration, "&tile[i / 32][i % 32] - *tile");
  }
};

TEST(AdviseCode, CompilesToTheMapThatWasScored) {
  const advise::Region tile{.begin = 64, .end = 4160, .array = {"tile", 64, 4096, "float", 4, {32, 32}}};
  advise::XorMap general(advise::Swizzle{3, 2, 6});
  general.toggle(7, 6);
  advise::XorMap exchange;
  for (const unsigned source : {3, 9}) {
    for (const unsigned target : {3, 9}) exchange.toggle(source, target);
  }
  Program program;
  for (const advise::Region& region : {tile, advise::Region{.begin = 64, .end = 4160}}) {
    for (const advise::XorMap& xors : {advise::XorMap(), advise::XorMap({5, 2, 5}), advise::XorMap({1, 4, 4}),
                                       advise::XorMap({2, 0, -4}), general, exchange}) {
      for (const advise::Padding padding : {advise::Padding{}, {128, 4}, {96, 32}, {1, 3}})
        program.add(region, {64, padding, xors});
    }
  }
  const ScratchFolder folder;
  const std::string source = folder.write("map.cpp", R"(#include <stdio.h>
    #define __shared__ static
    namespace cute {
    template <int B, int M, int S> struct Swizzle {
      static unsigned apply(unsigned i) {
        const unsigned low = ((1u << B) - 1) << M, apart = S < 0 ? -S : S;
        return i ^ (S < 0 ? (i & low) << apart : (i >> apart) & low);
      }
    };
    }
    int main() {)" + program.body + "}\n");
  const Outcome compiled = run_program({SMEMSIM_COMPILER, source, "-o", folder.path("map")});
  ASSERT_EQ(compiled.status, 0) << compiled.err;
  EXPECT_TRUE(run_program({folder.path("map")}).out == program.expected);
  EXPECT_THAT(program.body,
              testing::AllOf(HasSubstr("[col ^ "), HasSubstr("[32 + 1]"), HasSubstr("Swizzle<2, 0, -4>")));
}

}  // namespace
}  // namespace smemsim::test
