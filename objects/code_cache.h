// Executable memory below 2 GiB, of flags.ReservedCodeCacheSize, reserved at first use. All of this is thread-safe.
#pragma once

#include <cstddef>
#include <span>

namespace weft {

struct CompiledCode;

inline constexpr size_t kCodeAlignment = 64;

// Empty if there is no room. `owner`, which is null for stubs, is what find_code_owner() gives for it.
std::span<std::byte> allocate_code(size_t size, CompiledCode* owner);
void free_code(std::span<std::byte> blob);
// Lock-free, and safe in a signal handler.
CompiledCode* find_code_owner(const void* address);
size_t code_cache_used_bytes();

}  // namespace weft
