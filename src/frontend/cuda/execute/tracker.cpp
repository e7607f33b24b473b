// What the tracker does at all statements but accesses.
#include "src/frontend/cuda/execute/tracker.h"

#include <utility>

#include "src/frontend/cuda/program/command_statements.h"

namespace smemsim::cuda {
namespace {

/// The marks of local memory end here.
constexpr std::uint64_t kMostLocalBytes = 1 << 16;

BlockShape shape_of(const BlockState& block) {
  const Program& program = block.run.program();
  const bool is_ptx = !program.is_machine_code();
  BlockShape shape{.index = block.index,
                   .threads = static_cast<unsigned>(volume(block.run.launch().block)),
                   .bytes = block.run.shared_bytes(),
                   .shows_warp_syncs = is_ptx};
  if (!is_ptx && shape.bytes) shape.bytes = block.run.shared_limit();
  for (const SharedVariable& array : is_ptx ? program.shared : std::vector<SharedVariable>{}) {
    const std::uint64_t bytes = array.declared->bytes;
    shape.arrays.push_back({array.offset, bytes != 0 ? array.offset + bytes : shape.bytes.value_or(kAbsent)});
  }
  return shape;
}

}  // namespace

Tracker::Tracker(Run& run, BlockObserver& observer)
    : run_(run),
      observer_(observer),
      follows_values_(observer.follows_values()),
      flag_loads_(find_flag_loads(run.program(), run.retry_loops())),
      hoisted_loads_(find_hoisted_loads(run.program())) {
  for (const Function& function : run.program().functions) {
    for (const BasicBlock& block : function.blocks) {
      for (const Statement& statement : block.statements) has_releases_ |= statement.ordering.releases;
    }
  }
}

void Tracker::begin_block(BlockState& block) {
  block_ = &block;
  warps_.clear();
  const Program& program = run_.program();
  // Other blocks may write anywhere, and so may the driver in a part whose place is not known here.
  const bool has_other_writers =
      (program.may_share_cluster() && program.maps_addresses) || program.trailing_reserve != 0;
  shared_ = MarkedMemory(has_other_writers ? kAbsent : program.reserved_bytes);
  observer_.begin_block(shape_of(block));
}

SiteId Tracker::site_of(const Origin& origin) {
  const auto [entry, is_new] = stand_ins_.try_emplace(&origin);
  if (is_new) entry->second = {.access = {.op = Operation::barrier()}, .origin = origin};
  return site_of(entry->second);
}

// The compiler gives no line to an instruction that it has made of one in each of two branches.
bool Tracker::is_written_once(const Origin& origin) const {
  return origin.machine == nullptr &&
         (origin.source.line != 0 || run_.program().module->source_files.empty());
}

MarkedMemory* Tracker::local_of(const WarpState& warp, unsigned lane, std::uint64_t end) {
  if (end > kMostLocalBytes) return nullptr;
  std::vector<MarkedMemory>& local = warps_[warp.index()].local;
  local.resize(kWarpSize);
  local[lane].reach(end + kWordBytes);
  return &local[lane];
}

void Tracker::use(WarpState& warp, Operand operand, LaneMask lanes, const Origin& origin,
                  std::uint64_t bits) {
  const Marks& marks = registers_of(warp).peek(operand, scratch_);
  for (const unsigned lane : Lanes(lanes & marks.dirty)) {
    const auto [garbage, read] = marks.garbage_at(lane);
    if ((garbage & bits) == 0) continue;
    observer_.use_unwritten({read.thread / kWarpSize, lane_bit(read.thread % kWarpSize), read.site},
                            read.address, {warp.index(), lane_bit(lane), site_of(origin)});
  }
}

void Tracker::use_range(const Threads& by, ByteRange range) {
  if (range.to > run_.shared_limit()) return;
  shared_.reach(range.to);
  if (const std::optional<Address> blank = shared_.first_blank(range))
    observer_.use_unwritten(by, *blank, by);
  if (!follows_values_) return;
  Tags contents{};
  Tag& sum = contents[lowest_lane(by.lanes)];
  for (Address word = range.from / kWordBytes; word < range.to / kWordBytes; ++word)
    sum = mix(sum, shared_.read(word * kWordBytes, kWordBytes).tag);
  observer_.deliver(by.warp, lane_bit(lowest_lane(by.lanes)), contents);
}

void Tracker::fence(const WarpState& warp, LaneMask lanes) {
  observer_.fence(warp.index(), lanes);
  warps_[warp.index()].just_fenced |= lanes;
}

void Tracker::execute(WarpState& warp, const Statement& statement, LaneMask lanes) {
  const Operation& op = statement.access.op;
  switch (statement.action) {
    case Action::kCompute:
      if (!warps_[warp.index()].hoisted.empty()) report_hoisted(warp, statement, lanes);
      return registers_of(warp).compute(statement, lanes);
    case Action::kOpaque:
      if (statement.ordering.releases) fence(warp, lanes);
      if (op.kind == OpKind::kCopyCommit || op.kind == OpKind::kCopyWait)
        observer_.command({warp.index(), lanes, site_of(statement)}, op.kind, {.pending = op.count},
                          kNoArray);
      return registers_of(warp).derive(statement, lanes, statement.sources.empty() ? ++salt_ : 0);
    case Action::kOpaqueAccess: return access_opaquely(warp, statement, lanes);
    case Action::kBarrier: use(warp, statement.sources[2], lanes, statement.origin, 1); [[fallthrough]];
    case Action::kMbarrier:
    case Action::kCommand: return registers_of(warp).derive(statement, lanes, ++salt_);
    default: return;
  }
}

// Of the accesses that are not simulated, only `st.bulk` is known to be a plain store.
void Tracker::access_opaquely(WarpState& warp, const Statement& statement, LaneMask lanes) {
  const Value base = warp.read(statement.sources[0]);
  const Value size = warp.read(statement.sources[1]);
  const Marks marks = registers_of(warp).read(statement.sources[0]);
  const bool clears = statement.access.op.kind == OpKind::kStore;
  for (const unsigned lane : Lanes(clears ? lanes & base.known & size.known : 0)) {
    const Command range{.bytes = static_cast<Word>(size.lanes[lane]),
                        .address = static_cast<Address>(base.lanes[lane] + statement.access.offset)};
    observer_.command({warp.index(), lane_bit(lane), site_of(statement)}, OpKind::kStore, range,
                      marks.arrays[lane]);
  }
  registers_of(warp).derive(statement, lanes, ++salt_);
}

void Tracker::test_guard(WarpState& warp, const Statement& statement, LaneMask lanes) {
  warps_[warp.index()].condition = statement.guard;
  if (statement.action != Action::kCompute) return use(warp, statement.guard, lanes, statement.origin, 1);
  const LaneMask unsure = lanes & ~warp.view(statement.guard, warp.block().scratch[0]).known;
  if (unsure == 0) return;
  MarkedRegisters& registers = registers_of(warp);
  registers.blur(statement.results.front(), unsure, registers.read(statement.guard).tags);
}

void Tracker::branch(WarpState& warp, const Exit& exit, LaneMask lanes) {
  warps_[warp.index()].condition = exit.selector;
  if (is_written_once(exit.origin)) observer_.branch({warp.index(), lanes, site_of(exit.origin)});
  use(warp, exit.selector, lanes, exit.origin, exit.kind == Exit::Kind::kBranch ? 1 : kU32.mask());
}

void Tracker::pass_over(WarpState& warp, const Effects& effects, LaneMask lanes) {
  MarkedRegisters& registers = registers_of(warp);
  Tags condition = registers.read(warps_[warp.index()].condition).tags;
  for (const RegisterId id : effects.registers) {
    registers.blur({Operand::Kind::kRegister, id}, lanes, condition);
    for (Tag& tag : condition) ++tag;
  }
  if (effects.writes_shared) overwrite({0, kAbsent});
  const auto is_mbarrier = [](const Statement* statement) { return statement->action == Action::kMbarrier; };
  if (std::ranges::any_of(effects.unmodelled, is_mbarrier)) observer_.lose_order();
}

void Tracker::copy_local(const WarpState& warp, unsigned lane, std::uint64_t from, std::uint64_t to,
                         std::uint32_t bytes) {
  MarkedMemory* const local = local_of(warp, lane, std::max(from, to) + bytes);
  const unsigned step = (from | to | bytes) % kWordBytes == 0 ? kWordBytes : 1;
  for (std::uint32_t done = 0; done < bytes && local != nullptr; done += step)
    local->write(to + done, step, local->read(from + done, step));
}

void Tracker::exchange(WarpState& warp, std::span<const Party> parties, const PerLane<unsigned>& sources) {
  MarkedRegisters& registers = registers_of(warp);
  const Statement& first = *parties.front().statement;
  Marks input = registers.read(first.sources[0]);
  LaneMask present = parties.front().lanes;
  for (const auto& [statement, lanes] : parties.subspan(1)) {
    input.assign(lanes, registers.read(statement->sources[0]));
    present |= lanes;
  }
  Marks result;
  if (first.action == Action::kShuffle) {
    for (const unsigned lane : Lanes(present)) {
      result.tags[lane] = input.tags[sources[lane]];
      result.set_array(lane, input.arrays[sources[lane]]);
      if (input.dirty != 0) result.set_garbage(lane, input.garbage_at(sources[lane]));
    }
  } else {
    Tag all = 0;
    for (const unsigned lane : Lanes(present)) all = mix(all, input.tags[lane]);
    const Tags masks = registers.read(first.sources[1]).tags;
    const LaneMask dirty = input.dirty & present;
    for (const unsigned lane : Lanes(present)) {
      result.tags[lane] = mix(all + masks[lane], first.action == Action::kMatch ? input.tags[lane] : 0);
      if (dirty == 0) continue;
      const bool is_ballot =
          first.action == Action::kVote && static_cast<VoteMode>(first.mode) == VoteMode::kBallot;
      result.set_garbage(lane, {is_ballot ? dirty : kU64.mask(), input.garbage_at(lowest_lane(dirty)).read});
    }
  }
  for (const auto& [statement, lanes] : parties) {
    registers.write(statement->results[0], lanes, result);
    registers.write(statement->results[1], lanes, {});
  }
}

// Lanes with different masks, such as the tiles of a warp, are ordered only within each.
void Tracker::sync_lanes(WarpState& warp, std::span<const Party> parties) {
  PerLane<LaneMask> masks{};
  LaneMask left = 0;
  for (const auto& [statement, lanes] : parties) {
    const Value& mask = warp.view(statement->sources[0], warp.block().scratch[0]);
    for (const unsigned lane : Lanes(lanes))
      masks[lane] = has_lane(mask.known, lane) ? mask.lanes[lane] : kAllLanes;
    left |= lanes;
  }
  while (left != 0) {
    const LaneMask named = masks[lowest_lane(left)];
    LaneMask alike = 0;
    for (const unsigned lane : Lanes(left)) alike |= masks[lane] == named ? lane_bit(lane) : 0;
    observer_.sync_lanes(warp.index(), alike & named, named);
    left &= ~alike;
  }
}

void Tracker::arrive(const WarpState& warp, std::span<const Party> parties,
                     const InstructionHeader& barrier) {
  const Statement& first = *parties.front().statement;
  Threads all{warp.index(), parties.front().lanes, site_of(first)};
  for (const auto& [statement, lanes] : parties.subspan(1)) {
    if (statement != &first && statement->origin.machine == nullptr) {
      observer_.split_barrier(all, {warp.index(), lanes, site_of(*statement)},
                              first.ordering.is_aligned || statement->ordering.is_aligned);
    }
    all.lanes |= lanes;
  }
  observer_.arrive(all, barrier);
}

void Tracker::command(WarpState& warp, const Statement& statement, LaneMask lanes, const Command& command) {
  const OpKind kind = statement.access.op.kind;
  const Threads by{warp.index(), lanes, site_of(statement)};
  const bool has_address = uses_mbarrier(kind) || is_bulk_copy(kind);
  if (has_address) use(warp, statement.sources[0], lanes, statement.origin, kU32.mask());
  const ArrayId array = registers_of(warp).peek(statement.sources[0], scratch_).arrays[lowest_lane(lanes)];
  Command shown = command;
  if (statement.tests_mbarrier() && !is_heeded(statement)) shown.phases = 0;
  observer_.command(by, kind, shown, has_address ? array : kNoArray);

  const ByteRange mbarrier{command.mbarrier, std::uint64_t{command.mbarrier} + kMbarrierBytes};
  if (kind == OpKind::kMbarrierInit) {
    warps_[warp.index()].seen_phases.erase(command.mbarrier);
    if (mbarrier.to <= run_.shared_limit()) overwrite(mbarrier);
  } else if (uses_mbarrier(kind)) {
    use_range(by, mbarrier);
  }
  if (kind == OpKind::kMbarrierWait && command.phases != 0) {
    warps_[warp.index()].wait.reset();
    warps_[warp.index()].seen_phases[command.mbarrier] = command.phases;
  }
  // A tensor copy leaves out what lies beyond its tensor, but never its first element.
  const bool is_tensor = statement.sources.size() > kCopySources;
  if (kind == OpKind::kBulkStore)
    use_range(by,
              {command.address, std::uint64_t{command.address} + (is_tensor ? kWordBytes : command.bytes)});
  if (kind != OpKind::kWgmma || warp.index() % kWarpgroupWarps != kWarpgroupWarps - 1) return;
  // The last warp of the group comes after all that the others write.
  for (unsigned core = 0; core < command.cores(); ++core) {
    for (unsigned index = 0; index < kMatrixRows; ++index) {
      const Address chunk = command.core_chunk(core, index);
      use_range(by, {chunk, chunk + kChunkBytes});
    }
  }
}

bool Tracker::await(const WarpState& warp, Address mbarrier, Word phases) {
  std::optional<Wait>& wait = warps_[warp.index()].wait;
  if (wait && wait->is_excused && wait->mbarrier == mbarrier && wait->origin == &warp.origin() &&
      wait->phases == phases)
    return true;
  wait = Wait{&warp.origin(), mbarrier, phases};
  return false;
}

bool Tracker::excuse_late_waits() {
  bool has_excused = false;
  for (unsigned index = 0; index < warps_.size(); ++index) {
    std::optional<Wait>& wait = warps_[index].wait;
    if (wait && wait->is_excused) wait.reset();
    if (!wait || std::exchange(warps_[index].seen_phases[wait->mbarrier], wait->phases) >= wait->phases)
      continue;
    bad_wait(
        index, *wait->origin,
        "this wait has the parity of the phase before the one that it needs: it passes too soon, or never");
    has_excused = wait->is_excused = true;
  }
  return has_excused;
}

void Tracker::bad_wait(unsigned warp, const Origin& origin, const std::string& what) {
  observer_.bad_wait({warp, kAllLanes, site_of(origin)}, what);
}

}  // namespace smemsim::cuda
