#include <fmt/format.h>
#include <gmock/gmock.h>

#include "src/views/html/time_table.h"
#include "tests/common/browser.h"
#include "tests/common/files.h"
#include "tests/common/program.h"

namespace smemsim::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using ReportPage = BrowserTest;

std::string page_of(const std::string& trace, std::vector<std::string> options = {},
                    const std::string& name = "a.trace") {
  const ScratchFolder folder;
  options.insert(options.begin(),
                 {"run", folder.write(name, trace), "--arch", "hopper", "--html", folder.path("page.html")});
  EXPECT_EQ(run_smemsim(options).err, "");
  return read_file(folder.path("page.html"));
}

std::string result_of(const std::string& page, const std::string& script = "return main.textContent;") {
  const Visit seen = visit(page, script, {kLaptop});
  EXPECT_THAT(seen.console, IsEmpty());
  return seen.result;
}

TEST(TimeTable, KeepsEveryCycleWhenColumnsMerge) {
  TimeTable table(2);
  table.add(1, 3, 10);
  EXPECT_EQ(table.column_cycles(), 1);
  table.add(0, 6, 4 * TimeTable::kColumns - 1);
  ASSERT_EQ(table.column_cycles(), 4);
  EXPECT_THAT((std::array{table.at(1, 0), table.at(1, 1), table.at(1, 2), table.at(1, 3)}),
              testing::ElementsAre(1, 4, 2, 0));
  EXPECT_THAT((std::array{table.at(0, 0), table.at(0, 1), table.at(0, TimeTable::kColumns - 1)}),
              testing::ElementsAre(0, 2, 3));
}

TEST_F(ReportPage, ClicksShowTheLanesOfThatSiteAndWavefront) {
  const std::string page =
      page_of("0 ld.b32 [8 * lane] if lane % 16 < 3\n0 ld.b32 [128 * lane]\n0 st.b32 [20] if lane > 29\n");
  EXPECT_EQ(result_of(page, R"(
      const shown = () => ['.lane.served', '.bank.served', '.lane.waiting', '.lane.done', '.lane.lost']
          .map(query => all(query + ' text').map(node => node.textContent).join(' ')).join('|');
      const seen = [];
      all('#sites tbody tr')[1].click();
      seen.push(shown());
      all('.steps button')[1].click();
      seen.push(shown());
      all('#sites tbody tr')[2].click();
      return [...seen, shown()].join('\n');)"),
            "0 1 2|0 2 4|16 17 18||\n"
            "16 17 18|0 2 4||0 1 2|\n"
            "30|5|||31");
}

TEST_F(ReportPage, ShowsHowBusyEachUnitIs) {
  const std::string page = page_of(
      read_file(source_path("traces/transpose_launch.trace")),
      {"--estimate", "-D", "PAD=1", "--set", "board.name=<b>card", "--set", "board.dram_gb_per_s=500"});
  EXPECT_EQ(result_of(page, R"(
      const [limiter] = all('#estimate .limiter');
      const bar = limiter.nextSibling;
      return [all('#estimate .heading .note')[0].innerText, all('#estimate .busy').length, limiter.innerText,
              bar.firstChild.offsetWidth > 0.9 * bar.offsetWidth];)"),
            "<b>card,10,DRAM,true");
}

TEST_F(ReportPage, TimelinesHoldEveryBusyCycleOfEveryKernel) {
  const std::string page =
      page_of("kernel a\n0-3 ld.b32 [128 * lane + 12]\n0-3 bar\nkernel b\n0 st.b32 [4 * lane]\n");
  EXPECT_THAT(result_of(page, R"(
      const cycles = rows => rows.join('').replaceAll('0', '').length;
      const chart = timelineView.charts[0];
      const column = timeline.banks[3][1].indexOf('z');
      const pixel = chart.canvas.getContext('2d').getImageData(chart.xOf(column + 0.5), 3 * chart.pitch + 1, 1, 1);
      return [timeline.banks[3].map(layer => cycles([layer])), cycles(timeline.banks[4]),
              cycles(timeline.slots.flat()) === summary.warp_cycles, pixel.data, main.textContent].join(' ');)"),
              AllOf(testing::StartsWith("5,124 1 true 213,94,0,255 "), HasSubstr("Every cycle is drawn")));
}

TEST_F(ReportPage, DraggingZoomsAndAWindowShowsSingleCycles) {
  const std::string trace = "for i in 0..2000\n0-7 ld.b32 [8 * lane]\nend\n";
  EXPECT_THAT(
      result_of(page_of(trace), R"(
      const canvas = all('canvas')[0], box = canvas.getBoundingClientRect(), before = resolution.textContent;
      for (const [type, x] of [['pointerdown', 300], ['pointermove', 350], ['pointerup', 400]])
        canvas.dispatchEvent(new PointerEvent(type, {clientX: box.x + x, clientY: box.y + 2}));
      return [timelineView.first > 0, timelineView.end < columnCount / 2, timelineView.tip.textContent, before].join(' ');)"),
      AllOf(testing::StartsWith("true true bank 0, cycles "), HasSubstr("Aggregated: each column sums")));
  EXPECT_THAT(
      result_of(page_of(trace, {"--from", "20000", "--to", "20500"})),
      AllOf(HasSubstr("Cycles 20,000 to 20,499"), HasSubstr("Every cycle is drawn"), HasSubstr("16,000")));
}

TEST_F(ReportPage, NamesFromTheUsersFilesStayText) {
  const std::string name = "</script><u>{data}&amp;";
  const std::string page = page_of(fmt::format("kernel \"{0}\"\nsite 1 ld.b32 label=\"{0}\" "
                                               "text=\"{0}\\xff\"\nnote \"{0}\"\n0 ld.b32 [0] site=1\n",
                                               name),
                                   {}, "<u>.trace");
  EXPECT_EQ(result_of(page,
                      "return [all('u').length, document.title, all('#sites td')[0].textContent, "
                      "all('header code')[0].textContent, all('#notes p')[0].textContent].join(' ');"),
            fmt::format("0 <u>.trace on hopper {0} {0} {0}", name));
}

TEST_F(ReportPage, LoadsForAKernelWithoutAccesses) {
  EXPECT_THAT(result_of(page_of("kernel idle\n")), HasSubstr("instructions"));
}

TEST_F(ReportPage, StaysUnderFiveMegabytesAndSaysWhatItLeftOut) {
  std::string trace = "block 2048\nall ld.b32 [4 * tid] gap=240\n";
  const std::string text(400, '<');
  for (unsigned site = 0; site < 150; ++site) {
    trace += fmt::format(
        "site {0} atom.add.f64 label=\"{1}\" text=\"{1}\" file=\"{1}\" array=\"{1}\" remark=\"{1}\"\n", site,
        text);
    trace += fmt::format("0 atom.add.f64 [512 * lane] site={}\n", site);
  }
  const std::string page = page_of(trace, {"--set", "banks.count=128"});
  EXPECT_LT(page.size(), 5'000'000);
  EXPECT_THAT(result_of(page),
              AllOf(HasSubstr("The first 100 of 151"), HasSubstr("Only the first 128 of its")));
}

}  // namespace
}  // namespace smemsim::test
