#include "src/frontend/cuda/launch/signature.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <filesystem>
#include <optional>
#include <set>

#include "src/frontend/common/kernel_name.h"
#include "src/frontend/cuda/program/program.h"
#include "src/frontend/cuda/source/declarator.h"
#include "src/frontend/cuda/source/tokens.h"
#include "src/frontend/cuda/toolkit/tool.h"
#include "src/support/text.h"

// This is no C++ parser. What it reads counts only if it agrees with the compiled kernel: in the number of
// parameters, and in the size of a structure.
namespace smemsim::cuda {
namespace {

using Text = std::string_view;
constexpr std::size_t kNowhere = Text::npos;
constexpr std::size_t kLongestList = 16 << 10;

/// The file's text without its comments, and with each run of blanks as one space. Empty unless it has
/// `word`.
std::string code_with(Text word, const std::string& path) {
  std::error_code error;
  const std::string text = std::filesystem::file_size(path, error) > kLargestSource ? "" : bytes_of(path);
  std::string code;
  for (std::size_t at = text.find(word) == kNowhere ? text.size() : 0; at < text.size(); ++at) {
    const Text two = Text(text).substr(at, 2);
    const bool is_comment = two == "//" || two == "/*";
    if (is_comment)
      at = std::min(text.find(two == "//" ? "\n" : "*/", at + 2), text.size()) + (two == "//" ? 0 : 1);
    const bool is_blank = is_comment || std::isspace(static_cast<unsigned char>(text[at])) != 0;
    if (!is_blank || !code.ends_with(' ')) code += is_blank ? ' ' : text[at];
  }
  return code;
}

/// The places just after each occurrence of a whole word.
std::vector<std::size_t> ends_of(Text word, Text code) {
  std::vector<std::size_t> ends;
  for (std::size_t at = 0; !word.empty() && (at = code.find(word, at)) != kNowhere; at += word.size()) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !continues_name(code[at - 1])) && (end == code.size() || !continues_name(code[end])))
      ends.push_back(end);
  }
  return ends;
}

/// The items of the list that `text` starts with, after its opening `bracket`. Nothing if it has none.
std::optional<std::vector<Text>> items_in(Text text, char bracket, char separator) {
  text = trim(text.substr(0, kLongestList));
  if (!text.starts_with(bracket)) return std::nullopt;
  std::vector<Text> items;
  int depth = 0;
  for (std::size_t at = 0, start = 1; at < text.size(); ++at) {
    if (Text("([{<").find(text[at]) != kNowhere) ++depth;
    if (Text(")]}>").find(text[at]) != kNowhere) --depth;
    if (depth > 1 || (depth == 1 && text[at] != separator)) continue;
    const Text item = trim(text.substr(start, at - start));
    if (!item.empty() && item != "void") items.push_back(item);
    if (depth == 0) return items;
    start = at + 1;
  }
  return std::nullopt;
}

Text last_word(Text text) {
  text = trim(text);
  return text.substr(std::find_if_not(text.rbegin(), text.rend(), continues_name).base() - text.begin());
}

/// Reads `const float* in = nullptr`. A parameter may lack its name.
Declared declared_by(Text text) {
  text = trim(text.substr(0, text.find('=')));
  const bool is_array = text.ends_with(']');
  if (is_array) text = trim(text.substr(0, text.find('[')));
  const Text name = last_word(text);
  const Text type = trim(text.substr(0, text.size() - name.size()));
  if (type.empty() || type == "const" || type.ends_with("::") || size_of_type(name) != 0 ||
      name.starts_with("__restrict"))
    return {.type = std::string(text)};
  return {std::string(name), std::string(type) + (is_array ? "*" : "")};
}

/// What stands before `at` in the same declaration, and perhaps a little more.
Text lead_of(Text code, std::size_t at) {
  const Text before = code.substr(0, at);
  // Braces do not end the search, since `__launch_bounds__` may hold an expression such as `size(Mma{})`.
  return before.substr(before.rfind(';') + 1);
}

/// Nothing unless all kernels of this name and this many parameters name them alike.
std::vector<Declared> read_parameters(const std::string& name, std::size_t count,
                                      const std::set<std::string>& files) {
  std::vector<Declared> found;
  for (const std::string& file : files) {
    const std::string code = code_with(name, file);
    for (const std::size_t end : ends_of(name, code)) {
      const auto items = items_in(Text(code).substr(end), '(', ',');
      // Libraries hide `__global__` in macros such as CUTLASS_GLOBAL.
      if (!items || items->size() != count || lower_case(lead_of(code, end)).find("global") == kNowhere)
        continue;
      const std::size_t next = code.find_first_of(";{", end);
      if (next == kNowhere || code[next] == ';') continue;
      std::vector<Declared> parameters;
      for (const Text item : *items) parameters.push_back(declared_by(item));
      if (!found.empty() && !std::ranges::equal(found, parameters, {}, &Declared::name, &Declared::name))
        return {};
      found = std::move(parameters);
    }
  }
  return found;
}

/// Lays out declarations such as `int rows, *cols`. Empty unless all are plain and fill `bytes`.
std::vector<Declared> lay_out(const std::vector<Text>& declarations, std::uint64_t bytes) {
  std::vector<Declared> members;
  std::uint64_t end = 0;
  std::uint64_t alignment = 1;
  for (const Text declaration : declarations) {
    if (declaration.find_first_of("([{<#") != kNowhere || !ends_of("static", declaration).empty()) return {};
    std::string base;
    for (const std::string& part : split(declaration, ',')) {
      Declared member = declared_by(base + part);
      if (base.empty()) base = member.type.substr(0, member.type.find('*')) + ' ';
      member.bytes = member.is_pointer() ? sizeof(std::uint64_t) : size_of_type(member.type);
      if (member.name.empty() || !std::has_single_bit(member.bytes)) return {};
      member.offset = aligned(end, member.bytes);
      end = member.offset + member.bytes;
      alignment = std::max(alignment, member.bytes);
      members.push_back(std::move(member));
    }
  }
  return aligned(end, alignment) == bytes ? members : std::vector<Declared>{};
}

std::vector<Declared> read_members(const Declared& parameter, const std::set<std::string>& files) {
  const std::string start = "struct " + std::string(last_word(parameter.type));
  for (const std::string& file : files) {
    const std::string code = code_with(last_word(parameter.type), file);
    for (const std::size_t end : ends_of(start, code)) {
      if (const auto declarations = items_in(Text(code).substr(end), '{', ';'))
        return lay_out(*declarations, parameter.bytes);
    }
  }
  return {};
}

std::string type_in_code(const Variable& parameter) {
  if (parameter.is_array) return "structure";
  const char* const kind = parameter.type.is_real() ? "f" : "b";
  return parameter.is_pointer ? "void*" : kind + std::to_string(parameter.type.bits);
}

}  // namespace

Signature signature_of(const std::string& kernel) {
  Signature signature{kernel};
  const std::string whole = demangled_kernel_name(kernel);
  const std::string name = short_kernel_name(kernel);
  const Text list = Text(whole).substr(whole.find(name) + name.size());
  for (const Text type : items_in(list, '(', ',').value_or(std::vector<Text>{}))
    signature.parameters.push_back({.type = std::string(type)});
  return signature;
}

Signature signature_of(const Routine& kernel, const Module& module, const std::string& file) {
  Signature signature = signature_of(std::string(kernel.name));
  const std::size_t count = kernel.parameters.size();
  if (signature.parameters.size() != count) signature.parameters.assign(count, {});
  std::set<std::string> files;
  if (file != module.file) files.insert(file);
  for (const auto& [number, source] : module.source_files) files.insert(source);
  const std::vector<Declared> written =
      read_parameters(std::string(last_word(plain_kernel_name(kernel.name))), count, files);
  for (std::size_t i = 0; i < count; ++i) {
    const Variable& compiled = kernel.parameters[i];
    Declared& parameter = signature.parameters[i];
    parameter.bytes = compiled.bytes;
    // Compilers number the parameters, and hand-written PTX may name them.
    if (compiled.name.find("param_") == kNowhere) parameter.name = compiled.name;
    if (!written.empty()) parameter.name = written[i].name;
    if (parameter.type.empty()) parameter.type = written.empty() ? type_in_code(compiled) : written[i].type;
    if (compiled.is_array && !written.empty() && !last_word(parameter.type).empty())
      parameter.members = read_members(parameter, files);
  }
  return signature;
}

std::vector<std::string> kernel_templates_in(const std::string& path) {
  const std::string code = code_with("__global__", path);
  std::vector<std::string> names;
  for (const std::size_t end : ends_of("__global__", code)) {
    if (ends_of("template", lead_of(code, end)).empty()) continue;
    const Text head = Text(code).substr(end, code.find(';', end) - end);
    for (std::size_t open = 0; (open = head.find('(', open + 1)) != kNowhere;) {
      const std::string name(last_word(head.substr(0, open)));
      const Text before = head.substr(0, open);
      // Attributes such as `__launch_bounds__` have parentheses too.
      if (name.empty() || name.ends_with("__") ||
          std::ranges::count(before, '(') != std::ranges::count(before, ')'))
        continue;
      if (std::ranges::count(names, name) == 0) names.push_back(name);
      break;
    }
  }
  return names;
}

}  // namespace smemsim::cuda
