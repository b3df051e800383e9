// What the collector keeps for each thread. It belongs to the thread, or to whoever has stopped it.
#pragma once

#include "gc/barrier_log.h"
#include "gc/encoding.h"
#include "gc/stack_summary.h"

namespace weft {

// A heap slot, and what the collector wants known about it, in the upper 16 bits.
using SlotNote = uint64_t;

struct CollectorThreadState {
  BarrierLog<NarrowRef>::Buffer kept_objects;
  BarrierLog<SlotNote>::Buffer stored_slots;
  StackSummary stack;
  uint64_t epoch = 0;
};

struct BarrierLogs {
  BarrierLog<NarrowRef> kept_objects;  // Unmarked objects of the snapshot.
  BarrierLog<SlotNote> stored_slots;
};
BarrierLogs& barrier_logs();

CollectorThreadState& collector_state_of(Thread& thread);
// For a stopped thread.
void hand_in_barrier_buffers(Thread& thread);
// In a pause after which every address may mean something else: empties the logs, and every thread's state.
void forget_thread_states();

}  // namespace weft
