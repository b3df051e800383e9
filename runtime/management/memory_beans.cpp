// Memory pools and their managers, under the names that tools know from HotSpot's G1.
#include <algorithm>
#include <atomic>
#include <optional>

#include "base/clock.h"
#include "base/flags.h"
#include "gc/memory_statistics.h"
#include "runtime/jni/entry.h"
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

constexpr const char* kPoolNames[kPoolCount] = {"G1 Eden Space", "G1 Survivor Space", "G1 Old Gen", "Metaspace",
                                                "CodeCache"};

struct Manager {
  bool manages(size_t pool) const { return first_pool <= pool && pool <= last_pool; }

  const char* name;
  MemoryPool first_pool, last_pool;
};

// The collectors come first, in the order of PauseKind.
constexpr Manager kManagers[] = {{"G1 Young Generation", kEdenPool, kOldPool},
                                 {"G1 Concurrent GC", kOldPool, kOldPool},
                                 {"G1 Old Generation", kEdenPool, kOldPool},
                                 {"Metaspace Manager", kMetaspacePool, kMetaspacePool},
                                 {"CodeCacheManager", kCodePool, kCodePool}};

constexpr jlong kUndefined = -1;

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
constinit Beans<std::size(kManagers)> manager_beans;

bool is_heap_pool(size_t pool) { return pool <= kOldPool; }
MemoryPool pool_of(JNIEnv* env, jobject bean) { return static_cast<MemoryPool>(pool_beans.index_of(env, bean)); }
MemoryStatistics& memory_statistics() { return inspect(*the_heap).statistics(); }

CollectionHistory history_of(JNIEnv* env, jobject collector) {
  return memory_statistics().history(static_cast<PauseKind>(manager_beans.index_of(env, collector)));
}

// In the VM, so that no pause overlaps.
PoolSizes present_sizes(JNIEnv* env) {
  return in_vm(env, [](Thread&) { return measure_pools(inspect(*the_heap).usage()); });
}

jobject make_pool(JNIEnv* env, size_t pool) {
  // Thresholds that are undefined tell the library that there are none.
  return make_object(env, "sun/management/MemoryPoolImpl", "(Ljava/lang/String;ZJJ)V",
                     make_string(env, kPoolNames[pool]), is_heap_pool(pool), kUndefined, kUndefined);
}

jobject make_manager(JNIEnv* env, size_t manager) {
  const auto make = [&](const char* class_name) {
    return make_object(env, class_name, "(Ljava/lang/String;)V", make_string(env, kManagers[manager].name));
  };
  if (manager >= kPauseKindCount) return make("sun/management/MemoryManagerImpl");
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
                     max == kUndefined ? max : std::max(max, committed));
}

jlong limit_of(size_t pool) {
  if (pool == kOldPool) return static_cast<jlong>(the_heap->max_bytes());
  if (pool == kCodePool) return static_cast<jlong>(flags.ReservedCodeCacheSize);
  return pool == kMetaspacePool && flags.MaxMetaspaceSize ? static_cast<jlong>(flags.MaxMetaspaceSize) : kUndefined;
}

jobject make_pool_usage(JNIEnv* env, size_t pool, PoolSize size) {
  return make_usage(env, kUndefined, size, limit_of(pool));
}

void fill_usages(JNIEnv* env, jobjectArray array, const PoolSizes& sizes) {
  std::array<jobject, kPoolCount> usages{};
  for (size_t pool = 0; pool < kPoolCount; pool++) usages[pool] = make_pool_usage(env, pool, sizes[pool]);
  fill_array(env, array, usages);
}

}  // namespace

jobjectArray memory_pools(JNIEnv* env, jobject manager) {
  std::vector<jobject> pools;
  const Manager* wanted = manager ? &kManagers[manager_beans.index_of(env, manager)] : nullptr;
  for (size_t pool = 0; pool < kPoolCount; pool++) {
    if (!wanted || wanted->manages(pool))
      pools.push_back(pool_beans.get(env, pool, [&] { return make_pool(env, pool); }));
  }
  return make_object_array(env, "java/lang/management/MemoryPoolMXBean", pools);
}

jobjectArray memory_managers(JNIEnv* env, jobject pool) {
  std::vector<jobject> managers;
  std::optional<MemoryPool> wanted = pool ? std::optional(pool_of(env, pool)) : std::nullopt;
  for (size_t manager = 0; manager < std::size(kManagers); manager++) {
    if (!wanted || kManagers[manager].manages(*wanted))
      managers.push_back(manager_beans.get(env, manager, [&] { return make_manager(env, manager); }));
  }
  return make_object_array(env, "java/lang/management/MemoryManagerMXBean", managers);
}

jobject memory_usage(JNIEnv* env, jboolean of_heap) {
  PoolSizes sizes = present_sizes(env);
  PoolSize sum;
  for (size_t pool = 0; pool < kPoolCount; pool++) {
    if (is_heap_pool(pool) == (of_heap != 0))
      sum = {sum.used + sizes[pool].used, sum.committed + sizes[pool].committed};
  }
  if (!of_heap) return make_usage(env, kUndefined, sum, kUndefined);
  return make_usage(env, static_cast<jlong>(inspect(*the_heap).sizes().initial), sum, limit_of(kOldPool));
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
  for (PauseKind kind : {kYoungPause, kCyclePause, kFullPause}) {
    CollectionHistory history = memory_statistics().history(kind);
    if (kManagers[kind].manages(index) && history.end > latest.end) latest = history;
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
  last->start_millis = (history.start - log_start_nanos()) / kNanosPerMilli;
  last->end_millis = (history.end - log_start_nanos()) / kNanosPerMilli;
  fill_usages(env, last->before, history.before);
  fill_usages(env, last->after, history.after);
  last->attribute_count = kCollectionAttributeCount;
  if (last->attribute_capacity > 0) last->attributes[0].i = inspect(*the_heap).sizes().workers;
  // The library goes on to build a GcInfo unless the number is zero.
  if (env->ExceptionCheck()) last->number = 0;
}

}  // namespace weft::management
