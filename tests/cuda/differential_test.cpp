// Runs kernels from PTX and from machine code, and compares what they store. listings/make_listings.py made
// both.
#include <gmock/gmock.h>

#include "src/frontend/cuda/decode/decode.h"
#include "src/frontend/cuda/execute/run.h"
#include "src/frontend/cuda/launch/arguments.h"
#include "src/frontend/cuda/launch/shape.h"
#include "src/frontend/cuda/machine/decode.h"
#include "src/frontend/cuda/machine/listing.h"
#include "tests/common/files.h"
#include "tests/common/simulation.h"

namespace smemsim::test {
namespace {

constexpr unsigned kThreads = 64;
constexpr unsigned kRows = 80;

using Row = std::vector<std::optional<Word>>;

std::string listing_path(const std::string& name) {
  return source_path("tests/cuda/listings/" + name + ".xz");
}
std::string text_of(const std::string& name) { return TextSource(listing_path(name)).read_rest(1 << 24); }

/// The known words behind the kernel's second argument, a row for each result of the threads.
std::vector<Row> stored_by(cuda::Program program, std::uint64_t seed) {
  const CudaOptions options{.block = {{kThreads, 1, 1}},
                            .grid = {{3, 1, 1}},
                            .arguments = {{2, "5"}},
                            .buffers = {{"0", "random"}},
                            .seed = seed};
  std::vector<cuda::Buffer> buffers = cuda::bind_arguments(program, nullptr, options);
  cuda::Run run(program, cuda::shape_of_launch(program, "", options), "",
                cuda::contents_of(program, buffers));
  run.execute_block(2);
  std::uint64_t address = run.global().read(cuda::region::start(cuda::region::kFirstVariable + 1), 8).value;
  std::vector<Row> rows(kRows, Row(kThreads));
  for (Row& row : rows) {
    for (std::optional<Word>& word : row) {
      if (const cuda::Datum datum = run.global().read(address, kWordBytes); datum.cause == cuda::kKnown)
        word = datum.value;
      address += kWordBytes;
    }
  }
  return rows;
}

class OnEachTarget : public testing::TestWithParam<std::string> {};

TEST_P(OnEachTarget, MachineCodeStoresWhatItsPtxStores) {
  const std::string ptx_target = GetParam() == "sm_75" ? "sm_75" : "sm_80";
  const cuda::Module ptx = cuda::parse_module("ptx", text_of("differential." + ptx_target + ".ptx"));
  const cuda::Module listing =
      cuda::parse_listing("listing", text_of("differential." + GetParam() + ".sass"));
  ASSERT_EQ(listing.routines.size(), 7U);
  for (const cuda::Routine& kernel : listing.routines) {
    for (const std::uint64_t seed : {1, 2}) {
      const auto twin = std::ranges::find(ptx.routines, kernel.name, &cuda::Routine::name);
      const std::vector<Row> wanted = stored_by(cuda::decode(ptx, *twin), seed);
      const std::vector<Row> stored = stored_by(cuda::decode_machine_code(listing, kernel), seed);
      const auto is_known = [](const Row& row) { return row != Row(kThreads); };
      EXPECT_TRUE(is_known(stored[3]) && std::ranges::is_partitioned(stored, is_known)) << kernel.name;
      // The one exception is a comparison of pairs of halves, which is not computed from PTX.
      EXPECT_EQ(std::ranges::count_if(stored, is_known) - std::ranges::count_if(wanted, is_known),
                kernel.name == "reals" ? 1 : 0);
      for (unsigned row = 0; row < kRows; ++row) {
        if (!is_known(wanted[row])) continue;
        EXPECT_EQ(stored[row], wanted[row]) << kernel.name << ", row " << row;
      }
    }
  }
}

// ptxas unrolls the loop over rows up to sm_89. It then knows each row's alignment, and joins its loads.
TEST_P(OnEachTarget, LoadsAreJoinedAsThatTargetJoinsThem) {
  const ListedResult run =
      run_file(chip("ampere-ga10x"), listing_path("joins_by_target." + GetParam() + ".sass"),
               {.cuda = {.block = {{256, 1, 1}}, .arguments = {{2, "1"}}}});
  EXPECT_EQ(run.totals.bank_conflicts,
            GetParam().starts_with("sm_7") || GetParam().starts_with("sm_8") ? 736U : 1536U);
  EXPECT_EQ(run.kernels.front().code.target, GetParam());
}

INSTANTIATE_TEST_SUITE_P(MachineCode, OnEachTarget,
                         testing::Values("sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_90a", "sm_100",
                                         "sm_120"),
                         [](const auto& target) { return target.param; });

}  // namespace
}  // namespace smemsim::test
