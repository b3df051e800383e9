// An explored thread's start and end, its loops, and its calls into and out of the VM.
#include "runtime/exploration/explored_thread.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "base/clock.h"
#include "base/log.h"
#include "gc/heap.h"
#include "runtime/exploration/early_linking.h"
#include "runtime/interpreter/calls.h"
#include "runtime/support/backtrace.h"
#include "runtime/support/exceptions.h"
#include "runtime/threading/java_thread.h"
#include "runtime/threading/thread_object.h"
#include "threads/stack_walk.h"

namespace weft::exploration {
namespace {

// A loop that changes nothing is compared with itself from this many turns on, each time that their number has doubled.
constexpr uint64_t kFirstTurnCompared = 16, kLongestCycle = 64;

constinit KnownMethod print_trace("java/lang/Throwable", "printStackTrace", "()V");
constinit KnownMethod run_hooks("java/lang/Shutdown", "shutdown", "()V");
constinit KnownField<Ref> thread_fields("java/lang/Thread", "holder");

bool is_service_class(const Class& klass) {
  std::string_view name = klass.name->view();
  return name.starts_with("java/lang/ref/") || name == "jdk/internal/misc/InnocuousThread";
}

// Addresses will do, as no object moves while nothing is allocated.
uint64_t hash_of_frames(Thread& self) {
  uint64_t hash = 0;
  for (FrameIterator frames(self.last_frame); !frames.done(); frames.next()) {
    InterpretedFrame& frame = *frames.link().interpreted();
    hash = model::mix(hash, to_slot(frame.pc));
    for (int i = 0; i < frame.method->max_locals; ++i) hash = model::mix(hash, frame.locals()[-i]);
    for (int i = 0; i < frame.stack_depth; ++i) hash = model::mix(hash, frame.stack()[-i]);
  }
  return hash;
}

}  // namespace

void ExploredThread::part_runs() {
  if (run_.has_parted()) return;
  // The library's machinery may be half way through something that linking needs.
  if (!is_quiet()) {
    ++quiet_upcalls_;
    link_ahead(self);
    --quiet_upcalls_;
    run_.scheduler.let_services_run(*this);
  }
  if (!run_.has_parted()) run_.part();
}

Result<> ExploredThread::start(const Rooted& thread_object) {
  bool starts_service = is_service_class(*thread_object.get()->klass());
  if (!starts_service) part_runs();
  std::unique_ptr<ControlledThread> stacks = ControlledThread::create(self);
  if (!stacks) return throw_message(self, kOutOfMemoryError, "unable to create a thread: no memory for its stacks");
  Thread& thread = stacks->thread();
  auto child = std::make_unique<ExploredThread>(run_, thread, std::move(stacks),
                                                run_.history.add_viewer(viewer_, !starts_service));
  child->is_service = starts_service;
  {
    SafeRegion safe(self);
    child->controlled->begin([&started = *child] {
      run_admitted_thread(started.self);
      started.run_.history.remove_viewer(started.viewer_);
      started.run_.scheduler.retire(started);
    });
  }
  admit_java_thread(thread, thread_object.get());
  run_.scheduler.add(std::move(child));
  private_objects_ = {};
  if (!starts_service && run_.journal.is_open())
    run_.journal.add_remark(author(), fmt::format("starts \"{}\"", name_of_thread(thread_object.get())));
  return {};
}

// Thread.join waits on the thread's own monitor until it is no longer alive.
void ExploredThread::on_thread_end(Thread&) {
  enter_monitor(self, self.carrier_object);
  Ref object = self.carrier_object;
  auto announce = [&](Ref holder, std::string_view class_name, std::string_view field, BasicType type) {
    Access access{holder, known_field_offset(class_name, field), type, AccessMode::kVolatile};
    run_.history.store(self, viewer_, access, 0, false);
  };
  announce(object, "java/lang/Thread", "eetop", BasicType::kLong);
  announce(thread_fields.get(object), "java/lang/Thread$FieldHolder", "threadStatus", BasicType::kInt);
  ThreadObject(object).set_status(ThreadStatus::kTerminated);
  ThreadObject(object).set_sync(nullptr);
  has_ended = true;
  notify(object, true);
  WEFT_CHECK(exit_monitor(self, object));
  if (!is_service) run_.journal.add_remark(author(), "ends");
  if (!controlled) end_program();
}

// What DestroyJavaVM would do. A forked run has no launcher to return to.
void ExploredThread::end_program() {
  auto is_last = [&] {
    return std::ranges::all_of(run_.scheduler.threads(), [](const auto& thread) {
      return thread->has_ended || ThreadObject(thread->self.carrier_object).is_daemon();
    });
  };
  auto describe = [] { return std::string("has ended, but the program has other threads that are not daemons"); };
  run_.scheduler.block(*this, {Activity::kWaiting, is_last, describe});
  Result<Method*> hooks = run_hooks.get(self);
  if (!hooks.ok() || !call(self, *hooks.value()).ok()) take_exception(self);
  run_.end_with_status(0);
}

// Every kind of thread reports one through Thread.dispatchUncaughtException, which first asks for the handler.
void ExploredThread::check_for_uncaught_exception() {
  FrameIterator frames(self.last_frame);
  frames.next();
  if (frames.done()) return;
  InterpretedFrame& caller = *frames.link().interpreted();
  if (caller.method->name->view() != "dispatchUncaughtException" || !model::is_library_method(*caller.method)) return;
  Rooted exception(self, from_slot<Ref>(caller.locals()[-1]));
  std::string what = exception.get()->klass()->external_name();
  std::optional<Activation> origin = origin_of(exception.get());
  std::string position = origin ? model::source_position(*origin->method, origin->bci) : "an unknown place";
  if (!run_.is_forked()) {
    run_.journal.add_throw(author(), what, position);
    write_fully(STDERR_FILENO, fmt::format("Exception in thread \"{}\" ", name_of_thread(self.current_object)));
    ++quiet_upcalls_;
    Result<Method*> print = print_trace.get(self);
    if (!print.ok() || !call_virtual(self, *print.value(), exception.get()).ok()) take_exception(self);
  }
  run_.end(fmt::format("uncaught {} at {}", what, position), 1);
}

void ExploredThread::on_upcall(Thread&, const Method& method) {
  std::string_view name = method.name->view();
  bool is_library = model::is_library_method(method);
  run_.has_entered_application |= upcalls_ == 0 && (!is_library || name == "main");
  if (quiet_upcalls_ != 0 || (is_library ? upcalls_ != 0 || name != "run" : name == "loadClass")) ++quiet_upcalls_;
  ++upcalls_;
}

void ExploredThread::on_upcall_return(Thread&, const Method& method) {
  --upcalls_;
  if (quiet_upcalls_ != 0) --quiet_upcalls_;
  // Every use of the class comes after this (JVMS 5.5).
  if (method.is_class_initializer() && !model::is_library_method(method)) run_.history.broadcast(viewer_);
}

void ExploredThread::before_blocking(Thread&, FunctionRef<bool()> is_free) {
  auto describe = [] { return std::string("waits for another thread to load or initialise a class"); };
  block_and_tell({Activity::kBlocked, is_free, describe});
}

void ExploredThread::before_native_call(Thread&) {
  using enum NativeCall::Kind;
  run_.scheduler.note_change();
  InterpretedFrame& frame = *self.last_frame.interpreted();
  auto [entry, is_new] = run_.native_calls.try_emplace(frame.method);
  if (is_new) entry->second = classify_native_method(*frame.method);
  NativeCall call = entry->second.kind == kOpen ? classify_open(frame) : entry->second;
  if (call.kind == kHalt) run_.end_with_status(from_slot<int32_t>(frame.locals()[0]));
  if (call.kind == kAwaitCollector || call.kind == kAwaitUnblock) {
    // No virtual thread unmounts for a monitor here.
    auto has_work = [&] { return call.kind == kAwaitCollector && the_heap->has_pending_references(); };
    auto describe = [] { return std::string("waits for the VM"); };
    run_.scheduler.block(*this, {Activity::kWaiting, has_work, describe});
  }
  // Classes and the library's own files are taken to be part of the program.
  bool is_the_programs = quiet_upcalls_ == 0 || !model::is_library_method(*frame.method);
  if ((call.kind == kInput && !is_quiet()) || (call.kind == kEffect && is_the_programs)) {
    run_.name_outside_input(self, call.subject);
    if (call.kind == kEffect) part_runs();
  }
}

void ExploredThread::on_hold_up(int64_t stall_nanos) {
  if (!run_.journal.is_open() || is_service) return;
  double millis = static_cast<double>(stall_nanos) / kNanosPerMilli;
  run_.journal.add_remark(
      author(), stall_nanos == 0 ? "is preempted" : fmt::format("the machine stalls for {:.3g} ms", millis), true);
}

// A thread that comes back to a state while nothing has changed need not run again until something does.
void ExploredThread::check_for_endless_loop() {
  Scheduler& scheduler = run_.scheduler;
  if (std::exchange(changes_seen_, scheduler.changes()) != scheduler.changes()) turns_ = 0;
  ++turns_;
  uint64_t since_doubling = turns_ - std::bit_floor(turns_);
  if (turns_ < kFirstTurnCompared || since_doubling >= kLongestCycle) return;
  uint64_t state = hash_of_frames(self);
  if (since_doubling == 0) {
    state_to_meet_ = state;
    has_only_plain_loads_ = true;
    return;
  }
  if (state != state_to_meet_) return;
  // Nothing obliges a plain load ever to see a newer store (JLS 17.3), and compilers do hoist them out of loops.
  bool is_blind = has_only_plain_loads_ && is_in_application() && run_.chooser.choose(*this, ChoiceKind::kBlind);
  auto is_over = [&] { return !is_blind && scheduler.changes() != changes_seen_; };
  auto describe = [&] {
    return std::string(is_blind ? "loops for ever; stale: its loads are plain, and never see a later store"
                                : "loops until another thread changes something");
  };
  run_.journal.add_remark(author(), describe(), is_blind);
  scheduler.block(*this, {Activity::kRunnable, is_over, describe});
}

void ExploredThread::on_backward_branch(Thread&) {
  if (quiet_upcalls_ != 0 || run_.origin_of(*self.last_frame.interpreted()->method->holder) == Origin::kValues) return;
  if (run_.scheduler.is_turn_over() && !is_quiet())
    run_.scheduler.step(*this);
  else
    run_.scheduler.count_step(*this);
  check_for_endless_loop();
}

}  // namespace weft::exploration
