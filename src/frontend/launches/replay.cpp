#include "src/frontend/launches/replay.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "src/frontend/common/kernel_name.h"
#include "src/frontend/cuda/launch/buffer_file.h"
#include "src/frontend/cuda/launch/device_memory.h"
#include "src/frontend/cuda/toolkit/tool.h"
#include "src/support/run_files.h"
#include "src/support/text.h"

namespace smemsim::launches {
namespace {

/// Files up to this size in all are checked at once, and the others when they are first read.
constexpr std::uint64_t kCheckedAtOnce = std::uint64_t{16} << 20;
/// Of listings and PTX that are kept for later launches.
constexpr std::size_t kMostKeptText = std::size_t{256} << 20;

/// The file in a description as for `--buffer`; empty if it names none.
std::string file_in(const std::string& description) {
  return !description.empty() && cuda::names_buffer_file(description) ? cuda::path_of_buffer(description)
                                                                      : "";
}

/// As the launch file spells them.
std::set<std::string> names_in(const Launch& launch) {
  std::set<std::string> names{launch.code, launch.ptx};
  for (const auto& [place, description] : launch.buffers) names.insert(file_in(description));
  names.erase("");
  return names;
}

/// The files that a launch file names.
class Files {
 public:
  Files(const LaunchFile& file, const std::string& path) : sums_(file.files), path_(path) {}

  /// Throws unless the file is there, and is as it was stored as far as a quick look tells.
  void expect(const std::string& name, std::uint32_t line) {
    if (name.empty() || !lines_.emplace(name, line).second) return;
    std::error_code error;
    const std::uint64_t bytes = std::filesystem::file_size(beside(path_, name), error);
    if (error)
      fail(name,
           "cannot be read: " + error.message() + ". A launch file needs the files that it names beside it");
    const auto sum = sums_.find(name);
    if (sum != sums_.end() && (sum->second.bytes != bytes || (expected_bytes_ += bytes) <= kCheckedAtOnce))
      checked(name);
  }

  /// The path of a file that is about to be read.
  std::string checked(const std::string& name) {
    std::string path = beside(path_, name);
    const auto sum = sums_.find(name);
    if (sum == sums_.end() || !checked_.insert(name).second) return path;
    std::error_code error;
    if (std::filesystem::file_size(path, error) != sum->second.bytes ||
        Checksum::of(cuda::bytes_of(path)) != sum->second)
      fail(name,
           "has changed since it was stored. Capture the program again, or remove its line under [files] to "
           "use it as it is");
    return path;
  }

  /// The same description, with the path of its file.
  std::string checked_buffer(const std::string& description) {
    const std::string name = file_in(description);
    return name.empty() ? description
                        : description.substr(0, description.size() - name.size()) + checked(name);
  }

 private:
  [[noreturn]] void fail(const std::string& name, const std::string& cause) {
    throw FileClash({path_, lines_[name]}, fmt::format("'{}' {}", printable(beside(path_, name)), cause));
  }

  const std::map<std::string, Checksum>& sums_;
  const std::string& path_;
  std::map<std::string, std::uint32_t> lines_;  ///< that first name them
  std::set<std::string> checked_;
  std::uint64_t expected_bytes_ = 0;
};

template <class Map>
Map overridden(const Map& stored, Map given) {
  given.insert(stored.begin(), stored.end());
  return given;
}

/// The input, and also whichever of its launches is current.
class Replay final : public Input, private Kernel {
 public:
  Replay(TextSource source, cuda::CudaChoice choice)
      : path_(source.name()),
        file_(read_launch_file(std::move(source))),
        choice_(std::move(choice)),
        picked_(pick_launches(file_, choice_.kernel, path_)),
        files_(file_, path_) {
    refuse_unused_options();
    for (const std::string& named : files_named_by(file_, path_)) RunFiles::note_input(named);
    for (const std::size_t position : picked_) {
      for (const std::string& name : names_in(file_.launches[position]))
        files_.expect(name, file_.launches[position].line);
    }
    for (const MemoryRange& range : file_.memory) {
      files_.expect(file_in(range.contents), range.line);
      if (!range.contents.empty() && file_in(range.contents).empty()) read_contents(range);
    }
  }

  Kernel* next_kernel() override {
    kernel_.reset();
    if (next_ == picked_.size()) {
      if (faults_.size() == picked_.size()) throw InputError(faults_.front());
      return nullptr;
    }
    const std::size_t position = picked_[next_++];
    prepare_memory(position);
    launch_ = &file_.launches[position];
    try {
      cuda::CudaChoice choice = choice_for(*launch_);
      kernel_ = code_for(*launch_, choice).launch(choice);
    } catch (const InputError& error) {
      throw in_launch(error);
    }
    fault_.clear();
    return this;
  }

  std::optional<double> progress() const override {
    return static_cast<double>(next_ == 0 ? 0 : next_ - 1) / static_cast<double>(picked_.size());
  }
  bool prepare_sharing() override { return true; }
  bool skip_kernel() override { return next_ < picked_.size() && ++next_ != 0; }

  std::vector<Note> input_notes() const override {
    std::vector<Note> notes;
    notes.reserve(file_.left_out.size() + file_.notes.size());
    for (const std::string& text : file_.left_out)
      notes.push_back({"work that the launch file lacks: " + printable(text), 0,
                       picked_.size() == file_.launches.size()});
    for (const std::string& text : file_.notes) notes.push_back({printable(text)});
    if (const std::size_t others = passed_over(); others != 0) {
      notes.push_back(
          {fmt::format("--kernel {} picks by a launch's name, and leaves out {} of the kernel of "
                       "that name; `smemsim kernels` lists their numbers",
                       in_quotes(choice_.kernel), counted(others, "launch", "launches"))});
    }
    return notes;
  }

 private:
  /// A capture names the first launch of a kernel as the kernel, so the user may mean them all.
  std::size_t passed_over() const {
    if (picked_.size() != 1 || file_.launches[picked_.front()].name != choice_.kernel) return 0;
    return std::ranges::count_if(file_.launches, [&](const Launch& launch) {
      return launch.name != choice_.kernel && names_kernel(choice_.kernel, launch.kernel);
    });
  }

  const KernelInfo& info() const override { return kernel_->info(); }
  Site site(SiteId id) const override { return kernel_->site(id); }
  std::vector<Note> step_notes() const override { return kernel_->step_notes(); }
  std::unique_ptr<Block> sample_from(std::uint64_t index) override { return kernel_->sample_from(index); }

  std::unique_ptr<Block> next_block() override {
    try {
      return fault_.empty() ? kernel_->next_block() : nullptr;
    } catch (const InputError& error) {
      if (picked_.size() == 1) throw in_launch(error);
      fault_ = error.what();
      faults_.emplace_back(in_launch(error).what());
      return nullptr;
    }
  }

  std::vector<Note> notes() const override {
    const std::string name = "the launch " + in_quotes(launch_->name);
    std::vector<Note> notes = kernel_->notes();
    if (!fault_.empty())
      notes.push_back({name + " could not run: " + printable(fault_.substr(0, fault_.find('\n'))), 0, true});
    for (const std::string& text : launch_->notes) notes.push_back({name + ": " + printable(text)});
    return notes;
  }

  InputError in_launch(const InputError& error) const {
    return {{path_, launch_->line}, fmt::format("launch {}: {}", in_quotes(launch_->name), error.what())};
  }

  void refuse_unused_options() const {
    const CudaOptions& options = choice_.options;
    if (const char* const flag = options.first_launch_flag(); flag != nullptr && picked_.size() > 1)
      throw InputError({path_}, fmt::format("{} describes one launch; pick that with --kernel", flag));
    // A sweep gives each launch of a file the same options.
    const char* const flag = choice_.definitions.empty() ? options.first_compiler_flag() : "-D";
    if (flag != nullptr && std::ranges::none_of(file_.launches, cuda::is_source_name, &Launch::code))
      throw InputError({path_},
                       fmt::format("{} means nothing, since its launches are already compiled", flag));
    if (!options.joins && options.code == KernelCode::Kind::kMachine)
      throw InputError({path_}, "--no-join means nothing with --code machine");
  }

  cuda::Buffer read_contents(const MemoryRange& range) {
    // The seed follows the range, so that its numbers are the same for every launch and every pick.
    const std::uint64_t seed =
        choice_.options.seed.value_or(1) << 16 ^ range.address ^ Checksum::of(range.symbol).crc32;
    try {
      return cuda::read_buffer(files_.checked_buffer(range.contents), seed, to_string({path_, range.line}));
    } catch (const InputError& error) {
      throw FileClash(error.what());
    }
  }

  void prepare_memory(std::size_t position) {
    for (; launches_prepared_ <= position; ++launches_prepared_) {
      const std::string& name = file_.launches[launches_prepared_].name;
      for (; next_range_ < file_.memory.size(); ++next_range_) {
        const MemoryRange& range = file_.memory[next_range_];
        if (!range.from.empty() && range.from != name) break;
        cuda::DeviceMemory::Range covered{
            .address = range.address, .bytes = range.bytes, .unknown = range.unknown};
        if (!range.contents.empty()) covered.read = [this, &range] { return read_contents(range); };
        memory_.cover(range.symbol, std::move(covered));
      }
    }
  }

  /// The user's options go before the file's.
  cuda::CudaChoice choice_for(const Launch& launch) {
    cuda::CudaChoice choice{
        .kernel = launch.kernel,
        .blocks = choice_.blocks || launch.blocks.empty() ? choice_.blocks : IndexSet::parse(launch.blocks),
        .definitions = overridden(launch.defines, choice_.definitions),
        .options = choice_.options,
        .launch = &launch - file_.launches.data() + 1,
        .listed = {launch.name, launch.group, launch.repeat},
        .is_one_of_many = picked_.size() > 1,
        .memory = &memory_};
    CudaOptions& options = choice.options;
    if (!options.block) options.block = launch.block;
    if (!options.grid) options.grid = launch.grid;
    if (!options.cluster) options.cluster = launch.cluster;
    if (!options.dynamic_shared_bytes) options.dynamic_shared_bytes = launch.dynamic_shared;
    if (!options.target) options.target = launch.cuda_arch;
    for (const std::string& folder : launch.includes)
      options.include_folders.push_back(beside(path_, folder));
    options.compiler_options.insert(options.compiler_options.begin(), launch.nvcc_options.begin(),
                                    launch.nvcc_options.end());
    options.tensor_maps = overridden(launch.tensor_maps, options.tensor_maps);
    options.stored_arguments = launch.args;
    for (const auto& [place, description] : launch.buffers)
      options.stored_buffers[place] = files_.checked_buffer(description);
    return choice;
  }

  cuda::LoadedCode load(const Launch& launch, cuda::CudaChoice& choice) {
    CudaOptions& options = choice.options;
    TextSource source(files_.checked(launch.code));
    std::optional<cuda::Form> form = cuda::form_of(source);
    if (!form) throw InputError({source.name()}, "it is neither CUDA source, PTX nor machine code");
    if (*form != cuda::Form::kSource &&
        !(launch.defines.empty() && launch.includes.empty() && launch.nvcc_options.empty()))
      throw InputError("defines, includes and nvcc_options mean nothing for code that is already compiled");
    const bool wants_ptx = options.wants_ptx() || (options.prefers_ptx() && !launch.ptx.empty());
    std::optional<TextSource> ptx;
    if (!launch.ptx.empty()) ptx.emplace(files_.checked(launch.ptx));
    if ((*form == cuda::Form::kListing || *form == cuda::Form::kCubin) && (wants_ptx || options.target)) {
      if (!ptx)
        throw InputError("it has no ptx, which --code ptx, --no-join and --cuda-arch need for machine code");
      source = *std::exchange(ptx, std::nullopt);
      form = cuda::Form::kPtx;
    }
    if (*form == cuda::Form::kPtx && options.target && !wants_ptx && !options.prefers_ptx())
      options.code = KernelCode::Kind::kMachine;
    return {*form, std::move(source), choice, std::move(ptx)};
  }

  const cuda::LoadedCode& code_for(const Launch& launch, cuda::CudaChoice& choice) {
    const std::string key =
        fmt::format("{::?}{}{::?}{::?}", std::vector{launch.code, launch.ptx, launch.cuda_arch.value_or("")},
                    launch.defines, launch.includes, launch.nvcc_options);
    for (const std::string& known : {key, key + ':' + launch.kernel}) {
      if (const auto found = codes_.find(known); found != codes_.end()) return found->second;
    }
    if (kept_text_ > kMostKeptText) {
      codes_.clear();
      kept_text_ = 0;
    }
    cuda::LoadedCode code = load(launch, choice);
    kept_text_ += code.text_bytes();
    const std::string name = code.has_all_kernels() ? key : key + ':' + launch.kernel;
    return codes_.emplace(name, std::move(code)).first->second;
  }

  std::string path_;
  LaunchFile file_;
  cuda::CudaChoice choice_;
  std::vector<std::size_t> picked_;
  std::size_t next_ = 0;  ///< in `picked_`
  Files files_;
  std::map<std::string, cuda::LoadedCode> codes_;
  std::size_t kept_text_ = 0;
  cuda::DeviceMemory memory_;
  std::size_t launches_prepared_ = 0;
  std::size_t next_range_ = 0;

  const Launch* launch_ = nullptr;
  std::unique_ptr<Kernel> kernel_;
  std::string fault_;  ///< that has stopped the current launch
  std::vector<std::string> faults_;
};

}  // namespace

std::unique_ptr<Input> open_launches(TextSource source, const cuda::CudaChoice& choice) {
  if (std::error_code absent;
      !source.peek().empty() && !std::filesystem::is_regular_file(source.name(), absent))
    throw InputError({source.name()},
                     "a launch file must be given by its path, since it names files beside it");
  return std::make_unique<Replay>(std::move(source), choice);
}

std::vector<std::string> files_named_by(const LaunchFile& file, const std::string& path) {
  std::set<std::string> names;
  for (const Launch& launch : file.launches) names.merge(names_in(launch));
  for (const MemoryRange& range : file.memory) names.insert(file_in(range.contents));
  names.erase("");
  std::vector<std::string> paths;
  paths.reserve(names.size());
  for (const std::string& name : names) paths.push_back(beside(path, name));
  return paths;
}

}  // namespace smemsim::launches
