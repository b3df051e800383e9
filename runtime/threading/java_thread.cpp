#include "runtime/threading/java_thread.h"
#include "base/mutex.h"

#include <unistd.h>

#include <map>
#include <memory>

#include "base/flags.h"
#include "base/log.h"
#include "gc/global_handles.h"
#include "runtime/interpreter/calls.h"
#include "runtime/jni/entry.h"
#include "runtime/management/counters.h"
#include "runtime/observation/observer.h"
#include "runtime/races/races.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"
#include "runtime/threading/native_thread.h"
#include "runtime/threading/thread_object.h"
#include "sync/locking.h"
#include "threads/attach.h"

namespace weft {
namespace {

constexpr int32_t kMaxThreadPriority = 10;

constinit KnownClass thread_group_class("java/lang/ThreadGroup");
constinit KnownMethod system_group_constructor("java/lang/ThreadGroup", "<init>", "()V");
constinit KnownMethod group_constructor("java/lang/ThreadGroup", "<init>",
                                        "(Ljava/lang/ThreadGroup;Ljava/lang/String;IZ)V");
constinit KnownMethod attaching_constructor("java/lang/Thread", "<init>",
                                            "(Ljava/lang/ThreadGroup;Ljava/lang/String;ILjava/lang/Runnable;J)V");
constinit KnownMethod thread_run("java/lang/Thread", "run", "()V");
constinit KnownMethod thread_exit("java/lang/Thread", "exit", "()V");
constinit KnownMethod dispatch_uncaught("java/lang/Thread", "dispatchUncaughtException", "(Ljava/lang/Throwable;)V");

// Set before any other Java thread starts.
constinit Ref* system_thread_group = nullptr;
constinit Ref* main_thread_group = nullptr;

void count_platform_thread(ThreadObject object, int change) {
  if (object.is_virtual()) return;
  if (change > 0) vm_counters.threads_started.add(1);
  if (object.is_daemon()) vm_counters.daemon_threads.add(change);
  vm_counters.peak_threads.raise_to(vm_counters.live_threads.add(change));
}

bool is_live_platform_thread(Ref object) { return ThreadObject(object).sync() && !ThreadObject(object).is_virtual(); }

// The threads that have a constructed java.lang.Thread.
class JavaThreads {
 public:
  static JavaThreads& instance() {
    // Never destroyed: daemon threads run while the process exits.
    static auto* threads = new JavaThreads;
    return *threads;
  }

  void add(Thread& thread) {
    ThreadObject object(load_root(&thread.carrier_object));
    count_platform_thread(object, 1);
    MutexLock lock(lock_);
    Entry entry{&thread, !object.is_daemon()};
    by_id_.emplace(object.id(), entry);
    if (entry.is_user_thread) user_threads_++;
  }

  // Returns whether it counts as a user thread, which it does until user_thread_ended().
  bool remove(Thread& thread) {
    ThreadObject object(load_root(&thread.carrier_object));
    MutexLock lock(lock_);
    auto removed = by_id_.extract(object.id());
    return removed && removed.mapped().is_user_thread;
  }

  void user_thread_ended() {
    MutexLock lock(lock_);
    if (--user_threads_ <= 1) few_user_threads_.notify_all();
  }

  void wait_for_other_user_threads(Thread& self) {
    size_t remaining = is_user_thread(self) ? 1 : 0;
    SafeRegion safe(self);
    MutexLock lock(lock_);
    while (user_threads_ > remaining) few_user_threads_.wait(lock_);
  }

  Ref find(int64_t id) {
    MutexLock lock(lock_);
    auto found = by_id_.find(id);
    return found == by_id_.end() ? nullptr : load_root(&found->second.thread->carrier_object);
  }

  void for_each(FunctionRef<void(Ref)> visit) {
    MutexLock lock(lock_);
    for (const auto& [id, entry] : by_id_) visit(load_root(&entry.thread->carrier_object));
  }

 private:
  struct Entry {
    Thread* thread;
    bool is_user_thread;  // As it was counted: setDaemon is legal again as soon as the thread is no longer alive.
  };

  bool is_user_thread(Thread& thread) {
    if (!thread.carrier_object) return false;
    MutexLock lock(lock_);
    auto found = by_id_.find(ThreadObject(thread.carrier_object).id());
    return found != by_id_.end() && found->second.is_user_thread;
  }

  Mutex lock_;
  Condition few_user_threads_;
  std::map<int64_t, Entry> by_id_ GUARDED_BY(lock_);
  size_t user_threads_ GUARDED_BY(lock_) = 0;
};

void publish_activity(Thread& thread, Activity activity) {
  Ref carrier = load_root(&thread.carrier_object);
  if (!carrier) return;
  ThreadObject object(carrier);
  if (object.is_constructed()) object.set_status(status_for(activity));
}

void bind_thread_object(Thread& thread, Ref object) {
  thread.current_object = thread.carrier_object = object;
  ThreadObject(object).set_sync(&sync_of(thread));
}

void unbind_thread_object(Thread& thread) {
  ThreadObject(thread.carrier_object).set_sync(nullptr);
  thread.current_object = thread.carrier_object = nullptr;
}

Result<> call_dispatch_uncaught(Thread& self) {
  Rooted exception(self, take_exception(self));
  Method* dispatch = TRY(dispatch_uncaught.get(self));
  return call(self, *dispatch, self.carrier_object, exception.get());
}

void handle_uncaught_exception(Thread& self) {
  if (call_dispatch_uncaught(self).ok()) return;
  write_fully(STDERR_FILENO, fmt::format("\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
                                         take_exception(self)->klass()->external_name(),
                                         to_utf8(ThreadObject(self.carrier_object).name())));
}

Result<> call_on_own_object(Thread& self, KnownMethod& known) {
  Method* method = TRY(known.get(self));
  return call_virtual(self, *method, self.carrier_object);
}

// Thread.join waits on the thread's own monitor until it is no longer alive.
void wake_joiners(Thread& self) {
  monitor_enter(self, self.carrier_object);
  ThreadObject object(self.carrier_object);
  object.set_status(ThreadStatus::kTerminated);
  object.set_sync(nullptr);
  monitor_notify(self.carrier_object, true);
  WEFT_CHECK(monitor_exit(self, self.carrier_object));
}

// Returns whether it was a user thread.
bool end_java_thread(Thread& self) {
  if (self.pending_exception) handle_uncaught_exception(self);
  // Nobody is left to tell if cleaning up fails.
  if (!call_on_own_object(self, thread_exit).ok()) take_exception(self);
  if (self.observer) self.observer->on_thread_end(self);
  release_all_locks(self);
  count_platform_thread(ThreadObject(self.carrier_object), -1);
  wake_joiners(self);
  return JavaThreads::instance().remove(self);
}

void run_java_thread(void* prepared, std::span<std::byte> java_stack) {
  Thread& self = *static_cast<Thread*>(prepared);
  adopt_thread(self, java_stack);
  name_native_thread(to_utf8(ThreadObject(self.carrier_object).name()));
  set_native_priority(self.native_id, ThreadObject(self.carrier_object).priority());
  if (flags.DetectRaces) watch_for_races(self);
  // An exception stays pending for the handler.
  static_cast<void>(call_on_own_object(self, thread_run));
  detach_native_thread(self);
}

struct VmThreadStart {
  std::string name;
  bool visible;
  void (*body)(Thread& self);
};

void run_vm_thread(void* pointer, std::span<std::byte> java_stack) {
  std::unique_ptr<VmThreadStart> start(static_cast<VmThreadStart*>(pointer));
  name_native_thread(start->name);
  Thread& self = attach_current_thread(java_stack);
  self.jni_functions = jni_function_table();
  prepare_for_races(self);
  // With the heap full it still has its work to do, if unseen.
  if (start->visible && !create_thread_object(self, load_root(system_thread_group), start->name, true).ok())
    take_exception(self);
  start->body(self);
  detach_native_thread(self);
}

}  // namespace

Thread* attach_native_thread() {
  if (!map_signal_stack()) return nullptr;
  Thread* self = attach_current_thread();
  if (self)
    self->jni_functions = jni_function_table();
  else
    unmap_signal_stack();
  return self;
}

Result<> create_thread_object(Thread& self, Ref group, std::string_view name, bool daemon) {
  prepare_for_races(self);
  Rooted kept_group(self, group ? group : load_root(main_thread_group));
  Method* constructor = TRY(attaching_constructor.get(self));
  Rooted name_string(self, name.empty() ? nullptr : TRY(new_string(self, name)));
  // The constructor knows an attaching thread by its being the current one already.
  bind_thread_object(self, TRY(new_instance(self, *constructor->holder)));
  if (!call(self, *constructor, self.carrier_object, kept_group.get(), name_string.get(), int32_t{0}, Ref{}, int64_t{0})
           .ok()) {
    unbind_thread_object(self);
    return Thrown{};
  }
  ThreadObject object(self.carrier_object);
  object.set_daemon(daemon);
  object.set_status(ThreadStatus::kRunnable);
  JavaThreads::instance().add(self);
  if (flags.DetectRaces) watch_for_races(self);
  return {};
}

Result<> create_main_thread_object(Thread& self) {
  activity_listener = publish_activity;
  Class* group_class = TRY(thread_group_class.initialize(self));
  Method* make_system = TRY(system_group_constructor.get(self));
  Method* make_child = TRY(group_constructor.get(self));
  system_thread_group = new_global_handle(TRY(new_instance(self, *group_class)));
  TRY(call(self, *make_system, load_root(system_thread_group)));
  main_thread_group = new_global_handle(TRY(new_instance(self, *group_class)));
  Ref name = TRY(new_string(self, "main"));
  TRY(call(self, *make_child, load_root(main_thread_group), load_root(system_thread_group), name, kMaxThreadPriority,
           false));
  return create_thread_object(self, nullptr, "main", false);
}

void detach_native_thread(Thread& self) {
  bool was_user_thread = self.carrier_object && end_java_thread(self);
  release_all_locks(self);
  the_heap->retire_tlab(self);
  vm_counters.bytes_of_ended_threads.add(static_cast<int64_t>(std::exchange(self.tlab.retired_bytes, 0)));
  detach_current_thread(self);
  unmap_signal_stack();
  // Last, because the process may end as soon as it is known.
  if (was_user_thread) JavaThreads::instance().user_thread_ended();
}

bool start_vm_thread(const char* name, bool visible, void (*body)(Thread& self)) {
  auto* start = new VmThreadStart{name, visible, body};
  bool started = start_native_thread(Flags().ThreadStackSize * kKiB, run_vm_thread, start);
  if (!started) delete start;
  return started;
}

void admit_java_thread(Thread& thread, Ref thread_object) {
  thread.jni_functions = jni_function_table();
  bind_thread_object(thread, thread_object);
  ThreadObject(thread_object).set_status(ThreadStatus::kRunnable);
  JavaThreads::instance().add(thread);
}

void run_admitted_thread(Thread& self) {
  // An exception stays pending for the handler.
  static_cast<void>(call_on_own_object(self, thread_run));
  if (end_java_thread(self)) JavaThreads::instance().user_thread_ended();
  the_heap->retire_tlab(self);
}

Result<> start_java_thread(Thread& self, Ref thread_object) {
  Rooted kept(self, thread_object);
  if (ThreadObject(kept.get()).status() != ThreadStatus::kNew)
    return throw_new(self, "java/lang/IllegalThreadStateException");
  Thread& thread = prepare_thread(self);
  admit_java_thread(thread, kept.get());

  size_t stack_size = ThreadObject(kept.get()).stack_size();
  bool started;
  {
    SafeRegion safe(self);
    started = start_native_thread(stack_size, run_java_thread, &thread);
  }
  if (started) return {};

  count_platform_thread(ThreadObject(kept.get()), -1);
  if (JavaThreads::instance().remove(thread)) JavaThreads::instance().user_thread_ended();
  ThreadObject(kept.get()).set_sync(nullptr);
  ThreadObject(kept.get()).set_status(ThreadStatus::kNew);
  abandon_thread(self, thread);
  return throw_message(self, kOutOfMemoryError,
                       "unable to create native thread: possibly out of memory or process/resource limits reached");
}

void for_each_platform_thread(FunctionRef<void(Ref)> visit) {
  JavaThreads::instance().for_each([&](Ref object) {
    if (is_live_platform_thread(object)) visit(object);
  });
}

Ref find_platform_thread(int64_t id) {
  Ref object = JavaThreads::instance().find(id);
  return object && is_live_platform_thread(object) ? object : nullptr;
}

void wait_for_other_threads(Thread& self) { JavaThreads::instance().wait_for_other_user_threads(self); }

}  // namespace weft
