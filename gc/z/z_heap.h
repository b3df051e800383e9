// The colored-pointer collector. Threads allocate in eden, and wake the background thread when a cycle is due; see
// gc/z/collector.h. If it falls behind, they help; see gc/z/assists.h. A thread that still finds no memory asks for
// ever greater efforts and works on them, and only gives up when the utmost has left no room.
#pragma once

#include "gc/background_thread.h"
#include "gc/region_heap.h"
#include "gc/z/collector.h"

namespace weft::z {

class ZHeap final : public RegionHeap<Layout>, BackgroundThread::Work {
 public:
  ZHeap(const HeapSizes& sizes, std::unique_ptr<Regions> regions);

  bool admit_image(const HeapImage& image) override;
  std::byte* allocate_slow(Thread& self, size_t size) override;
  void collect(Thread& self, CollectionCause cause) override;
  bool is_young(Ref object) const override { return is_young_at(object); }

  size_t committed_bytes() const override;
  size_t used_bytes() const override;

  const HeapNames& names() const override { return kZNames; }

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

  Assists assists_{layout_};
  Requests requests_;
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
