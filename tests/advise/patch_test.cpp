// `advise --patch` on CUDA source, with nvcc.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "src/support/text.h"
#include "tests/common/files.h"
#include "tests/common/program.h"

namespace smemsim::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class AdvisePatch : public testing::Test {
 protected:
  void SetUp() override {
    if (!is_on_path("nvcc") || !is_on_path("nvdisasm")) GTEST_SKIP() << "needs nvcc and nvdisasm";
  }

  nlohmann::json json_of(const std::string& command, std::vector<std::string> words) {
    words.insert(words.begin(), {"env", "-C", folder_.path(), program_path(), command, "--arch", "hopper",
                                 "--format", "json"});
    const Outcome outcome = run_program(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  /// `options` are those of a run of the file `k.cu`, separated by blanks.
  nlohmann::json advise(const std::string& options) {
    words_ = split("k.cu " + options, ' ');
    std::vector<std::string> words = words_;
    words.insert(words.end(), {"--patch", "fix.diff"});
    const std::string before = read_file(folder_.path("k.cu"));
    const nlohmann::json kernel = json_of("advise", words)["kernels"].at(0);
    EXPECT_EQ(read_file(folder_.path("k.cu")), before);
    return kernel;
  }

  nlohmann::json advise(const std::string& name, const std::string& options) {
    folder_.write("k.cu", read_file(source_path("tests/advise/kernels/" + name)));
    return advise(options);
  }

  /// Applies the patch, holds a new run to the promise, and returns the source without its blanks.
  std::string patched(const nlohmann::json& kernel, const std::string& file = "k.cu") {
    EXPECT_EQ(run_program({"patch", "-p0", "-d", folder_.path(), "-i", "fix.diff"}).status, 0);
    const nlohmann::json run = json_of("run", words_);
    for (const char* const key : {"wavefronts", "bank_conflicts", "cycles"})
      EXPECT_EQ(run[key], kernel["choices"].at(0)[key]) << key;
    EXPECT_EQ(run["bank_conflicts"], 0);
    std::string text = read_file(folder_.path(file));
    std::erase(text, ' ');
    return text;
  }

  bool has_patch() const { return std::filesystem::exists(folder_.path("fix.diff")); }

  ScratchFolder folder_;
  std::vector<std::string> words_;
};

TEST_F(AdvisePatch, DropsASwizzleThatPartsJoinedLoads) {
  const nlohmann::json kernel = advise("joined_loads.cu", "--block 256 --arg 2=1");
  EXPECT_THAT(patched(kernel), Not(HasSubstr("returni^")));
  EXPECT_EQ(kernel["dropped"].at(0)["summary"], "swizzle buf");
}

TEST_F(AdvisePatch, StaysWithinTheStaticLimit) {
  const nlohmann::json kernel = advise("static_limit.cu", "--block 128");
  EXPECT_THAT(patched(kernel), HasSubstr("tile[r][threadIdx.x^(r&31)]"));
  EXPECT_THAT(kernel["dropped"], IsEmpty());
}

TEST_F(AdvisePatch, PadsAnExternArrayAndSaysWhatTheLaunchNeeds) {
  EXPECT_THAT(patched(advise("extern_array.cu", "--block 32")),
              HasSubstr("extern__shared__floattile[][32+4];"));
  EXPECT_THAT(read_file(folder_.path("fix.diff")), HasSubstr("more bytes of dynamic shared memory"));
}

TEST_F(AdvisePatch, GivesEachUseOfABufferItsPitch) {
  EXPECT_THAT(patched(advise("wmma_two_uses.cu", "--block 128")),
              AllOf(HasSubstr("#defineSKEW8"), HasSubstr("#defineCPAD8")));
}

TEST_F(AdvisePatch, TellsTheUsesOfABufferApartUnderOneName) {
  folder_.write("k.cu", R"(#define SKEW 0
#define PITCH 32
__global__ void k(float* g) {
  extern __shared__ float rows[][64 + SKEW];
  const int x = threadIdx.x, y = threadIdx.y;
  rows[y][x] = g[y * 32 + x];
  __syncthreads();
  const float v = rows[x][y];
  __syncthreads();
  double* column = (double*)&rows[0][0] + x * PITCH;
  column[y] = v;
  __syncthreads();
  g[y * 32 + x] = column[y ^ 1];
})");
  const std::string patch = advise("--block 32,32")["choices"].at(0)["edit"]["patch"];
  EXPECT_THAT(patch, AllOf(HasSubstr("+#define SKEW 1\n"), HasSubstr("+#define PITCH 33\n"),
                           Not(HasSubstr("index"))));
}

TEST_F(AdvisePatch, DropsAPadThatAnotherKernelsLaunchHasNoRoomFor) {
  folder_.write(
      "k.cu",
      "extern __shared__ float t[][32];\n"
      "__global__ void k(float* g) { t[threadIdx.x][0] = *g; __syncthreads(); *g = t[0][threadIdx.x]; }\n"
      "__global__ void other(float* g) { *g = t[threadIdx.x][1]; }\n");
  EXPECT_THAT(advise("--kernel k --block 32 --dynamic-shared 4096")["dropped"].dump(),
              HasSubstr("it also changes other"));
}

TEST_F(AdvisePatch, KeepsThePitchAndAlignmentThatWmmaNeeds) {
  advise("wmma_bytes.cu", "--block 32");
  EXPECT_THAT(
      read_file(folder_.path("fix.diff")),
      AllOf(HasSubstr("+  __shared__ __align__(32) signed char a[16][128 + 16]"), Not(HasSubstr("^"))));
}

TEST_F(AdvisePatch, TakesAPadOut) {
  EXPECT_THAT(patched(advise("already_padded.cu", "--block 16,16 --arg 2=1024 -D SIDE=16 -D EXTRA=1")),
              AllOf(HasSubstr("s[SIDE][SIDE];"), HasSubstr("s[r][c^(r&14)]")));
}

TEST_F(AdvisePatch, LeavesATensorCopysTileToASnippet) {
  const nlohmann::json kernel = advise("tensor_copy.cu", "--block 128 -D SWIZZLED=0");
  EXPECT_EQ(kernel["answer"], "snippet");
  EXPECT_EQ(kernel["choices"].at(0)["compiled"], false);
  EXPECT_FALSE(has_patch());
}

TEST_F(AdvisePatch, EditsAHeaderAndNamesTheOtherKernelsThatChange) {
  std::filesystem::create_directory(folder_.path("in clude"));
  folder_.write(
      "in clude/turn.cuh",
      "#pragma once\r\ntemplate <int N> __device__ void turn(float* x) {\r\n  __shared__ float t[N][N];\r\n"
      "  t[threadIdx.y][threadIdx.x] = x[threadIdx.y * N + threadIdx.x];\r\n  __syncthreads();\r\n"
      "  x[threadIdx.y * N + threadIdx.x] = t[threadIdx.x][threadIdx.y];\r\n}");
  folder_.write(
      "k.cu",
      "#include \"in clude/turn.cuh\"\ntemplate <int N> __global__ void k(float* x) { turn<N>(x); }\n"
      "__global__ void small(float* x) { turn<16>(x); }\n__global__ void apart(float* x) { *x = 1; }\n");
  const nlohmann::json kernel = advise("--block 32,32 --kernel k<32>");
  EXPECT_THAT(patched(kernel, "in clude/turn.cuh"), HasSubstr("t[N][N+1];\r\n"));
  EXPECT_EQ(kernel["choices"][0]["edit"]["other_kernels"], nlohmann::json{"small(float*)"});
}

TEST_F(AdvisePatch, DropsAnEditThatChangesBehaviour) {
  folder_.write(
      "k.cu",
      "__global__ void k(float* x) {\n  __shared__ float t[32][32];\n"
      "  *(float*)((size_t)t + 128 * threadIdx.y + 4 * threadIdx.x) = x[threadIdx.y * 32 + threadIdx.x];\n"
      "  __syncthreads();\n  x[threadIdx.y * 32 + threadIdx.x] = t[threadIdx.x][threadIdx.y];\n}\n");
  const nlohmann::json kernel = advise("--block 32,32");
  EXPECT_THAT(kernel["dropped"].at(0)["reason"].get<std::string>(), HasSubstr("loads other values"));
  EXPECT_THAT(kernel["choices"], IsEmpty());
  EXPECT_FALSE(has_patch());
}

TEST_F(AdvisePatch, LeavesAKernelWhoseConflictsCostNothing) {
  folder_.write("k.cu",
                "__global__ void k(float4* x) {\n  __shared__ float t[512];\n  float4& v = x[blockIdx.x * "
                "256 + threadIdx.x];\n"
                "  t[2 * threadIdx.x] = v.x;\n  __syncthreads();\n  v = {t[2 * (threadIdx.x ^ 32)], v.w, "
                "v.z, v.y};\n}\n");
  const nlohmann::json kernel = advise("--block 256 --grid 65536");
  EXPECT_GT(kernel["current"]["bank_conflicts"], 0);
  EXPECT_EQ(kernel["answer"], "leave");
  EXPECT_FALSE(has_patch());
}

TEST_F(AdvisePatch, PatchesTheKernelsOfALaunchFileTogether) {
  folder_.write("k.cu", read_file(source_path("tests/advise/kernels/declarations.cu")));
  std::string launches = "version = 1\n";
  for (const char* const kernel : {"two_lines", "through_helper"})
    launches +=
        fmt::format("[[launch]]\nname = '{0}'\nkernel = '{0}'\ncode = 'k.cu'\nblock = [32, 32]\n", kernel);
  folder_.write("k.launches", launches);
  json_of("advise", {"k.launches", "--patch", "fix.diff"});
  EXPECT_EQ(run_program({"patch", "-p0", "-d", folder_.path(), "-i", "fix.diff"}).status, 0);
  EXPECT_EQ(json_of("run", {"k.launches"})["bank_conflicts"], 0);
}

}  // namespace
}  // namespace smemsim::test
