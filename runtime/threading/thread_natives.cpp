// The natives of java.lang.Thread, apart from stack traces. The frequent ones are also builtins, which skip JNI.
#include <sched.h>

#include "base/flags.h"
#include "runtime/jni/entry.h"
#include "runtime/natives/builtins.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"
#include "runtime/threading/java_thread.h"
#include "runtime/threading/native_thread.h"
#include "runtime/threading/thread_object.h"
#include "threads/handshake.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

// The library increments it atomically. The main thread has the id before this.
constinit int64_t next_thread_id = 4;

Ref current_thread_object(Thread& self) { return self.current_object; }
void set_current_thread_object(Thread& self, Ref /*carrier*/, Ref thread) { self.current_object = thread; }
Ref current_carrier_object(Thread& self) { return self.carrier_object; }
Ref get_scoped_value_cache(Thread& self) { return self.scoped_value_cache; }
void set_scoped_value_cache(Thread& self, Ref cache) { self.scoped_value_cache = cache; }
// Being passed to it is all that the object needs.
void ensure_materialized(Thread& /*self*/, Ref /*object*/) {}
// The event that it clears exists only on Windows.
void clear_interrupt_event(Thread& /*self*/) {}

Result<> sleep_nanos(Thread& self, int64_t nanos) {
  if (nanos < 0) return throw_message(self, kIllegalArgumentException, "nanosecond timeout value out of range");
  if (nanos == 0) {
    SafeRegion safe(self);
    sched_yield();
  } else {
    sleep_until(self, Deadline::after_nanos(nanos), [&] { return is_interrupted(self); });
  }
  if (take_interrupt(self)) return throw_message(self, kInterruptedException, "sleep interrupted");
  return {};
}

Result<Ref> all_platform_threads(Thread& self) {
  Class* element = TRY(thread_class.load(self));
  HandleScope scope(self);
  std::vector<Ref*> threads;
  for_each_platform_thread([&](Ref thread) { threads.push_back(scope.add(thread)); });
  Ref array = TRY(new_object_array(self, *element, static_cast<int32_t>(threads.size())));
  for (size_t i = 0; i < threads.size(); i++) store_element<Ref>(array, i, *threads[i]);
  return array;
}

// Each of these has the bindings as its first argument, and keeps them reachable until it returns.
bool carries_bindings(const Method& method) {
  std::string_view holder = method.holder->name->view();
  return method.name->view() == "runWith" &&
         (holder == "java/lang/Thread" || holder == "java/lang/ScopedValue$Carrier");
}

Ref bindings_in(FrameLink link) {
  if (link.is_interpreted()) {
    InterpretedFrame& frame = *link.interpreted();
    return carries_bindings(*frame.method) ? from_slot<Ref>(frame.locals()[-1]) : nullptr;
  }
  std::vector<Scope> scopes = CompiledFrame(link.return_slot()).read_scopes();
  for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
    if (scope->method && carries_bindings(*scope->method)) return from_slot<Ref>(scope->values[1]);
  }
  return nullptr;
}

Ref find_scoped_value_bindings(Thread& self) {
  Ref bindings = nullptr;
  walk_call_stack(self, self.last_frame, [&](FrameLink frame) {
    bindings = bindings_in(frame);
    return !bindings;
  });
  return bindings;
}

const BuiltinClass kThreadBuiltins("java/lang/Thread",
                                   {
                                       builtin<current_thread_object>("currentThread", "()Ljava/lang/Thread;"),
                                       builtin<set_current_thread_object>("setCurrentThread", "(Ljava/lang/Thread;)V"),
                                       builtin<current_carrier_object>("currentCarrierThread", "()Ljava/lang/Thread;"),
                                       builtin<get_scoped_value_cache>("scopedValueCache", "()[Ljava/lang/Object;"),
                                       builtin<set_scoped_value_cache>("setScopedValueCache", "([Ljava/lang/Object;)V"),
                                       builtin<ensure_materialized>("ensureMaterializedForStackWalk",
                                                                    "(Ljava/lang/Object;)V"),
                                       builtin<clear_interrupt_event>("clearInterruptEvent", "()V"),
                                   });

}  // namespace

JVM_EXPORT void JVM_StartThread(JNIEnv* env, jobject thread) {
  if (flags.DumpSharedSpaces) return;  // With one thread, every snapshot comes out the same.
  in_vm(env, [&](Thread& self) { return start_java_thread(self, from_jni(thread)); });
}

// The library has recorded it, and a thread that has yet to run sets its own. The handshake keeps the id in use.
JVM_EXPORT void JVM_SetThreadPriority(JNIEnv* env, jobject thread, jint priority) {
  if (flags.ThreadPriorityPolicy == 0) return;
  in_vm(env, [&](Thread& self) {
    handshake(
        self, [&] { return ThreadObject(from_jni(thread)).native_thread(); },
        [&](Thread& target) {
          if (target.native_id != 0) set_native_priority(target.native_id, priority);
        });
  });
}

JVM_EXPORT void JVM_Yield(JNIEnv*, jclass) { sched_yield(); }

JVM_EXPORT void JVM_SleepNanos(JNIEnv* env, jclass, jlong nanos) {
  in_vm(env, [&](Thread& self) { return sleep_nanos(self, nanos); });
}

JVM_EXPORT void JVM_Interrupt(JNIEnv* env, jobject thread) {
  in_vm(env, [&](Thread&) {
    if (ThreadSync* sync = ThreadObject(from_jni(thread)).sync()) sync->interrupt();
  });
}

JVM_EXPORT jobject JVM_CurrentThread(JNIEnv* env, jclass) { return in_vm(env, current_thread_object); }

JVM_EXPORT jobject JVM_CurrentCarrierThread(JNIEnv* env, jclass) { return in_vm(env, current_carrier_object); }

JVM_EXPORT void JVM_SetCurrentThread(JNIEnv* env, jobject /*carrier*/, jobject thread) {
  in_vm(env, [&](Thread& self) { self.current_object = from_jni(thread); });
}

// The library calls this only for the current thread.
JVM_EXPORT void JVM_SetNativeThreadName(JNIEnv* env, jobject /*thread*/, jstring name) {
  name_native_thread(in_vm(env, [&](Thread&) { return to_utf8(from_jni(name)); }));
}

JVM_EXPORT jobjectArray JVM_GetAllThreads(JNIEnv* env, jclass) { return in_vm(env, all_platform_threads); }

JVM_EXPORT jlong JVM_GetNextThreadIdOffset(JNIEnv*, jclass) { return reinterpret_cast<jlong>(&next_thread_id); }

JVM_EXPORT jobject JVM_ScopedValueCache(JNIEnv* env, jclass) { return in_vm(env, get_scoped_value_cache); }

JVM_EXPORT void JVM_SetScopedValueCache(JNIEnv* env, jclass, jobject cache) {
  in_vm(env, [&](Thread& self) { set_scoped_value_cache(self, from_jni(cache)); });
}

JVM_EXPORT jobject JVM_FindScopedValueBindings(JNIEnv* env, jclass) { return in_vm(env, find_scoped_value_bindings); }

JVM_EXPORT void JVM_EnsureMaterializedForStackWalk_func(JNIEnv* env, jclass, jobject object) {
  in_vm(env, [&](Thread& self) { ensure_materialized(self, from_jni(object)); });
}

}  // namespace weft
