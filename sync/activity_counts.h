#pragma once

#include <cstdint>

namespace weft {

struct ThreadSync;

// How often a thread has slept to enter a monitor, and how often it has waited, parked or slept otherwise.
struct ActivityCounts {
  int64_t blocked, waited;
};
ActivityCounts activity_counts(const ThreadSync& sync);

}  // namespace weft
