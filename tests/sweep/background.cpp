#include "tests/sweep/background.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "src/support/text.h"

namespace smemsim::test {
namespace {

struct ProcessState {
  char letter = 'X';
  pid_t parent = 0;
};

ProcessState state_of(pid_t process) {
  std::ifstream stat("/proc/" + std::to_string(process) + "/stat");
  std::string name;
  ProcessState state;
  std::getline(stat, name, ')') >> state.letter >> state.parent;
  return state;
}

}  // namespace

Background::Background(std::vector<std::string> command) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  id_ = fork();
  if (id_ < 0) throw std::runtime_error("cannot start " + command.front());
  if (id_ > 0) return;
  setpgid(0, 0);
  std::signal(SIGINT, SIG_DFL);  // a shell makes its background jobs ignore it
  const int nothing = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, stream);
  execvp(argv.front(), argv.data());
  _exit(EXIT_FAILURE);
}

Background::~Background() {
  if (ended_) return;
  kill(id_, SIGTERM);
  wait();
}

std::vector<pid_t> Background::children() const {
  std::vector<pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto process = static_cast<pid_t>(parse_unsigned(entry.path().filename().string()).value_or(0));
    if (state_of(process).parent == id_) children.push_back(process);
  }
  return children;
}

int Background::wait() {
  int status = 0;
  waitpid(id_, &status, 0);
  ended_ = true;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

bool is_running(pid_t process) {
  const char letter = state_of(process).letter;
  return letter != 'X' && letter != 'Z';
}

bool eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

}  // namespace smemsim::test
