// Where an access was made. Walking the stack each time would cost far more than the check, so a thread does so on its
// first visits to a site and ever more rarely afterwards. In between, an access bears the site's latest trace.
//
// Traces are text, so they outlive their classes. Equal ones are kept once, and there is a limit to them. Nothing here
// reaches a safepoint.
#pragma once

#include <array>
#include <bit>
#include <deque>
#include <string>
#include <vector>

#include "base/mutex.h"
#include "jit/observed_site.h"
#include "memory_model/stamp.h"
#include "threads/thread.h"

namespace weft {

// Equal ones have one address.
struct SourceLine {
  std::string method;  // With its class.
  std::string file;
  int line;
  bool is_program, is_checked, is_hidden;

  auto operator<=>(const SourceLine&) const = default;
};

struct AccessTrace {
  std::vector<const SourceLine*> frames;
  std::vector<std::string> locks;
  bool has_callers = false;  // And the locks. Otherwise it is the site alone.
};

// The access that the current thread is making: at a site of compiled code, or else at a position in the interpreter.
struct AccessOrigin {
  const jit::ObservedSite* site = nullptr;
  jit::SourcePosition position = {};
};

// Set in a stamp's trace if it was taken at that very access.
inline constexpr uint32_t kExactTrace = 1;
AccessTrace trace_numbered(uint32_t number);

struct ThreadName {
  int64_t id = 0;  // Zero if it is no longer known.
  std::string name;
  bool is_virtual = false;
};

// One for each ThreadClock, and with the same owner.
class TraceRecorder {
 public:
  // For a stamp.
  uint32_t number_for(Thread& self, const AccessOrigin& origin) {
    uint64_t key = key_of(origin);
    Visited& site = visited_[(key * 0x9e3779b97f4a7c15) >> (64 - kVisitedBits)];
    ++credit_;
    if (site.key == key && !std::has_single_bit(++site.visits)) [[likely]]
      return site.number;
    return visit_slowly(self, origin, key, site);
  }
  AccessTrace capture(Thread& self, const AccessOrigin& origin) const;

  void note_owner(Thread& self, Ref lock, bool is_held);
  // From `time` on, the clock is that of the current thread.
  void begin_tenure(Thread& self, uint32_t time);
  void take_locks_of(const TraceRecorder& other) { owned_ = other.owned_; }
  // For any thread.
  ThreadName owner_at(uint32_t time) const;

 private:
  static constexpr int kVisitedBits = 12;
  struct Visited {
    uint64_t key = 0;
    uint32_t number = 0, visits = 0;
  };
  struct OwnedLock {
    const Class* klass;  // Null if it could be unloaded.
    int32_t hash;
  };

  static uint64_t key_of(const AccessOrigin& origin) {
    return origin.site ? to_slot(origin.site) : to_slot(origin.position.method) << 16 ^ origin.position.bci;
  }
  uint32_t visit_slowly(Thread& self, const AccessOrigin& origin, uint64_t key, Visited& site);
  std::vector<std::string> describe_locks(Thread& self) const;

  int64_t credit_ = 0;  // Each checked access earns one, and a walk costs many.
  uint64_t unloadings_ = 0;
  std::array<Visited, 1 << kVisitedBits> visited_;
  std::vector<OwnedLock> owned_;
  mutable Mutex mutex_;
  std::deque<std::pair<uint32_t, ThreadName>> tenures_ GUARDED_BY(mutex_);
};

}  // namespace weft
