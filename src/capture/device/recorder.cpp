#include "src/capture/device/recorder.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "src/frontend/common/kernel_name.h"
#include "src/frontend/cuda/source/declarator.h"
#include "src/support/text.h"

namespace smemsim::capture {
namespace {

using State = Piece::State;

const std::string kNotStored =
    "the capture left it out, as large data that decides no address or branch of the PTX";

template <class Value>
void append(std::string& key, const Value& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Whether a launch file says the same of both.
bool reads_alike(const Piece& one, const Piece& other) {
  return one.is_known() ? one == other : one.state == other.state && one.cause == other.cause;
}

}  // namespace

Recorder::Recorder(DeviceMemory& memory, launches::Writer& writer, std::uint64_t most_launches)
    : memory_(memory), writer_(writer), most_launches_(most_launches) {}

void Recorder::follow_pointers(const Reach& reach, Uses& uses) {
  std::vector<Allocation*> holders;
  for (const auto& [start, use] : uses) {
    if (use.steers) holders.push_back(use.allocation);
  }
  const bool may_hold_any = std::ranges::any_of(holders, [&](const Allocation* holder) {
    return std::ranges::count(memory_.contents(*holder), State::kResult, &Piece::state) != 0;
  });
  std::set<Address> seen;
  while (!holders.empty()) {
    Allocation& holder = *holders.back();
    holders.pop_back();
    memory_.look_at(holder);
    for (Allocation* const target : memory_.pointed_to(holder)) {
      Use& use = uses[target->start];
      use = {target, use.steers || reach.steers, use.may_write || reach.may_write, use.is_by_name, true};
      if (seen.insert(target->start).second && reach.steers) holders.push_back(target);
    }
  }
  // An earlier kernel may have left any pointer there. Without PTX, that would be feared of nearly every
  // launch.
  if (!may_hold_any || !reach.may_write || reach.is_guess) return;
  for (Allocation* const target : memory_.all()) {
    Use& use = uses[target->start];
    use.allocation = target;
    use.may_write = true;
  }
}

Recorder::Uses Recorder::uses_of(const DeviceKernel& kernel, std::string_view arguments) {
  Uses uses;
  const Reach* indirect = nullptr;
  for (const Reach& reach : kernel.footprint.reaches) {
    std::vector<Allocation*> targets;
    if (reach.kind == Reach::Kind::kIndirect) indirect = &reach;
    if (reach.kind == Reach::Kind::kArgument)
      targets = memory_.pointed_to(arguments.substr(reach.span.offset, reach.span.bytes));
    if (const auto found = kernel.module->variables.find(reach.variable);
        found != kernel.module->variables.end())
      targets = {found->second};
    for (Allocation* const target : targets) {
      Use& use = uses[target->start];
      use.allocation = target;
      use.steers |= reach.steers;
      use.may_write |= reach.may_write;
      (reach.kind == Reach::Kind::kVariable ? use.is_by_name : use.is_by_address) = true;
    }
  }
  if (indirect != nullptr) follow_pointers(*indirect, uses);
  return uses;
}

std::string Recorder::key_of(const DeviceKernel& kernel, const LaunchRequest& request,
                             std::string_view arguments, const Uses& uses) {
  // A tensor map is aligned to this, starts with its tensor's address, and has all its fields in as many
  // bytes.
  constexpr std::uint32_t kMapBytes = 64;
  std::string key;
  append(key, reinterpret_cast<std::uintptr_t>(&kernel));
  append(key, request.dynamic_shared);
  for (const Dim3& sizes : {request.grid, request.block, request.cluster}) append(key, sizes);
  for (const Span& span : kernel.footprint.plain) key += arguments.substr(span.offset, span.bytes);
  for (const Span& span : kernel.footprint.with_maps) {
    for (std::uint32_t at = 0; at + kMapBytes <= span.bytes; at += kMapBytes) {
      const std::string_view map = arguments.substr(span.offset + at, kMapBytes);
      if (!memory_.pointed_to(map.substr(0, sizeof(Address))).empty()) key += map;
    }
  }
  for (const auto& [start, use] : uses) {
    if (!use.steers) continue;
    memory_.look_at(*use.allocation);
    append(key, memory_.hash(*use.allocation));
  }
  return key;
}

void Recorder::record(const DeviceKernel& kernel, const LaunchRequest& request, std::string_view arguments) {
  const Uses uses = uses_of(kernel, arguments);
  std::string key = key_of(kernel, request, arguments, uses);
  auto position = positions_.find(key);
  const bool is_new = position == positions_.end() && positions_.size() < most_launches_;
  if (is_new) {
    position = positions_.emplace(std::move(key), file_.launches.size()).first;
    add_launch(kernel, request, arguments);
    for (const auto& [start, use] : uses) {
      if (!use.steers) memory_.look_at(*use.allocation);
      if (use.is_by_name) store(use, use.allocation->symbol);
      if (use.is_by_address && start >= launches::kLowestAddress) store(use, "");
    }
  }
  const bool is_kept = position != positions_.end();
  ++(is_kept ? file_.launches[position->second].repeat : dropped_launches_);
  if (is_kept) {
    latest_ = position->second;
    note_doubts(is_new ? "before" : "before a repeat of", file_.launches[latest_].name);
  }

  for (const auto& [start, use] : uses) {
    Allocation& allocation = *use.allocation;
    const bool was_looked_at = is_new || use.steers || allocation.is_in_use;
    if (!use.may_write) continue;
    allocation.is_stale |= allocation.is_shared() && !was_looked_at;
    allocation.is_in_use = allocation.is_shared();
    if (allocation.is_all_result && !allocation.is_shared()) continue;
    memory_.lose(allocation, is_kept ? fmt::format("the launch '{}' may have written it",
                                                   file_.launches[position->second].name)
                                     : "a launch that was left out may have written it");
  }
}

void Recorder::add_launch(const DeviceKernel& kernel, const LaunchRequest& request,
                          std::string_view arguments) {
  const auto path_of = [&](const std::optional<cuda::Module>& code) {
    if (!code) return std::string();
    std::string& path = code_paths_[&*code];
    if (path.empty()) path = writer_.store_code(*code->text, code->listing ? ".sass" : ".ptx");
    return path;
  };
  const std::string name = plain_kernel_name(kernel.name);
  const unsigned count = ++name_counts_[name];
  launches::Launch& launch = file_.launches.emplace_back();
  launch.name = count == 1 ? name : fmt::format("{}.{}", name, count);
  launch.repeat = 0;
  launch.code = path_of(kernel.code->listing ? kernel.code->listing : kernel.code->ptx);
  if (kernel.code->listing) launch.ptx = path_of(kernel.code->ptx);
  launch.kernel = kernel.name;
  launch.grid = request.grid;
  launch.block = request.block;
  if (request.cluster != Dim3{}) launch.cluster = request.cluster;
  launch.dynamic_shared = request.dynamic_shared;
  for (const cuda::Variable& parameter : kernel.routine->parameters) {
    const std::string position = std::to_string(launch.args.size());
    launch.args[position] = launches::argument_of_bytes(arguments.substr(0, parameter.bytes));
    arguments.remove_prefix(parameter.bytes);
  }
  for (const Note& note : kernel.code->notes) launch.notes.push_back(note.text);
}

void Recorder::note_doubts(const std::string& place, const std::string& launch) {
  if (memory_.has_shown_results()) doubt("could read results of kernels that did not run");
  for (auto& [event, is_noted] : doubts_) {
    if (std::exchange(is_noted, true)) continue;
    file_.notes.push_back(
        fmt::format("{} the launch '{}', the host {}; if it depends on that, a GPU gets other "
                    "launches from there on",
                    place, launch, event));
  }
}

void Recorder::note_doubts_at_end() {
  if (has_launches()) note_doubts("after", file_.launches[latest_].name);
}

void Recorder::store(const Use& use, const std::string& symbol) {
  const Allocation& allocation = *use.allocation;
  // A replay gives a variable without ranges of its own those under its plain name.
  const std::string plain = cuda::plain_variable_name(symbol);
  const bool has_namesake = plain != symbol && stored_.contains(plain);
  Contents& stored = stored_[symbol];
  std::vector<Piece> changed;
  std::uint64_t new_bytes = 0;
  for (Piece piece : memory_.contents(allocation)) {
    if (!symbol.empty()) piece.start -= allocation.start;
    const auto all_stored = [&](const auto& is_alike) {
      return std::ranges::all_of(stored.slice(piece.start, piece.bytes), is_alike);
    };
    if (all_stored([&](const Piece& old) { return reads_alike(old, piece.cut(old.start, old.end())); }))
      continue;
    // The code brings its initial values, unless a variable of the same name in other code has covered them.
    if (piece.state == State::kInitial && !symbol.empty() && !has_namesake &&
        all_stored([](const Piece& old) { return old.state == State::kUnwritten; }))
      continue;
    if (piece.is_known() && (piece.blob || piece.fill != 0)) new_bytes += piece.bytes;
    changed.push_back(piece);
  }
  const bool is_left_out =
      !use.steers && (new_bytes > kMostIdleBytes || idle_bytes_ + new_bytes > kMostIdleBytesInAll);
  if (!use.steers && !is_left_out) idle_bytes_ += new_bytes;
  for (Piece& piece : changed) {
    if (is_left_out && piece.is_known())
      piece = {piece.start, piece.bytes, State::kResult, 0, {}, 0, &kNotStored};
    if (!piece.is_known()) piece.blob.reset();
  }

  for (auto first = changed.begin(); first != changed.end();) {
    auto last = std::adjacent_find(first, changed.end(), [](const Piece& one, const Piece& next) {
      return one.end() != next.start || !(one.is_known() ? one.blob && next.blob : reads_alike(one, next));
    });
    if (last != changed.end()) ++last;
    store_range({.symbol = symbol, .from = file_.launches.back().name}, {first, last});
    for (; first != last; ++first) stored.set(*first);
  }
}

void Recorder::store_range(launches::MemoryRange range, const std::vector<Piece>& pieces) {
  const Piece& first = pieces.front();
  range.address = first.start;
  range.bytes = pieces.back().end() - first.start;
  if (!first.is_known()) {
    range.unknown = first.cause != nullptr ? *first.cause : "nothing has written it";
  } else if (!first.blob && first.state == State::kInitial) {
    range.unknown = "the capture could not read the variable's initial value";
  } else if (!first.blob && first.fill == 0) {
    range.contents = "zeros";
  } else if (!first.blob) {
    range.contents = fmt::format("random:u8:{0}..{0}", first.fill);
  } else {
    const std::string joined = pieces.size() == 1 ? "" : bytes_of(pieces);
    const std::string_view bytes =
        pieces.size() == 1 ? std::string_view(first.blob->bytes()).substr(first.offset, first.bytes) : joined;
    std::ranges::move(writer_.store_memory(range, bytes), std::back_inserter(file_.memory));
    return;
  }
  file_.memory.push_back(std::move(range));
}

launches::LaunchFile Recorder::finish() {
  if (dropped_launches_ != 0) {
    file_.left_out.push_back(fmt::format("{} beyond the first {} different ones; --max-launches keeps more",
                                         counted(dropped_launches_, "launch", "launches"),
                                         grouped(most_launches_)));
  }
  return std::move(file_);
}

}  // namespace smemsim::capture
