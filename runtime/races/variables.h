// Finds the shadow of a variable; see objects/shadow.h. Nothing here reaches a safepoint.
#pragma once

#include <string>

#include "base/function_ref.h"
#include "memory_model/access_history.h"
#include "objects/shadow.h"

namespace weft {

struct ShadowedVariable {
  Ref object;
  Shared<Stamp>* word;  // Where its releases go.
  uint8_t mask = 0;     // Zero unless it is checked.
  size_t offset = 0;
  BasicType type = BasicType::kVoid;

  AccessHistory& history() const { return *reinterpret_cast<AccessHistory*>(word); }
};

inline Shared<Stamp>& own_word_of(Ref object) {
  const Class& klass = *object->klass();
  return *address_in<Shared<Stamp>>(object,
                                    klass.is_array() ? end_of_elements(klass, array_length(object)) : kOwnWordOffset);
}

inline ShadowedVariable variable_of_field(Ref object, const Field& field) {
  return {object, address_in<Shared<Stamp>>(object, field.shadow_offset ? field.shadow_offset : kOwnWordOffset),
          field.is_checked ? kWholeVariable : uint8_t{0}, field.offset, field.type};
}

inline ShadowedVariable variable_of_element(Ref array, size_t index) {
  const Class& klass = *array->klass();
  uint32_t shift = shadow_group_shift(klass.element_shift);
  size_t shadow =
      end_of_elements(klass, array_length(array)) + kShadowWordBytes + (index >> shift) * kCheckedShadowBytes;
  return {array, address_in<Shared<Stamp>>(array, shadow),
          shift == 0 ? kWholeVariable : static_cast<uint8_t>(1 << index % 8),
          klass.instance_size + (index << klass.element_shift), klass.element_type};
}

// As Unsafe names it. Memory outside the heap is not checked, and its releases share words by address.
ShadowedVariable variable_at(Ref object, size_t offset, BasicType type);
// Class.field, or the type of an array.
std::string name_of_variable(const ShadowedVariable& variable);

// For a clone, which has got its original's.
void clear_shadow_of_instance(Ref object);
// JLS 17.5: who sees `object` also sees what its final fields reach, however it was published. So this forgets the
// writes there that `is_published` accepts.
void forget_writes_behind_finals(Ref object, FunctionRef<bool(Stamp)> is_published);

}  // namespace weft
