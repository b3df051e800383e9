#include "objects/metaspace.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <utility>

#include "base/check.h"
#include "base/flags.h"
#include "base/mutex.h"
#include "base/units.h"
#include "base/virtual_memory.h"

namespace weft {
namespace {

constexpr size_t kLargestMetaspace = kGiB;
constexpr size_t kSmallestMetaspace = 64 * kMiB;
constexpr uintptr_t kLowestMetaspace = 16 * kMiB;
// Start-up without a snapshot fills 3.5 MB, which in small pages is nearly half of all its page faults. Memory further
// on is more likely to be given back.
constexpr size_t kHugePageMetaspace = 16 * kMiB;

// Best fit among freed ranges, which merge with their neighbours. Free memory is always zero.
class Metaspace {
 public:
  Metaspace() {
    for (size_t size = kLargestMetaspace; size >= kSmallestMetaspace; size /= 2) {
      std::byte* start =
          reserve_memory_within(kPreferredMetaspace, kLowestMetaspace, kLowAddressLimit, size, Protection::kReadWrite);
      if (!start) continue;
      capacity_ = size - size / 16;  // The rest is for MetaspaceLimit::kExceed.
      prefer_huge_pages(start, kHugePageMetaspace);
      add_free(start, size);
      return;
    }
  }

  std::span<std::byte> take(size_t size, MetaspaceLimit limit) {
    MutexLock lock(mutex_);
    size_t allowed = flags.MaxMetaspaceSize ? std::min(flags.MaxMetaspaceSize, capacity_) : capacity_;
    if (limit == MetaspaceLimit::kObserve && used_ + size > allowed) return {};
    auto fit = free_by_size_.lower_bound({size, nullptr});
    if (fit == free_by_size_.end()) return {};
    auto [available, start] = *fit;
    remove_free(start, available);
    if (available > size) add_free(start + size, available - size);
    used_ += size;
    return {start, size};
  }

  void give_back(std::span<std::byte> chunk) {
    clear(chunk);
    MutexLock lock(mutex_);
    used_ -= chunk.size();
    std::byte* start = chunk.data();
    std::byte* end = start + chunk.size();
    if (auto after = free_by_address_.find(end); after != free_by_address_.end()) {
      end += after->second;
      remove_free(after->first, after->second);
    }
    if (auto before = free_by_address_.lower_bound(start); before != free_by_address_.begin()) {
      auto [before_start, before_size] = *--before;
      if (before_start + before_size == start) {
        start = before_start;
        remove_free(before_start, before_size);
      }
    }
    add_free(start, static_cast<size_t>(end - start));
  }

  bool claim_start(size_t size) {
    MutexLock lock(mutex_);
    auto* start = reinterpret_cast<std::byte*>(kPreferredMetaspace);
    auto found = free_by_address_.find(start);
    if (found == free_by_address_.end() || found->second < size + kSmallestMetaspace) return false;
    size_t available = found->second;
    remove_free(start, available);
    add_free(start + size, available - size);
    capacity_ -= size;
    // A short program adds too little to the snapshot for a huge page.
    size_t small_pages = align_up(size + kMiB, 2 * kMiB);
    prefer_small_pages(start, small_pages);
    prefer_huge_pages(start + small_pages, kHugePageMetaspace);
    return true;
  }

  std::byte* top() {
    MutexLock lock(mutex_);
    return free_by_address_.rbegin()->first;
  }

  size_t used() {
    MutexLock lock(mutex_);
    return used_;
  }

 private:
  // Large chunks go back to the kernel; for small ones the system call would cost more than the memory is worth.
  static void clear(std::span<std::byte> chunk) {
    if (chunk.size() < 16 * kPageSize) {
      std::memset(chunk.data(), 0, chunk.size());
      return;
    }
    auto start = reinterpret_cast<uintptr_t>(chunk.data());
    size_t head = align_up(start, kPageSize) - start;
    size_t pages = align_down(chunk.size() - head, kPageSize);
    std::memset(chunk.data(), 0, head);
    discard_memory(chunk.data() + head, pages);
    std::memset(chunk.data() + head + pages, 0, chunk.size() - head - pages);
  }

  void add_free(std::byte* start, size_t size) REQUIRES(mutex_) {
    free_by_address_.emplace(start, size);
    free_by_size_.emplace(size, start);
  }
  void remove_free(std::byte* start, size_t size) REQUIRES(mutex_) {
    free_by_address_.erase(start);
    free_by_size_.erase({size, start});
  }

  Mutex mutex_;
  size_t capacity_ = 0;
  size_t used_ GUARDED_BY(mutex_) = 0;
  std::map<std::byte*, size_t> free_by_address_ GUARDED_BY(mutex_);
  std::set<std::pair<size_t, std::byte*>> free_by_size_ GUARDED_BY(mutex_);
};

// Never destroyed: daemon threads outlive static destructors.
Metaspace& the_metaspace() {
  static Metaspace& metaspace = *new Metaspace;
  return metaspace;
}

}  // namespace

std::span<std::byte> take_metaspace_chunk(size_t size, MetaspaceLimit limit) {
  WEFT_ASSERT(size > 0 && size % kMetaspaceGranule == 0);
  return the_metaspace().take(size, limit);
}

void return_metaspace_chunk(std::span<std::byte> chunk) { the_metaspace().give_back(chunk); }

size_t metaspace_used_bytes() { return the_metaspace().used(); }

bool claim_start_of_metaspace(size_t size) { return the_metaspace().claim_start(size); }

std::byte* top_of_metaspace() { return the_metaspace().top(); }

}  // namespace weft
