#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "src/sim/access_life.h"
#include "src/views/explain/access_record.h"
#include "src/views/report/record.h"

// What the report page shows of single accesses.

namespace smemsim {

/// The page cuts each text of the user's to this.
inline constexpr std::size_t kLongestPageText = 320;

nlohmann::json page_object(const Record& record);

/// The pictures of accesses on the banks. Those that look alike are kept once.
class Pictures {
 public:
  explicit Pictures(const Config& config) : config_(config) {}

  /// Returns the index of the access's picture.
  std::size_t add(const AccessRecord& access);
  std::optional<std::size_t> find(AccessId id) const;
  std::size_t bytes() const { return bytes_; }
  const nlohmann::json& json() const { return pictures_; }

 private:
  const Config& config_;
  nlohmann::json pictures_ = nlohmann::json::array();
  std::map<std::string, std::size_t> by_text_;
  std::map<AccessId, std::size_t> by_access_;
  std::size_t bytes_ = 0;
};

/// The first accesses, in the order of issue, of those that are in flight in a window. It holds a bounded
/// number.
class AccessRows final : public LifeObserver {
 public:
  using LifeObserver::LifeObserver;

  void begin_kernel(const Kernel& kernel) override;
  void on_issue(Cycle cycle, unsigned scheduler, const Request& request) override;
  void on_bank_access(Cycle cycle, const Transit& transit) override;
  void on_complete(const Request& request) override;

  /// Adds as many of their pictures as fit a page, first those with conflicts.
  nlohmann::json json(Pictures& pictures) const;

 private:
  struct Entry {
    AccessLife life{};
    Site site{};
    AccessRecord record{};
  };

  void on_life(const AccessLife& life) override;
  bool is_left_out(AccessId id) const { return id >= first_left_out_; }

  AccessRecorder recorder_;
  const Request* completing_ = nullptr;
  std::map<AccessId, Entry> entries_;
  std::size_t passes_ = 0;
  AccessId first_left_out_ = std::numeric_limits<AccessId>::max();
  Cycle first_left_out_issue_ = kNever;
};

}  // namespace smemsim
