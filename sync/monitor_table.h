// All monitors. Taking one is a single atomic increment; they are given back, and the table grows, only in safepoints.
// A Running thread that has read an inflated lock word may therefore use its monitor until its next safepoint.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "gc/heap.h"
#include "sync/monitor.h"
#include "threads/attach.h"

namespace weft {

class MonitorTable final : public RootSource, ThreadObserver {
 public:
  static MonitorTable& instance() {
    // Never destroyed: threads lock while the process exits.
    static auto* table = new MonitorTable;
    return *table;
  }

  Monitor& at(uint32_t index) const { return *by_index_[index]; }
  // A spare monitor, or null if there is none. No safepoint.
  Monitor* try_take();
  // Stops the world to deflate idle monitors, and adds more if too few were.
  void replenish(Thread& self);

  size_t in_use() const;
  size_t capacity() const { return by_index_.size(); }

  void sweep_weak(FunctionRef<bool(Ref*)> update, bool young_only) override;

 private:
  MonitorTable();
  void on_safepoint() override;
  void add_monitors(size_t count);

  std::vector<std::unique_ptr<Monitor[]>> blocks_;
  std::vector<Monitor*> by_index_;
  // Those in use come first, so a safepoint's work does not depend on the number of spares.
  std::vector<Monitor*> by_use_;
  // Runs past the end when the spares are gone.
  alignas(kCacheLineSize) std::atomic<size_t> taken_ = 0;
};

}  // namespace weft
