#include "runtime/exploration/scheduler.h"

#include <algorithm>

#include "base/clock.h"
#include "runtime/loading/loader_tables.h"
#include "runtime/model/controlling_observer.h"
#include "runtime/threading/thread_object.h"

namespace weft::exploration {
namespace {

constexpr int64_t kNanosPerStep = 200;
// So that every thread that can run does, in the end.
constexpr uint64_t kStepsPerTurn = 5000;
// In all. It breaks a test that trusts a short sleep, and none that allows seconds.
constexpr int64_t kMostStalledNanos = 100 * kNanosPerMilli;
constexpr uint32_t kMostHopelessIdles = 8;
// A thread whose time-out is nearer than this keeps another from being solo.
constexpr int64_t kSoonNanos = kNanosPerSecond;
// What the process sends to itself arrives at once, unless the kernel is busy. It gets this share of a time-out for
// that.
constexpr int64_t kTimeOutsPerDelivery = 1000, kLongestDeliveryNanos = 200 * kNanosPerMilli;

void show_activity(const ScheduledThread& thread, Activity activity) {
  if (!thread.has_ended) sync_of(thread.self).set_activity(activity);
}

}  // namespace

void Scheduler::add(std::unique_ptr<ScheduledThread> thread) {
  thread->id = next_id_++;
  chooser_.admit(*thread);
  alive_ += !thread->is_service;
  started_ += !thread->is_service;
  threads_.push_back(std::move(thread));
  if (has_rivals()) note_company();
}

void Scheduler::begin_counting(uint64_t limit) {
  steps_ = turn_start_ = 0;
  step_limit_ = limit;
  for (const auto& thread : threads_) {
    thread->steps = thread->waits_since_step = 0;
    chooser_.admit(*thread);
  }
}

int64_t Scheduler::deadline_after(int64_t time_out) const {
  return time_out < model::kNoTimeOut ? now_ + time_out : kNever;
}

void Scheduler::count_step(ScheduledThread& thread, uint64_t count) {
  thread.steps += count;
  lonely_steps_ = has_company_ && has_rivals() ? 0 : lonely_steps_ + count;
  now_ += static_cast<int64_t>(count) * kNanosPerStep;
  steps_ += count;
  if (steps_ > step_limit_) on_standstill_(Standstill::kTooManySteps);
}

bool Scheduler::is_turn_over() const { return steps_ - turn_start_ >= kStepsPerTurn; }

bool Scheduler::can_run(const ScheduledThread& thread) const {
  return !thread.wait || thread.wait->deadline <= now_ || thread.wait->is_over();
}

ScheduledThread* Scheduler::find_runnable_service(const ScheduledThread* except) const {
  for (const auto& thread : threads_) {
    if (thread->is_service && thread.get() != except && can_run(*thread)) return thread.get();
  }
  return nullptr;
}

// Returns the first of the rest to time out, if any will.
const ScheduledThread* Scheduler::list_runnable(const ScheduledThread& running) {
  runnable_.clear();
  has_company_ = false;
  const ScheduledThread* first = nullptr;
  for (const auto& thread : threads_) {
    if (thread->is_service) continue;
    if (can_run(*thread)) {
      runnable_.push_back(thread.get());
      hopeless_idles_ = 0;
      has_company_ |= thread.get() != &running;
      continue;
    }
    const Wait& wait = *thread->wait;
    has_company_ |= wait.activity == Activity::kRunnable || wait.activity == Activity::kBlocked ||
                    wait.deadline - now_ < kSoonNanos;
    if (wait.deadline < (first ? first->wait->deadline : kNever)) first = thread.get();
  }
  if (has_company_) lonely_steps_ = 0;
  return first;
}

// In real time. False if none has become ready.
bool Scheduler::await_descriptors(int64_t deadline) {
  std::vector<pollfd> awaited;
  for (const auto& thread : threads_)
    awaited.insert(awaited.end(), thread->wait->descriptors.begin(), thread->wait->descriptors.end());
  if (awaited.empty()) return false;
  int64_t nanos = deadline - now_;
  if (!has_outside_peers_) nanos = std::min(nanos / kTimeOutsPerDelivery, kLongestDeliveryNanos);
  const timespec patience{nanos / kNanosPerSecond, nanos % kNanosPerSecond};
  note_system_call();
  return ppoll(awaited.data(), awaited.size(), &patience, nullptr) != 0;
}

// While every thread waits.
void Scheduler::idle_until(const ScheduledThread* first_to_time_out) {
  int64_t deadline = first_to_time_out ? first_to_time_out->wait->deadline : kNever;
  // The program may be waiting for what a service does at a time-out. But the cleaner has one every minute, for ever.
  if (deadline != kNever || ++hopeless_idles_ <= kMostHopelessIdles) {
    for (const auto& thread : threads_) deadline = std::min(deadline, thread->wait->deadline);
  }
  if (await_descriptors(deadline)) return;
  if (deadline == kNever) {
    auto loops = [](const auto& each) { return each->wait->activity == Activity::kRunnable; };
    on_standstill_(std::ranges::any_of(threads_, loops) ? Standstill::kEndlessLoop : Standstill::kDeadlock);
  }
  now_ = deadline;
}

// Whether time jumps to a time-out although threads could run.
bool Scheduler::cuts_time_short(ScheduledThread& thread, const ScheduledThread& first_to_time_out) {
  // A program that lets busy threads run for some seconds would never get there within the limit.
  if (first_to_time_out.wait->activity == Activity::kSleeping &&
      steps_ - first_to_time_out.waits_since_step > step_limit_ / 4)
    return true;
  int64_t stall = first_to_time_out.wait->deadline - now_;
  if (stall > kMostStalledNanos - stalled_nanos_ || !chooser_.choose(thread, ChoiceKind::kStall)) return false;
  thread.on_hold_up(stall);
  stalled_nanos_ += stall;
  return true;
}

ScheduledThread& Scheduler::pick(ScheduledThread& thread, bool gives_way) {
  if (gives_way && has_outside_peers_) note_system_call();
  if (ScheduledThread* service = gives_way ? find_runnable_service(&thread) : nullptr) return *service;
  const ScheduledThread* first_to_time_out = list_runnable(thread);
  if (!runnable_.empty() && first_to_time_out && cuts_time_short(thread, *first_to_time_out)) {
    now_ = first_to_time_out->wait->deadline;
    list_runnable(thread);
  }
  for (; runnable_.empty(); first_to_time_out = list_runnable(thread)) {
    if (ScheduledThread* service = find_runnable_service(nullptr)) return *service;
    idle_until(first_to_time_out);
  }
  if (gives_way && runnable_.size() > 1) std::erase(runnable_, &thread);
  // The same thread, or else the next in turn.
  auto usual = std::ranges::lower_bound(runnable_, thread.id, {}, &Contender::id);
  return static_cast<ScheduledThread&>(
      chooser_.choose_thread(thread, gives_way, runnable_, usual == runnable_.end() ? *runnable_[0] : **usual));
}

void Scheduler::switch_to(ScheduledThread& thread, ScheduledThread& next) {
  if (&next == &thread) return;
  current_ = &next;
  turn_start_ = steps_;
  const LoadingStep* loading = LoadingStep::exchange_innermost(nullptr);
  if (thread.controlled) {
    thread.controlled->yield();
  } else {
    SafeRegion safe(thread.self);
    for (; current_ != &thread; retired_.reset()) current_->controlled->resume();
  }
  LoadingStep::exchange_innermost(loading);
}

void Scheduler::step(ScheduledThread& thread, bool gives_way) {
  count_step(thread);
  gives_way |= is_turn_over();
  // With rivals the turn stays over until one of them can run, which may be only between two uses of a lock.
  if (gives_way && (!has_rivals() || is_solo())) turn_start_ = steps_;
  ScheduledThread& next = pick(thread, gives_way);
  if (&next != &thread && !gives_way) thread.on_hold_up(0);
  switch_to(thread, next);
}

void Scheduler::block(ScheduledThread& thread, const Wait& wait) {
  // Others can see these in Thread.getState().
  bool is_visible = wait.activity != Activity::kRunnable;
  thread.wait = &wait;
  thread.waits_since_step = steps_;
  if (!can_run(thread)) {
    count_step(thread);
    changes_ += is_visible;
    if (wait.descriptors.empty()) show_activity(thread, wait.activity);
    switch_to(thread, pick(thread, !is_visible));
    show_activity(thread, Activity::kRunnable);
    changes_ += is_visible;
  }
  thread.wait = nullptr;
}

void Scheduler::let_services_run(ScheduledThread& thread) {
  while (ScheduledThread* service = find_runnable_service(&thread)) switch_to(thread, *service);
}

void Scheduler::retire(ScheduledThread& thread) {
  count_step(thread);
  auto own = std::ranges::find(threads_, &thread, &std::unique_ptr<ScheduledThread>::get);
  retired_ = std::move(*own);
  threads_.erase(own);
  alive_ -= !thread.is_service;
  note_change();
  current_ = &pick(thread, false);
  turn_start_ = steps_;
}

}  // namespace weft::exploration
