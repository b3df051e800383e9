#pragma once

#include "gc/heap.h"
#include "gc/snapshot_barrier.h"

namespace weft {

// Roots at stable addresses, for JNI and for the VM's own long-lived objects. For any Running thread; no safepoint.
// A strong one is read with load_root().
// A weak one is cleared when its object dies, and is read only through the two functions below.
Ref* new_global_handle(Ref object);
void delete_global_handle(Ref* handle);
Ref* new_weak_handle(Ref object);
// Gives a new object to one whose own has died. Others may be reading it.
void reset_weak_handle(Ref* handle, Ref object);
void delete_weak_handle(Ref* handle);
inline Ref load_weak_handle(const Ref* handle) { return revive(load_root(handle)); }
// Only for comparing: the object is not kept alive.
inline Ref peek_weak_handle(const Ref* handle) {
  Ref object = load_root(handle);
  return has_died(object) ? nullptr : object;
}

// Every heap adds this to its roots by itself.
RootSource& global_handle_roots();

}  // namespace weft
