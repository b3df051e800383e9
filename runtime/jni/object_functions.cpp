// Allocation, monitors, direct buffers and threads.
#include "runtime/jni/direct_buffers.h"
#include "runtime/jni/functions.h"
#include "runtime/loading/known.h"
#include "runtime/observation/observer.h"
#include "runtime/reflection/instantiation.h"
#include "sync/locking.h"

namespace weft {
namespace {

constinit KnownClass base_virtual_thread_class("java/lang/BaseVirtualThread");

jobject allocate_jni_object(JNIEnv* env, jclass mirror) {
  return in_jni(env, [&](Thread& self) { return instantiate(self, *class_from_jni(mirror)); });
}

Result<> enter_jni_monitor(Thread& self, Ref object) {
  if (!object) return throw_new(self, kNullPointerException);
  is_controlled(self) ? self.observer->enter_monitor(self, object) : monitor_enter(self, object);
  report_monitor_entry(self);
  return {};
}

Result<> exit_jni_monitor(Thread& self, Ref object) {
  if (!object) return throw_new(self, kNullPointerException);
  if (!(self.observer ? self.observer->exit_monitor(self, object) : monitor_exit(self, object)))
    return throw_not_monitor_owner(self);
  return {};
}

template <Result<> (*kOperation)(Thread&, Ref)>
jint jni_monitor_operation(JNIEnv* env, jobject object) {
  return in_jni(env, [&](Thread& self) { return kOperation(self, from_jni(object)).ok() ? JNI_OK : JNI_ERR; });
}

jobject new_jni_buffer(JNIEnv* env, void* address, jlong capacity) {
  return in_jni(env, [&](Thread& self) { return new_direct_buffer(self, address, capacity); });
}

void* jni_buffer_address(JNIEnv* env, jobject buffer) {
  return in_vm(env, [&](Thread&) { return direct_buffer_address(from_jni(buffer)); });
}

jlong jni_buffer_capacity(JNIEnv* env, jobject buffer) {
  return in_vm(env, [&](Thread&) { return direct_buffer_capacity(from_jni(buffer)); });
}

jboolean jni_is_virtual_thread(JNIEnv* env, jobject thread) {
  return in_vm(env, [&](Thread&) { return base_virtual_thread_class.is_instance(from_jni(thread)); });
}

}  // namespace

void add_object_functions(JNINativeInterface_& table) {
  table.AllocObject = allocate_jni_object;
  table.MonitorEnter = jni_monitor_operation<enter_jni_monitor>;
  table.MonitorExit = jni_monitor_operation<exit_jni_monitor>;
  table.NewDirectByteBuffer = new_jni_buffer;
  table.GetDirectBufferAddress = jni_buffer_address;
  table.GetDirectBufferCapacity = jni_buffer_capacity;
  table.IsVirtualThread = jni_is_virtual_thread;
}

}  // namespace weft
