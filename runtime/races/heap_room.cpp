#include <algorithm>

#include "base/flags.h"
#include "base/machine.h"
#include "base/units.h"
#include "gc/heap_sizes.h"
#include "runtime/races/races.h"

namespace weft {

size_t heap_size_with_shadows(size_t usual, size_t memory) {
  constexpr size_t kRoomForShadows = 4, kLargestNarrowHeap = 30 * kGiB, kLeastBesideHeap = 192 * kMiB;
  // An OutOfMemoryError tells the user more than the kernel's killing the process does.
  size_t affordable = memory - std::min(memory, std::max(memory / 4, kLeastBesideHeap));
  return std::max(usual, std::min({std::min(usual, memory) * kRoomForShadows, affordable, kLargestNarrowHeap}));
}

void make_room_for_shadows() {
  std::string error;
  std::optional<HeapSizes> usual = HeapSizes::choose(flags, available_memory(), 1, error);
  // The collector will report the error.
  if (!usual) return;
  flags.MaxHeapSize = heap_size_with_shadows(usual->max, available_memory());
  if (flags.UseZGC) return;
  // Regions would grow with the heap, and the memory that is committed ahead or lost behind large arrays with them.
  flags.G1HeapRegionSize = usual->region;
  // The collector lets garbage fill the initial heap, and with shadows there is several times as much.
  constexpr size_t kInitialHeap = 32 * kMiB;
  if (flags.InitialHeapSize == 0) flags.InitialHeapSize = std::min(usual->initial, kInitialHeap);
}

}  // namespace weft
