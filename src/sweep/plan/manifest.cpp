#include "src/sweep/plan/manifest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "src/support/text.h"

namespace smemsim::sweep {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kFormat = "smemsim sweep journal";
constexpr int kFormatVersion = 1;
constexpr std::array<std::string_view, kStatusCount> kStatusNames{"ok",      "refused", "bad-input",
                                                                  "crashed", "failed",  "stopped"};
constexpr std::array<std::string_view, 5> kAxisKinds{"input", "arch", "design", "set", "define"};

void require(bool sound, const Location& where) {
  if (!sound) throw InputError(where, "this line of the journal is damaged");
}

/// Reads a line with `read`, for which anything missing or of the wrong type means damage.
template <class Read>
auto decoded(std::string_view line, const Location& where, const Read& read) {
  const Json json = Json::parse(line, nullptr, false);
  try {
    return read(json);
  } catch (const Json::exception&) {
    require(false, where);
    throw;
  }
}

template <class Enum, std::size_t kCount>
Enum named(const Json& name, const std::array<std::string_view, kCount>& names, const Location& where) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  require(found != names.end(), where);
  return static_cast<Enum>(found - names.begin());
}

Grid read_grid(const Json& entries, const Location& where) {
  std::vector<Axis> axes;
  for (const Json& entry : entries) {
    Axis axis{named<AxisKind>(entry.at("kind"), kAxisKinds, where), entry.at("name"), {}};
    const std::vector<std::string> items = entry.at("values");
    require(!items.empty(), where);
    axis.values = axis.has_names() ? ValueList::of(items) : ValueList::parse(items, where);
    axes.push_back(std::move(axis));
  }
  require(axes.size() > Grid::kArchAxis && axes[Grid::kInputAxis].kind == AxisKind::kInput, where);
  return Grid(std::move(axes));
}

/// Release 1.0 wrote none of these keys.
void read_later_keys(const Json& json, Manifest& manifest, const Location& where) {
  for (const Json& kernel : json.value("kernels", Json::array()))
    manifest.kernels.push_back({kernel.at("file"), kernel.at("name"), kernel.at("group")});
  manifest.designs = json.value("designs", manifest.designs);
  manifest.lacking = json.value("lacking", manifest.lacking);
  manifest.notes = json.value("notes", manifest.notes);
  manifest.changed_chips = json.value("changed_chips", manifest.changed_chips);
  for (const Axis& axis : manifest.grid.axes()) {
    if (axis.kind == AxisKind::kInput)
      require(manifest.kernels.empty() || manifest.kernels.size() == axis.values.size(), where);
    if (axis.kind == AxisKind::kDesign) require(manifest.designs.size() == axis.values.size(), where);
  }
}

std::string difference(const Grid& one, const Grid& other) {
  const auto names = [](const Grid& grid) {
    std::string text;
    for (const Axis& axis : grid.axes()) text += (text.empty() ? "" : ", ") + axis.name;
    return text;
  };
  if (names(one) != names(other)) return fmt::format("the axes differ ({}; {})", names(one), names(other));
  for (std::size_t index = 0; index < std::min(one.axes().size(), other.axes().size()); ++index) {
    const Axis& left = one.axes()[index];
    const Axis& right = other.axes()[index];
    if (left == right) continue;
    const auto items = [](const Axis& axis) { return fmt::to_string(fmt::join(axis.values.items(), ",")); };
    return fmt::format("the values of {} differ ({}; {})", left.name, in_quotes(items(left)),
                       in_quotes(items(right)));
  }
  return {};
}

/// `wide (banks.count=64)` for each of the first designs that do not go by their keys.
std::vector<std::string> spelled_designs(const ValueList& names, const std::vector<Choices>& designs) {
  constexpr std::size_t kMostSpelled = 20;
  std::vector<std::string> spelled;
  for (std::size_t design = 0; design < designs.size(); ++design) {
    std::vector<std::string> keys;
    for (const auto& [key, value] : designs[design]) keys.push_back(fmt::format("{}={}", key, value));
    if (!keys.empty() && !std::ranges::is_permutation(keys, split(names.at(design), ',')))
      spelled.push_back(fmt::format("{} ({})", names.at(design), fmt::join(keys, ", ")));
  }
  if (const std::size_t all = spelled.size(); all > kMostSpelled) {
    spelled.resize(kMostSpelled);
    spelled.push_back(fmt::format("and {} more, whose keys --format csv gives", grouped(all - kMostSpelled)));
  }
  return spelled;
}

}  // namespace

std::size_t Manifest::figure(const std::string& name) const {
  const auto found = std::ranges::find(figures, name);
  if (found == figures.end()) throw InputError("the sweep's results lack " + in_quotes(name));
  return found - figures.begin();
}

bool Manifest::has_estimates() const { return std::ranges::count(figures, kEstimatedTime) != 0; }

std::vector<std::string> Manifest::changes() const {
  std::map<AxisKind, std::vector<std::string>> items;
  for (const Axis& axis : grid.axes()) {
    if (axis.kind == AxisKind::kDesign) items[axis.kind] = spelled_designs(axis.values, designs);
    if (!axis.has_names() && !axis.varies()) items[axis.kind].push_back(axis.name + '=' + axis.values.at(0));
  }
  std::vector<std::string> sentences = changed_chips;
  for (const auto& [kind, lead] :
       {std::pair{AxisKind::kSetting, "Set for every row"}, std::pair{AxisKind::kDesign, "Designs"},
        std::pair{AxisKind::kDefinition, "Defined"}}) {
    if (!items[kind].empty()) sentences.push_back(fmt::format("{}: {}.", lead, fmt::join(items[kind], ", ")));
  }
  return sentences;
}

bool Manifest::covers(const Manifest& other) const {
  return std::ranges::all_of(other.figures,
                             [&](const std::string& name) { return std::ranges::count(figures, name) != 0; });
}

std::string_view name_of(Status status) { return kStatusNames.at(static_cast<std::size_t>(status)); }

std::string encode(const Manifest& manifest) {
  Json json;
  json["format"] = kFormat;
  json["version"] = kFormatVersion;
  json["release"] = manifest.release;
  json["title"] = manifest.title;
  json["shard"] = manifest.shard.text();
  json["baseline"] = manifest.baseline;
  json["figures"] = manifest.figures;
  json["fingerprints"] = manifest.fingerprints;
  for (const KernelLabel& kernel : manifest.kernels)
    json["kernels"].push_back({{"file", kernel.file}, {"name", kernel.name}, {"group", kernel.group}});
  if (!manifest.designs.empty()) json["designs"] = manifest.designs;
  if (!manifest.lacking.empty()) json["lacking"] = manifest.lacking;
  if (!manifest.notes.empty()) json["notes"] = manifest.notes;
  if (!manifest.changed_chips.empty()) json["changed_chips"] = manifest.changed_chips;
  for (const Axis& axis : manifest.grid.axes()) {
    json["axes"].push_back({{"kind", kAxisKinds.at(static_cast<std::size_t>(axis.kind))},
                            {"name", axis.name},
                            {"values", axis.values.items()}});
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Manifest decode_manifest(std::string_view line, const Location& where) {
  return decoded(line, where, [&](const Json& json) {
    if (!json.contains("format") || json["format"] != kFormat)
      throw InputError(where, "this is not the journal of a sweep");
    if (json.at("version") != kFormatVersion)
      throw InputError(where, fmt::format("this release reads journals of version {}", kFormatVersion));
    Manifest manifest{.release = json.at("release"),
                      .title = json.at("title"),
                      .grid = read_grid(json.at("axes"), where),
                      .shard = Shard::parse(json.at("shard"), where),
                      .baseline = json.at("baseline"),
                      .figures = json.at("figures"),
                      .fingerprints = json.at("fingerprints")};
    read_later_keys(json, manifest, where);
    return manifest;
  });
}

std::string encode(const Outcome& outcome) {
  std::string line =
      fmt::format("[{},\"{}\",{}", outcome.point, name_of(outcome.status), json_string(outcome.error));
  for (const Cell& figure : outcome.figures) line.append(",").append(json_value(figure));
  if (!outcome.found_files.empty())
    line += ',' + Json(outcome.found_files).dump(-1, ' ', false, Json::error_handler_t::replace);
  return line + ']';
}

Outcome decode_outcome(std::string_view line, const Manifest& manifest, const Location& where) {
  return decoded(line, where, [&](const Json& json) {
    constexpr std::size_t kFirstFigure = 3;
    Outcome outcome{json.at(0), named<Status>(json.at(1), kStatusNames, where), json.at(2)};
    for (std::size_t index = kFirstFigure; index < json.size(); ++index) {
      const Json& figure = json[index];
      if (figure.is_object()) {
        figure.get_to(outcome.found_files);
      } else if (figure.is_null()) {
        outcome.figures.emplace_back();
      } else if (figure.is_string()) {
        outcome.figures.emplace_back(figure.get<std::string>());
      } else if (figure.is_boolean()) {
        outcome.figures.emplace_back(figure.get<bool>());
      } else if (figure.is_number_unsigned()) {
        outcome.figures.emplace_back(figure.get<std::uint64_t>());
      } else {
        outcome.figures.emplace_back(figure.get<double>());
      }
    }
    require(outcome.point < manifest.grid.size(), where);
    require(outcome.figures.size() == (outcome.status == Status::kOk ? manifest.figures.size() : 0), where);
    return outcome;
  });
}

std::string difference(const Manifest& one, const Manifest& other) {
  // Names that are not UTF-8 change when stored, so both sides are compared as stored.
  const Manifest left = decode_manifest(encode(one), {});
  const Manifest right = decode_manifest(encode(other), {});
  if (left.has_estimates() != right.has_estimates()) return "only one of them has --estimate";
  if (!left.covers(right) && !right.covers(left))
    return printable(fmt::format("the releases of smemsim differ ({}; {})", left.release, right.release));
  if (const std::string grids = difference(left.grid, right.grid); !grids.empty()) return printable(grids);
  if (left.designs != right.designs) return "the keys of a design differ";

  std::vector<std::pair<std::string, std::string>> unmatched;
  std::set_symmetric_difference(left.fingerprints.begin(), left.fingerprints.end(),
                                right.fingerprints.begin(), right.fingerprints.end(),
                                std::back_inserter(unmatched));
  return unmatched.empty() ? "" : printable(unmatched.front().first) + " differs";
}

}  // namespace smemsim::sweep
