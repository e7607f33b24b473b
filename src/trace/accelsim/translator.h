#pragma once

#include <vector>

#include "src/trace/accelsim/addresses.h"
#include "src/trace/accelsim/header.h"
#include "src/trace/accelsim/instruction_line.h"
#include "src/trace/accelsim/scoreboard.h"
#include "src/trace/sass/recorded_kernel.h"

namespace smemsim::accelsim {

/// A warp whose lines are being read.
struct OpenWarp {
  PackedStream stream;
  Scoreboard scoreboard;
  Address extent = 0;          ///< of the bytes that it has touched
  LaneMask barrier_lanes = 0;  ///< that have reached its latest barrier
  bool after_copy = false;     ///< its latest line was the shared half of an LDGSTS
  bool is_running = false;     ///< it has a line, and the latest is no EXIT
};

/// Turns instruction lines into the accesses and barriers of warps.
class Translator {
 public:
  Translator(const Header& header, const TextSource& source, sass::Findings& findings);

  /// Reads the source's latest line as the warp's next instruction, and returns that instruction's role.
  sass::Role translate(sass::Fields& fields, OpenWarp& warp);
  std::unique_ptr<Block> close_block(std::uint64_t index, std::vector<OpenWarp> warps);
  /// Notes how many blocks of the grid the file lacks.
  void close_kernel(std::uint64_t blocks_in_file);

 private:
  /// These return false if the instruction turns out to be no access or barrier.
  bool add_access(sass::Fields& fields, OpenWarp& warp);
  bool add_lane_by_lane(OpenWarp& warp);
  bool add_barrier(sass::Fields& fields, OpenWarp& warp);
  void add_other(sass::Fields& fields, OpenWarp& warp);

  void read_addresses(sass::Fields& fields);
  void read_barrier_operands(sass::Fields& fields);
  void issue(OpenWarp& warp, LaneMask active);

  const Header& header_;
  const TextSource& source_;
  sass::Findings& findings_;
  sass::SharedWindow window_;
  InstructionParser parser_;
  InstructionLine* line_ = nullptr;  ///< the latest
  AddressField addresses_;
  Instruction instruction_;
};

}  // namespace smemsim::accelsim
