#include "gc/pause_log.h"

#include <fmt/core.h>

#include "base/clock.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/units.h"

namespace weft {
namespace {

double in_millis(int64_t nanos) { return static_cast<double>(nanos) / kNanosPerMilli; }

}  // namespace

void log_heap_start(std::string_view collector, const HeapSizes& /*sizes*/) {
  if (flags.PrintGC) log_info("gc", fmt::format("Using {}", collector));
}

PauseRecord begin_pause_record(uint64_t number, size_t used, RegionCounts regions) {
  return {.number = number, .start = monotonic_nanos(), .used_before = used, .regions_before = regions};
}

void log_pause(const PauseRecord& pause) {
  if (!flags.PrintGC) return;
  log_info("gc",
           fmt::format("GC({}) {} {}M->{}M({}M) {:.3f}ms", pause.number, pause.title, pause.used_before / kMiB,
                       pause.used_after / kMiB, pause.committed / kMiB, in_millis(monotonic_nanos() - pause.start)));
}

void log_allocation_stall(Thread& self, int64_t nanos) {
  if (flags.PrintGC) log_info("gc", fmt::format("Allocation Stall ({}) {:.3f}ms", self.native_id, in_millis(nanos)));
}

ConcurrentPhaseLog::ConcurrentPhaseLog(uint64_t number, std::string_view name)
    : number_(number), name_(name), start_(monotonic_nanos()) {}

ConcurrentPhaseLog::~ConcurrentPhaseLog() {
  if (flags.PrintGC)
    log_info("gc", fmt::format("GC({}) {} {:.3f}ms", number_, name_, in_millis(monotonic_nanos() - start_)));
}

}  // namespace weft
