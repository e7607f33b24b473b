// Costs single accesses, then simulates a transpose with and without padding.
#include <smemsim/smemsim.h>

#include <iostream>

namespace smem = smemsim::api;

constexpr const char* kTranspose = R"(
param PAD = 0
block 32 32
shared float tile[32][32 + PAD]
all st.b32 tile[threadIdx.y][threadIdx.x]  label=write_rows
all bar
all ld.b32 tile[threadIdx.x][threadIdx.y]  label=read_columns
)";

void cost_strides(const smem::Config& chip) {
  for (const unsigned stride : {1, 2, 32, 33}) {
    smem::Addresses addresses;
    for (unsigned lane = 0; lane < addresses.size(); ++lane) addresses[lane] = 4 * stride * lane;
    std::cout << "stride " << stride << ": wavefronts " << smem::cost(chip, "ld.b32", addresses).wavefronts
              << '\n';
  }
}

void simulate_transpose(const smem::Config& chip, const std::string& padding) {
  smem::Options options;
  options.definitions["PAD"] = padding;
  const smem::Result result = smem::simulate_text(chip, kTranspose, options);
  std::cout << "PAD=" << padding << ": " << result.totals.bank_conflicts << " conflicts, "
            << result.totals.cycles << " cycles\n";
  for (const smem::Site& site : result.sites)
    std::cout << "  " << site.label << ": " << site.bank_conflicts << '\n';
}

int main(int argc, char** argv) {
  try {
    const smem::Config chip = smem::Config::load(argc > 1 ? argv[1] : "hopper");
    cost_strides(chip);
    simulate_transpose(chip, "0");
    simulate_transpose(chip, "1");
  } catch (const smem::Error& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
