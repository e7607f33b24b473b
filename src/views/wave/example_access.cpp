#include "src/views/wave/example_access.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "src/support/text.h"
#include "src/views/wave/pipeline_signals.h"

namespace smemsim::wave {
namespace {

constexpr std::size_t kLanesInView = 3;
constexpr std::size_t kLongestCaption = 26;
constexpr std::size_t kChangesInView = 3;

/// GTKWave does not show the comment in the VCD, which has all changes.
std::vector<std::string> captions_of(const RunResult& run) {
  std::vector<std::string> captions;
  captions.reserve(run.changes.settings.size() + run.changes.definitions.size());
  for (const Changes::Setting& setting : run.changes.settings)
    captions.push_back(setting.key + '=' + setting.value);
  for (const auto& [name, value] : run.changes.definitions)
    captions.push_back(fmt::format("-D {}={}", name, value));
  if (const std::size_t count = captions.size(); count > kChangesInView) {
    captions.resize(kChangesInView - 1);
    captions.push_back(fmt::format("and {} more changes", count - captions.size()));
  }
  captions.insert(captions.begin(), (run.is_complete() ? "" : "INCOMPLETE on ") + run.arch);
  for (std::string& caption : captions) caption = shortened(caption, kLongestCaption);
  return captions;
}

/// For each bank that a wavefront uses, the lowest lane that it serves there.
std::map<unsigned, unsigned> first_lanes_by_bank(const Wavefront& wavefront, const LaneWires& wires) {
  std::map<unsigned, unsigned> lanes;
  for (const unsigned lane : Lanes(wavefront.granted.lanes())) {
    for (unsigned word = 0; word < kMaxLaneWords; ++word) {
      if (has_lane(wavefront.granted[word], lane)) lanes.try_emplace(bank_of_wire(wires[word][lane]), lane);
    }
  }
  return lanes;
}

/// The signals that the access drives, in the order in which it does.
std::vector<FirstScreen::Group> groups_for(const AccessLife& life, const LaneWires& wires, unsigned bank) {
  std::vector<FirstScreen::Group> groups;
  const auto add = [&](const std::string& prefix, std::initializer_list<const char*> names) {
    for (const char* const name : names) groups.back().signals.push_back(prefix + name);
  };
  const auto some_pass = [&](bool (*does)(BankAction)) {
    return std::ranges::any_of(life.passes, [&](const auto& pass) { return does(pass.wavefront.action); });
  };
  groups.push_back({"warp_scheduler", {}});
  add(fmt::format("warp_scheduler.scheduler{}_", life.scheduler), {"access_id"});
  add(fmt::format("warp_scheduler.slot{}_", life.issuer.slot), {"state"});

  groups.push_back({"address_crossbar", {}});
  add(fmt::format("address_crossbar.service_slot{}_", life.service_slot), {"access_id", "turn"});
  add("address_crossbar.", {"access_id", "wavefront", "conflict", "granted"});
  LaneMask shown = 0;
  for (const AccessLife::Pass& pass : life.passes) {
    const std::map<unsigned, unsigned> lanes = first_lanes_by_bank(pass.wavefront, wires);
    if (lanes.contains(bank) && lane_count(shown) < kLanesInView) shown |= lane_bit(lanes.at(bank));
  }
  for (const unsigned lane : Lanes(shown)) add(fmt::format("address_crossbar.lane{}_", lane), {"address"});

  if (some_pass(writes)) groups.push_back({"write_arbiter", {"write_arbiter.access_id"}});
  groups.push_back({"banks", {}});
  add(fmt::format("banks.bank{}_", bank),
      {"access_id", "row", "lanes", some_pass(writes) ? "write_data" : "read_data"});

  groups.push_back({"return", {}});
  add("address_crossbar.", {"return_bus_access_id"});
  for (unsigned index = 0; index < kNamedCompletions; ++index)
    add(fmt::format("address_crossbar.completion{}_", index), {"access_id"});
  return groups;
}

}  // namespace

void ExampleAccess::on_complete(const Request& request) {
  completing_ = &request;
  LifeObserver::on_complete(request);
}

void ExampleAccess::on_life(const AccessLife& life) {
  const CycleWindow shown = window().in_kernel();
  if (completing_->issue_cycle < shown.from || completing_->complete_cycle >= shown.to) return;
  const auto rank = [](const AccessLife& one) {
    return std::pair(one.cost.bank_conflicts == 0, one.complete - one.issue);
  };
  if (best_ && rank(*best_) <= rank(life)) return;
  best_ = life;
  wires_ = completing_->wires;
}

FirstScreen ExampleAccess::screen(const RunResult& run) const {
  FirstScreen screen{window().covered(), captions_of(run)};
  if (!best_) return screen;
  const AccessLife& life = *best_;
  auto pass = std::ranges::find_if(life.passes, [](const auto& one) { return one.wavefront.conflict; });
  if (pass == life.passes.end()) pass = life.passes.begin();
  const std::map<unsigned, unsigned> lanes = first_lanes_by_bank(pass->wavefront, wires_);
  screen.captions.push_back(
      fmt::format("access {}, {}", life.id, counted(life.cost.bank_conflicts, "conflict")));
  screen.captions.push_back(
      fmt::format("{}, warp {}, line {}", to_string(life.op), life.issuer.warp, life.line));
  screen.groups = groups_for(life, wires_, lanes.empty() ? 0 : lanes.begin()->first);
  screen.access = {life.issue, life.complete};
  screen.cursor = pass->grant;
  return screen;
}

}  // namespace smemsim::wave
