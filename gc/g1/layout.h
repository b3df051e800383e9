#pragma once

#include <memory>

#include "gc/g1/card_table.h"
#include "gc/g1/space.h"
#include "gc/live_map.h"
#include "gc/references.h"
#include "gc/regions.h"

namespace weft::g1 {

// What becomes of a region's objects in an evacuation.
enum class Fate : uint8_t {
  kOld,  // Also free regions, and null.
  kStaysYoung,
  kCopied,
  kPinned,
  kUnreachedHumongous,
  kPromoted,  // Copied to an old region, whatever their age.
};

// The parts of the heap that its collections work on.
struct Layout {
  Layout(std::unique_ptr<Regions> reserved, int worker_count)
      : owned_regions(std::move(reserved)), workers(worker_count) {
    old.restart(regions.capacity());
  }

  const std::unique_ptr<Regions> owned_regions;
  const int workers;
  Regions& regions = *owned_regions;
  CardTable cards{regions};
  Space eden{regions, cards, RegionKind::kEden};
  Space survivor{regions, cards, RegionKind::kSurvivor};
  // Its buffers are whole cards, so no card is scanned by one worker while another promotes into it.
  Space old{regions, cards, RegionKind::kOld};
  ReferenceProcessor references{regions.memory().size()};
  // Clear between full collections.
  LiveMap live{regions.memory()};
  // Indexed by encoded reference, so that null needs no test. All kOld between evacuations.
  const std::unique_ptr<Fate[]> fates = std::make_unique<Fate[]>(
      ((reinterpret_cast<uintptr_t>(regions.memory().data()) - kEncodingBase) >> regions.shift()) + regions.capacity());
};

}  // namespace weft::g1
