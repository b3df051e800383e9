// How the parts of the VM report that they have held a thread of the program up, for `weft pauses`. Unless
// -XX:RecordPauses is given, each call costs one test. None reaches a safepoint, and each may be made on any thread.
//
// Safepoints and handshakes report themselves. A collector adds its stalls and assists, the titles and phases of its
// pauses, and the heap (gc/heap_record.h). Its own threads count as collector time if their names begin with "GC ".
// The cause of a hold-up must last until it ends.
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

// Times are on the monotonic clock. Processor time is the reporting thread's, without that of reports nested in it.
struct HoldUpTimes {
  int64_t start, end, cpu_nanos;
};

struct SafepointReport {
  std::string_view name;
  int64_t start, reached, done, end, cpu_nanos;
};

class HoldUpRecorder {
 public:
  // `self` is Running. Only a thread that has a java.lang.Thread is the program's, and the others are ignored.
  virtual void add_hold_up(Thread& self, HoldUpKind kind, std::string_view cause, HoldUpTimes times) = 0;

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

// The current thread's processor time from start() to take(), less what others took meanwhile.
class CpuShare {
 public:
  void start() { at_start_ = untaken(); }
  int64_t take() const {
    const int64_t share = untaken() - at_start_;
    taken_ += share;
    return share;
  }

 private:
  static int64_t untaken() { return read_clock(CLOCK_THREAD_CPUTIME_ID) - taken_; }

  static inline constinit thread_local int64_t taken_ = 0;
  int64_t at_start_ = 0;
};

// Reports its scope, at whose end `self` is Running. It may contain safe regions.
class HoldUp {
 public:
  HoldUp(Thread& self, HoldUpKind kind, std::string_view cause) : self_(self), kind_(kind), cause_(cause) {
    if (!hold_up_recorder) [[likely]]
      return;
    cpu_.start();
    start_ = monotonic_nanos();
  }
  HoldUp(const HoldUp&) = delete;
  ~HoldUp() {
    if (start_ != 0) [[unlikely]]
      hold_up_recorder->add_hold_up(self_, kind_, cause_, {start_, monotonic_nanos(), cpu_.take()});
  }

  void set_cause(std::string_view cause) { cause_ = cause; }

 private:
  Thread& self_;
  HoldUpKind kind_;
  std::string_view cause_;
  int64_t start_ = 0;
  CpuShare cpu_;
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
