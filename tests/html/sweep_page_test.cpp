#include <fmt/format.h>
#include <gmock/gmock.h>

#include <regex>

#include "src/support/text.h"
#include "tests/common/browser.h"
#include "tests/common/files.h"
#include "tests/common/program.h"

namespace smemsim::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using Words = std::vector<std::string>;

constexpr const char* kHelpers = R"(
    const field = label => all('label').findLast(one => one.firstChild.data === label && !one.hidden).lastChild;
    const choose = (label, text) => Object.assign(field(label), {value: text}).dispatchEvent(new Event('change'));
    const filter = text => Object.assign(all('#rows [type=search]')[0], {value: text}).dispatchEvent(new Event('input'));
    const click = label => all('#rows button').find(one => (one.ariaLabel ?? one.textContent) === label).click();
    const column = label => texts(`#rows td[data-label="${label}"]`);
    const marksIn = selector => all(selector).reduce((sum, path) => sum + path.getAttribute('d').split('M').length - 1, 0);
    const tipsOf = (drawing, keys) => (drawing.focus(), keys.map(key => (press(key), tip().replaceAll('\n', '/'))).join(';'));
    const cutOff = () => all('.rows').filter(one => one.scrollWidth > one.clientWidth).map(() => 'a table is cut off');
)";

class SweepPages : public BrowserTest {
 protected:
  /// What `script` returns on the page of a sweep over a trace of strided loads. No page may have a fault in
  /// its layout.
  std::string seen(Words spec, const std::string& script,
                   const std::vector<Screen>& screens = {kLaptop, kPhone}) {
    const std::string page = folder_.path("page.html");
    spec.insert(spec.begin(), {"sweep", trace_, "--html", page});
    const Outcome outcome = run_smemsim(spec);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    text_ = outcome.out;
    const std::string check = "[...layoutFaults(), ...cutOff()].forEach(fault => console.log(fault));";
    const Visit visited = visit(read_file(page), kHelpers + check + script, screens);
    EXPECT_THAT(visited.console, IsEmpty());
    return visited.result;
  }

  /// The speed-up and the remark of each row in the terminal's table.
  std::string compared_in_text() const {
    static const std::regex kEnd(R"(.* \d+\.\d +(-|\d+\.\d\d) *(.*))");
    std::string rows;
    std::smatch match;
    for (const std::string& line : split(text_, '\n')) {
      if (std::regex_match(line, match, kEnd)) rows += fmt::format("{} {};", match.str(1), match.str(2));
    }
    return rows;
  }

  ScratchFolder folder_;
  std::string trace_ = folder_.write("<b>.trace", "param STRIDE = 1\n0 ld.b32 [4 * STRIDE * lane]\n");
  std::string text_;
};

TEST_F(SweepPages, OneAxisGivesALineWithAGapAndAMarkForARefusedPoint) {
  EXPECT_THAT(
      seen({"--arch", "ada", "-D", "STRIDE=1,2,-1,8"}, R"(
      choose('Figure', 'wavefronts');
      const [plot] = all('.line-plot');
      return [all('.line-plot .series')[0].getAttribute('d').replace(/[^ML]/g, ''), marksIn('.line-plot .marker'),
              marksIn('.line-plot .missing'), texts('.legend span'), all('.heat-map, main b').length,
              tap(plot, 0.9).replace('\n', '/'), tipsOf(plot, ['Home', 'ArrowRight', 'ArrowRight'])];)"),
      testing::StartsWith("MLM,3,1,no result,0,STRIDE=8/wavefronts 8,STRIDE=1/wavefronts 1/baseline, best;"
                          "STRIDE=2/wavefronts 2;STRIDE=-1/refused: "));
}

TEST_F(SweepPages, EstimatesAddTheTimeAndTheLimiter) {
  EXPECT_EQ(
      seen({"--arch", "ada", "--estimate", "--set", "board.clock_mhz=1000,2000"},
           "return [tipsOf(all('.line-plot')[0], ['End']), column('limiter'), texts('#rows .comparison')];"),
      "board.clock_mhz=2000/speed-up 2.00×/limited by launch/best,launch;launch,"
      "Speed-up is in the estimated time of the whole launch, against the first row that ran.");
}

TEST_F(SweepPages, RowsThatLeaveOutTrafficAreMarked) {
  const std::string partial = folder_.write("partial.trace", "note \"skipped\" incomplete=1\n0 ld.b32 [0]\n");
  EXPECT_EQ(seen({partial, "--arch", "ada"},
                 "return [all('.warning').length, column('remark'), marksIn('.line-plot .incomplete')];"),
            "1,baseline;baseline, incomplete,1");
}

TEST_F(SweepPages, SeveralWorkloadsOpenOnASummaryThatCanBeSaved) {
  const std::string columns = folder_.write("columns.trace", "0-7 ld.b32 [128 * lane]\n");
  EXPECT_EQ(seen({columns, "--arch", "hopper", "--design", "@<b>:banks.count=33", "--design", "banks.ports=2",
                  "--design", "refused:banks.count=33,banks.hash=xor", "--design", "same:banks.count=32"},
                 R"(
      const [area, strips] = all('#summary figure');
      const files = [await savedSvg(area), await savedSvg(strips)];
      const csv = (await saved(area.querySelector('.save-csv'))).split('\n');
      return [all('section')[0].id, texts('#summary td:first-child'), all('.pareto circle').length,
              tipsOf(all('.pareto')[0], ['Home']).replace(/ in .*?²/g, ''), marksIn('.strips .dots'), all('main b').length,
              csv[0], csv[1].split(',')[0], files.flatMap(drawingFaults),
              files.map(file => /within 2%|on the Pareto front/.exec(file.textContent))].join('|');)"),
            "summary|@<b>;banks.ports=2;unchanged;same;refused|3|unchanged: 1.00×/same: 1.00×|6|0|"
            "design,area_mm2,geomean_speedup,pareto,baseline,missing,incomplete|'@<b>||"
            "on the Pareto front,within 2%");
}

TEST_F(SweepPages, TwoAxesGiveAHeatMapThatTurnsWhileTheListKeepsTheFocus) {
  EXPECT_EQ(seen({"--arch", "ada", "--set", "banks.count=32,33", "-D", "STRIDE=2,4,32"}, R"(
      choose('Figure', 'wavefronts');
      const first = texts('.heat-map .value');
      field('Across').focus();
      choose('Across', 'banks.count');
      const csv = await saved(all('figure .save-csv')[0]);
      return [first, texts('.heat-map .value'), document.activeElement === field('Across'), field('Down').value,
              csv.split('\n').slice(0, 3).join(';')].join('|');)"),
            "2;4;32;1;1;1|2;1;4;1;32;1|true|STRIDE|banks.count,STRIDE,wavefronts,remark;32,2,2,baseline;33,2,"
            "1,best");
}

TEST_F(SweepPages, FurtherAxesBecomePanelsAndChoices) {
  EXPECT_EQ(seen({"--arch", "volta,ada", "--set", "crossbar.broadcast=multicast,none", "--set",
                  "banks.count=32,64,128", "-D", "STRIDE=0,0,0,0"},
                 R"(
      choose('Figure', 'wavefronts');
      const first = all('.value')[0].textContent;
      choose('crossbar.broadcast', 'none');
      return [all('.heat-map').length, first, all('.value')[0].textContent, all('figure h3')[1].textContent].join('|');)"),
            "2|1|32|Map of wavefronts by STRIDE and banks.count, for ada, crossbar.broadcast=none");
}

TEST_F(SweepPages, PageTextAndSavedChartNameWhatWasChanged) {
  const std::string chip = folder_.write("mine.toml", "base = \"ada\"\n[banks]\ncount = 16\nports = 2\n");
  const std::string changes =
      "Changed from ada: banks.count=16 (was 32). Set for every row: banks.ports=1. "
      "Designs: wide (banks.width_bytes=8). Defined: STRIDE=2.";
  EXPECT_EQ(seen({"--arch", chip, "--set", "banks.ports=1", "-D", "STRIDE=2", "--design",
                  "wide:banks.width_bytes=8", "--design", "banks.hash=xor"},
                 R"(
      const lines = all('text', await savedSvg(all('figure')[0])).map(line => line.textContent);
      return [texts('#changes'), lines[0], lines.slice(-4).join(' ')].join('|');)"),
            changes + "|Plot of speed-up by design|" + changes);
  EXPECT_THAT(std::regex_replace(text_, std::regex("\n"), " "), HasSubstr(changes));
}

TEST_F(SweepPages, EveryRowCanBeReachedSortedFilteredAndSaved) {
  EXPECT_EQ(seen({"--arch", "ada", "-D", "STRIDE=64..328:2,33,-1"}, R"(
      const first = () => column('STRIDE').split(';')[0];
      const seen = [];
      click('Last page');
      seen.push(texts('#rows .count'), column('remark').includes('refused: '));
      for (let press = 0; press < 3; press++) seen.push((click('wavefronts'), first()));
      for (const shortcut of all('#rows .offers button')) seen.push((shortcut.click(), shortcut.textContent), column('STRIDE'));
      for (const text of ['STRIDE<=70 wavefronts = 2', 'REFUSED', 'bank-conflicts<1', 'nothing']) seen.push((filter(text), column('STRIDE')));
      filter('');
      for (const event of ['beforeprint', 'afterprint']) seen.push((dispatchEvent(new Event(event)), all('#rows tbody tr').length));
      return [...seen, (await saved(all('#rows .save-csv')[0])).split('\n').length - 2].join('|');)"),
            "101 to 135 of 135 rows|true|33|64|64|1 best|33|1 refused|-1|66;70|-1|33||135|100|135");
}

TEST_F(SweepPages, ComparesWithAnyBaselineAsTheTerminalDoes) {
  const std::string idle = folder_.write("idle.trace", "param STRIDE = 1\nkernel idle\n");
  const std::string partial = folder_.write(
      "partial.trace", "param STRIDE = 1\nnote \"skipped\" incomplete=1\n0 ld.b32 [8 * STRIDE * lane]\n");
  const Words grid{idle, partial, "--arch", "tesla,ada", "-D", "STRIDE=-1,1,3,8,32", "--no-summary"};
  const std::string rows = R"(
      return all('#rows tbody tr:not(.failed)').map(row =>
        `${texts('[data-label=speed-up]', row).replace('×', '') || '-'} ${row.lastChild.textContent};`).join('');)";
  const auto expect_alike = [&](Words options, const std::string& choices) {
    options.insert(options.begin(), grid.begin(), grid.end());
    const std::string chosen = seen(grid, choices + rows, {kLaptop});
    EXPECT_EQ(seen(options, rows, {kLaptop}), chosen);
    EXPECT_EQ(compared_in_text(), chosen);
    EXPECT_THAT(chosen, HasSubstr("1.00 baseline"));
  };
  expect_alike({}, "");
  expect_alike({"--baseline", "STRIDE=8"}, R"(choose("Baseline's STRIDE", '8');)");
  expect_alike({"--baseline", "arch=ada", "--baseline", "input=" + partial},
               R"(choose("Baseline's arch", 'ada'); choose("Baseline's input", inputs.values[2]);)");
}

/// Draws both charts for grids that no quick sweep gives, and lists what is wrong with them.
constexpr const char* kOddGrids = R"(
    const upTo = (count, valueOf = String) => Array.from({length: count}, (_, index) => valueOf(index));
    const long = index => `/a/very/long/path/that/${index}/goes/on/and/on/and/on/kernel<float, 128, true>.cu`;
    const grids = {
      'one value': [upTo(1), upTo(1), () => 7],
      'one column': [upTo(1), upTo(24), (_, row) => row],
      'all refused': [upTo(5), upTo(2), () => null],
      'all equal': [upTo(5), upTo(3), () => 4],
      'zeros': [upTo(3), upTo(2), () => 0],
      'tiny': [upTo(3), upTo(2), (column, row) => (column + row) / 1e4],
      'huge': [upTo(9, index => String(1e14 * index)), upTo(2), (column, row) => 10 ** (2 * column + row)],
      'ten million': [upTo(4), upTo(2), column => 9999999 + column],
      'wide': [upTo(33), upTo(3), (column, row) => column * row % 7 ? 11.33 : null],
      'every eighth': [upTo(129), upTo(1), column => column % 8 ? null : 2],
      'long names': [upTo(7, long), upTo(5, long), (column, row) => column + row],
      'many names': [upTo(71, index => `suite:kernel_${index}`), upTo(2), column => column],
      'thousands': [upTo(5000, index => String(index - 2500)), upTo(2), (column, row) => column % 97 ? column % 13 + row : null],
      'square': [upTo(120), upTo(120), (column, row) => column * row % 11],
    };
    const faults = [];
    for (const [name, [columns, names, valueAt]] of Object.entries(grids)) {
      const axis = values => ({name: name === 'long names' ? long('name') : name, values, numeric: !isNaN(values[0])});
      const cells = names.map((_, row) => columns.map((_, column) =>
        ({value: valueAt(column, row), row: {best: column === columns.length - 1 && row === 0, baseline: column + row === 0}})));
      const plane = {across: axis(columns), down: axis(names), names, cells, tipOf: cell => `is ${cell.value}`};
      const values = cells.flat().map(cell => cell.value);
      const [results, written] = [values.filter(value => value !== null).length, values.length <= MOST_WRITTEN_CELLS];
      for (const figure of FIGURES.slice(0, 2)) {
        const expect = (holds, what) => holds || faults.push(`${name}, ${figure.label}: ${what}`);
        const isLined = names.length <= MOST_LINES;
        plots.replaceChildren(savable({title: name}, heatMap(plane, figure, plots.clientWidth, extent(values), written),
            isLined && linePlot(plane, figure, plots.clientWidth)));
        for (const drawing of all('.scroll > svg', plots)) {
          drawingFaults(drawing).forEach(fault => expect(false, fault));
          expect(drawing.width.baseVal.value <= plots.clientWidth, 'too wide');
          expect(all('.missing', drawing).length > 0 === results < values.length, 'marks of missing results');
          expect(tipsOf(drawing, ['End']) === `is ${cells[0].at(-1).value}`, 'the last tip');
        }
        expect(all('.value', plots).length === (written ? results : 0), 'values');
        expect(marksIn('.heat-map .best') === 1 && marksIn('.heat-map .baseline') === 1, 'frames');
        expect(!isLined || results === 0 || marksIn('.line-plot .marker') > 0 || all('.series')[0].getTotalLength() > 100, 'nothing drawn');
        if (name === 'every eighth') expect(marksIn('.line-plot .marker') === 17, 'lone points');
        if (name === 'all equal') expect(texts('.legend', plots).includes('0, 1, 2 (equal)'), 'equal lines');
        if (name === 'long names') drawingFaults(await savedSvg(plots.firstChild)).forEach(fault => expect(false, fault));
      }
    }
    return faults.join('\n');)";

TEST_F(SweepPages, ChartsStayWholeOnOddGrids) { EXPECT_EQ(seen({"--arch", "ada"}, kOddGrids), ""); }

TEST_F(SweepPages, LinesThatPartlyMeetKeepTheirMarkersApart) {
  EXPECT_EQ(seen({"--arch", "ada", "--set", "banks.count=32,64", "-D", "STRIDE=1,3,5,32"}, R"(
      choose('Figure', 'wavefronts');
      const places = all('.line-plot .marker').map(path => path.getAttribute('d').match(/[\d.]+/g).map(Number));
      return [places[1][0] - places[0][0] > 6, places[1][1] === places[0][1]];)"),
            "true,true");
}

}  // namespace
}  // namespace smemsim::test
