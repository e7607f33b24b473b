#include "src/frontend/survey.h"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <set>

#include "src/frontend/accelsim/reader.h"
#include "src/frontend/cuda/cuda_input.h"
#include "src/frontend/launches/launch_file.h"
#include "src/frontend/launches/replay.h"
#include "src/frontend/native/params.h"
#include "src/frontend/native/scanner.h"
#include "src/support/text.h"

namespace smemsim {
namespace {

namespace fs = std::filesystem;

/// The header that a line includes, if it is in one of `folders`.
std::optional<std::string> included_by(std::string_view line, const std::vector<std::string>& folders) {
  native::Scanner in(line);
  if (!in.take('#') || !in.take_keyword("include") || !(in.take('"') || in.take('<'))) return std::nullopt;
  const std::string_view name = in.rest().substr(0, in.rest().find_first_of("\">"));
  for (const std::string& folder : folders) {
    std::error_code absent;
    std::string header = fs::canonical(fs::path(folder) / name, absent);
    if (fs::is_regular_file(header, absent)) return header;
  }
  return std::nullopt;
}

void add_headers(TextSource source, const std::vector<std::string>& include_folders,
                 std::vector<std::string>& headers) {
  std::vector<std::string> folders = include_folders;
  folders.insert(folders.begin(), fs::path(source.name()).parent_path());
  for (std::string_view line; source.next_line(line);) {
    const std::optional<std::string> header = included_by(line, folders);
    if (!header || std::ranges::count(headers, *header) != 0) continue;
    headers.push_back(*header);
    add_headers(TextSource(*header), include_folders, headers);
  }
}

void add_identifiers(TextSource source, std::set<std::string>& identifiers) {
  for (std::string_view line; source.next_line(line);) {
    for (native::Scanner in(line); !in.rest().empty();) {
      const std::string_view name = in.peek_name();
      if (!name.empty()) identifiers.emplace(name);
      in.skip(std::max<std::size_t>(name.size(), 1));
    }
  }
}

std::vector<std::string> identifiers_of(TextSource source, const std::vector<std::string>& include_folders) {
  std::set<std::string> identifiers;
  for (const std::string& header : files_drawn_on(TextSource(source.name()), include_folders))
    add_identifiers(TextSource(header), identifiers);
  add_identifiers(std::move(source), identifiers);
  return {identifiers.begin(), identifiers.end()};
}

/// The CUDA source files of a launch file, each with the folders for its headers.
std::map<std::string, std::vector<std::string>> sources_of(const launches::LaunchFile& file,
                                                           const std::string& path,
                                                           const std::vector<std::string>& include_folders) {
  std::map<std::string, std::vector<std::string>> sources;
  for (const launches::Launch& launch : file.launches) {
    if (!cuda::is_source_name(launch.code)) continue;
    std::vector<std::string>& folders =
        sources.try_emplace(launches::beside(path, launch.code), include_folders).first->second;
    for (const std::string& folder : launch.includes) folders.push_back(launches::beside(path, folder));
  }
  return sources;
}

}  // namespace

std::vector<std::string> files_drawn_on(TextSource source, const std::vector<std::string>& include_folders) {
  std::vector<std::string> headers;
  if (cuda::is_source_name(source.name())) {
    add_headers(std::move(source), include_folders, headers);
  } else if (launches::is_launch_file(source)) {
    const std::string path = source.name();
    const launches::LaunchFile file = launches::read_launch_file(std::move(source));
    for (const auto& [code, folders] : sources_of(file, path, include_folders))
      add_headers(TextSource(code), folders, headers);
    for (std::string& named : launches::files_named_by(file, path)) headers.push_back(std::move(named));
  } else if (accelsim::is_kernel_list(source.peek())) {
    return accelsim::listed_traces(std::move(source));
  }
  return headers;
}

InputParameters::InputParameters(TextSource source, const std::vector<std::string>& include_folders)
    : are_macros_(cuda::is_source_name(source.name()) || launches::is_launch_file(source)) {
  if (launches::is_launch_file(source)) {
    const std::string path = source.name();
    for (const auto& [code, folders] :
         sources_of(launches::read_launch_file(std::move(source)), path, include_folders))
      std::ranges::move(identifiers_of(TextSource(code), folders), std::back_inserter(names_));
  } else if (are_macros_) {
    names_ = identifiers_of(std::move(source), include_folders);
  } else if (!accelsim::is_trace(source.peek())) {  // which may be too long to read for nothing
    names_ = native::declared_params(std::move(source));
  }
}

bool InputParameters::has(const std::string& name) const { return std::ranges::count(names_, name) != 0; }

void InputParameters::check_value(const std::string& value, const Location& where) const {
  if (!are_macros_) native::check_param_value(value, names_, where);
}

}  // namespace smemsim
