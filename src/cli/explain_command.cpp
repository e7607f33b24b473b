#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <set>

#include "src/cli/chip_options.h"
#include "src/cli/input_options.h"
#include "src/cli/input_progress.h"
#include "src/frontend/native/foreign_text.h"
#include "src/support/text.h"
#include "src/views/explain/explanation.h"
#include "src/views/report/result_records.h"

namespace smemsim::cli {
namespace {

constexpr std::size_t kMostSitesShown = 16;

void declare_options(CommandLine& line) {
  add_chip_options(line, true);
  add_input_options(line);
  line.section("Picture");
  line.option("site", "LIST",
              "line numbers, labels or arrays of INPUT, or all (default: the costliest site)");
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

/// An access may leave out its warp. A declaration has none.
std::string as_trace(std::string_view access) {
  access = trim(access);
  if (native::is_keyword(access.substr(0, access.find_first_of(" \t")))) return std::string(access);
  const bool names_warps = std::isdigit(static_cast<unsigned char>(access.front())) != 0;
  const char* const warps = lower_case(access).starts_with("wgmma") ? "0-3 " : "0 ";
  return (names_warps ? "" : warps) + std::string(access);
}

/// Tells `ld.b32 [4 * lane]` from a piece of an access, such as `[4 * lane]`, `data=1 + lane` or `if lane <
/// 2`.
bool is_whole_access(std::string_view operand) {
  operand = trim(operand);
  const std::size_t mark = operand.find_first_of(" \t[=");
  return mark != std::string_view::npos && std::isblank(static_cast<unsigned char>(operand[mark])) != 0 &&
         operand.substr(0, mark) != "if";
}

/// Tells a path, which may hold blanks and brackets and need not exist, from an access, which may be
/// mistyped.
bool reads_as_path(const std::string& text) {
  if (text.find_first_of("[ \t") == std::string::npos) return true;
  const std::vector<std::string> words = split(lower_case(text), ' ');
  const bool names_operation = std::ranges::any_of(
      all_operations(), [&](const Operation& op) { return std::ranges::count(words, to_string(op)) != 0; });
  if (text.find('[') != std::string::npos && names_operation) return false;
  const std::string extension = std::filesystem::path(text).extension();
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  const bool has_extension =
      extension.size() > 1 && std::all_of(extension.begin() + 1, extension.end(), is_letter);
  return has_extension || (text.find_first_of("[*=") == std::string::npos && !names_operation);
}

/// The operands as lines of a trace: one each, or one in all if the shell cut it up. None if they name a
/// file.
std::vector<std::string> read_accesses(const CommandLine& line) {
  std::vector<std::string> operands = line.operands();
  const std::string joined = fmt::format("{}", fmt::join(operands, " "));
  if (trim(joined).empty()) line.fail("give an access, such as 'ld.b32 [8 * lane]', or an input");
  std::error_code absent;
  if (reads_as_path(joined) || std::filesystem::exists(operands.front(), absent)) return {};
  if (!std::ranges::all_of(operands, is_whole_access)) return {as_trace(joined)};
  std::ranges::transform(operands, operands.begin(), as_trace);
  return operands;
}

InputOpener opener_for(const CommandLine& line, const std::vector<std::string>& accesses,
                       const InputOptions& options, bool several_times) {
  if (accesses.empty()) return input_opener(line.operand("input"), options, several_times);
  const std::string trace = fmt::format("{}", fmt::join(accesses, "\n"));
  return [=] { return open_input(TextSource("access", trace), options); };
}

/// The value of `--site`. It remembers which of its names no site has had yet.
class SiteList {
 public:
  explicit SiteList(std::string list)
      : list_(std::move(list)), names_(split(list_, ',')), unmet_(names_.begin(), names_.end()) {}

  bool admits(const Site& site) {
    if (is_called(site, list_)) {  // a label may hold a comma
      unmet_.clear();
      return true;
    }
    const auto fits = [&](const std::string& name) { return is_called(site, name); };
    std::erase_if(unmet_, fits);
    return std::ranges::any_of(names_, fits);
  }

  std::optional<std::string> first_unmet() const {
    return unmet_.empty() ? std::nullopt : std::optional(*unmet_.begin());
  }

 private:
  static bool is_called(const Site& site, const std::string& name) {
    return !name.empty() && (name == "all" || name == site.label || name == site.array ||
                             name == std::to_string(site.where.line));
  }

  std::string list_;
  std::vector<std::string> names_;
  std::set<std::string> unmet_;
};

SiteSampler::Choice read_choice(const CommandLine& line, std::optional<SiteList>& sites) {
  SiteSampler::Choice choice;
  if (const auto warp = line.number("warp")) choice.warp = std::min<std::uint64_t>(*warp, kMaxWarps);
  if (sites) {
    choice.most_sites = kMostSitesShown;
    choice.wanted = [&list = *sites](const Site& site) { return list.admits(site); };
  }
  return choice;
}

/// The notes about shared-memory traffic that the run did not simulate.
std::vector<std::string> left_out_of(const RunResult& run) {
  std::vector<std::string> texts;
  for (const Note& note : run.notes) {
    if (note.leaves_out_traffic) texts.push_back(printable(note.text));
  }
  return texts;
}

[[noreturn]] void refuse_choice(const CommandLine& line, const std::optional<std::string>& site,
                                const RunResult& run) {
  const bool has_sites = !run.sites.empty() || !run.engine_sites.empty();
  if (!has_sites && !run.is_complete()) {
    line.fail(fmt::format("none of this input's shared-memory traffic was simulated: {}",
                          fmt::join(left_out_of(run), " ")));
  }
  if (!has_sites) line.fail("there is no access with an active lane to explain");
  std::vector<std::string> names;
  const auto add_name = [&](const auto& result) {
    names.push_back(result.site.label.empty() ? std::to_string(result.site.where.line)
                                              : printable(result.site.label));
  };
  run.sites.for_each(add_name);
  std::ranges::for_each(run.engine_sites, add_name);
  line.fail(fmt::format(
      "no access fits{}{}; the costliest sites are {}", site ? " --site " + in_quotes(*site) : "",
      line.has("warp") ? " --warp " + line.text("warp").value_or("") : "", fmt::join(names, ", ")));
}

ChipAnswer ask(const CommandLine& line, const std::optional<std::string>& site_names, const Config& config,
               const InputOpener& open, InputProgress& progress) {
  std::optional<SiteList> sites(site_names);
  SiteSampler sampler(read_choice(line, sites));
  RunResult run;
  try {
    run = simulate(config, progress.follow(open()),
                   {.observers = {&sampler}, .on_progress = progress.counter()});
  } catch (const InputError& error) {
    return {.config = config, .refusal = error.what()};
  }
  std::vector<EngineSiteResult> engine_sites;
  for (const EngineSiteResult& result : run.engine_sites) {
    const bool fits = sites ? sites->admits(result.site) : sampler.samples().empty() && engine_sites.empty();
    if (fits && engine_sites.size() < kMostSitesShown) engine_sites.push_back(result);
  }
  const std::size_t other_engine_sites = sites ? 0 : run.engine_sites.size() - engine_sites.size();
  const std::optional<std::string> unmet = sites ? sites->first_unmet() : std::nullopt;
  if (unmet || (sampler.samples().empty() && engine_sites.empty())) refuse_choice(line, unmet, run);

  // The input's order is the same on every chip, and the order of cost is not.
  std::vector<SiteSample> samples = sampler.samples();
  std::ranges::sort(samples, {}, [](const SiteSample& sample) {
    return std::pair(sample.result.kernel, sample.result.id);
  });
  return {config,
          std::move(samples),
          sampler.site_count(),
          run.kernels.size(),
          run.totals.instructions == 1 && run.is_complete(),
          left_out_of(run),
          "",
          code_of(run),
          std::move(engine_sites),
          other_engine_sites};
}

}  // namespace

int explain_command(Arguments arguments) {
  CommandLine line(
      "explain",
      {"'ACCESS'...|INPUT --arch LIST [OPTION]...",
       "Draws the lanes of one access on their banks, wavefront by wavefront, and says why it\n"
       "costs what it does. ACCESS is a line of a trace, which may leave out its warp.",
       {"--arch tesla,ada 'ld.b32 [4 * (lane & ~7)]'", "--arch all 'ld.b64 [8 * lane]' 'ld.b8 [lane]'",
        "--arch hopper 'st.b32 [0] data=100 + lane'",
        "--arch ada 'shared float tile[32][33]' 'ld.b32 tile[lane][0]'",
        "traces/transpose.trace --arch hopper --site read_columns",
        "traces/lecture.trace --arch all --site all"}});
  declare_options(line);
  if (!line.parse(arguments)) return kDone;

  const std::vector<Config> chips = read_chips(line);
  const ExplanationStyle style{Ink(wants_colour(line)), line.has("all-turns")};
  const std::vector<std::string> accesses = read_accesses(line);
  InputProgress progress;
  const std::optional<std::string> sites =
      accesses.size() > 1 ? line.text("site").value_or("all") : line.text("site");
  std::vector<ChipAnswer> answers;
  answers.reserve(chips.size());
  std::error_code absent;
  const bool is_file = accesses.empty() && std::filesystem::is_regular_file(line.operand("input"), absent);
  InputOpener open;
  for (const Config& chip : chips) {
    // A file may be compiled anew for each chip. A pipe is read once.
    if (!open || is_file)
      open = opener_for(line, accesses, progress.watching(read_input_options(line, chip)), chips.size() > 1);
    answers.push_back(ask(line, sites, chip, open, progress));
  }
  progress.finish();
  if (std::ranges::none_of(answers, [](const ChipAnswer& answer) { return answer.refusal.empty(); }))
    throw InputError(answers.back().refusal);
  write_explanation(std::cout, answers, style, read_definitions(line));
  return kDone;
}

}  // namespace smemsim::cli
