#include "runtime/races/reports.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <thread>
#include <tuple>
#include <utility>

#include "base/clock.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/text.h"
#include "runtime/races/races.h"
#include "runtime/races/suppressions.h"

namespace weft {
namespace {

constexpr int kStatusAfterRaces = 66;
constexpr int64_t kHoldingNanos = 100 * kNanosPerMilli;
constexpr uint16_t kWalksForHeldRace = 16384;

using RaceKey = std::tuple<std::string, const SourceLine*, const SourceLine*>;

struct HeldRace {
  DataRace race;
  int64_t due;
};

struct RaceLog {
  // These two are set before any Java code runs.
  Suppressions suppressions;
  int json_file = -1;

  Mutex mutex;
  std::set<RaceKey> reported GUARDED_BY(mutex), ever_held GUARDED_BY(mutex);
  std::map<RaceKey, HeldRace> held GUARDED_BY(mutex);
  bool has_timer GUARDED_BY(mutex) = false, has_stopped GUARDED_BY(mutex) = false;
};
// Never destroyed: daemon threads outlive static destructors.
constinit RaceLog* race_log = nullptr;

enum class Maker : uint8_t { kProgram, kLibrary, kUnknown };

// For whose ends it was made: the first caller that is not a checked class of the library says.
Maker maker_of(const RacingAccess& access) {
  for (const SourceLine* frame : access.sure_frames()) {
    if (frame->is_program) return Maker::kProgram;
    if (!frame->is_checked && !frame->is_hidden) return Maker::kLibrary;
  }
  return Maker::kUnknown;
}

// The library races with itself on purpose, and publishes through final fields in racy caches.
bool is_library_business(const DataRace& race) {
  Maker earlier = maker_of(race.earlier);
  if (earlier == Maker::kLibrary && race.earlier.is_write) return true;
  return earlier != Maker::kProgram && maker_of(race.later) == Maker::kLibrary;
}

void want_walks(const DataRace& race, uint16_t count) {
  wanted_walks[race.later.trace.spot].store_relaxed(count);
  wanted_walks[race.earlier.trace.spot].store_relaxed(count);
}

void publish_race(const RaceKey& key, const DataRace& race) REQUIRES(race_log->mutex) {
  race_log->reported.insert(key);
  write_fully(STDERR_FILENO, race_as_text(race));
  if (race_log->json_file >= 0 && !write_fully(race_log->json_file, race_as_json(race) + "\n"))
    write_fully(STDERR_FILENO, fmt::format("Cannot write that race to its file: {}\n", std::strerror(errno)));
}

void publish_held_races(int64_t due_by) REQUIRES(race_log->mutex) {
  for (auto entry = race_log->held.begin(); entry != race_log->held.end();) {
    const auto& [key, held] = *entry;
    if (held.due > due_by) {
      ++entry;
      continue;
    }
    want_walks(held.race, 0);
    if (!is_library_business(held.race)) publish_race(key, held.race);
    entry = race_log->held.erase(entry);
  }
}

void* time_held_races(void* /*argument*/) {
  pthread_detach(pthread_self());
  for (bool is_needed = true; is_needed;) {
    std::this_thread::sleep_for(std::chrono::nanoseconds(kHoldingNanos / 4));
    MutexLock lock(race_log->mutex);
    publish_held_races(monotonic_nanos());
    is_needed = race_log->has_timer = !race_log->held.empty();
  }
  return nullptr;
}

void hold_race(const RaceKey& key, DataRace race) REQUIRES(race_log->mutex) {
  want_walks(race, kWalksForHeldRace);
  race_log->held[key] = {std::move(race), monotonic_nanos() + kHoldingNanos};
  pthread_t timer{};
  // Without a timer it waits for the next, or for the exit.
  if (!race_log->has_timer) race_log->has_timer = pthread_create(&timer, nullptr, time_held_races, nullptr) == 0;
}

// Only here is the status known, as the launcher chooses it after the VM has gone.
void conclude_races(int status, void* /*argument*/) {
  MutexLock lock(race_log->mutex);
  publish_held_races(INT64_MAX);
  size_t count = race_log->reported.size();
  race_log->has_stopped = true;
  if (count == 0) return;
  write_fully(STDERR_FILENO, fmt::format("Found {} data race{}\n", count, count == 1 ? "" : "s"));
  if (status != 0) return;
  static_cast<void>(std::fflush(nullptr));
  _exit(kStatusAfterRaces);
}

// The collector orders finalizers and cleaners.
bool is_ordered_unseen(const SourceLine* frame) {
  return frame->method == "java.lang.ref.Finalizer.runFinalizer" || frame->method == "jdk.internal.ref.CleanerImpl.run";
}

bool has_suppressed_method(const DataRace& race) {
  const Suppressions& suppressions = race_log->suppressions;
  auto is_covered = [&](const SourceLine* frame) {
    return is_ordered_unseen(frame) || suppressions.covers_method(frame->method);
  };
  return std::ranges::any_of(race.later.trace.frames, is_covered) ||
         std::ranges::any_of(race.earlier.trace.frames, is_covered);
}

bool read_suppressions(const char* path, std::string& error) {
  errno = 0;
  std::optional<std::string> text = read_text_file(path);
  std::string fault = std::strerror(errno);
  if (text && race_log->suppressions.parse(*text, fault)) return true;
  error = fmt::format("Cannot use the race suppressions in {}: {}", path, fault);
  return false;
}

bool open_race_file(std::string path, std::string& error) {
  if (size_t at = path.find("%p"); at != path.npos) path.replace(at, 2, std::to_string(getpid()));
  race_log->json_file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
  if (race_log->json_file < 0) error = fmt::format("Cannot write races to {}: {}", path, std::strerror(errno));
  return race_log->json_file >= 0;
}

}  // namespace

bool start_race_reports(std::string& error) {
  race_log = new RaceLog;
  on_exit(conclude_races, nullptr);
  return (!flags.RaceSuppressions || read_suppressions(flags.RaceSuppressions, error)) &&
         (!flags.RaceReportFile || open_race_file(flags.RaceReportFile, error));
}

bool report_race(DataRace race) {
  if (race_log->suppressions.covers_variable(race.variable)) return true;
  auto site_of = [](const RacingAccess& access) {
    return access.trace.frames.empty() ? nullptr : access.trace.frames[0];
  };
  const SourceLine *later = site_of(race.later), *earlier = site_of(race.earlier);
  RaceKey key = {race.variable, std::min(later, earlier, std::less()), std::max(later, earlier, std::less())};
  bool is_suppressed = has_suppressed_method(race), is_library = is_library_business(race);
  MutexLock lock(race_log->mutex);
  if (race_log->has_stopped || race_log->reported.contains(key)) return true;
  auto held = race_log->held.find(key);
  if (race.earlier.is_exact) {
    // This one stands for the one that is held, unless that is sure to be the program's and this is not.
    bool is_other = (is_suppressed || is_library) && held != race_log->held.end() &&
                    maker_of(held->second.race.earlier) == Maker::kProgram;
    if (held != race_log->held.end() && !is_other) {
      want_walks(held->second.race, 0);
      race_log->held.erase(held);
    }
    if (!is_suppressed && !is_library) publish_race(key, race);
    return !is_suppressed && !is_library;
  }
  if (is_suppressed || (is_library && maker_of(race.earlier) == Maker::kLibrary)) return false;
  // What may be the library's own gets one chance to prove otherwise.
  bool is_first = race_log->ever_held.insert(key).second;
  if (held == race_log->held.end() ? is_first || !is_library : !is_library && is_library_business(held->second.race))
    hold_race(key, std::move(race));
  return false;
}

void stop_race_reports(std::string_view reason) {
  MutexLock lock(race_log->mutex);
  if (!std::exchange(race_log->has_stopped, true))
    write_fully(STDERR_FILENO, fmt::format("WARNING: no more races will be detected: {}\n", reason));
}

}  // namespace weft
