#include <fmt/format.h>

#include <bit>
#include <utility>

#include "models/isa/address_match.h"
#include "models/isa/atomic_alu.h"
#include "src/frontend/cuda/execute/tracker.h"
#include "src/support/text.h"

namespace smemsim::cuda {
namespace {

/// One execution of an access: finds each lane's place, moves the data, and records the shared lanes.
class AccessStep {
 public:
  AccessStep(WarpState& warp, const Statement& statement, LaneMask lanes)
      : warp_(warp), statement_(statement), access_(statement.access), op_(access_.op), lanes_(lanes) {}

  void execute() {
    locate();
    if (warp_.tracker() != nullptr) [[unlikely]]
      report(*warp_.tracker());
    if (warp_.steps() != nullptr) [[unlikely]]
      describe_step(*warp_.steps());
    for (std::size_t i = 1; i < statement_.sources.size(); ++i)
      producer_ = std::max(producer_, datum(i - 1).producer);
    if (op_.is_atomic() && warp_.run().retry_loops().is_attempt(statement_)) return attempt();
    if (op_.is_copy()) return copy();
    if (op_.is_atomic() && shared_ != 0 && warp_.run().warps_of_block() > 1 &&
        warp_.run().retry_loops().is_lock(statement_))
      warp_.run().count(Event::kLock);
    if (access_.may_be_shared() && (warp_.is_retrying() || warp_.is_in_store_loop())) {
      warp_.count_folded();
    } else if (shared_ != 0) {
      producer_ = record();
    } else if (!statement_.is_free) {
      warp_.count_other(producer_);
    }
    if (statement_.can_poll()) return move_and_watch();
    move();
  }

 private:
  std::size_t data_count() const { return statement_.sources.size() - 1; }
  /// One of the sources after the address. It is valid until the next call with the same parity.
  const Value& datum(std::size_t i) const {
    return warp_.view(statement_.sources[i + 1], warp_.block().scratch[i % 2]);
  }
  /// Null for a lane whose address is unknown or in another block.
  Memory* memory_of(unsigned lane) const {
    return has_lane(shared_, lane)   ? &warp_.block().shared
           : has_lane(global_, lane) ? &warp_.run().global()
           : has_lane(local_, lane)  ? &warp_.local()
                                     : nullptr;
  }

  void move() {
    if (op_.is_atomic()) return update();
    if (access_.parts.empty()) return move_unknown_data();
    if (op_.is_load()) return load();
    store();
  }

  static std::uint64_t mix(std::uint64_t digest, std::uint64_t value) {
    return (std::rotl(digest, 23) ^ value) * 0x9e3779b97f4a7c15;
  }

  /// A digest of what the lanes' places hold; none if some of it is unknown.
  std::optional<std::uint64_t> contents() const {
    std::uint64_t digest = 0;
    for (const unsigned lane : Lanes(lanes_)) {
      for (unsigned offset = 0; offset < op_.bytes; offset += access_.value_bytes()) {
        const Datum found = read(lane, offset, access_.value_bytes());
        if (found.cause != kKnown) return std::nullopt;
        digest = mix(digest, found.value);
      }
    }
    return digest;
  }

  void move_and_watch() {
    const std::optional<std::uint64_t> before = contents();
    if (!before) return move();
    std::uint64_t question = lanes_;
    for (const unsigned lane : Lanes(lanes_)) question = mix(question, addresses_[lane]);
    for (std::size_t i = 0; i < data_count(); ++i) {
      const Value& operand = datum(i);
      for (const unsigned lane : Lanes(lanes_ & operand.known)) question = mix(question, operand.lanes[lane]);
    }
    move();
    warp_.polls().add({statement_.origin.text.data(), question, *before, shared_ != 0 ? producer_ : 0,
                       op_.is_atomic() && contents() != before});
  }

  void locate() {
    const Value& base = warp_.view(statement_.sources.front(), warp_.block().scratch[0]);
    const LaneMask addressing = lanes_ & op_.address_lanes();
    const LaneMask located = addressing & base.known;
    producer_ = base.producer;
    lost_for_ = base.cause;
    if (located != addressing) lose_track();
    for (unsigned lane = 0; lane < kWarpSize; ++lane) addresses_[lane] = base.lanes[lane] + access_.offset;
    const auto lanes_in = [&](Space space) {
      if (access_.space != Space::kGeneric) return access_.space == space ? located : 0;
      LaneMask lanes = 0;
      for (const unsigned lane : Lanes(located))
        lanes |= space_at(Space::kGeneric, addresses_[lane]) == space ? lane_bit(lane) : 0;
      return lanes;
    };
    shared_ = lanes_in(Space::kShared);
    local_ = lanes_in(Space::kLocal);
    global_ = located & ~shared_ & ~local_;
    for (const unsigned lane : Lanes(local_))
      addresses_[lane] = WarpState::local_address(lane, addresses_[lane]);
    for (unsigned lane = 0; lane < kWarpSize && shared_ != 0; ++lane)
      addresses_[lane] &= (shared_ & kLaneBits[lane]) != 0 ? kU32.mask() : kU64.mask();
    for (const unsigned lane : Lanes(warp_.run().program().maps_addresses ? shared_ : 0)) {
      if (!is_in_other_block(addresses_[lane])) continue;
      reach_other_block(addresses_[lane]);
      shared_ &= ~lane_bit(lane);
    }
    measure_span(shared_ | global_ | local_);
  }

  /// Lanes whose addresses the observer has found illegal touch nothing, and read zeros.
  [[gnu::noinline]] void report(Tracker& tracker) {
    const LaneMask stray = tracker.access(warp_, statement_, {lanes_, shared_, global_, local_, addresses_});
    if (stray == 0) return;
    shared_ &= ~stray;
    lost_for_ = kKnown;
    measure_span(shared_ | global_ | local_);
  }

  void describe_step(StepWriter& steps) const {
    if (op_.is_copy()) {
      const Value& source = datum(0);
      const Value& bytes = datum(1);
      LaneMask reading = lanes_;
      for (const unsigned lane : Lanes(lanes_ & bytes.known))
        reading &= bytes.lanes[lane] == 0 ? ~lane_bit(lane) : kAllLanes;
      steps.touch(source.lanes, reading & source.known, 0, reading & ~source.known, op_.bytes);
    } else if (shared_ == 0 && !statement_.is_free && op_.is_access()) {
      // Lanes that reach another block of the cluster do not go to global memory.
      steps.touch(addresses_, global_, local_, leaves_block_ ? 0 : lanes_ & ~global_ & ~local_, op_.bytes);
    }
  }

  void measure_span(LaneMask lanes) {
    if (lanes == 0) return;
    const std::uint64_t first = addresses_[lowest_lane(lanes)];
    // Distances from one lane's address are signed, which vector instructions can compare.
    std::int64_t below = 0;
    std::int64_t above = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const auto distance =
          static_cast<std::int64_t>((lanes & kLaneBits[lane]) != 0 ? addresses_[lane] - first : 0);
      below = std::min(below, distance);
      above = std::max(above, distance);
    }
    lowest_ = first + below;
    highest_ = first + above;
  }

  /// Most data are unknown. If that is sure for all that the access reaches, gives one of the causes.
  Cause common_cause() const {
    const LaneMask addressing = lanes_ & op_.address_lanes();
    if (addressing == 0 || (shared_ != addressing && global_ != addressing) || lowest_ > highest_)
      return kKnown;
    Memory& memory = *memory_of(lowest_lane(addressing));
    if (!memory.lacks_known_writes(lowest_, highest_ + op_.bytes)) return kKnown;
    // A buffer is known from its start up to some size.
    const std::uint64_t buffer = region::of(lowest_);
    const bool is_in_one_buffer = buffer >= region::kFirstVariable && region::of(highest_) == buffer &&
                                  lowest_ >= region::start(buffer);
    return global_ == 0 || is_in_one_buffer ? memory.read(lowest_, 1).cause : kKnown;
  }

  /// The other blocks run the same code, so they may write to the same array in this one.
  void reach_other_block(Address address) {
    if (std::exchange(leaves_block_, true)) return;
    lost_for_ = kOtherBlock;
    warp_.run().count_in_other_block(address);
    if (!op_.is_load()) forget_in_array(warp_.block(), address % (1U << kOtherBlockShift), kOtherBlock);
  }

  /// Some lane's address is unknown.
  void lose_track() {
    Run& run = warp_.run();
    const bool is_generic = access_.space == Space::kGeneric;
    if (access_.space == Space::kShared)
      run.fail_on_unknown(statement_.origin, "this shared address", lost_for_);
    if (is_generic && run.uncertainty().exposes_shared()) {
      run.fail_on_unknown(statement_.origin, "this address, which may be in shared memory,", lost_for_);
    }
    if (op_.is_load()) return;
    if (access_.space != Space::kGlobal) warp_.local().forget(lost_for_);
    if (access_.space != Space::kLocal) run.global().forget(lost_for_);
  }

  Datum read(unsigned lane, unsigned offset, unsigned bytes) const {
    Memory* const memory = memory_of(lane);
    // Machine code loads a long value as words.
    const bool is_whole = !is_machine_code_ || offset == 0;
    return memory != nullptr ? memory->read(addresses_[lane] + offset, bytes, is_whole) : Datum{0, lost_for_};
  }

  void write(unsigned lane, unsigned offset, unsigned bytes, Datum value) const {
    if (Memory* const memory = memory_of(lane)) memory->write(addresses_[lane] + offset, bytes, value);
  }

  Datum read_part(unsigned lane, const Part& part) const {
    if (!op_.is_matrix()) return read(lane, part.offset, part.bytes);
    Datum pair;
    for (const unsigned half : {0, 1}) {
      const auto [row, offset] = matrix_place(op_, lane, part, half);
      const Datum element = read(row, offset, 2);
      pair = {pair.value | element.value << 16 * half, std::max(pair.cause, element.cause)};
    }
    return pair;
  }

  void move_unknown_data() {
    for (const Operand& result : statement_.results)
      warp_.write_unknown(result, lanes_, statement_.cause, producer_);
    for (const unsigned lane : Lanes(op_.is_load() ? 0 : lanes_))
      write(lane, 0, op_.bytes, {0, statement_.cause});
  }

  static void keep_known_bytes(Value& value, unsigned lane, unsigned known_bytes) {
    for (const unsigned byte : SetBits(~known_bytes & first_lanes(kWordBytes)))
      value.lanes[lane] |= std::uint64_t{0xff} << (32 + 8 * byte);
    value.partly_known |= lane_bit(lane);
  }

  void load() {
    if (const Cause cause = common_cause(); cause != kKnown) {
      for (const Operand& result : statement_.results) warp_.write_unknown(result, lanes_, cause, producer_);
      return;
    }
    const bool is_broadcast =
        lowest_ == highest_ && !op_.is_matrix() && (shared_ == lanes_ || global_ == lanes_);
    for (std::size_t i = 0; i < access_.parts.size(); ++i) {
      if (!statement_.results[i]) continue;
      const Type type{access_.is_signed ? Type::Kind::kSigned : Type::Kind::kUnsigned,
                      static_cast<std::uint8_t>(8 * access_.parts[i].bytes)};
      Value value{.producer = producer_};
      for (const unsigned lane : Lanes(is_broadcast ? lane_bit(lowest_lane(lanes_)) : lanes_)) {
        const Datum found = read_part(lane, access_.parts[i]);
        value.set(lane, {type.extend(found.value), found.cause});
        if (found.cause != kKnown && found.known_bytes != 0 && type.bits == 32 && is_machine_code_)
          keep_known_bytes(value, lane, found.known_bytes);
      }
      if (is_broadcast) {
        value.lanes.fill(std::uint64_t{value.lanes[lowest_lane(lanes_)]});
        value.known = value.known != 0 ? kAllLanes : 0;
        value.partly_known = value.partly_known != 0 ? kAllLanes : 0;
      }
      warp_.write(statement_.results[i], lanes_, value);
    }
  }

  /// Of lanes that store to one address, the lowest wins.
  void store() const {
    for (std::size_t i = 0; i < data_count(); ++i) {
      const Part& part = access_.parts[i];
      const Value& value = datum(i);
      if (global_ == lanes_ && (value.known & lanes_) == 0 && common_cause() != kKnown) continue;
      for (LaneMask left = lanes_; left != 0; left &= ~lane_bit(highest_lane(left))) {
        const unsigned lane = highest_lane(left);
        const Datum stored = value.at(lane);
        if (!op_.is_matrix()) {
          write(lane, part.offset, part.bytes, stored);
          continue;
        }
        for (const unsigned half : {0, 1}) {
          const auto [row, offset] = matrix_place(op_, lane, part, half);
          write(row, offset, 2, {stored.value >> 16 * half, stored.cause});
        }
      }
    }
  }

  std::uint64_t cut(std::uint64_t value) const {
    return Type{Type::Kind::kUnsigned, static_cast<std::uint8_t>(8 * op_.bytes)}.extend(value);
  }

  void update() {
    const Value& operands = datum(0);
    const Value& compared = datum(data_count() - 1);
    Value old{.producer = producer_};
    for (const unsigned lane : Lanes(lanes_)) {
      const Datum found = read(lane, 0, op_.bytes);
      const Datum operand = operands.at(lane);
      const Datum compare = compared.at(lane);
      const Cause cause =
          std::max({op_.atomic == AtomicOp::kExch ? kKnown : found.cause, operand.cause, compare.cause});
      write(lane, 0, op_.bytes,
            {apply_atomic(op_, found.value, cut(operand.value), cut(compare.value)), cause});
      old.set(lane, found);
    }
    for (const Operand& result : statement_.results) warp_.write(result, lanes_, old);
  }

  /// The lanes that take part in an attempt. In a compare-and-store, one lane of each bank does in each 128
  /// bytes of lanes, on every chip whose machine code can be read.
  LaneMask trying_lanes() const {
    if (op_.is_cas()) return lanes_;
    PerLane<Address> place;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      place[lane] = lane * op_.bytes / kLineBytes * kLineBytes + addresses_[lane] % kLineBytes;
    LaneMask trying = 0;
    for_each_group(1, place, lanes_, [&](LaneMask rivals) { trying |= lane_bit(lowest_lane(rivals)); });
    return trying;
  }

  /// One turn of a retry loop. Where the values are unknown, the first lane at each address succeeds.
  void attempt() {
    if (warp_.loop() != nullptr && warp_.loop()->is_repeated_by(&statement_, lanes_)) {
      warp_.count_folded();
    } else {
      Instruction access = shared_ != 0 ? addressed() : Instruction{};
      producer_ =
          warp_.begin_loop(statement_, lanes_, shared_ != 0 ? array_of(access) : nullptr, access, awaited());
    }
    const Value& wanted = datum(0);
    const Value& expected = datum(1);
    Value result{.known = op_.is_cas() ? 0 : lanes_, .producer = producer_};
    LaneMask succeeded = 0;
    for (const unsigned lane : Lanes(trying_lanes())) {
      const Datum found = read(lane, 0, op_.bytes);
      const Cause doubt = std::max(found.cause, expected.at(lane).cause);
      const auto is_rival = [&](unsigned other) { return addresses_[other] == addresses_[lane]; };
      const bool succeeds = doubt == kKnown ? found.value == cut(expected.lanes[lane])
                                            : (succeeded & lanes_where(is_rival)) == 0;
      result.set(lane, op_.is_cas() ? found : Datum{succeeds ? 1U : 0U});
      if (!succeeds) continue;
      const Datum stored{cut(wanted.lanes[lane]), std::max(doubt, wanted.at(lane).cause)};
      write(lane, 0, op_.bytes, stored);
      warp_.loop()->succeed(lane, found, stored);
      succeeded |= lane_bit(lane);
    }
    for (const Operand& target : statement_.results) warp_.write(target, lanes_, result);
  }

  /// Moves one lane's bytes, of which those past `size` are zeros. Returns false if some are unknown.
  bool copy_lane(unsigned lane, Datum source, Datum size, LaneValues& data) const {
    bool is_known = true;
    for (unsigned offset = 0; offset < op_.bytes; offset += kWordBytes) {
      const unsigned bytes =
          std::min<std::uint64_t>(size.value - std::min<std::uint64_t>(size.value, offset), kWordBytes);
      const Cause doubt = std::max(size.cause, bytes == 0 ? kKnown : source.cause);
      const Datum word = doubt != kKnown || bytes == 0
                             ? Datum{0, doubt}
                             : warp_.run().global().read(source.value + offset, bytes);
      is_known &= word.cause == kKnown;
      data[offset / kWordBytes][lane] = word.value;
      // One unknown word makes the rest unknown too, which is quicker.
      write(lane, offset, is_known ? kWordBytes : op_.bytes - offset, word);
      if (!is_known) break;
    }
    return is_known;
  }

  /// The sources of a cp.async after its shared address are its global address, and how many bytes it reads.
  void copy() {
    if (shared_ == 0) return warp_.count_other(producer_);
    Instruction access = addressed();
    const Value& source = datum(0);
    const Value& size = datum(1);
    access.has_data = true;
    access.has_source = (shared_ & ~source.known) == 0;
    if (!access.has_source) warp_.run().count(Event::kUnknownSource);
    for (const unsigned lane : Lanes(shared_)) {
      const Datum bytes{kU32.extend(size.lanes[lane]), size.at(lane).cause};
      access.has_data &= copy_lane(lane, source.at(lane), bytes, access.data);
      access.source()[lane] =
          (source.lanes[lane] & -op_.bytes) | (bytes.cause == kKnown && bytes.value == 0 ? kZeroFill : 0);
    }
    warp_.record(statement_, array_of(access), access, awaited());
  }

  void check_bounds() const {
    const Run& run = warp_.run();
    const Program& program = run.program();
    const std::optional<std::uint32_t> bytes = run.shared_bytes();
    std::uint64_t highest = highest_;
    if ((global_ | local_) != 0) {
      highest = 0;
      for (const unsigned lane : Lanes(shared_)) highest = std::max(highest, addresses_[lane]);
    }
    const auto is_outside = [&](std::uint64_t address) { return address + op_.bytes > run.shared_limit(); };
    for (const unsigned lane : Lanes(is_outside(highest) ? shared_ : 0)) {
      if (!is_outside(addresses_[lane])) continue;
      const std::uint32_t reserved = program.is_machine_code() ? program.reserved_bytes : 0;
      run.fail(statement_.origin,
               fmt::format("thread {} accesses shared address {}, but the block has {}; do --block, --arg "
                           "and --dynamic-shared match the kernel? If so, 'smemsim check' names the element",
                           warp_.index() * kWarpSize + lane,
                           static_cast<std::int32_t>(addresses_[lane] - reserved),
                           bytes ? counted(*bytes - reserved, "byte") : "nothing there"));
    }
    warp_.block().shared_end = std::max<std::uint32_t>(warp_.block().shared_end, highest + op_.bytes);
  }

  static void put(LaneValues& values, unsigned lane, const Part& part, std::uint64_t value) {
    if (part.bytes == kWordBytes && part.offset % kWordBytes == 0) {
      values[part.offset / kWordBytes][lane] = value;
      return;
    }
    for (unsigned byte = part.offset; byte < part.offset + part.bytes; ++byte, value >>= 8) {
      values[byte / kWordBytes][lane] |= (value & 0xff) << 8 * (byte % kWordBytes);
    }
  }

  void add_data(Instruction& instruction) const {
    const LaneMask giving = op_.is_matrix() ? lanes_ : shared_;
    instruction.has_data = op_.is_atomic() || (op_.is_store() && !access_.parts.empty());
    for (std::size_t i = 0; i < data_count(); ++i) instruction.has_data &= (giving & ~datum(i).known) == 0;
    const unsigned leader = lowest_lane(shared_);
    if (access_.aggregation == Aggregation::kAlways ||
        (access_.aggregation == Aggregation::kInFullWarps && shared_ == kAllLanes)) {
      instruction.active = lane_bit(leader);
    }
    for (std::size_t i = 0; i < data_count() && instruction.has_data; ++i) {
      LaneValues& values = op_.is_cas() && i == 1 ? instruction.compare : instruction.data;
      const Part part = op_.is_atomic() ? Part{0, op_.bytes} : access_.parts[i];
      LaneBits given = datum(i).lanes;
      for (const unsigned lane : Lanes(shared_ & ~instruction.active))
        given[leader] = apply_atomic(op_, cut(given[leader]), cut(given[lane]), 0);
      for (const unsigned lane : Lanes(giving)) put(values, lane, part, given[lane]);
    }
  }

  /// The access of the shared lanes, without its data.
  Instruction addressed() const {
    if (op_.bytes > kMaxLaneWords * kWordBytes)
      warp_.run().fail(statement_.origin, "a shared access can have at most 16 bytes");
    check_bounds();
    Instruction instruction;
    instruction.active = shared_;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      instruction.address[lane] = (shared_ & kLaneBits[lane]) != 0 ? addresses_[lane] : 0;
    return instruction;
  }

  const SharedVariable* array_of(const Instruction& instruction) const {
    const unsigned wanted = op_.is_matrix() || access_.parts.empty() ? 0 : access_.parts.front().offset;
    return warp_.run().program().array_at(instruction.address[lowest_lane(shared_)] + wanted);
  }

  /// The latest access that its operands or its guard come from.
  std::uint32_t awaited() const {
    return std::max(producer_, warp_.view(statement_.guard, warp_.block().scratch[2]).producer);
  }

  std::uint32_t record() const {
    if (warp_.tracker() != nullptr && op_.bytes <= kChunkBytes) [[unlikely]] {
      check_bounds();
      if (!statement_.can_poll()) warp_.polls().add_other();
      return warp_.record(statement_, op_, awaited());
    }
    Instruction instruction = addressed();
    add_data(instruction);
    return warp_.record(statement_, array_of(instruction), instruction, awaited());
  }

  WarpState& warp_;
  const Statement& statement_;
  const Access& access_;
  const Operation& op_;
  LaneMask lanes_;
  bool is_machine_code_ = warp_.run().program().is_machine_code();
  // The lanes whose addresses are known, by where they lead.
  LaneMask shared_ = 0;
  LaneMask global_ = 0;
  LaneMask local_ = 0;
  LaneBits addresses_;  ///< each in its own memory
  std::uint64_t lowest_ = 0;
  std::uint64_t highest_ = 0;
  Cause lost_for_ = kKnown;
  bool leaves_block_ = false;
  std::uint32_t producer_ = 0;
};

}  // namespace

void access_memory(WarpState& warp, const Statement& statement, LaneMask lanes) {
  AccessStep(warp, statement, lanes).execute();
}

}  // namespace smemsim::cuda
