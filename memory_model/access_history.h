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

constexpr Stamp reader_bit(uint32_t clock) { return Stamp{1} << (kReaderShift + clock % kReaderGroups); }
inline LoggedRead& entry_for(const ThreadClock& clock, Stamp name) {
  return clock.read_log().own[name % ReadLog::kEntries];
}
constexpr bool covers(Stamp stamp, Stamp access) {
  return share_epoch(stamp, access) && (mask_of(access) & ~mask_of(stamp)) == 0;
}
constexpr Stamp in_place_of(Stamp found, Stamp access) {
  return share_epoch(found, access) ? access | mask_of(found) : access;
}
inline bool races_with(const ThreadClock& clock, Stamp earlier, Stamp access) {
  return !clock.knows(earlier) && (mask_of(earlier) & mask_of(access)) != 0;
}

WEFT_KEEPS_REGISTERS void record_shared_read(const ThreadClock& clock, Shared<Stamp>& word, Stamp found, Stamp access);
WEFT_KEEPS_REGISTERS Stamp find_racing_read(const ThreadClock& clock, Stamp reads, Stamp access);

}  // namespace access_detail

// In all of these `access` is in the epoch of `clock`.

// Whether there is nothing to record or to check. The trace does not matter.
[[gnu::always_inline]] inline bool is_recorded(const ThreadClock& clock, const AccessHistory& history, Stamp access,
                                               bool is_write) {
  using namespace access_detail;
  Stamp write = history.write.load_relaxed(), reads = history.reads.load_relaxed();
  if (covers(write, access) || is_release(write)) return true;
  if (is_write) return false;
  if (reads < kSetOfReads) return covers(reads, access);
  const LoggedRead& entry = entry_for(clock, reads);
  return entry.name.load_relaxed() == reads && covers(entry.read.load_relaxed(), access);
}

// These two record the access.
[[gnu::always_inline]] inline Conflict check_read(const ThreadClock& clock, AccessHistory& history, Stamp access) {
  using namespace access_detail;
  Stamp write = history.write.load_relaxed(), reads = history.reads.load_relaxed();
  if (is_release(write)) return {};
  if (reads < kSetOfReads && clock.knows(reads))
    history.reads.store_relaxed(in_place_of(reads, access));
  else if (LoggedRead& entry = entry_for(clock, reads); reads >= kLoggedReads && entry.name.load_relaxed() == reads)
    entry.read.store_relaxed(in_place_of(entry.read.load_relaxed(), access));
  else
    record_shared_read(clock, history.reads, reads, access);
  return {races_with(clock, write, access) ? write : 0, true};
}

[[gnu::always_inline]] inline Conflict check_write(const ThreadClock& clock, AccessHistory& history, Stamp access) {
  using namespace access_detail;
  Stamp write = history.write.load_relaxed(), reads = history.reads.load_relaxed();
  if (is_release(write)) return {};
  history.write.store_relaxed(in_place_of(write, access));
  // The neighbours of a narrow element keep their reads, unless looking those up would slow every write.
  if (mask_of(access) == kWholeVariable || reads >= kLoggedReads) history.reads.store_relaxed(0);
  if (races_with(clock, write, access)) return {write, true};
  if (reads >= kSetOfReads) return {find_racing_read(clock, reads, access), false};
  return {races_with(clock, reads, access) ? reads : 0, false};
}

}  // namespace weft
