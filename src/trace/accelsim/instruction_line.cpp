#include "src/trace/accelsim/instruction_line.h"

#include <algorithm>

#include "src/support/text.h"

namespace smemsim::accelsim {
namespace {

constexpr std::size_t kMaskDigits = 8;

}  // namespace

/// Predicates and uniform registers never hold the result of a shared access.
void Registers::skip_other(sass::Fields& fields) {
  const std::string_view name = fields.word("a register");
  if (name.front() != 'P' && name.front() != 'U')
    fields.fail("expected a register, found " + in_quotes(name));
}

/// The mask is the first field of eight digits that a shorter one follows, and the PC stands before it.
unsigned InstructionParser::count_leading_columns(sass::Fields fields) const {
  const unsigned own_columns = has_source_lines_ ? 2 : 1;
  std::string_view field = fields.word("the PC");
  for (unsigned before = 0; !fields.done(); ++before) {
    const std::string_view next = fields.word("the mask");
    if (before > 0 && field.size() == kMaskDigits && next.size() < kMaskDigits) {
      if (before < own_columns) fields.fail("'-enable lineinfo' is 1, but no source line precedes the PC");
      return before - own_columns;
    }
    field = next;
  }
  fields.fail("expected an instruction, with a PC and a mask of 8 hex digits");
}

void InstructionParser::parse(sass::Fields& fields, InstructionLine& line) {
  if (!leading_columns_) leading_columns_ = count_leading_columns(fields);
  for (unsigned column = 0; column < *leading_columns_; ++column) fields.decimal("a block or warp number");
  if (has_source_lines_) line.source_line = fields.decimal("the source line");
  line.pc = fields.hex("the PC");
  const std::uint64_t mask = fields.hex("the mask");
  if (mask > kAllLanes) fields.fail("the mask has more than 32 lanes");
  line.mask = mask;

  line.destinations.read(fields, "the number of destinations");
  if (fields.at_number()) fields.fail("expected an opcode, found a number");
  line.mnemonic = fields.word("the opcode");
  line.opcode = opcodes_.decode(line.mnemonic);
  if (line.opcode.role == sass::Role::kMarker) return;
  line.sources.read(fields, "the number of sources");
  line.has_addresses = fields.decimal("the width") != 0;
}

}  // namespace smemsim::accelsim
