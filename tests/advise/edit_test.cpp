// How edits are written and checked, without a compiler.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <random>

#include "src/advise/edit/behaviour.h"
#include "src/advise/edit/proposals.h"
#include "src/frontend/open_input.h"
#include "tests/common/files.h"
#include "tests/common/program.h"
#include "tests/common/simulation.h"

namespace smemsim::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Two warps write rows of `t`, and one reads a column.
std::string transposing(unsigned pitch = 32) {
  return fmt::format(
      "shared float t[32][{}]\nfor r in 0..32\n0 st.b32 t[r][lane]\nend\nfor c in 0..32\n0 ld.b32 "
      "t[lane][c]\nend\n",
      pitch);
}

struct Edited {
  std::vector<std::string> texts;  ///< of the source under each proposal
  std::vector<advise::SourceEdit> edits;
  std::vector<std::string> obstacles;
};

/// Proposes edits for a source whose kernel makes the accesses of a trace, all on a line that says `// runs`
/// if it has one.
Edited edited(const std::string& source, const std::string& trace = transposing(),
              const Definitions& definitions = {}, const std::string& kernel = "k") {
  const ScratchFolder folder;
  const std::string file = folder.write("k.cu", source);
  const Parameters hopper = chip("hopper").parameters();
  advise::Profile profile =
      *advise::read_profiles(hopper, *open_input(TextSource("trace", trace)), 1, 0, {}).at(0);
  profile.kernel.name = kernel;
  profile.kernel.source = std::make_shared<KernelSource>(KernelSource{file, {}, definitions});
  for (SharedArray& array : profile.kernel.arrays) {
    array.symbol = array.name;
    array.declared_at = {file, 1000};
  }
  if (const std::size_t mark = source.find("// runs"); mark != source.npos) {
    const auto line = static_cast<std::uint32_t>(std::ranges::count(source.substr(0, mark), '\n') + 1);
    for (Site& site : profile.places) site.where = {file, line};
  }
  const advise::Proposals proposals = advise::propose_edits(hopper, profile, nullptr);
  Edited result{{}, {}, proposals.obstacles};
  for (const advise::Proposal& proposal : proposals.all) {
    result.texts.push_back(proposal.edit.rewrite.edited_files().at(file));
    result.edits.push_back(proposal.edit);
  }
  return result;
}

/// `text` has each change as `{{OLD|NEW}}`.
std::string side_of(std::string text, bool is_new) {
  for (std::size_t open = 0; (open = text.find("{{")) != std::string::npos;) {
    const std::size_t bar = text.find('|', open);
    const std::size_t close = text.find("}}", bar);
    text.replace(open, close + 2 - open,
                 is_new ? text.substr(bar + 1, close - bar - 1) : text.substr(open + 2, bar - open - 2));
  }
  return text;
}

std::string in_kernel(const std::string& body) {
  return "__global__ void k(int x, int y) {\n" + body + "\n}\n";
}

TEST(Edits, PadInTheSourcesOwnTerms) {
  const std::string uses = " t[y][x] = t[x][y];";
  const std::vector<std::string> sources{
      in_kernel("__shared__ float t[32][{{32|32 + 1}}];" + uses),
      in_kernel("__shared__ __align__(32) float a[32][32], t [32] // rows\n [{{32|32 + 1}}], b[4];" + uses),
      in_kernel("volatile __shared__ float t[1 << 5][{{1 << 5|(1 << 5) + 1}}] __attribute__((aligned(16)));" +
                uses),
      "#define N 32\n" + in_kernel("__shared__ float t[N][{{N|N + 1}}];" + uses),
      "#ifndef PAD\n#define PAD {{0|1}}\n#endif\n" + in_kernel("__shared__ float t[32][32 + PAD];" + uses),
      "#if 0\n#define P 7\n#else\n#define P {{0|1}}\n#endif\n" +
          in_kernel("__shared__ float t[32][32 + P];" + uses),
      "enum { kN = 32, kPitch = {{kN + 0|kN + 1}} };\n" + in_kernel("__shared__ float t[kN][kPitch];" + uses),
      in_kernel("const int p = {{32u|33u}};\n__shared__ float t[32 * p]; t[y * p + x] = t[x * p + y];"),
      in_kernel("__shared__ float t[32 * {{32|(32 + 1)}}]; t[y * {{32|(32 + 1)}} + x] = t[{{32|(32 + 1)}} * "
                "x + y];"),
      in_kernel("__shared__ float t[{{1024|1024 + 32}}]; int i = x * {{32|(32 + 1)}} + y; t[i] = 0;"),
      "#define AT(r, c, n) ((r) * (n) + (c))\n" +
          in_kernel("__shared__ float t[{{1024|1024 + 32}}]; t[AT(x, y, {{32|(32 + 1)}})] = 0;"),
      "typedef float Tile[32][{{32|32 + 1}}];\n" + in_kernel("__shared__ Tile t;" + uses),
      "using Row = float[{{32|32 + 1}}];\n" + in_kernel("__shared__ Row t[32];" + uses),
      "#define MAKE(name, n) __shared__ float name[n][{{n|n + 1}}]\n" + in_kernel("MAKE(t, 32);" + uses),
      "#define SHARED __shared__\n" + in_kernel("SHARED float t[32][{{32|32 + 1}}];" + uses),
      "struct S { float m[32][{{32|32 + 1}}]; };\n" + in_kernel("__shared__ S t; t.m[y][x] = t.m[x][y];"),
      "__device__ void f(float (*q)[{{32|32 + 1}}], float r[][{{32|32 + 1}}]) { q[0][1] = r[1][0]; }\n" +
          in_kernel("__shared__ float t[32][{{32|32 + 1}}]; f(t, t);"),
      in_kernel("__shared__ float t[32 * {{32|(32 + 1)}}]; float* p = x < y ? t : t + 16 * {{32|(32 + 1)}}; "
                "p[x * {{32|(32 + 1)}}] = 0;"),
      "namespace n { __shared__ float t[32][{{32|32 + 1}}]; }\n" + in_kernel("n::t[y][x] = n::t[x][y];"),
      "template <int N> struct S { __device__ S() {} float m[N][{{N|N + 1}}]; };\n" +
          in_kernel("__shared__ S<32> t; t.m[x][y] = 0;"),
      "class S { public: __device__ float& at(int r, int c) { return m[r * {{32|(32 + 1)}} + c]; }\n"
      "private: float m[32 * {{32|(32 + 1)}}]; };\n" +
          in_kernel("__shared__ S t; t.at(x, y) = 0;"),
      "struct S { float m[32 * {{32|(32 + 1)}}]; };\n" +
          in_kernel("__shared__ S t; t.m[x * {{32|(32 + 1)}}] = 0;") +
          "__global__ void other(Image* g) { g->m[threadIdx.x * 32] = 0; }",
      "__shared__ float t[32 * {{32|(32 + 1)}}];\n" + in_kernel("t[x * {{32|(32 + 1)}}] = 0;") +
          "__global__ void other(float* t) { t[threadIdx.x * 32] = 0; }",
      "template <class T> struct Shared { __device__ operator T*() { extern __shared__ int t[]; return "
      "(T*)t; } };\n" +
          in_kernel("float* s = Shared<float>(); s[x * {{32|(32 + 1)}} + y] = 0;"),
      in_kernel("__shared__ float t[2][16][{{32|32 + 1}}]; const int stage = 16 * {{32|(32 + 1)}};\n"
                "unsigned base = (unsigned)__cvta_generic_to_shared(t);\n"
                "unsigned to = base + (y * stage + x * {{32|(32 + 1)}} + 1) * sizeof(float);"),
      "__device__ unsigned u32(void* p) { return __cvta_generic_to_shared(p); }\n" +
          in_kernel("__shared__ float t[32][{{32|32 + 1}}]; copy(u32(t) + x * {{128|(128 + 4)}} + y * 4);"),
      in_kernel("__shared__ float t[32][{{32|32 + 1}}]; load_matrix_sync(a, &t[x][y], {{32|32 + 1}});"),
      in_kernel("__shared__ float t[32][{{32|32 + 1}}];\nauto f = [&](float* p, int n, int step) { for (; x "
                "< n; ++x) p[x * step] = 0; };\n"
                "f(&t[0][y], 32, {{32|32 + 1}});"),
      "\xef\xbb\xbf/* __shared__ float t[32][32]; */ const char* s = \"t[32][32]\";\r\n" +
          in_kernel("__shared__ float t[32][{{32|32 + 1}}];\r\n" + uses)};
  for (const std::string& source : sources)
    EXPECT_THAT(edited(side_of(source, false)).texts, Contains(side_of(source, true))) << source;
}

TEST(Edits, LeaveAConstantThatHasOtherWork) {
  const std::vector<std::string> sources{
      "#define N 32\n" +
          in_kernel("__shared__ float t[32 * {{N|(N + 1)}}]; for (; x < N; ++x) t[x * {{N|(N + 1)}}] = 0;"),
      "#define N 32\n" + in_kernel("__shared__ float t[32 * {{N|(N + 1)}}]; t[x * {{N|(N + 1)}}] = 0;") +
          "void f() { k<<<1, N>>>(); }",
      "#define N 32\n" + in_kernel("__shared__ float t[32 * {{N|(N + 1)}}]; t[x * {{N|(N + 1)}}] = 0;") +
          "void f() { size_t bytes = N * sizeof(float); cudaMemcpy(a, b, bytes); }",
      "#define P 0\n" + in_kernel("__shared__ float t[32][{{32 + P|32 + P + 1}}]; t[x][y] = 0;") +
          "__global__ void other() { __shared__ int u[4][8 + P]; }"};
  for (const std::string& source : sources)
    EXPECT_EQ(edited(side_of(source, false)).texts.at(0), side_of(source, true));

  const std::string given = "#ifndef P\n#define P 0\n#endif\n" +
                            in_kernel("__shared__ float t[32][{{32 + P|32 + P + 1}}]; t[x][y] = 0;");
  EXPECT_EQ(edited(side_of(given, false), transposing(), {{"P", "0"}}).texts.at(0), side_of(given, true));
}

TEST(Edits, TakeSizesFromATemplatesArguments) {
  const std::string source = "template <class T, int M, int N>\n" +
                             in_kernel("__shared__ T t[M * {{N|(N + 1)}}]; t[x * {{N|(N + 1)}} + y] = 0;");
  EXPECT_EQ(edited(side_of(source, false), transposing(), {}, "void k<float, 32, 32>(int, int)").texts.at(0),
            side_of(source, true));
}

TEST(Edits, ShrinkAPad) {
  const std::string source = in_kernel("__shared__ float t[32][{{32 + 8|32 + 1}}]; t[x][y] = 0;");
  EXPECT_EQ(edited(side_of(source, false), transposing(40)).texts.at(0), side_of(source, true));
}

TEST(Edits, LengthenARowWhosePadIsNotWrittenOut) {
  const std::string source = in_kernel("__shared__ float t[32][{{5 * 8|5 * 8 + 1}}]; t[x][y] = 0;");
  EXPECT_EQ(edited(side_of(source, false), transposing(40)).texts.at(0), side_of(source, true));
}

TEST(Edits, KeepColumnsThatOtherArgumentsMayUse) {
  const std::string source = in_kernel("__shared__ float t[32][{{64|64 + 1}}]; t[x][y] = 0;");
  EXPECT_EQ(edited(side_of(source, false), transposing(64)).texts.at(0), side_of(source, true));
}

TEST(Edits, SwizzleAllSubscriptsAndGuardOtherSizes) {
  const std::string source =
      "#define N 32\n" + in_kernel(
                             "  __shared__ float t[N][N];  // tile{{|\n  static_assert(N % 32 == 0, \"this "
                             "layout needs such a size\");}}\n"
                             "  t[y + 1][{{x|x ^ ((y + 1) & 31)}}] = 0;\n#if 0\n  f(&t[x][{{y - 1|(y - 1) ^ "
                             "(x & 31)}}], sizeof t);\n#endif");
  EXPECT_THAT(edited(side_of(source, false)).texts, Contains(side_of(source, true)));
}

TEST(Edits, KeepALoopAlongAVectorInSightOfTheCompiler) {
  const std::string source = in_kernel(
      "__shared__ float t[1024]; int first = x % 16 * 8;\nfor (int e = 0; e < 8; ++e) y += t[y * 128 + first "
      "+ e];");
  EXPECT_THAT(
      edited(source, "shared float t[1024]\n0 ld.b128 t[lane % 16 * 8]\n0 ld.b128 t[lane % 16 * 8 + 4]\n")
          .texts,
      Contains(HasSubstr("t[t_index(y * 128 + first + e / 4 * 4) + e % 4]")));
}

TEST(Edits, MoveTheLaterPartsOfABufferAndResizeItsLaunch) {
  const std::string source =
      "constexpr int kN = 32;\n" +
      in_kernel(
          "extern __shared__ float t[];\nfloat* a = t;\nint* b = (int*)&t[kN * {{kN|(kN + 1)}}];\n"
          "a[x * {{kN|(kN + 1)}} + y] = b[x];{{|\nstatic_assert(kN >= 32, \"this layout needs such a "
          "size\");}}") +
      "void f(int bytes) { k<<<1, 32, {{bytes|bytes + bytes / 128 * 4}}>>>(); }";
  const Edited result = edited(
      side_of(source, false),
      "shared float t[1056]\nfor r in 0..32\n0 st.b32 t[lane * 32 + r]\nend\n0 ld.b32 t[1024 + lane]\n");
  EXPECT_EQ(result.texts.at(0), side_of(source, true));
  EXPECT_EQ(result.edits.at(0).added_dynamic_bytes, 132);
}

TEST(Edits, DoNotTouchAHelperThatOtherKernelsUse) {
  const Edited result = edited("__device__ float f(float* p, int i) { return p[i * 32]; }\n" +
                               in_kernel("__shared__ float t[1024]; f(t, x);") +
                               "__global__ void other(float* g) { f(g, 1); }");
  EXPECT_THAT(result.texts, IsEmpty());
  EXPECT_THAT(result.obstacles, Contains(HasSubstr("f also serves other")));
}

TEST(Edits, MapASubscriptWholeIfATermStepsOverRowsWithoutThePitch) {
  for (const std::string index : {"y * 512 + x * 32", "x * 32 + 40", "both + y * 32"}) {
    const std::string source =
        in_kernel("__shared__ float t[1024]; int both = x * 32; g[both] = t[" + index + "];");
    EXPECT_THAT(edited(source).texts,
                AllOf(Contains(HasSubstr("t[t_index(" + index + ")]")), Each(Not(HasSubstr("(32 + 1)")))));
  }
}

TEST(Edits, DoNotPadTwoHalvesOfAnIndexApart) {
  const std::string start = "__shared__ float t[1024]; float* row = t + x * y; ";
  EXPECT_THAT(
      edited(in_kernel(start + "row[x] = t[x];")).texts,
      ElementsAre(HasSubstr("row = t + x * y; row[t_index(row - t + x) - int(row - t)] = t[t_index(x)];")));
  EXPECT_THAT(edited(in_kernel(start + "row[x] = t[x]; *row = 0;")).texts, IsEmpty());
}

TEST(Edits, GuardARowThatTheyDoNotFollowEverywhere) {
  for (const std::string use :
       {"((float*)t)[x] = 0;", "((float*)t)[x * 32 + y] = 0;", "((float*)t)[x * M] = 0;"}) {
    const std::string source =
        "#define N 32\n#define M 32\n" + in_kernel("__shared__ float t[32][N]; t[x][y] = 0;" + use);
    EXPECT_THAT(edited(source).texts, AllOf(Not(IsEmpty()), Each(HasSubstr("static_assert(N == 32")))) << use;
  }
}

TEST(Edits, GrowASizeByTheFactorThatIsThePitch) {
  const std::string source = "template <int M, int N>\n" +
                             in_kernel("__shared__ float t[{{M|(M + 1)}} * N]; t[x * {{M|(M + 1)}}] = 0;");
  EXPECT_EQ(edited(side_of(source, false), transposing(), {}, "void k<32, 32>(int, int)").texts.at(0),
            side_of(source, true));
}

TEST(Edits, KeepTheVectorsOfCodeThatDidNotRunAligned) {
  for (const std::string use : {"*(float4*)&t[x][y] = v;", "VECTOR(t[x][y]) = v;"}) {
    const std::string source =
        "#define VECTOR(e) reinterpret_cast<float4*>(&(e))[0]\n" +
        in_kernel("__shared__ float t[32][{{32|32 + 4}}];\nt[x][y] = 0; // runs\nif (x < 0) " + use);
    const Edited result = edited(side_of(source, false));
    EXPECT_EQ(result.texts.at(0), side_of(source, true));
    EXPECT_THAT(result.texts, Each(Not(HasSubstr("& 31"))));
  }
}

TEST(Edits, TakeAStatementOfSeveralLinesToHaveRun) {
  const std::string source =
      in_kernel("__shared__ float t[32][{{32|32 + 1}}];\n*address_in(t) =\n  t[x][y]; // runs");
  EXPECT_EQ(edited(side_of(source, false)).texts.at(0), side_of(source, true));
}

TEST(Edits, AreNotMadeWhereCodeThatDidNotRunIsOutOfSight) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"memcpy(g, t, 4096);", "k.cu:5 hands t to memcpy"},
      {"load_matrix_sync(a, &t[x][0], y);", "k.cu:5 hands t to load_matrix_sync"},
      {"{ float* both[] = {g, t[0]}; }", "k.cu:5 hands t on"},
      {"{ float* p = y ? t[0] : g; p[x] = 0; }", "k.cu:5 gives p other memory"},
      {"{ float* p = t[0]; if (y) p = g; p[x] = 0; }", "k.cu:5 gives p other memory"},
      {"f(g, x);", "k.cu:5 gives f other memory"}};
  for (const auto& [use, obstacle] : cases) {
    const Edited result =
        edited("__device__ float f(float* p, int i) { return p[i * 32]; }\n" +
               in_kernel("__shared__ float t[32][32];\nf(&t[0][0], x); // runs\nif (x < 0) " + use));
    EXPECT_THAT(result.texts, IsEmpty()) << use;
    EXPECT_THAT(result.obstacles, Contains(HasSubstr(obstacle)));
  }
}

TEST(Edits, ChangeOnlyTheDeclarationIfAConditionalHasAnother) {
  const std::string source = in_kernel(
      "#ifdef SMALL\n__shared__ float t[8][8];\n#else\n__shared__ float t[32][{{32|32 + "
      "1}}];\n#endif\nt[x][y] = 0;");
  EXPECT_EQ(edited(side_of(source, false)).texts, std::vector{side_of(source, true)});
}

TEST(Edits, DoNotSwizzleWhatIsIndexedOutOfSight) {
  for (const char* const use :
       {"library(t);", "float* row = t[x]; row[y] = 0;", "t[x++][y] = 0;", "((int*)t[x])[y] = 0;"})
    EXPECT_THAT(edited(in_kernel(std::string("__shared__ float t[32][32]; t[y][x] = 0;") + use)).texts,
                Not(Contains(HasSubstr("^"))))
        << use;
}

TEST(Edits, SurviveBrokenSource) {
  const std::string whole =
      "#define A(x) (A(x) + B)\n#define B B\ntypedef T T;\nstruct S { S s[B]; alignas(8) float m[32][32]; "
      "};\n"
      "template <int N> __device__ void f(float* p) { f<N>(p + 32 * N); *(float4*)&p[A(N) * 32] = "
      "R\"x(\")x\"; }\n" +
      in_kernel(
          "#if B\n__shared__ float t[32 * 32]; auto* q = reinterpret_cast<S*>(x); q->m[x][y] = t[x * 32 + "
          "y]; f<1>(t);\n#endif");
  std::mt19937 random(1);
  std::size_t proposals = 0;
  for (unsigned round = 0; round < 40; ++round) {
    std::string source = whole;
    for (unsigned cut = 0; cut < round % 4; ++cut) source.erase(random() % source.size(), random() % 6);
    proposals += edited(source, "shared float t[1024]\n0 ld.b32 t[lane * 32]\n", {{"B", "1"}}).texts.size();
  }
  EXPECT_GT(proposals, 0);
}

TEST(SourceCode, TakesWorkInProportionToOddText) {
  constexpr unsigned kRepeats = 3000;
  for (const char* const piece : {"a = ", "(a b = 1, "}) {
    std::string text;
    for (unsigned count = 0; count < kRepeats; ++count) text += piece;
    const ScratchFolder folder;
    const cuda::SourceCode code(KernelSource{folder.write("k.cu", text)});
    EXPECT_LT(code.looks(), 9'000'000) << piece;
  }
}

TEST(Rewrite, NamesAFileAsPatchTakesIt) {
  const ScratchFolder folder;
  const std::string real = std::filesystem::canonical(folder.write("real.cu", "a\n"));
  std::filesystem::create_symlink(real, folder.path("link.cu"));
  EXPECT_TRUE(std::filesystem::equivalent(advise::path_for_patch(folder.path("link.cu")), real));
  EXPECT_FALSE(std::filesystem::is_symlink(advise::path_for_patch(folder.path("link.cu"))));
  EXPECT_EQ(advise::path_for_patch(std::filesystem::current_path() / "." / "sub" / "k.cu"), "sub/k.cu");
}

TEST(Rewrite, GivesADiffThatPatchApplies) {
  const std::vector<std::string> pieces{"a", "b ", "\n", "\n", "\r\n", "--- x\n", "\t"};
  std::mt19937 random(7);
  const auto draw = [&](unsigned most) {
    std::string text;
    for (unsigned count = random() % most; count-- > 0;) text += pieces[random() % pieces.size()];
    return text;
  };
  for (unsigned round = 0; round < 40; ++round) {
    const ScratchFolder folder;
    const std::string old = 'z' + draw(80);
    const std::string name = round % 2 == 0 ? "k.cu" : "my k.cu";
    advise::Rewrite rewrite;
    for (unsigned change = 0; change <= round % 5; ++change)
      rewrite.replace(name, old, std::string_view(old).substr(random() % (old.size() + 1), random() % 4),
                      "new" + draw(4) + 'x');
    folder.write(name, old);
    const Outcome outcome = run_program({"patch", "-p0", "--fuzz=0", "-d", folder.path()}, rewrite.diff(3));
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err << rewrite.diff(3);
    EXPECT_EQ(read_file(folder.path(name)), rewrite.edited_files().at(name)) << rewrite.diff(3);
  }
}

/// Lane i stores two values of `bits` at `stored` and `stored + 1`, then subtracts two that it loads.
advise::Behaviour behaviour_of(unsigned bits, unsigned store_pitch, unsigned load_pitch, unsigned first = 0) {
  const unsigned bytes = bits / 8;
  const std::string ptx =
      fmt::format(R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry k(.param .u64 p) {{
  .shared .align 4 .b8 t[1024];
  .reg .b32 %r<9>; .reg .b64 %d<3>; .reg .b{0} %v<3>;
  ld.param.u64 %d0, [p]; mov.u32 %r0, %tid.x; mad.wide.u32 %d1, %r0, 8, %d0;
  ld.global.b{0} %v0, [%d1]; ld.global.b{0} %v1, [%d1+4];
  mov.u32 %r1, t; mad.lo.u32 %r2, %r0, {2}, %r1;
  st.shared.b{0} [%r2], %v0; st.shared.b{0} [%r2+{1}], %v1;
  bar.sync 0;
  xor.b32 %r3, %r0, 1; mad.lo.u32 %r4, %r3, {3}, %r1;
  ld.shared.b{0} %v0, [%r4+{4}]; ld.shared.b{0} %v1, [%r4+{5}];
  sub.s{0} %v2, %v0, %v1; st.global.b{0} [%d1], %v2;
  ret;
}})",
                  bits, bytes, store_pitch * bytes, load_pitch * bytes, first * bytes, (1 - first) * bytes);
  advise::BehaviourRecorder recorder;
  InputOptions options;
  options.cuda.block = {32, 1, 1};
  options.cuda.observer = &recorder;
  open_input(TextSource("k.ptx", ptx), options)->next_kernel()->next_block();
  return recorder.finish();
}

TEST(Behaviour, DoesNotDependOnTheLayout) {
  for (const unsigned bits : {16, 32})
    EXPECT_EQ(difference(behaviour_of(bits, 2, 2), behaviour_of(bits, 3, 3)), "");
}

TEST(Behaviour, ShowsAnEditThatMissesAnAccess) {
  for (const unsigned bits : {16, 32}) {
    const advise::Behaviour original = behaviour_of(bits, 2, 2);
    EXPECT_EQ(difference(original, behaviour_of(bits, 3, 2)), "thread 0 of block 0 loads other values");
    EXPECT_EQ(difference(original, behaviour_of(bits, 2, 2, 1)), "thread 0 of block 0 gives other results");
    EXPECT_EQ(difference(original, behaviour_of(bits, 32, 32)),
              "an access is misaligned or leaves its array");
  }
}

}  // namespace
}  // namespace smemsim::test
