// An explored thread's start and end, its steps and loops, and the VM's calls into it.
#include "runtime/exploration/explored_thread.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/clock.h"
#include "base/log.h"
#include "runtime/exploration/early_linking.h"
#include "runtime/interpreter/calls.h"
#include "runtime/support/backtrace.h"
#include "runtime/support/exceptions.h"
#include "runtime/threading/java_thread.h"
#include "runtime/threading/thread_object.h"
#include "sync/locking.h"
#include "threads/stack_walk.h"

namespace weft::exploration {
namespace {

// A thread that makes this many turns in the library with no step between gives way, since it may be spinning.
constexpr uint64_t kLibraryTurnsPerStop = 1'000'000, kLibraryTurnsPerStep = 10;
// What a turn of the application's counts for, towards a collection.
constexpr size_t kBytesPerTurn = 256;

constinit KnownMethod print_trace("java/lang/Throwable", "printStackTrace", "()V");
constinit KnownMethod run_hooks("java/lang/Shutdown", "shutdown", "()V");
constinit KnownField<Ref> thread_fields("java/lang/Thread", "holder");

bool is_service_class(const Class& klass) {
  std::string_view name = klass.name->view();
  return name.starts_with("java/lang/ref/") || name == "jdk/internal/misc/InnocuousThread";
}

// Addresses will do, as no object moves while nothing is allocated.
uint64_t hash_of_frame(uint64_t hash, InterpretedFrame& frame) {
  hash = model::mix(hash, to_slot(frame.pc));
  for (int i = 0; i < frame.method->max_locals; ++i) hash = model::mix(hash, frame.locals()[-i]);
  for (int i = 0; i < frame.stack_depth; ++i) hash = model::mix(hash, frame.stack()[-i]);
  return hash;
}

uint64_t hash_of_frames(Thread& self) {
  uint64_t hash = 0;
  for (FrameIterator frames(self.last_frame); !frames.done(); frames.next())
    hash = hash_of_frame(hash, *frames.link().interpreted());
  return hash;
}

}  // namespace

// An inattentive thread takes no step before an access or a lock, and reads no stale value.
void ExploredThread::decide_on_attention() {
  bool is_solo = run_.scheduler.is_solo();
  if (is_solo && !run_.history.is_settled()) run_.history.settle();
  wants_plain_loads = quiet_upcalls_ == 0 && !is_solo;
  if (is_solo) private_objects_.clear();
}

// The header's hash outlasts a move, and the program never sees it.
void ExploredThread::aim_at(Ref object, size_t offset, bool by_application) {
  target = (object ? static_cast<uint64_t>(try_identity_hash(self, object)) << 32 : 0) + offset;
  is_at_application_step = by_application;
}

void ExploredThread::step(bool gives_way) {
  run_.scheduler.step(*this, gives_way);
  decide_on_attention();
}

void ExploredThread::block(const Wait& awaited) {
  run_.scheduler.block(*this, awaited);
  decide_on_attention();
}

void ExploredThread::block_and_tell(const Wait& awaited) {
  if (run_.journal.is_open() && !is_service && !awaited.is_over())
    run_.journal.add_remark(author(), awaited.describe());
  block(awaited);
}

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

Result<> ExploredThread::start_child(const Rooted& thread_object) {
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
  private_objects_.clear();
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
  block({Activity::kWaiting, is_last, describe});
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
  // It has just taken the class's lock.
  if (!is_library && method.is_class_initializer()) {
    uint64_t before = run_.scheduler.steps();
    step_towards(method.holder->mirror());
    if (run_.journal.is_open() && run_.scheduler.steps() > before + 1)
      run_.journal.add_remark(author(), "goes on initialising " + method.holder->external_name());
  }
  if (quiet_upcalls_ != 0 || (is_library ? upcalls_ != 0 || (name != "run" && name != "main") : name == "loadClass"))
    ++quiet_upcalls_;
  ++upcalls_;
  decide_on_attention();
}

void ExploredThread::on_upcall_return(Thread&, const Method& method) {
  --upcalls_;
  if (quiet_upcalls_ != 0) --quiet_upcalls_;
  // Every use of the class comes after this (JVMS 5.5).
  if (method.is_class_initializer() && !model::is_library_method(method)) run_.history.broadcast(viewer_);
  decide_on_attention();
}

void ExploredThread::before_blocking(Thread&, FunctionRef<bool()> is_free) {
  auto describe = [] { return std::string("waits for another thread to load or initialise a class"); };
  block_and_tell({Activity::kBlocked, is_free, describe});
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
  if (std::exchange(changes_seen_, scheduler.changes()) != scheduler.changes()) loop_.restart();
  if (!loop_.count_turn()) return;
  if (loop_.is_noting()) {
    noted_stack_ = hash_of_frames(self);
    has_only_plain_loads_ = true;
  }
  if (!loop_.has_met(hash_of_frame(0, *self.last_frame.interpreted())) || hash_of_frames(self) != noted_stack_) return;
  // Nothing obliges a plain load ever to see a newer store (JLS 17.3), and compilers do hoist them out of loops.
  bool is_blind = has_only_plain_loads_ && is_in_application() && run_.chooser.choose(*this, ChoiceKind::kBlind);
  auto is_over = [&] { return !is_blind && scheduler.changes() != changes_seen_; };
  auto describe = [&] {
    return std::string(is_blind ? "loops for ever; stale: its loads are plain, and never see a later store"
                                : "loops until another thread changes something");
  };
  run_.journal.add_remark(author(), describe(), is_blind);
  block({Activity::kRunnable, is_over, describe});
}

void ExploredThread::count_library_turn() {
  if (std::exchange(steps_seen_, steps) != steps) library_turns_ = 0;
  if (++library_turns_ < kLibraryTurnsPerStop) return;
  run_.scheduler.count_step(*this, kLibraryTurnsPerStop / kLibraryTurnsPerStep);
  step(true);
}

void ExploredThread::on_backward_branch(Thread&) {
  Origin origin =
      quiet_upcalls_ != 0 ? Origin::kValues : run_.origin_of(*self.last_frame.interpreted()->method->holder);
  if (origin != Origin::kApplication) {
    count_library_turn();
  } else {
    run_.note_work(kBytesPerTurn);
    run_.collect_if_due(self);
    if (run_.scheduler.is_turn_over() && !is_service)
      run_.scheduler.step(*this);
    else
      run_.scheduler.count_step(*this);
    decide_on_attention();
  }
  if (origin != Origin::kValues) check_for_endless_loop();
}

}  // namespace weft::exploration
