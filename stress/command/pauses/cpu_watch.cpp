#include "stress/command/pauses/cpu_watch.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <string_view>

#include "base/clock.h"
#include "base/text.h"

namespace weft::command {
namespace {

// Weft's, then HotSpot's. Its VM thread runs the pauses.
constexpr std::string_view kCollectorThreadPrefixes[] = {"GC ",        "G1 ",      "ZWorker",      "ZDriver",
                                                         "ZDirector",  "ZStat",    "ZUncommitter", "RuntimeWorker",
                                                         "Shenandoah", "VM Thread"};
// A thread has its creator's name until it takes its own.
constexpr int kLooksAtName = 3;
constexpr int64_t kTimePerGlanceTime = 1000, kFreeGlancingNanos = 3 * kNanosPerMilli;

// The time that the processors have not been idle, without this process's, from an arbitrary origin. The kernel
// measures idleness, but only samples the rest.
int64_t busy_elsewhere_nanos() {
  std::istringstream line(read_text_file("/proc/stat").value_or(""));
  std::string skipped;
  int64_t idle = 0, waiting = 0;
  line >> skipped >> skipped >> skipped >> skipped >> idle >> waiting;
  return monotonic_nanos() * sysconf(_SC_NPROCESSORS_ONLN) -
         (idle + waiting) * (kNanosPerSecond / sysconf(_SC_CLK_TCK)) - read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

}  // namespace

CpuWatch::CpuWatch(pid_t child)
    : child_(child), start_(monotonic_nanos()), elsewhere_at_start_(busy_elsewhere_nanos()) {}

void CpuWatch::glance() {
  if (glancing_nanos_ > kFreeGlancingNanos + (monotonic_nanos() - start_) / kTimePerGlanceTime) return;
  const int64_t start = read_clock(CLOCK_THREAD_CPUTIME_ID);
  look_at_threads();
  glancing_nanos_ += read_clock(CLOCK_THREAD_CPUTIME_ID) - start;
}

CpuUse CpuWatch::read() {
  look_at_threads();
  clockid_t clock = 0;
  const int64_t process = clock_getcpuclockid(child_, &clock) == 0 ? read_clock(clock) : 0;
  return {process, collector_nanos_, busy_elsewhere_nanos() - elsewhere_at_start_ - process};
}

void CpuWatch::look_at_threads() {
  std::map<int, WatchedThread> living;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(fmt::format("/proc/{}/task", child_), error), end; entry != end;
       entry.increment(error)) {
    const std::string& folder = entry->path().native();
    const int id = parse_number<int>(std::string_view(folder).substr(folder.rfind('/') + 1)).value_or(0);
    WatchedThread& thread = living[id] = threads_[id];
    if (!thread.is_collector && thread.looks < kLooksAtName) {
      thread.looks++;
      const std::string name = read_text_file(folder + "/comm").value_or("");
      thread.is_collector = std::ranges::any_of(kCollectorThreadPrefixes, [&](auto p) { return name.starts_with(p); });
    }
    if (!thread.is_collector) continue;
    const std::string figures = read_text_file(folder + "/schedstat").value_or("");
    const int64_t nanos = parse_number<int64_t>(split_text(figures, ' ')[0]).value_or(thread.nanos);
    collector_nanos_ += nanos - thread.nanos;
    thread.nanos = nanos;
  }
  threads_ = std::move(living);
}

}  // namespace weft::command
