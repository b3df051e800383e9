#include "runtime/continuations/unblocking.h"

#include "gc/global_handles.h"
#include "runtime/continuations/virtual_thread_object.h"
#include "runtime/interpreter/calls.h"
#include "runtime/support/allocation.h"
#include "threads/continuation_entry.h"
#include "threads/event_count.h"
#include "threads/handles.h"

namespace weft {
namespace {

constinit KnownField<bool, AccessMode::kVolatile> on_waiting_list_field(kVirtualThreadName, "onWaitingList");
constinit KnownField<Ref> next_unblocked_field(kVirtualThreadName, "next");
constinit KnownField<Ref> scheduler_field(kVirtualThreadName, "scheduler");
constinit KnownField<Ref> default_scheduler_field(kVirtualThreadName, "DEFAULT_SCHEDULER");
constinit KnownMethod unblock_method(kVirtualThreadName, "unblock", "()V");

// Dozing pays while carriers come by at least as often as a wake-up would take.
constexpr int64_t kDozeNanos = 150'000;
constexpr uint32_t kVisitsWorthDozing = 6;

enum UnblockList : uint8_t { kForUnblocker, kForCarriers, kUnblockListCount };

// The handle of an array that has the newest thread of each list. Its acquires pair with the release in publish().
constinit Shared<Ref*> unblock_lists;
constinit EventCount unblocker_wakeup;
constinit std::atomic<bool> is_dozing = false;
// Relaxed: it only steers the dozing.
constinit std::atomic<uint32_t> carrier_visits = 0;

// Makes `replace(head)` the head, and returns the old one. Threads are only pushed, or taken all at once.
Ref exchange_head(UnblockList list, FunctionRef<Ref(Ref)> replace) {
  Ref* handle = unblock_lists.load_acquire();
  if (!handle) return nullptr;
  Ref heads = load_root(handle);
  for (Ref head = load_element<Ref>(heads, list);;) {
    Ref found = compare_and_exchange_field<Ref>(heads, element_offset<Ref>(list), head, replace(head));
    if (found == head) return head;
    head = found;
  }
}

Ref take_list(UnblockList list) {
  return exchange_head(list, [](Ref) { return Ref{}; });
}

}  // namespace

Result<> prepare_unblocking(Thread& self) {
  if (unblock_lists.load_acquire()) return {};
  TRY(unblock_method.get(self));
  Ref* handle = new_global_handle(TRY(new_object_array(self, *object_class.if_loaded(), kUnblockListCount)));
  if (unblock_lists.publish(handle) != handle) delete_global_handle(handle);
  return {};
}

namespace {

// A thread is taken off its list before it gets the permit, so one that is still listed needs nothing more.
void list_for_unblocking(Ref thread, bool suits_carriers) {
  if (compare_and_exchange_field<int8_t>(thread, on_waiting_list_field.offset(), 0, 1) != 0) return;
  Ref older = exchange_head(suits_carriers ? kForCarriers : kForUnblocker, [&](Ref head) {
    next_unblocked_field.set(thread, head);
    return thread;
  });
  if (older) return;
  if (suits_carriers) may_have_threads_to_unblock.store(true, std::memory_order_relaxed);
  if (!suits_carriers || !is_dozing.load(std::memory_order_seq_cst)) unblocker_wakeup.notify_all();
}

}  // namespace

void unblock_virtual_thread(Ref thread) {
  // Any other scheduler might block the carrier, or run the thread on the spot.
  list_for_unblocking(thread,
                      virtual_thread_entry(*Thread::current()) &&
                          scheduler_field.get(thread) == default_scheduler_field.get(thread->klass()->mirror()));
}

bool has_threads_to_unblock() {
  Ref* handle = unblock_lists.load_acquire();
  return handle &&
         (load_element<Ref>(load_root(handle), kForUnblocker) || load_element<Ref>(load_root(handle), kForCarriers));
}

Ref take_unblocked_threads(Thread& self) {
  // The lists take turns, or a busy one would starve the other.
  static constinit UnblockList last_taken = kForCarriers;
  for (;;) {
    uint32_t ticket = unblocker_wakeup.ticket();
    bool dozes = carrier_visits.load(std::memory_order_relaxed) >= kVisitsWorthDozing;
    is_dozing.store(dozes, std::memory_order_seq_cst);
    for (int i = 0; i < kUnblockListCount; ++i) {
      last_taken = last_taken == kForCarriers ? kForUnblocker : kForCarriers;
      if (Ref newest = take_list(last_taken)) return newest;
    }
    carrier_visits.store(0, std::memory_order_relaxed);
    SafeRegion safe(self);
    unblocker_wakeup.wait(ticket, dozes ? Deadline::after_nanos(kDozeNanos) : Deadline::never());
  }
}

void unblock_listed_threads(Thread& self) {
  // Enough for the scheduler to start a carrier.
  constexpr ptrdiff_t kStackSlotsNeeded = ptrdiff_t{16} * 1024;
  if (self.last_frame.return_slot() - self.stack_limit < kStackSlotsNeeded) return;
  may_have_threads_to_unblock.store(false, std::memory_order_relaxed);
  Rooted next(self, take_list(kForCarriers));
  if (!next.get()) return;
  carrier_visits.fetch_add(1, std::memory_order_relaxed);
  // The library has yet to make the carrier the current thread again, and unblock() expects a platform thread.
  Rooted unmounting(self, std::exchange(self.current_object, self.carrier_object));
  Method& unblock = *unblock_method.get(self).value();
  while (Ref thread = next.get()) {
    next.set(next_unblocked_field.get(thread));
    next_unblocked_field.set(thread, nullptr);
    on_waiting_list_field.set(thread, false);
    Rooted kept(self, thread);
    if (call(self, unblock, thread).ok()) continue;
    // The carrier's own queue could not grow in a full heap. The unblocker submits to another.
    self.pending_exception = nullptr;
    compare_and_exchange_field<int32_t>(kept.get(), virtual_state_field.offset(),
                                        static_cast<int32_t>(VirtualState::kUnblocked),
                                        static_cast<int32_t>(VirtualState::kBlocked));
    list_for_unblocking(kept.get(), false);
  }
  self.current_object = unmounting.get();
}

}  // namespace weft
