#include "gc/access.h"

#include "base/check.h"
#include "gc/object_slots.h"
#include "gc/untorn_copy.h"

namespace weft {
namespace {

// Calls `action` with a value of the C++ type that stands for `type`.
template <typename Action>
auto with_field_type(BasicType type, Action action) {
  switch (type) {
    case BasicType::kBoolean: return action(bool{});
    case BasicType::kByte: return action(int8_t{});
    case BasicType::kChar: return action(uint16_t{});
    case BasicType::kShort: return action(int16_t{});
    case BasicType::kInt:
    case BasicType::kFloat: return action(int32_t{});
    case BasicType::kLong:
    case BasicType::kDouble: return action(int64_t{});
    case BasicType::kReference: return action(Ref{});
    case BasicType::kVoid: break;
  }
  fatal("no field is void");
}

// A block move publishes references on x86 as it is. ThreadSanitizer must see each one acquired and released.
void relay_reference(NarrowRef* to, const NarrowRef* from) {
  store<AccessMode::kAcquireRelease>(to, load<AccessMode::kAcquireRelease>(from));
}

}  // namespace

Slot load_value(Ref object, size_t offset, BasicType type, bool is_volatile) {
  return with_field_type(type, [=]<typename T>(T) {
    return to_slot(is_volatile ? load_field<T, AccessMode::kVolatile>(object, offset) : load_field<T>(object, offset));
  });
}

void store_value(Ref object, size_t offset, BasicType type, Slot value, bool is_volatile) {
  if (type == BasicType::kBoolean) value &= 1;  // JVMS 6.5, putfield.
  with_field_type(type, [=]<typename T>(T) {
    if (is_volatile) return store_field<T, AccessMode::kVolatile>(object, offset, from_slot<T>(value));
    store_field<T>(object, offset, from_slot<T>(value));
  });
}

void copy_primitives(Ref source, size_t source_offset, Ref target, size_t target_offset, size_t bytes) {
  move_untorn(address_in<std::byte>(target, target_offset), address_in<std::byte>(source, source_offset), bytes);
}

void fill_primitives(Ref target, size_t offset, size_t bytes, uint8_t value) {
  fill_untorn(address_in<std::byte>(target, offset), bytes, value);
}

void copy_references(Ref source, size_t source_index, Ref target, size_t target_index, size_t count) {
  if (count == 0) return;
  NarrowRef* from = array_slots(source) + source_index;
  NarrowRef* to = array_slots(target) + target_index;
  bool is_reported = is_snapshot_barrier_on();
  if (is_reported) note_overwrites(to, count);
  if constexpr (kThreadSanitizer) {
    for (size_t step = 0; step < count; ++step) {
      size_t i = to < from ? step : count - 1 - step;
      relay_reference(to + i, from + i);
    }
  } else {
    move_untorn(reinterpret_cast<std::byte*>(to), reinterpret_cast<std::byte*>(from), count * sizeof(NarrowRef));
  }
  dirty_cards(to, count * sizeof(NarrowRef));
  if (is_reported) note_copied(to, count);
}

void copy_object_body(Ref source, Ref target) {
  const Class& klass = *source->klass();
  size_t size = object_size(source, klass);
  copy_primitives(source, sizeof(Object), target, sizeof(Object), size - sizeof(Object));
  if (klass.shape == Shape::kPrimitiveArray) return;
  if constexpr (kThreadSanitizer) {
    for_each_slot(source, klass, [&](NarrowRef* slot) {
      relay_reference(address_in<NarrowRef>(target, reinterpret_cast<std::byte*>(slot) - bytes_of(source)), slot);
    });
  }
  dirty_cards(target, size);
  if (!is_snapshot_barrier_on()) return;
  for_each_strong_run(target, klass, [](NarrowRef* first, NarrowRef* end) { note_copied(first, end - first); });
}

}  // namespace weft
