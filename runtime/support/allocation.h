// Makes zeroed objects. Each is a safepoint and can throw OutOfMemoryError.
#pragma once

#include <span>

#include "objects/class.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// `klass` is concrete. This does not initialise it.
Result<Ref> new_instance(Thread& self, const Class& klass);
// These also throw NegativeArraySizeException.
Result<Ref> new_array(Thread& self, const Class& array_class, int32_t length);
Result<Ref> new_primitive_array(Thread& self, BasicType element, int32_t length);
Result<Ref> new_object_array(Thread& self, Class& element, int32_t length);
Result<Ref> new_multi_array(Thread& self, const Class& array_class, std::span<const int32_t> lengths);
// Hands a new instance to the finalizer thread if its class needs that.
Result<> register_if_finalizable(Thread& self, Ref object);
// Memory that the caller makes an object before its next safepoint.
Result<std::byte*> allocate_object_memory(Thread& self, size_t size);

}  // namespace weft
