#include "runtime/threading/thread_locks.h"

#include <unordered_map>

#include "objects/bytecodes.h"
#include "runtime/threading/thread_object.h"
#include "threads/continuation_entry.h"
#include "threads/handshake.h"

namespace weft {
namespace {

constexpr std::string_view kOwnableName = "java/util/concurrent/locks/AbstractOwnableSynchronizer";
constinit KnownClass ownable_synchronizer(kOwnableName);
constinit KnownField<Ref> exclusive_owner(kOwnableName, "exclusiveOwnerThread");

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

std::span<const Ref> platform_lock_entries(const Thread& thread) {
  return {thread.locks.base, virtual_thread_entry(thread) ? thread.locks.base : thread.locks.top};
}

std::vector<HeldLock> held_locks(Thread& thread, std::span<const Activation> activations) {
  return held_locks(platform_lock_entries(thread), blocker_of(thread), activations);
}

std::vector<HeldLock> held_locks(std::span<const Ref> lock_entries, const Blocker& blocker,
                                 std::span<const Activation> activations) {
  std::vector<HeldLock> locks;
  bool is_entering = blocker.kind == Blocker::Kind::kEntering;
  auto entry = lock_entries.end();
  for (size_t depth = 0; depth < activations.size(); depth++) {
    size_t count =
        depth + 1 < activations.size() ? count_locks(activations[depth], is_entering && depth == 0) : SIZE_MAX;
    for (; count > 0 && entry != lock_entries.begin(); count--)
      locks.push_back({LockStack::object_of(*--entry), depth});
  }
  return locks;
}

Ref owner_of_synchronizer(Ref object) {
  return ownable_synchronizer.is_instance(object) ? exclusive_owner.get(object) : nullptr;
}

bool is_java_thread(const Thread& thread) {
  return thread.carrier_object && ThreadObject(thread.carrier_object).is_constructed();
}

std::vector<StoppedThread> stopped_java_threads() {
  std::vector<StoppedThread> threads;
  for_each_thread([&](Thread& thread) {
    if (is_java_thread(thread)) threads.push_back({&thread, blocker_of(thread)});
  });
  return threads;
}

std::vector<size_t> find_lock_owners(std::span<const StoppedThread> threads) {
  std::unordered_map<Ref, size_t> by_held_lock, by_thread_object;
  for (size_t i = 0; i < threads.size(); i++) {
    const LockStack& locks = threads[i].thread->locks;
    by_thread_object[threads[i].thread->carrier_object] = i;
    for (Ref entry : std::span(locks.base, locks.top)) {
      if (Ref lock = LockStack::object_of(entry); !threads[i].blocker.has_given_up(lock)) by_held_lock[lock] = i;
    }
  }
  auto look_up = [](const auto& map, Ref key) { return map.contains(key) ? map.at(key) : kNoThread; };
  std::vector<size_t> owners;
  owners.reserve(threads.size());
  for (const auto& [thread, blocker] : threads) {
    owners.push_back(blocker.kind == Blocker::Kind::kParked
                         ? look_up(by_thread_object, owner_of_synchronizer(blocker.object))
                         : look_up(by_held_lock, blocker.object));
  }
  return owners;
}

// Each thread waits for at most one other, so a walk that meets its own trail has found a cycle.
std::vector<std::vector<size_t>> find_deadlocks(std::span<const StoppedThread> threads) {
  std::vector<size_t> obstructors = find_lock_owners(threads);
  for (size_t i = 0; i < threads.size(); i++) {
    if (threads[i].blocker.kind == Blocker::Kind::kWaiting) obstructors[i] = kNoThread;
  }
  std::vector<size_t> reached_from(threads.size(), kNoThread);
  std::vector<std::vector<size_t>> cycles;
  for (size_t start = 0; start < threads.size(); start++) {
    size_t i = start;
    for (; i != kNoThread && reached_from[i] == kNoThread; i = obstructors[i]) reached_from[i] = start;
    if (i == kNoThread || reached_from[i] != start) continue;
    std::vector<size_t>& cycle = cycles.emplace_back(1, i);
    while (obstructors[cycle.back()] != i) cycle.push_back(obstructors[cycle.back()]);
  }
  return cycles;
}

}  // namespace weft
