#include "src/advise/uses.h"

#include <map>
#include <set>

namespace smemsim::advise {
namespace {

/// More than this are the rounds of an unrolled loop, and no uses that anyone would give a layout each.
constexpr std::size_t kMostUses = 8;

/// Some places, and the addresses between their lowest and their highest.
struct Group {
  std::vector<std::size_t> places{};
  Address begin = UINT32_MAX;
  Address end = 0;

  void cover(Address from, Address to) {
    begin = std::min(begin, from);
    end = std::max(end, to);
  }
  void add(const Group& other) {
    places.insert(places.end(), other.places.begin(), other.places.end());
    cover(other.begin, other.end);
  }
};

/// The uses of one stretch of addresses.
using Buffer = std::vector<Group>;

Group all_of(const std::vector<Group>& groups) {
  Group all;
  for (const Group& group : groups) all.add(group);
  return all;
}

/// The groups that overlap, by address. They keep their order within each set.
std::vector<Buffer> overlapping(const std::vector<Group>& groups) {
  std::multimap<Address, std::size_t> by_begin;
  for (std::size_t index = 0; index < groups.size(); ++index) by_begin.emplace(groups[index].begin, index);
  std::vector<std::size_t> set_of(groups.size());
  std::size_t sets = 0;
  Address end = 0;
  for (const auto& [begin, index] : by_begin) {
    if (begin >= end) ++sets;
    end = std::max(end, groups[index].end);
    set_of[index] = sets - 1;
  }
  std::vector<Buffer> result(sets);
  for (std::size_t index = 0; index < groups.size(); ++index) result[set_of[index]].push_back(groups[index]);
  return result;
}

class UseFinder {
 public:
  UseFinder(const Region& region, const Profile& profile) : region_(region), profile_(profile) {
    for (const Pattern* pattern : region.patterns) {
      for (const Pattern::Share& share : pattern->shares) {
        single_[share.place].cover(pattern->begin(), pattern->end());
        patterns_[share.place].push_back(pattern);
      }
    }
    for (const EngineOperand& part : region.engine_parts) single_[part.place].cover(part.begin, part.end);
    for (auto& [place, group] : single_) group.places = {place};
  }

  std::vector<Region> run() {
    find_buffers(region_.places());
    if (std::ranges::all_of(buffers_, [](const Buffer& buffer) { return buffer.size() == 1; })) return {};
    std::vector<Region> parts;
    Address used = region_.earliest;
    for (const Buffer& buffer : buffers_) {
      const Group all = all_of(buffer);
      for (const Group& group : buffer) {
        // What is never touched at the region's ends goes with the nearest part.
        const bool is_first = &buffer == &buffers_.front() && group.begin == all.begin;
        const bool is_last = &buffer == &buffers_.back() && group.end == all.end;
        Region& part = parts.emplace_back(
            region_.part(is_first ? region_.begin : group.begin, is_last ? region_.end : group.end));
        part.earliest = used;
        part.use = buffer.size() == 1 ? 0 : &group - buffer.data() + 1;
        fill(part, {group.places.begin(), group.places.end()});
      }
      used = all.end;
    }
    return parts;
  }

 private:
  std::vector<Group> singly(const std::vector<std::size_t>& places) const {
    std::vector<Group> groups;
    groups.reserve(places.size());
    for (const std::size_t place : places) groups.push_back(single_.at(place));
    return groups;
  }

  /// Data that stays for long ties all places together, so a set is looked at again without what lies apart.
  void find_buffers(const std::vector<std::size_t>& places) {
    std::vector<Group> in_time;
    for (const std::vector<std::size_t>& set : profile_.lifetimes.apart_in_time(places))
      in_time.push_back(all_of(singly(set)));
    for (const Buffer& found : overlapping(in_time)) {
      const Buffer buffer = without_repeats(found);
      if (buffer.size() > 1 && buffer.size() <= kMostUses) {
        buffers_.push_back(buffer);
        continue;
      }
      const Group all = all_of(buffer);
      const std::vector<Buffer> stretches = overlapping(singly(all.places));
      if (stretches.size() > 1) {
        for (const Buffer& stretch : stretches) find_buffers(all_of(stretch).places);
      } else if (!buffers_.empty() && buffers_.back().size() == 1) {
        buffers_.back().front().add(all);
      } else {
        buffers_.push_back({all});
      }
    }
  }

  /// Uses that make the very same accesses are one.
  Buffer without_repeats(const Buffer& buffer) {
    Buffer result;
    std::map<std::set<const Pattern*>, std::size_t> known;
    for (const Group& group : buffer) {
      std::set<const Pattern*> accesses;
      for (const std::size_t place : group.places)
        accesses.insert(patterns_[place].begin(), patterns_[place].end());
      const auto [same, is_new] = known.try_emplace(std::move(accesses), result.size());
      if (is_new) result.emplace_back();
      result[same->second].add(group);
    }
    return result;
  }

  void fill(Region& part, const std::set<std::size_t>& places) const {
    for (const EngineOperand& operand : region_.engine_parts) {
      if (places.contains(operand.place)) part.engine_parts.push_back(operand);
    }
    const auto is_foreign = [&](const Pattern::Share& share) { return !places.contains(share.place); };
    for (const Pattern* pattern : region_.patterns) {
      if (!std::ranges::all_of(pattern->shares, is_foreign)) part.add(*pattern);
    }
    if (part.use == 0) return;

    // The declared rows may suit one use at most, and a change of them would reach all.
    part.array.extents.clear();
    for (const SharedArray& alias : profile_.kernel.arrays) {
      const bool holds_it = alias.offset <= part.begin && part.end <= alias.offset + alias.bytes;
      if (holds_it && (part.array.bytes == 0 || alias.bytes < part.array.bytes)) part.array = alias;
    }
    const auto sites = std::make_shared<UseSites>();
    sites->range = {part.begin, part.end};
    for (const std::size_t place : places) sites->keys.push_back(key_of(profile_.places[place]));
    std::ranges::sort(sites->keys);
    for (const Pattern*& pattern : part.patterns) {
      Pattern& own = sites->patterns.emplace_back(*pattern);
      std::erase_if(own.shares, is_foreign);
      own.place = own.shares.front().place;
      own.count = 0;
      own.is_wmma = false;
      for (const Pattern::Share& share : own.shares) {
        own.count += share.count;
        own.is_wmma |= is_wmma(profile_.places[share.place]);
      }
      pattern = &own;
    }
    part.use_sites = sites;
  }

  const Region& region_;
  const Profile& profile_;
  std::map<std::size_t, Group> single_;                          ///< each place by itself
  std::map<std::size_t, std::vector<const Pattern*>> patterns_;  ///< by place
  std::vector<Buffer> buffers_;
};

}  // namespace

std::vector<Region> uses_of(const Region& region, const Profile& profile) {
  if (!profile.lifetimes.is_known() || region.consumer() == Consumer::kUnseen) return {};
  return UseFinder(region, profile).run();
}

}  // namespace smemsim::advise
