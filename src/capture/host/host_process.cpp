#include "src/capture/host/host_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "src/support/child_process.h"
#include "src/support/machine.h"

namespace smemsim::capture {
namespace {

constexpr std::size_t kBlockBytes = 64 << 10;
constexpr int kPollMilliseconds = 20;
constexpr int kCannotRun = 127;

volatile std::sig_atomic_t is_interrupted = 0;

}  // namespace

HostProcess::HostProcess(const std::string& program, std::vector<std::string> command,
                         std::vector<std::string> variables)
    : block_(kBlockBytes) {
  if (access(program.c_str(), X_OK) != 0) fail_on_file({command.front()}, "cannot run it", errno);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail_on_file({command.front()}, "cannot connect to it", errno);
  variables.push_back(fmt::format("{}={}", kSocketVariable, ends[1]));
  variables = environment_with(std::move(variables));
  const HeldSignals held;
  pid_ = fork();
  if (pid_ == 0) {
    Leftover::disown_all();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // The padding of a structure may hold addresses, which should be the same in each capture.
    personality(ADDR_NO_RANDOMIZE);
    fcntl(ends[1], F_SETFD, 0);
    std::signal(SIGXFSZ, SIG_DFL);
    held.release();
    execve(program.c_str(), pointers_to(command).data(), pointers_to(variables).data());
    std::perror(program.c_str());
    _exit(kCannotRun);
  }
  const int error = errno;
  close(ends[1]);
  socket_ = ends[0];
  if (pid_ < 0)
    throw MachineError({command.front()}, std::string("cannot start it: ") + std::strerror(error));
  process_.emplace(pid_, SIGKILL);
  is_interrupted = 0;
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) { is_interrupted = 1; };
    action.sa_flags = SA_RESTART;
    sigaction(signal, nullptr, &usual_actions_[signal]);
    if (usual_actions_[signal].sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

HostProcess::~HostProcess() {
  close(socket_);
  for (const auto& [signal, action] : usual_actions_) sigaction(signal, &action, nullptr);
}

std::optional<HostProcess::Ending::Kind> HostProcess::reason_to_stop() const {
  if (is_interrupted != 0) return Ending::Kind::kInterrupt;
  if (Clock::now() >= deadline_) return Ending::Kind::kTimeLimit;
  return std::nullopt;
}

HostProcess::Ending HostProcess::finish() {
  for (;; poll(nullptr, 0, 1)) {
    siginfo_t end{};
    waitid(P_PID, pid_, &end, WEXITED | WNOWAIT | WNOHANG);
    const std::optional<Ending::Kind> reason = reason_to_stop();
    if (reason || end.si_pid != 0) return {reason.value_or(Ending::Kind::kByItself), process_->end_process()};
  }
}

void HostProcess::await(short event) const {
  pollfd wanted{socket_, event, 0};
  do {
    if (reason_to_stop()) throw Ended{};
  } while (poll(&wanted, 1, kPollMilliseconds) <= 0);
}

void HostProcess::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) throw Ended{};
    sent < 0 ? await(POLLOUT) : bytes.remove_prefix(sent);
  }
}

void HostProcess::receive(void* to, std::size_t bytes) {
  send(unsent_);
  unsent_.clear();
  for (char* at = static_cast<char*>(to); bytes != 0;) {
    std::size_t moved = unread_.copy(at, bytes);
    unread_.remove_prefix(moved);
    if (moved == 0) {
      await(POLLIN);
      const bool is_large = bytes >= block_.size();
      const ssize_t got = recv(socket_, is_large ? at : block_.data(), std::max(bytes, block_.size()), 0);
      if (got <= 0) throw Ended{};
      if (is_large)
        moved = got;
      else
        unread_ = {block_.data(), static_cast<std::size_t>(got)};
    }
    at += moved;
    bytes -= moved;
  }
}

Address HostProcess::receive_address() {
  Address address = 0;
  receive(&address, sizeof address);
  return address;
}

/// Small orders wait for the next reading, and then go together.
void HostProcess::order(const Order& order, std::string_view bytes) {
  if (!call_.awaits_result)
    throw std::logic_error(call_.name + " was posted, but needs the program's memory");
  unsent_.append(reinterpret_cast<const char*>(&order), sizeof order);
  if (unsent_.size() + bytes.size() < kBlockBytes) {
    unsent_ += bytes;
    return;
  }
  send(unsent_);
  unsent_.clear();
  send(bytes);
}

const Call& HostProcess::next_call() {
  CallHeader header;
  receive(&header, sizeof header);
  // Only a program that writes to a descriptor which it has not opened sends more.
  if (header.name_bytes > kBlockBytes || header.payload_bytes > kBlockBytes) {
    shutdown(socket_, SHUT_RDWR);
    throw Ended{};
  }
  call_.words = header.words;
  call_.awaits_result = header.awaits_result != 0;
  call_.name.resize(header.name_bytes);
  call_.payload.resize(header.payload_bytes);
  receive(call_.name.data(), call_.name.size());
  receive(call_.payload.data(), call_.payload.size());
  return call_;
}

void HostProcess::answer(std::uint64_t result, Habit habit, bool shares_memory) {
  if (call_.awaits_result) order({Order::Kind::kReturn, habit, result, shares_memory});
}

std::string HostProcess::read(Address address, std::uint64_t bytes) {
  order({.kind = Order::Kind::kRead, .address = address, .bytes = bytes});
  std::string contents(bytes, '\0');
  receive(contents.data(), bytes);
  return contents;
}

std::string HostProcess::read_text(Address address) {
  constexpr std::uint64_t kSmallestPage = 4096;
  std::string text;
  while (text.find('\0') == text.npos)
    text += read(address + text.size(), kSmallestPage - (address + text.size()) % kSmallestPage);
  text.resize(text.find('\0'));
  return text;
}

void HostProcess::write(Address address, std::string_view bytes) {
  order({.kind = Order::Kind::kWrite, .address = address, .bytes = bytes.size()}, bytes);
}

bool HostProcess::map(Address address, std::uint64_t bytes) {
  order({.kind = Order::Kind::kMap, .address = address, .bytes = bytes});
  return receive_address() != 0;
}

void HostProcess::unmap(Address address, std::uint64_t bytes) {
  order({.kind = Order::Kind::kUnmap, .address = address, .bytes = bytes});
}

Address HostProcess::keep(const std::string& text) {
  Address& address = kept_[text];
  if (address != 0) return address;
  order({.kind = Order::Kind::kKeep, .bytes = text.size() + 1}, text + '\0');
  return address = receive_address();
}

Address HostProcess::function(const std::string& name) {
  order({.kind = Order::Kind::kFunction, .bytes = name.size() + 1}, name + '\0');
  return receive_address();
}

}  // namespace smemsim::capture
