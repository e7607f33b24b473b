#include "src/support/output_file.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "src/support/error.h"

namespace smemsim {
namespace {

namespace fs = std::filesystem;

/// A fixed table, since a signal handler reads it.
std::array<std::atomic<const char*>, 16> open_drafts;

void replace_draft(const char* old_entry, const char* new_entry) {
  for (auto& entry : open_drafts) {
    const char* expected = old_entry;
    if (entry.compare_exchange_strong(expected, new_entry)) return;
  }
}

void remove_drafts_and_die(int signal_number) {
  for (const auto& entry : open_drafts) {
    if (const char* const path = entry.load()) unlink(path);
  }
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

}  // namespace

OutputFile::OutputFile(std::string path, std::span<const std::string> inputs) : path_(std::move(path)) {
  if (path_.empty()) throw InputError("an output file needs a name");
  std::error_code absent;
  for (const std::string& input : inputs) {
    if (fs::equivalent(path_, input, absent))
      throw InputError({path_}, "this output would overwrite an input");
  }
  const fs::file_status status = fs::status(path_, absent);
  if (fs::exists(status) && access(path_.c_str(), W_OK) != 0) fail();
  // A device or a pipe has no contents to keep, and must not be replaced.
  const bool in_place = fs::exists(status) && !fs::is_regular_file(status);
  target_ = fs::is_regular_file(status) ? fs::canonical(path_).string() : path_;
  draft_ = in_place ? target_ : target_ + '.' + std::to_string(getpid()) + ".part";
  if (!in_place && fs::exists(draft_, absent)) throw InputError({path_}, "two outputs go to this one file");
  stream_.open(draft_, std::ios::binary);
  if (!stream_) fail();
  if (in_place) return;
  replace_draft(nullptr, draft_.c_str());
  if (fs::exists(status)) fs::permissions(draft_, status.permissions(), absent);
}

OutputFile::~OutputFile() {
  if (draft_ != target_) unlink(draft_.c_str());
  replace_draft(draft_.c_str(), nullptr);
}

void OutputFile::commit() {
  stream_.close();
  if (!stream_ || (draft_ != target_ && std::rename(draft_.c_str(), target_.c_str()) != 0)) fail();
}

void OutputFile::fail() const {
  throw InputError({path_}, std::string("cannot write: ") + std::strerror(errno));
}

void OutputFile::remove_drafts_on_signals() {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (std::signal(signal_number, remove_drafts_and_die) == SIG_IGN) std::signal(signal_number, SIG_IGN);
  }
}

}  // namespace smemsim
