#include "runtime/threading/stack_cache.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <deque>
#include <optional>

#include "base/mutex.h"
#include "base/units.h"
#include "base/virtual_memory.h"

namespace weft {
namespace {

// Of address space: about 90 stacks of the usual size.
constexpr size_t kMostCachedStackBytes = 256 * kMiB;
constexpr size_t kKeptStackTop = 32 * kKiB;

struct CachedStack {
  std::span<std::byte> mapping;
  int user;

  // The kernel writes to the stack as the thread ends, and forgets the thread only after that.
  bool is_vacant() const { return user == 0 || tgkill(getpid(), user, 0) != 0; }
};

class StackCache {
 public:
  static StackCache& instance() {
    // Never destroyed: threads end while the process exits.
    static auto* cache = new StackCache;
    return *cache;
  }

  void add(CachedStack stack) {
    MutexLock lock(lock_);
    stacks_.push_back(stack);
    bytes_ += stack.mapping.size();
  }

  // The oldest of that size, or with a size of 0 the oldest of a cache that is too full, if its thread has gone.
  std::optional<CachedStack> take_vacant(size_t bytes) {
    std::optional<CachedStack> oldest = take(bytes);
    if (!oldest || oldest->is_vacant()) return oldest;
    add(*oldest);
    return std::nullopt;
  }

 private:
  std::optional<CachedStack> take(size_t bytes) {
    MutexLock lock(lock_);
    if (bytes == 0 && bytes_ <= kMostCachedStackBytes) return std::nullopt;
    auto found =
        std::ranges::find_if(stacks_, [&](auto& stack) { return bytes == 0 || stack.mapping.size() == bytes; });
    if (found == stacks_.end()) return std::nullopt;
    CachedStack stack = *found;
    stacks_.erase(found);
    bytes_ -= stack.mapping.size();
    return stack;
  }

  Mutex lock_;
  std::deque<CachedStack> stacks_ GUARDED_BY(lock_);
  size_t bytes_ GUARDED_BY(lock_) = 0;
};

}  // namespace

std::span<std::byte> take_stack_mapping(size_t bytes) {
  if (std::optional<CachedStack> cached = StackCache::instance().take_vacant(bytes)) return cached->mapping;
  // MAP_STACK keeps huge pages away.
  void* memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return {};
  if (protect_memory(memory, kPageSize, Protection::kNone)) return {static_cast<std::byte*>(memory), bytes};
  release_memory(memory, bytes);
  return {};
}

void give_back_stack_mapping(std::span<std::byte> mapping, int user) {
  while (std::optional<CachedStack> surplus = StackCache::instance().take_vacant(0))
    release_memory(surplus->mapping.data(), surplus->mapping.size());
  StackCache::instance().add({mapping, user});
}

// It reads frames that are gone.
[[clang::no_sanitize("address", "thread")]] void trim_stack(std::span<std::byte> stack) {
  size_t lower_bytes = stack.size() - kKeptStackTop;
  auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (here - reinterpret_cast<uintptr_t>(stack.data()) < lower_bytes + kPageSize) return;
  const auto* page_below = reinterpret_cast<const uint64_t*>(stack.data() + lower_bytes - kPageSize);
  uint64_t bits = 0;
  for (size_t i = 0; i < kPageSize / sizeof(uint64_t); i++) bits |= page_below[i];
  if (bits != 0) discard_memory(stack.data(), lower_bytes);
}

}  // namespace weft
