// The lines of -Xlog:gc, in the shapes that tools for HotSpot's logs read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "gc/heap_sizes.h"
#include "threads/thread.h"

namespace weft {

struct RegionCounts {
  size_t eden, survivor, old, humongous;
};

struct PauseRecord {
  uint64_t number;
  int64_t start;
  int64_t start_of_work;  // On the processor clock of the thread that runs the pause.
  std::string title;      // Such as "Pause Full (System.gc())".
  size_t used_before, used_after, committed;
  RegionCounts regions_before, regions_after;
  size_t next_eden;
  int64_t prepare_nanos, evacuate_nanos;  // Of a young pause.
};

void log_heap_start(std::string_view collector, const HeapSizes& sizes);
PauseRecord begin_pause_record(uint64_t number, size_t used, RegionCounts regions);
// The pause ends now.
void log_pause(const PauseRecord& pause);
void log_allocation_stall(Thread& self, int64_t nanos);

// Logs the beginning and the end of its scope.
class ConcurrentPhaseLog {
 public:
  ConcurrentPhaseLog(uint64_t number, std::string_view name);
  ~ConcurrentPhaseLog();

 private:
  uint64_t number_;
  std::string_view name_;
  int64_t start_;
};

}  // namespace weft
