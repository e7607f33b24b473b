#include "src/views/wave/kernel_dump.h"

#include <unistd.h>

#include <cerrno>
#include <utility>

#include "src/support/leftover.h"
#include "src/support/machine.h"
#include "src/views/wave/vcd_joiner.h"

namespace smemsim::wave {
namespace {

/// Later than any run ends, and early enough for SystemC's clock.
constexpr Cycle kLastCycle = Cycle{1} << 50;

sc_core::sc_time duration(Cycle cycles) {
  return sc_core::sc_time::from_value(std::min(cycles, kLastCycle) *
                                      sc_core::sc_time(1, sc_core::SC_NS).value());
}

Cycle now() { return sc_core::sc_time_stamp().value() / duration(1).value(); }

}  // namespace

KernelDump::KernelDump(const sc_core::sc_module_name& name, PipelineSignals& signals, CycleWindow window)
    : sc_module(name), signals_(signals), window_(window) {
  SC_METHOD(follow_window);
  SC_METHOD(advance_signals);
  sensitive << next_cycle_;
  dont_initialize();
}

void KernelDump::watch_bundles() { next_cycle_.notify(duration(1)); }

void KernelDump::follow_window() {
  if (trace_ != nullptr) return close();
  if (now() == 0 && window_.from != 0) return next_trigger(duration(window_.from));
  try {
    open();
  } catch (...) {
    failure_ = std::current_exception();  // SystemC would lose its type
    return;
  }
  advance_signals();
  if (window_.to != kNever) next_trigger(duration(window_.to - window_.from));
}

void KernelDump::advance_signals() {
  if (signals_.advance(now()) && trace_ != nullptr) watch_bundles();
}

void KernelDump::open() {
  constexpr std::string_view kSuffix = ".vcd";  // which SystemC adds to any name
  std::string path = temporary_pattern().append(kSuffix);
  const HeldSignals held;
  const int descriptor = mkstemps(path.data(), kSuffix.size());
  if (descriptor < 0) fail_on_temporary_file(errno);
  // Once the file is open at both ends it needs no name, so that not even `kill -9` leaves it behind.
  const Leftover name(path);
  written_.open(path);
  const int error = errno;
  ::close(descriptor);
  if (!written_) fail_on_temporary_file(error);
  trace_ = sc_core::sc_create_vcd_trace_file(path.substr(0, path.size() - kSuffix.size()).c_str());
  sc_core::sc_write_comment(trace_, "");  // SystemC opens the file at its first write

  trace_->set_time_unit(1, sc_core::SC_NS);
  for (const Bundle* const bundle : signals_.bundles()) {
    for (const Signal& signal : bundle->signals()) signal.trace_in(trace_);
  }
}

void KernelDump::close() {
  if (trace_ == nullptr) return;
  sc_core::sc_write_comment(trace_, VcdJoiner::kEndMark);
  sc_core::sc_close_vcd_trace_file(std::exchange(trace_, nullptr));
}

std::istream& KernelDump::finish() {
  if (failure_) std::rethrow_exception(failure_);
  close();
  return written_;
}

}  // namespace smemsim::wave
