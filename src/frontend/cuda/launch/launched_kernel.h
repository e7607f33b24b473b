#pragma once

#include "src/frontend/cuda/cuda_input.h"
#include "src/frontend/cuda/execute/run.h"
#include "src/frontend/cuda/execute/step_writer.h"
#include "src/frontend/cuda/launch/buffer.h"
#include "src/frontend/cuda/launch/device_memory.h"
#include "src/frontend/cuda/launch/signature.h"
#include "src/frontend/cuda/source/source_files.h"

namespace smemsim::cuda {

/// A kernel of a module with the user's launch options, as the simulation reads it.
class LaunchedKernel : public Kernel {
 public:
  /// `file` is the one that the user gave: the PTX, or its source. `notes` are those of its compilation.
  /// For machine code, `ptx` is what it was assembled from, or null.
  LaunchedKernel(const Module& module, const Routine& kernel, const Module* ptx, const std::string& file,
                 const CudaChoice& choice, std::vector<Note> notes, SourceFiles& sources);

  const KernelInfo& info() const override { return info_; }
  Site site(SiteId id) const override;
  std::vector<Note> notes() const override;
  std::unique_ptr<Block> next_block() override;
  /// Any block of the grid can be sampled, whichever the user has picked to run.
  std::unique_ptr<Block> sample_from(std::uint64_t index) override;
  std::vector<Note> step_notes() const override { return step_log_.notes(program_.causes); }

 private:
  SharedArray describe(const SharedVariable& variable);
  /// The first statement with a source line, from the first on that names the array; null if there is none.
  const Statement* first_use(const SharedVariable& variable) const;

  LaunchShape shape_of(const std::string& file, const CudaOptions& options) const;
  std::unique_ptr<Block> execute(std::uint64_t index, StepLog* step_log);
  /// Throws `error`, followed by the arguments that were not given, if there are at least `fewest`.
  [[noreturn]] void fail_with_missing(const InputError& error, std::size_t fewest) const;

  Routine kernel_;  ///< with the launch's cluster
  Signature signature_;
  std::optional<Program> names_;                 ///< for machine code, its PTX
  std::vector<const Statement*> wmma_accesses_;  ///< those of `names_`
  Program program_;
  std::vector<Buffer> buffers_;
  std::optional<DeviceView> device_;
  Run run_;
  StepLog step_log_;
  IndexSet blocks_;
  std::uint64_t next_index_ = 0;
  std::uint64_t blocks_run_ = 0;
  std::uint32_t most_shared_bytes_ = 0;
  KernelInfo info_;
  std::vector<Note> first_notes_;
  bool is_one_of_many_;
  SourceFiles& sources_;
};

}  // namespace smemsim::cuda
