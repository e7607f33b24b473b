#include "src/frontend/cuda/cuda_input.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <utility>

#include "src/frontend/common/kernel_name.h"
#include "src/frontend/cuda/launch/chosen_code.h"
#include "src/frontend/cuda/launch/kernel_choice.h"
#include "src/frontend/cuda/launch/launched_kernel.h"
#include "src/frontend/cuda/launch/targets.h"
#include "src/frontend/cuda/machine/listing.h"
#include "src/frontend/cuda/toolkit/cubin.h"
#include "src/frontend/cuda/toolkit/fat_binary.h"
#include "src/support/disk_cache.h"
#include "src/support/file_names.h"
#include "src/support/text.h"

namespace smemsim::cuda {
namespace {

constexpr std::size_t kLargestText = std::size_t{512} << 20;
/// The file that a listing names for the lines of the PTX.
constexpr std::string_view kEmbeddedPtx = ".nv_debug_ptx_txt";

const Routine& routine_named(const Module& module, const std::string& name) {
  const auto routine = std::ranges::find(module.routines, name, &Routine::name);
  if (routine == module.routines.end()) throw InputError({module.file}, "it lacks the kernel " + name);
  return *routine;
}

/// nvcc writes each byte of a path that is not ASCII as an octal escape, such as `\303`. In a file's own
/// name, ptxas takes the last backslash for the end of a folder, so a slash may stand inside a UTF-8
/// character.
std::string unescaped(std::string_view path) {
  constexpr std::size_t kEscapeBytes = 4;
  std::string text;
  for (int bytes_to_come = 0; !path.empty();) {
    const bool may_escape =
        path.size() >= kEscapeBytes && (path[0] == '\\' || (path[0] == '/' && bytes_to_come > 0));
    unsigned char byte = 0;
    if (may_escape) std::from_chars(path.data() + 1, path.data() + kEscapeBytes, byte, 8);
    // In UTF-8, the leading ones of a first byte count the character's bytes, and later bytes have one.
    const int ones = std::countl_one(byte);
    bytes_to_come = ones == 1 ? bytes_to_come - 1 : ones - 1;
    text += ones > 0 ? static_cast<char>(byte) : path.front();
    path.remove_prefix(ones > 0 ? kEscapeBytes : 1);
  }
  return text;
}

/// Reports show the file as the user named it.
void respell_sources(Module& module, const std::string& file, const Module* ptx) {
  for (auto& [number, source] : module.source_files) {
    source = unescaped(source);
    if (std::error_code error; std::filesystem::equivalent(source, file, error)) source = file;
    if (source == kEmbeddedPtx && ptx != nullptr) source = ptx->file;
  }
}

/// Lines are left out, since an edit above a kernel moves them, and so are mangled names, some of which
/// change with the file.
std::string digest_of_code(const Routine& kernel) {
  std::string code;
  for (std::string_view rest = kernel.body.text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (!trim(line).starts_with(".loc\t")) code += line.substr(0, line.find("_Z"));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return digest_of(code);
}

std::shared_ptr<const KernelSource> source_of(const ChosenCode& code, const std::string& file,
                                              const CudaChoice& choice) {
  if (!code.ptx) return nullptr;
  KernelSource source{file, choice.options.include_folders, choice.definitions};
  for (const std::string& option : choice.options.compiler_options) {
    const std::size_t equals = option.find('=');
    if (option.starts_with("-I")) source.include_folders.push_back(option.substr(2));
    if (option.starts_with("-D"))
      source.definitions[option.substr(2, equals - 2)] =
          equals == option.npos ? "1" : option.substr(equals + 1);
  }
  for (const Routine& routine : code.ptx->routines) {
    if (routine.is_kernel) source.digests[demangled_kernel_name(routine.name)] = digest_of_code(routine);
  }
  return std::make_shared<const KernelSource>(std::move(source));
}

class OneLaunch : public Input {
 public:
  OneLaunch(LoadedCode code, const CudaChoice& choice)
      : code_(std::move(code)), kernel_(code_.launch(choice)) {}

  Kernel* next_kernel() override { return std::exchange(is_taken_, true) ? nullptr : kernel_.get(); }

 private:
  LoadedCode code_;
  std::unique_ptr<Kernel> kernel_;
  bool is_taken_ = false;
};

/// The tools read a file themselves, and unpack none.
void require_plain_file(const TextSource& source) {
  constexpr std::size_t kMagicBytes = 4;
  std::string start(kMagicBytes, '\0');
  if (source.can_reopen()) std::ifstream(source.name(), std::ios::binary).read(start.data(), kMagicBytes);
  if (source.peek().size() >= kMagicBytes && !source.peek().starts_with(start))
    throw InputError({source.name()},
                     "a cubin or another binary must be an uncompressed file, given by its path");
}

ChosenCode code_in(Form form, TextSource& source, const CudaChoice& choice) {
  const std::string& file = source.name();
  if (form > Form::kPtx && source.peek().empty()) throw InputError({file}, "the file is empty");
  switch (form) {
    case Form::kSource: return code_of_source(file, choice);
    case Form::kPtx: return code_of_ptx(parse_module(file, source.read_rest(kLargestText)), file, choice);
    case Form::kListing: {
      Module listing = parse_listing(file, source.read_rest(kLargestText));
      std::string kernel = choose_kernel(kernels_of(listing), choice.kernel, file);
      return {.kernel = std::move(kernel), .listing = std::move(listing)};
    }
    default: require_plain_file(source); return code_of_binary(file, form == Form::kCubin, choice);
  }
}

std::optional<Form> form_of_contents(std::string_view start) {
  if (is_cubin(start)) return Form::kCubin;
  if (may_hold_fat_binary(start)) return Form::kFatBinary;
  if (is_listing(start)) return Form::kListing;
  try {
    const std::string no_file;
    if (Lexer(no_file, {start}).sees(".version")) return Form::kPtx;
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

std::vector<Signature> signatures_in(Module module, const std::string& file, const std::string& wanted) {
  respell_sources(module, file, nullptr);
  std::vector<Signature> signatures;
  for (const std::string& name : matching_kernels(kernels_of(module), wanted, file))
    signatures.push_back(signature_of(routine_named(module, name), module, file));
  return signatures;
}

/// Each kernel's details take runs of the tools.
std::vector<Signature> signatures_in_binary(const std::string& file, bool is_bare_cubin, CudaChoice choice) {
  constexpr std::size_t kMostDetailed = 16;
  const std::vector<std::string> names =
      matching_kernels(kernels_of_binary(file, is_bare_cubin, choice.options), choice.kernel, file);
  std::vector<Signature> signatures;
  for (const std::string& name : names) {
    if (names.size() > kMostDetailed || !Tool::find("nvdisasm")) {
      signatures.push_back(signature_of(name));
      continue;
    }
    choice.kernel = name;
    ChosenCode code = code_of_binary(file, is_bare_cubin, choice);
    signatures.push_back(
        signatures_in(std::move(code.listing ? *code.listing : *code.ptx), file, name).front());
  }
  return signatures;
}

}  // namespace

bool is_source_name(const std::string& path) { return ending_of(path) == ".cu" || ending_of(path) == ".cuh"; }

std::optional<Form> form_of(const TextSource& source) {
  if (const std::optional<Form> form = form_of_contents(source.peek())) return form;
  const std::string ending = ending_of(source.name());
  if (ending == ".ptx") return Form::kPtx;
  if (ending == ".cubin") return Form::kCubin;
  if (ending == ".sass") return Form::kListing;
  return is_source_name(source.name()) ? std::optional(Form::kSource) : std::nullopt;
}

LoadedCode::LoadedCode(Form form, TextSource source, const CudaChoice& choice, std::optional<TextSource> ptx)
    : file_(source.name()),
      code_(std::make_shared<ChosenCode>(code_in(form, source, choice))),
      has_all_kernels_(form == Form::kListing || (form == Form::kPtx && !code_->listing)) {
  ChosenCode& code = *code_;
  if (ptx && !code.ptx) add_names(code, ptx->name(), ptx->read_rest(kLargestText));
  if (code.ptx) respell_sources(*code.ptx, file_, nullptr);
  sources_ = std::make_shared<SourceFiles>(form == Form::kSource ? source_of(code, file_, choice) : nullptr);
  if (!code.listing) return;
  respell_sources(*code.listing, file_, code.ptx ? &*code.ptx : nullptr);
  if (auto note = note_on_target(code.listing->target_name, choice.options, code.own_target_failure))
    code.notes.insert(code.notes.begin(), std::move(*note));
}

std::size_t LoadedCode::text_bytes() const {
  return (code_->ptx ? code_->ptx->text->size() : 0) + (code_->listing ? code_->listing->text->size() : 0);
}

std::unique_ptr<Kernel> LoadedCode::launch(const CudaChoice& choice) const {
  const ChosenCode& code = *code_;
  const Module& module = code.listing ? *code.listing : *code.ptx;
  const std::string name =
      has_all_kernels_ ? choose_kernel(kernels_of(module), choice.kernel, file_) : code.kernel;
  return std::make_unique<LaunchedKernel>(module, routine_named(module, name),
                                          code.listing && code.ptx ? &*code.ptx : nullptr, file_, choice,
                                          code.notes, *sources_);
}

std::unique_ptr<Input> open_launch(Form form, TextSource source, const CudaChoice& choice) {
  return std::make_unique<OneLaunch>(LoadedCode(form, std::move(source), choice), choice);
}

std::vector<Signature> list_kernels(Form form, TextSource source, const CudaChoice& choice) {
  const std::string& file = source.name();
  switch (form) {
    case Form::kSource: {
      CudaChoice chosen = choice;
      Module ptx = ptx_of_source(file, chosen);
      return signatures_in(std::move(ptx), file, chosen.kernel);
    }
    case Form::kPtx:
      return signatures_in(parse_module(file, source.read_rest(kLargestText)), file, choice.kernel);
    case Form::kListing:
      return signatures_in(parse_listing(file, source.read_rest(kLargestText)), file, choice.kernel);
    default: require_plain_file(source); return signatures_in_binary(file, form == Form::kCubin, choice);
  }
}

}  // namespace smemsim::cuda
