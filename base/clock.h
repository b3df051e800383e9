#pragma once

#include <cstdint>
#include <ctime>

namespace weft {

inline constexpr int64_t kNanosPerMilli = 1'000'000;
inline constexpr int64_t kNanosPerSecond = 1'000'000'000;

inline int64_t read_clock(clockid_t clock) {
  timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * kNanosPerSecond + now.tv_nsec;
}
inline int64_t monotonic_nanos() { return read_clock(CLOCK_MONOTONIC); }
inline int64_t epoch_nanos() { return read_clock(CLOCK_REALTIME); }

}  // namespace weft
