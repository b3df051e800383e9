// One worker of an evacuation. A task is the address of a slot that refers to a young object, or an ArrayChunks.
#pragma once

#include "gc/g1/evacuation.h"
#include "gc/parallel.h"

namespace weft::g1 {

struct EvacuationContext {
  Layout& heap;
  const EvacuationPlan& plan;
};

class Evacuator final : public Tracer {
 public:
  explicit Evacuator(const EvacuationContext& context);

  // Returns where the object, which may be null, is from now on. Its slots are queued.
  Ref evacuate(Ref object);
  // A slot may be queued more than once, even by different workers, so slots are accessed as atomics.
  void queue_slot(NarrowRef* slot) {
    if (!is_old(fates_.of(load<AccessMode::kPlain>(slot)))) queue.push(reinterpret_cast<Task>(slot));
  }
  // The same for a slot of an object that has just been reached.
  void queue_new_slot(NarrowRef* slot) {
    Fate fate = fates_.of(load<AccessMode::kPlain>(slot));
    if (!is_old(fate))
      queue.push(reinterpret_cast<Task>(slot));
    else if (fate == Fate::kCandidate) [[unlikely]]
      candidate_slots.push_back(slot);
  }
  // Queues the slots on the dirty cards of an old region.
  void scan_cards(const OldExtent& extent);
  // Queues those that are still in old objects that stay.
  void scan_listed(std::span<const SlotNote> notes);
  void drain(size_t limit) override;
  // After the last trace.
  void close_buffers();

  DiscoveredReferences discovered;
  EvacuationResult result;
  // Those in which it has left an object, with repeats.
  std::vector<Region*> retained_regions;
  // Those of reached objects that refer to candidates.
  std::vector<const NarrowRef*> candidate_slots;

 private:
  struct Buffer {
    bool fits(size_t size) const { return size <= static_cast<size_t>(end - top); }

    std::byte* top = nullptr;
    std::byte* end = nullptr;
  };
  struct Destination {
    BudgetedSpace& space;
    // A large object that does not fit gets a buffer of its own, and the usual one stays in use.
    Buffer usual, single;
    bool is_full = false;
  };

  Ref forward(Ref object, Fate fate);
  Ref copy(Ref object, Header header, bool is_old_already);
  Ref leave_in_place(Ref object, Header header, bool is_pinned);
  void scan(Ref object, const Class& klass);
  void scan_unusual(Ref object, const Class& klass);
  Buffer* refill(Destination& destination, size_t size);
  void close(Destination& destination, Buffer& buffer);

  Layout& heap_;
  FateTable fates_;
  const uint32_t tenuring_threshold_;
  Destination survivor_, old_;
  std::vector<std::span<std::byte>> dirty_runs_;
};

}  // namespace weft::g1
