// Frees old memory without a long pause.
//
//   1. A young pause promotes all that it finds, and takes the snapshot.
//   2. The background thread marks, with the Remark and Cleanup pauses, and sweeps the weak tables.
//   3. It chooses candidates among the regions with the least live data.
//   4. One pass turns dead objects into fillers and fills the candidates' remembered sets.
//   5. Regions with nothing live are freed, and classes are unloaded.
//   6. Mixed pauses evacuate the candidates, a few at a time.
//
// Until step 4 has passed it, a dead object can still be met on a dirty card. It is harmless there: its class is still
// loaded and no region that it refers to has been freed. Young pauses run throughout, and a full one abandons the
// cycle.
#pragma once

#include "gc/concurrent_marking.h"
#include "gc/g1/layout.h"
#include "gc/g1/policy.h"
#include "gc/pause_log.h"
#include "threads/handshake.h"

namespace weft::g1 {

class OldCycle {
 public:
  // What it needs of the heap.
  class Host {
   public:
    virtual ~Host() = default;
    virtual void run_cycle_pause(Thread& self, uint64_t number, PausePurpose purpose,
                                 FunctionRef<void(const Roots&)> operation) = 0;
    // Lends the background thread to more urgent work. A safepoint.
    virtual void operator()(Thread& self) = 0;
  };

  // The end of step 1. Each thread's roots are read before it next runs, which for the calling thread means that it
  // must poll as soon as the pause is over.
  OldCycle(Layout& heap, Policy& policy, const RootSources& sources, Host& host, const Roots& roots, int workers,
           uint64_t number);

  // Steps 2 to 5, on the background thread. False if it has been abandoned.
  bool run(Thread& self);
  // In a pause.
  void abandon() { marking_.abandon(); }

 private:
  bool scan_roots(Thread& self);
  bool finish_marking(Thread& self, PausePurpose pause, MarkingPhase next);
  bool choose_candidates(Thread& self);
  bool scrub_and_remember(Thread& self);
  bool scrub(Thread& self, const Region& region, std::byte* top);
  bool remember_humongous(Thread& self, const OldExtent& extent);
  std::byte* scrub_block(const Region& region, std::byte* block, std::byte* top);
  bool free_dead_regions(Thread& self);

  Layout& heap_;
  Policy& policy_;
  const RootSources& sources_;
  Host& host_;
  const uint64_t number_;
  const int workers_;
  const Marking subject_{heap_.snapshot, heap_.references};
  ConcurrentMarking marking_;
  std::vector<LoaderData*> permanent_loaders_;
  PendingHandshake thread_scans_;
  std::vector<Region*> dead_regions_;
  bool has_candidates_ = false;
};

}  // namespace weft::g1
