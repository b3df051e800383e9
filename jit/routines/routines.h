// C++ functions that run in place of methods of the library.
//
// Compiled code calls a routine as a leaf, which reaches no safepoint. The interpreter calls it on entry to the method,
// and then it may pause for a safepoint. A routine may decline a call before it has done anything that the method
// would not do again, and never once it has paused, for the arguments are then stale:
//
//   A leaf declines         whatever would throw, and work that needs a pause. Compiled code then calls the method,
//                           which is never inlined, so the interpreter tries the routine again.
//   Under the interpreter   it declines only what it cannot do. The method's own code runs, and in time is compiled.
#pragma once

#include <optional>

#include "objects/class.h"
#include "threads/thread.h"

namespace weft::jit {

// The int that a method returns, or any for a void one, unless the routine declines.
struct Answer {
  constexpr Answer(int32_t value = 0) : bits(static_cast<uint32_t>(value)) {}
  constexpr explicit Answer(std::nullopt_t) : bits(-1) {}

  int64_t bits;  // Negative if it declines.
};

struct Routine {
  struct Traits {
    BasicType elements = BasicType::kVoid;  // Set if it touches nothing but the elements of arrays of one type.
    bool is_pure = false;                   // It touches no memory at all.
    bool is_repeatable = false;             // Running it twice does no harm.
    bool skips_receiver = false;
  };

  std::string_view class_name, name, descriptor;
  // It takes the first `arity` of the method's arguments. One that returns a reference declines with null.
  const void* function;
  std::optional<Slot> (*call_with_slots)(Slot* arguments);
  uint8_t arity;
  bool gives_answer;
  Traits traits;
};

// Null if there is none, or the processor or the flags rule it out.
const Routine* find_routine(const Method& method);

// For a new boot class: marks the methods that the interpreter is to offer to their routines.
void bind_routines(Class& klass);
// Each processor and set of flags that binds other methods, or by other numbers, gives another count.
size_t routine_count();
inline bool is_bound_to_routine(const Method& method) {
  return method.builtin_index != 0 && method.kind != MethodKind::kBuiltin;
}
// Argument slot i is locals[-i]. Gives nothing if the routine declines. A safepoint otherwise.
std::optional<Slot> run_routine(Thread& self, const Method& method, Slot* locals);

// For the handler of SIGBUS: whether the thread is in a routine that reads a mapping, and where to resume it if so.
bool routine_expects_faults();
[[noreturn]] void decline_after_fault();

}  // namespace weft::jit
