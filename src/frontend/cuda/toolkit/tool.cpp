#include "src/frontend/cuda/toolkit/tool.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "src/support/child_process.h"
#include "src/support/machine.h"
#include "src/support/run_files.h"
#include "src/support/text.h"

namespace smemsim::cuda {
namespace {

constexpr std::string_view kLog = "log";
constexpr std::size_t kLongestError = 200;
constexpr std::size_t kMostMessageLines = 30;
/// What a shell adds to the number of the signal that ended a tool. nvcc passes that status on.
constexpr int kSignalled = 128;

/// How nvcc, its tools and the C library speak of the machine, in lower case.
constexpr std::array kMachineFailures{"no space left",
                                      "quota exceeded",
                                      "file too large",
                                      "out of memory",
                                      "memory exhausted",
                                      "cannot allocate memory",
                                      "memory allocation failure",
                                      "bad_alloc",
                                      "too many open files",
                                      "temporarily unavailable",
                                      "input/output error",
                                      "stale file handle",
                                      "due to signal",
                                      "signal terminated",
                                      "while loading shared libraries",
                                      "cannot execute",
                                      "could not open output file",
                                      "error while writing",
                                      "host compiler properties",
                                      "unsupported gnu version"};

/// The tool leads a process group, so that it can be ended together with the tools that it has started.
/// Returns an error number.
int spawn(std::vector<std::string> command, const WorkFolder& folder, Tool::Start start, pid_t& child) {
  // Its own temporary files go into the folder, and it speaks English.
  std::vector<std::string> environment = environment_with({"TMPDIR=" + folder.path(), "LANGUAGE=C"});
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const auto& [stream, name] : {std::pair{STDOUT_FILENO, Tool::kPrinted}, {STDERR_FILENO, kLog}}) {
    posix_spawn_file_actions_addopen(&actions, stream, folder.path(name).c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  }
  if (start == Tool::Start::kInFolder) posix_spawn_file_actions_addchdir_np(&actions, folder.path().c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const int error = posix_spawn(&child, command.front().c_str(), &actions, &attributes,
                                pointers_to(command).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// A failure counts as the input's only if the log holds an error, and no word of the machine.
bool blames_input(int status, const std::string& log) {
  if (!WIFEXITED(status) || (WEXITSTATUS(status) > kSignalled && WEXITSTATUS(status) < kSignalled + NSIG))
    return false;
  bool has_error = false;
  for (const std::string& line : split(lower_case(log), '\n')) {
    const auto says = [&](const char* words) { return line.find(words) != std::string::npos; };
    const bool quotes_user = says("static assertion") || says("static_assert") || says("#error");
    if (!quotes_user && std::ranges::any_of(kMachineFailures, says)) return false;
    has_error |= says("error") || says("fatal") || says("does not contain device code");
  }
  return has_error;
}

}  // namespace

WorkFolder::WorkFolder() {
  const HeldSignals held;
  std::string name = temporary_pattern();
  if (mkdtemp(name.data()) == nullptr) fail_on_temporary_file(errno);
  folder_.emplace(std::filesystem::absolute(name));
}

std::string WorkFolder::read(std::string_view name) const {
  if (!std::ifstream(path(name)) && errno != ENOENT) fail_on_temporary_file(errno);
  return bytes_of(path(name));
}

std::string WorkFolder::write(std::string_view name, std::string_view contents) const {
  std::ofstream file(path(name), std::ios::binary);
  if (!(file << contents << std::flush)) fail_on_temporary_file(errno);
  return path(name);
}

std::optional<Tool> Tool::find(const std::string& name) {
  const char* const folders = std::getenv("PATH");
  for (const std::string& folder : split(folders == nullptr ? "/usr/bin" : folders, ':')) {
    std::error_code unknown;
    std::string path = std::filesystem::absolute(std::filesystem::path(folder) / name, unknown);
    if (FileStamp::of(path) && access(path.c_str(), X_OK) == 0) return Tool(name, std::move(path));
  }
  return std::nullopt;
}

Tool Tool::require(const std::string& name, const std::string& input, std::string_view what,
                   std::string_view remedy) {
  if (std::optional<Tool> tool = find(name)) return *tool;
  throw MachineError({input}, fmt::format("{} needs {}, which is not on the PATH; {}", what, name, remedy));
}

std::string Tool::identity() const {
  static std::map<std::string, std::string> versions;
  const std::string stamp = stamp_of(path_);
  if (!versions.contains(stamp)) {
    const WorkFolder folder;
    execute({"--version"}, folder, name_, Start::kInFolder);
    versions[stamp] = folder.read(kPrinted);
  }
  return stamp + versions[stamp];
}

int Tool::execute(const std::vector<std::string>& arguments, const WorkFolder& folder,
                  const std::string& input, Start start) const {
  std::vector<std::string> command{path_};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const HeldSignals held;
  pid_t leader = 0;
  if (const int error = spawn(std::move(command), folder, start, leader); error != 0)
    throw MachineError({input}, fmt::format("{} could not be started: {}", name_, std::strerror(error)));
  Leftover group(-leader, SIGKILL);
  held.release();
  // Until it is reaped, no other group can take its number.
  for (siginfo_t end{}; waitid(P_PID, leader, &end, WEXITED | WNOWAIT) < 0 && errno == EINTR;) continue;
  return group.end_process();
}

Tool::Outcome Tool::run(const std::vector<std::string>& arguments, const WorkFolder& folder,
                        const std::string& input, Start start) const {
  const int status = execute(arguments, folder, input, start);
  Outcome outcome{status == 0, folder.read(kLog)};
  if (outcome.succeeded) return outcome;
  if (outcome.log.empty()) outcome.log = folder.read(kPrinted);
  if (!blames_input(status, outcome.log)) fail(status, outcome.log, input);
  return outcome;
}

std::string Tool::product(const Outcome& outcome, const WorkFolder& folder, std::string_view name,
                          const std::string& input) const {
  if (!outcome.succeeded) return {};
  std::string made = folder.read(name);
  if (made.empty()) fail(0, outcome.log, input);
  return made;
}

void Tool::fail(int status, const std::string& log, const std::string& input) const {
  throw MachineError({input},
                     fmt::format("{} {} and made nothing, though it found no fault in its input{}", name_,
                                 manner_of_end(status), log.empty() ? "" : ':' + excerpt_of(log)));
}

DiskCache cache_for(const CudaOptions& options) {
  return options.uses_cache ? DiskCache::of_user() : DiskCache();
}

std::string bytes_of(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

std::string stamp_of(const std::string& path) {
  const std::optional<FileStamp> stamp = FileStamp::of(path);
  if (!stamp) return {};
  return fmt::format("{} {} {} {}", stamp->identity.first, stamp->identity.second, stamp->bytes,
                     stamp->changed_at);
}

std::string excerpt_of(const std::string& log) {
  std::string excerpt;
  std::string_view rest = log;
  for (std::size_t count = 0; count < kMostMessageLines && !rest.empty(); ++count) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    excerpt += '\n' + printable(line);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return excerpt;
}

std::string first_error_in(const std::string& log) {
  for (const std::string& line : split(log, '\n')) {
    const std::size_t word =
        std::min(line.find("error "), std::min(line.find("error:"), line.find("fatal ")));
    const std::size_t colon = line.find(": ", word);
    if (colon != line.npos)
      return printable(shortened(std::string_view(line).substr(colon + 2), kLongestError));
  }
  return "no message";
}

}  // namespace smemsim::cuda
