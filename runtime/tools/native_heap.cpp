#include "runtime/tools/native_heap.h"

#include <fmt/core.h>
#include <malloc.h>

#include <cstdint>

#include "base/units.h"

// jemalloc's. It comes with the launcher, so a program that embeds the VM may lack it.
extern "C" [[gnu::weak, gnu::visibility("default")]] int mallctl(const char* name, void* value, size_t* size,
                                                                 void* new_value, size_t new_size);

namespace weft {
namespace {

size_t jemalloc_statistic(const char* name) {
  size_t value = 0;
  size_t size = sizeof value;
  mallctl(name, &value, &size, nullptr, 0);
  return value;
}

std::string format_native_heap(const char* allocator, size_t allocated, size_t held) {
  return fmt::format("{}: allocated {}K, held {}K\n", allocator, allocated / kKiB, held / kKiB);
}

}  // namespace

std::string describe_native_heap() {
  if (!mallctl) {
    const struct mallinfo2 heap = mallinfo2();
    return format_native_heap("glibc", heap.uordblks + heap.hblkhd, heap.arena + heap.hblkhd);
  }
  uint64_t epoch = 1;  // Writing it refreshes the statistics.
  mallctl("epoch", nullptr, nullptr, &epoch, sizeof epoch);
  return format_native_heap("jemalloc", jemalloc_statistic("stats.allocated"), jemalloc_statistic("stats.resident"));
}

}  // namespace weft
