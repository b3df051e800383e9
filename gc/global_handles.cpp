#include "gc/global_handles.h"

#include <algorithm>
#include <deque>
#include <vector>

#include "base/mutex.h"

namespace weft {
namespace {

// A free slot holds null, and the list of free ones is kept apart. So a collection can neither take a link for an
// object nor free a weak handle by clearing it.
class HandleTable {
 public:
  Ref* add(Ref object) {
    MutexLock lock(mutex_);
    if (free_slots_.empty()) return &slots_.emplace_back(object);
    Ref* slot = free_slots_.back();
    free_slots_.pop_back();
    *slot = object;
    return slot;
  }

  void reset(Ref* slot, Ref object) {
    MutexLock lock(mutex_);
    update_root(slot, object);
  }

  void remove(Ref* slot) {
    MutexLock lock(mutex_);
    *slot = nullptr;
    free_slots_.push_back(slot);
  }

  template <typename Visitor>
  void visit(Visitor visitor) {
    for (size_t next = 0; visit_slice(next, visitor);) {
    }
  }

  void clear_dead(Thread& self) {
    // Relaxed: a reader that still finds the object also finds that it has died.
    auto clear_if_dead = [](Ref* slot) {
      if (has_died(*slot)) store<AccessMode::kPlain>(slot, Ref{});
    };
    for (size_t next = 0; visit_slice(next, clear_if_dead);) self.poll();
  }

 private:
  // The program may be waiting for the lock. False after the last slice.
  template <typename Visitor>
  bool visit_slice(size_t& next, Visitor visitor) {
    constexpr size_t kSlotsPerSlice = 256;
    MutexLock lock(mutex_);
    for (size_t end = std::min(next + kSlotsPerSlice, slots_.size()); next < end; ++next) {
      if (slots_[next]) visitor(&slots_[next]);
    }
    return next < slots_.size();
  }

  Mutex mutex_;
  std::deque<Ref> slots_ GUARDED_BY(mutex_);
  std::vector<Ref*> free_slots_ GUARDED_BY(mutex_);
};

struct GlobalHandles final : RootSource {
  void visit_strong(FunctionRef<void(Ref*)> visit) override { strong.visit(visit); }
  void sweep_weak(FunctionRef<bool(Ref*)> update, bool /*young_only*/) override { weak.visit(update); }
  void sweep_dead(Thread& self) override { weak.clear_dead(self); }

  HandleTable strong, weak;
};

// Never destroyed: daemon threads use handles while the process exits.
GlobalHandles& global_handles() {
  static auto* handles = new GlobalHandles;
  return *handles;
}

}  // namespace

Ref* new_global_handle(Ref object) { return global_handles().strong.add(object); }
void delete_global_handle(Ref* handle) {
  keep_alive(load_root(handle));
  global_handles().strong.remove(handle);
}
Ref* new_weak_handle(Ref object) { return global_handles().weak.add(object); }
void reset_weak_handle(Ref* handle, Ref object) { global_handles().weak.reset(handle, object); }
void delete_weak_handle(Ref* handle) { global_handles().weak.remove(handle); }
RootSource& global_handle_roots() { return global_handles(); }

}  // namespace weft
