#include "gc/heap_image.h"

#include <algorithm>
#include <cstring>

#include "base/check.h"
#include "gc/z/colors.h"

namespace weft {

void write_image_reference(std::byte* slot, uintptr_t address) {
  auto reference = static_cast<uint64_t>(encode(reinterpret_cast<Ref>(address)));
  if (z::colors) reference = address << z::kColorBits | (z::kOldColors & ~z::kFirstBadColors);
  std::memcpy(slot, &reference, reference_bytes);
}

bool allocate_image(Regions& regions, Space& old, size_t size) {
  std::byte* start = regions.memory().data();
  if (reinterpret_cast<uintptr_t>(start) != kHeapImageAddress) return false;
  for (size_t offset = 0; offset < size; offset += kHeapImagePiece) {
    size_t bytes = std::min(kHeapImagePiece, size - offset);
    WEFT_CHECK(old.allocate(bytes, bytes).data() == start + offset);
  }
  regions.spare_huge_page(regions.end_of(regions.containing(start + size - 1)));
  populate_memory(start, size);
  return true;
}

}  // namespace weft
