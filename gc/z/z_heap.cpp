#include "gc/z/z_heap.h"

#include "base/clock.h"
#include "base/flags.h"
#include "gc/heap_image.h"
#include "gc/tlab.h"
#include "threads/hold_ups.h"

namespace weft::z {
namespace {

// A program that stays below this never needs the background thread.
constexpr size_t kFirstWakeUp = 6 * kMiB;
// More may never be touched.
constexpr size_t kLargestPopulated = 8 * kMiB;

}  // namespace

ZHeap::ZHeap(const HeapSizes& sizes, std::unique_ptr<Regions> regions) : RegionHeap(sizes, sizes, std::move(regions)) {
  size_t first = flags.ZCollectionInterval > 0 ? 0 : kFirstWakeUp;
  wake_at_.store(flags.StressConcurrentCycles ? 0 : std::min(first, collector_.policy().young_trigger()),
                 std::memory_order_relaxed);
  if (flags.DumpSharedSpaces) wake_at_.store(SIZE_MAX, std::memory_order_relaxed);  // Nothing may move.
  log_heap_start(*this, layout_.regions.memory(), sizes);
}

bool ZHeap::admit_image(const HeapImage& image) {
  return allocate_image(layout_.regions, layout_.old_space, image.size);
}

std::byte* ZHeap::allocate_slow(Thread& self, size_t size) {
  if (size > layout_.program_limit()) return nullptr;
  // Half of them rely on the remembered set, and so show up a missing barrier.
  if (uint64_t round = MoveStress::is_on() ? stress_.next_round() : 0)
    collect_and_wait(self, {round % 2 ? Effort::kMinor : Effort::kMajor, name_of(CollectionCause::kStress)});
  assists_.levy(self, bypasses_tlab(self.tlab, size) ? size : size + next_tlab_size(self.tlab));
  await_committed_region(self);
  std::byte* memory = try_allocate(self, size, Claimant::kProgram);
  if (!memory) return allocate_after_stall(self, size);
  if (size_t due = wake_at_.load(std::memory_order_relaxed);
      layout_.allocated_bytes() >= due && wake_at_.compare_exchange_strong(due, SIZE_MAX, std::memory_order_relaxed)) {
    wake_background();
  }
  return memory;
}

// A page fault can take milliseconds, for which no pause should have to wait.
void ZHeap::await_committed_region(Thread& self) {
  if (layout_.regions.spare_committed_count() > 0 || layout_.allocated_bytes() < kFirstWakeUp ||
      sizes_.region > kLargestPopulated) {
    return;
  }
  SafeRegion safe(self);
  layout_.regions.commit_one_ahead(1);
}

// A safepoint only for a humongous object, and then before it has one.
std::byte* ZHeap::try_allocate(Thread& self, size_t size, Claimant claimant) {
  if (size <= layout_.regions.largest_ordinary_object()) return allocate_from_eden(layout_.eden, self.tlab, size);
  Region* head = layout_.take_humongous(size, claimant);
  if (!head) return nullptr;
  {
    SafeRegion safe(self);
    layout_.regions.zero_humongous(*head, size);
    if (size <= kLargestPopulated) populate_memory(head->bottom, align_up(size, kPageSize));
  }
  head->youth = 2;
  layout_.settle(*head, kYoungGeneration);
  self.tlab.retired_bytes += size;
  return head->bottom;
}

std::byte* ZHeap::allocate_after_stall(Thread& self, size_t size) {
  // Other threads may take what a collection frees, or a large object may find no run of regions.
  constexpr int kMostUtmostEfforts = 8;
  const bool is_large = size > layout_.regions.largest_ordinary_object();
  const auto needed = align_up(size, sizes_.region);
  HoldUp hold_up(self, HoldUpKind::kAllocationStall, "Allocation Stall");
  int64_t start = monotonic_nanos();
  std::byte* memory = nullptr;
  auto succeeds = [&] { return (memory = try_allocate(self, size, Claimant::kStalledLargeObject)) != nullptr; };
  for (int round = 0; !memory && round < 2 + kMostUtmostEfforts; ++round) {
    if (round > 2 && collector_.room_after_utmost() < needed) break;
    Effort effort = round == 0 ? Effort::kMinor : round == 1 ? Effort::kMajor : Effort::kUtmost;
    // Small objects must not take each region as it is freed, unless the large one is unlikely to fit anyway.
    bool has_priority = is_large && layout_.old_bytes() + needed <= layout_.program_limit();
    auto held = static_cast<ptrdiff_t>(has_priority ? needed : 0);
    layout_.hold_back(held);
    bool has_collector = await(self, {effort, "Allocation Stall"}, succeeds);
    layout_.hold_back(-held);
    if (!has_collector) break;
    if (!is_large && layout_.is_holding_back()) --round;
  }
  log_allocation_stall(self, monotonic_nanos() - start);
  return memory;
}

bool ZHeap::await(Thread& self, Request request, FunctionRef<bool()> is_satisfied) {
  Requests::Ticket ticket = requests_.add(request);
  bool is_started = wake_background();
  while (is_started) {
    uint32_t progress = layout_.progress.ticket();
    bool is_met = requests_.is_met(ticket);
    if (is_satisfied() || is_met) break;
    assists_.work_or_wait(self, progress);
  }
  requests_.withdraw(ticket);
  return is_started;
}

bool ZHeap::wake_background() {
  MutexLock lock(starting_mutex_);
  background_.wake();
  return background_.ensure_started();
}

void ZHeap::collect_and_wait(Thread& self, Request request) {
  await(self, request, [] { return false; });
}

void ZHeap::collect(Thread& self, CollectionCause cause) {
  if (cause != CollectionCause::kMetaspaceGrowth)
    return collect_and_wait(self,
                            {cause == CollectionCause::kMetaspace ? Effort::kUtmost : Effort::kFull, name_of(cause)});
  // Loaders whose objects are young would be kept by anything less.
  requests_.add({Effort::kFull, name_of(cause)});
  wake_background();
}

HeapUsage ZHeap::usage() const {
  size_t used = used_bytes(), committed = std::max(used, committed_bytes());
  size_t old = std::min(layout_.old.region_count.load(std::memory_order_relaxed), used / sizes_.region);
  RegionCounts counts{.eden = layout_.young.region_count.load(std::memory_order_relaxed), .old = old};
  return {sizes_.region, used, committed, counts, committed / sizes_.region - old};
}

size_t ZHeap::committed_bytes() const {
  return std::clamp(layout_.regions.committed_count() * sizes_.region, sizes_.initial, sizes_.max);
}

size_t ZHeap::used_bytes() const {
  size_t in_regions = std::min(layout_.used_bytes(), sizes_.max);
  return in_regions - std::min(in_regions, layout_.eden.unused_bytes());
}

}  // namespace weft::z
