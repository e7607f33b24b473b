#include "src/views/report/result_records.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/frontend/common/code_words.h"
#include "src/frontend/common/kernel_name.h"

namespace smemsim {
namespace {

Cell count(std::uint64_t number) { return number; }
Cell count_or_nothing(std::uint64_t number) { return number == 0 ? Cell{} : Cell{number}; }
/// Users count kernels from 1, as recordings do.
Field kernel_field(std::size_t index) { return {"kernel", count(index + 1)}; }

Record fields_of(const Counts& counts) {
  return {{"instructions", counts.instructions},
          {"wavefronts", counts.wavefronts},
          {"bank_conflicts", counts.bank_conflicts},
          {"store_collisions", counts.store_collisions}};
}

Record fields_of(const StateCycles& cycles) {
  Record record{{"warp_cycles", cycles.total()}};
  for (const WarpState state : kAllWarpStates) {
    const std::string name(name_of(state));
    record.push_back({state == WarpState::kIssuing ? name + "_cycles" : "stall_" + name, cycles[state]});
  }
  return record;
}

Record fields_of(const Totals& totals) {
  const Record more{{"cycles", totals.cycles},
                    {"replays", totals.replays},
                    {"blocks", totals.blocks},
                    {"bytes", totals.bytes}};
  return fields_of(static_cast<const Counts&>(totals)) + more + fields_of(totals.warp_cycles);
}

Record fields_of(const BankWorkSum& work) {
  return {{"bank_reads", work.reads}, {"bank_writes", work.writes}, {"crossbar_words", work.words}};
}

Record fields_of(const KernelCode& code) {
  return {{"code", code.kind_name()},
          {"target", code.target},
          {"warp_instructions", count_or_nothing(code.warp_instructions)}};
}

}  // namespace

KernelCode code_of(const RunResult& run) {
  KernelCode common = run.kernels.empty() ? KernelCode{} : run.kernels.front().code;
  common.warp_instructions = 0;
  for (const KernelResult& kernel : run.kernels) {
    if (kernel.code.kind != common.kind) return {};
    if (kernel.code.target != common.target) common.target.clear();
    if (kernel.code.registers != common.registers) common.registers = 0;
    common.warp_instructions += kernel.code.warp_instructions * kernel.listed.repeat;
  }
  return common;
}

Record summary_record(const RunResult& run) {
  Record record = Record{{"arch", run.arch}} + fields_of(run.totals) +
                  Record{{"bytes_per_cycle", run.bytes_per_cycle()},
                         {"peak_bytes_per_cycle", run.peak_bytes_per_cycle},
                         {"bank_utilization", run.bank_utilization()}};
  if (run.conflict_free_cycles) record.push_back({"conflict_free_cycles", *run.conflict_free_cycles});
  record.push_back({"complete", run.is_complete()});
  return record + fields_of(code_of(run)) + Record{{"retries", run.totals.retries}} +
         fields_of(run.totals.work) +
         Record{{"energy_pj", run.energy_pj()},
                {"area_mm2", run.prices.area_mm2},
                {"cost_scaled", run.prices.is_scaled()},
                {"cost_table", run.prices.table}};
}

Record record_of(const KernelResult& kernel, std::size_t index, const Prices& prices) {
  return Record{kernel_field(index),
                {"name", kernel.name},
                {"launch", kernel.launch ? Cell{*kernel.launch} : Cell{}}} +
         fields_of(kernel.totals) + Record{{"complete", kernel.is_complete}} + fields_of(kernel.code) +
         Record{{"registers", count_or_nothing(kernel.code.registers)},
                {"demangled_name", demangled_kernel_name(kernel.name)},
                {"retries", kernel.totals.retries},
                {"launch_name", kernel.listed.name},
                {"group", kernel.listed.group},
                {"repeat", kernel.listed.repeat},
                {"grid_blocks", count_or_nothing(kernel.listed.grid_blocks)}} +
         fields_of(kernel.totals.work) + Record{{"energy_pj", prices.energy_pj(kernel.totals.work)}};
}

Record record_of(const Estimate& estimate) {
  Record record{{"cycles", estimate.cycles},
                {"microseconds", estimate.microseconds},
                {"conflict_free_cycles", estimate.conflict_free_cycles},
                {"limiter", std::string(name_of(estimate.limiter))},
                {"resident_blocks", count(estimate.resident_blocks)},
                {"sms", count(estimate.sms)},
                {"blocks", estimate.blocks},
                {"sampled_blocks", count(estimate.sampled_blocks)},
                {"l2_bytes", estimate.l2_bytes},
                {"dram_bytes", estimate.dram_bytes}};
  for (std::size_t unit = 0; unit < kUnits; ++unit)
    record.push_back({fmt::format("busy_{}", name_of(static_cast<Unit>(unit))), estimate.busy[unit]});
  return record;
}

Record estimate_columns(const std::optional<Estimate>& estimate) {
  Record record = estimate ? record_of(*estimate) : Record{};
  for (Field& field : record) field.name.insert(0, "estimate_");
  return record;
}

Record record_of(const WavefrontsByKind& by_kind) {
  Record record;
  for (const WavefrontKind kind : kWavefrontKinds)
    record.push_back({std::string(name_of(kind)), by_kind[kind]});
  return record;
}

Record kind_columns(const WavefrontsByKind& by_kind) {
  Record record = record_of(by_kind);
  for (Field& field : record) field.name += "_wavefronts";
  return record;
}

Record estimate_columns(const RunResult& run) {
  if (!run.estimate) return {};
  std::string notes;
  for (const Note& note : run.estimate_notes)
    notes.append(notes.empty() ? "" : kBetweenNotes).append(note.text);
  return estimate_columns(run.estimate) + Record{{"estimate_notes", notes}};
}

std::vector<Note> notes_beside_estimate(const RunResult& run) {
  std::vector<Note> notes = run.notes;
  std::erase_if(notes, [&](const Note& note) {
    return std::ranges::count(run.estimate_notes, note.text, &Note::text) != 0;
  });
  return notes;
}

Record record_of(const SiteResult& site) {
  const Site& place = site.site;
  const Record name{
      kernel_field(site.kernel), {"file", place.where.file},  {"line", count_or_nothing(place.where.line)},
      {"label", place.label},    {"op", to_string(place.op)}, {"array", place.array}};
  return name + fields_of(site.counts) +
         Record{{"text", place.text},
                {"remark", place.remark},
                {"inlined", inlining_of(place)},
                {"retries", site.counts.retries}};
}

Record record_of(const EngineSiteResult& site) {
  const Site& place = site.site;
  return {kernel_field(site.kernel),
          {"file", place.where.file},
          {"line", count_or_nothing(place.where.line)},
          {"label", place.label},
          {"op", to_string(place.op)},
          {"array", place.array},
          {"commands", site.counts.commands},
          {"wavefronts", site.counts.wavefronts},
          {"bank_conflicts", site.counts.bank_conflicts},
          {"bytes", site.counts.bytes},
          {"cycles", site.counts.cycles},
          {"text", place.text},
          {"inlined", inlining_of(place)}};
}

Record record_of(const ArrayResult& array) {
  const Record name{kernel_field(array.kernel),
                    {"array", array.array.name},
                    {"offset", count(array.array.offset)},
                    {"size", count(array.array.bytes)}};
  return name + fields_of(array.counts) + Record{{"retries", array.counts.retries}};
}

Record record_of(const WarpResult& warp) {
  const Record name{kernel_field(warp.kernel),
                    {"block", warp.block},
                    {"warp", count(warp.warp)},
                    {"start_cycle", warp.time.start},
                    {"end_cycle", warp.time.end}};
  return name + fields_of(warp.time.cycles);
}

Record record_of(const Note& note) {
  return {{"text", note.text}, {"count", note.count}, {"leaves_out_traffic", note.leaves_out_traffic}};
}

Record record_of(const AccessResult& access) {
  return {kernel_field(access.kernel),
          {"block", access.block},
          {"warp", count(access.warp)},
          {"line", count_or_nothing(access.line)},
          {"op", to_string(access.op)},
          {"wavefronts", count(access.wavefronts)},
          {"bank_conflicts", count(access.bank_conflicts)},
          {"replays", count(access.replays)},
          {"issue_cycle", access.issue_cycle},
          {"complete_cycle", access.complete_cycle},
          {"access_id", access.id}};
}

std::string chip_title(const std::string& arch, const Changes& changes) {
  return changes.settings.empty() ? arch : arch + " (changed)";
}

std::string json_object(const Changes& changes) {
  Record settings;
  for (const Changes::Setting& setting : changes.settings) settings.push_back({setting.key, setting.value});
  Record definitions;
  for (const auto& [name, value] : changes.definitions) definitions.push_back({name, value});
  return fmt::format(R"({{"base": {}, "settings": {{{}}}, "definitions": {{{}}}}})",
                     json_string(changes.base), json_members(settings), json_members(definitions));
}

std::optional<std::string> lane_value_text(const AccessResult& access, unsigned lane) {
  if (!has_lane(access.value_lanes, lane)) return std::nullopt;
  std::size_t word = access.values.size() - 1;
  while (word > 0 && access.values[word][lane] == 0) --word;
  std::string text = fmt::format("{:#x}", access.values[word][lane]);
  while (word-- > 0) text += fmt::format("{:08x}", access.values[word][lane]);
  return text;
}

}  // namespace smemsim
