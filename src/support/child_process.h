#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/support/leftover.h"

namespace smemsim {

/// One end of a connection that carries whole messages between two processes.
class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}

  /// A message to a process that has ended is lost without an error.
  void send(std::string_view message) const;
  /// Waits for a message; nothing once the other process has ended.
  std::optional<std::string> receive() const;
  int socket() const { return socket_; }

 private:
  int socket_;
};

/// A copy of this process that does part of its work. Simulations need one each, since SystemC's scheduler is
/// global. It does not outlive this object, nor this process if that is killed.
class ChildProcess {
 public:
  /// The child calls `work` and then ends, without unwinding what lies above it. Throws if none can be
  /// started.
  explicit ChildProcess(const std::function<void(Channel)>& work);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  const Channel& channel() const { return channel_; }
  /// For a child that has closed its channel too early: such as `was ended by signal 9 (Killed)`.
  std::string manner_of_end();

 private:
  std::optional<Leftover> process_;
  Channel channel_{-1};
};

/// A status from waitpid in words, such as `exited with status 1`.
std::string manner_of_end(int status);

/// The positions of the channels on which `receive` would not wait; none if that takes over `milliseconds`.
/// Null channels are passed over.
std::vector<std::size_t> ready_channels(std::span<const Channel* const> channels, int milliseconds);

/// `own`, each as `NAME=VALUE`, and then this process's variables of other names.
std::vector<std::string> environment_with(std::vector<std::string> own);

/// A list as `execve` takes it. It points into `words`.
std::vector<char*> pointers_to(std::vector<std::string>& words);

/// The cores that this process may use.
unsigned usable_cores();

}  // namespace smemsim
