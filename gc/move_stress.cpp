#include "gc/move_stress.h"

#include <execinfo.h>

#include <string_view>

namespace weft {
namespace {

// Stale references are faults of C++ code, which has few paths to an allocation beside the millions that Java takes.
// This is deep enough to reach through a call into Java.
size_t hash_native_callers() {
  constexpr int kDepth = 14;
  void* callers[kDepth] = {};
  backtrace(callers, kDepth);
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(callers), sizeof callers});
}

}  // namespace

uint64_t MoveStress::next_round() {
  size_t callers = flags.StressMoveAtNewCallers ? hash_native_callers() : 0;
  MutexLock lock(mutex_);
  bool is_due = flags.StressMoveInterval > 0 && ++allocations_ % static_cast<uint64_t>(flags.StressMoveInterval) == 0;
  is_due |= flags.StressMoveAtNewCallers && known_callers_.insert(callers).second;
  return is_due ? ++rounds_ : 0;
}

}  // namespace weft
