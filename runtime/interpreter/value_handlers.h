// Constants, locals, the operand stack and arithmetic.
#pragma once

#include "objects/java_arithmetic.h"
#include "runtime/interpreter/dispatch.h"
#include "runtime/invoke/constants.h"
#include "runtime/support/exceptions.h"

namespace weft::interpreter {

inline HANDLER(do_nothing) { NEXT(1); }

template <typename T, int kValue>
HANDLER(push_constant) {
  push(sp, static_cast<T>(kValue));
  NEXT(1);
}
inline HANDLER(push_byte) {
  push(sp, static_cast<int8_t>(pc[1]));
  NEXT(2);
}
inline HANDLER(push_short) {
  push(sp, read_s16(pc + 1));
  NEXT(3);
}

template <int kLength>
uint32_t constant_index(const uint8_t* pc) {
  return kLength == 2 ? pc[1] : read_u16(pc + 1);
}
template <int kLength, int kSlots>
HANDLER(resolve_and_push_constant) {
  save(self, frame, pc, sp);
  Result<Slot> value = load_constant(*self, *frame->method->pool, constant_index<kLength>(pc));
  if (!value.ok()) GO_TO(throw_pending);
  push_slots(sp, value.value(), kSlots);
  NEXT(kLength);
}
template <int kLength, int kSlots>
HANDLER(push_pool_constant) {
  const ConstantPool& pool = *frame->method->pool;
  uint32_t index = constant_index<kLength>(pc);
  ConstantTag tag = pool.tag_at(index);
  Slot value = 0;
  if (tag <= ConstantTag::kDouble) {
    value = kSlots == 2 ? pool.bits64_at(index) : pool.bits32_at(index);
  } else if (Ref* string = tag == ConstantTag::kString ? pool.resolved_at<Ref>(index) : nullptr) {
    value = to_slot(load_root(string));
  } else {
    GO_TO(resolve_and_push_constant<kLength, kSlots>);
  }
  push_slots(sp, value, kSlots);
  NEXT(kLength);
}

// A negative kIndex stands for the operand.
template <int kSlots, int kIndex>
HANDLER(load_local) {
  push_slots(sp, *(locals - (kIndex < 0 ? pc[1] : kIndex)), kSlots);
  NEXT(kIndex < 0 ? 2 : 1);
}
template <int kSlots, int kIndex>
HANDLER(store_local) {
  sp += kSlots;
  *(locals - (kIndex < 0 ? pc[1] : kIndex)) = sp[-1];
  NEXT(kIndex < 0 ? 2 : 1);
}
inline void increment(Slot& local, int32_t amount) { local = to_slot(java::add(from_slot<int32_t>(local), amount)); }
inline HANDLER(increment_local) {
  increment(*(locals - pc[1]), static_cast<int8_t>(pc[2]));
  NEXT(3);
}
inline HANDLER(access_wide_local) {
  LocalAccess access = *local_access_at(Bytes(pc, 6), 0);
  Slot& local = *(locals - access.index);
  if (access.opcode == Opcode::kIinc) {
    increment(local, access.increment);
    NEXT(6);
  }
  if (access.is_load()) {
    push_slots(sp, local, slots_of(access.type()));
  } else {
    sp += slots_of(access.type());
    local = sp[-1];
  }
  NEXT(4);
}

template <Opcode kOpcode>
HANDLER(shuffle) {
  constexpr StackShuffle kShuffle = shuffle_of(kOpcode);
  constexpr int kPushes = std::string_view(kShuffle.pushes).size();
  Slot taken[kShuffle.pops];
  sp += kShuffle.pops;
  for (int i = 0; i < kShuffle.pops; ++i) taken[i] = sp[-1 - i];
#pragma unroll
  for (int i = 0; i < kPushes; ++i) *--sp = taken[kShuffle.pushes[i] - '0'];
  NEXT(1);
}

template <typename R, typename A>
[[gnu::always_inline]] inline void apply(R (*operation)(A), Slot*& sp) {
  push(sp, operation(pop<A>(sp)));
}
template <typename R, typename A, typename B>
[[gnu::always_inline]] inline void apply(R (*operation)(A, B), Slot*& sp) {
  B right = pop<B>(sp);
  push(sp, operation(pop<A>(sp), right));
}
template <auto kOperation>
HANDLER(compute) {
  apply(kOperation, sp);
  NEXT(1);
}

[[gnu::cold]] inline HANDLER(division_by_zero) {
  save(self, frame, pc, empty_stack(frame));
  (void)throw_division_by_zero(*self);
  GO_TO(throw_pending);
}
template <typename T, T (*kOperation)(T, T)>
HANDLER(compute_division) {
  if (std::is_integral_v<T> && from_slot<T>(sp[kSlotsOf<T> - 1]) == 0) [[unlikely]]
    GO_TO(division_by_zero);
  apply(kOperation, sp);
  NEXT(1);
}

// Each family of instructions lists its forms for int, long, float, double and reference in that order.
constexpr Opcode nth_after(Opcode first, int count) { return static_cast<Opcode>(static_cast<int>(first) + count); }

template <int kSlots, int... kIndices>
constexpr void add_local_handlers(HandlerTable& table, int type, std::integer_sequence<int, kIndices...> /*short*/) {
  table.set(load_local<kSlots, -1>, nth_after(Opcode::kIload, type));
  table.set(store_local<kSlots, -1>, nth_after(Opcode::kIstore, type));
  (table.set(load_local<kSlots, kIndices>, nth_after(Opcode::kIload0, 4 * type + kIndices)), ...);
  (table.set(store_local<kSlots, kIndices>, nth_after(Opcode::kIstore0, 4 * type + kIndices)), ...);
}

template <typename T>
constexpr void add_typed_handlers(HandlerTable& table, int type) {
  using enum Opcode;
  add_local_handlers<kSlotsOf<T>>(table, type, std::make_integer_sequence<int, 4>());
  if constexpr (std::is_arithmetic_v<T>) {
    table.set(compute<java::add<T>>, nth_after(kIadd, type));
    table.set(compute<java::subtract<T>>, nth_after(kIsub, type));
    table.set(compute<java::multiply<T>>, nth_after(kImul, type));
    table.set(compute_division<T, java::divide<T>>, nth_after(kIdiv, type));
    table.set(compute_division<T, java::remainder<T>>, nth_after(kIrem, type));
    table.set(compute<java::negate<T>>, nth_after(kIneg, type));
  }
  if constexpr (std::is_integral_v<T>) {
    table.set(compute<java::shift_left<T>>, nth_after(kIshl, type));
    table.set(compute<java::shift_right<T>>, nth_after(kIshr, type));
    table.set(compute<java::shift_right_unsigned<T>>, nth_after(kIushr, type));
    table.set(compute<java::bit_and<T>>, nth_after(kIand, type));
    table.set(compute<java::bit_or<T>>, nth_after(kIor, type));
    table.set(compute<java::bit_xor<T>>, nth_after(kIxor, type));
  }
}

template <typename From, typename... To>
constexpr void add_conversions(HandlerTable& table, Opcode first) {
  int count = 0;
  (table.set(compute<java::convert<To, From>>, nth_after(first, count++)), ...);
}
template <typename T, int... kValues>
constexpr void add_constants(HandlerTable& table, Opcode first) {
  int count = 0;
  (table.set(push_constant<T, kValues>, nth_after(first, count++)), ...);
}
template <Opcode... kOpcodes>
constexpr void add_shuffles(HandlerTable& table) {
  (table.set(shuffle<kOpcodes>, kOpcodes), ...);
}

constexpr void add_value_handlers(HandlerTable& table) {
  using enum Opcode;
  table.set(do_nothing, kNop);
  add_constants<int32_t, 0>(table, kAconstNull);
  add_constants<int32_t, -1, 0, 1, 2, 3, 4, 5>(table, kIconstM1);
  add_constants<int64_t, 0, 1>(table, kLconst0);
  add_constants<float, 0, 1, 2>(table, kFconst0);
  add_constants<double, 0, 1>(table, kDconst0);
  table.set(push_byte, kBipush);
  table.set(push_short, kSipush);
  table.set(push_pool_constant<2, 1>, kLdc);
  table.set(push_pool_constant<3, 1>, kLdcW);
  table.set(push_pool_constant<3, 2>, kLdc2W);
  add_typed_handlers<int32_t>(table, 0);
  add_typed_handlers<int64_t>(table, 1);
  add_typed_handlers<float>(table, 2);
  add_typed_handlers<double>(table, 3);
  add_typed_handlers<Ref>(table, 4);
  table.set(increment_local, kIinc);
  table.set(access_wide_local, kWide);
  add_shuffles<kPop, kPop2, kDup, kDupX1, kDupX2, kDup2, kDup2X1, kDup2X2, kSwap>(table);
  add_conversions<int32_t, int64_t, float, double>(table, kI2l);
  add_conversions<int64_t, int32_t, float, double>(table, kL2i);
  add_conversions<float, int32_t, int64_t, double>(table, kF2i);
  add_conversions<double, int32_t, int64_t, float>(table, kD2i);
  add_conversions<int32_t, int8_t, uint16_t, int16_t>(table, kI2b);
  table.set(compute<java::compare<int64_t>>, kLcmp);
  table.set(compute<java::compare<float, -1>>, kFcmpl);
  table.set(compute<java::compare<float, 1>>, kFcmpg);
  table.set(compute<java::compare<double, -1>>, kDcmpl);
  table.set(compute<java::compare<double, 1>>, kDcmpg);
}

}  // namespace weft::interpreter
