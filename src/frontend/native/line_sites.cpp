#include "src/frontend/native/line_sites.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "src/frontend/native/fault.h"
#include "src/support/text.h"

namespace smemsim::native {
namespace {

/// More than anyone writes by hand. Later sites keep their line's text only if they have a label.
constexpr SiteId kSitesWithText = 4096;
constexpr std::size_t kFewKinds = 8;
constexpr std::size_t kLongestText = 300;

std::vector<Location> read_stack(std::string_view text) {
  std::vector<Location> stack;
  while (!text.empty()) {
    const std::string_view frame = text.substr(0, text.find(kBeforeCaller));
    const std::size_t colon = frame.rfind(':');
    const auto line = colon == frame.npos ? std::nullopt : parse_unsigned(frame.substr(colon + 1));
    if (!line) throw Fault("a stack has the form 'FILE:LINE < FILE:LINE', not " + in_quotes(frame));
    stack.push_back({std::string(frame.substr(0, colon)), *line});
    text.remove_prefix(std::min(text.size(), frame.size() + kBeforeCaller.size()));
  }
  return stack;
}

}  // namespace

SiteId LineSites::site_of(const Kind& line_kind, std::uint32_t line, const SiteRequest& request,
                          std::string_view text) {
  if (request.declared) {
    const auto found = declared_.find(*request.declared);
    if (found == declared_.end())
      throw Fault(fmt::format("no line above declares site {}", *request.declared));
    return found->second;
  }
  const std::uint16_t kind = number_of(line_kind);
  if (!request.label.empty()) {
    const auto [entry, is_new] = labelled_.try_emplace(std::to_string(kind) + ' ' + request.label, count_);
    if (!is_new) return entry->second;
  }
  const SiteId id = add(kind, line);
  if (id < kSitesWithText || !request.label.empty()) {
    Site site = describe(id);
    site.label = request.label;
    site.text = printable(shortened(trim(text), kLongestText));
    described_.emplace(id, std::move(site));
  }
  return id;
}

void LineSites::declare(std::uint32_t number, const Operation& op, Scanner& in) {
  static constexpr std::array<std::string_view, 7> kOptions{"label", "file",   "line", "text",
                                                            "array", "remark", "stack"};
  Site site{.op = op};
  OptionNames options(in, kOptions);
  for (std::string_view option; !(option = options.next()).empty();) {
    if (option == "label") site.label = in.text("a label");
    if (option == "file") site.where.file = in.text("a file's name");
    if (option == "line")
      site.where.line = in.number("a line's number", std::numeric_limits<std::uint64_t>::max());
    if (option == "text") site.text = in.text("a statement");
    if (option == "array") site.array = in.text("an array's name");
    if (option == "remark") site.remark = in.text("a remark");
    if (option == "stack") site.stack = read_stack(in.text("a stack of calls"));
  }
  if (declared_.contains(number)) throw Fault(fmt::format("site {} is already declared", number));
  const SiteId id = add(0, 0);
  declared_.emplace(number, id);
  described_.emplace(id, std::move(site));
}

Site LineSites::describe(SiteId id) const {
  if (const auto found = described_.find(id); found != described_.end()) return found->second;
  const Kind& kind = kinds_[site_kinds_.at(id)];
  const Run& run = *std::prev(std::ranges::upper_bound(runs_, id, {}, &Run::first_site));
  return {.where = {file_, run.first_line + (id - run.first_site)},
          .op = kind.op,
          .array = kind.array != nullptr ? kind.array->name : ""};
}

std::uint16_t LineSites::number_of(const Kind& kind) {
  // Most files have only a few kinds, which are found faster without the table.
  for (std::size_t number = 0; number < std::min(kinds_.size(), kFewKinds); ++number) {
    if (kinds_[number].op == kind.op && kinds_[number].array == kind.array) return number;
  }
  static_assert(sizeof(Operation) + sizeof(std::uint16_t) <= sizeof(std::uint64_t));
  const Array* const array = kind.array;
  std::uint64_t op_bits = 0;
  std::memcpy(&op_bits, &kind.op, sizeof kind.op);
  const auto [entry, is_new] =
      kind_numbers_.try_emplace(op_bits << 16 | (array != nullptr ? array->number : 0), kinds_.size());
  if (is_new) kinds_.push_back(kind);
  return entry->second;
}

SiteId LineSites::add(std::uint16_t kind, std::uint32_t line) {
  const auto id = count_++;
  site_kinds_.push_back(kind);
  if (runs_.empty() || runs_.back().first_line + (id - runs_.back().first_site) != line)
    runs_.push_back({id, line});
  return id;
}

}  // namespace smemsim::native
