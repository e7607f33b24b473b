#include "src/advise/report/bank_picture.h"

#include <map>

#include "src/advise/scorer.h"

namespace smemsim::advise {
namespace {

constexpr unsigned kFewestRows = 8;
constexpr unsigned kMostRows = 40;

/// The lanes of the phase with most conflicts.
LaneMask worst_phase(const Parameters& chip, const Access& access) {
  Instruction instruction;
  access.copy_to(instruction);
  AccessCounter counter(chip);
  const Sequence& sequence = counter.sequence(instruction);
  std::map<unsigned, unsigned> wavefronts;
  for (const Wavefront& wavefront : sequence.wavefronts) ++wavefronts[wavefront.phase];
  const auto worst = std::ranges::max_element(wavefronts, {}, [](const auto& entry) { return entry.second; });
  return sequence.plan.phase(worst->first).lanes & access.lanes;
}

BankPicture picture_of(const Parameters& chip, const BankMap& old_banks, const PlacedRegion& placed,
                       const Access& access, LaneMask lanes) {
  const BankMap banks(chip.banks);
  const Region& region = *placed.region;
  Instruction moved;
  access.copy_to(moved);
  placed.apply(moved.address);

  std::map<Row, std::vector<std::optional<BankPicture::Cell>>> rows;
  for (const unsigned lane : Lanes(lanes)) rows[banks.row_of(moved.address[lane])].resize(banks.columns());
  const Row first = rows.begin()->first;
  const Row last =
      std::max(rows.rbegin()->first, std::min(first + kFewestRows - 1, banks.row_of(placed(region.end - 1))));
  for (Row row = first; row <= last && last - first < kMostRows; ++row) rows[row].resize(banks.columns());

  const auto cell_for = [&](Address old_address) -> BankPicture::Cell* {
    const Address address = placed(old_address);
    const auto row = rows.find(banks.row_of(address));
    if (row == rows.end()) return nullptr;
    std::optional<BankPicture::Cell>& cell = row->second[banks.column_of(address)];
    if (!cell) cell = {old_address - region.begin, old_banks.bank_of(old_address)};
    return &*cell;
  };
  const unsigned step = std::min(region.widest_access, kWordBytes);
  for (Address address = region.begin; address < region.end; address += step) {
    if (placed.map.keeps(address)) cell_for(address);
  }
  for (const unsigned lane : Lanes(lanes)) {
    for (unsigned word = 0; word < access.op.words(); ++word) {
      if (auto* const cell = cell_for(access.address[lane] + word * kWordBytes))
        cell->lanes |= lane_bit(lane);
    }
  }

  BankPicture picture{banks.words_per_bank(), {}, AccessCounter(chip).cost(moved).wavefronts};
  for (auto& [row, cells] : rows) picture.lines.push_back({row, std::move(cells)});
  return picture;
}

}  // namespace

Comparison compare(const Parameters& chip, const Profile& profile, const Choice& choice,
                   const PlacedRegion& placed) {
  Scorer scorer(chip, {});
  const Pattern& worst = *std::ranges::max(placed.region->patterns, {}, [&](const Pattern* pattern) {
    return pattern->count * scorer.excess(*pattern, {});
  });
  const LaneMask lanes = worst_phase(chip, worst);
  const BankMap old_banks(chip.banks);
  Parameters new_chip = chip;
  new_chip.banks.interleave_bytes = choice.bank_mode.value_or(chip.banks.interleave_bytes);
  return {worst.op, profile.places[worst.place].where, lanes,
          picture_of(chip, old_banks, {placed.region}, worst, lanes),
          picture_of(new_chip, old_banks, placed, worst, lanes)};
}

}  // namespace smemsim::advise
