// The cycles of the colored-pointer collector. They run on its background thread, which takes turns between them.
//
// A young cycle:
//   1. Pause Mark Start takes the snapshot, and the remembered set as it stands.
//   2. Marking heals the references that the last relocation has left bad. Pause Mark End finds it done.
//   3. References to young objects that have died are cleared.
//   4. Regions are chosen, and Pause Relocate Start makes the young colors change places; see gc/z/relocation.h.
//
// A major collection begins with a young cycle whose snapshot has the old generation too, and whose marking hands over
// each old object that it meets. The old marking goes on from those, and lets further young cycles in whenever they are
// due. It sweeps the weak tables and unloads classes, and then the old generation is relocated in the same way.
//
// No pause reads a root or an object, beyond the little that Mark End marks. Each touches every thread once.
#pragma once

#include "gc/concurrent_marking.h"
#include "gc/z/cycle_log.h"
#include "gc/z/requests.h"

namespace weft::z {

class Collector {
 public:
  // `tend` is called every so often during a cycle, and may reach a safepoint.
  Collector(InspectedHeap& heap, Layout& layout, Assists& assists, Requests& requests, FunctionRef<void(Thread&)> tend);

  // The collection that is due, if any.
  std::optional<Request> next_request();
  void collect(Thread& self, Request request);

  Policy& policy() { return policy_; }
  // Thread-safe. What the last such collection has left for the program, counting what was allocated meanwhile as free;
  // no limit if another would free more.
  // Relaxed: Requests orders it.
  size_t room_after_utmost() const { return room_after_utmost_.load(std::memory_order_relaxed); }

 private:
  Reading read() const;
  bool is_young_due() const { return heap_.allocated_bytes() >= policy_.young_trigger(); }
  RelocationPlan adjust(RelocationPlan plan, Effort effort) const;

  void collect_young(Thread& self, CycleLog& log, Effort effort, bool begins_old);
  void start_marking(Thread& self, const CycleLog& log, ConcurrentMarking& marking, bool begins_old);
  void finish_marking(Thread& self, const CycleLog& log, ConcurrentMarking& marking, Generation generation,
                      MarkingPhase next);
  void collect_old(Thread& self, CycleLog& log, Effort effort);
  void run_young_if_due(Thread& self);
  Survival relocate(Thread& self, const CycleLog& log, Generation generation, MarkerPool& marked,
                    const RelocationPlan& plan);
  void verify(const RegionsOfGeneration* marked);

  InspectedHeap& inspected_;
  const RootSources& sources_ = inspected_.root_sources();
  Layout& heap_;
  Assists& assists_;
  Requests& requests_;
  const FunctionRef<void(Thread&)> tend_;
  Policy policy_;
  std::array<std::unique_ptr<Relocation>, kGenerationCount> relocations_;
  // The old marking has the thread until then, even if a young cycle is due.
  int64_t old_turn_end_ = 0;
  std::atomic<size_t> room_after_utmost_ = 0;
};

}  // namespace weft::z
