#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <vector>

#include "src/cli/commands.h"
#include "src/support/error.h"
#include "src/support/leftover.h"
#include "src/support/machine.h"
#include "src/support/run_files.h"
#include "src/support/text.h"
#include "src/support/unicode.h"
#include "src/support/write_buffer.h"

namespace smemsim::cli {
namespace {

struct Command {
  const char* name;
  const char* summary;
  int (*run)(Arguments);
};

constexpr std::array kCommands{
    Command{"run", "simulate a trace, a recording, CUDA source, PTX or machine code", run_command},
    Command{"explain", "draw one access on the banks, and say why it costs what it does", explain_command},
    Command{"advise", "find the padding or swizzle that removes the conflicts", advise_command},
    Command{"capture", "run a CUDA program without a GPU, and record its launches", capture_command},
    Command{"check", "find races, stray accesses, reads of unwritten memory and bad barriers", check_command},
    Command{"convert", "write any input as trace lines", convert_command},
    Command{"sweep", "run every combination of inputs, chips, config keys and parameters", sweep_command},
    Command{"join", "join the shards of a sweep, or report a saved one again", join_command},
    Command{"kernels", "list the kernels of a file, with their parameters", kernels_command},
    Command{"archs", "show the architectures side by side", archs_command},
};

void write_help(std::ostream& out) {
  out << "smemsim simulates the shared memory of a GPU cycle by cycle.\n\nUsage: smemsim COMMAND "
         "[OPTION]...\n\n";
  for (const Command& command : kCommands) out << fmt::format("  {:<9} {}\n", command.name, command.summary);
  out << "\n'smemsim COMMAND --help' gives a command's options and examples. To start:\n"
         "  smemsim run traces/transpose.trace --arch hopper\n\n"
         "Exit status: 0 done; 1 a limit was passed, or check has findings; 2 bad input, or a failure of\n"
         "the machine such as a full disk, too little memory or a missing nvcc; 3 a fault in smemsim, or\n"
         "a worker of a sweep that was killed.\n";
}

int dispatch(Arguments arguments) {
  if (arguments.empty()) {
    write_help(std::cerr);
    return kBadInput;
  }
  const std::string& name = arguments.front();
  if (name == "help" && arguments.size() == 2)
    return dispatch(std::vector<std::string>{arguments[1], "--help"});
  if (name == "--help" || name == "-h" || name == "help") {
    write_help(std::cout);
    return kDone;
  }
  if (name == "--version") {
    std::cout << "smemsim " SMEMSIM_VERSION "\n";
    return kDone;
  }
  std::vector<std::string> known;
  for (const Command& command : kCommands) {
    if (name == command.name) return command.run(arguments.subspan(1));
    known.emplace_back(command.name);
  }
  std::error_code absent;
  const std::string hint = std::filesystem::is_regular_file(name, absent)
                               ? "; a command such as 'run' comes before the file"
                               : suggestion(name, known);
  throw InputError({"smemsim"},
                   "unknown command " + in_quotes(name) + (hint.empty() ? "; see 'smemsim --help'" : hint));
}

/// While it lives, a write to std::cout that fails throws, so that no work goes on for nothing.
class CheckedOutput {
 public:
  CheckedOutput() { std::cout.exceptions(std::ios::badbit); }
  ~CheckedOutput() {
    std::cout.exceptions({});
    std::cout.flush();
    std::cout.rdbuf(usual_);
  }

 private:
  WriteBuffer buffer_{STDOUT_FILENO, "standard output"};
  std::streambuf* usual_ = std::cout.rdbuf(&buffer_);
};

/// The next file that is opened would take the number of a closed standard stream, and get what is meant for
/// that. /dev/null, opened in the wrong direction, keeps the number and fails as the closed stream would.
void fill_closed_streams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void prepare_for_failures() {
  fill_closed_streams();
  Leftover::clear_on_signals();
  std::signal(SIGXFSZ, SIG_IGN);  // a write past `ulimit -f` then fails like any other
  std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, no child would leave a status
}

void watch_memory(int /*argc*/, char** /*argv*/, char** /*environment*/) {
  watch_allocations();
  // An allocation can also fail where no exception may be thrown, as in a destructor.
  static const std::terminate_handler usual = std::set_terminate([] {
    Leftover::clear_all();
    if (!has_run_out_of_memory()) usual();
    std::fputs("smemsim: out of memory\n", stderr);
    _exit(kBadInput);
  });
}

/// SystemC takes megabytes while it is loaded, before `main`. The loader calls this even earlier.
[[gnu::used, gnu::section(".preinit_array")]] void (*at_load)(int, char**, char**) = watch_memory;

}  // namespace
}  // namespace smemsim::cli

int main(int argc, char** argv) {
  using namespace smemsim;
  try {
    cli::prepare_for_failures();
    const RunFiles files;
    const cli::CheckedOutput output;
    const int status = cli::dispatch(std::vector<std::string>(argv + 1, argv + argc));
    std::cout.flush();
    return status;
  } catch (const std::exception& error) {
    const CaughtError caught = CaughtError::of(error);
    const bool is_internal = caught.kind == CaughtError::Kind::kInternal;
    std::cerr << (is_internal ? "smemsim: internal error: " : "") << printable_lines(caught.message) << '\n';
    return is_internal ? cli::kInternalError : cli::kBadInput;
  }
}
