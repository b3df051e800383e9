#include "runtime/support/copying.h"

#include "gc/access.h"
#include "gc/bulk_chunks.h"
#include "gc/heap.h"
#include "runtime/loading/known.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"
#include "threads/handles.h"

namespace weft {
namespace {

std::string_view copied_element_name(const Class& array_class) {
  return array_class.shape == Shape::kReferenceArray ? "object array" : array_class.component->name->view();
}

[[gnu::cold]] Thrown throw_copy_mismatch(Thread& self, std::string_view from, std::string_view to) {
  return throw_new(self, kArrayStoreException, "arraycopy: type mismatch: can not copy {}[] into {}[]", from, to);
}

[[gnu::cold]] Thrown throw_unlike_arrays(Thread& self, const Class& from, const Class& to) {
  if (from.is_array() && to.is_array()) {
    return throw_copy_mismatch(self, copied_element_name(from), copied_element_name(to));
  }
  return throw_new(self, kArrayStoreException, "arraycopy: {} type {} is not an array",
                   from.is_array() ? "destination" : "source", (from.is_array() ? to : from).external_name());
}

[[gnu::cold]] Thrown throw_copy_bounds(Thread& self, Ref source, int64_t source_index, Ref target, int64_t target_index,
                                       int64_t length) {
  auto out_of_bounds = [&](std::string_view which, int64_t index, Ref array) {
    return throw_new(self, kArrayIndexOutOfBoundsException, "arraycopy: {} index {} out of bounds for {}[{}]", which,
                     index, copied_element_name(*array->klass()), array_length(array));
  };
  if (source_index < 0) return out_of_bounds("source", source_index, source);
  if (target_index < 0) return out_of_bounds("destination", target_index, target);
  if (length < 0) return throw_new(self, kArrayIndexOutOfBoundsException, "arraycopy: length {} is negative", length);
  if (source_index + length > array_length(source)) return out_of_bounds("last source", source_index + length, source);
  return out_of_bounds("last destination", target_index + length, target);
}

[[gnu::cold]] Thrown throw_element_mismatch(Thread& self, const Class& from, const Class& to) {
  if (!to.is_subtype_of(&from)) return throw_copy_mismatch(self, from.external_name(), to.external_name());
  return throw_new(self, kArrayStoreException,
                   "arraycopy: element type mismatch: can not cast one of the elements of {}[] to the type of the "
                   "destination array, {}",
                   from.external_name(), to.external_name());
}

}  // namespace

Result<> array_copy(Thread& self, Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t length) {
  if (!source || !target) return throw_new(self, kNullPointerException);
  const Class& from = *source->klass();
  const Class& to = *target->klass();
  bool holds_references = from.shape == Shape::kReferenceArray && to.shape == Shape::kReferenceArray;
  if (!holds_references && (&from != &to || !from.is_array())) return throw_unlike_arrays(self, from, to);
  if ((source_index | target_index | length) < 0 || length > array_length(source) - source_index ||
      length > array_length(target) - target_index) {
    return throw_copy_bounds(self, source, source_index, target, target_index, length);
  }
  auto copy_chunk = [&](Ref chunk_source, Ref chunk_target, size_t offset, size_t bytes) -> Result<> {
    size_t shift = from.element_shift;
    size_t first = static_cast<size_t>(source_index) + (offset >> shift);
    size_t first_target = static_cast<size_t>(target_index) + (offset >> shift);
    if (!holds_references) {
      copy_primitives(chunk_source, from.instance_size + (first << shift), chunk_target,
                      from.instance_size + (first_target << shift), bytes);
    } else if (&from == &to || from.component->is_subtype_of(to.component)) {
      copy_references(chunk_source, first, chunk_target, first_target, bytes >> shift);
    } else if (!copy_fitting_references(chunk_source, first, chunk_target, first_target, bytes >> shift)) {
      return throw_element_mismatch(self, *from.component, *to.component);
    }
    return {};
  };
  bool backwards = source == target && target_index > source_index;
  return for_each_bulk_chunk(self, source, target, static_cast<size_t>(length) << from.element_shift, backwards,
                             copy_chunk);
}

Result<Ref> clone_object(Thread& self, Ref object) {
  const Class& klass = *object->klass();
  if (!klass.is_array() && !klass.is_cloneable) {
    return throw_message(self, "java/lang/CloneNotSupportedException", klass.external_name());
  }
  Rooted kept(self, object);
  Ref copy = TRY(klass.is_array() ? new_array(self, klass, array_length(object)) : new_instance(self, klass));
  if (klass.is_array() && object_size(copy, klass) > kBulkBytesBetweenPolls) {
    Rooted kept_copy(self, copy);
    TRY(array_copy(self, kept.get(), 0, copy, 0, array_length(copy)));
    return kept_copy.get();
  }
  copy_object_body(kept.get(), copy);
  if (!klass.has_finalizer) return copy;
  kept.set(copy);
  TRY(register_if_finalizable(self, copy));
  return kept.get();
}

}  // namespace weft
