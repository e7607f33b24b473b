#pragma once

#include <string>
#include <vector>

#include "src/advise/advice.h"
#include "src/advise/edit/editor.h"
#include "src/frontend/open_input.h"

namespace smemsim::advise {

/// The edit behind a choice. It has been compiled and run.
struct Edit : SourceEdit {
  std::shared_ptr<const Profile> profile{};  ///< that the choice's layout is of
  std::string failure{};                     ///< why the choice was dropped, as a clause
  unsigned registers = 0;
  std::size_t checked_blocks = 0;
  bool needs_opt_in = false;  ///< its dynamic memory passes what a kernel gets without the host's leave
  std::vector<std::string> other_kernels{};  ///< of the file, whose code changes too; they did not run
};

/// For each kernel from CUDA source, makes its choices as edits, runs those, and keeps the ones that gain.
/// `path` and `input` are what was advised. Call it after `add_estimates`.
void try_edits(const Config& config, const std::string& path, const InputOptions& input,
               const Options& options, Advice& advice);

struct Patch {
  static constexpr std::size_t kContextLines = 3;

  std::string diff{};                           ///< empty if no edit gains
  std::vector<const KernelAdvice*> kernels{};   ///< whose best edits it holds
  std::vector<const KernelAdvice*> left_out{};  ///< whose edits would change the same code as one of those
};

/// The best edit of each kernel, as a unified diff.
Patch patch_of(const Advice& advice);

}  // namespace smemsim::advise
