#include "objects/code_cache.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "base/flags.h"
#include "base/mutex.h"
#include "base/units.h"
#include "base/virtual_memory.h"
#include "memory_model/shared.h"

namespace weft {
namespace {

// Blobs are runs of granules, taken by best fit. Free neighbours are merged, and their whole pages given back.
class CodeCache {
 public:
  static constexpr size_t kGranule = 2 * kCodeAlignment;
  static constexpr size_t kLargestSize = 512 * kMiB;

  CodeCache() {
    size_t size = align_up(std::min(flags.ReservedCodeCacheSize, kLargestSize), kPageSize);
    start_ =
        reserve_memory_within(kPreferredCodeCache, 16 * kMiB, kLowAddressLimit, size, Protection::kReadWriteExecute);
    owners_ = reinterpret_cast<Owner*>(reserve_memory(size / kGranule * sizeof(Owner), Protection::kReadWrite));
    if (!start_ || !owners_) return;
    size_ = size;
    MutexLock lock(mutex_);
    add_gap(0, size);
  }

  std::span<std::byte> allocate(size_t size, CompiledCode* owner) {
    size = align_up(size, kGranule);
    MutexLock lock(mutex_);
    auto fit = gaps_by_size_.lower_bound({size, 0});
    if (fit == gaps_by_size_.end()) return {};
    auto [gap_size, offset] = *fit;
    remove_gap(offset, gap_size);
    if (gap_size > size) add_gap(offset + size, gap_size - size);
    set_owner(offset, size, owner);
    used_ += size;
    return {start_ + offset, size};
  }

  void free(std::span<std::byte> blob) {
    auto start = static_cast<size_t>(blob.data() - start_);
    size_t end = start + blob.size();
    MutexLock lock(mutex_);
    set_owner(start, blob.size(), nullptr);
    used_ -= blob.size();
    size_t first_page = align_down(start, kPageSize), page_limit = align_up(end, kPageSize);
    if (auto next = gaps_by_offset_.find(end); next != gaps_by_offset_.end())
      end += remove_gap(next->first, next->second);
    if (auto previous = gaps_by_offset_.lower_bound(start); previous != gaps_by_offset_.begin()) {
      --previous;
      if (previous->first + previous->second == start) start -= remove_gap(previous->first, previous->second);
    }
    add_gap(start, end - start);
    first_page = std::max(first_page, align_up(start, kPageSize));
    page_limit = std::min(page_limit, align_down(end, kPageSize));
    if (first_page < page_limit) discard_memory(start_ + first_page, page_limit - first_page);
  }

  CompiledCode* find_owner(const void* address) const {
    size_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start_);
    // Relaxed: an address in a blob is known only to those who have acquired its entry.
    return offset < size_ ? owners_[offset / kGranule].load_relaxed() : nullptr;
  }

  size_t used_bytes() {
    MutexLock lock(mutex_);
    return used_;
  }

 private:
  using Owner = Shared<CompiledCode*>;

  void set_owner(size_t offset, size_t size, CompiledCode* owner) {
    for (Owner& entry : std::span(owners_ + offset / kGranule, size / kGranule)) entry.store_relaxed(owner);
  }
  void add_gap(size_t offset, size_t size) REQUIRES(mutex_) {
    gaps_by_offset_.emplace(offset, size);
    gaps_by_size_.emplace(size, offset);
  }
  size_t remove_gap(size_t offset, size_t size) REQUIRES(mutex_) {
    gaps_by_offset_.erase(offset);
    gaps_by_size_.erase({size, offset});
    return size;
  }

  std::byte* start_ = nullptr;
  size_t size_ = 0;
  Owner* owners_ = nullptr;  // One for each granule.
  Mutex mutex_;
  size_t used_ GUARDED_BY(mutex_) = 0;
  std::map<size_t, size_t> gaps_by_offset_ GUARDED_BY(mutex_);
  std::set<std::pair<size_t, size_t>> gaps_by_size_ GUARDED_BY(mutex_);
};

// Null until the first allocation, and never destroyed: threads run compiled code while the process exits.
constinit std::atomic<CodeCache*> reserved_code_cache = nullptr;

CodeCache& code_cache() {
  static CodeCache* const cache = [] {
    auto* created = new CodeCache;
    // Pairs with the acquires below: publishes its bounds.
    reserved_code_cache.store(created, std::memory_order_release);
    return created;
  }();
  return *cache;
}

}  // namespace

std::span<std::byte> allocate_code(size_t size, CompiledCode* owner) { return code_cache().allocate(size, owner); }

void free_code(std::span<std::byte> blob) { code_cache().free(blob); }

CompiledCode* find_code_owner(const void* address) {
  CodeCache* cache = reserved_code_cache.load(std::memory_order_acquire);
  return cache ? cache->find_owner(address) : nullptr;
}

size_t code_cache_used_bytes() {
  CodeCache* cache = reserved_code_cache.load(std::memory_order_acquire);
  return cache ? cache->used_bytes() : 0;
}

}  // namespace weft
