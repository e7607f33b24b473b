#pragma once

#include <array>
#include <string>
#include <vector>

#include "src/sim/run_window.h"
#include "src/sim/simulate.h"
#include "src/views/html/time_table.h"

namespace smemsim {

/// What each bank and warp slot did during a window of a run.
class Activity final : public Observer {
 public:
  /// The warps that held a slot one after another, from cycle `from` of the run: only one, unless the slot
  /// had too many to keep apart.
  struct Stay {
    Cycle from = 0;
    std::uint64_t warps = 1;
    WarpId first{};
    WarpId last{};
  };

  Activity(const Parameters& parameters, CycleWindow window);

  void end_kernel(const Kernel& kernel, const Totals& totals) override;
  void on_warp_state(Cycle cycle, const WarpId& warp, WarpState state) override;
  void on_warp_end(const WarpId& warp, const WarpTime& time) override;
  void on_issue_turns(const WarpId& warp, const IssueTurns& turns) override;
  void on_bank_access(Cycle cycle, const Transit& transit) override;
  void on_copy_pass(Cycle cycle, const CopyPass& pass) override;

  /// Of the whole time line, on which a repeated launch stands once.
  Cycle cycles() const { return window_.kernel_start(); }
  CycleWindow covered() const { return window_.covered(); }
  Cycle column_cycles() const { return table_.column_cycles(); }
  /// One more than the highest slot that has held a warp.
  unsigned slots_used() const { return slots_used_; }

  // A row has one base-36 digit a column: the share of its cycles, from `0` for none to `z` for all.
  std::string bank_row(unsigned bank, bool conflict) const { return digits(row_of(bank, conflict)); }
  std::string slot_row(unsigned slot, WarpState state) const { return digits(row_of(slot, state)); }
  const std::vector<Stay>& stays(unsigned slot) const { return tenants_[slot].stays; }

 private:
  struct Spell {
    WarpState state = WarpState::kIdle;
    Cycle since = 0;
  };

  struct Tenants {
    std::vector<Stay> stays{};
    std::uint64_t warps_in_stay = 1;
  };

  static std::size_t row_of(unsigned bank, bool conflict) { return 2 * bank + (conflict ? 1 : 0); }
  std::size_t row_of(unsigned slot, WarpState state) const {
    return 2 * banks_.count + slot * kWarpStates + static_cast<std::size_t>(state);
  }
  void add(std::size_t row, Cycle begin, Cycle end);
  std::string digits(std::size_t row) const;

  BankParameters banks_;
  BankMap map_;
  CycleWindow asked_;
  RunWindow window_;
  TimeTable table_;
  std::array<Spell, kMaxWarps> spells_{};
  std::array<Tenants, kMaxWarps> tenants_{};
  unsigned slots_used_ = 0;
};

}  // namespace smemsim
