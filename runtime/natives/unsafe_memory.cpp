// jdk.internal.misc.Unsafe's native memory and bulk operations. The library has checked the arguments.
#include <algorithm>
#include <cstdlib>

#include "gc/access.h"
#include "gc/bulk_chunks.h"
#include "runtime/natives/builtins.h"

namespace weft {
namespace {

// The library turns a null result into OutOfMemoryError.
int64_t allocate_native_memory(Thread&, Ref, int64_t bytes) { return reinterpret_cast<int64_t>(std::malloc(bytes)); }

int64_t reallocate_native_memory(Thread&, Ref, int64_t address, int64_t bytes) {
  return reinterpret_cast<int64_t>(std::realloc(reinterpret_cast<void*>(address), bytes));
}

void free_native_memory(Thread&, Ref, int64_t address) { std::free(reinterpret_cast<void*>(address)); }

Result<> unsafe_fill(Thread& self, Ref, Ref base, int64_t offset, int64_t bytes, int8_t value) {
  return for_each_bulk_chunk(self, nullptr, base, bytes, false, [=](Ref, Ref to, size_t at, size_t size) -> Result<> {
    fill_primitives(to, offset + at, size, static_cast<uint8_t>(value));
    return {};
  });
}

// Whether the target begins within the source. Ranges that overlap are in one object or in none, so this outlasts a
// move.
bool must_copy_backwards(Ref source, int64_t source_offset, Ref target, int64_t target_offset, int64_t bytes) {
  return source == target && static_cast<uint64_t>(target_offset - source_offset) < static_cast<uint64_t>(bytes);
}

Result<> unsafe_copy(Thread& self, Ref, Ref source, int64_t source_offset, Ref target, int64_t target_offset,
                     int64_t bytes) {
  bool backwards = must_copy_backwards(source, source_offset, target, target_offset, bytes);
  auto copy_chunk = [=](Ref from, Ref to, size_t at, size_t size) -> Result<> {
    copy_primitives(from, source_offset + at, to, target_offset + at, size);
    return {};
  };
  return for_each_bulk_chunk(self, source, target, bytes, backwards, copy_chunk);
}

void swap_bytes(std::span<uint64_t> words, int64_t element_size) {
  constexpr uint64_t kEvenBytes = 0x00ff'00ff'00ff'00ff;
  for (uint64_t& word : words) {
    if (element_size == 2)
      word = (word & kEvenBytes) << 8 | (word >> 8 & kEvenBytes);
    else
      word = std::rotl(__builtin_bswap64(word), element_size == 4 ? 32 : 0);
  }
}

// Goes through a buffer, from whichever end an overlap allows.
void copy_swapped(Ref source, int64_t source_offset, Ref target, int64_t target_offset, int64_t bytes,
                  int64_t element_size) {
  uint64_t buffer[128] = {};
  bool backwards = must_copy_backwards(source, source_offset, target, target_offset, bytes);
  for (int64_t done = 0; done < bytes;) {
    int64_t step = std::min<int64_t>(sizeof buffer, bytes - done);
    int64_t at = backwards ? bytes - done - step : done;
    read_primitives(source, source_offset + at, buffer, step);
    swap_bytes({buffer, static_cast<size_t>(step + 7) / 8}, element_size);
    write_primitives(target, target_offset + at, buffer, step);
    done += step;
  }
}

Result<> unsafe_copy_swapped(Thread& self, Ref, Ref source, int64_t source_offset, Ref target, int64_t target_offset,
                             int64_t bytes, int64_t element_size) {
  bool backwards = must_copy_backwards(source, source_offset, target, target_offset, bytes);
  auto copy_chunk = [=](Ref from, Ref to, int64_t at, int64_t size) -> Result<> {
    copy_swapped(from, source_offset + at, to, target_offset + at, size, element_size);
    return {};
  };
  return for_each_bulk_chunk(self, source, target, bytes, backwards, copy_chunk);
}

void write_back_cache_line(Thread&, Ref, int64_t address) { __builtin_ia32_clflush(reinterpret_cast<void*>(address)); }
void order_write_backs(Thread&, Ref) { __builtin_ia32_mfence(); }

const BuiltinClass kUnsafeMemoryBuiltins(
    "jdk/internal/misc/Unsafe",
    {
        builtin<allocate_native_memory>("allocateMemory0", "(J)J"),
        builtin<reallocate_native_memory>("reallocateMemory0", "(JJ)J"),
        builtin<free_native_memory>("freeMemory0", "(J)V"),
        builtin<unsafe_fill>("setMemory0", "(Ljava/lang/Object;JJB)V"),
        builtin<unsafe_copy>("copyMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJ)V"),
        builtin<unsafe_copy_swapped>("copySwapMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJJ)V"),
        builtin<write_back_cache_line>("writeback0", "(J)V"),
        builtin<order_write_backs>("writebackPreSync0", "()V"),
        builtin<order_write_backs>("writebackPostSync0", "()V"),
    });

}  // namespace
}  // namespace weft
