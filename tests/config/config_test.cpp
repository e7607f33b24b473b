#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "src/config/keys.h"
#include "src/support/text.h"
#include "src/views/report/arch_report.h"
#include "tests/common/files.h"
#include "tests/common/simulation.h"

namespace smemsim::test {
namespace {

using testing::HasSubstr;

class ConfigFiles : public testing::Test {
 protected:
  Config load(const std::string& text) { return Config::load(folder.write("chip.toml", text)); }
  std::string error(const std::string& text) {
    return error_of([&] { load(text); });
  }

  ScratchFolder folder;
};

TEST(ShippedConfigs, ComeOldestFirst) {
  EXPECT_THAT(
      shipped_architectures(),
      testing::ElementsAre("tesla", "fermi", "kepler", "kepler-8b", "maxwell", "pascal", "volta", "turing",
                           "ampere", "ampere-ga10x", "ada", "hopper", "blackwell", "blackwell-gb20x"));
}

TEST(ShippedConfigs, GiveEvidenceForEveryValueAndOnlyHopperClaimsMeasurement) {
  for (const std::string& arch : shipped_architectures()) {
    const Config config = chip(arch);
    for (const ConfigKey& key : config_keys()) {
      const Evidence evidence = config.provenance(key.name).evidence;
      EXPECT_NE(evidence, Evidence::kChosen) << arch << ' ' << key.name;
      EXPECT_TRUE(evidence != Evidence::kMeasured || arch == "hopper") << arch << ' ' << key.name;
    }
  }
  EXPECT_EQ(chip("ada").provenance("write_arbiter.policy").source, "as on hopper, where it is measured");
}

TEST_F(ConfigFiles, APrintedConfigReadsBackTheSame) {
  for (const std::string& arch : shipped_architectures()) {
    const Config original = chip(arch, {"banks.count=33"});
    std::ostringstream text;
    write_config_toml(text, original);
    const Config copy = load(text.str());
    for (const ConfigKey& key : config_keys()) {
      EXPECT_EQ(copy.value(key.name), original.value(key.name)) << arch << ' ' << key.name;
      EXPECT_EQ(copy.provenance(key.name).evidence, original.provenance(key.name).evidence)
          << arch << ' ' << key.name;
    }
  }
}

TEST_F(ConfigFiles, StartFromAShippedChipOrAFileBeside) {
  folder.write("parent.toml", "base = 'Ada'\nbanks.count = 64");
  const Config config = load(
      "\xEF\xBB\xBF"
      "base = 'parent.toml'\r\n[banks]\r\nwidth_bytes = 8 # wider");
  EXPECT_EQ(config.name(), "chip");
  EXPECT_EQ(config.parameters().banks.row_bytes(), 512);
  EXPECT_EQ(config.parameters().sm.max_warps, 48);
}

TEST_F(ConfigFiles, ErrorsNameTheLineAndTheCause) {
  EXPECT_THAT(error("base = 'ada'\n[banks]\ncuont = 3"),
              HasSubstr("chip.toml:3: unknown key 'banks.cuont'; did you mean 'banks.count'?"));
  EXPECT_THAT(error("base = 'ada'\nbanks.count = -1"), HasSubstr("chip.toml:2: banks.count cannot be '-1'"));
  EXPECT_THAT(error("base = 'ada'\nbanks.count = { value = 3 }"),
              HasSubstr("chip.toml:2: 'banks.count' must be a plain value"));
  EXPECT_THAT(error("base = 'ada'\n\nbanks.interleave_bytes = 8"),
              HasSubstr("chip.toml:3: banks.interleave_bytes (8) exceeds"));
  EXPECT_THAT(error("\nbase = 'hoper'"),
              HasSubstr("chip.toml:2: unknown architecture 'hoper'; did you mean 'hopper'?"));
  EXPECT_THAT(error("bsae = 'ada'"), HasSubstr("did you mean 'base'?"));
  EXPECT_THAT(error("base = 'chip.toml'"), HasSubstr("is there a cycle?"));
  EXPECT_THAT(error("[banks]\ncount = 32"), HasSubstr("sm.max_warps is missing"));
  EXPECT_THAT(error("\n[banks"), HasSubstr("chip.toml:2: "));
  EXPECT_THAT(error("version = '1'"), HasSubstr("without quotes"));
  EXPECT_THAT(error("version = 2"), HasSubstr("reads configs of version 1"));
}

TEST(Overrides, AreCheckedAloneAndTogether) {
  const auto error = [](const std::vector<std::string>& settings) {
    return error_of([&] { chip("hopper", settings); });
  };
  EXPECT_THAT(error({"banks.count"}), HasSubstr("expected KEY=VALUE"));
  EXPECT_THAT(error({"banks.count=129"}), HasSubstr("a whole number from 2 to 128"));
  EXPECT_THAT(error({"banks.width_bytes=12"}), HasSubstr("a power of two from 4 to 16"));
  EXPECT_THAT(error({"write_arbiter.policy=serialise"}), HasSubstr("did you mean 'serialize'?"));
  EXPECT_THAT(error({"crossbar.load_latency=4"}), HasSubstr("--set crossbar.load_latency=4: "));
  EXPECT_THAT(error({"sm.shared_bytes=4096"}), HasSubstr("do not fit in sm.shared_bytes"));
  EXPECT_EQ(error({"sm.shared_bytes=4096", "sm.block_shared_bytes=2048"}), "no error");
}

TEST(Overrides, CanGiveAChipAnOperation) {
  EXPECT_EQ(run_text(chip("fermi", {"sm.operations=ldmatrix+stmatrix"}), "0 ldmatrix.x4 [16 * lane]")
                .totals.wavefronts,
            4);
}

TEST(Overrides, TakeEachDefaultAsTheManualSpellsIt) {
  const std::vector<std::string> lines = split(read_file(source_path("docs/configs.md")), '\n');
  for (const ConfigKey& key : config_keys()) {
    const auto row = std::ranges::find_if(
        lines, [&](const std::string& line) { return line.starts_with("| `" + key.name + "` |"); });
    ASSERT_NE(row, lines.end()) << key.name;
    std::string written = split(*row, '|').at(2);
    std::erase(written, '`');
    if (key.required) continue;
    EXPECT_EQ(chip("hopper", {key.name + '=' + written}).value(key.name), key.get(Parameters{})) << key.name;
  }
  EXPECT_EQ(chip("hopper", {"atomics.native=None"}).value("atomics.native"), "");
}

TEST_F(ConfigFiles, AFittedValueIsOnlyAssumedOfADerivedChip) {
  const Config config = load("base = 'hopper'\nsm.max_barriers = { value = 8, fitted = 'to a test' }");
  EXPECT_EQ(config.provenance("sm.max_barriers").evidence, Evidence::kFitted);
  EXPECT_EQ(config.provenance("barrier.fence_cycles").evidence, Evidence::kAssumed);
  EXPECT_EQ(config.provenance("barrier.fence_cycles").source, "as on hopper, where it is fitted");
}

TEST(ConfigKeys, AreAllInTheManual) {
  const std::string manual = read_file(source_path("docs/configs.md"));
  for (const ConfigKey& key : config_keys()) EXPECT_THAT(manual, HasSubstr('`' + key.name + '`'));
}

TEST(Hashes, AreRefusedUnlessEveryWordKeepsAPlaceOfItsOwn) {
  const auto refusal = [](const std::vector<std::string>& settings) {
    return error_of([&] { chip("fermi", settings); });
  };
  EXPECT_THAT(refusal({"banks.hash=xor", "banks.count=33"}),
              HasSubstr("power of two for banks.count, not 33"));
  EXPECT_THAT(refusal({"banks.hash=4+8+16+32"}), HasSubstr("has 4 masks, but banks.count = 32 needs 5"));
  EXPECT_THAT(refusal({"banks.hash=4+8+16+32+128"}), HasSubstr("not one-to-one: addresses 0 and 64"));
  EXPECT_THAT(refusal({"banks.hash=12+24+20+32+64"}), HasSubstr("not one-to-one: addresses 0 and 28"));
  EXPECT_THAT(refusal({"banks.hash=1+2+4+8+16"}), HasSubstr("masks are of byte addresses"));
  for (const char* const value : {"", "xro", "4++8", "0x1000000"})
    EXPECT_THAT(refusal({std::string("banks.hash=") + value}), HasSubstr("must be none, xor, or a mask"));
  EXPECT_THAT(refusal({"atomics.locks=4", "atomics.lock_hash=4+4"}), HasSubstr("would both get lock 0"));
  EXPECT_THAT(refusal({"atomics.locks=1000", "atomics.lock_hash=xor"}),
              HasSubstr("power of two for atomics.locks"));
  EXPECT_EQ(refusal({"atomics.locks=unlimited", "atomics.lock_hash=xor"}), "no error");
}

TEST_F(ConfigFiles, AHashIsAListOfMasks) {
  EXPECT_EQ(load("base = 'ada'\n[banks]\ncount = 4\nhash = [0x14, 0b101000]").value("banks.hash"),
            "0x14+0x28");
}

TEST(Fits, SaySoWhenTheyAreSet) {
  const Config designed =
      Config::load("hopper").with(std::vector<Override>{{"Crossbar.Slots", "4"}, {"banks.ports", "2"}});
  EXPECT_THAT(fit_warnings({&designed, 1}), testing::ElementsAre(HasSubstr("crossbar.slots is a fit")));
}

TEST(Prices, EveryShippedChipLiesInsideTheTableWithOnePortOrTwo) {
  for (const std::string& arch : shipped_architectures()) {
    const Prices one = chip(arch).prices();
    const Prices two = chip(arch, {"banks.ports=2"}).prices();
    EXPECT_FALSE(one.is_scaled() || two.is_scaled()) << arch;
    EXPECT_GT(two.read_pj, one.read_pj) << arch;
    EXPECT_NEAR(two.area_mm2 / one.area_mm2, 2.1, .1) << arch;
  }
}

TEST(Prices, ADesignOutsideTheTableSaysSo) {
  const ListedResult run = run_text(chip("hopper", {"banks.ports=8"}), "0 ld.b32 [0]");
  EXPECT_THAT(run.notes.at(0).text, HasSubstr("no figures for banks with ports = 8"));
  EXPECT_GT(run.prices.area_mm2, 2 * chip("hopper", {"banks.ports=4"}).prices().area_mm2);
}

TEST(Prices, ANarrowCrossbarStillHasToReachEveryBank) {
  const auto area = [](const char* banks, const char* words) {
    return chip("hopper",
                {std::string("banks.count=") + banks, std::string("crossbar.words_per_cycle=") + words})
        .prices()
        .area_mm2;
  };
  // With a path for each lane, nothing is saved.
  EXPECT_EQ(area("128", "32"), area("128", "unlimited"));
  EXPECT_EQ(area("32", "64"), area("32", "unlimited"));
  // 8 x 32 switches for the lanes and 8 x 25 for the banks are those of 15 outputs, in each direction.
  EXPECT_NEAR(area("32", "unlimited") - area("32", "8"), 2 * 0.02629 * (32 - 15) / 32, 1e-4);
}

class CostTables : public ConfigFiles {
 protected:
  static constexpr const char* kChip =
      "base = 'tesla'\ncost.table = 'mine.toml'\n";  // 16 banks of 1,024 bytes
  static constexpr const char* kCrossbars = "crossbars = [{ words = 16, word_pj = 10, area_mm2 = 0.5 }]\n";

  void write_table(const std::string& banks) {
    folder.write("mine.toml", "source = 'my compiler'\nbanks = [\n" + banks + "]\n" + kCrossbars);
  }
};

TEST_F(CostTables, AUsersOwnIsInterpolatedAndPricesTheCounts) {
  write_table(
      "{ ports = 1, width_bytes = 4, bytes = 512, read_pj = 1, write_pj = 2, area_mm2 = 1 },\n"
      "{ ports = 1, width_bytes = 4, bytes = 2048, read_pj = 4, write_pj = 8, area_mm2 = 9 }\n");
  const ListedResult run = run_text(load(kChip), "0 ld.b32 [4 * lane]\n0 st.b32 [0] if lane == 0");
  EXPECT_NEAR(run.energy_pj(), 32 * 2 + 4 + 33 * 10, 1e-9);
  EXPECT_NEAR(run.prices.area_mm2, 16 * 3 + 2 * 0.5, 1e-9);
  EXPECT_FALSE(run.prices.is_scaled());

  const Prices scaled = load(std::string(kChip) + "banks.ports = 4").prices();
  EXPECT_NEAR(scaled.read_pj, 2 * 2, 1e-9);
  EXPECT_NEAR(scaled.area_mm2, 4 * run.prices.area_mm2, 1e-9);
  EXPECT_EQ(scaled.outside, "banks with ports = 4 and a crossbar of 64 words");
}

TEST_F(CostTables, FaultsNameTheirLine) {
  const std::string sizes = "{ ports = 1, width_bytes = 4, bytes = 512, ";
  const std::string whole = sizes + "read_pj = 1, write_pj = 2, area_mm2 = 1 },\n";
  const std::pair<std::string, const char*> faults[] = {
      {sizes + "read_pj = 1, write_pj = 2 }", "mine.toml:3: area_mm2 is missing"},
      {sizes + "read_pj = nan, write_pj = 2, area_mm2 = 1 }",
       "mine.toml:3: read_pj must be a number above 0"},
      {sizes + "read_nj = 1 }", "mine.toml:3: unknown key 'read_nj'"},
      {whole + whole, "mine.toml:4: an earlier entry has the same"},
      {"", "mine.toml:2: banks must list at least one entry"}};
  for (const auto& [banks, message] : faults) {
    write_table(banks);
    EXPECT_THAT(error(kChip), HasSubstr(message));
  }
  EXPECT_THAT(error("base = 'ada'\ncost.table = 'cacti'"), HasSubstr("chip.toml:2: unknown table of costs"));
}

}  // namespace
}  // namespace smemsim::test
