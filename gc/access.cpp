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
template <typename HeapSlot>
void move_slots(HeapSlot* to, const HeapSlot* from, size_t count) {
  if constexpr (kThreadSanitizer) {
    for (size_t step = 0; step < count; ++step) {
      size_t i = to < from ? step : count - 1 - step;
      store<AccessMode::kAcquireRelease>(to + i, load<AccessMode::kAcquireRelease>(from + i));
    }
  } else {
    move_untorn(reinterpret_cast<std::byte*>(to), reinterpret_cast<const std::byte*>(from), count * sizeof(HeapSlot));
  }
}

template <typename HeapSlot>
void move_body(Ref source, Ref target, const Class& klass, size_t size) {
  copy_primitives(source, sizeof(Object), target, sizeof(Object), size - sizeof(Object));
  if constexpr (kThreadSanitizer) {
    for_each_slot<HeapSlot>(source, klass, [&](HeapSlot* slot) {
      move_slots(address_in<HeapSlot>(target, reinterpret_cast<std::byte*>(slot) - bytes_of(source)), slot, 1);
    });
  }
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
  if (z::colors) {
    ColoredRef* from = array_slots<ColoredRef>(source) + source_index;
    ColoredRef* to = array_slots<ColoredRef>(target) + target_index;
    z::heal_slots(from, count);
    z::note_overwrites(to, count);
    move_slots(to, from, count);
    return z::note_copied(to, count);
  }
  NarrowRef* from = array_slots(source) + source_index;
  NarrowRef* to = array_slots(target) + target_index;
  bool is_reported = is_snapshot_barrier_on();
  if (is_reported) note_overwrites(to, count);
  move_slots(to, from, count);
  dirty_cards(to, count * sizeof(NarrowRef));
  if (is_reported) note_copied(to, count);
}

// Each element is read once, as another thread may put a misfit in its place.
bool copy_fitting_references(Ref source, size_t source_index, Ref target, size_t target_index, size_t count) {
  const Class* wanted = target->klass()->component;
  const Class* accepted = wanted;
  auto fits = [&](Ref element) {
    if (!element || element->klass() == accepted) return true;
    accepted = element->klass();
    return accepted->is_subtype_of(wanted);
  };
  size_t done = 0;
  if (z::colors || is_snapshot_barrier_on()) {
    for (; done < count; ++done) {
      Ref element = load_element<Ref>(source, source_index + done);
      if (!fits(element)) break;
      store_element<Ref>(target, target_index + done, element);
    }
    return done == count;
  }
  constexpr AccessMode kMode = reference_mode(AccessMode::kPlain);
  NarrowRef* from = array_slots(source) + source_index;
  NarrowRef* to = array_slots(target) + target_index;
  for (; done < count; ++done) {
    NarrowRef element = load<kMode>(from + done);
    if (!fits(decode(element))) break;
    store<kMode>(to + done, element);
  }
  if (done != 0) dirty_cards(to, done * sizeof(NarrowRef));
  return done == count;
}

void copy_object_body(Ref source, Ref target) {
  const Class& klass = *source->klass();
  // An array's shadow stays behind.
  size_t size = klass.is_array() ? end_of_elements(klass, array_length(source)) : object_size(source, klass);
  if (z::colors) {
    for_each_strong_run<ColoredRef>(source, klass,
                                    [](ColoredRef* first, ColoredRef* end) { z::heal_slots(first, end - first); });
    return move_body<ColoredRef>(source, target, klass, size);
  }
  move_body<NarrowRef>(source, target, klass, size);
  if (klass.shape == Shape::kPrimitiveArray) return;
  dirty_cards(target, size);
  if (!is_snapshot_barrier_on()) return;
  for_each_strong_run(target, klass, [](NarrowRef* first, NarrowRef* end) { note_copied(first, end - first); });
}

}  // namespace weft
