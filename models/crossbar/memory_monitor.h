#pragma once

#include <span>

#include "models/crossbar/copy_pass.h"
#include "models/crossbar/return_bus.h"
#include "models/crossbar/service_slots.h"
#include "models/crossbar/transit.h"

namespace smemsim {

/// Watches the crossbar, the write arbiter and the banks without changing them. Calls come in order of
/// cycles; in lock step, simulated time is that of `cycle`. The arguments are valid only during the call.
class MemoryMonitor {
 public:
  virtual ~MemoryMonitor() = default;

  /// The depth of the queue that the schedulers share, whenever it changes.
  virtual void on_shared_queue(Cycle /*cycle*/, unsigned /*depth*/) {}
  /// The service slots once they have admitted what they can, before `slots[turn]` has its turn. They stay so
  /// in any cycles without a call.
  virtual void on_service_turn(Cycle /*cycle*/, std::span<const ServiceSlot> /*slots*/, unsigned /*turn*/) {}
  /// The crossbar has granted a wavefront.
  virtual void on_grant(Cycle /*cycle*/, const Transit& /*transit*/) {}
  /// It has given a port of the banks to a bulk copy.
  virtual void on_copy_pass(Cycle /*cycle*/, const CopyPass& /*pass*/) {}
  /// The write arbiter has decided the data and byte enables of a wavefront that writes.
  virtual void on_arbitrate(Cycle /*cycle*/, const Transit& /*transit*/) {}
  /// The banks have read and written; they stay busy for their cycle time.
  virtual void on_bank_access(Cycle /*cycle*/, const Transit& /*transit*/) {}
  /// A warp's last wavefront is back from the banks, and the rest of its way is settled.
  virtual void on_return(Cycle /*cycle*/, const Request& /*request*/, ReturnTrip /*trip*/) {}
};

}  // namespace smemsim
