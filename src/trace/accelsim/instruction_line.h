#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/logic/instruction.h"
#include "src/trace/accelsim/scoreboard.h"
#include "src/trace/packed_record.h"
#include "src/trace/sass/fields.h"
#include "src/trace/sass/opcode.h"

namespace smemsim::accelsim {

/// What the lines of an access have in common if they give a stride.
struct StridedAccess {
  packed::Head head;
  std::uint8_t first_lane;  ///< the recorded base is this lane's address
  std::uint8_t strides;     ///< from there to the last lane that counts
};

/// The fields of an instruction up to its width. What follows depends on the opcode.
struct InstructionLine {
  LaneMask mask = 0;
  bool has_addresses = false;
  std::uint8_t highest_place = 0;  ///< of its registers
  Registers sources;
  Registers destinations;
  // These two are for the caller to fill in.
  std::optional<StridedAccess> strided;
  std::optional<SiteId> site;
  sass::Opcode opcode;
  std::uint32_t source_line = 0;
  std::uint64_t pc = 0;
  std::string mnemonic;
};

/// Reads the instruction lines of one file. Every warp runs the same code, so it remembers the text of
/// each instruction, and parses only what it has not seen.
class InstructionParser {
 public:
  explicit InstructionParser(bool has_source_lines) : has_source_lines_(has_source_lines) {}

  /// Leaves `fields` after the width. The result is valid until the next call.
  [[gnu::always_inline]] InstructionLine& parse(sass::Fields& fields) {
    if (leading_columns_ != 0U) skip_leading_columns(fields);
    const std::size_t hash = hash_of_start(fields.position());
    for (const std::uint16_t index : slots_[hash]) {
      if (index != 0 && fields.skip(known_[index].text)) [[likely]]
        return known_[index].line;
    }
    return learn(fields, slots_[hash]);
  }

 private:
  static constexpr unsigned kSlotBits = 14;
  /// Indices into `known_`, or 0. A third text with the same hash displaces the older one.
  using Slot = std::array<std::uint16_t, 2>;
  struct Known {
    sass::Passage text;
    InstructionLine line;
  };

  /// The first 24 characters hold the PC and the mask, and never an address.
  static std::size_t hash_of_start(const char* text) {
    const auto mixed = [text](unsigned offset, std::uint64_t odd) {
      return sass::eight_characters(text + offset) * odd;
    };
    const std::uint64_t hash =
        mixed(0, 0x9e3779b97f4a7c15) + mixed(8, 0xbf58476d1ce4e5b9) + mixed(16, 0x94d049bb133111eb);
    return hash >> (64 - kSlotBits);
  }

  unsigned count_leading_columns(sass::Fields fields) const;
  void skip_leading_columns(sass::Fields& fields);
  InstructionLine& learn(sass::Fields& fields, Slot& slot);
  void read_fields(sass::Fields& fields, InstructionLine& line);

  bool has_source_lines_;
  /// Block, warp, cluster and SM numbers. No header announces them, so the first instruction has to tell.
  std::optional<unsigned> leading_columns_;
  sass::OpcodeCache opcodes_;
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << kSlotBits);
  std::vector<Known> known_ = std::vector<Known>(1);  ///< the first serves the line being parsed
};

}  // namespace smemsim::accelsim
