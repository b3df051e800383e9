#include "runtime/threading/thread_locks.h"

#include "objects/bytecodes.h"
#include "runtime/threading/thread_object.h"

namespace weft {
namespace {

// Compilers guard a synchronized block with a catch-all handler that has monitorexit among its first instructions.
bool is_unlocking_handler(const Method& method, const ExceptionHandler& handler) {
  if (handler.catch_type_index != 0) return false;
  uint32_t bci = handler.handler;
  for (int seen = 0; seen < 3 && bci < method.code.size(); seen++, bci += instruction_length(method.code, bci)) {
    if (opcode_at(method.code, bci) == Opcode::kMonitorExit) return true;
  }
  return false;
}

// Frames do not record their locks, so that locking stays cheap and frames stay movable. The code tells how many.
size_t count_locks(const Activation& activation, bool is_entering) {
  const Method& method = *activation.method;
  uint32_t bci = activation.bci;
  if (is_entering) {
    if (method.code.empty() || bci == 0) return 0;  // It has yet to get the method's own lock.
    // Compiled code records the state in which it will go on, which is past the one-byte instruction.
    if (opcode_at(method.code, bci - 1) == Opcode::kMonitorEnter) --bci;
  }
  size_t count = method.is_synchronized() ? 1 : 0;
  for (const ExceptionHandler& handler : method.handlers) {
    if (handler.start <= bci && bci < handler.end && is_unlocking_handler(method, handler)) count++;
  }
  return count;
}

}  // namespace

Blocker blocker_of(Thread& thread) {
  if (!thread.sync) return {};
  // Relaxed: it only describes the thread.
  Activity activity = thread.sync->activity.load(std::memory_order_relaxed);
  switch (activity) {
    case Activity::kBlocked: return {activity, Blocker::Kind::kEntering, thread.sync->blocker->get()};
    case Activity::kWaiting:
    case Activity::kTimedWaiting: return {activity, Blocker::Kind::kWaiting, thread.sync->blocker->get()};
    case Activity::kParked:
    case Activity::kTimedParked:
      return {activity, Blocker::Kind::kParked,
              thread.carrier_object ? ThreadObject(thread.carrier_object).park_blocker() : nullptr};
    case Activity::kRunnable:
    case Activity::kSleeping: break;
  }
  return {activity};
}

std::vector<HeldLock> held_locks(Thread& thread, std::span<const Activation> activations) {
  std::vector<HeldLock> locks;
  bool is_entering = blocker_of(thread).kind == Blocker::Kind::kEntering;
  Ref* entry = thread.locks.top;
  for (size_t depth = 0; depth < activations.size(); depth++) {
    size_t count =
        depth + 1 < activations.size() ? count_locks(activations[depth], is_entering && depth == 0) : SIZE_MAX;
    for (; count > 0 && entry != thread.locks.base; count--) locks.push_back({LockStack::object_of(*--entry), depth});
  }
  return locks;
}

}  // namespace weft
