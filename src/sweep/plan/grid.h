#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "src/sweep/plan/value_list.h"

namespace smemsim::sweep {

/// A point's number in grid order, from 0.
using Point = std::uint64_t;

/// In the order in which a grid has them.
enum class AxisKind : std::uint8_t { kInput, kArch, kDesign, kSetting, kDefinition };

struct Axis {
  AxisKind kind = AxisKind::kInput;
  std::string name;  ///< its column in the results
  ValueList values;

  /// Files, chips and designs have names, which are text even if they look like numbers or ranges.
  bool has_names() const { return kind < AxisKind::kSetting; }
  bool varies() const { return values.size() > 1; }
  bool operator==(const Axis&) const = default;
};

/// The product of an axis of inputs, one of architectures, perhaps one of designs, and those of config keys
/// and of parameters. In grid order the last axis changes fastest.
class Grid {
 public:
  static constexpr std::size_t kInputAxis = 0;
  static constexpr std::size_t kArchAxis = 1;

  /// Refuses more than `kMostPoints` points.
  explicit Grid(std::vector<Axis> axes);

  const std::vector<Axis>& axes() const { return axes_; }
  std::uint64_t size() const { return size_; }
  /// The combinations of architecture, design and config keys.
  std::uint64_t chips() const { return chips_; }

  std::uint64_t position(Point point, std::size_t axis) const;
  std::string value(Point point, std::size_t axis) const;

  /// Work goes in another order than rows: all chips for one variant of an input, then the next variant.
  /// A worker then needs only one parsed input at a time, and never comes back to it.
  Point point_in_turn(std::uint64_t turn) const;

 private:
  std::vector<Axis> axes_;
  std::vector<std::uint64_t> strides_;
  std::uint64_t size_ = 1;
  std::uint64_t chips_ = 1;
  std::uint64_t variants_ = 1;
};

/// Every `count`th turn of a grid, so that all shards get a like mix of long and short points.
struct Shard {
  std::uint64_t number = 1;  ///< from 1
  std::uint64_t count = 1;

  /// Reads `I/N`.
  static Shard parse(const std::string& text, const Location& where);
  std::string text() const;
  std::uint64_t first_turn() const { return number - 1; }
  std::uint64_t points_in(const Grid& grid) const { return (grid.size() + count - number) / count; }
  bool operator==(const Shard&) const = default;
};

}  // namespace smemsim::sweep
