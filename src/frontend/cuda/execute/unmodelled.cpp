// Statements whose shared traffic is not simulated, though what they do to data and to other warps counts.
#include "src/frontend/cuda/execute/tracker.h"

namespace smemsim::cuda {
namespace {

/// A larger write to global memory makes all that the kernel has written there unknown.
constexpr unsigned kLargestTrackedWrite = 64;

void overwrite_shared(BlockState& block, Address address, std::optional<std::uint32_t> bytes) {
  if (is_in_other_block(address))
    return forget_in_array(block, address % (1U << kOtherBlockShift), kOtherBlock);
  if (!bytes) return forget_in_array(block, address, kUnmodelledWrite);
  const std::uint64_t end = std::min<std::uint64_t>(block.shared_end, std::uint64_t{address} + *bytes);
  block.shared.forget(address, end, kUnmodelledWrite);
  if (block.tracker != nullptr && std::uint64_t{address} + *bytes <= block.run.shared_limit())
    block.tracker->overwrite({address, address + *bytes});
}

void overwrite(WarpState& warp, Space space, std::uint64_t address, std::optional<std::uint32_t> bytes) {
  if (space == Space::kShared) return overwrite_shared(warp.block(), kU32.extend(address), bytes);
  if (space == Space::kLocal) return warp.local().forget(kUnmodelledWrite);
  Memory& global = warp.run().global();
  if (!bytes || *bytes > kLargestTrackedWrite) return global.forget(kUnmodelledWrite);
  global.write(address, *bytes, {0, kUnmodelledWrite});
}

}  // namespace

void forget_in_array(BlockState& block, Address address, Cause cause) {
  const SharedVariable* const array = block.run.program().array_at(address);
  const bool is_static = array != nullptr && array->declared->bytes != 0;
  const Address start = array == nullptr ? 0 : array->offset;
  block.shared.forget(start, is_static ? start + array->declared->bytes : block.shared_end, cause);
  if (block.tracker != nullptr)
    block.tracker->overwrite({start, is_static ? start + array->declared->bytes : kAbsent});
}

void access_opaquely(WarpState& warp, const Statement& statement, LaneMask lanes) {
  const Value base = warp.read(statement.sources[0]);
  const Value size = warp.read(statement.sources[1]);
  std::optional<Address> in_shared;
  for (const unsigned lane : Lanes(lanes & base.known)) {
    const std::uint64_t address = base.lanes[lane] + statement.access.offset;
    const Space space = space_at(statement.access.space, address);
    if (space == Space::kShared) in_shared = kU32.extend(address);
    const bool has_size = statement.sources[1] && has_lane(size.known, lane);
    if (statement.is_opaque_write())
      overwrite(warp, space, address,
                has_size ? std::optional<std::uint32_t>(size.lanes[lane]) : std::nullopt);
  }
  const bool is_observed =
      warp.tracker() != nullptr && statement.access.op.is_store() && (lanes & ~size.known) == 0;
  if ((lanes & ~base.known) != 0) {
    warp.forget(warp.run().uncertainty().effects_of(statement), lanes, kUnmodelledWrite);
  } else if (statement.unmodelled != 0 && !is_observed && (in_shared || !statement.is_noted_by_address())) {
    // A copy between shared memories has a second address, which is not followed.
    const bool is_all = statement.origin.text.find("cp.") == std::string_view::npos;
    warp.run().count_unmodelled(statement, is_all ? in_shared : std::nullopt);
  }
  leave_unknown(warp, statement, lanes);
}

}  // namespace smemsim::cuda
