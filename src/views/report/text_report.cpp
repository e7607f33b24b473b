#include "src/views/report/text_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <ostream>
#include <span>

#include "src/frontend/common/code_words.h"
#include "src/frontend/common/kernel_name.h"
#include "src/frontend/common/notes.h"
#include "src/support/text.h"
#include "src/views/report/estimate_words.h"
#include "src/views/report/result_records.h"
#include "src/views/report/text_table.h"

namespace smemsim {
namespace {

constexpr std::size_t kLongestCell = 60;
constexpr std::size_t kFewestEngineSites = 12;

using Row = std::vector<std::string>;

double ratio(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// Or all whole ones, if there are more.
std::string three_digits(double number) {
  return number < 100 ? fmt::format("{:.3g}", number) : grouped(std::llround(number));
}

std::string warp_time(const StateCycles& cycles) {
  auto states = kAllWarpStates;
  std::stable_sort(states.begin(), states.end(),
                   [&](WarpState left, WarpState right) { return cycles[left] > cycles[right]; });
  Row parts;
  for (const WarpState state : states) {
    if (cycles[state] != 0)
      parts.push_back(percent(ratio(cycles[state], cycles.total())) + ' ' + spoken(state));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string conflict_cost(Cycle cycles, Cycle ideal) {
  if (ideal >= cycles) return fmt::format("none: {} without conflicts", counted(ideal, "cycle"));
  return fmt::format("{} ({} of the shared-memory time): {} without conflicts",
                     counted(cycles - ideal, "cycle"), percent(ratio(cycles - ideal, cycles)),
                     grouped(ideal));
}

std::string bandwidth(const RunResult& run) {
  const double share = run.bytes_per_cycle() / run.peak_bytes_per_cycle;
  const bool has_engines =
      run.totals.by_kind[WavefrontKind::kBulk] + run.totals.by_kind[WavefrontKind::kWgmma] != 0;
  return fmt::format("{:.1f} bytes a cycle{}, {} the peak of {:g}; banks busy {} of the time",
                     run.bytes_per_cycle(), has_engines ? " without bulk copies and wgmma" : "",
                     share > 1 ? "by broadcasts above" : percent(share) + " of", run.peak_bytes_per_cycle,
                     percent(run.bank_utilization()));
}

std::string conflicts_text(const RunResult& run) {
  const Totals& totals = run.totals;
  std::string text = grouped(totals.bank_conflicts);
  if (totals.bank_conflicts != 0)
    text += fmt::format(" ({} of the wavefronts)", percent(ratio(totals.bank_conflicts, totals.wavefronts)));
  return run.is_complete() ? text : text + " in the part that was simulated";
}

/// Empty if there are only the warps' own loads, stores and atomics.
std::string passes_by_kind(const Totals& totals) {
  const WavefrontsByKind& by_kind = totals.by_kind;
  if (by_kind.total() == totals.wavefronts && by_kind[WavefrontKind::kCopy] == 0) return {};
  Row parts;
  for (const WavefrontKind kind : kWavefrontKinds) {
    if (by_kind[kind] != 0) parts.push_back(fmt::format("{} {}", grouped(by_kind[kind]), name_of(kind)));
  }
  return fmt::format(
      "{}{}", fmt::join(parts, ", "),
      by_kind[WavefrontKind::kOther] == 0 ? "" : " (mostly shuffles, and accesses without an active lane)");
}

std::string cost_text(const RunResult& run) {
  return fmt::format("{} pJ, {} mm2 by {}{} (banks and crossbar alone; use as ratios)", energy_text(run),
                     area_text(run), shortened(run.prices.table, kLongestCell),
                     run.prices.is_scaled() ? ", scaled from outside it" : "");
}

void write_summary(std::ostream& out, const RunResult& run) {
  const Totals& totals = run.totals;
  const auto line = [&](std::string_view name, const std::string& text) {
    write_wrapped(out, fmt::format("  {:<18}", name), text);
  };
  if (run.launches() > run.kernels.size())
    line("launches", grouped(run.launches()) + " with their repeats, which these totals count");
  line("cycles", grouped(totals.cycles));
  line("instructions", grouped(totals.instructions));
  if (totals.by_kind.total() == 0) return;
  if (totals.instructions != 0) {
    line("wavefronts", fmt::format("{} ({:.2f} an instruction)", grouped(totals.wavefronts),
                                   ratio(totals.wavefronts, totals.instructions)));
    line("bank conflicts", conflicts_text(run));
  }
  if (totals.retries != 0) line("retries", counted(totals.retries, "further turn") + " of atomics' loops");
  if (const std::string passes = passes_by_kind(totals); !passes.empty()) line("passes by kind", passes);
  if (run.conflict_free_cycles)
    line("conflict cost", conflict_cost(totals.cycles, *run.conflict_free_cycles));
  if (totals.replays != 0) line("replays", grouped(totals.replays));
  line("bandwidth", bandwidth(run));
  line("bank work", fmt::format("{}, {}; {} through the crossbar", counted(totals.work.reads, "read"),
                                counted(totals.work.writes, "write"), counted(totals.work.words, "word")));
  line("energy, area", cost_text(run));
  line("warp time", warp_time(totals.warp_cycles));
  if (totals.store_collisions != 0) {
    line("store collisions",
         counted(totals.store_collisions, "store") + " wrote different values to one address");
  }
}

void write_estimate(std::ostream& out, const RunResult& run) {
  const Estimate& estimate = *run.estimate;
  const auto line = [&](std::string_view name, const std::string& text) {
    write_wrapped(out, fmt::format("  {:<14}", name), text);
  };
  out << "\nEstimate for the whole chip (" << shortened(printable(run.board), kLongestCell) << ")\n";
  if (run.launches() == 1) {
    out << "  launch        " << launch_text(estimate) << '\n';
  } else {
    const std::uint64_t estimated = run.estimated_launches();
    line("launches", fmt::format("{} for {} {}; limited mostly by {}", duration_text(estimate.microseconds),
                                 estimated == run.launches() ? "all" : grouped(estimated) + " of",
                                 grouped(run.launches()), spoken(estimate.limiter)));
  }
  const bool is_clean = run.totals.bank_conflicts == 0 && run.totals.retries == 0;
  line("conflicts", is_clean && estimate.conflict_free_cycles == estimate.cycles
                        ? "none to remove"
                        : conflict_gain_text(estimate, run.totals.retries != 0));
  line("busy", busy_text(estimate));
  for (const Note& note : run.estimate_notes) line("note", text_of(note));
}

/// Which kernel, where there are several.
std::string kernel_cell(const RunResult& run, std::size_t kernel) {
  return run.kernels.size() > 1 ? std::to_string(kernel + 1) : "";
}

void write_table(std::ostream& out, const std::string& title, const TextTable& table) {
  out << '\n' << title << '\n';
  table.write(out);
}

std::string name_cell(const KernelResult& kernel) {
  return shortened(kernel.listed.name.empty() ? short_kernel_name(kernel.name) : kernel.listed.name,
                   kLongestCell);
}

std::string repeat_cell(const RunResult& run, const KernelResult& kernel) {
  return run.launches() == run.kernels.size() ? "" : grouped(kernel.listed.repeat);
}

void write_kernels(std::ostream& out, const RunResult& run) {
  const KernelResult& last = run.kernels.back();
  const bool are_numbered_alike = !last.listed.name.empty() && last.launch == run.kernels.size();
  TextTable table("rrrrrrrrlll");
  table.add_row({"kernel", "launch", "repeat", "blocks run", "cycles", "instructions", "wavefronts",
                 "conflicts", "complete", "group", "name"});
  for (std::size_t index = 0; index < run.kernels.size(); ++index) {
    const KernelResult& kernel = run.kernels[index];
    const Totals& totals = kernel.totals;
    const std::uint64_t grid = kernel.listed.grid_blocks;
    table.add_row({kernel_cell(run, index),
                   kernel.launch && !are_numbered_alike ? std::to_string(*kernel.launch) : "",
                   repeat_cell(run, kernel), grid == 0 ? "" : grouped(totals.blocks) + " of " + grouped(grid),
                   grouped(totals.cycles), grouped(totals.instructions), grouped(totals.wavefronts),
                   grouped(totals.bank_conflicts), kernel.is_complete ? "" : "no",
                   shortened(kernel.listed.group, kLongestCell), name_cell(kernel)});
  }
  write_table(out, run.launches() == run.kernels.size() ? "Kernels" : "Kernels, one launch of each", table);
}

void write_launches(std::ostream& out, const RunResult& run) {
  TextTable table("rrrrrlll");
  table.add_row(
      {"kernel", "repeat", "blocks", "resident", "time", "limited by", "gain without conflicts", "name"});
  for (std::size_t index = 0; index < run.kernels.size(); ++index) {
    const KernelResult& kernel = run.kernels[index];
    if (!kernel.estimate) continue;
    const Estimate& launch = *kernel.estimate;
    table.add_row({kernel_cell(run, index), repeat_cell(run, kernel), grouped(launch.blocks),
                   grouped(launch.resident_blocks), duration_text(launch.microseconds),
                   std::string(spoken(launch.limiter)), gain_text(launch.cycles, launch.conflict_free_cycles),
                   name_cell(kernel)});
  }
  write_table(out, "Estimated launches", table);
}

void write_arrays(std::ostream& out, const RunResult& run) {
  TextTable table("rlrrrr");
  table.add_row({"kernel", "array", "bytes", "instructions", "wavefronts", "conflicts"});
  for (const auto& [kernel, array, counts] : run.arrays) {
    table.add_row({kernel_cell(run, kernel), shortened(array.name, kLongestCell), grouped(array.bytes),
                   grouped(counts.instructions), grouped(counts.wavefronts), grouped(counts.bank_conflicts)});
  }
  write_table(out, "Arrays", table);
}

/// The line alone where it is one of the input's own.
std::string short_place(const Location& where, std::string_view input) {
  if (where.line == 0) return "";
  if (where.file == input) return std::to_string(where.line);
  return to_string({std::filesystem::path(where.file).filename(), where.line});
}

Row site_row(const RunResult& run, const SiteResult& result, std::string_view input) {
  const auto& [kernel, id, site, counts] = result;
  const std::string source = site.text.empty() ? site.array : shortened(site.text, kLongestCell);
  return {kernel_cell(run, kernel),
          short_place(site.where, input),
          shortened(site.label, kLongestCell),
          to_string(site.op),
          grouped(counts.instructions),
          grouped(counts.wavefronts),
          wavefronts_each(counts),
          grouped(counts.bank_conflicts),
          counts.retries == 0 ? "" : grouped(counts.retries),
          counts.store_collisions == 0 ? "" : grouped(counts.store_collisions),
          site.remark.empty() ? source : source + " (" + site.remark + ')',
          inlining_of(site)};
}

void write_sites(std::ostream& out, const RunResult& run, std::string_view input) {
  out << (run.sites.size() == run.site_count
              ? "\nSites, costliest first\n"
              : fmt::format("\nCostliest {} of {}\n", run.sites.size(), counted(run.site_count, "site")));
  write_long_table(out, "rrllrrrrrrll", [&](const RowVisitor& visit) {
    visit({"kernel", "line", "site", "op", "count", "wavefronts", "each", "conflicts", "retries",
           "collisions", "source", "inlined"});
    run.sites.for_each([&](const SiteResult& site) { visit(site_row(run, site, input)); });
  });
}

void write_engine_sites(std::ostream& out, const RunResult& run, std::string_view input) {
  const auto unless_zero = [](std::uint64_t count) { return count == 0 ? "" : grouped(count); };
  TextTable table("rrllrrrrrll");
  table.add_row({"kernel", "line", "site", "op", "count", "wavefronts", "conflicts", "bytes", "cycles each",
                 "array", "inlined"});
  const std::size_t shown = std::min(run.engine_sites.size(), std::max(run.sites.size(), kFewestEngineSites));
  for (const auto& [kernel, site, counts, first] : std::span(run.engine_sites).first(shown)) {
    table.add_row({kernel_cell(run, kernel), short_place(site.where, input),
                   shortened(site.label, kLongestCell), to_string(site.op), grouped(counts.commands),
                   unless_zero(counts.wavefronts), unless_zero(counts.bank_conflicts),
                   unless_zero(counts.bytes), grouped(counts.cycles / counts.commands),
                   shortened(site.array, kLongestCell), inlining_of(site)});
  }
  const std::string cut = shown == run.engine_sites.size() ? "" : fmt::format(", the costliest {}", shown);
  write_table(out, "Bulk copies, wgmma and the waits for them" + cut, table);
}

/// For the long lists, with the same columns as their CSV.
template <class Item>
void write_list(std::ostream& out, const std::string& title, const SortedList<Item>& list) {
  const auto cells = [](const Record& record, bool heading) {
    Row row;
    for (const Field& field : record) {
      const auto* text = std::get_if<std::string>(&field.value);
      row.push_back(heading ? field.name : text != nullptr ? *text : json_value(field.value));
    }
    return row;
  };
  const Row heading = cells(record_of(Item{}), true);
  out << '\n' << title << '\n';
  write_long_table(out, std::string(heading.size(), 'r'), [&](const RowVisitor& visit) {
    visit(heading);
    list.for_each([&](const Item& item) { visit(cells(record_of(item), false)); });
  });
}

}  // namespace

std::string spoken(WarpState state) {
  if (state == WarpState::kDraining) return "awaiting last results";
  std::string name(name_of(state));
  std::ranges::replace(name, '_', ' ');
  return name;
}

std::string wavefronts_each(const Counts& counts) {
  return three_digits(ratio(counts.wavefronts, counts.instructions));
}

std::string energy_text(const RunResult& run) { return three_digits(run.energy_pj()); }

std::string area_text(const RunResult& run) { return three_digits(run.prices.area_mm2); }

void write_note(std::ostream& out, const Note& note) {
  write_wrapped(out, note.leaves_out_traffic ? "  ! " : "  - ", text_of(note));
}

void write_text(std::ostream& out, const RunResult& run, std::string_view input) {
  const bool named = run.kernels.size() == 1 && !run.kernels.front().name.empty();
  out << printable(fmt::format(
             "{}{} on {}", input,
             named ? ", kernel " + shortened(short_kernel_name(run.kernels.front().name), kLongestCell) + ','
                   : "",
             run.arch))
      << '\n';
  write_changes(out, run.changes);
  if (!run.is_complete()) out << kIncomplete << '\n';
  out << '\n';
  write_summary(out, run);
  if (const std::string code = in_words(code_of(run)); !code.empty())
    write_wrapped(out, fmt::format("  {:<18}", "code"), code);
  if (const std::uint64_t executed = code_of(run).warp_instructions; executed != 0)
    write_wrapped(out, fmt::format("  {:<18}", "executed"),
                  counted(executed, "warp instruction") + " of all kinds");
  if (run.estimate) write_estimate(out, run);
  if (run.launches() > 1) write_kernels(out, run);
  if (run.launches() > 1 && run.estimate) write_launches(out, run);
  if (run.arrays.size() > 1) write_arrays(out, run);
  if (!run.sites.empty()) write_sites(out, run, input);
  if (!run.engine_sites.empty()) write_engine_sites(out, run, input);
  if (run.warps) write_list(out, "Warps", *run.warps);
  if (run.accesses) write_list(out, "Accesses", *run.accesses);
  const std::vector<Note> notes = notes_beside_estimate(run);
  if (!notes.empty()) out << "\nNotes\n";
  for (const Note& note : notes) write_note(out, note);
}

}  // namespace smemsim
