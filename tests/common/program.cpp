#include "tests/common/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/common/files.h"

namespace smemsim::test {

Outcome run_program(const std::vector<std::string>& command, const std::string& standard_input) {
  constexpr int kNotFound = 127;
  constexpr int kSignalled = 128;
  const ScratchFolder folder;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, folder.write("in", standard_input).c_str(),
                                   O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, folder.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, folder.write("err", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addchdir_np(&actions, source_path("").c_str());

  std::vector<std::string> words = command;
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) argv[index] = words[index].data();
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) return {kNotFound, "", "cannot start " + command.front()};

  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : kSignalled + WTERMSIG(status),
          read_file(folder.path("out")), read_file(folder.path("err"))};
}

Outcome run_smemsim(std::vector<std::string> arguments, const std::string& standard_input) {
  arguments.insert(arguments.begin(), program_path());
  return run_program(arguments, standard_input);
}

bool is_on_path(const std::string& program) {
  return run_program({"sh", "-c", "command -v \"$0\"", program}).status == 0;
}

}  // namespace smemsim::test
