#include "models/units/sm.h"

namespace smemsim {
namespace {

/// How far the stages may run ahead of simulated time.
constexpr Cycle kQuantum = 4096;

}  // namespace

Sm::Sm(const sc_core::sc_module_name& name, Parameters parameters, ResultSink& sink, const Options& options)
    : sc_module(name),
      parameters_(std::move(parameters)),
      lock_step_(options.lock_step),
      lock_step_probe_(options.probe_only_in_lock_step ? options.probe : nullptr),
      timebase_(options.period),
      warp_scheduler_("warp_scheduler", parameters_, timebase_, sink, options.probe),
      address_crossbar_("address_crossbar", parameters_, timebase_, options.probe),
      write_arbiter_("write_arbiter", parameters_, timebase_, options.probe),
      banks_("banks", parameters_, timebase_, options.probe),
      requests_("requests", warp_scheduler_, address_crossbar_, parameters_.crossbar.queue_depth),
      entry_credits_("entry_credits", warp_scheduler_, parameters_.crossbar.queue_depth),
      data_credits_("data_credits", warp_scheduler_, parameters_.crossbar.data_words),
      grants_("grants", address_crossbar_, write_arbiter_, kWavefrontLinkDepth),
      commands_("commands", write_arbiter_, banks_, kWavefrontLinkDepth),
      responses_("responses", banks_, address_crossbar_, kWavefrontLinkDepth),
      verdicts_("verdicts", address_crossbar_, warp_scheduler_, parameters_.sm.max_warps),
      results_("results", address_crossbar_, warp_scheduler_, parameters_.crossbar.load_latency + kMaxWarps) {
  warp_scheduler_.requests(requests_);
  warp_scheduler_.entry_credits(entry_credits_);
  warp_scheduler_.data_credits(data_credits_);
  warp_scheduler_.verdicts(verdicts_);
  warp_scheduler_.results(results_);
  warp_scheduler_.banks(banks_);

  address_crossbar_.requests(requests_);
  address_crossbar_.entry_credits(entry_credits_);
  address_crossbar_.data_credits(data_credits_);
  address_crossbar_.grants(grants_);
  address_crossbar_.responses(responses_);
  address_crossbar_.verdicts(verdicts_);
  address_crossbar_.results(results_);

  write_arbiter_.grants(grants_);
  write_arbiter_.commands(commands_);
  write_arbiter_.banks(banks_);

  banks_.commands(commands_);
  banks_.responses(responses_);

  SC_METHOD(drive);
  sensitive << resume_;
  dont_initialize();
}

void Sm::launch(BlockSource& source) {
  if (!idle() || launched_ != nullptr) throw std::logic_error("launch on an SM that is still running");
  launched_ = &source;
  resume_.cancel();
  resume_.notify(sc_core::SC_ZERO_TIME);
}

void Sm::drive() {
  timebase_.guard([this] {
    const Cycle now = timebase_.now();
    timebase_.set_lock_step_end(lock_step_.contains(now) ? lock_step_.to : 0);
    if (launched_ != nullptr) warp_scheduler_.launch(*std::exchange(launched_, nullptr), now);
    if (lock_step_probe_ != nullptr) switch_probe(now);

    Cycle resume = lock_step_.to;
    if (lock_step_.contains(now)) {
      for (Stage* const stage : stages()) stage->arm();
    } else {
      const Cycle window = now < lock_step_.from ? lock_step_.from : kNever;
      run_ahead(std::min(now + kQuantum, window));
      resume = std::min(next_alarm(), window);
    }
    if (resume != kNever && next_alarm() != kNever) resume_.notify(timebase_.until(resume));
  });
}

void Sm::switch_probe(Cycle now) {
  const bool heard = lock_step_.contains(now);
  for (Stage* const stage : stages()) {
    stage->set_probe(heard ? lock_step_probe_ : nullptr);
    if (heard && !idle()) stage->wake_at(now);
  }
}

Cycle Sm::next_alarm() const {
  return std::min(
      {warp_scheduler_.alarm(), address_crossbar_.alarm(), write_arbiter_.alarm(), banks_.alarm()});
}

void Sm::run_ahead(Cycle end) {
  for (Cycle now = next_alarm(); now < end; now = next_alarm()) {
    if (warp_scheduler_.take_alarm(now)) warp_scheduler_.step(now);
    if (address_crossbar_.take_alarm(now)) address_crossbar_.step(now);
    if (write_arbiter_.take_alarm(now)) write_arbiter_.step(now);
    if (banks_.take_alarm(now)) banks_.step(now);
  }
}

}  // namespace smemsim
