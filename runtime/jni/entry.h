// How native code enters the VM: JNI functions and the JVM_* functions that the JDK's libraries import.
//
//   JVM_EXPORT jstring JVM_Example(JNIEnv* env, jobject object) {
//     return in_vm(env, [&](Thread& self) -> Result<Ref> { ... from_jni(object) ... });
//   }
#pragma once

#include <jni.h>

#include <type_traits>

#include "gc/global_handles.h"
#include "objects/class.h"
#include "runtime/jni/local_frames.h"
#include "threads/handles.h"
#include "threads/result.h"

#define JVM_EXPORT extern "C" __attribute__((visibility("default")))

namespace weft {

inline Thread& thread_of(JNIEnv* env) { return *reinterpret_cast<Thread*>(env); }
inline JNIEnv* env_of(Thread& thread) { return reinterpret_cast<JNIEnv*>(&thread); }

// A jobject is the address of a root. The low bits say which kind.
inline constexpr uintptr_t kWeakHandleTag = 1, kGlobalHandleTag = 2, kHandleTagMask = 3;

inline uintptr_t handle_tag(jobject handle) { return reinterpret_cast<uintptr_t>(handle) & kHandleTagMask; }
inline Ref* handle_root(jobject handle) {
  return reinterpret_cast<Ref*>(reinterpret_cast<uintptr_t>(handle) & ~kHandleTagMask);
}

inline Ref from_jni(jobject handle) {
  if (handle_tag(handle) == kWeakHandleTag) [[unlikely]]
    return load_weak_handle(handle_root(handle));
  return handle ? load_root(handle_root(handle)) : nullptr;
}
inline Class* class_from_jni(jobject mirror) { return class_of_mirror(from_jni(mirror)); }
inline jobject to_jni(Thread& self, Ref object) {
  return object ? reinterpret_cast<jobject>(self.local_handles->add(object)) : nullptr;
}

// Converts to whichever of jobject, jclass, jstring and so on the function returns.
struct AnyJniHandle {
  jobject handle;
  template <typename T>
  operator T*() const {
    return static_cast<T*>(handle);
  }
};

// Leaves the safe region that native code runs in.
class ScopedVmEntry {
 public:
  explicit ScopedVmEntry(Thread& self) : self_(self) {
    self_.leave_safe_region();
    NativeCallScope::open(self_);
  }
  ~ScopedVmEntry() { self_.enter_safe_region(); }
  ScopedVmEntry(const ScopedVmEntry&) = delete;

 private:
  Thread& self_;
};

namespace entry_detail {

template <typename T>
T for_native(Thread&, T value) {
  return value;
}
inline AnyJniHandle for_native(Thread& self, Ref object) { return {to_jni(self, object)}; }
inline AnyJniHandle for_native(Thread& self, Class* klass) { return {klass ? to_jni(self, klass->mirror()) : nullptr}; }
inline void for_native(Thread&, Result<>) {}
template <typename T>
auto for_native(Thread& self, Result<T> result) {
  return for_native(self, result.ok() ? result.value() : T{});
}

}  // namespace entry_detail

// Runs `body` in the Running state. A Ref or Class* that it returns becomes a local reference; Thrown becomes zero.
template <typename Body>
auto in_vm(JNIEnv* env, Body&& body) {
  Thread& self = thread_of(env);
  ScopedVmEntry entry(self);
  if constexpr (std::is_void_v<decltype(body(self))>)
    body(self);
  else
    return entry_detail::for_native(self, body(self));
}

// The table that Thread::jni_functions points at.
const JNINativeInterface_* jni_function_table();

// Runs the native method of the newest frame, finding its function first if need be. The interpreter has locked a
// synchronized one. Returns the result widened to a slot; an exception is left pending.
Slot call_native_method(Thread& self, InterpretedFrame& frame);

}  // namespace weft
