#include "tests/common/browser.h"

#include <unistd.h>

#include "src/support/text.h"
#include "tests/common/files.h"
#include "tests/common/program.h"

namespace smemsim::test {
namespace {

/// The result goes into a script element, whose text the dump of the document does not escape.
std::string with_result_kept(const std::string& script) {
  return "<script>document.body.append(Object.assign(document.createElement('script'), "
         "{type: 'test/result', text: String((() => {" +
         script + "\n})())}));</script>";
}

std::string result_in(const std::string& dom) {
  const std::string opening = "<script type=\"test/result\">";
  const std::size_t found = dom.rfind(opening);
  if (found == std::string::npos) return "the script did not finish";
  const std::size_t start = found + opening.size();
  return dom.substr(start, dom.rfind("</script>") - start);
}

}  // namespace

void BrowserTest::SetUp() {
  if (!is_on_path("chromium")) GTEST_SKIP() << "chromium is not on PATH";
}

Visit visit(const std::string& page, const std::string& script) {
  const ScratchFolder folder;
  std::vector<std::string> command = split(
      "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
      "--disable-component-update --disable-sync --enable-logging=stderr --window-size=1280,900 --dump-dom",
      ' ');
  if (geteuid() == 0) command.emplace_back("--no-sandbox");  // Chromium does not start as root otherwise
  command.push_back("--user-data-dir=" + folder.path("profile"));
  command.push_back("file://" + folder.write("page.html", page + with_result_kept(script)));
  const Outcome outcome = run_program(command);
  if (outcome.status != 0) throw std::runtime_error("chromium failed: " + outcome.err);

  Visit seen{result_in(outcome.out), outcome.out, {}};
  for (const std::string& line : split(outcome.err, '\n')) {
    if (line.find(":CONSOLE") != std::string::npos) seen.console.push_back(line);
  }
  return seen;
}

}  // namespace smemsim::test
