#include "models/memory_pipeline.h"

namespace smemsim {

MemoryPipeline::MemoryPipeline(const Parameters& parameters, Timebase& timebase, unsigned engines)
    : MemoryPipeline(parameters, timebase, engines, false) {}

MemoryPipeline::MemoryPipeline(const Parameters& parameters, Timebase& timebase, OwnEngines /*tag*/)
    : MemoryPipeline(parameters, timebase, 1, true) {}

MemoryPipeline::MemoryPipeline(const Parameters& parameters, Timebase& timebase, unsigned engines,
                               bool are_own)
    : address_crossbar_("address_crossbar", parameters, timebase, engines, are_own),
      write_arbiter_("write_arbiter", parameters, timebase),
      banks_("banks", parameters, timebase),
      requests_("requests", parameters.crossbar.queue_depth),
      credits_("credits", parameters.crossbar.queue_depth, parameters.crossbar.data_words),
      verdicts_("verdicts", kMaxWarps),
      results_("results", most_results_under_way(parameters.crossbar)),
      proposals_("proposals", kWavefrontLinkDepth),
      commands_("commands", kWavefrontLinkDepth),
      responses_("responses", kWavefrontLinkDepth) {
  address_crossbar_.requests(requests_);
  address_crossbar_.credits(credits_);
  address_crossbar_.verdicts(verdicts_);
  address_crossbar_.results(results_);
  for (unsigned index = 0; index < engines; ++index) {
    address_crossbar_.engines.requests[index](
        engine_requests_.emplace_back(sc_core::sc_gen_unique_name("engine_requests"), kWavefrontLinkDepth));
    address_crossbar_.engines.results[index](
        engine_results_.emplace_back(sc_core::sc_gen_unique_name("engine_results"), kWavefrontLinkDepth));
  }
  // NOLINTNEXTLINE(modernize-loop-convert): comparing sc_vector's iterators is ambiguous in C++20.
  for (std::size_t index = 0; index < address_crossbar_.copy_passes.size(); ++index) {
    address_crossbar_.copy_passes[index](
        copy_passes_.emplace_back(sc_core::sc_gen_unique_name("copy_link"), kWavefrontLinkDepth));
  }
  address_crossbar_.proposals(proposals_);
  address_crossbar_.responses(responses_);

  write_arbiter_.proposals(proposals_);
  write_arbiter_.commands(commands_);
  write_arbiter_.banks(banks_);

  banks_.commands(commands_);
  banks_.responses(responses_);
}

void MemoryPipeline::connect(WarpPorts& warps) {
  warps.requests(requests_);
  warps.credits(credits_);
  warps.verdicts(verdicts_);
  warps.results(results_);
}

void MemoryPipeline::connect(EnginePorts& engine, unsigned index) {
  engine.requests(engine_requests_.at(index));
  engine.results(engine_results_.at(index));
}

void MemoryPipeline::connect_own_engines(EnginePorts& tensor_cores, LinkOut<CopyPass>& reads,
                                         LinkOut<CopyPass>& writes) {
  connect(tensor_cores, 0);
  reads(copy_passes_.at(0));
  writes(copy_passes_.at(1));
}

void MemoryPipeline::set_monitor(MemoryMonitor* monitor) {
  monitor_ = monitor;
  address_crossbar_.set_monitor(monitor);
  write_arbiter_.set_monitor(monitor != nullptr ? this : nullptr);
  banks_.set_monitor(monitor != nullptr ? this : nullptr);
}

void MemoryPipeline::on_arbitrate(Cycle cycle, const BankCommand& command) {
  monitor_->on_arbitrate(cycle, address_crossbar_.transit(command.tag));
}

void MemoryPipeline::on_bank_access(Cycle cycle, const BankCommand& command) {
  monitor_->on_bank_access(cycle, address_crossbar_.transit(command.tag));
}

}  // namespace smemsim
