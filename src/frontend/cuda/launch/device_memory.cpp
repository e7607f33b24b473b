#include "src/frontend/cuda/launch/device_memory.h"

#include <fmt/format.h>

#include "src/frontend/cuda/source/declarator.h"
#include "src/support/text.h"

namespace smemsim::cuda {

void DeviceMemory::cover(const std::string& symbol, Range range) {
  Pieces& pieces = by_symbol_[symbol];
  const std::uint64_t start = range.address;
  const std::uint64_t end = start + range.bytes;
  for (auto old = pieces.upper_bound(start); old != pieces.end() && old->second.start < end;) {
    if (old->second.start < start) pieces[start] = old->second;
    old->second.start = end;
    old = old->first > end ? pieces.end() : pieces.erase(old);
  }
  pieces[end] = {start, std::make_shared<Source>(Source{std::move(range)})};
}

DeviceView::DeviceView(const DeviceMemory& memory, Program& program, const std::vector<Buffer>& buffers)
    : program_(program), variables_(program.globals.size()) {
  const auto pieces_of = [&](std::string_view symbol) {
    const auto found = memory.by_symbol_.find(symbol);
    return found == memory.by_symbol_.end() ? nullptr : &found->second;
  };
  allocated_ = pieces_of("");
  for (std::size_t i = program.kernel->parameters.size(); i < variables_.size(); ++i) {
    if (!buffers[i].option.empty()) continue;
    const std::string_view symbol = program.globals[i].declared->name;
    variables_[i] = pieces_of(symbol);
    if (variables_[i] == nullptr) variables_[i] = pieces_of(plain_variable_name(symbol));
  }
}

std::optional<Datum> DeviceView::byte_at(std::uint64_t address) {
  if (address - start_ >= end_ - start_ && !enter(address)) return std::nullopt;
  if (buffer_ == nullptr || address - origin_ >= buffer_->size) return Datum{0, cause_};
  return buffer_->byte_at(address - origin_);
}

bool DeviceView::enter(std::uint64_t address) {
  const std::uint64_t index = region::of(address) - region::kFirstVariable;
  const std::uint64_t base = region::start(region::of(address));
  const bool is_in_variable =
      index < variables_.size() && address - base < program_.globals[index].declared->bytes;
  const DeviceMemory::Pieces* const pieces = is_in_variable ? variables_[index] : allocated_;
  if (pieces == nullptr) return false;
  const std::uint64_t shift = is_in_variable ? base : 0;
  const auto piece = pieces->upper_bound(address - shift);
  if (piece == pieces->end() || piece->second.start > address - shift) return false;

  DeviceMemory::Source& source = *piece->second.source;
  const DeviceMemory::Range& range = source.range;
  if (range.read && !source.contents) source.contents = range.read();
  Cause& cause = causes_[&source];
  if (cause == kKnown) {
    const std::string what =
        is_in_variable
            ? "the variable " + in_quotes(plain_variable_name(program_.globals[index].declared->name))
            : "device memory";
    cause = program_.causes.add(
        range.read
            ? what + " past the end of its range's contents"
            : fmt::format(
                  "{} that is unknown ({}); pick this launch with --kernel, and supply it with --buffer",
                  is_in_variable ? "a part of " + what : what, printable(range.unknown)));
  }
  start_ = shift + piece->second.start;
  end_ = shift + piece->first;
  origin_ = shift + range.address;
  buffer_ = source.contents ? &*source.contents : nullptr;
  cause_ = cause;
  return true;
}

}  // namespace smemsim::cuda
