#pragma once

#include <memory>
#include <vector>

#include "gc/g1/budgeted_space.h"
#include "gc/g1/card_table.h"
#include "gc/g1/fates.h"
#include "gc/g1/remembered_sets.h"
#include "gc/references.h"
#include "gc/snapshot.h"

namespace weft::g1 {

// The part of an old or humongous region that can hold references.
struct OldExtent {
  const Region* region;
  std::byte* top;
};

// The parts of the heap that its collections work on.
struct Layout {
  Layout(std::unique_ptr<Regions> reserved, int worker_count);
  ~Layout();
  // The one that the barriers' slow paths use.
  static inline constinit Layout* current = nullptr;

  // At the end of a pause: brings `fates` and `old_extents` up to date.
  void classify_regions();

  const std::unique_ptr<Regions> owned_regions;
  const int workers;
  Regions& regions = *owned_regions;
  CardTable cards{regions};
  BudgetedSpace eden{regions, cards, RegionKind::kEden, regions.reserve_count()};
  BudgetedSpace reserve{regions, cards, RegionKind::kEden};
  BudgetedSpace survivor{regions, cards, RegionKind::kSurvivor};
  // Its buffers are whole cards, so no card is scanned by one worker while another promotes into it.
  BudgetedSpace old{regions, cards, RegionKind::kOld};
  ReferenceProcessor references{regions.memory().size()};
  // Clear outside the snapshot.
  LiveMap live{regions.memory()};
  Snapshot snapshot{regions, live};
  FateTable fates{regions};
  RememberedSets remembered{regions, fates};
  std::vector<OldExtent> old_extents;
};

}  // namespace weft::g1
