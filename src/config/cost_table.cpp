#include "src/config/cost_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "models/isa/lanes.h"
#include "src/config/config_file.h"
#include "src/config/shipped.h"
#include "src/support/text.h"
#include "src/support/text_source.h"
#include "src/support/toml_file.h"

namespace smemsim {
namespace {

using Grid = CostTable::Grid;
using Reals = std::vector<double>;

constexpr std::size_t kLargestFile = 1 << 20;
constexpr double kLargestFigure = 1e12;

/// A list in the file. Each of its entries gives all these keys: first the sizes, then the figures.
struct Part {
  std::string list;
  std::vector<std::string> sizes;
  std::vector<std::string> figures;
};
Part bank_part() { return {"banks", {"ports", "width_bytes", "bytes"}, {"read_pj", "write_pj", "area_mm2"}}; }
Part crossbar_part() { return {"crossbars", {"words"}, {"word_pj", "area_mm2"}}; }

void refuse_other_keys(const std::string& file, const toml::table& table,
                       const std::vector<std::string>& known) {
  for (const auto& [key, node] : table) {
    const std::string name(key.str());
    if (std::ranges::count(known, name) != 0) continue;
    throw InputError(place_in(file, node),
                     fmt::format("unknown key {}; expected {}", in_quotes(name), fmt::join(known, ", ")));
  }
}

Reals read_numbers(const std::string& file, const toml::table& entry, const std::vector<std::string>& keys) {
  Reals numbers;
  for (const std::string& key : keys) {
    const toml::node* const node = entry.get(key);
    if (node == nullptr) throw InputError(place_in(file, entry), key + " is missing");
    numbers.push_back(node->is_number() ? node->value_or(0.0) : 0.0);
    if (std::isnan(numbers.back()) || numbers.back() < 1 / kLargestFigure || numbers.back() > kLargestFigure)
      throw InputError(place_in(file, *node), key + " must be a number above 0, from 1e-12 to 1e12");
  }
  return numbers;
}

Grid read_part(const std::string& file, const toml::table& root, const Part& part) {
  std::vector<std::string> keys = part.sizes;
  keys.insert(keys.end(), part.figures.begin(), part.figures.end());
  const toml::node* const list = root.get(part.list);
  if (list == nullptr || !list->is_array_of_tables()) {
    throw InputError(
        list == nullptr ? Location{file} : place_in(file, *list),
        fmt::format("{} must list at least one entry, each with {}", part.list, fmt::join(keys, ", ")));
  }
  Grid grid;
  for (const toml::node& node : *list->as_array()) {
    const toml::table& entry = *node.as_table();
    refuse_other_keys(file, entry, keys);
    if (!grid.emplace(read_numbers(file, entry, part.sizes), read_numbers(file, entry, part.figures)).second)
      throw InputError(place_in(file, node),
                       fmt::format("an earlier entry has the same {}", fmt::join(part.sizes, ", ")));
  }
  return grid;
}

/// Looks up the figures for some sizes, one size after another. Each follows a straight line, on logarithmic
/// axes, through the two nearest entries.
class Lookup {
 public:
  Lookup(const Grid& grid, Part part, Reals wanted)
      : grid_(grid), part_(std::move(part)), wanted_(std::move(wanted)) {}

  /// Among the entries whose first sizes are `fixed`.
  Reals figures(Reals fixed = {}) {
    const std::size_t axis = fixed.size();
    if (axis == wanted_.size()) return grid_.at(fixed);
    const Reals steps = steps_after(fixed);
    const double wanted = wanted_[axis];
    const auto at = [&](double step) {
      fixed.resize(axis);
      fixed.push_back(step);
      return figures(fixed);
    };
    if (std::ranges::binary_search(steps, wanted)) return at(wanted);
    if (wanted < steps.front() || wanted > steps.back())
      outside.insert(fmt::format("{} = {:.0f}", part_.sizes[axis], wanted));
    if (steps.size() == 1) return in_proportion(at(steps.front()), axis, wanted / steps.front());

    const auto upper = std::lower_bound(steps.begin() + 1, steps.end() - 1, wanted);
    const double share = std::log(wanted / upper[-1]) / std::log(upper[0] / upper[-1]);
    Reals result = at(upper[-1]);
    const Reals above = at(upper[0]);
    for (std::size_t index = 0; index < result.size(); ++index)
      result[index] *= std::pow(above[index] / result[index], share);
    return result;
  }

  std::set<std::string> outside;

 private:
  Reals steps_after(const Reals& fixed) const {
    Reals steps;
    for (auto entry = grid_.lower_bound(fixed);
         entry != grid_.end() && std::equal(fixed.begin(), fixed.end(), entry->first.begin()); ++entry) {
      if (steps.empty() || steps.back() != entry->first[fixed.size()])
        steps.push_back(entry->first[fixed.size()]);
    }
    return steps;
  }

  /// A single entry gives no slope. Area then grows in proportion, and energy with its square root, as the
  /// length of a wire does. A wider bank holds no more bytes, but moves more in each access.
  Reals in_proportion(Reals result, std::size_t axis, double ratio) const {
    const bool is_width = part_.sizes[axis] == "width_bytes";
    for (std::size_t index = 0; index < result.size(); ++index) {
      const bool is_area = part_.figures[index] == "area_mm2";
      result[index] *= is_width ? (is_area ? 1 : ratio) : (is_area ? ratio : std::sqrt(ratio));
    }
    return result;
  }

  const Grid& grid_;
  Part part_;
  Reals wanted_;
};

/// The outputs of a crossbar from the lanes that has as many switches as the chip's. A full one joins each
/// lane to every word of every port. A narrow one joins it to each of its paths. For any of the banks' words
/// to cross together, each path must also reach all of them but one for each other path.
unsigned crossbar_outputs(const Parameters& chip) {
  const unsigned words = chip.banks.row_bytes() / kWordBytes * chip.banks.ports;
  const unsigned paths = std::min(chip.crossbar.words_per_cycle, words);
  return std::min(words, paths + (paths * (words - paths + 1) + kWarpSize - 1) / kWarpSize);
}

}  // namespace

CostTable::CostTable(const std::string& file, std::string_view text)
    : name_(printable(std::filesystem::path(file).stem().string())) {
  const toml::table root = parse_toml(file, text);
  refuse_other_keys(file, root, {"source", "banks", "crossbars"});
  source_ = printable(root["source"].value_or(std::string()));
  if (source_.empty())
    throw InputError({file}, "source is missing: say in a string where the figures come from");
  banks_ = read_part(file, root, bank_part());
  crossbars_ = read_part(file, root, crossbar_part());
}

std::shared_ptr<const CostTable> CostTable::load(const std::string& name_or_path, const Location& named_at) {
  if (names_a_file(name_or_path))
    return std::make_shared<CostTable>(
        CostTable(name_or_path, TextSource(name_or_path).read_rest(kLargestFile)));
  static const auto shipped = [] {
    std::map<std::string, std::shared_ptr<const CostTable>> tables;
    for (const auto& [name, text] : shipped_cost_tables())
      tables[name] = std::make_shared<CostTable>(CostTable("configs/costs/" + name + ".toml", text));
    return tables;
  }();
  if (const auto found = shipped.find(lower_case(name_or_path)); found != shipped.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(shipped.size());
  for (const auto& entry : shipped) names.push_back(entry.first);
  throw InputError(named_at, fmt::format("unknown table of costs {}; give a .toml file or one of {}",
                                         in_quotes(name_or_path), fmt::join(names, ", ")));
}

bool CostTable::prices_key(std::string_view key) {
  return key == "banks.count" || key == "banks.width_bytes" || key == "banks.ports" ||
         key == "sm.shared_bytes" || key == "crossbar.words_per_cycle" || key == "cost.table";
}

Prices CostTable::prices_of(const Parameters& chip) const {
  const BankParameters& banks = chip.banks;
  const double bank_bytes = static_cast<double>(chip.sm.shared_bytes) / banks.count;
  const double words = crossbar_outputs(chip);
  Lookup bank_lookup(banks_, bank_part(), {1.0 * banks.ports, 1.0 * banks.width_bytes, bank_bytes});
  Lookup crossbar_lookup(crossbars_, crossbar_part(), {words});
  const Reals bank = bank_lookup.figures();
  const Reals crossbar = crossbar_lookup.figures();

  std::vector<std::string> outside;
  if (!bank_lookup.outside.empty())
    outside.push_back(fmt::format("banks with {}", fmt::join(bank_lookup.outside, ", ")));
  if (!crossbar_lookup.outside.empty()) outside.push_back(fmt::format("a crossbar of {} words", words));
  return {.read_pj = bank[0],
          .write_pj = bank[1],
          .word_pj = crossbar[0],
          .area_mm2 = banks.count * bank[2] + 2 * crossbar[1],
          .table = name_,
          .source = source_,
          .fingerprint = fmt::format("{:.9g} {:.9g}", fmt::join(bank, " "), fmt::join(crossbar, " ")),
          .outside = fmt::format("{}", fmt::join(outside, " and "))};
}

}  // namespace smemsim
