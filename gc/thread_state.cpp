#include "gc/thread_state.h"

#include "threads/attach.h"

namespace weft {
namespace {

// Changes only in a pause. A state from an earlier epoch is emptied when it is next used.
constinit uint64_t thread_state_epoch = 0;

class ThreadStateOwner final : public ThreadObserver {
 public:
  ThreadStateOwner() { add_thread_observer(*this); }
  void on_detach(Thread& thread) override {
    hand_in_barrier_buffers(thread);
    delete static_cast<CollectorThreadState*>(std::exchange(thread.collector_state, nullptr));
  }
};
// Neither is ever destroyed: daemon threads outlive static destructors.
[[clang::no_destroy]] ThreadStateOwner thread_state_owner;
[[clang::no_destroy]] BarrierLogs shared_barrier_logs;

}  // namespace

BarrierLogs& barrier_logs() { return shared_barrier_logs; }

CollectorThreadState& collector_state_of(Thread& thread) {
  auto* state = static_cast<CollectorThreadState*>(thread.collector_state);
  if (state && state->epoch == thread_state_epoch) [[likely]]
    return *state;
  delete state;
  state = new CollectorThreadState{.epoch = thread_state_epoch};
  thread.collector_state = state;
  return *state;
}

void hand_in_barrier_buffers(Thread& thread) {
  if (!thread.collector_state) return;
  CollectorThreadState& state = collector_state_of(thread);
  for (Generation generation : {kOldGeneration, kYoungGeneration})
    barrier_logs().kept_objects[generation].hand_in(state.kept_objects[generation]);
  barrier_logs().stored_slots.hand_in(state.stored_slots);
}

void forget_thread_states() {
  ++thread_state_epoch;
  for (BarrierLog<Ref>& log : barrier_logs().kept_objects) log.clear();
  barrier_logs().stored_slots.clear();
}

}  // namespace weft
