#include "runtime/compilation/compile_queue.h"

#include <deque>
#include <map>

#include "base/clock.h"
#include "base/flags.h"
#include "base/mutex.h"
#include "gc/global_handles.h"
#include "runtime/compilation/compiler.h"
#include "runtime/compilation/installed_code.h"
#include "runtime/threading/java_thread.h"

namespace weft {
namespace {

constexpr int64_t kPatienceNanos = kNanosPerMilli;
// The front end recurses as deep as it inlines.
constexpr size_t kCompilerStackBytes = 256 * kKiB;

bool has_stack_to_compile(const Thread& self) {
  return static_cast<const std::byte*>(__builtin_frame_address(0)) > self.c_stack_limit + kCompilerStackBytes;
}

class CompileQueue {
 public:
  static CompileQueue& instance() {
    // Never destroyed: its thread outlives static destructors.
    static auto* queue = new CompileQueue;
    return *queue;
  }

  void request(Thread& self, const jit::GraphRequest& request) {
    Key key = {&request.method, request.osr_bci};
    if (add_or_claim(key, has_stack_to_compile(self))) return run(self, key);
    if (flags.BackgroundCompilation) return;
    SafeRegion safe(self);
    MutexLock lock(mutex_);
    while (has_thread_ && tasks_.contains(key)) task_done_.wait(mutex_);
  }

 private:
  using Key = std::pair<Method*, std::optional<uint32_t>>;
  // It lasts until its turn is over. Its method may be unloaded while it waits, and another may come to have that key.
  struct Task {
    Ref* holder;  // A weak handle of the method's class.
    int64_t requested_at;
    bool is_claimed = false;
  };

  // Returns whether the caller is to compile it.
  bool add_or_claim(const Key& key, bool can_compile) {
    int64_t now = monotonic_nanos();
    MutexLock lock(mutex_);
    bool has_code = !key.second && key.first->compiled.load_relaxed();
    auto [entry, is_new] = tasks_.try_emplace(key, Task{nullptr, now});
    Task& task = entry->second;
    if (is_new)
      task.holder = new_weak_handle(key.first->holder->mirror());
    else if (!peek_weak_handle(task.holder))
      reset_weak_handle(task.holder, key.first->holder->mirror());
    bool is_overdue = !flags.BackgroundCompilation || (!has_code && now - task.requested_at > kPatienceNanos);
    if (can_compile && is_overdue && !std::exchange(task.is_claimed, true)) return true;
    if (!is_new) return false;
    (has_code ? improvements_ : order_).push_back(key);
    has_tasks_.notify_one();
    if (!has_thread_) has_thread_ = start_vm_thread("Compiler", false, [](Thread& self) { instance().serve(self); });
    return false;
  }

  Key claim_oldest(Thread& self) {
    SafeRegion safe(self);
    MutexLock lock(mutex_);
    for (;;) {
      while (order_.empty() && improvements_.empty()) has_tasks_.wait(mutex_);
      std::deque<Key>& line = order_.empty() ? improvements_ : order_;
      Key key = line.front();
      line.pop_front();
      auto task = tasks_.find(key);
      if (task != tasks_.end() && !std::exchange(task->second.is_claimed, true)) return key;
    }
  }

  Ref holder_of_claimed(const Key& key) {
    MutexLock lock(mutex_);
    return load_weak_handle(tasks_.find(key)->second.holder);
  }

  void run(Thread& self, const Key& key) {
    if (Rooted holder(self, holder_of_claimed(key)); holder.get()) compile(self, {*key.first, key.second});
    {
      MutexLock lock(mutex_);
      delete_weak_handle(tasks_.extract(key).mapped().holder);
      task_done_.notify_all();
    }
    sweep_retired_code(self);
  }

  [[noreturn]] void serve(Thread& self) {
    for (;;) run(self, claim_oldest(self));
  }

  Mutex mutex_;
  Condition has_tasks_, task_done_;
  std::map<Key, Task> tasks_ GUARDED_BY(mutex_);
  std::deque<Key> order_ GUARDED_BY(mutex_);  // Also holds those that their own callers have taken since.
  std::deque<Key> improvements_ GUARDED_BY(mutex_);
  bool has_thread_ GUARDED_BY(mutex_) = false;
};

}  // namespace

void request_compilation(Thread& self, const jit::GraphRequest& request) {
  if (!next_pipeline(request)) return;
  may_compile(request) ? CompileQueue::instance().request(self, request) : give_up_on(request);
}

}  // namespace weft
