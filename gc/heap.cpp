#include "gc/heap.h"

#include "base/flags.h"
#include "base/machine.h"
#include "base/workers.h"
#include "gc/g1/g1_heap.h"
#include "gc/heap_sizes.h"
#include "gc/z/z_heap.h"

namespace weft {

std::string_view name_of(CollectionCause cause) {
  switch (cause) {
    case CollectionCause::kAllocationFailure: return "G1 Compaction Pause";
    case CollectionCause::kExplicit: return "System.gc()";
    case CollectionCause::kMetaspace: return "Metadata GC Clear Soft References";
    case CollectionCause::kMetaspaceGrowth: return "Metadata GC Threshold";
    case CollectionCause::kCodeCache: return "CodeCache GC Threshold";
    case CollectionCause::kStress: return "Move Stress";
  }
  fatal("unknown cause");
}

std::unique_ptr<Heap> Heap::create(std::string& error) {
  std::optional<HeapSizes> sizes = HeapSizes::choose(flags, available_memory(), available_processors(), error);
  if (!sizes) return nullptr;
  reference_bytes = flags.UseZGC ? sizeof(ColoredRef) : sizeof(NarrowRef);
  std::unique_ptr<Regions> regions =
      flags.UseZGC ? Regions::reserve(z::address_space_for(*sizes), kHeapRange, sizes->region, MoveStress::is_on())
                   : Regions::reserve(sizes->max, kEncodingRange, sizes->region, MoveStress::is_on());
  if (!regions) {
    error = describe_unreservable_heap(sizes->max);
    return nullptr;
  }
  if (flags.AlwaysPreTouch) {
    run_workers(sizes->workers, [&](int) {
      while (regions->commit_one_ahead(sizes->initial / sizes->region)) {
      }
    });
  }
  if (flags.UseZGC) return std::make_unique<z::ZHeap>(*sizes, std::move(regions));
  return std::make_unique<g1::G1Heap>(*sizes, std::move(regions));
}

}  // namespace weft
