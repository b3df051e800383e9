// What is kept of one run of one VM. Its size does not depend on the run's length.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stress/pauses/analysis/histogram.h"
#include "stress/pauses/analysis/timeline.h"
#include "stress/pauses/analysis/utilisation.h"

namespace weft::pauses {

enum PauseKind { kSafepoint, kHandshake, kStall, kAssist, kKindCount };
inline constexpr std::array<std::string_view, kKindCount> kKindNames = {"safepoint", "handshake", "stall", "assist"};

struct Phase {
  std::string name;
  int64_t nanos;
};

struct LateThread {
  std::string name;
  int64_t nanos;
  std::vector<std::string> frames;  // Where it stopped, newest first.
};

// Anything that held a thread up. Names are the program's, so they may be any bytes.
struct Pause {
  // Puts the time to reach the safepoint, and to leave it, around the phases of the operation and what they leave over.
  void add_safepoint_phases(int64_t reaching, int64_t leaving);

  PauseKind kind = kSafepoint;
  int64_t start = 0, nanos = 0;
  std::string cause;
  std::string thread;  // Empty for a safepoint, which holds them all.
  std::vector<Phase> phases;
  std::optional<LateThread> late;
};

struct CauseTotals {
  int64_t count = 0, nanos = 0, max = 0;
};

struct Occupancy {
  int64_t used, committed;  // The second is zero if it is not known.
};

struct RegionMap {
  int64_t cell_bytes;
  std::string cells;
};

// The times that it is given are on the monotonic clock, and those that it keeps count from `start`. Whatever lies
// outside the measured time is ignored.
struct RunRecord {
  static constexpr int64_t kNever = INT64_MAX;
  static constexpr size_t kWorstKept = 10, kMostCauses = 64, kTimelineSlots = 512, kMapSlots = 256;

  int64_t length() const { return end > start ? end - start : 0; }

  void add_pause(Pause pause, int64_t collector_cpu_nanos = 0);
  // A request, or a tick of the hiccup meter, that was due at `due`.
  void add_delay(int64_t due, int64_t nanos);
  void add_occupancy(int64_t time, Occupancy occupancy);
  void add_region_map(int64_t time, const RegionMap& map);

  int64_t start = kNever, end = kNever;
  std::string collector;  // Empty until the VM has named it.
  int64_t lost_events = 0;

  Histogram pauses;
  std::array<Histogram, kKindCount> pauses_by_kind;
  std::map<std::string, CauseTotals> causes;
  std::vector<Pause> worst;  // Longest first.
  Utilisation utilisation;
  int64_t collector_cpu_in_pauses = 0;  // On threads that are not the collector's.

  Histogram delays;
  int64_t finished_in_time = 0;

  std::vector<Timeline<Pause>> pause_timelines{kKindCount, Timeline<Pause>(kTimelineSlots)};
  Timeline<int64_t> delay_timeline{kTimelineSlots};
  Timeline<Occupancy> heap_peaks{kTimelineSlots}, heap_troughs{kTimelineSlots};
  Timeline<RegionMap> region_maps{kMapSlots};

 private:
  bool measures(int64_t time) const { return time >= start && time < end; }
};

}  // namespace weft::pauses
