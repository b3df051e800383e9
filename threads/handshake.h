#pragma once

#include <memory>

#include <string_view>

#include "base/function_ref.h"
#include "threads/thread.h"

namespace weft {

// Each of these is a safepoint for `self`. A closure runs on any thread, while its target's stack and roots stand
// still. It may read the heap, but must not allocate there, poll, block or start another handshake.
// `name` is a literal, for threads/hold_ups.h. By default it is the calling function's.

// Runs `closure` once for every attached thread, `self` included, without stopping them all at once.
void handshake_all(Thread& self, FunctionRef<void(Thread&)> closure, std::string_view name = __builtin_FUNCTION());
// `find_target` runs while no thread can detach, and may return null. Returns whether `closure` ran.
bool handshake(Thread& self, FunctionRef<Thread*()> find_target, FunctionRef<void(Thread&)> closure,
               std::string_view name = __builtin_FUNCTION());
// kBrief is for one that takes only microseconds. If there is a processor for each running thread, they spin in place
// of sleeping, and are not held up by one that is late: the attempt is given up, and made again when that one has
// polled.
enum class SafepointLength { kAny, kBrief };
// Runs `operation` on this thread while every other one is stopped. One runs at a time. `name` is for
// -Xlog:safepoint.
void at_safepoint(Thread& self, std::string_view name, FunctionRef<void()> operation,
                  SafepointLength length = SafepointLength::kAny);
// Inside at_safepoint only.
void for_each_thread(FunctionRef<void(Thread&)> visit);

struct HandshakeRequest;

// kFirst is for a collector's pass over the roots, begun inside at_safepoint. It runs for a thread before any other
// closure or safepoint looks at that, and leaves Thread::may_have_changed alone. Only one is pending at a time.
enum class HandshakeOrder { kAny, kFirst };

// handshake_all in two steps. Begun inside at_safepoint, it reaches each other thread before that does anything else.
class PendingHandshake {
 public:
  // No safepoint.
  explicit PendingHandshake(FunctionRef<void(Thread&)> closure, std::string_view name = "Handshake",
                            HandshakeOrder order = HandshakeOrder::kAny);
  ~PendingHandshake();
  // Once, by any thread.
  void finish(Thread& self);

 private:
  FunctionRef<void(Thread&)> closure_;
  std::unique_ptr<HandshakeRequest[]> requests_;
  size_t count_ = 0;
};

}  // namespace weft
