#include "src/sim/collector.h"

#include <algorithm>
#include <utility>

#include "models/isa/operands.h"

namespace smemsim {
namespace {

constexpr std::uint64_t kAccessesBetweenReports = 1 << 16;
constexpr const char* kDataNotGiven =
    "Where the input gives no data, lanes store their threads' indices; equal values would not collide.";

}  // namespace

void Collector::begin(const Kernel& kernel, std::size_t index) {
  places_.begin(kernel);
  index_ = index;
  earlier_accesses_ += std::exchange(totals_, {}).instructions;
  racing_without_data_ = 0;
  by_operation_ = {};
  loop_reads_ = epoch_ = fences_ = warps_ = 0;
  engines_ = {};
  pages_.clear();
  spilled_.clear();
}

void Collector::on_complete(const Request& request) {
  const Instruction& instruction = request.instruction;
  fences_ += std::exchange(epoch_, request.epoch) != request.epoch ? 1 : 0;
  if (instruction.op.is_pass()) [[unlikely]]
    return complete_pass(request);
  if (instruction.site >= room_for_sites()) [[unlikely]]
    return complete_at_new_site(request);
  by_operation_[index_of(instruction.op.kind)] += request.cost.wavefronts;
  SiteTally& site = tally(instruction.site);
  if (site.wavefronts + request.cost.wavefronts > UINT16_MAX || request.cost.retries != 0) [[unlikely]] {
    spill(request);
  } else {
    ++site.instructions;
    site.wavefronts += request.cost.wavefronts;
    site.bank_conflicts += request.cost.bank_conflicts;
    site.store_collisions += request.racing != 0 ? 1 : 0;
  }
  racing_without_data_ |= instruction.has_data ? 0 : request.racing;
  totals_.replays += request.replays;
  totals_.passes += request.cost.passes;
  totals_.work += request.work;
  loop_reads_ += request.cost.loop_reads;
  totals_.bytes += lane_count(instruction.active) * instruction.op.bytes;
  if (++totals_.instructions % kAccessesBetweenReports == 0 || run_.accesses) [[unlikely]]
    record_or_report(request);
}

[[gnu::noinline]] void Collector::complete_pass(const Request& request) {
  const OpKind kind = request.instruction.op.kind;
  if (kind != OpKind::kCachePass) by_operation_[index_of(kind)] += request.cost.wavefronts;
}

[[gnu::noinline]] void Collector::complete_at_new_site(const Request& request) {
  while (room_for_sites() <= request.instruction.site) pages_.push_back(std::make_unique<Page>());
  on_complete(request);
}

[[gnu::noinline]] void Collector::spill(const Request& request) {
  Counts& spilled = spilled_[request.instruction.site];
  spilled += std::exchange(tally(request.instruction.site), {}).widen();
  spilled += {1, request.cost.wavefronts, request.cost.bank_conflicts, request.racing != 0 ? 1U : 0U,
              request.cost.retries};
}

[[gnu::noinline]] void Collector::record_or_report(const Request& request) {
  if (run_.accesses) record_access(request);
  if (totals_.instructions % kAccessesBetweenReports == 0 && options_.on_progress)
    options_.on_progress(earlier_accesses_ + totals_.instructions);
}

void Collector::record_access(const Request& request) {
  const Instruction& instruction = request.instruction;
  AccessResult access{.id = request.id,
                      .kernel = index_,
                      .block = request.issuer.block,
                      .warp = request.issuer.warp,
                      .op = instruction.op,
                      .line = places_.line_of(instruction.site, instruction.line),
                      .wavefronts = request.cost.wavefronts,
                      .bank_conflicts = request.cost.bank_conflicts,
                      .replays = request.replays,
                      .retries = request.cost.retries,
                      .issue_cycle = request.issue_cycle,
                      .complete_cycle = request.complete_cycle};
  if (instruction.op.returns_values()) {
    access.value_lanes = receiving_lanes(instruction);
    access.values.resize(instruction.op.value_words());
    for (std::size_t word = 0; word < access.values.size(); ++word) {
      for (const unsigned lane : Lanes(access.value_lanes))
        access.values[word][lane] = request.result[word][lane];
    }
  }
  run_.accesses->add(access);
}

void Collector::on_warp_end(const WarpId& warp, const WarpTime& time) {
  totals_.cycles = std::max(totals_.cycles, time.end);
  totals_.warp_cycles += time.cycles;
  ++warps_;
  totals_.blocks += warp.warp == 0 ? 1 : 0;
  if (run_.warps) run_.warps->add({index_, warp.block, warp.warp, time});
}

Counts Collector::counts_of(SiteId site) const {
  Counts counts = tally(site).widen();
  if (const auto spill = spilled_.find(site); spill != spilled_.end()) counts += spill->second;
  return counts;
}

KernelOutcome Collector::finish(const Kernel& kernel) {
  KernelOutcome outcome{{kernel.info().name, totals_, kernel.info().launch}};
  outcome.result.listed = kernel.info().listed;
  add_kinds(outcome.result.totals.by_kind);
  // Measured: the profiler also counts a pass for each warp of compiled code, and for each barrier that has
  // accesses behind it. The barrier's cycles include theirs.
  if (kernel.info().code.kind != KernelCode::Kind::kNone && totals_.instructions != 0)
    outcome.result.totals.by_kind[WavefrontKind::kOther] += warps_ + fences_;
  outcome.result.totals.by_kind += engines_.by_kind();
  outcome.result.totals.passes += engines_.passes();
  outcome.result.totals.work += engines_.work();
  outcome.engine_sites = engines_.sites(kernel, index_);
  add_sites(kernel, outcome);
  add_arrays(kernel, outcome);
  outcome.notes = kernel.notes();
  if (racing_without_data_ != 0) outcome.notes.push_back({kDataNotGiven});
  return outcome;
}

void Collector::add_kinds(WavefrontsByKind& by_kind) const {
  for (std::size_t index = 0; index < kOpKinds; ++index)
    by_kind[wavefront_kind(static_cast<OpKind>(index))] += by_operation_[index];
  // The profiler sees the loads of a retry loop as loads.
  by_kind[WavefrontKind::kAtomic] -= loop_reads_;
  by_kind[WavefrontKind::kLoad] += loop_reads_;
}

// Describing a site costs far more than counting it, so only those that are among the costliest so far get
// that.
bool Collector::may_be_listed(const SiteResult& site) {
  if (options_.most_sites == SIZE_MAX) return true;
  if (listed_.size() == options_.most_sites) {
    if (listed_.empty() || !(sort_key(site) < listed_.top())) return false;
    listed_.pop();
  }
  listed_.push(sort_key(site));
  return true;
}

void Collector::add_sites(const Kernel& kernel, KernelOutcome& outcome) {
  Counts all;
  SiteResult site{.kernel = index_};
  for (; site.id < room_for_sites(); ++site.id) {
    site.counts = counts_of(site.id);
    if (site.counts.instructions == 0) continue;
    all += site.counts;
    ++outcome.site_count;
    site.counts = times(site.counts, kernel.info().listed.repeat);
    if (!may_be_listed(site)) continue;
    site.site = kernel.site(site.id);
    run_.sites.add(site);
  }
  static_cast<Counts&>(outcome.result.totals) = all;
}

void Collector::add_arrays(const Kernel& kernel, KernelOutcome& outcome) const {
  if (kernel.info().arrays.empty()) return;
  std::map<std::string, Counts> by_name;
  for (SiteId id = 0; id < room_for_sites(); ++id) {
    if (const Counts counts = counts_of(id); counts.instructions != 0)
      by_name[kernel.site(id).array] += counts;
  }
  for (const SharedArray& array : kernel.info().arrays)
    outcome.arrays.push_back({index_, array, std::exchange(by_name[array.name], {})});
}

}  // namespace smemsim
