#pragma once

#include <map>

#include "src/frontend/common/kernel.h"

namespace smemsim {

/// Tells where a kernel's instructions come from. Describing a site is slow, so it remembers the recent ones.
class SourcePlaces {
 public:
  /// The kernel must last until the last question about it.
  void begin(const Kernel& kernel) {
    kernel_ = &kernel;
    sites_.clear();
  }

  /// Valid until the next question.
  const Site& site(SiteId id) {
    if (const auto known = sites_.find(id); known != sites_.end()) return known->second;
    if (sites_.size() == kMostSites) sites_.clear();
    return sites_.emplace(id, kernel_->site(id)).first->second;
  }
  /// An instruction's line in the file of its site, which may be the source that the input was made from.
  /// 0 where there is none.
  std::uint32_t line_of(SiteId id, std::uint32_t line_in_input) {
    if (line_in_input == 0) return 0;
    const Location& where = site(id).where;
    return where.line != 0 && where.file != kernel_->info().file ? where.line : line_in_input;
  }

 private:
  static constexpr std::size_t kMostSites = 1024;

  const Kernel* kernel_ = nullptr;
  std::map<SiteId, Site> sites_;
};

}  // namespace smemsim
