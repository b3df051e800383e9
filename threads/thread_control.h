// Who may touch a thread's stack and roots. Private to threads/.
//
// Thread::state moves like this:
//   Running -> Safe      the thread   by a store, after it has published its newest frame
//   Safe    -> Running   the thread   by a CAS, which fails while Claimed; it then sleeps on `claims_ended`
//   Safe    -> Claimed   a requester  by a CAS; the requester is Running
//   Claimed -> Safe      that requester
// Invariant: the stack has one user at a time, the thread while Running and the claimant while Claimed.
//
// A requester that finds the thread Running sets a bit in its poll word. At its next poll the thread runs the closures
// in its mailbox (kHandshakeBit), or becomes Safe and stays so until the bit is cleared (kStopBit).
//
// Progress: a handshake's claimant neither polls nor blocks, and a requester that waits is itself Safe or polling, so
// requesters that aim at each other cannot deadlock. Entering a safe region has no fence, so the thread may miss a
// bit that is being set while the requester misses the new state. Requesters therefore sleep for a bounded time.
#pragma once

#include <atomic>
#include <string_view>

#include "base/function_ref.h"
#include "threads/event_count.h"
#include "threads/handles.h"
#include "threads/safe_mutex.h"

namespace weft {

inline constexpr uint32_t kHandshakeBit = 1;
inline constexpr uint32_t kStopBit = 2;

// Lives with its requester, who may free it as soon as it is done.
struct HandshakeRequest {
  const FunctionRef<void(Thread&)>* closure = nullptr;
  std::string_view name;
  ThreadControl* target = nullptr;
  HandshakeRequest* next = nullptr;
  std::atomic<bool> done = false;
};

struct ThreadControl {
  ThreadControl();
  ~ThreadControl();

  void become_current() { Thread::current_ = &thread; }
  static void forget_current() { Thread::current_ = nullptr; }

  bool try_claim();
  // The caller then notifies `claims_ended`.
  void end_claim();
  void post(HandshakeRequest& request);
  // These three are for whoever has the stack; see HandshakeOrder.
  std::string_view serve(HandshakeRequest& request);
  void post_first(HandshakeRequest& request);
  std::string_view serve_first_request();
  // By whoever has the stack. Returns the name of one of them.
  std::string_view serve_requests();

  // The thread list holds one reference and each request in flight another, so a requester may look at a thread that
  // has detached. It will find its request done and the thread never Safe.
  void retain();
  void release();

  Thread thread;
  LocalHandles handles;
  std::atomic<HandshakeRequest*> mailbox = nullptr;
  HandshakeRequest* first_request = nullptr;
  std::atomic<uint32_t> references = 1;
  ThreadControl* older = nullptr;
  ThreadControl* newer = nullptr;
  bool claimed_for_safepoint = false;  // Belongs to the holder of ThreadList::safepoint_lock.
  size_t mapped_stack_bytes = 0;       // Zero if the Java stack is borrowed.

  // These two are kept only while hold-ups are recorded.
  // When the thread first became Safe under kStopBit, or zero. Relaxed: it decides only who is named as late.
  std::atomic<int64_t> stopped_at = 0;
  // The last requests that a claimant served. Belongs to whoever has the stack.
  struct {
    std::string_view name;
    int64_t start = 0, end = 0;
  } served_in_place;
};

// Changes under both locks, so either is enough to read it.
struct ThreadList {
  // Held for the whole of a safepoint.
  SafeMutex safepoint_lock;
  // Held while requests are posted, so that each reaches a thread that will serve it.
  Mutex posting_lock;
  ThreadControl* oldest = nullptr;
  ThreadControl* newest = nullptr;
};
inline constinit ThreadList thread_list;

// Wakes requesters: a thread has become claimable, has served a request or has resumed.
inline constinit EventCount thread_progress;
// Wakes threads that wait to resume.
inline constinit EventCount claims_ended;
// The threads that wait to resume. A safepoint lets those of the last one run first, or a loop of them would starve
// all.
inline constinit std::atomic<uint32_t> threads_resuming = 0;

// A brief safepoint is expected to be over by then. Relaxed: it decides only how threads wait.
inline constinit std::atomic<int64_t> spin_for_safepoint_until = 0;

}  // namespace weft
