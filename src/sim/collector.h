#pragma once

#include <array>
#include <map>
#include <memory>
#include <queue>
#include <vector>

#include "src/sim/simulate.h"
#include "src/sim/source_places.h"

namespace smemsim {

/// Gathers what an SM finishes, one kernel after another. Sites, warps and accesses go straight into the
/// lists of `run`.
class Collector final : public ResultSink {
 public:
  Collector(RunResult& run, const SimulationOptions& options) : run_(run), options_(options) {}

  /// `index` is the kernel's position in the run.
  void begin(const Kernel& kernel, std::size_t index);
  void on_complete(const Request& request) override;
  void on_warp_end(const WarpId& warp, const WarpTime& time) override;
  void on_job_end(const Job& job) override { engines_.add(job); }
  KernelOutcome finish(const Kernel& kernel);

 private:
  /// Small, because each line of a long trace may be a site. What would overflow, and any access with
  /// retries, moves to `spilled_`.
  struct SiteTally {
    std::uint16_t instructions = 0;
    std::uint16_t wavefronts = 0;  ///< the largest of the four
    std::uint16_t bank_conflicts = 0;
    std::uint16_t store_collisions = 0;

    Counts widen() const { return {instructions, wavefronts, bank_conflicts, store_collisions}; }
  };

  /// Pages never move, so many sites need no room for a second copy.
  static constexpr std::size_t kPageSites = 512;
  using Page = std::array<SiteTally, kPageSites>;
  std::size_t room_for_sites() const { return pages_.size() * kPageSites; }
  SiteTally& tally(SiteId site) const { return (*pages_[site / kPageSites])[site % kPageSites]; }

  /// What few accesses need is kept out of the way of the others.
  void complete_pass(const Request& request);
  void complete_at_new_site(const Request& request);
  void spill(const Request& request);
  void record_or_report(const Request& request);
  void record_access(const Request& request);
  Counts counts_of(SiteId site) const;
  bool may_be_listed(const SiteResult& site);
  void add_kinds(WavefrontsByKind& by_kind) const;
  void add_sites(const Kernel& kernel, KernelOutcome& outcome);
  void add_arrays(const Kernel& kernel, KernelOutcome& outcome) const;

  RunResult& run_;
  const SimulationOptions& options_;
  std::uint64_t earlier_accesses_ = 0;
  std::priority_queue<Spool::Key> listed_;  ///< the costliest sites so far, with the cheapest of them on top

  // Of the current kernel.
  SourcePlaces places_;
  std::size_t index_ = 0;
  Totals totals_;
  EngineTally engines_;
  std::array<std::uint64_t, kOpKinds> by_operation_{};  ///< wavefronts
  std::uint64_t loop_reads_ = 0;
  std::uint64_t epoch_ = 0;   ///< of the latest request
  std::uint64_t fences_ = 0;  ///< how often that has changed
  std::uint64_t warps_ = 0;
  LaneMask racing_without_data_ = 0;
  std::vector<std::unique_ptr<Page>> pages_;
  std::map<SiteId, Counts> spilled_;
};

}  // namespace smemsim
