#include "src/frontend/cuda/execute/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "src/frontend/cuda/execute/tracker.h"
#include "src/frontend/cuda/program/command_statements.h"
#include "src/support/text.h"

namespace smemsim::cuda {
namespace {

/// One execution of such a statement. Its lanes may give several commands, or none.
class CommandStep {
 public:
  CommandStep(WarpState& warp, const Statement& statement)
      : warp_(warp), block_(warp.block()), statement_(statement), kind_(statement.access.op.kind) {}

  void give(LaneMask lanes) {
    if (kind_ == OpKind::kWgmma) {
      multiply(lanes);
    } else if (is_bulk_copy(kind_)) {
      for (const unsigned lane : Lanes(copies_once(lanes) ? lane_bit(lowest_lane(lanes)) : lanes)) copy(lane);
    } else {
      const Command command{.pending =
                                static_cast<Word>(known(0, lowest_lane(lanes), "this count of groups"))};
      report(lanes, command);
      record(command);
    }
    finish();
  }

  bool test(LaneMask lanes, bool may_wait) {
    using enum Mbarriers::Test;
    Value passed;
    std::map<Address, bool> over;
    bool is_unsure = false;
    for (const unsigned lane : Lanes(lanes)) {
      const Datum base = source(0, lane);
      const Datum state = source(1, lane);
      const Address address = base.value + statement_.access.offset;
      const bool is_known = std::max(base.cause, state.cause) == kKnown;
      auto outcome =
          is_known ? block_.mbarriers.test(address, state.value >> (kParityBit - 32)) : kNotInitialised;
      if (tracker_ != nullptr && !is_known) tracker_->observer().lose_order();
      if (tracker_ != nullptr && is_known) outcome = report_test(lane, address, outcome);
      if (outcome == kPending && may_wait) return false;
      is_unsure |= outcome == kNotInitialised;
      if (outcome != kNotInitialised) over[address] |= outcome == kPassed;
      passed.set(lane, {outcome == kPending ? 0U : 1U});
    }
    flush_report();
    if (is_unsure) warp_.run().count(Event::kWaitPassedOver);
    for (const auto& [address, is_over] : over) {
      const Command wait =
          is_over ? block_.mbarriers.passed_wait(address) : Command{.mbarrier = address, .phases = 0};
      if (tracker_ != nullptr && wait.outside_bytes != 0 && !warp_.run().program().may_share_cluster()) {
        tracker_->bad_wait(warp_.index(), statement_.origin,
                           "this wait never ends: its mbarrier expects " +
                               counted(wait.outside_bytes, "byte") + " more than the copies bring");
      }
      record(wait);
    }
    finish();
    warp_.write(statement_.results.front(), lanes, passed);
    return true;
  }

  /// The lanes that name one mbarrier make one command.
  void update(LaneMask lanes) {
    Value states;
    std::map<Address, Command> commands;
    bool misses_some = false;
    std::optional<Address> missed;
    for (const unsigned lane : Lanes(lanes)) {
      const Datum base = source(0, lane);
      const Datum count = source(1, lane);
      const Address address = base.value + statement_.access.offset;
      const Cause cause = std::max(base.cause, count.cause);
      if (cause != kKnown || is_in_other_block(address)) {
        misses_some = true;
        if (base.cause == kKnown) missed = address;
        if (tracker_ != nullptr && cause != kKnown) tracker_->observer().lose_order();
        states.set(lane, {0, cause == kKnown ? kOtherBlock : cause});
        continue;
      }
      const Command own{.mbarrier = address,
                        .count = static_cast<Word>(count.value),
                        .bytes = static_cast<Word>(known(2, lane, "this mbarrier's count of bytes")),
                        .drops = mode() == MbarrierMode::kArriveAndDrop ? 1U : 0U,
                        .after_copies = statement_.follows_copies ? 1U : 0U};
      const Word phases = tracker_ != nullptr ? block_.mbarriers.phases(address) : 0;
      states.set(lane, {update_mbarrier(own)});
      if (tracker_ != nullptr) report_update(lane, own, phases, states.lanes[lane]);
      const auto [all, is_first] = commands.try_emplace(address, own);
      if (is_first || kind_ == OpKind::kMbarrierInit) continue;
      all->second.count += own.count;
      all->second.bytes += own.bytes;
    }
    if (misses_some) {
      block_.mbarriers.lose_track();
      warp_.run().count_unmodelled(statement_, missed);
    }
    if (mode() == MbarrierMode::kInvalidate) commands.clear();
    flush_report();
    for (const auto& [address, command] : commands) record(command);
    finish();
    warp_.write(statement_.results.front(), lanes, states);
  }

  /// The upper word counts up from the negated arrivals, into the phase's parity in its highest bit. The
  /// lower word holds the next start. That it costs as much as an atomic add is assumed.
  void arrive_in_memory(LaneMask lanes) {
    constexpr Word kCounter = (1U << 31) - 1;
    Value states;
    Instruction instruction;
    instruction.active = lanes;
    for (const unsigned lane : Lanes(lanes)) {
      const Address address = known(0, lane, "this shared address") + statement_.access.offset;
      claim({address, std::uint64_t{address} + kMbarrierBytes});
      const Datum state = block_.shared.read(address, kMbarrierBytes);
      Word upper = (state.value >> 32U) + 1;
      if ((upper & kCounter) == 0) upper |= (state.value + (1U << 30)) & kCounter;
      instruction.address[lane] = address + kWordBytes;
      block_.shared.write(address + kWordBytes, kWordBytes, {upper, state.cause});
      states.set(lane, state);
    }
    if (tracker_ != nullptr) tracker_->observer().lose_order();
    const SharedVariable* const array =
        warp_.run().program().array_at(instruction.address[lowest_lane(lanes)]);
    states.producer = warp_.record(statement_, array, instruction, producer_);
    warp_.write(statement_.results.front(), lanes, states);
  }

 private:
  MbarrierMode mode() const { return static_cast<MbarrierMode>(statement_.mode); }

  void report(LaneMask lanes, const Command& command) {
    if (tracker_ != nullptr) tracker_->command(warp_, statement_, lanes, command);
  }

  /// Neighbouring lanes that do the same are reported together.
  void report_lane(unsigned lane, const Command& command) {
    if (command != unreported_) flush_report();
    unreported_ = command;
    unreported_lanes_ |= lane_bit(lane);
  }

  void flush_report() {
    if (unreported_lanes_ != 0) report(std::exchange(unreported_lanes_, 0), unreported_);
  }

  Mbarriers::Test report_test(unsigned lane, Address address, Mbarriers::Test outcome) {
    using enum Mbarriers::Test;
    const Word phases = block_.mbarriers.phases(address);
    report_lane(lane, {.mbarrier = address, .phases = outcome == kPassed ? phases : 0});
    return outcome == kPending && tracker_->await(warp_, address, phases) ? kPassed : outcome;
  }

  /// An update first ends a phase that lacks only the bytes of copies of unknown size. Its state shows that.
  void report_update(unsigned lane, Command command, Word phases, std::uint64_t state) {
    command.phases =
        kind_ == OpKind::kMbarrierInit ? 0 : phases + (phases % 2 != state >> kParityBit ? 1 : 0);
    if (mode() == MbarrierMode::kInvalidate) command.count = 0;
    report_lane(lane, command);
  }

  /// Of a copy of unknown size, only the first chunk is sure.
  void report_copy(unsigned lane, Command command) {
    if (command.bytes == kAbsent) command.bytes = kChunkBytes;
    command.phases = block_.mbarriers.phases(command.mbarrier);
    if (!fault_in(kind_, command).empty()) return;
    report(lane_bit(lane), command);
    if (kind_ != OpKind::kBulkLoad || command.bytes == 0) return;
    const ByteRange written = ranges_of(kind_, command).front();
    if (written.to <= warp_.run().shared_limit()) tracker_->overwrite(written);
  }

  Datum source(std::size_t index, unsigned lane) {
    const Value& value = warp_.view(statement_.sources[index], block_.scratch[0]);
    producer_ = std::max(producer_, value.producer);
    return value.at(lane);
  }

  std::uint64_t known(std::size_t index, unsigned lane, const char* subject) {
    const Datum datum = source(index, lane);
    if (datum.cause != kKnown) warp_.run().fail_on_unknown(statement_.origin, subject, datum.cause);
    return datum.value;
  }

  /// Refuses what no chip would do, and what lies outside the block's memory.
  void check(const Command& command) const {
    if (const std::string fault = fault_in(kind_, command); !fault.empty())
      warp_.run().fail(statement_.origin, fault);
    for (const ByteRange range : ranges_of(kind_, command)) claim(range);
  }

  void claim(ByteRange range) const {
    const Run& run = warp_.run();
    if (range.to > run.shared_limit()) {
      run.fail(
          statement_.origin,
          fmt::format(
              "this uses shared addresses {} to {}, beyond what the block has; do --arg, --tensor-map and "
              "--dynamic-shared match the kernel?",
              range.from, range.to - 1));
    }
    block_.shared_end = std::max<std::uint32_t>(block_.shared_end, range.to);
  }

  void record(const Command& command) {
    const bool is_unsized = is_bulk_copy(kind_) && command.bytes == kAbsent;
    check(is_unsized ? Command{.mbarrier = command.mbarrier, .address = command.address} : command);
    const Address named = kind_ == OpKind::kWgmma ? command.b.start
                          : is_bulk_copy(kind_)   ? command.address
                                                  : command.mbarrier;
    const bool names_array = uses_mbarrier(kind_) || is_bulk_copy(kind_) || kind_ == OpKind::kWgmma;
    Instruction instruction;
    set_command(instruction, kind_, command);
    warp_.record(statement_, names_array ? warp_.run().program().array_at(named) : nullptr, instruction,
                 producer_);
    ++commands_;
  }

  /// However many commands it gave, it was one instruction at most.
  void finish() {
    block_.instructions -= commands_;
    if (statement_.is_free) return;
    if (commands_ == 0) return warp_.count_other(producer_);
    ++block_.instructions;
  }

  std::uint64_t update_mbarrier(const Command& command) {
    Mbarriers& mbarriers = block_.mbarriers;
    if (kind_ != OpKind::kMbarrierInit) return mbarriers.apply(kind_, command);
    block_.shared.forget(command.mbarrier, std::uint64_t{command.mbarrier} + kMbarrierBytes,
                         kUnmodelledWrite);
    mbarriers.unsized_copies().add_boundary(command.mbarrier);
    if (mode() == MbarrierMode::kInit) {
      mbarriers.init(command.mbarrier, command.count);
    } else {
      mbarriers.invalidate(command.mbarrier);
    }
    return 0;
  }

  bool copies_once(LaneMask lanes) const {
    const auto copy_mode = static_cast<CopyMode>(statement_.mode);
    if (copy_mode != CopyMode::kWarpIfAlike) return copy_mode == CopyMode::kWarp;
    return std::ranges::all_of(statement_.sources, [&](Operand operand) {
      const Value value = warp_.read(operand);
      const LaneMask known_lanes = lanes & value.known;
      for (const unsigned lane : Lanes(known_lanes)) {
        if (value.lanes[lane] != value.lanes[lowest_lane(known_lanes)]) return false;
      }
      return true;
    });
  }

  /// Sets its size to kAbsent if that is not known.
  void measure(Command& command, unsigned lane, const Datum& global) {
    const unsigned dimensions = statement_.sources.size() - kCopySources;
    if (dimensions == 0) {
      command.bytes = known(kBytesSource, lane, "the size of this copy");
      return;
    }
    const std::optional<TensorBox> box = warp_.run().tensor_maps().find(
        global.cause == kKnown ? global.value : 0, dimensions, warp_.run().global());
    command.bytes = box ? box->bytes : kAbsent;
    if (!box) return;
    command.row = box->row;
    command.swizzle = box->swizzle;
  }

  /// For an estimate. Boxes with the same map and coordinates are the same data, and others are taken not to
  /// overlap. A size that is still open is taken from an earlier block.
  void touch_global(const Command& command, unsigned lane, Datum global) {
    Word bytes =
        command.bytes != kAbsent ? command.bytes : warp_.run().tensor_maps().likely_bytes(global.value);
    if (command.bytes == kAbsent && bytes == 0 && kind_ == OpKind::kBulkLoad)
      bytes = block_.mbarriers.unclaimed_bytes(command.mbarrier);
    std::uint64_t box = global.value;
    for (std::size_t index = kCopySources; index < statement_.sources.size(); ++index) {
      const Datum coordinate = source(index, lane);
      global.cause = std::max(global.cause, coordinate.cause);
      box = (box + kU32.extend(coordinate.value)) * 0x9e3779b97f4a7c15;
      box ^= box >> 32U;
    }
    if (global.cause != kKnown) return warp_.steps()->touch({}, 0, 0, lane_bit(lane), bytes);
    const bool is_tensor = statement_.sources.size() > kCopySources;
    warp_.steps()->touch_range(is_tensor ? box & ~std::uint64_t{kMostMbarrierCount} : global.value, bytes);
  }

  void copy(unsigned lane) {
    const bool is_load = kind_ == OpKind::kBulkLoad;
    Command command{.mbarrier = static_cast<Address>(known(kMbarrierSource, lane, "this copy's mbarrier")),
                    .address = static_cast<Address>(known(kSharedSource, lane, "this shared address"))};
    if (is_in_other_block(command.address) || is_in_other_block(command.mbarrier))
      return warp_.run().count_in_other_block(command.address);
    if (statement_.unmodelled != 0) warp_.run().count_unmodelled(statement_, command.address);
    const Datum global = source(kGlobalSource, lane);
    measure(command, lane, global);
    if (warp_.steps() != nullptr) touch_global(command, lane, global);
    if (tracker_ != nullptr) report_copy(lane, command);
    record(command);
    if (!is_load) warp_.run().global().forget(kUnmodelledWrite);
    if (command.bytes == kAbsent) {
      const std::size_t number = block_.mbarriers.unsized_copies().add(
          warp_.index(), kind_, command.address, global.cause == kKnown ? global.value : 0);
      if (!is_load) return;
      block_.mbarriers.add_unsized_copy(command.mbarrier, number);
      return forget_in_array(block_, command.address, kUnmodelledWrite);
    }
    if (!is_load) return;
    block_.mbarriers.unsized_copies().add_boundary(command.address);
    block_.mbarriers.apply(kind_, command);
    if (command.bytes == 0) return;
    const ByteRange written = ranges_of(kind_, command).front();
    if (statement_.unmodelled != 0) return forget_in_array(block_, command.address, kOtherBlock);
    block_.shared.forget(written.from, written.to, kUnmodelledWrite);
  }

  void multiply(LaneMask lanes) {
    const unsigned lane = lowest_lane(lanes);
    const auto tile = [&](WgmmaSource descriptor, WgmmaSource transposes) {
      if (!statement_.sources[descriptor]) return Tile{};
      return Tile::from_descriptor(known(descriptor, lane, "this matrix descriptor"),
                                   statement_.sources[transposes].value != 0);
    };
    for (std::size_t index = kWgmmaSources; index < statement_.sources.size(); ++index) source(index, lane);
    const Command command{.columns = static_cast<Word>(statement_.sources[kColumnsSource].value),
                          .sparse = static_cast<Word>(statement_.sources[kSparseSource].value),
                          .a = tile(kASource, kATransposed),
                          .b = tile(kBSource, kBTransposed)};
    if (tracker_ != nullptr && fault_in(kind_, command).empty()) report(lanes, command);
    record(command);
    for (const Operand& result : statement_.results) warp_.write_unknown(result, lanes, statement_.cause);
  }

  WarpState& warp_;
  BlockState& block_;
  const Statement& statement_;
  OpKind kind_;
  std::uint32_t producer_ = 0;
  unsigned commands_ = 0;
  Tracker* tracker_ = warp_.tracker();
  Command unreported_{};
  LaneMask unreported_lanes_ = 0;
};

}  // namespace

void give_command(WarpState& warp, const Statement& statement, LaneMask lanes) {
  CommandStep(warp, statement).give(lanes);
}

bool use_mbarrier(WarpState& warp, const Statement& statement, LaneMask lanes, bool may_wait) {
  CommandStep step(warp, statement);
  if (statement.tests_mbarrier()) return step.test(lanes, may_wait);
  const bool is_in_memory = static_cast<MbarrierMode>(statement.mode) == MbarrierMode::kArriveInMemory;
  is_in_memory ? step.arrive_in_memory(lanes) : step.update(lanes);
  return true;
}

void end_copies(BlockState& block) {
  block.mbarriers.land_copies();
  block.run.count(Event::kOutsideBytes, block.mbarriers.phases_with_outside_bytes());
  for (const UnsizedCopies::Copy& copy : block.mbarriers.unsized_copies().settle(block.run.shared_limit())) {
    block.run.tensor_maps().count_unknown(copy.map, copy.bytes);
    block.shared_end = std::max(block.shared_end, copy.address + copy.bytes);
  }
}

}  // namespace smemsim::cuda
