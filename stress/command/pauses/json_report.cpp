// stress/pauses/page/report.d.ts gives the shape of what this writes.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/machine.h"
#include "stress/command/pauses/reports.h"

namespace weft::command {
namespace {

using PausesJson = nlohmann::json;

constexpr int kCurvePointsPerNine = 12;

PausesJson distribution_json(const pauses::Histogram& values) {
  PausesJson curve = PausesJson::array();
  for (int step = 0; values.count() > 0; step++) {
    const double one_in = std::min(std::pow(10.0, 1.0 * step / kCurvePointsPerNine), 1.0 * values.count());
    const bool is_last = one_in == 1.0 * values.count();
    curve.push_back({{"one_in", one_in}, {"ns", is_last ? values.max() : values.quantile(1 - 1 / one_in)}});
    if (is_last) break;
  }
  return {{"count", values.count()},           {"p50_ns", values.quantile(0.5)}, {"p99_ns", values.quantile(0.99)},
          {"p999_ns", values.quantile(0.999)}, {"max_ns", values.max()},         {"curve", curve}};
}

PausesJson brief_pause_json(const pauses::Pause& pause) {
  return {{"kind", pauses::kKindNames[pause.kind]},
          {"at_ns", pause.start},
          {"ns", pause.nanos},
          {"cause", pause.cause},
          {"thread", pause.thread}};
}

PausesJson worst_pauses_json(const pauses::RunRecord& record) {
  PausesJson all = PausesJson::array();
  for (const pauses::Pause& pause : record.worst) {
    PausesJson& one = all.emplace_back(brief_pause_json(pause));
    one["phases"] = PausesJson::array();
    for (const pauses::Phase& phase : pause.phases)
      one["phases"].push_back({{"name", phase.name}, {"ns", phase.nanos}});
    one["late"] = nullptr;
    if (const auto& late = pause.late)
      one["late"] = {{"thread", late->name}, {"ns", late->nanos}, {"frames", late->frames}};
  }
  return all;
}

PausesJson heap_json(const pauses::RunRecord& record) {
  std::map<int64_t, pauses::Occupancy> by_time;
  for (const auto* timeline : {&record.heap_peaks, &record.heap_troughs}) {
    for (const auto& entry : timeline->entries()) by_time[entry.time] = entry.value;
  }
  PausesJson all = PausesJson::array();
  for (const auto& [time, heap] : by_time)
    all.push_back({{"at_ns", time}, {"used_bytes", heap.used}, {"committed_bytes", heap.committed}});
  return all;
}

PausesJson timeline_json(const pauses::RunRecord& record) {
  PausesJson held = PausesJson::array(), delays = PausesJson::array(), maps = PausesJson::array();
  for (const auto& timeline : record.pause_timelines) {
    for (const auto& entry : timeline.entries()) held.push_back(brief_pause_json(entry.value));
  }
  for (const auto& entry : record.delay_timeline.entries())
    delays.push_back({{"at_ns", entry.time}, {"ns", entry.value}});
  for (const auto& entry : record.region_maps.entries())
    maps.push_back({{"at_ns", entry.time}, {"cell_bytes", entry.value.cell_bytes}, {"cells", entry.value.cells}});
  return {{"pauses", held}, {"delays", delays}, {"heap", heap_json(record)}, {"regions", maps}};
}

PausesJson measured_run_json(const PausesPlan& plan, const MeasuredRun& run) {
  const pauses::RunRecord& record = run.record;
  PausesJson kinds = PausesJson::object(), causes = PausesJson::array(), utilisation = PausesJson::array();
  for (int kind = 0; kind < pauses::kKindCount; kind++) {
    if (run.records(static_cast<pauses::PauseKind>(kind)))
      kinds[std::string(pauses::kKindNames[kind])] = distribution_json(record.pauses_by_kind[kind]);
  }
  for (const auto& [cause, totals] : record.causes)
    causes.push_back({{"cause", cause}, {"count", totals.count}, {"total_ns", totals.nanos}, {"max_ns", totals.max}});
  constexpr auto& kWindows = pauses::Utilisation::kWindows;
  for (size_t i = 0; i < kWindows.size() && kWindows[i] <= record.length(); i++)
    utilisation.push_back({{"window_ns", kWindows[i]}, {"share", record.utilisation.minimum(i)}});
  return {{"label", run.label()},
          {"vm", run.vm.is_weft ? "Weft" : "HotSpot"},
          {"collector", record.collector},
          {"status", run.status},
          {"gap", run.gap()},
          {"measured_ns", record.length()},
          {"requests_per_second", plan.load ? PausesJson(run.requests_per_second()) : PausesJson()},
          {"share_not_held_up", run.share_not_held_up()},
          {"collector_cpu_ns", run.collector_cpu_nanos()},
          {"process_cpu_ns", run.cpu.process},
          {"other_cpu_ns", run.cpu.others},
          {"peak_rss_bytes", run.peak_resident_bytes},
          {"delays", distribution_json(record.delays)},
          {"pauses", distribution_json(record.pauses)},
          {"pauses_by_kind", kinds},
          {"causes", causes},
          {"worst", worst_pauses_json(record)},
          {"minimum_utilisation", utilisation},
          {"timeline", timeline_json(record)}};
}

}  // namespace

std::string json_report(const Measurements& measurements) {
  const PausesPlan& plan = measurements.plan;
  PausesJson runs = PausesJson::array();
  for (const MeasuredRun& run : measurements.runs) runs.push_back(measured_run_json(plan, run));
  const PausesJson report = {{"subject", plan.subject()},
                             {"delay_name", delay_name(plan)},
                             {"processors", available_processors()},
                             {"budget_ns", plan.budget ? PausesJson(*plan.budget) : PausesJson()},
                             {"noise", distribution_json(measurements.noise)},
                             {"runs", runs}};
  return report.dump(-1, ' ', false, PausesJson::error_handler_t::replace) + '\n';
}

}  // namespace weft::command
