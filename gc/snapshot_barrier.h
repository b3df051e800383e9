// What threads owe a concurrent marking. It finds all that was reachable when it began (snapshot at the beginning), and
// takes whatever is allocated later for live. So a thread reports each reference that it overwrites, and each that it
// takes from a weak place. No safepoint may come between reading such a reference and reporting it.
//
// Nothing here reaches a safepoint, and all of it accepts null.
#pragma once

#include "gc/encoding.h"
#include "memory_model/access_mode.h"

namespace weft {

// A byte below 2 GiB, where compiled code can test it in one instruction. It is turned on in a pause. Relaxed: the slow
// paths find out the rest.
inline constinit uint8_t* snapshot_barrier_switch = nullptr;
inline bool is_snapshot_barrier_on() { return load<AccessMode::kPlain>(snapshot_barrier_switch) != 0; }

// The slow paths, for a Running thread.
void keep_in_snapshot(Ref object);
Ref read_referent_while_marking(Ref reference, bool keeps_alive);
bool has_died_in_snapshot(Ref object);
// Before `value` is stored in a narrow slot: keeps what the slot holds in the snapshot, and remembers the slot if
// `value` is in a region that is going to be evacuated. The switch stays on for that after the marking has ended.
void note_store(NarrowRef* slot, Ref value);
// The same two duties for a bulk copy, before and after it.
void note_overwrites(const NarrowRef* slots, size_t count);
void note_copied(NarrowRef* slots, size_t count);

inline void keep_alive(Ref object) {
  if (is_snapshot_barrier_on()) [[unlikely]]
    keep_in_snapshot(object);
}

// Marking has ended without reaching the object, and the weak tables are being swept. Its memory and its class stay
// readable until all of them have been.
inline bool has_died(Ref object) { return is_snapshot_barrier_on() && has_died_in_snapshot(object); }

// For an object just read from a weak table or handle: null if it has died, and otherwise safe to use.
inline Ref revive(Ref object) {
  if (has_died(object)) return nullptr;
  keep_alive(object);
  return object;
}

}  // namespace weft
