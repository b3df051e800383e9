#include "gc/heap_record.h"

#include <string>

#include "gc/regions.h"
#include "threads/hold_ups.h"

namespace weft {
namespace {

constexpr size_t kMostMapCells = 256;

char map_letter(RegionKind kind) {
  switch (kind) {
    case RegionKind::kFree: return '.';
    case RegionKind::kEden: return 'E';
    case RegionKind::kSurvivor: return 'S';
    case RegionKind::kOld: return 'O';
    case RegionKind::kHumongous: return 'H';
  }
  return '?';
}

}  // namespace

void record_heap(Regions& regions, size_t used, size_t committed) {
  if (!hold_up_recorder) return;
  hold_up_recorder->add_occupancy(used, committed);
  if (!hold_up_recorder->wants_region_map()) return;
  std::string cells;
  cells.reserve(kMostMapCells);
  const size_t stride = regions.sample_kinds(kMostMapCells, [&](RegionKind kind) { cells += map_letter(kind); });
  hold_up_recorder->add_region_map(stride * regions.region_size(), cells);
}

}  // namespace weft
