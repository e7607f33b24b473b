#include "src/frontend/common/notes.h"

#include <algorithm>

#include "src/support/text.h"

namespace smemsim {

void merge_notes(std::vector<Note>& notes, const std::vector<Note>& more) {
  for (const Note& note : more) {
    const auto same = std::ranges::find(notes, note.text, &Note::text);
    if (same == notes.end()) {
      notes.push_back(note);
    } else {
      same->count += note.count;
      same->leaves_out_traffic |= note.leaves_out_traffic;
      same->leaves_out_waits |= note.leaves_out_waits;
      same->is_placed &= note.is_placed;
      for (const Address place : note.places) {
        if (std::ranges::count(same->places, place) == 0) same->places.push_back(place);
      }
    }
  }
}

bool are_complete(const std::vector<Note>& notes) {
  return std::ranges::none_of(notes, &Note::leaves_out_traffic);
}

std::string text_of(const Note& note) {
  return note.count == 0 ? note.text : note.text + " (" + counted(note.count, "time") + ')';
}

}  // namespace smemsim
