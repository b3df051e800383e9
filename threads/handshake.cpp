#include "threads/handshake.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "base/clock.h"
#include "base/log.h"
#include "threads/backoff.h"
#include "threads/hold_ups.h"
#include "threads/thread_control.h"

namespace weft {
namespace {

// Bounds the cost of a notification that a thread missed as it became safe.
constexpr int64_t kLongestRequesterSleepMillis = 1;

void sleep_until_progress(uint32_t ticket) {
  thread_progress.wait(ticket, Deadline::after_millis(kLongestRequesterSleepMillis));
}

void post_request(HandshakeRequest& request, ThreadControl& target, const FunctionRef<void(Thread&)>& closure,
                  std::string_view name, HandshakeOrder order = HandshakeOrder::kAny) {
  request.closure = &closure;
  request.name = name;
  request.target = &target;
  target.retain();
  order == HandshakeOrder::kFirst ? target.post_first(request) : target.post(request);
}

// Serves the request in the target's place if that is in a safe region.
bool try_finish(HandshakeRequest& request) {
  // Pairs with the release in serve_requests().
  if (request.done.load(std::memory_order_acquire)) return true;
  if (!request.target->try_claim()) return false;
  const int64_t start = hold_up_recorder ? monotonic_nanos() : 0;
  const std::string_view name = request.target->serve_requests();
  if (hold_up_recorder) request.target->served_in_place = {name, start, monotonic_nanos()};
  request.target->end_claim();
  claims_ended.notify_all();
  thread_progress.notify_all();
  return true;
}

void finish_request(Thread& self, HandshakeRequest& request) {
  Backoff backoff;
  for (;;) {
    self.poll();
    if (try_finish(request)) break;
    if (backoff.pause()) continue;
    uint32_t ticket = thread_progress.ticket();
    if (try_finish(request)) break;
    SafeRegion safe(self);
    sleep_until_progress(ticket);
  }
  request.target->release();
}

// Stays Running, so only for the holder of the safepoint lock, whom nobody can need to stop.
void await_progress(FunctionRef<bool()> condition) {
  Backoff backoff;
  while (!condition()) {
    if (backoff.pause()) continue;
    uint32_t ticket = thread_progress.ticket();
    if (condition()) return;
    sleep_until_progress(ticket);
  }
}

struct Arrival {
  Thread* thread = nullptr;
  int64_t time = 0;
};

// Lets all go, of which those before `late` have been claimed.
void give_up_stopping(Thread& self, const ThreadControl& late) {
  bool is_before_late = true;
  for (ThreadControl* other = thread_list.oldest; other; other = other->newer) {
    is_before_late &= other != &late;
    if (other == self.control) continue;
    other->thread.poll_word.fetch_and(~kStopBit, std::memory_order_relaxed);
    if (is_before_late || other->claimed_for_safepoint) other->end_claim();
  }
  claims_ended.notify_all();
}

bool claim_by(ThreadControl& other, std::optional<int64_t> deadline) {
  if (!deadline) return await_progress([&] { return other.try_claim(); }), true;
  for (; !other.try_claim(); spin_pause()) {
    if (monotonic_nanos() > *deadline) return false;
  }
  return true;
}

// Returns the thread that stopped last, if hold-ups are recorded and any was running. Empty if it has given up.
std::optional<Arrival> stop_others(Thread& self, std::optional<int64_t> deadline) {
  for (ThreadControl* other = thread_list.oldest; other; other = other->newer) {
    if (other == self.control) continue;
    other->claimed_for_safepoint = other->try_claim();
    if (other->claimed_for_safepoint) continue;
    other->stopped_at.store(0, std::memory_order_relaxed);
    // Relaxed: the claim that follows carries the order.
    other->thread.poll_word.fetch_or(kStopBit, std::memory_order_relaxed);
  }
  Arrival last;
  for (ThreadControl* other = thread_list.oldest; other; other = other->newer) {
    if (other == self.control || other->claimed_for_safepoint) continue;
    const bool was_safe = other->try_claim();
    if (!was_safe && !claim_by(*other, deadline)) {
      give_up_stopping(self, *other);
      return std::nullopt;
    }
    other->thread.poll_word.fetch_and(~kStopBit, std::memory_order_relaxed);
    if (!hold_up_recorder) continue;
    // A thread is Safe a moment before it notes the time.
    int64_t time = other->stopped_at.load(std::memory_order_relaxed);
    if (time == 0 && !was_safe) time = monotonic_nanos();
    if (time > last.time) last = {&other->thread, time};
  }
  return last;
}

// Also takes the cache misses of a safepoint while the others still run. Relaxed: it is only a guess.
bool has_processor_for_each_running_thread() {
  static const int processors = available_processors();
  int running = 0;
  for (const ThreadControl* control = thread_list.oldest; control; control = control->newer) {
    running += control->thread.state.load(std::memory_order_relaxed) == ThreadState::kRunning;
    __builtin_prefetch(&control->thread.may_have_changed);
    __builtin_prefetch(&control->first_request, 1);
  }
  return running <= processors;
}

void resume_others(Thread& self) {
  for (ThreadControl* other = thread_list.oldest; other; other = other->newer) {
    if (other != self.control) other->end_claim();
  }
  claims_ended.notify_all();
}

// When the last safepoint ended, under the safepoint lock.
constinit int64_t last_safepoint_end = 0;

struct SafepointTimes {
  static int64_t now() { return hold_up_recorder || is_logged(LogTopic::kSafepoint) ? monotonic_nanos() : 0; }

  int64_t start = now(), reached = 0, done = 0;
};

void log_safepoint(Thread& self, std::string_view name, const SafepointTimes& times, int64_t end) {
  const int64_t since_last = times.start - (last_safepoint_end != 0 ? last_safepoint_end : log_start_nanos());
  last_safepoint_end = end;
  size_t runnable = 0, total = 0;
  for (ThreadControl* control = thread_list.oldest; control; control = control->newer) {
    total++;
    if (control != self.control && !control->claimed_for_safepoint) runnable++;
  }
  log_info(LogTopic::kSafepoint,
           fmt::format("Safepoint \"{}\", Time since last: {} ns, Reaching safepoint: {} ns, At safepoint: {} ns, "
                       "Leaving safepoint: {} ns, Total: {} ns, Threads: {} runnable, {} total",
                       name, since_last, times.reached - times.start, times.done - times.reached, end - times.done,
                       end - times.start, runnable, total));
}

// An attempt that is given up has held threads too, so it is reported like any other.
void let_others_resume(Thread& self) {
  // Relaxed: the count decides only who goes first.
  const auto have_resumed = [] { return threads_resuming.load(std::memory_order_relaxed) == 0; };
  if (have_resumed()) return;
  HoldUp hold_up(self, HoldUpKind::kHandshake, "Waiting for others to resume");
  await_progress(have_resumed);
}

// The requester is the late one if it lost its processor, and the others waited longer for it than it for them.
void name_late_thread(Thread& self, Arrival last, const SafepointTimes& times) {
  const int64_t arrival = std::max(last.time, times.start);
  if (times.reached - arrival > std::max(arrival - times.start, kNanosPerMilli / 2)) last = {&self, times.reached};
  if (last.thread) hold_up_recorder->set_late_thread(*last.thread, last.time - times.start);
}

bool try_safepoint(Thread& self, std::string_view name, FunctionRef<void()> operation, bool is_brief) {
  constexpr int64_t kLongestBriefWaitNanos = 80'000;
  SafeMutexLock lock(self, thread_list.safepoint_lock);
  let_others_resume(self);
  std::optional<int64_t> deadline;
  if (is_brief && has_processor_for_each_running_thread()) deadline = monotonic_nanos() + kLongestBriefWaitNanos;
  spin_for_safepoint_until.store(deadline ? *deadline + kLongestBriefWaitNanos : 0, std::memory_order_relaxed);
  CpuShare cpu;
  if (hold_up_recorder) cpu.start();
  SafepointTimes times;
  const std::optional<Arrival> last = stop_others(self, deadline);
  times.done = times.reached = SafepointTimes::now();
  hold_log();
  if (last) {
    for (ThreadControl* control = thread_list.oldest; control; control = control->newer) control->serve_first_request();
    if (hold_up_recorder) name_late_thread(self, *last, times);
    operation();
    times.done = SafepointTimes::now();
    resume_others(self);
  } else {
    name = "GivenUp";
  }
  const int64_t end = SafepointTimes::now();
  if (hold_up_recorder)
    hold_up_recorder->end_safepoint({name, times.start, times.reached, times.done, end, cpu.take()});
  if (is_logged(LogTopic::kSafepoint)) log_safepoint(self, name, times, end);
  release_log();
  return last.has_value();
}

}  // namespace

PendingHandshake::PendingHandshake(FunctionRef<void(Thread&)> closure, std::string_view name, HandshakeOrder order)
    : closure_(closure) {
  MutexLock lock(thread_list.posting_lock);
  for (ThreadControl* target = thread_list.oldest; target; target = target->newer) count_++;
  requests_ = std::make_unique<HandshakeRequest[]>(count_);
  HandshakeRequest* request = requests_.get();
  for (ThreadControl* target = thread_list.oldest; target; target = target->newer)
    post_request(*request++, *target, closure_, name, order);
}

PendingHandshake::~PendingHandshake() = default;

void PendingHandshake::finish(Thread& self) {
  for (size_t i = 0; i < count_; i++) finish_request(self, requests_[i]);
}

void handshake_all(Thread& self, FunctionRef<void(Thread&)> closure, std::string_view name) {
  PendingHandshake(closure, name).finish(self);
}

bool handshake(Thread& self, FunctionRef<Thread*()> find_target, FunctionRef<void(Thread&)> closure,
               std::string_view name) {
  HandshakeRequest request;
  {
    MutexLock lock(thread_list.posting_lock);
    Thread* target = find_target();
    if (!target) return false;
    post_request(request, *target->control, closure, name);
  }
  finish_request(self, request);
  return true;
}

void at_safepoint(Thread& self, std::string_view name, FunctionRef<void()> operation, SafepointLength length) {
  constexpr int kMostBriefAttempts = 4;
  WEFT_CHECK(self.is_running());
  for (int attempt = 0;; ++attempt) {
    if (try_safepoint(self, name, operation, length == SafepointLength::kBrief && attempt < kMostBriefAttempts)) return;
    handshake_all(self, [](Thread&) {}, name);
  }
}

void for_each_thread(FunctionRef<void(Thread&)> visit) {
  for (ThreadControl* control = thread_list.oldest; control; control = control->newer) visit(control->thread);
}

}  // namespace weft
