#include "src/frontend/native/note_line.h"

#include <algorithm>
#include <array>
#include <limits>

namespace smemsim::native {
namespace {

/// Release 1.0 wrote no `incomplete=`. Its notes on traffic that was left out start with these words.
bool left_out_traffic_in_first_release(std::string_view text) {
  constexpr std::array kStarts{
      "shared traffic that is not modelled: ",
      "Shared-memory instructions of an unknown form were skipped",
      "Bulk copies (UTMA*, UBLK*) were skipped",
      "The shared operands of warpgroup matrix products (*GMMA) were skipped",
      "Operations on mbarriers and asynchronous stores (SYNCS, ARRIVES, STAS, REDAS)",
      "Generic accesses were skipped: ",
      "LDGSTS copies were skipped: ",
      "Blocks of the grid are not in the file: ",
      "No warp reaches an EXIT, so the file may be cut"};
  return std::ranges::any_of(kStarts, [&](const char* start) { return text.starts_with(start); });
}

/// Traces that were converted before `lost_waits=` existed have these words in their notes on missing waits.
bool left_out_waits_in_older_traces(std::string_view text) {
  constexpr std::array kWords{"has no barriers",     "so no warp waits",     "Barriers for part of a block",
                              "mbarriers were left", "mbarrier were passed", "polls shared memory",
                              "waits for a flag",    "a loop takes a lock"};
  return std::ranges::any_of(kWords, [&](const char* words) { return text.find(words) != text.npos; });
}

/// Nothing for a flag that is off, unless the text alone would be read as setting it.
std::string flag_option(const std::string& name, bool is_set, bool text_implies_it) {
  return is_set || text_implies_it ? ' ' + name + (is_set ? "=1" : "=0") : "";
}

}  // namespace

Note read_note(Scanner& in) {
  static constexpr std::array<std::string_view, 4> kOptions{"count", "incomplete", "lost_waits", "placed"};
  Note note{in.text("the note's text")};
  note.leaves_out_traffic = left_out_traffic_in_first_release(note.text);
  note.leaves_out_waits = left_out_waits_in_older_traces(note.text);
  OptionNames options(in, kOptions);
  for (std::string_view option; !(option = options.next()).empty();) {
    if (option == "count") note.count = in.number("a count", std::numeric_limits<std::uint64_t>::max());
    if (option == "incomplete") note.leaves_out_traffic = in.number("incomplete=", 1) != 0;
    if (option == "lost_waits") note.leaves_out_waits = in.number("lost_waits=", 1) != 0;
    if (option == "placed") note.is_placed = in.number("placed=", 1) != 0;
  }
  return note;
}

std::string note_line(const Note& note) {
  std::string line = "note " + quote(note.text);
  if (note.count != 0) line += " count=" + std::to_string(note.count);
  return line +
         flag_option("incomplete", note.leaves_out_traffic, left_out_traffic_in_first_release(note.text)) +
         flag_option("lost_waits", note.leaves_out_waits, left_out_waits_in_older_traces(note.text)) +
         flag_option("placed", note.is_placed && note.places.empty(), false);
}

}  // namespace smemsim::native
