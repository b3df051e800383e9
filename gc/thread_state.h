// What the collector keeps for each thread. It belongs to the thread, or to whoever has stopped it.
#pragma once

#include "gc/barrier_log.h"
#include "gc/snapshot.h"
#include "gc/stack_summary.h"

namespace weft {

// A heap slot, and what the collector wants known about it, in the upper 16 bits.
using SlotNote = uint64_t;

struct CollectorThreadState {
  std::array<BarrierLog<Ref>::Buffer, kGenerationCount> kept_objects;
  BarrierLog<SlotNote>::Buffer stored_slots;
  StackSummary stack;
  int64_t owed_nanos = 0;  // Of work for the collector; see gc/z/assists.h.
  uint64_t epoch = 0;
};

struct BarrierLogs {
  std::array<BarrierLog<Ref>, kGenerationCount> kept_objects;  // Unmarked objects of each snapshot.
  BarrierLog<SlotNote> stored_slots;
};
BarrierLogs& barrier_logs();

CollectorThreadState& collector_state_of(Thread& thread);
// For a stopped thread.
void hand_in_barrier_buffers(Thread& thread);
// In a pause after which every address may mean something else: empties the logs, and every thread's state.
void forget_thread_states();

}  // namespace weft
