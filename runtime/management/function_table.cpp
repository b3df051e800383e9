// JVM_GetManagement, and the functions that take the number of an attribute.
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>

#include "base/clock.h"
#include "base/log.h"
#include "runtime/jni/entry.h"
#include "runtime/management/counters.h"
#include "runtime/management/functions.h"
#include "runtime/support/exceptions.h"

namespace weft::management {

void throw_unsupported(JNIEnv* env, std::string_view feature) {
  in_vm(env, [&](Thread& self) -> Result<> {
    return throw_new(self, kUnsupportedOperationException, "Weft has no {}", feature);
  });
}

namespace {

constexpr jint kInterfaceVersion = 0x20040000;

enum class Figure : jint {
  kClassesLoaded = 1,
  kClassesUnloaded,
  kThreadsStarted,
  kLiveThreads,
  kPeakThreads,
  kDaemonThreads,
  kStartMillis,
  kCompilationMillis,
  kCollectionMillis,
  kCollectionCount,
  kUptimeMillis,
  kOptionCount = 104,
  kProcessId = 201,
  kCollectionAttributes = 401,
};

enum class Switch : jint { kVerboseGc = 21, kVerboseClass, kContention, kCpuTime, kAllocatedBytes };
enum class Statistic : jint { kPeakThreads = 801, kPoolPeak = 805 };

// Both are always measured; the library only stops asking. Relaxed: they stand alone.
constinit std::atomic<bool> reports_cpu_time = true, reports_allocated_bytes = true;

jint interface_version(JNIEnv*) { return kInterfaceVersion; }

jint optional_support(JNIEnv*, uint32_t* bits) {
  constexpr uint32_t kThresholds = 1 << 0, kCompilationTime = 1 << 1, kOwnCpuTime = 1 << 3, kOthersCpuTime = 1 << 4,
                     kMonitorUsage = 1 << 5, kSynchronizerUsage = 1 << 6, kAllocatedMemory = 1 << 7, kCommands = 1 << 8;
  *bits = kThresholds | kCompilationTime | kOwnCpuTime | kOthersCpuTime | kMonitorUsage | kSynchronizerUsage |
          kAllocatedMemory | kCommands;
  return 0;
}

jlong read_figure(JNIEnv* env, jobject bean, Figure figure) {
  switch (figure) {
    case Figure::kClassesLoaded: return vm_counters.classes_loaded.get();
    case Figure::kClassesUnloaded: return vm_counters.classes_unloaded.get();
    case Figure::kThreadsStarted: return vm_counters.threads_started.get();
    case Figure::kLiveThreads: return vm_counters.live_threads.get();
    case Figure::kPeakThreads: return vm_counters.peak_threads.get();
    case Figure::kDaemonThreads: return vm_counters.daemon_threads.get();
    case Figure::kStartMillis: return epoch_millis_at(log_start_nanos());
    case Figure::kCompilationMillis: return vm_counters.compilation_nanos.get() / kNanosPerMilli;
    case Figure::kCollectionMillis: return collection_millis(env, bean);
    case Figure::kCollectionCount: return collection_count(env, bean);
    case Figure::kUptimeMillis: return uptime_millis_at(monotonic_nanos());
    case Figure::kOptionCount: return option_count();
    case Figure::kProcessId: return getpid();
    case Figure::kCollectionAttributes: return kCollectionAttributeCount;
  }
  throw_unsupported(env, fmt::format("HotSpot-internal counter {}", static_cast<jint>(figure)));
  return -1;
}

jboolean read_switch(JNIEnv*, Switch which) {
  switch (which) {
    case Switch::kVerboseGc: return is_logged(LogTopic::kGc);
    case Switch::kVerboseClass: return is_logged(LogTopic::kClassLoad);
    case Switch::kCpuTime: return reports_cpu_time.load(std::memory_order_relaxed);
    case Switch::kAllocatedBytes: return reports_allocated_bytes.load(std::memory_order_relaxed);
    case Switch::kContention: break;
  }
  return false;
}

// Returns the old setting.
jboolean set_switch(JNIEnv* env, Switch which, jboolean on) {
  if (which == Switch::kCpuTime) return reports_cpu_time.exchange(on, std::memory_order_relaxed);
  if (which == Switch::kAllocatedBytes) return reports_allocated_bytes.exchange(on, std::memory_order_relaxed);
  jboolean was_on = read_switch(env, which);
  if (on != was_on)
    throw_unsupported(env, which == Switch::kContention ? "contention monitoring" : "setVerbose; use -Xlog");
  return was_on;
}

jboolean reset_statistic(JNIEnv* env, jvalue subject, Statistic statistic) {
  switch (statistic) {
    case Statistic::kPeakThreads:
      vm_counters.peak_threads.set(vm_counters.live_threads.get());
      // A thread may have started in between.
      vm_counters.peak_threads.raise_to(vm_counters.live_threads.get());
      return true;
    case Statistic::kPoolPeak: reset_pool_peak(env, subject.l); return true;
  }
  throw_unsupported(env, "contention monitoring");
  return false;
}

jobjectArray monitor_deadlocked_threads(JNIEnv* env) { return deadlocked_threads(env, true); }
jlong thread_total_cpu_nanos(JNIEnv* env, jlong id) { return thread_cpu_nanos(env, id, true); }

// The listeners would be told when the set of commands changes, which it never does.
void set_command_notifications(JNIEnv*, jboolean) {}

// Stands for a function of any signature: it ignores the other arguments, and its result is zero or null.
template <const std::string_view& kFeature>
jlong refuse(JNIEnv* env) {
  throw_unsupported(env, kFeature);
  return 0;
}

constexpr std::string_view kBulkFigures = "GetLongAttributes", kInternalTimes = "times of internal threads";

template <typename... Functions>
const void* const* table_of(Functions... functions) {
  static const void* const table[] = {reinterpret_cast<const void*>(functions)...};
  return table;
}

constexpr const void* kReservedEntry = nullptr;

}  // namespace

JVM_EXPORT const void* JVM_GetManagement(jint version) {
  if (version != kInterfaceVersion) return nullptr;
  return table_of(kReservedEntry, kReservedEntry, &interface_version, &optional_support, &fill_thread_infos,
                  &memory_pools, &memory_managers, &pool_usage, &pool_peak_usage, &total_allocated_bytes,
                  &thread_allocated_bytes, &threads_allocated_bytes, &memory_usage, &read_figure, &read_switch,
                  &set_switch, &refuse<kBulkFigures>, &monitor_deadlocked_threads, &thread_total_cpu_nanos,
                  &option_names, &describe_options, &refuse<kInternalTimes>, &reset_statistic, &set_pool_sensor,
                  &set_pool_threshold, &pool_usage_after_collection, &describe_collection_attributes,
                  &describe_last_collection, &thread_cpu_nanos, &threads_cpu_nanos, &write_heap_dump,
                  &deadlocked_threads, &write_option, kReservedEntry, &dump_threads, &set_collection_notifications,
                  &command_names, &describe_commands, &describe_parameters, &execute_command,
                  &set_command_notifications);
}

}  // namespace weft::management
