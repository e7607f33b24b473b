#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/sweep/plan/sweep_spec.h"
#include "src/sweep/store/results.h"

namespace smemsim::sweep {

/// Checks that each listing names an axis and one of its values.
Choices choose_baseline(const Grid& grid, const std::vector<Listing>& listings);
bool has_values(const Grid& grid, Point point, const Choices& choices);

/// The time by which rows and designs are ranked.
enum class Ranking : std::uint8_t { kCycles, kEstimate };

/// Times within this factor of each other count as equal, where the order in which warps happen to meet moves
/// them.
inline constexpr double kTie = 1.02;

/// The place of that time in an outcome.
std::size_t time_figure(const Manifest& manifest, Ranking ranking);
/// Such as `cycles of shared memory alone`.
std::string_view in_words(Ranking ranking);

/// Sets rows against each other by their time, in groups. With a chosen baseline, a group is the rows that
/// differ only on the chosen axes, and its baseline is the one with the chosen values. Otherwise it is the
/// rows of one input, and the first of them that ran. The page, whose reader chooses the baseline, does the
/// same in sweep_rows.js.
class Comparison {
 public:
  Comparison(const Results& results, Choices baseline, Ranking ranking);

  /// Nothing if the point or its baseline did not run, or took no time.
  std::optional<double> speed_up(const Outcome& outcome) const;
  bool is_baseline(const Outcome& outcome) const;
  /// Whether no row of its group took less time, and some took more; estimates within 2% are a tie.
  /// Incomplete rows do not take part.
  bool is_best(const Outcome& outcome) const;
  /// A sentence that says what is compared, and with which baseline.
  std::string description() const;
  const Choices& baseline() const { return baseline_; }
  Ranking ranking() const { return ranking_; }
  /// The factor by which a row may be slower than the fastest, and still be best.
  double best_within() const { return ranking_ == Ranking::kEstimate ? kTie : 1; }
  /// The first few distinct notes on what the rows' estimates assume.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct Group {
    std::optional<Point> baseline;
    double baseline_time = 0;
    std::optional<double> least_time;
    double most_time = 0;
  };

  void add_notes(std::string_view text);
  bool spans(std::size_t axis) const;
  std::size_t group_of(Point point) const;
  double time_of(const Outcome& outcome) const { return number_in(outcome.figures[time_]); }

  const Grid& grid_;
  Choices baseline_;
  Ranking ranking_;
  std::size_t time_;  ///< the place of that figure in an outcome
  std::vector<Group> groups_;
  std::vector<std::string> notes_;
};

}  // namespace smemsim::sweep
