// What java.lang.ref and java.lang.Runtime ask of the collector.
#include "base/clock.h"
#include "base/flags.h"
#include "gc/access.h"
#include "gc/heap.h"
#include "runtime/jni/entry.h"
#include "runtime/launch/arguments.h"
#include "runtime/natives/builtins.h"

namespace weft {
namespace {

Ref get_referent(Thread&, Ref reference) { return load_referent(reference, true); }

bool reference_refers_to(Thread&, Ref reference, Ref object) { return load_referent(reference, false) == object; }

void clear_reference(Thread&, Ref reference) {
  store_reference_unreported(reference, special_offsets.referent, nullptr);
}

// ThreadLocal and WeakHashMap call these on every look-up, so they are spared the JNI transition.
constexpr Builtin kRefersTo = builtin<reference_refers_to>("refersTo0", "(Ljava/lang/Object;)Z");
constexpr Builtin kClearReferent = builtin<clear_reference>("clear0", "()V");
constexpr Builtin kGetReferent = builtin<get_referent>("get", "()Ljava/lang/Object;");
const BuiltinClass kReferenceBuiltins("java/lang/ref/Reference", {kGetReferent, kRefersTo, kClearReferent});
const BuiltinClass kPhantomReferenceBuiltins("java/lang/ref/PhantomReference", {kRefersTo, kClearReferent});

}  // namespace

JVM_EXPORT jboolean JVM_ReferenceRefersTo(JNIEnv* env, jobject reference, jobject object) {
  return in_vm(env, [&](Thread& self) { return reference_refers_to(self, from_jni(reference), from_jni(object)); });
}

JVM_EXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv* env, jobject reference, jobject object) {
  return JVM_ReferenceRefersTo(env, reference, object);
}

JVM_EXPORT void JVM_ReferenceClear(JNIEnv* env, jobject reference) {
  in_vm(env, [&](Thread& self) { clear_reference(self, from_jni(reference)); });
}

JVM_EXPORT jboolean JVM_HasReferencePendingList(JNIEnv* env) {
  return in_vm(env, [](Thread&) { return the_heap->has_pending_references(); });
}

JVM_EXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv* env) {
  return in_vm(env, [](Thread&) { return the_heap->take_pending_references(); });
}

JVM_EXPORT void JVM_WaitForReferencePendingList(JNIEnv* env) {
  in_vm(env, [](Thread& self) { the_heap->wait_for_pending_references(self); });
}

JVM_EXPORT jboolean JVM_IsFinalizationEnabled(JNIEnv*) { return arguments().finalization; }

// A notice for per-class finalizer statistics, which this VM does not keep.
JVM_EXPORT void JVM_ReportFinalizationComplete(JNIEnv*, jobject) {}

JVM_EXPORT void JVM_GC() {
  if (flags.DisableExplicitGC) return;
  in_vm(env_of(*Thread::current()), [](Thread& self) { the_heap->collect(self, CollectionCause::kExplicit); });
}

JVM_EXPORT jlong JVM_MaxMemory() { return static_cast<jlong>(the_heap->max_bytes()); }

JVM_EXPORT jlong JVM_TotalMemory() { return static_cast<jlong>(the_heap->committed_bytes()); }

JVM_EXPORT jlong JVM_FreeMemory() {
  size_t used = the_heap->used_bytes();
  size_t committed = the_heap->committed_bytes();
  return committed > used ? static_cast<jlong>(committed - used) : 0;  // The heap may shrink between the two reads.
}

JVM_EXPORT jlong JVM_MaxObjectInspectionAge() {
  return (monotonic_nanos() - the_heap->last_full_collection_nanos()) / kNanosPerMilli;
}

}  // namespace weft
