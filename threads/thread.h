// A native thread attached to the VM. It is Running, and may touch the heap, unless it is inside a SafeRegion.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "objects/frame.h"
#include "objects/object.h"

namespace weft {

class Rooted;
class LocalHandles;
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

// The objects that the thread has locked, oldest first, once for each time. They are roots.
struct LockStack {
  Ref* top = nullptr;
  Ref* end = nullptr;
  Ref* base = nullptr;
};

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

  static constexpr size_t kStackSlack = size_t{128} * 1024;
  Slot* stack_base = nullptr;  // Just above the Java stack.
  Slot* stack_end = nullptr;   // Its lowest mapped slot.
  // C++ that can recurse through Java throws StackOverflowError below this, which leaves room to do so.
  const std::byte* c_stack_limit = nullptr;
  Rooted* newest_rooted = nullptr;
  LocalHandles* local_handles = nullptr;
  ThreadControl* control = nullptr;
  ThreadSync* sync = nullptr;
  Slot arguments[kMaxArgumentSlots];

  // A safepoint: every Ref that is not rooted is stale afterwards.
  void poll() {
    if (poll_requested()) poll_slow();
  }
  // Relaxed: poll_slow() synchronises with the requester.
  bool poll_requested() const { return poll_word.load(std::memory_order_relaxed) != 0; }
  void poll_slow();
  // See SafeRegion. Leaving is a safepoint.
  void enter_safe_region();
  void leave_safe_region();

 private:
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
