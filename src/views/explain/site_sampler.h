#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "src/sim/simulate.h"
#include "src/views/explain/access_record.h"

namespace smemsim {

struct SiteSample {
  SiteResult result{};
  AccessRecord access{};  ///< the costliest, and the first of those
};

/// Keeps one access, wavefront by wavefront, of each of the costliest sites. It holds a bounded number of
/// accesses.
class SiteSampler : public Observer {
 public:
  struct Choice {
    std::size_t most_sites = 1;
    std::function<bool(const Site&)> wanted{};  ///< empty for all
    std::optional<unsigned> warp{};             ///< count only this warp of each block
  };

  explicit SiteSampler(Choice choice) : choice_(std::move(choice)) {}

  void begin_kernel(const Kernel& kernel) override;
  void end_kernel(const Kernel& kernel, const Totals& totals) override;
  void on_bank_access(Cycle cycle, const Transit& transit) override;
  void on_complete(const Request& request) override;

  /// The costliest first.
  const std::vector<SiteSample>& samples() const { return samples_; }
  /// The sites that fit the choice, sampled or not.
  std::uint64_t site_count() const { return site_count_; }

 private:
  struct Tally {
    Counts counts{};
    std::optional<bool> wanted{};
  };

  void keep(const Request& request);
  std::vector<SiteId> ranked_candidates() const;
  void drop_cheapest();

  Choice choice_;
  const Kernel* kernel_ = nullptr;
  std::size_t kernel_index_ = 0;
  AccessRecorder recorder_;
  std::vector<Tally> tallies_;
  std::unordered_map<SiteId, AccessRecord> candidates_;
  Counts floor_;  ///< a site below this cannot be among the costliest
  std::vector<SiteSample> samples_;
  std::uint64_t site_count_ = 0;
};

}  // namespace smemsim
