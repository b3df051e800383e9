#include "runtime/tools/perf_counters.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>
#include <vector>

#include "base/flags.h"
#include "base/log.h"
#include "base/mutex.h"
#include "gc/access.h"
#include "gc/memory_statistics.h"
#include "runtime/management/counters.h"
#include "runtime/management/pools.h"
#include "runtime/threading/java_thread.h"
#include "runtime/tools/tool_files.h"
#include "runtime/tools/vm_description.h"

namespace weft {
namespace {

struct LibraryCounter {
  PerfUnits units;
  PerfVariability variability;
  bool is_text;
  size_t size;
  std::vector<int64_t> memory;
};

struct LibraryCounters {
  static LibraryCounters& instance() {
    static auto* const counters = new LibraryCounters;  // Threads update them while the process exits.
    return *counters;
  }

  Mutex mutex;
  std::map<std::string, LibraryCounter> by_name GUARDED_BY(mutex);
};

void sample_library(PerfFile& file) {
  LibraryCounters& counters = LibraryCounters::instance();
  MutexLock lock(counters.mutex);
  for (const auto& [name, counter] : counters.by_name) {
    // Relaxed, as are the library's stores.
    std::vector<int64_t> words;
    words.reserve(counter.memory.size());
    for (const int64_t& word : counter.memory) words.push_back(load<AccessMode::kPlain>(&word));
    if (counter.is_text)
      file.set_text(name, {reinterpret_cast<const char*>(words.data()), counter.size}, counter.size,
                    counter.variability);
    else
      file.set(name, words[0], counter.units, counter.variability);
  }
}

void describe_launch(PerfFile& file, std::string_view library_version) {
  using enum PerfUnits;
  using enum PerfVariability;
  constexpr size_t kLongestText = 8 * kKiB;
  const auto constant = [&](std::string_view name, std::string_view text) {
    file.set_text(name, text, std::min(text.size(), kLongestText), kConstant);
  };
  constant("sun.rt.javaCommand", launch_property("sun.java.command"));
  constant("java.rt.vmArgs", joined_vm_options());
  constant("java.rt.vmFlags", "");
  constant("sun.rt.jvmCapabilities", fmt::format("{:0<64}", flags.DisableAttachMechanism ? 0 : 1));
  constant("java.property.java.version", library_version);
  for (const char* key : {"java.home", "java.class.path", "java.vm.name", "java.vm.vendor", "java.vm.version",
                          "java.vm.info", "java.vm.specification.version"})
    constant(fmt::format("java.property.{}", key), launch_property(key));
  file.set("sun.os.hrt.frequency", kNanosPerSecond, kHertz, kConstant);
  file.set("sun.rt.createVmBeginTime", epoch_millis_at(log_start_nanos()), kNone, kConstant);
  // jstat adds these to the others. Weft shares no classes between processes.
  for (const char* name : {"java.cls.sharedLoadedClasses", "java.cls.sharedUnloadedClasses",
                           "sun.cls.sharedLoadedBytes", "sun.cls.sharedUnloadedBytes"})
    file.set(name, 0, kNone, kConstant);
}

void sample_runtime(PerfFile& file) {
  using enum PerfUnits;
  using enum PerfVariability;
  file.set("java.cls.loadedClasses", vm_counters.classes_loaded.get(), kEvents, kMonotonic);
  file.set("java.cls.unloadedClasses", vm_counters.classes_unloaded.get(), kEvents, kMonotonic);
  file.set("sun.cls.loadedBytes", vm_counters.class_bytes_loaded.get(), kBytes, kMonotonic);
  file.set("sun.cls.unloadedBytes", vm_counters.class_bytes_unloaded.get(), kBytes, kMonotonic);
  file.set("sun.cls.time", vm_counters.class_loading_nanos.get(), kTicks, kMonotonic);
  file.set("java.threads.started", vm_counters.threads_started.get(), kEvents, kMonotonic);
  file.set("java.threads.live", vm_counters.live_threads.get(), kNone);
  file.set("java.threads.livePeak", vm_counters.peak_threads.get(), kNone);
  file.set("java.threads.daemon", vm_counters.daemon_threads.get(), kNone);
}

void sample_compiler(PerfFile& file) {
  using enum PerfUnits;
  using enum PerfVariability;
  constexpr size_t kLongestMethod = 160;
  file.set("java.ci.totalTime", vm_counters.compilation_nanos.get(), kTicks, kMonotonic);
  file.set("sun.ci.totalCompiles", vm_counters.compilations.get(), kEvents, kMonotonic);
  file.set("sun.ci.totalBailouts", vm_counters.failed_compilations.get(), kEvents, kMonotonic);
  file.set("sun.ci.totalInvalidates", vm_counters.outdated_compilations.get(), kEvents, kMonotonic);
  const CompilationNote installed = latest_compilation(CompilationOutcome::kInstalled);
  file.set_text("sun.ci.lastMethod", installed.method, kLongestMethod, kVariable);
  file.set("sun.ci.lastType", installed.kind, kNone);
  file.set("sun.ci.lastSize", static_cast<int64_t>(installed.bytecodes), kBytes);
  const CompilationNote failed = latest_compilation(CompilationOutcome::kFailed);
  file.set_text("sun.ci.lastFailedMethod", failed.method, kLongestMethod, kVariable);
  file.set("sun.ci.lastFailedType", failed.kind, kNone);
}

void sample_pools(PerfFile& file, const PoolSizes& sizes) {
  using enum PerfUnits;
  using enum PerfVariability;
  const auto area = [&](const std::string& prefix, PoolSize size, int64_t limit) {
    file.set(prefix + ".used", static_cast<int64_t>(size.used), kBytes);
    file.set(prefix + ".capacity", static_cast<int64_t>(size.committed), kBytes);
    file.set(prefix + ".minCapacity", 0, kBytes, kConstant);
    if (limit >= 0) file.set(prefix + ".maxCapacity", limit, kBytes, kConstant);
  };
  // Either generation may grow to nearly the whole heap.
  const int64_t heap = pool_limit(kOldPool);
  const bool has_survivors = heap_names().pools[kSurvivorPool] != nullptr;
  file.set("sun.gc.policy.generations", 2, kNone, kConstant);
  file.set("sun.gc.generation.0.spaces", has_survivors ? 3 : 1, kNone, kConstant);
  area("sun.gc.generation.0", sizes[kEdenPool] + sizes[kSurvivorPool], heap);
  area("sun.gc.generation.0.space.0", sizes[kEdenPool], heap);
  if (has_survivors) {
    // Regions make two survivor spaces needless. As with HotSpot's G1, the first stays empty.
    area("sun.gc.generation.0.space.1", {}, 0);
    area("sun.gc.generation.0.space.2", sizes[kSurvivorPool], heap);
    file.set("sun.gc.policy.maxTenuringThreshold", flags.MaxTenuringThreshold, kNone, kConstant);
  }
  file.set("sun.gc.generation.1.spaces", 1, kNone, kConstant);
  area("sun.gc.generation.1", sizes[kOldPool], heap);
  area("sun.gc.generation.1.space.0", sizes[kOldPool], heap);
  area("sun.gc.metaspace", sizes[kMetaspacePool], pool_limit(kMetaspacePool));
}

void sample_collectors(PerfFile& file) {
  using enum PerfUnits;
  using enum PerfVariability;
  constexpr size_t kLongestCause = 80;
  CollectionHistory latest{.cause = kNoCause};
  for (size_t index = 0; index < heap_names().collectors.size(); index++) {
    const CollectorNames& collector = heap_names().collectors[index];
    const CollectionHistory history = memory_statistics().history(index);
    if (!history.cause.empty() && history.end > latest.end) latest = history;
    if (collector.jstat_column < 0) continue;
    const std::string prefix = fmt::format("sun.gc.collector.{}", collector.jstat_column);
    file.set_text(prefix + ".name", collector.name, kLongestCause, kConstant);
    file.set(prefix + ".invocations", history.count, kEvents, kMonotonic);
    file.set(prefix + ".time", history.total_nanos, kTicks, kMonotonic);
  }
  file.set_text("sun.gc.lastCause", latest.cause, kLongestCause, kVariable);
  // No sample is taken during a pause.
  file.set_text("sun.gc.cause", kNoCause, kLongestCause, kVariable);
}

class PerfPublisher {
 public:
  // Returns whether this call has created the file.
  bool publish(Thread& self) {
    const PoolSizes sizes = present_pool_sizes();
    const std::string version = library_version();
    SafeRegion safe(self);
    MutexLock lock(mutex_);
    if (state_ == State::kFailed) return false;
    if (state_ == State::kNew) describe_launch(file_, version);
    sample_runtime(file_);
    sample_compiler(file_);
    sample_pools(file_, sizes);
    sample_collectors(file_);
    sample_library(file_);
    if (state_ == State::kPublished) {
      file_.write_changes();
      return false;
    }
    remove_files_of_dead_vms(false);
    const bool is_created =
        create_tool_file(ToolFile::kCounters, [file = &file_](const char* path) { return file->create(path); });
    state_ = is_created ? State::kPublished : State::kFailed;
    return is_created;
  }

 private:
  enum class State { kNew, kPublished, kFailed };

  // Taken only in a safe region.
  Mutex mutex_;
  State state_ GUARDED_BY(mutex_) = State::kNew;
  PerfFile file_ GUARDED_BY(mutex_);
};

void keep_publishing(Thread& self) {
  while (true) {
    {
      SafeRegion safe(self);
      std::this_thread::sleep_for(std::chrono::nanoseconds(kPerfSamplingNanos));
    }
    publish_perf_counters(self);
  }
}

}  // namespace

void publish_perf_counters(Thread& self) {
  if (!flags.UsePerfData || flags.PerfDisableSharedMem) {
    SafeRegion safe(self);
    return remove_files_of_dead_vms(false);
  }
  static auto* const publisher = new PerfPublisher;
  if (publisher->publish(self) && !start_vm_thread("Perf Sampler", false, keep_publishing))
    log_warning("The counters for jstat will not change, as no thread could be started for them");
}

void* create_library_counter(std::string name, PerfUnits units, PerfVariability variability, bool is_text,
                             std::span<const char> initial_value) {
  LibraryCounter counter{units, variability, is_text, initial_value.size(),
                         std::vector<int64_t>(initial_value.size() / sizeof(int64_t) + 1)};
  std::copy(initial_value.begin(), initial_value.end(), reinterpret_cast<char*>(counter.memory.data()));
  LibraryCounters& counters = LibraryCounters::instance();
  MutexLock lock(counters.mutex);
  auto [place, is_new] = counters.by_name.try_emplace(std::move(name), std::move(counter));
  return is_new ? place->second.memory.data() : nullptr;
}

}  // namespace weft
