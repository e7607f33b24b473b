#include "src/frontend/cuda/execute/run.h"
#include "src/frontend/cuda/execute/commands.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/frontend/cuda/execute/tracker.h"
#include "src/frontend/cuda/execute/turns.h"

namespace smemsim::cuda {

SiteId StatementSites::id_of(const Statement& statement, const SharedVariable* array) {
  const Key key{&statement, array};
  auto& recent = recent_[reinterpret_cast<std::uintptr_t>(&statement) % recent_.size()];
  if (recent.first == key) return recent.second;
  const auto [known, is_new] = by_statement_.try_emplace(key);
  if (is_new) {
    const Origin& origin = statement.origin;
    const Access& access = statement.access;
    const Place place{origin.stack,         origin.source.line == 0 ? origin.line : 0,
                      to_string(access.op), access.joined,
                      access.is_narrowed,   array};
    known->second = by_place_.try_emplace(place, entries.size()).first->second;
    if (known->second == entries.size()) entries.push_back({&statement, array});
  }
  recent = *known;
  return known->second;
}

Run::Run(const Program& program, const LaunchShape& launch, const std::string& file,
         Memory::Contents global_contents)
    : program_(program),
      launch_(launch),
      global_(std::move(global_contents)),
      tensor_maps_(program, launch.tensor_maps),
      uncertainty_(program),
      unmodelled_counts_(program.unmodelled.size()),
      is_module_file_(program.module->file == file) {
  for (const auto& [number, source] : program.module->source_files) {
    if (source == file && !own_file_) own_file_ = number;
  }
}

Run::~Run() = default;

void Run::observe(BlockObserver& observer) {
  retry_loops_.emplace(program_);
  tracker_ = std::make_unique<Tracker>(*this, observer);
}

std::unique_ptr<Block> Run::execute_block(std::uint64_t index, StepLog* step_log) {
  if (!retry_loops_) retry_loops_.emplace(program_);
  BlockState block{.run = *this, .index = index, .step_log = step_log, .tracker = tracker_.get()};
  if (tracker_) tracker_->begin_block(block);
  const unsigned count = warps_of_block();
  // What the reserved bytes hold at first is assumed: cooperative groups clear only some of their bits.
  for (unsigned at = 0; at < program_.reserved_bytes; at += kWordBytes)
    block.shared.write(at, kWordBytes, {});
  const std::uint32_t own_end = program_.static_shared_bytes +
                                (program_.may_have_dynamic_array() ? launch_.dynamic_bytes.value_or(0) : 0);
  for (unsigned at = 0; at < program_.trailing_reserve; at += kWordBytes)
    block.shared.write(aligned(own_end, kAllocationStep) + at, kWordBytes, {});
  if (program_.may_share_cluster()) block.mbarriers.lose_track();
  Warps warps;
  for (unsigned warp = 0; warp < count; ++warp) warps.emplace_back(block, warp);
  run_to_end(block, warps);
  end_copies(block);
  instructions_ += block.instructions;
  std::vector<PackedStream> streams;
  for (Warp& warp : warps) streams.push_back(warp.take_stream());
  const std::uint32_t declared = program_.static_shared_bytes + launch_.dynamic_bytes.value_or(0);
  const std::uint32_t end = std::max(declared, block.shared_end);
  const BlockInfo info{
      .index = index,
      .warps = count,
      .shared_bytes = program_.trailing_reserve != 0 ? declared : end - program_.reserved_bytes,
      .reach = program_.reserved_bytes + program_.trailing_reserve == 0 ? 0 : end,
      .barriers = program_.barriers,
      .registers = program_.registers};
  auto executed =
      block.mbarriers.unsized_copies().applied_to(std::make_unique<PackedBlock>(info, std::move(streams)));
  if (step_log == nullptr) return executed;
  std::vector<WarpSteps> steps;
  for (Warp& warp : warps) steps.push_back(warp.take_steps());
  return with_steps(std::move(executed), std::move(steps));
}

void Run::leave_out_at(std::optional<Address> address) {
  left_out_in_.insert(address ? program_.array_at(*address % (1U << kOtherBlockShift)) : nullptr);
}

void Run::place(Note& note) const {
  if (!note.leaves_out_traffic || note.is_placed || left_out_in_.empty() || left_out_in_.contains(nullptr))
    return;
  note.is_placed = true;
  for (const SharedVariable* const array : left_out_in_) note.places.push_back(array->offset);
}

std::vector<Note> Run::notes() const {
  std::vector<Note> notes = program_.unmodelled;
  for (std::size_t i = 0; i < notes.size(); ++i) notes[i].count = unmodelled_counts_[i];
  const auto add = [&](Event event, Note note) {
    note.count = event_counts_[static_cast<std::size_t>(event)];
    notes.push_back(std::move(note));
  };
  const auto add_on_timing = [&](Event event, Note note) {
    if (!tracker_) add(event, std::move(note));
  };
  add(Event::kOtherBlockAccess,
      {.text = "shared traffic that is not modelled: accesses to other blocks of the cluster",
       .leaves_out_traffic = true});
  add_on_timing(
      Event::kLock,
      {.text = "a loop takes a lock, or a place in a table, by a CAS or an exchange. Warps do not wait "
               "for each other there, so the counts and cycles are too low if they meet",
       .leaves_out_waits = true});
  add_on_timing(Event::kUnknownSource,
                {"the global addresses of cp.async depend on unknown data, and were taken to be consecutive; "
                 "scattered ones take more wavefronts"});
  add_on_timing(Event::kAssumedAccess,
                {"unknown data decide which lanes make a shared load or a 64-bit atomic, and all were taken "
                 "to; with real data, which --buffer gives, there may be fewer wavefronts"});
  add_on_timing(
      Event::kShortestWay,
      {"branches on unknown data took their shortest way, so more instructions may be executed than "
       "are counted; --buffer and --arg give the data"});
  add(Event::kOutsideBytes,
      {.text = "shared traffic that is not modelled: bytes that an mbarrier expects, and that no copy of "
               "this block brings",
       .leaves_out_traffic = true});
  add(Event::kWaitPassedOver,
      {.text = "waits at an mbarrier were passed over, since they depend on unknown data or on other "
               "blocks; what a warp reads after one may be out of date",
       .leaves_out_waits = true});
  add_on_timing(Event::kSplitClusterBarrier,
                {"warps work between their arrival at a cluster barrier and their wait; the cycles are as if "
                 "each warp waited for the last arrival"});
  add(Event::kFlagPassedOver,
      {"a loop that waits on unknown global memory was passed over once the other warps had run as far as "
       "they could; what a warp reads after it may be out of date"});
  add_on_timing(Event::kGlobalPoll,
                {.text = "a warp waits for a flag in global memory; the cycles leave out that wait",
                 .leaves_out_waits = true});
  add_on_timing(Event::kPoll,
                {.text = "a warp polls shared memory in a loop; on a GPU, the number of those accesses "
                         "depends on timing",
                 .leaves_out_waits = true});
  std::erase_if(notes, [](const Note& note) { return note.count == 0; });
  tensor_maps_.add_notes(notes, tracker_ != nullptr);
  return notes;
}

Location Run::location_of(const Origin& origin) const {
  const Module& module = *program_.module;
  const auto file = module.source_files.find(origin.source.file);
  if (origin.source.line == 0 || file == module.source_files.end()) return {module.file, origin.line};
  return {file->second, origin.source.line};
}

std::uint32_t Run::line_of(const Origin& origin) const {
  if (is_module_file_) return origin.line;
  return origin.source.file == own_file_ ? origin.source.line : 0;
}

void Run::fail(const Origin& origin, const std::string& cause) const {
  throw InputError(location_of(origin), cause);
}

void Run::fail_on_unknown(const Origin& origin, const std::string& subject, Cause cause) const {
  fail(origin, fmt::format("{} depends on {}", subject, program_.causes.words(cause)));
}

}  // namespace smemsim::cuda
