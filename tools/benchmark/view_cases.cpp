#include <filesystem>

#include "tools/benchmark/cases.h"
#include "tools/benchmark/measure.h"
#include "tools/benchmark/workload.h"

namespace smemsim::bench {
namespace {

constexpr unsigned kRounds = 9;
constexpr Workload kMillionAccesses{.blocks = 125};

/// The CPU time of a run with `options` over that of the plain run.
double slowdown(const std::vector<std::string>& options) {
  const std::vector<std::string> plain{"run", "workload", "--arch", "hopper"};
  kMillionAccesses.write(plain[1]);
  std::vector<std::string> watched = plain;
  watched.insert(watched.end(), options.begin(), options.end());
  std::vector<double> ratios(kRounds);
  for (double& ratio : ratios)
    ratio = measure_smemsim(watched).cpu_seconds / measure_smemsim(plain).cpu_seconds;
  return median(ratios);
}

bool deep_window() {
  return show_at_most("times the plain run",
                      slowdown({"--wave", "out.vcd", "--from", "1500000", "--to", "1501000"}), 1.25);
}

bool timeline_window() {
  show("times the plain run", slowdown({"--timeline", "out.json", "--from", "1500000", "--to", "1501000"}));
  show("MB", static_cast<double>(std::filesystem::file_size("out.json")) / 1e6);
  return true;
}

bool report_page() {
  show("times the plain run", slowdown({"--html", "out.html"}));
  return show_at_most("MB", static_cast<double>(std::filesystem::file_size("out.html")) / 1e6, 5);
}

}  // namespace

std::vector<Case> view_cases() {
  return {{"views/deep-window", deep_window},
          {"views/timeline-window", timeline_window},
          {"views/report-page", report_page}};
}

}  // namespace smemsim::bench
