// The objects of the start-up snapshot. They are read into the bottom of the heap as they are, and are ordinary old
// objects from then on.
#pragma once

#include <span>

#include "base/virtual_memory.h"
#include "gc/encoding.h"
#include "gc/heap_sizes.h"
#include "gc/space.h"

namespace weft {

inline constexpr uintptr_t kHeapImageAddress = kEncodingBase + kPreferredHeap;
// No object crosses a multiple of the first, so that the image suits every region size. Its size is a multiple of the
// second, which is whole cards.
inline constexpr size_t kHeapImagePiece = kSmallestRegion, kHeapImageAlignment = kPageSize;

inline constexpr size_t kHeapImageLine = 512;

struct HeapImage {
  struct Block {
    uint32_t start, end;
  };

  size_t size;
  // The objects and fillers that cover a multiple of kHeapImageLine, so that nobody need walk the rest.
  std::span<const Block> blocks_on_lines;
};

// Writes to a slot of an image what refers to the object at `address`, in a heap that has never been collected.
void write_image_reference(std::byte* slot, uintptr_t address);

// For Heap::admit_image.
bool allocate_image(Regions& regions, Space& old, size_t size);

}  // namespace weft
