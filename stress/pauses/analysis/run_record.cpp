#include "stress/pauses/analysis/run_record.h"

#include <algorithm>

namespace weft::pauses {

void Pause::add_safepoint_phases(int64_t reaching, int64_t leaving) {
  int64_t rest = nanos - reaching - leaving;
  for (const Phase& phase : phases) rest -= phase.nanos;
  if (rest > 0) phases.push_back({phases.empty() ? "At safepoint" : "At safepoint, in no phase", rest});
  phases.insert(phases.begin(), {"Reaching safepoint", reaching});
  phases.push_back({"Leaving safepoint", leaving});
}

void RunRecord::add_pause(Pause pause, int64_t collector_cpu_nanos) {
  if (pause.start + pause.nanos < start || pause.start >= end) return;
  utilisation.add(std::max(pause.start, start), std::min(pause.start + pause.nanos, end));
  pause.start = std::max<int64_t>(0, pause.start - start);
  collector_cpu_in_pauses += collector_cpu_nanos;
  pauses.add(pause.nanos);
  pauses_by_kind[pause.kind].add(pause.nanos);
  pause_timelines[pause.kind].add(pause.start, pause.nanos, pause);

  std::string cause = pause.cause;
  if (pause.kind == kHandshake) cause += " (handshake)";
  CauseTotals& totals = causes[causes.size() < kMostCauses || causes.contains(cause) ? cause : "Other causes"];
  totals = {totals.count + 1, totals.nanos + pause.nanos, std::max(totals.max, pause.nanos)};

  const auto place = std::find_if(worst.begin(), worst.end(), [&](const Pause& p) { return p.nanos < pause.nanos; });
  worst.insert(place, std::move(pause));
  if (worst.size() > kWorstKept) worst.pop_back();
}

void RunRecord::add_delay(int64_t due, int64_t nanos) {
  if (!measures(due)) return;
  delays.add(nanos);
  delay_timeline.add(due - start, nanos, nanos);
  if (due + nanos <= end) finished_in_time++;
}

void RunRecord::add_occupancy(int64_t time, Occupancy occupancy) {
  if (!measures(time)) return;
  heap_peaks.add(time - start, occupancy.used, occupancy);
  heap_troughs.add(time - start, -occupancy.used, occupancy);
}

void RunRecord::add_region_map(int64_t time, const RegionMap& map) {
  if (measures(time)) region_maps.add(time - start, time, map);
}

}  // namespace weft::pauses
