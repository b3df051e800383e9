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
    MutexLock lock(mutex_);
    for (Ref& slot : slots_) {
      if (slot) visitor(&slot);
    }
  }

  void clear_dead(Thread& self) {
    constexpr size_t kSlotsPerSlice = 256;
    for (size_t next = 0;; self.poll()) {
      MutexLock lock(mutex_);
      if (next == slots_.size()) return;
      for (size_t end = std::min(next + kSlotsPerSlice, slots_.size()); next < end; ++next) {
        // Relaxed: a reader that still finds the object also finds that it has died.
        if (has_died(slots_[next])) store<AccessMode::kPlain>(&slots_[next], Ref{});
      }
    }
  }

 private:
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
void delete_global_handle(Ref* handle) { global_handles().strong.remove(handle); }
Ref* new_weak_handle(Ref object) { return global_handles().weak.add(object); }
void reset_weak_handle(Ref* handle, Ref object) { global_handles().weak.reset(handle, object); }
void delete_weak_handle(Ref* handle) { global_handles().weak.remove(handle); }
RootSource& global_handle_roots() { return global_handles(); }

}  // namespace weft
