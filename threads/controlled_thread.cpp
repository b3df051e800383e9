#include "threads/controlled_thread.h"

#include <utility>

#include "base/sanitizers.h"
#include "base/units.h"
#include "base/virtual_memory.h"
#include "threads/attach.h"
#include "threads/thread_control.h"

// ThreadSanitizer keeps a call stack for each C stack.
extern "C" {
void* __tsan_get_current_fiber();
void* __tsan_create_fiber(unsigned flags);
void __tsan_destroy_fiber(void* fiber);
void __tsan_switch_to_fiber(void* fiber, unsigned flags);
}

namespace weft {
namespace {

constexpr size_t kControlledCStack = 2 * kMiB;
constexpr size_t kControlledCStackReserve = 256 * kKiB;

// A new context's function takes no pointer.
constinit thread_local ControlledThread* resumed_thread = nullptr;

// Makes another thread, or none, the native thread's current one for a scope.
class BorrowedIdentity {
 public:
  explicit BorrowedIdentity(Thread* thread) : own_(*Thread::current()) {
    WEFT_CHECK(!own_.is_running());
    thread ? thread->control->become_current() : ThreadControl::forget_current();
  }
  ~BorrowedIdentity() { own_.control->become_current(); }
  BorrowedIdentity(const BorrowedIdentity&) = delete;

 private:
  Thread& own_;
};

}  // namespace

std::unique_ptr<ControlledThread> ControlledThread::create(Thread& self) {
  size_t java_stack_bytes = java_stack_reservation(0);
  size_t bytes = kControlledCStack + java_stack_bytes;
  std::byte* stacks = reserve_memory(bytes, Protection::kReadWrite);
  if (!stacks) return nullptr;
  if (!protect_memory(stacks, kPageSize, Protection::kNone)) {
    release_memory(stacks, bytes);
    return nullptr;
  }
  std::unique_ptr<ControlledThread> made(new ControlledThread(prepare_thread(self), stacks, java_stack_bytes));
  SafeRegion safe(self);
  made->set_up_stacks();
  return made;
}

void ControlledThread::set_up_stacks() {
  getcontext(&context_);
  BorrowedIdentity nobody(nullptr);
  adopt_thread(thread_, {stacks_ + kControlledCStack, java_stack_bytes_});
  thread_.c_stack_limit = stacks_ + kControlledCStackReserve;
  thread_.enter_safe_region();
}

ControlledThread::~ControlledThread() {
  begin(nullptr);
  {
    BorrowedIdentity identity(&thread_);
    thread_.leave_safe_region();
    detach_current_thread(thread_);
  }
  if constexpr (kThreadSanitizer) __tsan_destroy_fiber(sanitizer_fiber_);
  release_memory(stacks_, kControlledCStack + java_stack_bytes_);
}

void ControlledThread::begin(std::function<void()> body) {
  act_as([&] {
    thread_.last_frame = {};
    thread_.newest_rooted = nullptr;
    thread_.local_handles->release_to({});
    thread_.pending_exception = thread_.scoped_value_cache = nullptr;
    thread_.stack_limit = thread_.stack_end + Thread::kStackSlack / sizeof(Slot);
  });
  body_ = std::move(body);
  context_.uc_stack = {.ss_sp = stacks_, .ss_size = kControlledCStack};
  makecontext(&context_, run_body, 0);
  if constexpr (kThreadSanitizer) {
    if (void* old = std::exchange(sanitizer_fiber_, __tsan_create_fiber(0))) __tsan_destroy_fiber(old);
  }
}

void ControlledThread::run_body() {
  ControlledThread& self = *resumed_thread;
  self.thread_.leave_safe_region();
  self.body_();
  self.yield();
  fatal("a controlled thread was resumed after its end");
}

void ControlledThread::resume() {
  BorrowedIdentity identity(&thread_);
  resumed_thread = this;
  if constexpr (kThreadSanitizer) {
    host_sanitizer_fiber_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(sanitizer_fiber_, 0);
  }
  swapcontext(&host_context_, &context_);
}

void ControlledThread::yield() {
  SafeRegion safe(thread_);
  if constexpr (kThreadSanitizer) __tsan_switch_to_fiber(host_sanitizer_fiber_, 0);
  swapcontext(&context_, &host_context_);
}

void ControlledThread::act_as(FunctionRef<void()> visitor) {
  BorrowedIdentity identity(&thread_);
  thread_.leave_safe_region();
  visitor();
  thread_.enter_safe_region();
}

}  // namespace weft
