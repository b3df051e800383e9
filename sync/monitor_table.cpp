#include "sync/monitor_table.h"

#include <new>
#include <utility>
#include <vector>

#include "base/mutex.h"
#include "base/virtual_memory.h"
#include "sync/lock_word.h"
#include "sync/thread_sync.h"

namespace weft {
namespace {

constexpr size_t kMaxMonitors = kLowPayloadMask;

// Written before the first index is given out. Index 0 is not used.
constinit Monitor* all_monitors = nullptr;

class MonitorPool {
 public:
  static MonitorPool& instance() {
    // Never destroyed: threads lock while the process exits.
    static auto* pool = new MonitorPool;
    return *pool;
  }

  uint32_t take() {
    MutexLock lock(lock_);
    if (spare_.empty()) {
      if (count_ == kMaxMonitors) fatal("threads are waiting on more than 4194303 different objects");
      new (&all_monitors[++count_]) Monitor;
      return count_;
    }
    uint32_t index = spare_.back();
    spare_.pop_back();
    return index;
  }

  void give_back(uint32_t index) {
    MutexLock lock(lock_);
    spare_.push_back(index);
  }

  size_t count() {
    MutexLock lock(lock_);
    return count_;
  }

 private:
  MonitorPool() {
    all_monitors =
        reinterpret_cast<Monitor*>(reserve_memory((kMaxMonitors + 1) * sizeof(Monitor), Protection::kReadWrite));
    if (!all_monitors) fatal("cannot reserve address space for monitors");
  }

  Mutex lock_;
  std::vector<uint32_t> spare_ GUARDED_BY(lock_);
  uint32_t count_ GUARDED_BY(lock_) = 0;
};

}  // namespace

Monitor& monitor_at(uint32_t index) { return all_monitors[index]; }

uint32_t take_monitor() {
  uint32_t index = std::exchange(sync_of(*Thread::current()).spare_monitor, 0);
  return index != 0 ? index : MonitorPool::instance().take();
}

void give_back_monitor(uint32_t index) {
  uint32_t surplus = std::exchange(sync_of(*Thread::current()).spare_monitor, index);
  if (surplus != 0) MonitorPool::instance().give_back(surplus);
}

size_t monitor_count() { return MonitorPool::instance().count(); }

}  // namespace weft
