// The default collector. Threads allocate in eden; when its budget is spent, the thread that finds so runs a pause.
// Old memory is freed by concurrent cycles; see gc/g1/old_cycle.h. If a pause does not make room, the thread waits for
// the cycle in progress. Only then comes a full collection, and then one of the utmost effort.
#pragma once

#include <string>

#include "gc/background_thread.h"
#include "gc/g1/compaction.h"
#include "gc/g1/layout.h"
#include "gc/g1/old_cycle.h"
#include "gc/g1/policy.h"
#include "gc/g1/refinement.h"
#include "gc/pause_log.h"
#include "gc/region_heap.h"
#include "threads/safe_mutex.h"

namespace weft::g1 {

class G1Heap final : public RegionHeap<Layout>, BackgroundThread::Work, OldCycle::Host {
 public:
  G1Heap(const HeapSizes& sizes, std::unique_ptr<Regions> regions);

  bool admit_image(const HeapImage& image) override;
  std::byte* allocate_slow(Thread& self, size_t size) override;
  void collect(Thread& self, CollectionCause cause) override;
  bool is_young(Ref object) const override { return regions_.is_young(object); }

  size_t committed_bytes() const override;
  size_t used_bytes() const override;

  // Safepoints. The first stays a young collection even if it runs out of room.
  EvacuationResult collect_young(Thread& self);
  // Starts a cycle, after any that is in progress, and waits until only mixed pauses are left of it.
  void collect_concurrently(Thread& self, std::string_view cause);
  // See gc/verifier.h.
  std::string find_fault(Thread& self);

  const HeapNames& names() const override { return kG1Names; }

  const Regions& regions() const { return regions_; }

 private:
  // These three leave a humongous object's memory as they find it.
  std::byte* find_memory(Thread& self, size_t size);
  std::byte* try_allocate(Tlab& tlab, size_t size);
  std::byte* allocate_humongous(size_t size);
  void stop_the_world(Thread& self, PausePurpose purpose, FunctionRef<void(const Roots&)> operation)
      REQUIRES(pause_mutex_);
  void run_stress_pauses(Thread& self, uint64_t round);

  bool is_marking() const { return is_marking_.load(std::memory_order_acquire); }
  void await_marking(Thread& self);
  // Unless one is marking already. Ends any mixed phase first.
  void start_cycle(Thread& self, std::string_view cause);

  // In a pause.
  enum class YoungKind { kAsPolicySays, kStartsCycle, kMovesOld };
  // Null with `may_wait` if that is better than a full collection.
  std::byte* collect_until_allocated(const Roots& roots, Tlab& tlab, size_t size, bool& may_wait);
  EvacuationResult run_young_pause(const Roots& roots, std::string_view cause,
                                   YoungKind kind = YoungKind::kAsPolicySays);
  void begin_cycle(const Roots& roots);
  void run_full_pause(const Roots& roots, CollectionCause cause, Effort effort);
  // `collect` announces the pause, and fills in whatever only it knows.
  void run_pause(const Roots& roots, PauseKind kind, uint64_t number, FunctionRef<void(PauseRecord&)> collect);
  void open_eden();
  void verify(const Roots& roots, std::string_view when);

  // In a pause, or on the background thread.
  Occupancy occupancy() const;
  RegionCounts count_regions() const;
  HeapUsage usage() const override;
  void end_mixed_phase();

  // On the background thread; see g1_background.cpp.
  Deadline work_in_background(Thread& self) override;
  void run_cycle_pause(Thread& self, uint64_t number, PausePurpose purpose,
                       FunctionRef<void(const Roots&)> operation) override;
  void operator()(Thread& self) override;
  void commit_memory_ahead(Thread& self);
  void run_cycle(Thread& self);
  Deadline tend_quiet_heap(Thread& self);
  void give_back_memory(Thread& self, size_t keep);

  Regions& regions_ = layout_.regions;
  // Held around each pause. Threads that run out together then share one collection, and memory allocated in a pause
  // reaches its thread before the next.
  SafeMutex pause_mutex_;

  // Used in pauses, and between them by the background thread alone.
  Policy policy_;
  uint64_t next_collection_number_ = 0;
  size_t eden_granted_ = 0;
  int64_t last_young_pause_end_ = 0;
  bool has_shrunk_since_allocation_ = true;
  bool needs_memory_ahead_ = false;
  int64_t next_commit_in_cycle_ = 0;
  std::unique_ptr<OldCycle> cycle_;
  Refinement refinement_{layout_};

  // For threads that allocate. All are relaxed hints, except that clearing the first releases what a cycle has freed.
  std::atomic<bool> is_marking_ = false;
  std::atomic<bool> is_short_of_room_ = false;
  std::atomic<size_t> refine_below_budget_ = 0;
  std::atomic<bool> is_refinement_due_ = false;
  std::atomic<bool> has_woken_workers_ = false;
  size_t wake_workers_at_budget_ = 0;  // Never changes.
  EventCount marking_ended_;
  // Last, so that it stops first.
  BackgroundThread background_{*this};
};

}  // namespace weft::g1
