// One clock's latest reads of widely read variables; see access_history.h. A new entry displaces an old one.
#pragma once

#include <memory>

#include "memory_model/shared.h"
#include "memory_model/stamp.h"

namespace weft {

// Only the clock's owner writes an entry.
struct LoggedRead {
  void replace(Stamp new_name, Stamp new_read) {
    // The releases pair with the acquires below, so that no read is taken for another variable's.
    read.store_release(0);
    name.store_release(new_name);
    read.store_release(new_read);
  }
  // For any thread. Zero unless the name agrees with `wanted` in `bits`.
  Stamp read_of(Stamp wanted, Stamp bits) const {
    Stamp before = name.load_acquire(), found = read.load_acquire();
    return (((before ^ wanted) | (name.load_relaxed() ^ wanted)) & bits) == 0 ? found : 0;
  }

  Shared<Stamp> name, read;
};

// All zeros at first, so that it costs only the pages that are used.
struct ReadLog {
  static constexpr uint32_t kEntries = 1 << 13;

  LoggedRead own[kEntries];
  // For the variables that this clock has begun to log: the set of reads that each had then.
  LoggedRead inherited[kEntries];
  uint32_t logged_count;
  // The last change to a set of reads, which the next element of an array is likely to need too.
  Stamp last_found, last_access, last_result;
};

}  // namespace weft
