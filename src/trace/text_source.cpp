#include "src/trace/text_source.h"

#include <archive.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

namespace smemsim {
namespace {

constexpr std::size_t kReadBytes = std::size_t{64} << 10;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

/// The decompressed bytes of a file or a string.
class TextSource::Bytes {
 public:
  Bytes(const std::string& name, const std::string& path) : name_(name) {
    const bool is_stdin = path == "-";
    std::error_code error;
    if (!is_stdin) {
      const std::filesystem::file_status status = std::filesystem::status(path, error);
      if (error) throw InputError({name}, "cannot open: " + error.message());
      if (is_directory(status)) throw InputError({name}, "is a directory, not a file");
      if (is_regular_file(status)) stored_bytes_ = std::filesystem::file_size(path, error);
    }
    support_formats();
    begin(archive_read_open_filename(reader_.get(), is_stdin ? nullptr : path.c_str(), kReadBytes));
  }

  Bytes(std::string name, std::string&& contents)
      : name_(std::move(name)), contents_(std::move(contents)), stored_bytes_(contents_.size()) {
    support_formats();
    begin(archive_read_open_memory(reader_.get(), contents_.data(), contents_.size()));
  }

  /// Gives fewer than `size` bytes only at the end.
  std::size_t read(char* to, std::size_t size) {
    const la_ssize_t count = empty_ ? 0 : archive_read_data(reader_.get(), to, size);
    if (count < 0) fail();
    return count;
  }

  std::optional<double> progress() const {
    if (stored_bytes_ == 0) return std::nullopt;
    const auto consumed = static_cast<double>(archive_filter_bytes(reader_.get(), -1));
    return std::min(1.0, consumed / static_cast<double>(stored_bytes_));
  }

 private:
  void support_formats() {
    for (const auto support :
         {archive_read_support_filter_gzip, archive_read_support_filter_xz, archive_read_support_filter_zstd,
          archive_read_support_format_raw, archive_read_support_format_empty}) {
      // Anything less than OK means that libarchive would start an external program.
      if (support(reader_.get()) != ARCHIVE_OK) throw std::runtime_error("libarchive lacks gzip, xz or zstd");
    }
  }

  void begin(int opened) {
    if (opened != ARCHIVE_OK) fail();
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(reader_.get(), &entry);
    empty_ = status == ARCHIVE_EOF;
    if (status != ARCHIVE_OK && !empty_) fail();
  }

  [[noreturn]] void fail() const {
    const int code = archive_errno(reader_.get());
    if (code > 0 && code != EILSEQ) {
      throw InputError({name_}, "cannot read: " + std::generic_category().message(code));
    }
    throw InputError({name_}, "the compressed stream is cut short or damaged");
  }

  std::string name_;
  std::string contents_;
  std::uintmax_t stored_bytes_ = 0;
  std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
  bool empty_ = false;
};

TextSource::TextSource(const std::string& path)
    : name_(path == "-" ? "<stdin>" : path), bytes_(std::make_unique<Bytes>(name_, path)) {
  start();
}

TextSource::TextSource(std::string name, std::string contents)
    : name_(std::move(name)), bytes_(std::make_unique<Bytes>(name_, std::move(contents))) {
  start();
}

TextSource::TextSource(TextSource&&) noexcept = default;
TextSource& TextSource::operator=(TextSource&&) noexcept = default;
TextSource::~TextSource() = default;

void TextSource::start() {
  buffer_.resize(kByteOrderMark.size() + kPeekBytes + 1);
  refill();
  const std::string_view text = peek();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) fail("is UTF-16 text; save it as UTF-8");
  if (text.starts_with(kByteOrderMark)) next_ = kByteOrderMark.size();
  if (text.find('\n') == std::string_view::npos && text.find('\r') < text.size() - 1) line_end_ = '\r';
}

void TextSource::refill() {
  filled_ -= next_;
  std::memmove(buffer_.data(), buffer_.data() + next_, filled_);
  next_ = 0;
  if (filled_ > kLongestLine) {
    throw InputError({name_, line_number_ + 1},
                     fmt::format("the line is longer than the limit of {} MiB", kLongestLine >> 20));
  }
  if (filled_ > buffer_.size() / 2) buffer_.resize(std::min(2 * buffer_.size(), kLongestLine + 2));
  const std::size_t count = bytes_->read(buffer_.data() + filled_, buffer_.size() - 1 - filled_);
  exhausted_ = count == 0;
  filled_ += count;
  buffer_[filled_] = '\0';
  text_end_ = std::strlen(buffer_.data());
}

bool TextSource::next_line_after_refill(std::string_view& line) {
  while (text_end_ == filled_ && !exhausted_) {
    refill();
    if (const std::size_t length = peek().find(line_end_); length < text_end_) {
      line = take_line(length);
      return true;
    }
  }
  if (text_end_ < filled_) {
    throw InputError({name_, line_number_ + 1},
                     "binary data; expected UTF-8 text, plain or compressed with xz, gzip or zstd");
  }
  if (next_ == filled_) return false;
  line = take_line(filled_ - next_);
  next_ = filled_;
  line_was_ended_ = false;
  return true;
}

std::string TextSource::read_rest(std::size_t limit) {
  std::string text;
  for (std::string_view line; next_line(line);) {
    if (text.size() + line.size() > limit)
      fail(fmt::format("the file is longer than the limit of {} bytes", limit));
    text.append(line).push_back('\n');
  }
  return text;
}

void TextSource::fail(const std::string& cause) const { throw InputError(where(), cause); }

std::optional<double> TextSource::progress() const { return bytes_->progress(); }

}  // namespace smemsim
