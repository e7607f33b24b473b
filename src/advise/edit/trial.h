#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/advise/advice.h"
#include "src/advise/edit/behaviour.h"
#include "src/advise/edit/editor.h"
#include "src/frontend/open_input.h"

namespace smemsim::advise {

/// What became of an edit when it was compiled and run.
struct Trial {
  std::string failure{};  ///< as a clause; the rest counts only if there is none
  Behaviour behaviour{};
  std::uint64_t wavefronts = 0;
  std::uint64_t bank_conflicts = 0;
  Cycle cycles = 0;  ///< of the same share of the kernel as the original's excerpt
  std::uint32_t shared_bytes = 0;
  unsigned resident_blocks = 0;
  unsigned registers = 0;
  std::optional<Estimate> estimate{};
  std::vector<std::string> other_kernels{};  ///< of the file, whose code has changed too
};

/// Runs one kernel of an input again, with and without edits.
class TrialRunner {
 public:
  /// All must outlive it.
  TrialRunner(const Config& config, const std::string& path, const InputOptions& input,
              const Options& options, const KernelAdvice& original);

  /// The kernel's accesses before the assembler joins any. Null if its PTX does not run.
  std::shared_ptr<const Profile> profile_as_written() const;

  /// Each edit takes one compilation. Null stands for the kernel as it is, of which only the behaviour is
  /// taken. `on_progress` hears how many have ended, and is called now and then in between.
  std::vector<Trial> run(std::span<const SourceEdit* const> edits,
                         const std::function<void(std::size_t)>& on_progress) const;

 private:
  std::unique_ptr<Input> open(const InputOptions& options) const;
  std::shared_ptr<const Profile> profile_of(const InputOptions& options) const;
  Behaviour behaviour_of(InputOptions options) const;
  void measure(InputOptions options, Trial& trial) const;
  Trial run(const SourceEdit* edit) const;

  const Config& config_;
  const std::string& path_;
  InputOptions input_;
  const Options& options_;
  const KernelAdvice& original_;
};

}  // namespace smemsim::advise
