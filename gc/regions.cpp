#include "gc/regions.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/check.h"
#include "base/units.h"
#include "base/virtual_memory.h"
#include "gc/encoding.h"

namespace weft {
namespace {

// A short program stays within this, and is spared clearing a huge page that it would hardly use.
constexpr size_t kSmallPagePrefix = 2 * kMiB;

}  // namespace

std::unique_ptr<Regions> Regions::reserve(size_t heap_size, uintptr_t range, size_t region_size, bool trap_stale) {
  uintptr_t lowest = kEncodingBase + kPreferredHeap;
  std::byte* start = reserve_memory_within(lowest, lowest, kEncodingBase + range, heap_size,
                                           trap_stale ? Protection::kNone : Protection::kReadWrite);
  if (!start) return nullptr;
  if (!trap_stale && heap_size > kSmallPagePrefix) {
    prefer_huge_pages(start + kSmallPagePrefix, heap_size - kSmallPagePrefix);
  }
  return std::make_unique<Regions>(std::span(start, heap_size), region_size, trap_stale);
}

Regions::Regions(std::span<std::byte> memory, size_t region_size, bool trap_stale)
    : memory_(memory),
      shift_(std::countr_zero(region_size)),
      trap_stale_(trap_stale),
      regions_(std::make_unique<Region[]>(capacity())) {
  for (size_t i = 0; i < capacity(); ++i) regions_[i].top = regions_[i].bottom = memory.data() + (i << shift_);
  counts_[static_cast<size_t>(RegionKind::kFree)].store(capacity(), std::memory_order_relaxed);
}

Regions::~Regions() { release_memory(memory_.data(), memory_.size()); }

bool Regions::is_young(Ref object) const {
  const Region& region = containing(object);
  return region.kind == RegionKind::kEden || region.kind == RegionKind::kSurvivor || region.youth > 0;
}

void Regions::spare_huge_page(std::byte* start) const {
  auto offset = static_cast<size_t>(start - memory_.data());
  prefer_small_pages(memory_.data(),
                     std::min(align_up(offset + kSmallPagePrefix / 2, kSmallPagePrefix), memory_.size()));
}

Region* Regions::take(RegionKind kind) {
  MutexLock lock(mutex_);
  Region* region = find_free_run(1);
  if (region) set_kind(*region, kind);
  return region;
}

Region* Regions::take_humongous(size_t bytes) {
  MutexLock lock(mutex_);
  Region* head =
      regions_for(bytes) + reserve_count() <= count(RegionKind::kFree) ? find_free_run(regions_for(bytes)) : nullptr;
  if (!head) return nullptr;
  head->run_length = static_cast<uint32_t>(regions_for(bytes));
  for (Region& region : std::span(head, regions_for(bytes))) {
    bool was_used = region.is_used;
    set_kind(region, RegionKind::kHumongous);
    region.needs_zeroing = was_used;
    region.humongous_head = head;
    region.top.store_relaxed(std::min(end_of(region), head->bottom + bytes));
  }
  return head;
}

void Regions::zero_humongous(Region& head, size_t bytes) const {
  for (const Region& region : std::span(&head, regions_for(bytes))) {
    if (region.needs_zeroing)
      std::memset(region.bottom, 0, static_cast<size_t>(region.top.load_relaxed() - region.bottom));
  }
}

// Lowest first, which reuses memory that is committed and likely to be cached.
Region* Regions::find_free_run(size_t length) {
  auto is_free = [](const Region& region) { return region.kind == RegionKind::kFree; };
  Region* begin = regions_.get();
  Region* end = begin + capacity();
  auto search = [&](Region* from) {
    return std::search_n(from, end, length, true, [&](const Region& region, bool) { return is_free(region); });
  };
  Region* first_free = std::find_if(begin + search_start_, end, is_free);
  Region* run = search(first_free);
  if (run == end && trap_stale_) run = search(begin);
  if (run == end) return nullptr;
  search_start_ = static_cast<size_t>((trap_stale_ ? run : first_free) - begin);
  return run;
}

void Regions::set_kind(Region& region, RegionKind kind) {
  if (kind == region.kind) return;
  size_t index = index_of(region.bottom);
  counts_[static_cast<size_t>(region.kind)].fetch_sub(1, std::memory_order_relaxed);
  counts_[static_cast<size_t>(kind)].fetch_add(1, std::memory_order_relaxed);
  region.kind = kind;
  if (kind == RegionKind::kFree) {
    if (trap_stale_) return uncommit(region);
    search_start_ = std::min(search_start_, index);
  } else if (!region.is_committed) {
    if (trap_stale_) WEFT_CHECK(protect_memory(region.bottom, region_size(), Protection::kReadWrite));
    region.is_committed = true;
    committed_count_.fetch_add(1, std::memory_order_relaxed);
  }
  region.is_used = true;
  touched_count_ = std::max(touched_count_, index + 1);
}

void Regions::uncommit(Region& region) {
  discard_memory(region.bottom, region_size());
  if (trap_stale_) WEFT_CHECK(protect_memory(region.bottom, region_size(), Protection::kNone));
  region.is_committed = region.is_used = false;
  committed_count_.fetch_sub(1, std::memory_order_relaxed);
}

size_t Regions::sample_kinds(size_t most, FunctionRef<void(RegionKind)> visit) {
  MutexLock lock(mutex_);
  const size_t stride = std::bit_ceil((touched_count_ + most - 1) / most);
  for (size_t i = 0; i < touched_count_; i += stride) visit(regions_[i].kind);
  return stride;
}

void Regions::reassign(Region& region, RegionKind kind, std::byte* top, Region* head) {
  MutexLock lock(mutex_);
  set_kind(region, kind);
  region.top.store_relaxed(top);
  region.humongous_head = head;
  if (head) head->run_length = static_cast<uint32_t>(&region - head) + 1;
  region.youth = 0;
  ++region.generation;
}

bool Regions::uncommit_one_above(size_t keep) {
  MutexLock lock(mutex_);
  for (size_t i = capacity(); i-- > 0 && committed_count() > keep;) {
    if (regions_[i].kind != RegionKind::kFree || !regions_[i].is_committed) continue;
    uncommit(regions_[i]);
    return true;
  }
  return false;
}

bool Regions::commit_one_ahead(size_t wanted) {
  Region* region = regions_.get();
  {
    MutexLock lock(mutex_);
    size_t in_use = used_count();
    if (trap_stale_ || committed_count() >= std::min(in_use + wanted, capacity())) return false;
    while (region->is_committed) ++region;
    region->is_committed = true;
    committed_count_.fetch_add(1, std::memory_order_relaxed);
  }
  populate_memory(region->bottom, region_size());
  return true;
}

}  // namespace weft
