// A copy or fill of any size must not hold up a safepoint, so a large one is done in chunks with polls between.
#pragma once

#include <algorithm>

#include "base/units.h"
#include "threads/handles.h"
#include "threads/result.h"

namespace weft {

// A multiple of every element size, so that no element is torn.
inline constexpr size_t kBulkBytesBetweenPolls = kMiB;

// Calls `step(source, target, offset, size)`, which returns Result<>, for chunks that cover `bytes`, until one throws.
// The objects may be null. A safepoint only between chunks. Nothing is rooted during a step, so a fault in one may drop
// the C++ frames.
template <typename Step>
Result<> for_each_bulk_chunk(Thread& self, Ref source, Ref target, size_t bytes, bool backwards, Step step) {
  if (bytes <= kBulkBytesBetweenPolls) [[likely]]
    return step(source, target, size_t{0}, bytes);
  for (size_t done = 0; done < bytes;) {
    if (done > 0 && self.poll_requested()) {
      Rooted kept_source(self, source), kept_target(self, target);
      self.poll_slow();
      source = kept_source.get();
      target = kept_target.get();
    }
    size_t size = std::min(kBulkBytesBetweenPolls, bytes - done);
    TRY(step(source, target, backwards ? bytes - done - size : done, size));
    done += size;
  }
  return {};
}

}  // namespace weft
