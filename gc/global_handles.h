#pragma once

#include "gc/heap.h"

namespace weft {

// Roots at stable addresses, for JNI and for the VM's own long-lived objects. Thread-safe; no safepoint.
// A weak one is cleared when its object dies, and is read through load_weak_handle.
Ref* new_global_handle(Ref object);
void delete_global_handle(Ref* handle);
Ref* new_weak_handle(Ref object);
void delete_weak_handle(Ref* handle);
inline Ref load_weak_handle(const Ref* handle) { return *handle; }

// Every heap adds this to its roots by itself.
RootSource& global_handle_roots();

}  // namespace weft
