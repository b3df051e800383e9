// The colored-pointer collector. Threads allocate in eden, and wake the background thread when a cycle is due; see
// gc/z/collector.h. If it falls behind, they help; see gc/z/assists.h. A thread that still finds no memory asks for
// ever greater efforts and works on them, and only gives up when the utmost has left no room.
#pragma once

#include "gc/background_thread.h"
#include "gc/move_stress.h"
#include "gc/z/collector.h"

namespace weft::z {

class ZHeap final : public Heap, BackgroundThread::Work, public InspectedHeap {
 public:
  ZHeap(const HeapSizes& sizes, std::unique_ptr<Regions> regions);

  bool admit_image(const HeapImage& image) override;
  std::byte* allocate_slow(Thread& self, size_t size) override;
  std::byte* allocate_from_reserve(size_t size) override { return layout_.reserve.allocate_zeroed(size); }
  void retire_tlab(Thread& self) override;
  void collect(Thread& self, CollectionCause cause) override;
  void add_root_source(RootSource& source) override { root_sources_.add(source); }
  void pin(Ref object) override { layout_.regions.containing(object).pin(); }
  void unpin(Ref object) override { layout_.regions.containing(object).unpin(); }
  bool is_young(Ref object) const override { return is_young_at(object); }

  bool has_pending_references() override { return layout_.references.has_pending(); }
  Ref take_pending_references() override { return layout_.references.take_pending(); }
  void wait_for_pending_references(Thread& self) override { layout_.references.wait_for_pending(self); }

  InspectedHeap& inspected() override { return *this; }
  size_t max_bytes() const override { return sizes_.max; }
  size_t committed_bytes() const override;
  size_t used_bytes() const override;
  // Relaxed: it stands alone.
  int64_t last_full_collection_nanos() const override { return last_major_nanos_.load(std::memory_order_relaxed); }

  const HeapSizes& sizes() const override { return sizes_; }
  MemoryStatistics& statistics() override { return statistics_; }
  const HeapNames& names() const override { return kZNames; }
  const RootSources& root_sources() const override { return root_sources_; }

  // Helps with the collection until it has ended. A safepoint.
  void collect_and_wait(Thread& self, Request request);
  Layout& layout() { return layout_; }

 private:
  void await_committed_region(Thread& self);
  std::byte* try_allocate(Thread& self, size_t size, Claimant claimant);
  std::byte* allocate_after_stall(Thread& self, size_t size);
  // Until the request has been met, or `is_satisfied`. False if there is no thread to collect.
  bool await(Thread& self, Request request, FunctionRef<bool()> is_satisfied);
  bool wake_background();
  HeapUsage usage() const override;

  // On the background thread; see z_background.cpp.
  Deadline work_in_background(Thread& self) override;
  void run_collection(Thread& self, Request request);
  void commit_memory_ahead(Thread& self, size_t most_regions);
  void give_back_memory(Thread& self, size_t keep_bytes);
  Deadline tend_quiet_heap(Thread& self);

  const HeapSizes sizes_;
  Layout layout_;
  RootSources root_sources_;
  MoveStress stress_;
  MemoryStatistics statistics_;
  Assists assists_{layout_};
  Requests requests_;
  std::atomic<int64_t> last_major_nanos_;
  // The thread that takes Layout::allocated_bytes() this far wakes the background thread. Relaxed: a hint.
  std::atomic<size_t> wake_at_;

  // The background thread's.
  struct Tending {
    void operator()(Thread& self) const;
    ZHeap& heap;
  } tending_{*this};
  Collector collector_{*this, layout_, assists_, requests_, tending_};
  int64_t last_activity_nanos_ = 0, next_commit_nanos_ = 0;
  size_t allocated_at_last_activity_ = 0;
  bool has_shrunk_ = false;

  Mutex starting_mutex_;
  // Last, so that it stops first.
  BackgroundThread background_{*this};
};

}  // namespace weft::z
