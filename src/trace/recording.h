#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "src/trace/kernel.h"

namespace smemsim {

/// A whole input in compact memory, for replaying it many times. Copies share their contents.
class Recording {
 public:
  /// Reads all that is left of `input`.
  explicit Recording(Input& input);
  /// The same, but gives up once it holds more than `budget_bytes`, and leaves `input` partly read.
  static std::optional<Recording> within(std::size_t budget_bytes, Input& input);

  /// Starts a replay, which is independent of all others and may outlive the recording.
  std::unique_ptr<Input> open() const;
  /// Roughly the memory that it holds.
  std::size_t bytes() const;

 private:
  struct Contents;
  explicit Recording(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}
  static std::shared_ptr<const Contents> read(Input& input, std::size_t budget_bytes);

  std::shared_ptr<const Contents> contents_;
};

}  // namespace smemsim
