// The address range below 2 GiB that holds all class metadata, handed to each LoaderData in chunks. Thread-safe.
#pragma once

#include <cstddef>
#include <span>

namespace weft {

// Chunks are aligned to this, and their sizes are multiples of it.
inline constexpr size_t kMetaspaceGranule = 1024;

enum class MetaspaceLimit {
  kObserve,
  kExceed,  // For the few small requests that have no way to fail.
};

// Zeroed, or empty if it would pass MaxMetaspaceSize or the end of the range.
std::span<std::byte> take_metaspace_chunk(size_t size, MetaspaceLimit limit);
void return_metaspace_chunk(std::span<std::byte> chunk);
size_t metaspace_used_bytes();

// For the start-up snapshot. Sets aside that many bytes at kPreferredMetaspace, which count against no limit. False if
// they are not free.
bool claim_start_of_metaspace(size_t size);
// The end of the last chunk that is in use.
std::byte* top_of_metaspace();

}  // namespace weft
