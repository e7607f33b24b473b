#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/isa/command.h"
#include "src/support/error.h"

namespace smemsim {

/// Some lanes of a warp at one place in the program.
struct Threads {
  unsigned warp = 0;
  LaneMask lanes = 0;
  SiteId site = 0;

  unsigned first() const { return warp * kWarpSize + lowest_lane(lanes); }
};

/// A position in `BlockShape::arrays` plus 1, or one of these.
using ArrayId = std::uint8_t;
inline constexpr ArrayId kNoArray = 0;
inline constexpr ArrayId kSeveralArrays = 255;

struct BlockShape {
  std::uint64_t index = 0;
  unsigned threads = 0;
  std::optional<std::uint32_t> bytes{};  ///< none if the block may use all that the chip gives one
  /// As in `KernelInfo::arrays`, if each access has to stay inside one. Else empty.
  std::vector<ByteRange> arrays{};
  bool shows_warp_syncs = false;  ///< only PTX does
};

/// What an access promises to threads that use the same bytes at the same time.
enum class Strength : std::uint8_t {
  kPlain,
  kVolatile,
  kAtomic,
  kFlag,  ///< it polls, sets a flag after a fence, or fetches the first guess of a compare-and-swap
};

struct SharedAccess {
  Threads by{};
  Operation op{};
  const PerLane<Address>* address = nullptr;
  /// Of a store: words that are equal where the stored values are. Null if the input does not show that.
  const LaneValues* data = nullptr;
  bool has_stand_ins = false;  ///< some values are unknown, so they may be equal though their words differ
  const PerLane<ArrayId>* arrays = nullptr;  ///< that each address comes from; null if none is known
  std::uint16_t used_bytes = 0xffff;         ///< bit i: byte i of a load goes anywhere
  Strength strength = Strength::kPlain;
  bool is_warp_wide = false;  ///< the lanes make it together, as they do an ldmatrix
  LaneMask spare_lanes = 0;   ///< that hold an address which a matrix operation does not use
};

/// An atomic or volatile access, in shared or global memory, through which data may be handed over.
struct Signal {
  Threads by{};
  const PerLane<std::uint64_t>* address = nullptr;
  bool reads = false;  ///< and looks at what it has read
  bool writes = false;
  bool updates = false;   ///< it is an atomic
  bool acquires = false;  ///< it needs no fence after it
};

/// An index in a trace leaves its array, so the trace cannot go on.
struct StrayIndex : InputError {
  StrayIndex(const Location& line, const std::string& words)
      : InputError(line, words), where(line), cause(words) {}

  Location where;
  std::string cause;
};

/// Hears what the threads of a block do to shared memory and how they wait for each other, in one order in
/// which they could.
class BlockObserver {
 public:
  virtual ~BlockObserver() = default;

  virtual void begin_block(const BlockShape& shape) = 0;
  /// Returns the lanes whose addresses are illegal, and which must not touch memory.
  virtual LaneMask access(const SharedAccess& access) = 0;
  /// A command, a commit of cp.async or a wait for some, or as kStore the clearing of a range. `phases` are
  /// those that the mbarrier had completed before. An mbarrier is invalidated by a count of 0, and the one at
  /// kAbsent is the cluster's barrier. `array` is the one that a copy's or else the mbarrier's address is
  /// from.
  virtual void command(const Threads& by, OpKind kind, const Command& command, ArrayId array) = 0;
  /// `by` has all lanes that have not ended.
  virtual void arrive(const Threads& by, const InstructionHeader& barrier) = 0;
  /// Lanes of a warp wait at different barrier instructions, which must be `aligned` or are not.
  virtual void split_barrier(const Threads& some, const Threads& others, bool aligned) = 0;
  /// `present` take a `__syncwarp` whose mask is `named`.
  virtual void sync_lanes(unsigned warp, LaneMask present, LaneMask named) = 0;
  virtual void fence(unsigned warp, LaneMask lanes) = 0;
  virtual void signal(const Signal& signal) = 0;
  virtual void store_to_global(const Threads& by) = 0;
  virtual void branch(const Threads& by) = 0;
  virtual void end_warp(unsigned warp) = 0;

  /// `user` uses what `reader` has read at an address that nothing had written.
  virtual void use_unwritten(const Threads& reader, Address address, const Threads& user) = 0;
  /// A wait that no chip would end, or not as it is meant.
  virtual void bad_wait(const Threads& by, const std::string& what) = 0;
  /// A wait was passed over, so from here on accesses may be ordered in ways that do not show.
  virtual void lose_order() = 0;

  // The rest is only for an observer that follows values. A value that is unknown has a stand-in, which
  // depends on how it was computed and not on where it lay in shared memory.
  virtual bool follows_values() const { return false; }
  /// The lanes load these values from shared memory, or store them there.
  virtual void hold(unsigned /*warp*/, LaneMask /*lanes*/, const PerLane<Word>& /*values*/) {}
  /// The lanes hand over results, each made of a value and of where it goes.
  virtual void deliver(unsigned /*warp*/, LaneMask /*lanes*/, const PerLane<Word>& /*results*/) {}
};

}  // namespace smemsim
