#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "src/frontend/common/block_observer.h"
#include "src/frontend/cuda/execute/warp_state.h"

// What an observed run knows about values besides their bits. Marks travel with the values through registers
// and memory.
namespace smemsim::cuda {

/// Stands in for a value. Unknown values that are computed alike from the same data have the same tag.
using Tag = std::uint32_t;
using Tags = PerLane<Tag>;

constexpr Tag mix(Tag first, Tag second) {
  const Tag sum = first * 0x9e3779b1 + second;
  return (sum ^ sum >> 15U) * 0x85ebca6b;
}
constexpr Tag tag_of_bits(std::uint64_t bits) { return bits + (bits >> 32U) * 0xc2b2ae35; }

/// A load of shared memory that nothing had written.
struct UnwrittenRead {
  static constexpr SiteId kNone = std::numeric_limits<SiteId>::max();

  SiteId site = kNone;
  Address address = 0;
  unsigned thread = 0;
};

/// The bits of a value that come from such a load.
struct Garbage {
  std::uint64_t bits = 0;
  UnwrittenRead read{};
};

/// Of a register.
struct Marks {
  alignas(32) Tags tags{};    ///< count in the lanes whose values are unknown
  PerLane<ArrayId> arrays{};  ///< that an address comes from
  bool has_arrays = false;    ///< if not, `arrays` is all kNoArray
  LaneMask dirty = 0;         ///< the lanes that hold garbage
  std::shared_ptr<PerLane<Garbage>> garbage{};

  Garbage garbage_at(unsigned lane) const { return has_lane(dirty, lane) ? (*garbage)[lane] : Garbage{}; }
  void set_garbage(unsigned lane, const Garbage& found);
  void set_array(unsigned lane, ArrayId array) {
    arrays[lane] = array;
    has_arrays |= array != kNoArray;
  }
  void assign(LaneMask lanes, const Marks& other);
};

/// The marks of one warp's registers.
class MarkedRegisters {
 public:
  explicit MarkedRegisters(const WarpState& warp) : warp_(warp) {}

  /// The tags are those of the bits where the value is known. `scratch` is used unless the register will do.
  const Marks& read(Operand operand, Marks& scratch);
  Marks read(Operand operand) {
    Marks scratch;
    return read(operand, scratch);
  }
  /// Quicker, for a caller that needs no tags.
  const Marks& peek(Operand operand, Marks& scratch);
  void write(Operand result, LaneMask lanes, const Marks& marks);

  // Call these before the statement changes its results.
  void compute(const Statement& statement, LaneMask lanes);
  /// For results that are not computed. If they do not follow from the sources, `salt` is not 0.
  void derive(const Statement& statement, LaneMask lanes, Tag salt);
  /// The register may have changed, depending on the unknown `condition`.
  void blur(Operand result, LaneMask lanes, const Tags& condition);

 private:
  using Inputs = std::array<const Marks*, 4>;

  Marks& at(std::uint64_t id) {
    const std::size_t position = warp_.first_register() + id;
    return position < size_ ? registers_[position] : add_registers(position);
  }
  Marks& add_registers(std::size_t position);
  Tags tags_of(const Statement& statement, const Inputs& in) const;
  void add_garbage(const Statement& statement, const Inputs& in, LaneMask lanes, Marks& result);
  void add_product_garbage(const Statement& mma, LaneMask lanes, const Marks& clean);

  const WarpState& warp_;
  std::vector<Marks> registers_;
  std::size_t size_ = 0;  ///< of `registers_`, which is slow to work out
  std::array<Marks, 4> scratch_{};
};

/// The marks of a block's shared memory, or of a thread's local memory. Pieces are aligned and at most 8
/// bytes. A piece of less than a word keeps as many bytes of its tag, whatever lies beside it.
class MarkedMemory {
 public:
  /// Bytes that nothing has written are garbage from this address on.
  explicit MarkedMemory(Address garbage_from = kAbsent) : garbage_from_(garbage_from) {}

  struct Piece {
    Tag tag = 0;
    ArrayId array = kNoArray;
    Garbage garbage{};  ///< its read has no site if the bytes were never written
  };

  /// Makes room for all addresses below `end`.
  void reach(std::uint64_t end) {
    if (end > states_.size() * kWordBytes) grow(end);
  }
  Piece read(Address address, unsigned bytes) const {
    const std::size_t word = address / kWordBytes;
    if (bytes == kWordBytes && states_[word] == 0) return {tags_[word], arrays_[word]};
    return read_slowly(address, bytes);
  }
  /// Reads the word at `offset` from each lane's address. Returns `lanes` if some have other marks too, and
  /// else 0.
  LaneMask read_tags(const LaneBits& addresses, unsigned offset, LaneMask lanes, Tags& tags) const;
  void write(Address address, unsigned bytes, const Piece& piece) {
    const std::size_t word = address / kWordBytes;
    if (bytes != kWordBytes || piece.garbage.bits != 0) return write_slowly(address, bytes, piece);
    tags_[word] = piece.tag;
    arrays_[word] = piece.array;
    states_[word] = 0;
  }
  /// Something that is not followed writes the range. If it ends at kAbsent, it has no end.
  void overwrite(ByteRange range, Tag salt);
  /// The first byte of the range that nothing has written.
  std::optional<Address> first_blank(ByteRange range) const;
  /// Gives such bytes the value 0 in `memory`, so that the run can go on. They stay garbage.
  void fill_blanks(Address address, unsigned bytes, Memory& memory);

 private:
  /// The low four bits of a word's state mark its bytes that are garbage, and the high four those never
  /// touched.
  static constexpr unsigned kBlankShift = 4;

  void grow(std::uint64_t end);
  Piece read_slowly(Address address, unsigned bytes) const;
  void write_slowly(Address address, unsigned bytes, const Piece& piece);

  Address garbage_from_;
  Address garbage_to_ = kAbsent;
  std::vector<std::uint8_t> states_;
  std::vector<Tag> tags_;
  std::vector<ArrayId> arrays_;
  std::vector<UnwrittenRead> reads_;  ///< of garbage that was copied here; only as long as needed
};

}  // namespace smemsim::cuda
