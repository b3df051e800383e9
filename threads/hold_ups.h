// How the parts of the VM report that they have held a thread of the program up, for `weft pauses`. Unless
// -XX:RecordPauses is given, each call costs one test. None reaches a safepoint, and each may be made on any thread.
//
// Safepoints and handshakes report themselves. A collector adds its stalls and assists, the titles and phases of its
// pauses, and the heap (gc/heap_record.h). Its own threads count as collector time if their names begin with "GC ".
// Every string_view here must outlive the VM, as a literal does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/clock.h"
#include "threads/thread.h"

namespace weft {

enum class HoldUpKind : uint8_t {
  kHandshake,        // The thread ran a closure, or waited for one that ran in its place.
  kAllocationStall,  // It waited for the collector to free memory.
  kAssist,           // It did some of the collector's work.
};

struct SafepointPhase {
  std::string_view name;
  int64_t nanos;
};

// Times are on the monotonic clock.
struct SafepointReport {
  std::string_view name;
  int64_t start, reached, done, end;
  int64_t cpu_nanos;  // Of the thread that ran it.
};

class HoldUpRecorder {
 public:
  // `self` is Running. Only a thread that has a java.lang.Thread is the program's, and the others are ignored.
  virtual void add_hold_up(Thread& self, HoldUpKind kind, std::string_view cause, int64_t start, int64_t cpu_nanos) = 0;

  // These three are inside at_safepoint, and describe the safepoint that end_safepoint() then reports.
  virtual void set_late_thread(Thread& late, int64_t nanos) = 0;
  virtual void set_collection(std::string_view name, std::string_view kind, std::string_view cause) = 0;
  virtual void add_phase(SafepointPhase phase) = 0;
  // Under the safepoint lock, after the others have resumed.
  virtual void end_safepoint(const SafepointReport& report) = 0;

  virtual void add_occupancy(size_t used, size_t committed) = 0;
  // True at most once in a few milliseconds.
  virtual bool wants_region_map() = 0;
  // A letter for each `cell_bytes` of the heap, from its bottom.
  virtual void add_region_map(size_t cell_bytes, std::string_view cells) = 0;

 protected:
  ~HoldUpRecorder() = default;
};

// Null unless recording. Written while the VM starts.
inline constinit HoldUpRecorder* hold_up_recorder = nullptr;

// Reports its scope, at whose end `self` is Running. It may contain safe regions.
class HoldUp {
 public:
  HoldUp(Thread& self, HoldUpKind kind, std::string_view cause) : self_(self), kind_(kind), cause_(cause) {
    if (!hold_up_recorder) [[likely]]
      return;
    start_ = monotonic_nanos();
    cpu_at_start_ = read_clock(CLOCK_THREAD_CPUTIME_ID);
  }
  HoldUp(const HoldUp&) = delete;
  ~HoldUp() {
    if (start_ != 0) [[unlikely]]
      hold_up_recorder->add_hold_up(self_, kind_, cause_, start_, read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_at_start_);
  }

 private:
  Thread& self_;
  HoldUpKind kind_;
  std::string_view cause_;
  int64_t start_ = 0, cpu_at_start_ = 0;
};

// Inside at_safepoint: it is the collector's, as in "Pause Young (Mixed) (G1 Evacuation Pause)". The last two may be
// empty.
inline void record_collection(std::string_view name, std::string_view kind = {}, std::string_view cause = {}) {
  if (hold_up_recorder) hold_up_recorder->set_collection(name, kind, cause);
}

// Inside at_safepoint: a part of the operation has taken this long.
inline void record_phase(std::string_view name, int64_t nanos) {
  if (hold_up_recorder) hold_up_recorder->add_phase({name, nanos});
}

}  // namespace weft
