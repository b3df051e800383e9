// A Java thread of an explored program: it asks the scheduler before each step that another thread could notice.
//
// It is *quiet* while the VM loads or links for it, and while the library runs its own machinery. It then takes no
// steps, and stops only if it must wait. Monitors exist only here, so no thread ever holds a real one when it stops.
#pragma once

#include <array>
#include <string_view>

#include "runtime/exploration/run.h"
#include "runtime/observation/observer.h"
#include "threads/handles.h"

namespace weft::exploration {

class ExploredThread final : public ScheduledThread, public Observer {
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
  Slot serve(Thread&, Service service, Slot* arguments, FunctionRef<Slot()> as_usual) override;

  // In explored_thread.cpp.
  void before_blocking(Thread&, FunctionRef<bool()> is_free) override;
  void before_native_call(Thread&) override;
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
  bool is_private(Ref object) const;
  void note_escape(const Access& access, Slot value);
  Visit approach(Access& access, Slot* first_operand = nullptr, Slot* second_operand = nullptr);
  AccessMode effective_mode(const Access& access, Visit visit, bool is_store) const;

  // In explored_services.cpp.
  bool step_towards(Ref object);
  int64_t identity() const;
  ExploredThread* find_owner(const ExploredMonitor& monitor) const;
  ExploredMonitor* find_own_monitor(Ref object);
  bool is_in_lock_cycle() const;
  void take_monitor(const Rooted& object, model::Location location, uint32_t depth);
  void give_up_monitor(model::Location location, ExploredMonitor& monitor);
  bool wakes_spuriously(std::string_view called_class);
  void block_and_tell(const Wait& wait);
  void receive_signals();
  Result<> wait_on(const Rooted& object, int64_t millis);
  void notify(Ref object, bool all);
  void park(bool is_absolute, int64_t time);
  void unpark(const Rooted& thread_object, std::string_view verb);
  Result<> sleep(int64_t nanos);
  void yield();
  int64_t read_time();
  int32_t hash_of(Ref object);

  // In explored_thread.cpp.
  void part_runs();
  Result<> start(const Rooted& thread_object);
  void check_for_uncaught_exception();
  void check_for_endless_loop();
  [[noreturn]] void end_program();

  Run& run_;
  const StoreHistory::Viewer viewer_;
  uint32_t upcalls_ = 0, quiet_upcalls_ = 0;
  uint32_t hashes_made_ = 0;
  bool has_permit_ = false;
  const ExploredMonitor* wanted_monitor_ = nullptr;

  // The addresses of its last objects, until it stores one where another thread could find it. One that is wrongly
  // taken for private only has fewer steps.
  std::array<Ref, 16> private_objects_{};
  size_t objects_made_ = 0;

  // Since the scheduler's count of changes was `changes_seen_`.
  uint64_t changes_seen_ = 0, turns_ = 0, state_to_meet_ = 0;
  bool has_only_plain_loads_ = false;  // Since it was in that state.
};

}  // namespace weft::exploration
