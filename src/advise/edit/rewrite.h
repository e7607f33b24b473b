#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace smemsim::advise {

/// The name that a diff gives a file. patch follows no link, and takes only a path below its own folder
/// without asking.
std::string path_for_patch(const std::string& path);

/// Changes to the text of some files.
class Rewrite {
 public:
  /// `old` lies within `contents`, and may be empty. Returns false, and changes nothing, if it overlaps
  /// another change. The same change counts once.
  bool replace(const std::string& path, std::string_view contents, std::string_view old, std::string text);
  /// Likewise for all of another rewrite's changes.
  bool merge(const Rewrite& other);

  /// The new contents, by path.
  std::map<std::string, std::string> edited_files() const;
  /// A unified diff, with this many unchanged lines around each change.
  std::string diff(std::size_t context) const;

  bool operator==(const Rewrite&) const = default;

 private:
  struct Change {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string text;
    auto operator<=>(const Change&) const = default;
  };
  struct File {
    std::string contents;
    std::set<Change> changes{};
    bool operator==(const File&) const = default;

    bool add(const Change& change);
    /// The bytes from `begin` to `end`, with the changes that start in them or at `last_start`.
    std::string changed(std::size_t begin, std::size_t end, std::size_t last_start) const;
    std::string hunks(std::size_t context) const;
  };

  std::map<std::string, File> files_;
};

}  // namespace smemsim::advise
