#pragma once

// The SM as a module of your own SystemC platform, target smemsim::systemc. docs/library.md describes it.

#include <smemsim/smemsim.h>

#include <systemc>

namespace smemsim::api {

/// Up to 128 bits a lane: `values[lane][word]`, least significant word first.
using Values = std::array<std::array<std::uint32_t, 4>, 32>;

/// One access or barrier of a warp. The members mean what they do in a trace line.
struct Instruction {
  std::string op{};  ///< such as `ld.b32` or `bar`
  Addresses addresses{};
  std::uint32_t active = kAllLanes;
  std::uint32_t dep = 0;         ///< waits for the result of the warp's dep-th instruction before this one
  std::uint32_t gap = 0;         ///< other instructions that the warp issues after that wait
  std::optional<Values> data{};  ///< cut to the width of `op`; without it, each thread supplies its index
  Values compare{};              ///< for a compare-and-swap that has `data`
};

struct Block {
  unsigned warps = 1;
  /// Decides how many blocks are resident at once. Without it, the most that the chip gives one block.
  std::optional<std::uint32_t> shared_bytes{};
};

/// A finished access. Cycle n starts at n periods of simulated time.
struct Completion {
  std::uint64_t block = 0;
  unsigned warp = 0;
  std::uint64_t index = 0;  ///< the instructions, barriers included, that the warp was given before this one
  Cost cost{};
  std::uint64_t issue_cycle = 0;
  std::uint64_t complete_cycle = 0;
  Values values{};  ///< what each lane of a load or an atomic received; else 0
};

/// Your source of work. The SM calls it from method processes, so it must not `wait`.
class Traffic {
 public:
  virtual ~Traffic() = default;
  /// The block of this number, or nothing after the last. Blocks are asked for once each, from 0.
  virtual std::optional<Block> block(std::uint64_t number) = 0;
  /// The warp's next instruction, or nothing if it has no more. It is asked for when the one before issues.
  virtual std::optional<Instruction> next(std::uint64_t block, unsigned warp) = 0;
  /// Called at the simulated time of the completion, for each access with an active lane.
  virtual void on_complete(const Completion& /*completion*/) {}
};

/// The shared-memory path of one SM. Its warp scheduler, address crossbar, write arbiter and banks are each a
/// process of your simulation, and run at true simulated time. Make it during elaboration, as any module.
class Sm final : public sc_core::sc_module {
 public:
  Sm(const sc_core::sc_module_name& name, const Config& config, const sc_core::sc_time& period);
  /// Runs on the rising edges of `clock`, which must fall on multiples of its period.
  Sm(const sc_core::sc_module_name& name, const Config& config, const sc_core::sc_clock& clock);
  ~Sm() override;

  /// From a thread process: launches, waits for the end and returns the totals.
  Totals run(Traffic& traffic);

  /// Starts at the first edge that is not in the past. `traffic` must last until the end.
  /// Call it before the simulation starts or from any process, but not while the SM is busy.
  void launch(Traffic& traffic);
  /// From a launch until it has completed or failed.
  bool busy() const;
  /// Notified when a launch has completed or failed.
  const sc_core::sc_event& ended() const;
  /// Of the launch that has ended. If it failed, this throws why: an Error, or whatever the traffic threw.
  /// An SM that has failed takes no more launches.
  Totals totals() const;

 private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace smemsim::api
