#include "tests/wave/vcd.h"

#include <sstream>
#include <stdexcept>
#include <utility>

namespace smemsim::test {

Vcd::Vcd(const std::string& text) {
  std::istringstream in(text);
  std::map<std::string, std::string> names;
  std::string word;
  std::string scope;
  std::string code;
  while (in >> word && word != "$enddefinitions") {
    if (word == "$scope" && in >> word >> scope) scopes.insert(scope);
    if (word == "$var" && in >> word >> word >> code >> word) names[code] = (scope + '.').append(word);
  }
  for (bool first = true; in >> word;) {
    if (word[0] == '#') {
      const std::uint64_t time = std::stoull(word.substr(1));
      if (!first && time <= end) throw std::runtime_error("time stands still or goes back at " + word);
      end = time;
      if (std::exchange(first, false)) start = time;
    } else if (word[0] == 'b' && in >> code) {
      std::string& value = changes[names.at(code)][end];
      if (value == "z" && word != "bz") edges[names.at(code)].insert(end);
      value = word.substr(1);
    } else if (word[0] != '$') {
      changes[names.at(word.substr(1))][end] = word.substr(0, 1);
    }
  }
}

const std::string& Vcd::bits(const std::string& signal, std::uint64_t time) const {
  const auto& values = changes.at(signal);
  const auto next = values.upper_bound(time);
  if (next == values.begin()) throw std::runtime_error(signal + " has no value yet");
  return std::prev(next)->second;
}

std::optional<std::uint64_t> Vcd::number(const std::string& signal, std::uint64_t time) const {
  const std::string& value = bits(signal, time);
  return value == "z" ? std::nullopt : std::optional(std::stoull(value, nullptr, 2));
}

std::string Vcd::text(const std::string& signal, std::uint64_t time) const {
  std::string value = bits(signal, time);
  if (value == "z") return "";
  value.insert(0, (8 - value.size() % 8) % 8, '0');
  std::string letters;
  for (std::size_t at = 0; at < value.size(); at += 8)
    letters += static_cast<char>(std::stoi(value.substr(at, 8), nullptr, 2));
  return letters;
}

std::uint64_t Vcd::sum(const std::string& signal) const {
  std::uint64_t total = 0;
  for (std::uint64_t time = start; time < end; ++time) total += number(signal, time).value_or(0);
  return total;
}

}  // namespace smemsim::test
