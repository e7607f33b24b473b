#pragma once

// The public library, target smemsim::smemsim. It needs C++17, and docs/library.md describes it.
// Later releases may add members at the end of any struct, so set and read members by name.

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace smemsim::api {

/// Bad input, or a program that the chip cannot run. The message is `FILE:LINE: cause` where there is a line.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Such as `1.0.0`.
std::string version();

/// The names of the shipped architectures, oldest first.
std::vector<std::string> architectures();

struct Chip;  // internal

/// A chip. It never changes, and copies are cheap.
class Config {
 public:
  /// A shipped architecture or a TOML file, with keys changed as by `--set`: `{{"banks.count", "16"}}`.
  static Config load(const std::string& name_or_path,
                     const std::map<std::string, std::string>& settings = {});

  // Declared so that a move copies, and no Config is ever empty.
  Config(const Config&) = default;
  Config& operator=(const Config&) = default;

  const std::string& name() const;
  /// The value of a key, as `--set` would spell it.
  std::string value(const std::string& key) const;

 private:
  friend struct Chip;
  explicit Config(std::shared_ptr<const Chip> chip);
  std::shared_ptr<const Chip> chip_;
};

/// For each lane of a warp, bytes from the start of its block's shared memory.
using Addresses = std::array<std::uint32_t, 32>;

/// Bit i of a mask stands for lane i.
inline constexpr std::uint32_t kAllLanes = 0xffffffff;

struct Cost {
  std::uint64_t wavefronts = 0;      ///< passes through the banks
  std::uint64_t bank_conflicts = 0;  ///< the wavefronts of each phase beyond its first
};

/// What one access costs. `op` is spelt as in a trace or in PTX: `ld.b32`, `st.shared.v4.f32`, `ldmatrix.x4`.
Cost cost(const Config& config, std::string_view op, const Addresses& addresses,
          std::uint32_t active = kAllLanes);

/// Each member is the option of the program that it names. One that means nothing for the input is refused,
/// and one that only another command has is passed over.
struct Options {
  std::map<std::string, std::string> definitions{};  ///< `-D`
  std::string kernel{};                              ///< `--kernel`; empty for all
  std::string blocks{};                              ///< `--blocks`, such as `0,4-7`; empty for the default

  // For CUDA source, PTX and machine code.
  std::optional<std::array<std::uint32_t, 3>> block{};  ///< `--block`, with 1 for an unused dimension
  std::optional<std::array<std::uint32_t, 3>> grid{};   ///< `--grid`, likewise
  std::optional<std::uint32_t> dynamic_shared{};        ///< `--dynamic-shared`
  std::map<std::uint64_t, std::string> arguments{};     ///< `--arg`
  std::map<std::string, std::string> buffers{};         ///< `--buffer`
  std::vector<std::string> nvcc_options{};              ///< `--nvcc-option`

  std::size_t sites = 10;   ///< `--sites`; SIZE_MAX for all
  bool per_access = false;  ///< `--per-access`, which adds to `Result::json`
  bool per_warp = false;    ///< `--per-warp`, likewise

  std::string code{};                                ///< `--code`: `machine` or `ptx`; empty for the default
  std::string cuda_arch{};                           ///< `--cuda-arch`; empty for the chip's target
  bool cache = true;                                 ///< false for `--no-cache`
  bool estimate = false;                             ///< `--estimate`, which fills `Result::estimate`
  std::map<std::string, std::string> tensor_maps{};  ///< `--tensor-map`
  std::map<std::string, std::string> named_arguments{};   ///< `--arg`, by a name or as `0+16`
  std::optional<std::array<std::uint32_t, 3>> cluster{};  ///< `--cluster`
  std::vector<std::string> include_folders{};             ///< `-I`
  std::optional<std::uint64_t> seed{};                    ///< `--seed`
  std::optional<std::uint64_t> max_instructions{};        ///< `--max-instructions`

  // For `advise_file` and `advise_text`.
  bool compile = true;              ///< false for `--no-compile`
  std::uint64_t simulate = 50'000;  ///< `--simulate`; UINT64_MAX for all
  std::size_t top = 3;              ///< `--top`; SIZE_MAX for all
};

struct Totals {
  std::uint64_t instructions = 0;  ///< accesses with an active lane
  std::uint64_t wavefronts = 0;
  std::uint64_t bank_conflicts = 0;
  std::uint64_t cycles = 0;  ///< from the first issue to the last completion
};

/// A place in the program that accesses shared memory, and what it cost in all.
struct Site {
  std::string kernel{};  ///< empty if the input names none
  std::string file{};
  std::uint64_t line = 0;  ///< from 1; 0 where there is none
  std::string label{};     ///< the trace's label, or a PC; may be empty
  std::string op{};
  std::string array{};  ///< empty if unknown
  std::uint64_t instructions = 0;
  std::uint64_t wavefronts = 0;
  std::uint64_t bank_conflicts = 0;
};

/// Something that was skipped, guessed or approximated.
struct Note {
  std::string text{};
  std::uint64_t count = 0;          ///< how often; 0 where a count means nothing
  bool leaves_out_traffic = false;  ///< what was skipped may use shared memory
};

/// The time of a whole launch on the whole chip, or of several launches one after another.
struct Estimate {
  std::uint64_t cycles = 0;
  double microseconds = 0;
  std::uint64_t conflict_free_cycles = 0;
  std::string limiter{};  ///< a key of `busy`, or `latency`
  unsigned resident_blocks = 0;
  /// The share of the time in which each unit works, by names such as `shared_memory` and `dram`.
  std::map<std::string, double> busy{};
};

/// One launch of the input. `Result::totals` counts it `repeat` times.
struct Launch {
  std::string kernel{};  ///< empty if the input names none
  std::string name{};    ///< in a launch file
  std::string group{};
  std::uint64_t repeat = 1;
  Totals totals{};
  bool complete = true;
};

struct Result {
  Totals totals{};
  std::vector<Site> sites{};  ///< the costliest first
  std::vector<Note> notes{};
  std::string json{};  ///< all that `smemsim run --format json` prints
  /// False if shared-memory traffic was left out, so that the totals may be too low. The notes say which.
  bool complete = true;
  std::string code{};    ///< which code ran: `machine`, `ptx` or `recorded`; empty for a hand-written trace
  std::string target{};  ///< what that code is for, such as `sm_90`; empty if unknown
  std::optional<Estimate> estimate{};        ///< of all kernels, if `Options::estimate` asks for it
  std::vector<Estimate> kernel_estimates{};  ///< likewise, of each; zeros for one that has none
  /// Passes through the pipe: `load`, `store`, `atomic` and `copy`, which add up to `totals.wavefronts`, and
  /// `bulk`, `wgmma` and `other`.
  std::map<std::string, std::uint64_t> wavefronts_by_kind{};
  std::uint64_t retries = 0;  ///< the turns of atomics' retry loops after the first of each
  std::vector<Launch> launches{};
  std::uint64_t bank_reads = 0;      ///< times that a bank opened a row to read
  std::uint64_t bank_writes = 0;     ///< or to write
  std::uint64_t crossbar_words = 0;  ///< of 32 bits, in both directions
  /// Of one SM's banks and crossbar alone, by the config's `cost.table`. They serve as ratios between
  /// designs.
  double energy_pj = 0;
  double area_mm2 = 0;
  bool cost_scaled = false;  ///< the design lies outside that table, and is scaled from its edge
};

/// Simulates any input that `smemsim run` takes, in a SystemC kernel of its own. Calls from several threads
/// take turns.
Result simulate_file(const Config& config, const std::string& path, const Options& options = {});

/// Likewise for a trace, a recording or PTX held in memory. Messages and sites call it `<text>`.
Result simulate_text(const Config& config, std::string_view text, const Options& options = {});

/// A place in the program that a finding is about.
struct Place {
  std::string file{};
  std::uint64_t line = 0;            ///< from 1; 0 where there is none
  std::string source{};              ///< the statement; may be empty
  std::optional<unsigned> thread{};  ///< one that shows the fault, by its linear index in the block
  std::string action{};              ///< a sentence about that thread
};

struct Finding {
  std::string kind{};  ///< `race`, `warp-race`, `out-of-bounds`, `uninitialized` or `barrier`
  std::string text{};
  std::string fix{};            ///< the likely one; empty for what is harmless
  std::string kernel{};         ///< empty if the input names none
  std::vector<Place> places{};  ///< one or two
  std::uint64_t count = 0;      ///< of the threads' accesses or arrivals that showed it, at least

  // Of the first time that it happened.
  std::string launch{};  ///< as `Options::kernel` takes it; empty if it has no name or number
  std::uint64_t block = 0;
  std::string array{};    ///< empty if unknown
  std::string element{};  ///< such as `tile[3][17]`
  std::optional<std::int64_t> address{};
};

/// What was checked of the launches of one kernel.
struct Coverage {
  std::string kernel{};
  std::string code{};  ///< as `Result::code`
  std::uint64_t launches = 0;
  std::uint64_t blocks = 0;
  std::uint64_t accesses = 0;
};

/// Without findings, it holds only for what `kernels` covers, and within the limits that `notes` states.
struct CheckResult {
  std::vector<Finding> findings{};
  std::vector<Finding> harmless{};  ///< these would be findings, but for what their texts say
  std::vector<Coverage> kernels{};
  std::vector<Note> notes{};
  bool complete = true;  ///< false if some shared-memory traffic was not checked
  std::string json{};    ///< all that `smemsim check --format json` prints
  std::string sarif{};   ///< and `--format sarif`
};

/// Finds races, stray accesses, reads of unwritten memory and bad barriers, as `smemsim check` does.
CheckResult check_file(const Config& config, const std::string& path, const Options& options = {});
CheckResult check_text(const Config& config, std::string_view text, const Options& options = {});

/// A kernel as it is, or under another layout of its shared arrays.
struct Choice {
  std::string summary{};  ///< such as `pad tile`; empty for the kernel as it is
  std::uint64_t wavefronts = 0;
  std::uint64_t bank_conflicts = 0;
  std::uint64_t cycles = 0;  ///< of shared memory alone
  std::uint32_t shared_bytes = 0;
  unsigned resident_blocks = 0;
  std::optional<Estimate> estimate{};  ///< of the kernel's first launch, if its grid is known
  /// An edit of CUDA source that was compiled and simulated, as a unified diff. Where there is none, the
  /// figures are those of moved addresses, and `Advice::text` and `Advice::json` have snippets of code.
  std::string patch{};
  std::uint32_t added_dynamic_bytes = 0;  ///< of shared memory, that each launch of the edited kernel needs
};

struct KernelAdvice {
  std::string kernel{};                  ///< empty if the input names none
  std::string answer{};                  ///< what to do: `patch`, `snippet`, `leave` or `none`
  std::vector<std::string> sentences{};  ///< what was found, and what was and was not proven
  Choice current{};
  std::vector<Choice> choices{};  ///< the best first
  std::vector<Note> notes{};
  bool complete = true;
  /// `Advice::patch` holds its best choice. It does not if another kernel's choice changes the same code.
  bool patched = false;
};

struct Advice {
  std::vector<KernelAdvice> kernels{};  ///< in the order of the input
  std::string patch{};                  ///< what `--patch` writes; empty if no edit gains
  bool complete = true;                 ///< false if shared-memory traffic was left out
  std::string text{};                   ///< all that `smemsim advise` prints
  std::string json{};                   ///< and `--format json`
};

/// Seeks better layouts, as `smemsim advise` does. It changes no file, and compiles one edit at a time.
Advice advise_file(const Config& config, const std::string& path, const Options& options = {});
Advice advise_text(const Config& config, std::string_view text, const Options& options = {});

}  // namespace smemsim::api
