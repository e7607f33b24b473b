#include "src/sweep/results.h"

#include <fmt/core.h>

#include <numeric>

#include "src/support/text.h"

namespace smemsim::sweep {

Results::Slot Results::slot_of(Point point) const {
  Slot slot;
  slots_.read_at(point * sizeof(Slot), std::as_writable_bytes(std::span(&slot, 1)));
  return slot;
}

void Results::put(const Outcome& outcome) {
  if (const Slot earlier = slot_of(outcome.point); earlier.bytes != 0) --counts_.at(earlier.status);
  const std::string line = encode(outcome);
  const Slot slot{lines_.append(line), static_cast<std::uint32_t>(line.size()),
                  static_cast<std::uint32_t>(outcome.status)};
  slots_.write_at(outcome.point * sizeof(Slot), std::as_bytes(std::span(&slot, 1)));
  ++counts_.at(slot.status);
}

void Results::for_each(const std::function<void(const Outcome&)>& visit) const {
  constexpr std::size_t kSlotsPerRead = 1024;
  for (Point first = 0; first < grid().size(); first += kSlotsPerRead) {
    std::array<Slot, kSlotsPerRead> slots{};
    slots_.read_at(first * sizeof(Slot), std::as_writable_bytes(std::span(slots)));
    for (const Slot& slot : slots) {
      if (slot.bytes == 0) continue;
      std::string line(slot.bytes, '\0');
      lines_.read_at(slot.offset, std::as_writable_bytes(std::span(line)));
      visit(decode_outcome(line, manifest_));
    }
  }
}

std::uint64_t Results::count() const { return std::reduce(counts_.begin(), counts_.end()); }

std::string tally_of(const Results& results) {
  std::string text = counted(results.grid().size(), "point");
  if (const Shard& shard = results.manifest().shard; shard.count > 1)
    text = fmt::format("{} of {} (shard {})", grouped(results.count()), text, shard.text());
  text += ": " + grouped(results.count(Status::kOk)) + " ran";
  const auto add = [&](std::uint64_t count, std::string_view what) {
    if (count != 0) text += fmt::format(", {} {}", grouped(count), what);
  };
  add(results.count(Status::kRefused), "refused");
  add(results.count(Status::kBadInput), "with bad input");
  add(results.count(Status::kCrashed), "crashed");
  add(results.manifest().shard.points_in(results.grid()) - results.count(), "missing");
  return text;
}

}  // namespace smemsim::sweep
