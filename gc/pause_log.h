// The lines of -Xlog:gc*, in the shapes that tools for HotSpot's logs read: those of its G1, Parallel or Serial
// collector, as the flags select. Those of the colored-pointer collector's cycles are in gc/z/cycle_log.h.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/log.h"
#include "gc/heap_sizes.h"
#include "threads/thread.h"

namespace weft {

template <typename... Values>
void log_formatted(LogTopic topic, fmt::format_string<Values...> format, Values&&... values) {
  if (is_logged(topic)) log_info(topic, fmt::format(format, std::forward<Values>(values)...));
}

inline double in_millis(int64_t nanos) { return static_cast<double>(nanos) / kNanosPerMilli; }

struct RegionCounts {
  size_t eden, survivor, old, humongous;
};

struct HeapUsage {
  size_t region_size, used, committed;
  RegionCounts regions;
  size_t eden_granted;  // In regions.
};

// The regions as the spaces of a heap with fixed generations, in KiB. The capacities add up to what is committed.
struct GenerationSizes {
  struct Space {
    std::string describe() const;
    size_t used, capacity;
  };

  explicit GenerationSizes(const HeapUsage& usage);

  Space eden{}, survivor{}, young{}, old{};
};

class LoggedHeap {
 public:
  // Exact in a pause, and an estimate at any other time.
  virtual HeapUsage usage() const = 0;

 protected:
  ~LoggedHeap() = default;
};

// `heap` must last until log_heap_at_exit(), if that is ever called.
void log_heap_start(const LoggedHeap& heap, std::span<const std::byte> memory, const HeapSizes& sizes);
// At a safepoint.
void log_heap_at_exit();

// For -Xlog:safepoint.
enum class PausePurpose { kAllocation, kFull, kStartCycle, kRemark, kCleanup, kStress, kVerify };
std::string_view safepoint_name(PausePurpose purpose);

// As in "Pause Young (Mixed) (G1 Evacuation Pause)". The last two may be empty.
struct PauseTitle {
  std::string_view name, kind, cause;
};

struct CpuTimes {
  double user_seconds, system_seconds;
};

struct PauseRecord {
  uint64_t number;
  int64_t start;
  int64_t start_of_work;  // On the processor clock of the thread that runs the pause.
  HeapUsage before;
  CpuTimes cpu_before;
  PauseTitle title;
  // Of a young pause.
  std::string_view failure;
  int64_t prepare_nanos, evacuate_nanos;
};

PauseRecord begin_pause_record(uint64_t number, const HeapUsage& before);
// As soon as the title is known, and before the work.
void announce_pause(PauseRecord& pause, PauseTitle title);
// The pause ends now.
void log_pause(const PauseRecord& pause, const HeapUsage& after);

// Only a higher layer can read a thread's Java name. No safepoint.
inline constinit std::string (*java_name_of_thread)(Thread& self) = nullptr;
void log_allocation_stall(Thread& self, int64_t nanos);

// Logs the beginning and the end of its scope.
class ConcurrentPhaseLog {
 public:
  ConcurrentPhaseLog(uint64_t number, std::string_view name, LogTopic topic = LogTopic::kGcMarking);
  ConcurrentPhaseLog(const ConcurrentPhaseLog&) = delete;
  ~ConcurrentPhaseLog();

 private:
  uint64_t number_;
  std::string_view name_;
  LogTopic topic_;
  int64_t start_;
};

void log_abandoned_cycle(uint64_t number);

}  // namespace weft
