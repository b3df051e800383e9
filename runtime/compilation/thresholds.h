// When a method is compiled. Its counters run out twice: first it gets a profile, and then it is compiled from that.
// Quick code goes on counting, in ticks, until the method has run long enough to repay the full pipeline.
#pragma once

#include <algorithm>

#include "base/flags.h"
#include "jit/backend.h"
#include "objects/method_profile.h"

namespace weft {

inline int32_t threshold_times(int64_t numerator, int64_t denominator = 1) {
  return static_cast<int32_t>(std::min<int64_t>(
      std::clamp<int64_t>(flags.CompileThreshold, 0, INT32_MAX) * numerator / denominator, INT32_MAX));
}

inline int32_t calls_before_profiling() { return threshold_times(1, 5); }
inline int32_t calls_while_profiling() { return threshold_times(4, 5); }
inline int32_t loops_before_profiling() { return threshold_times(2); }
inline int32_t loops_while_profiling() { return threshold_times(10); }
// Once a loop has code, an interpreted activation need not run long before it moves there.
inline int32_t loops_before_replacement() { return threshold_times(1, 10); }

inline int32_t ticks_of_quick_code() {
  constexpr int64_t kLargestFactor = 1 << 24;
  return threshold_times(std::clamp<int64_t>(flags.FullCompileFactor, 0, kLargestFactor) * jit::kTicksOfACall);
}

// Whether quick code is compiled again.
inline bool is_tiered() { return flags.TieredCompilation && flags.TieredStopAtLevel >= 4; }

// The interpreter gets a while to see what else has changed, and longer each time.
inline void on_code_retired(Method& method) {
  Shared<uint16_t>& recompilations = method.profile.load_acquire()->recompilations;
  uint16_t earlier = std::min<uint16_t>(recompilations.load_relaxed(), 1000);
  recompilations.store_relaxed(earlier + 1);
  method.calls_left.store_relaxed(threshold_times(1 + earlier, 2));
  method.loops_left.store_relaxed(threshold_times(5 * (1 + earlier)));
}

}  // namespace weft
