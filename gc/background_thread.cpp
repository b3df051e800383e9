#include "gc/background_thread.h"

#include "threads/attach.h"

namespace weft {

bool BackgroundThread::ensure_started() {
  auto start = [](void* background) -> void* {
    static_cast<BackgroundThread*>(background)->run();
    return nullptr;
  };
  if (pthread_t thread{}; !thread_ && pthread_create(&thread, nullptr, start, this) == 0) thread_ = thread;
  return thread_.has_value();
}

void BackgroundThread::run() {
  pthread_setname_np(pthread_self(), "GC Background");
  alignas(Slot) std::byte no_java_frames[Thread::kStackSlack];
  Thread& self = attach_current_thread(no_java_frames);
  for (;;) {
    uint32_t ticket = wakeups_.ticket();
    bool is_last = is_stopping();
    Deadline next = work_.work_in_background(self);
    if (is_last) break;
    SafeRegion safe(self);
    wakeups_.wait(ticket, next);
  }
  detach_current_thread(self);
}

void BackgroundThread::stop() {
  if (!thread_) return;
  is_stopping_.store(true, std::memory_order_relaxed);
  wake();
  std::optional<SafeRegion> safe;
  if (Thread* self = Thread::current()) safe.emplace(*self);
  pthread_join(*thread_, nullptr);
  thread_.reset();
}

}  // namespace weft
