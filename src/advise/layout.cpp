#include "src/advise/layout.h"

#include <numeric>
#include <unordered_map>

#include "src/advise/consumers.h"

namespace smemsim::advise {
namespace {

class LaidOutBlock : public Block {
 public:
  LaidOutBlock(std::unique_ptr<Block> block, LaunchLayout launch, const Kernel& kernel)
      : block_(std::move(block)), launch_(launch), kernel_(kernel) {}

  BlockInfo info() const override {
    BlockInfo info = block_->info();
    if (launch_.layout->changes_nothing()) return info;
    if (info.shared_bytes) info.shared_bytes = launch_.shared_bytes - launch_.reserved_bytes;
    info.reach = launch_.reserved_bytes != 0 ? launch_.shared_bytes : 0;
    return info;
  }

  bool next(unsigned warp, Instruction& instruction) override {
    if (!block_->next(warp, instruction)) return false;
    const bool has_addresses = instruction.op.is_access() || instruction.op.is_command();
    launch_.layout->apply(
        instruction, has_addresses && launch_.layout->tells_uses_apart() ? place_of(instruction.site) : 0);
    return true;
  }
  WarpSteps* steps(unsigned warp) override { return block_->steps(warp); }

 private:
  PlaceKey place_of(SiteId site) {
    const auto [known, is_new] = places_.try_emplace(site);
    if (is_new) known->second = key_of(kernel_.site(site));
    return known->second;
  }

  std::unique_ptr<Block> block_;
  LaunchLayout launch_;
  const Kernel& kernel_;
  std::unordered_map<SiteId, PlaceKey> places_;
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
  bool skip_kernel() override {
    ++launches_started_;
    return input_->skip_kernel();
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
    return block ? std::make_unique<LaidOutBlock>(std::move(block), launch_, *kernel_) : nullptr;
  }

  std::unique_ptr<Input> input_;
  std::vector<LaunchLayout> launches_;
  std::size_t launches_started_ = 0;
  Kernel* kernel_ = nullptr;
  LaunchLayout launch_;
};

/// The least multiple of `step` that is at least `value`.
std::int64_t at_least(std::int64_t value, std::int64_t step) {
  return (value > 0 ? value + step - 1 : value) / step * step;
}

/// Where some regions end, before and after they change.
struct Ends {
  std::int64_t before = 0;
  std::int64_t after = 0;

  static Ends of(const PlacedRegion& placed) {
    return {placed.region->end, placed.region->end + placed.growth() + placed.shift};
  }
  void cover(Ends other) { *this = {std::max(before, other.before), std::max(after, other.after)}; }
};

}  // namespace

void PlacedRegion::apply(PerLane<Address>& addresses) const {
  map.apply(addresses);
  const Address by = shift;
  for (Address& address : addresses) address += by;
}

Layout::Layout(std::vector<PlacedRegion> regions, unsigned step) : regions_(std::move(regions)) {
  Ends all;
  Ends below;         // what the next region lies on
  Ends below_buffer;  // what each use of the present buffer lies on
  unsigned use = 0;
  for (PlacedRegion& placed : regions_) {
    const Region& region = *placed.region;
    if (region.use != use) below = use != 0 && region.use > use ? below_buffer : (below_buffer = all);
    use = region.use;
    tells_uses_apart_ |= use != 0;
    // An origin that was rounded down may reach into the region below.
    const std::int64_t least = below.after - std::min<std::int64_t>(below.before, placed.begin());
    const ModeChange* const change = region.mode_of(placed.map);
    placed.shift = static_cast<std::int32_t>(
        change != nullptr
            ? at_least(placed.begin() + least, std::lcm(step, alignment_for(*change))) - placed.begin()
            : at_least(least, std::lcm(step, region.alignment())));
    below = Ends::of(placed);
    all.cover(below);
  }
  extra_bytes_ = all.after - all.before;
}

std::int64_t Layout::extra_bytes_below(Address address) const {
  Ends ends;
  for (const PlacedRegion& placed : regions_) {
    if (placed.region->begin < address) ends.cover(Ends::of(placed));
  }
  return ends.after - ends.before;
}

bool Layout::changes_nothing() const {
  return std::ranges::all_of(regions_, &AddressMap::is_identity, &PlacedRegion::map);
}

// Blocks that were not searched may have other addresses and other places. They get the nearest region.
const PlacedRegion* Layout::region_at(Address address, PlaceKey place) const {
  const PlacedRegion* best = nullptr;
  std::tuple<bool, bool, Address> best_fit;
  for (const PlacedRegion& placed : regions_) {
    const Region& region = *placed.region;
    if (region.begin > address) continue;
    const bool is_own = region.use == 0 || std::ranges::binary_search(region.use_sites->keys, place);
    const std::tuple fit(region.contains(address), is_own, region.begin);
    if (best != nullptr && fit < best_fit) continue;
    best = &placed;
    best_fit = fit;
  }
  return best;
}

// A swizzled tile may name a start that lies a little before its lowest byte, so each goes by its first
// chunk.
void Layout::move_operands(Instruction& instruction, PlaceKey place) const {
  const OpKind kind = instruction.op.kind;
  Command command = command_of(instruction);
  const auto move_at = [&](Address address) -> std::pair<std::int32_t, const ModeChange*> {
    const PlacedRegion* const placed = region_at(address, place);
    if (placed == nullptr) return {};
    return {placed->shift, placed->region->mode_of(placed->map)};
  };
  if (uses_mbarrier(kind)) command.mbarrier += move_at(command.mbarrier).first;
  if (is_bulk_copy(kind)) {
    const auto [shift, change] = move_at(command.address);
    command.address = shift + (change == nullptr ? command.address : start_under(*change, command.address));
    if (change != nullptr && command.bytes % change->row == 0) {
      command.row = change->row;
      command.swizzle = change->swizzle;
    }
  }
  for (const bool is_a : {true, false}) {
    Tile& tile = is_a ? command.a : command.b;
    if (!tile.is_present()) continue;
    const auto [shift, change] = move_at(tile.chunk(0, 0, 0));
    if (change != nullptr) tile = matrix_under(*change, EngineOperand::matrix(command, is_a));
    tile.start += shift;
  }
  set_command(instruction, kind, command);
}

void Layout::apply(Instruction& instruction, PlaceKey place) const {
  if (instruction.op.is_command()) return move_operands(instruction, place);
  const LaneMask lanes = instruction.active & instruction.op.address_lanes();
  if (!instruction.op.is_access() || lanes == 0) return;
  const PlacedRegion* const found = region_at(instruction.address[lowest_lane(lanes)], place);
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
