#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/sweep/plan/grid.h"
#include "src/views/report/record.h"

namespace smemsim::sweep {

/// Values by the names of their axes.
using Choices = std::map<std::string, std::string>;

/// Checksums of contents, by a name.
using Fingerprints = std::map<std::string, std::string>;

/// The figure by which a sweep with estimates ranks its rows.
inline constexpr const char* kEstimatedTime = "estimate_microseconds";

/// Which kernel a value of the axis of inputs is.
struct KernelLabel {
  std::string file{};
  std::string name{};
  std::string group{};  ///< `tuned/matrix` puts it into two groups
};

/// What a sweep is: enough to report its results, and to tell whether others belong with them.
struct Manifest {
  std::string release;  ///< of smemsim
  std::string title;
  Grid grid;
  Shard shard;
  Choices baseline;
  std::vector<std::string> figures;  ///< the names of an outcome's figures
  /// Of each input, chip and option, by a name such as `input a.trace`. Empty unless results are saved or
  /// shared.
  Fingerprints fingerprints;
  /// For each value of the axis of inputs; empty unless some input was split into its kernels.
  std::vector<KernelLabel> kernels{};
  /// For each value of the axis of designs, the keys that it sets.
  std::vector<Choices> designs{};
  /// By a parameter's axis, the positions of the inputs that do not have it.
  std::map<std::string, std::vector<std::uint64_t>> lacking{};
  /// What a reader must know of the swept keys.
  std::vector<std::string> notes{};
  /// A sentence for each config file that departs from a shipped chip.
  std::vector<std::string> changed_chips{};

  /// The place of a figure in an outcome.
  std::size_t figure(const std::string& name) const;
  bool has_estimates() const;
  /// Sentences that name what the user changed and no column shows: config files, the keys of designs, and
  /// the
  /// `--set` and `-D` options with one value.
  std::vector<std::string> changes() const;
  /// Whether it has every figure that `other` has, as a later release does.
  bool covers(const Manifest& other) const;
};

enum class Status : std::uint8_t {
  kOk,
  kRefused,   ///< the keys contradict each other, or the chip or the input cannot take these values
  kBadInput,  ///< the input is at fault, whatever the point
  kCrashed,
  kFailed,   ///< the machine lacked something, such as memory or nvcc
  kStopped,  ///< a file has changed or is also an output; this ends the sweep, and is never saved
};
inline constexpr std::size_t kStatusCount = 6;

/// Whether the point may end otherwise if it is run again.
inline bool is_passing(Status status) { return status == Status::kCrashed || status == Status::kFailed; }

std::string_view name_of(Status status);

/// How one point ended.
struct Outcome {
  Point point = 0;
  Status status = Status::kOk;
  std::string error{};          ///< for a point that ran, the shared traffic that its figures leave out
  std::vector<Cell> figures{};  ///< empty unless the point ran
  /// By their paths, the files that the manifest does not cover, such as headers that only nvcc finds. Only
  /// the first outcome that depends on a file names it.
  Fingerprints found_files{};

  bool is_incomplete() const { return status == Status::kOk && !error.empty(); }
};

// Both are stored and sent as one line of JSON, which docs/sweeps.md describes. `where` is for messages.
std::string encode(const Manifest& manifest);
std::string encode(const Outcome& outcome);
Manifest decode_manifest(std::string_view line, const Location& where);
Outcome decode_outcome(std::string_view line, const Manifest& manifest, const Location& where = {});

/// What keeps the results of two sweeps from being mixed, such as `input a.trace differs`; empty if nothing.
/// Their shards, titles and baselines may differ, and so may their releases if one covers the other.
std::string difference(const Manifest& one, const Manifest& other);

}  // namespace smemsim::sweep
