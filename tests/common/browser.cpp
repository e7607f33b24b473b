#include "tests/common/browser.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

#include "src/support/text.h"
#include "tests/common/files.h"
#include "tests/common/program.h"

namespace smemsim::test {
namespace {

/// Waits for the files job0.js, job1.js and so on, each of which calls `show`. It prints what the page in the
/// frame answers, in hexadecimal, since each browser quotes its console in another way.
constexpr std::string_view kDriver = R"(<!DOCTYPE html><body style="margin: 0"><script>
let job = 0;
function poll() {
  const script = Object.assign(document.createElement('script'), {src: `job${job}.js`});
  script.onerror = () => setTimeout(() => { script.remove(); poll(); }, 20);
  document.head.append(script);
}
function show(width, height, scheme) {
  const frame = Object.assign(document.createElement('iframe'), {src: `page${job++}.html`, width, height});
  frame.style = `border: 0; color-scheme: ${scheme}`;
  document.body.replaceChildren(frame);
  frame.getBoundingClientRect();  // sizes it before its page starts
}
onmessage = ({data}) => {
  const bytes = new TextEncoder().encode(data.join('\0'));
  console.log(`ANSWER:${Array.from(bytes, byte => byte.toString(16).padStart(2, '0')).join('')}:END`);
  poll();
};
poll();
</script>)";

/// Firefox prints its console, stays off the network, and starts few processes.
constexpr std::string_view kFirefoxPreferences = R"(
user_pref("devtools.console.stdout.content", true);
user_pref("focusmanager.testmode", true);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("app.normandy.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("browser.preonboarding.enabled", false);
user_pref("termsofuse.bypassNotification", true);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.newtab.preload", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
)";

std::vector<std::string> chromium_in(const ScratchFolder& folder) {
  std::vector<std::string> command = split(
      "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
      "--disable-component-update --disable-sync --disable-extensions --disable-dev-shm-usage "
      "--no-proxy-server "
      "--enable-logging=stderr --window-size=1400,1100",
      ' ');
  if (geteuid() == 0) command.emplace_back("--no-sandbox");  // Chromium does not start as root otherwise
  command.emplace_back("--host-resolver-rules=MAP * ~NOTFOUND");
  command.push_back("--user-data-dir=" + folder.path("profile"));
  return command;
}

std::vector<std::string> firefox_in(const ScratchFolder& folder) {
  std::filesystem::create_directory(folder.path("profile"));
  folder.write("profile/user.js", kFirefoxPreferences);
  return {"firefox-esr", "--headless", "--offline", "--no-remote", "--profile", folder.path("profile")};
}

/// A running browser, which shows one page after another in a frame of the wanted size.
class Browser {
 public:
  explicit Browser(std::vector<std::string> (*command_in)(const ScratchFolder&)) {
    std::vector<std::string> command = command_in(folder_);
    name_ = command.front();
    // All that it writes stays in the folder. TMPDIR is relative, since a socket's path must be short.
    command.insert(command.begin(), {"env", "--chdir", folder_.path(), "HOME=" + folder_.path(), "TMPDIR=."});
    command.push_back("file://" + folder_.write("driver.html", kDriver));
    std::vector<char*> argv(command.size() + 1);
    for (std::size_t index = 0; index < command.size(); ++index) argv[index] = command[index].data();

    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0 || (process_ = fork()) < 0)
      throw std::runtime_error("cannot start " + name_);
    if (process_ == 0) {
      setpgid(0, 0);
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      dup2(ends[1], STDOUT_FILENO);
      dup2(ends[1], STDERR_FILENO);
      execvp(argv[0], argv.data());
      _exit(1);
    }
    close(ends[1]);
    output_ = ends[0];
  }
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser() {
    kill(-process_, SIGKILL);
    waitpid(process_, nullptr, 0);
    close(output_);
  }

  const std::string& name() const { return name_; }

  void show(const std::string& page, const Screen& screen) {
    folder_.write(fmt::format("page{}.html", jobs_), page);
    const std::string job =
        fmt::format("show({}, {}, '{}');", screen.width, screen.height, screen.is_dark ? "dark" : "light");
    std::filesystem::rename(folder_.write("unfinished", job), folder_.path(fmt::format("job{}.js", jobs_++)));
  }

  /// The script's result, and then the console's messages.
  std::vector<std::string> answer() {
    constexpr std::string_view kStart = "ANSWER:";
    while (printed_.find(":END") == std::string::npos) read_more();
    const std::size_t end = printed_.find(":END");
    std::vector<std::string> texts(1);
    for (std::size_t at = printed_.find(kStart) + kStart.size(); at < end; at += 2) {
      const char byte = static_cast<char>(std::stoi(printed_.substr(at, 2), nullptr, 16));
      if (byte == '\0') texts.emplace_back();
      if (byte != '\0') texts.back() += byte;
    }
    printed_.erase(0, end + 1);
    return texts;
  }

 private:
  void read_more() {
    constexpr int kPatienceMs = 120'000;
    std::array<char, 65536> buffer{};
    pollfd waiting{output_, POLLIN, 0};
    const ssize_t bytes =
        poll(&waiting, 1, kPatienceMs) == 1 ? read(output_, buffer.data(), buffer.size()) : 0;
    if (bytes <= 0) throw std::runtime_error(name_ + " did not answer: " + printed_);
    printed_.append(buffer.data(), static_cast<std::size_t>(bytes));
  }

  ScratchFolder folder_;
  std::string name_;
  pid_t process_ = 0;
  int output_ = -1;
  unsigned jobs_ = 0;
  std::string printed_;
};

/// The probe comes before the page's own script, to hear its errors.
std::string with_test(std::string page, const std::string& script) {
  page.insert(page.find("</head>"),
              "<script>" + read_file(source_path("tests/common/browser_probe.js")) + "</script>");
  return page + "<script>probe.run(async function() { with (probe.helpers) {" + script + "\n}});</script>";
}

}  // namespace

void BrowserTest::SetUp() {
  for (const char* const browser : {"chromium", "firefox-esr"}) {
    if (!is_on_path(browser)) GTEST_SKIP() << browser << " is not on PATH";
  }
}

Visit visit(const std::string& page, const std::string& script, const std::vector<Screen>& screens) {
  static std::array<Browser, 2> browsers{Browser(chromium_in), Browser(firefox_in)};
  const std::string tested = with_test(page, script);
  for (Browser& browser : browsers) {
    for (const Screen& screen : screens) browser.show(tested, screen);
  }
  Visit seen;
  for (Browser& browser : browsers) {
    for (const Screen& screen : screens) {
      const std::string place = fmt::format("{} at {} px: ", browser.name(), screen.width);
      const std::vector<std::string> texts = browser.answer();
      if (&browser == browsers.data() && &screen == screens.data()) seen.result = texts.front();
      EXPECT_EQ(texts.front(), seen.result) << place << "the result differs from the first";
      for (std::size_t index = 1; index < texts.size(); ++index) seen.console.push_back(place + texts[index]);
    }
  }
  return seen;
}

}  // namespace smemsim::test
