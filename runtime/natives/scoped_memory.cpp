// Closing a shared memory session.
//
// A @Scoped method checks that its session is open and then touches the memory. The closer has marked the session
// closed, and frees the memory when closeScope0 returns. A handshake makes the mark visible to each thread, so that
// only a thread found inside such a method with this session can still touch the memory. The closer asks those again
// until each has once been seen outside. Scoped methods do a bounded amount of work, so that ends.
#include <sched.h>

#include <algorithm>
#include <vector>

#include "base/mutex.h"
#include "objects/reference_maps.h"
#include "runtime/natives/builtins.h"
#include "threads/handles.h"
#include "threads/handshake.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

bool frame_accesses_session(FrameLink link, Ref session) {
  bool found = false;
  auto look = [&](Ref* slot) { found |= load_root(slot) == session; };
  if (link.is_interpreted()) {
    if (link.interpreted()->method->is_scoped) visit_frame_references(*link.interpreted(), look);
  } else {
    CompiledFrame frame(link.return_slot());
    if (!frame.visit_scopes([](Method& method, uint32_t) { return !method.is_scoped; })) {
      frame.visit_references(look);
      frame.visit_constants(look);
    }
  }
  return found;
}

bool thread_accesses_session(Thread& thread, Ref session) {
  for (FrameIterator frames(thread.last_frame); !frames.done(); frames.next()) {
    if (frame_accesses_session(frames.link(), session)) return true;
  }
  return false;
}

void close_shared_session(Thread& self, Ref, Ref closed, Ref /*error*/) {
  Rooted session(self, closed);
  std::vector<const Thread*> suspects;  // Only compared, as they may have exited. Empty at first, for all threads.
  for (;;) {
    Mutex mutex;
    std::vector<const Thread*> inside;
    handshake_all(self, [&](Thread& thread) {
      if (&thread == &self) return;
      if (!suspects.empty() && !std::binary_search(suspects.begin(), suspects.end(), &thread)) return;
      if (!thread_accesses_session(thread, session.get())) return;
      MutexLock lock(mutex);
      inside.push_back(&thread);
    });
    if (inside.empty()) return;
    suspects = std::move(inside);
    std::sort(suspects.begin(), suspects.end());
    SafeRegion safe(self);
    sched_yield();
  }
}

const BuiltinClass kScopedMemoryBuiltins(
    "jdk/internal/misc/ScopedMemoryAccess",
    {
        kNothingToRegister,
        builtin<close_shared_session>(
            "closeScope0",
            "(Ljdk/internal/foreign/MemorySessionImpl;Ljdk/internal/misc/ScopedMemoryAccess$ScopedAccessError;)V"),
    });

}  // namespace
}  // namespace weft
