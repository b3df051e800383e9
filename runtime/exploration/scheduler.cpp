#include "runtime/exploration/scheduler.h"

#include <algorithm>

#include "base/clock.h"
#include "runtime/loading/loader_tables.h"
#include "runtime/threading/thread_object.h"

namespace weft::exploration {
namespace {

constexpr int64_t kNanosPerStep = 200;
// So that every thread that can run does, in the end.
constexpr uint64_t kStepsPerTurn = 5000;
// In all. It breaks a test that trusts a short sleep, and none that allows seconds.
constexpr int64_t kMostStalledNanos = 100 * kNanosPerMilli;
// A longer time-out stands for none.
constexpr int64_t kLongestTimeOut = int64_t{365} * 24 * 60 * 60 * kNanosPerSecond;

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
}

void Scheduler::begin_counting(uint64_t limit) {
  steps_ = turn_start_ = 0;
  step_limit_ = limit;
  for (const auto& thread : threads_) {
    thread->steps = 0;
    chooser_.admit(*thread);
  }
}

int64_t Scheduler::deadline_after(int64_t nanos) const { return nanos < kLongestTimeOut ? now_ + nanos : kNever; }

void Scheduler::count_step(ScheduledThread& thread) {
  ++thread.steps;
  now_ += kNanosPerStep;
  if (++steps_ > step_limit_) on_standstill_(Standstill::kTooManySteps);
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

// Returns the first time-out of the rest.
int64_t Scheduler::list_runnable() {
  runnable_.clear();
  int64_t deadline = kNever;
  for (const auto& thread : threads_) {
    if (thread->is_service) continue;
    if (can_run(*thread))
      runnable_.push_back(thread.get());
    else
      deadline = std::min(deadline, thread->wait->deadline);
  }
  return deadline;
}

ScheduledThread& Scheduler::pick(ScheduledThread& thread, bool gives_way) {
  if (ScheduledThread* service = gives_way ? find_runnable_service(&thread) : nullptr) return *service;
  int64_t deadline = list_runnable();
  if (runnable_.empty()) {
    if (ScheduledThread* service = find_runnable_service(nullptr)) return *service;
    if (deadline == kNever) {
      auto loops = [](const auto& each) { return each->wait->activity == Activity::kRunnable; };
      on_standstill_(std::ranges::any_of(threads_, loops) ? Standstill::kEndlessLoop : Standstill::kDeadlock);
    }
    now_ = deadline;
    list_runnable();
  } else if (deadline - now_ <= kMostStalledNanos - stalled_nanos_ && chooser_.choose(thread, ChoiceKind::kStall)) {
    thread.on_hold_up(deadline - now_);
    stalled_nanos_ += deadline - now_;
    now_ = deadline;
    list_runnable();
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
  if (gives_way && !has_rivals()) turn_start_ = steps_;
  ScheduledThread& next = pick(thread, gives_way);
  if (&next != &thread && !gives_way) thread.on_hold_up(0);
  switch_to(thread, next);
}

void Scheduler::block(ScheduledThread& thread, const Wait& wait) {
  // Others can see these in Thread.getState().
  bool is_visible = wait.activity != Activity::kRunnable;
  thread.wait = &wait;
  if (!can_run(thread)) {
    count_step(thread);
    changes_ += is_visible;
    show_activity(thread, wait.activity);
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
