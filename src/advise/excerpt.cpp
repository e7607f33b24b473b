#include "src/advise/excerpt.h"

namespace smemsim::advise {
namespace {

/// The input, and also whichever of its launches is current.
class Replay : public Input, private Kernel {
 public:
  Replay(const Excerpt& excerpt, KernelInfo kernel, std::span<const Site> sites)
      : excerpt_(excerpt), kernel_(std::move(kernel)), sites_(sites) {}

  Kernel* next_kernel() override {
    if (launches_started_ == excerpt_.launches.size()) return nullptr;
    ++launches_started_;
    blocks_started_ = 0;
    return this;
  }

 private:
  const KernelInfo& info() const override { return kernel_; }
  Site site(SiteId id) const override { return id < sites_.size() ? sites_[id] : Site{}; }

  std::unique_ptr<Block> next_block() override {
    const Excerpt::KeptLaunch& launch = excerpt_.launches[launches_started_ - 1];
    if (blocks_started_ == launch.size()) return nullptr;
    const Excerpt::KeptBlock& block = *launch[blocks_started_++];
    return std::make_unique<PackedBlock>(block.info, std::span(block.warps));
  }

  const Excerpt& excerpt_;
  KernelInfo kernel_;
  std::span<const Site> sites_;
  std::size_t launches_started_ = 0;
  std::size_t blocks_started_ = 0;
};

}  // namespace

std::unique_ptr<Input> Excerpt::open(const KernelInfo& kernel, std::span<const Site> sites) const {
  return std::make_unique<Replay>(*this, kernel, sites);
}

}  // namespace smemsim::advise
