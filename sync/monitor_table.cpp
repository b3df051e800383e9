#include "sync/monitor_table.h"

#include <algorithm>

#include "sync/lock_word.h"
#include "threads/handshake.h"

namespace weft {
namespace {

constexpr size_t kFirstMonitorCount = 64;
// Up to here the table doubles whenever it runs out, which keeps the safepoints that it causes rare.
constexpr size_t kAmpleMonitorCount = 4096;

// Returns whether the monitor is spare now.
bool try_deflate(Monitor& monitor) {
  if (!monitor.object) return true;
  if (!monitor.is_idle()) return false;
  // Relaxed: every other thread has stopped.
  monitor.object->lock_word.store_relaxed(make_lock_word(monitor.hash.load(std::memory_order_relaxed), kUnlockedTag));
  monitor.object = nullptr;
  return true;
}

}  // namespace

MonitorTable::MonitorTable() {
  add_monitors(kFirstMonitorCount);
  add_thread_observer(*this);
}

void MonitorTable::add_monitors(size_t count) {
  WEFT_CHECK(capacity() + count <= lock_payload(UINT32_MAX));
  Monitor* block = blocks_.emplace_back(std::make_unique<Monitor[]>(count)).get();
  for (Monitor& monitor : std::span(block, count)) {
    monitor.index = static_cast<uint32_t>(by_index_.size());
    by_index_.push_back(&monitor);
    by_use_.push_back(&monitor);
  }
}

// Relaxed here and below: the count only divides up what the last safepoint published.
size_t MonitorTable::in_use() const { return std::min(taken_.load(std::memory_order_relaxed), capacity()); }

Monitor* MonitorTable::try_take() {
  size_t position = taken_.fetch_add(1, std::memory_order_relaxed);
  return position < capacity() ? by_use_[position] : nullptr;
}

void MonitorTable::replenish(Thread& self) {
  size_t exhausted_capacity = capacity();
  at_safepoint(self, "DeflateMonitors", [&] {
    if (capacity() != exhausted_capacity) return;
    if (capacity() < kAmpleMonitorCount || in_use() > capacity() / 2) add_monitors(capacity());
  });
}

// A dead object's monitor is idle, so this frees those too, before the collector has touched their objects. The
// pause that ends a concurrent marking does the same, which leaves nothing to sweep_dead.
void MonitorTable::on_safepoint() {
  std::span used(by_use_.data(), in_use());
  auto spare = std::partition(used.begin(), used.end(), [](Monitor* monitor) { return !try_deflate(*monitor); });
  taken_.store(static_cast<size_t>(spare - used.begin()), std::memory_order_relaxed);
}

void MonitorTable::sweep_weak(FunctionRef<bool(Ref*)> update, bool /*young_only*/) {
  for (Monitor* monitor : std::span(by_use_.data(), in_use())) {
    // Whoever keeps the monitor busy has its object among their roots.
    bool alive = update(&monitor->object);
    WEFT_CHECK(alive);
  }
}

}  // namespace weft
