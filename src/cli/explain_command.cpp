#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "src/cli/chip_options.h"
#include "src/cli/input_options.h"
#include "src/explain/explanation.h"
#include "src/support/text.h"

namespace smemsim::cli {
namespace {

/// One line of a source file can hold several sites.
constexpr std::size_t kMostSitesShown = 4;

void declare_options(CommandLine& line) {
  add_chip_options(line, true);
  add_input_options(line);
  line.section("Picture");
  line.option("site", "SITE", "a line number, label or array of INPUT (default: the costliest site)");
  line.option("warp", "N", "show an access of this warp (default: the site's costliest access)");
  line.flag("all-turns", "draw every turn of an atomic's retry loop");
  line.option("color", "WHEN", "auto (the default), always or never");
}

bool wants_colour(const CommandLine& line) {
  const std::size_t when = line.choice("color", {"auto", "always", "never"});
  if (when != 0) return when == 1;
  const auto setting = [](const char* name) {
    const char* const value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  return isatty(STDOUT_FILENO) != 0 && setting("NO_COLOR").empty() && setting("TERM") != "dumb";
}

/// An access may leave out its warp.
std::string as_trace(std::string_view access) {
  access = trim(access);
  const bool names_warps =
      std::isdigit(static_cast<unsigned char>(access.front())) != 0 || lower_case(access).starts_with("all ");
  return (names_warps ? "" : "0 ") + std::string(access);
}

InputOpener opener_for(const CommandLine& line, bool several_times) {
  const std::string subject = fmt::format("{}", fmt::join(line.operands(), " "));
  if (trim(subject).empty()) line.fail("give an access, such as 'ld.b32 [8 * lane]', or an input");
  const InputOptions options = read_input_options(line);
  std::error_code absent;
  const bool is_access = subject.find_first_of("[ \t") != std::string::npos &&
                         !std::filesystem::exists(line.operands().front(), absent);
  if (is_access) return [=] { return open_input(TextSource("access", as_trace(subject)), options); };

  return input_opener(line.operand("input"), options, several_times);
}

SiteSampler::Choice read_choice(const CommandLine& line) {
  SiteSampler::Choice choice;
  if (const auto warp = line.number("warp")) choice.warp = std::min<std::uint64_t>(*warp, kMaxWarps);
  if (const auto name = line.text("site")) {
    choice.most_sites = kMostSitesShown;
    choice.wanted = [name = *name](const Site& site) {
      return name == site.label || name == site.array || name == std::to_string(site.where.line);
    };
  }
  return choice;
}

[[noreturn]] void refuse_choice(const CommandLine& line, const RunResult& run) {
  if (run.sites.empty()) line.fail("there is no access with an active lane to explain");
  std::vector<std::string> names;
  for (const SiteResult& result : run.sites)
    names.push_back(result.site.label.empty() ? std::to_string(result.site.where.line)
                                              : printable(result.site.label));
  line.fail(fmt::format("no access fits{}{}; the costliest sites are {}",
                        line.has("site") ? " --site " + in_quotes(line.text("site").value_or("")) : "",
                        line.has("warp") ? " --warp " + line.text("warp").value_or("") : "",
                        fmt::join(names, ", ")));
}

ChipAnswer ask(const CommandLine& line, const Config& config, const InputOpener& open) {
  SiteSampler sampler(read_choice(line));
  RunResult run;
  try {
    run = simulate(config, *open(), {.observers = {&sampler}});
  } catch (const InputError& error) {
    return {.config = config, .refusal = error.what()};
  }
  if (sampler.samples().empty()) refuse_choice(line, run);
  return {config, sampler.samples(), sampler.site_count(), run.kernels.size(), run.totals.instructions == 1};
}

}  // namespace

int explain_command(Arguments arguments) {
  CommandLine line("explain",
                   {"'ACCESS'|INPUT --arch LIST [OPTION]...",
                    "Draws the lanes of one access on their banks, wavefront by wavefront, and says why it\n"
                    "costs what it does. ACCESS is a line of a trace, which may leave out its warp.",
                    {"--arch tesla,ada 'ld.b32 [4 * (lane & ~7)]'", "--arch all 'ld.b64 [8 * lane]'",
                     "--arch hopper 'st.b32 [0] data=100 + lane'",
                     "traces/transpose.trace --arch hopper --site read_columns"}});
  declare_options(line);
  if (!line.parse(arguments)) return kDone;

  const std::vector<Config> chips = read_chips(line);
  const ExplanationStyle style{Ink(wants_colour(line)), line.has("all-turns")};
  const InputOpener open = opener_for(line, chips.size() > 1);
  std::vector<ChipAnswer> answers;
  answers.reserve(chips.size());
  for (const Config& chip : chips) answers.push_back(ask(line, chip, open));
  if (std::ranges::none_of(answers, [](const ChipAnswer& answer) { return answer.refusal.empty(); }))
    throw InputError(answers.back().refusal);
  write_explanation(std::cout, answers, style);
  return kDone;
}

}  // namespace smemsim::cli
