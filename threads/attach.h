// Joining and leaving the VM's list of threads. No Java is involved; see runtime/threading/java_thread.h for that.
#pragma once

#include <cstddef>
#include <span>

#include "threads/thread.h"

namespace weft {

// Attaches the calling native thread, Running, and maps a Java stack with room for that many bytes of frames; 0 means
// as -Xss says. Waits out a safepoint. Null if there is no memory for the stack.
Thread* attach_current_thread(size_t java_stack_size = 0);
// The same on a stack of the caller's, which includes Thread::kStackSlack.
Thread& attach_current_thread(std::span<std::byte> java_stack);
// Frees `self`, which is Running and has no Java frames. A safepoint.
void detach_current_thread(Thread& self);

// Attaching in two steps, so that a thread has roots before its native thread exists.

// The new thread is in a safe region. The caller may set its roots. A safepoint.
Thread& prepare_thread(Thread& self);
// Makes `prepared` the calling native thread's, Running. `java_stack` includes Thread::kStackSlack.
void adopt_thread(Thread& prepared, std::span<std::byte> java_stack);
// Frees a thread that nobody will adopt. A safepoint.
void abandon_thread(Thread& self, Thread& prepared);

// The bytes to set aside for a Java stack, slack included, when `requested` is as for attach_current_thread.
size_t java_stack_reservation(size_t requested);

// How higher layers follow threads. None of these may reach a safepoint.
class ThreadObserver {
 public:
  virtual ~ThreadObserver() = default;
  // The thread itself is about to detach, and is Running. A handshake that begins before this returns still reaches it.
  virtual void before_detach(Thread& /*self*/) {}
  // The thread is about to be freed. No collection runs meanwhile, and it touches the heap no more afterwards.
  virtual void on_detach(Thread& /*thread*/) {}
};

// Thread-safe, also from static initialisers. No safepoint.
void add_thread_observer(ThreadObserver& observer);
void remove_thread_observer(ThreadObserver& observer);

// Attached for a scope. Whatever else blocks meanwhile, such as a join, belongs in a SafeRegion.
class AttachedThread {
 public:
  AttachedThread() : thread_(attach_current_thread()) { WEFT_CHECK(thread_ != nullptr); }
  ~AttachedThread() { detach_current_thread(*thread_); }
  AttachedThread(const AttachedThread&) = delete;

  operator Thread&() const { return *thread_; }
  Thread& operator*() const { return *thread_; }
  Thread* operator->() const { return thread_; }

 private:
  Thread* thread_;
};

}  // namespace weft
