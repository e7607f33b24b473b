#pragma once

#include <exception>
#include <fstream>

#include "src/views/wave/pipeline_signals.h"

namespace smemsim::wave {

/// Has SystemC trace the signals during a window of one kernel, into a temporary VCD file.
/// Make it before that kernel's simulation starts; the signals must outlive it.
class KernelDump final : public sc_core::sc_module {
 public:
  KernelDump(const sc_core::sc_module_name& name, PipelineSignals& signals, CycleWindow window);
  ~KernelDump() override { close(); }

  /// Call it when a bundle has been driven, so that it comes to rest on time.
  void watch_bundles();
  /// Ends the tracing and gives what SystemC wrote.
  std::istream& finish();

 private:
  using SC_CURRENT_USER_MODULE = KernelDump;
  void follow_window();
  void advance_signals();
  void open();
  void close();

  PipelineSignals& signals_;
  CycleWindow window_;
  sc_core::sc_event next_cycle_;
  sc_core::sc_trace_file* trace_ = nullptr;
  std::ifstream written_;
  std::exception_ptr failure_;
};

}  // namespace smemsim::wave
