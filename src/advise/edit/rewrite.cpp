#include "src/advise/edit/rewrite.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <span>

namespace smemsim::advise {
namespace {

using Lines = std::vector<std::string_view>;

/// Each with its line break.
Lines lines_of(std::string_view text) {
  Lines lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

/// Old lines from `begin` to `end`, and what takes their place.
struct Block {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::vector<std::string> lines{};
};

std::string marked(char mark, std::string_view line) {
  return fmt::format("{}{}{}", mark, line, line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

/// `added` counts the lines that the file has gained so far.
std::string hunk_of(std::span<const Block> blocks, const Lines& old, std::size_t context,
                    std::ptrdiff_t& added) {
  const std::size_t begin = blocks.front().begin - std::min(blocks.front().begin, context);
  const std::size_t end = std::min(blocks.back().end + context, old.size());
  const std::ptrdiff_t added_before = added;
  std::string text;
  std::size_t line = begin;
  for (const Block& block : blocks) {
    for (; line < block.end; ++line) text += marked(line < block.begin ? ' ' : '-', old[line]);
    for (const std::string& changed : block.lines) text += marked('+', changed);
    added += std::ssize(block.lines) - static_cast<std::ptrdiff_t>(block.end - block.begin);
  }
  for (; line < end; ++line) text += marked(' ', old[line]);
  // A hunk without old lines is numbered by the line before it.
  return fmt::format("@@ -{},{} +{},{} @@\n{}", begin + (end > begin ? 1 : 0), end - begin,
                     begin + 1 + added_before, end - begin + added - added_before, text);
}

/// patch reads a name up to a tab, or as a string of C.
std::string name_in_diff(const std::string& path) {
  if (path.find_first_of("\t\n\"") != path.npos || path.starts_with(' ')) return fmt::format("{:?}", path);
  return path.find(' ') == path.npos ? path : path + '\t';
}

}  // namespace

std::string path_for_patch(const std::string& path) {
  std::error_code error;
  const std::filesystem::path real =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  const std::filesystem::path below = real.lexically_relative(std::filesystem::current_path(error));
  if (!below.empty() && *below.begin() != "..") return below;
  return std::filesystem::is_symlink(path, error) ? real.string() : path;
}

bool Rewrite::File::add(const Change& change) {
  const auto clashes = [&](const Change& other) {
    return other != change && other.begin < change.end && change.begin < other.end;
  };
  if (std::ranges::any_of(changes, clashes)) return false;
  changes.insert(change);
  return true;
}

std::string Rewrite::File::changed(std::size_t begin, std::size_t end, std::size_t last_start) const {
  std::string text;
  for (auto change = changes.lower_bound({begin, 0, ""});
       change != changes.end() && change->begin <= last_start; ++change) {
    text += contents.substr(begin, change->begin - begin) + change->text;
    begin = change->end;
  }
  return text + contents.substr(begin, end - begin);
}

std::string Rewrite::File::hunks(std::size_t context) const {
  const Lines old = lines_of(contents);
  const auto start_of = [&](std::size_t line) -> std::size_t {
    return line < old.size() ? old[line].data() - contents.data() : contents.size();
  };
  const auto line_of = [&](std::size_t byte) -> std::size_t {
    return std::ranges::upper_bound(old, contents.data() + byte, {}, &std::string_view::data) - old.begin() -
           1;
  };
  std::vector<Block> blocks;
  for (const Change& change : changes) {
    if (blocks.empty() || line_of(change.begin) >= blocks.back().end)
      blocks.push_back({line_of(change.begin)});
    blocks.back().end = line_of(change.end) + 1;
  }
  for (Block& block : blocks) {
    const std::size_t end = start_of(block.end);
    const std::string text = changed(start_of(block.begin), end, block.end == old.size() ? end : end - 1);
    Lines lines = lines_of(text);
    for (; block.end > block.begin && lines.back() == old[block.end - 1]; --block.end) lines.pop_back();
    auto first = lines.begin();
    for (; block.begin < block.end && *first == old[block.begin]; ++block.begin) ++first;
    block.lines.assign(first, lines.end());
  }
  std::string text;
  std::ptrdiff_t added = 0;
  for (auto first = blocks.begin(); first != blocks.end();) {
    auto end = first + 1;
    while (end != blocks.end() && end->begin <= end[-1].end + 2 * context) ++end;
    text += hunk_of({first, end}, old, context, added);
    first = end;
  }
  return text;
}

bool Rewrite::replace(const std::string& path, std::string_view contents, std::string_view old,
                      std::string text) {
  if (old == text) return true;
  if (!files_.contains(path)) files_[path].contents = contents;
  const std::size_t begin = old.data() - contents.data();
  return files_[path].add({begin, begin + old.size(), std::move(text)});
}

bool Rewrite::merge(const Rewrite& other) {
  Rewrite both = *this;
  for (const auto& [path, file] : other.files_) {
    File& merged = both.files_.try_emplace(path, file).first->second;
    if (!std::ranges::all_of(file.changes, [&](const Change& change) { return merged.add(change); }))
      return false;
  }
  *this = std::move(both);
  return true;
}

std::map<std::string, std::string> Rewrite::edited_files() const {
  std::map<std::string, std::string> files;
  for (const auto& [path, file] : files_)
    files[path] = file.changed(0, file.contents.size(), file.contents.size());
  return files;
}

std::string Rewrite::diff(std::size_t context) const {
  std::string text;
  for (const auto& [path, file] : files_)
    text += fmt::format("--- {0}\n+++ {0}\n{1}", name_in_diff(path_for_patch(path)), file.hunks(context));
  return text;
}

}  // namespace smemsim::advise
