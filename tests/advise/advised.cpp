#include "tests/advise/advised.h"

#include <gtest/gtest.h>

#include <map>
#include <sstream>

#include "src/frontend/native/trace_writer.h"

namespace smemsim::test {
namespace {

/// Holds that each old byte has one new place, and each new place one old byte.
class ByteMap {
 public:
  bool add(const Instruction& before, const Instruction& after) {
    bool holds = before.op == after.op && before.active == after.active;
    for (const unsigned lane : Lanes(before.active)) {
      for (unsigned byte = 0; byte < before.op.bytes; ++byte) {
        const Address from = before.address[lane] + byte;
        const Address to = after.address[lane] + byte;
        holds &=
            forward_.emplace(from, to).first->second == to && back_.emplace(to, from).first->second == from;
      }
    }
    return holds;
  }

 private:
  std::map<Address, Address> forward_;
  std::map<Address, Address> back_;
};

void expect_one_to_one(Kernel& before, Kernel& after) {
  ByteMap bytes;
  Instruction old_one;
  Instruction new_one;
  while (const std::unique_ptr<Block> old_block = before.next_block()) {
    const std::unique_ptr<Block> new_block = after.next_block();
    for (unsigned warp = 0; warp < old_block->info().warps; ++warp) {
      while (old_block->next(warp, old_one)) {
        ASSERT_TRUE(new_block->next(warp, new_one) && bytes.add(old_one, new_one)) << "line " << old_one.line;
      }
    }
  }
}

}  // namespace

std::vector<std::vector<PerLane<Word>>> values_of(const ListedResult& run) {
  std::vector<std::vector<PerLane<Word>>> values;
  for (const AccessResult& access : run.accesses.value()) values.push_back(access.values);
  return values;
}

std::vector<advise::PlacedRegion> Advised::changes() const {
  std::vector<advise::PlacedRegion> regions = kernel().best_layout().layout.regions();
  std::erase_if(regions, [](const advise::PlacedRegion& placed) { return placed.map.is_identity(); });
  return regions;
}

Advised advise_and_check(const Config& config, const std::string& trace) {
  Advised advised{advise::advise(config, *input_of(trace)), {}};
  std::ostringstream out;
  write_trace(*with_best_layouts(input_of(trace), advised.advice), out, TraceDetail::kAccessesOnly);
  advised.written = out.str();

  const std::unique_ptr<Input> old_input = input_of(trace);
  const std::unique_ptr<Input> new_input = input_of(advised.written);
  while (Kernel* const kernel = old_input->next_kernel())
    expect_one_to_one(*kernel, *new_input->next_kernel());

  const ListedResult before = run_text(config, trace);
  const ListedResult after = run_text(config, advised.written);
  EXPECT_TRUE(values_of(before) == values_of(after));
  advised.before = before.totals;
  advised.after = after.totals;
  std::uint64_t predicted = 0;
  for (const advise::KernelAdvice& kernel : advised.advice.kernels)
    predicted += kernel.best_layout().wavefronts;
  EXPECT_EQ(advised.after.wavefronts, predicted);
  return advised;
}

}  // namespace smemsim::test
