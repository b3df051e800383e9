// One worker of an evacuation. A task is the address of a slot that refers to a young object, or an ArrayChunks.
#pragma once

#include "gc/g1/evacuation.h"
#include "gc/parallel.h"

namespace weft::g1 {

// Relaxed: an entry changes during a trace only to kStaysYoung, either by an exchange that elects the worker that scans
// a humongous object, or before the header that first leads into the region is released.
class FateTable {
 public:
  explicit FateTable(const Layout& heap) : fates_(heap.fates.get()), shift_(heap.regions.shift() - kReferenceShift) {}

  Fate of(NarrowRef object) const { return entry(object).load(std::memory_order_relaxed); }
  Fate of(const void* address) const { return of(narrow(address)); }
  void set(const void* address, Fate fate) { entry(narrow(address)).store(fate, std::memory_order_relaxed); }
  bool claim_humongous(Ref object) {
    return entry(encode(object)).exchange(Fate::kStaysYoung, std::memory_order_relaxed) != Fate::kStaysYoung;
  }

 private:
  static NarrowRef narrow(const void* address) { return encode(static_cast<Ref>(const_cast<void*>(address))); }
  std::atomic_ref<Fate> entry(NarrowRef object) const {
    return std::atomic_ref(fates_[static_cast<uint32_t>(object) >> shift_]);
  }

  Fate* fates_;
  int shift_;
};

struct EvacuationContext {
  Layout& heap;
  const EvacuationPlan& plan;
};

class Evacuator final : public Tracer {
 public:
  explicit Evacuator(const EvacuationContext& context);

  // Returns where the object, which may be null, is from now on. Its slots are queued.
  Ref evacuate(Ref object);
  void queue_slot(NarrowRef* slot) {
    if (fates_.of(*slot) != Fate::kOld) queue.push(reinterpret_cast<Task>(slot));
  }
  // Queues the slots on the dirty cards of `region` below `top`.
  void scan_cards(const Region& region, std::byte* top);
  void drain(size_t limit) override;
  // After the last trace.
  void close_buffers();

  DiscoveredReferences discovered;
  EvacuationResult result;
  // Those in which it has left an object, with repeats.
  std::vector<Region*> retained_regions;

 private:
  struct Buffer {
    bool fits(size_t size) const { return size <= static_cast<size_t>(end - top); }

    std::byte* top = nullptr;
    std::byte* end = nullptr;
  };
  struct Destination {
    Space& space;
    // A large object that does not fit gets a buffer of its own, and the usual one stays in use.
    Buffer usual, single;
    bool is_full = false;
  };

  Ref forward(Ref object, Fate fate);
  Ref copy(Ref object, Header header, bool promotes);
  Ref leave_in_place(Ref object, Header header, bool is_pinned);
  void scan(Ref object, const Class& klass);
  void scan_unusual(Ref object, const Class& klass);
  Buffer* refill(Destination& destination, size_t size);
  void close(Destination& destination, Buffer& buffer);

  Layout& heap_;
  FateTable fates_;
  const uint32_t tenuring_threshold_;
  Destination survivor_, old_;
};

}  // namespace weft::g1
