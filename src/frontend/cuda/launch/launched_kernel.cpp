#include "src/frontend/cuda/launch/launched_kernel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <span>

#include "src/frontend/common/code_words.h"
#include "src/frontend/cuda/assemble/assemble.h"
#include "src/frontend/cuda/decode/decode.h"
#include "src/frontend/cuda/launch/arguments.h"
#include "src/frontend/cuda/launch/parameter_use.h"
#include "src/frontend/cuda/launch/shape.h"
#include "src/frontend/cuda/machine/decode.h"
#include "src/frontend/cuda/program/command_statements.h"
#include "src/frontend/cuda/source/declarator.h"
#include "src/support/text.h"

namespace smemsim::cuda {
namespace {

constexpr std::size_t kLongestText = 300;
constexpr std::size_t kMostMissingListed = 40;

bool is_written_as_wmma(const Statement& statement) {
  return statement.action == Action::kAccess && statement.origin.text.find("wmma.") != std::string_view::npos;
}

std::vector<const Statement*> wmma_accesses_of(const Program& ptx) {
  std::vector<const Statement*> found;
  for (const Function& function : ptx.functions) {
    for (const BasicBlock& block : function.blocks) {
      for (const Statement& statement : block.statements) {
        if (is_written_as_wmma(statement) && statement.access.may_be_shared()) found.push_back(&statement);
      }
    }
  }
  return found;
}

/// Machine code has plain loads and stores for wmma. Its header among the inlined calls gives them away, or
/// else their line, if one of `wmma_accesses` in the PTX has it. Without lines, only their likeness does.
std::string remark_on_wmma(const Statement& statement, std::span<const Location> stack,
                           std::span<const Statement* const> wmma_accesses) {
  if (statement.action != Action::kAccess) return {};
  if (is_written_as_wmma(statement) || (!stack.empty() && stack.front().file.ends_with("crt/mma.hpp")))
    return std::string(kWmmaRemark);
  // For PTX without line information, ptxas gives the lines of the PTX itself.
  const std::uint32_t line = statement.origin.source.line;
  const auto is_twin = [&](const Statement* twin) {
    const Origin& origin = twin->origin;
    if (origin.source.line == 0) return origin.line == line;
    return twin->access.op == statement.access.op && origin.source.line == line &&
           (origin.stack == nullptr || origin.stack->depth + 1 == std::max<std::size_t>(stack.size(), 1));
  };
  if (std::ranges::any_of(wmma_accesses, is_twin)) return std::string(kWmmaRemark);
  const auto is_alike = [&](const Statement* twin) { return twin->access.op == statement.access.op; };
  return line == 0 && std::ranges::any_of(wmma_accesses, is_alike) ? "perhaps " + std::string(kWmmaRemark)
                                                                   : "";
}

std::string remark_on(const Statement& statement) {
  const Access& access = statement.access;
  if (is_bulk_copy(access.op.kind) && statement.sources.size() > kCopySources)
    return std::string(kTensorCopyRemark);
  if (access.joined > 0)
    return fmt::format("{} {} joined", access.joined, access.op.is_load() ? "loads" : "stores");
  if (access.is_narrowed) return "narrowed to the part that is used";
  return access.aggregation == Aggregation::kNever ? "" : "lanes combined into one update";
}

/// With each run of blanks as one space.
std::string on_one_line(std::string_view text) {
  std::string result;
  for (const char c : trim(text)) {
    const bool is_blank = c == ' ' || c == '\t' || c == '\n';
    if (result.size() > kLongestText) break;
    if (!is_blank || !result.ends_with(' ')) result += is_blank ? ' ' : c;
  }
  return printable(shortened(result, kLongestText));
}

/// Empty for code that is not inlined.
std::vector<Location> stack_of(const Origin& origin, const Run& run) {
  std::vector<Location> stack;
  if (origin.stack == nullptr || origin.stack->caller == nullptr) return stack;
  for (const Frame* frame = origin.stack; frame != nullptr; frame = frame->caller) {
    if (frame->position.line != 0)
      stack.push_back(run.location_of({.line = origin.line, .source = frame->position}));
  }
  return stack;
}

/// None if the PTX lacks the kernel, or uses what only ptxas understands.
std::optional<Program> decode_for_names(const Module* ptx, std::string_view name) {
  if (ptx == nullptr) return std::nullopt;
  const auto kernel = std::ranges::find(ptx->routines, name, &Routine::name);
  try {
    return kernel == ptx->routines.end() ? std::nullopt : std::optional(decode(*ptx, *kernel));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// It takes reading the source, which is of no use if all arguments are given as bytes.
Signature signature_for(const CudaOptions& options, const Routine& kernel, const Module& module,
                        const Module* ptx, const std::string& file) {
  const auto is_given = [&](const auto& argument) { return argument.second.starts_with(kHex); };
  if (std::ranges::count_if(options.stored_arguments, is_given) == std::ssize(kernel.parameters) &&
      options.stored_buffers.empty() && options.named_arguments.empty() && options.buffers.empty())
    return {};
  if (ptx == nullptr) return signature_of(kernel, module, file);
  const auto twin = std::ranges::find(ptx->routines, kernel.name, &Routine::name);
  const bool fits = twin != ptx->routines.end() && twin->parameters.size() == kernel.parameters.size();
  return fits ? signature_of(*twin, *ptx, file) : signature_of(kernel, module, file);
}

}  // namespace

LaunchedKernel::LaunchedKernel(const Module& module, const Routine& kernel, const Module* ptx,
                               const std::string& file, const CudaChoice& choice, std::vector<Note> notes,
                               SourceFiles& sources)
    : kernel_(with_cluster(kernel, file, choice.options)),
      signature_(signature_for(choice.options, kernel, module, ptx, file)),
      names_(decode_for_names(ptx, kernel.name)),
      program_(module.listing ? decode_machine_code(module, kernel_, names_ ? &*names_ : nullptr)
                              : decode(module, kernel_)),
      buffers_(bind_arguments(program_, names_ ? &*names_ : nullptr, choice.options, signature_)),
      device_(choice.memory != nullptr ? std::optional(DeviceView(*choice.memory, program_, buffers_))
                                       : std::nullopt),
      run_(program_, shape_of(file, choice.options), file,
           contents_of(program_, buffers_, device_ ? &*device_ : nullptr)),
      blocks_(choice.blocks ? *choice.blocks : *IndexSet::parse("0")),
      info_{.name = std::string(kernel.name), .file = file, .source = sources.compiled()},
      first_notes_(std::move(notes)),
      is_one_of_many_(choice.is_one_of_many),
      sources_(sources) {
  if (blocks_.first_from(0) >= volume(run_.launch().grid)) {
    throw InputError({file},
                     fmt::format("--blocks matches none of the {} that --grid gives, which count from 0",
                                 counted(volume(run_.launch().grid), "block")));
  }
  info_.launch = choice.launch;
  info_.listed = choice.listed;
  if (!info_.listed.name.empty()) {
    info_.listed.grid_blocks = volume(run_.launch().grid);
    info_.listed.dynamic_bytes = run_.launch().dynamic_bytes.value_or(0);
  }
  if (choice.options.grid) info_.grid = run_.launch().grid;
  info_.extents = {.block = run_.launch().block,
                   .grid = run_.launch().grid,
                   .cluster_blocks = program_.uses_clusters() ? volume(program_.cluster()) : 0};
  info_.code = {module.listing ? KernelCode::Kind::kMachine : KernelCode::Kind::kPtx, module.target_name,
                program_.registers};
  info_.static_bytes = program_.static_shared_bytes - program_.reserved_bytes;
  if (names_) wmma_accesses_ = wmma_accesses_of(*names_);
  for (const SharedVariable& variable : program_.shared) info_.arrays.push_back(describe(variable));
  if (ptx != nullptr && program_.shared.empty() && (!names_ || !names_->shared.empty()))
    first_notes_.push_back(
        {"the arrays have no names, since the PTX does not show where the machine code has them"});
  BlockObserver* const observer = choice.options.observer;
  if (!program_.is_machine_code()) {
    if (choice.options.joins)
      choice.options.runs_as_written() ? remove_dead_code(program_) : assemble(program_);
    count_barriers(program_);
  }
  if (observer != nullptr) run_.observe(*observer);
}

LaunchShape LaunchedKernel::shape_of(const std::string& file, const CudaOptions& options) const {
  try {
    return shape_of_launch(program_, file, options);
  } catch (const InputError& error) {
    if (options.block || kernel_.rules.required_block) throw;
    fail_with_missing(error, 1);
  }
}

std::unique_ptr<Block> LaunchedKernel::execute(std::uint64_t index, StepLog* step_log) {
  try {
    return run_.execute_block(index, step_log);
  } catch (const InputError& error) {
    const auto is_named = [&](Cause cause) {
      return cause != kKnown && std::string_view(error.what()).ends_with(program_.causes.words(cause));
    };
    for (const Buffer& argument : std::span(buffers_).first(kernel_.parameters.size())) {
      if (is_named(argument.beyond)) fail_with_missing(error, 2);
      if (std::ranges::any_of(argument.gaps, is_named)) fail_with_missing(error, 1);
    }
    throw;
  }
}

void LaunchedKernel::fail_with_missing(const InputError& error, std::size_t fewest) const {
  std::vector<std::string> lines = missing_arguments(program_, signature_, buffers_);
  if (lines.size() < fewest) throw error;
  if (lines.size() > kMostMissingListed) {
    lines.resize(kMostMissingListed);
    lines.emplace_back("and more; 'smemsim capture' takes them all from a program");
  }
  throw InputError(
      fmt::format("{}\nThe kernel reads these arguments, which were not given. Those that go only into "
                  "its results are not needed.\n  {}",
                  error.what(), fmt::join(lines, "\n  ")));
}

const Statement* LaunchedKernel::first_use(const SharedVariable& variable) const {
  const Program& ptx = names_ ? *names_ : program_;
  const Operand symbol{Operand::Kind::kSharedSymbol,
                       variable.offset - program_.reserved_bytes + ptx.reserved_bytes};
  bool is_named = false;
  for (const Function& function : ptx.functions) {
    for (const BasicBlock& block : function.blocks) {
      for (const Statement& statement : block.statements) {
        is_named |= std::ranges::count(statement.sources, symbol) > 0;
        if (is_named && statement.origin.source.line != 0) return &statement;
      }
    }
  }
  return nullptr;
}

SharedArray LaunchedKernel::describe(const SharedVariable& variable) {
  const std::uint32_t bytes = variable.declared->bytes;
  SharedArray array{plain_variable_name(variable.declared->name), variable.offset,
                    bytes > 0 ? bytes : run_.launch().dynamic_bytes.value_or(0)};
  array.symbol = variable.declared->name;
  array.alignment = variable.declared->alignment;
  for (const Variable* const alias : variable.aliases) array.name += " = " + plain_variable_name(alias->name);
  const Statement* const use = first_use(variable);
  const auto& files = (names_ ? *names_ : program_).module->source_files;
  if (variable.aliases.empty() && use != nullptr && files.contains(use->origin.source.file))
    sources_.describe(array, info_.name, {files.at(use->origin.source.file), use->origin.source.line});
  // Instances of a template, and different functions, may use one name.
  const std::string name = array.name;
  for (unsigned number = 2; std::ranges::count(info_.arrays, array.name, &SharedArray::name) > 0; ++number) {
    array.name = fmt::format("{}_{}", name, number);
  }
  return array;
}

std::unique_ptr<Block> LaunchedKernel::next_block() {
  const auto index = blocks_.first_from(next_index_);
  if (!index || *index >= volume(run_.launch().grid)) return nullptr;
  next_index_ = *index + 1;
  ++blocks_run_;
  std::unique_ptr<Block> block = execute(*index, nullptr);
  info_.code.warp_instructions = run_.instructions();
  most_shared_bytes_ =
      std::max(most_shared_bytes_, block->info().shared_bytes.value_or(0) + program_.reserved_bytes);
  for (std::size_t i = 0; i < info_.arrays.size(); ++i) {
    if (program_.shared[i].declared->bytes == 0)
      info_.arrays[i].bytes = most_shared_bytes_ - info_.arrays[i].offset;
  }
  return block;
}

std::unique_ptr<Block> LaunchedKernel::sample_from(std::uint64_t index) {
  index = std::max(index, next_index_);
  if (index >= volume(run_.launch().grid)) return nullptr;
  next_index_ = index + 1;
  return execute(index, &step_log_);
}

Site LaunchedKernel::site(SiteId id) const {
  const auto [statement, variable] = run_.sites().entries.at(id);
  const Location where = run_.location_of(statement->origin);
  const std::string_view source = statement->origin.source.line == 0 ? "" : sources_.line(where);
  std::vector<Location> stack = stack_of(statement->origin, run_);
  const std::string wmma = remark_on_wmma(*statement, stack, wmma_accesses_);
  return {.where = where,
          .op = statement->access.op,
          .text = on_one_line(source.empty() ? statement->origin.text : source),
          .array = variable == nullptr ? "" : info_.arrays[variable - program_.shared.data()].name,
          .remark = wmma.empty() ? remark_on(*statement) : wmma,
          .stack = std::move(stack)};
}

std::vector<Note> LaunchedKernel::notes() const {
  std::vector<Note> notes = first_notes_;
  std::ranges::move(run_.notes(), std::back_inserter(notes));
  for (const Buffer& buffer : buffers_) {
    if (std::string text = buffer.note(); !text.empty()) notes.push_back({std::move(text)});
  }
  if (volume(program_.cluster()) > 1 && program_.maps_addresses) {
    notes.push_back(
        {"shared traffic that is not modelled: what the cluster's other blocks read and write in this one", 0,
         true});
  }
  if (!program_.kernel->rules.cluster && program_.looks_at_cluster) {
    notes.push_back(
        {"the kernel does not state its cluster's size, so a cluster of one block was assumed; "
         "__cluster_dims__ or --cluster states it",
         0, program_.kernel->rules.needs_cluster && program_.maps_addresses});
  }
  for (std::size_t i = 0; i < info_.arrays.size(); ++i) {
    if (!program_.shared[i].aliases.empty())
      notes.push_back(
          {info_.arrays[i].name + ": these extern arrays are aliases, which name the same memory"});
  }
  const LaunchShape& launch = run_.launch();
  if (blocks_run_ < volume(launch.grid)) {
    notes.push_back(
        {is_one_of_many_
             ? "the counts cover only the blocks that ran of each launch, not its grid; --blocks picks "
               "which. Only an estimate (--estimate) is of whole launches"
             : fmt::format("the result covers {} of the grid's {}; --blocks picks which",
                           grouped(blocks_run_), counted(volume(launch.grid), "block"))});
  }
  if (!launch.dynamic_bytes &&
      (program_.has_dynamic_array() || most_shared_bytes_ > program_.static_shared_bytes) &&
      program_.may_have_dynamic_array()) {
    notes.push_back({fmt::format(
        "without --dynamic-shared, the block was given the {} of dynamic shared memory that it used",
        counted(most_shared_bytes_ - program_.static_shared_bytes, "byte"))});
  }
  if (std::ranges::any_of((names_ ? *names_ : program_).bodies,
                          [](const auto& body) { return body->has_doubtful_calls; })) {
    notes.push_back(
        {"nvcc's line information does not tell some inlined calls of one function apart, so a site may "
         "be shown under another of its callers; its innermost line and the totals are right"});
  }
  if (program_.is_partly_assembled)
    notes.push_back({"a function was too large or too tangled for its accesses to be joined"});
  for (Note& note : notes) run_.place(note);
  return notes;
}

}  // namespace smemsim::cuda
