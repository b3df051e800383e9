#pragma once

#include <algorithm>

#include "gc/g1/card_table.h"
#include "gc/space.h"

namespace weft::g1 {

// A space of regions of one kind, which may take only so many between two pauses.
class BudgetedSpace final : public Space {
 public:
  // It leaves `spared` regions free.
  BudgetedSpace(Regions& regions, CardTable& cards, RegionKind kind, size_t spared = 0)
      : Space(regions), cards_(cards), kind_(kind), spared_(spared) {}

  static constexpr size_t kUnlimited = SIZE_MAX;

  // Thread-safe. Charges regions taken elsewhere to the budget. False if it was used up already.
  bool charge(size_t regions) {
    MutexLock lock(mutex_);
    if (budget_ == 0) return false;
    budget_ -= std::min(regions, budget());
    return true;
  }
  // Relaxed: a hint outside a pause.
  size_t budget() const { return budget_.load(std::memory_order_relaxed); }

  // In a pause: leaves the current region, and allows that many new ones.
  void restart(size_t budget) {
    MutexLock lock(mutex_);
    budget_ = budget;
    leave_region();
  }

 private:
  Region* next_region() override REQUIRES(mutex_) {
    Region* region = budget_ > 0 && regions_.count(RegionKind::kFree) > spared_ ? regions_.take(kind_) : nullptr;
    if (!region) return nullptr;
    --budget_;
    // Nobody reads the cards of young regions. When they are dirty from the start, the barrier never takes its branch.
    cards_.fill(*region, kind_ == RegionKind::kOld ? kCleanCard : kDirtyCard);
    return region;
  }

  CardTable& cards_;
  const RegionKind kind_;
  const size_t spared_;
  std::atomic<size_t> budget_ = 0;  // Written under the mutex.
};

}  // namespace weft::g1
