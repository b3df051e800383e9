// A Java thread of an explored program: it asks the scheduler before each step that another thread could notice.
//
// It is *quiet* while the VM loads or links for it, and while the library runs its own machinery. It then takes no
// steps, and stops only if it must wait. Monitors exist only here, so no thread ever holds a real one when it stops.
//
// A run must not depend on the environment, so the library's loops and its machinery take no steps and no time.
#pragma once

#include <array>
#include <string_view>

#include "runtime/exploration/private_objects.h"
#include "runtime/exploration/run.h"
#include "runtime/model/controlling_observer.h"
#include "runtime/model/loop_watch.h"

namespace weft::exploration {

class ExploredThread final : public ScheduledThread, public model::ControllingObserver {
 public:
  ExploredThread(Run& run, Thread& own, std::unique_ptr<ControlledThread> stacks, StoreHistory::Viewer viewer)
      : ScheduledThread(own, std::move(stacks)), run_(run), viewer_(viewer) {
    own.observer = this;
  }

  // In explored_accesses.cpp.
  Slot load(Thread&, const Access& given) override;
  void store(Thread&, const Access& given, Slot value) override;
  Slot update(Thread&, const Access& given, AccessMode store_mode, const AtomicUpdate& asked) override;
  void fence(Thread&, Fence fence) override;
  bool allows_bulk_access(Thread&, const MemoryRange& from, const MemoryRange& to) override;
  void on_allocation(Thread&, Ref object) override;
  void on_freeze(Thread&, Ref object) override;

  // In explored_services.cpp.
  void enter_monitor(Thread&, Ref object) override;
  bool exit_monitor(Thread&, Ref object) override;
  bool enter_or_queue(Thread&) override;
  void on_new_current_thread(Thread&, Ref) override;
  Slot serve(Thread&, Service service, Slot* arguments, FunctionRef<Slot()> as_usual) override;

  // In explored_natives.cpp.
  void before_native_call(Thread&) override;

  // In explored_thread.cpp.
  void before_blocking(Thread&, FunctionRef<bool()> is_free) override;
  void on_backward_branch(Thread&) override;
  void on_upcall(Thread&, const Method& method) override;
  void on_upcall_return(Thread&, const Method& method) override;
  void on_thread_end(Thread&) override;
  void on_hold_up(int64_t stall_nanos) override;

 private:
  struct Visit {
    Origin origin = Origin::kValues;
    bool is_step = false;

    bool by_application() const { return origin == Origin::kApplication; }
  };

  bool is_quiet() { return quiet_upcalls_ != 0 || is_service || run_.frames.is_in_machinery(self); }
  bool is_in_application() const {
    return !self.last_frame.is_empty() && !model::is_library_method(*self.last_frame.interpreted()->method);
  }
  Journal::Author author(bool is_application = true) const { return {self, id, is_application}; }

  // In explored_accesses.cpp.
  Origin find_origin(const Access& access);
  bool is_unnoticed() const { return !wants_plain_loads && run_.history.is_settled(); }
  void note_escape(const Access& access, Slot value);
  Visit approach(Access& access, Slot* first_operand = nullptr, Slot* second_operand = nullptr);
  AccessMode effective_mode(const Access& access, Visit visit, bool is_store) const;

  // In explored_services.cpp.
  bool step_towards(Ref object);
  ThreadIdentity identity() const;
  model::Location monitor_of(Ref object) { return run_.heap.monitor(self, object).location; }
  bool try_to_take(MonitorClaim& claim);
  void await_monitor(MonitorClaim& claim);
  void tell_of_claim(const MonitorClaim& claim);
  MonitorClaim& keep_while_unmounted(MonitorClaim claim);
  bool wakes_spuriously();
  void receive_signals();
  bool holds_monitor(Ref object) override;
  bool await_notification(const Rooted& object, int64_t time_out) override;
  void notify(Ref object, bool all) override;
  void park(int64_t time_out) override;
  void wake(const Rooted& thread_object, bool interrupts) override;
  bool take_interrupt_status() override;
  void sleep(int64_t time_out) override;
  void yield() override;
  Slot identity_hash_of(Ref object, FunctionRef<Slot()>) override;
  int64_t read_time() override;

  // In explored_thread.cpp.
  void decide_on_attention();
  void aim_at(Ref object, size_t offset, bool by_application);
  void step(bool gives_way = false);
  void block(const Wait& awaited);
  void block_and_tell(const Wait& awaited);
  void part_runs();
  Result<> start_child(const Rooted& thread_object) override;
  void check_for_uncaught_exception();
  void count_library_turn();
  void check_for_endless_loop();
  [[noreturn]] void end_program();

  Run& run_;
  const StoreHistory::Viewer viewer_;
  uint32_t upcalls_ = 0, quiet_upcalls_ = 0;
  std::array<uint32_t, 3> hashes_made_{};
  bool has_permit_ = false;
  PrivateObjects private_objects_;

  // Since it had taken `steps_seen_` steps.
  uint64_t steps_seen_ = 0, library_turns_ = 0;
  // Since the scheduler's count of changes was `changes_seen_`.
  uint64_t changes_seen_ = 0, noted_stack_ = 0;
  model::LoopWatch loop_{16};
  bool has_only_plain_loads_ = false;  // Since the state that was noted.
};

}  // namespace weft::exploration
