#include "threads/thread_control.h"

#include <algorithm>
#include <utility>

#include "base/virtual_memory.h"
#include "threads/hold_ups.h"

namespace weft {

ThreadControl::ThreadControl() {
  thread.control = this;
  thread.local_handles = &handles;
}

ThreadControl::~ThreadControl() {
  if (mapped_stack_bytes != 0) release_memory(thread.stack_end, mapped_stack_bytes);
}

bool ThreadControl::try_claim() {
  ThreadState expected = ThreadState::kSafe;
  // Relaxed: it only keeps a spinning requester from taking the line away from a running thread.
  if (thread.state.load(std::memory_order_relaxed) != expected) return false;
  // Pairs with the release in enter_safe_region() or end_claim().
  return thread.state.compare_exchange_strong(expected, ThreadState::kClaimed, std::memory_order_acquire);
}

void ThreadControl::end_claim() {
  // Pairs with the acquire in try_resume() or try_claim(): publishes what the claimant wrote.
  thread.state.store(ThreadState::kSafe, std::memory_order_release);
}

void ThreadControl::post(HandshakeRequest& request) {
  request.next = mailbox.load(std::memory_order_relaxed);
  // Pairs with the acquire in serve_requests(): publishes the request and what its closure captured.
  while (!mailbox.compare_exchange_weak(request.next, &request, std::memory_order_release)) {
  }
  // Pairs with the acquire that clears the bit: whoever clears it finds the request.
  thread.poll_word.fetch_or(kHandshakeBit, std::memory_order_release);
}

// Relaxed: the end of the claim publishes both.
void ThreadControl::post_first(HandshakeRequest& request) {
  first_request = &request;
  thread.poll_word.fetch_or(kHandshakeBit, std::memory_order_relaxed);
}

std::string_view ThreadControl::serve(HandshakeRequest& request) {
  std::string_view name = request.name;
  (*request.closure)(thread);
  // Pairs with the acquire in try_finish(): publishes what the closure wrote.
  request.done.store(true, std::memory_order_release);
  return name;
}

std::string_view ThreadControl::serve_first_request() {
  return first_request ? serve(*std::exchange(first_request, nullptr)) : std::string_view();
}

std::string_view ThreadControl::serve_requests() {
  // Both pair with post().
  thread.poll_word.fetch_and(~kHandshakeBit, std::memory_order_acquire);
  HandshakeRequest* request = mailbox.exchange(nullptr, std::memory_order_acquire);
  std::string_view name = serve_first_request();
  while (request) {
    name = serve(*std::exchange(request, request->next));
    thread.may_have_changed = true;
  }
  return name;
}

// Relaxed: the caller holds a lock that keeps the list's reference.
void ThreadControl::retain() { references.fetch_add(1, std::memory_order_relaxed); }

void ThreadControl::release() {
  // Pairs with itself: every other holder has finished before the last one frees.
  if (references.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
}

namespace {

// Relaxed: the bits only say what to do next; the state and the mailbox carry the order.
bool has_poll_bit(const Thread& thread, uint32_t bit) { return thread.poll_word.load(std::memory_order_relaxed) & bit; }

void serve_own_requests(Thread& self) {
  if (!has_poll_bit(self, kHandshakeBit)) return;
  HoldUp hold_up(self, HoldUpKind::kHandshake, "");
  hold_up.set_cause(self.control->serve_requests());
  thread_progress.notify_all();
}

}  // namespace

void Thread::poll_slow() {
  WEFT_ASSERT(is_running());
  serve_own_requests(*this);
  if (has_poll_bit(*this, kStopBit)) wait_to_resume();
}

void Thread::announce_safe() {
  if (int64_t never = 0; hold_up_recorder && has_poll_bit(*this, kStopBit))
    control->stopped_at.compare_exchange_strong(never, monotonic_nanos(), std::memory_order_relaxed);
  thread_progress.notify_all();
}

void Thread::wait_to_resume() {
  const int64_t start = hold_up_recorder ? monotonic_nanos() : 0;
  // Relaxed: the count decides only who goes first.
  threads_resuming.fetch_add(1, std::memory_order_relaxed);
  if (is_running()) enter_safe_region();
  for (;;) {
    uint32_t ticket = claims_ended.ticket();
    if (!has_poll_bit(*this, kStopBit) && try_resume()) break;
    monotonic_nanos() < spin_for_safepoint_until.load(std::memory_order_relaxed) ? spin_pause()
                                                                                 : claims_ended.wait(ticket);
  }
  if (threads_resuming.fetch_sub(1, std::memory_order_relaxed) == 1) thread_progress.notify_all();
  // A new stop waits for the next poll, so the thread gets somewhere between any two.
  serve_own_requests(*this);
  // A safepoint reports itself. A closure that ran in the thread's place held it up only once it wanted to resume.
  if (const auto& served = control->served_in_place; served.end > start)
    hold_up_recorder->add_hold_up(*this, HoldUpKind::kHandshake, served.name,
                                  {std::max(start, served.start), served.end, 0});
}

}  // namespace weft
