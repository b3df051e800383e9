#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "stress/command/pauses/cpu_watch.h"
#include "stress/command/pauses/plan.h"
#include "stress/pauses/analysis/run_record.h"

namespace weft::command {

struct MeasuredRun {
  // "Weft G1"
  std::string label() const;
  // HotSpot's log has only safepoints and stalls.
  bool records(pauses::PauseKind kind) const {
    return vm.is_weft || kind == pauses::kSafepoint || kind == pauses::kStall;
  }
  int64_t collector_cpu_nanos() const { return cpu.collector_threads + record.collector_cpu_in_pauses; }
  // These two are zero if nothing was measured.
  double share_not_held_up() const;
  double requests_per_second() const;
  // Why the figures are incomplete, if they are.
  std::string gap() const;

  VmChoice vm;
  pauses::RunRecord record;
  CpuUse cpu;  // In the measured time.
  int64_t peak_resident_bytes = 0;
  int status = 0;
};

// All that `weft pauses` reports.
struct Measurements {
  const PausesPlan& plan;
  pauses::Histogram noise;
  std::vector<MeasuredRun> runs;
};

// Runs the plan's program or load to its end. `on_progress` is called many times a second.
MeasuredRun measure_run(const PausesPlan& plan, const VmChoice& vm, FunctionRef<void(const MeasuredRun&)> on_progress);

// How late this thread wakes, over that long, with no VM running.
pauses::Histogram measure_noise(int64_t nanos);

}  // namespace weft::command
