#include "threads/attach.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "base/flags.h"
#include "base/sanitizers.h"
#include "base/units.h"
#include "base/virtual_memory.h"
#include "threads/thread_control.h"

namespace weft {
namespace {

constexpr size_t kSmallestJavaStack = 64 * kKiB;
constexpr size_t kLargestJavaStack = kGiB;
// What C++ may still use after its last check: loading and throwing, a native method, a signal's frame.
constexpr size_t kCStackReserve = (kThreadSanitizer || kAddressSanitizer ? 256 : 96) * kKiB;

constinit Mutex observers_lock;
constinit ThreadObserver* observers[16] GUARDED_BY(observers_lock) = {};

void replace_observer(ThreadObserver* old_observer, ThreadObserver* new_observer) {
  MutexLock lock(observers_lock);
  ThreadObserver** place = std::find(std::begin(observers), std::end(observers), old_observer);
  WEFT_CHECK(place != std::end(observers));
  *place = new_observer;
}

void for_each_observer(FunctionRef<void(ThreadObserver&)> visit) {
  MutexLock lock(observers_lock);
  for (ThreadObserver* observer : observers) {
    if (observer) visit(*observer);
  }
}

Thread& link_new_thread() REQUIRES(thread_list.safepoint_lock) {
  auto* control = new ThreadControl;
  MutexLock lock(thread_list.posting_lock);
  control->older = thread_list.newest;
  (control->older ? control->older->newer : thread_list.oldest) = control;
  thread_list.newest = control;
  return control->thread;
}

// The caller has the thread's stack, and never gives it back.
void remove_thread(ThreadControl& control) REQUIRES(thread_list.safepoint_lock) {
  {
    MutexLock lock(thread_list.posting_lock);
    (control.older ? control.older->newer : thread_list.oldest) = control.newer;
    (control.newer ? control.newer->older : thread_list.newest) = control.older;
  }
  control.serve_requests();
  thread_progress.notify_all();
  for_each_observer([&](ThreadObserver& observer) { observer.on_detach(control.thread); });
}

const std::byte* find_c_stack_limit() {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return nullptr;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return static_cast<const std::byte*>(lowest) + std::min(kCStackReserve, size / 2);
}

}  // namespace

size_t java_stack_reservation(size_t requested) {
  size_t size = requested != 0 ? requested : flags.ThreadStackSize * kKiB;
  if (size == 0) size = Flags().ThreadStackSize * kKiB;
  return align_up(std::clamp(size, kSmallestJavaStack, kLargestJavaStack), kPageSize) + Thread::kStackSlack;
}

Thread* attach_current_thread(size_t java_stack_size) {
  size_t bytes = java_stack_reservation(java_stack_size);
  std::byte* stack = reserve_memory(bytes, Protection::kReadWrite);
  if (!stack) return nullptr;
  Thread& self = attach_current_thread({stack, bytes});
  self.control->mapped_stack_bytes = bytes;
  return &self;
}

Thread& attach_current_thread(std::span<std::byte> java_stack) {
  thread_list.safepoint_lock.lock_while_safe();
  Thread& self = link_new_thread();
  thread_list.safepoint_lock.unlock();
  adopt_thread(self, java_stack);
  return self;
}

void detach_current_thread(Thread& self) {
  WEFT_CHECK(&self == Thread::current() && self.is_running());
  for_each_observer([&](ThreadObserver& observer) { observer.before_detach(self); });
  {
    SafeMutexLock lock(self, thread_list.safepoint_lock);
    remove_thread(*self.control);
  }
  ThreadControl::forget_current();
  self.control->release();
}

Thread& prepare_thread(Thread& self) {
  SafeMutexLock lock(self, thread_list.safepoint_lock);
  return link_new_thread();
}

void adopt_thread(Thread& prepared, std::span<std::byte> java_stack) {
  WEFT_CHECK(Thread::current() == nullptr);
  const std::byte* c_stack_limit = find_c_stack_limit();
  prepared.control->become_current();
  prepared.leave_safe_region();
  prepared.native_id = gettid();
  prepared.c_stack_limit = c_stack_limit;
  prepared.stack_end = reinterpret_cast<Slot*>(java_stack.data());
  prepared.stack_limit = reinterpret_cast<Slot*>(java_stack.data() + Thread::kStackSlack);
  prepared.stack_base = reinterpret_cast<Slot*>(java_stack.data() + java_stack.size());
}

void abandon_thread(Thread& self, Thread& prepared) {
  {
    SafeMutexLock lock(self, thread_list.safepoint_lock);
    // Only a handshake can have it, and not for long.
    while (!prepared.control->try_claim()) sched_yield();
    remove_thread(*prepared.control);
  }
  prepared.control->release();
}

void add_thread_observer(ThreadObserver& observer) { replace_observer(nullptr, &observer); }

void remove_thread_observer(ThreadObserver& observer) { replace_observer(&observer, nullptr); }

}  // namespace weft
