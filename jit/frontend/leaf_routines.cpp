#include "jit/frontend/leaf_routines.h"

#include "base/clock.h"
#include "gc/access.h"
#include "gc/bulk_chunks.h"
#include "objects/class.h"
#include "objects/java_math.h"

namespace weft::jit {
namespace {

bool holds_range(Ref array, int32_t start, int32_t count) {
  return array && (start | count) >= 0 && count <= array_length(array) - start;
}

// The arrays differ in class and so do not overlap: after a misfit, the method can copy the same elements again.
int32_t copy_checked_references(Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t count) {
  const Class* wanted = target->klass()->component;
  const Class* accepted = wanted;
  for (int32_t i = 0; i < count; ++i) {
    Ref element = load_element<Ref>(source, source_index + i);
    if (element && element->klass() != accepted) {
      accepted = element->klass();
      if (!accepted->is_subtype_of(wanted)) return kDeclined;
    }
    store_element<Ref>(target, target_index + i, element);
  }
  return 0;
}

int32_t copy_array(Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t count) {
  if (!source || !target) return kDeclined;
  const Class& from = *source->klass();
  const Class& to = *target->klass();
  bool are_alike = from.shape == Shape::kReferenceArray ? to.shape == from.shape : &from == &to && from.is_array();
  if (!are_alike || !holds_range(source, source_index, count) || !holds_range(target, target_index, count))
    return kDeclined;
  auto bytes = [&](int32_t elements) { return static_cast<size_t>(elements) << from.element_shift; };
  if (bytes(count) > kBulkBytesBetweenPolls) return kDeclined;  // Only the method itself can poll.
  if (from.shape == Shape::kPrimitiveArray) {
    copy_primitives(source, from.instance_size + bytes(source_index), target, from.instance_size + bytes(target_index),
                    bytes(count));
  } else if (&from == &to || from.is_subtype_of(&to)) {
    copy_references(source, source_index, target, target_index, count);
  } else {
    return copy_checked_references(source, source_index, target, target_index, count);
  }
  return 0;
}

int64_t read_nano_time() { return monotonic_nanos(); }
int64_t read_time_millis() { return epoch_nanos() / kNanosPerMilli; }

LeafRoutine pure_math(std::string_view name, std::string_view descriptor, const void* function) {
  return {"java/lang/Math", name, descriptor, function, false, BasicType::kVoid, true};
}

}  // namespace

const LeafRoutine* find_leaf_routine(const Method& method) {
  static const LeafRoutine kRoutines[] = {
      {"java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", routine(copy_array), true},
      {"java/lang/System", "nanoTime", "()J", routine(read_nano_time), false},
      {"java/lang/System", "currentTimeMillis", "()J", routine(read_time_millis), false},
      pure_math("sin", "(D)D", routine(java::sine)),
      pure_math("cos", "(D)D", routine(java::cosine)),
      pure_math("tan", "(D)D", routine(java::tangent)),
      pure_math("exp", "(D)D", routine(java::exponential)),
      pure_math("log", "(D)D", routine(java::logarithm)),
      pure_math("pow", "(DD)D", routine(java::power)),
  };
  for (std::span<const LeafRoutine> group :
       {std::span(kRoutines).subspan(0), array_routines(), big_integer_routines()}) {
    for (const LeafRoutine& routine : group) {
      if (routine.name == method.name->view() && routine.class_name == method.holder->name->view() &&
          routine.descriptor == method.descriptor->view()) {
        return &routine;
      }
    }
  }
  return nullptr;
}

}  // namespace weft::jit
