#include "src/cli/command_line.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <deque>
#include <filesystem>
#include <iostream>

#include "src/support/error.h"
#include "src/support/text.h"
#include "src/support/unicode.h"
#include "src/sweep/plan/swept_input.h"

namespace smemsim::cli {

namespace po = boost::program_options;

namespace {

constexpr unsigned kHelpColumns = 100;
constexpr unsigned kLeastDescriptionColumns = 70;
constexpr std::size_t kLettersPerSlip = 10;

/// Whether two names have the same letters but for a slip or so. `--wave` is no slip for `--warp`.
bool is_slip_for(std::string typed, std::string name) {
  std::ranges::sort(typed);
  std::ranges::sort(name);
  std::string shared;
  std::ranges::set_intersection(typed, name, std::back_inserter(shared));
  return std::max(typed.size(), name.size()) - shared.size() <= 1 + typed.size() / kLettersPerSlip;
}

}  // namespace

struct CommandLine::Parser {
  std::deque<po::options_description> sections;
  po::variables_map values;
  std::map<std::string, std::vector<std::string>> given;
  std::vector<std::string> operands;

  po::options_description all() const {
    po::options_description joined(kHelpColumns, kLeastDescriptionColumns);
    for (const po::options_description& section : sections) joined.add(section);
    return joined;
  }
};

CommandLine::CommandLine(std::string command, Help help)
    : command_(std::move(command)), help_(std::move(help)), parser_(std::make_unique<Parser>()) {
  section("Options");
  flag("help,h", "show this help");
}

CommandLine::~CommandLine() = default;

void CommandLine::section(const std::string& title) {
  parser_->sections.emplace_back(title, kHelpColumns, kLeastDescriptionColumns);
}

void CommandLine::flag(const char* name, const std::string& help) {
  parser_->sections.back().add_options()(name, help.c_str());
}

void CommandLine::option(const char* name, const char* value_name, const std::string& help) {
  parser_->sections.back().add_options()(name, po::value<std::string>()->value_name(value_name),
                                         help.c_str());
}

void CommandLine::list(const char* name, const char* value_name, const std::string& help) {
  parser_->sections.back().add_options()(name, po::value<std::vector<std::string>>()->value_name(value_name),
                                         help.c_str());
}

bool CommandLine::parse(Arguments arguments) {
  const po::options_description options = parser_->all();
  try {
    // An abbreviation would stop working as soon as a later release adds a similar option.
    const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    const po::parsed_options parsed =
        po::command_line_parser({arguments.begin(), arguments.end()}).options(options).style(style).run();
    for (const po::option& option : parsed.options) {
      // It would be read as `-a rch`.
      if (option.original_tokens.front().starts_with("-arch"))
        fail("--arch takes two dashes, and names a chip; what nvcc's -arch names is --cuda-arch");
      if (option.position_key < 0)
        std::ranges::copy(option.value, std::back_inserter(parser_->given[option.string_key]));
    }
    po::store(parsed, parser_->values);
    parser_->operands = po::collect_unrecognized(parsed.options, po::include_positional);
  } catch (const po::unknown_option& error) {
    std::vector<std::string> known;
    for (const auto& option : options.options()) known.push_back("--" + option->long_name());
    const std::string typed = split(error.get_option_name(), '=').front();
    if (declares("format") && (typed == "--json" || typed == "--csv"))
      fail(fmt::format("unknown option '{}'; did you mean '--format {}'?", typed, typed.substr(2)));
    std::erase_if(known, [&](const std::string& name) { return !is_slip_for(lower_case(typed), name); });
    std::string hint = suggestion(typed, known);
    if (hint.empty() && declares("nvcc-option") && !typed.starts_with("--"))
      hint = "; --help lists them, and one for nvcc is given as in --nvcc-option=-O3";
    fail("unknown option " + in_quotes(typed) + (hint.empty() ? "; --help lists them" : hint));
  } catch (const po::error& error) {
    fail(printable(error.what()));
  }
  // An option that was pasted with a typographic dash, or a name in curly quotes, arrives as an operand.
  for (const std::string& operand : parser_->operands) {
    std::error_code absent;
    if (!look_alike_in(operand).empty() && !std::filesystem::exists(operand, absent))
      fail(in_quotes(operand) + " is neither an option nor a file");
  }
  if (has("help")) print_help();
  return !has("help");
}

void CommandLine::print_help() const {
  std::cout << fmt::format("Usage: smemsim {} {}\n\n{}\n", command_, help_.usage, help_.about)
            << parser_->all() << "\nExamples:\n";
  for (const std::string& example : help_.examples)
    std::cout << "  " << trim("smemsim " + command_ + " " + example) << "\n";
}

bool CommandLine::declares(const std::string& name) const {
  return parser_->all().find_nothrow(name, false) != nullptr;
}

const std::map<std::string, std::vector<std::string>>& CommandLine::given() const { return parser_->given; }

bool CommandLine::has(const std::string& name) const { return parser_->values.count(name) != 0; }

std::optional<std::string> CommandLine::text(const std::string& name) const {
  return has(name) ? std::optional(parser_->values[name].as<std::string>()) : std::nullopt;
}

std::vector<std::string> CommandLine::texts(const std::string& name) const {
  return has(name) ? parser_->values[name].as<std::vector<std::string>>() : std::vector<std::string>{};
}

std::optional<std::uint64_t> CommandLine::number(const std::string& name) const {
  const std::optional<std::string> given = text(name);
  if (!given) return std::nullopt;
  const std::optional<std::uint64_t> value = parse_unsigned(trim(*given));
  if (!value) fail(fmt::format("--{} needs a whole number of 0 or more, not {}", name, in_quotes(*given)));
  return value;
}

std::size_t CommandLine::choice(const std::string& name, const std::vector<std::string>& choices) const {
  const std::string given = text(name).value_or(choices.front());
  const auto found = std::ranges::find(choices, lower_case(given));
  if (found == choices.end()) {
    fail(fmt::format("--{} cannot be {}: it must be one of {}{}", name, in_quotes(given),
                     fmt::join(choices, ", "), suggestion(given, choices)));
  }
  return found - choices.begin();
}

std::vector<std::string> CommandLine::operands() const { return parser_->operands; }

std::string CommandLine::operand(const std::string& what) const {
  const std::vector<std::string>& given = parser_->operands;
  if (given.empty()) fail(fmt::format("no {} given; usage: smemsim {} {}", what, command_, help_.usage));
  if (given.size() > 1)
    fail(fmt::format("expected one {}, but {} follows {}", what, in_quotes(given[1]), in_quotes(given[0])));
  return sweep::path_of_input(given.front());
}

void CommandLine::fail(const std::string& cause) const { throw InputError({"smemsim " + command_}, cause); }

unsigned read_jobs(const CommandLine& line, unsigned usual) {
  constexpr unsigned kMostJobs = 1000;
  const std::uint64_t jobs = line.number("jobs").value_or(std::min(usual, kMostJobs));
  if (jobs < 1 || jobs > kMostJobs) line.fail("-j must be from 1 to " + grouped(kMostJobs));
  return jobs;
}

}  // namespace smemsim::cli
