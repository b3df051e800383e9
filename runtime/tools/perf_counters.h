// What jps and jstat see. No thread of the program or the collector touches the file: a thread of its own copies the
// VM's figures into it. That thread starts after one interval, so a short program pays nothing.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/clock.h"
#include "runtime/tools/perf_file.h"
#include "threads/thread.h"

namespace weft {

inline constexpr int64_t kPerfSamplingNanos = 50 * kNanosPerMilli;

// Brings the file up to date, and from the first call on keeps it so. Once System.initPhase1 has run. A safepoint.
void publish_perf_counters(Thread& self);

// A counter of the library's, which it updates through the memory that this returns. That lasts as long as the process.
// Null if the name is taken. A number is eight bytes. No safepoint.
void* create_library_counter(std::string name, PerfUnits units, PerfVariability variability, bool is_text,
                             std::span<const char> initial_value);

}  // namespace weft
