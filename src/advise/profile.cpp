#include "src/advise/profile.h"

#include <map>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "models/chip/legality.h"
#include "src/frontend/common/notes.h"
#include "src/sim/launch_limits.h"

namespace smemsim::advise {
namespace {

/// Warps take turns, so that an excerpt cuts them all at about the same point.
constexpr unsigned kInstructionsPerTurn = 64;

/// Finds a pattern by its access.
struct ByAccess {
  std::size_t operator()(const Access* access) const { return access->hash(); }
  bool operator()(const Access* left, const Access* right) const { return *left == *right; }
};

class Profiler {
 public:
  Profiler(const Parameters& chip, const KernelInfo& kernel, std::uint64_t excerpt_accesses)
      : chip_(chip), floor_(chip), excerpt_accesses_(excerpt_accesses), profile_{kernel} {
    if (chip.crossbar.words_per_cycle == kUnlimited) return;
    profile_.notes.push_back(
        {"No layout changes the words that must cross the narrow crossbar, so fewer wavefronts may save few "
         "cycles or none. The cycles shown include its limit."});
  }

  void add_launch(Kernel& kernel, std::size_t position, const std::function<void(std::uint64_t)>& on_turn) {
    kernel_ = &kernel;
    place_of_site_.clear();
    profile_.launches.push_back(position);
    if (has_room()) profile_.excerpt.launches.emplace_back();
    try {
      while (const std::unique_ptr<Block> block = kernel.next_block()) add_block(*block, on_turn);
    } catch (const ProgramFault& fault) {
      throw InputError({kernel.info().file, fault.at().line}, fault.what());
    }
    const std::string first_name = profile_.kernel.listed.name;
    profile_.kernel = kernel.info();
    profile_.kernel.listed.name = first_name;
    if (std::exchange(profile_.kernel.listed.repeat, 1) != 1)
      merge_notes(profile_.notes, {{"These figures count each launch once, however often it is repeated."}});
    merge_notes(profile_.notes, kernel.notes());
  }

  Profile& profile() { return profile_; }

 private:
  bool has_room() const { return profile_.excerpt.accesses + kept_commands_ < excerpt_accesses_; }

  void add_block(Block& block, const std::function<void(std::uint64_t)>& on_turn) {
    check_block(chip_, block);
    block_ = block.info();
    profile_.warps = std::max(profile_.warps, block_.warps);
    profile_.barriers = std::max(profile_.barriers, block_.barriers);
    profile_.registers = std::max(profile_.registers, block_.registers);
    profile_.shared_bytes = std::max(profile_.shared_bytes, block_.shared_bytes.value_or(0));
    if (const unsigned unasked = allocation_bytes(chip_.sm, block_) - requested_bytes(chip_.sm, block_)) {
      profile_.shared_bytes = std::max(profile_.shared_bytes, allocation_bytes(chip_.sm, block_));
      profile_.reserved_bytes = std::max(profile_.reserved_bytes, std::min(unasked, chip_.sm.reserved_bytes));
    }
    kept_ = has_room() ? std::make_shared<Excerpt::KeptBlock>() : nullptr;
    if (kept_ != nullptr) {
      *kept_ = {block_, std::vector<PackedStream>(block_.warps)};
      profile_.excerpt.launches.back().push_back(kept_);
    }
    may_cut_ = true;

    std::vector<unsigned> running(block_.warps);
    std::iota(running.begin(), running.end(), 0);
    while (!running.empty()) {
      const std::uint64_t before = profile_.accesses;
      std::erase_if(running, [&](unsigned warp) { return !take_turn(block, warp); });
      if (may_cut_ && !has_room()) kept_ = nullptr;
      on_turn(profile_.accesses - before);
    }
  }

  /// False if the warp has finished.
  bool take_turn(Block& block, unsigned warp) {
    for (unsigned taken = 0; taken < kInstructionsPerTurn; ++taken) {
      if (!block.next(warp, instruction_)) return false;
      check_instruction(chip_, block_, warp, instruction_);
      const Operation& op = instruction_.op;
      const bool is_access = op.is_access() && (instruction_.active & op.address_lanes()) != 0;
      if (is_access) count_access();
      if (op.is_command()) note_engine_use();
      if (kept_ == nullptr) continue;
      kept_->warps[warp].append(instruction_);
      profile_.excerpt.accesses += is_access ? 1 : 0;
      kept_commands_ += op.is_command() ? 1 : 0;
      // A barrier with a count, or a command, would wait for ever for a warp that was cut short.
      may_cut_ &= instruction_.barrier_warps == 0 && !op.is_command();
    }
    return true;
  }

  /// A copy of unknown size may reach to the end of its array.
  Address reach_from(Address address) const {
    Address end = allocation_bytes(chip_.sm, block_);
    for (const SharedArray& array : kernel_->info().arrays) {
      if (array.offset > address) end = std::min(end, array.offset);
    }
    return end;
  }

  void note_engine_use() {
    const OpKind kind = instruction_.op.kind;
    const Command command = command_of(instruction_);
    std::vector<ByteRange> ranges = ranges_of(kind, command);
    if (is_bulk_copy(kind) && command.bytes == 0)
      ranges.push_back({command.address, reach_from(command.address)});
    if (command.unplaced != 0) ranges = {{0, allocation_bytes(chip_.sm, block_)}};
    for (const ByteRange range : ranges) {
      Address& end = profile_.engine_ranges[range.from];
      end = std::max<Address>(end, range.to);
      profile_.shared_bytes = std::max(profile_.shared_bytes, end);
    }
    if (!is_bulk_copy(kind) && kind != OpKind::kWgmma) return;
    // A swizzle repeats after eight lines, and a tensor map that was not given may have one.
    if (std::exchange(profile_.engine_alignment, kMatrixRows * kSwizzleLineBytes) != 1) return;
    profile_.notes.push_back(
        {"Tiles that bulk copies or wgmma use keep their layout here, since the tensor maps and descriptors "
         "would have to change with it. Conflicts in those need another swizzle mode, or another order of "
         "the warps' accesses."});
  }

  void count_access() {
    ++profile_.accesses;
    Access access = Access::of(instruction_);
    if (const auto known = index_.find(&access); known != index_.end()) {
      ++static_cast<Pattern*>(*known)->count;
      return;
    }
    const auto [site, is_new] = place_of_site_.emplace(instruction_.site, profile_.places.size());
    if (is_new) profile_.places.push_back(kernel_->site(instruction_.site));
    profile_.patterns.push_back({access, 1, site->second, floor_.cost(access)});
    profile_.shared_bytes = std::max(profile_.shared_bytes, access.end());
    index_.insert(&profile_.patterns.back());
  }

  const Parameters& chip_;
  FloorCounter floor_;
  std::uint64_t excerpt_accesses_;
  Profile profile_;
  std::unordered_set<Access*, ByAccess, ByAccess> index_;

  Kernel* kernel_ = nullptr;
  std::map<SiteId, std::size_t> place_of_site_;
  BlockInfo block_;
  std::shared_ptr<Excerpt::KeptBlock> kept_;
  std::uint64_t kept_commands_ = 0;
  bool may_cut_ = true;
  Instruction instruction_;
};

}  // namespace

std::vector<std::shared_ptr<const Profile>> read_profiles(
    const Parameters& chip, Input& input, std::uint64_t excerpt_accesses, std::uint32_t dynamic_bytes,
    const std::function<void(std::uint64_t)>& on_progress) {
  std::deque<Profiler> profilers;
  std::uint64_t accesses = 0;
  const auto on_turn = [&](std::uint64_t more) {
    if (on_progress) on_progress(accesses += more);
  };
  std::multimap<std::string, Profiler*> by_name;
  const auto profiler_for = [&](const KernelInfo& kernel) -> Profiler& {
    for (auto [same, end] = by_name.equal_range(kernel.name); same != end; ++same) {
      if (same->second->profile().kernel.arrays == kernel.arrays) return *same->second;
    }
    Profiler& profiler = profilers.emplace_back(chip, kernel, excerpt_accesses);
    profiler.profile().dynamic_bytes = std::max(dynamic_bytes, kernel.listed.dynamic_bytes);
    if (!kernel.name.empty()) by_name.emplace(kernel.name, &profiler);
    return profiler;
  };
  for (std::size_t position = 0; Kernel* const kernel = input.next_kernel(); ++position) {
    check_launch(chip, kernel->info());
    profiler_for(kernel->info()).add_launch(*kernel, position, on_turn);
  }

  std::vector<std::shared_ptr<const Profile>> profiles;
  profiles.reserve(profilers.size());
  for (Profiler& profiler : profilers)
    profiles.push_back(std::make_shared<Profile>(std::move(profiler.profile())));
  return profiles;
}

}  // namespace smemsim::advise
