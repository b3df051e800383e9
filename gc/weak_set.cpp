#include "gc/weak_set.h"

#include <algorithm>
#include <utility>

#include "gc/snapshot_barrier.h"

namespace weft {

Ref WeakSet::find(uint32_t hash, FunctionRef<bool(Ref)> matches) const {
  if (buckets_.empty()) return nullptr;
  for (uint32_t index = buckets_[bucket_of(hash)]; index != kNone; index = entries_[index].next) {
    const Entry& entry = entries_[index];
    if (entry.hash != hash) continue;
    if (Ref object = revive(load_root(&entry.object)); object && matches(object)) return object;
  }
  return nullptr;
}

void WeakSet::add(uint32_t hash, Ref object) {
  uint32_t index = first_free_;
  if (index != kNone) {
    first_free_ = entries_[index].next;
  } else {
    if (entries_.size() == buckets_.size()) grow();
    index = static_cast<uint32_t>(entries_.size());
    entries_.emplace_back();
  }
  entries_[index] = {object, hash, kNone};
  link(index);
  young_.push_back(index);
}

void WeakSet::sweep(const Heap& heap, FunctionRef<bool(Ref*)> update, bool young_only) {
  auto is_young_afterwards = [&](uint32_t index) {
    if (!update(&entries_[index].object)) remove(index);
    return entries_[index].object && heap.is_young(entries_[index].object);
  };
  if (young_only) {
    std::erase_if(young_, [&](uint32_t index) { return !is_young_afterwards(index); });
    return;
  }
  // An old object that a mixed pause leaves in place is young again.
  young_.clear();
  for (uint32_t index = 0; index < entries_.size(); ++index) {
    if (is_young_afterwards(index)) young_.push_back(index);
  }
}

// What has died was old when the snapshot's own pause swept the set, so it is not listed as young.
bool WeakSet::drop_some_dead(size_t& position) {
  constexpr size_t kEntriesPerSlice = 256;
  for (size_t end = std::min(position + kEntriesPerSlice, entries_.size()); position < end; ++position) {
    if (has_died(entries_[position].object)) remove(static_cast<uint32_t>(position));
  }
  return position < entries_.size();
}

void WeakSet::link(uint32_t index) {
  entries_[index].next = std::exchange(buckets_[bucket_of(entries_[index].hash)], index);
}

void WeakSet::remove(uint32_t index) {
  Entry& entry = entries_[index];
  uint32_t* link = &buckets_[bucket_of(entry.hash)];
  while (*link != index) link = &entries_[*link].next;
  *link = entry.next;
  entry = {nullptr, 0, std::exchange(first_free_, index)};
}

// No entry is free.
void WeakSet::grow() {
  constexpr size_t kFewestBuckets = 64;
  buckets_.assign(std::max(kFewestBuckets, 2 * buckets_.size()), kNone);
  for (uint32_t index = 0; index < entries_.size(); ++index) link(index);
}

}  // namespace weft
