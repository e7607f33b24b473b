#include "src/views/explain/access_record.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/support/text.h"
#include "src/views/explain/wording.h"

namespace smemsim {
namespace {

std::string phase_title(const AccessRecord& access, unsigned index, LaneMask lanes) {
  const Phase phase = access.plan.phase(index);
  std::string title = access.plan.phases() == 1 ? "" : fmt::format("phase {}, ", index + 1);
  title += lanes_in_words(lanes);
  if (access.plan.parts > 1)
    title +=
        fmt::format(", bytes {}-{} of each", phase.first_word * kWordBytes, phase.end_word * kWordBytes - 1);
  return title;
}

std::string title_of(const AccessRecord& access, unsigned turn,
                     std::span<const SettledWavefront> wavefronts) {
  const SettledWavefront& last = wavefronts.back();
  const LaneMask lanes = wavefronts.front().pending.lanes();
  if (last.number < access.cost.fills) return "piece from one global line, " + lanes_in_words(lanes);
  std::string title = phase_title(access, last.phase, lanes);
  if (turn == 0) return access.cost.fills != 0 ? "zeros, " + title : title;
  const char* const step = last.action == BankAction::kPrepare ? "read"
                           : access.cost.loop_reads == 0       ? "CAS"
                                                               : "write back";
  return fmt::format("turn {}, {}, {}", turn, step, title);
}

}  // namespace

void AccessRecorder::add(const Transit& transit) {
  std::vector<SettledWavefront>& wavefronts = in_flight_[transit.request];
  if (transit.wavefront->number == 0) wavefronts.clear();
  wavefronts.push_back({*transit.wavefront, transit.proposal.dropped_lanes(), transit.command().cycles});
}

AccessRecord AccessRecorder::record_of(const Request& request) const {
  return {.id = request.id,
          .issuer = request.issuer,
          .instruction = request.instruction,
          .plan = request.plan,
          .cost = request.cost,
          .racing = request.racing,
          .replays = request.replays,
          .issue_cycle = request.issue_cycle,
          .latency = request.complete_cycle - request.issue_cycle,
          .wavefronts = in_flight_.at(&request)};
}

std::vector<Section> sections_of(const AccessRecord& access) {
  std::vector<Section> sections;
  unsigned turn = access.cost.loop_reads != 0 || access.cost.retries != 0 ? 1 : 0;
  auto first = access.wavefronts.begin();
  for (auto wavefront = first; wavefront != access.wavefronts.end(); ++wavefront) {
    if (wavefront->sequel == Sequel::kSamePhase) continue;
    sections.push_back({turn, title_of(access, turn, {first, wavefront + 1}), {first, wavefront + 1}});
    first = wavefront + 1;
    if (wavefront->sequel == Sequel::kRetry) ++turn;
  }
  return sections;
}

std::string cost_in_words(const AccessRecord& access) {
  const std::vector<Section> sections = sections_of(access);
  const unsigned turns = sections.back().turn;
  const unsigned conflicts = access.cost.bank_conflicts;
  return fmt::format("takes {} in {}, with {}", counted(access.cost.wavefronts, "wavefront"),
                     turns != 0 ? counted(turns, "turn") + " of a retry loop"
                                : counted(sections.size(), access.cost.fills != 0 ? "piece" : "phase"),
                     conflicts == 0 ? "no bank conflict" : counted(conflicts, "bank conflict"));
}

}  // namespace smemsim
