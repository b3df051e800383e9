// Types as java.lang.Class presents them. Nothing here reaches a safepoint.
#pragma once

#include "objects/class.h"

namespace weft {

// Null for Object, an interface or a primitive class.
inline Class* reflected_superclass(const Class& klass) {
  return klass.is_interface() || klass.is_primitive() ? nullptr : klass.super;
}

// A primitive class is assignable only to itself.
inline bool is_assignable(const Class& from, const Class& to) {
  return from.is_primitive() || to.is_primitive() ? &from == &to : from.is_subtype_of(&to);
}

}  // namespace weft
