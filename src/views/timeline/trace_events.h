#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "models/chip/cycle.h"

namespace smemsim::timeline {

/// A row of the viewer. The format calls it a thread, and the group that it folds into a process.
struct Track {
  unsigned group = 0;
  unsigned number = 0;
};

/// Writes a file of Chrome trace events as they come, in any order of time. A microsecond stands for a cycle.
/// What lies outside the window is cut off. Names may be any text; `args` are the members of a JSON object.
class TraceEvents {
 public:
  TraceEvents(std::ostream& out, CycleWindow window);

  bool shows(CycleWindow cycles) const;
  /// A group's tracks are shown in the order in which they were added.
  Track add_track(unsigned group, std::string_view name);
  void name_group(unsigned group, std::string_view name);

  /// Two slices of a track must either be apart, or the later of the two calls must lie within the earlier.
  void slice(Track track, CycleWindow cycles, std::string_view name, std::string_view args);
  void instant(Track track, Cycle cycle, std::string_view name, std::string_view args);
  /// A counter keeps its value until its next.
  void counter(unsigned group, CycleWindow cycles, std::string_view name, unsigned value);
  /// Ends the file with facts about the whole, as the members of a JSON object.
  void finish(std::string_view facts);

 private:
  void write(char type, Track track, std::string_view name, std::string_view times, std::string_view args);

  std::ostream& out_;
  CycleWindow window_;
  unsigned tracks_ = 0;
  std::string_view separator_ = "\n";
};

/// Tracks for slices that overlap, as many as are needed at once.
class TrackStack {
 public:
  TrackStack(unsigned group, std::string_view name) : group_(group), name_(name) {}

  /// The first track that is free from the start of `cycles` on. It is then taken until their end.
  Track place(TraceEvents& events, CycleWindow cycles);

 private:
  struct Row {
    Track track;
    Cycle free_at = 0;
  };

  unsigned group_;
  std::string name_;
  std::vector<Row> rows_;
};

}  // namespace smemsim::timeline
