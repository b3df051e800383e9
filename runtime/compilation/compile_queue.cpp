#include "runtime/compilation/compile_queue.h"

#include <algorithm>
#include <list>

#include "base/flags.h"
#include "base/mutex.h"
#include "gc/global_handles.h"
#include "runtime/compilation/compiler.h"
#include "runtime/compilation/installed_code.h"
#include "runtime/threading/java_thread.h"

namespace weft {
namespace {

class CompileQueue {
 public:
  static CompileQueue& instance() {
    // Never destroyed: its thread outlives static destructors.
    static auto* queue = new CompileQueue;
    return *queue;
  }

  // False if there is no thread to take it.
  bool add(const jit::GraphRequest& request) {
    MutexLock lock(mutex_);
    if (!has_thread_) has_thread_ = start_vm_thread("Compiler", false, [](Thread& self) { instance().serve(self); });
    if (!has_thread_) return false;
    if (auto task = find(request); task != tasks_.end()) {
      ++task->requests;
    } else {
      tasks_.push_back({request, new_global_handle(request.method.holder->mirror())});
      has_tasks_.notify_one();
    }
    return true;
  }

  void wait_until_done(Thread& self, const jit::GraphRequest& request) {
    SafeRegion safe(self);
    MutexLock lock(mutex_);
    while (find(request) != tasks_.end()) task_done_.wait(mutex_);
  }

 private:
  // It stays in the list while it is being compiled.
  struct Task {
    jit::GraphRequest request;
    Ref* holder;  // Keeps the method loaded.
    uint32_t requests = 1;
  };
  using Position = std::list<Task>::iterator;

  Position find(const jit::GraphRequest& request) REQUIRES(mutex_) {
    return std::find_if(tasks_.begin(), tasks_.end(), [&](const Task& task) {
      return &task.request.method == &request.method && task.request.osr_bci == request.osr_bci;
    });
  }

  Position wait_for_task(Thread& self) {
    SafeRegion safe(self);
    MutexLock lock(mutex_);
    while (tasks_.empty()) has_tasks_.wait(mutex_);
    return std::max_element(tasks_.begin(), tasks_.end(),
                            [](const Task& a, const Task& b) { return a.requests < b.requests; });
  }

  [[noreturn]] void serve(Thread& self) {
    for (;;) {
      auto task = wait_for_task(self);
      compile(self, task->request);
      delete_global_handle(task->holder);
      {
        MutexLock lock(mutex_);
        tasks_.erase(task);
        task_done_.notify_all();
      }
      sweep_retired_code(self, false);
    }
  }

  Mutex mutex_;
  Condition has_tasks_, task_done_;
  std::list<Task> tasks_ GUARDED_BY(mutex_);
  bool has_thread_ GUARDED_BY(mutex_) = false;
};

}  // namespace

void request_compilation(Thread& self, const jit::GraphRequest& request) {
  if (!may_compile(request)) return give_up_on(request);
  CompileQueue& queue = CompileQueue::instance();
  if (queue.add(request) && !flags.BackgroundCompilation) queue.wait_until_done(self, request);
}

}  // namespace weft
