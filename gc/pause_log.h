// The lines of -Xlog:gc, in the shapes that tools for HotSpot's logs read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace weft {

struct PauseRecord {
  uint64_t number;
  std::string_view title;  // Such as "Pause Full (System.gc())".
  size_t used_before, used_after, committed;
  int64_t nanos;
};

// Both do nothing without flags.PrintGC.
void log_collector_name(std::string_view name);
void log_pause(const PauseRecord& pause);

}  // namespace weft
