#include "src/advise/report/snippet_wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "src/advise/code.h"
#include "src/advise/consumers.h"
#include "src/frontend/common/code_words.h"
#include "src/support/text.h"

namespace smemsim::advise {
namespace {

constexpr std::size_t kMostPlacesShown = 48;

/// Such as `8 halves`, or bytes if the array's elements are not known or do not divide them.
std::string amount_of(const SharedArray& array, std::uint64_t bytes) {
  const std::string& type = array.element_type;
  if (array.element_bytes == 0 || bytes % array.element_bytes != 0) return counted(bytes, "byte");
  const std::uint64_t elements = bytes / array.element_bytes;
  if (type.empty()) return counted(elements, "element");
  if (type == "half") return counted(elements, type, "halves");
  const bool is_word = std::ranges::any_of(std::array{"float", "double", "int", "char", "short", "long"},
                                           [&](const char* word) { return type.ends_with(word); });
  return counted(elements, type, type + (is_word ? "s" : " elements"));
}

/// A use of a buffer may have another type than the one that is declared.
std::string length_of(const Region& region, std::uint64_t bytes) {
  const std::string amount = amount_of(region.array, bytes);
  return region.use == 0 || amount == counted(bytes, "byte")
             ? amount
             : fmt::format("{} ({})", amount, counted(bytes, "byte"));
}

/// A recording's sites are labelled with their PCs.
std::string place_text(const Site& site) {
  if (site.label.starts_with("0x")) return "PC " + site.label;
  const bool is_inlined = !site.stack.empty() && site.stack.back() != site.where;
  return to_string(site.where) + (is_inlined ? " from " + to_string(site.stack.back()) : "");
}

std::string mode_name(Word swizzle) {
  return swizzle == 0 ? "no swizzle" : fmt::format("the {}-byte swizzle", swizzle);
}

std::string padding_action(const Region& region, const AddressMap& map) {
  const std::string name = name_of(region);
  const std::string change = length_of(region, std::abs(map.padding.bytes));
  if (changes_declared_row(region, map)) {
    return map.unpads() ? fmt::format("Shorten each row of {} by {}, which no access touched", name, change)
                        : fmt::format("Pad each row of {} by {}", name, change);
  }
  const std::string row = length_of(region, map.padding.row_bytes);
  if (region.consumer() == Consumer::kWmma)
    return fmt::format("Change the pitch of {} from {} to {}", name, row,
                       length_of(region, map.padding.new_row_bytes()));
  return map.unpads()
             ? fmt::format("Drop the last {} of every {} from {}, which no access touched", change, row, name)
             : fmt::format("Pad {} with {} after every {}", name, change, row);
}

std::string action_for(const Region& region, const AddressMap& map) {
  const std::string name = name_of(region);
  if (const ModeChange* const change = region.mode_of(map)) {
    return fmt::format(
        "Switch {} from {} to {}, and start it at a multiple of {}. The warps' accesses must follow.", name,
        mode_name(change->old_swizzle), mode_name(change->swizzle), counted(alignment_for(*change), "byte"));
  }
  if (map.pads()) return padding_action(region, map) + (map.xors.empty() ? "." : ", then XOR its offsets.");
  return map.xors.as_swizzle() ? "Swizzle " + name + '.' : "XOR the offsets of " + name + '.';
}

/// Empty unless a lane's access takes several elements, which the compiler may have joined.
std::string warning_on_vectors(const Region& region, unsigned element_bytes) {
  unsigned widest = 0;
  for (const Pattern* pattern : region.patterns) {
    if (!pattern->op.is_matrix() && !pattern->op.is_copy())
      widest = std::max<unsigned>(widest, pattern->op.bytes);
  }
  if (widest <= std::max(element_bytes, kWordBytes)) return {};
  return fmt::format(
      " Some accesses take {} at once. Where the source takes them one by one, map only the first and count "
      "on from there, or the compiler no longer joins them.",
      amount_of(region.array, widest));
}

Step step_for(const Region& region, const AddressMap& map) {
  const Code code = code_for(region, map);
  Step step{action_for(region, map)};
  const auto add = [&](const std::string& what, const std::string& text) {
    if (!text.empty()) step.code.emplace_back(what, text);
  };
  add("declaration", code.declaration);
  if (region.consumer() == Consumer::kWmma) {
    step.action += fmt::format(
        " Give wmma the new pitch as its ldm, and keep its pointers aligned to {} bytes.", kWmmaPointerBytes);
    return step;
  }
  if (!code.declaration.empty() && changes_declaration(region, map)) return step;

  const std::string units = code.on_elements ? "elements" : "bytes";
  const SharedArray& array = region.array;
  std::string start = fmt::format("address {}", map.origin);
  if (array.bytes != 0 && map.origin == array.offset) {
    start = "the start of " + array.name;
  } else if (code.on_elements) {
    start = fmt::format("element {} of {}", (map.origin - array.offset) / code.unit_bytes, array.name);
  }
  step.action += fmt::format(" In the code, i counts {} from {}.", units, start);
  step.action += warning_on_vectors(region, array.element_bytes);
  add("subscripts", code.subscripts);
  add("new index", code.index);
  add("CuTe, on " + units, code.cute);
  return step;
}

Step step_for_tensor_map(const Region& region, const ModeChange& change) {
  const std::string row = amount_of(region.array, change.row);
  Step step{fmt::format(
      "Change the tensor map, and so every copy through it. Its box has an inner side of {}.", row)};
  if (change.rows != 0) {
    step.action = fmt::format(
        "Change the tensor map, and so every copy through it. Its box gets an inner side of {}, and {}. "
        "So {} copies, whose boxes lie one after another, take the place of each {} of {}. The new index "
        "takes an element to its box, and swizzles it there.",
        row, counted(change.rows, "row"), change.old_row / change.row, counted(change.rows, "row"),
        amount_of(region.array, change.old_row));
  } else if (change.map.pads()) {
    step.action += fmt::format(" The copy pads each row to {}.", amount_of(region.array, change.swizzle));
  }
  if (change.is_assumed) {
    step.action += fmt::format(
        " The map is not known, so it was assumed to have {} and an inner side of {} now; --tensor-map "
        "describes it.",
        mode_name(change.old_swizzle), amount_of(region.array, change.old_row));
  }
  step.code.emplace_back("tensor map", change.swizzle == 0
                                           ? "CU_TENSOR_MAP_SWIZZLE_NONE"
                                           : fmt::format("CU_TENSOR_MAP_SWIZZLE_{}B", change.swizzle));
  return step;
}

void add_descriptor_steps(const Region& region, const ModeChange& change, const Profile& profile,
                          std::vector<Step>& steps) {
  if (change.old_row != 0) steps.push_back(step_for_tensor_map(region, change));
  std::set<std::pair<Word, Word>> seen;
  for (const EngineOperand& part : region.engine_parts) {
    if (part.kind != EngineOperand::Kind::kMatrix) continue;
    const smemsim::Tile tile = matrix_under(change, part);
    if (!seen.emplace(tile.leading, tile.stride).second) continue;
    std::uint64_t mode = 0;
    while (smemsim::Tile::from_descriptor(mode << 62U, false).swizzle != tile.swizzle) ++mode;
    steps.push_back(
        {fmt::format(
             "Change the descriptors of wgmma, as at {}. Each starts where its first element now lies.",
             place_text(profile.places[part.place])),
         {{"wgmma descriptor",
           fmt::format("swizzle mode {} ({}), leading offset {} bytes, stride offset {} bytes", mode,
                       tile.swizzle == 0 ? "none" : fmt::format("{}B", tile.swizzle), tile.leading,
                       tile.stride)}}});
  }
}

/// Lines of one file share its name, and a run of them is a range.
std::string list_of_places(const Region& region, const Profile& profile) {
  std::map<std::string, std::set<std::uint64_t>> lines;
  std::set<std::string> others;
  for (const std::size_t place : region.places()) {
    const Site& site = profile.places[place];
    const std::string text = place_text(site);
    if (text == to_string(site.where) && site.where.line != 0) {
      lines[site.where.file].insert(site.where.line);
    } else {
      others.insert(text);
    }
  }
  std::vector<std::string> items;
  for (const auto& [file, numbers] : lines) {
    std::string prefix = file + ':';
    for (const std::uint64_t line : numbers) {
      if (!numbers.contains(line - 1)) {
        items.push_back(std::exchange(prefix, "") + std::to_string(line));
      } else if (!numbers.contains(line + 1)) {
        items.back() += fmt::format("-{}", line);
      }
    }
  }
  items.insert(items.end(), others.begin(), others.end());
  const bool is_cut = items.size() > kMostPlacesShown;
  if (is_cut) items.resize(kMostPlacesShown);
  return fmt::format("{}{}", fmt::join(items, ", "), is_cut ? " and more, which --format json lists" : "");
}

Step step_for_places(const Region& region, const Profile& profile) {
  const Location& declared_at = region.array.declared_at;
  Step step{fmt::format("It is {}accessed at {}.",
                        declared_at.line == 0 ? "" : "declared at " + to_string(declared_at) + " and ",
                        list_of_places(region, profile))};
  if (!profile.has_all_places) step.action += " The input has too many places for all to be listed.";
  // Without the source's lines or the PTX, wmma looks like any other access.
  const bool may_be_wmma =
      profile.kernel.code.kind == KernelCode::Kind::kRecorded ||
      (profile.kernel.code.kind == KernelCode::Kind::kMachine && profile.kernel.arrays.empty());
  const auto is_matrix = [](const Pattern* pattern) { return pattern->op.kind == OpKind::kLoadMatrix; };
  if (may_be_wmma && region.consumer() == Consumer::kWarps &&
      std::ranges::any_of(region.patterns, is_matrix)) {
    step.action += fmt::format(
        " The input does not show whether its ldmatrix comes from wmma, which takes only a pitch that is a "
        "multiple of {} bytes.",
        kWmmaPitchBytes);
  }
  return step;
}

/// What grows beyond its declaration, and what has to move. The compiler places whole static arrays by
/// itself.
void add_room_steps(const Layout& layout, std::vector<Step>& steps) {
  std::vector<std::string> moves;
  const PlacedRegion* first = nullptr;  // of the present array
  for (const PlacedRegion& placed : layout.regions()) {
    const Region& region = *placed.region;
    const SharedArray& array = region.array;
    if (first == nullptr || array.name.empty() || first->region->array.offset != array.offset) {
      first = &placed;
      const bool has_declaration =
          !placed.map.is_identity() && !code_for(region, placed.map).declaration.empty();
      const std::int64_t growth = array.bytes == 0
                                      ? placed.growth()
                                      : layout.extra_bytes_below(array.offset + array.bytes) - placed.shift;
      if (growth > 0 && !region.is_dynamic && !has_declaration)
        steps.push_back({fmt::format("Lengthen {} by {}.", array.bytes == 0 ? name_of(region) : array.name,
                                     amount_of(array, growth))});
    }
    const std::int32_t by = placed.shift - (array.name.empty() ? 0 : first->shift);
    if (by != 0)
      moves.push_back(fmt::format("{} {} by {}", name_of(region), by > 0 ? "up" : "down",
                                  amount_of(array, std::abs(by))));
  }
  if (!moves.empty()) steps.push_back({fmt::format("Move {}.", fmt::join(moves, ", "))});
}

void add_launch_steps(const Layout& layout, const Profile& profile, std::vector<Step>& steps) {
  const std::int64_t before = profile.shared_bytes - profile.reserved_bytes;
  const bool needs_opt_in = layout.extra_bytes() > 0 && before + layout.extra_bytes() > kMostStaticBytes;
  const auto first = std::ranges::find_if(
      layout.regions(), [](const PlacedRegion& placed) { return placed.region->is_dynamic; });
  if (first == layout.regions().end()) {
    if (needs_opt_in && before <= kMostStaticBytes && profile.kernel.arrays.empty())
      steps.push_back(
          {"That passes 48 KB, so the memory must be dynamic, and the host must opt in with "
           "cudaFuncAttributeMaxDynamicSharedMemorySize."});
    return;
  }
  const std::int64_t more = layout.extra_bytes() - first->shift;
  if (more > 0) {
    steps.push_back({fmt::format("Keep {} extern, and launch with {} of dynamic shared memory.",
                                 first->region->array.name, counted(more, "more byte"))});
  }
  if (!needs_opt_in || (before > kMostStaticBytes && more <= 0)) return;
  steps.push_back(
      {before > kMostStaticBytes ? "Raise the host's opt-in to match."
                                 : "That passes 48 KB, so the host must opt in.",
       {{"CUDA", fmt::format("cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, {});",
                             profile.shared_bytes - first->region->begin + more)}}});
}

}  // namespace

std::vector<Step> snippet_steps(const Layout& layout, const Profile& profile) {
  std::vector<Step> steps;
  for (const PlacedRegion& placed : layout.regions()) {
    if (placed.map.is_identity()) continue;
    const Region& region = *placed.region;
    steps.push_back(step_for(region, placed.map));
    steps.push_back(step_for_places(region, profile));
    if (const ModeChange* const change = region.mode_of(placed.map))
      add_descriptor_steps(region, *change, profile, steps);
  }
  add_room_steps(layout, steps);
  add_launch_steps(layout, profile, steps);
  return steps;
}

std::vector<std::string> places_of(const Region& region, const Profile& profile) {
  std::vector<std::string> texts;
  std::set<std::string> seen;
  for (const std::size_t place : region.places()) {
    if (const auto [text, is_new] = seen.insert(place_text(profile.places[place])); is_new)
      texts.push_back(*text);
  }
  return texts;
}

std::string limit_on(const Region& region) {
  const std::string name = name_of(region);
  switch (region.consumer()) {
    case Consumer::kWarps: break;
    case Consumer::kWmma:
      return fmt::format("wmma accesses {}, so it can take only a pitch that is a multiple of {}.", name,
                         length_of(region, kWmmaPitchBytes));
    case Consumer::kDescriptor:
      return fmt::format(
          "A tensor copy or wgmma uses {}, so it can take only their swizzle modes. Another order of the "
          "warps' accesses may do better.",
          name);
    case Consumer::kFixed:
      return fmt::format("The layout of {} stays, since a bulk copy or an mbarrier uses it as it is.", name);
    case Consumer::kUnseen:
      return fmt::format("The layout of {} stays, since traffic that is not modelled may touch it.", name);
  }
  return {};
}

}  // namespace smemsim::advise
