#include "src/views/wave/waveform.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "src/sim/run_window.h"
#include "src/support/output_file.h"
#include "src/views/wave/example_access.h"
#include "src/views/wave/gtkw.h"
#include "src/views/wave/kernel_dump.h"
#include "src/views/wave/pipeline_signals.h"
#include "src/views/wave/vcd_joiner.h"

namespace smemsim::wave {
namespace {

/// The most cycles from an event until the last signal that it drives has come to rest.
Cycle longest_hold(const Parameters& parameters) {
  const CrossbarParameters& crossbar = parameters.crossbar;
  const Operation widest = Operation::plain(OpKind::kLoad, kMaxLaneWords * kWordBytes);
  PerLane<Address> unmerged{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) unmerged[lane] = lane * widest.bytes;
  const Cycle on_bus =
      cycles_on_return_bus(crossbar, widest, PhasePlanner(parameters).plan(widest, unmerged, kAllLanes));
  return std::max<Cycle>({parameters.warp_scheduler.issue_cycles,
                          pass_cycles(parameters.banks, crossbar, kWarpSize * kMaxLaneWords),
                          crossbar.load_latency + most_results_under_way(crossbar) * on_bus});
}

class Waveform final : public View, private Observer {
 public:
  Waveform(const std::string& path, const Parameters& parameters, const Changes& changes, CycleWindow window)
      : vcd_(path),
        window_(window),
        signals_(parameters),
        joiner_(vcd_.stream(), signals_.bundles(),
                fmt::format("Chip: {}. {}", parameters.name, fmt::join(changes.sentences(), " "))),
        example_(window),
        longest_hold_(longest_hold(parameters)) {
    // Nothing belongs beside a pipe or a device.
    if (!vcd_.path().is_stream())
      gtkw_.emplace(std::filesystem::path(path).replace_extension(".gtkw").string());
  }

  std::vector<Observer*> observers() override { return {this, &example_}; }
  /// It starts early, to catch what is still under way in the window's first cycle.
  std::optional<CycleWindow> lock_step() const override { return with_lead_in(window_.in_kernel()); }

  void begin_kernel(const Kernel& /*kernel*/) override {
    const CycleWindow window = window_.in_kernel();
    heard_ = with_lead_in(window);
    signals_.begin_kernel(++kernels_);
    if (window.to != 0) dump_ = std::make_unique<KernelDump>("waveform", signals_, window);
  }
  void end_kernel(const Kernel& /*kernel*/, const Totals& totals) override {
    const CycleWindow window = window_.in_kernel();
    // Even a run without a cycle gets its declarations.
    if (dump_ && (window.from < totals.cycles || (window.from == 0 && joiner_.empty()))) {
      joiner_.append(dump_->finish(), window_.kernel_start(),
                     {window.from, std::min(window.to, totals.cycles)});
    }
    dump_.reset();
    window_.end_kernel(totals.cycles);
  }
  void abandon_kernel() override { dump_.reset(); }

  void on_issue(Cycle cycle, unsigned scheduler, const Request& request) override {
    if (hear(cycle)) signals_.show_issue(cycle, scheduler, request);
  }
  void on_warp_state(Cycle /*cycle*/, const WarpId& warp, WarpState state) override {
    signals_.show_warp(warp, state);
  }
  void on_scheduler_queues(Cycle /*cycle*/, std::span<const unsigned> depths) override {
    signals_.show_scheduler_queues(depths);
  }
  void on_shared_queue(Cycle /*cycle*/, unsigned depth) override { signals_.show_shared_queue(depth); }
  void on_service_turn(Cycle cycle, std::span<const ServiceSlot> slots, unsigned turn) override {
    if (heard_.contains(cycle)) signals_.show_service_turn(slots, turn);
  }
  void on_grant(Cycle cycle, const Transit& transit) override {
    if (hear(cycle)) signals_.show_grant(cycle, transit);
  }
  void on_copy_pass(Cycle cycle, const CopyPass& pass) override {
    if (hear(cycle)) signals_.show_copy_pass(cycle, pass);
  }
  void on_mbarrier(Cycle cycle, const Job& job, const Mbarrier& mbarrier) override {
    if (hear(cycle)) signals_.show_mbarrier(cycle, job, mbarrier);
  }
  void on_arbitrate(Cycle cycle, const Transit& transit) override {
    if (hear(cycle)) signals_.show_arbitration(cycle, transit);
  }
  void on_bank_access(Cycle cycle, const Transit& transit) override {
    if (hear(cycle)) signals_.show_bank_access(cycle, transit);
  }
  void on_return(Cycle cycle, const Request& request, ReturnTrip trip) override {
    if (hear(cycle)) signals_.show_return(cycle, request, trip);
  }

  void finish(const RunResult& run) override {
    if (joiner_.empty()) throw InputError({"--wave"}, "the input has no kernel to record");
    joiner_.finish(window_.covered().to);
    // A full disk must show before any file is put in place.
    vcd_.stream().flush();
    if (!gtkw_) return;
    write_gtkw(*gtkw_, vcd_.path().text(), signals_.bundles(), example_.screen(run));
    gtkw_->stream().flush();
  }
  void commit() override {
    vcd_.commit();
    if (gtkw_) gtkw_->commit();
  }

 private:
  CycleWindow with_lead_in(CycleWindow window) const {
    return {window.from - std::min(window.from, longest_hold_), window.to};
  }

  /// Whether an event in this cycle can still be seen in the window.
  bool hear(Cycle cycle) {
    if (!heard_.contains(cycle)) return false;
    dump_->watch_bundles();
    return true;
  }

  OutputFile vcd_;
  std::optional<OutputFile> gtkw_;
  RunWindow window_;
  PipelineSignals signals_;
  VcdJoiner joiner_;
  ExampleAccess example_;
  Cycle longest_hold_;
  CycleWindow heard_;
  std::uint64_t kernels_ = 0;
  std::unique_ptr<KernelDump> dump_;
};

}  // namespace
}  // namespace smemsim::wave

namespace smemsim {

std::unique_ptr<View> make_waveform(const std::string& path, const Parameters& parameters,
                                    const Changes& changes, CycleWindow window) {
  return std::make_unique<wave::Waveform>(path, parameters, changes, window);
}

}  // namespace smemsim
