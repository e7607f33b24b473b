#include "src/frontend/native/trace_parser.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "src/frontend/common/code_words.h"
#include "src/frontend/common/operation_names.h"
#include "src/frontend/native/expression_parser.h"
#include "src/frontend/native/foreign_text.h"
#include "src/frontend/native/note_line.h"
#include "src/frontend/native/trace_limits.h"
#include "src/support/text.h"

namespace smemsim::native {
namespace {

constexpr std::uint32_t kMaxLines = std::numeric_limits<std::uint32_t>::max();

/// The keyword that starts a line, in lower case.
std::string read_keyword(Scanner& in) {
  if (in.take_keyword("__shared__")) return "shared";
  const std::string_view word = Scanner(in).word();
  if (is_keyword(word)) {
    in.skip(word.size());
    return lower_case(word);
  }
  if (parse_operation(word)) {
    throw Fault("name the warps before " + in_quotes(word) + ", such as '0', '0-7' or 'all'");
  }
  if (word == "__syncthreads") throw Fault("a trace writes __syncthreads() as 'all bar'");
  const std::string hint = keyword_suggestion(word);
  if (!hint.empty()) throw Fault("unknown keyword " + in_quotes(word) + hint);
  in.fail_expecting("a warp's number, 'all' or a keyword such as 'block'");
}

void read_version(Scanner& in) {
  const WideValue version = in.number("a version", std::numeric_limits<std::uint32_t>::max());
  if (version != kFormatVersion) {
    throw Fault(
        fmt::format("this smemsim reads version {} of the trace format, not {}", kFormatVersion, version));
  }
}

/// `X[,Y[,Z]]`, within CUDA's limits.
Grid read_extents(Scanner& in) {
  Grid grid{1, 1, 1};
  for (std::uint32_t& extent : grid) {
    extent = in.number("a grid's size", &extent == grid.data() ? INT32_MAX : UINT16_MAX);
    if (extent == 0) throw Fault("a grid's size must be at least 1");
    if (!in.take(',') || !is_digit(in.peek())) break;
  }
  return grid;
}

Expression read_constant(Scanner& in, const Names& names) {
  const Expression value = read_expression(in, names, Varies::kNever, "a param");
  return constant(evaluate_uniform(*value, {}), value->type);
}

Expression parse_definition(const std::string& name, const std::string& text, const Names& names) {
  try {
    Scanner in(text);
    Expression value = read_constant(in, names);
    in.expect_end();
    return value;
  } catch (const Fault& fault) {
    throw InputError({"-D " + printable(name + '=' + text)}, fault.what());
  }
}

}  // namespace

TraceParser::TraceParser(TextSource source, Definitions definitions, std::uint64_t max_rounds)
    : source_(std::move(source)), definitions_(std::move(definitions)), max_rounds_(max_rounds) {}

bool TraceParser::start_kernel() {
  if (stop_ == Stop::kEndOfFile) return false;
  if (stop_ == Stop::kKernel) stop_ = Stop::kBlock;
  names_.close(kKernelScope);
  kernel_ = std::make_unique<KernelDeclarations>(source_.name());
  return true;
}

std::shared_ptr<const Program> TraceParser::read_block() {
  if (stop_ == Stop::kKernel || stop_ == Stop::kEndOfFile) return nullptr;
  names_.close(kBlockScope);
  Program empty;
  empty.file = source_.name();
  empty.info.index = kernel_->next_block_index;
  empty.max_rounds = max_rounds_;
  BlockBuilder block(std::move(empty), names_);
  try {
    do {
      stop_ = stop_ != Stop::kNone || next_line() ? read_line(block) : Stop::kEndOfFile;
    } while (stop_ == Stop::kNone);
  } catch (const Fault& fault) {
    source_.fail(with_likely_cause(fault.what(), line_, source_, has_instructions_));
  }
  std::shared_ptr<const Program> program = block.finish(kernel_->arrays.total_bytes());
  steps_.end_block(source_.name());
  if (program && program->grid) kernel_->info.grid = program->grid;
  if (std::exchange(in_first_block_, false)) check_definitions();
  if (stop_ == Stop::kEndOfFile && !has_instructions_ && !kernel_->has_kernel_line) {
    throw InputError({source_.name()}, "the trace has no instruction, such as '0 ld.b32 [4 * lane]'");
  }
  ++kernel_->blocks_read;
  if (program) kernel_->next_block_index = program->info.index + 1;
  return program;
}

void TraceParser::skip_kernel() {
  is_skipping_ = true;
  while (read_block()) {
  }
  is_skipping_ = false;
}

bool TraceParser::next_line() {
  if (!source_.next_line(line_)) return false;
  if (source_.line_number() > kMaxLines)
    throw Fault("the file is past the limit of " + counted(kMaxLines, "line"));
  return true;
}

/// `kernel` and `block` describe the current one until it has been described or has statements.
TraceParser::Stop TraceParser::read_line(BlockBuilder& block) {
  if (!is_skipping_ && read_plain_line(block)) return Stop::kNone;
  Scanner in(line_);
  if (is_digit(in.peek()) || equal_ignoring_case(in.peek_name(), "all")) {
    read_instruction(in, block);
    return Stop::kNone;
  }
  if (in.at_end()) return Stop::kNone;
  const std::string keyword = read_keyword(in);
  if (keyword == "kernel" &&
      (kernel_->has_kernel_line || kernel_->blocks_read > 0 || block.has_statements())) {
    return Stop::kKernel;
  }
  if (keyword == "block" && (block.is_declared() || block.has_statements())) {
    if (names_.grid_shape) throw Fault("a kernel with a grid has one 'block' line, above its instructions");
    return Stop::kBlock;
  }
  if (!read_statement(keyword, in, block)) read_declaration(keyword, in, block);
  in.expect_end();
  if (in.comment_cuts_text()) note_cut_text();
  return Stop::kNone;
}

void TraceParser::read_instruction(Scanner& in, BlockBuilder& block) {
  if (is_skipping_) {
    has_instructions_ = true;
    return block.skip_line();
  }
  std::vector<WarpRange> warps = instructions_.read_warps(in);
  if (read_step(in, warps, block)) return;
  SiteRequest request;
  InstructionLine line = instructions_.read(in, source_.line_number(), kernel_->arrays, request);
  line.warps = std::move(warps);
  line.site = kernel_->sites.site_of({line.op, line.array()}, line.line, request,
                                     line_.substr(0, line_.size() - in.rest().size()));
  block.add(std::move(line));
  has_instructions_ = true;
  if (in.comment_cuts_text()) note_cut_text();
}

bool TraceParser::read_step(Scanner& in, std::vector<WarpRange>& warps, BlockBuilder& block) {
  if (instructions_.spellings().find(Scanner(in).word()) != nullptr) return false;
  std::optional<StepLine> step = steps_.read_line(in, source_.line_number());
  if (!step) return false;
  step->warps = std::move(warps);
  block.add(*std::move(step), source_.line_number());
  has_instructions_ = true;
  return true;
}

bool TraceParser::read_plain_line(BlockBuilder& block) {
  if (!block.packs_lines() || !plain_.read(line_, source_.peek(), instructions_.spellings())) return false;
  Instruction& access = plain_.access;
  access.line = source_.line_number();
  access.site = kernel_->sites.site_of({access.op}, access.line, plain_.site, line_);
  block.add(plain_);
  has_instructions_ = true;
  return true;
}

bool TraceParser::read_statement(std::string_view keyword, Scanner& in, BlockBuilder& block) {
  const std::uint32_t line = source_.line_number();
  if (keyword == "for") {
    if (block.read_for(in, line).runs_the_wrong_way()) {
      kernel_->notes.push_back(
          {fmt::format("The loop on line {} never runs: its step leads away from its bound.", line)});
    }
  } else if (keyword == "if") {
    block.read_if(in, line);
  } else if (keyword == "else") {
    block.read_else(in, line);
  } else if (keyword == "end") {
    block.read_end();
  } else if (keyword == "let") {
    read_let(in, block);
  } else {
    return false;
  }
  return true;
}

void TraceParser::read_declaration(std::string_view keyword, Scanner& in, BlockBuilder& block) {
  if (block.depth() > 0) throw Fault(in_quotes(keyword) + " cannot stand inside 'for' or 'if'");
  if (kernel_->blocks_read > 0 &&
      (keyword == "shared" || keyword == "region" || keyword == "grid" || keyword == "launch")) {
    throw Fault(in_quotes(keyword) + " holds for the whole kernel, so it must come before the second block");
  }
  std::vector<SharedArray>& arrays = kernel_->info.arrays;
  if (keyword == "version") read_version(in);
  if (keyword == "param") read_param(in);
  if (keyword == "block") block.read_block(in);
  if (keyword == "grid" || keyword == "launch") block.read_grid(in, source_.line_number(), keyword);
  if (keyword == "shared") std::ranges::move(kernel_->arrays.declare(in, names_), std::back_inserter(arrays));
  if (keyword == "region") arrays.push_back(read_region(in));
  if (keyword == "note") kernel_->notes.push_back(read_note(in));
  if (keyword == "kernel") read_kernel(in);
  if (keyword == "site") {
    const WideValue number = in.number("a site's number", std::numeric_limits<SiteId>::max());
    kernel_->sites.declare(number, instructions_.read_operation(in), in);
  }
}

void TraceParser::read_kernel(Scanner& in) {
  static constexpr std::array<std::string_view, 8> kOptions{"launch", "code",        "target", "registers",
                                                            "grid",   "launch_name", "group",  "repeat"};
  kernel_->has_kernel_line = true;
  if (!in.at_end() && !OptionNames::comes_next(in)) kernel_->info.name = in.text("the kernel's name");
  KernelCode& code = kernel_->info.code;
  ListedLaunch& listed = kernel_->info.listed;
  OptionNames options(in, kOptions);
  for (std::string_view option; !(option = options.next()).empty();) {
    if (option == "launch")
      kernel_->info.launch = in.number("a launch's number", std::numeric_limits<std::uint64_t>::max());
    if (option == "launch_name") listed.name = in.text("a launch's name");
    if (option == "group") listed.group = in.text("a group");
    if (option == "repeat" &&
        (listed.repeat = in.number("a number of launches", ListedLaunch::kMostRepeats)) == 0)
      throw Fault("repeat= must be at least 1");
    if (option == "grid") kernel_->info.grid = read_extents(in);
    if (option == "target") code.target = in.text("a target");
    if (option == "registers")
      code.registers = in.number("a number of registers", KernelCode::kMostRegisters);
    if (option == "code" &&
        (code.kind = code_kind_named(in.text("a kind of code"))) == KernelCode::Kind::kNone)
      throw Fault("code= must be machine, ptx or recorded");
  }
}

void TraceParser::read_param(Scanner& in) {
  if (!in_first_block_)
    throw Fault("'param' holds for the whole file, so it must come before the second block");
  const std::string name(in.name("the param's name"));
  in.expect("=");
  Expression value = read_constant(in, names_);
  if (const auto given = definitions_.find(name); given != definitions_.end()) {
    value = parse_definition(name, given->second, names_);
  }
  names_.define(name, std::move(value), kFileScope);
  params_.push_back(name);
}

void TraceParser::read_let(Scanner& in, const BlockBuilder& block) {
  const std::string_view name = in.name("a name");
  in.expect("=");
  const bool in_block = block.is_declared() || block.has_statements();
  const unsigned outer = kernel_->has_kernel_line ? kKernelScope : kFileScope;
  names_.define(name, read_expression(in, names_), in_block ? kBlockScope + block.depth() : outer);
}

void TraceParser::note_cut_text() {
  std::vector<Note>& notes = kernel_->notes;
  if (!kernel_->cut_text_note) {
    kernel_->cut_text_note = notes.size();
    notes.push_back(
        {fmt::format("A '#' or '//' directly after a name began a comment, first on line {}, so the rest of "
                     "the line was ignored. Put double quotes around a name that holds one.",
                     source_.line_number())});
  }
  ++notes[*kernel_->cut_text_note].count;
}

void TraceParser::check_definitions() const {
  for (const auto& definition : definitions_) {
    const std::string& name = definition.first;
    if (std::ranges::find(params_, name) != params_.end()) continue;
    std::string hint = suggestion(name, params_);
    if (hint.empty())
      hint = params_.empty() ? "; it has none" : fmt::format("; it has {}", fmt::join(params_, ", "));
    throw InputError({source_.name()}, "the trace has no param " + in_quotes(name) + " for -D to set" + hint);
  }
}

}  // namespace smemsim::native
