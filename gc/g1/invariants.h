#pragma once

#include "gc/g1/header.h"
#include "gc/g1/layout.h"
#include "gc/verifier.h"
#include "objects/loader_data.h"

namespace weft::g1 {

// What the verifier checks for this collector: a young pause can find every reference to a young object.
class Invariants final : public HeapInvariants {
 public:
  explicit Invariants(const Layout& heap) : regions_(heap.regions), cards_(heap.cards) {}

  const char* check_block(Ref block, size_t size) const override {
    if (Header::of(block).is_claimed()) return "still claimed by an evacuation";
    if (regions_.containing(block).kind != RegionKind::kOld) return nullptr;
    for (size_t offset = -reinterpret_cast<uintptr_t>(block) % kCardSize; offset < size; offset += kCardSize) {
      if (cards_.first_block(bytes_of(block) + offset) != block) return "a card does not lead to its first block";
    }
    return nullptr;
  }

  const char* check_reference(Ref holder, const NarrowRef* slot, Ref target) const override {
    bool needs_card = regions_.is_young(target) && !regions_.is_young(holder);
    return needs_card && *card_of(slot) != kDirtyCard ? "young, but on a clean card" : nullptr;
  }

  const char* check_loader_root(const LoaderData& data, Ref target) const override {
    bool is_skipped = !data.may_hold_young.load(std::memory_order_relaxed);
    return is_skipped && regions_.is_young(target) ? "young, but in a loader that young pauses skip" : nullptr;
  }

 private:
  const Regions& regions_;
  const CardTable& cards_;
};

}  // namespace weft::g1
