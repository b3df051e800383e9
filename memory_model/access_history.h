// FastTrack (Flanagan and Freund, 2009): a variable remembers its last write and its last read, and more reads only
// once those are concurrent. Its word for reads goes through three forms, and a write empties it.
//
//   one read   the stamp itself
//   a set      a hash of the reads, which lie in a table of fixed size at a place that the hash decides. A set that has
//              been overwritten no longer fits its hash and counts as empty. The elements of an array share their sets
//   logged     a number of its own, and a bit for each twelfth of the clocks that has read it. Each clock keeps its
//   latest
//              read in its own ReadLog. This is for a set that keeps changing: its readers write nothing shared
//
// So nothing is ever locked or freed. The words are read and written relaxed, as each is a true fact by itself. Of two
// accesses within a few nanoseconds, each may miss the other.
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

namespace access_detail {

inline constexpr int kReaderShift = 40, kReaderGroups = 12;
inline constexpr Stamp kSetOfReads = make_epoch(kIndirect, 0);
inline constexpr Stamp kLoggedReads = kSetOfReads | Stamp{1} << (kReaderShift + kReaderGroups);

inline LoggedRead& entry_for(const ThreadClock& clock, Stamp name) {
  return clock.read_log().own[name % ReadLog::kEntries];
}
constexpr bool covers(Stamp stamp, Stamp access) {
  return share_epoch(stamp, access) && (mask_of(access) & ~mask_of(stamp)) == 0;
}

}  // namespace access_detail

// Does all that there is to do for an access, if that is nothing or one store. Otherwise it returns false, and the
// access needs check_read() or check_write(). So it does if `trace()` gives zero.
template <typename Trace>
[[gnu::always_inline]] inline bool try_check(ThreadClock& clock, AccessHistory& history, uint8_t mask, bool is_write,
                                             Trace trace) {
  using namespace access_detail;
  Stamp access = clock.epoch() | mask, write = history.write.load_relaxed(), reads = history.reads.load_relaxed();
  if (covers(write, access) || is_release(write)) return true;
  Shared<Stamp>* word = is_write ? &history.write : &history.reads;
  Stamp last = is_write ? write : reads;
  if (reads < kSetOfReads) {
    if (!is_write && covers(reads, access)) return true;
    if (!clock.knows(reads)) return false;
  } else {
    LoggedRead& entry = entry_for(clock, reads);
    if (is_write || entry.name.load_relaxed() != reads) return false;
    word = &entry.read;
    last = word->load_relaxed();
    if (covers(last, access)) return true;
    if (reads < kLoggedReads) return false;
  }
  if (!clock.knows(write)) return false;
  if (mask != kWholeVariable && share_epoch(last, access)) {
    // A group of narrow elements has room for one trace in any case.
    word->store_relaxed(last | mask);
    return true;
  }
  uint32_t number = trace();
  if (number == 0) return false;
  word->store_relaxed(make_access(clock.use_epoch(), number, mask));
  if (is_write && mask == kWholeVariable) history.reads.store_relaxed(0);
  return true;
}

// `access` is in the epoch of `clock`. Both record it.
Conflict check_read(const ThreadClock& clock, AccessHistory& history, Stamp access);
Conflict check_write(const ThreadClock& clock, AccessHistory& history, Stamp access);

}  // namespace weft
