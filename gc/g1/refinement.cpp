#include "gc/g1/refinement.h"

#include "base/process_barrier.h"

namespace weft::g1 {

void Refinement::run(const Thread& self) {
  // What is left over has to be dirtied again while a pause waits.
  constexpr size_t kRunsPerBarrier = 2048;
  constexpr size_t kLookAhead = 4;
  for (auto extent = heap_.old_extents.begin(); extent != heap_.old_extents.end() && !self.poll_requested();) {
    cleaned_.clear();
    for (; extent != heap_.old_extents.end() && cleaned_.size() < kRunsPerBarrier && !self.poll_requested(); ++extent) {
      CardTable::take_dirty_runs(extent->region->bottom, extent->top,
                                 [&](std::span<std::byte> run) { cleaned_.push_back({extent->region, run}); });
    }
    if (cleaned_.empty()) continue;
    process_barrier();
    for (size_t i = 0; i < cleaned_.size(); ++i) {
      auto [region, memory] = cleaned_[i];
      if (self.poll_requested()) {
        for (size_t offset = 0; offset < memory.size(); offset += kCardSize) dirty_card(&memory[offset]);
        continue;
      }
      if (i + kLookAhead < cleaned_.size()) heap_.cards.prefetch(cleaned_[i + kLookAhead].memory.data());
      heap_.cards.for_each_slot(*region, memory, [&](const NarrowRef* slot) {
        if (!is_old(heap_.fates.of(load<AccessMode::kPlain>(slot))))
          heap_.remembered.young_slots.push_back(heap_.remembered.note_for(slot));
      });
    }
  }
}

}  // namespace weft::g1
