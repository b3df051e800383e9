// Chooses the allocations at which the stress mode moves every object, to expose references that are not rooted.
#pragma once

#include <cstdint>
#include <unordered_set>

#include "base/flags.h"
#include "base/mutex.h"

namespace weft {

class MoveStress {
 public:
  static bool is_on() { return flags.StressMoveInterval > 0 || flags.StressMoveAtNewCallers; }
  // Once for each allocation. Counts the stressed ones from 1, and gives 0 for the others.
  uint64_t next_round();

 private:
  Mutex mutex_;
  uint64_t allocations_ GUARDED_BY(mutex_) = 0;
  uint64_t rounds_ GUARDED_BY(mutex_) = 0;
  std::unordered_set<size_t> known_callers_ GUARDED_BY(mutex_);
};

}  // namespace weft
