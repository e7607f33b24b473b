#include "src/views/html/report_accesses.h"

#include <algorithm>

#include "src/sim/seats.h"
#include "src/support/text.h"
#include "src/views/explain/findings.h"

namespace smemsim {
namespace {

using Json = nlohmann::json;

// The page says where each of these cut something.
constexpr unsigned kMostWavefronts = 128;
constexpr std::size_t kMostAccesses = 1000;
constexpr std::size_t kMostPasses = 32 * kMostAccesses;
constexpr std::size_t kMostBytesOfSites = 100'000;
constexpr std::size_t kMostBytesOfPictures = 600'000;

std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json wavefronts_of(const AccessRecord& access, const std::vector<Section>& sections) {
  const auto used = [&](const WordMasks& masks) {
    std::vector<LaneMask> words(access.instruction.op.words());
    for (unsigned word = 0; word < words.size(); ++word) words[word] = masks[word];
    return words;
  };
  Json wavefronts = Json::array();
  for (std::size_t index = 0; index < sections.size(); ++index) {
    for (const SettledWavefront& wavefront : sections[index].wavefronts) {
      if (wavefront.number == kMostWavefronts) return wavefronts;
      wavefronts.push_back(
          {index, wavefront.conflict, used(wavefront.granted), used(wavefront.waiting()), wavefront.dropped});
    }
  }
  return wavefronts;
}

Json picture_of(const AccessRecord& access, const Config& config) {
  const std::vector<Section> sections = sections_of(access);
  Json picture{{"cost", cost_in_words(access)},
               {"total", access.wavefronts.size()},
               {"wavefronts", wavefronts_of(access, sections)}};
  for (const Section& section : sections) {
    if (section.wavefronts.front().number < kMostWavefronts) picture["sections"].push_back(section.title);
  }
  const WordMasks all(access.instruction.active, 0, access.instruction.op.words());
  for (const Seat& seat : seats_of(access.instruction, all, BankMap(config.parameters().banks)))
    picture["seats"].push_back({seat.lane, seat.word, seat.address, seat.bank, seat.row});
  for (const Finding& finding : findings_of(access, config))
    picture["findings"].push_back({finding.text, shortened(evidence_of(finding, config), kLongestPageText)});
  return picture;
}

/// The cycles of its passes and replays count from its issue.
Json row_of(const AccessLife& life, std::size_t site) {
  Json passes = Json::array();
  for (const AccessLife::Pass& pass : life.passes) {
    passes.push_back({pass.in_banks.from - life.issue, pass.in_banks.to - pass.in_banks.from,
                      pass.wavefront.conflict ? 1 : 0});
  }
  Json replays = Json::array();
  for (const Cycle replay : life.replays) replays.push_back(replay - life.issue);
  return {{"id", life.id},
          {"kernel", life.kernel + 1},
          {"block", life.issuer.block},
          {"warp", life.issuer.warp},
          {"site", site},
          {"line", life.line},
          {"stages", {life.issue, life.in_service().from, life.returning().from, life.complete}},
          {"passes", std::move(passes)},
          {"replays", std::move(replays)}};
}

}  // namespace

Json page_object(const Record& record) {
  Json object = Json::object();
  for (const auto& [name, value] : record) {
    if (const auto* count = std::get_if<std::uint64_t>(&value)) object[name] = *count;
    if (const auto* measure = std::get_if<double>(&value)) object[name] = *measure;
    if (const auto* truth = std::get_if<bool>(&value)) object[name] = *truth;
    if (const auto* text = std::get_if<std::string>(&value))
      object[name] = shortened(*text, kLongestPageText);
  }
  return object;
}

std::size_t Pictures::add(const AccessRecord& access) {
  Json picture = picture_of(access, config_);
  const auto [entry, is_new] = by_text_.try_emplace(text_of(picture), pictures_.size());
  if (is_new) {
    bytes_ += entry->first.size();
    pictures_.push_back(std::move(picture));
  }
  return by_access_[access.id] = entry->second;
}

std::optional<std::size_t> Pictures::find(AccessId id) const {
  const auto found = by_access_.find(id);
  return found == by_access_.end() ? std::nullopt : std::optional(found->second);
}

void AccessRows::begin_kernel(const Kernel& kernel) {
  LifeObserver::begin_kernel(kernel);
  recorder_.clear();
}

void AccessRows::on_issue(Cycle cycle, unsigned scheduler, const Request& request) {
  if (!is_left_out(request.id)) LifeObserver::on_issue(cycle, scheduler, request);
}

void AccessRows::on_bank_access(Cycle cycle, const Transit& transit) {
  if (is_left_out(transit.request->id)) return;
  LifeObserver::on_bank_access(cycle, transit);
  recorder_.add(transit);
}

void AccessRows::on_complete(const Request& request) {
  completing_ = &request;
  if (!is_left_out(request.id)) LifeObserver::on_complete(request);
}

void AccessRows::on_life(const AccessLife& life) {
  entries_[life.id] = {life, places().site(life.site), recorder_.record_of(*completing_)};
  passes_ += life.passes.size();
  while (entries_.size() > kMostAccesses || (passes_ > kMostPasses && entries_.size() > 1)) {
    const AccessLife& last = entries_.rbegin()->second.life;
    first_left_out_ = last.id;
    first_left_out_issue_ = last.issue;
    passes_ -= last.passes.size();
    entries_.erase(first_left_out_);
  }
}

Json AccessRows::json(Pictures& pictures) const {
  Json json{{"rows", Json::array()}, {"sites", Json::array()}};
  if (first_left_out_issue_ != kNever) json["left_out_from"] = first_left_out_issue_;
  std::map<std::string, std::size_t> sites;
  std::size_t site_bytes = 0;
  std::vector<const AccessRecord*> listed;
  for (const auto& [id, entry] : entries_) {
    if (site_bytes > kMostBytesOfSites) {
      json["left_out_from"] = entry.life.issue;
      break;
    }
    Json site = page_object({{"file", entry.site.where.file},
                             {"label", entry.site.label},
                             {"op", to_string(entry.life.op)},
                             {"text", entry.site.text}});
    const auto [known, is_new] = sites.try_emplace(text_of(site), sites.size());
    if (is_new) {
      site_bytes += known->first.size();
      json["sites"].push_back(std::move(site));
    }
    json["rows"].push_back(row_of(entry.life, known->second));
    listed.push_back(&entry.record);
  }

  const std::size_t most_bytes = pictures.bytes() + kMostBytesOfPictures;
  std::stable_partition(listed.begin(), listed.end(),
                        [](const AccessRecord* access) { return access->cost.bank_conflicts != 0; });
  for (const AccessRecord* const access : listed) {
    if (pictures.bytes() < most_bytes) pictures.add(*access);
  }
  for (Json& row : json["rows"]) {
    if (const auto picture = pictures.find(row["id"])) row["picture"] = *picture;
  }
  return json;
}

}  // namespace smemsim
