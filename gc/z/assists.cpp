#include "gc/z/assists.h"

#include "base/clock.h"
#include "gc/thread_state.h"
#include "threads/hold_ups.h"

namespace weft::z {
namespace {

constexpr int64_t kShortestAssistNanos = 30'000, kLongestAssistNanos = 250'000;

// The last of the room is worth more than short assists.
int64_t longest_instalment(Tax tax, size_t room) {
  constexpr size_t kMostStretch = 8;
  return kLongestAssistNanos * static_cast<int64_t>(std::clamp<size_t>(tax.below / 2 / (room + 1), 1, kMostStretch));
}

}  // namespace

int64_t nanos_owed(Tax tax, size_t room, size_t bytes) {
  if (room >= tax.below) return 0;
  auto share = [&](size_t of) { return static_cast<double>(bytes) / static_cast<double>(of + bytes); };
  return static_cast<int64_t>(static_cast<double>(tax.cycle_nanos) * (share(room) - share(tax.below)));
}

// The releases pair with the acquire in work_until(): they publish the work.
Assists::Offer::Offer(Assists& assists, SharedWork& work)
    : assists_(assists), outer_(assists.offered_.exchange(&work, std::memory_order_release)) {
  assists.heap_.progress.notify_all();
}

Assists::Offer::~Offer() { assists_.offered_.store(outer_, std::memory_order_release); }

bool Assists::work_until(Thread& self, int64_t deadline) {
  SharedWork* work = offered_.load(std::memory_order_acquire);
  return work && work->work([&] { return self.poll_requested() || monotonic_nanos() > deadline; });
}

void Assists::levy(Thread& self, size_t bytes) {
  Tax tax{below_.load(std::memory_order_relaxed), cycle_nanos_.load(std::memory_order_relaxed)};
  uint32_t ticket = heap_.progress.ticket();
  size_t room = heap_.room();
  int64_t& owed = collector_state_of(self).owed_nanos;
  owed = room >= tax.below ? 0 : owed + nanos_owed(tax, room, bytes);
  if (owed < kShortestAssistNanos) return;

  HoldUp hold_up(self, HoldUpKind::kAssist, "Allocation Assist");
  int64_t start = monotonic_nanos(), instalment = std::min(owed, longest_instalment(tax, room));
  bool has_worked = work_until(self, start + instalment);
  if (!has_worked) {
    SafeRegion safe(self);
    heap_.progress.wait(ticket, Deadline::after_nanos(instalment));
  }
  int64_t paid = monotonic_nanos() - start;
  owed -= paid;
  MutexLock lock(mutex_);
  ++totals_.count;
  (has_worked ? totals_.working_nanos : totals_.waiting_nanos) += paid;
  totals_.longest_nanos = std::max(totals_.longest_nanos, paid);
}

void Assists::work_or_wait(Thread& self, uint32_t ticket) {
  if (work_until(self, monotonic_nanos() + kLongestAssistNanos)) return self.poll();
  // Work that others hold may come back without a notification.
  bool is_offered = offered_.load(std::memory_order_relaxed);
  SafeRegion safe(self);
  heap_.progress.wait(ticket, is_offered ? Deadline::after_nanos(kLongestAssistNanos) : Deadline::never());
}

AssistTotals Assists::take_totals() {
  MutexLock lock(mutex_);
  return std::exchange(totals_, {});
}

}  // namespace weft::z
