#pragma once

#include <memory>
#include <string>
#include <vector>

#include "src/advise/choices.h"
#include "src/advise/edit/editor.h"

namespace smemsim::advise {

/// An edit that has not been tried yet.
struct Proposal {
  std::shared_ptr<const Profile> profile;  ///< that the layout's regions are of
  Choice choice;                           ///< as the moved addresses promise it
  SourceEdit edit;
  bool is_spare = false;  ///< worth a try only if the others leave something to gain
};

struct Proposals {
  std::vector<Proposal> all{};  ///< the likeliest first, and the spares last
  /// Why regions that a layout would help have no edit, each as a sentence.
  std::vector<std::string> obstacles{};
};

/// `joined` has the accesses that ran, and `written` those of the source, before the assembler joins any. A
/// layout that suits only those makes the assembler part its vectors again. It may be null.
Proposals propose_edits(const Parameters& chip, const Profile& joined, const Profile* written);

}  // namespace smemsim::advise
