#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

namespace smemsim::test {

/// A program that runs while a test goes on, in a process group of its own, with its output dropped.
class Background {
 public:
  explicit Background(std::vector<std::string> command);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  pid_t id() const { return id_; }
  std::vector<pid_t> children() const;
  /// Waits for its end, and gives the status as `Outcome` does.
  int wait();

 private:
  pid_t id_ = 0;
  bool ended_ = false;
};

/// False also for a process that has ended and only waits to be reaped.
bool is_running(pid_t process);

/// Waits until `holds` does; false after a time that no sound run comes near.
bool eventually(const std::function<bool()>& holds);

}  // namespace smemsim::test
