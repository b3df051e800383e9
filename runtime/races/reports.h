// Decides which races the user hears of, and tells them. Thread-safe; nothing here reaches a safepoint.
#pragma once

#include <optional>
#include <string>

#include "runtime/races/traces.h"

namespace weft {

struct RacingAccess {
  bool is_write;
  ThreadName thread;
  AccessTrace trace;
  bool is_exact;  // Otherwise the callers and the locks are those of another visit to the site.
};

struct DataRace {
  std::string variable;
  std::optional<size_t> index;
  RacingAccess later, earlier;
};

// Whether the library made the access for its own ends.
bool is_library_business(const AccessTrace& trace);
// Unless it is suppressed, or its two lines have raced on that variable before.
void report_race(const DataRace& race);
// For when edges are about to be missed.
void stop_race_reports(std::string_view reason);

std::string race_as_json(const DataRace& race);

}  // namespace weft
