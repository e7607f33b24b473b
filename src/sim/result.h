#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/isa/wavefront_kind.h"
#include "models/scheduler/warp_time.h"
#include "src/config/changes.h"
#include "src/config/prices.h"
#include "src/frontend/common/kernel.h"
#include "src/sim/engine_sites.h"
#include "src/sim/estimate.h"
#include "src/sim/sorted_list.h"

namespace smemsim {

struct Counts {
  std::uint64_t instructions = 0;
  std::uint64_t wavefronts = 0;
  std::uint64_t bank_conflicts = 0;
  std::uint64_t store_collisions = 0;  ///< stores in which lanes wrote different values to one address
  std::uint64_t retries = 0;           ///< the turns of atomics' retry loops after the first of each

  Counts& operator+=(const Counts& other);
  bool operator==(const Counts&) const = default;
};

/// Orders by conflicts, then by wavefronts.
bool costlier(const Counts& left, const Counts& right);

struct Totals : Counts {
  Cycle cycles = 0;
  std::uint64_t replays = 0;
  std::uint64_t bytes = 0;  ///< that the lanes asked for; a broadcast counts once for each lane
  std::uint64_t blocks = 0;
  StateCycles warp_cycles{};  ///< summed over all warps
  WavefrontsByKind by_kind{};
  /// That the accesses took through the banks: their wavefronts, except where a copy is counted otherwise.
  std::uint64_t passes = 0;
  BankWorkSum work{};  ///< of the accesses and the engines

  Totals& operator+=(const Totals& other);
  bool operator==(const Totals&) const = default;
};

/// What `repeat` launches add up to, if `once` is the count of one.
template <class Sum>
Sum times(Sum once, std::uint64_t repeat) {
  Sum sum{};
  for (; repeat != 0; repeat /= 2, once += Sum(once)) {
    if (repeat % 2 != 0) sum += once;
  }
  return sum;
}

/// Of one launch. The run's totals, sites and arrays count it as often as it is repeated.
struct KernelResult {
  std::string name;
  Totals totals{};
  std::optional<std::uint64_t> launch{};  ///< its number in a recording, by which `--kernel` picks it
  bool is_complete = true;                ///< none of its notes leaves out traffic
  KernelCode code{};
  std::optional<Estimate> estimate{};  ///< added to a finished run, as is the run's own
  ListedLaunch listed{};
};

struct SiteResult {
  std::size_t kernel = 0;  ///< index into RunResult::kernels
  SiteId id = 0;
  Site site{};
  Counts counts{};
};

struct ArrayResult {
  std::size_t kernel = 0;
  SharedArray array{};
  Counts counts{};
};

struct WarpResult {
  std::size_t kernel = 0;
  std::uint64_t block = 0;
  unsigned warp = 0;
  WarpTime time{};

  bool operator==(const WarpResult&) const = default;
};

struct AccessResult {
  std::uint64_t id = 0;  ///< see AccessId; the numbers go on through all kernels of a run
  std::size_t kernel = 0;
  std::uint64_t block = 0;
  unsigned warp = 0;
  Operation op{};
  std::uint32_t line = 0;
  std::uint32_t wavefronts = 0;
  std::uint32_t bank_conflicts = 0;
  std::uint32_t replays = 0;
  std::uint32_t retries = 0;
  Cycle issue_cycle = 0;
  Cycle complete_cycle = 0;
  LaneMask value_lanes = 0;
  std::vector<PerLane<Word>>
      values{};  ///< `values[word][lane]`, for loads and atomics; 0 outside `value_lanes`

  bool operator==(const AccessResult&) const = default;
};

// For SortedList: sites go costliest first, and the others by kernel, block and warp.
Spool::Key sort_key(const SiteResult& site);
inline Spool::Key sort_key(const WarpResult& warp) { return {warp.kernel, warp.block, warp.warp}; }
inline Spool::Key sort_key(const AccessResult& access) { return {access.kernel, access.block, access.warp}; }

inline auto members_of(SiteResult& site) { return std::tie(site.kernel, site.id, site.site, site.counts); }
inline auto members_of(AccessResult& access) {
  return std::tie(access.id, access.kernel, access.block, access.warp, access.op, access.line,
                  access.wavefronts, access.bank_conflicts, access.replays, access.retries,
                  access.issue_cycle, access.complete_cycle, access.value_lanes, access.values);
}

/// What one kernel adds to a run, apart from the entries of the sorted lists.
struct KernelOutcome {
  KernelResult result{};
  std::uint64_t site_count = 0;
  std::vector<ArrayResult> arrays{};
  std::vector<Note> notes{};
  std::vector<EngineSiteResult> engine_sites{};
};

/// Kernels run one after another, each on an empty SM and from cycle 0; their cycles add up.
struct RunResult {
  std::string arch;
  Changes changes{};  ///< whoever opened the input adds its definitions
  double peak_bytes_per_cycle = 0;
  unsigned bank_cycle_time = 1;
  Prices prices{};
  Totals totals{};
  /// The same run with every phase taking one pass, if the caller has simulated that too.
  std::optional<Cycle> conflict_free_cycles{};
  /// All launches on the whole chip, one after another, and the board that they were estimated for.
  std::optional<Estimate> estimate{};
  std::string board{};
  std::vector<Note> estimate_notes{};  ///< those of `notes` that say what the estimate assumes or leaves out

  std::vector<KernelResult> kernels{};
  SortedList<SiteResult> sites{};
  std::uint64_t site_count = 0;  ///< including those that `sites` leaves out
  std::vector<ArrayResult> arrays{};
  std::vector<EngineSiteResult> engine_sites{};  ///< costliest first, up to kMostEngineSites
  std::vector<Note> notes{};
  /// If asked for. Each warp's accesses are in program order.
  std::optional<SortedList<WarpResult>> warps{};
  std::optional<SortedList<AccessResult>> accesses{};

  /// Call in the order of the kernels.
  void add(KernelOutcome kernel);

  /// False if the input has shared-memory traffic that was not simulated. The notes say which.
  bool is_complete() const;
  /// With their repeats.
  std::uint64_t launches() const;
  std::uint64_t estimated_launches() const;
  double bytes_per_cycle() const;
  double energy_pj() const { return prices.energy_pj(totals.work); }
  /// The share of cycles in which the banks were busy.
  double bank_utilization() const;
};

}  // namespace smemsim
