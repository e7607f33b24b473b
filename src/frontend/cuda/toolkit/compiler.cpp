#include "src/frontend/cuda/toolkit/compiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "src/frontend/cuda/launch/option_files.h"
#include "src/frontend/cuda/toolkit/edited_copy.h"
#include "src/frontend/cuda/toolkit/tool.h"
#include "src/support/run_files.h"
#include "src/support/text.h"

namespace smemsim::cuda {
namespace {

namespace fs = std::filesystem;
using Words = DiskCache::Words;

/// Variables of the environment that change what nvcc makes.
constexpr std::array kNvccVariables{
    "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "PTXAS_FLAGS",
    "CUDAFE_FLAGS",       "INCLUDES",          "CPATH",      "CPLUS_INCLUDE_PATH"};

/// The words of a compilation in the cache. A path, a stamp and a digest follow for each source.
enum Word : std::uint8_t { kPtx, kCubin, kLog, kNamesakes, kFirstSource };
constexpr std::size_t kWordsOfSource = 3;

/// nvcc passes its arguments to its own tools through a shell, inside double quotes.
std::string checked(const std::string& text) {
  if (text.find_first_of("$`\"\\\n") != std::string::npos) {
    throw InputError(in_quotes(text) +
                     " cannot be given to nvcc, whose shell would interpret $ ` \" \\ or a line break");
  }
  return text;
}

/// nvcc cuts the value of an option at commas.
std::string escape_commas(const std::string& text) {
  std::string escaped;
  for (const char c : checked(text)) escaped += c == ',' ? "\\," : std::string(1, c);
  return escaped;
}

/// nvcc keeps a folder whole only inside quotes.
std::string folder_option(const std::string& folder) {
  return folder.find(',') == std::string::npos ? "-I" + checked(folder) : "-I\"" + checked(folder) + '"';
}

std::int64_t nanoseconds_now() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// Reads a rule for make: its target and first source, then one more on each line.
std::vector<std::string> sources_in(const std::string& rule) {
  const std::size_t colon = rule.find(" : ");
  if (colon == std::string::npos) return {};
  std::vector<std::string> sources;
  for (std::string line : split(std::string_view(rule).substr(colon + 2), '\n')) {
    std::erase(line, '\\');  // they stand before a blank in a name, and before the line's end
    if (!trim(line).empty()) sources.emplace_back(trim(line));
  }
  return sources;
}

std::vector<std::string> sources_of(const Words& entry) {
  std::vector<std::string> sources;
  for (std::size_t at = kFirstSource; at < entry.size(); at += kWordsOfSource) sources.push_back(entry[at]);
  return sources;
}

/// A variable that holds a kernel's address. The PTX then gives the kernel's mangled name as its initial
/// value.
constexpr std::string_view kInstanceHolder = "smemsim_instance = ";

std::string instance_in(std::string_view ptx) {
  const std::size_t at = ptx.find(kInstanceHolder);
  if (at == ptx.npos) return {};
  ptx.remove_prefix(at + kInstanceHolder.size());
  return std::string(ptx.substr(0, ptx.find(';')));
}

/// One run of nvcc, and whether its result still holds.
class Compilation {
 public:
  Compilation(const std::string& path, const CudaOptions& options, Words arguments,
              const std::string& instance, std::vector<std::string> sources_to_edit)
      : path_(path),
        sources_to_edit_(std::move(sources_to_edit)),
        instance_(instance),
        options_(options),
        arguments_(std::move(arguments)),
        nvcc_(Tool::require("nvcc", path, "a .cu file",
                            "install it, or give the .ptx file that `nvcc -ptx -lineinfo` makes elsewhere")) {
  }

  Words key() const {
    RunFiles::note_input(path_);
    Words key{"nvcc", nvcc_.identity(), digest_of(bytes_of(path_))};
    if (const std::optional<Tool> host = Tool::find("gcc")) key.push_back(host->identity());
    for (const char* const name : kNvccVariables) {
      const char* const value = std::getenv(name);
      key.emplace_back(value == nullptr ? "" : value);
    }
    // These options may hold relative paths.
    if (!options_.include_folders.empty() || !options_.compiler_options.empty())
      key.push_back(fs::current_path());
    key.insert(key.end(), arguments_.begin(), arguments_.end());
    key.push_back(fs::absolute(path_));
    if (!instance_.empty()) key.push_back(instance_);
    if (sources_to_edit_.empty()) return key;
    for (const auto& [file, text] : options_.edited_files)
      key.insert(key.end(), {fs::absolute(file), digest_of(text)});
    return key;
  }

  Words make(bool wants_cubin) const {
    std::set<std::string> sources;
    for (const std::string& file : files_named_by(options_.compiler_options)) {
      RunFiles::note_input(file);
      sources.insert(fs::absolute(file));
    }
    const WorkFolder folder;
    std::optional<EditedCopy> copy;
    if (!sources_to_edit_.empty()) copy.emplace(sources_to_edit_, options_.edited_files, path_);
    const std::string whole_path = checked(copy ? copy->path_of(path_) : fs::absolute(path_).string());
    const std::string input =
        instance_.empty()
            ? whole_path
            : folder.write(
                  "instance.cu",
                  fmt::format("#include \"{}\"\n#line 1 \"--kernel\"\n__device__ void* {}(void*){};\n",
                              whole_path, kInstanceHolder, instance_));
    Words arguments;
    for (const std::string& own : copy ? include_folders() : Words{})
      arguments.push_back(folder_option(copy->path_of(own)));
    arguments.insert(arguments.end(), arguments_.begin(), arguments_.end());
    arguments.push_back(input);
    if (wants_cubin) arguments.insert(arguments.end(), {"--keep", "--keep-dir", folder.path()});
    arguments.insert(arguments.end(), {"-MD", "-MF", folder.path("sources"), "-o", folder.path("output")});
    const std::int64_t start = nanoseconds_now();
    const Tool::Outcome outcome = nvcc_.run(arguments, folder, path_);
    Words entry(kFirstSource);
    entry[kLog] = outcome.log;
    entry[wants_cubin ? kCubin : kPtx] = nvcc_.product(outcome, folder, "output", path_);
    if (wants_cubin) entry[kPtx] = folder.read(fs::path(input).stem().string() + ".ptx");

    std::vector<std::string> read = sources_in(folder.read("sources"));
    if (copy) restore(*copy, read, entry);
    // Without the list of headers, nothing could tell when a fault has been mended.
    if (read.empty() && !outcome.succeeded) return entry;
    sources.insert(write_target(path_));
    // Links stay in the paths, so that a link to another header is noticed.
    for (const std::string& source : read) {
      if (!source.starts_with(folder.path())) sources.insert(fs::absolute(source));
    }
    for (const std::string& source : sources) {
      entry.insert(entry.end(), {source, stamp_of(source), digest_of(bytes_of(source))});
      // Headers become known only now, so their times must tell whether nvcc has seen this version.
      const std::optional<FileStamp> stamp = FileStamp::of(source);
      if (stamp && stamp->changed_at > start && stamp->changed_at <= nanoseconds_now())
        RunFiles::refuse_changed(source);
    }
    entry[kNamesakes] = namesakes_of(sources_of(entry));
    return entry;
  }

  bool is_current(const Words& entry) const {
    for (std::size_t at = kFirstSource; at < entry.size(); at += kWordsOfSource) {
      const std::string stamp = stamp_of(entry[at]);
      if (stamp != entry[at + 1] && (stamp.empty() || digest_of(bytes_of(entry[at])) != entry[at + 2]))
        return false;
    }
    return entry.size() > kFirstSource && entry[kNamesakes] == namesakes_of(sources_of(entry));
  }

 private:
  std::vector<std::string> include_folders() const {
    std::vector<std::string> folders = options_.include_folders;
    for (const std::string& option : options_.compiler_options) {
      if (option.starts_with("-I")) folders.push_back(option.substr(2));
    }
    return folders;
  }

  void restore(const EditedCopy& copy, std::vector<std::string>& read, Words& entry) const {
    for (std::string& source : read) {
      if (EditedCopy::edit_of(source, options_.edited_files) != nullptr)
        throw InputError({source}, "it is included by a path that leads past its edited copy");
      source = copy.restored(source);
    }
    for (const Word word : {kPtx, kLog}) entry[word] = copy.restored(entry[word]);
  }

  /// The files in the user's folders that an `#include` could find in place of one of the sources.
  std::string namesakes_of(const std::vector<std::string>& sources) const {
    std::vector<std::string> folders = include_folders();
    folders.push_back(fs::absolute(path_).parent_path());
    std::string found;
    for (const std::string& folder : folders) {
      std::set<std::string, std::less<>> names;
      std::error_code error;
      for (fs::directory_iterator file(folder, error); file != fs::directory_iterator();
           file.increment(error))
        names.insert(file->path().filename());
      for (const std::string& source : sources) {
        for (std::size_t slash = source.find('/'); slash != source.npos;
             slash = source.find('/', slash + 1)) {
          const std::string_view rest = std::string_view(source).substr(slash + 1);
          if (!names.contains(rest.substr(0, rest.find('/')))) continue;
          if (const std::string path = fs::path(folder) / rest; FileStamp::of(path)) found += path + '\n';
        }
      }
    }
    return found;
  }

  const std::string& path_;
  std::vector<std::string> sources_to_edit_;  ///< all that the file as it is draws on; none without edits
  const std::string& instance_;
  const CudaOptions& options_;
  Words arguments_;
  Tool nvcc_;
};

}  // namespace

std::vector<std::string> nvcc_arguments(const std::vector<std::string>& files, const Definitions& definitions,
                                        const CudaOptions& options) {
  Words arguments;
  for (const auto& [name, value] : definitions)
    arguments.push_back("-D" + escape_commas(name) + "=" + escape_commas(value));
  for (const std::string& folder : options.include_folders) arguments.push_back(folder_option(folder));
  arguments.insert(arguments.end(), options.compiler_options.begin(), options.compiler_options.end());
  for (const std::string& file : files) arguments.push_back(checked(fs::absolute(file)));
  return arguments;
}

Compiled compile_cuda(const std::string& path, const Definitions& definitions, const CudaOptions& options,
                      const std::string& target, KernelCode::Kind code, const std::string& instance) {
  const bool wants_cubin = code == KernelCode::Kind::kMachine;
  Words arguments{wants_cubin ? "-cubin" : "-ptx", "-lineinfo"};
  if (options.needs_target_option()) arguments.push_back("-arch=" + checked(target));
  if (fs::path(path).extension() != ".cu") arguments.insert(arguments.end(), {"-x", "cu"});
  std::ranges::move(nvcc_arguments({}, definitions, options), std::back_inserter(arguments));

  const auto compile = [&](std::vector<std::string> sources_to_edit) {
    const Compilation compilation(path, options, arguments, instance, std::move(sources_to_edit));
    return cache_for(options).get(
        compilation.key(), [&] { return compilation.make(wants_cubin); },
        [&](const Words& kept) { return compilation.is_current(kept); });
  };
  Words entry = compile({});
  if (!options.edited_files.empty()) {
    std::vector<std::string> originals = sources_of(entry);
    originals.push_back(fs::absolute(path));
    entry = compile(std::move(originals));
  }
  std::vector<std::string> sources = sources_of(entry);
  for (std::string& source : sources) {
    source = write_target(source);
    RunFiles::note_input(source);
  }
  std::string mangled = instance.empty() ? "" : instance_in(entry[kPtx]);
  return {std::move(entry[kPtx]), std::move(entry[kCubin]), std::move(entry[kLog]), std::move(sources),
          std::move(mangled)};
}

Compiled assemble_ptx(const std::string& ptx, const std::string& file, const CudaOptions& options,
                      const std::string& target) {
  const Tool ptxas =
      Tool::require("ptxas", file, "assembling PTX", "install it with nvcc, or give --code ptx");
  Words entry = cache_for(options).get({"ptxas", ptxas.identity(), target, digest_of(ptx)}, [&] {
    const WorkFolder folder;
    folder.write("kernel.ptx", ptx);
    const Tool::Outcome outcome = ptxas.run({"-lineinfo", "-arch=" + target, "kernel.ptx", "-o", "output"},
                                            folder, file, Tool::Start::kInFolder);
    return Words{ptxas.product(outcome, folder, "output", file), outcome.log};
  });
  return {.cubin = std::move(entry[0]), .log = std::move(entry[1])};
}

}  // namespace smemsim::cuda
