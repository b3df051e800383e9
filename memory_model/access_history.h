// FastTrack (Flanagan and Freund, 2009): a variable remembers its last write and its last read, and more reads only
// while those are concurrent.
//
// Such a set of reads lies in a table of fixed size, at a place that its contents decide, and the variable holds their
// hash. A set that has been overwritten no longer fits its hash and counts as empty. So no set is ever locked or freed.
//
// The words are read and written without a lock, relaxed, as each is a true fact by itself. Of two accesses within a
// few nanoseconds, each may miss the other.
#pragma once

#include "memory_model/vector_clock.h"

namespace weft {

struct AccessHistory {
  Shared<Stamp> write;  // Once this is a release, the variable is one for synchronising and is no longer checked.
  Shared<Stamp> reads;
};

// An earlier access that races with the present one, if `stamp` is not zero.
struct Conflict {
  Stamp stamp = 0;
  bool is_write = false;
};

// `access` is in the epoch of `clock`. Both record it.
Conflict check_read(const ThreadClock& clock, AccessHistory& history, Stamp access);
Conflict check_write(const ThreadClock& clock, AccessHistory& history, Stamp access);

}  // namespace weft
