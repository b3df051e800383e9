// Calls from C++ into Java. Each is a safepoint. References among the arguments need no rooting by the caller: they
// reach the callee's frame first.
#pragma once

#include <span>

#include "objects/class.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// Runs exactly `method`, whose class is initialised or being initialised. `arguments` has its argument_slots.
Result<Slot> call_with_slots(Thread& self, Method& method, std::span<const Slot> arguments);
// Selects by the receiver in slot 0 first; throws NullPointerException if that is null.
Result<Slot> call_virtual_with_slots(Thread& self, Method& resolved, std::span<const Slot> arguments);

// Lays C++ values out as slots: an int64_t or a double takes two.
template <typename... Values>
class ArgumentSlots {
 public:
  explicit ArgumentSlots(Values... values) {
    ((slots_[count_] = to_slot(values), count_ += std::is_arithmetic_v<Values> && sizeof(Values) == 8 ? 2 : 1), ...);
  }
  std::span<const Slot> span() const { return {slots_, count_}; }

 private:
  Slot slots_[2 * sizeof...(Values) + 1] = {};
  size_t count_ = 0;
};

template <typename R>
Result<R> result_as(Result<Slot> result) {
  if (!result.ok()) return Thrown{};
  if constexpr (std::is_void_v<R>)
    return {};
  else
    return from_slot<R>(result.value());
}

template <typename R = void, typename... Values>
Result<R> call(Thread& self, Method& method, Values... values) {
  return result_as<R>(call_with_slots(self, method, ArgumentSlots<Values...>(values...).span()));
}

template <typename R = void, typename... Values>
Result<R> call_virtual(Thread& self, Method& resolved, Values... values) {
  return result_as<R>(call_virtual_with_slots(self, resolved, ArgumentSlots<Values...>(values...).span()));
}

}  // namespace weft
