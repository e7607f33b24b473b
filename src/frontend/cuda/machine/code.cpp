#include "src/frontend/cuda/machine/code.h"

#include <charconv>
#include <set>

#include "src/frontend/common/opcode_steps.h"
#include "src/frontend/cuda/machine/lines.h"
#include "src/frontend/cuda/machine/listing.h"
#include "src/support/error.h"

namespace smemsim::cuda {
namespace {

constexpr std::size_t kMostInstructions = 1'000'000;
constexpr std::size_t kMostFields = 32;

/// The upper half of an encoding holds the scheduling from bit 41 on (published: Jia et al. 2018).
void read_control_bits(std::uint64_t upper_half, MachineInstruction& instruction) {
  const auto bits = [&](unsigned first, unsigned count) { return upper_half >> first & ((1U << count) - 1); };
  const auto scoreboard = [&](unsigned first) {
    return bits(first, 3) == 7 ? kNoScoreboard : bits(first, 3);
  };
  instruction.step.stall = std::max<std::uint64_t>(bits(41, 4), 1);
  instruction.step.result = scoreboard(46);
  instruction.step.source = scoreboard(49);
  instruction.step.waits = bits(52, 6);
}

class CodeParser {
 public:
  explicit CodeParser(Program& program)
      : program_(program),
        module_(*program.module),
        stacks_(program.bodies.emplace_back(std::make_unique<Body>())->stacks) {}

  ListedCode parse() && {
    parse_section(program_.kernel->body);
    // NOLINTNEXTLINE(modernize-loop-convert): each callee adds its instructions.
    for (std::size_t i = 0; i < code_.instructions.size(); ++i) {
      const ListedInstruction& call = code_.instructions[i];
      if (!call.mnemonic.is({"CALL"}) || call.fields.empty()) continue;
      const std::string_view callee = call.fields.back().text;
      const Passage section = module_.listing->section(".text." + std::string(callee));
      if (!section.text.empty() && !code_.labels.contains(callee) && visited_.insert(callee).second)
        parse_section(section);
    }
    return std::move(code_);
  }

 private:
  void parse_section(Passage section) {
    lines_ = Lines(section);
    std::vector<std::string_view> functions;
    std::string_view last_label;
    const std::size_t first = code_.instructions.size();
    for (std::string_view line; lines_.next(line);) {
      if (line.starts_with("/*")) {
        parse_instruction(line);
        last_label = {};
      } else if (take_word(line, "//## File")) {
        parse_position(line);
      } else if (line.ends_with(':') && !line.starts_with("//")) {
        last_label = line.substr(0, line.size() - 1);
        code_.labels.emplace(last_label, code_.instructions.size());
      } else if (take_word(line, ".type") && line.ends_with("@function")) {
        functions.push_back(line.substr(0, line.find(',')));
      } else if (!line.starts_with('.') && !line.starts_with("//")) {
        fail("expected an instruction, a label or a directive, not " + in_quotes(line));
      }
    }
    // nvdisasm ends each section with the label by which it gives its size.
    if (code_.instructions.size() == first || last_label.empty() ||
        section.text.find('(' + std::string(last_label) + " - ") == section.text.npos)
      fail("the listing is cut off inside a function");
    for (const std::string_view name : functions) {
      if (const auto label = code_.labels.find(name); label != code_.labels.end())
        code_.functions.insert(*label);
    }
  }

  /// The lines of an inline stack come together, the innermost first.
  void parse_position(std::string_view line) {
    const auto file = module_.listing->file_numbers.find(enclosed(line, "\"", "\""));
    const std::size_t digits = std::min(line.find("\", line "), line.size() - 1) + 8;
    SourcePosition position{.file = file == module_.listing->file_numbers.end() ? 0 : file->second};
    if (!line.empty() && digits < line.size())
      std::from_chars(line.data() + digits, line.data() + line.size(), position.line);
    if (!expects_caller_) positions_.clear();
    positions_.push_back(position);
    expects_caller_ = line.find(" inlined at \"") != line.npos;
  }

  void update_stack() {
    if (positions_.empty()) return;
    stack_ = nullptr;
    for (; !positions_.empty(); positions_.pop_back()) stack_ = stacks_.enter(positions_.back(), stack_);
    source_ = own_position(stack_, module_.source_files);
  }

  std::uint64_t parse_encoding(std::string_view text) const {
    const auto half = parse_unsigned(trim(enclosed(text, "/*", "*/")));
    if (!half) fail("the instruction's encoding is missing; make the listing with nvdisasm -hex -gi");
    return *half;
  }

  void parse_instruction(std::string_view line) {
    if (code_.instructions.size() >= kMostInstructions)
      fail("a kernel may have at most " + counted(kMostInstructions, "instruction"));
    const auto pc = parse_unsigned("0x" + std::string(enclosed(line, "/*", "*/")));
    std::string_view text = trim(enclosed(line, "*/", ";"));
    if (!pc || text.empty()) fail("expected an instruction, not " + in_quotes(line));
    update_stack();
    MachineInstruction& machine = program_.machine_code.emplace_back();
    const Origin origin{text, lines_.number(), source_, stack_, &machine};
    const auto take_token = [&] {
      const std::string_view token = text.substr(0, text.find_first_of(" \t"));
      text = trim(text.substr(token.size()));
      return token;
    };
    const std::optional<Field> guard =
        text.starts_with('@') ? std::optional(parse_field(take_token().substr(1))) : std::nullopt;
    machine.opcode = take_token();
    machine.pc = *pc;
    if (machine.opcode.empty() || (guard && !guard->is_predicate()))
      fail("expected an instruction, not " + in_quotes(origin.text));
    const std::uint32_t immediate = parse_encoding(line.substr(line.find(';'))) >> 32;
    if (!lines_.next(line)) fail("the listing is cut off inside a function");
    const auto [step, is_new] = steps_.try_emplace(machine.opcode);
    if (is_new) step->second = step_of_opcode(machine.opcode);
    machine.step = step->second;
    read_control_bits(parse_encoding(line), machine);
    code_.instructions.push_back({origin, Mnemonic(machine.opcode), guard, parse_fields(text), immediate});
    if (code_.instructions.back().fields.size() > kMostFields) fail("this instruction has too many operands");
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError({module_.file, lines_.number()}, cause);
  }

  Program& program_;
  const Module& module_;
  CallStacks& stacks_;
  ListedCode code_;
  Lines lines_{{}};
  std::set<std::string_view> visited_;
  std::map<std::string_view, Step> steps_;
  std::vector<SourcePosition> positions_;
  bool expects_caller_ = false;
  const Frame* stack_ = nullptr;
  SourcePosition source_;
};

}  // namespace

ListedCode parse_code(Program& program) { return CodeParser(program).parse(); }

}  // namespace smemsim::cuda
