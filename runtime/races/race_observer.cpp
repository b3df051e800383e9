// The race detector's place at the seam: says what each thing that a thread does means for happens-before.
//
// A release is recorded before the store that publishes it, and an acquire after the load, so whoever sees the value
// sees the release.
#include <algorithm>
#include <utility>
#include <vector>

#include "runtime/continuations/stack_chunk.h"
#include "runtime/continuations/virtual_thread_object.h"
#include "runtime/races/channels.h"
#include "runtime/races/race_checker.h"
#include "runtime/races/races.h"
#include "runtime/threading/thread_object.h"
#include "threads/attach.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

using jit::Observed;
using Attention = RaceChecker::Attention;

constinit KnownField<int64_t> alive_marker("java/lang/Thread", "eetop");
constinit KnownField<bool> interrupt_marker("java/lang/Thread", "interrupted");
constinit KnownField<Ref> holder_of_thread("java/lang/Thread", "holder");
constinit KnownField<int32_t> status_marker("java/lang/Thread$FieldHolder", "threadStatus");
constinit KnownField<Ref> continuation_of_thread(kVirtualThreadName, "cont");
constinit KnownField<bool> continuation_is_done(kContinuationName, "done");
// The VM waits for them all before it runs the shutdown hooks.
constinit Shared<Stamp> ends_of_user_threads;

Shared<Stamp>& thread_word_of(Ref thread) { return *address_in<Shared<Stamp>>(thread, kThreadWordOffset); }

template <typename Known>
ShadowedVariable known_variable(Ref object, Known& field) {
  return variable_at(object, field.offset(), BasicType::kVoid);
}

// The method on whose behalf the interpreter makes an access. Null if there is none.
jit::SourcePosition find_accessor(Thread& self) {
  if (self.last_frame.is_interpreted() && self.last_frame.interpreted()->pc)
    return {self.last_frame.interpreted()->method, self.last_frame.interpreted()->bci()};
  jit::SourcePosition found{};
  walk_activations(self, [&](Method& method, uint32_t bci) {
    if (!jit::acts_for_caller(method)) found = {&method, bci};
    return !found.method;
  });
  return found;
}

// Whether the interpreter is in the library's linking of a VarHandle, or its numbering of threads and the like. No
// program relies on the order that those happen to give, and it would hide races between threads that have just begun.
bool is_in_bookkeeping(Thread& self) {
  constexpr std::string_view kClasses[] = {"java/lang/invoke/MethodType", "java/lang/invoke/VarForm",
                                           "java/lang/Thread$ThreadIdentifiers", "java/lang/Thread$ThreadNumbering",
                                           "java/util/concurrent/ThreadLocalRandom"};
  int frames_left = 16;
  bool is_found = false;
  walk_activations(self, [&](Method& method, uint32_t /*bci*/) {
    if (method.holder->is_program) return false;
    is_found = std::ranges::count(kClasses, method.holder->name->view()) != 0 || method.name->view() == "nextHashCode";
    return !is_found && --frames_left > 0;
  });
  return is_found;
}

class RaceObserver final : public CheckingObserver {
 public:
  explicit RaceObserver(Thread& self) : CheckingObserver(self) {
    // The scheduler of virtual threads would order all that it runs.
    is_scheduler_ = self.carrier_object->klass()->name->view() == "jdk/internal/misc/CarrierThread";
    if (!is_scheduler_) checker.take_clock(thread_word_of(self.carrier_object).load_acquire(), false);
  }

  Slot load(Thread& self, const Access& access) override {
    Slot value = Observer::load(self, access);
    if (access.field)
      act_on_field(self, access, false, 0);
    else if (access.mode == AccessMode::kPlain)
      access_plainly(self, access, false);
    else if (access.mode == AccessMode::kOpaque)
      synchronize(Observed::kOpaqueLoad, variable_of(access));
    else
      acquire(self, variable_of(access));
    return value;
  }

  void store(Thread& self, const Access& access, Slot value) override {
    if (access.field)
      act_on_field(self, access, true, bits_of(value, access.type));
    else if (access.mode == AccessMode::kPlain)
      access_plainly(self, access, true);
    else
      synchronize(access.mode == AccessMode::kOpaque ? Observed::kOpaqueStore : Observed::kRelease, variable_of(access),
                  access.type == BasicType::kReference ? value : 0);
    Observer::store(self, access, value);
  }

  Slot update(Thread& self, const Access& access, AccessMode store_mode, const AtomicUpdate& update) override {
    bool acquires = orders_other_accesses(access.mode);
    if (acquires) acquire(self, variable_of(access));
    if (orders_other_accesses(store_mode)) synchronize(Observed::kRelease, variable_of(access));
    Slot result = Observer::update(self, access, store_mode, update);
    if (acquires) acquire(self, variable_of(access));
    return result;
  }

  void fence(Thread& self, Fence fence) override {
    Observer::fence(self, fence);
    synchronize(fence == Fence::kAcquire   ? Observed::kAcquireFence
                : fence == Fence::kRelease ? Observed::kReleaseFence
                                           : Observed::kFullFence,
                {});
  }

  bool allows_bulk_access(Thread& self, const MemoryRange& from, const MemoryRange& to) override {
    AccessOrigin origin = {.position = checker.checks_accesses() ? find_accessor(self) : jit::SourcePosition{}};
    for (const MemoryRange* range : {&from, &to}) {
      if (!origin.position.method || !range->object) continue;
      const Class& klass = *range->object->klass();
      checker.check_range(range->object,
                          static_cast<int64_t>(range->offset - klass.instance_size) >> klass.element_shift,
                          static_cast<int64_t>(range->bytes >> klass.element_shift), range == &to, origin);
    }
    return true;
  }

  void on_allocation(Thread& /*self*/, Ref object) override {
    if (!object->klass()->is_array()) clear_shadow_of_instance(object);
  }

  void on_monitor_entered(Thread& /*self*/, Ref object) override {
    synchronize(Observed::kAcquire, monitor_variable(object));
  }

  bool exit_monitor(Thread& self, Ref object) override {
    synchronize(Observed::kRelease, monitor_variable(object));
    return Observer::exit_monitor(self, object);
  }

  void on_resumption(Thread& self) override {
    for (Ref entry : std::span(self.locks.base, self.locks.top)) on_monitor_entered(self, LockStack::object_of(entry));
    if (self.pending_exception) see_interrupt(self);
  }

  Slot serve(Thread& self, Service service, Slot* arguments, FunctionRef<Slot()> as_usual) override {
    if (service == Service::kStart) checker.release_into(thread_word_of(from_slot<Ref>(arguments[0])));
    if (service == Service::kWait) synchronize(Observed::kRelease, monitor_variable(from_slot<Ref>(arguments[0])));
    bool blocks = service == Service::kWait || service == Service::kSleep || service == Service::kPark;
    Slot result = blocks ? rest_during(self, as_usual) : as_usual();
    // A virtual thread that has been frozen instead gets here by on_resumption().
    if (service == Service::kWait || service == Service::kSleep) on_resumption(self);
    return result;
  }

  void on_upcall(Thread& /*self*/, const Method& method) override {
    outer_attention_.push_back(checker.attention);
    std::string_view name = method.name->view();
    if (method.is_class_initializer()) {
      if (method.holder->is_program || checker.attention == Attention::kFull) checker.attention = Attention::kEdgesOnly;
    } else if (name == "shutdown" && method.holder->name->view() == "java/lang/Shutdown") {
      synchronize(Observed::kAcquire, {nullptr, &ends_of_user_threads});
    } else if (name == "loadClass" || name.starts_with("initPhase") ||
               method.holder->name->view() == "java/lang/invoke/MethodHandleNatives") {
      checker.attention = Attention::kNone;
    }
  }

  void on_upcall_return(Thread& /*self*/, const Method& method) override {
    if (method.is_class_initializer() && method.holder->is_program)
      checker.release_into(method.holder->initialized_stamp);
    checker.attention = outer_attention_.back();
    outer_attention_.pop_back();
  }

  // The first two are how isAlive, join and getState learn of it.
  void on_thread_end(Thread& self) override {
    checker.release_into(*known_variable(self.carrier_object, alive_marker).word);
    checker.release_into(*known_variable(holder_of_thread.get(self.carrier_object), status_marker).word);
    if (!ThreadObject(self.carrier_object).is_daemon()) checker.release_into(ends_of_user_threads);
    checker.give_clock_back();
  }

  void on_new_current_thread(Thread& self, Ref previous) override {
    checker.locks.change_thread(previous, self.current_object);
    if (previous != self.carrier_object) unmount(previous);
    if (self.current_object != self.carrier_object) mount(self.current_object);
  }

  void before_native_call(Thread& self) override { release_before_sending(self, checker); }
  void after_native_call(Thread& self) override { acquire_after_receiving(self, checker); }

 private:
  static ShadowedVariable variable_of(const Access& access) {
    return variable_at(access.object, access.offset, access.type);
  }

  void act_on_field(Thread& self, const Access& access, bool is_store, Slot stored) {
    const Field& field = *access.field;
    if (field.is_static() && field.holder->is_program)
      synchronize(Observed::kClassUse, initialization_variable(*field.holder));
    const InterpretedFrame& frame = *self.last_frame.interpreted();
    std::optional<Observed> action = jit::action_on_field(field, *frame.method, is_store);
    if (!action) return;
    ShadowedVariable variable = variable_of_field(access.object, field);
    if (*action == Observed::kAcquire) return acquire(self, variable);
    if (*action > Observed::kWrite) return synchronize(*action, variable, stored);
    if (frame.method->holder->is_checked) checker.check(variable, is_store, {.position = {frame.method, frame.bci()}});
  }

  void access_plainly(Thread& self, const Access& access, bool is_write) {
    if (!checker.follows_edges() || !access.object) return;
    ShadowedVariable variable = variable_of(access);
    jit::SourcePosition accessor = variable.mask ? find_accessor(self) : jit::SourcePosition{};
    if (!accessor.method) return;
    if (is_checked_by(variable, *accessor.method))
      checker.check(variable, is_write, {.position = accessor});
    else if (is_write && jit::releases_elements(*accessor.method, access.type))
      synchronize(Observed::kRelease, variable);
  }

  void acquire(Thread& self, const ShadowedVariable& variable) {
    // Relaxed: the checker loads it again, if there is anything to learn.
    if (checker.follows_edges() && !checker.clock()->knows(variable.releases().load_relaxed()) &&
        !is_in_bookkeeping(self))
      synchronize(Observed::kAcquire, variable);
  }

  void synchronize(Observed action, const ShadowedVariable& variable, Slot operand = 0) {
    checker.synchronize(action, variable, operand);
  }

  // Clocks would run out, and every vector grow long, if each of thousands of idle platform threads kept one.
  Slot rest_during(Thread& self, FunctionRef<Slot()> block) {
    constexpr uint32_t kClocksThatStay = 256;
    if (!checker.clock() || checker.clock()->number() < kClocksThatStay || self.continuation || is_scheduler_)
      return block();
    Stamp last = checker.give_clock_back();
    Slot result = block();
    checker.take_clock(last, true);
    return result;
  }

  // The VM itself reads the interrupt status before it throws InterruptedException.
  void see_interrupt(Thread& self) {
    if (self.pending_exception->klass()->name->view() == "java/lang/InterruptedException")
      synchronize(Observed::kAcquire, known_variable(self.current_object, interrupt_marker));
  }

  // Thread.start has released the state. The scheduler hands the thread from carrier to carrier.
  void mount(Ref thread) {
    if (std::exchange(checker.is_finishing, false)) checker.give_clock_back();
    platform_clock_ = checker.clock();
    Stamp rest = thread_word_of(thread).load_acquire();
    checker.take_clock(rest != 0 ? rest : known_variable(thread, virtual_state_field).word->load_acquire(), rest != 0);
  }

  // It is the carrier that tells joiners of a thread's end, so it keeps that thread's clock for the while.
  void unmount(Ref thread) {
    bool has_ended = continuation_is_done.get(continuation_of_thread.get(thread));
    checker.is_finishing = has_ended && is_scheduler_;
    if (checker.is_finishing) return;
    // Pairs with the acquire in mount().
    thread_word_of(thread).store_release(checker.give_clock_back());
    checker.use(platform_clock_);
    if (has_ended) synchronize(Observed::kAcquire, {thread, &thread_word_of(thread)});
  }

  std::vector<Attention> outer_attention_;
  ThreadClock* platform_clock_ = nullptr;  // While a virtual thread is mounted.
  bool is_scheduler_;
};

struct RaceObserverReaper final : ThreadObserver {
  RaceObserverReaper() { add_thread_observer(*this); }
  void on_detach(Thread& thread) override { delete std::exchange(thread.observer, nullptr); }
};

}  // namespace

void watch_for_races(Thread& self) {
  [[maybe_unused]] static const auto* reaper = new RaceObserverReaper;
  self.observer = new RaceObserver(self);
}

}  // namespace weft
