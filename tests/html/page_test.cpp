#include "src/views/html/page.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <sstream>

#include "tests/common/browser.h"

namespace smemsim::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using PageFrame = BrowserTest;

std::string text_of(const Page& page) {
  std::ostringstream out;
  write_page(out, page);
  return out.str();
}

/// What `test` returns on a page that `script` builds.
std::string result_of(std::string_view script, const std::string& test,
                      const std::vector<Screen>& screens = {kLaptop, kPhone}) {
  const Visit seen = visit(text_of({"A page", "", script, "{}"}), test, screens);
  EXPECT_THAT(seen.console, IsEmpty());
  return seen.result;
}

TEST_F(PageFrame, KeepsTheUsersTextAsText) {
  const std::string name = "</title></script><!--<b>{data}&amp;";
  const Visit seen = visit(text_of({name, "", "main.append(html('p', {}, data));", '"' + name + '"'}),
                           "return [document.title, main.innerText, document.querySelectorAll('b').length];");
  EXPECT_EQ(seen.result, name + ',' + name + ",0");
  EXPECT_THAT(seen.console, IsEmpty());
}

TEST_F(PageFrame, MayNotLoadAnythingBeyondItself) {
  const Visit seen = visit(text_of({"", "", "", "{}"}), R"(
      main.append(html('img', {src: 'data:image/svg+xml,<svg/>'}));
      await new Promise(resolve => addEventListener('securitypolicyviolation', resolve));)");
  EXPECT_THAT(seen.console, testing::AllOf(testing::SizeIs(4), Each(HasSubstr("Content Security Policy"))));
}

TEST_F(PageFrame, RoundsAsTheTerminalDoes) {
  std::vector<double> numbers{1.005, 2.675, 0.045, 1e15 + 0.5, 999.9995};
  for (int sixteenths = -40; sixteenths <= 40; ++sixteenths) numbers.push_back(sixteenths / 16.0);
  std::string expected;
  for (const double number : numbers) expected += fmt::format("{0:.0f} {0:.1f} {0:.2f} {0:.3f} ", number);
  EXPECT_EQ(
      result_of("", fmt::format("return [{}].flatMap(number => [0, 1, 2, 3].map(places => grouped(number, "
                                "places))).join(' ').replaceAll(',', '') + ' ' + grouped(1234567.25, 1);",
                                fmt::join(numbers, ","))),
      expected + "1,234,567.2");
}

constexpr std::string_view kFigure = R"(
    const drawing = svg('svg', {viewBox: '0 0 200 40', width: 100},
        svg('rect', {width: 20, height: 20, 'data-tip': 'first', style: 'fill: color-mix(in srgb, var(--good) 50%, var(--card))'}),
        svg('text', {x: 100, y: 10, 'data-tip': 'long '.repeat(90), 'dominant-baseline': 'central'}, '<b>\x01'));
    data.changes = ['Defined: PAD=1.'];
    main.append(changesNote(),
        savable({title: 'A title', note: 'x'.repeat(200), table: () => [['name', 'value'], ['=1+1', -1], ['a,"b"', null]]},
            tipsInTurn(drawing), legend([['var(--bad)', 'conflict'], ['var(--ink)', 'wide '.repeat(30)]])));)";

TEST_F(PageFrame, SavesAFigureThatStandsAloneInAnyTheme) {
  EXPECT_EQ(result_of(kFigure, R"(
      const file = await savedSvg(all('figure')[0]);
      const words = ['A title', '<b>?', 'conflict', 'A page', 'Defined: PAD=1.'];
      return [words.filter(word => !all('text', file).some(text => text.textContent === word)), drawingFaults(file),
              file.outerHTML.match(/var\(|class=| style=|color/),
              all('rect', file).map(rect => rect.getAttribute('fill').replace(/^#(7f|80)b[89]d[89]$/, 'mixed'))].join('|');)",
                      {kLaptop, kPhone, kDarkLaptop}),
            "|||#ffffff,mixed,#d55e00,#1b2430");
}

TEST_F(PageFrame, SavesDataWithoutFormulas) {
  EXPECT_EQ(result_of(kFigure, "return saved(all('.save-csv')[0]);"),
            "name,value\n'=1+1,-1\n\"a,\"\"b\"\"\",\n");
}

TEST_F(PageFrame, FollowsDarkModeButPrintsLight) {
  EXPECT_EQ(result_of("", R"(
      const ink = () => getComputedStyle(main).color;
      const before = ink();
      dispatchEvent(new Event('beforeprint'));
      return [before, ink()];)",
                      {kDarkLaptop}),
            "rgb(227, 232, 238),rgb(27, 36, 48)");
}

TEST_F(PageFrame, TipsAnswerToTouchAndKeysInsideTheWindow) {
  EXPECT_EQ(result_of(kFigure, R"(
      main.style = 'position: fixed; right: -200px; bottom: -60px; width: 320px';
      const seen = [tap(all('rect')[0]), tap(all('h3')[0])];
      main.style = '';
      drawing.focus();
      for (const key of ['End', 'ArrowLeft', 'Escape']) seen.push((press(key), tip().slice(0, 10)));
      return seen;)"),
            "first,no tooltip,long long ,first,no tooltip");
}

TEST_F(PageFrame, CopiesCodeOrElseSelectsIt) {
  EXPECT_EQ(result_of("main.append(copyable('a[i ^ 1] < 2'));", R"(
      const seen = [];
      for (const write of [async text => seen.push(text), () => Promise.reject()]) {
        navigator.clipboard.writeText = write;
        all('button')[0].click();
        await pause();
        seen.push(texts('button'));
      }
      return [seen, getSelection()];)"),
            "a[i ^ 1] < 2,Copied,Selected,a[i ^ 1] < 2");
}

}  // namespace
}  // namespace smemsim::test
