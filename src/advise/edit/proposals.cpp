#include "src/advise/edit/proposals.h"

#include <algorithm>
#include <functional>

namespace smemsim::advise {
namespace {

/// A map for one region that the source can express.
struct Option {
  Finalist finalist;
  Form form = Form::kPitch;
  double share = 1;  ///< of what the best map gains
};

/// A pitch that gains this much may beat a better map, since it costs no instructions.
constexpr double kGoodShare = 0.5;

using Filter = bool (*)(const Option&);

bool is_pitch(const Option& option) { return option.form == Form::kPitch; }
bool is_padding(const Option& option) { return option.finalist.map.xors.empty(); }
bool is_good_pitch_or_best(const Option& option) {
  return is_pitch(option) ? option.share >= kGoodShare : option.share == 1;
}
bool is_any(const Option& /*option*/) { return true; }
bool takes_no_room(const Option& option) {
  return !option.finalist.map.xors.empty() && option.finalist.map.padding.bytes <= 0;
}

/// The options of each region of one profile, with the source's tiles as its arrays.
class Proposer {
 public:
  Proposer(const Parameters& chip, SourceCode& code, const Profile& profile,
           std::vector<std::string>& obstacles)
      : tiles_(find_tiles(code, profile)),
        profile_(with_tiles(code, profile)),
        editor_(code, tiles_, *profile_),
        planner_(chip, *profile_, Cuts::kUses) {
    for (std::size_t index = 0; index < planner_.regions().size(); ++index) {
      const Region& region = *planner_.regions()[index].region;
      const auto is_twin = [&](const PlannedRegion& other) {
        return other.region->array.offset == region.array.offset && !other.region->patterns.empty();
      };
      tiles_of_.push_back(editor_.tiles_of(region, std::ranges::count_if(planner_.regions(), is_twin) > 1));
      options_.push_back(options_of(index, obstacles));
    }
  }

  std::size_t regions() const { return options_.size(); }

  /// With the best option that passes the filter in each region, or only in the one that gains the
  /// `rank`-most.
  void propose(Filter filter, bool is_spare, std::vector<Proposal>& all, std::optional<std::size_t> rank = {},
               bool may_change_constants = true) const {
    std::vector<AddressMap> maps(regions());
    std::optional<Proposal> proposal;
    const std::vector<std::pair<std::size_t, const Option*>> best = best_options(filter);
    for (std::size_t position = 0; position < best.size(); ++position) {
      if (rank && position != *rank) continue;
      const auto [index, option] = best[position];
      maps[index] = option->finalist.map;
      try {
        if (std::optional<Choice> choice = planner_.choice_of(maps)) {
          proposal = {profile_, std::move(*choice), editor_.edit(changes_of(maps), may_change_constants),
                      is_spare};
          continue;
        }
      } catch (const NotEditable&) {  // NOLINT(bugprone-empty-catch)
        // It clashes with an edit that gains more.
      }
      maps[index] = {};
    }
    if (proposal && std::ranges::none_of(all, [&](const Proposal& other) {
          return other.edit.rewrite == proposal->edit.rewrite;
        }))
      all.push_back(std::move(*proposal));
  }

 private:
  std::shared_ptr<const Profile> with_tiles(const SourceCode& code, const Profile& profile) const {
    auto copy = std::make_shared<Profile>(profile);
    copy->kernel.arrays = arrays_of(code, tiles_, profile);
    for (const Tile& tile : tiles_) {
      unsigned& widest = copy->unrun_accesses[tile.start];
      for (const View& view : tile.views) {
        for (const Use& use : view.uses) widest = std::max(widest, use.has_run ? 0 : use.access_bytes);
      }
    }
    return copy;
  }

  std::vector<TileChange> changes_of(const std::vector<AddressMap>& maps) const {
    std::vector<TileChange> changes;
    for (std::size_t index = 0; index < maps.size(); ++index) {
      if (!maps[index].is_identity())
        changes.push_back({planner_.regions()[index].region.get(), maps[index], tiles_of_[index]});
    }
    return changes;
  }

  /// The fewest conflicts first, and of equals the simplest.
  std::vector<Option> options_of(std::size_t index, std::vector<std::string>& obstacles) const {
    const auto& [region, finalists] = planner_.regions()[index];
    if (finalists.back().excess == 0 || region->needs_descriptor_change()) return {};
    std::vector<Finalist> maps;
    for (const std::uint32_t pitch : editor_.pitches_of(*region, tiles_of_[index])) {
      for (const bool may_shrink : {true, false}) {
        const std::optional<Finalist> padded = planner_.best_pitch(index, pitch, may_shrink);
        if (padded) maps.push_back(*padded);
        if (!padded || !padded->map.unpads()) break;
      }
    }
    maps.insert(maps.end(), finalists.begin(), finalists.end() - 1);
    std::vector<Option> options;
    std::string obstacle;
    for (Finalist& finalist : maps) {
      try {
        const TileChange change{region.get(), finalist.map, tiles_of_[index]};
        const Form form = editor_.edit({&change, 1}, true).form;
        options.push_back({std::move(finalist), form});
      } catch (const NotEditable& refusal) {
        if (obstacle.empty()) obstacle = refusal.what();
      }
    }
    const std::string sentence = "No edit of " + region->array.name + " was made: " + obstacle + '.';
    if (options.empty() && !obstacle.empty() && std::ranges::count(obstacles, sentence) == 0)
      obstacles.push_back(sentence);
    std::ranges::stable_sort(
        options, {}, [](const Option& option) { return std::pair(option.finalist.excess, option.form); });
    const auto gain_of = [now = finalists.back().excess](const Option& option) {
      return static_cast<double>(now - option.finalist.excess);
    };
    for (Option& option : options) option.share = gain_of(option) / gain_of(options.front());
    return options;
  }

  /// By region, the greatest gain first. A filter that picks and chooses gets the simplest form that it
  /// allows.
  std::vector<std::pair<std::size_t, const Option*>> best_options(Filter filter) const {
    std::vector<std::pair<std::size_t, const Option*>> best;
    for (std::size_t index = 0; index < regions(); ++index) {
      const Option* chosen = nullptr;
      for (const Option& option : options_[index]) {
        if (filter(option) && (chosen == nullptr || (filter != is_any && option.form < chosen->form)))
          chosen = &option;
      }
      if (chosen != nullptr) best.emplace_back(index, chosen);
    }
    std::ranges::stable_sort(best, std::greater(), [&](const auto& entry) {
      return planner_.regions()[entry.first].finalists.back().excess - entry.second->finalist.excess;
    });
    return best;
  }

  std::vector<Tile> tiles_;
  std::shared_ptr<const Profile> profile_;
  Editor editor_;
  Planner planner_;
  std::vector<std::vector<const Tile*>> tiles_of_;
  std::vector<std::vector<Option>> options_;
};

}  // namespace

Proposals propose_edits(const Parameters& chip, const Profile& joined, const Profile* written) {
  SourceCode code(*joined.kernel.source);
  Proposals proposals;
  std::vector<Proposal>& all = proposals.all;
  const Proposer first(chip, code, joined, proposals.obstacles);
  std::vector<std::string> same_obstacles;
  std::optional<Proposer> second;
  if (written != nullptr) second.emplace(chip, code, *written, same_obstacles);

  first.propose(is_pitch, false, all);
  if (second) second->propose(is_pitch, false, all);
  first.propose(is_good_pitch_or_best, false, all);
  first.propose(is_any, false, all);
  first.propose(takes_no_room, all.size() > 2, all);
  first.propose(is_padding, true, all);
  if (second) second->propose(is_any, true, all);
  // One edit that fails takes the others of its proposal with it.
  for (const std::size_t rank : {0, 1}) {
    first.propose(is_pitch, true, all, rank);
    first.propose(is_any, true, all, rank);
  }
  first.propose(is_pitch, true, all, std::nullopt, false);
  return proposals;
}

}  // namespace smemsim::advise
