// Decides which races the user hears of, and tells them. Thread-safe; nothing here reaches a safepoint.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "runtime/races/traces.h"

namespace weft {

struct RacingAccess {
  bool is_write;
  ThreadName thread;
  AccessTrace trace;
  bool is_exact;                     // Otherwise the callers and the locks are those of another visit to the site.
  bool is_among_neighbours = false;  // The trace may be that of the thread's access to a narrow element nearby.

  // Those of this very access.
  std::span<const SourceLine* const> sure_frames() const {
    return std::span(trace.frames).first(is_exact ? trace.frames.size() : trace.site_frames);
  }
};

struct DataRace {
  std::string variable;
  std::optional<size_t> index;
  RacingAccess later, earlier;
};

// Unless it is suppressed, or the library's own, or its two lines have raced on that variable before. A race whose
// earlier access lacks its stack is held back for a moment, in which both lines record theirs, in case it recurs.
// Returns whether there is nothing more to learn of those two lines.
bool report_race(DataRace race);
// For when edges are about to be missed.
void stop_race_reports(std::string_view reason);

std::string race_as_text(const DataRace& race);
std::string race_as_json(const DataRace& race);

}  // namespace weft
