#include "gc/g1/g1_heap.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/clock.h"
#include "base/flags.h"
#include "gc/g1/invariants.h"
#include "gc/global_handles.h"
#include "gc/pause_log.h"
#include "gc/tlab.h"
#include "threads/handshake.h"

namespace weft::g1 {
namespace {

constexpr std::string_view kEvacuationCause = "G1 Evacuation Pause";

std::string_view name_of(CollectionCause cause) {
  switch (cause) {
    case CollectionCause::kAllocationFailure: return "G1 Compaction Pause";
    case CollectionCause::kExplicit: return "System.gc()";
    case CollectionCause::kMetaspace: return "Metadata GC Threshold";
    case CollectionCause::kCodeCache: return "CodeCache GC Threshold";
    case CollectionCause::kStress: return "Move Stress";
  }
  fatal("unknown cause");
}

std::string_view describe_failure(const EvacuationResult& result) {
  if (!result.ran_out_of_room) return result.met_pinned_object ? " (Evacuation Failure: Pinned)" : "";
  return result.met_pinned_object ? " (Evacuation Failure: Allocation / Pinned)" : " (Evacuation Failure: Allocation)";
}

}  // namespace

struct G1Heap::PauseTimer {
  PauseTimes read() const { return {start, monotonic_nanos(), read_clock(CLOCK_THREAD_CPUTIME_ID) - start_of_work}; }

  const int64_t start = monotonic_nanos(), start_of_work = read_clock(CLOCK_THREAD_CPUTIME_ID);
};

G1Heap::G1Heap(const HeapSizes& sizes, std::unique_ptr<Regions> regions)
    : sizes_(sizes),
      layout_(std::move(regions), sizes.workers),
      policy_(sizes, static_cast<uint32_t>(std::clamp<int64_t>(flags.MaxTenuringThreshold, 0, kMaxAge)),
              monotonic_nanos()),
      last_full_nanos_(monotonic_nanos()) {
  layout_.eden.restart(policy_.eden_budget());
  root_sources_.add(layout_.references);
  root_sources_.add(global_handle_roots());
  log_collector_name("G1");
}

std::byte* G1Heap::allocate_slow(Thread& self, size_t size) {
  if (size > sizes_.max) return nullptr;
  if (uint64_t round = MoveStress::is_on() ? stress_.next_round() : 0) run_stress_pauses(self, round);
  if (std::byte* memory = try_allocate(self.tlab, size)) return memory;
  SafeMutexLock lock(self, pause_mutex_);
  std::byte* memory = try_allocate(self.tlab, size);
  if (!memory)
    stop_the_world(self, [&](const Roots& roots) { memory = collect_until_allocated(roots, self.tlab, size); });
  return memory;
}

std::byte* G1Heap::try_allocate(Tlab& tlab, size_t size) {
  bool is_humongous = size > regions_.largest_ordinary_object();
  // The stress mode must see every allocation.
  bool stands_alone = MoveStress::is_on() || bypasses_tlab(tlab, size);
  if (is_humongous) {
    std::byte* memory = allocate_humongous(size);
    if (memory) tlab.retired_bytes += size;
    return memory;
  }
  std::span<std::byte> memory = layout_.eden.allocate(size, stands_alone ? size : size + next_tlab_size(tlab));
  if (memory.empty()) return nullptr;
  std::memset(memory.data(), 0, memory.size());
  if (stands_alone) {
    tlab.retired_bytes += size;
    return memory.data();
  }
  refill_tlab(tlab, memory);
  return allocate_in_tlab(tlab, size);
}

// It starts young, like any other object, and counts against eden.
std::byte* G1Heap::allocate_humongous(size_t size) {
  if (!layout_.eden.charge(regions_.regions_for(size))) return nullptr;
  Region* head = regions_.take_humongous(size);
  if (!head) return nullptr;
  head->youth = kMaxAge;
  for (const Region& region : std::span(head, regions_.regions_for(size))) layout_.cards.fill(region, kCleanCard);
  return head->bottom;
}

std::byte* G1Heap::collect_until_allocated(const Roots& roots, Tlab& tlab, size_t size) {
  if (!policy_.wants_full()) {
    std::string_view cause = size > regions_.largest_ordinary_object() ? "G1 Humongous Allocation" : kEvacuationCause;
    if (!run_young_pause(roots, cause).ran_out_of_room) {
      if (std::byte* memory = try_allocate(tlab, size)) return memory;
    }
  }
  for (Effort effort : {Effort::kUsual, Effort::kUtmost}) {
    run_full_pause(roots, CollectionCause::kAllocationFailure, effort);
    if (std::byte* memory = policy_.is_thrashing() ? nullptr : try_allocate(tlab, size)) return memory;
  }
  policy_.forgive_thrashing();
  layout_.eden.restart(policy_.eden_budget());
  return nullptr;
}

void G1Heap::retire_tlab(Thread& self) { close_tlab(self.tlab); }

void G1Heap::collect(Thread& self, CollectionCause cause) {
  SafeMutexLock lock(self, pause_mutex_);
  stop_the_world(self, [&](const Roots& roots) { run_full_pause(roots, cause, Effort::kUsual); });
}

EvacuationResult G1Heap::collect_young(Thread& self) {
  SafeMutexLock lock(self, pause_mutex_);
  EvacuationResult result;
  stop_the_world(self, [&](const Roots& roots) { result = run_young_pause(roots, kEvacuationCause); });
  return result;
}

// The young collection relies on the cards, and so shows up a missing barrier. Now and then a full one shows up a
// loader that nothing keeps live. The last collection moves everything to fresh regions.
void G1Heap::run_stress_pauses(Thread& self, uint64_t round) {
  constexpr uint64_t kRoundsPerFullCollection = 16;
  SafeMutexLock lock(self, pause_mutex_);
  stop_the_world(self, [&](const Roots& roots) {
    std::string_view cause = name_of(CollectionCause::kStress);
    run_young_pause(roots, cause);
    if (round % kRoundsPerFullCollection == 0) run_full_pause(roots, CollectionCause::kStress, Effort::kUsual);
    if (run_young_pause(roots, cause, true).ran_out_of_room)
      run_full_pause(roots, CollectionCause::kStress, Effort::kUsual);
  });
}

std::string G1Heap::find_fault(Thread& self) {
  SafeMutexLock lock(self, pause_mutex_);
  std::string fault;
  stop_the_world(self, [&](const Roots& roots) { fault = find_heap_fault(regions_, roots, Invariants(layout_)); });
  return fault;
}

void G1Heap::stop_the_world(Thread& self, FunctionRef<void(const Roots&)> operation) {
  at_safepoint(self, [&] {
    for_each_thread([](Thread& thread) { close_tlab_for_pause(thread.tlab); });
    operation(Roots(root_sources_));
  });
}

EvacuationResult G1Heap::run_young_pause(const Roots& roots, std::string_view cause, bool moves_old) {
  EvacuationResult result;
  run_pause(roots, [&](const PauseTimer& timer) {
    Occupancy before = occupancy();
    EvacuationPlan plan = policy_.plan_evacuation();
    plan.moves_old = moves_old;
    result = evacuate(layout_, roots, plan);
    policy_.record_young(timer.read(), before, occupancy(), result);
    return fmt::format("Pause Young ({}) ({}){}", moves_old ? "Mixed" : "Normal", cause, describe_failure(result));
  });
  return result;
}

void G1Heap::run_full_pause(const Roots& roots, CollectionCause cause, Effort effort) {
  run_pause(roots, [&](const PauseTimer& timer) {
    compact(layout_, roots, effort);
    policy_.record_full(timer.read(), occupancy(), cause == CollectionCause::kAllocationFailure);
    last_full_nanos_.store(monotonic_nanos(), std::memory_order_relaxed);
    // A program that has just run out will want the memory again.
    if (cause == CollectionCause::kExplicit) regions_.uncommit_down_to(policy_.wanted_capacity(occupancy()));
    return fmt::format("Pause Full ({})", name_of(cause));
  });
}

void G1Heap::run_pause(const Roots& roots, FunctionRef<std::string(const PauseTimer&)> collect) {
  if (flags.VerifyBeforeGC) verify(roots, "before");
  PauseTimer timer;
  size_t used_before = used_bytes();
  std::string title = collect(timer);
  layout_.eden.restart(policy_.eden_budget());
  layout_.references.advance_soft_clock(sizes_.max - used_bytes());
  log_pause({pause_count_, title, used_before, used_bytes(), committed_bytes(), monotonic_nanos() - timer.start});
  if (flags.VerifyAfterGC) verify(roots, "after");
  ++pause_count_;
}

void G1Heap::verify(const Roots& roots, std::string_view when) {
  std::string fault = find_heap_fault(regions_, roots, Invariants(layout_));
  if (!fault.empty()) fatal(fmt::format("the heap is damaged {} GC({}): {}", when, pause_count_, fault));
}

// Relaxed: the count is read in a pause, which a Running thread cannot overlap.
void G1Heap::pin(Ref object) { regions_.containing(object).pins.atomic().fetch_add(1, std::memory_order_relaxed); }
void G1Heap::unpin(Ref object) { regions_.containing(object).pins.atomic().fetch_sub(1, std::memory_order_relaxed); }

Occupancy G1Heap::occupancy() const {
  return {regions_.count(RegionKind::kEden), regions_.count(RegionKind::kSurvivor),
          regions_.count(RegionKind::kOld) + regions_.count(RegionKind::kHumongous)};
}

size_t G1Heap::committed_bytes() const { return std::max(sizes_.initial, regions_.committed_count() * sizes_.region); }

size_t G1Heap::used_bytes() const {
  size_t in_regions = (regions_.capacity() - regions_.count(RegionKind::kFree)) * sizes_.region;
  return in_regions - std::min(in_regions, layout_.eden.unused_bytes());
}

}  // namespace weft::g1
