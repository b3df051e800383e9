#include "gc/marker.h"

#include "gc/array_chunk.h"
#include "gc/roots.h"
#include "objects/loader_data.h"

namespace weft {

Marker::Marker(const Marking& marking)
    : snapshot_(marking.snapshot),
      references_(marking.references),
      largest_ordinary_object_(snapshot_.regions.largest_ordinary_object()) {
  discovered.takes_all_soft = marking.clears_all_soft;
}

void Marker::reach(LoaderData* data) {
  // Relaxed: the flag only elects the worker that visits the roots.
  if (!data || data->marked.load(std::memory_order_relaxed) || data->marked.exchange(true, std::memory_order_relaxed))
    return;
  data->visit_roots([&](Ref* root) { reach(*root); });
}

// Acquires, because the program may have just made the loader's data.
[[gnu::always_inline]] inline void Marker::reach_loaders_of(Ref object, const Class& klass) {
  if (!klass.loader_data->marked.load(std::memory_order_relaxed)) reach(klass.loader_data);
  if (klass.shape == Shape::kMirror) {
    if (const Class* mirrored = class_of_mirror(object)) reach(mirrored->loader_data);
  } else if (klass.shape == Shape::kLoader) {
    reach(load_field<LoaderData*, AccessMode::kAcquireRelease>(object, special_offsets.loader_data));
  }
}

// Slots are read relaxed: only objects that were whole before the snapshot are followed.
[[gnu::always_inline]] inline void Marker::mark(Ref object) {
  const Class& klass = *object->klass();
  size_t size = object_size(object, klass);
  if (!snapshot_.live.mark(object, size > largest_ordinary_object_ ? sizeof(Object) : size, is_alone)) return;
  reach_loaders_of(object, klass);
  if (klass.shape != Shape::kPlain) {
    if (ArrayChunks::is_worthwhile(object, klass)) return queue.push(ArrayChunks::whole(object));
    Ref referent = is_reference_object(klass) ? decode(load<AccessMode::kPlain>(referent_slot(object))) : nullptr;
    if (snapshot_.is_unmarked(referent) && !references_.discover(object, klass.shape, discovered)) reach(referent);
  }
  for_each_strong_slot(object, klass, [&](NarrowRef* slot) { reach(slot); });
}

void Marker::reach_from(Ref object) {
  reach_loaders_of(object, *object->klass());
  for_each_slot(object, *object->klass(), [&](NarrowRef* slot) { reach(slot); });
}

void Marker::drain(size_t limit) {
  // A chunk of an array is the work of many objects, and a concurrent marking must soon look up.
  constexpr size_t kTasksPerChunk = 64;
  perform_prefetched(
      queue, limit, [](Task task) { __builtin_prefetch(reinterpret_cast<void*>(task)); },
      [&](Task task) __attribute__((always_inline)) {
        if (!ArrayChunks::is_one(task)) [[likely]]
          return mark(reinterpret_cast<Ref>(task));
        limit -= std::min(limit, kTasksPerChunk);
        ArrayChunks::scan(task, queue, [&](NarrowRef* slot) { reach(slot); });
      });
}

std::vector<LoaderData*> unmark_loaders() {
  return list_loader_data([](LoaderData& data) {
    data.marked.store(false, std::memory_order_relaxed);
    return data.is_permanent();
  });
}

std::vector<DiscoveredReferences*> discovered_by(const TracerTeam<Marker>& team) {
  std::vector<DiscoveredReferences*> discovered;
  for (const auto& marker : team) discovered.push_back(&marker->discovered);
  return discovered;
}

}  // namespace weft
