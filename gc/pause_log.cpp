#include "gc/pause_log.h"

#include <fmt/core.h>

#include "base/clock.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/units.h"

namespace weft {

void log_collector_name(std::string_view name) {
  if (flags.PrintGC) log_info("gc", fmt::format("Using {}", name));
}

void log_pause(const PauseRecord& pause) {
  if (!flags.PrintGC) return;
  log_info("gc", fmt::format("GC({}) {} {}M->{}M({}M) {:.3f}ms", pause.number, pause.title, pause.used_before / kMiB,
                             pause.used_after / kMiB, pause.committed / kMiB,
                             static_cast<double>(pause.nanos) / kNanosPerMilli));
}

}  // namespace weft
