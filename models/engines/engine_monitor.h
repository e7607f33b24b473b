#pragma once

#include "models/engines/job.h"
#include "models/isa/mbarrier.h"

namespace smemsim {

/// Watches the engines without changing them. Calls come in order of cycles; in lock step, simulated time is
/// that of `cycle`. The arguments are valid only during the call.
class EngineMonitor {
 public:
  virtual ~EngineMonitor() = default;

  /// A bulk copy or a wgmma has completed, or it is settled when a wait ends.
  virtual void on_job_complete(const Job& /*job*/) {}
  /// A job has changed the mbarrier that it names.
  virtual void on_mbarrier(Cycle /*cycle*/, const Job& /*job*/, const Mbarrier& /*mbarrier*/) {}
};

}  // namespace smemsim
