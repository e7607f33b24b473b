#include "src/sweep/plan/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "src/config/keys.h"
#include "src/frontend/cuda/cuda_input.h"
#include "src/frontend/cuda/launch/buffer_file.h"
#include "src/frontend/cuda/launch/option_files.h"
#include "src/frontend/survey.h"
#include "src/support/run_files.h"
#include "src/support/text.h"
#include "src/sweep/report/comparison.h"
#include "src/sweep/store/rows.h"

namespace smemsim::sweep {
namespace {

/// The messages of `check` name an option, so they need the line of a sweep file in front.
template <class Check>
auto checked_at(const Location& where, const Check& check) {
  try {
    return check();
  } catch (const InputError& error) {
    if (where.line == 0) throw;
    throw InputError(where, error.what());
  }
}

std::vector<Config> load_chips(const std::vector<std::string>& names, const Location& where) {
  std::vector<Config> chips;
  chips.reserve(names.size());
  for (const std::string& name : names)
    chips.push_back(checked_at(where, [&] { return Config::load(name); }));
  return chips;
}

/// Chips go by their own names, unless two share one.
ValueList labels_of(const std::vector<Config>& chips, std::vector<std::string> given) {
  for (std::size_t index = 0; index < chips.size(); ++index) {
    if (std::ranges::count(chips, chips[index].name(), &Config::name) == 1)
      given[index] = chips[index].name();
  }
  return ValueList::of(given);
}

Axis setting_axis(const Listing& listing) {
  Axis axis{AxisKind::kSetting, lower_case(listing.name), ValueList::parse(listing.items, listing.where)};
  for (std::uint64_t position = 0; position < axis.values.size(); ++position)
    checked_at(listing.where, [&] { check_override({listing.name, axis.values.at(position)}); });
  return axis;
}

Choices keys_of(const DesignListing& design, const std::vector<Listing>& swept) {
  Choices keys;
  for (const Listing& setting : design.settings) {
    const std::string key = lower_case(setting.name);
    if (setting.items.size() != 1 || !keys.emplace(key, setting.items.front()).second)
      throw InputError(setting.where,
                       "a design has one value of " + in_quotes(key) + "; another needs a design of its own");
    checked_at(setting.where, [&] { check_override({setting.name, setting.items.front()}); });
    if (std::ranges::any_of(swept, [&](const Listing& other) { return lower_case(other.name) == key; }))
      throw InputError(setting.where, in_quotes(key) + " is in a design, so --set cannot give it too");
  }
  return keys;
}

/// The chip as it is comes first, unless the user has listed it as a design without keys.
Axis design_axis(const SweepSpec& spec, std::vector<Choices>& designs) {
  std::vector<std::string> names;
  if (std::ranges::none_of(spec.designs,
                           [](const DesignListing& design) { return design.settings.empty(); })) {
    names.emplace_back("unchanged");
    designs.emplace_back();
  }
  for (const DesignListing& design : spec.designs) {
    if (design.name.empty() || std::ranges::count(names, design.name) != 0)
      throw InputError(design.where,
                       "each design needs a name of its own, and " + in_quotes(design.name) + " is none");
    names.push_back(design.name);
    designs.push_back(keys_of(design, spec.settings));
  }
  return {AxisKind::kDesign, "design", ValueList::of(names)};
}

/// Those of `--set`, and those of the designs.
std::vector<Listing> all_settings(const SweepSpec& spec) {
  std::vector<Listing> settings = spec.settings;
  for (const DesignListing& design : spec.designs)
    settings.insert(settings.end(), design.settings.begin(), design.settings.end());
  return settings;
}

std::vector<std::string> notes_on_keys(const SweepSpec& spec, const std::vector<Config>& chips) {
  std::set<std::string> keys;
  for (const Listing& setting : all_settings(spec)) keys.insert(lower_case(setting.name));
  std::vector<std::string> notes = fit_warnings(chips, std::vector<std::string>(keys.begin(), keys.end()));
  const auto phases_follow_banks = [](const Config& chip) {
    return chip.parameters().crossbar.phase_bytes == 0;
  };
  if (keys.contains("banks.ports") && (keys.contains("banks.count") || keys.contains("banks.width_bytes")) &&
      !keys.contains("crossbar.phase_bytes") && std::ranges::any_of(chips, phases_follow_banks)) {
    notes.emplace_back(
        "More or wider banks also widen the phases, and more ports do not. Set crossbar.phase_bytes to "
        "compare "
        "them on equal terms.");
  }
  return notes;
}

/// A key that `--set` gives is left out, since no row has the file's value.
std::vector<std::string> changed_chips(const std::vector<Config>& chips, const Grid& grid) {
  std::vector<std::string> sentences;
  for (std::size_t chip = 0; chip < chips.size(); ++chip) {
    Changes changes = chips[chip].changes();
    std::erase_if(changes.settings, [&](const Changes::Setting& setting) {
      return std::ranges::count(grid.axes(), setting.key, &Axis::name) != 0;
    });
    const std::string label = chips.size() > 1 ? grid.axes()[Grid::kArchAxis].values.at(chip) + ": " : "";
    for (const std::string& sentence : changes.sentences()) sentences.push_back(label + sentence);
  }
  return sentences;
}

Manifest manifest_of(const SweepSpec& spec, const std::vector<Workload>& workloads,
                     const std::vector<Config>& chips, const std::vector<std::string>& arch_names,
                     Shard shard) {
  std::vector<std::string> names;
  std::vector<KernelLabel> kernels;
  for (const Workload& workload : workloads) {
    names.push_back(workload.name);
    kernels.push_back(workload.kernel);
  }
  if (std::ranges::all_of(kernels, [](const KernelLabel& kernel) { return kernel.name.empty(); }))
    kernels.clear();

  std::vector<Axis> axes{{AxisKind::kInput, "input", ValueList::of(names)},
                         {AxisKind::kArch, "arch", labels_of(chips, arch_names)}};
  const auto add = [&](Axis axis, const Location& where) {
    if (std::ranges::count(axes, axis.name, &Axis::name) != 0)
      throw InputError(where, in_quotes(axis.name) + " is given twice; put all its values in one list");
    axes.push_back(std::move(axis));
  };
  std::vector<Choices> designs;
  if (!spec.designs.empty()) axes.push_back(design_axis(spec, designs));
  for (const Listing& listing : spec.settings) add(setting_axis(listing), listing.where);
  for (const Listing& listing : spec.definitions) {
    const bool is_taken = is_own_column(listing.name, spec.estimates, !kernels.empty()) ||
                          (listing.name == "design" && !designs.empty());
    add({AxisKind::kDefinition, (is_taken ? "define." : "") + listing.name,
         ValueList::parse(listing.items, listing.where)},
        listing.where);
  }

  Grid grid(std::move(axes));
  Choices baseline = choose_baseline(grid, spec.baseline);
  std::vector<std::string> changed = changed_chips(chips, grid);
  return {.release = SMEMSIM_VERSION,
          .title = spec.title,
          .grid = std::move(grid),
          .shard = shard,
          .baseline = std::move(baseline),
          .figures = figure_names(spec.estimates),
          .fingerprints = {},
          .kernels = std::move(kernels),
          .designs = std::move(designs),
          .notes = notes_on_keys(spec, chips),
          .changed_chips = std::move(changed)};
}

std::vector<SweptInput> open_inputs(const std::vector<std::string>& paths) {
  if (std::ranges::count(paths, "-") > 1) throw InputError({"-"}, "standard input is given twice");
  return {paths.begin(), paths.end()};
}

/// An option such as `--buffer 0=bins.bin` changes with the file that it names.
std::string fingerprint_of(const Listing& option) {
  std::string text;
  for (const std::string& item : option.items) {
    text += item + '\n';
    std::error_code absent;
    std::vector<std::string> parts = split(item, '=');
    if (parts.size() > 2) parts.push_back(item.substr(item.find('=') + 1));  // a path with `=` in it
    for (const std::string& part : parts) {
      const std::string path = cuda::path_of_buffer(part);
      text += std::filesystem::is_regular_file(path, absent) ? fingerprint_of_file(path) : "";
    }
  }
  return fingerprint_of_text(text);
}

bool is_set_by_user(const Provenance& provenance) {
  const auto is_its_file = [&](const std::string& name) {
    return provenance.where.file == "configs/" + name + ".toml";
  };
  return !provenance.where.file.empty() && std::ranges::none_of(shipped_architectures(), is_its_file);
}

std::string fingerprint_of(const Config& chip) {
  std::string text;
  for (const ConfigKey& key : config_keys()) {
    // A sweep that was saved before a key existed must still find the same chip.
    if (!key.is_later_addition || is_set_by_user(chip.provenance(key.name)))
      text += key.name + '=' + key.get(chip.parameters()) + '\n';
  }
  if (is_set_by_user(chip.provenance("cost.table"))) text += chip.prices().fingerprint;
  return fingerprint_of_text(text);
}

}  // namespace

Plan::Plan(SweepSpec spec, Shard shard)
    : spec_(std::move(spec)),
      arch_names_(expand_architectures(spec_.archs.items)),
      chips_(load_chips(arch_names_, spec_.archs.where)),
      inputs_(open_inputs(spec_.inputs)),
      workloads_(find_workloads(inputs_, spec_.reading, spec_.per_kernel)),
      manifest_(manifest_of(spec_, workloads_, chips_, arch_names_, shard)) {
  parameters_.resize(inputs_.size());
  if (!spec_.definitions.empty()) find_parameters();
}

void Plan::find_parameters() {
  std::vector<InputParameters> offered;
  offered.reserve(inputs_.size());
  for (const SweptInput& input : inputs_)
    offered.emplace_back(input.open(), spec_.reading.cuda.include_folders);

  std::size_t axis = grid().axes().size() - spec_.definitions.size();
  for (const Listing& listing : spec_.definitions) {
    const bool varies = grid().axes()[axis].varies();
    std::string hint;
    bool found = false;
    for (std::size_t input = 0; input < inputs_.size(); ++input) {
      const InputParameters& parameters = offered[input];
      // A fixed macro may be meant for a header that the compiler finds elsewhere.
      if (parameters.has(listing.name) || (parameters.are_macros() && !varies)) {
        found = true;
        parameters_[input].push_back({listing.name, axis});
        for (const std::string& item : listing.items) {
          if (item.find("..") == std::string::npos) parameters.check_value(item, listing.where);
        }
        continue;
      }
      if (hint.empty()) hint = suggestion(listing.name, parameters.names());
      warnings_.push_back(fmt::format("{} has no parameter {}, so its rows do not depend on it",
                                      printable(inputs_[input].name()), in_quotes(listing.name)));
    }
    for (std::size_t position = 0; position < workloads_.size(); ++position) {
      if (std::ranges::count(parameters_[workloads_[position].input], axis, &Parameter::axis) == 0)
        manifest_.lacking[grid().axes()[axis].name].push_back(position);
    }
    if (!found) throw InputError(listing.where, "no input has a parameter " + in_quotes(listing.name) + hint);
    ++axis;
  }
}

void Plan::note_files(bool all_must_exist) const {
  for (const auto& [name, description] : spec_.reading.cuda.buffers)
    RunFiles::note_input(cuda::path_of_buffer(description));
  for (const std::string& path : cuda::files_named_by(spec_.reading.cuda.compiler_options))
    RunFiles::note_input(path);
  for (const SweptInput& input : inputs_) {
    try {
      for (const std::string& path : files_drawn_on(input.open(), spec_.reading.cuda.include_folders))
        RunFiles::note_input(path);
    } catch (const InputError&) {
      if (all_must_exist) throw;
    }
  }
  RunFiles::confirm_inputs();
}

void Plan::keep_figures_of(const Manifest& begun) {
  if (manifest_.covers(begun)) manifest_.figures = begun.figures;
}

void Plan::take_fingerprints() {
  auto& fingerprints = manifest_.fingerprints;
  for (const SweptInput& input : inputs_)
    fingerprints["input " + input.name()] = input.fingerprint(spec_.reading.cuda.include_folders);
  for (std::size_t chip = 0; chip < chips_.size(); ++chip)
    fingerprints["the config of " + grid().axes()[Grid::kArchAxis].values.at(chip)] =
        fingerprint_of(chips_[chip]);
  for (const Listing& setting : all_settings(spec_)) {
    if (lower_case(setting.name) == "cost.table") fingerprints["a table of costs"] += fingerprint_of(setting);
  }
  for (const Listing& option : spec_.options) {
    if (option.name != "no-cache") fingerprints["option --" + option.name] = fingerprint_of(option);
  }
  RunFiles::confirm_inputs();
}

Config Plan::chip_at(Point point) const {
  std::vector<Override> overrides;
  for (std::size_t axis = 0; axis < grid().axes().size(); ++axis) {
    const AxisKind kind = grid().axes()[axis].kind;
    if (kind == AxisKind::kSetting)
      overrides.push_back({grid().axes()[axis].name, grid().value(point, axis)});
    if (kind != AxisKind::kDesign) continue;
    for (const auto& [key, value] : manifest_.designs[grid().position(point, axis)])
      overrides.push_back({key, value});
  }
  return chips_[grid().position(point, Grid::kArchAxis)].with(overrides);
}

const Workload& Plan::workload_at(Point point) const {
  return workloads_[grid().position(point, Grid::kInputAxis)];
}

TextSource Plan::source_at(Point point) const {
  const Workload& workload = workload_at(point);
  return workload.trace.empty() ? inputs_[workload.input].open() : TextSource(workload.trace);
}

InputOptions Plan::reading_at(Point point) const {
  const Workload& workload = workload_at(point);
  InputOptions reading = spec_.reading;
  if (!workload.kernel.name.empty()) reading.kernel = workload.pick;
  // A sweep that was begun before rows named their code has rows from PTX.
  if (std::ranges::count(manifest_.figures, "code") == 0 &&
      cuda::is_source_name(inputs_[workload.input].path()))
    reading.cuda.code = KernelCode::Kind::kPtx;
  for (const Parameter& parameter : parameters_[workload.input])
    reading.definitions[parameter.name] = grid().value(point, parameter.axis);
  return reading;
}

bool Plan::varies_input_at(Point point) const {
  return std::ranges::any_of(parameters_[workload_at(point).input], [&](const Parameter& parameter) {
    return grid().axes()[parameter.axis].varies();
  });
}

}  // namespace smemsim::sweep
