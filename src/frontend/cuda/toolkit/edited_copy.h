#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "src/frontend/cuda/toolkit/tool.h"

namespace smemsim::cuda {

/// A tree in which the files of a compilation lie as they do on the disk, with some of them edited.
class EditedCopy {
 public:
  /// `edits` has the new text of some of the `sources`, which are absolute paths. The others become links.
  EditedCopy(const std::vector<std::string>& sources, const std::map<std::string, std::string>& edits,
             const std::string& main) {
    for (const std::string& source : sources) {
      const std::filesystem::path copy = path_of(source);
      std::error_code error;
      if (std::filesystem::exists(copy, error)) continue;
      std::filesystem::create_directories(copy.parent_path(), error);
      const std::string* const edited = edit_of(source, edits);
      // nvcc follows a link to its input, and would then find the headers beside the original.
      if (edited != nullptr || std::filesystem::equivalent(source, main, error)) {
        folder_.write(copy.lexically_relative(folder_.path()).string(),
                      edited != nullptr ? *edited : bytes_of(source));
      } else {
        std::filesystem::create_symlink(source, copy, error);
      }
    }
  }

  /// Null for a file that has none.
  static const std::string* edit_of(const std::string& path,
                                    const std::map<std::string, std::string>& edits) {
    for (const auto& [edited, text] : edits) {
      if (std::error_code error; std::filesystem::equivalent(edited, path, error)) return &text;
    }
    return nullptr;
  }

  std::string path_of(const std::string& original) const {
    return folder_.path() + std::filesystem::absolute(original).lexically_normal().string();
  }

  /// With the paths of the originals in place of the copies'.
  std::string restored(std::string text) const {
    for (std::size_t at = 0; (at = text.find(folder_.path(), at)) != std::string::npos;)
      text.erase(at, folder_.path().size());
    return text;
  }

 private:
  WorkFolder folder_;
};

}  // namespace smemsim::cuda
