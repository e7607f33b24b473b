#pragma once

#include <fstream>
#include <span>
#include <string>

namespace smemsim {

/// A file that appears whole or not at all. Make it before the work starts: a path that cannot be written
/// throws InputError at once, and until `commit` a file already at that path stays as it was.
class OutputFile {
 public:
  /// Refuses a path that is one of `inputs`.
  explicit OutputFile(std::string path, std::span<const std::string> inputs = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Throws as the constructor would, for a file that is made only after long work.
  static void check(const std::string& path, std::span<const std::string> inputs) {
    OutputFile(path, inputs);
  }

  const std::string& path() const { return path_; }
  std::ostream& stream() { return stream_; }
  /// Where the contents gather, for a library that opens files by itself.
  const std::string& draft_path() const { return draft_; }
  void commit();

  /// Makes an interrupt or a termination request remove all drafts before it ends the program.
  static void remove_drafts_on_signals();

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;
  std::string draft_;
  std::ofstream stream_;
};

}  // namespace smemsim
