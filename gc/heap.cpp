#include "gc/heap.h"

#include "base/flags.h"
#include "base/machine.h"
#include "gc/g1/g1_heap.h"
#include "gc/heap_sizes.h"

namespace weft {

std::unique_ptr<Heap> Heap::create(std::string& error) {
  std::optional<HeapSizes> sizes = HeapSizes::choose(flags, available_memory(), available_processors(), error);
  if (!sizes) return nullptr;
  std::unique_ptr<Regions> regions = Regions::reserve(sizes->max, sizes->region, MoveStress::is_on());
  if (!regions) {
    error = describe_unreservable_heap(sizes->max);
    return nullptr;
  }
  return std::make_unique<g1::G1Heap>(*sizes, std::move(regions));
}

}  // namespace weft
