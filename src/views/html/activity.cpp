#include "src/views/html/activity.h"

#include <algorithm>
#include <bitset>
#include <utility>

namespace smemsim {
namespace {

constexpr std::size_t kMostStays = 128;

Activity::Stay joined(const Activity::Stay& earlier, const Activity::Stay& later) {
  return {earlier.from, earlier.warps + later.warps, earlier.first, later.last};
}

}  // namespace

Activity::Activity(const Parameters& parameters, CycleWindow window)
    : banks_(parameters.banks),
      map_(parameters.banks),
      asked_(window),
      window_(window),
      table_(2 * banks_.count + parameters.sm.max_warps * kWarpStates) {}

void Activity::end_kernel(const Kernel& /*kernel*/, const Totals& totals) {
  window_.end_kernel(totals.cycles);
  table_.reach(covered().to - covered().from);
}

void Activity::on_warp_state(Cycle cycle, const WarpId& warp, WarpState state) {
  const Spell ended = std::exchange(spells_[warp.slot], {state, cycle});
  if (ended.state != WarpState::kIdle) add(row_of(warp.slot, ended.state), ended.since, cycle);
  slots_used_ = std::max(slots_used_, warp.slot + 1);
}

void Activity::on_warp_end(const WarpId& warp, const WarpTime& time) {
  const CycleWindow shown = window_.in_kernel();
  if (std::max(time.start, shown.from) >= std::min(time.end, shown.to)) return;
  auto& [stays, warps_in_stay] = tenants_[warp.slot];
  const Stay stay{window_.kernel_start() + time.start, 1, warp, warp};
  if (!stays.empty() && stays.back().warps < warps_in_stay) {
    stays.back() = joined(stays.back(), stay);
    return;
  }
  if (stays.size() == kMostStays) {
    for (std::size_t pair = 0; pair < kMostStays / 2; ++pair)
      stays[pair] = joined(stays[2 * pair], stays[2 * pair + 1]);
    stays.resize(kMostStays / 2);
    warps_in_stay *= 2;
  }
  stays.push_back(stay);
}

// A column keeps only a sum for each state, so the issues within it are added as one stretch.
void Activity::on_issue_turns(const WarpId& warp, const IssueTurns& turns) {
  on_warp_state(turns.cycles.from, warp, WarpState::kLostArbitration);
  spells_[warp.slot].since = turns.cycles.to;
  const CycleWindow shown = window_.in_kernel();
  const Cycle end = std::min(turns.cycles.to, shown.to);
  const auto in_table = [&](Cycle cycle) { return window_.kernel_start() + cycle - asked_.from; };
  for (Cycle begin = std::max(turns.cycles.from, shown.from); begin < end;) {
    table_.reach(in_table(end));
    const Cycle stop = std::min(end, begin + column_cycles() - in_table(begin) % column_cycles());
    const Cycle issuing = turns.issuing_before(stop) - turns.issuing_before(begin);
    add(row_of(warp.slot, WarpState::kIssuing), begin, begin + issuing);
    add(row_of(warp.slot, WarpState::kLostArbitration), begin + issuing, stop);
    begin = stop;
  }
}

void Activity::on_bank_access(Cycle cycle, const Transit& transit) {
  for (unsigned group = 0; group < bank_groups(banks_); ++group) {
    for (const unsigned bank : Lanes(transit.command().selected[group]))
      add(row_of(group * kGroupBanks + bank, transit.wavefront->conflict), cycle,
          cycle + transit.command().cycles);
  }
}

void Activity::on_copy_pass(Cycle cycle, const CopyPass& pass) {
  std::bitset<kMaxBanks> used;
  for (unsigned offset = 0; offset < pass.bytes; offset += kWordBytes) {
    const unsigned bank = map_.bank_of(pass.address + offset);
    if (!used[bank]) add(row_of(bank, false), cycle, cycle + 1);
    used.set(bank);
  }
}

void Activity::add(std::size_t row, Cycle begin, Cycle end) {
  begin = std::max(window_.kernel_start() + begin, asked_.from);
  end = std::min(window_.kernel_start() + end, asked_.to);
  if (begin < end) table_.add(row, begin - asked_.from, end - asked_.from);
}

std::string Activity::digits(std::size_t row) const {
  constexpr std::string_view kDigits = "0123456789abcdefghijklmnopqrstuvwxyz";
  const Cycle length = covered().to - covered().from;
  std::string text;
  for (Cycle start = 0; start < length; start += column_cycles()) {
    const Cycle span = std::min(column_cycles(), length - start);
    const Cycle cycles = std::min<Cycle>(table_.at(row, text.size()), span);  // a bank may use both its ports
    const Cycle nearest = (cycles * (kDigits.size() - 1) + span / 2) / span;
    text += kDigits.at(cycles == 0 ? 0 : std::max<Cycle>(nearest, 1));
  }
  return text;
}

}  // namespace smemsim
