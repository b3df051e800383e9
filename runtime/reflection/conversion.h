// The conversions that reflection applies to arguments and array elements. They throw IllegalArgumentException, and
// are safepoints only then.
#pragma once

#include "objects/class.h"
#include "runtime/support/boxing.h"
#include "runtime/support/exceptions.h"

namespace weft {

inline Thrown throw_argument_mismatch(Thread& self) {
  return throw_message(self, kIllegalArgumentException, "argument type mismatch");
}

inline Result<Slot> widen_argument(Thread& self, TypedValue primitive, BasicType wanted) {
  if (std::optional<Slot> widened = widen(primitive, wanted)) return *widened;
  return throw_argument_mismatch(self);
}

inline Result<Slot> convert_argument(Thread& self, Ref argument, const Class& wanted) {
  if (!wanted.is_primitive()) {
    if (argument && !argument->klass()->is_subtype_of(&wanted)) return throw_argument_mismatch(self);
    return to_slot(argument);
  }
  if (!argument) return throw_new(self, kIllegalArgumentException);
  if (std::optional<TypedValue> primitive = unbox(argument))
    return widen_argument(self, *primitive, wanted.element_type);
  return throw_argument_mismatch(self);
}

}  // namespace weft
