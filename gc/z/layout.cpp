#include "gc/z/layout.h"

#include "gc/thread_state.h"

namespace weft::z {
namespace {

void watch_region(const Region& region, bool is_on) {
  store<AccessMode::kPlain>(&colors->is_watched[region_number(region.bottom)], static_cast<uint8_t>(is_on));
}

}  // namespace

void RegionsOfGeneration::add_arrival(Region& region) {
  MutexLock lock(mutex_);
  arrivals_.push_back(&region);
}

void RegionsOfGeneration::admit_arrivals() {
  std::vector<Region*> arrivals;
  {
    MutexLock lock(mutex_);
    arrivals.swap(arrivals_);
  }
  for (Region* first : arrivals) {
    snapshot.add(*first, snapshot.regions.end_of(*first));
    for (const Region& region : first->run()) watch_region(region, true);
  }
}

Region* Layout::SuppliedSpace::next_region() {
  Region* region = heap_.take(kind_, regions_.region_size(), claimant_);
  if (region) heap_.settle(*region, kind_ == RegionKind::kOld ? kOldGeneration : kYoungGeneration);
  return region;
}

Layout::ColorTables::ColorTables(const Regions& regions) {
  size_t count = (heap_offset(regions.memory().data()) >> regions.shift()) + regions.capacity();
  bytes = align_up(kCacheLineSize + 2 * count, kPageSize);
  auto* memory = reinterpret_cast<uint8_t*>(
      reserve_memory_within(kPreferredCardTable, 0, kLowAddressLimit, bytes, Protection::kReadWrite));
  if (!memory) fatal("no address space below 2 GiB is left for the collector's tables");
  colors = new (memory) Colors{.bad = kFirstBadColors,
                               .region_shift = regions.shift(),
                               .good = memory + kCacheLineSize,
                               .is_watched = memory + kCacheLineSize + count};
  snapshot_barrier_switch = &colors->reported;
}

Layout::ColorTables::~ColorTables() { release_memory(std::exchange(colors, nullptr), bytes); }

Layout::Layout(const HeapSizes& sizes, std::unique_ptr<Regions> reserved)
    : owned_regions(std::move(reserved)),
      references(sizes.max),
      max_bytes_(sizes.max),
      reserve_bytes_(sizes.max >= 32 * sizes.region ? align_up(sizes.max / 128, sizes.region) : 0) {
  forget_thread_states();
  current = this;
}

size_t Layout::used_bytes() const {
  size_t in_regions = regions.used_count() * regions.region_size();
  return in_regions - std::min(in_regions, trimmed_bytes_.load(std::memory_order_relaxed));
}

size_t Layout::room_for(Claimant claimant) const {
  size_t taken = used_bytes();
  if (claimant == Claimant::kProgram) taken += static_cast<size_t>(held_bytes_.load(std::memory_order_relaxed));
  size_t limit = claimant == Claimant::kDeoptimization ? max_bytes_ + regions.region_size() : program_limit();
  return limit - std::min(limit, taken);
}

void Layout::hold_back(ptrdiff_t bytes) {
  held_bytes_.fetch_add(bytes, std::memory_order_relaxed);
  if (bytes < 0) progress.notify_all();
}

Region* Layout::take(RegionKind kind, size_t bytes, Claimant claimant) {
  if (claimant == Claimant::kCollector) return regions.take(kind);
  size_t charge = align_up(bytes, regions.region_size());
  MutexLock lock(taking_mutex_);
  if (room_for(claimant) < charge) return nullptr;
  Region* region = kind == RegionKind::kHumongous ? regions.take_humongous(bytes) : regions.take(kind);
  if (region) allocated_bytes_.fetch_add(charge, std::memory_order_relaxed);
  return region;
}

Region* Layout::take_humongous(size_t bytes, Claimant claimant) {
  return take(RegionKind::kHumongous, bytes, claimant);
}

void Layout::paint(const Region& region, Generation generation) {
  auto good = static_cast<uint8_t>(of(generation).both_colors() & ~colors->bad);
  store<AccessMode::kPlain>(&colors->good[region_number(region.bottom)], good);
  watch_region(region, generation == kOldGeneration);
}

void Layout::settle(Region& first, Generation generation) {
  for (const Region& region : first.run()) paint(region, generation);
  of(generation).region_count.fetch_add(first.run().size(), std::memory_order_relaxed);
  of(generation).add_arrival(first);
}

void Layout::promote(Region& first) {
  for (const Region& region : first.run()) paint(region, kOldGeneration);
  young.region_count.fetch_sub(first.run().size(), std::memory_order_relaxed);
  old.region_count.fetch_add(first.run().size(), std::memory_order_relaxed);
}

void Layout::release(Region& first) {
  std::span<Region> run = first.run();
  (is_old_at(first.bottom) ? old : young).region_count.fetch_sub(run.size(), std::memory_order_relaxed);
  trimmed_bytes_.fetch_sub(trimmed_.exchange(first.bottom, 0), std::memory_order_relaxed);
  for (Region& region : run) regions.release(region);
  progress.notify_all();
}

void Layout::trim(Region& first) {
  const Region& last = first.run().back();
  size_t tail = align_down(static_cast<size_t>(regions.end_of(last) - last.top.load_relaxed()), kPageSize);
  // A discard splits a huge page. The spare address space has room for only so many empty tails.
  bool is_worthwhile = tail > first.run().size() * regions.region_size() / 8 && trimmed_.of(first.bottom) == 0 &&
                       trimmed_bytes_.load(std::memory_order_relaxed) + tail <= max_bytes_;
  if (!is_worthwhile) return;
  discard_memory(regions.end_of(last) - tail, tail);
  trimmed_.set(first.bottom, static_cast<uint32_t>(tail));
  trimmed_bytes_.fetch_add(tail, std::memory_order_relaxed);
}

// The number of regions has a bound, whatever the size of the heap.
void Layout::flip_colors(Generation generation) {
  uint8_t both = of(generation).both_colors(), was_good = both & ~colors->bad, was_bad = both & colors->bad;
  colors->bad ^= both;
  for (uint8_t& good : std::span(colors->good + region_number(regions.memory().data()), regions.capacity()))
    good = good == was_good ? was_bad : good;
}

void Layout::update_snapshot_barrier() {
  uint8_t reported = old.snapshot.phase() == MarkingPhase::kClearingWeak ? kReportsAnyStore : 0;
  for (const RegionsOfGeneration* generation : {&young, &old}) {
    if (generation->snapshot.phase() != MarkingPhase::kIdle) reported |= kHasMarking;
    if (generation->snapshot.is_listening()) reported |= generation->both_colors();
  }
  store<AccessMode::kPlain>(&colors->reported, reported);
}

}  // namespace weft::z
