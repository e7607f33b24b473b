#include "src/advise/profile.h"

#include <map>
#include <numeric>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "models/chip/legality.h"
#include "src/frontend/common/code_words.h"
#include "src/frontend/common/notes.h"
#include "src/sim/launch_limits.h"

namespace smemsim::advise {
namespace {

/// Warps take turns, so that an excerpt cuts them all at about the same point.
constexpr unsigned kInstructionsPerTurn = 64;
/// Each line of a long trace is a place. Past this many, only those that bring something new are kept.
constexpr std::size_t kMostPlaces = 4096;

/// Finds a pattern by its access.
struct ByAccess {
  std::size_t operator()(const Access* access) const { return access->hash(); }
  bool operator()(const Access* left, const Access* right) const { return *left == *right; }
};

/// The memory that a command names. Its place is left open.
std::vector<EngineOperand> operands_of(OpKind kind, const Command& command, const Site& site) {
  using enum EngineOperand::Kind;
  std::vector<EngineOperand> operands;
  if (is_bulk_copy(kind)) {
    const bool is_tensor = command.row != 0 || site.remark == kTensorCopyRemark;
    operands.push_back({.kind = is_tensor ? kBox : kRun,
                        .begin = command.address,
                        .end = command.address,
                        .row = command.row,
                        .swizzle = command.swizzle});
  }
  if (uses_mbarrier(kind)) operands.push_back({kMbarrier});
  if (kind == OpKind::kWgmma) operands.push_back(EngineOperand::matrix(command, false));
  if (kind == OpKind::kWgmma && command.a.is_present())
    operands.push_back(EngineOperand::matrix(command, true));
  // The ranges come in the same order, but a copy of unknown size has none.
  const std::vector<ByteRange> ranges = ranges_of(kind, command);
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    EngineOperand& operand = operands[operands.size() - ranges.size() + index];
    operand.begin = ranges[index].from;
    operand.end = ranges[index].to;
  }
  return operands;
}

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
    const std::uint64_t blocks_before = blocks_read_;
    try {
      while (const std::unique_ptr<Block> block = kernel.next_block()) add_block(*block, on_turn);
    } catch (const ProgramFault& fault) {
      throw InputError({kernel.info().file, fault.at().line}, fault.what());
    }
    const ListedLaunch& listed = kernel.info().listed;
    blocks_launched_ += static_cast<double>(listed.repeat) *
                        static_cast<double>(std::max(listed.grid_blocks, blocks_read_ - blocks_before));
    profile_.registers = std::max(profile_.registers, kernel.info().code.registers);
    const std::string first_name = profile_.kernel.listed.name;
    profile_.kernel = kernel.info();
    profile_.kernel.listed.name = first_name;
    if (std::exchange(profile_.kernel.listed.repeat, 1) != 1)
      merge_notes(profile_.notes, {{"These figures count each launch once, however often it is repeated."}});
    merge_notes(profile_.notes, kernel.notes());
  }

  Profile& profile() { return profile_; }

  Profile finish() {
    for (EngineOperand& operand : profile_.engine_operands) {
      if (operand.end == operand.begin) operand.end = reach_from(operand.begin);
    }
    if (blocks_read_ != 0)
      profile_.blocks_per_block_read = blocks_launched_ / static_cast<double>(blocks_read_);
    profile_.lifetimes = lifetimes_.take();
    return std::move(profile_);
  }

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

    ++blocks_read_;
    lifetimes_.begin_block();

    std::vector<unsigned> running(block_.warps);
    std::iota(running.begin(), running.end(), 0);
    while (!running.empty()) {
      const std::uint64_t before = profile_.accesses;
      std::erase_if(running, [&](unsigned warp) { return !take_turn(block, warp); });
      if (running.empty()) {
        std::ranges::sort(waiting_);
        running.swap(waiting_);
        lifetimes_.pass_barrier();
      }
      if (may_cut_ && !has_room()) kept_ = nullptr;
      on_turn(profile_.accesses - before);
    }
  }

  /// False if the warp has finished, or waits for the whole block.
  bool take_turn(Block& block, unsigned warp) {
    for (unsigned taken = 0; taken < kInstructionsPerTurn; ++taken) {
      if (!block.next(warp, instruction_)) return false;
      check_instruction(chip_, block_, warp, instruction_);
      const Operation& op = instruction_.op;
      const bool is_access = op.is_access() && (instruction_.active & op.address_lanes()) != 0;
      if (is_access) count_access(warp);
      if (op.is_command()) note_engine_use(warp);
      if (kept_ != nullptr) keep(warp, is_access);
      if (op.is_barrier() && waits_for_block(warp)) return false;
    }
    return true;
  }

  void keep(unsigned warp, bool is_access) {
    const bool is_command = instruction_.op.is_command();
    instruction_.site = is_access || is_command ? last_place_ : 0;
    kept_->warps[warp].append(instruction_);
    profile_.excerpt.accesses += is_access ? 1 : 0;
    kept_commands_ += is_command ? 1 : 0;
    // A barrier with a count, or a command, would wait for ever for a warp that was cut short.
    may_cut_ &= instruction_.barrier_warps == 0 && !is_command;
  }

  bool waits_for_block(unsigned warp) {
    if (instruction_.barrier_warps != 0 && instruction_.barrier_warps != block_.warps) return false;
    const bool waits = instruction_.op.kind == OpKind::kBarrier;
    const bool is_awaited =
        std::exchange(awaited_barrier_, instruction_.barrier_id) == instruction_.barrier_id;
    if (!waits || (!waiting_.empty() && !is_awaited)) lifetimes_.give_up();
    if (waits) waiting_.push_back(warp);
    return waits;
  }

  /// Sets `last_place_` to that of the instruction. False if there is no room for it and it is not needed.
  bool find_place(bool is_needed) {
    if (const auto known = place_of_site_.find(instruction_.site); known != place_of_site_.end()) {
      last_place_ = known->second;
      return true;
    }
    if (profile_.places.size() >= kMostPlaces) {
      lifetimes_.give_up();
      profile_.has_all_places &= is_needed;
      if (!is_needed) return false;
    }
    Site site = kernel_->site(instruction_.site);
    const auto [place, is_new] = place_of_key_.try_emplace(key_of(site), profile_.places.size());
    if (is_new) profile_.places.push_back(std::move(site));
    last_place_ = place_of_site_[instruction_.site] = place->second;
    return true;
  }

  /// Each is a place of its own, since it outlives the tiles of the copies that name it.
  std::size_t place_of_mbarrier(Address address) {
    const auto [known, is_new] = mbarrier_places_.try_emplace(address, profile_.places.size());
    if (is_new) profile_.places.push_back(Site(profile_.places[last_place_]));
    return known->second;
  }

  /// A copy of unknown size may reach to the end of its array, but over no mbarrier.
  Address reach_from(Address address) const {
    Address end = std::max(address, most_allocated_);
    for (const SharedArray& array : profile_.kernel.arrays) {
      for (const Address edge : {array.offset, array.offset + array.bytes}) {
        if (edge > address) end = std::min(end, edge);
      }
    }
    for (const EngineOperand& other : profile_.engine_operands) {
      if (other.kind == EngineOperand::Kind::kMbarrier && other.begin > address)
        end = std::min(end, other.begin);
    }
    return end;
  }

  void note_engine_use(unsigned warp) {
    const OpKind kind = instruction_.op.kind;
    const Command command = command_of(instruction_);
    if (command.pending == 0 && (kind == OpKind::kBulkWait || kind == OpKind::kWgmmaWait))
      lifetimes_.finish(kind == OpKind::kBulkWait ? OpKind::kBulkStore : OpKind::kWgmma, warp);
    if (!uses_mbarrier(kind) && !is_bulk_copy(kind) && kind != OpKind::kWgmma) return;
    find_place(true);
    most_allocated_ = std::max(most_allocated_, allocation_bytes(chip_.sm, block_));
    std::vector<EngineOperand> operands{{EngineOperand::Kind::kUnplaced, 0, most_allocated_}};
    if (command.unplaced == 0) operands = operands_of(kind, command, profile_.places[last_place_]);
    for (EngineOperand& operand : operands) {
      operand.place =
          operand.kind == EngineOperand::Kind::kMbarrier ? place_of_mbarrier(operand.begin) : last_place_;
      lifetimes_.use(operand, kind, warp);
      const Tile& tile = operand.tile;
      if (!known_operands_
               .insert({static_cast<Word>(operand.place), operand.begin, operand.end, operand.row,
                        operand.swizzle, tile.start, tile.leading, tile.stride, tile.transposed})
               .second)
        continue;
      profile_.engine_operands.push_back(operand);
      profile_.shared_bytes = std::max(profile_.shared_bytes, operand.end);
    }
  }

  void count_access(unsigned warp) {
    ++profile_.accesses;
    Access access = Access::of(instruction_, chip_.banks);
    const auto known = index_.find(&access);
    const bool has_place = find_place(known == index_.end());
    Pattern& pattern = known == index_.end() ? add_pattern(access) : static_cast<Pattern&>(**known);
    ++pattern.count;
    if (!has_place) return;
    lifetimes_.access(access, warp, last_place_);
    auto share = std::ranges::lower_bound(pattern.shares, last_place_, {}, &Pattern::Share::place);
    if (share == pattern.shares.end() || share->place != last_place_) {
      share = pattern.shares.insert(share, {last_place_});
      pattern.is_wmma |= is_wmma(profile_.places[last_place_]);
    }
    ++share->count;
  }

  Pattern& add_pattern(const Access& access) {
    profile_.patterns.push_back({access, 0, last_place_, floor_.cost(access)});
    profile_.shared_bytes = std::max(profile_.shared_bytes, access.end());
    index_.insert(&profile_.patterns.back());
    return profile_.patterns.back();
  }

  const Parameters& chip_;
  FloorCounter floor_;
  std::uint64_t excerpt_accesses_;
  Profile profile_;
  std::unordered_set<Access*, ByAccess, ByAccess> index_;
  std::unordered_map<PlaceKey, std::size_t> place_of_key_;
  std::unordered_map<Address, std::size_t> mbarrier_places_;
  std::set<std::array<Word, 9>> known_operands_;
  LifetimeTracker lifetimes_;
  Address most_allocated_ = 0;
  std::uint64_t blocks_read_ = 0;
  double blocks_launched_ = 0;

  Kernel* kernel_ = nullptr;
  std::unordered_map<SiteId, std::size_t> place_of_site_;
  std::size_t last_place_ = 0;
  std::vector<unsigned> waiting_;  ///< the warps at a barrier of the whole block
  unsigned awaited_barrier_ = 0;
  BlockInfo block_;
  std::shared_ptr<Excerpt::KeptBlock> kept_;
  std::uint64_t kept_commands_ = 0;
  bool may_cut_ = true;
  Instruction instruction_;
};

}  // namespace

// A recording's PC first appears on another line in each launch.
PlaceKey key_of(const Site& site) {
  std::string text = site.label.empty() ? to_string(site.where) : site.label;
  text += '\n' + site.array + (is_wmma(site) ? "\nwmma" : "");
  for (const Location& frame : site.stack) text += '\n' + to_string(frame);
  return std::hash<std::string>()(text);
}

bool is_wmma(const Site& site) { return site.remark.ends_with(kWmmaRemark); }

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
  for (Profiler& profiler : profilers) profiles.push_back(std::make_shared<Profile>(profiler.finish()));
  return profiles;
}

}  // namespace smemsim::advise
