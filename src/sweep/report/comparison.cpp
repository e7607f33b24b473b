#include "src/sweep/report/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "src/support/text.h"
#include "src/views/report/result_records.h"

namespace smemsim::sweep {

Choices choose_baseline(const Grid& grid, const std::vector<Listing>& listings) {
  std::vector<std::string> names;
  for (const Axis& axis : grid.axes()) names.push_back(axis.name);
  Choices choices;
  for (const Listing& listing : listings) {
    const auto axis = std::ranges::find(grid.axes(), listing.name, &Axis::name);
    if (axis == grid.axes().end()) {
      throw InputError(listing.where,
                       printable(fmt::format("the baseline names {}, but the axes are {}",
                                             in_quotes(listing.name), fmt::join(names, ", "))));
    }
    if (listing.items.size() != 1 || !choices.emplace(listing.name, listing.items.front()).second)
      throw InputError(listing.where, "the baseline needs one value of " + in_quotes(listing.name));
    if (!axis->values.find(listing.items.front())) {
      throw InputError(listing.where,
                       fmt::format("the sweep does not try {} for {}; choose another with --baseline",
                                   in_quotes(listing.items.front()), in_quotes(listing.name)));
    }
  }
  return choices;
}

bool has_values(const Grid& grid, Point point, const Choices& choices) {
  for (std::size_t axis = 0; axis < grid.axes().size(); ++axis) {
    const auto chosen = choices.find(grid.axes()[axis].name);
    if (chosen != choices.end() && chosen->second != grid.value(point, axis)) return false;
  }
  return true;
}

std::size_t time_figure(const Manifest& manifest, Ranking ranking) {
  return manifest.figure(ranking == Ranking::kEstimate ? kEstimatedTime : "cycles");
}

std::string_view in_words(Ranking ranking) {
  return ranking == Ranking::kEstimate ? "the estimated time of the whole launch"
                                       : "cycles of shared memory alone";
}

Comparison::Comparison(const Results& results, Choices baseline, Ranking ranking)
    : grid_(results.grid()),
      baseline_(std::move(baseline)),
      ranking_(ranking),
      time_(time_figure(results.manifest(), ranking)),
      groups_(group_of(grid_.size() - 1) + 1) {
  results.for_each([&](const Outcome& outcome) {
    if (outcome.status != Status::kOk) return;
    if (results.manifest().has_estimates())
      add_notes(std::get<std::string>(outcome.figures[results.manifest().figure("estimate_notes")]));
    Group& group = groups_[group_of(outcome.point)];
    const double time = time_of(outcome);
    if (!outcome.is_incomplete()) {
      group.least_time = std::min(time, group.least_time.value_or(time));
      group.most_time = std::max(time, group.most_time);
    }
    if (group.baseline || !has_values(grid_, outcome.point, baseline_)) return;
    group.baseline = outcome.point;
    group.baseline_time = time;
  });
}

void Comparison::add_notes(std::string_view text) {
  constexpr std::size_t kMostNotes = 20;
  while (!text.empty() && notes_.size() < kMostNotes) {
    const std::string_view note = text.substr(0, text.find(kBetweenNotes));
    if (std::ranges::count(notes_, note) == 0) notes_.emplace_back(note);
    text.remove_prefix(std::min(text.size(), note.size() + kBetweenNotes.size()));
  }
}

/// Whether the rows of a group differ on this axis.
bool Comparison::spans(std::size_t axis) const {
  return baseline_.empty() ? axis != Grid::kInputAxis : baseline_.contains(grid_.axes()[axis].name);
}

std::size_t Comparison::group_of(Point point) const {
  std::size_t group = 0;
  for (std::size_t axis = 0; axis < grid_.axes().size(); ++axis) {
    if (!spans(axis)) group = group * grid_.axes()[axis].values.size() + grid_.position(point, axis);
  }
  return group;
}

std::optional<double> Comparison::speed_up(const Outcome& outcome) const {
  const Group& group = groups_[group_of(outcome.point)];
  if (outcome.status != Status::kOk || !group.baseline || time_of(outcome) == 0) return std::nullopt;
  return group.baseline_time / time_of(outcome);
}

bool Comparison::is_baseline(const Outcome& outcome) const {
  return groups_[group_of(outcome.point)].baseline == outcome.point;
}

bool Comparison::is_best(const Outcome& outcome) const {
  const Group& group = groups_[group_of(outcome.point)];
  if (outcome.status != Status::kOk || outcome.is_incomplete()) return false;
  const double tied = group.least_time.value() * best_within();
  return time_of(outcome) <= tied && group.most_time > tied;
}

std::string Comparison::description() const {
  std::vector<std::string> chosen;
  std::vector<std::string> shared;
  for (std::size_t index = 0; index < grid_.axes().size(); ++index) {
    const Axis& axis = grid_.axes()[index];
    if (baseline_.contains(axis.name)) chosen.push_back(axis.name + '=' + baseline_.at(axis.name));
    if (!spans(index) && axis.varies()) shared.push_back(axis.name);
  }
  const std::string against =
      chosen.empty() ? "the first row that ran" : fmt::to_string(fmt::join(chosen, ", "));
  const std::string among = shared.empty() ? "" : fmt::format(", for each {}", fmt::join(shared, " and "));
  return printable(fmt::format("Speed-up is in {}, against {}{}.", in_words(ranking_), against, among));
}

}  // namespace smemsim::sweep
