#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/frontend/common/definitions.h"
#include "src/frontend/common/index_set.h"
#include "src/frontend/common/kernel.h"
#include "src/frontend/cuda/launch/options.h"
#include "src/support/text_source.h"

namespace smemsim::cuda {

class DeviceMemory;
class SourceFiles;
struct ChosenCode;
struct Signature;

struct CudaChoice {
  std::string kernel{};              ///< plain or mangled; may be empty if the file has only one
  std::optional<IndexSet> blocks{};  ///< block 0 if not given
  Definitions definitions{};         ///< macros of a .cu file
  CudaOptions options{};

  // From a launch file.
  std::optional<std::uint64_t> launch{};
  ListedLaunch listed{};
  bool is_one_of_many = false;
  const DeviceMemory* memory = nullptr;
};

/// The kinds of file that hold kernels. A fat binary is a fatbin, an object, an executable or a library.
enum class Form : std::uint8_t { kSource, kPtx, kListing, kCubin, kFatBinary };

/// Whether the name marks CUDA source.
bool is_source_name(const std::string& path);

/// Nothing for a file that holds no kernels. Its contents decide, or else its name.
std::optional<Form> form_of(const TextSource& source);

/// The code of a file, compiled and outlined, from which any number of launches can be made.
class LoadedCode {
 public:
  /// `ptx` is what a listing or a cubin was assembled from, if that is at hand.
  LoadedCode(Form form, TextSource source, const CudaChoice& choice, std::optional<TextSource> ptx = {});

  /// Whether it serves for every kernel of its file, and not only for the one that was chosen.
  bool has_all_kernels() const { return has_all_kernels_; }
  std::size_t text_bytes() const;
  /// This object and `choice.memory` must outlive the result. Each block is executed when it is asked for.
  std::unique_ptr<Kernel> launch(const CudaChoice& choice) const;

 private:
  std::string file_;
  std::shared_ptr<ChosenCode> code_;
  std::shared_ptr<SourceFiles> sources_;
  bool has_all_kernels_;
};

/// One launch of a kernel in the file.
std::unique_ptr<Input> open_launch(Form form, TextSource source, const CudaChoice& choice);

/// The kernels of a file that `choice.kernel` matches, or all. A large binary gives only what their names
/// tell.
std::vector<Signature> list_kernels(Form form, TextSource source, const CudaChoice& choice);

}  // namespace smemsim::cuda
