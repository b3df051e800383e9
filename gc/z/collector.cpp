#include "gc/z/collector.h"

#include "base/clock.h"
#include "base/flags.h"
#include "base/machine.h"
#include "gc/concurrent_unloading.h"
#include "gc/heap_record.h"
#include "gc/thread_state.h"
#include "gc/tlab.h"
#include "gc/z/invariants.h"
#include "gc/z/marker.h"
#include "gc/z/root_passes.h"
#include "threads/handshake.h"

namespace weft::z {
namespace {

constexpr int64_t kLongestMarkEndNanos = 20'000;

bool is_stressed() { return flags.StressConcurrentCycles || MoveStress::is_on(); }

}  // namespace

Collector::Collector(InspectedHeap& heap, Layout& layout, Assists& assists, Requests& requests,
                     FunctionRef<void(Thread&)> tend)
    : inspected_(heap),
      heap_(layout),
      assists_(assists),
      requests_(requests),
      tend_(tend),
      policy_(heap.sizes(), layout.program_limit(), available_processors(), {.time = monotonic_nanos()}) {
  assists_.set_tax(policy_.tax());
}

Reading Collector::read() const {
  size_t used = heap_.used_bytes();
  return {monotonic_nanos(),
          read_clock(CLOCK_THREAD_CPUTIME_ID),
          read_clock(CLOCK_PROCESS_CPUTIME_ID),
          used,
          std::min(heap_.old_bytes(), used),
          heap_.allocated_bytes()};
}

std::optional<Request> Collector::next_request() {
  std::optional<Request> request = requests_.greatest();
  if (!request && is_young_due()) request = {Effort::kMinor, "Allocation Rate"};
  if (request && request->effort == Effort::kMinor && policy_.wants_old(read())) request->effort = Effort::kMajor;
  return request;
}

RelocationPlan Collector::adjust(RelocationPlan plan, Effort effort) const {
  if (effort < Effort::kFull && !is_stressed()) return plan;
  double densest = is_stressed() ? 2 : effort == Effort::kUtmost ? 0.95 : 0.85;
  // The spare address space has room for this, even if all is copied before anything is freed.
  size_t most_copied = inspected_.sizes().max / 2;
  return {.densest = densest, .most_copied = most_copied, .promotes_all = plan.promotes_all || effort >= Effort::kFull};
}

void Collector::collect(Thread& self, Request request) {
  uint64_t number = requests_.begin(request.effort);
  size_t allocated = heap_.allocated_bytes();
  CycleLog log(inspected_, number, request.effort != Effort::kMinor, request.cause);
  if (request.effort >= Effort::kFull) {
    log.generation(kYoungGeneration, "Young Generation (Promote All)",
                   [&] { collect_young(self, log, request.effort, false); });
  }
  log.generation(kYoungGeneration,
                 request.effort >= Effort::kFull ? "Young Generation (Collect Roots)" : "Young Generation",
                 [&] { collect_young(self, log, request.effort, log.is_major()); });
  if (log.is_major()) {
    requests_.end(Effort::kMinor, number);
    heap_.progress.notify_all();
    log.generation(kOldGeneration, "Old Generation", [&] { collect_old(self, log, request.effort); });
  }
  if (request.effort == Effort::kUtmost) {
    size_t used = heap_.used_bytes(), kept = used - std::min(used, heap_.allocated_bytes() - allocated);
    size_t room = heap_.program_limit() - std::min(heap_.program_limit(), kept);
    bool can_free_more = relocations_[kOldGeneration]->survival().is_cut_short && !is_stressed();
    room_after_utmost_.store(can_free_more ? SIZE_MAX : room, std::memory_order_relaxed);
  }
  log.finish(assists_.take_totals());
  requests_.end(request.effort, number);
  heap_.progress.notify_all();
}

void Collector::collect_young(Thread& self, CycleLog& log, Effort effort, bool begins_old) {
  Reading start = read();
  policy_.record_young_start(start);
  Marking subject{heap_.young.snapshot, heap_.references, effort == Effort::kUtmost,
                  begins_old ? &heap_.old.snapshot : nullptr};
  ConcurrentMarking marking(subject, [&] { return make_marker(subject, heap_); }, tend_);
  start_marking(self, log, marking, begins_old);
  finish_marking(self, log, marking, kYoungGeneration, MarkingPhase::kClearingWeak);
  log.phase("Concurrent Process Non-Strong", [&] {
    marking.clear_weak_references(self);
    marking.trace(self, policy_.workers());
    heap_.young.snapshot.set_phase(MarkingPhase::kSweeping);
    marking.release_finalizable_and_phantom(self);
    heap_.young.snapshot.set_phase(MarkingPhase::kIdle);
    heap_.update_snapshot_barrier();
  });
  Survival survival = relocate(self, log, kYoungGeneration, marking.pool(), adjust(policy_.young_plan(), effort));
  policy_.record_young(start, read(), survival);
  assists_.set_tax(policy_.tax());
}

void Collector::start_marking(Thread& self, const CycleLog& log, ConcurrentMarking& marking, bool begins_old) {
  auto admit_arrivals = [&] {
    heap_.young.admit_arrivals();
    if (begins_old) heap_.old.admit_arrivals();
  };
  auto scan_thread = [&](Thread& thread) {
    close_tlab_for_pause(thread.tlab);
    begins_old ? report_thread_roots(thread) : report_young_thread_roots(thread);
  };
  record_heap(heap_.regions, heap_.used_bytes(), inspected_.usage().committed);
  admit_arrivals();
  std::vector<RootSource*> guarded = begins_old ? sources_.list() : std::vector<RootSource*>();
  if (begins_old) unmark_loaders();
  for (RootSource* source : guarded) source->prepare_barriers([](Ref) { return true; }, false);

  std::optional<PendingHandshake> scans;
  log.pause(self, begins_old ? "ZMarkStartYoungAndOld" : "ZMarkStartYoung",
            begins_old ? "Pause Mark Start (Major)" : "Pause Mark Start", [&] {
              for (Space* space : {&heap_.eden, &heap_.reserve, &heap_.survivor_space}) space->leave_region();
              admit_arrivals();
              heap_.remembered.flip();
              heap_.young.snapshot.set_phase(MarkingPhase::kMarking);
              if (begins_old) {
                heap_.old_space.leave_region();
                heap_.old.snapshot.set_phase(MarkingPhase::kMarking);
              }
              heap_.update_snapshot_barrier();
              for (RootSource* source : guarded) source->raise_barriers();
              scans.emplace(scan_thread, "ZMarkRoots", HandshakeOrder::kFirst);
            });
  log.phase("Concurrent Mark Roots", [&] {
    reach_shared_roots(self, marking.pool().seeder(), sources_, begins_old);
    reach_remembered_slots(marking.pool().seeder(), heap_.remembered);
    marking.pool().sow();
    Assists::Offer offer(assists_, marking.pool());
    scans->finish(self);
  });
}

void Collector::finish_marking(Thread& self, const CycleLog& log, ConcurrentMarking& marking, Generation generation,
                               MarkingPhase next) {
  bool is_finished = false;
  for (std::string_view name = "Concurrent Mark"; !is_finished; name = "Concurrent Mark Continue") {
    log.phase(name, [&] {
      Assists::Offer offer(assists_, marking.pool());
      marking.trace(self, policy_.workers());
    });
    log.pause(self, generation == kYoungGeneration ? "ZMarkEndYoung" : "ZMarkEndOld", "Pause Mark End", [&] {
      for_each_thread([](Thread& thread) {
        if (thread.may_have_changed) hand_in_barrier_buffers(thread);
      });
      is_finished = marking.try_finish(next, kLongestMarkEndNanos);
      if (!is_finished) return;
      heap_.update_snapshot_barrier();
      if (flags.VerifyMarking) verify(&heap_.of(generation));
    });
  }
}

void Collector::run_young_if_due(Thread& self) {
  tend_(self);
  int64_t start = monotonic_nanos();
  if (start < old_turn_end_) return;
  std::optional<Request> request = requests_.greatest(Effort::kMinor);
  if (!request && !is_young_due() && !flags.StressConcurrentCycles) return;
  collect(self, request.value_or(Request{Effort::kMinor, "Allocation Rate"}));
  // Young cycles come ever faster as the old generation fills, and must not keep it from being collected.
  int64_t end = monotonic_nanos();
  old_turn_end_ = end + (end - start) / (flags.StressConcurrentCycles ? 1 : 2);
}

void Collector::collect_old(Thread& self, CycleLog& log, Effort effort) {
  Reading start = read();
  Marking subject{heap_.old.snapshot, heap_.references, effort == Effort::kUtmost};
  auto on_poll = [&](Thread& thread) { run_young_if_due(thread); };
  ConcurrentMarking marking(subject, [&] { return make_marker(subject, heap_); }, on_poll);
  finish_marking(self, log, marking, kOldGeneration, MarkingPhase::kClearingWeak);
  log.phase("Concurrent Process Non-Strong", [&] { marking.clear_weak_references(self); });
  heap_.update_snapshot_barrier();
  finish_marking(self, log, marking, kOldGeneration, MarkingPhase::kSweeping);
  log.phase("Concurrent Unload", [&] {
    marking.release_finalizable_and_phantom(self);
    marking.sweep(self, sources_);
    heap_.update_snapshot_barrier();
    unload_classes_concurrently(self, sources_);
  });
  Survival survival = relocate(self, log, kOldGeneration, marking.pool(), adjust(policy_.old_plan(read()), effort));
  policy_.record_old(start, read(), survival);
  assists_.set_tax(policy_.tax());
}

Survival Collector::relocate(Thread& self, const CycleLog& log, Generation generation, MarkerPool& marked,
                             const RelocationPlan& plan) {
  const bool is_young = generation == kYoungGeneration;
  const RegionsOfGeneration& regions = heap_.of(generation);
  const std::vector<RootSource*> guarded = sources_.list();
  std::unique_ptr<Relocation>& relocation = relocations_[generation];
  log.phase("Concurrent Select Relocation Set", [&] {
    if (relocation) relocation->drop_tables(self);
    relocation = std::make_unique<Relocation>(self, heap_, generation, live_bytes_by_region(marked), plan);
    for (RootSource* source : guarded)
      source->prepare_barriers([&](Ref object) { return relocation->moves(object); }, is_young);
  });
  record_heap(heap_.regions, heap_.used_bytes(), inspected_.usage().committed);

  const size_t old_bytes = heap_.old_bytes();
  auto update_thread = [&](Thread& thread) { update_thread_roots(thread, regions); };
  std::optional<PendingHandshake> updates;
  log.pause(self, is_young ? "ZRelocateStartYoung" : "ZRelocateStartOld", "Pause Relocate Start", [&] {
    heap_.references.advance_soft_clock(heap_.program_limit() - std::min(heap_.program_limit(), old_bytes));
    relocation->begin();
    for (RootSource* source : guarded) source->raise_barriers();
    if (!relocation->moves_objects()) return;
    guard_shared_roots(regions);
    updates.emplace(update_thread, "ZRelocateRoots", HandshakeOrder::kFirst);
  });

  log.phase("Concurrent Relocate", [&] {
    relocation->settle(self);
    if (is_young || updates) update_shared_roots(self, sources_, regions);
    if (updates) updates->finish(self);
    release_shared_roots();
    Assists::Offer offer(assists_, *relocation);
    while (!relocation->is_drained()) {
      work_for_a_slice(*relocation, policy_.workers(), [&] { return self.poll_requested(); });
      self.poll();
      tend_(self);
    }
  });
  record_heap(heap_.regions, heap_.used_bytes(), inspected_.usage().committed);
  if (flags.VerifyAfterGC) at_safepoint(self, "ZVerify", [&] { verify(nullptr); });
  return relocation->survival();
}

void Collector::verify(const RegionsOfGeneration* marked) {
  std::string fault = find_colored_fault(heap_, sources_, marked);
  if (!fault.empty()) fatal("the heap is damaged: " + fault);
}

}  // namespace weft::z
