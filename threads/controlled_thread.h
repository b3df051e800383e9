// The controlled scheduler: threads that run one at a time, and only when their host says so.
//
// A controlled thread is a whole VM thread, with its own Java stack and C stack, but it borrows the host's native
// thread. So a switch costs no trip through the kernel's scheduler, nothing depends on timing, and a process that has
// controlled threads can still fork. The host stays in a safe region throughout, and so does every thread but the one
// that runs.
//
// A thread must not yield while it holds a lock that another of them may wait for outside the host's control.
#pragma once

#include <ucontext.h>

#include <cstddef>
#include <functional>
#include <memory>

#include "base/function_ref.h"
#include "threads/thread.h"

namespace weft {

class ControlledThread {
 public:
  // A safepoint for `self`, which may be a controlled thread. Null if there is no memory for the stacks.
  static std::unique_ptr<ControlledThread> create(Thread& self);
  // For the host. It must hold no lock, and must have given up its allocation buffer.
  ~ControlledThread();
  ControlledThread(const ControlledThread&) = delete;

  Thread& thread() const { return thread_; }

  // For the host.

  // Makes `body` what the thread runs next. The frames that it has, Java's and C++'s, are dropped without being
  // unwound.
  void begin(std::function<void()> body);
  // Runs the thread until it yields, or its body returns.
  void resume();
  // Runs `visitor` on the host's stack as this thread, Running. It may read the thread's frames but must not call Java.
  void act_as(FunctionRef<void()> visitor);

  // For the thread itself. A safepoint.
  void yield();

 private:
  ControlledThread(Thread& thread, std::byte* stacks, size_t java_stack_bytes)
      : thread_(thread), stacks_(stacks), java_stack_bytes_(java_stack_bytes) {}
  static void run_body();
  void set_up_stacks();

  Thread& thread_;
  std::byte* stacks_;  // From low addresses to high: a guard page, the C stack, the Java stack.
  size_t java_stack_bytes_;
  std::function<void()> body_;
  ucontext_t context_{}, host_context_{};
  void* sanitizer_fiber_ = nullptr;
  void* host_sanitizer_fiber_ = nullptr;
};

}  // namespace weft
