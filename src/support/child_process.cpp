#include "src/support/child_process.h"

#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include "src/support/error.h"
#include "src/support/packing.h"

namespace smemsim {
namespace {

[[noreturn]] void fail_to_start() {
  throw MachineError({"smemsim"},
                     fmt::format("cannot start a worker: {}; try a smaller -j", std::strerror(errno)));
}

[[noreturn]] void live(pid_t parent, int socket, const std::function<void(Channel)>& work) noexcept {
  // The child is ended by SIGTERM, so that it can clear away a compiler that it has started.
  Leftover::disown_all();
  std::signal(SIGTERM, SIG_DFL);
  Leftover::clear_on_signals();
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() == parent) work(Channel(socket));
  _exit(EXIT_SUCCESS);
}

bool receive_whole(int socket, char* bytes, std::size_t size) {
  for (ssize_t count = 0; size != 0; bytes += count, size -= count) {
    count = recv(socket, bytes, size, MSG_WAITALL);
    if (count <= 0) return false;
  }
  return true;
}

}  // namespace

void Channel::send(std::string_view message) const {
  std::string framed;
  pack(framed, message.size());
  framed.append(message);
  for (std::string_view rest = framed; !rest.empty();) {
    const ssize_t count = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0) return;
    rest.remove_prefix(count);
  }
}

std::optional<std::string> Channel::receive() const {
  std::size_t size = 0;
  if (!receive_whole(socket_, reinterpret_cast<char*>(&size), sizeof size)) return std::nullopt;
  std::string message(size, '\0');
  if (!receive_whole(socket_, message.data(), size)) return std::nullopt;
  return message;
}

ChildProcess::ChildProcess(const std::function<void(Channel)>& work) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_to_start();
  const pid_t parent = getpid();
  const HeldSignals held;
  const pid_t child = fork();
  if (child < 0) fail_to_start();
  if (child == 0) live(parent, ends[1], work);
  process_.emplace(child, SIGTERM);
  close(ends[1]);
  channel_ = Channel(ends[0]);
}

ChildProcess::~ChildProcess() {
  process_.reset();
  close(channel_.socket());
}

std::string ChildProcess::manner_of_end() { return smemsim::manner_of_end(process_.value().end_process()); }

std::string manner_of_end(int status) {
  return WIFSIGNALED(status)
             ? fmt::format("was ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)))
             : fmt::format("exited with status {}", WEXITSTATUS(status));
}

std::vector<std::size_t> ready_channels(std::span<const Channel* const> channels, int milliseconds) {
  std::vector<pollfd> awaited;
  for (const Channel* const channel : channels)
    awaited.push_back({channel != nullptr ? channel->socket() : -1, POLLIN, 0});
  poll(awaited.data(), awaited.size(), milliseconds);
  std::vector<std::size_t> ready;
  for (std::size_t index = 0; index < awaited.size(); ++index) {
    if (awaited[index].revents != 0) ready.push_back(index);
  }
  return ready;
}

std::vector<std::string> environment_with(std::vector<std::string> own) {
  const std::size_t count = own.size();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::string_view start = variable.substr(0, variable.find('=') + 1);
    if (std::ranges::none_of(std::span(own).first(count),
                             [&](const std::string& other) { return other.starts_with(start); }))
      own.emplace_back(variable);
  }
  return own;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

unsigned usable_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace smemsim
