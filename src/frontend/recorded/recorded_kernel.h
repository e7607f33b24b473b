#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "src/frontend/common/kernel.h"
#include "src/frontend/common/packed_stream.h"
#include "src/frontend/recorded/launch_header.h"
#include "src/frontend/recorded/opcode.h"
#include "src/frontend/recorded/pc_sites.h"

namespace smemsim::recorded {

/// What a reader learns about a kernel besides its instructions.
class Findings {
 public:
  PcSites sites;

  /// Counts something that was guessed or approximated. `text` must be a constant.
  void count(std::string_view text, std::uint64_t times = 1) { tally_of(text).times += times; }
  /// Adds a note that has no count.
  void state(std::string_view text) { count(text, 0); }
  /// Like `count`, for shared-memory traffic that is or may be missing from the result.
  void leave_out(std::string_view text, std::uint64_t times = 1);
  /// Like `count`, for barriers or other waits that are missing or were guessed.
  void lose_waits(std::string_view text, std::uint64_t times = 1);
  /// Like `leave_out`, for a part of the run that the file lacks. That uses memory as the rest does.
  void lack(std::string_view text, std::uint64_t times);
  /// Counts an instruction that is not simulated, and that does or may touch shared memory.
  void skip(const Opcode& opcode, std::string_view mnemonic);
  std::vector<Note> notes() const;

  /// Makes a block from its warps' streams, whose accesses touch the first `extent` bytes.
  std::unique_ptr<Block> make_block(const LaunchHeader& launch, std::uint64_t index,
                                    std::vector<PackedStream> warps, Address extent);

 private:
  struct Tally {
    std::string_view text;
    std::uint64_t times = 0;
    Role skipped = Role::kOther;
    bool leaves_out_traffic = false;
    bool leaves_out_waits = false;
    bool is_placed = false;
    std::vector<std::string> opcodes{};  ///< the first few
  };

  Tally& tally_of(std::string_view text);

  std::vector<Tally> tallies_;
};

/// The part of a kernel that all readers of recordings share.
class RecordedKernel : public Kernel {
 public:
  const KernelInfo& info() const override { return info_; }
  Site site(SiteId id) const override { return findings_.sites.describe(id, info_.file); }
  std::vector<Note> notes() const override { return findings_.notes(); }

 protected:
  void describe(const LaunchHeader& launch, const std::string& file) {
    info_ = {launch.name, file, {}, launch.number};
    info_.code = launch.code;
  }

  Findings findings_;
  KernelInfo info_;
};

/// For a file that is read whole before `done` of its `blocks` are handed out. Each pass counts as half.
inline double progress_in_two_passes(const TextSource& source, std::uint64_t done, std::uint64_t blocks) {
  if (blocks == 0) return source.progress().value_or(0) / 2;
  return (1 + static_cast<double>(done) / static_cast<double>(blocks)) / 2;
}

/// A line number as an instruction carries it: 0 past four billion.
inline std::uint32_t instruction_line(const TextSource& source) {
  return source.line_number() >> 32U == 0 ? source.line_number() : 0;
}

}  // namespace smemsim::recorded
