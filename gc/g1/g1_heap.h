// The default collector. Threads allocate in eden; when its budget is spent, the thread that finds so runs a pause.
// If a young collection does not make room, a full one follows, then one of the utmost effort.
#pragma once

#include <string>

#include "gc/g1/compaction.h"
#include "gc/g1/layout.h"
#include "gc/g1/policy.h"
#include "gc/heap.h"
#include "gc/move_stress.h"
#include "threads/safe_mutex.h"

namespace weft::g1 {

class G1Heap final : public Heap {
 public:
  G1Heap(const HeapSizes& sizes, std::unique_ptr<Regions> regions);

  std::byte* allocate_slow(Thread& self, size_t size) override;
  void retire_tlab(Thread& self) override;
  void collect(Thread& self, CollectionCause cause) override;
  void add_root_source(RootSource& source) override { root_sources_.add(source); }
  void pin(Ref object) override;
  void unpin(Ref object) override;
  bool is_young(Ref object) const override { return regions_.is_young(object); }

  bool has_pending_references() override { return layout_.references.has_pending(); }
  Ref take_pending_references() override { return layout_.references.take_pending(); }
  void wait_for_pending_references(Thread& self) override { layout_.references.wait_for_pending(self); }

  size_t max_bytes() const override { return sizes_.max; }
  size_t committed_bytes() const override;
  size_t used_bytes() const override;
  // Relaxed: it stands alone.
  int64_t last_full_collection_nanos() const override { return last_full_nanos_.load(std::memory_order_relaxed); }

  // Safepoints. The first stays a young collection even if it runs out of room.
  EvacuationResult collect_young(Thread& self);
  // See gc/verifier.h.
  std::string find_fault(Thread& self);

  const Regions& regions() const { return regions_; }

 private:
  struct PauseTimer;

  std::byte* try_allocate(Tlab& tlab, size_t size);
  std::byte* allocate_humongous(size_t size);
  void stop_the_world(Thread& self, FunctionRef<void(const Roots&)> operation) REQUIRES(pause_mutex_);
  void run_stress_pauses(Thread& self, uint64_t round);

  // In a pause.
  std::byte* collect_until_allocated(const Roots& roots, Tlab& tlab, size_t size);
  EvacuationResult run_young_pause(const Roots& roots, std::string_view cause, bool moves_old = false);
  void run_full_pause(const Roots& roots, CollectionCause cause, Effort effort);
  // `collect` returns the title for the log.
  void run_pause(const Roots& roots, FunctionRef<std::string(const PauseTimer&)> collect);
  void verify(const Roots& roots, std::string_view when);
  Occupancy occupancy() const;

  const HeapSizes sizes_;
  Layout layout_;
  Regions& regions_ = layout_.regions;
  RootSources root_sources_;
  // Held around each pause. Threads that run out together then share one collection, and memory allocated in a pause
  // reaches its thread before the next.
  SafeMutex pause_mutex_;
  // Used only in pauses.
  Policy policy_;
  uint64_t pause_count_ = 0;
  std::atomic<int64_t> last_full_nanos_;
  MoveStress stress_;
};

}  // namespace weft::g1
