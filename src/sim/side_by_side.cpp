#include "src/sim/side_by_side.h"

#include <sys/mman.h>

#include <atomic>
#include <deque>
#include <map>
#include <new>
#include <numeric>

#include "src/sim/kernel_runner.h"
#include "src/support/child_process.h"

namespace smemsim {

auto members_of(KernelResult& kernel) {
  return std::tie(kernel.name, kernel.totals, kernel.launch, kernel.is_complete, kernel.code, kernel.listed);
}
auto members_of(ArrayResult& array) { return std::tie(array.kernel, array.array, array.counts); }
auto members_of(KernelOutcome& kernel) {
  return std::tie(kernel.result, kernel.site_count, kernel.arrays, kernel.engine_sites, kernel.notes);
}

namespace {

/// What a worker tells its parent. A message holds one or more of these, each followed by its contents.
enum class News : std::uint8_t { kProgress, kKernel, kFailure, kSite, kWarp, kAccess, kDone };

/// Hands out the numbers of the kernels to all processes that inherit it.
class Tickets {
 public:
  Tickets() {
    void* const shared =
        mmap(nullptr, sizeof *next_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
    next_ = new (shared) std::atomic<std::size_t>(0);
  }
  Tickets(const Tickets&) = delete;
  Tickets& operator=(const Tickets&) = delete;
  ~Tickets() { munmap(next_, sizeof *next_); }

  std::size_t take() { return (*next_)++; }

 private:
  std::atomic<std::size_t>* next_;
};

class Worker {
 public:
  explicit Worker(Channel parent) : parent_(parent) {}

  void work(const Parameters& parameters, Input& input, SimulationOptions options, Tickets& tickets) {
    options.on_progress = [&](std::uint64_t accesses) {
      tell(News::kProgress, accesses, input.progress().value_or(0));
      flush();
    };
    try {
      RunResult run = empty_result(parameters, options);
      KernelRunner runner(parameters, options, run);
      input.begin_share();
      while (Kernel* const kernel = kernel_at(tickets.take(), input)) {
        tell(News::kKernel, position_, runner.run(*kernel, position_, 0));
        flush();
        ++position_;
      }
      run.sites.for_each([&](const SiteResult& site) { tell(News::kSite, site); });
      if (run.warps) run.warps->for_each([&](const WarpResult& warp) { tell(News::kWarp, warp); });
      if (run.accesses)
        run.accesses->for_each([&](const AccessResult& access) { tell(News::kAccess, access); });
      tell(News::kDone);
    } catch (const std::exception& error) {
      tell(News::kFailure, position_, CaughtError::of(error));
    }
    flush();
  }

 private:
  static constexpr std::size_t kMessageBytes = 64 << 10;

  Kernel* kernel_at(std::size_t wanted, Input& input) {
    while (position_ < wanted) {
      // A fault in a kernel that is skipped ranks after that kernel, whose own worker may find an earlier
      // one.
      ++position_;
      if (!input.skip_kernel()) return nullptr;
    }
    return input.next_kernel();
  }

  template <class... Contents>
  void tell(News news, const Contents&... contents) {
    pack(message_, news);
    (pack(message_, contents), ...);
    if (message_.size() >= kMessageBytes) flush();
  }
  void flush() {
    parent_.send(message_);
    message_.clear();
  }

  Channel parent_;
  std::string message_;
  std::size_t position_ = 0;  ///< of the kernel at which the input stands
};

/// Puts together what the workers tell.
class Gatherer {
 public:
  Gatherer(RunResult& run, const SimulationOptions& options)
      : run_(run), options_(options), accesses_(options.jobs) {}

  /// Returns whether the worker has more to tell.
  bool hear(std::size_t worker, std::string_view message) {
    while (!message.empty()) {
      switch (unpacked<News>(message)) {
        case News::kProgress: hear_progress(worker, message); break;
        case News::kKernel: hear_kernel(message); break;
        case News::kSite: run_.sites.add(unpacked<SiteResult>(message)); break;
        case News::kWarp: run_.warps->add(unpacked<WarpResult>(message)); break;
        case News::kAccess: run_.accesses->add(unpacked<AccessResult>(message)); break;
        case News::kFailure: hear_failure(message); return false;
        case News::kDone: return false;
      }
    }
    return true;
  }

  /// A failure counts once all kernels before it have ended well, since a run in one process would stop at
  /// the first. So this throws that one, if its time has come.
  void throw_first_failure(bool all_have_ended) const {
    if (!failures_.empty() && (all_have_ended || failures_.begin()->first <= run_.kernels.size()))
      failures_.begin()->second.rethrow();
  }

 private:
  void hear_progress(std::size_t worker, std::string_view& message) {
    unpack(message, accesses_[worker]);
    share_ = std::max(share_, unpacked<double>(message));
    if (options_.on_share) options_.on_share(share_);
    if (options_.on_progress) options_.on_progress(std::reduce(accesses_.begin(), accesses_.end()));
  }

  void hear_kernel(std::string_view& message) {
    const auto position = unpacked<std::size_t>(message);
    unpack(message, early_[position]);
    while (!early_.empty() && early_.begin()->first == run_.kernels.size())
      run_.add(std::move(early_.extract(early_.begin()).mapped()));
  }

  void hear_failure(std::string_view& message) {
    const auto position = unpacked<std::size_t>(message);
    failures_.try_emplace(position, unpacked<CaughtError>(message));
  }

  RunResult& run_;
  const SimulationOptions& options_;
  std::vector<std::uint64_t> accesses_;
  double share_ = 0;
  std::map<std::size_t, KernelOutcome> early_;  ///< kernels that have ended before an earlier one
  std::map<std::size_t, CaughtError> failures_;
};

/// A worker cannot know how many accesses came before its kernel, and numbers them from 1 in each.
void number_accesses_throughout(RunResult& run) {
  std::vector<std::uint64_t> earlier{0};
  for (const KernelResult& kernel : run.kernels)
    earlier.push_back(earlier.back() + kernel.totals.instructions);
  std::exchange(*run.accesses, {}).for_each([&](AccessResult& access) {
    access.id += earlier[access.kernel];
    run.accesses->add(access);
  });
}

}  // namespace

RunResult run_side_by_side(const Parameters& parameters, Input& input, const SimulationOptions& options) {
  Tickets tickets;
  std::deque<ChildProcess> workers;
  std::vector<const Channel*> awaited;
  for (unsigned count = 0; count < options.jobs; ++count) {
    workers.emplace_back([&](Channel parent) { Worker(parent).work(parameters, input, options, tickets); });
    awaited.push_back(&workers.back().channel());
  }

  RunResult run = empty_result(parameters, options);
  Gatherer gatherer(run, options);
  while (std::ranges::count(awaited, nullptr) != options.jobs) {
    for (const std::size_t worker : ready_channels(awaited, -1)) {
      const std::optional<std::string> message = awaited[worker]->receive();
      if (!message) throw MachineError({"smemsim"}, "a worker " + workers[worker].manner_of_end());
      if (!gatherer.hear(worker, *message)) awaited[worker] = nullptr;
      gatherer.throw_first_failure(false);
    }
  }
  gatherer.throw_first_failure(true);
  if (run.accesses) number_accesses_throughout(run);
  return run;
}

}  // namespace smemsim
