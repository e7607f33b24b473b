#include <fmt/format.h>

#include <ostream>
#include <sstream>

#include "src/advise/report/edit_wording.h"
#include "src/advise/report/reports.h"
#include "src/advise/report/wording.h"
#include "src/frontend/common/notes.h"
#include "src/support/text.h"
#include "src/views/report/text_report.h"
#include "src/views/report/text_table.h"

namespace smemsim::advise {
namespace {

void write_table(std::ostream& out, const KernelAdvice& advice) {
  TextTable table("lrrrrrrr");
  table.add_row({"choice", "wavefronts", "conflicts", "cycles", "extra bytes", "resident blocks", "launch",
                 "speed-up"});
  const auto add = [&](const std::string& name, const Choice& choice) {
    const unsigned lost =
        std::max(advice.current.resident_blocks, choice.resident_blocks) - choice.resident_blocks;
    const std::int64_t extra = std::int64_t{choice.shared_bytes} - advice.current.shared_bytes;
    const auto [time, speed_up] = launch_cells(advice, choice);
    table.add_row({name, grouped(choice.wavefronts), grouped(choice.bank_conflicts), grouped(choice.cycles),
                   (extra < 0 ? "-" : "") + grouped(std::abs(extra)),
                   grouped(choice.resident_blocks) + (lost == 0 ? "" : fmt::format(" ({} fewer)", lost)),
                   time, speed_up});
  };
  add("   as it is", advice.current);
  for (std::size_t index = 0; index < advice.choices.size(); ++index) {
    add(fmt::format("{}. {}", index + 1, summary_of(advice.choices[index])), advice.choices[index]);
  }
  table.write(out);
}

/// With each hunk under its file and line.
void write_diff(std::ostream& out, const std::string& lead, const std::string& diff) {
  std::istringstream lines(diff);
  std::string file;
  bool has_header = false;
  for (std::string line; std::getline(lines, line);) {
    std::ranges::replace(line, '\t', ' ');
    if (line.starts_with("--- ") && lines.peek() == '+') {
      file = trim(line.substr(4));
      has_header = true;
    } else if (line.starts_with("@@ ")) {
      out << lead << printable(file) << ':' << std::max(std::stoul(line.substr(4)), 1UL) << '\n';
    } else if (!std::exchange(has_header, false) && !line.starts_with('\\')) {
      out << lead << line.front() << (trim(line).size() > 1 ? " " : "") << printable(trim(line.substr(1)))
          << '\n';
    }
  }
}

void write_steps(std::ostream& out, std::size_t number, const std::vector<Step>& steps) {
  std::string lead = fmt::format("  {}. ", number);
  for (const Step& step : steps) {
    write_wrapped(out, lead, step.action);
    lead.assign(lead.size(), ' ');
    for (const auto& [what, code] : step.code)
      out << fmt::format("{}  {:<19}{}\n", lead, what, printable(code));
    write_diff(out, lead + "  ", step.diff);
  }
}

void write_ranking(std::ostream& out, const Ranking& ranking) {
  if (!ranking.opening.empty()) write_wrapped(out, "  ", ranking.opening);
  if (ranking.rows.empty()) return;
  TextTable table("lrrrrrl");
  for (const std::vector<std::string>& row : ranking.rows) table.add_row(row);
  out << '\n';
  table.write(out);
}

void write_kernel(std::ostream& out, const KernelAdvice& advice, const Advice& whole) {
  for (const std::string& finding : findings_of(advice, whole.board)) write_wrapped(out, "  ", finding);
  if (advice.profile->accesses != 0) write_table(out << '\n', advice);
  for (std::size_t index = 0; index < advice.choices.size(); ++index) {
    out << '\n';
    write_steps(out, index + 1, steps_of(advice.choices[index], *advice.profile, whole.chip.banks));
  }
  if (!advice.dropped.empty()) out << "\n  Tried and dropped\n";
  for (const std::string& line : dropped_edits(advice)) write_wrapped(out, "  - ", line);
  const std::vector<Note> notes = advice.notes();
  if (!notes.empty()) out << "\n  Notes\n";
  for (const Note& note : notes) write_note(out, note);
}

}  // namespace

void write_text(std::ostream& out, const Advice& advice, const std::string& input) {
  out << printable(input) << " on " << printable(advice.chip.name) << '\n';
  write_changes(out, advice.changes);
  if (!advice.is_complete()) out << kIncomplete << '\n';
  write_ranking(out, ranking_of(advice));
  for (const KernelAdvice* const kernel : advice.ranked()) {
    if (!kernel->is_featured) continue;
    const Profile& profile = *kernel->profile;
    if (advice.kernels.size() > 1 || !profile.kernel.name.empty()) {
      out << "\nKernel " << printable(name_of(profile));
      if (profile.launches.size() > 1)
        out << " (" << counted(profile.launches.size(), "launch", "launches") << ')';
      if (const std::string& name = profile.kernel.listed.name; !name.empty())
        out << (profile.launches.size() > 1 ? ", first in " : ", in ") << in_quotes(name);
      out << '\n';
    }
    write_kernel(out, *kernel, advice);
  }
}

}  // namespace smemsim::advise
