#include "runtime/support/allocation.h"

#include "gc/heap.h"
#include "runtime/interpreter/calls.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/known.h"
#include "runtime/support/exceptions.h"
#include "threads/handles.h"

namespace weft {
namespace {

constinit KnownMethod register_finalizee("java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V");

Result<> check_array_length(Thread& self, int32_t length) {
  if (length < 0) return throw_new(self, kNegativeArraySizeException, "{}", length);
  return {};
}

Result<Ref> new_nested_arrays(Thread& self, const Class& array_class, std::span<const int32_t> lengths) {
  Rooted array(self, TRY(new_array(self, array_class, lengths[0])));
  for (int32_t i = 0; lengths.size() > 1 && i < lengths[0]; ++i) {
    Ref inner = TRY(new_nested_arrays(self, *array_class.component, lengths.subspan(1)));
    store_element<Ref>(array.get(), i, inner);
  }
  return array.get();
}

// The class may be held by nothing but the object that is about to be made.
Result<std::byte*> allocate_for(Thread& self, const Class& klass, size_t size) {
  if (std::byte* memory = allocate_in_tlab(self.tlab, size)) return memory;
  Rooted mirror(self, klass.mirror_root ? klass.mirror() : nullptr);
  return allocate_object_memory(self, size);
}

}  // namespace

Result<std::byte*> allocate_object_memory(Thread& self, size_t size) {
  std::byte* memory = allocate_in_tlab(self.tlab, size);
  if (!memory) memory = the_heap->allocate_slow(self, size);
  if (!memory) return throw_out_of_memory(self, Exhausted::kHeap);
  return memory;
}

Result<Ref> new_instance(Thread& self, const Class& klass) {
  return make_instance(TRY(allocate_for(self, klass, klass.instance_size)), klass);
}

Result<Ref> new_array(Thread& self, const Class& array_class, int32_t length) {
  TRY(check_array_length(self, length));
  if (length > kMaxArrayLength) return throw_out_of_memory(self, Exhausted::kArraySize);
  return make_array(TRY(allocate_for(self, array_class, array_size(array_class, length))), array_class, length);
}

Result<Ref> new_primitive_array(Thread& self, BasicType element, int32_t length) {
  return new_array(self, primitive_array_class(element), length);
}

Result<Ref> new_object_array(Thread& self, Class& element, int32_t length) {
  Class* array_class = element.array_class.load_acquire();
  return new_array(self, array_class ? *array_class : *TRY(array_class_of(self, element)), length);
}

Result<Ref> new_multi_array(Thread& self, const Class& array_class, std::span<const int32_t> lengths) {
  for (int32_t length : lengths) TRY(check_array_length(self, length));
  return new_nested_arrays(self, array_class, lengths);
}

Result<> register_if_finalizable(Thread& self, Ref object) {
  if (!object->klass()->has_finalizer) return {};
  Rooted kept(self, object);
  Method* method = TRY(register_finalizee.get(self));
  return call(self, *method, kept.get());
}

}  // namespace weft
