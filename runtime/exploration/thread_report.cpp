#include "runtime/exploration/thread_report.h"

#include <fmt/core.h>

#include "gc/global_handles.h"
#include "runtime/continuations/inspection.h"
#include "runtime/continuations/virtual_thread_object.h"
#include "runtime/threading/thread_object.h"
#include "threads/stack_walk.h"

namespace weft::exploration {
namespace {

constexpr size_t kMostFramesShown = 24, kMostUnmountedShown = 32;
constexpr std::string_view kOwnableSynchronizer = "java/util/concurrent/locks/AbstractOwnableSynchronizer";

constinit KnownClass ownable_synchronizer_class(kOwnableSynchronizer);
constinit KnownField<Ref> synchronizer_owner(kOwnableSynchronizer, "exclusiveOwnerThread");
constinit KnownField<Ref> reported_continuation(kVirtualThreadName, "cont");
constinit KnownField<Ref> reported_carrier(kVirtualThreadName, "carrierThread");

Ref find_thread_object(Run& run, ThreadIdentity identity) {
  for (const auto& thread : run.scheduler.threads()) {
    if (~int64_t{thread->id} == identity) return thread->self.carrier_object;
  }
  auto found = run.virtual_threads.find(identity);
  return found == run.virtual_threads.end() ? nullptr : load_weak_handle(found->second);
}

std::string mention_owner(Ref owner) { return owner ? fmt::format(", which \"{}\" holds", name_of_thread(owner)) : ""; }

using ActivationVisitor = FunctionRef<bool(Method&, uint32_t bci)>;

std::string describe_thread(Ref thread_object, std::string_view doing, FunctionRef<void(ActivationVisitor)> walk) {
  std::string text = fmt::format("  \"{}\" {}\n", name_of_thread(thread_object), doing);
  size_t shown = 0;
  walk([&](Method& method, uint32_t bci) {
    if (method.is_hidden) return true;
    text += fmt::format("\tat {}.{}({})\n", method.holder->external_name(), method.name->view(),
                        method.is_native() ? "Native Method" : model::source_position(method, bci));
    return ++shown < kMostFramesShown;
  });
  return text;
}

std::string describe_unmounted(Run& run, ThreadIdentity identity, Ref thread) {
  VirtualState state = state_of_virtual_thread(thread);
  std::string doing = "waits for a carrier";
  if (auto claim = run.monitors.unmounted_claims.find(identity); claim != run.monitors.unmounted_claims.end())
    doing = describe_claim(run, claim->second);
  else if (state == VirtualState::kParked || state == VirtualState::kTimedParked)
    doing = describe_parking(run, thread);
  return describe_thread(thread, doing, [&](ActivationVisitor visit) {
    walk_unmounted_activations(reported_continuation.get(thread), nullptr, visit);
  });
}

}  // namespace

std::string describe_claim(Run& run, const MonitorClaim& claim) {
  Ref object = run.names.object(run.heap[claim.monitor].object);
  std::string label = run.journal.label(*Thread::current(), object);
  if (!claim.is_waiting) {
    return fmt::format("waits for the lock of {}{}", label,
                       mention_owner(find_thread_object(run, run.monitors.owner_of(claim.monitor))));
  }
  return thread_class.is_instance(object) ? fmt::format("waits for \"{}\" to end", name_of_thread(object))
                                          : "waits to be notified on " + label;
}

std::string describe_choice_of_waiter(Run& run, model::Location monitor, size_t waiter) {
  Ref chosen = find_thread_object(run, run.monitors.waiter_at(monitor, waiter));
  return fmt::format("wakes only \"{}\", of {} waiters", chosen ? name_of_thread(chosen) : "",
                     run.monitors.count_waiters(monitor));
}

std::string describe_parking(Run& run, Ref thread_object) {
  Ref blocker = ThreadObject(thread_object).park_blocker();
  if (!blocker) return "is parked";
  return "is parked on " + run.journal.label(*Thread::current(), blocker) +
         mention_owner(ownable_synchronizer_class.is_instance(blocker) ? synchronizer_owner.get(blocker) : nullptr);
}

std::string describe_threads(Run& run) {
  std::string text;
  for (const auto& thread : run.scheduler.threads()) {
    if (thread->is_service) continue;
    text += describe_thread(thread->self.current_object, thread->wait ? thread->wait->describe() : "is running",
                            [&](ActivationVisitor visit) { walk_activations(thread->self, visit); });
  }
  size_t unmounted = 0;
  for (auto [identity, handle] : run.virtual_threads) {
    Ref thread = load_weak_handle(handle);
    if (!thread || reported_carrier.get(thread) || state_of_virtual_thread(thread) == VirtualState::kTerminated)
      continue;
    if (++unmounted <= kMostUnmountedShown) text += describe_unmounted(run, identity, thread);
  }
  if (unmounted > kMostUnmountedShown)
    text += fmt::format("  and {} more virtual threads\n", unmounted - kMostUnmountedShown);
  return text;
}

}  // namespace weft::exploration
