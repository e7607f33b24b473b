#include "src/views/explain/site_sampler.h"

#include <algorithm>

namespace smemsim {
namespace {

/// Only a kernel with more sites than this can lose a site's costliest access, and then shows a later one.
constexpr std::size_t kSpareCandidates = 8192;

Counts counts_of(const AccessCost& cost, LaneMask racing) {
  return {1, cost.wavefronts, cost.bank_conflicts, racing != 0 ? 1U : 0U, cost.retries};
}

}  // namespace

void SiteSampler::begin_kernel(const Kernel& kernel) {
  kernel_ = &kernel;
  recorder_.clear();
  tallies_.clear();
  candidates_.clear();
  floor_ = {};
}

void SiteSampler::on_bank_access(Cycle /*cycle*/, const Transit& transit) { recorder_.add(transit); }

void SiteSampler::on_complete(const Request& request) {
  if (!request.instruction.op.is_access()) return;
  if (choice_.warp && request.issuer.warp != *choice_.warp) return;
  const SiteId site = request.instruction.site;
  if (site >= tallies_.size()) tallies_.resize(std::size_t{site} + 1);
  Tally& tally = tallies_[site];
  if (!tally.wanted) tally.wanted = !choice_.wanted || choice_.wanted(kernel_->site(site));
  if (!*tally.wanted) return;

  if (tally.counts.instructions == 0) ++site_count_;
  const Counts counts = counts_of(request.cost, request.racing);
  tally.counts += counts;
  const auto kept = candidates_.find(site);
  if (kept == candidates_.end() ? costlier(tally.counts, floor_)
                                : costlier(counts, counts_of(kept->second.cost, kept->second.racing))) {
    keep(request);
  }
}

void SiteSampler::keep(const Request& request) {
  candidates_[request.instruction.site] = recorder_.record_of(request);
  if (candidates_.size() > choice_.most_sites + kSpareCandidates) drop_cheapest();
}

std::vector<SiteId> SiteSampler::ranked_candidates() const {
  std::vector<SiteId> sites;
  sites.reserve(candidates_.size());
  for (const auto& candidate : candidates_) sites.push_back(candidate.first);
  std::sort(sites.begin(), sites.end());
  std::stable_sort(sites.begin(), sites.end(), [&](SiteId left, SiteId right) {
    return costlier(tallies_[left].counts, tallies_[right].counts);
  });
  return sites;
}

// A site's count only grows, so a dropped site that ends among the costliest comes back at a later access.
void SiteSampler::drop_cheapest() {
  const std::vector<SiteId> sites = ranked_candidates();
  floor_ = tallies_[sites[choice_.most_sites - 1]].counts;
  for (std::size_t rank = choice_.most_sites; rank < sites.size(); ++rank) candidates_.erase(sites[rank]);
}

void SiteSampler::end_kernel(const Kernel& kernel, const Totals& /*totals*/) {
  std::vector<SiteId> sites = ranked_candidates();
  sites.resize(std::min(sites.size(), choice_.most_sites));
  for (const SiteId site : sites) {
    samples_.push_back(
        {{kernel_index_, site, kernel.site(site), times(tallies_[site].counts, kernel.info().listed.repeat)},
         std::move(candidates_[site])});
  }
  std::stable_sort(samples_.begin(), samples_.end(), [](const SiteSample& left, const SiteSample& right) {
    return costlier(left.result.counts, right.result.counts);
  });
  samples_.resize(std::min(samples_.size(), choice_.most_sites));
  ++kernel_index_;
}

}  // namespace smemsim
