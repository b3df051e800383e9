// Where an access was made. Walking the stack each time would cost far more than the check, so a thread does so for its
// first few thousand accesses, then on its first visits to a site and ever more rarely afterwards. In between, an
// access bears the site's latest trace. Visits count apart if they differ in what is cheap to see: the caller, the
// number of locks and, in the library, the depth.
//
// Nothing here reaches a safepoint.
#pragma once

#include <array>
#include <deque>
#include <string>

#include "base/mutex.h"
#include "objects/loader_data.h"
#include "runtime/races/held_locks.h"
#include "runtime/races/trace_depot.h"
#include "threads/thread.h"

namespace weft {

// The access that the current thread is making: at a site of compiled code, or else at a position in the interpreter.
struct AccessOrigin {
  const jit::ObservedSite* site = nullptr;
  jit::SourcePosition position = {};

  const Method& accessor() const { return *(site ? site->scopes[0] : position).method; }
  uint16_t spot() const { return site ? site->spot : spot_of(position); }
};

struct ThreadName {
  int64_t id = 0;  // Zero if it is no longer known.
  std::string name;
  bool is_virtual = false;
};

// By spot: so many of the next visits are to be walked, because a report is waiting for one. Relaxed: it is a wish.
inline constinit Shared<uint16_t> wanted_walks[kSpots];

// With many more frames than are kept of an access that may never race.
AccessTrace capture_trace(Thread& self, const AccessOrigin& origin, const HeldLocks& locks);
// Whether the library makes the access for its own ends.
bool is_library_access(Thread& self, const AccessOrigin& origin);

// One for each ThreadClock, and with the same owner.
class TraceRecorder {
 public:
  explicit TraceRecorder(uint32_t clock_number);

  // For a stamp. The first gives zero, and changes nothing, unless the last trace will do.
  [[gnu::always_inline]] uint32_t try_number_for(Thread& self, AccessOrigin origin, const HeldLocks& locks) {
    uint64_t key = key_of(self, origin, locks);
    Visited& visited = visited_[index_of(key)];
    if (visited.key != key || visited.until_walk == 1 || wanted_walks[origin.spot()].load_relaxed() != 0) return 0;
    --visited.until_walk;
    ++credit_;
    return visited.number;
  }
  uint32_t number_for(Thread& self, const AccessOrigin& origin, const HeldLocks& locks);

  // From `time` on, the clock is that of the current thread.
  void begin_tenure(Thread& self, uint32_t time);
  // For any thread.
  ThreadName owner_at(uint32_t time) const;

 private:
  static constexpr int kVisitedBits = 12;
  static constexpr uint64_t kSpreader = 0x9e3779b97f4a7c15;
  struct Visited {
    uint64_t key = 0;
    uint32_t number = 0;
    uint16_t until_walk = 0, walks = 0;
  };

  [[gnu::always_inline]] static uint64_t call_made_by(FrameLink caller) {
    if (caller.is_interpreted()) return to_slot(caller.interpreted()->pc);
    Slot* slot = caller.return_slot();
    return *slot == to_slot(frame_transitions.return_to_interpreter) ? to_slot(linked_frame(slot + 1)->pc) : *slot;
  }

  [[gnu::always_inline]] static uint64_t key_of(Thread& self, AccessOrigin origin, const HeldLocks& locks) {
    FrameLink caller = origin.site                        ? FrameLink(self.watch.caller)
                       : self.last_frame.is_interpreted() ? caller_of(self.last_frame.interpreted())
                                                          : self.last_frame;
    uint64_t context = call_made_by(caller) + ((self.locks.top - self.locks.base + uint64_t{locks.count()}) << 56);
    if (!(origin.site ? origin.site->is_in_program : origin.position.method->holder->is_program))
      context += (to_slot(self.stack_base) - to_slot(caller.return_slot())) << 32;
    if (origin.site) return to_slot(origin.site) + context * kSpreader;
    // A method's address can be another's after an unloading.
    return (to_slot(origin.position.method) << 16 ^ origin.position.bci) +
           (context + (LoaderData::unloadings() << 44)) * kSpreader;
  }

  static size_t index_of(uint64_t key) { return (key * kSpreader) >> (64 - kVisitedBits); }

  int64_t credit_;  // Each checked access earns one, and a walk costs many.
  alignas(2 * sizeof(Visited)) std::array<Visited, 1 << kVisitedBits> visited_;
  mutable Mutex mutex_;
  std::deque<std::pair<uint32_t, ThreadName>> tenures_ GUARDED_BY(mutex_);
};

}  // namespace weft
