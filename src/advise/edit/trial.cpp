#include "src/advise/edit/trial.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "src/estimate/estimate_run.h"
#include "src/frontend/common/kernel_name.h"
#include "src/frontend/cuda/toolkit/tool.h"
#include "src/sim/simulate.h"
#include "src/support/child_process.h"
#include "src/support/packing.h"
#include "src/support/text.h"

namespace smemsim::advise {

auto members_of(Trial& trial) {
  return std::tie(trial.failure, trial.behaviour, trial.wavefronts, trial.bank_conflicts, trial.cycles,
                  trial.shared_bytes, trial.resident_blocks, trial.registers, trial.estimate,
                  trial.other_kernels);
}

namespace {

constexpr int kProgressMilliseconds = 200;

/// Some of an input's kernels, by their rising positions. The others are not compiled.
class SomeLaunches : public Input {
 public:
  SomeLaunches(std::unique_ptr<Input> input, std::span<const std::size_t> positions)
      : input_(std::move(input)), positions_(positions) {}

  Kernel* next_kernel() override {
    if (positions_.empty()) return nullptr;
    while (next_++ < positions_.front()) input_->skip_kernel();
    positions_ = positions_.subspan(1);
    return input_->next_kernel();
  }

 private:
  std::unique_ptr<Input> input_;
  std::span<const std::size_t> positions_;
  std::size_t next_ = 0;
};

/// The compiler's first error, or else the message's first clause. Its place would be one in the edited copy.
std::string cause_in(std::string_view message) {
  const std::size_t end = message.find('\n');
  if (message.find("error", end) != message.npos)
    return cuda::first_error_in(std::string(message.substr(end)));
  message = message.substr(0, std::min(end, message.find("; ")));
  const std::size_t place_end = message.rfind(": ");
  return printable(place_end == message.npos ? message : message.substr(place_end + 2));
}

}  // namespace

// With the kind of code and its target fixed, an edit that fails is not tried for others.
TrialRunner::TrialRunner(const Config& config, const std::string& path, const InputOptions& input,
                         const Options& options, const KernelAdvice& original)
    : config_(config), path_(path), input_(input), options_(options), original_(original) {
  const KernelCode& code = original.profile->kernel.code;
  input_.on_reading = {};
  input_.cuda.code = code.kind;
  if (input.cuda.needs_target_option()) input_.cuda.target = code.target;
}

std::unique_ptr<Input> TrialRunner::open(const InputOptions& options) const {
  return std::make_unique<SomeLaunches>(open_input(path_, options), original_.profile->launches);
}

std::shared_ptr<const Profile> TrialRunner::profile_of(const InputOptions& options) const {
  const std::uint32_t dynamic_bytes =
      options_.dynamic_bytes == 0 ? 0 : options_.dynamic_bytes + options.cuda.added_dynamic_bytes;
  return read_profiles(config_.parameters(), *open(options), options_.simulated_accesses, dynamic_bytes, {})
      .at(0);
}

std::shared_ptr<const Profile> TrialRunner::profile_as_written() const {
  InputOptions options = input_;
  options.cuda.keeps_written_accesses = true;
  if (options.cuda.code == KernelCode::Kind::kMachine) options.cuda.code.reset();
  try {
    return profile_of(options);
  } catch (const InputError&) {
    return nullptr;
  }
}

// The last block of a grid often takes other branches than the first.
Behaviour TrialRunner::behaviour_of(InputOptions options) const {
  BehaviourRecorder recorder;
  options.cuda.observer = &recorder;
  if (options.cuda.code == KernelCode::Kind::kMachine) options.cuda.code.reset();
  const std::unique_ptr<Input> input = open(options);
  while (Kernel* const kernel = input->next_kernel()) {
    while (kernel->next_block() != nullptr) continue;
    const Grid& grid = kernel->info().extents.value().grid;
    try {
      kernel->sample_from(std::uint64_t{grid[0]} * grid[1] * grid[2] - 1);
    } catch (const InputError&) {
      recorder.note_failure();
    }
  }
  return recorder.finish();
}

void TrialRunner::measure(InputOptions options, Trial& trial) const {
  const Profile& before = *original_.profile;
  const std::shared_ptr<const Profile> profile = profile_of(options);
  const Choice figures = current_choice(config_.parameters(), *profile);
  trial.wavefronts = figures.wavefronts;
  trial.bank_conflicts = figures.bank_conflicts;
  trial.shared_bytes = figures.shared_bytes;
  trial.resident_blocks = figures.resident_blocks;
  trial.registers = profile->registers;

  const auto share_of = [](const Profile& kernel) {
    return kernel.accesses == 0
               ? 1
               : static_cast<double>(kernel.excerpt.accesses) / static_cast<double>(kernel.accesses);
  };
  const Cycle cycles = simulate(config_, *profile->replay(), {.most_sites = 0}).totals.cycles;
  trial.cycles = std::llround(static_cast<double>(cycles) * share_of(before) / share_of(*profile));

  for (const auto& [name, digest] : profile->kernel.source->digests) {
    const auto old = before.kernel.source->digests.find(name);
    if (name != demangled_kernel_name(before.kernel.name) && old != before.kernel.source->digests.end() &&
        old->second != digest)
      trial.other_kernels.push_back(name);
  }
  if (!original_.current.estimate) return;
  options.blocks.reset();
  std::vector<Note> notes;
  trial.estimate = estimate_as_wished(config_, *open(options)->next_kernel(), EstimateWish::kAsked, notes);
}

Trial TrialRunner::run(const SourceEdit* edit) const {
  InputOptions options = input_;
  if (edit != nullptr) {
    options.cuda.edited_files = edit->rewrite.edited_files();
    options.cuda.added_dynamic_bytes = edit->added_dynamic_bytes;
  }
  Trial trial;
  const char* stage = "it does not compile";
  try {
    if (edit != nullptr) open(options)->next_kernel();
    stage = "it does not run";
    trial.behaviour = behaviour_of(options);
    if (edit != nullptr) measure(options, trial);
  } catch (const InputError& error) {
    trial.failure = std::string(stage) + " (" + cause_in(error.what()) + ')';
  }
  return trial;
}

std::vector<Trial> TrialRunner::run(std::span<const SourceEdit* const> edits,
                                    const std::function<void(std::size_t)>& on_progress) const {
  std::vector<Trial> trials(edits.size());
  std::map<std::size_t, ChildProcess> workers;
  std::vector<const Channel*> awaited(edits.size());
  for (std::size_t started = 0, ended = 0; ended < edits.size();) {
    on_progress(ended);
    if (options_.jobs == 1) {
      trials[ended] = run(edits[ended]);
      ++ended;
      continue;
    }
    for (; started < edits.size() && workers.size() < options_.jobs; ++started) {
      const auto work = [&](Channel parent) {
        std::string message;
        try {
          const Trial trial = run(edits[started]);
          pack(message, true);
          pack(message, trial);
        } catch (const std::exception& error) {
          pack(message, false);
          pack(message, CaughtError::of(error));
        }
        parent.send(message);
      };
      awaited[started] = &workers.try_emplace(started, work).first->second.channel();
    }
    for (const std::size_t index : ready_channels(awaited, kProgressMilliseconds)) {
      const std::optional<std::string> message = std::exchange(awaited[index], nullptr)->receive();
      if (!message) throw MachineError({"smemsim"}, "a worker " + workers.at(index).manner_of_end());
      std::string_view rest = *message;
      if (!unpacked<bool>(rest)) unpacked<CaughtError>(rest).rethrow();
      unpack(rest, trials[index]);
      workers.erase(index);
      ++ended;
    }
  }
  return trials;
}

}  // namespace smemsim::advise
