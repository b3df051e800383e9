#include "runtime/races/held_locks.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <unordered_map>

#include "base/mutex.h"
#include "runtime/threading/thread_object.h"
#include "sync/locking.h"

namespace weft {
namespace {

// The locks of virtual threads that have unmounted with some, by thread id.
struct ShelvedLocks {
  // Relaxed: a thread's own entry was made before it was handed to this carrier.
  Shared<size_t> count;
  Mutex mutex;
  std::unordered_map<int64_t, HeldLocks> by_thread GUARDED_BY(mutex);
};

ShelvedLocks& shelf_for(int64_t thread_id) {
  constexpr size_t kShelves = 64;
  static auto* shelves = new ShelvedLocks[kShelves];  // Daemon threads outlive static destructors.
  return shelves[static_cast<size_t>(thread_id) % kShelves];
}

}  // namespace

int32_t HeldLocks::assign_hash(Thread& self, Ref lock) { return try_identity_hash(self, lock); }

std::vector<std::string> HeldLocks::describe(Thread& self) const {
  std::vector<std::string> texts;
  auto add = [&](std::string text) {
    if (texts.size() < kMostLocks && std::ranges::find(texts, text) == texts.end()) texts.push_back(std::move(text));
  };
  for (Ref entry : std::span(self.locks.base, self.locks.top)) {
    Ref object = LockStack::object_of(entry);
    add(object->klass()->shape == Shape::kMirror
            ? class_of_mirror(object)->external_name() + ".class"
            : fmt::format("{}@{:x}", object->klass()->external_name(), try_identity_hash(self, object)));
  }
  for (const Lock& lock : std::span(locks_).first(count_)) {
    add(lock.is_for_reading
            ? "a read lock"
            : fmt::format("{}@{:x}", lock.may_be_unloaded ? "synchronizer" : lock.klass->external_name(), lock.hash));
  }
  return texts;
}

void HeldLocks::change_thread(Ref previous, Ref next) {
  if (count_ != 0) {
    int64_t id = ThreadObject(previous).id();
    ShelvedLocks& shelf = shelf_for(id);
    MutexLock lock(shelf.mutex);
    shelf.by_thread[id] = *this;
    shelf.count.store_relaxed(shelf.by_thread.size());
    count_ = 0;
  }
  int64_t id = ThreadObject(next).id();
  ShelvedLocks& shelf = shelf_for(id);
  if (shelf.count.load_relaxed() == 0) return;
  MutexLock lock(shelf.mutex);
  if (auto entry = shelf.by_thread.extract(id)) *this = entry.mapped();
  shelf.count.store_relaxed(shelf.by_thread.size());
}

}  // namespace weft
