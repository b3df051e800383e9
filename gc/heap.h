// What the rest of the VM asks of a collector.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "base/function_ref.h"
#include "base/units.h"
#include "objects/class.h"
#include "objects/shadow.h"
#include "threads/thread.h"

namespace weft {

struct HeapImage;
class InspectedHeap;
class UnloadingPace;

// Roots of a higher layer. Threads and LoaderData are known to the collector already. A slot may hold null. A slot
// is visited once, and its object is not looked at while visiting.
//
// The first two run in a pause, on any thread, or beside the program. In that case slots are written with
// update_root(), no object has died, and whoever drops a strong root, or a weak one to a young object, calls
// keep_alive().
class RootSource {
 public:
  virtual ~RootSource() = default;
  virtual void visit_strong(FunctionRef<void(Ref*)> /*visit*/) {}
  // `update` follows the object if it has moved, or else clears the slot and returns false if it has died. That is
  // decided after finalizable objects have been kept, as for a phantom reference. A null slot gives true. An
  // object may be looked at only after `update` has returned true. With `young_only`, no class is unloaded.
  virtual void sweep_weak(FunctionRef<bool(Ref*)> /*update*/, bool /*young_only*/) {}
  // After sweep_weak, if any LoaderData is not live, and before those are freed: forget their metadata. This one
  // may also run beside the program; see gc/concurrent_unloading.h.
  virtual void unload_classes(UnloadingPace& /*pace*/) {}

  // The parts of a concurrent cycle, in order; see gc/snapshot_barrier.h. A full collection may end the cycle at any
  // safepoint, and nothing has_died() after that.

  // For roots that are used without load_root(). From the pause in which the second is called, one whose object
  // `is_concerned` must be loaded and revived before its next use. The first comes shortly before, and the second does
  // constant work.
  virtual void prepare_barriers(FunctionRef<bool(Ref)> /*is_concerned*/, bool /*young_only*/) {}
  virtual void raise_barriers() {}
  // Beside the program: drops every weak reference to an object that has_died(). Polls every few microseconds, and
  // young collections may run then.
  virtual void sweep_dead(Thread& /*self*/) {}
};

enum class CollectionCause { kAllocationFailure, kExplicit, kMetaspace, kMetaspaceGrowth, kCodeCache, kStress };
// As the log gives it.
std::string_view name_of(CollectionCause cause);

class Heap {
 public:
  // Sized by `flags`. Null, with the reason in `error`, if the sizes are unusable or cannot be reserved.
  static std::unique_ptr<Heap> create(std::string& error);
  virtual ~Heap() = default;

  // Before anything has been allocated: makes room at kHeapImageAddress for old objects, which the caller then reads
  // in; see gc/heap_image.h. False if the heap lies elsewhere.
  virtual bool admit_image(const HeapImage& image) = 0;

  // Zeroed memory of an aligned size, or null when even a full collection that clears soft references finds none.
  // A safepoint. The caller makes it an object before its next one.
  virtual std::byte* allocate_slow(Thread& self, size_t size) = 0;
  // The same when that has just failed, from a region kept back for small objects that the program believes it has
  // made already. No safepoint.
  virtual std::byte* allocate_from_reserve(size_t size) = 0;
  // Before a thread detaches.
  virtual void retire_tlab(Thread& self) = 0;
  // Collects the whole heap and unloads classes. A safepoint. For kMetaspaceGrowth it may return before it has.
  virtual void collect(Thread& self, CollectionCause cause) = 0;
  // Thread-safe. The source lasts as long as the heap. Adding one twice does nothing.
  virtual void add_root_source(RootSource& source) = 0;
  // A pinned object stays where it is. Pins nest.
  virtual void pin(Ref object) = 0;
  virtual void unpin(Ref object) = 0;
  // For sweep_weak, after `update`: an object that is not young needs no sweep with `young_only` from then on.
  virtual bool is_young(Ref object) const = 0;

  // The references that collections have cleared, linked through Reference.discovered.
  virtual bool has_pending_references() = 0;
  virtual Ref take_pending_references() = 0;
  virtual void wait_for_pending_references(Thread& self) = 0;

  virtual InspectedHeap& inspected() = 0;
  virtual size_t max_bytes() const = 0;
  virtual size_t committed_bytes() const = 0;
  virtual size_t used_bytes() const = 0;
  // On the monotonic clock; the heap's creation if there has been none.
  virtual int64_t last_full_collection_nanos() const = 0;
};

// The booted VM's heap.
inline constinit Heap* the_heap = nullptr;

// Null if the buffer is too small.
[[gnu::always_inline]] inline std::byte* allocate_in_tlab(Tlab& tlab, size_t size) {
  std::byte* start = tlab.top;
  if (size > static_cast<size_t>(tlab.end - start)) return nullptr;
  tlab.top = start + size;
  return start;
}

inline size_t array_size(const Class& array_class, size_t length) {
  size_t size = end_of_elements(array_class, length);
  if (array_class.is_checked) [[unlikely]]
    size += array_shadow_bytes(array_class, length);
  return size;
}

// Relaxed: the store that publishes the object releases these.
inline Ref make_instance(std::byte* memory, const Class& klass) {
  Ref object = reinterpret_cast<Ref>(memory);
  object->class_word.store_relaxed(static_cast<uint32_t>(reinterpret_cast<uintptr_t>(&klass)));
  return object;
}
inline Ref make_array(std::byte* memory, const Class& array_class, int32_t length) {
  Ref array = make_instance(memory, array_class);
  address_in<Shared<int32_t>>(array, kArrayLengthOffset)->store_relaxed(length);
  return array;
}

// `klass` is passed because the header may hold a forwarding address.
inline size_t object_size(Ref object, const Class& klass) {
  if (klass.is_array()) return array_size(klass, static_cast<size_t>(array_length(object)));
  if (klass.shape == Shape::kMirror)
    return address_in<Shared<uint32_t>>(object, special_offsets.mirror_size)->load_relaxed();
  return klass.instance_size;
}

}  // namespace weft
