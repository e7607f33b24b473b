#pragma once

#include <cstdint>

#include "models/isa/command.h"

namespace smemsim::advise {

/// Some memory that a command names. No index in the kernel's code says how its bytes are arranged.
struct EngineOperand {
  enum class Kind : std::uint8_t {
    kMbarrier,
    kRun,       ///< of a plain bulk copy
    kUnplaced,  ///< the input does not say where it is, so it covers all
    kBox,       ///< of a tensor copy
    kMatrix,    ///< of a wgmma
  };

  Kind kind = Kind::kRun;
  Address begin = 0;
  Address end = 0;        ///< `begin` as long as its size is not known
  std::size_t place = 0;  ///< an index into Profile::places
  Word row = 0;           ///< the inner side of a box, in bytes; 0 if its tensor map is not known
  Word swizzle = 0;
  smemsim::Tile tile{};
  unsigned across = 0;  ///< the core matrices of `tile`
  unsigned along_k = 0;

  bool has_swizzle_mode() const { return kind == Kind::kBox || kind == Kind::kMatrix; }
  /// A move by a multiple of this keeps it working. A swizzle repeats after eight lines.
  unsigned alignment() const {
    return kind == Kind::kMbarrier ? kMbarrierBytes
                                   : kSwizzleLineBytes * (kind == Kind::kRun ? 1 : kMatrixRows);
  }

  /// A or B of a wgmma.
  static EngineOperand matrix(const Command& wgmma, bool is_a) {
    const smemsim::Tile& tile = is_a ? wgmma.a : wgmma.b;
    return {.kind = Kind::kMatrix,
            .swizzle = tile.swizzle,
            .tile = tile,
            .across = (is_a ? kWgmmaRows : wgmma.columns) / kMatrixRows,
            .along_k = is_a ? Command::kCoresAlongK : wgmma.b_cores_along_k()};
  }
};

}  // namespace smemsim::advise
