#include "src/views/timeline/trace_events.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <utility>

#include "src/views/report/record.h"

namespace smemsim::timeline {
namespace {

/// Above the number of any group, since viewers take a track with its group's number for a special one.
constexpr unsigned kFirstTrack = 1000;

}  // namespace

TraceEvents::TraceEvents(std::ostream& out, CycleWindow window) : out_(out), window_(window) {
  out_ << R"({"traceEvents": [)";
}

bool TraceEvents::shows(CycleWindow cycles) const {
  return std::max(cycles.from, window_.from) < std::min(cycles.to, window_.to);
}

void TraceEvents::write(char type, Track track, std::string_view name, std::string_view times,
                        std::string_view args) {
  out_ << fmt::format(R"({}{{"ph":"{}","pid":{},"tid":{},{},"name":{},"args":{{{}}}}})",
                      std::exchange(separator_, ",\n"), type, track.group, track.number, times,
                      json_string(name), args);
}

Track TraceEvents::add_track(unsigned group, std::string_view name) {
  const Track track{group, kFirstTrack + tracks_++};
  write('M', track, "thread_name", R"("ts":0)", R"("name":)" + json_string(name));
  write('M', track, "thread_sort_index", R"("ts":0)", fmt::format(R"("sort_index":{})", track.number));
  return track;
}

void TraceEvents::name_group(unsigned group, std::string_view name) {
  write('M', {group}, "process_name", R"("ts":0)", R"("name":)" + json_string(name));
  write('M', {group}, "process_sort_index", R"("ts":0)", fmt::format(R"("sort_index":{})", group));
}

void TraceEvents::slice(Track track, CycleWindow cycles, std::string_view name, std::string_view args) {
  if (!shows(cycles)) return;
  const Cycle from = std::max(cycles.from, window_.from);
  write('X', track, name, fmt::format(R"("ts":{},"dur":{})", from, std::min(cycles.to, window_.to) - from),
        args);
}

void TraceEvents::instant(Track track, Cycle cycle, std::string_view name, std::string_view args) {
  if (window_.contains(cycle)) write('i', track, name, fmt::format(R"("ts":{},"s":"t")", cycle), args);
}

void TraceEvents::counter(unsigned group, CycleWindow cycles, std::string_view name, unsigned value) {
  if (!shows(cycles)) return;
  write('C', {group}, name, fmt::format(R"("ts":{})", std::max(cycles.from, window_.from)),
        fmt::format(R"("depth":{})", value));
}

void TraceEvents::finish(std::string_view facts) { out_ << "\n],\n\"otherData\": {" << facts << "}}\n"; }

Track TrackStack::place(TraceEvents& events, CycleWindow cycles) {
  auto row = std::ranges::find_if(rows_, [&](const Row& one) { return one.free_at <= cycles.from; });
  if (row == rows_.end()) row = rows_.insert(row, {events.add_track(group_, name_)});
  row->free_at = cycles.to;
  return row->track;
}

}  // namespace smemsim::timeline
