#pragma once

#include <cstdint>
#include <optional>

namespace weft {

// What machine code needs to see that note_store() would do nothing that matters, which is so
//   if the slot's region is young, as no young object is in a snapshot or has its slots remembered;
//   else during a marking, if the slot holds null;
//   else if the value's region is not waiting to be evacuated.
struct StoreFilter {
  const void* region_states;  // A byte for each (address >> region_shift), null included.
  int region_shift;
  uint8_t young, awaiting_evacuation;
  const void* marking_phase;  // A byte that is zero outside a marking.
};

// It holds for as long as the heap does. Empty if there is none.
std::optional<StoreFilter> store_filter();

}  // namespace weft
