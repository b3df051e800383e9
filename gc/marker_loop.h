// The marker's loop, over one kind of heap slot. `Collector` derives from it, and supplies:
//   Ref follow(HeapSlot*)             the object to go on with, or null
//   bool set_mark(Ref, size_t size)   false if it was marked already
//   size_t perform_own(Task)          for a task with kOwnTaskTag; returns how many objects' work that was
#pragma once

#include "gc/array_chunk.h"
#include "gc/marker.h"
#include "objects/loader_data.h"

namespace weft {

inline constexpr Task kOwnTaskTag = 2;

template <typename Collector, typename HeapSlot>
class MarkerLoop : public Marker {
 public:
  void reach_from(Ref object) final {
    reach_loaders_of(object, *object->klass());
    for_each_slot<HeapSlot>(object, *object->klass(), [&](HeapSlot* slot) { reach_slot(slot); });
  }

  void drain(size_t limit) final {
    // A chunk of an array is the work of many objects, and a concurrent marking must soon look up.
    constexpr size_t kTasksPerChunk = 64;
    perform_prefetched(
        queue, limit, [](Task task) { __builtin_prefetch(reinterpret_cast<void*>(task)); },
        [&](Task task) __attribute__((always_inline)) {
          if (task % kObjectAlignment == 0) [[likely]]
            return mark(reinterpret_cast<Ref>(task));
          size_t cost = kTasksPerChunk;
          if (ArrayChunks::is_one(task))
            ArrayChunks::scan<HeapSlot>(task, queue, [&](HeapSlot* slot) { reach_slot(slot); });
          else
            cost = collector().perform_own(task);
          limit -= std::min(limit, cost);
        });
  }

 private:
  friend Collector;
  explicit MarkerLoop(const Marking& marking) : Marker(marking) {}

  Collector& collector() { return static_cast<Collector&>(*this); }

  [[gnu::always_inline]] void reach_slot(HeapSlot* slot) {
    if (Ref object = collector().follow(slot)) reach(object);
  }

  // Acquires, because the program may have just made the loader's data.
  [[gnu::always_inline]] void reach_loaders_of(Ref object, const Class& klass) {
    if (!marks_loaders_) return;
    if (!klass.loader_data->marked.load(std::memory_order_relaxed)) reach(klass.loader_data);
    if (klass.shape == Shape::kMirror) {
      if (const Class* mirrored = class_of_mirror(object)) reach(mirrored->loader_data);
    } else if (klass.shape == Shape::kLoader) {
      reach(load_field<LoaderData*, AccessMode::kAcquireRelease>(object, special_offsets.loader_data));
    }
  }

  // Slots are read relaxed: only objects that were whole before the snapshot are followed.
  [[gnu::always_inline]] void mark(Ref object) {
    const Class& klass = *object->klass();
    if (!collector().set_mark(object, object_size(object, klass))) return;
    reach_loaders_of(object, klass);
    if (klass.shape != Shape::kPlain) {
      if (ArrayChunks::is_worthwhile(object, klass)) return queue.push(ArrayChunks::whole(object));
      Ref referent = is_reference_object(klass) ? collector().follow(referent_slot<HeapSlot>(object)) : nullptr;
      if (!snapshot_.is_unmarked(referent) || !references_.discover(object, klass.shape, discovered)) reach(referent);
    }
    for_each_strong_slot<HeapSlot>(object, klass,
                                   [&](HeapSlot* slot) __attribute__((always_inline)) { reach_slot(slot); });
  }
};

}  // namespace weft
