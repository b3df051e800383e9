#pragma once

#include <optional>

#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

struct TypedValue {
  BasicType type;
  Slot value;
};

// A reference is returned as it is, and void as null. A safepoint.
Result<Ref> box(Thread& self, TypedValue primitive);
// Empty for null and for anything but the eight wrappers.
std::optional<TypedValue> unbox(Ref object);
// An identity or widening primitive conversion (JLS 5.1.2), or empty if there is none.
std::optional<Slot> widen(TypedValue primitive, BasicType wanted);

}  // namespace weft
