#pragma once

#include <algorithm>

#include "gc/g1/header.h"
#include "gc/g1/layout.h"
#include "gc/verifier.h"
#include "objects/loader_data.h"

namespace weft::g1 {

// What the verifier checks for this collector: a pause can find every reference to a young object or to a candidate.
class Invariants final : public HeapInvariants {
 public:
  explicit Invariants(Layout& heap) : heap_(heap), regions_(heap.regions), cards_(heap.cards) {
    // Linking the pending list, the pause itself may have stored references to candidates.
    hand_in_barrier_buffers(*Thread::current());
    heap.remembered.take_stored_slots();
    list(heap.remembered.young_slots, nullptr);
    for (const Region& region : regions_.touched()) list(heap.remembered.candidate_for(region).slots, &region);
    std::ranges::sort(listed_);
  }

  bool is_known_dead(Ref object) const override {
    MarkingPhase phase = heap_.snapshot.phase();
    return (phase == MarkingPhase::kSweeping || phase == MarkingPhase::kIdle) && heap_.snapshot.is_unmarked(object);
  }

  const char* check_block(Ref block, size_t size) const override {
    if (Header::of(block).is_claimed()) return "still claimed by an evacuation";
    if (regions_.containing(block).kind != RegionKind::kOld) return nullptr;
    for (size_t offset = -reinterpret_cast<uintptr_t>(block) % kCardSize; offset < size; offset += kCardSize) {
      if (cards_.first_block(bytes_of(block) + offset) != block) return "a card does not lead to its first block";
    }
    return nullptr;
  }

  const char* check_reference(Ref holder, const NarrowRef* slot, Ref target) const override {
    if (regions_.is_young(holder)) return nullptr;
    if (regions_.is_young(target)) {
      return *card_of(slot) == kDirtyCard || is_listed(slot, nullptr) ? nullptr : "young, but on a clean card";
    }
    const Region& region = regions_.containing(target);
    bool needs_note =
        heap_.remembered.is_complete && heap_.remembered.is_candidate(region) && &regions_.containing(slot) != &region;
    return needs_note && !is_listed(slot, &region) ? "in a candidate, but not in its remembered set" : nullptr;
  }

  const char* check_loader_root(const LoaderData& data, Ref target) const override {
    bool is_skipped = !data.may_hold_young.load(std::memory_order_relaxed);
    return is_skipped && regions_.is_young(target) ? "young, but in a loader that young pauses skip" : nullptr;
  }

 private:
  void list(const std::vector<SlotNote>& notes, const Region* owner) {
    for (SlotNote note : notes) {
      if (heap_.remembered.is_current(note)) listed_.emplace_back(RememberedSets::slot_of(note), owner);
    }
  }
  bool is_listed(const NarrowRef* slot, const Region* owner) const {
    return std::ranges::binary_search(listed_, std::pair(slot, owner));
  }

  const Layout& heap_;
  const Regions& regions_;
  const CardTable& cards_;
  std::vector<std::pair<const NarrowRef*, const Region*>> listed_;
};

}  // namespace weft::g1
