#include "runtime/races/reports.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>
#include <tuple>
#include <utility>

#include "base/flags.h"
#include "base/log.h"
#include "base/text.h"
#include "runtime/races/races.h"
#include "runtime/races/suppressions.h"

namespace weft {
namespace {

constexpr int kStatusAfterRaces = 66;

struct RaceLog {
  // These two are set before any Java code runs.
  Suppressions suppressions;
  int json_file = -1;

  Mutex mutex;
  std::set<std::tuple<std::string, const SourceLine*, const SourceLine*>> seen GUARDED_BY(mutex);
  bool has_stopped GUARDED_BY(mutex) = false;
};
// Never destroyed: daemon threads outlive static destructors.
constinit RaceLog* race_log = nullptr;

// Only here is the status known, as the launcher chooses it after the VM has gone.
void conclude_races(int status, void* /*argument*/) {
  MutexLock lock(race_log->mutex);
  size_t count = race_log->seen.size();
  race_log->has_stopped = true;
  if (count == 0) return;
  write_fully(STDERR_FILENO, fmt::format("Found {} data race{}\n", count, count == 1 ? "" : "s"));
  if (status != 0) return;
  static_cast<void>(std::fflush(nullptr));
  _exit(kStatusAfterRaces);
}

std::string describe_racer(const ThreadName& thread) {
  if (thread.id == 0) return "a thread whose name is no longer known";
  return fmt::format("{}thread \"{}\" #{}", thread.is_virtual ? "virtual " : "", thread.name, thread.id);
}

std::string describe_racing_access(std::string_view when, const RacingAccess& access) {
  const AccessTrace& trace = access.trace;
  std::string text = fmt::format("  {} by {}", fmt::format("{}{}", when, access.is_write ? "write" : "read"),
                                 describe_racer(access.thread));
  text[2] = static_cast<char>(std::toupper(text[2]));
  if (trace.has_callers)
    text += trace.locks.empty() ? ", holding no lock" : fmt::format(", holding {}", fmt::join(trace.locks, ", "));
  text += ":\n";
  for (const SourceLine* frame : trace.frames) {
    if (frame->is_hidden && frame != trace.frames[0]) continue;
    std::string place = frame->file.empty() ? "Unknown Source" : frame->file;
    if (frame->line >= 0) place += fmt::format(":{}", frame->line);
    text += fmt::format("    at {}({})\n", frame->method, place);
  }
  if (!trace.has_callers) return text + "    (further callers and the locks were not recorded)\n";
  return access.is_exact ? text : text + "    (the callers and the locks are those of an earlier visit to this line)\n";
}

// The collector orders finalizers and cleaners, and ClassValue publishes through a final field in a racy cache.
bool is_ordered_unseen(const SourceLine* frame) {
  return frame->method == "java.lang.ref.Finalizer.runFinalizer" ||
         frame->method == "jdk.internal.ref.CleanerImpl.run" || frame->method == "java.lang.ClassValue.getFromHashMap";
}

bool is_suppressed(const DataRace& race) {
  const Suppressions& suppressions = race_log->suppressions;
  auto is_covered = [&](const SourceLine* frame) {
    return is_ordered_unseen(frame) || suppressions.covers_method(frame->method);
  };
  return suppressions.covers_variable(race.variable) || std::ranges::any_of(race.later.trace.frames, is_covered) ||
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

bool is_library_business(const AccessTrace& trace) {
  auto user = std::ranges::find_if(trace.frames, [](const SourceLine* frame) {
    return frame->is_program || (!frame->is_checked && !frame->is_hidden);
  });
  return user != trace.frames.end() && !(*user)->is_program;
}

void report_race(const DataRace& race) {
  if (is_suppressed(race)) return;
  auto site_of = [](const RacingAccess& access) {
    return access.trace.frames.empty() ? nullptr : access.trace.frames[0];
  };
  const SourceLine *later = site_of(race.later), *earlier = site_of(race.earlier);
  auto [first, second] = std::minmax(later, earlier, std::less());
  MutexLock lock(race_log->mutex);
  if (race_log->has_stopped || !race_log->seen.emplace(race.variable, first, second).second) return;
  write_fully(STDERR_FILENO,
              fmt::format("WARNING: data race on {}{}\n{}{}\n", race.variable,
                          race.index ? fmt::format(" at index {}", *race.index) : "",
                          describe_racing_access("", race.later), describe_racing_access("earlier ", race.earlier)));
  if (race_log->json_file >= 0 && !write_fully(race_log->json_file, race_as_json(race) + "\n"))
    write_fully(STDERR_FILENO, fmt::format("Cannot write that race to its file: {}\n", std::strerror(errno)));
}

void stop_race_reports(std::string_view reason) {
  MutexLock lock(race_log->mutex);
  if (!std::exchange(race_log->has_stopped, true))
    write_fully(STDERR_FILENO, fmt::format("WARNING: no more races will be detected: {}\n", reason));
}

}  // namespace weft
