#include "gc/g1/g1_heap.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/clock.h"
#include "base/flags.h"
#include "base/machine.h"
#include "base/process_barrier.h"
#include "base/workers.h"
#include "gc/g1/invariants.h"
#include "gc/heap_image.h"
#include "gc/heap_record.h"
#include "gc/snapshot_barrier.h"
#include "gc/tlab.h"
#include "threads/handshake.h"
#include "threads/hold_ups.h"

namespace weft::g1 {
namespace {

constexpr std::string_view kEvacuationCause = "G1 Evacuation Pause";

PauseTimes times_so_far(const PauseRecord& pause) {
  return {pause.start, monotonic_nanos(), read_clock(CLOCK_THREAD_CPUTIME_ID) - pause.start_of_work};
}

std::string_view describe_failure(const EvacuationResult& result) {
  if (!result.ran_out_of_room) return result.met_pinned_object ? " (Evacuation Failure: Pinned)" : "";
  return result.met_pinned_object ? " (Evacuation Failure: Allocation / Pinned)" : " (Evacuation Failure: Allocation)";
}

}  // namespace

G1Heap::G1Heap(const HeapSizes& sizes, std::unique_ptr<Regions> regions)
    : RegionHeap(sizes, std::move(regions), sizes.workers),
      policy_(sizes, static_cast<uint32_t>(std::clamp<int64_t>(flags.MaxTenuringThreshold, 0, kMaxAge)),
              monotonic_nanos()) {
  open_eden();
  wake_workers_at_budget_ = eden_granted_ / 4;
  log_heap_start(*this, regions_.memory(), sizes);
}

bool G1Heap::admit_image(const HeapImage& image) {
  static_assert(kCardSize % kHeapImageLine == 0 && kHeapImageAlignment % kCardSize == 0);
  if (!allocate_image(regions_, layout_.old, image.size)) return false;
  std::byte* start = regions_.memory().data();
  for (HeapImage::Block block : image.blocks_on_lines)
    layout_.cards.record_block(start + block.start, start + block.end);
  layout_.classify_regions();
  return true;
}

std::byte* G1Heap::allocate_slow(Thread& self, size_t size) {
  std::byte* memory = find_memory(self, size);
  // Only now, so that no pause has to.
  if (memory && size > regions_.largest_ordinary_object()) regions_.zero_humongous(regions_.containing(memory), size);
  return memory;
}

std::byte* G1Heap::find_memory(Thread& self, size_t size) {
  if (size > sizes_.max) return nullptr;
  if (uint64_t round = MoveStress::is_on() ? stress_.next_round() : 0) run_stress_pauses(self, round);
  if (std::byte* memory = try_allocate(self.tlab, size)) return memory;
  // The first cycle waited for may have its snapshot from long before the heap filled.
  constexpr int kMostWaits = 2;
  for (int waits = 0;; ++waits) {
    bool may_wait = waits < kMostWaits;
    {
      SafeMutexLock lock(self, pause_mutex_);
      std::byte* memory = try_allocate(self.tlab, size);
      if (!memory && !(may_wait && is_marking() && is_short_of_room_.load(std::memory_order_relaxed))) {
        stop_the_world(self, PausePurpose::kAllocation,
                       [&](const Roots& roots) { memory = collect_until_allocated(roots, self.tlab, size, may_wait); });
      }
      if (memory || !may_wait) return memory;
    }
    HoldUp stall(self, HoldUpKind::kAllocationStall, "Allocation Stall");
    int64_t start = monotonic_nanos();
    await_marking(self);
    log_allocation_stall(self, monotonic_nanos() - start);
  }
}

void G1Heap::await_marking(Thread& self) {
  SafeRegion safe(self);
  // One ending is enough, even if the next cycle has begun since.
  for (uint32_t ticket = marking_ended_.ticket(); is_marking() && ticket == marking_ended_.ticket();)
    marking_ended_.wait(ticket);
}

std::byte* G1Heap::try_allocate(Tlab& tlab, size_t size) {
  if (size > regions_.largest_ordinary_object()) {
    std::byte* memory = allocate_humongous(size);
    if (memory) tlab.retired_bytes += size;
    return memory;
  }
  std::byte* memory = allocate_from_eden(layout_.eden, tlab, size);
  // So that the first pause finds the workers ready. Relaxed: it guards no data.
  if (layout_.eden.budget() <= wake_workers_at_budget_ && !has_woken_workers_.load(std::memory_order_relaxed) &&
      !has_woken_workers_.exchange(true, std::memory_order_relaxed)) {
    run_workers(sizes_.workers, [](int) {});
  }
  if (memory && layout_.eden.budget() < refine_below_budget_.load(std::memory_order_relaxed) &&
      refine_below_budget_.exchange(0, std::memory_order_relaxed)) {
    is_refinement_due_.store(true, std::memory_order_relaxed);
    background_.wake();
  }
  return memory;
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

std::byte* G1Heap::collect_until_allocated(const Roots& roots, Tlab& tlab, size_t size, bool& may_wait) {
  if (!policy_.wants_full()) {
    std::string_view cause = size > regions_.largest_ordinary_object() ? "G1 Humongous Allocation" : kEvacuationCause;
    if (!run_young_pause(roots, cause).ran_out_of_room) {
      if (std::byte* memory = try_allocate(tlab, size)) return memory;
      // No run of regions is long enough, and dead humongous objects are the likeliest reason.
      if (may_wait && sizes_.concurrent_workers > 0 && !cycle_ && !layout_.remembered.is_complete)
        run_young_pause(roots, cause, YoungKind::kStartsCycle);
    }
    if (may_wait && is_marking()) return nullptr;
  }
  may_wait = false;
  for (Effort effort : {Effort::kUsual, Effort::kUtmost}) {
    run_full_pause(roots, CollectionCause::kAllocationFailure, effort);
    if (std::byte* memory = policy_.is_thrashing() ? nullptr : try_allocate(tlab, size)) return memory;
  }
  policy_.forgive_thrashing();
  open_eden();
  return nullptr;
}

void G1Heap::collect(Thread& self, CollectionCause cause) {
  if (sizes_.concurrent_workers > 0) {
    if (cause == CollectionCause::kMetaspaceGrowth) return start_cycle(self, name_of(cause));
    if (cause == CollectionCause::kExplicit && flags.ExplicitGCInvokesConcurrent)
      return collect_concurrently(self, name_of(cause));
  }
  {
    SafeMutexLock lock(self, pause_mutex_);
    Effort effort = cause == CollectionCause::kMetaspace ? Effort::kUtmost : Effort::kUsual;
    stop_the_world(self, PausePurpose::kFull, [&](const Roots& roots) { run_full_pause(roots, cause, effort); });
  }
  // An abandoned cycle may hold loaders that it had unlinked already.
  if (cause == CollectionCause::kMetaspace) await_marking(self);
}

void G1Heap::start_cycle(Thread& self, std::string_view cause) {
  SafeMutexLock lock(self, pause_mutex_);
  if (is_marking()) return;
  stop_the_world(self, PausePurpose::kStartCycle, [&](const Roots& roots) {
    if (!cycle_) run_young_pause(roots, cause, YoungKind::kStartsCycle);
  });
}

// A cycle that was in progress has its snapshot from before the call. Any that begins later will do.
void G1Heap::collect_concurrently(Thread& self, std::string_view cause) {
  await_marking(self);
  start_cycle(self, cause);
  await_marking(self);
}

EvacuationResult G1Heap::collect_young(Thread& self) {
  SafeMutexLock lock(self, pause_mutex_);
  EvacuationResult result;
  stop_the_world(self, PausePurpose::kAllocation,
                 [&](const Roots& roots) { result = run_young_pause(roots, kEvacuationCause); });
  return result;
}

// The young collection relies on the cards, and so shows up a missing barrier. Now and then a full one shows up a
// loader that nothing keeps live. The last collection moves everything to fresh regions.
void G1Heap::run_stress_pauses(Thread& self, uint64_t round) {
  constexpr uint64_t kRoundsPerFullCollection = 16;
  SafeMutexLock lock(self, pause_mutex_);
  stop_the_world(self, PausePurpose::kStress, [&](const Roots& roots) {
    std::string_view cause = name_of(CollectionCause::kStress);
    run_young_pause(roots, cause);
    if (round % kRoundsPerFullCollection == 0) run_full_pause(roots, CollectionCause::kStress, Effort::kUsual);
    if (run_young_pause(roots, cause, YoungKind::kMovesOld).ran_out_of_room)
      run_full_pause(roots, CollectionCause::kStress, Effort::kUsual);
  });
}

std::string G1Heap::find_fault(Thread& self) {
  SafeMutexLock lock(self, pause_mutex_);
  std::string fault;
  stop_the_world(self, PausePurpose::kVerify,
                 [&](const Roots& roots) { fault = find_heap_fault(regions_, roots, Invariants(layout_)); });
  return fault;
}

void G1Heap::stop_the_world(Thread& self, PausePurpose purpose, FunctionRef<void(const Roots&)> operation) {
  at_safepoint(self, safepoint_name(purpose), [&] {
    for_each_thread([](Thread& thread) {
      close_tlab_for_pause(thread.tlab);
      if (thread.may_have_changed) hand_in_barrier_buffers(thread);
    });
    operation(Roots(root_sources_));
  });
  // A marking that has just begun reads this thread's roots here. No collection can intervene while the mutex is held.
  self.poll();
}

EvacuationResult G1Heap::run_young_pause(const Roots& roots, std::string_view cause, YoungKind kind) {
  EvacuationResult result;
  RememberedSets& remembered = layout_.remembered;
  bool has_background = sizes_.concurrent_workers > 0 && background_.ensure_started();
  if (kind == YoungKind::kStartsCycle && remembered.is_complete) end_mixed_phase();
  Occupancy before = occupancy();
  bool starts_cycle = has_background && !cycle_ && !remembered.is_complete &&
                      (kind == YoungKind::kStartsCycle || policy_.wants_cycle(before));
  run_pause(roots, kYoungPause, next_collection_number_++, [&](PauseRecord& record) {
    remembered.take_stored_slots();
    EvacuationPlan plan = policy_.plan_evacuation();
    plan.moves_old = kind == YoungKind::kMovesOld;
    if (starts_cycle) plan.tenuring_threshold = 0, plan.ends_youth = true;
    if (remembered.is_complete) plan.old_regions = policy_.choose_old_regions(remembered, before);
    std::string_view name = starts_cycle                                  ? "Concurrent Start"
                            : plan.moves_old || !plan.old_regions.empty() ? "Mixed"
                                                                          : "Normal";
    announce_pause(record, {"Pause Young", name, cause});

    result = evacuate(layout_, roots, plan);
    if (starts_cycle) begin_cycle(roots);
    last_young_pause_end_ = monotonic_nanos();
    policy_.record_young(times_so_far(record), before, occupancy(), result);
    if (remembered.is_complete && !remembered.next_candidate()) end_mixed_phase();
    open_eden();
    record.failure = describe_failure(result);
    record.prepare_nanos = result.prepare_nanos;
    record.evacuate_nanos = result.trace_nanos;
  });
  has_shrunk_since_allocation_ &= before.spent < 2;
  size_t in_use = regions_.used_count();
  needs_memory_ahead_ = regions_.committed_count() < std::min(in_use + policy_.upcoming_need(), regions_.capacity());
  if (has_background && (starts_cycle || needs_memory_ahead_ || flags.StressConcurrentCycles)) background_.wake();
  return result;
}

void G1Heap::begin_cycle(const Roots& roots) {
  layout_.snapshot.take([&](const Region& region) { return is_old(layout_.fates.of(region.bottom)); });
  cycle_ = std::make_unique<OldCycle>(layout_, policy_, root_sources_, static_cast<OldCycle::Host&>(*this), roots,
                                      sizes_.concurrent_workers, next_collection_number_++);
  policy_.record_cycle_start(monotonic_nanos(), occupancy());
  is_marking_.store(true, std::memory_order_relaxed);
}

void G1Heap::end_mixed_phase() {
  layout_.remembered.clear();
  store<AccessMode::kPlain>(snapshot_barrier_switch, uint8_t{0});
  policy_.record_cycle_end(monotonic_nanos(), occupancy());
}

void G1Heap::run_full_pause(const Roots& roots, CollectionCause cause, Effort effort) {
  run_pause(roots, kFullPause, next_collection_number_++, [&](PauseRecord& record) {
    announce_pause(record, {.name = "Pause Full", .cause = name_of(cause)});
    if (cycle_) cycle_->abandon();
    layout_.remembered.clear();
    store<AccessMode::kPlain>(snapshot_barrier_switch, uint8_t{0});
    compact(layout_, roots, effort);
    policy_.record_full(times_so_far(record), occupancy(), cause == CollectionCause::kAllocationFailure);
    last_full_nanos_.store(monotonic_nanos(), std::memory_order_relaxed);
    // A program that has just run out will want the memory again.
    if (cause == CollectionCause::kExplicit) {
      while (regions_.uncommit_one_above(policy_.wanted_capacity(occupancy()))) {
      }
    }
    open_eden();
  });
}

void G1Heap::open_eden() {
  eden_granted_ = policy_.eden_budget();
  layout_.eden.restart(eden_granted_);
  layout_.reserve.restart(1);
  is_short_of_room_.store(policy_.is_short_of_room(), std::memory_order_relaxed);
  bool refines = policy_.wants_refinement() && has_process_barrier() && available_processors() > 1;
  refine_below_budget_.store(refines ? std::max<size_t>(1, eden_granted_ / 4) : 0, std::memory_order_relaxed);
  is_refinement_due_.store(false, std::memory_order_relaxed);
}

void G1Heap::run_pause(const Roots& roots, PauseKind kind, uint64_t number, FunctionRef<void(PauseRecord&)> collect) {
  if (flags.VerifyBeforeGC) verify(roots, fmt::format("before GC({})", number));
  PauseRecord record = begin_pause_record(number, usage());
  record.start_of_work = read_clock(CLOCK_THREAD_CPUTIME_ID);
  PoolSizes before = measure_pools(record.before);
  record_heap(regions_, record.before.used, record.before.committed);
  collect(record);
  record_heap(regions_, used_bytes(), committed_bytes());
  layout_.references.advance_soft_clock(sizes_.max - used_bytes());
  statistics_.record(kind, record.title.cause, record.start, before, measure_pools(usage()));
  log_pause(record, usage());
  if (flags.VerifyAfterGC || (flags.VerifyMarking && layout_.remembered.is_complete))
    verify(roots, fmt::format("after GC({})", number));
}

void G1Heap::verify(const Roots& roots, std::string_view when) {
  std::string fault = find_heap_fault(regions_, roots, Invariants(layout_));
  if (!fault.empty()) fatal(fmt::format("the heap is damaged {}: {}", when, fault));
}

RegionCounts G1Heap::count_regions() const {
  return {regions_.count(RegionKind::kEden), regions_.count(RegionKind::kSurvivor), regions_.count(RegionKind::kOld),
          regions_.count(RegionKind::kHumongous)};
}

HeapUsage G1Heap::usage() const {
  return {sizes_.region, used_bytes(), committed_bytes(), count_regions(), eden_granted_};
}

Occupancy G1Heap::occupancy() const {
  RegionCounts counts = count_regions();
  return {counts.eden, counts.survivor, counts.old + counts.humongous, eden_granted_ - layout_.eden.budget()};
}

size_t G1Heap::committed_bytes() const { return std::max(sizes_.initial, regions_.committed_count() * sizes_.region); }

size_t G1Heap::used_bytes() const {
  size_t in_regions = regions_.used_count() * sizes_.region;
  return in_regions - std::min(in_regions, layout_.eden.unused_bytes());
}

}  // namespace weft::g1
