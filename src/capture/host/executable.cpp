#include "src/capture/host/executable.h"

#include <elf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "src/frontend/cuda/launch/targets.h"
#include "src/frontend/cuda/machine/listing.h"
#include "src/frontend/cuda/toolkit/compiler.h"
#include "src/support/compile_target.h"
#include "src/support/machine.h"
#include "src/support/own_library.h"
#include "src/support/run_files.h"
#include "src/support/text.h"

namespace smemsim::capture {
namespace {

namespace fs = std::filesystem;
using cuda::Tool;
using cuda::WorkFolder;

constexpr std::string_view kDriver = "libcuda.so.1";
constexpr std::string_view kRuntime = "libcudart.so.";
constexpr unsigned kOldestRuntime = 12;
constexpr unsigned kNewestRuntime = 13;

/// What follows `lib` in the name of a library that needs a GPU.
constexpr std::array kLibraries{"cuda.",    "cudart.",  "cublas",   "cudnn", "cufft",     "curand",
                                "cusolver", "cusparse", "cutensor", "nccl",  "nvidia-ml."};
/// Their functions start with one of these, and then a capital.
constexpr std::array kPrefixes{"__cuda", "cuda",     "cu",       "cublas",   "cudnn", "cufft",
                               "curand", "cusolver", "cusparse", "cutensor", "nccl",  "nvml"};

bool is_cuda_library(std::string_view name) {
  return name.starts_with("lib") && std::ranges::any_of(kLibraries, [&](const char* start) {
           return name.substr(3).starts_with(start);
         });
}

bool is_cuda_function(std::string_view name) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return std::ranges::all_of(name, is_plain) && std::ranges::any_of(kPrefixes, [&](std::string_view prefix) {
           return name.size() > prefix.size() && name.starts_with(prefix) &&
                  std::isupper(name[prefix.size()]);
         });
}

/// Machine code and PTX. From sm_90 on they are for that chip alone, since libraries such as CUTLASS compile
/// a trap in place of `wgmma` otherwise.
std::string target_option(const CudaOptions& options) {
  const std::string own = options.chip_target.value_or("");
  CompileTarget chip = CompileTarget::parse(own.empty() ? CudaOptions::kDefaultTarget : own).value();
  chip.number = std::max(chip.number, cuda::kOldestTarget);
  if (chip.number >= cuda::kFirstWithOwnForm && chip.suffix.empty()) chip.suffix = "a";
  const std::string chosen =
      cuda::chosen_target(options).value_or(fmt::format("sm_{}{}", chip.number, chip.suffix));
  if (!CompileTarget::parse(chosen))
    throw InputError({"--cuda-arch"}, "it needs a target such as sm_90a, not " + in_quotes(chosen));
  return fmt::format("-gencode=arch=compute_{0},code=[sm_{0},compute_{0}]", chosen.substr(3));
}

/// The linker was told to warn of missing functions, and to leave them to the loader, since the stand-in has
/// those of CUDA.
std::string missing_functions(const std::string& log) {
  constexpr std::string_view kMark = "undefined reference to ";
  std::string lines;
  for (const std::string& line : split(log, '\n')) {
    const std::size_t mark = line.find(kMark);
    if (mark == line.npos) continue;
    const std::string quoted = line.substr(mark + kMark.size());
    if (quoted.size() > 2 && !is_cuda_function(quoted.substr(1, quoted.size() - 2)))
      lines += line.substr(mark) + '\n';
  }
  return lines;
}

struct Needs {
  std::set<std::string> libraries{};  ///< of CUDA, by the names that the loader looks for
  std::set<std::string> functions{};
};

/// The lines that a tool of the system prints. None if it refuses the file, as ldd does a static program.
std::vector<std::string> lines_of(const std::string& tool, const std::vector<std::string>& arguments,
                                  const std::string& name, const WorkFolder& folder) {
  const Tool found = Tool::require(tool, name, "a capture", "install the C compiler and binutils");
  try {
    return found.run(arguments, folder, name).succeeded ? split(folder.read(Tool::kPrinted), '\n')
                                                        : std::vector<std::string>{};
  } catch (const MachineError&) {
    return {};
  }
}

Needs needs_of(const std::string& program, const std::string& name, const WorkFolder& folder) {
  constexpr std::string_view kArrow = " => ";
  Needs needs;
  std::vector<std::string> arguments{"--dynamic", "--portability", program};
  for (const std::string& line : lines_of("ldd", {program}, name, folder)) {
    const std::size_t arrow = line.find(kArrow);
    const std::string library = line.substr(0, std::min(arrow, line.rfind(" (")));
    const std::string path =
        arrow == line.npos ? library : line.substr(0, line.rfind(" (")).substr(arrow + kArrow.size());
    if (is_cuda_library(library))
      needs.libraries.insert(library);
    else if (path == "not found")
      throw InputError({name},
                       "it needs the library " + in_quotes(library) + ", which the loader cannot find");
    else if (path.find('/') != path.npos)
      arguments.push_back(path);
  }
  std::set<std::string> defined;
  for (const std::string& line : lines_of("nm", arguments, name, folder)) {
    const std::vector<std::string> fields = split(line, ' ');
    if (fields.size() < 2) continue;
    const std::string symbol = fields[0].substr(0, fields[0].find('@'));
    if (is_cuda_function(symbol)) (fields[1] == "U" ? needs.functions : defined).insert(symbol);
  }
  std::erase_if(needs.functions, [&](const std::string& function) { return defined.contains(function); });
  return needs;
}

void check_runtime(const Needs& needs, const std::string& name) {
  const auto runtime = needs.libraries.lower_bound(std::string(kRuntime));
  if (runtime == needs.libraries.end() || !runtime->starts_with(kRuntime)) {
    throw InputError({name},
                     "it is not linked to the shared CUDA runtime; link it with `nvcc -cudart shared`, or in "
                     "CMake with -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared");
  }
  const std::uint64_t version = parse_unsigned(runtime->substr(kRuntime.size())).value_or(0);
  if (version < kOldestRuntime || version > kNewestRuntime) {
    throw InputError({name}, fmt::format("it is linked to {}, and smemsim stands in for CUDA {} and {}",
                                         printable(*runtime), kOldestRuntime, kNewestRuntime));
  }
}

/// Linux passes integers and pointers to a variadic function as to any other, so one form suits all.
std::string forwarding_code(const std::set<std::string>& functions) {
  std::string code = R"(#include <stdarg.h>
struct callee { const char* name; unsigned habit; };
long smemsim_forward(struct callee* callee, long first, va_list rest);
#define FORWARD(name) long name(long first, ...) { static struct callee callee = {#name}; va_list rest; \
  va_start(rest, first); long result = smemsim_forward(&callee, first, rest); va_end(rest); return result; }
)";
  for (const std::string& function : functions) code += "FORWARD(" + function + ")\n";
  return code;
}

/// CUDA's symbols have their library's name as their version, and the loader looks for that version.
void make_library(const std::string& file, const std::string& soname, const std::string& code,
                  const std::string& name, const WorkFolder& folder) {
  const Tool compiler = Tool::require(Tool::find("cc") ? "cc" : "gcc", name, "a capture", "install it");
  folder.write("library.c", code);
  std::vector<std::string> arguments{"-shared", "-fPIC", "-nostdlib", "-fno-stack-protector", "library.c",
                                     "-o",      file,    "-Xlinker",  "-soname=" + soname};
  if (code.empty()) arguments.emplace_back("-Wl,--default-symver");
  const Tool::Outcome outcome = compiler.run(arguments, folder, name, Tool::Start::kInFolder);
  if (!outcome.succeeded)
    throw MachineError({name},
                       "the C compiler made no stand-in for " + soname + ':' + cuda::excerpt_of(outcome.log));
}

std::string put_before(const char* variable, const std::string& value) {
  const char* const old = std::getenv(variable);
  return fmt::format("{}={}{}", variable, value, old == nullptr || *old == 0 ? "" : ':' + std::string(old));
}

}  // namespace

bool is_executable(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail_on_file({path}, "cannot read it", errno);
  Elf64_Ehdr header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  const std::string_view start(reinterpret_cast<const char*>(&header), sizeof header);
  if (start.starts_with("#!")) throw InputError({path}, "it is a script; give the program that it starts");
  return start.starts_with(ELFMAG) && header.e_type != ET_REL && header.e_machine != EM_CUDA &&
         (path + '.').find(".so.", path.rfind('/') + 1) == path.npos;
}

std::string build_program(const std::vector<std::string>& sources, const Definitions& definitions,
                          const CudaOptions& options, const WorkFolder& folder) {
  const std::string& name = sources.front();
  const Tool nvcc = Tool::require("nvcc", name, "a program's source",
                                  "install it, or give an executable that was linked with -cudart shared");
  std::vector<std::string> arguments{"-lineinfo"};
  if (options.needs_target_option()) arguments.push_back(target_option(options));
  std::ranges::copy(cuda::nvcc_arguments(sources, definitions, options), std::back_inserter(arguments));
  const std::string program = folder.path("program");
  arguments.insert(arguments.end(),
                   {"-cudart=shared", "-Xlinker=--warn-unresolved-symbols,--export-dynamic", "-o", program});
  const Tool::Outcome outcome = nvcc.run(arguments, folder, name);
  if (!outcome.succeeded)
    throw InputError({name}, "nvcc could not build it:" + cuda::excerpt_of(outcome.log));
  if (const std::string missing = missing_functions(outcome.log); !missing.empty()) {
    throw InputError({name},
                     "it is no whole program; name its other files too, and its libraries as in "
                     "--nvcc-option=-lNAME:" +
                         cuda::excerpt_of(missing));
  }
  if (!FileStamp::of(program)) throw InputError({name}, "with these options, nvcc makes no program");
  return program;
}

std::vector<std::string> stand_in_for_cuda(const std::string& program, const std::string& name,
                                           const std::vector<std::string>& more_functions,
                                           const WorkFolder& folder) {
  Needs needs = needs_of(fs::absolute(program), name, folder);
  check_runtime(needs, name);
  needs.functions.insert(more_functions.begin(), more_functions.end());
  needs.libraries.erase(std::string(kDriver));

  const std::string stand_in = own_library(SMEMSIM_STAND_IN);
  if (stand_in.empty())
    throw MachineError({name},
                       SMEMSIM_STAND_IN " is neither beside smemsim nor in ../lib/smemsim from there");
  // The loader takes the first definition, and takes a library that it has loaded for any of that name. So
  // neither a search path in the program nor a real driver comes into play.
  std::vector<std::string> files{SMEMSIM_STAND_IN, "smemsim-forward.so"};
  fs::create_symlink(stand_in, folder.path(files[0]));
  make_library(files[1], std::string(kDriver), forwarding_code(needs.functions), name, folder);
  for (const std::string& library : needs.libraries)
    make_library(files.emplace_back(fmt::format("smemsim-{}.so", files.size())), library, "", name, folder);
  return {put_before("LD_PRELOAD", fmt::format("{}", fmt::join(files, ":"))),
          put_before("LD_LIBRARY_PATH", folder.path()),
          put_before("ASAN_OPTIONS", "verify_asan_link_order=0")};
}

}  // namespace smemsim::capture
