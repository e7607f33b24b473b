#include "src/frontend/cuda/execute/tensor_maps.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "models/isa/command.h"
#include "src/frontend/cuda/source/declarator.h"
#include "src/support/error.h"
#include "src/support/text.h"

namespace smemsim::cuda {
namespace {

constexpr unsigned kMostDimensions = 5;
constexpr unsigned kLongestBoxSide = 256;
constexpr std::size_t kMostPlacesNamed = 8;
constexpr std::string_view kEveryMap = "all";

/// Empty if a tensor map can have this box.
std::string fault_in_box(std::uint64_t row, std::uint64_t bytes, std::uint64_t swizzle) {
  if (bytes > kMostMbarrierCount) return "the box is larger than any shared memory";
  return fault_in(OpKind::kBulkStore,
                  {.bytes = static_cast<Word>(bytes),
                   .row = static_cast<Word>(row),
                   .swizzle = static_cast<Word>(std::min<std::uint64_t>(swizzle, kAbsent))});
}

TensorBox read_box(const std::string& place, const std::string& text) {
  const auto fail = [&](const std::string& cause) {
    return InputError({"--tensor-map " + printable(place)}, cause);
  };
  const std::vector<std::string> fields = split(lower_case(text), ':');
  if (fields.size() < 2 || fields.size() > 3)
    throw fail("it needs BOX:TYPE[:SWIZZLE], such as 64x128:f16:128, not " + in_quotes(text));
  const std::string name(trim(fields[1]));
  const std::optional<Type> type = parse_type(name == "e4m3" || name == "e5m2" ? "b8" : name);
  if (!type || type->bits % 8 != 0) throw fail(in_quotes(name) + " is no type such as u8, f16, bf16 or f32");
  const std::optional<std::uint64_t> swizzle = fields.size() == 3 ? parse_unsigned(trim(fields[2])) : 0;
  if (!swizzle) throw fail("the swizzle must be 0, 32, 64 or 128, not " + in_quotes(fields[2]));

  const std::vector<std::string> sides = split(fields[0], 'x');
  std::uint64_t row = 0;
  std::uint64_t bytes = type->bytes();
  for (const std::string& side : sides) {
    const std::uint64_t length = parse_unsigned(trim(side)).value_or(0);
    if (length == 0 || length > kLongestBoxSide || sides.size() > kMostDimensions)
      throw fail("a box has up to 5 sides of 1 to 256 elements, the innermost first, not " +
                 in_quotes(fields[0]));
    bytes *= length;
    if (row == 0) row = bytes;
  }
  if (const std::string fault = fault_in_box(row, bytes, *swizzle); !fault.empty()) throw fail(fault);
  return {static_cast<Word>(row), static_cast<Word>(bytes), static_cast<Word>(*swizzle)};
}

/// The layout is not documented. It was found in what cuTensorMapEncodeTiled writes, and the types are those
/// of PTX's `tensormap.replace`. Bytes that do not look like a plain tiled map are not taken for one.
std::optional<TensorBox> decode_map(std::uint64_t address, unsigned dimensions, Memory& global) {
  constexpr std::array<unsigned, 13> kElementBytes{1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4};
  constexpr unsigned kFormatAt = 8;
  constexpr unsigned kElementStridesAt = 52;
  constexpr unsigned kSidesAt = 55;
  bool is_known = true;
  const auto byte = [&](unsigned offset) {
    const Datum datum = global.read(address + offset, 1);
    is_known &= datum.cause == kKnown;
    return static_cast<unsigned>(datum.value);
  };
  const unsigned format = byte(kFormatAt) | byte(kFormatAt + 1) << 8U;
  const unsigned type = format >> 7U & 15;
  const unsigned interleave = format >> 11U & 3;
  const unsigned swizzle_mode = format >> 13U & 3;
  if (!is_known || (format & 127) != (dimensions - 1) << 4U || type >= kElementBytes.size() ||
      interleave != 0 || (byte(kElementStridesAt) | byte(kElementStridesAt + 1)) != 0)
    return std::nullopt;
  const Word row = kElementBytes[type] * (byte(kSidesAt) + 1);
  std::uint64_t bytes = row;
  for (unsigned side = 1; side < dimensions; ++side) bytes *= byte(kSidesAt + side) + 1;
  const Word swizzle = swizzle_mode == 0 ? 0 : kChunkBytes << swizzle_mode;
  if (!is_known || !fault_in_box(row, bytes, swizzle).empty()) return std::nullopt;
  return TensorBox{row, static_cast<Word>(bytes), swizzle};
}

}  // namespace

TensorMaps::TensorMaps(const Program& program, const std::map<std::string, std::string>& described)
    : program_(program) {
  for (const auto& [place, text] : described) described_[place] = read_box(place, text);
}

std::string TensorMaps::place_of(std::uint64_t address) const {
  const std::vector<GlobalVariable>& globals = program_.globals;
  std::uint64_t index = region::of(address) - region::kFirstVariable;
  std::uint64_t offset = address - region::start(region::of(address));
  if (region::of(address) == region::kConstantBanks) {
    const auto holder = std::ranges::find_if(globals, [&](const GlobalVariable& variable) {
      return variable.bank_offset && offset - *variable.bank_offset < variable.declared->bytes;
    });
    if (holder == globals.end()) return {};
    index = holder - globals.begin();
    offset -= holder->bank_offset.value_or(0);
  }
  // The buffers that the parameters point to have the regions after those of the variables.
  const std::size_t parameters = program_.kernel->parameters.size();
  if (index >= globals.size() + parameters) return {};
  if (index >= globals.size()) index -= globals.size();
  const std::string name =
      index < parameters ? std::to_string(index) : plain_variable_name(globals[index].declared->name);
  return offset == 0 ? name : fmt::format("{}+{}", name, offset);
}

std::optional<TensorBox> TensorMaps::find(std::uint64_t address, unsigned dimensions, Memory& global) {
  if (!described_.empty()) {
    const std::string place = place_of(address);
    for (const std::string& name : {place, place + "+0", std::string(kEveryMap)}) {
      const auto found = described_.find(name);
      if (found == described_.end()) continue;
      used_.insert(name);
      return found->second;
    }
  }
  if (const std::optional<TensorBox> box = decode_map(address, dimensions, global)) decoded_[address] = *box;
  const auto decoded = decoded_.find(address);
  return decoded == decoded_.end() ? std::nullopt : std::optional(decoded->second);
}

Word TensorMaps::likely_bytes(std::uint64_t address) const {
  const auto found = likely_bytes_.find(address);
  return found == likely_bytes_.end() ? 0 : found->second;
}

void TensorMaps::count_unknown(std::uint64_t address, Word bytes) {
  likely_bytes_[address] = bytes;
  Unknown& unknown = bytes != 0 ? guessed_ : left_out_;
  ++unknown.copies;
  if (unknown.places.size() == kMostPlacesNamed) return;
  const std::string place = place_of(address);
  unknown.places.insert(place.empty() ? std::string(kEveryMap) : place);
}

void TensorMaps::add_notes(std::vector<Note>& notes, bool is_observed) const {
  const auto remedy = [](const Unknown& unknown) {
    return fmt::format("describe the {} at {} as in --tensor-map {}=64x128:f16:128",
                       unknown.places.size() == 1 ? "map" : "maps", fmt::join(unknown.places, ", "),
                       *unknown.places.begin());
  };
  if (is_observed && guessed_.copies + left_out_.copies != 0) {
    Unknown all = guessed_;
    all.places.insert(left_out_.places.begin(), left_out_.places.end());
    notes.push_back(
        {"of tensor copies through a map that is not known, only the first 16 bytes were checked; " +
             remedy(all),
         guessed_.copies + left_out_.copies, true});
  }
  if (!is_observed && guessed_.copies != 0) {
    notes.push_back(
        {"tensor copies through a map that is not known count the bytes that their mbarrier expects, "
         "in rows of 128 bytes; " +
             remedy(guessed_),
         guessed_.copies});
  }
  if (!is_observed && left_out_.copies != 0) {
    notes.push_back(
        {"tensor copies were left out of the bulk wavefronts, since neither a map nor an mbarrier "
         "tells their size; " +
             remedy(left_out_),
         left_out_.copies, true});
    notes.back().is_placed = true;  // its command names the tile
  }
  for (const auto& [place, box] : described_) {
    if (!used_.contains(place)) notes.push_back({"no copy used the map of --tensor-map " + printable(place)});
  }
}

}  // namespace smemsim::cuda
