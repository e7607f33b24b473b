#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "src/advise/choices.h"
#include "src/config/config.h"

namespace smemsim::advise {

enum class Verdict : std::uint8_t {
  kClean,        ///< there are no conflicts
  kFixable,      ///< the best choice leaves none
  kReducible,    ///< the best choice leaves some
  kUnavoidable,  ///< all are lanes that take turns at one address
  kNoneFound,
  kIncomplete,  ///< there are none in what was read, but traffic was left out
};

/// Estimates of two layouts that are equally good can differ by less than this ratio.
inline constexpr double kClearDifference = 1.03;

/// Of a kernel's launches in a launch file, with their repeats.
struct TotalTime {
  double microseconds = 0;
  double lost_microseconds = 0;  ///< to conflicts
  std::size_t launches = 0;      ///< that could be estimated
};

struct KernelAdvice {
  std::shared_ptr<const Profile> profile;
  Choice current{};
  std::vector<Choice> choices{};  ///< the best first
  /// Conflicts that no layout can remove, and the line that has most of them.
  std::uint64_t unavoidable_conflicts = 0;
  Location unavoidable_at{};
  /// Arrays that the best choice leaves with conflicts, and whose elements are wider than any access.
  std::vector<std::string> partly_used_arrays{};
  /// Regions that it leaves with conflicts, and that cannot take just any layout.
  std::vector<Region> limited_regions{};
  Cycle conflict_free_cycles = 0;  ///< of the excerpt, if every phase took one pass
  /// What the estimates of the choices assume, or why there are none.
  std::vector<Note> estimate_notes{};
  std::vector<Choice> dropped{};         ///< edits that failed their trial
  std::vector<std::string> obstacles{};  ///< sentences on why the source could not be edited
  std::size_t slower_choices = 0;        ///< snippets that were dropped, since they make the launch slower

  TotalTime total_time{};
  std::size_t rank =
      0;  ///< from 1, by what its conflicts cost; 0 unless it is one of a launch file's several
  bool is_featured = true;  ///< the text and the page tell of it in full, and it is worth compilations

  Verdict verdict() const;
  bool is_complete() const;
  /// Those of the input, then those of the estimates.
  std::vector<Note> notes() const;
  /// The conflicts if every block of every launch is like those that were read.
  double conflicts_of_all_blocks() const {
    return static_cast<double>(current.bank_conflicts) * profile->blocks_per_block_read;
  }
  bool is_simulated_whole() const { return profile->excerpt.accesses == profile->accesses; }
  bool conflicts_are_free() const {
    return current.bank_conflicts != 0 && conflict_free_cycles >= current.cycles;
  }
  bool conflicts_cost_nothing() const {
    return current.bank_conflicts != 0 && current.estimate && is_complete() &&
           static_cast<double>(current.estimate->conflict_free_cycles) * kClearDifference >
               static_cast<double>(current.estimate->cycles);
  }
  /// The best choice in the chip's own bank mode, which a trace cannot change; `current` if there is none.
  const Choice& best_layout() const;
};

struct Advice {
  Parameters chip;
  std::vector<KernelAdvice> kernels;
  std::string board{};  ///< that the estimates are for
  Changes changes{};    ///< whoever opened the input adds its definitions

  bool is_complete() const;
  /// By rank, or in the order of the input.
  std::vector<const KernelAdvice*> ranked() const;
};

struct Options {
  /// Cycles come from about this many accesses of each kernel. Wavefronts always count all.
  std::uint64_t simulated_accesses = 50'000;
  /// The dynamic shared memory that a CUDA kernel was launched with, if that was given.
  std::uint32_t dynamic_bytes = 0;
  /// For `rank_kernels`.
  std::size_t featured_kernels = 3;
  /// Called now and then with the accesses read so far.
  std::function<void(std::uint64_t)> on_progress{};
  /// How many edits are tried side by side. More than 1 starts child processes.
  unsigned jobs = 1;
  /// Called now and then with how many of a kernel's edits have been tried, and how many are to be.
  std::function<void(const Profile&, std::size_t, std::size_t)> on_trials{};
};

/// Reads the input once. What the input or the chip refuses throws InputError.
Advice advise(const Config& config, Input& input, const Options& options = {});

/// Another reading of the same input, with each kernel under its best layout. `advice` must outlive it.
std::unique_ptr<Input> with_best_layouts(std::unique_ptr<Input> input, const Advice& advice);

/// The chip in the choice's bank mode.
Config chip_for(const Config& config, const Choice& choice);

/// The setting that a choice's bank mode stands for.
Override bank_mode_setting(unsigned interleave_bytes);

}  // namespace smemsim::advise
