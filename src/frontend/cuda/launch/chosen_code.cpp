#include "src/frontend/cuda/launch/chosen_code.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <set>

#include "src/frontend/common/kernel_name.h"
#include "src/frontend/cuda/launch/kernel_choice.h"
#include "src/frontend/cuda/launch/macros.h"
#include "src/frontend/cuda/launch/targets.h"
#include "src/frontend/cuda/machine/listing.h"
#include "src/frontend/cuda/toolkit/cubin.h"
#include "src/support/text.h"

namespace smemsim::cuda {
namespace {

using Kind = KernelCode::Kind;

/// Machine code is wanted, but not at the price of an error.
bool may_fall_back(const CudaOptions& options) { return !options.code; }

Note note_on_ptx(const std::string& reason) {
  return {"the PTX ran in place of machine code, since " + reason +
          "; what ptxas would change is imitated, for sm_90 alone"};
}

/// Why the default of machine code cannot be had; empty if nothing is known against it.
std::string obstacle_to_machine_code(const CudaOptions& options) {
  if (!may_fall_back(options)) return {};
  if (!Tool::find("nvdisasm")) return "nvdisasm is not on the PATH (conda-forge has cuda-nvdisasm)";
  if (!is_too_old(chosen_target(options).value_or(""))) return {};
  return fmt::format("smemsim reads machine code from sm_{} on", kOldestTarget);
}

[[noreturn]] void refuse_source(const std::string& path, const std::string& log, const CudaOptions& options) {
  std::string message = "nvcc could not compile it:" + excerpt_of(log);
  if (log.find(".target ") != log.npos || log.find("GPU architecture") != log.npos) {
    message += fmt::format(
        "\nIt was compiled for {}. --cuda-arch picks another target, such as sm_90a for "
        "wgmma or sm_100a for tcgen05.",
        printable(options.target.value_or(CudaOptions::kDefaultTarget)));
  }
  throw InputError({path}, message);
}

std::vector<std::string> kernels_in(const Compiled& compiled, const std::string& path) {
  if (is_cubin(compiled.cubin)) return Cubin(compiled.cubin, path).kernels();
  return kernels_of(parse_module(path + " (as PTX)", compiled.ptx));
}

/// Compiles the file. If it lacks the instance of a template that `choice.kernel` names, it compiles it again
/// with that, whose mangled name goes to `choice`.
Compiled compile(const std::string& path, CudaChoice& choice, const std::string& target, Kind kind) {
  const std::string wanted(trim(choice.kernel));
  const auto lacks_instance = [&] {
    CudaOptions unedited = choice.options;
    unedited.edited_files.clear();
    const Compiled plain = compile_cuda(path, choice.definitions, unedited, target, kind);
    return !(plain.ptx.empty() && plain.cubin.empty()) &&
           std::ranges::none_of(kernels_in(plain, path),
                                [&](const auto& name) { return names_kernel(wanted, name); });
  };
  if (!wanted.ends_with('>') || !lacks_instance())
    return compile_cuda(path, choice.definitions, choice.options, target, kind);
  Compiled with = compile_cuda(path, choice.definitions, choice.options, target, kind, wanted);
  if (with.instance.empty() && with.log.find(".target ") == std::string::npos) {
    throw InputError(
        {path}, fmt::format("--kernel {} matches none of its kernels, and nvcc could not instantiate it:{}",
                            in_quotes(wanted), excerpt_of(with.log)));
  }
  // Another target may be tried next.
  if (!with.instance.empty() && (kind == Kind::kPtx || !with.cubin.empty())) choice.kernel = with.instance;
  return with;
}

Build build_source(const std::string& path, CudaChoice& choice) {
  return build_for_chip(choice.options, CudaOptions::kDefaultTarget, [&](const std::string& target) {
    return compile(path, choice, target, Kind::kMachine);
  });
}

Compiled compile_to_ptx(const std::string& path, CudaChoice& choice) {
  Compiled compiled =
      compile(path, choice, choice.options.target.value_or(CudaOptions::kDefaultTarget), Kind::kPtx);
  if (compiled.ptx.empty()) refuse_source(path, compiled.log, choice.options);
  return compiled;
}

Module listed(std::string text, const std::string& file) {
  return parse_listing(file + " (as listing)", std::move(text));
}

ChosenCode code_of_cubin(const Cubin& cubin, const std::string& file, const CudaChoice& choice) {
  ChosenCode code{choose_kernel(cubin.kernels(), choice.kernel, file)};
  code.listing = listed(cubin.listing(code.kernel, choice.options), file);
  return code;
}

ChosenCode code_as_ptx(Module ptx, const std::string& file, const CudaChoice& choice) {
  std::string kernel = choose_kernel(kernels_of(ptx), choice.kernel, file);
  return {std::move(kernel), std::move(ptx)};
}

ChosenCode assembled(Module ptx, const std::string& file, const CudaChoice& choice) {
  ChosenCode code = code_as_ptx(std::move(ptx), file, choice);
  const Module& module = *code.ptx;
  const std::string fallback =
      module.target < kOldestTarget ? CudaOptions::kDefaultTarget : module.target_name;
  Build build = build_for_chip(choice.options, fallback, [&](const std::string& target) {
    return assemble_ptx(*module.text, file, choice.options, target);
  });
  if (build.compiled.cubin.empty())
    throw InputError({file}, "ptxas could not assemble it:" + excerpt_of(build.compiled.log));
  const auto lines = module.source_files.empty() ? Cubin::Lines::kOfPtx : Cubin::Lines::kOfSource;
  const Cubin cubin(std::move(build.compiled.cubin), file);
  code.listing = listed(cubin.listing(code.kernel, choice.options, lines), file);
  code.own_target_failure = std::move(build.failure);
  return code;
}

void add_macro_notes(ChosenCode& code, const Compiled& compiled, const std::string& path,
                     const CudaChoice& choice) {
  std::vector<std::string> own_folders = choice.options.include_folders;
  own_folders.push_back(std::filesystem::weakly_canonical(std::filesystem::absolute(path)).parent_path());
  std::ranges::move(note_unused_macros(choice.definitions, compiled.sources, own_folders),
                    std::back_inserter(code.notes));
}

std::vector<std::string> kernels_in(const FatBinary& binary) {
  std::set<std::string> names;
  for (const Image& image : binary.images()) names.insert(image.kernels.begin(), image.kernels.end());
  return {names.begin(), names.end()};
}

/// The images that hold the kernel that the user means. Its name goes to `choice`.
std::vector<Image> images_of_kernel(const FatBinary& binary, const std::string& path, CudaChoice& choice) {
  choice.kernel = choose_kernel(kernels_in(binary), choice.kernel, path);
  std::vector<Image> images;
  for (const Image& image : binary.images()) {
    if (std::ranges::count(image.kernels, choice.kernel) != 0)
      images.push_back({image.is_ptx, image.number, image.target});
  }
  return images;
}

ChosenCode code_of_ptx_image(const FatBinary& binary, const Image& image, const std::string& path,
                             const CudaChoice& choice) {
  Module ptx = parse_module(path + " (as PTX)", binary.contents_of(image));
  if (choice.options.wants_ptx() || choice.options.prefers_ptx())
    return code_as_ptx(std::move(ptx), path, choice);
  std::string obstacle = obstacle_to_machine_code(choice.options);
  if (may_fall_back(choice.options) && !Tool::find("ptxas")) obstacle = "ptxas is not on the PATH";
  ChosenCode code = (obstacle.empty() ? assembled : code_as_ptx)(std::move(ptx), path, choice);
  code.notes.push_back(
      !obstacle.empty()
          ? note_on_ptx(obstacle)
          : Note{"the file has no machine code for this target, so ptxas assembled its PTX; a driver "
                 "does likewise, with its own version of ptxas"});
  return code;
}

}  // namespace

void add_names(ChosenCode& code, const std::string& file, std::string ptx) {
  try {
    if (!ptx.empty()) code.ptx = parse_module(file, std::move(ptx));
  } catch (const InputError& error) {
    code.notes.push_back(
        {"arrays have no names, since the PTX could not be read: " + printable(error.what())});
  }
}

Module ptx_of_source(const std::string& path, CudaChoice& choice) {
  // A run will find the machine code in the cache.
  CudaChoice for_machine = choice;
  std::string ptx = choice.options.wants_ptx() ? "" : build_source(path, for_machine).compiled.ptx;
  if (!ptx.empty()) choice = for_machine;
  return parse_module(path + " (as PTX)", ptx.empty() ? compile_to_ptx(path, choice).ptx : std::move(ptx));
}

ChosenCode code_of_source(const std::string& path, CudaChoice choice) {
  const CudaOptions& options = choice.options;
  const std::string wanted = choice.kernel;
  std::string obstacle =
      options.wants_ptx() || options.prefers_ptx() ? "" : obstacle_to_machine_code(options);
  if (!options.wants_ptx() && obstacle.empty()) {
    Build build = build_source(path, choice);
    if (options.prefers_ptx() && !build.compiled.ptx.empty()) {
      ChosenCode code =
          code_as_ptx(parse_module(path + " (as PTX)", std::move(build.compiled.ptx)), path, choice);
      add_macro_notes(code, build.compiled, path, choice);
      return code;
    }
    Compiled& compiled = build.compiled;
    const bool awaits_linking = is_relocatable(compiled.cubin) && may_fall_back(options);
    if (is_cubin(compiled.cubin) && !awaits_linking) {
      ChosenCode code = code_of_cubin(Cubin(std::move(compiled.cubin), path), path, choice);
      code.own_target_failure = std::move(build.failure);
      add_names(code, path + " (as PTX)", std::move(compiled.ptx));
      add_macro_notes(code, compiled, path, choice);
      return code;
    }
    const bool is_fault_of_source =
        compiled.cubin.empty() && compiled.ptx.empty() && !compiled.sources.empty();
    if (is_fault_of_source || !may_fall_back(options)) refuse_source(path, compiled.log, options);
    obstacle = awaits_linking ? "relocatable code has no addresses until it is linked"
                              : "nvcc made no cubin (" + first_error_in(compiled.log) + ')';
  }
  choice.kernel = wanted;
  Compiled compiled = compile_to_ptx(path, choice);
  ChosenCode code = code_as_ptx(parse_module(path + " (as PTX)", std::move(compiled.ptx)), path, choice);
  if (!obstacle.empty()) code.notes.push_back(note_on_ptx(obstacle));
  add_macro_notes(code, compiled, path, choice);
  return code;
}

ChosenCode code_of_ptx(Module ptx, const std::string& file, const CudaChoice& choice) {
  return (choice.options.code == Kind::kMachine ? assembled : code_as_ptx)(std::move(ptx), file, choice);
}

ChosenCode code_of_binary(const std::string& path, bool is_bare_cubin, const CudaChoice& user_choice) {
  if (is_bare_cubin) return code_of_cubin(Cubin(bytes_of(path), path), path, user_choice);
  const FatBinary binary(path, user_choice.options);
  CudaChoice choice = user_choice;
  std::vector<Image> images = images_of_kernel(binary, path, choice);
  if (choice.options.wants_ptx() ||
      (choice.options.prefers_ptx() && std::ranges::any_of(images, &Image::is_ptx)))
    std::erase_if(images, [](const Image& image) { return !image.is_ptx; });
  if (images.empty())
    throw InputError({path}, "it has no PTX of this kernel, which --code ptx and --no-join need");
  const Image& image = image_for_chip(images, choice.options, path);
  if (image.is_ptx) return code_of_ptx_image(binary, image, path, choice);

  const Cubin cubin(binary.contents_of(image), path);
  if (std::ranges::count(cubin.kernels(), choice.kernel) == 0) {
    throw InputError({path},
                     "cuobjdump cannot extract this kernel's cubin, since another has the same name; "
                     "give the object file that holds the kernel");
  }
  ChosenCode code = code_of_cubin(cubin, path, choice);
  // PTX for another target may declare other arrays.
  const auto ptx = std::ranges::find_if(
      images, [&](const Image& other) { return other.is_ptx && other.target == image.target; });
  if (ptx != images.end()) add_names(code, path + " (as PTX)", binary.contents_of(*ptx));
  return code;
}

std::vector<std::string> kernels_of_binary(const std::string& path, bool is_bare_cubin,
                                           const CudaOptions& options) {
  return is_bare_cubin ? Cubin(bytes_of(path), path).kernels() : kernels_in(FatBinary(path, options));
}

}  // namespace smemsim::cuda
