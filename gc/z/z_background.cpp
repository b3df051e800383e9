// What ZHeap's background thread does.
#include "base/clock.h"
#include "base/flags.h"
#include "gc/z/z_heap.h"

namespace weft::z {
namespace {

constexpr size_t kLeastActivity = 4 * kMiB, kMostCommittedAhead = 64 * kMiB;
constexpr size_t kLeastWorthShrinking = 32 * kMiB;

int64_t seconds_in_nanos(double seconds) { return static_cast<int64_t>(std::min(seconds, 1e9) * kNanosPerSecond); }

}  // namespace

Deadline ZHeap::work_in_background(Thread& self) {
  while (!background_.is_stopping()) {
    std::optional<Request> request = collector_.next_request();
    if (!request && flags.StressConcurrentCycles) {
      run_collection(self, {Effort::kMajor, "Concurrent Stress"});
      return Deadline::after_millis(1);
    }
    if (!request) break;
    run_collection(self, *request);
  }
  if (background_.is_stopping()) return Deadline::never();
  commit_memory_ahead(self, SIZE_MAX);
  size_t trigger = collector_.policy().young_trigger();
  size_t step = std::max(layout_.regions.spare_committed_count() * sizes_.region / 2, kLeastActivity);
  wake_at_.store(std::min(trigger, layout_.allocated_bytes() + step), std::memory_order_relaxed);
  return tend_quiet_heap(self);
}

void ZHeap::run_collection(Thread& self, Request request) {
  collector_.collect(self, request);
  bool is_major = request.effort != Effort::kMinor;
  if (is_major) last_full_nanos_.store(monotonic_nanos(), std::memory_order_relaxed);
  give_back_memory(self, is_major && flags.ZUncommit ? collector_.policy().busy_capacity() : sizes_.max);
}

// A cycle that fell behind would cost more than the page faults, so during one they get a quarter of the time, or
// half if the program is about to take them itself.
void ZHeap::Tending::operator()(Thread& self) const {
  int64_t start = monotonic_nanos();
  if (start < heap.next_commit_nanos_) return;
  heap.commit_memory_ahead(self, 1);
  heap.give_back_memory(self, heap.sizes_.max);
  int64_t end = monotonic_nanos();
  bool is_urgent = heap.layout_.regions.spare_committed_count() * heap.sizes_.region < kMostCommittedAhead / 2;
  heap.next_commit_nanos_ = end + (is_urgent ? 1 : 3) * std::min(end - start, 5 * kNanosPerMilli);
}

// So that the program does not wait for page faults.
void ZHeap::commit_memory_ahead(Thread& self, size_t most_regions) {
  size_t used = layout_.used_bytes(), upcoming = collector_.policy().upcoming_need(layout_.allocated_bytes());
  // A program that is about to end should not have paid for much.
  size_t wanted =
      std::min({upcoming, kMostCommittedAhead, used / 2, sizes_.soft_max - std::min(sizes_.soft_max, used)});
  if (layout_.regions.spare_committed_count() >= wanted / sizes_.region) return;
  SafeRegion safe(self);
  while (layout_.regions.commit_one_ahead(wanted / sizes_.region) && --most_regions > 0 &&
         layout_.allocated_bytes() < collector_.policy().young_trigger()) {
  }
}

void ZHeap::give_back_memory(Thread& self, size_t keep_bytes) {
  // The tails that have been trimmed count as committed.
  size_t keep =
      layout_.regions.used_count() + (keep_bytes - std::min(keep_bytes, layout_.used_bytes())) / sizes_.region;
  if (layout_.regions.committed_count() <= keep) return;
  SafeRegion safe(self);
  while (layout_.regions.uncommit_one_above(keep) && layout_.allocated_bytes() < collector_.policy().young_trigger()) {
  }
}

// Runs the collections that a program that allocates little will not.
Deadline ZHeap::tend_quiet_heap(Thread& self) {
  int64_t now = monotonic_nanos(), wait = INT64_MAX;
  if (flags.ZCollectionInterval > 0) {
    wait = last_full_collection_nanos() + seconds_in_nanos(flags.ZCollectionInterval) - now;
    if (wait <= 0) run_collection(self, {Effort::kMajor, "Timer"});
  }
  if (layout_.allocated_bytes() >= allocated_at_last_activity_ + kLeastActivity) {
    allocated_at_last_activity_ = layout_.allocated_bytes();
    last_activity_nanos_ = now;
    has_shrunk_ = false;
  }
  size_t floor = sizes_.promised + sizes_.min_young;
  bool may_shrink = flags.ZUncommit && !has_shrunk_ &&
                    layout_.regions.committed_count() * sizes_.region >= floor + kLeastWorthShrinking;
  if (may_shrink) {
    int64_t until_quiet = last_activity_nanos_ + seconds_in_nanos(static_cast<double>(flags.ZUncommitDelay)) - now;
    wait = std::min(wait, until_quiet);
    if (until_quiet <= 0) {
      run_collection(self, {Effort::kFull, "Proactive"});
      has_shrunk_ = true;
      collector_.policy().forget_growth();
      give_back_memory(self, std::max(floor, layout_.used_bytes() / 8 * 9 + kLeastWorthShrinking / 2));
    }
  }
  return wait == INT64_MAX ? Deadline::never() : Deadline::after_nanos(std::max<int64_t>(wait, 0));
}

}  // namespace weft::z
