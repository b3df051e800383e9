// A native thread attached to the VM. It is Running, and may touch the heap, unless it is inside a SafeRegion.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "base/check.h"
#include "objects/frame.h"
#include "objects/object.h"

namespace weft {

class Freezer;
class Observer;
class Rooted;
class LocalHandles;
struct ContinuationEntry;
struct ThreadControl;  // The state behind handshakes.
struct ThreadSync;     // Parking and waiting; see sync/.

// The thread's allocation buffer. The collector hands it out zeroed.
struct Tlab {
  std::byte* top = nullptr;
  std::byte* end = nullptr;
  std::byte* start = nullptr;
  size_t next_size = 0;
  uint64_t retired_bytes = 0;
};

// The objects that the thread has locked, oldest first, once for each time. They are roots. The oldest entry of a thin
// lock has the flag kReleases; leaving any other only pops it. base[-1] is null, so top[-1] can always be read. See
// sync/lock_word.h.
struct LockStack {
  static constexpr uintptr_t kReleases = 1;
  static Ref object_of(Ref entry) { return reinterpret_cast<Ref>(reinterpret_cast<uintptr_t>(entry) & ~kReleases); }
  static bool has_flag(Ref entry) { return reinterpret_cast<uintptr_t>(entry) & kReleases; }
  static Ref entry_for(Ref object, bool flag) {
    return reinterpret_cast<Ref>(reinterpret_cast<uintptr_t>(object) | (flag ? kReleases : 0));
  }
  // No lock word is either of these.
  static constexpr uint32_t kNoBiasYet = 1, kNeverBiased = 2;

  LockStack();
  ~LockStack();
  LockStack(const LockStack&) = delete;
  // Moves the entries.
  void grow();

  Ref* top = nullptr;
  Ref* end = nullptr;
  Ref* base = nullptr;
  // The lock word of an object that is biased to this thread.
  uint32_t bias = kNoBiasYet;
};

// What compiled code shares with an observer that only watches; see jit/observed_site.h.
struct Watch {
  uint64_t epoch = 0;               // A variable that bears this stamp needs no second look.
  const uint32_t* clock = nullptr;  // Nor does a release that this vector clock covers.
  // The operands of the action at hand, and the return slot of the frame that does it. No safepoint sees them.
  Ref object = nullptr;
  Slot position = 0, operand = 0;
  Slot* caller = nullptr;
};

// Who may use a thread's stack and roots; see threads/thread_control.h.
enum class ThreadState : uint32_t { kRunning, kSafe, kClaimed };

// Machine code reaches the public members at fixed offsets from r15. Unless they say otherwise they belong to the
// thread itself, or to whoever has stopped it.
class Thread {
 public:
  // Null on a thread that is not attached.
  static Thread* current() { return current_; }

  // A JNIEnv* is the address of this member.
  const void* jni_functions = nullptr;
  // Not zero when the thread must call poll_slow(). Anyone may set it.
  std::atomic<uint32_t> poll_word = 0;
  std::atomic<ThreadState> state = ThreadState::kSafe;
  Tlab tlab;
  LockStack locks;
  Ref pending_exception = nullptr;
  // The newest Java frame. Valid while the thread is in C++ other than the interpreter's own handlers.
  FrameLink last_frame;
  // Frames may not reach below this. kStackSlack more bytes are mapped under it.
  Slot* stack_limit = nullptr;
  // Aligned to 16: where machine code puts rsp before it calls C++.
  void* c_stack_top = nullptr;
  Ref current_object = nullptr;  // What Thread.currentThread() returns.
  Ref carrier_object = nullptr;  // The platform thread's own java.lang.Thread.
  Ref scoped_value_cache = nullptr;
  ContinuationEntry* continuation = nullptr;  // The innermost one that is mounted.
  uint64_t pins = 0;                          // Calls of Continuation.pin() in it that have not been undone.

  static constexpr size_t kStackSlack = size_t{128} * 1024;
  Slot* stack_base = nullptr;  // Just above the Java stack.
  Slot* stack_end = nullptr;   // Its lowest mapped slot.
  // C++ that can recurse through Java throws StackOverflowError below this, which leaves room to do so.
  const std::byte* c_stack_limit = nullptr;
  Rooted* newest_rooted = nullptr;
  LocalHandles* local_handles = nullptr;
  ThreadControl* control = nullptr;
  ThreadSync* sync = nullptr;
  void* jni_state = nullptr;        // For runtime/jni, which frees it through a ThreadObserver.
  void* collector_state = nullptr;  // See gc/thread_state.h.
  Freezer* freezer = nullptr;       // For runtime/continuations, which frees it through a ThreadObserver.
  Observer* observer = nullptr;     // See runtime/observation/observer.h.
  Watch watch;
  // Set whenever the thread resumes or serves a handshake, and cleared by the collector.
  bool may_have_changed = true;
  int native_id = 0;  // The kernel's id of the thread.
  Slot arguments[kMaxArgumentSlots];

  // A safepoint: every Ref that is not rooted is stale afterwards.
  void poll() {
    if (poll_requested()) poll_slow();
  }
  // Relaxed: poll_slow() synchronises with the requester.
  bool poll_requested() const { return poll_word.load(std::memory_order_relaxed) != 0; }
  void poll_slow();
  // See SafeRegion. Leaving is a safepoint.
  void enter_safe_region() {
    WEFT_ASSERT(is_running());
    // Pairs with the acquire in try_claim(): publishes the stack, the roots and all heap writes.
    state.store(ThreadState::kSafe, std::memory_order_release);
    if (poll_requested()) [[unlikely]]
      announce_safe();
  }
  void leave_safe_region() {
    if (!try_resume()) [[unlikely]]
      wait_to_resume();
    else
      poll();
  }
  // For the thread itself. Relaxed: nobody else moves it to or from Running.
  bool is_running() const { return state.load(std::memory_order_relaxed) == ThreadState::kRunning; }

 private:
  friend struct ThreadControl;

  bool try_resume() {
    ThreadState expected = ThreadState::kSafe;
    // Pairs with the release in end_claim(): sees what a claimant did to the roots and the heap.
    if (!state.compare_exchange_strong(expected, ThreadState::kRunning, std::memory_order_acquire)) return false;
    may_have_changed = true;
    return true;
  }
  void announce_safe();
  void wait_to_resume();

  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Thread* current_ = nullptr;
};

// While one stands the thread touches no heap object, root or Java frame, and nobody waits for it.
class SafeRegion {
 public:
  explicit SafeRegion(Thread& self) : self_(self) { self_.enter_safe_region(); }
  ~SafeRegion() { self_.leave_safe_region(); }
  SafeRegion(const SafeRegion&) = delete;

 private:
  Thread& self_;
};

}  // namespace weft
