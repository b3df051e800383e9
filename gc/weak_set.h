#pragma once

#include <vector>

#include "gc/heap.h"

namespace weft {

// Objects by a hash of their contents, held weakly. The entries lie side by side and keep their positions, so a sweep
// chases no pointers and can be done in slices. Not thread-safe. Nothing here reaches a safepoint.
class WeakSet {
 public:
  // Null if there is none. `matches` is not shown objects that have died, and the result is safe to use.
  Ref find(uint32_t hash, FunctionRef<bool(Ref)> matches) const;
  void add(uint32_t hash, Ref object);

  // As RootSource::sweep_weak.
  void sweep(const Heap& heap, FunctionRef<bool(Ref*)> update, bool young_only);
  // One slice of RootSource::sweep_dead. `position` starts at zero. False once there is nothing left to look at.
  bool drop_some_dead(size_t& position);

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Entry {
    Ref object;  // Null if the entry is free.
    uint32_t hash;
    uint32_t next;  // In its bucket, or among the free.
  };

  size_t bucket_of(uint32_t hash) const { return hash & (buckets_.size() - 1); }
  void link(uint32_t index);
  void remove(uint32_t index);
  void grow();

  std::vector<Entry> entries_;
  std::vector<uint32_t> buckets_;
  // The entries whose objects may be young.
  std::vector<uint32_t> young_;
  uint32_t first_free_ = kNone;
};

}  // namespace weft
