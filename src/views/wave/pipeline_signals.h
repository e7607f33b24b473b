#pragma once

#include <deque>
#include <vector>

#include "models/monitor.h"
#include "src/views/wave/signal.h"

// The signals of a waveform. docs/waveforms.md explains each; none may be renamed or removed.

namespace smemsim::wave {

inline constexpr unsigned kIdBits = 48;
/// Stores complete together with a load that they have caught up with. So many of one cycle are named.
inline constexpr unsigned kNamedCompletions = 4;

/// Names the access that a stage is working on. What is no access has no `access_id`.
struct AccessBundle : Bundle {
  using Bundle::Bundle;
  void show(AccessId id, const WarpId& issuer, Cycle end);

  Signal& access_id = add("access_id", kIdBits, Radix::kDecimal);
  Signal& warp = add("warp", 8, Radix::kDecimal);
  Signal& block = add("block", 64, Radix::kDecimal);
};

/// Also names the instruction.
struct RequestBundle : AccessBundle {
  using AccessBundle::AccessBundle;
  void show(const Request& request, Cycle end);

  Signal& valid = add("valid", 1, Radix::kFlag);
  Signal& op = add("op", 8 * 24, Radix::kText);
  Signal& line = add("line", 32, Radix::kDecimal);
};

struct IssueBundle : RequestBundle {
  using RequestBundle::RequestBundle;
  Signal& replay = add("replay", 1, Radix::kFlag);
};

struct CrossbarBundle : RequestBundle {
  using RequestBundle::RequestBundle;
  Signal& phase = add("phase", 8, Radix::kDecimal);
  Signal& wavefront = add("wavefront", 16, Radix::kDecimal, Drawing::kEdged);
  Signal& conflict = add("conflict", 1, Radix::kFlag);
  Signal& pending = add("pending", kWarpSize, Radix::kHex, Drawing::kEdged);
  Signal& granted = add("granted", kWarpSize, Radix::kHex, Drawing::kEdged);
  Signal& broadcast = add("broadcast", kWarpSize, Radix::kHex);
  Signal& failed = add("failed", kWarpSize, Radix::kHex);
};

struct ServiceSlotBundle : Bundle {
  using Bundle::Bundle;
  Signal& access_id = add("access_id", kIdBits, Radix::kDecimal);
  Signal& owner = add("owner", 8, Radix::kDecimal);
  Signal& accesses = add("accesses", 16, Radix::kDecimal);
  Signal& idle_turns = add("idle_turns", 8, Radix::kDecimal);
  Signal& turn = add("turn", 1, Radix::kFlag);
};

/// Names a wavefront behind the crossbar.
struct WavefrontBundle : AccessBundle {
  using AccessBundle::AccessBundle;
  void show(const Transit& transit, Cycle end);

  Signal& wavefront = add("wavefront", 16, Radix::kDecimal);
};

struct ArbiterBundle : WavefrontBundle {
  using WavefrontBundle::WavefrontBundle;
  Signal& valid = add("valid", 1, Radix::kFlag);
  Signal& contending = add("contending", kWarpSize, Radix::kHex);
  Signal& winner = add("winner", 8, Radix::kDecimal);
  Signal& winners = add("winners", kWarpSize, Radix::kHex);
  Signal& dropped = add("dropped", kWarpSize, Radix::kHex);
};

struct BankBundle : Bundle {
  BankBundle(Name name, unsigned bytes) : Bundle(std::move(name)), width(bytes) {}

  unsigned width;
  Signal& access_id = add("access_id", kIdBits, Radix::kDecimal);
  Signal& access = add("access", 8 * 6, Radix::kText);
  Signal& row = add("row", 32, Radix::kDecimal, Drawing::kEdged);
  Signal& byte_enables = add("byte_enables", width, Radix::kBinary);
  Signal& read_data = add("read_data", 8 * width, Radix::kHex, Drawing::kEdged);
  Signal& write_data = add("write_data", 8 * width, Radix::kHex, Drawing::kEdged);
  Signal& lanes = add("lanes", kWarpSize, Radix::kHex, Drawing::kEdged);
};

/// What all banks have in common.
struct CommandBundle : WavefrontBundle {
  using WavefrontBundle::WavefrontBundle;
  Signal& tag = add("tag", 8, Radix::kDecimal);
};

/// A pass of the copy engine.
struct CopyBundle : Bundle {
  using Bundle::Bundle;
  Signal& line = add("line", 32, Radix::kDecimal);
  Signal& block = add("block", 64, Radix::kDecimal);
  Signal& address = add("address", 32, Radix::kDecimal);
  Signal& bytes = add("bytes", 8, Radix::kDecimal);
};

/// An mbarrier that has just changed.
struct MbarrierBundle : Bundle {
  using Bundle::Bundle;
  Signal& op = add("op", 8 * 24, Radix::kText);
  Signal& block = add("block", 64, Radix::kDecimal);
  Signal& address = add("address", 32, Radix::kDecimal);
  Signal& phases = add("phases", 32, Radix::kDecimal);
  Signal& missing_arrivals = add("missing_arrivals", 32, Radix::kDecimal);
  Signal& missing_bytes = add("missing_bytes", 32, Radix::kDecimal);
};

/// Turns what a monitor sees into the values of signals.
class PipelineSignals {
 public:
  explicit PipelineSignals(const Parameters& parameters);

  /// In pipeline order.
  const std::vector<Bundle*>& bundles() const { return bundles_; }

  void begin_kernel(std::uint64_t number);
  /// Lets the values end and begin that are due by `cycle`. Returns whether more are still to come.
  bool advance(Cycle cycle);
  void show_issue(Cycle cycle, unsigned scheduler, const Request& request);
  void show_warp(const WarpId& warp, WarpState state);
  void show_scheduler_queues(std::span<const unsigned> depths);
  void show_shared_queue(unsigned depth) { shared_queue_.set(depth); }
  void show_service_turn(std::span<const ServiceSlot> slots, unsigned turn);
  void show_grant(Cycle cycle, const Transit& transit);
  void show_arbitration(Cycle cycle, const Transit& transit);
  void show_bank_access(Cycle cycle, const Transit& transit);
  void show_return(Cycle cycle, const Request& request, ReturnTrip trip);
  void show_copy_pass(Cycle cycle, const CopyPass& pass);
  void show_mbarrier(Cycle cycle, const Job& job, const Mbarrier& mbarrier);

 private:
  struct Slot {
    Signal& state;
    Signal& warp;
    Signal& block;
  };
  struct Result {
    AccessId id;
    WarpId issuer;
    ReturnTrip trip;
  };

  void add_slots(unsigned count);
  void add_crossbar(const CrossbarParameters& crossbar);
  void add_banks(const BankParameters& banks);
  void show_results(Cycle cycle);
  void show_port(Cycle end, const Transit& transit, unsigned port);

  unsigned bank_count_;
  unsigned bank_words_;
  Cycle issue_cycles_;

  std::deque<IssueBundle> schedulers_;
  std::deque<Bundle> warp_states_;
  Bundle residents_{{"warp_scheduler", "", "who runs in each slot"}};
  Signal& kernel_ = residents_.add("kernel", 32, Radix::kDecimal);
  std::vector<Slot> slots_;
  Bundle queues_{{"warp_scheduler", "", "the schedulers' queues"}};
  Bundle backlog_{{"warp_scheduler"}};
  Signal& shared_queue_ = backlog_.add("shared_queue", 16, Radix::kDecimal);
  std::vector<Signal*> scheduler_queues_;
  MbarrierBundle mbarrier_{{"engines", "mbarrier_"}};
  CopyBundle bulk_load_{{"engines", "bulk_load_"}};
  CopyBundle bulk_store_{{"engines", "bulk_store_"}};
  std::deque<ServiceSlotBundle> service_slots_;
  CrossbarBundle crossbar_{{"address_crossbar", "", "", "crossbar"}};
  Bundle lanes_{{"address_crossbar", "", "the lanes' addresses", "crossbar"}};
  PerLane<Signal*> addresses_{};
  AccessBundle bus_{{"address_crossbar", "return_bus_"}};
  Bundle completions_{{"address_crossbar"}};
  Signal& completion_count_ = completions_.add("completions", 16, Radix::kDecimal);
  std::vector<Signal*> completed_;
  std::deque<Result> results_;  ///< on their way back, in order
  ArbiterBundle arbiter_{{"write_arbiter"}};
  CommandBundle command_{{"banks", "", "", "banks"}};
  std::deque<BankBundle> banks_;  ///< all banks' first port, then their second, and so on
  std::vector<Bundle*> bundles_;
};

}  // namespace smemsim::wave
