#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/chip/cycle.h"
#include "src/advise/finalist.h"
#include "src/advise/layout.h"
#include "src/sim/estimate.h"

namespace smemsim::advise {

struct Edit;

/// That are shown for one kernel.
inline constexpr std::size_t kMostChoices = 3;

/// One way to run a kernel, and what it costs.
struct Choice {
  Layout layout{};
  /// The value of `banks.interleave_bytes`, if the choice needs the other bank mode.
  std::optional<unsigned> bank_mode{};
  std::uint64_t wavefronts = 0;
  std::uint64_t bank_conflicts = 0;
  std::uint32_t shared_bytes = 0;
  unsigned resident_blocks = 0;
  Cycle cycles = 0;                    ///< of the kernel's excerpt, once it has been simulated
  std::optional<Estimate> estimate{};  ///< of the kernel's first launch
  bool is_compiled = false;            ///< its figures are those of changed code, and not of moved addresses
  std::shared_ptr<const Edit> edit{};  ///< null for a snippet
};

/// A region with the best allowed map of each family that helps, the best first. The last changes nothing.
struct PlannedRegion {
  std::shared_ptr<const Region> region;
  std::vector<Finalist> finalists;
};

/// Searches a kernel's regions, then puts their maps together. The chip and the profile must outlive it.
class Planner {
 public:
  Planner(const Parameters& chip, const Profile& profile, Cuts cuts = Cuts::kUsesAndTiles);

  const std::vector<PlannedRegion>& regions() const { return regions_; }
  /// The best allowed change of one pitch in a region, if any beats doing nothing. Of equals, the shortest.
  std::optional<Finalist> best_pitch(std::size_t region, std::uint32_t row_bytes,
                                     bool may_shrink = true) const;
  /// Takes one map for each region. Nothing if they do not fit the limits on shared memory.
  std::optional<Choice> choice_of(const std::vector<AddressMap>& maps) const;
  /// The best of any family, by padding alone, by swizzles alone and without padding.
  std::vector<Choice> choices() const;

 private:
  std::vector<PlacedRegion> under(const std::vector<AddressMap>& maps) const;
  std::uint32_t spare_bytes_for(const Region& region) const;
  bool fits(const Layout& layout) const;
  std::vector<AddressMap> best_within(const std::vector<Family>& families) const;

  const Parameters& chip_;
  const Profile& profile_;
  std::uint32_t spare_bytes_;
  Address static_end_ = 0;
  std::uint32_t spare_static_bytes_ = 0;
  std::vector<PlannedRegion> regions_;
};

/// The kernel as it is.
Choice current_choice(const Parameters& chip, const Profile& profile);

/// The best few choices with fewer wavefronts than `current`, the best first. If a layout helps without a
/// change of bank mode, the best such is among them.
std::vector<Choice> best_choices(const Parameters& chip, const Profile& profile, const Choice& current);

}  // namespace smemsim::advise
