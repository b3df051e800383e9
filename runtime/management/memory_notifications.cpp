// Tells listeners of collections and of crossed thresholds. A collector only queues its record. A thread that starts
// with the first listener does the rest, so thresholds are compared with the sizes before and after each collection.
#include <atomic>
#include <string>
#include <utility>

#include "base/clock.h"
#include "base/log.h"
#include "runtime/jni/entry.h"
#include "runtime/management/counters.h"
#include "runtime/management/functions.h"
#include "runtime/management/java_objects.h"
#include "runtime/management/memory_beans.h"
#include "runtime/support/exceptions.h"
#include "runtime/threading/java_thread.h"

namespace weft::management {

// The library always gives the high and the low threshold the same value.
enum class ThresholdType : jint { kUsageHigh = 901, kUsageLow, kCollectionHigh, kCollectionLow };

namespace {

struct Threshold {
  // The library sets the sensor once, before any size. The size's release publishes it to the acquire that reads that.
  jobject sensor = nullptr;
  std::atomic<jlong> bytes = 0;  // 0 is off.
  bool is_exceeded = false;      // The notifying thread's.
};

constinit Threshold usage_thresholds[kPoolCount], collection_thresholds[kPoolCount];
// Relaxed: they stand alone.
constinit std::atomic<bool> has_listeners[kMaxCollectors] = {}, has_notifying_thread = false;

Threshold& threshold_of(JNIEnv* env, jobject pool, ThresholdType type) {
  return (type <= ThresholdType::kUsageLow ? usage_thresholds : collection_thresholds)[pool_of(env, pool)];
}

// With `repeats`, the listeners are told each time, and not only when the size has crossed the threshold.
void compare(JNIEnv* env, Threshold& threshold, MemoryPool pool, PoolSize size, bool repeats) {
  const jlong bytes = threshold.bytes.load(std::memory_order_acquire);
  const bool is_exceeded = bytes > 0 && static_cast<jlong>(size.used) >= bytes;
  const bool was_exceeded = std::exchange(threshold.is_exceeded, is_exceeded);
  if (is_exceeded && (repeats || !was_exceeded)) {
    call_method(env, threshold.sensor, "trigger", "(ILjava/lang/management/MemoryUsage;)V", 1,
                make_pool_usage(env, pool, size));
  } else if (was_exceeded && !is_exceeded) {
    call_method(env, threshold.sensor, "clear", "()V");
  }
  // Nobody is left to tell of a listener that fails.
  env->ExceptionClear();
}

jobject make_collection_info(JNIEnv* env, jobject bean, const CollectionHistory& collection) {
  jobject builder =
      call_method<jobject>(env, bean, "getGcInfoBuilder", "()Lcom/sun/management/internal/GcInfoBuilder;");
  const auto usages = [&](const PoolSizes& sizes) {
    return make_object_array(env, "java/lang/management/MemoryUsage", make_pool_usages(env, sizes));
  };
  const jobject attributes[kCollectionAttributeCount] = {
      make_object(env, "java/lang/Integer", "(I)V", static_cast<jint>(inspect(*the_heap).sizes().workers))};
  return make_object(env, "com/sun/management/GcInfo",
                     "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;"
                     "[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V",
                     builder, collection.count, uptime_millis_at(collection.start), uptime_millis_at(collection.end),
                     usages(collection.before), usages(collection.after),
                     make_object_array(env, "java/lang/Object", attributes));
}

// A cycle is told after its own pauses, and its first sizes are then older than theirs.
void announce_collection(JNIEnv* env, const CollectionHistory& collection, int64_t previous_end) {
  const CollectorNames& collector = heap_names().collectors[collection.collector];
  for (MemoryPool pool : existing_pools()) {
    if (collection.start >= previous_end) compare(env, usage_thresholds[pool], pool, collection.before[pool], false);
    compare(env, usage_thresholds[pool], pool, collection.after[pool], false);
    if (collector.manages(pool)) compare(env, collection_thresholds[pool], pool, collection.after[pool], true);
  }
  if (!has_listeners[collection.collector].load(std::memory_order_relaxed)) return;
  jobject bean = manager_bean(env, collection.collector);
  const std::string cause(collection.cause.empty() ? kNoCause : collection.cause);
  call_method(env, bean, "createGCNotification",
              "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V",
              epoch_millis_at(collection.end), make_string(env, collector.name), make_string(env, collector.action),
              make_string(env, cause.c_str()), make_collection_info(env, bean, collection));
  env->ExceptionClear();
}

void announce_collections(Thread& self) {
  for (int64_t previous_end = 0;;) {
    const CollectionHistory collection = memory_statistics().await_queued(self);
    HandleScope scope(self);
    SafeRegion safe(self);
    announce_collection(env_of(self), collection, std::exchange(previous_end, collection.end));
  }
}

void start_notifying(JNIEnv* env) {
  memory_statistics().start_queueing();
  if (has_notifying_thread.exchange(true, std::memory_order_relaxed)) return;
  if (start_vm_thread("Notification Thread", true, announce_collections)) return;
  has_notifying_thread.store(false, std::memory_order_relaxed);
  in_vm(env, [](Thread& self) -> Result<> {
    return throw_message(self, kOutOfMemoryError, "unable to create native thread");
  });
}

}  // namespace

void set_collection_notifications(JNIEnv* env, jobject collector, jboolean on) {
  has_listeners[manager_of(env, collector)].store(on, std::memory_order_relaxed);
  if (on) start_notifying(env);
}

void set_pool_sensor(JNIEnv* env, jobject pool, ThresholdType type, jobject sensor) {
  threshold_of(env, pool, type).sensor = env->NewGlobalRef(sensor);
  start_notifying(env);
}

jlong set_pool_threshold(JNIEnv* env, jobject pool, ThresholdType type, jlong bytes) {
  return threshold_of(env, pool, type).bytes.exchange(bytes, std::memory_order_release);
}

}  // namespace weft::management
