#pragma once

#include <cstddef>
#include <cstdint>

namespace weft {

// Addresses below this fit a sign-extended 32-bit operand. Metadata, compiled code and the card table live there.
inline constexpr uintptr_t kLowAddressLimit = 0x7fff'0000;

// Where each reservation goes unless something is there already.
inline constexpr uintptr_t kPreferredCardTable = 0x2800'0000;
inline constexpr uintptr_t kPreferredMetaspace = 0x3000'0000;
inline constexpr uintptr_t kPreferredCodeCache = 0x7000'0000;
inline constexpr uintptr_t kPreferredHeap = 0x8000'0000;

enum class Protection { kNone, kReadWrite, kReadExecute, kReadWriteExecute };

// Reservations read as zero and cost memory only once touched. They return null when the kernel refuses.
std::byte* reserve_memory(size_t size, Protection protection);
// Tries `preferred`, then other multiples of 16 MiB in [lowest, limit - size].
std::byte* reserve_memory_within(uintptr_t preferred, uintptr_t lowest, uintptr_t limit, size_t size,
                                 Protection protection);
void release_memory(void* start, size_t size);
[[nodiscard]] bool protect_memory(void* start, size_t size, Protection protection);
// Gives the pages back; they read as zero afterwards.
void discard_memory(void* start, size_t size);
// Takes the page faults now, where the kernel can (Linux 5.14). The contents stay, and others may be using them.
void populate_memory(void* start, size_t size);
void prefer_huge_pages(void* start, size_t size);
void prefer_small_pages(void* start, size_t size);

}  // namespace weft
