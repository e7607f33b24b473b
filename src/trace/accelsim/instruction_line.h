#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "src/trace/sass/fields.h"
#include "src/trace/sass/opcode.h"

namespace smemsim::accelsim {

/// The general registers among an instruction's operands. A wide operand lists only its first.
class Registers {
 public:
  /// Reads a count and that many names.
  void read(sass::Fields& fields, const char* what) {
    const std::uint64_t listed = fields.decimal(what);
    if (listed > numbers_.size()) fields.fail("an instruction has no more than 16 operands");
    size_ = 0;
    for (std::uint64_t i = 0; i < listed; ++i) {
      if (fields.peek() == 'R') {
        numbers_[size_++] = read_number(fields);
      } else {
        skip_other(fields);
      }
    }
  }

  std::span<const std::uint8_t> numbers() const { return {numbers_.data(), size_}; }

 private:
  static std::uint8_t read_number(sass::Fields& fields) {
    const std::uint64_t number = fields.lettered_decimal("a register");
    if (number > 255) fields.fail("registers end at R255");
    return number;
  }
  static void skip_other(sass::Fields& fields);

  std::array<std::uint8_t, 16> numbers_;
  std::size_t size_ = 0;
};

/// The fields of an instruction up to its width. What follows depends on the opcode.
struct InstructionLine {
  std::uint32_t source_line = 0;
  std::uint64_t pc = 0;
  LaneMask mask = 0;
  Registers destinations;
  std::string_view mnemonic;
  sass::Opcode opcode;
  Registers sources;
  bool has_addresses = false;
};

/// Reads the instruction lines of one file.
class InstructionParser {
 public:
  explicit InstructionParser(bool has_source_lines) : has_source_lines_(has_source_lines) {}

  /// Leaves `fields` after the width.
  void parse(sass::Fields& fields, InstructionLine& line);

 private:
  unsigned count_leading_columns(sass::Fields fields) const;

  bool has_source_lines_;
  /// Block, warp, cluster and SM numbers. No header announces them, so the first instruction has to tell.
  std::optional<unsigned> leading_columns_;
  sass::OpcodeCache opcodes_;
};

}  // namespace smemsim::accelsim
