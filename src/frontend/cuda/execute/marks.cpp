#include "src/frontend/cuda/execute/marks.h"

#include <algorithm>

#include "src/frontend/cuda/execute/doubts.h"

namespace smemsim::cuda {
namespace {

using enum Opcode;

constexpr std::uint64_t kAllBits = ~std::uint64_t{0};
/// An `and` with a smaller constant takes an offset out of an address.
constexpr std::uint64_t kLeastAddressMask = 1 << 16;

const Marks kUnmarked{};

bool commutes(Opcode opcode) {
  return opcode == kAdd || opcode == kMultiply || opcode == kFusedMultiply || opcode == kMin ||
         opcode == kMax || opcode == kAnd || opcode == kOr || opcode == kXor;
}

/// An address keeps its array while offsets are added or bits are changed. The distance between two arrays
/// belongs to both, and so does whatever is computed from it.
ArrayId array_of_result(const Statement& statement, ArrayId a, ArrayId b, ArrayId c) {
  const auto either = [](ArrayId x, ArrayId y) {
    return x == kNoArray ? y : y == kNoArray ? x : kSeveralArrays;
  };
  const auto is_offset_mask = [](Operand operand) {
    return operand.kind == Operand::Kind::kConstant && operand.value < kLeastAddressMask;
  };
  switch (statement.computation.opcode) {
    case kMove:
    case kConvert: return a;
    case kAnd: return std::ranges::any_of(statement.sources, is_offset_mask) ? kNoArray : either(a, b);
    case kAdd:
    case kOr:
    case kXor: return either(a, b);
    case kSubtract: return b == kNoArray ? a : a == b && a != kSeveralArrays ? kNoArray : kSeveralArrays;
    case kMultiply: return (a | b) == kNoArray ? c : kSeveralArrays;
    case kCompare:
    case kRemainder: return kNoArray;
    default: return (a | b | c) == kNoArray ? kNoArray : kSeveralArrays;
  }
}

/// The operands of one lane.
struct Bits {
  Inputs values{};
  Inputs garbage{};
  std::array<bool, 4> is_known{};
};

/// Of a function of single bits: those that garbage can change, whatever the unknown inputs are.
std::uint64_t garbage_of_logic(const Computation& how, const Bits& in) {
  std::uint64_t changing = 0;
  for (const std::uint64_t unknown : {std::uint64_t{0}, kAllBits}) {
    Inputs bits = in.values;
    for (unsigned i = 0; i < bits.size(); ++i) bits[i] = in.is_known[i] ? bits[i] : unknown;
    changing |= doubts_of_logic(how, bits, in.garbage);
  }
  return changing;
}

std::uint64_t garbage_of_arithmetic(const Computation& how, const Bits& in) {
  const std::uint64_t mask = how.type.mask();
  const auto is_zero = [&](unsigned i) {
    return in.is_known[i] && ((in.values[i] | in.garbage[i]) & mask) == 0;
  };
  if (how.opcode == kMultiply && !how.type.is_real() && (is_zero(0) || is_zero(1))) return in.garbage[2];
  const auto all_if = [](std::uint64_t bits, std::uint64_t all) { return bits != 0 ? all : 0; };
  if (how.opcode == kConvert && how.result.is_pair) {
    const std::uint64_t half = how.result.mask();
    return all_if(in.garbage[0] & mask, half << how.result.bits) | all_if(in.garbage[1] & mask, half);
  }
  const std::uint64_t any = in.garbage[0] | in.garbage[1] | in.garbage[2] | in.garbage[3];
  if (!how.type.is_pair) return all_if(any & mask, kAllBits);
  return all_if(any & mask, mask) | all_if(any >> how.type.bits & mask, mask << how.type.bits);
}

std::uint64_t garbage_of(const Computation& how, const Bits& in) {
  // These move the bits of their first few inputs, as the others say.
  const auto moved = [&](unsigned count) {
    Inputs bits = in.garbage;
    for (unsigned i = count; i < bits.size(); ++i) {
      if (bits[i] != 0 || !in.is_known[i]) return kAllBits;
      bits[i] = in.values[i];
    }
    return evaluate(how, bits);
  };
  switch (how.opcode) {
    case kMove: return in.garbage[0];
    case kSelect: return in.is_known[2] || in.garbage[2] != 0 ? moved(2) : in.garbage[0] & in.garbage[1];
    case kShiftLeft:
    case kShiftRight:
    case kExtract:
    case kExtendFrom: return moved(1);
    case kPermute:
    case kInsert:
    case kFunnelLeft:
    case kFunnelRight: return moved(2);
    case kAnd:
    case kOr:
    case kXor:
    case kNot:
    case kLookUp: return garbage_of_logic(how, in);
    case kConvert:
      if (!how.type.is_real() && !how.result.is_real() && !how.saturates) return moved(1);
      [[fallthrough]];
    default: return garbage_of_arithmetic(how, in);
  }
}

std::uint64_t bits_of_bytes(unsigned bytes) {
  std::uint64_t bits = 0;
  for (const unsigned byte : SetBits(bytes)) bits |= std::uint64_t{0xff} << 8 * byte;
  return bits;
}

unsigned bytes_of_bits(std::uint64_t bits) {
  unsigned bytes = 0;
  for (unsigned byte = 0; bits != 0; ++byte, bits >>= 8U) bytes |= (bits & 0xff) != 0 ? 1U << byte : 0;
  return bytes;
}

}  // namespace

void Marks::set_garbage(unsigned lane, const Garbage& found) {
  dirty &= ~lane_bit(lane);
  if (found.bits == 0) return;
  if (garbage.use_count() != 1)
    garbage = std::make_shared<PerLane<Garbage>>(garbage ? *garbage : PerLane<Garbage>{});
  (*garbage)[lane] = found;
  dirty |= lane_bit(lane);
}

void Marks::assign(LaneMask lanes, const Marks& other) {
  if (lanes == kAllLanes) {
    *this = other;
    return;
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    tags[lane] = (lanes & kLaneBits[lane]) != 0 ? other.tags[lane] : tags[lane];
  for (const unsigned lane : Lanes(has_arrays || other.has_arrays ? lanes : 0))
    set_array(lane, other.arrays[lane]);
  for (const unsigned lane : Lanes(lanes & (dirty | other.dirty))) set_garbage(lane, other.garbage_at(lane));
}

// All running functions get theirs at once, so references stay valid within a statement.
Marks& MarkedRegisters::add_registers(std::size_t position) {
  registers_.resize(size_ = warp_.register_count());
  return registers_[position];
}

const Marks& MarkedRegisters::peek(Operand operand, Marks& scratch) {
  switch (operand.kind) {
    case Operand::Kind::kRegister:
    case Operand::Kind::kNegated: return at(operand.value);
    case Operand::Kind::kPair: {
      scratch = at(operand.low().value);
      const Marks& high = at(operand.high().value);
      for (unsigned lane = 0; lane < kWarpSize; ++lane) scratch.tags[lane] += high.tags[lane] * 3;
      for (const unsigned lane : Lanes(scratch.dirty | high.dirty)) {
        const Garbage lower = scratch.garbage_at(lane);
        const Garbage upper = high.garbage_at(lane);
        scratch.set_garbage(
            lane, {upper.bits << 32U | kU32.extend(lower.bits), (lower.bits != 0 ? lower : upper).read});
      }
      return scratch;
    }
    case Operand::Kind::kSharedSymbol: {
      const Program& program = warp_.run().program();
      const SharedVariable* const array = program.array_at(operand.value);
      const std::size_t id = array == nullptr ? kSeveralArrays : array - program.shared.data() + 1;
      scratch = {.has_arrays = true};
      scratch.arrays.fill(std::min<std::size_t>(id, kSeveralArrays));
      return scratch;
    }
    default: return kUnmarked;
  }
}

const Marks& MarkedRegisters::read(Operand operand, Marks& scratch) {
  const Marks& marks = peek(operand, scratch);
  const Value& value = warp_.view(operand, warp_.block().scratch.back());
  if (value.known == 0 || !operand) return marks;
  if (&marks != &scratch) scratch = marks;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    scratch.tags[lane] =
        (value.known & kLaneBits[lane]) != 0 ? tag_of_bits(value.lanes[lane]) : scratch.tags[lane];
  return scratch;
}

void MarkedRegisters::write(Operand result, LaneMask lanes, const Marks& marks) {
  if (!result) return;
  at(result.low().value).assign(lanes, marks);
  if (result.kind != Operand::Kind::kPair) return;
  Marks high = marks;
  for (Tag& tag : high.tags) tag = mix(tag, 1);
  for (const unsigned lane : Lanes(marks.dirty))
    high.set_garbage(lane, {marks.garbage_at(lane).bits >> 32U, marks.garbage_at(lane).read});
  at(result.high().value).assign(lanes, high);
}

void MarkedRegisters::compute(const Statement& statement, LaneMask lanes) {
  const std::size_t count = std::min(statement.sources.size(), scratch_.size());
  const auto is_known = [&](Operand operand) {
    if (operand.kind == Operand::Kind::kConstant) return true;
    return (lanes & ~warp_.view(operand, warp_.block().scratch.back()).known) == 0;
  };
  const bool needs_tags = !std::ranges::all_of(statement.sources, is_known);
  Inputs in{&kUnmarked, &kUnmarked, &kUnmarked, &kUnmarked};
  LaneMask dirty = 0;
  bool has_arrays = false;
  for (std::size_t i = 0; i < count; ++i) {
    in[i] = needs_tags ? &read(statement.sources[i], scratch_[i]) : &peek(statement.sources[i], scratch_[i]);
    dirty |= in[i]->dirty & lanes;
    has_arrays |= in[i]->has_arrays;
  }
  const Operand target = statement.results.front();
  if (dirty == 0 && !has_arrays && target.is_register() && (!needs_tags || lanes == kAllLanes)) {
    if (Marks& old = at(target.value); old.dirty == 0 && !old.has_arrays) {
      if (needs_tags) old.tags = tags_of(statement, in);
      return;
    }
  }

  Marks result;
  if (needs_tags) result.tags = tags_of(statement, in);
  if (has_arrays && statement.computation.opcode == kSelect) {
    const LaneMask first = warp_.view(statement.sources[2], warp_.block().scratch.back()).holds();
    for (const unsigned lane : Lanes(lanes))
      result.set_array(lane, in[has_lane(first, lane) ? 0 : 1]->arrays[lane]);
  } else if (has_arrays) {
    const auto array_in = [&](unsigned lane) {
      return array_of_result(statement, in[0]->arrays[lane], in[1]->arrays[lane], in[2]->arrays[lane]);
    };
    const auto is_uniform = [](const Marks* marks) {
      return std::equal(marks->arrays.begin() + 1, marks->arrays.end(), marks->arrays.begin());
    };
    result.set_array(0, array_in(0));
    result.arrays.fill(ArrayId{result.arrays[0]});
    for (const unsigned lane : Lanes(std::ranges::all_of(in, is_uniform) ? 0 : lanes))
      result.set_array(lane, array_in(lane));
  }
  if (dirty != 0) add_garbage(statement, in, dirty, result);
  write(target, lanes, result);
}

Tags MarkedRegisters::tags_of(const Statement& statement, const Inputs& in) const {
  const Computation& how = statement.computation;
  if (how.opcode == kMove) return in[0]->tags;
  Tags tags;
  const Tag function = static_cast<Tag>(how.opcode) << 8U | how.outcomes;
  const Tag second_weight = commutes(how.opcode) ? 1 : 0x27d4eb2f;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    tags[lane] = mix(in[0]->tags[lane] + in[1]->tags[lane] * second_weight,
                     in[2]->tags[lane] + (in[3]->tags[lane] << 7U) + function);
  }
  if (how.opcode != kSelect) return tags;
  const Value& choice = warp_.view(statement.sources[2], warp_.block().scratch.back());
  for (const unsigned lane : Lanes(choice.known)) tags[lane] = in[~choice.lanes[lane] & 1]->tags[lane];
  return tags;
}

void MarkedRegisters::add_garbage(const Statement& statement, const Inputs& in, LaneMask lanes,
                                  Marks& result) {
  std::array<const Value*, 4> values{&kZero, &kZero, &kZero, &kZero};
  for (std::size_t i = 0; i < std::min(statement.sources.size(), in.size()); ++i)
    values[i] = &warp_.view(statement.sources[i], warp_.block().scratch[i]);
  for (const unsigned lane : Lanes(lanes)) {
    Bits bits;
    UnwrittenRead first;
    for (std::size_t i = in.size(); i-- > 0;) {
      const Garbage garbage = in[i]->garbage_at(lane);
      bits.values[i] = values[i]->lanes[lane];
      bits.is_known[i] = has_lane(values[i]->known, lane);
      bits.garbage[i] = garbage.bits;
      if (garbage.bits != 0) first = garbage.read;
    }
    result.set_garbage(lane, {garbage_of(statement.computation, bits), first});
  }
}

void MarkedRegisters::derive(const Statement& statement, LaneMask lanes, Tag salt) {
  Marks result;
  for (unsigned lane = 0; lane < kWarpSize && salt != 0; ++lane) result.tags[lane] = mix(salt, lane);
  bool is_dirty = false;
  for (const Operand source : statement.sources) {
    const Marks& input = read(source, scratch_[0]);
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      result.tags[lane] = mix(result.tags[lane], input.tags[lane]);
    is_dirty |= (input.dirty & lanes) != 0;
  }
  if (is_dirty && statement.origin.text.find("mma.sync.aligned.m16n8") != std::string_view::npos)
    return add_product_garbage(statement, lanes, result);
  for (const Operand source : is_dirty ? statement.sources : std::vector<Operand>{}) {
    const Marks& input = peek(source, scratch_[0]);
    const LaneMask dirty = input.dirty & lanes;
    // Where the lanes work together, each result may come from any of them.
    for (const unsigned lane : Lanes(statement.ordering.is_aligned && dirty != 0 ? lanes : dirty))
      result.set_garbage(
          lane, {kAllBits, input.garbage_at(has_lane(dirty, lane) ? lane : lowest_lane(dirty)).read});
  }
  for (const Operand target : statement.results) {
    write(target, lanes, result);
    for (Tag& tag : result.tags) ++tag;
  }
}

// Garbage in a row of A or a column of B spoils only that row or column of the product. Each four lanes hold
// one of them: A's registers alternate between rows 0-7 and 8-15, and a lane's results are two neighbouring
// columns of a row in each half (PTX ISA, "Matrix Fragments for mma.m16n8k16").
void MarkedRegisters::add_product_garbage(const Statement& mma, LaneMask lanes, const Marks& clean) {
  const std::size_t results = mma.results.size();
  const std::size_t factors = mma.sources.size() - std::min(results, mma.sources.size());
  std::array<Garbage, 2 * kMatrixRows> rows{};
  std::array<Garbage, kMatrixRows> columns{};
  for (std::size_t i = 0; i < factors; ++i) {
    const Marks& input = peek(mma.sources[i], scratch_[0]);
    for (const unsigned lane : Lanes(input.dirty))
      (i < factors * 2 / 3 ? rows[i % 2 * kMatrixRows + lane / 4] : columns[lane / 4]) =
          input.garbage_at(lane);
  }
  for (std::size_t i = 0; i < results; ++i) {
    Marks result = clean;
    const Marks& sum =
        factors + i < mma.sources.size() ? peek(mma.sources[factors + i], scratch_[0]) : kUnmarked;
    for (const unsigned lane : Lanes(lanes)) {
      result.tags[lane] += i;
      for (const Garbage& garbage :
           {rows[2 * i / results * kMatrixRows + lane / 4], columns[lane % 4 * 2 + (results > 2 ? i % 2 : 0)],
            sum.garbage_at(lane)}) {
        if (garbage.bits != 0) result.set_garbage(lane, {kAllBits, garbage.read});
      }
    }
    write(mma.results[i], lanes, result);
  }
}

void MarkedRegisters::blur(Operand result, LaneMask lanes, const Tags& condition) {
  const Marks& old = read(result, scratch_[0]);
  Marks blurred;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) blurred.tags[lane] = mix(old.tags[lane], condition[lane]);
  write(result, lanes, blurred);
}

void MarkedMemory::grow(std::uint64_t end) {
  const std::size_t old = states_.size();
  const std::size_t words = std::max<std::size_t>(aligned(end, kAllocationStep) / kWordBytes, old + old / 2);
  states_.resize(words);
  tags_.resize(words);
  arrays_.resize(words);
  for (std::size_t word = old; word < words; ++word) {
    states_[word] = word >= garbage_from_ / kWordBytes && word < garbage_to_ / kWordBytes ? 0xff : 0;
    tags_[word] = mix(word, 0);
  }
}

LaneMask MarkedMemory::read_tags(const LaneBits& addresses, unsigned offset, LaneMask lanes,
                                 Tags& tags) const {
  unsigned special = 0;
  for (const unsigned lane : Lanes(lanes)) {
    const std::size_t word = (addresses[lane] + offset) / kWordBytes;
    tags[lane] = tags_[word];
    special |= states_[word] | arrays_[word];
  }
  return special != 0 ? lanes : 0;
}

MarkedMemory::Piece MarkedMemory::read_slowly(Address address, unsigned bytes) const {
  const std::size_t word = address / kWordBytes;
  Piece piece{static_cast<Tag>(tags_[word] >> 8 * (address % kWordBytes) & bits_of_bytes(first_lanes(bytes))),
              arrays_[word]};
  unsigned garbage = states_[word] & 0xfU;
  if (bytes > kWordBytes) garbage |= (states_[word + 1] & 0xfU) << kWordBytes;
  garbage = garbage >> address % kWordBytes & first_lanes(bytes);
  if (garbage == 0) return piece;
  const std::size_t first = (address + lowest_lane(garbage)) / kWordBytes;
  piece.garbage = {bits_of_bytes(garbage), first < reads_.size() ? reads_[first] : UnwrittenRead{}};
  return piece;
}

void MarkedMemory::write_slowly(Address address, unsigned bytes, const Piece& piece) {
  unsigned written = first_lanes(bytes) << address % kWordBytes;
  unsigned garbage = bytes_of_bits(piece.garbage.bits) << address % kWordBytes & written;
  for (std::size_t word = address / kWordBytes; written != 0;
       ++word, written >>= kWordBytes, garbage >>= kWordBytes) {
    const unsigned own = written & 0xfU;
    states_[word] = (states_[word] & ~(own | own << kBlankShift)) | (garbage & own);
    const bool is_first = word == address / kWordBytes;
    const Tag tag = is_first ? piece.tag << 8 * (address % kWordBytes) : mix(piece.tag, 1);
    tags_[word] ^= (tags_[word] ^ tag) & bits_of_bytes(own);
    arrays_[word] = is_first && bytes >= kWordBytes ? piece.array : kNoArray;
    if ((garbage & own) == 0) continue;
    if (reads_.size() <= word) reads_.resize(states_.size());
    reads_[word] = piece.garbage.read;
  }
}

void MarkedMemory::overwrite(ByteRange range, Tag salt) {
  if (range.to == kAbsent) {
    garbage_to_ = std::min<std::uint64_t>(garbage_to_, range.from);
  } else {
    reach(range.to);
  }
  const std::size_t end = std::min<std::size_t>(states_.size(), aligned(range.to, kWordBytes) / kWordBytes);
  const std::size_t first = std::min<std::size_t>(range.from / kWordBytes, end);
  std::fill(states_.data() + first, states_.data() + end, 0);
  std::fill(arrays_.data() + first, arrays_.data() + end, kNoArray);
  for (std::size_t word = first; word < end; ++word) tags_[word] = mix(word - first, salt);
}

std::optional<Address> MarkedMemory::first_blank(ByteRange range) const {
  for (std::size_t word = range.from / kWordBytes; word < range.to / kWordBytes; ++word) {
    if (states_[word] >> kBlankShift != 0)
      return word * kWordBytes + lowest_lane(states_[word] >> kBlankShift);
  }
  return std::nullopt;
}

void MarkedMemory::fill_blanks(Address address, unsigned bytes, Memory& memory) {
  for (const Address end = address + bytes; address < end; ++address) {
    const unsigned blank = 1U << (kBlankShift + address % kWordBytes);
    if ((states_[address / kWordBytes] & blank) == 0) continue;
    states_[address / kWordBytes] &= ~blank;
    tags_[address / kWordBytes] &= ~bits_of_bytes(blank >> kBlankShift);
    memory.write(address, 1, {});
  }
}

}  // namespace smemsim::cuda
