// The pages of `run` and `advise`.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "src/support/text.h"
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
using AdvicePage = BrowserTest;

constexpr const char* kTwoKernels =
    "kernel _Z4gemmIfEvPT_\n0-3 ld.b32 [128 * lane + 12]\n0-3 bar\n"
    "kernel _ZN2ns6reduceEPf\n0 st.b32 [4 * lane]\n1 ld.b128 [32 * lane]\n";

std::string page_of(const std::string& trace, std::vector<std::string> options = {},
                    const std::string& name = "a.trace") {
  const ScratchFolder folder;
  options.insert(options.begin(),
                 {"run", folder.write(name, trace), "--arch", "hopper", "--html", folder.path("page.html")});
  EXPECT_EQ(run_smemsim(options).err, "");
  return read_file(folder.path("page.html"));
}

std::string result_of(const std::string& page,
                      const std::string& script = "return texts('.figures, p, span.note');",
                      const std::vector<Screen>& screens = {kLaptop}) {
  const Visit seen = visit(page, script, screens);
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

TEST_F(ReportPage, ClicksAndKeysShowTheLanesOfThatSiteAndWavefront) {
  const std::string page =
      page_of("0 ld.b32 [8 * lane] if lane % 16 < 3\n0 ld.b32 [128 * lane]\n0 st.b32 [20] if lane > 29\n");
  EXPECT_EQ(result_of(page, R"(
      const shown = () => ['.lane.served', '.bank.served', '.lane.waiting', '.lane.done', '.lane.lost']
          .map(query => texts(query + ' text')).join('|');
      press('ArrowRight');
      const seen = [texts('.lane.served text')];
      all('#sites tbody tr')[1].click();
      seen.push(shown());
      all('.steps button')[1].click();
      all('.steps')[0].scrollIntoView();
      seen.push(shown(), tap(all('.lane')[17]));
      all('#sites tbody tr')[1].focus();
      press('ArrowDown');
      return [...seen, shown()].join('\n');)",
                      {kLaptop, kPhone}),
            "1\n"
            "0;1;2|0;2;4|16;17;18||\n"
            "16;17;18|0;2;4||0;1;2|\n"
            "lane 17: address 136, bank 2, row 1\n"
            "30|5|||31");
}

TEST_F(ReportPage, ShowsHowBusyEachUnitIs) {
  const std::string page = page_of(
      read_file(source_path("traces/transpose_launch.trace")),
      {"--estimate", "-D", "PAD=1", "--set", "board.name=<b>card", "--set", "board.dram_gb_per_s=500"});
  EXPECT_EQ(result_of(page, R"(
      const [ground, bar] = all('.limiter rect').map(node => node.getBBox().width);
      return [texts('#estimate .heading .note'), all('.unit').length, all('.limiter text')[0].textContent,
              bar > 0.9 * ground, ...layoutFaults()];)",
                      {kLaptop, kPhone}),
            "<b>card,10,DRAM,true");
}

TEST_F(ReportPage, HasTheFiguresAndWordsOfTheTerminal) {
  const ScratchFolder folder;
  // Its 8 accesses take 9 wavefronts: 1.125 each, which is a tie.
  const std::string trace = folder.write("a.trace", "0-7 ld.b32 [(warp == 0 ? 8 : 4) * lane]\n");
  const std::string report = run_smemsim({"run", trace, "--arch", "hopper", "--conflict-cost"}).out;
  const std::string plain = run_smemsim({"run", trace, "--arch", "hopper"}).out;
  EXPECT_EQ(run_smemsim({"run", trace, "--arch", "hopper", "--html", folder.path("page.html")}).out, plain);
  const std::string shown = result_of(read_file(folder.path("page.html")), R"(
      const [cost, , wavefronts] = all('#summary .figures div').slice(1).map(figure => figure.lastChild.textContent);
      return [cost.split(': ')[1], wavefronts.split(', ')[1], `  ${texts('[data-label=each]')}  `,
              ...all('#summary .legend > span').map(entry => entry.textContent)].join('\n');)");
  EXPECT_THAT(shown, AllOf(HasSubstr(" without conflicts\n1.12 an instruction\n"), HasSubstr("% issuing")));
  for (const std::string& line : split(shown, '\n')) EXPECT_THAT(report, HasSubstr(line));
}

TEST_F(ReportPage, TimelinesHoldEveryBusyCycleAndNameLaunchAndWarp) {
  EXPECT_THAT(
      result_of(page_of(kTwoKernels), R"(
      const cycles = rows => rows.join('').replaceAll('0', '').length;
      const [banks, warps] = timelineView.charts;
      const tapAt = (chart, column, row) => tap(chart.drawing, chart.xOf(column + 0.5) / chart.drawing.clientWidth,
                                                (chart.top + (row + 0.5) * chart.pitch) / chart.drawing.clientHeight);
      const column = timeline.banks[3][1].indexOf('z');
      const painted = all('path[style]', banks.drawing).filter(path =>
        path.isPointInFill(new DOMPoint(banks.xOf(column + 0.5), banks.top + 3.5 * banks.pitch)));
      return [cycles([timeline.banks[3][1]]), cycles(timeline.slots.flat()) === summary.warp_cycles,
              painted.map(path => path.style.fill), tapAt(banks, column, 3), tapAt(warps, data.launches[2].from, 1),
              texts('#sites .text .note'), texts('.launch', banks.drawing).split(';')[0]].join('|');)",
                {kLaptop, kPhone}),
      testing::MatchesRegex("128\\|true\\|var\\(--bad\\)\\|"
                            "bank 3, cycle [0-9]+\nlaunch 1: gemm<float>\n"
                            "the banks serve access 1, warp 0 of block 0\nbank conflict\\|"
                            "warp slot 1, cycle [0-9]+\nlaunch 2: ns::reduce\nwarp 1 of block 0\nissuing\\|"
                            "launch 1: gemm<float>;launch 2: ns::reduce;launch 2: ns::reduce\\|"
                            "launch 1: gemm<float>"));
}

TEST_F(ReportPage, RowsHaveTheIdsAndCyclesOfPerAccessAndLeadToPictures) {
  const std::vector<std::string> listed = split(
      trim(run_smemsim({"run", "-", "--arch", "hopper", "--per-access", "--format", "csv"}, kTwoKernels).out),
      '\n');
  const std::vector<std::string> keys = split(listed.front(), ',');
  std::vector<std::string> expected;
  for (std::size_t line = 1; line < listed.size(); ++line) {
    std::string& cells = expected.emplace_back();
    for (const char* key : {"access_id", "kernel", "warp", "wavefronts", "issue_cycle", "complete_cycle"})
      cells += split(listed[line], ',').at(std::ranges::find(keys, key) - keys.begin()) + ' ';
    cells.pop_back();
  }
  expected.insert(
      expected.end(),
      {"true", "#5;#6", "a.trace:6: ld.b128 takes 8 wavefronts in 4 phases, with 4 bank conflicts"});
  const std::string shown = result_of(page_of(kTwoKernels), R"(
      const [[start], [length]] = [all('#accesses input'), all('#accesses select')];
      const enter = (control, value) => {
        control.focus();
        control.value = value;
        control.dispatchEvent(new Event('change'));
      };
      enter(start, 0);
      enter(length, 500);
      const hasFocus = document.activeElement === length;
      const lines = (await saved(all('#accesses .save-csv')[0])).trim().split('\n').slice(1).map(line => line.split(','));
      const rows = [...new Set(lines.map(([id]) => id))].map(id => {
        const [queued, , returning, ...passes] = lines.filter(line => line[0] === id);
        const first = data.launches[queued[1]].from;
        return [id, queued[1], queued[3], passes.length, queued[10] - first, returning[11] - first].join(' ');
      });
      enter(start, data.launches[2].from);
      const [drawing] = all('.rows');
      tap(drawing, 0.5, 0.9);
      drawing.dispatchEvent(new MouseEvent('click'));
      const opened = accessWindow.view.index;
      press('ArrowRight');
      return [...rows, hasFocus && accessWindow.view.index === opened + 1, texts('.rows .id'), texts('#chosen-access h2')].join('\n');)",
                                      {kLaptop, kPhone});
  EXPECT_THAT(split(shown, '\n'), testing::UnorderedElementsAreArray(expected));
}

TEST_F(ReportPage, ALongRunZoomsAndSaysHowToSeeTheRest) {
  const std::string trace = "for i in 0..600\n0-7 ld.b32 [8 * lane]\nend\n";
  EXPECT_THAT(
      result_of(page_of(trace), R"(
      const [chart] = all('.chart'), box = chart.getBoundingClientRect(), before = texts('#resolution');
      for (const [type, x] of [['pointerdown', 400], ['pointermove', 450], ['pointerup', 500]])
        chart.dispatchEvent(new PointerEvent(type, {clientX: box.x + x, clientY: box.y + 6}));
      return [timelineView.first > 0, timelineView.end < columnCount / 2, accesses.length, accesses.at(-1).id,
              accessWindow.from === cycleAt(timelineView.first), before, texts('#window.warning')].join(' ');)"),
      AllOf(testing::StartsWith("true true 1000 1000 true "), HasSubstr("Aggregated: each column sums"),
            testing::ContainsRegex("leaves out accesses .* run again with --from 3[0-9]{3} --to")));
  EXPECT_THAT(result_of(page_of(trace, {"--from", "6000", "--to", "6500"})),
              AllOf(HasSubstr("Cycles 6,000 to 6,499"), HasSubstr("Every cycle is drawn"), HasSubstr("4,800"),
                    HasSubstr("accesses in flight in cycles 6,000 to 6,099"),
                    HasSubstr("To see it in time, run again with --from 0 ")));
}

TEST_F(ReportPage, AHoverNamesARangeWhereASlotHeldManyWarps) {
  std::string trace;
  for (unsigned block = 0; block < 300; ++block) trace += "block 32\n0 ld.b32 [4 * lane]\n";
  EXPECT_EQ(result_of(page_of(trace, {"--set", "sm.max_blocks=1"}), R"(
      return [tenantsInWords(0, 0, 1), tenantsInWords(0, 0, timeline.to), timeline.stays[0].length].join('|');)"),
            "among 4 warps in turn, from warp 0 of block 0 to warp 0 of block 3|"
            "among 300 warps in turn, from warp 0 of block 0 to warp 0 of block 299|75");
}

TEST_F(ReportPage, EveryFigureFitsAndSavesWithTitleLegendAndChanges) {
  const std::string page =
      page_of(kTwoKernels + std::string("2 ld.b128 [16 * lane + 100000]\n"), {"--set", "banks.count=128"});
  EXPECT_EQ(result_of(page, R"(
      const faults = all('#sites tbody tr').flatMap(row => (row.click(), layoutFaults()));
      faults.push(...all('.scroll').filter(node => node.scrollWidth > node.clientWidth).map(node => node.className));
      for (const figure of all('figure')) {
        const drawing = await savedSvg(figure);
        const words = all('text', drawing).map(node => node.textContent).join(' ');
        const wanted = ['on hopper (changed)', 'banks.count=128 (was 32)', ...texts('.legend > span', figure).split(';')];
        faults.push(...drawingFaults(drawing), ...wanted.filter(text => !words.includes(text)));
      }
      const lanes = (await saved(all('#access .save-csv')[0])).split('\n');
      const sites = await saved(all('#sites .save-csv')[0]);
      return [all('figure').length, texts('header .note'), lanes[0], sites.slice(0, 25), ...faults].join('|');)",
                      {kDarkLaptop, kPhone}),
            "5|based on GH100 "
            "(H100)|wavefront,bank_conflict,lane,word,address,bank,row,dropped|kernel,file,line,label,op");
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

TEST_F(ReportPage, ALongSourceLineCanBeReadWhole) {
  std::string line = "0 ld.b32 [4 * lane";
  while (line.size() < 250) line += " + 0 * warp";
  line += ']';
  EXPECT_EQ(result_of(page_of(line + '\n'), R"(
      const [cell] = all('#sites td.text');
      return cell.scrollWidth <= cell.clientWidth && cell.textContent;)",
                      {kLaptop, kPhone}),
            line);
}

TEST_F(ReportPage, ARepeatedLaunchStandsOnceOnTheTimeline) {
  const std::string trace = "kernel a repeat=1000\n0 ld.b32 [4 * lane]\n";
  EXPECT_THAT(result_of(page_of(trace), "return texts('#resolution');"),
              testing::ContainsRegex("^Cycles 0 to [0-9]+ of [0-9]{2}\\. .*drawn once"));
  const ScratchFolder folder;
  EXPECT_THAT(
      run_smemsim({"run", "-", "--arch", "hopper", "--html", folder.path("a.html"), "--from", "500"}, trace)
          .err,
      HasSubstr("the run is over by then"));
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
              AllOf(HasSubstr("The first 100 of 151"), HasSubstr("Only the first 128 of its"),
                    HasSubstr("This page leaves out accesses")));
}

TEST_F(AdvicePage, DrawsTheBanksBeforeAndAfterAndKeepsNamesAsText) {
  const ScratchFolder folder;
  run_smemsim({"advise", "-", "--arch", "hopper", "--html", folder.path("page.html")},
              "region \"</script><b>\" offset=0 bytes=4096\n0-31 st.b32 [4 * tid]\n0 ld.b32 [128 * lane]\n");
  const Visit page = visit(read_file(folder.path("page.html")), R"(
      document.querySelectorAll('tr.choice')[1].click();
      const loads = [...document.querySelectorAll('.pair svg')].map(
          panel => [...panel.querySelectorAll('.load')].map(load => load.textContent).join(''));
      return loads + ' ' + texts('.chosen label').trim();)");
  EXPECT_EQ(page.result, "32," + std::string(32, '1') + " 2. pad </script><b>");
  EXPECT_THAT(page.console, testing::IsEmpty());
}

TEST_F(AdvicePage, APatchIsShownCopiedAndSavedAsItIs) {
  const ScratchFolder folder;
  run_smemsim({"advise", "traces/transpose.trace", "--arch", "ada", "--html", folder.path("page.html")});
  const Visit page = visit(read_file(folder.path("page.html")), R"(
      const [kernel] = data.kernels, patch = '--- a.cu\n+++ a.cu\n@@ -1 +1 @@\n-\tt<b>[32];\r\n+\tt<b>[33];\r\n';
      Object.assign(kernel.choices[0], {compiled: true, edit: {patch}});
      kernel.dropped = [{summary: 'swizzle t', reason: 'it is slower', patch}];
      main.replaceChildren();
      drawKernel(kernel, 0);
      let copied;
      Object.defineProperty(navigator, 'clipboard', {value: {writeText: text => copied = text}});
      all('.diff button')[0].click();
      return [texts('.status'), texts('.steps .added').trim(), copied === patch, await saved(all('.save-diff')[0]) === patch,
              texts('summary'), ...layoutFaults()];)");
  EXPECT_EQ(page.result, "compiled and run;not compiled,+\tt<b>[33];,true,true,swizzle t: it is slower");
  EXPECT_THAT(page.console, testing::IsEmpty());
}

TEST_F(AdvicePage, WideRowsStayReadableAndSave) {
  const ScratchFolder folder;
  for (const auto& [arch, banks] : {std::pair{"kepler", "banks.count=32"}, {"hopper", "banks.count=128"}}) {
    run_smemsim({"advise", "traces/transpose.trace", "--arch", arch, "--set", banks, "--html",
                 folder.path("page.html")});
    const Visit page = visit(read_file(folder.path("page.html")), R"(
        all('tr.choice').find(row => row.textContent.includes('swizzle')).click();
        const lanes = all('.lane');
        const copy = await savedSvg(all('figure')[0]);
        all('.pair')[0].scrollIntoView();
        return [lanes.length, lanes.every(lane => lane.getBoundingClientRect().height >= 10), tap(lanes[0].parentNode).split('\n')[0],
                all('.alternatives').length, all('.copyable').length > 1, copy.textContent.includes('After: 1 wavefront'),
                ...layoutFaults(), ...drawingFaults(copy)];)");
    EXPECT_EQ(page.result, "64,true,lane 0,1,true,true") << arch;
    EXPECT_THAT(page.console, testing::IsEmpty());
  }
}

TEST_F(AdvicePage, RanksKernelsAndGivesNoFiguresForALaunchThatCouldNotRun) {
  const ScratchFolder folder;
  const std::string launches =
      folder.write("app.launches",
                   fmt::format("version = 1\n[[launch]]\nname = 'a'\ncode = '{}'\ngrid = 1\nblock = [32, 8]\n"
                               "[[launch]]\nname = 'b'\ncode = '{}'\ngrid = 1\nblock = 32\n",
                               source_path("traces/transpose.ptx"), source_path("traces/histogram.ptx")));
  const Outcome outcome = run_smemsim(
      {"advise", launches, "--arch", "hopper", "--no-estimate", "--html", folder.path("page.html")});
  EXPECT_THAT(outcome.out.substr(outcome.out.find("Kernel histogram")), testing::Not(HasSubstr("as it is")));
  EXPECT_EQ(result_of(read_file(folder.path("page.html")), R"(
      const drawing = await savedSvg(all('figure')[0]);
      return [texts('#ranking td'), all('table').length, all('.wrapped').length === (innerWidth < 600 ? 2 : 0),
              drawing.textContent.includes('INCOMPLETE'), ...layoutFaults()];)",
                      {kLaptop, kPhone}),
            "1. transpose;1;992;pad tile;2. histogram;1;;not simulated (incomplete),2,true,true");
}

}  // namespace
}  // namespace smemsim::test
