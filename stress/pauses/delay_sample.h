// What the hiccup meter and the bundled load write to `weft pauses`, in the machine's byte order. Many threads share
// the pipe, so each write is of whole samples and at most PIPE_BUF bytes.
#pragma once

#include <cstdint>

namespace weft::pauses {

struct DelaySample {
  // In place of `due`: the load's measured time starts at `nanos`.
  static constexpr int64_t kStartMark = -1;

  int64_t due;    // On the monotonic clock.
  int64_t nanos;  // From then until it was done.
};

// The meter's variables: the file for its samples, its period in nanoseconds, and LD_PRELOAD as the user had it, if at
// all.
inline constexpr const char* kSamplesVariable = "WEFT_HICCUP_SAMPLES";
inline constexpr const char* kPeriodVariable = "WEFT_HICCUP_PERIOD";
inline constexpr const char* kPreloadVariable = "WEFT_HICCUP_PRELOAD";

}  // namespace weft::pauses
