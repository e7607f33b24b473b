#include "src/advise/layout.h"

#include <numeric>

namespace smemsim::advise {
namespace {

class LaidOutBlock : public Block {
 public:
  LaidOutBlock(std::unique_ptr<Block> block, LaunchLayout launch)
      : block_(std::move(block)), launch_(launch) {}

  BlockInfo info() const override {
    BlockInfo info = block_->info();
    if (launch_.layout->changes_nothing()) return info;
    if (info.shared_bytes) info.shared_bytes = launch_.shared_bytes - launch_.reserved_bytes;
    info.reach = launch_.reserved_bytes != 0 ? launch_.shared_bytes : 0;
    return info;
  }

  bool next(unsigned warp, Instruction& instruction) override {
    if (!block_->next(warp, instruction)) return false;
    launch_.layout->apply(instruction);
    return true;
  }
  WarpSteps* steps(unsigned warp) override { return block_->steps(warp); }

 private:
  std::unique_ptr<Block> block_;
  LaunchLayout launch_;
};

/// The input, and also whichever of its kernels is current.
class LaidOutInput : public Input, private Kernel {
 public:
  LaidOutInput(std::unique_ptr<Input> input, std::vector<LaunchLayout> launches)
      : input_(std::move(input)), launches_(std::move(launches)) {}

  Kernel* next_kernel() override {
    kernel_ = input_->next_kernel();
    if (kernel_ == nullptr) return nullptr;
    launch_ = launches_.at(launches_started_++);
    return this;
  }

 private:
  const KernelInfo& info() const override { return kernel_->info(); }
  Site site(SiteId id) const override { return kernel_->site(id); }
  std::vector<Note> notes() const override { return kernel_->notes(); }
  std::vector<Note> step_notes() const override { return kernel_->step_notes(); }
  std::unique_ptr<Block> next_block() override { return wrapped(kernel_->next_block()); }
  std::unique_ptr<Block> sample_from(std::uint64_t index) override {
    return wrapped(kernel_->sample_from(index));
  }

  std::unique_ptr<Block> wrapped(std::unique_ptr<Block> block) const {
    return block ? std::make_unique<LaidOutBlock>(std::move(block), launch_) : nullptr;
  }

  std::unique_ptr<Input> input_;
  std::vector<LaunchLayout> launches_;
  std::size_t launches_started_ = 0;
  Kernel* kernel_ = nullptr;
  LaunchLayout launch_;
};

}  // namespace

void PlacedRegion::apply(PerLane<Address>& addresses) const {
  map.apply(addresses);
  const Address by = shift;
  for (Address& address : addresses) address += by;
}

Layout::Layout(std::vector<PlacedRegion> regions, unsigned step) : regions_(std::move(regions)) {
  Address old_end = 0;
  for (PlacedRegion& placed : regions_) {
    // An origin that was rounded down may reach into the region below.
    const Address overlap = old_end - std::min(old_end, placed.begin());
    const std::int64_t least = extra_bytes_ + overlap;
    const std::int64_t unit = std::lcm(step, placed.region->alignment);
    placed.shift = static_cast<std::int32_t>((least > 0 ? least + unit - 1 : least) / unit * unit);
    extra_bytes_ = placed.shift + placed.growth();
    old_end = placed.region->end;
  }
}

bool Layout::changes_nothing() const {
  return std::ranges::all_of(regions_, &AddressMap::is_identity, &PlacedRegion::map);
}

const PlacedRegion* Layout::region_at(Address address) const {
  const auto above = std::ranges::upper_bound(
      regions_, address, {}, [](const PlacedRegion& placed) { return placed.region->begin; });
  return above == regions_.begin() ? nullptr : &*std::prev(above);
}

// A swizzled tile may name a start that lies a little before its lowest byte, so each goes by its first
// chunk.
void Layout::move_operands(Instruction& instruction) const {
  const OpKind kind = instruction.op.kind;
  Command command = command_of(instruction);
  const auto shift_at = [&](Address address) {
    const PlacedRegion* const placed = region_at(address);
    return placed == nullptr ? 0 : placed->shift;
  };
  if (uses_mbarrier(kind)) command.mbarrier += shift_at(command.mbarrier);
  if (is_bulk_copy(kind)) command.address += shift_at(command.address);
  for (Tile* const tile : {&command.a, &command.b}) {
    if (tile->is_present()) tile->start += shift_at(tile->chunk(0, 0, 0));
  }
  set_command(instruction, kind, command);
}

void Layout::apply(Instruction& instruction) const {
  if (instruction.op.is_command()) return move_operands(instruction);
  const LaneMask lanes = instruction.active & instruction.op.address_lanes();
  if (!instruction.op.is_access() || lanes == 0) return;
  const PlacedRegion* const found = region_at(instruction.address[lowest_lane(lanes)]);
  if (found == nullptr) return;
  const PlacedRegion& placed = *found;
  // An address past a matrix operation's last row may point anywhere, and elsewhere it has no new place.
  for (const unsigned lane : Lanes(instruction.active & ~lanes)) {
    if (!placed.region->contains(instruction.address[lane])) instruction.active &= ~lane_bit(lane);
  }
  placed.apply(instruction.address);
  instruction.is_evenly_spaced = false;
}

std::unique_ptr<Input> laid_out(std::unique_ptr<Input> input, std::vector<LaunchLayout> launches) {
  return std::make_unique<LaidOutInput>(std::move(input), std::move(launches));
}

}  // namespace smemsim::advise
