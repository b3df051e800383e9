// Local, global and weak references.
#include "gc/global_handles.h"
#include "runtime/jni/functions.h"
#include "runtime/jni/local_frames.h"
#include "threads/attach.h"

namespace weft {
namespace {

// Local references need no reserving, but HotSpot refuses to promise more than this.
constexpr jint kMaxLocalCapacity = 1 << 16;

LocalFrames& open_local_frames(Thread& self) {
  if (!self.jni_state) self.jni_state = new LocalFrames;
  return *static_cast<LocalFrames*>(self.jni_state);
}

// An attached thread may have opened frames outside any native method.
struct LocalFrameReaper : ThreadObserver {
  LocalFrameReaper() { add_thread_observer(*this); }
  void on_detach(Thread& thread) override { delete static_cast<LocalFrames*>(thread.jni_state); }
};

template <Ref* (*kCreate)(Ref), uintptr_t kTag>
jobject new_lasting_reference(JNIEnv* env, jobject handle) {
  return in_vm(env, [&](Thread&) -> jobject {
    Ref object = from_jni(handle);
    return object ? reinterpret_cast<jobject>(reinterpret_cast<uintptr_t>(kCreate(object)) | kTag) : nullptr;
  });
}

template <void (*kDelete)(Ref*), uintptr_t kTag>
void delete_lasting_reference(JNIEnv* env, jobject handle) {
  if (handle_tag(handle) == kTag) in_vm(env, [&](Thread&) { kDelete(handle_root(handle)); });
}

jobject new_local_reference(JNIEnv* env, jobject handle) {
  return in_vm(env, [&](Thread&) { return from_jni(handle); });
}

void delete_local_reference(JNIEnv* env, jobject handle) {
  if (!handle || handle_tag(handle) != 0) return;
  in_vm(env, [&](Thread& self) {
    // A native method's arguments are roots of its frame or of its class, and stay.
    if (self.local_handles->contains(handle_root(handle))) self.local_handles->remove(handle_root(handle));
  });
}

jint ensure_local_capacity(JNIEnv*, jint capacity) {
  return capacity >= 0 && capacity <= kMaxLocalCapacity ? JNI_OK : JNI_ERR;
}

jint push_local_frame(JNIEnv* env, jint capacity) {
  if (ensure_local_capacity(env, capacity) != JNI_OK) return JNI_ERR;
  in_vm(env, [](Thread& self) { open_local_frames(self).push_back(self.local_handles->mark()); });
  return JNI_OK;
}

jobject pop_local_frame(JNIEnv* env, jobject result) {
  return in_vm(env, [&](Thread& self) {
    Ref kept = from_jni(result);
    if (auto& frames = open_local_frames(self); !frames.empty()) {
      self.local_handles->release_to(frames.back());
      frames.pop_back();
    }
    return kept;
  });
}

jboolean is_same_object(JNIEnv* env, jobject first, jobject second) {
  // Asking again and again whether a weak reference has been cleared must not keep its object alive.
  auto peek = [](jobject handle) {
    return handle_tag(handle) == kWeakHandleTag ? peek_weak_handle(handle_root(handle)) : from_jni(handle);
  };
  return in_vm(env, [&](Thread&) { return peek(first) == peek(second); });
}

jobjectRefType reference_type(JNIEnv*, jobject handle) {
  if (!handle) return JNIInvalidRefType;
  if (handle_tag(handle) == kWeakHandleTag) return JNIWeakGlobalRefType;
  return handle_tag(handle) == kGlobalHandleTag ? JNIGlobalRefType : JNILocalRefType;
}

}  // namespace

void add_reference_functions(JNINativeInterface_& table) {
  [[clang::no_destroy]] static LocalFrameReaper reaper;
  table.NewGlobalRef = new_lasting_reference<new_global_handle, kGlobalHandleTag>;
  table.DeleteGlobalRef = delete_lasting_reference<delete_global_handle, kGlobalHandleTag>;
  table.NewWeakGlobalRef = new_lasting_reference<new_weak_handle, kWeakHandleTag>;
  table.DeleteWeakGlobalRef = delete_lasting_reference<delete_weak_handle, kWeakHandleTag>;
  table.NewLocalRef = new_local_reference;
  table.DeleteLocalRef = delete_local_reference;
  table.EnsureLocalCapacity = ensure_local_capacity;
  table.PushLocalFrame = push_local_frame;
  table.PopLocalFrame = pop_local_frame;
  table.IsSameObject = is_same_object;
  table.GetObjectRefType = reference_type;
}

}  // namespace weft
