// What the two collectors' heaps answer alike.
#pragma once

#include <atomic>
#include <utility>

#include "base/clock.h"
#include "gc/global_handles.h"
#include "gc/memory_statistics.h"
#include "gc/move_stress.h"
#include "gc/roots.h"
#include "gc/tlab.h"

namespace weft {

// A Layout has `regions`, `references` and a space named `reserve`.
template <typename Layout>
class RegionHeap : public Heap, public InspectedHeap {
 public:
  std::byte* allocate_from_reserve(size_t size) final { return layout_.reserve.allocate_zeroed(size); }
  void retire_tlab(Thread& self) final { close_tlab(self.tlab); }
  void add_root_source(RootSource& source) final { root_sources_.add(source); }
  void pin(Ref object) final { layout_.regions.containing(object).pin(); }
  void unpin(Ref object) final { layout_.regions.containing(object).unpin(); }

  bool has_pending_references() final { return layout_.references.has_pending(); }
  Ref take_pending_references() final { return layout_.references.take_pending(); }
  void wait_for_pending_references(Thread& self) final { layout_.references.wait_for_pending(self); }

  InspectedHeap& inspected() final { return *this; }
  size_t max_bytes() const final { return sizes_.max; }
  // Relaxed: it stands alone.
  int64_t last_full_collection_nanos() const final { return last_full_nanos_.load(std::memory_order_relaxed); }
  const HeapSizes& sizes() const final { return sizes_; }
  MemoryStatistics& statistics() final { return statistics_; }
  const RootSources& root_sources() const final { return root_sources_; }

 protected:
  template <typename... Arguments>
  explicit RegionHeap(const HeapSizes& sizes, Arguments&&... of_layout)
      : sizes_(sizes), layout_(std::forward<Arguments>(of_layout)...) {
    root_sources_.add(layout_.references);
    root_sources_.add(global_handle_roots());
  }

  const HeapSizes sizes_;
  Layout layout_;
  RootSources root_sources_;
  MoveStress stress_;
  MemoryStatistics statistics_;
  std::atomic<int64_t> last_full_nanos_ = monotonic_nanos();
};

}  // namespace weft
