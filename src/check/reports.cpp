#include "src/check/reports.h"

#include <fmt/format.h>

#include <cctype>
#include <nlohmann/json.hpp>
#include <ostream>

#include "src/frontend/common/notes.h"
#include "src/support/text.h"
#include "src/support/unicode.h"
#include "src/views/report/result_records.h"
#include "src/views/report/text_report.h"
#include "src/views/report/text_table.h"

namespace smemsim::check {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array<const char*, kKindNames.size()> kMeanings{
    "Threads of different warps, or an engine, touch the same shared byte. One writes, and nothing orders "
    "them.",
    "Lanes of one warp touch the same shared byte. One writes, and no __syncwarp orders them.",
    "An access leaves the shared array that its address came from, or is misaligned.",
    "A value in shared memory that nothing wrote is read and used.",
    "Only some of the threads reach a barrier, or its counts disagree."};

std::string occasion_of(const Finding& finding) {
  const bool names_launch = !finding.launch.empty() && finding.launch != finding.kernel;
  return fmt::format("{}, first in block {}{}{}", counted(finding.count, "time"), finding.block,
                     finding.kernel.empty() ? "" : " of " + finding.kernel,
                     names_launch ? ", launch " + finding.launch : "");
}

void write_place(std::ostream& out, const Place& place) {
  if (!place.text.empty()) out << "    " << printable(place.text) << '\n';
  for (std::size_t depth = 0; depth < place.stack.size(); ++depth) {
    const std::string frame = to_string(place.stack[depth]);
    if (depth != 0 || frame != to_string(place.where))
      out << (depth == 0 ? "    in " : "    called from ") << frame << '\n';
  }
}

void write_finding(std::ostream& out, const Finding& finding, bool is_harmless) {
  const Place& main = finding.places.front();
  out << fmt::format("{}: {}: {} [{}]\n", to_string(main.where), is_harmless ? "note" : "error",
                     printable(finding.message), name_of(finding.kind));
  write_place(out, main);
  const Place& other = finding.places.back();
  const bool reads_alike =
      to_string(other.where) == to_string(main.where) && other.text == main.text && other.stack.empty();
  if (&other != &main && !reads_alike) {
    out << to_string(other.where) << ": note: " << printable(other.action) << '\n';
    write_place(out, other);
  }
  out << "  " << printable(occasion_of(finding)) << '\n';
  if (!finding.fix.empty()) out << "  likely fix: " << printable(finding.fix) << '\n';
  out << '\n';
}

Json json_of(const Location& where) { return {{"file", where.file}, {"line", where.line}}; }

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json json_of(const Finding& finding) {
  Json places = Json::array();
  for (const Place& place : finding.places) {
    Json& entry = places.emplace_back(json_of(place.where));
    entry.update({{"thread", or_null(place.thread)},
                  {"action", place.action},
                  {"source", place.text},
                  {"stack", Json::array()}});
    for (const Location& frame : place.stack) entry["stack"].push_back(json_of(frame));
  }
  return {{"kind", name_of(finding.kind)},
          {"text", finding.message},
          {"fix", finding.fix},
          {"kernel", finding.kernel},
          {"launch", finding.launch},
          {"block", finding.block},
          {"array", finding.array},
          {"element", finding.element},
          {"address", or_null(finding.address)},
          {"count", finding.count},
          {"places", places}};
}

void write(std::ostream& out, const Json& json) {
  out << printable_json(json.dump(2, ' ', false, Json::error_handler_t::replace)) << '\n';
}

std::string uri_of(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char byte : path) {
    const bool is_plain = byte < 0x80 && (std::isalnum(byte) != 0 ||
                                          std::string_view("/-._~").find(byte) != std::string_view::npos);
    uri += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

/// SARIF reads square brackets as links, and braces as places for arguments.
Json sarif_message(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == '\\') escaped += '\\';
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return {{"text", escaped}};
}

Json sarif_location(const Location& where) {
  Json location;
  location["physicalLocation"]["artifactLocation"]["uri"] = uri_of(where.file);
  if (where.line != 0) location["physicalLocation"]["region"]["startLine"] = where.line;
  return location;
}

Json sarif_of(const Finding& finding, bool is_harmless) {
  const std::string fix = finding.fix.empty() ? "" : " Likely fix: " + finding.fix + '.';
  Json result{
      {"ruleId", name_of(finding.kind)},
      {"ruleIndex", static_cast<int>(finding.kind)},
      {"level", is_harmless ? "note" : "error"},
      {"message", sarif_message(fmt::format("{} ({}).{}", finding.message, occasion_of(finding), fix))},
      {"occurrenceCount", finding.count}};
  for (const Place& place : finding.places) {
    Json location = sarif_location(place.where);
    if (!place.action.empty()) location["message"] = sarif_message(place.action);
    result[&place == finding.places.data() ? "locations" : "relatedLocations"].push_back(location);
    if (place.stack.empty()) continue;
    Json stack{{"message", sarif_message(place.action)}};
    for (const Location& frame : place.stack)
      stack["frames"].push_back(Json::object({{"location", sarif_location(frame)}}));
    result["stacks"].push_back(stack);
  }
  return result;
}

}  // namespace

void write_text(std::ostream& out, const Result& result, const std::string& input) {
  for (const Finding& finding : result.findings) write_finding(out, finding, false);
  for (const Finding& finding : result.harmless) write_finding(out, finding, true);
  out << fmt::format("{} on {}: {}\n", printable(input), printable(result.arch),
                     result.findings.empty() ? "no findings" : counted(result.findings.size(), "finding"));
  write_changes(out, result.changes);
  if (!are_complete(result.notes))
    out << "INCOMPLETE: some shared-memory traffic was not checked. See the notes.\n";
  static constexpr std::array kCodes{"", " in PTX", " in machine code", " as recorded"};
  for (const Coverage& kernel : result.kernels) {
    out << fmt::format("  checked {}{}{}{}{}\n", counted(kernel.accesses, "access", "accesses"),
                       " of " + counted(kernel.blocks, "block"),
                       kernel.launches > 1 ? " of " + counted(kernel.launches, "launch", "launches") : "",
                       kernel.kernel.empty() ? "" : " of " + printable(kernel.kernel),
                       kCodes[static_cast<std::size_t>(kernel.code)]);
  }
  if (!result.notes.empty()) out << "\nNotes\n";
  for (const Note& note : result.notes) write_note(out, note);
}

void write_json(std::ostream& out, const Result& result) {
  Json json{{"arch", result.arch},
            {"changes", Json::parse(json_object(result.changes))},
            {"complete", are_complete(result.notes)},
            {"findings", Json::array()},
            {"notes", Json::array()},
            {"kernels", Json::array()}};
  for (const Finding& finding : result.findings) json["findings"].push_back(json_of(finding));
  for (const Finding& finding : result.harmless) json["notes"].push_back(json_of(finding));
  for (const Note& note : result.notes)
    json["notes"].push_back(Json::parse('{' + json_members(record_of(note)) + '}'));
  for (const Coverage& kernel : result.kernels) {
    json["kernels"].push_back({{"name", kernel.kernel},
                               {"code", KernelCode{kernel.code}.kind_name()},
                               {"launches", kernel.launches},
                               {"blocks", kernel.blocks},
                               {"accesses", kernel.accesses}});
  }
  write(out, json);
}

void write_sarif(std::ostream& out, const Result& result, const std::string& version) {
  Json driver{{"name", "smemsim"}, {"version", version}};
  for (std::size_t kind = 0; kind < kKindNames.size(); ++kind)
    driver["rules"].push_back(
        {{"id", kKindNames[kind]}, {"shortDescription", sarif_message(kMeanings[kind])}});
  Json invocation{{"executionSuccessful", true}, {"toolExecutionNotifications", Json::array()}};
  for (const std::string& change : result.changes.sentences())
    invocation["toolExecutionNotifications"].push_back(
        {{"level", "note"}, {"message", sarif_message(change)}});
  for (const Note& note : result.notes) {
    invocation["toolExecutionNotifications"].push_back(
        {{"level", note.leaves_out_traffic ? "warning" : "note"}, {"message", sarif_message(text_of(note))}});
  }
  Json run{{"tool", Json::object({{"driver", driver}})},
           {"invocations", Json::array({invocation})},
           {"results", Json::array()}};
  for (const Finding& finding : result.findings) run["results"].push_back(sarif_of(finding, false));
  for (const Finding& finding : result.harmless) run["results"].push_back(sarif_of(finding, true));
  write(out, {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
              {"version", "2.1.0"},
              {"runs", Json::array({run})}});
}

}  // namespace smemsim::check
