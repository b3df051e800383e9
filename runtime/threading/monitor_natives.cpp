// The natives of monitors, identity hashes and LockSupport.
#include "runtime/continuations/blocking.h"
#include "runtime/jni/entry.h"
#include "runtime/natives/builtins.h"
#include "runtime/support/exceptions.h"
#include "runtime/threading/thread_object.h"
#include "sync/locking.h"

namespace weft {
namespace {

int32_t hash_or_zero(Thread& self, Ref object) { return object ? identity_hash(self, object) : 0; }

Result<> object_wait(Thread& self, Ref object, int64_t millis) {
  if (!holds_lock(self, object)) return throw_not_monitor_owner(self);
  if (take_interrupt(self)) return throw_new(self, kInterruptedException);
  Rooted kept(self, object);
  if (freeze_to_wait(self, object, millis)) return {};
  Deadline deadline = millis == 0 ? Deadline::never() : Deadline::after_millis(millis);
  WaitOutcome outcome = monitor_wait(self, kept.get(), deadline, [&] { return is_interrupted(self); });
  // A thread that took a notification returns normally, with any interrupt still pending (JLS 17.2.4).
  if (outcome != WaitOutcome::kNotified && take_interrupt(self)) return throw_new(self, kInterruptedException);
  return {};
}

template <bool kAll>
Result<> object_notify(Thread& self, Ref object) {
  if (!holds_lock(self, object)) return throw_not_monitor_owner(self);
  monitor_notify(object, kAll);
  return {};
}

Result<bool> thread_holds_lock(Thread& self, Ref object) {
  if (!object) return throw_new(self, kNullPointerException);
  return holds_lock(self, object);
}

Deadline park_deadline(bool absolute, int64_t time) {
  if (absolute) return Deadline::at_epoch_millis(time);
  return time == 0 ? Deadline::never() : Deadline::after_nanos(time);
}

void unsafe_park(Thread& self, Ref /*unsafe*/, bool absolute, int64_t time) {
  park(self, park_deadline(absolute, time), [&] { return is_interrupted(self); });
}

void unsafe_unpark(Thread& /*self*/, Ref /*unsafe*/, Ref thread) {
  if (!thread) return;
  if (ThreadSync* sync = ThreadObject(thread).sync()) sync->permit.unpark();
}

const BuiltinClass kObjectMonitorBuiltins("java/lang/Object", {
                                                                  builtin<identity_hash>("hashCode", "()I"),
                                                                  builtin<object_wait>("wait0", "(J)V"),
                                                                  builtin<object_notify<false>>("notify", "()V"),
                                                                  builtin<object_notify<true>>("notifyAll", "()V"),
                                                              });
const BuiltinClass kSystemHashBuiltins("java/lang/System",
                                       {builtin<hash_or_zero>("identityHashCode", "(Ljava/lang/Object;)I")});
const BuiltinClass kThreadLockBuiltins("java/lang/Thread",
                                       {builtin<thread_holds_lock>("holdsLock", "(Ljava/lang/Object;)Z")});
const BuiltinClass kUnsafeParkBuiltins("jdk/internal/misc/Unsafe",
                                       {
                                           builtin<unsafe_park>("park", "(ZJ)V"),
                                           builtin<unsafe_unpark>("unpark", "(Ljava/lang/Object;)V"),
                                       });

}  // namespace

JVM_EXPORT jint JVM_IHashCode(JNIEnv* env, jobject object) {
  return in_vm(env, [&](Thread& self) { return hash_or_zero(self, from_jni(object)); });
}

JVM_EXPORT jboolean JVM_HoldsLock(JNIEnv* env, jclass, jobject object) {
  return in_vm(env, [&](Thread& self) { return thread_holds_lock(self, from_jni(object)); });
}

}  // namespace weft
