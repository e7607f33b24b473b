#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace smemsim::test {

/// A VCD file read back. A signal is called `SCOPE.NAME`.
class Vcd {
 public:
  /// Throws unless time only goes forward and every change is of a declared signal.
  explicit Vcd(const std::string& text);

  /// Without leading zeros; `z` if undriven.
  const std::string& bits(const std::string& signal, std::uint64_t time) const;
  std::optional<std::uint64_t> number(const std::string& signal, std::uint64_t time) const;
  std::string text(const std::string& signal, std::uint64_t time) const;
  /// Of the values in each cycle from `start` up to `end`.
  std::uint64_t sum(const std::string& signal) const;

  std::set<std::string> scopes;
  std::map<std::string, std::map<std::uint64_t, std::string>> changes;
  /// The times at which a signal has passed through `z` on its way to a value.
  std::map<std::string, std::set<std::uint64_t>> edges;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

}  // namespace smemsim::test
