// The stack of another thread, which costs a handshake with that thread alone.
#include "gc/global_handles.h"
#include "runtime/continuations/inspection.h"
#include "runtime/continuations/virtual_thread_object.h"
#include "runtime/interpreter/calls.h"
#include "runtime/jni/entry.h"
#include "runtime/loading/class_loading.h"
#include "runtime/support/allocation.h"
#include "runtime/threading/thread_locks.h"
#include "runtime/threading/thread_object.h"
#include "threads/handshake.h"

namespace weft {
namespace {

constexpr std::string_view kSnapshotName = "jdk/internal/vm/ThreadSnapshot",
                           kSnapshotLockName = "jdk/internal/vm/ThreadSnapshot$ThreadLock";

constinit KnownClass trace_element_class("java/lang/StackTraceElement");
// Leaves out the names of built-in loaders and the versions of the JDK's modules.
constinit KnownMethod format_trace("java/lang/StackTraceElement", "of",
                                   "([Ljava/lang/StackTraceElement;)[Ljava/lang/StackTraceElement;");
constinit KnownClass snapshot_class(kSnapshotName);
constinit KnownClass snapshot_lock_class(kSnapshotLockName);
constinit KnownField<Ref> snapshot_name(kSnapshotName, "name");
constinit KnownField<int32_t> snapshot_status(kSnapshotName, "threadStatus");
constinit KnownField<Ref> snapshot_carrier(kSnapshotName, "carrierThread");
constinit KnownField<Ref> snapshot_trace(kSnapshotName, "stackTrace");
constinit KnownField<Ref> snapshot_locks(kSnapshotName, "locks");
constinit KnownField<int32_t> snapshot_blocker_kind(kSnapshotName, "blockerTypeOrdinal");
constinit KnownField<Ref> snapshot_blocker(kSnapshotName, "blockerObject");
constinit KnownField<int32_t> snapshot_lock_depth(kSnapshotLockName, "depth");
constinit KnownField<Ref> snapshot_lock_object(kSnapshotLockName, "obj");

// Filled by a handshake closure. That may run on either thread, so it roots what it finds in global handles.
class CapturedStack {
 public:
  CapturedStack() = default;
  CapturedStack(const CapturedStack&) = delete;
  ~CapturedStack() {
    for (Ref* handle : handles_) delete_global_handle(handle);
  }

  // False if the thread is not alive. `also` runs while it is stopped.
  bool capture(Thread& self, Ref thread_object, FunctionRef<void(const ThreadView&)> also) {
    auto look = [&](const ThreadView& view) {
      activations_ = view.activations;
      keep_classes_loaded();
      also(view);
    };
    if (virtual_thread_class.is_instance(thread_object)) return inspect_virtual_thread(self, thread_object, look);
    return handshake(
        self, [&] { return ThreadObject(thread_object).native_thread(); },
        [&](Thread& target) {
          look({capture_activations(target), blocker_of(target), platform_lock_entries(target)});
        });
  }

  Ref* keep(Ref object) { return handles_.emplace_back(new_global_handle(object)); }
  std::span<const Activation> activations() const { return activations_; }

 private:
  void keep_classes_loaded() {
    const LoaderData* kept = nullptr;
    for (const Activation& activation : activations_) {
      const Class& holder = *activation.method->holder;
      if (holder.loader_data->is_immortal() || holder.loader_data == kept) continue;
      kept = holder.loader_data;
      keep(holder.mirror());
    }
  }

  std::vector<Activation> activations_;
  std::vector<Ref*> handles_;
};

// Null if the thread is not alive.
Result<Ref> stack_trace_of(Thread& self, Ref thread_object, StackTraceMaker& maker) {
  CapturedStack stack;
  if (!stack.capture(self, thread_object, [](const ThreadView&) {})) return Ref{};
  return maker.make(stack.activations());
}

Result<Ref> stack_traces_of(Thread& self, Ref thread_objects) {
  Rooted threads(self, thread_objects);
  Class* trace_class = TRY(array_class_of(self, *TRY(trace_element_class.load(self))));
  Rooted traces(self, TRY(new_object_array(self, *trace_class, array_length(threads.get()))));
  StackTraceMaker maker(self);
  for (int32_t i = 0; i < array_length(threads.get()); i++) {
    Ref trace = TRY(stack_trace_of(self, load_element<Ref>(threads.get(), i), maker));
    store_element<Ref>(traces.get(), i, trace);
  }
  return traces.get();
}

struct RootedLock {
  Ref* object;
  size_t depth;
};

Result<Ref> new_snapshot_locks(Thread& self, std::span<const RootedLock> locks) {
  Class* lock_class = TRY(snapshot_lock_class.initialize(self));
  Rooted array(self, TRY(new_object_array(self, *lock_class, static_cast<int32_t>(locks.size()))));
  for (size_t i = 0; i < locks.size(); i++) {
    Ref lock = TRY(new_instance(self, *lock_class));
    snapshot_lock_depth.set(lock, static_cast<int32_t>(locks[i].depth));
    snapshot_lock_object.set(lock, load_root(locks[i].object));
    store_element<Ref>(array.get(), i, lock);
  }
  return array.get();
}

// Null if the thread is not alive.
Result<Ref> snapshot_of(Thread& self, Ref thread_object) {
  Rooted thread(self, thread_object);
  Method* format = TRY(format_trace.get(self));
  Rooted snapshot(self, TRY(new_instance(self, *TRY(snapshot_class.initialize(self)))));
  CapturedStack stack;
  std::vector<RootedLock> locks;
  Blocker::Kind blocker_kind{};
  Ref *blocker_object = nullptr, *carrier = nullptr;
  ThreadStatus status{};
  bool alive = stack.capture(self, thread.get(), [&](const ThreadView& view) {
    const Blocker& blocker = view.blocker;
    carrier = stack.keep(view.carrier);
    blocker_kind = blocker.kind;
    blocker_object = stack.keep(blocker.object);
    status = status_for(blocker.activity);
    for (HeldLock lock : held_locks(view.lock_entries, blocker, view.activations)) {
      if (!blocker.has_given_up(lock.object)) locks.push_back({stack.keep(lock.object), lock.depth});
    }
  });
  if (!alive) return Ref{};
  Ref trace = TRY(new_stack_trace(self, stack.activations()));
  trace = TRY(call<Ref>(self, *format, trace));
  snapshot_trace.set(snapshot.get(), trace);
  Ref lock_array = TRY(new_snapshot_locks(self, locks));
  snapshot_locks.set(snapshot.get(), lock_array);
  snapshot_carrier.set(snapshot.get(), load_root(carrier));
  snapshot_name.set(snapshot.get(), ThreadObject(thread.get()).name());
  snapshot_status.set(snapshot.get(), static_cast<int32_t>(status));
  snapshot_blocker_kind.set(snapshot.get(), static_cast<int32_t>(blocker_kind));
  snapshot_blocker.set(snapshot.get(), load_root(blocker_object));
  return snapshot.get();
}

}  // namespace

JVM_EXPORT jobject JVM_GetStackTrace(JNIEnv* env, jobject thread) {
  return in_vm(env, [&](Thread& self) {
    StackTraceMaker maker(self);
    return stack_trace_of(self, from_jni(thread), maker);
  });
}

JVM_EXPORT jobjectArray JVM_DumpThreads(JNIEnv* env, jclass, jobjectArray threads) {
  return in_vm(env, [&](Thread& self) { return stack_traces_of(self, from_jni(threads)); });
}

JVM_EXPORT jobject JVM_CreateThreadSnapshot(JNIEnv* env, jobject thread) {
  return in_vm(env, [&](Thread& self) { return snapshot_of(self, from_jni(thread)); });
}

}  // namespace weft
