#include "gc/pause_log.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "base/check.h"
#include "base/clock.h"
#include "base/flags.h"
#include "base/machine.h"
#include "base/units.h"
#include "threads/hold_ups.h"

namespace weft {
namespace {

struct CollectorWords {
  std::string_view name, young, old, allocation_safepoint, full_safepoint;
};
constexpr CollectorWords kG1Words{"G1", "", "", "G1CollectForAllocation", "G1CollectFull"};
constexpr CollectorWords kParallelWords{"Parallel", "PSYoungGen", "ParOldGen", "ParallelCollectForAllocation",
                                        "ParallelGCCollect"};
constexpr CollectorWords kSerialWords{"Serial", "DefNew", "Tenured", "SerialCollectForAllocation", "SerialGCCollect"};

constexpr CollectorWords kZWords{.name = "The Z Garbage Collector"};

const CollectorWords& collector_words() {
  if (flags.UseZGC) return kZWords;
  return flags.UseSerialGC ? kSerialWords : flags.UseParallelGC ? kParallelWords : kG1Words;
}
bool is_logged_as_g1() { return &collector_words() == &kG1Words; }

constinit const LoggedHeap* heap_to_summarize = nullptr;
constinit std::span<const std::byte> memory_to_summarize;
constinit size_t largest_heap = 0;

std::string in_exact_unit(size_t bytes) {
  if (bytes % kGiB == 0) return fmt::format("{}G", bytes / kGiB);
  return bytes % kMiB == 0 ? fmt::format("{}M", bytes / kMiB) : fmt::format("{}K", bytes / kKiB);
}

CpuTimes read_cpu_times() {
  const auto in_seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {in_seconds(usage.ru_utime), in_seconds(usage.ru_stime)};
}

std::string describe_title(const PauseTitle& title) {
  std::string text(title.name);
  if (!title.kind.empty() && is_logged_as_g1()) text += fmt::format(" ({})", title.kind);
  // Every cause that has G1 in its name is a lack of room, when there is no concurrent work.
  const bool is_foreign_cause = !is_logged_as_g1() && title.cause.starts_with("G1 ");
  if (!title.cause.empty()) text += fmt::format(" ({})", is_foreign_cause ? "Allocation Failure" : title.cause);
  return text;
}

void log_young_phases(const PauseRecord& pause, int64_t nanos) {
  const auto phase = [&](std::string_view name, int64_t phase_nanos) {
    record_phase(name, phase_nanos);
    log_formatted(LogTopic::kGcPhases, "GC({})   {}: {:.2f}ms", pause.number, name, in_millis(phase_nanos));
  };
  phase("Pre Evacuate Collection Set", pause.prepare_nanos);
  phase("Evacuate Collection Set", pause.evacuate_nanos);
  phase("Other", nanos - pause.prepare_nanos - pause.evacuate_nanos);
}

void log_region_changes(const PauseRecord& pause, const HeapUsage& after) {
  const RegionCounts &from = pause.before.regions, &to = after.regions;
  constexpr LogTopic kTopic = LogTopic::kGcHeap;
  log_formatted(kTopic, "GC({}) Eden regions: {}->{}({})", pause.number, from.eden, to.eden, after.eden_granted);
  log_formatted(kTopic, "GC({0}) Survivor regions: {1}->{2}({2})", pause.number, from.survivor, to.survivor);
  log_formatted(kTopic, "GC({}) Old regions: {}->{}", pause.number, from.old, to.old);
  log_formatted(kTopic, "GC({}) Humongous regions: {}->{}", pause.number, from.humongous, to.humongous);
}

void log_generation_changes(const PauseRecord& pause, const HeapUsage& after) {
  const GenerationSizes from(pause.before), to(after);
  const auto change = [&](GenerationSizes::Space GenerationSizes::* space) {
    return fmt::format("{}->{}", (from.*space).describe(), (to.*space).describe());
  };
  log_formatted(LogTopic::kGcHeap, "GC({}) {}: {} Eden: {} From: {}", pause.number, collector_words().young,
                change(&GenerationSizes::young), change(&GenerationSizes::eden), change(&GenerationSizes::survivor));
  log_formatted(LogTopic::kGcHeap, "GC({}) {}: {}", pause.number, collector_words().old, change(&GenerationSizes::old));
}

void log_initial_settings(const HeapSizes& sizes) {
  constexpr LogTopic kTopic = LogTopic::kGcInit;
  log_formatted(kTopic, "Version: {} ({})", WEFT_VERSION, kDebugBuild ? "fastdebug" : "release");
  log_formatted(kTopic, "CPUs: {} total, {} available", sysconf(_SC_NPROCESSORS_CONF), available_processors());
  log_formatted(kTopic, "Memory: {}M", available_memory() / kMiB);
  if (flags.UseZGC) {
    log_formatted(kTopic, "GC Workers Max: {} (dynamic)", sizes.concurrent_workers);
    log_formatted(kTopic, "Initial Capacity: {}M", sizes.initial / kMiB);
    log_formatted(kTopic, "Max Capacity: {}M", sizes.max / kMiB);
    log_formatted(kTopic, "Soft Max Capacity: {}M", sizes.soft_max / kMiB);
    return log_formatted(kTopic, "Uncommit: {}", flags.ZUncommit ? "Enabled" : "Disabled");
  }
  if (is_logged_as_g1()) log_formatted(kTopic, "Heap Region Size: {}", in_exact_unit(sizes.region));
  log_formatted(kTopic, "Heap Initial Capacity: {}", in_exact_unit(sizes.initial));
  log_formatted(kTopic, "Heap Max Capacity: {}", in_exact_unit(sizes.max));
  if (!flags.UseSerialGC) log_formatted(kTopic, "Parallel Workers: {}", sizes.workers);
  if (!is_logged_as_g1()) return;
  log_formatted(kTopic, "Concurrent Workers: {}", sizes.concurrent_workers);
  log_formatted(kTopic, "Periodic GC: {}", flags.G1PeriodicGCInterval != 0 ? "Enabled" : "Disabled");
  if (flags.G1PeriodicGCInterval != 0) log_formatted(kTopic, "Periodic GC Interval: {}ms", flags.G1PeriodicGCInterval);
}

}  // namespace

std::string GenerationSizes::Space::describe() const { return fmt::format("{}K({}K)", used, capacity); }

GenerationSizes::GenerationSizes(const HeapUsage& usage) {
  const auto less = [](size_t from, size_t amount) { return from - std::min(from, amount); };
  const size_t region = usage.region_size / kKiB, committed = usage.committed / kKiB;
  survivor.used = survivor.capacity = usage.regions.survivor * region;
  old.used = (usage.regions.old + usage.regions.humongous) * region;
  eden.used = less(usage.used / kKiB, survivor.used + old.used);
  eden.capacity = std::max(eden.used, std::min(usage.eden_granted * region, less(committed, survivor.used + old.used)));
  young = {eden.used + survivor.used, eden.capacity + survivor.capacity};
  old.capacity = std::max(old.used, less(committed, young.capacity));
}

void log_heap_start(const LoggedHeap& heap, std::span<const std::byte> memory, const HeapSizes& sizes) {
  if (flags.UseZGC) log_formatted(LogTopic::kGcInit, "Initializing {}", kZWords.name);
  log_formatted(LogTopic::kGc, "Using {}", collector_words().name);
  if (is_logged(LogTopic::kGcInit)) log_initial_settings(sizes);
  if (!is_logged(LogTopic::kGcExit)) return;
  heap_to_summarize = &heap;
  memory_to_summarize = memory;
  largest_heap = sizes.max;
}

void log_heap_at_exit() {
  if (!heap_to_summarize) return;
  constexpr LogTopic kTopic = LogTopic::kGcExit;
  const HeapUsage usage = heap_to_summarize->usage();
  const GenerationSizes sizes(usage);
  const auto bottom = reinterpret_cast<uintptr_t>(memory_to_summarize.data());
  const uintptr_t end = bottom + memory_to_summarize.size();
  log_info(kTopic, "Heap");
  if (flags.UseZGC) {
    return log_formatted(kTopic, " ZHeap           used {}M, capacity {}M, max capacity {}M", usage.used / kMiB,
                         usage.committed / kMiB, largest_heap / kMiB);
  }
  if (is_logged_as_g1()) {
    const size_t region = usage.region_size / kKiB, young = usage.regions.eden + usage.regions.survivor;
    log_formatted(kTopic, " garbage-first heap   total reserved {}K, committed {}K, used {}K [{:#018x}, {:#018x})",
                  memory_to_summarize.size() / kKiB, usage.committed / kKiB, usage.used / kKiB, bottom, end);
    log_formatted(kTopic, "  region size {}K, {} young ({}K), {} survivors ({}K)", region, young, young * region,
                  usage.regions.survivor, sizes.survivor.used);
    return;
  }
  // Either generation may have regions anywhere in the range.
  const auto generation = [&](std::string_view name, GenerationSizes::Space space) {
    log_formatted(kTopic, " {0:<15} total {1}K, used {2}K [{3:#018x}, {4:#018x}, {4:#018x})", name, space.capacity,
                  space.used, bottom, end);
  };
  generation(collector_words().young, sizes.young);
  generation(collector_words().old, sizes.old);
}

std::string_view safepoint_name(PausePurpose purpose) {
  switch (purpose) {
    case PausePurpose::kAllocation: return collector_words().allocation_safepoint;
    case PausePurpose::kFull: return collector_words().full_safepoint;
    case PausePurpose::kStartCycle: return "G1TryInitiateConcMark";
    case PausePurpose::kRemark: return "G1PauseRemark";
    case PausePurpose::kCleanup: return "G1PauseCleanup";
    case PausePurpose::kStress: return "MoveStress";
    case PausePurpose::kVerify: return "Verify";
  }
  fatal("unknown purpose");
}

PauseRecord begin_pause_record(uint64_t number, const HeapUsage& before) {
  return {.number = number,
          .start = monotonic_nanos(),
          .before = before,
          .cpu_before = is_logged(LogTopic::kGcCpu) ? read_cpu_times() : CpuTimes()};
}

void announce_pause(PauseRecord& pause, PauseTitle title) {
  pause.title = title;
  if (hold_up_recorder) record_collection(describe_title(title));
  if (is_logged(LogTopic::kGcStart))
    log_formatted(LogTopic::kGcStart, "GC({}) {}", pause.number, describe_title(title));
}

void log_pause(const PauseRecord& pause, const HeapUsage& after) {
  if (logged_topics == 0 && !hold_up_recorder) return;
  const int64_t nanos = monotonic_nanos() - pause.start;
  if (!pause.title.kind.empty() && is_logged_as_g1()) log_young_phases(pause, nanos);
  // The pauses of a concurrent cycle have no cause, and move nothing.
  if (!pause.title.cause.empty() && is_logged(LogTopic::kGcHeap))
    (is_logged_as_g1() ? log_region_changes : log_generation_changes)(pause, after);
  log_formatted(LogTopic::kGc, "GC({}) {}{} {}M->{}M({}M) {:.3f}ms", pause.number, describe_title(pause.title),
                is_logged_as_g1() ? pause.failure : "", pause.before.used / kMiB, after.used / kMiB,
                after.committed / kMiB, in_millis(nanos));
  if (!is_logged(LogTopic::kGcCpu)) return;
  const CpuTimes cpu = read_cpu_times();
  log_formatted(LogTopic::kGcCpu, "GC({}) User={:.2f}s Sys={:.2f}s Real={:.2f}s", pause.number,
                cpu.user_seconds - pause.cpu_before.user_seconds, cpu.system_seconds - pause.cpu_before.system_seconds,
                static_cast<double>(nanos) / kNanosPerSecond);
}

void log_allocation_stall(Thread& self, int64_t nanos) {
  if (!is_logged(LogTopic::kGc)) return;
  const std::string name = java_name_of_thread ? java_name_of_thread(self) : "";
  log_formatted(LogTopic::kGc, "Allocation Stall ({}) {:.3f}ms", name.empty() ? std::to_string(self.native_id) : name,
                in_millis(nanos));
}

ConcurrentPhaseLog::ConcurrentPhaseLog(uint64_t number, std::string_view name, LogTopic topic)
    : number_(number), name_(name), topic_(topic), start_(monotonic_nanos()) {
  log_formatted(topic_, "GC({}) {}", number_, name_);
}

ConcurrentPhaseLog::~ConcurrentPhaseLog() {
  log_formatted(topic_, "GC({}) {} {:.3f}ms", number_, name_, in_millis(monotonic_nanos() - start_));
}

void log_abandoned_cycle(uint64_t number) {
  log_formatted(LogTopic::kGcMarking, "GC({}) Concurrent Mark Abort", number);
}

}  // namespace weft
