// What G1Heap does between pauses.
#include <unistd.h>

#include "base/clock.h"
#include "base/flags.h"
#include "gc/g1/g1_heap.h"

namespace weft::g1 {
namespace {

// The barrier stays on, and its log grows, until the mixed pauses are over. So they do not wait for allocation forever.
constexpr int64_t kLongestMixedGapMillis = 100, kMillisBetweenLogChecks = 2;
constexpr size_t kMostStoredSlotBuffers = 128;
constexpr int64_t kLongestCommitNanos = 5 * kNanosPerMilli;
constexpr size_t kLeastWorthShrinking = 32 * kMiB;
constexpr useconds_t kMicrosBetweenIdlePauses = 20'000;

}  // namespace

Deadline G1Heap::work_in_background(Thread& self) {
  (*this)(self);
  if (cycle_) run_cycle(self);
  if (background_.is_stopping()) return Deadline::never();
  if (!flags.StressConcurrentCycles) return tend_quiet_heap(self);
  if (layout_.remembered.is_complete)
    collect_young(self);
  else
    start_cycle(self, "Concurrent Stress");
  return Deadline::after_millis(1);
}

void G1Heap::operator()(Thread& self) {
  if (is_refinement_due_.load(std::memory_order_relaxed) &&
      is_refinement_due_.exchange(false, std::memory_order_relaxed))
    refinement_.run(self);
  if (barrier_logs().stored_slots.backlog() > kMostStoredSlotBuffers) collect_young(self);
  if (needs_memory_ahead_) commit_memory_ahead(self);
}

// A marking that fell behind would cost more than the page faults, so during one they get a quarter of the time.
void G1Heap::commit_memory_ahead(Thread& self) {
  int64_t start = monotonic_nanos();
  if (cycle_ && start < next_commit_in_cycle_) return;
  needs_memory_ahead_ = false;
  size_t wanted = policy_.upcoming_need();
  bool has_more = false;
  {
    SafeRegion safe(self);
    do has_more = regions_.commit_one_ahead(wanted);
    while (has_more && !is_marking());
  }
  needs_memory_ahead_ |= has_more;
  int64_t end = monotonic_nanos();
  next_commit_in_cycle_ = end + 3 * std::min(end - start, kLongestCommitNanos);
}

void G1Heap::run_cycle_pause(Thread& self, uint64_t number, PausePurpose purpose,
                             FunctionRef<void(const Roots&)> operation) {
  SafeMutexLock lock(self, pause_mutex_);
  stop_the_world(self, purpose, [&](const Roots& roots) {
    run_pause(roots, kCyclePause, number, [&](PauseRecord& record) {
      announce_pause(record, {.name = purpose == PausePurpose::kRemark ? "Pause Remark" : "Pause Cleanup"});
      operation(roots);
    });
  });
}

void G1Heap::run_cycle(Thread& self) {
  bool is_complete = cycle_->run(self);
  cycle_.reset();
  if (is_complete) {
    policy_.record_marking_end(monotonic_nanos(), occupancy());
    layout_.remembered.is_complete = true;
    if (!layout_.remembered.next_candidate()) end_mixed_phase();
    is_short_of_room_.store(policy_.is_short_of_room(), std::memory_order_relaxed);
    last_full_nanos_.store(monotonic_nanos(), std::memory_order_relaxed);
  }
  // Pairs with is_marking().
  is_marking_.store(false, std::memory_order_release);
  marking_ended_.notify_all();
  give_back_memory(self, std::max(policy_.busy_capacity(), sizes_.initial / sizes_.region));
}

void G1Heap::give_back_memory(Thread& self, size_t keep) {
  SafeRegion safe(self);
  while (!is_marking() && regions_.uncommit_one_above(keep)) {
  }
}

// Runs the pauses that a program that allocates little will not.
Deadline G1Heap::tend_quiet_heap(Thread& self) {
  auto millis_left = [&](int64_t gap) { return gap - (monotonic_nanos() - last_young_pause_end_) / kNanosPerMilli; };
  auto interval = static_cast<int64_t>(std::min<size_t>(flags.G1PeriodicGCInterval, INT32_MAX));
  if (cycle_) return Deadline::after_millis(0);
  if (layout_.remembered.is_complete) {
    if (interval > 0 && millis_left(kLongestMixedGapMillis) <= 0) collect_young(self);
    return Deadline::after_millis(kMillisBetweenLogChecks);
  }
  if (interval == 0) return Deadline::never();
  if (millis_left(interval) > 0) return Deadline::after_millis(millis_left(interval));
  size_t floor = sizes_.promised + sizes_.min_young;
  if (has_shrunk_since_allocation_ || regions_.committed_count() * sizes_.region < floor + kLeastWorthShrinking) {
    return Deadline::after_millis(interval);
  }

  start_cycle(self, "G1 Periodic Collection");
  if (cycle_) run_cycle(self);
  while (layout_.remembered.is_complete && !background_.is_stopping()) {
    collect_young(self);
    SafeRegion safe(self);
    usleep(kMicrosBetweenIdlePauses);
  }
  has_shrunk_since_allocation_ = true;
  policy_.forget_eden_growth();
  size_t in_use = regions_.used_count();
  give_back_memory(self, std::max(floor / sizes_.region, in_use + in_use / 8 + policy_.eden_budget()));
  return Deadline::after_millis(0);
}

}  // namespace weft::g1
