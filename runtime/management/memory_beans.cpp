#include "runtime/management/memory_beans.h"

#include <algorithm>
#include <atomic>
#include <optional>

#include "base/clock.h"
#include "runtime/jni/entry.h"
#include "runtime/management/counters.h"
#include "runtime/management/functions.h"
#include "runtime/management/java_objects.h"

namespace weft::management {

struct CollectionAttribute {
  const char* name;
  char type;
  const char* description;
};

struct LastCollection {
  jlong number, start_millis, end_millis;
  jobjectArray before, after;  // The caller's, with an element for each pool.
  jint attribute_capacity;
  jvalue* attributes;
  jint attribute_count;
};

namespace {

constexpr CollectorNames kOtherManagers[] = {
    {.name = "Metaspace Manager", .first_pool = kMetaspacePool, .last_pool = kMetaspacePool},
    {.name = "CodeCacheManager", .first_pool = kCodePool, .last_pool = kCodePool}};

size_t manager_count() { return heap_names().collectors.size() + std::size(kOtherManagers); }

const CollectorNames& manager_at(size_t index) {
  const std::span<const CollectorNames> collectors = heap_names().collectors;
  return index < collectors.size() ? collectors[index] : kOtherManagers[index - collectors.size()];
}

// Global references, each made at first use.
template <size_t kCount>
class Beans {
 public:
  jobject get(JNIEnv* env, size_t index, FunctionRef<jobject()> make) {
    // Pairs with the exchange below.
    jobject bean = beans_[index].load(std::memory_order_acquire);
    if (bean) return bean;
    jobject made = make();
    if (!made) return nullptr;
    made = env->NewGlobalRef(made);
    if (beans_[index].compare_exchange_strong(bean, made, std::memory_order_acq_rel)) return made;
    env->DeleteGlobalRef(made);
    return bean;
  }

  // Only the VM can construct these beans, so the library passes no others.
  size_t index_of(JNIEnv* env, jobject bean) const {
    for (size_t index = 0; index < kCount; index++) {
      if (env->IsSameObject(bean, beans_[index].load(std::memory_order_acquire))) return index;
    }
    fatal("a memory bean that the VM did not make");
  }

 private:
  std::atomic<jobject> beans_[kCount] = {};
};

constinit Beans<kPoolCount> pool_beans;
constinit Beans<kMaxCollectors + std::size(kOtherManagers)> manager_beans;

CollectionHistory history_of(JNIEnv* env, jobject collector) {
  return memory_statistics().history(manager_of(env, collector));
}

PoolSizes present_sizes(JNIEnv* env) {
  return in_vm(env, [](Thread&) { return present_pool_sizes(); });
}

jobject make_pool(JNIEnv* env, MemoryPool pool) {
  // An undefined threshold tells the library that there is none. It is normal for a young pool to fill up.
  const jlong usage_threshold = pool >= kOldPool ? 0 : kUndefinedSize,
              collection_threshold = is_heap_pool(pool) ? 0 : kUndefinedSize;
  return make_object(env, "sun/management/MemoryPoolImpl", "(Ljava/lang/String;ZJJ)V",
                     make_string(env, heap_names().pools[pool]), is_heap_pool(pool), usage_threshold,
                     collection_threshold);
}

jobject make_manager(JNIEnv* env, size_t manager) {
  const auto make = [&](const char* class_name) {
    return make_object(env, class_name, "(Ljava/lang/String;)V", make_string(env, manager_at(manager).name));
  };
  if (manager >= heap_names().collectors.size()) return make("sun/management/MemoryManagerImpl");
  if (env->ExceptionCheck()) return nullptr;
  constexpr const char* kExtended = "com/sun/management/internal/GarbageCollectorExtImpl";
  if (find_class(env, kExtended)) return make(kExtended);
  // The module jdk.management is absent.
  env->ExceptionClear();
  return make("sun/management/GarbageCollectorImpl");
}

// MemoryUsage insists on used <= committed <= max, which figures read at different moments may miss.
jobject make_usage(JNIEnv* env, jlong initial, PoolSize size, jlong max) {
  auto used = static_cast<jlong>(size.used), committed = static_cast<jlong>(std::max(size.used, size.committed));
  return make_object(env, "java/lang/management/MemoryUsage", "(JJJJ)V", initial, used, committed,
                     max == kUndefinedSize ? max : std::max(max, committed));
}

}  // namespace

jobject manager_bean(JNIEnv* env, size_t manager) {
  return manager_beans.get(env, manager, [&] { return make_manager(env, manager); });
}

size_t manager_of(JNIEnv* env, jobject bean) { return manager_beans.index_of(env, bean); }
MemoryPool pool_of(JNIEnv* env, jobject bean) { return static_cast<MemoryPool>(pool_beans.index_of(env, bean)); }

jobject make_pool_usage(JNIEnv* env, MemoryPool pool, PoolSize size) {
  return make_usage(env, kUndefinedSize, size, pool_limit(pool));
}

std::vector<jobject> make_pool_usages(JNIEnv* env, const PoolSizes& sizes) {
  std::vector<jobject> usages;
  for (MemoryPool pool : existing_pools()) usages.push_back(make_pool_usage(env, pool, sizes[pool]));
  return usages;
}

jobjectArray memory_pools(JNIEnv* env, jobject manager) {
  std::vector<jobject> pools;
  const CollectorNames* wanted = manager ? &manager_at(manager_of(env, manager)) : nullptr;
  for (MemoryPool pool : existing_pools()) {
    if (!wanted || wanted->manages(pool))
      pools.push_back(pool_beans.get(env, pool, [&] { return make_pool(env, pool); }));
  }
  return make_object_array(env, "java/lang/management/MemoryPoolMXBean", pools);
}

jobjectArray memory_managers(JNIEnv* env, jobject pool) {
  std::vector<jobject> managers;
  std::optional<MemoryPool> wanted = pool ? std::optional(pool_of(env, pool)) : std::nullopt;
  for (size_t manager = 0; manager < manager_count(); manager++) {
    if (!wanted || manager_at(manager).manages(*wanted)) managers.push_back(manager_bean(env, manager));
  }
  return make_object_array(env, "java/lang/management/MemoryManagerMXBean", managers);
}

jobject memory_usage(JNIEnv* env, jboolean of_heap) {
  PoolSizes sizes = present_sizes(env);
  PoolSize sum;
  for (size_t pool = 0; pool < kPoolCount; pool++) {
    if (is_heap_pool(pool) == (of_heap != 0)) sum = sum + sizes[pool];
  }
  if (!of_heap) return make_usage(env, kUndefinedSize, sum, kUndefinedSize);
  return make_usage(env, static_cast<jlong>(inspect(*the_heap).sizes().initial), sum, pool_limit(kOldPool));
}

jobject pool_usage(JNIEnv* env, jobject pool) {
  MemoryPool index = pool_of(env, pool);
  return make_pool_usage(env, index, present_sizes(env)[index]);
}

jobject pool_peak_usage(JNIEnv* env, jobject pool) {
  MemoryPool index = pool_of(env, pool);
  return make_pool_usage(env, index, memory_statistics().peak(index, present_sizes(env)));
}

jobject pool_usage_after_collection(JNIEnv* env, jobject pool) {
  MemoryPool index = pool_of(env, pool);
  if (!is_heap_pool(index)) return nullptr;
  CollectionHistory latest;
  for (size_t collector = 0; collector < heap_names().collectors.size(); collector++) {
    CollectionHistory history = memory_statistics().history(collector);
    if (manager_at(collector).manages(index) && history.end > latest.end) latest = history;
  }
  return make_pool_usage(env, index, latest.after[index]);
}

void reset_pool_peak(JNIEnv* env, jobject pool) {
  memory_statistics().reset_peak(pool_of(env, pool), present_sizes(env));
}

jlong collection_count(JNIEnv* env, jobject collector) { return history_of(env, collector).count; }
jlong collection_millis(JNIEnv* env, jobject collector) {
  return history_of(env, collector).total_nanos / kNanosPerMilli;
}

jint describe_collection_attributes(JNIEnv*, jobject, CollectionAttribute* attributes, jint count) {
  if (count < kCollectionAttributeCount) return 0;
  attributes[0] = {"GcThreadCount", 'I', "Threads that may work in a pause"};
  return kCollectionAttributeCount;
}

void describe_last_collection(JNIEnv* env, jobject collector, LastCollection* last) {
  CollectionHistory history = history_of(env, collector);
  last->number = history.count;
  if (history.count == 0) return;
  last->start_millis = uptime_millis_at(history.start);
  last->end_millis = uptime_millis_at(history.end);
  fill_array(env, last->before, make_pool_usages(env, history.before));
  fill_array(env, last->after, make_pool_usages(env, history.after));
  last->attribute_count = kCollectionAttributeCount;
  if (last->attribute_capacity > 0) last->attributes[0].i = inspect(*the_heap).sizes().workers;
  // The library goes on to build a GcInfo unless the number is zero.
  if (env->ExceptionCheck()) last->number = 0;
}

}  // namespace weft::management
