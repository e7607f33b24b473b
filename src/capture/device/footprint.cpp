#include "src/capture/device/footprint.h"

#include <algorithm>
#include <bitset>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "src/frontend/cuda/launch/signature.h"
#include "src/frontend/cuda/parse/body.h"
#include "src/frontend/cuda/parse/mnemonic.h"
#include "src/support/error.h"

namespace smemsim::capture {
namespace {

using cuda::Mnemonic;
using cuda::Term;
using cuda::Variable;
using Space = Variable::Space;

/// A set of places that addresses start from, by their positions among the reaches.
using Roots = std::bitset<512>;
constexpr std::size_t kIndirect = 0;
constexpr std::size_t kOwnMemory = 1;  ///< shared and local memory

/// What a register may hold.
struct Taint {
  Roots points{};  ///< an address in these places
  Roots data{};    ///< a value that follows from what lies there

  void add(const Taint& other) {
    points |= other.points;
    data |= other.data;
  }
  bool operator==(const Taint&) const = default;
};

/// An instruction, with its registers as positions among the taints.
struct Flow {
  using Values = std::vector<std::size_t>;

  Values results{};
  Values sources{};
  Values steering{};  ///< addresses, and what decides whether an instruction without a result runs
  Values loaded{};    ///< the address that it reads from
  Values stored{};
  bool loads_own = false, loads_global = false;
  bool stores_own = false, stores_global = false;
  bool uses_map = false;      ///< its global address is that of a tensor map
  bool gives_pointer = true;  ///< its result may be a pointer that comes from memory
};

struct Place {
  const Variable* parameter = nullptr;
  std::uint64_t offset = 0;
};

class Analysis {
 public:
  Analysis(const cuda::Module& module, const cuda::Routine& kernel) : module_(module), kernel_(kernel) {
    reaches_.resize(kOwnMemory + 1, {.kind = Reach::Kind::kIndirect});
    for (const Variable& variable : module.variables) globals_[variable.name] = &variable;
    body_of(kernel);
    // The bodies that calls name join the end.
    for (std::size_t i = 0; i < bodies_.size(); ++i) add_body(bodies_[i]);  // NOLINT(modernize-loop-convert)
  }

  Footprint solve() && {
    while (pass()) continue;
    for (std::size_t root = 0; root < reaches_.size(); ++root) {
      reaches_[root].may_write = written_[root];
      reaches_[root].steers = steering_[root];
    }
    Footprint footprint{.plain = std::move(plain_)};
    for (std::size_t root = 0; root < reaches_.size(); ++root) {
      const Reach& reach = reaches_[root];
      if (parameters_[root] && loaded_[root]) footprint.plain.push_back(reaches_[root + 1].span);
      if (parameters_[root] && !loaded_[root] && followed_[root])
        footprint.with_maps.push_back(reaches_[root + 1].span);
      if (!parameters_[root] && root != kOwnMemory && followed_[root]) footprint.reaches.push_back(reach);
    }
    return footprint;
  }

 private:
  const cuda::Body& body_of(const cuda::Routine& routine) {
    const auto [found, is_new] = parsed_.emplace(&routine, bodies_.size());
    if (is_new) bodies_.push_back(parse_body(module_, routine));
    return bodies_[found->second];
  }

  void add_body(const cuda::Body& body) {
    places_.clear();
    definitions_.clear();
    for (const cuda::WrittenInstruction& instruction : body.instructions) {
      if (!instruction.operands.empty()) ++definitions_[instruction.operands[0].name];
    }
    std::set<std::size_t> joins{0};
    for (const cuda::Scope& scope : body.scopes) {
      for (const auto& [name, label] : scope.labels) joins.insert(label.position);
    }
    for (std::size_t position = 0; position < body.instructions.size(); ++position) {
      if (joins.contains(position)) latest_.clear();
      add(body, body.instructions[position]);
    }
  }

  /// nvcc starts a loop's counter as a copy of any register that is 0 at that point, such as a sum of loaded
  /// values. So, up to the next label, a register that an instruction `replaces` holds only the new value.
  void push(Flow flow, bool replaces) {
    for (Flow::Values* const used : {&flow.sources, &flow.steering, &flow.loaded, &flow.stored}) {
      for (std::size_t& value : *used) value = latest_.contains(value) ? latest_[value] : value;
    }
    for (const std::size_t result : flow.results) {
      if (replaces) latest_[result] = taints_.size();
      if (!replaces) latest_.erase(result);
    }
    if (replaces) {
      flow.results.push_back(taints_.size());
      taints_.emplace_back();
    }
    flows_.push_back(std::move(flow));
  }

  std::size_t add_root(Reach reach) {
    if (reaches_.size() == steering_.size()) throw InputError("too many pointers to follow");
    reaches_.push_back(std::move(reach));
    return reaches_.size() - 1;
  }

  /// Nothing unless the variable is a parameter of the kernel.
  std::optional<Span> argument_of(const Variable* variable) const {
    std::uint32_t offset = 0;
    for (std::size_t i = 0; i < kernel_.parameters.size(); offset += kernel_.parameters[i++].bytes) {
      if (variable == &bodies_.front().variables[i])
        return Span{offset, static_cast<std::uint32_t>(variable->bytes)};
    }
    return std::nullopt;
  }

  /// A register, a parameter of a call, or the address of anything else.
  std::size_t value_of(const Variable* variable, std::string_view name) {
    const auto [found, is_new] = values_.emplace(std::tuple(variable, name, -1), taints_.size());
    if (!is_new) return found->second;
    Roots& points = taints_.emplace_back().points;
    if (const std::optional<Span> argument = argument_of(variable)) {
      // The root of a parameter's own address comes just before that of the pointers in it.
      points.set(add_root({}));
      add_root({.span = *argument});
      parameters_ |= points;
    } else if (variable->space == Space::kGlobal || variable->space == Space::kConstant) {
      points.set(add_root({.kind = Reach::Kind::kVariable, .variable = std::string(name)}));
    } else if (variable->space == Space::kShared || variable->space == Space::kLocal) {
      points.set(kOwnMemory);
    }
    return found->second;
  }

  /// The pointer that may lie in one word of an argument.
  std::size_t word_of(const Variable* parameter, Span argument, std::uint32_t offset) {
    offset -= offset % sizeof(std::uint64_t);
    const auto [found, is_new] = values_.emplace(std::tuple(parameter, "", offset), taints_.size());
    if (!is_new) return found->second;
    taints_.emplace_back();
    if (offset + sizeof(std::uint64_t) <= argument.bytes)
      taints_.back().points.set(add_root({.span = {argument.offset + offset, sizeof(std::uint64_t)}}));
    return found->second;
  }

  void collect(const cuda::Body& body, std::uint32_t scope, const Term& term, Flow::Values& values) {
    for (const Term& item : term.items) collect(body, scope, item, values);
    if (term.name.empty()) return;
    const Variable* variable = body.find_variable(scope, term.name);
    if (const auto global = globals_.find(term.name); variable == nullptr && global != globals_.end())
      variable = global->second;
    if (variable != nullptr) values.push_back(value_of(variable, term.name));
  }

  void add_call(const cuda::Body& body, const cuda::WrittenInstruction& call) {
    const std::vector<Term>& operands = call.operands;
    const std::size_t name_at = operands.size() > 1 && operands[0].kind == Term::Kind::kList ? 1 : 0;
    const std::string_view name = operands.at(name_at).name;
    const auto routine = std::ranges::find(module_.routines, name, &cuda::Routine::name);
    if (routine == module_.routines.end()) {
      if (name == "vprintf" || name == "__assertfail" || name == "malloc" || name == "free") return;
      throw InputError("a call cannot be followed");
    }
    const cuda::Body& callee = body_of(*routine);
    const std::size_t results = routine->results.size();
    for (std::size_t i = 0; i < results + routine->parameters.size(); ++i) {
      Flow move{.results = {value_of(&callee.variables[i], callee.variables[i].name)}};
      collect(body, call.scope,
              i < results ? operands[0].items.at(i) : operands.at(name_at + 1).items.at(i - results),
              move.sources);
      if (i < results) std::swap(move.results, move.sources);
      push(std::move(move), false);
    }
  }

  /// Nothing unless the term is a fixed place in a parameter.
  std::optional<Place> place_of(const cuda::Body& body, std::uint32_t scope, const Term& term) const {
    const Variable* const variable = body.find_variable(scope, term.name);
    if (variable != nullptr && variable->space == Space::kParameter) return Place{variable, term.value};
    const auto found = places_.find(term.name);
    if (found == places_.end()) return std::nullopt;
    return Place{found->second.parameter, found->second.offset + term.value};
  }

  /// The fields of a large structure are loaded through a register, which is set once.
  void note_place(const cuda::Body& body, const cuda::WrittenInstruction& instruction, const Mnemonic& op) {
    const std::vector<Term>& operands = instruction.operands;
    const bool adds = op.is({"add"}) && operands.at(2).kind == Term::Kind::kInteger;
    if (!(adds || op.is({"mov"})) || definitions_[operands.at(0).name] != 1) return;
    if (const std::optional<Place> place = place_of(body, instruction.scope, operands.at(1)))
      places_[operands[0].name] = {place->parameter, place->offset + (adds ? operands[2].value : 0)};
  }

  /// An access to a fixed place in a parameter is a move. False for any other.
  bool add_parameter_move(const cuda::Body& body, const cuda::WrittenInstruction& instruction,
                          const Mnemonic& op) {
    if (!op.is({"ld", "st"}) || !op.has("param") || op.types().empty()) return false;
    const bool loads = op.is({"ld"});
    const std::optional<Place> place =
        place_of(body, instruction.scope, instruction.operands.at(loads ? 1 : 0).items.at(0));
    if (!place) return false;
    const Term& data = instruction.operands.at(loads ? 0 : 1);
    const std::optional<Span> argument = argument_of(place->parameter);
    const unsigned bytes = op.types()[0].bytes();
    for (std::size_t i = 0; i < std::max<std::size_t>(data.items.size(), 1); ++i) {
      const std::uint32_t offset = place->offset + i * bytes;
      if (argument && offset < argument->bytes) plain_.push_back({argument->offset + offset, bytes});
      Flow move{.sources = {argument ? word_of(place->parameter, *argument, offset)
                                     : value_of(place->parameter, place->parameter->name)}};
      collect(body, instruction.scope, data.items.empty() ? data : data.items[i], move.results);
      if (!loads) std::swap(move.results, move.sources);
      push(std::move(move), false);
    }
    return true;
  }

  /// An instruction that names no space may use either kind. A copy names that of its destination first.
  static void set_spaces(const Mnemonic& op, Flow& flow) {
    std::vector<std::string_view> spaces;
    std::ranges::copy_if(op.parts(), std::back_inserter(spaces), [](std::string_view part) {
      return part == "shared" || part == "local" || part == "global" || part == "const" || part == "param";
    });
    if (op.is({"ldmatrix", "stmatrix", "mbarrier", "tcgen05"})) spaces = {"shared"};
    const auto is_own = [](std::string_view space) { return space == "shared" || space == "local"; };
    const bool loads = !flow.loaded.empty();
    const bool stores = !flow.stored.empty();
    flow.stores_own = stores && (spaces.empty() || is_own(spaces.front()));
    flow.stores_global = stores && (spaces.empty() || !is_own(spaces.front()));
    flow.loads_own = loads && (spaces.empty() || is_own(spaces.back()));
    flow.loads_global = loads && (spaces.empty() || !is_own(spaces.back()));
    flow.uses_map = op.has("tensor");
  }

  void add(const cuda::Body& body, const cuda::WrittenInstruction& instruction) {
    const Mnemonic op(instruction.opcode);
    Flow flow;
    if (instruction.guard) collect(body, instruction.scope, *instruction.guard, flow.steering);
    if (op.is({"call"})) add_call(body, instruction);
    note_place(body, instruction, op);
    if (add_parameter_move(body, instruction, op)) return;
    const bool is_hint = op.is({"prefetch", "prefetchu", "applypriority", "fence"}) || op.has("prefetch");
    const bool only_steers =
        is_hint || op.is({"brx", "nanosleep"}) || (op.is({"bar", "barrier"}) && !op.has("red"));
    for (std::size_t i = 0; i < instruction.operands.size() && !op.is({"call"}); ++i) {
      const Term& operand = instruction.operands[i];
      const auto into = [&](const Term& term, Flow::Values& values) {
        collect(body, instruction.scope, term, values);
      };
      const bool is_address = operand.kind == Term::Kind::kAddress;
      if (is_address || only_steers || op.is({"cp"})) into(operand, flow.steering);
      if (only_steers) continue;
      if (!is_address) into(operand, i == 0 ? flow.results : flow.sources);
      if (is_address && (i == 0 || op.is({"atom"}))) into(operand.items.at(0), flow.stored);
      if (is_address && i == 1) into(operand.items.at(0), flow.loaded);
    }
    set_spaces(op, flow);
    const bool is_arithmetic = flow.loaded.empty() && flow.stored.empty() && !flow.results.empty();
    // Under a condition, arithmetic only makes its result depend on that.
    if (is_arithmetic) std::ranges::move(std::exchange(flow.steering, {}), std::back_inserter(flow.sources));
    const cuda::Type type = op.types().empty() ? cuda::kU64 : op.types().back();
    const bool is_narrow = type.bytes() * op.vector_length() < sizeof(std::uint64_t);
    flow.gives_pointer =
        !type.is_real() && !op.is({"mul", "shl", "cvt", "setp"}) && (is_arithmetic || !is_narrow);
    const bool replaces =
        !instruction.guard && !flow.results.empty() && instruction.operands[0].selector.empty();
    push(std::move(flow), replaces);
  }

  Taint joined(const Flow::Values& values) const {
    Taint all;
    for (const std::size_t value : values) all.add(taints_[value]);
    return all;
  }

  Taint global_contents(Roots places) const {
    places.reset(kOwnMemory);
    Taint contents{.points = (places & parameters_) << 1, .data = places & ~parameters_};
    contents.points[kIndirect] = contents.data.any();
    return contents;
  }

  /// Whether anything has changed.
  bool pass() {
    const Taint own_before = own_memory_;
    const Roots steering_before = steering_;
    bool has_changed = false;
    for (const Flow& flow : flows_) {
      Taint value = joined(flow.sources);
      const Roots from = joined(flow.loaded).points;
      const Roots to = joined(flow.stored).points;
      if (flow.loads_own && (!flow.loads_global || from[kOwnMemory] || from[kIndirect]))
        value.add(own_memory_);
      if (flow.loads_global) value.add(global_contents(from));
      if (!flow.gives_pointer) value.points.reset(kIndirect);
      if (flow.stores_own && (!flow.stores_global || to[kOwnMemory] || to[kIndirect])) own_memory_.add(value);
      if (flow.stores_global) written_ |= flow.uses_map ? global_contents(to).points : to;
      if (flow.loads_global) followed_ |= from;
      if (!flow.uses_map) loaded_ |= from;
      steering_ |= joined(flow.steering).data;
      // What goes into memory that steers may be loaded from there again.
      if (flow.stores_global && (to & steering_).any()) steering_ |= value.data;
      // A tensor map in memory sets the size of its copies.
      if (flow.uses_map) steering_ |= flow.stores_global ? to : from;
      for (const std::size_t result : flow.results) {
        const Taint before = taints_[result];
        taints_[result].add(value);
        has_changed |= taints_[result] != before;
      }
    }
    followed_ |= written_ | steering_;
    return has_changed || own_memory_ != own_before || steering_ != steering_before;
  }

  const cuda::Module& module_;
  const cuda::Routine& kernel_;
  std::map<std::string_view, const Variable*> globals_;
  std::deque<cuda::Body> bodies_;  ///< the kernel's first
  std::map<const cuda::Routine*, std::size_t> parsed_;
  std::map<std::tuple<const Variable*, std::string_view, std::int64_t>, std::size_t> values_;
  std::deque<Taint> taints_;
  std::map<std::size_t, std::size_t> latest_;  ///< by register: its value since the last label
  // By the names of the registers in the body that is being added.
  std::map<std::string_view, unsigned> definitions_;
  std::map<std::string_view, Place> places_;
  std::vector<Flow> flows_;
  std::vector<Span> plain_;
  std::vector<Reach> reaches_;
  Taint own_memory_;
  Roots parameters_;  ///< the roots of the parameters' own addresses
  Roots followed_;    ///< that global accesses use
  Roots loaded_;      ///< other than as tensor maps
  Roots written_;
  Roots steering_;
};

Footprint guess_footprint(const cuda::Routine& kernel, const std::vector<Reach>& variables) {
  const std::vector<cuda::Declared> declared = cuda::signature_of(std::string(kernel.name)).parameters;
  Footprint footprint;
  footprint.reaches = {{.kind = Reach::Kind::kIndirect, .may_write = true, .steers = true, .is_guess = true}};
  for (std::uint32_t i = 0, offset = 0; i < kernel.parameters.size();
       offset += kernel.parameters[i++].bytes) {
    const bool is_const =
        declared.size() == kernel.parameters.size() && declared[i].type.ends_with(" const*");
    footprint.plain.push_back({offset, static_cast<std::uint32_t>(kernel.parameters[i].bytes)});
    footprint.reaches.push_back({.span = footprint.plain.back(), .may_write = !is_const, .steers = true});
  }
  footprint.reaches.insert(footprint.reaches.end(), variables.begin(), variables.end());
  return footprint;
}

}  // namespace

Footprint footprint_of(const cuda::Routine& kernel, const cuda::Module* ptx,
                       const std::vector<Reach>& variables) {
  if (ptx == nullptr) return guess_footprint(kernel, variables);
  const auto found = std::ranges::find(ptx->routines, kernel.name, &cuda::Routine::name);
  if (found == ptx->routines.end()) return guess_footprint(kernel, variables);
  try {
    Footprint footprint = Analysis(*ptx, *found).solve();
    if (footprint.reaches.empty() || footprint.reaches.front().kind != Reach::Kind::kIndirect)
      return footprint;
    // A pointer in memory may be a variable's initial value, which names another variable.
    for (Reach variable : variables) {
      variable.may_write &= footprint.reaches.front().may_write;
      variable.steers = footprint.reaches.front().steers;
      footprint.reaches.push_back(std::move(variable));
    }
    return footprint;
  } catch (const InputError&) {
    return guess_footprint(kernel, variables);
  } catch (const std::out_of_range&) {  // an instruction has fewer operands than its kind should
    return guess_footprint(kernel, variables);
  }
}

}  // namespace smemsim::capture
