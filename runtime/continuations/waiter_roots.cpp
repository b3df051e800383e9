#include "runtime/continuations/waiter_roots.h"

#include <array>
#include <bit>
#include <list>

#include "base/mutex.h"
#include "gc/global_handles.h"
#include "runtime/loading/known.h"
#include "runtime/support/allocation.h"

namespace weft {

struct WaiterRootPool;

struct WaiterRootPage {
  static constexpr int kSeats = 64;
  static constexpr uint64_t kAllSeats = UINT64_MAX;

  Ref* array;
  WaiterRootPool* pool;
  // Under the pool's mutex.
  uint64_t free_seats = kAllSeats;
  std::list<WaiterRootPage>::iterator position{};
};

struct alignas(kCacheLineSize) WaiterRootPool {
  Mutex mutex;
  // Those with a free seat come first.
  std::list<WaiterRootPage> pages GUARDED_BY(mutex);
};

namespace {

// Several, so that carriers rarely meet. Never destroyed: daemon threads outlive static destructors.
WaiterRootPool& waiter_root_pool(const Thread& self) {
  static auto* const kPools = new std::array<WaiterRootPool, 32>;
  return (*kPools)[static_cast<size_t>(self.native_id) % kPools->size()];
}

}  // namespace

Result<WaiterRoots> WaiterRoots::take(Thread& self) {
  WaiterRootPool& pool = waiter_root_pool(self);
  for (Ref array = nullptr;;
       array = TRY(new_object_array(self, *object_class.if_loaded(), 2 * WaiterRootPage::kSeats))) {
    MutexLock lock(pool.mutex);
    if (pool.pages.empty() || pool.pages.front().free_seats == 0) {
      if (!array) continue;
      pool.pages.push_front({new_global_handle(array), &pool});
      pool.pages.front().position = pool.pages.begin();
    }
    WaiterRoots roots;
    roots.page_ = &pool.pages.front();
    uint64_t& free_seats = roots.page_->free_seats;
    roots.seat_ = static_cast<size_t>(std::countr_zero(free_seats));
    free_seats &= free_seats - 1;
    if (free_seats == 0) pool.pages.splice(pool.pages.end(), pool.pages, pool.pages.begin());
    return roots;
  }
}

void WaiterRoots::give_back() const {
  set(nullptr, nullptr);
  WaiterRootPool& pool = *page_->pool;
  MutexLock lock(pool.mutex);
  // Only the first may stay empty, or a single thread that blocks again and again would make a page each time.
  auto drop_if_empty = [&](std::list<WaiterRootPage>::iterator page) NO_THREAD_SAFETY_ANALYSIS {
    if (page == pool.pages.begin() || page->free_seats != WaiterRootPage::kAllSeats) return;
    delete_global_handle(page->array);
    pool.pages.erase(page);
  };
  bool was_full = page_->free_seats == 0;
  page_->free_seats |= uint64_t{1} << seat_;
  auto former_first = pool.pages.begin();
  if (was_full) pool.pages.splice(former_first, pool.pages, page_->position);
  drop_if_empty(was_full ? former_first : page_->position);
}

void WaiterRoots::set(Ref thread, Ref object) const {
  store_element<Ref>(load_root(page_->array), 2 * seat_, thread);
  store_element<Ref>(load_root(page_->array), 2 * seat_ + 1, object);
}

Ref WaiterRoots::thread() const { return load_element<Ref>(load_root(page_->array), 2 * seat_); }
Ref WaiterRoots::object() const { return load_element<Ref>(load_root(page_->array), 2 * seat_ + 1); }

}  // namespace weft
