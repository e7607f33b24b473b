#include "src/frontend/native/instruction_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "src/frontend/common/operation_names.h"
#include "src/frontend/native/expression_parser.h"
#include "src/frontend/native/fault.h"
#include "src/frontend/native/trace_limits.h"
#include "src/support/text.h"

namespace smemsim::native {
namespace {

/// Whether `1,2`, `1 2`, `-,2` or `- -` comes next. An expression never starts so.
bool list_comes_next(Scanner in) {
  const bool blank_first = in.take('-');
  if (blank_first && (in.peek() == ',' || in.peek() == '-')) return true;
  if (!is_digit(in.peek())) return false;
  in.word();
  while (in.take('-')) {
    if (is_digit(in.peek())) in.word();
  }
  const bool comma = in.take(',');
  return is_digit(in.peek()) || (comma && in.peek() == '-');
}

/// Reads a number or `-` for each lane, gives the numbers to `store`, and returns their lanes.
/// The caller may have read the first `count` numbers.
template <class Store>
LaneMask read_lane_list(Scanner& in, std::string_view entry, std::string_view entries, WideValue most,
                        Store store, std::uint64_t count = 0) {
  LaneMask present = first_lanes(count);
  if (count != 0) in.take(',');
  for (; is_digit(in.peek()) || in.peek() == '-'; ++count) {
    if (in.peek() == '-' && !is_digit(in.peek(1))) {
      in.skip(1);
    } else if (const WideValue value = in.number(entry, most); count < kWarpSize) {
      store(count, value);
      present |= lane_bit(count);
    }
    in.take(',');
  }
  if (count == kWarpSize) return present;
  if (count < kWarpSize && !in.at_end() && in.peek() != ']' && !OptionNames::comes_next(in))
    in.fail_expecting(entry);
  throw Fault(fmt::format("expected {} {}, one for each lane, but found {}", kWarpSize, entries, count));
}

std::vector<std::string_view> options_of(const Operation& op) {
  std::vector<std::string_view> names;
  if (op.is_command()) names = CommandOperands::options_of(op.kind);
  names.insert(names.end(), {"dep", "gap", "label", "site"});
  if (op.is_barrier()) names.insert(names.end(), {"id", "warps"});
  if (op.is_access()) names.insert(names.end(), {"data", "compare"});
  if (op.is_copy()) names.insert(names.end(), {"from", "fill"});
  return names;
}

void check_operands(const InstructionLine& line) {
  const Operation& op = line.op;
  if (op.is_command()) line.command.check_complete(op);
  if (!line.data.empty() && op.is_load()) throw Fault(to_string(op) + " takes no data=");
  if (!line.compare.empty() && !op.is_cas())
    throw Fault(to_string(op) + " takes no compare=; only atom.cas does");
}

/// What a lane stores when a line gives no data: its thread's index, cut to the access.
Expression default_data(const Operation& op) {
  const Expression tid = variable(Variable::kTid, IntType::kInt, Varies::kByLane);
  return op.bytes >= kWordBytes ? tid : binary(Operator::kAnd, tid, constant((1 << 8 * op.bytes) - 1));
}

}  // namespace

InstructionLine InstructionParser::read(Scanner& in, std::uint32_t line_number, const Arrays& arrays,
                                        SiteRequest& site) {
  InstructionLine line;
  line.line = line_number;
  line.op = read_operation(in);
  in.take(',');
  if (line.op.is_barrier()) {
    read_barrier_operands(in, line);
  } else if (line.op.is_command()) {
    line.command.read_place(in, line.op.kind, arrays, names_);
  } else if (line.op.kind == OpKind::kCopyWait) {
    line.op.count =
        read_count(in, names_, "the number of groups that may still be on their way", 0, UINT8_MAX);
  } else if (line.op.is_access()) {
    read_address(in, arrays, line);
  }
  read_options(in, arrays, line, site);
  in.expect_end();
  check_operands(line);
  if (!line.compare.empty() && line.data.empty()) line.data.parts = {default_data(line.op)};
  return line;
}

std::vector<WarpRange> InstructionParser::read_warps(Scanner& in) const {
  if (in.take_keyword("all")) {
    if (!names_.block_shape) throw Fault("'all' needs a line such as 'block 256' above it");
    in.take(',');
    return {{0, warps_in(*names_.block_shape) - 1}};
  }
  const auto warp = [&] { return static_cast<unsigned>(in.number("a warp's number", kMaxWarps - 1)); };
  std::vector<WarpRange> ranges;
  do {
    const unsigned first = warp();
    const unsigned last = in.take('-') ? warp() : first;
    if (last < first) throw Fault(fmt::format("the range of warps {}-{} runs backwards", first, last));
    ranges.push_back({first, last});
  } while (in.take(',') && is_digit(in.peek()));
  std::ranges::sort(ranges, {}, &WarpRange::first);
  for (std::size_t i = 1; i < ranges.size(); ++i) {
    if (ranges[i].first <= ranges[i - 1].last)
      throw Fault(fmt::format("warp {} is named twice", ranges[i].first));
  }
  return ranges;
}

Operation InstructionParser::read_operation(Scanner& in) {
  if (!is_name_start(in.peek())) in.fail_expecting("an operation such as 'ld.b32'");
  const std::string_view word = in.word();
  if (const Operation* const known = spellings_.find(word)) return *known;
  const std::optional<Operation> op = parse_operation(word);
  if (!op) {
    const std::string unknown = "unknown operation " + in_quotes(word);
    std::string message = unknown_operation(word);
    if (message == unknown) message += suggestion(word, step_spellings());
    throw Fault(message == unknown ? unknown + "; an access is such as ld.b32, st.b128 or atom.add.u32"
                                   : message);
  }
  spellings_.add(word, *op);
  return *op;
}

void InstructionParser::read_address(Scanner& in, const Arrays& arrays, InstructionLine& line) const {
  if (in.at_end() || OptionNames::comes_next(in)) {
    in.fail_expecting("32 addresses, a byte address in brackets or an array's element");
  }
  if (in.take('&') || is_name_start(in.peek())) {
    line.element = arrays.read_element(in, names_);
    return;
  }
  const bool bracketed = in.take('[');
  if (bracketed && !list_comes_next(in)) {
    line.address = read_expression(in, names_);
  } else {
    const auto store = [&](unsigned lane, WideValue value) {
      line.listed[lane] = static_cast<Address>(value);
    };
    line.listed_lanes = read_lane_list(in, "an address", "addresses", std::numeric_limits<Address>::max(),
                                       store, in.plain_numbers(line.listed));
  }
  if (bracketed) in.expect("]");
}

/// PTX's own form, `bar.sync 1, 128`, which counts threads.
void InstructionParser::read_barrier_operands(Scanner& in, InstructionLine& line) const {
  if (!is_digit(in.peek())) return;
  line.barrier_id = read_expression(in, names_, Varies::kByWarp, "the barrier's id");
  if (!in.take(',') || OptionNames::comes_next(in)) return;
  const std::uint64_t threads =
      read_count(in, names_, "the barrier's thread count", 1, kMaxWarps * kWarpSize);
  if (threads % kWarpSize != 0) {
    throw Fault(
        fmt::format("the barrier's thread count is {}, but must be a multiple of {}", threads, kWarpSize));
  }
  line.barrier_warps = constant(static_cast<std::int64_t>(threads / kWarpSize));
}

void InstructionParser::read_options(Scanner& in, const Arrays& arrays, InstructionLine& line,
                                     SiteRequest& site) const {
  const std::vector<std::string_view> known = options_of(line.op);
  OptionNames options(in, known);
  while (!in.at_end()) {
    if (!line.guard && in.take_keyword("if")) line.guard = read_expression(in, names_);
    if (StepParser::option_comes_next(in)) {
      if (!line.step) line.step = std::make_shared<StepLine>(StepLine{{.kind = StepKind::kShared}});
      steps_.read_options(in, *line.step, line.line);
      continue;
    }
    const std::string_view option = options.next();
    const auto read_uniform = [&](Expression& field) {
      if (field) throw Fault(fmt::format("{}= is given twice", option));
      field = read_expression(in, names_, Varies::kByWarp, option);
    };
    if (option.empty()) break;
    if (line.op.is_command()) line.command.read_option(in, line.op.kind, option, arrays, names_);
    if (option == "dep") read_uniform(line.dep);
    if (option == "gap") read_uniform(line.gap);
    if (option == "id") read_uniform(line.barrier_id);
    if (option == "warps") read_uniform(line.barrier_warps);
    if (option == "data") line.data = read_values(in, line.op);
    if (option == "compare") line.compare = read_values(in, line.op);
    if (option == "from") line.source = read_source(in);
    if (option == "fill") line.fill = read_expression(in, names_);
    if (option == "label") site.label = in.text("a label");
    if (option == "site") site.declared = in.number("a site's number", std::numeric_limits<SiteId>::max());
  }
  if (site.declared && !site.label.empty()) throw Fault("a line takes label= or site=, not both");
}

ValueOperand InstructionParser::read_source(Scanner& in) const {
  ValueOperand source = read_values(in, Operation::plain(OpKind::kLoad, sizeof(std::uint64_t)));
  if (source.parts.size() > 1) throw Fault("from= takes one address for each lane");
  return source;
}

ValueOperand InstructionParser::read_values(Scanner& in, const Operation& op) const {
  ValueOperand operand;
  const bool bracketed = in.take('[');
  if (list_comes_next(in)) {
    operand.listed.resize(op.value_words());
    const auto store = [&](unsigned lane, WideValue value) {
      for (PerLane<Word>& word : operand.listed) {
        word[lane] = static_cast<Word>(value);
        value >>= 8 * kWordBytes;
      }
    };
    const WideValue most = ~WideValue{0} >> 8 * (sizeof(WideValue) - op.value_bytes());
    const std::string entry = fmt::format("an unsigned {}-bit value", 8 * op.value_bytes());
    operand.blank_lanes = ~read_lane_list(in, entry, "values", most, store);
  } else if (in.take('{')) {
    do {
      operand.parts.push_back(read_expression(in, names_));
    } while (in.take(','));
    in.expect("}");
    if (op.value_bytes() % operand.parts.size() != 0) {
      throw Fault(fmt::format("{} cannot be cut into {} equal parts", counted(op.value_bytes(), "byte"),
                              operand.parts.size()));
    }
  } else {
    operand.parts = {read_expression(in, names_)};
  }
  if (bracketed) in.expect("]");
  return operand;
}

}  // namespace smemsim::native
