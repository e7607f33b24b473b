#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/logic/instruction.h"
#include "src/trace/accelsim/scoreboard.h"
#include "src/trace/sass/fields.h"
#include "src/trace/sass/opcode.h"

namespace smemsim::accelsim {

/// The fields of an instruction up to its width. What follows depends on the opcode.
struct InstructionLine {
  LaneMask mask = 0;
  sass::Opcode opcode;
  bool has_addresses = false;
  std::optional<SiteId> site;  ///< for the caller to fill in
  Registers sources;
  Registers destinations;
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
  InstructionLine& parse(sass::Fields& fields) {
    if (leading_columns_ != 0U) skip_leading_columns(fields);
    std::uint16_t& slot = slots_[hash_of_start(fields.position())];
    Known& known = known_[slot];
    return slot != 0 && fields.skip({known.text.data(), known.length}) ? known.line : learn(fields, slot);
  }

 private:
  static constexpr unsigned kSlotBits = 15;
  struct Known {
    /// Ends with the blank after the width, so that it cannot match a longer number.
    std::array<char, TextSource::kSlackBytes - 1> text{};
    std::uint8_t length = 0;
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
  InstructionLine& learn(sass::Fields& fields, std::uint16_t& slot);
  void read_fields(sass::Fields& fields, InstructionLine& line);

  bool has_source_lines_;
  /// Block, warp, cluster and SM numbers. No header announces them, so the first instruction has to tell.
  std::optional<unsigned> leading_columns_;
  sass::OpcodeCache opcodes_;
  /// Indices into `known_` by hash, or 0. Texts with the same hash displace each other.
  std::vector<std::uint16_t> slots_ = std::vector<std::uint16_t>(std::size_t{1} << kSlotBits);
  std::vector<Known> known_ = std::vector<Known>(1);  ///< the first serves the line being parsed
};

}  // namespace smemsim::accelsim
