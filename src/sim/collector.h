#pragma once

#include <array>
#include <memory>
#include <vector>

#include "src/sim/simulate.h"

namespace smemsim {

/// Adds what an SM finishes of one kernel to a run's result.
class Collector final : public ResultSink {
 public:
  Collector(RunResult& run, const SimulationOptions& options) : run_(run), options_(options) {}

  void on_complete(const Request& request) override;
  void on_warp_end(const WarpId& warp, const WarpTime& time) override;

  /// Call once, when the kernel has ended.
  const Totals& finish(const Kernel& kernel);

 private:
  /// Small, because each line of a long trace may be a site. What overflows moves to `spilled_`.
  struct SiteTally {
    std::uint32_t instructions = 0;
    std::uint32_t wavefronts = 0;
    std::uint32_t bank_conflicts = 0;
    std::uint32_t store_collisions = 0;

    Counts widen() const { return {instructions, wavefronts, bank_conflicts, store_collisions}; }
  };

  /// Pages never move, so many sites need no room for a second copy.
  static constexpr std::size_t kPageSites = 256;
  using Page = std::array<SiteTally, kPageSites>;
  std::size_t room_for_sites() const { return pages_.size() * kPageSites; }
  SiteTally& tally(SiteId site) const { return (*pages_[site / kPageSites])[site % kPageSites]; }

  /// What few accesses need is kept out of the way of the others.
  void complete_at_new_site(const Request& request);
  void spill_record_or_report(const Request& request);
  void record_access(const Request& request);
  Counts counts_of(SiteId site) const;
  void add_sites(const Kernel& kernel);
  void add_arrays(const Kernel& kernel);

  RunResult& run_;
  const SimulationOptions& options_;
  Totals totals_;
  LaneMask racing_without_data_ = 0;
  std::vector<std::unique_ptr<Page>> pages_;
  std::map<SiteId, Counts> spilled_;
};

}  // namespace smemsim
