#include "gc/g1/layout.h"

namespace weft::g1 {

Layout::Layout(std::unique_ptr<Regions> reserved, int worker_count)
    : owned_regions(std::move(reserved)), workers(worker_count) {
  old.restart(BudgetedSpace::kUnlimited);
  for (size_t i = 0; i < regions.capacity(); ++i)
    fates.set(regions.memory().data() + (i << regions.shift()), Fate::kStaysYoung);
  forget_thread_states();
  current = this;
}

Layout::~Layout() { current = nullptr; }

void Layout::classify_regions() {
  old_extents.clear();
  for (const Region& region : regions.touched()) {
    const Region* head = region.humongous_head;
    if (head ? head->youth > 0 : region.kind != RegionKind::kOld) {
      fates.set(region.bottom, Fate::kStaysYoung);
      continue;
    }
    fates.set(region.bottom, remembered.is_candidate(region) ? Fate::kCandidate : Fate::kOld);
    if (!head || object_at(head->bottom)->klass()->shape != Shape::kPrimitiveArray) {
      old_extents.push_back({&region, region.top.load_relaxed()});
    }
  }
}

}  // namespace weft::g1
