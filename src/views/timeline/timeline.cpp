#include "src/views/timeline/timeline.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "src/frontend/common/kernel_name.h"
#include "src/frontend/common/notes.h"
#include "src/sim/access_life.h"
#include "src/sim/seats.h"
#include "src/support/output_file.h"
#include "src/support/text.h"
#include "src/views/report/result_records.h"
#include "src/views/timeline/trace_events.h"

// The tracks and their `args`. docs/waveforms.md explains each; no key may be renamed or removed.

namespace smemsim::timeline {
namespace {

constexpr unsigned kUnitGroup = 1;
constexpr unsigned kEngineGroup = 2;
constexpr unsigned kFirstWarpGroup = 100;
constexpr std::size_t kLongestText = 200;  // each access repeats it

std::string warp_args(const WarpId& warp) {
  return fmt::format(R"("block":{},"warp":{})", warp.block, warp.warp);
}

std::string request_args(const Request& request) {
  return (request.id == kNoAccess ? "" : fmt::format(R"("access_id":{},)", request.id)) +
         warp_args(request.issuer);
}

std::string request_name(const Request& request) {
  return request.id == kNoAccess ? to_string(request.instruction.op) : fmt::format("#{}", request.id);
}

/// The tensor cores read their operands as if by ldmatrix.
std::string transit_name(const Transit& transit) {
  if (transit.command().tag.requester >= kFirstEngine) return "wgmma";
  return request_name(*transit.request) + (transit.wavefront->conflict ? " conflict" : "");
}

std::string wavefront_args(const Wavefront& wavefront) {
  return fmt::format(
      R"("wavefront":{},"phase":{},"action":"{}","lanes":"{:#010x}"{})", wavefront.number + 1,
      wavefront.phase + 1, name_of(wavefront.action), wavefront.granted.lanes(),
      wavefront.failed == 0 ? "" : fmt::format(R"(,"failed_lanes":"{:#010x}")", wavefront.failed));
}

std::string banks_in_use(const BankCommand& command, const BankParameters& banks) {
  std::vector<unsigned> used;
  for (unsigned bank = 0; bank < banks.count; ++bank) {
    if (command.selects(bank)) used.push_back(bank);
  }
  return used.size() == banks.count ? "all" : fmt::to_string(fmt::join(used, " "));
}

/// The operation and its place, as short as a slice's name must be.
std::string site_name(const Operation& op, const Site& site, std::uint32_t line) {
  const std::string_view file = std::string_view(site.where.file).substr(site.where.file.rfind('/') + 1);
  if (line == 0) return to_string(op) + (site.label.empty() ? "" : ' ' + site.label);
  return fmt::format("{} {}:{}", to_string(op), file, line);
}

std::string site_args(const Operation& op, const Site& site, std::uint32_t line) {
  std::string args = fmt::format(R"("op":"{}","file":{},"line":{})", to_string(op),
                                 json_string(site.where.file), line == 0 ? "null" : std::to_string(line));
  for (const auto& [key, text] :
       {std::pair("label", &site.label), {"array", &site.array}, {"source", &site.text}}) {
    if (!text->empty()) args += fmt::format(R"(,"{}":{})", key, json_string(shortened(*text, kLongestText)));
  }
  return args;
}

class Timeline final : public View, private LifeObserver {
 public:
  Timeline(const std::string& path, const Parameters& parameters, CycleWindow shown)
      : LifeObserver(shown), file_(path), parameters_(parameters), events_(file_.stream(), shown) {
    kernels_ = events_.add_track(kUnitGroup, "kernels");
    queues_.push_back({"shared queue"});
    for (unsigned index = 0; index < parameters.warp_scheduler.count; ++index) {
      schedulers_.push_back(events_.add_track(kUnitGroup, fmt::format("scheduler {} issues", index)));
      queues_.push_back({fmt::format("scheduler {} queue", index)});
    }
    crossbar_ = events_.add_track(kUnitGroup, "address crossbar");
    arbiter_ = events_.add_track(kUnitGroup, "write arbiter");
    banks_ = events_.add_track(kUnitGroup, "banks");
    bus_ = events_.add_track(kUnitGroup, "return bus");
  }

  std::vector<Observer*> observers() override { return {this}; }
  void finish(const RunResult& run) override;
  void commit() override { file_.commit(); }

 private:
  struct Spell {
    WarpState state = WarpState::kIdle;
    Cycle since = 0;
  };
  struct Queue {
    std::string name;
    unsigned depth = 0;
    Cycle since = 0;
  };
  struct WarpTracks {
    Track states;
    TrackStack accesses;
    WarpId first_warp;
    bool has_others = false;
  };
  struct EngineTracks {
    Track mbarriers;
    Track write_port;
    Track read_port;
    std::map<OpKind, TrackStack> jobs{};
  };

  void end_kernel(const Kernel& kernel, const Totals& totals) override;
  void on_life(const AccessLife& life) override;
  void on_warp_state(Cycle cycle, const WarpId& warp, WarpState state) override;
  void on_issue(Cycle cycle, unsigned scheduler, const Request& request) override;
  void on_scheduler_queues(Cycle cycle, std::span<const unsigned> depths) override {
    for (std::size_t index = 0; index < depths.size(); ++index)
      set_depth(queues_[1 + index], cycle, depths[index]);
  }
  void on_shared_queue(Cycle cycle, unsigned depth) override { set_depth(queues_.front(), cycle, depth); }
  void on_grant(Cycle cycle, const Transit& transit) override {
    LifeObserver::on_grant(cycle, transit);
    write_pass(crossbar_, from(cycle, 1), transit);
  }
  void on_arbitrate(Cycle cycle, const Transit& transit) override {
    write_pass(arbiter_, from(cycle, 1), transit);
  }
  void on_bank_access(Cycle cycle, const Transit& transit) override;
  void on_copy_pass(Cycle cycle, const CopyPass& pass) override;
  void on_mbarrier(Cycle cycle, const Job& job, const Mbarrier& mbarrier) override;
  void on_job_complete(const Job& job) override;

  /// On the run's time line.
  CycleWindow from(Cycle cycle, Cycle length) const {
    return {on_time_line(cycle), on_time_line(cycle + length)};
  }
  WarpTracks& tracks_of(const WarpId& warp);
  EngineTracks& engines();
  void set_depth(Queue& queue, Cycle cycle, unsigned depth);
  void write_pass(Track track, CycleWindow cycles, const Transit& transit);
  void write_stages(Track track, const AccessLife& life);

  OutputFile file_;
  const Parameters& parameters_;
  TraceEvents events_;
  Track kernels_, crossbar_, arbiter_, banks_, bus_;
  std::vector<Track> schedulers_;
  std::vector<Queue> queues_;  ///< the shared one, then each scheduler's
  std::array<Spell, kMaxWarps> spells_{};
  std::map<unsigned, WarpTracks> warps_;  ///< by warp slot, so that no grid is too large for a viewer
  std::optional<EngineTracks> engines_;
};

Timeline::WarpTracks& Timeline::tracks_of(const WarpId& warp) {
  const unsigned group = kFirstWarpGroup + warp.slot;
  if (!warps_.contains(warp.slot))
    warps_.insert({warp.slot, {events_.add_track(group, "warp state"), {group, "warp accesses"}, warp}});
  WarpTracks& tracks = warps_.at(warp.slot);
  tracks.has_others |= warp.warp != tracks.first_warp.warp || warp.block != tracks.first_warp.block;
  return tracks;
}

Timeline::EngineTracks& Timeline::engines() {
  if (!engines_) {
    events_.name_group(kEngineGroup, "Engines");
    engines_ = EngineTracks{events_.add_track(kEngineGroup, "mbarriers"),
                            events_.add_track(kEngineGroup, "copy writes"),
                            events_.add_track(kEngineGroup, "copy reads")};
  }
  return *engines_;
}

void Timeline::end_kernel(const Kernel& kernel, const Totals& totals) {
  const KernelInfo& info = kernel.info();
  const std::string name = info.listed.name.empty() ? short_kernel_name(info.name) : info.listed.name;
  const std::uint64_t repeat = info.listed.repeat;
  events_.slice(kernels_, from(0, totals.cycles),
                fmt::format("kernel {}{}{}{}", kernel_index() + 1, name.empty() ? "" : ": ", name,
                            repeat == 1 ? "" : fmt::format(", one of {} repeats", repeat)),
                json_members({{"kernel", std::uint64_t{kernel_index() + 1}},
                              {"demangled_name", demangled_kernel_name(info.name)},
                              {"launch", info.launch ? Cell{*info.launch} : Cell{}},
                              {"repeat", repeat},
                              {"cycles", totals.cycles},
                              {"wavefronts", totals.wavefronts},
                              {"bank_conflicts", totals.bank_conflicts}}));
  LifeObserver::end_kernel(kernel, totals);
}

void Timeline::on_life(const AccessLife& life) {
  const Track track = tracks_of(life.issuer).accesses.place(events_, {life.issue, life.complete});
  const Site& site = places().site(life.site);
  const bool is_cut =
      !events_.shows({life.issue, life.issue + 1}) || !events_.shows({life.complete - 1, life.complete});
  events_.slice(
      track, {life.issue, life.complete},
      fmt::format("#{} {}{}", life.id, site_name(life.op, site, life.line), is_cut ? " (cut)" : ""),
      fmt::format(R"("access_id":{},"kernel":{},{},{},"wavefronts":{},"bank_conflicts":{},"replays":{},)"
                  R"("retries":{},"issue_cycle":{},"complete_cycle":{})",
                  life.id, life.kernel + 1, warp_args(life.issuer), site_args(life.op, site, life.line),
                  life.cost.wavefronts, life.cost.bank_conflicts, life.replays.size(), life.cost.retries,
                  life.issue - life.kernel_start, life.complete - life.kernel_start));
  write_stages(track, life);
  events_.slice(bus_, life.on_bus, fmt::format("#{}", life.id),
                fmt::format(R"("access_id":{},{})", life.id, warp_args(life.issuer)));
}

void Timeline::write_stages(Track track, const AccessLife& life) {
  const std::string id = fmt::format(R"("access_id":{})", life.id);
  events_.slice(track, life.queued(), "queued", id);
  events_.slice(track, life.in_service(), "in service", id);
  auto replay = life.replays.begin();
  for (const auto& [grant, in_banks, wavefront] : life.passes) {
    if (replay != life.replays.end() && *replay < grant)
      events_.slice(track, {*replay++, grant}, "replay", id);
    events_.slice(track, {grant, grant + 1},
                  fmt::format("{} {}", wavefront.conflict ? "conflict pass" : "pass", wavefront.number + 1),
                  id + ',' + wavefront_args(wavefront));
  }
  events_.slice(track, life.returning(), "returning", id);
}

// Warps that take turns through long gaps would change state in every cycle, so those two states are one.
void Timeline::on_warp_state(Cycle cycle, const WarpId& warp, WarpState state) {
  if (state == WarpState::kLostArbitration) state = WarpState::kIssuing;
  if (state == spells_[warp.slot].state) return;
  const Spell ended = std::exchange(spells_[warp.slot], {state, on_time_line(cycle)});
  const CycleWindow cycles{ended.since, on_time_line(cycle)};
  if (ended.state == WarpState::kIdle || !events_.shows(cycles)) return;
  events_.slice(tracks_of(warp).states, cycles,
                ended.state == WarpState::kIssuing ? "issuing or ready" : name_of(ended.state),
                warp_args(warp));
}

void Timeline::on_issue(Cycle cycle, unsigned scheduler, const Request& request) {
  LifeObserver::on_issue(cycle, scheduler, request);
  const CycleWindow cycles = from(cycle, parameters_.warp_scheduler.issue_cycles);
  if (!events_.shows(cycles)) return;
  events_.slice(schedulers_[scheduler], cycles,
                request_name(request) + (request.replays != 0 ? " replay" : ""), request_args(request));
}

void Timeline::set_depth(Queue& queue, Cycle cycle, unsigned depth) {
  if (depth == queue.depth) return;
  const Cycle since = std::exchange(queue.since, on_time_line(cycle));
  events_.counter(kUnitGroup, {since, queue.since}, queue.name, std::exchange(queue.depth, depth));
}

void Timeline::write_pass(Track track, CycleWindow cycles, const Transit& transit) {
  if (!events_.shows(cycles)) return;
  events_.slice(track, cycles, transit_name(transit),
                request_args(*transit.request) + ',' + wavefront_args(*transit.wavefront));
}

void Timeline::on_bank_access(Cycle cycle, const Transit& transit) {
  LifeObserver::on_bank_access(cycle, transit);
  const CycleWindow cycles = from(cycle, transit.command().cycles);
  if (!events_.shows(cycles)) return;
  events_.slice(banks_, cycles, transit_name(transit),
                fmt::format(R"({},"banks":"{}")", request_args(*transit.request),
                            banks_in_use(transit.command(), parameters_.banks)));
}

void Timeline::on_copy_pass(Cycle cycle, const CopyPass& pass) {
  if (!events_.shows(from(cycle, 1))) return;
  events_.slice(
      pass.writes ? engines().write_port : engines().read_port, from(cycle, 1),
      pass.writes ? "bulk load" : "bulk store",
      fmt::format(R"({},"address":{},"bytes":{})", warp_args(pass.issuer), pass.address, pass.bytes));
}

void Timeline::on_mbarrier(Cycle cycle, const Job& job, const Mbarrier& mbarrier) {
  if (!events_.shows(from(cycle, 1))) return;
  events_.instant(engines().mbarriers, on_time_line(cycle), to_string(job.instruction.op),
                  fmt::format(R"({},"address":{},"phases":{},"missing_arrivals":{},"missing_bytes":{})",
                              warp_args(job.issuer), job.command.mbarrier, mbarrier.phases(),
                              mbarrier.missing_arrivals(), mbarrier.missing_bytes()));
}

// A wait shows as the state of its warp.
void Timeline::on_job_complete(const Job& job) {
  const CycleWindow cycles = from(job.issue_cycle, job.complete_cycle - job.issue_cycle);
  const bool is_wait = !is_bulk_copy(job.kind()) && job.kind() != OpKind::kWgmma;
  if (is_wait || !events_.shows(cycles)) return;
  const Operation& op = job.instruction.op;
  const std::uint32_t line = places().line_of(job.instruction.site, job.instruction.line);
  const Site& site = places().site(job.instruction.site);
  TrackStack& tracks = engines().jobs.try_emplace(job.kind(), kEngineGroup, to_string(op)).first->second;
  events_.slice(
      tracks.place(events_, cycles), cycles, site_name(op, site, line),
      fmt::format(R"({},{},"bytes":{},"wavefronts":{},"bank_conflicts":{})", warp_args(job.issuer),
                  site_args(op, site, line), job.bytes(), job.cost.wavefronts, job.cost.bank_conflicts));
}

void Timeline::finish(const RunResult& run) {
  for (const Queue& queue : queues_) {
    if (queue.since != 0)
      events_.counter(kUnitGroup, {queue.since, window().covered().to}, queue.name, queue.depth);
  }
  for (const auto& [slot, tracks] : warps_) {
    events_.name_group(kFirstWarpGroup + slot, tracks.has_others
                                                   ? fmt::format("Warps (in slot {})", slot)
                                                   : fmt::format("Warp {} (block {})", tracks.first_warp.warp,
                                                                 tracks.first_warp.block));
  }
  // Viewers hide `otherData`, so what must not be missed is in a name too.
  const std::vector<std::string> changes = run.changes.sentences();
  events_.name_group(
      kUnitGroup, fmt::format("{}SM of {}{} (1 us is a cycle){}{}", run.is_complete() ? "" : "INCOMPLETE: ",
                              run.changes.settings.empty() ? "" : "changed ", run.arch,
                              changes.empty() ? "" : ". ", fmt::join(changes, " ")));
  std::vector<std::string> notes;
  notes.reserve(run.notes.size());
  for (const Note& note : run.notes) notes.push_back(json_string(text_of(note)));
  events_.finish(fmt::format(R"({}, "changes": {}, "notes": {})",
                             json_members({{"arch", run.arch}, {"complete", run.is_complete()}}),
                             json_object(run.changes), json_list(notes)));
  // A full disk must show before any file is put in place.
  file_.stream().flush();
}

}  // namespace
}  // namespace smemsim::timeline

namespace smemsim {

std::unique_ptr<View> make_timeline(const std::string& path, const Parameters& parameters,
                                    CycleWindow window) {
  return std::make_unique<timeline::Timeline>(path, parameters, window);
}

}  // namespace smemsim
