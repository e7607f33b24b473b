#include "src/views/explain/explanation.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <sstream>

#include "src/frontend/common/code_words.h"
#include "src/support/text.h"
#include "src/views/explain/bank_picture.h"
#include "src/views/explain/engine_findings.h"
#include "src/views/explain/findings.h"
#include "src/views/report/text_table.h"

namespace smemsim {
namespace {

std::string wrapped(std::string_view lead, std::string_view text) {
  std::ostringstream out;
  write_wrapped(out, lead, text);
  std::string lines = out.str();
  lines.pop_back();
  return lines;
}

std::string site_in_words(const ChipAnswer& answer, const SiteSample& sample) {
  const auto& [kernel, id, site, counts] = sample.result;
  std::string text = to_string(site.where);
  if (const std::string inlining = inlining_of(site); !inlining.empty()) text += " (" + inlining + ')';
  if (const std::string code = in_words({answer.code.kind, answer.code.target}); !code.empty())
    text += ", in " + code;
  if (answer.kernels > 1) text += fmt::format(", kernel {}", kernel + 1);
  if (!site.label.empty()) text += ", " + site.label;
  text +=
      fmt::format(": {}, {} and {}.", counted(counts.instructions, "access", "accesses"),
                  counted(counts.wavefronts, "wavefront"), counted(counts.bank_conflicts, "bank conflict"));
  if (counts.instructions == 1) return text;
  return text + fmt::format(" Shown: the costliest, by warp {} of block {}.", sample.access.issuer.warp,
                            sample.access.issuer.block);
}

class Writer {
 public:
  Writer(std::ostream& out, const ExplanationStyle& style) : out_(out), style_(style) {}

  void write(const ChipAnswer& answer) {
    const std::string& chip = answer.config.name();
    write_changes(out_, answer.config.changes());
    if (!answer.refusal.empty())
      out_ << style_.ink.strong(wrapped("", chip + " cannot run it: " + answer.refusal)) << "\n\n";
    for (const SiteSample& sample : answer.samples) {
      const AccessRecord& access = sample.access;
      out_ << style_.ink.strong(wrapped("", fmt::format("{}: {} {}", chip, to_string(access.instruction.op),
                                                        cost_in_words(access))))
           << '\n';
      if (!answer.alone) write_site(answer, sample);
      write_picture(answer.config, access);
      std::vector<Finding> findings = findings_of(access, answer.config);
      if (answer.alone) {
        findings.push_back(
            {fmt::format("On an idle SM it completes {} after its issue.", counted(access.latency, "cycle")),
             access.instruction.op.is_load() ? "crossbar.load_latency" : ""});
      }
      write_findings(answer.config, findings);
    }
    for (const EngineSiteResult& site : answer.engine_sites) write_engine_site(answer.config, site);
    if (const std::uint64_t others = answer.site_count - answer.samples.size() + answer.other_engine_sites) {
      out_ << fmt::format("{} not shown; --site (a list, or all) and --kernel choose.\n\n",
                          counted(others, "other site is", "other sites are"));
    }
  }

 private:
  void write_engine_site(const Config& config, const EngineSiteResult& result) {
    out_ << style_.ink.strong(wrapped("", config.name() + ": " + cost_in_words(result))) << '\n';
    if (!result.site.text.empty()) write_wrapped(out_, "    ", result.site.text);
    out_ << '\n';
    if (result.site.op.kind == OpKind::kWgmma)
      write_core_matrices(out_, result.first, config.parameters().banks);
    write_findings(config, findings_of(result, config));
  }

  void write_site(const ChipAnswer& answer, const SiteSample& sample) {
    write_wrapped(out_, "", site_in_words(answer, sample));
    if (!sample.result.site.text.empty()) write_wrapped(out_, "    ", sample.result.site.text);
  }

  void write_picture(const Config& config, const AccessRecord& access) {
    const std::string picture = draw_banks(access, config.parameters().banks, style_.ink, style_.all_turns);
    const std::string& first_chip = drawn_on_.try_emplace(picture, config.name()).first->second;
    out_ << '\n'
         << (first_chip == config.name() ? picture : "The picture is as on " + printable(first_chip) + ".\n")
         << '\n';
  }

  void write_findings(const Config& config, const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) {
      write_wrapped(out_, "- ", finding.text);
      if (!finding.key.empty())
        out_ << style_.ink.faint(wrapped("    ", '[' + evidence_of(finding, config) + ']')) << '\n';
    }
    out_ << '\n';
  }

  std::ostream& out_;
  const ExplanationStyle& style_;
  std::map<std::string, std::string> drawn_on_;
};

/// Every chip's first site, then every chip's second, and so on.
void write_comparison(std::ostream& out, const std::vector<ChipAnswer>& answers) {
  TextTable table("lrrrl");
  table.add_row({"chip", "line", "wavefronts", "conflicts", ""});
  std::size_t most_sites = 0;
  for (const ChipAnswer& answer : answers) most_sites = std::max(most_sites, answer.samples.size());
  for (std::size_t position = 0; position < most_sites; ++position) {
    for (const ChipAnswer& answer : answers) {
      if (!answer.refusal.empty() && position == 0)
        table.add_row({answer.config.name(), "", "-", "-", "cannot run it"});
      if (position >= answer.samples.size()) continue;
      const auto& [result, access] = answer.samples[position];
      table.add_row({answer.config.name(), answer.alone ? "" : std::to_string(result.site.where.line),
                     grouped(access.cost.wavefronts), grouped(access.cost.bank_conflicts),
                     printable(result.site.label)});
    }
  }
  table.write(out);
  out << '\n';
}

/// The costliest site may be among what was not simulated, so this comes before any picture.
void write_left_out(std::ostream& out, const std::vector<ChipAnswer>& answers, const Ink& ink) {
  std::vector<std::string> notes;
  for (const ChipAnswer& answer : answers) {
    for (const std::string& note : answer.left_out) {
      if (std::ranges::count(notes, note) == 0) notes.push_back(note);
    }
  }
  if (notes.empty()) return;
  out << ink.strong(
             "Incomplete: some shared-memory traffic was not simulated, and may have conflicts of its own.")
      << '\n';
  for (const std::string& note : notes) write_wrapped(out, "- ", note);
  out << '\n';
}

}  // namespace

void write_explanation(std::ostream& out, const std::vector<ChipAnswer>& answers,
                       const ExplanationStyle& style, const Definitions& definitions) {
  write_changes(out, {.definitions = definitions});
  write_left_out(out, answers, style.ink);
  Writer writer(out, style);
  for (const ChipAnswer& answer : answers) writer.write(answer);
  if (std::ranges::all_of(answers, [](const ChipAnswer& answer) { return answer.samples.empty(); })) return;
  if (answers.size() > 1) write_comparison(out, answers);
  out << style.ink.faint(
             "Each numbered line is a wavefront, with the lanes that each bank serves in it.\n"
             "! marks a bank conflict, : skips through a run of lanes, and 'lost' lanes are not written.")
      << '\n';
}

}  // namespace smemsim
