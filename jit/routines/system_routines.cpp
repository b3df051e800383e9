// Copying arrays, the clocks and the functions of Math.
#include "base/clock.h"
#include "gc/access.h"
#include "gc/bulk_chunks.h"
#include "jit/routines/authoring.h"
#include "objects/java_math.h"

namespace weft::jit {
namespace {

bool holds_range(Ref array, int32_t start, int32_t count) {
  return array && (start | count) >= 0 && count <= array_length(array) - start;
}

Answer copy_array(Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t count) {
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
  } else if (!copy_fitting_references(source, source_index, target, target_index, count)) {
    return kDeclined;  // The arrays do not overlap, so the method can copy the same elements again.
  }
  return 0;
}

int64_t read_nano_time() { return monotonic_nanos(); }
int64_t read_time_millis() { return epoch_nanos() / kNanosPerMilli; }

}  // namespace

void add_system_routines(std::vector<Routine>& routines) {
  constexpr std::string_view kSystem = "java/lang/System", kMath = "java/lang/Math";
  constexpr Routine::Traits kPure = {.is_pure = true};
  routines.insert(routines.end(),
                  {
                      routine<copy_array>(kSystem, "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V"),
                      routine<read_nano_time>(kSystem, "nanoTime", "()J"),
                      routine<read_time_millis>(kSystem, "currentTimeMillis", "()J"),
                      routine<java::sine>(kMath, "sin", "(D)D", kPure),
                      routine<java::cosine>(kMath, "cos", "(D)D", kPure),
                      routine<java::tangent>(kMath, "tan", "(D)D", kPure),
                      routine<java::exponential>(kMath, "exp", "(D)D", kPure),
                      routine<java::logarithm>(kMath, "log", "(D)D", kPure),
                      routine<java::power>(kMath, "pow", "(DD)D", kPure),
                  });
}

}  // namespace weft::jit
