#include "src/frontend/cuda/source/source_files.h"

#include <algorithm>
#include <filesystem>

#include "src/frontend/common/kernel_name.h"
#include "src/frontend/cuda/source/declarator.h"
#include "src/frontend/cuda/source/values.h"
#include "src/support/text.h"
#include "src/support/text_source.h"

namespace smemsim::cuda {
namespace {

/// Keeps the extents if they agree with the array's size. One that is 0 is worked out from it.
void settle_shape(SharedArray& array, std::vector<std::uint32_t> extents) {
  std::uint64_t elements = 1;
  for (const std::uint32_t extent : extents)
    elements = std::min<std::uint64_t>(elements * std::max(extent, 1U), array.bytes + 1);
  const auto open = std::ranges::count(extents, 0U);
  if (array.bytes % elements != 0) return;
  if (open == 0 && array.element_bytes == 0) array.element_bytes = array.bytes / elements;
  if (open > 1 || array.element_bytes == 0) return;
  const std::uint32_t missing = array.bytes / elements / array.element_bytes;
  if (elements * (open == 1 ? missing : 1) * array.element_bytes != array.bytes) return;
  std::ranges::replace(extents, 0U, missing);
  array.extents = std::move(extents);
}

}  // namespace

const std::vector<std::string>& SourceFiles::lines(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  std::error_code error;
  if (!is_new || std::filesystem::file_size(path, error) > kLargestSource) return entry->second;
  try {
    TextSource source(path);
    for (std::string_view line; source.next_line(line);) entry->second.emplace_back(line);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
    // The source only adorns the report.
  }
  return entry->second;
}

std::string_view SourceFiles::line(const Location& where) {
  const std::vector<std::string>& all = lines(where.file);
  return where.line - 1 < all.size() ? trim(all[where.line - 1]) : std::string_view{};
}

void SourceFiles::describe(SharedArray& array, const std::string& kernel, const Location& use) {
  KernelSource source = compiled_ ? *compiled_ : KernelSource{use.file};
  for (const std::string& file : {std::string(source.file), use.file}) {
    source.file = file;
    SourceCode& code = codes_.try_emplace(file, source).first->second;
    code.bind_templates(demangled_kernel_name(kernel));
    const std::optional<SharedDeclaration> declared = find_declaration(code, array.symbol, use);
    if (!declared) continue;
    array.declared_at = code.place_of(declared->name);
    array.element_type = text_of_type(code, declared->type);
    array.element_bytes = bytes_of_type(code, declared->type);
    std::vector<std::uint32_t> extents;
    extents.reserve(declared->extents.size());
    for (const TokenRange extent : declared->extents)
      extents.push_back(std::max<std::int64_t>(Values(code).of(extent).value_or(0), 0));
    return settle_shape(array, std::move(extents));
  }
}

}  // namespace smemsim::cuda
