#include "memory_model/clock_history.h"

#include <bit>
#include <thread>
#include <utility>

namespace weft {

void ClockHistory::widen(size_t width) {
  constexpr size_t kWordsInLine = sizeof(Line) / sizeof(uint32_t);
  auto ring = std::make_unique<Ring>();
  ring->stride = static_cast<uint32_t>(std::max(kWordsInLine, std::bit_ceil(kFirstTime + width)));
  ring->lines = std::make_unique<Line[]>(size_t{kDepth} * ring->stride / kWordsInLine);
  for (uint32_t place = 0; place < kDepth; ++place)
    std::copy_n(newest_ring_->entry(place), newest_ring_->stride, ring->entry(place));
  ring->narrower = std::move(newest_ring_);
  newest_ring_ = std::move(ring);
  ring_.store_release(newest_ring_.get());
}

// Nobody does more than copy a vector under it.
class MergeHistory::Guard {
 public:
  explicit Guard(MergeHistory& history) : is_busy_(history.is_busy_) {
    constexpr int kSpins = 100;
    // Pairs with the release below.
    for (int tries = 0; is_busy_.exchange(true, std::memory_order_acquire); ++tries)
      tries < kSpins ? __builtin_ia32_pause() : std::this_thread::yield();
  }
  ~Guard() { is_busy_.store(false, std::memory_order_release); }
  Guard(const Guard&) = delete;

 private:
  std::atomic<bool>& is_busy_;
};

uint64_t MergeHistory::record(std::span<const uint32_t> times) {
  Guard guard(*this);
  std::vector<uint32_t>& entry = entries_[++count_ % kDepth];
  if (forgotten_.size() < entry.size()) forgotten_.resize(entry.size());
  join_times(forgotten_.data(), entry);
  entry.assign(times.begin(), times.end());
  return count_;
}

uint32_t MergeHistory::copy(uint64_t number, Times& times) {
  Guard guard(*this);
  const std::vector<uint32_t>& entry = count_ - number < kDepth ? entries_[number % kDepth] : forgotten_;
  std::ranges::copy(entry, times.begin());
  return static_cast<uint32_t>(entry.size());
}

}  // namespace weft
