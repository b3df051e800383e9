#include "base/virtual_memory.h"

#include <sys/mman.h>

#include "base/units.h"

namespace weft {
namespace {

int protection_bits(Protection protection) {
  if (protection == Protection::kNone) return PROT_NONE;
  if (protection == Protection::kReadExecute) return PROT_READ | PROT_EXEC;
  return PROT_READ | PROT_WRITE | (protection == Protection::kReadWriteExecute ? PROT_EXEC : 0);
}

std::byte* map_anonymous(uintptr_t address, size_t size, Protection protection, int extra_flags) {
  void* start = mmap(reinterpret_cast<void*>(address), size, protection_bits(protection),
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | extra_flags, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<std::byte*>(start);
}

}  // namespace

std::byte* reserve_memory(size_t size, Protection protection) { return map_anonymous(0, size, protection, 0); }

std::byte* reserve_memory_within(uintptr_t preferred, uintptr_t lowest, uintptr_t limit, size_t size,
                                 Protection protection) {
  constexpr size_t kStep = 16 * kMiB;
  if (size > limit - lowest) return nullptr;
  std::byte* start =
      preferred + size <= limit ? map_anonymous(preferred, size, protection, MAP_FIXED_NOREPLACE) : nullptr;
  for (uintptr_t address = align_up(lowest + 1, kStep); !start && address + size <= limit; address += kStep) {
    start = map_anonymous(address, size, protection, MAP_FIXED_NOREPLACE);
  }
  return start;
}

void release_memory(void* start, size_t size) { munmap(start, size); }

bool protect_memory(void* start, size_t size, Protection protection) {
  return mprotect(start, size, protection_bits(protection)) == 0;
}

void discard_memory(void* start, size_t size) { madvise(start, size, MADV_DONTNEED); }

void populate_memory(void* start, size_t size) { madvise(start, size, MADV_POPULATE_WRITE); }

void prefer_huge_pages(void* start, size_t size) { madvise(start, size, MADV_HUGEPAGE); }

void prefer_small_pages(void* start, size_t size) { madvise(start, size, MADV_NOHUGEPAGE); }

}  // namespace weft
