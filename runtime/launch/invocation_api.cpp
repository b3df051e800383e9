// JNI's invocation interface: how a launcher or an embedding program starts the VM and attaches threads.
#include <atomic>

#include "base/flags.h"
#include "base/units.h"
#include "runtime/jni/entry.h"
#include "runtime/jni/libraries.h"
#include "runtime/launch/vm.h"
#include "runtime/threading/java_thread.h"

namespace weft {
namespace {

// A VM cannot be made again once it has been destroyed.
enum class VmState { kAbsent, kStarting, kRunning, kDestroyed };
constinit std::atomic<VmState> vm_state = VmState::kAbsent;

jint attach_for_jni(void** env, const JavaVMAttachArgs* options, bool daemon) {
  if (is_vm_destroyed()) return JNI_ERR;
  Thread* self = Thread::current();
  if (!self) {
    self = attach_native_thread();
    if (!self) return JNI_ENOMEM;
    bool has_options = options && is_supported_jni_version(options->version);
    Ref group = has_options ? from_jni(options->group) : nullptr;
    if (!create_thread_object(*self, group, has_options && options->name ? options->name : "", daemon).ok()) {
      self->pending_exception = nullptr;
      detach_native_thread(*self);
      return JNI_ERR;
    }
    self->enter_safe_region();
  }
  *env = env_of(*self);
  return JNI_OK;
}

template <bool kDaemon>
jint attach_thread_for_jni(JavaVM* /*vm*/, void** env, void* options) {
  return attach_for_jni(env, static_cast<JavaVMAttachArgs*>(options), kDaemon);
}

jint detach_thread_for_jni(JavaVM* /*vm*/) {
  Thread* self = Thread::current();
  if (!self || is_vm_destroyed()) return JNI_OK;
  if (!self->last_frame.is_empty()) return JNI_ERR;
  self->leave_safe_region();
  detach_native_thread(*self);
  return JNI_OK;
}

jint destroy_vm_for_jni(JavaVM* /*vm*/) {
  if (vm_state.load() != VmState::kRunning) return JNI_ERR;
  JavaVMAttachArgs options{JNI_VERSION_1_2, const_cast<char*>("DestroyJavaVM"), nullptr};
  void* env = nullptr;
  if (jint status = attach_for_jni(&env, &options, false); status != JNI_OK) return status;
  Thread& self = *Thread::current();
  if (!self.last_frame.is_empty()) return JNI_ERR;
  self.leave_safe_region();
  destroy_vm(self);
  mark_vm_destroyed();
  return JNI_OK;
}

jint get_env_for_jni(JavaVM* /*vm*/, void** env, jint version) {
  *env = nullptr;
  Thread* self = Thread::current();
  if (!self || is_vm_destroyed()) return JNI_EDETACHED;
  if (!is_supported_jni_version(version)) return JNI_EVERSION;
  *env = env_of(*self);
  return JNI_OK;
}

constexpr JNIInvokeInterface_ kInvocationFunctions = {nullptr,
                                                      nullptr,
                                                      nullptr,
                                                      destroy_vm_for_jni,
                                                      attach_thread_for_jni<false>,
                                                      detach_thread_for_jni,
                                                      get_env_for_jni,
                                                      attach_thread_for_jni<true>};
constinit JavaVM the_java_vm = {&kInvocationFunctions};

}  // namespace

void mark_vm_destroyed() { vm_state.store(VmState::kDestroyed); }
bool is_vm_destroyed() { return vm_state.load() == VmState::kDestroyed; }

JavaVM* java_vm() { return &the_java_vm; }

}  // namespace weft

using weft::VmState;

JVM_EXPORT jint JNI_GetDefaultJavaVMInitArgs(void* init_args) {
  jint version = *static_cast<jint*>(init_args);
  if (version != JNI_VERSION_1_1) return weft::is_supported_jni_version(version) ? JNI_OK : JNI_EVERSION;
  // libjli asks with the structure of JDK 1.1, only to learn the size of the main thread's stack.
  constexpr size_t kJavaStackSizeIndex = 6;
  static_cast<jint*>(init_args)[kJavaStackSizeIndex] = static_cast<jint>(weft::flags.ThreadStackSize * weft::kKiB);
  return JNI_ERR;
}

JVM_EXPORT jint JNI_CreateJavaVM(JavaVM** vm, void** env, void* init_args) {
  const auto& options = *static_cast<JavaVMInitArgs*>(init_args);
  if (options.version == JNI_VERSION_1_1 || !weft::is_supported_jni_version(options.version)) return JNI_EVERSION;
  VmState found = VmState::kAbsent;
  if (!weft::vm_state.compare_exchange_strong(found, VmState::kStarting))
    return found == VmState::kDestroyed ? JNI_ERR : JNI_EEXIST;
  jint status = weft::start_vm(options);
  weft::vm_state.store(status == JNI_OK ? VmState::kRunning : VmState::kAbsent);
  if (status != JNI_OK) return status;
  *vm = weft::java_vm();
  *env = weft::env_of(*weft::Thread::current());
  weft::Thread::current()->enter_safe_region();
  return JNI_OK;
}

JVM_EXPORT jint JNI_GetCreatedJavaVMs(JavaVM** buffer, jsize capacity, jsize* count) {
  bool exists = weft::vm_state.load() == VmState::kRunning;
  if (count) *count = exists ? 1 : 0;
  if (exists && capacity > 0) buffer[0] = weft::java_vm();
  return JNI_OK;
}
