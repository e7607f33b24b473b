#include <algorithm>
#include <unordered_map>

#include "src/frontend/accelsim/traced_kernel.h"

namespace smemsim::accelsim {
namespace {

constexpr std::string_view kNoExit = "No warp reaches an EXIT, so the file may be cut.";

class RawKernel : public TracedKernel {
 public:
  using TracedKernel::TracedKernel;

  std::unique_ptr<Block> next_block() override {
    if (!is_read_) read_all();
    if (pending_.empty()) return nullptr;
    auto block = blocks_.extract(pending_.back());
    pending_.pop_back();
    return translator_.close_block(block.key(), std::move(block.mapped()));
  }

  std::optional<double> progress() const override {
    return recorded::progress_in_two_passes(source_, wanted_blocks_ - pending_.size(), wanted_blocks_);
  }

 private:
  void read_all() {
    is_read_ = true;
    lines_end_in_blank_ = line_.ends_with(' ');
    for (; !line_.empty(); advance()) read_line();
    for (const auto& [index, warps] : blocks_) {
      if (is_wanted(index)) pending_.push_back(index);
    }
    std::ranges::sort(pending_, std::greater());
    wanted_blocks_ = pending_.size();
    check_exits();
    translator_.close_kernel(blocks_.size());
  }

  void read_line() {
    recorded::Fields fields(line_, source_);
    const recorded::Dim3 position{fields.decimal("the block's x, or #BEGIN_TB"),
                                  fields.decimal("the block's y"), fields.decimal("the block's z")};
    const std::uint64_t index = header_.launch.block_index(position, source_);
    const unsigned warp = checked_warp(fields.decimal("the warp"));
    std::vector<OpenWarp>& warps = blocks_[index];
    if (!is_wanted(index)) return;
    if (warp >= warps.size()) warps.resize(warp + 1);

    const recorded::Role role = first_sampled_ ? translator_.translate_with_step(fields, warps[warp])
                                               : translator_.translate(fields, warps[warp]);
    has_exits_ |= role == recorded::Role::kExit;
    if (source_.line_was_ended() || line_.ends_with(' ') || role == recorded::Role::kExit) return;
    // Nothing else shows whether the last number has all its digits.
    if (lines_end_in_blank_ || (fields.done() && role == recorded::Role::kShared)) {
      source_.fail("the file is cut inside this line; if the line is whole, add a line end");
    }
  }

  /// No marker closes a raw trace, but each warp of a whole one ends with an EXIT.
  void check_exits() {
    for (const std::uint64_t index : pending_) {
      const std::vector<OpenWarp>& warps = blocks_.at(index);
      const auto running = std::ranges::find_if(warps, &OpenWarp::is_running);
      if (running == warps.end()) continue;
      if (!has_exits_) return findings_.lack(kNoExit, 0);
      source_.fail(fmt::format("the file is cut: warp {} of block {} has not reached its EXIT",
                               running - warps.begin(), index));
    }
  }

  std::unordered_map<std::uint64_t, std::vector<OpenWarp>> blocks_;
  std::vector<std::uint64_t> pending_;  ///< the next block last
  std::size_t wanted_blocks_ = 0;
  bool is_read_ = false;
  bool has_exits_ = false;
  bool lines_end_in_blank_ = false;  ///< as the tracer's do
};

}  // namespace

std::unique_ptr<TracedKernel> read_raw(OpenedTrace trace, IndexSet wanted) {
  return std::make_unique<RawKernel>(std::move(trace), std::move(wanted));
}

}  // namespace smemsim::accelsim
