#include "gc/z/cycle_log.h"

#include <fmt/core.h>

#include "base/clock.h"
#include "threads/handshake.h"
#include "threads/hold_ups.h"

namespace weft::z {

CycleLog::CycleLog(InspectedHeap& heap, uint64_t number, bool is_major, std::string_view cause)
    : heap_(heap),
      number_(number),
      is_major_(is_major),
      cause_(cause),
      start_(monotonic_nanos()),
      before_(heap.usage()) {
  log_formatted(LogTopic::kGc, "GC({}) {} Collection ({})", number_, is_major_ ? "Major" : "Minor", cause_);
}

std::string CycleLog::describe_change(size_t used_before, int64_t since) const {
  auto describe = [&](size_t used) { return fmt::format("{}M({}%)", used / kMiB, used * 100 / heap_.sizes().max); };
  return fmt::format("{}->{} {:.3f}s", describe(used_before), describe(heap_.usage().used),
                     in_millis(monotonic_nanos() - since) / 1000);
}

void CycleLog::finish(const AssistTotals& assists) {
  heap_.statistics().record(is_major_ ? kMajorCycle : kMinorCycle, cause_, start_, measure_pools(before_),
                            measure_pools(heap_.usage()));
  if (!is_logged(LogTopic::kGc)) return;
  if (assists.count > 0) {
    log_formatted(LogTopic::kGc, "GC({}) Allocation Assists: {}, working {:.3f}ms, waiting {:.3f}ms, longest {:.3f}ms",
                  number_, assists.count, in_millis(assists.working_nanos), in_millis(assists.waiting_nanos),
                  in_millis(assists.longest_nanos));
  }
  log_formatted(LogTopic::kGc, "GC({}) {} Collection ({}) {}", number_, is_major_ ? "Major" : "Minor", cause_,
                describe_change(before_.used, start_));
}

void CycleLog::generation(Generation generation, std::string_view name, FunctionRef<void()> work) {
  letter_ = generation == kOldGeneration ? 'O' : is_major_ ? 'Y' : 'y';
  log_formatted(LogTopic::kGcPhases, "GC({}) {}: {}", number_, letter_, name);
  int64_t start = monotonic_nanos();
  size_t used = heap_.usage().used;
  work();
  if (is_logged(LogTopic::kGcPhases))
    log_formatted(LogTopic::kGcPhases, "GC({}) {}: {} {}", number_, letter_, name, describe_change(used, start));
}

void CycleLog::log_phase(std::string_view name, int64_t nanos) const {
  log_formatted(LogTopic::kGcPhases, "GC({}) {}: {} {:.3f}ms", number_, letter_, name, in_millis(nanos));
}

void CycleLog::phase(std::string_view name, FunctionRef<void()> work) const {
  int64_t start = monotonic_nanos();
  work();
  log_phase(name, monotonic_nanos() - start);
}

void CycleLog::pause(Thread& self, std::string_view safepoint, std::string_view title, FunctionRef<void()> work) const {
  PoolSizes sizes = measure_pools(heap_.usage());
  int64_t start = 0, end = 0;
  auto timed = [&] {
    start = monotonic_nanos();
    record_collection(title);
    work();
    end = monotonic_nanos();
  };
  at_safepoint(self, safepoint, timed, SafepointLength::kBrief);
  heap_.statistics().record(is_major_ ? kMajorPause : kMinorPause, cause_, start, sizes, sizes);
  log_phase(title, end - start);
}

}  // namespace weft::z
