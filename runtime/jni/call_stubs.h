// Machine code that stands as a method's entry and calls a C function: a hot JNI method's, or the foreign linker's.
//
// A stub lays its arguments out as an interpreted frame without bytecode, just as the interpreter would for a native
// method. So stack walks, the collectors and exceptions need to know nothing of it. It then moves to the C stack, and
// makes the call in a safe region. The usual way there and back is in line; the plan's two functions do any other.
#pragma once

#include <span>
#include <vector>

#include "runtime/jni/local_frames.h"
#include "runtime/jni/system_v.h"
#include "threads/result.h"

namespace weft {

struct CallStubPlan {
  enum Kind : uint8_t {
    kJni,
    kForeign,
    kCritical,  // The thread stays Running, so no object moves under the function.
  };

  Kind kind;
  const Method* frame_method = nullptr;  // For kJni it is whichever is called.
  uint32_t argument_slots = 0;
  BasicType result_type = BasicType::kVoid;
  std::vector<NativeArgument> arguments;
  std::vector<NativePlace> results;  // What goes into the result buffer, if an argument is one.
  // Both throw by unwind_to(). The first does all that precedes the call, and for kJni returns the function. The
  // second does all that follows it, though the thread may be Running again already. Only kJni uses the scope.
  void* (*begin)(Thread& self, NativeCallScope& scope) = nullptr;
  Slot (*end)(Thread& self, NativeCallScope& scope, uint64_t result) = nullptr;
};

// For free_code(). Empty if the code cache is full. No safepoint.
std::span<std::byte> generate_call_stub(const CallStubPlan& plan);

// What comes before any call of C for the newest frame. A safepoint.
Result<> prepare_native_call(Thread& self);
// For CallStubPlan::end. A safepoint.
inline void resume_after_native_call(Thread& self) { self.is_running() ? self.poll() : self.leave_safe_region(); }

}  // namespace weft
