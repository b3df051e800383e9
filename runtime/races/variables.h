// Finds the shadow of a variable; see objects/shadow.h. Nothing here reaches a safepoint.
#pragma once

#include <string>

#include "base/function_ref.h"
#include "jit/observed_site.h"
#include "memory_model/access_history.h"
#include "objects/shadow.h"

namespace weft {

[[gnu::always_inline]] inline Shared<Stamp>& own_word_of(Ref object) {
  const Class& klass = *object->klass();
  return *address_in<Shared<Stamp>>(object,
                                    klass.is_array() ? end_of_elements(klass, array_length(object)) : kOwnWordOffset);
}

struct ShadowedVariable {
  Ref object;
  Shared<Stamp>* word;
  uint8_t mask = 0;  // Zero unless it is checked.
  size_t offset = 0;
  BasicType type = BasicType::kVoid;

  AccessHistory& history() const { return *reinterpret_cast<AccessHistory*>(word); }
  // In the word of a narrow element, a release could be lost to a plain write of its neighbour.
  [[gnu::always_inline]] Shared<Stamp>& releases() const {
    return mask == 0 || mask == kWholeVariable ? *word : own_word_of(object);
  }
};

inline ShadowedVariable monitor_variable(Ref object) { return {object, &own_word_of(object)}; }
inline ShadowedVariable initialization_variable(Class& klass) { return {nullptr, &klass.initialized_stamp}; }

[[gnu::always_inline]] inline ShadowedVariable variable_of_field(Ref object, const Field& field) {
  return {object, address_in<Shared<Stamp>>(object, field.shadow_offset ? field.shadow_offset : kOwnWordOffset),
          field.is_checked ? kWholeVariable : uint8_t{0}, field.offset, field.type};
}

[[gnu::always_inline]] inline ShadowedVariable variable_of_element(Ref array, size_t index) {
  const Class& klass = *array->klass();
  uint32_t shift = shadow_group_shift(klass.element_shift);
  size_t shadow =
      end_of_elements(klass, array_length(array)) + kShadowWordBytes + (index >> shift) * kCheckedShadowBytes;
  return {array, address_in<Shared<Stamp>>(array, shadow),
          shift == 0 ? kWholeVariable : static_cast<uint8_t>(1 << index % 8),
          klass.instance_size + (index << klass.element_shift), klass.element_type};
}

// Releases outside the heap share these by address.
inline constinit Shared<Stamp> off_heap_words[4096];

// As Unsafe names it. Memory outside the heap is not checked.
[[gnu::always_inline]] inline ShadowedVariable variable_at(Ref object, size_t offset, BasicType type) {
  if (!object) return {nullptr, &off_heap_words[offset / sizeof(int32_t) % std::size(off_heap_words)]};
  const Class& klass = *object->klass();
  if (klass.is_array()) {
    size_t index = (offset - klass.instance_size) >> klass.element_shift;
    if (index < static_cast<size_t>(array_length(object))) return variable_of_element(object, index);
  } else if (uint32_t entry = offset < klass.shadow_offsets.size() ? klass.shadow_offsets[offset] : 0) {
    return {object, address_in<Shared<Stamp>>(object, entry & ~kCheckedShadow),
            entry & kCheckedShadow ? kWholeVariable : uint8_t{0}, offset, type};
  } else if (const Field* field = jit::static_field_at(object, offset)) {
    return variable_of_field(object, *field);
  }
  return monitor_variable(object);
}

// For an access that no instruction names the field of.
[[gnu::always_inline]] inline bool is_checked_by(const ShadowedVariable& variable, const Method& accessor) {
  return variable.mask != 0 && accessor.holder->is_checked &&
         (!variable.object->klass()->is_array() || jit::checks_elements(accessor, variable.type));
}

// Class.field, or the type of an array.
std::string name_of_variable(const ShadowedVariable& variable);

// For a clone, which has got its original's.
void clear_shadow_of_instance(Ref object);
// JLS 17.5: who sees `object` also sees what its final fields reach, however it was published. So this forgets the
// writes there that `is_published` accepts.
void forget_writes_behind_finals(Ref object, FunctionRef<bool(Stamp)> is_published);

}  // namespace weft
