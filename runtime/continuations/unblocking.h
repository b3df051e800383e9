// From a monitor's wake-up to the scheduler.
//
// The thread that releases a monitor cannot call Java, so it lists the virtual thread for the library's unblocker
// thread. Waking that one costs many times more than the rest. So if the releaser is itself virtual, it uses a second
// list, which any carrier empties as it next unmounts. While carriers do that often, the unblocker dozes: it is not
// woken for that list, but looks at it after a short time, which bounds the delay if no carrier comes by.
//
// No thread is forgotten: a releaser pushes and then reads `is_dozing`, and the unblocker clears that and then reads
// the lists before it sleeps for good. All four accesses are sequentially consistent.
#pragma once

#include <atomic>

#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// Before a virtual thread joins a queue. A safepoint.
Result<> prepare_unblocking(Thread& self);
// Has VirtualThread.unblock() called for `thread`. No safepoint.
void unblock_virtual_thread(Ref thread);

// For the unblocker: waits for threads, which are linked by VirtualThread.next. A safepoint.
Ref take_unblocked_threads(Thread& self);
// If so, that would not wait. No safepoint.
bool has_threads_to_unblock();

// Relaxed: it is only a hint for carriers.
inline constinit std::atomic<bool> may_have_threads_to_unblock = false;
// For a carrier whose virtual thread has just left the stack. A safepoint that does not throw.
void unblock_listed_threads(Thread& self);

}  // namespace weft
