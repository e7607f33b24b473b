#include "src/frontend/cuda/machine/emitter.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <utility>

#include "src/frontend/cuda/machine/lines.h"

namespace smemsim::cuda {
namespace {

using enum Opcode;
using FieldKind = Field::Kind;

constexpr Type unsigned_of(unsigned bits) { return {Type::Kind::kUnsigned, static_cast<std::uint8_t>(bits)}; }

bool is_fixed(Operand operand) { return !operand || operand.kind == Operand::Kind::kConstant; }

bool overlap(Operand one, Operand other) {
  const auto registers = [](Operand operand) {
    return std::array{operand.low(), operand.kind == Operand::Kind::kPair ? operand.high() : operand.low()};
  };
  const auto is_variable = [](Operand operand) {
    return operand.is_register() || operand.kind >= Operand::Kind::kPair;
  };
  const auto firsts = registers(one);
  const auto seconds = registers(other);
  return is_variable(one) && is_variable(other) &&
         std::ranges::find_first_of(firsts, seconds) != firsts.end();
}

bool reads(const Statement& statement, Operand operand) {
  return overlap(statement.guard, operand) ||
         std::ranges::any_of(statement.sources, [&](Operand source) { return overlap(source, operand); });
}

}  // namespace

Emitter::Emitter(Environment& environment, const ListedInstruction& instruction)
    : environment_(environment), instruction_(instruction) {
  if (instruction.guard) narrow_guard(predicate_of(*instruction.guard));
}

void Emitter::narrow_guard(Operand predicate) {
  if (predicate != kTrue) guard_ = guard_ ? both(guard_, predicate) : predicate;
}

const Field& Emitter::peek() const {
  static constexpr Field kMissing;
  return left() > 0 ? instruction_.fields[next_] : kMissing;
}

const Field& Emitter::take() {
  const Field& field = peek();
  expect(left() > 0);
  next_ += left() > 0 ? 1 : 0;
  return field;
}

Operand Emitter::result(unsigned bits) {
  const Field& field = take();
  expect(field.is_register() || field.kind == FieldKind::kConvergenceBarrier);
  const Operand low = environment_.named_register(field);
  return bits <= 32 || !low ? low : Operand::pair(low.value, environment_.named_register(field, 1).value);
}

std::vector<Operand> Emitter::registers(unsigned count) {
  const Field& field = take();
  expect(field.is_register());
  std::vector<Operand> found(count);
  for (unsigned i = 0; i < count; ++i) found[i] = environment_.named_register(field, i);
  return found;
}

Operand Emitter::predicate_result() {
  return peek().is_predicate() ? environment_.named_register(take()) : Operand{};
}

Operand Emitter::predicate_of(const Field& field) {
  expect(field.is_predicate());
  const Operand named = environment_.named_register(field);
  const Operand plain = named ? named : kTrue;
  return field.is_inverted ? negation(plain) : plain;
}

Operand Emitter::predicate() { return predicate_of(take()); }

Operand Emitter::constant_bits(const Field& field, unsigned bits) {
  std::uint64_t offset = 0;
  for (const Field& term : field.terms()) {
    expect(term.kind == FieldKind::kInteger || (term.is_register() && term.number == Field::kNoRegister));
    if (term.kind == FieldKind::kInteger) offset += term.number;
  }
  // A negative offset stands for the upper half of the bank.
  return constant_at(field.number, unsigned_of(16).extend(offset), std::max(bits / 8, kWordBytes));
}

Operand Emitter::constant_at(std::uint64_t bank, std::uint64_t offset, unsigned bytes) {
  const Operand low = environment_.constant_word(bank, offset, std::min(bytes, kWordBytes));
  return bytes > kWordBytes ? join(low, environment_.constant_word(bank, offset + kWordBytes)) : low;
}

Operand Emitter::bits_of(const Field& field, unsigned bits) {
  switch (field.kind) {
    case FieldKind::kRegister:
    case FieldKind::kUniformRegister:
    case FieldKind::kConvergenceBarrier: {
      const Operand low = environment_.named_register(field);
      return bits <= 32 || !low ? low : Operand::pair(low.value, environment_.named_register(field, 1).value);
    }
    case FieldKind::kInteger: return Operand::constant(unsigned_of(std::max(bits, 32U)).extend(field.number));
    case FieldKind::kConstant: return constant_bits(field, bits);
    default: break;
  }
  // Halves of an address, as in `32@lo(name)`, which the driver or the linker fills in.
  const bool is_half = field.text.starts_with("32@") && field.text.ends_with(')') && field.text.size() > 6;
  expect(is_half || field.kind == FieldKind::kSymbol);
  const std::string_view symbol = is_half ? field.text.substr(6, field.text.size() - 7) : field.text;
  const auto address = is_half ? environment_.address_of(symbol) : std::nullopt;
  if (!address)
    return environment_.unknown(fmt::format("the address of {}, which is not linked", in_quotes(symbol)));
  return Operand::constant(kU32.extend(*address >> (field.text.starts_with("32@hi") ? 32 : 0)));
}

Operand Emitter::integer(unsigned bits) {
  const Field& field = take();
  expect(field.suffix.empty() && !field.is_absolute);
  const Operand value = bits_of(field, bits);
  if (field.is_inverted) return step({kNot, unsigned_of(bits)}, {value});
  return field.is_negative ? step({kNegate, unsigned_of(bits)}, {value}) : value;
}

/// The text of a NaN does not show its payload, which code uses for the upper half of a double.
Operand Emitter::real_immediate(const Field& field, Type type) {
  if (type.is_pair) expect(take().is_immediate());
  if (type.is_pair || field.kind == FieldKind::kInteger || field.text.ends_with("NAN"))
    return Operand::constant(std::uint64_t{instruction_.immediate} << (type.bits == 64 ? 32 : 0));
  double value = 0;
  expect(std::from_chars(field.text.data(), field.text.data() + field.text.size(), value).ec == std::errc{});
  return step({kConvert, kF64, type},
              {Operand::constant(std::bit_cast<std::uint64_t>(field.is_negative ? -value : value))});
}

Operand Emitter::real(Type type) {
  const Field& field = take();
  if (field.is_immediate()) return real_immediate(field, type);
  const unsigned bits = std::max(32U, 8 * type.bytes());
  Operand value = bits_of(field, bits);
  if (!field.suffix.empty() && field.suffix != ".H1_H0") {
    const bool is_high = field.suffix == ".H1_H1" || field.suffix == ".H1";
    expect(type.bits == 16 && (is_high || field.suffix == ".H0_H0" || field.suffix == ".H0"));
    value = step({kPermute, kU32}, {value, value, Operand::constant(is_high ? 0x3232 : 0x1010)});
  }
  const std::uint64_t signs = type.bits == 16 ? 0x80008000 : std::uint64_t{1} << (type.bits - 1);
  if (field.is_absolute) value = step({kAnd, unsigned_of(bits)}, {value, Operand::constant(~signs)});
  return field.is_negative ? step({kXor, unsigned_of(bits)}, {value, Operand::constant(signs)}) : value;
}

Emitter::Address Emitter::address(unsigned bits) {
  const Field& field = take();
  expect(field.kind == FieldKind::kAddress || field.kind == FieldKind::kConstant);
  Address sum;
  for (const Field& term : field.terms()) {
    if (term.kind == FieldKind::kInteger) {
      sum.offset += static_cast<std::int32_t>(term.number);
      continue;
    }
    Operand value = bits_of(term, term.suffix == ".U32" ? 32 : bits);
    const auto scale = term.suffix.starts_with(".X") ? parse_unsigned(term.suffix.substr(2)) : std::nullopt;
    expect(scale || term.suffix.empty() || term.suffix == ".64" || term.suffix == ".U32");
    if (!value) continue;
    if (term.suffix == ".U32") value = step({kConvert, kU32, kU64}, {value});
    if (scale) {
      sum.base = step({kMultiply, unsigned_of(bits)}, {value, Operand::constant(*scale), sum.base});
    } else {
      sum.base = sum.base ? step({kAdd, unsigned_of(bits)}, {sum.base, value}) : value;
    }
  }
  if (!sum.base) sum.base = Operand::constant(0);
  return sum;
}

Operand Emitter::own_block_as_zero(Operand shared_address) {
  if (volume(program().cluster()) == 1) return shared_address;
  const Operand rank =
      step({kShiftLeft, kU32}, {environment_.cluster_rank(), Operand::constant(kOtherBlockShift)});
  return step({kXor, kU64}, {shared_address, rank});
}

Operand Emitter::step(const Computation& computation, std::vector<Operand> sources) {
  if (std::ranges::all_of(sources, is_fixed)) {
    Inputs inputs{};
    std::ranges::transform(sources, inputs.begin(), &Operand::value);
    return Operand::constant(evaluate(computation, inputs));
  }
  statements_.push_back(make_step(computation, temporary(), std::move(sources), instruction_.origin));
  return statements_.back().results.front();
}

Operand Emitter::negation(Operand predicate) {
  if (predicate.kind == Operand::Kind::kNegated) return predicate.low();
  if (predicate.is_register()) return {Operand::Kind::kNegated, predicate.value};
  return step({kNot, kPredicate}, {predicate});
}

Operand Emitter::both(Operand one, Operand other) {
  return one == kTrue ? other : other == kTrue ? one : step({kAnd, kPredicate}, {one, other});
}

Operand Emitter::join(Operand low, Operand high) {
  if (low.is_register() && high.is_register()) return Operand::pair(low.value, high.value);
  return step({kMultiply, kU64},
              {high, Operand::constant(std::uint64_t{1} << 32), step({kConvert, kU32, kU64}, {low})});
}

Operand Emitter::vote(VoteMode mode, Operand predicate) {
  statements_.push_back({.action = Action::kVote,
                         .mode = static_cast<std::uint8_t>(mode),
                         .is_free = true,
                         .guard = mnemonic().is({"BRA"}) ? Operand{} : guard_,
                         .results = {temporary(), {}},
                         .sources = {predicate, {}},
                         .origin = instruction_.origin});
  return statements_.back().results.front();
}

void Emitter::set(Operand result, const Computation& computation, std::vector<Operand> sources) {
  if (!result) return;
  if (computation.opcode != kMove && std::ranges::all_of(sources, is_fixed))
    return set(result, step(computation, std::move(sources)));
  emit(make_step(computation, result, std::move(sources), {}));
}

void Emitter::emit(Statement statement) {
  statement.guard = guard_;
  statement.origin = instruction_.origin;
  statements_.push_back(std::move(statement));
}

Statement Emitter::opaque(std::vector<Operand> results) {
  std::erase(results, Operand{});
  const std::string words =
      fmt::format("the result of {}, which is not computed", in_quotes(mnemonic().text()));
  return {.action = Action::kOpaque,
          .cause = results.empty() ? kKnown : program().causes.add(words),
          .results = std::move(results)};
}

std::uint32_t Emitter::note(const std::string& text) { return program().note(text); }

void Emitter::postpone_early_writes() {
  const std::size_t count = statements_.size();
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t which = 0; which < statements_[i].results.size(); ++which) {
      const Operand result = statements_[i].results[which];
      if (environment_.is_temporary(result) ||
          std::none_of(statements_.begin() + i + 1, statements_.end(),
                       [&](const Statement& later) { return reads(later, result); }))
        continue;
      const Operand held = temporary();
      statements_[i].results[which] = held;
      Statement copy = make_step({}, result, {held}, instruction_.origin);
      copy.guard = statements_[i].guard;
      // A result that is also the guard must change last.
      statements_.insert(overlap(result, guard_) ? statements_.end() : statements_.begin() + count,
                         std::move(copy));
    }
  }
}

void Emitter::drop_last_copy() {
  if (statements_.size() < 2) return;
  const Statement& copy = statements_.back();
  Statement& before = statements_[statements_.size() - 2];
  if (copy.action != Action::kCompute || copy.computation.opcode != kMove ||
      before.action != Action::kCompute || !environment_.is_temporary(before.results.front()) ||
      copy.sources != before.results || overlap(copy.guard, before.results.front()))
    return;
  before.results = copy.results;
  before.guard = copy.guard;
  statements_.pop_back();
}

void Emitter::spread_uniform_results() {
  const std::optional<Field>& written = instruction_.guard;
  if (!written || written->kind != FieldKind::kLanePredicate || written->number == Field::kNoRegister) return;
  std::vector<Operand> results;
  for (const Statement& statement : statements_) {
    for (const Operand result : statement.results) {
      if (result) results.push_back(result.low());
      if (result.kind == Operand::Kind::kPair) results.push_back(result.high());
    }
  }
  std::erase_if(results, [&](Operand result) { return !environment_.is_uniform(result); });
  const Operand takes_part = std::exchange(guard_, {});
  for (const Operand result : results) {
    const Operand given = step({kSelect}, {result, {}, takes_part});
    const Operand common = temporary();
    emit({.action = Action::kReduce,
          .is_free = true,
          .computation = {kOr, kU32},
          .results = {common, {}},
          .sources = {given, {}}});
    set(result, {kSelect}, {common, result, vote(VoteMode::kAny, takes_part)});
  }
}

std::vector<Statement> Emitter::finish() && {
  drop_last_copy();
  postpone_early_writes();
  if (std::ranges::all_of(statements_, &Statement::is_free)) {
    if (statements_.empty() || statements_.back().action != Action::kCompute) emit(opaque({}));
    statements_.back().is_free = false;
  }
  spread_uniform_results();
  return std::move(statements_);
}

}  // namespace smemsim::cuda
