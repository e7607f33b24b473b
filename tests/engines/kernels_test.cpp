// Commands from PTX and machine code.
#include <gmock/gmock.h>

#include "models/isa/command.h"
#include "tests/common/files.h"
#include "tests/common/notes.h"
#include "tests/common/simulation.h"
#include "tests/cuda/snippet.h"

namespace smemsim::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

std::vector<Command> commands_of(OpKind kind, const std::string& body,
                                 const InputOptions& options = one_warp()) {
  std::vector<Command> commands;
  for (const Instruction& instruction : run_body(body, options)) {
    if (instruction.op.kind == kind) commands.push_back(command_of(instruction));
  }
  return commands;
}

/// Thread 0 expects `bytes` at `s+8184`, and makes tensor copies to these addresses through the map at `%i`.
std::string tensor_loads(unsigned bytes, std::initializer_list<unsigned> addresses) {
  std::string body =
      "setp.eq.u32 %p, %t, 0; @%p mbarrier.init.shared.b64 [s+8184], 1;"
      "@%p mbarrier.arrive.expect_tx.shared.b64 _, [s+8184], " +
      std::to_string(bytes) + ';';
  for (const unsigned address : addresses) {
    body += "@%p cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [s+" +
            std::to_string(address) + "], [%i, {%t, %t}], [s+8184];";
  }
  return body + "L: mbarrier.try_wait.parity.shared.b64 %q, [s+8184], 0; @!%q bra L;";
}

InputOptions with_map(const std::string& place, const std::string& box) {
  InputOptions options = one_warp();
  options.cuda.tensor_maps = {{place, box}};
  return options;
}

TEST(TensorCopies, WithoutAMapShareTheExpectedBytesByTheirRoom) {
  const std::string body = tensor_loads(5120, {1024, 0});
  EXPECT_THAT(commands_of(OpKind::kBulkLoad, body),
              ElementsAre(Field(&Command::bytes, 4096), Field(&Command::bytes, 1024)));
  EXPECT_THAT(notes_of(kernel_text(body)), ElementsAre(is_note("--tensor-map 0=", 2, false)));
}

TEST(TensorCopies, TakeTheirBoxFromTheOption) {
  const Command expected{.mbarrier = 8184, .bytes = 2048, .address = 1024, .row = 64, .swizzle = 64};
  for (const char* const place : {"0", "0+0", "all"}) {
    EXPECT_THAT(commands_of(OpKind::kBulkLoad, tensor_loads(2048, {1024}), with_map(place, "32x32:bf16:64")),
                ElementsAre(expected));
  }
  EXPECT_THAT(notes_of(kernel_text(tensor_loads(2048, {0})), with_map("1", "32x32:f16")),
              Contains(Field(&Note::text, HasSubstr("no copy used the map of --tensor-map 1"))));
}

TEST(TensorCopies, TakeTheirBoxFromTheBytesOfAMap) {
  // The words that matter of what cuTensorMapEncodeTiled wrote for 64 x 8 halves with the 128-byte swizzle.
  const std::string map =
      "st.global.u32 [%i+8], 0x6090; st.global.u32 [%i+52], 0x3f000000; st.global.u32 [%i+56], 7;";
  EXPECT_THAT(commands_of(OpKind::kBulkLoad, map + tensor_loads(1024, {0})),
              ElementsAre(Command{.mbarrier = 8184, .bytes = 1024, .row = 128, .swizzle = 128}));
}

TEST(TensorCopies, RefuseABadOrMismatchedMap) {
  const std::map<std::string, std::string> faults{{"64x8", "needs BOX:TYPE"},
                                                  {"64x8:f17", "is no type"},
                                                  {"64x300:u8", "1 to 256 elements"},
                                                  {"64x:u8", "1 to 256 elements"},
                                                  {"4x8:u8", "multiple of 16"},
                                                  {"64x8:f32:128", "from 16 to 128"},
                                                  {"64x8:u8:48", "0, 32, 64 or 128"},
                                                  {"256x256x256:f32", "larger than any shared memory"},
                                                  {"64x128:f32", "beyond what the block has"},
                                                  {"64x32:u8", "1,024 bytes more than an mbarrier expects"}};
  for (const auto& [box, fault] : faults)
    EXPECT_THAT(error_in(tensor_loads(1024, {0}), with_map("0", box)), HasSubstr(fault)) << box;
}

TEST(BulkCopies, BytesThatNoCopyBringsAreNotedAndDoNotStopTheClock) {
  const RunResult run = simulate(chip("hopper"), *open_text(kernel_text(tensor_loads(256, {}))), {});
  EXPECT_THAT(run.notes, Contains(is_note("no copy of this block brings", 1, true)));
  EXPECT_LT(run.totals.cycles, 100);
}

TEST(BulkCopies, LanesThatStoreAlikeMakeOneCopyButEachReduces) {
  const std::string operands = ".global.shared::cta.bulk_group";
  EXPECT_EQ(commands_of(OpKind::kBulkStore, "cp.async.bulk" + operands + " [%o], [s], 64;").size(), 1);
  EXPECT_EQ(
      commands_of(OpKind::kBulkStore, "shl.b32 %a, %t, 6; cp.async.bulk" + operands + " [%o], [%a], 64;")
          .size(),
      32);
  EXPECT_EQ(
      commands_of(OpKind::kBulkStore, "cp.reduce.async.bulk" + operands + ".add.u32 [%o], [s], 64;").size(),
      32);
}

TEST(Wgmma, TakesItsTilesFromTheDescriptors) {
  const std::string descriptors = "mov.b64 %x0, 0x8000002000080010; mov.b64 %x1, 0x0000001000080040;";
  EXPECT_THAT(commands_of(OpKind::kWgmma, descriptors + "wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 "
                                                        "{%a, %b}, %x0, %x1, 1, 1, 1, 1, 0;"),
              ElementsAre(Command{.columns = 8, .a = {256, 128, 512, 64, 1}, .b = {1024, 128, 256, 0, 0}}));
  EXPECT_THAT(
      commands_of(OpKind::kWgmma, descriptors + "wgmma.mma_async.sp.sync.aligned.m64n8k32.f16.f16.f16 "
                                                "{%a, %b}, {%t, %t, %t, %t}, %x1, %t, 0, 1, 1, 1, 1;"),
      ElementsAre(Command{.columns = 8, .sparse = 1, .b = {1024, 128, 256, 0, 1}}));
  EXPECT_THAT(error_in("ld.global.u64 %x0, [%i]; wgmma.mma_async.sync.aligned.m64n8k8.f32.tf32.tf32 "
                       "{%r0, %r1, %r2, %r3}, %x0, %x0, 1, 1, 1;"),
              HasSubstr("this matrix descriptor depends on the data that argument 0 points to"));
}

TEST(Mbarriers, HandAValueOnInTheCodeOfEachTarget) {
  for (const char* const file :
       {"handoff.ptx", "handoff_sm_80.sass.xz", "handoff_sm_90.sass.xz", "handoff_sm_120.sass.xz"}) {
    const std::string path = source_path(std::string("tests/engines/kernels/") + file);
    const std::vector<Instruction> consumer = instructions_of(*open_input(path, {}));
    EXPECT_EQ(consumer.back().address[0] % 1024, 40) << file;
    EXPECT_TRUE(simulate(chip("hopper"), *open_input(path, {}), {}).is_complete()) << file;
  }
}

}  // namespace
}  // namespace smemsim::test
