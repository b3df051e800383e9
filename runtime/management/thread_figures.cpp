// Processor time and allocation. Asking about another thread costs a handshake with that thread alone.
#include "base/clock.h"
#include "runtime/jni/entry.h"
#include "runtime/management/counters.h"
#include "runtime/management/functions.h"
#include "runtime/management/java_objects.h"
#include "runtime/threading/java_thread.h"
#include "runtime/threading/thread_object.h"
#include "threads/handshake.h"

namespace weft::management {
namespace {

jlong measure_thread(JNIEnv* env, jlong id, FunctionRef<jlong(Thread&)> measure) {
  return in_vm(env, [&](Thread& self) {
    if (id == 0) return measure(self);
    jlong figure = -1;
    handshake(
        self,
        [&] {
          Ref object = find_platform_thread(id);
          return object ? ThreadObject(object).native_thread() : nullptr;
        },
        [&](Thread& target) { figure = measure(target); }, "MeasureThread");
    return figure;
  });
}

void measure_each(JNIEnv* env, jlongArray ids, jlongArray results, FunctionRef<jlong(jlong)> measure) {
  std::vector<jlong> values = read_longs(env, ids);
  for (jlong& value : values) value = measure(value);
  if (!values.empty()) env->SetLongArrayRegion(results, 0, static_cast<jsize>(values.size()), values.data());
}

jlong bytes_allocated_by(Thread& thread) {
  return static_cast<jlong>(thread.tlab.retired_bytes) + (thread.tlab.top - thread.tlab.start);
}

// Linux's encoding. pthread_getcpuclockid offers no clock for user time.
clockid_t cpu_clock_of(int native_id, bool with_system_time) {
  constexpr unsigned kOfThread = 4, kUserTime = 1, kAllTime = 2;
  return static_cast<clockid_t>(~static_cast<unsigned>(native_id) << 3 | kOfThread |
                                (with_system_time ? kAllTime : kUserTime));
}

}  // namespace

jlong thread_cpu_nanos(JNIEnv* env, jlong id, jboolean with_system_time) {
  return measure_thread(env, id, [&](Thread& thread) -> jlong {
    if (thread.native_id == 0) return 0;  // It has yet to run.
    timespec time{};
    if (clock_gettime(cpu_clock_of(thread.native_id, with_system_time), &time) != 0) return -1;
    return time.tv_sec * kNanosPerSecond + time.tv_nsec;
  });
}

void threads_cpu_nanos(JNIEnv* env, jlongArray ids, jlongArray results, jboolean with_system_time) {
  measure_each(env, ids, results, [&](jlong id) { return thread_cpu_nanos(env, id, with_system_time); });
}

jlong thread_allocated_bytes(JNIEnv* env, jlong id) {
  return measure_thread(env, id, [](Thread& thread) { return bytes_allocated_by(thread); });
}

void threads_allocated_bytes(JNIEnv* env, jlongArray ids, jlongArray results) {
  measure_each(env, ids, results, [&](jlong id) { return thread_allocated_bytes(env, id); });
}

// In a safepoint, so that a thread that ends is counted exactly once.
jlong total_allocated_bytes(JNIEnv* env) {
  return in_vm(env, [](Thread& self) {
    jlong total = 0;
    at_safepoint(self, "SumAllocatedBytes", [&] {
      total = vm_counters.bytes_of_ended_threads.get();
      for_each_thread([&](Thread& thread) { total += bytes_allocated_by(thread); });
    });
    return total;
  });
}

}  // namespace weft::management
