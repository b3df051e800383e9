// The natives of Continuation and VirtualThread, but for the two in mounting.cpp.
#include "runtime/continuations/freezing.h"
#include "runtime/continuations/mounting.h"
#include "runtime/continuations/stack_chunk.h"
#include "runtime/continuations/unblocking.h"
#include "runtime/continuations/virtual_thread_object.h"
#include "runtime/jni/entry.h"
#include "runtime/natives/builtins.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

void pin_continuation(Thread& self) { ++self.pins; }

Result<> unpin_continuation(Thread& self) {
  if (self.pins != 0)
    --self.pins;
  else if (self.continuation)
    return throw_message(self, kIllegalStateException, "Not pinned");
  return {};
}

// A yield to an outer scope freezes each continuation on the way.
int32_t pinned_in_scope(Thread& self, Ref scope) {
  uint64_t pins = self.pins;
  for (ContinuationEntry* entry = self.continuation; entry; entry = entry->outer) {
    Pinned pinned = pinned_reason(*entry, pins, self.c_stack_top, lock_count_of(self));
    if (pinned != Pinned::kNot || continuation_scope.get(entry->continuation()) == scope)
      return static_cast<int32_t>(pinned);
    pins = entry->outer_pins;
  }
  return static_cast<int32_t>(Pinned::kNot);
}

// These tell JVMTI agents and the flight recorder, and Weft has neither.
Slot tell_nobody(Thread& /*self*/, Slot* /*locals*/) { return 0; }

const BuiltinClass kContinuationBuiltins(kContinuationName,
                                         {
                                             builtin<pin_continuation>("pin", "()V"),
                                             builtin<unpin_continuation>("unpin", "()V"),
                                             builtin<pinned_in_scope>("isPinned0",
                                                                      "(Ljdk/internal/vm/ContinuationScope;)I"),
                                         });
const BuiltinClass kVirtualThreadBuiltins(kVirtualThreadName, {
                                                                  {"notifyJvmtiStart", "()V", tell_nobody},
                                                                  {"notifyJvmtiEnd", "()V", tell_nobody},
                                                                  {"notifyJvmtiMount", "(Z)V", tell_nobody},
                                                                  {"notifyJvmtiUnmount", "(Z)V", tell_nobody},
                                                                  {"notifyJvmtiDisableSuspend", "(Z)V", tell_nobody},
                                                              });

}  // namespace

JVM_EXPORT jboolean JVM_IsContinuationsSupported() { return JNI_TRUE; }

JVM_EXPORT void JVM_RegisterContinuationMethods(JNIEnv* env, jclass continuation) {
  in_vm(env, [&](Thread&) { install_continuation_entries(*class_from_jni(continuation)); });
}

JVM_EXPORT jobject JVM_TakeVirtualThreadListToUnblock(JNIEnv* env, jclass) {
  return in_vm(env, take_unblocked_threads);
}

// libjava imports all of these; see tell_nobody().
JVM_EXPORT void JVM_VirtualThreadStart(JNIEnv*, jobject) {}
JVM_EXPORT void JVM_VirtualThreadEnd(JNIEnv*, jobject) {}
JVM_EXPORT void JVM_VirtualThreadMount(JNIEnv*, jobject, jboolean) {}
JVM_EXPORT void JVM_VirtualThreadUnmount(JNIEnv*, jobject, jboolean) {}
JVM_EXPORT void JVM_VirtualThreadDisableSuspend(JNIEnv*, jclass, jboolean) {}
JVM_EXPORT void JVM_VirtualThreadPinnedEvent(JNIEnv*, jclass, jstring) {}

}  // namespace weft
