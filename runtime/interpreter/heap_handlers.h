// Fields, arrays, allocation, type checks and monitors.
#pragma once

#include "gc/access.h"
#include "gc/heap.h"
#include "runtime/continuations/blocking.h"
#include "runtime/interpreter/dispatch.h"
#include "runtime/interpreter/linking.h"
#include "runtime/interpreter/transitions.h"
#include "runtime/interpreter/value_handlers.h"
#include "runtime/loading/resolution.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"
#include "sync/locking.h"

namespace weft::interpreter {

// Stores to a boolean keep the low bit (JVMS 6.5, putfield).
template <typename T>
T pop_for_store(Slot*& sp) {
  if constexpr (std::is_same_v<T, bool>)
    return pop<int32_t>(sp) & 1;
  else
    return pop<T>(sp);
}

template <typename T, AccessMode kMode>
HANDLER(get_field) {
  Ref object = pop<Ref>(sp);
  if (!object) [[unlikely]]
    GO_TO(null_pointer);
  push(sp, load_field<T, kMode>(object, quick_operand<uint16_t>(pc)));
  NEXT(3);
}
template <typename T, AccessMode kMode>
HANDLER(put_field) {
  T value = pop_for_store<T>(sp);
  Ref object = pop<Ref>(sp);
  if (!object) [[unlikely]]
    GO_TO(null_pointer);
  store_field<T, kMode>(object, quick_operand<uint16_t>(pc), value);
  NEXT(3);
}
template <typename T>
HANDLER(get_static) {
  const Field& field = *linked_entry<Field>(frame, pc);
  push(sp, load_field<T>(field.holder->mirror(), field.offset));
  NEXT(3);
}

// These two take the Field in `locals`.
inline HANDLER(get_any_field) {
  const Field& field = *reinterpret_cast<Field*>(locals);
  locals = frame->locals();
  Ref object = field.is_static() ? field.holder->mirror() : pop<Ref>(sp);
  if (!object) GO_TO(null_pointer);
  push_slots(sp, load_value(object, field.offset, field.type, field.is_volatile()), slots_of(field.type));
  NEXT(3);
}
inline HANDLER(put_any_field) {
  const Field& field = *reinterpret_cast<Field*>(locals);
  locals = frame->locals();
  sp += slots_of(field.type);
  Slot value = field.type == BasicType::kBoolean ? sp[-1] & 1 : sp[-1];
  Ref object = field.is_static() ? field.holder->mirror() : pop<Ref>(sp);
  if (!object) GO_TO(null_pointer);
  store_value(object, field.offset, field.type, value, field.is_volatile());
  NEXT(3);
}
template <Handler kAccess>
HANDLER(access_linked_field) {
  TAIL_CALL kAccess(pc, sp, linked_entry<Slot>(frame, pc), self, frame);
}
inline HANDLER(link_and_access_field) {
  save(self, frame, pc, sp);
  Result<Field*> field = link_field_access(*self, *frame);
  if (!field.ok()) GO_TO(throw_pending);
  Opcode opcode = opcode_at(frame->method->code, frame->bci());
  Handler access = opcode == Opcode::kGetField || opcode == Opcode::kGetStatic ? get_any_field : put_any_field;
  TAIL_CALL access(pc, sp, reinterpret_cast<Slot*>(field.value()), self, frame);
}

// The array and the index have just been popped.
[[gnu::cold]] inline HANDLER(bad_array_access) {
  Ref array = from_slot<Ref>(sp[-1]);
  if (!array) GO_TO(null_pointer);
  save(self, frame, pc, empty_stack(frame));
  (void)throw_index_out_of_bounds(*self, from_slot<int32_t>(sp[-2]), array_length(array));
  GO_TO(throw_pending);
}
[[gnu::cold]] inline HANDLER(bad_array_store) {
  save(self, frame, pc, empty_stack(frame));
  (void)throw_array_store(*self, *from_slot<Ref>(sp[-3])->klass());
  GO_TO(throw_pending);
}
[[gnu::always_inline]] inline bool has_element(Ref array, uint32_t index) {
  return array && index < static_cast<uint32_t>(array_length(array));
}

template <typename T>
HANDLER(load_from_array) {
  auto index = pop<uint32_t>(sp);
  Ref array = pop<Ref>(sp);
  if (!has_element(array, index)) [[unlikely]]
    GO_TO(bad_array_access);
  push(sp, load_element<T>(array, index));
  NEXT(1);
}
template <typename T>
HANDLER(store_to_array) {
  T value = pop<T>(sp);
  auto index = pop<uint32_t>(sp);
  Ref array = pop<Ref>(sp);
  if (!has_element(array, index)) [[unlikely]]
    GO_TO(bad_array_access);
  if constexpr (std::is_same_v<T, Ref>) {
    if (value && !value->klass()->is_subtype_of(array->klass()->component)) [[unlikely]]
      GO_TO(bad_array_store);
  } else if constexpr (std::is_same_v<T, int8_t>) {
    if (array->klass()->element_type == BasicType::kBoolean) value &= 1;
  }
  store_element<T>(array, index, value);
  NEXT(1);
}
inline HANDLER(get_array_length) {
  Ref array = pop<Ref>(sp);
  if (!array) [[unlikely]]
    GO_TO(null_pointer);
  push(sp, array_length(array));
  NEXT(1);
}

#define PUSH_OR_THROW(result, length)     \
  do {                                    \
    save(self, frame, pc, sp);            \
    Result<Ref> made = (result);          \
    if (!made.ok()) GO_TO(throw_pending); \
    push(sp, made.value());               \
    NEXT(length);                         \
  } while (false)

inline HANDLER(link_and_allocate_instance) { PUSH_OR_THROW(link_and_instantiate(*self, *frame), 3); }
inline HANDLER(allocate_instance_slowly) { PUSH_OR_THROW(new_instance(*self, *linked_entry<Class>(frame, pc)), 3); }
inline HANDLER(allocate_instance) {
  const Class& klass = *linked_entry<Class>(frame, pc);
  std::byte* memory = allocate_in_tlab(self->tlab, klass.instance_size);
  if (!memory) [[unlikely]]
    GO_TO(allocate_instance_slowly);
  push(sp, make_instance(memory, klass));
  NEXT(3);
}
inline HANDLER(allocate_primitive_array) {
  auto length = pop<int32_t>(sp);
  PUSH_OR_THROW(new_primitive_array(*self, static_cast<BasicType>(pc[1]), length), 2);
}
inline HANDLER(allocate_object_array) {
  auto length = pop<int32_t>(sp);
  PUSH_OR_THROW(new_object_array(*self, *linked_entry<Class>(frame, pc), length), 3);
}
inline HANDLER(allocate_multi_array) {
  sp += pc[3];
  PUSH_OR_THROW(link_and_make_multi_array(*self, *frame, sp - 1), 4);
}

template <Quick kLinked>
HANDLER(link_class_operand) {
  // A type check of null resolves nothing (JVMS 6.5).
  if (kLinked != Quick::kNewArray && sp[0] == 0) NEXT(3);
  save(self, frame, pc, sp);
  if (!resolve_class(*self, *frame->method->pool, read_u16(pc + 1)).ok()) GO_TO(throw_pending);
  publish_opcode(pc, kLinked);
  DISPATCH();
}
[[gnu::cold]] inline HANDLER(bad_cast) {
  save(self, frame, pc, sp);
  (void)throw_class_cast(*self, *from_slot<Ref>(sp[0])->klass(), *linked_entry<Class>(frame, pc));
  GO_TO(throw_pending);
}
inline HANDLER(check_cast) {
  Ref object = from_slot<Ref>(sp[0]);
  profile_operand(frame, pc, object);
  if (object && !object->klass()->is_subtype_of(linked_entry<Class>(frame, pc))) [[unlikely]]
    GO_TO(bad_cast);
  NEXT(3);
}
inline HANDLER(test_instance) {
  Ref object = pop<Ref>(sp);
  profile_operand(frame, pc, object);
  push(sp, object && object->klass()->is_subtype_of(linked_entry<Class>(frame, pc)));
  NEXT(3);
}

inline HANDLER(enter_monitor) {
  Ref object = pop<Ref>(sp);
  if (!object) [[unlikely]]
    GO_TO(null_pointer);
  save(self, frame, pc, sp);
  if (monitor_enter_or_freeze(*self, object)) [[unlikely]]
    GO_TO(weft_go_on_frozen);
  NEXT(1);
}
[[gnu::cold]] inline HANDLER(not_monitor_owner) {
  save(self, frame, pc, empty_stack(frame));
  (void)throw_not_monitor_owner(*self);
  GO_TO(throw_pending);
}
inline HANDLER(exit_monitor) {
  Ref object = pop<Ref>(sp);
  if (!object) [[unlikely]]
    GO_TO(null_pointer);
  if (!monitor_exit(*self, object)) [[unlikely]]
    GO_TO(not_monitor_owner);
  NEXT(1);
}

template <typename T, AccessMode kMode = AccessMode::kPlain>
constexpr void add_field_handlers(HandlerTable& table, Quick get, Quick put) {
  table.set(get_field<T, kMode>, get);
  table.set(put_field<T, kMode>, put);
}
template <typename... Elements>
constexpr void add_array_handlers(HandlerTable& table) {
  int count = 0;
  ((table.set(load_from_array<Elements>, nth_after(Opcode::kIaload, count)),
    table.set(store_to_array<Elements>, nth_after(Opcode::kIastore, count)), ++count),
   ...);
}

constexpr void add_heap_handlers(HandlerTable& table) {
  constexpr AccessMode kVolatile = AccessMode::kVolatile;
  table.set(link_and_access_field, Opcode::kGetStatic, Opcode::kPutStatic, Opcode::kGetField, Opcode::kPutField,
            Quick::kClaimed);
  add_field_handlers<int8_t>(table, Quick::kGetByte, Quick::kPutByte);
  add_field_handlers<int16_t>(table, Quick::kGetShort, Quick::kPutShort);
  add_field_handlers<int32_t>(table, Quick::kGetInt, Quick::kPutInt);
  add_field_handlers<int64_t>(table, Quick::kGetLong, Quick::kPutLong);
  add_field_handlers<Ref>(table, Quick::kGetReference, Quick::kPutReference);
  add_field_handlers<int32_t, kVolatile>(table, Quick::kGetVolatileInt, Quick::kPutVolatileInt);
  add_field_handlers<int64_t, kVolatile>(table, Quick::kGetVolatileLong, Quick::kPutVolatileLong);
  add_field_handlers<Ref, kVolatile>(table, Quick::kGetVolatileReference, Quick::kPutVolatileReference);
  table.set(get_field<uint16_t, AccessMode::kPlain>, Quick::kGetChar);
  table.set(put_field<bool, AccessMode::kPlain>, Quick::kPutBoolean);
  table.set(access_linked_field<get_any_field>, Quick::kGetField, Quick::kGetStatic);
  table.set(access_linked_field<put_any_field>, Quick::kPutField, Quick::kPutStatic);
  table.set(get_static<int32_t>, Quick::kGetStaticInt);
  table.set(get_static<Ref>, Quick::kGetStaticReference);

  // Floating-point elements move as their bits.
  add_array_handlers<int32_t, int64_t, int32_t, int64_t, Ref, int8_t, uint16_t, int16_t>(table);
  table.set(get_array_length, Opcode::kArrayLength);

  table.set(link_and_allocate_instance, Opcode::kNew);
  table.set(allocate_instance, Quick::kNew);
  table.set(allocate_primitive_array, Opcode::kNewArray);
  table.set(link_class_operand<Quick::kNewArray>, Opcode::kAnewArray);
  table.set(allocate_object_array, Quick::kNewArray);
  table.set(allocate_multi_array, Opcode::kMultiAnewArray);
  table.set(link_class_operand<Quick::kCheckCast>, Opcode::kCheckCast);
  table.set(check_cast, Quick::kCheckCast);
  table.set(link_class_operand<Quick::kInstanceOf>, Opcode::kInstanceOf);
  table.set(test_instance, Quick::kInstanceOf);
  table.set(enter_monitor, Opcode::kMonitorEnter);
  table.set(exit_monitor, Opcode::kMonitorExit);
}

}  // namespace weft::interpreter
