#include "tests/common/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace smemsim::test {

namespace fs = std::filesystem;

std::string source_path(std::string_view relative) { return fs::path(SMEMSIM_SOURCE_DIR) / relative; }

std::string program_path() { return SMEMSIM_PROGRAM; }

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

ScratchFolder::ScratchFolder() {
  std::string name = fs::temp_directory_path() / "smemsim-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  folder_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string ScratchFolder::write(std::string_view name, std::string_view contents) const {
  std::ofstream(folder_ / name, std::ios::binary) << contents;
  return path(name);
}

}  // namespace smemsim::test
