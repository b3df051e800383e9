#pragma once

#include "base/futex.h"
#include "base/machine.h"

namespace weft {

// Spins in growing steps, for about as long in all as it costs to sleep and be woken.
class Backoff {
 public:
  // False, at once, when it is time to sleep instead.
  bool pause() {
    static const bool can_overlap = available_processors() > 1;
    if (pauses_ > kLongestStep || !can_overlap) return false;
    for (int i = 0; i < pauses_; i++) spin_pause();
    pauses_ *= 2;
    return true;
  }

 private:
  static constexpr int kLongestStep = 128;
  int pauses_ = 2;
};

}  // namespace weft
