// The fields of java.lang.VirtualThread that the VM uses. The library's source explains the states.
#pragma once

#include "runtime/loading/known.h"

namespace weft {

enum class VirtualState : int32_t {
  kNew = 0,
  kRunning = 2,
  kParked = 4,
  kTimedParked = 7,
  kBlocking = 12,
  kBlocked = 13,
  kUnblocked = 14,
  kWaiting = 15,
  kWait = 16,
  kTimedWaiting = 17,
  kTimedWait = 18,
  kTerminated = 99,
};

inline constexpr std::string_view kVirtualThreadName = "java/lang/VirtualThread";
inline constinit KnownClass virtual_thread_class(kVirtualThreadName);
inline constinit KnownField<int32_t, AccessMode::kVolatile> virtual_state_field(kVirtualThreadName, "state");

// Without the bit that keeps it unmounted while its stack trace is taken.
inline VirtualState state_of_virtual_thread(Ref thread) {
  constexpr int32_t kSuspended = 1 << 8;
  return static_cast<VirtualState>(virtual_state_field.get(thread) & ~kSuspended);
}

}  // namespace weft
