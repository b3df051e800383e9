// A Java thread as the search sees it: a controlled thread that stops before each action, and is told the result.
//
// It is *unobserved* while the VM loads, links or initialises a class, and while the library runs its own machinery. It
// then uses the real heap and real locks, and never stops, so its frames can be dropped wherever it does.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "runtime/model/controlling_observer.h"
#include "runtime/model/frame_reader.h"
#include "runtime/model/loop_watch.h"
#include "runtime/model/model_heap.h"
#include "threads/controlled_thread.h"

namespace weft::model {

class ModelThread;

// What the threads of one search have in common.
struct ModelWorld {
  // For a java.lang.Thread. Null if there is no room for another. A safepoint.
  ModelThread* thread_for(Thread& self, ObjectName thread_object);

  ObjectNames names;
  ModelHeap heap{names};
  FrameReader frames{names};
  std::vector<std::unique_ptr<ModelThread>> threads;  // By ThreadId.
  int64_t deadline = 0;
  // Time is the one element of this long[], in nanoseconds since `first_time`. It passes only
  // as threads read it, sleep or time out.
  ObjectName clock = 0;
  FirstTime first_time;
  bool is_concluding = false;
  bool is_clock_read = false;
  bool has_finalizers = false;
  bool reads_thread_states = false;
  // How often unobserved code has changed a variable that the threads use.
  uint32_t disturbances = 0;
};

class ModelThread final : public ControllingObserver {
 public:
  // With ObjectNames::kNoActor it runs alone: it shares nothing, and stops only where it would block for ever.
  ModelThread(ModelWorld& world, ThreadId id, ObjectName thread_object, std::unique_ptr<ControlledThread> controlled);
  // For the host.
  ~ModelThread() override;

  // For the host. Each returns when the thread stands before its next action.
  void start(std::function<Result<>(Thread&)> body);
  void start_as_child();
  void advance(Value result);
  // Drops its frames and what they keep alive.
  void stop();

  ThreadId id() const { return id_; }
  ObjectName thread_object() const { return thread_object_; }
  ControlledThread& controlled() const { return *controlled_; }
  const Action& pending() const { return pending_; }
  std::string_view remark() const { return remark_; }
  // These two need the caller to act as the thread.
  uint64_t fingerprint();
  std::string position() const;

  // For the thread itself: runs `work` as the VM's own.
  Result<> unobserved(FunctionRef<Result<>()> work);

  Slot load(Thread& self, const Access& access) override;
  void store(Thread& self, const Access& access, Slot value) override;
  Slot update(Thread& self, const Access& access, AccessMode store_mode, const AtomicUpdate& update) override;
  void fence(Thread& self, Fence fence) override;
  bool allows_bulk_access(Thread& self, const MemoryRange& from, const MemoryRange& to) override;
  void enter_monitor(Thread& self, Ref object) override;
  bool exit_monitor(Thread& self, Ref object) override;
  Slot serve(Thread& self, Service service, Slot* arguments, FunctionRef<Slot()> as_usual) override;
  void on_allocation(Thread& self, Ref object) override;
  void on_freeze(Thread& self, Ref object) override;
  void on_backward_branch(Thread& self) override;
  void on_upcall(Thread&, const Method&) override { ++upcalls_; }
  void on_upcall_return(Thread&, const Method&) override { --upcalls_; }
  void on_thread_end(Thread& self) override;

 private:
  bool is_alone() const { return id_ == ObjectNames::kNoActor; }
  bool is_inside_vm() const { return upcalls_ > 1 || self_.locks.top != self_.locks.base; }
  bool is_unobserved() { return is_inside_vm() || world_.frames.is_in_machinery(self_); }

  void note_escape(Value object) { temporaries_.erase(static_cast<ObjectName>(object)); }
  void free_dead_temporaries();

  // All below are safepoints, and may never return: nothing on the C stack may own a resource.
  Value perform(Action action);
  [[noreturn]] void finish(ActionKind kind, std::string_view remark = "");
  [[noreturn]] void give_up(std::string_view reason) { finish(ActionKind::kGiveUp, reason); }

  // In model_accesses.cpp.
  Action access_to(Variable& variable, ActionKind kind);
  Value read(Variable& variable, AccessMode mode);
  void write(Variable& variable, AccessMode mode, Value value);
  void write_privately(Variable& variable, Value value);
  Value change(Variable& variable, AccessMode load_mode, AccessMode store_mode, const AtomicUpdate& update);
  void note_unobserved_store(const Access& access);
  bool needs_no_record(Ref target);
  bool is_one_variable(const Access& access);

  // In model_services.cpp.
  Variable& field_of(ObjectName object, std::string_view class_name, std::string_view name, BasicType type);
  Variable& interrupt_status();
  void set_liveness(ObjectName thread_object, const ModelThread* runner);
  int64_t pass_time(int64_t nanos);
  void act_on_monitor(Variable& monitor, ActionKind kind);
  bool holds_monitor(Ref object) override;
  bool await_notification(const Rooted& object, int64_t time_out) override;
  void notify(Ref object, bool all) override;
  void park(int64_t time_out) override;
  void wake(const Rooted& thread_object, bool interrupts) override;
  bool take_interrupt_status() override;
  Result<> start_child(const Rooted& thread_object) override;
  void sleep(int64_t time_out) override;
  void yield() override {}
  Slot identity_hash_of(Ref object, FunctionRef<Slot()> as_usual) override;
  int64_t read_time() override;

  ModelWorld& world_;
  const ThreadId id_;
  const ObjectName thread_object_;
  std::unique_ptr<ControlledThread> controlled_;
  Thread& self_;
  std::function<Result<>(Thread&)> body_;
  Action pending_;
  Value result_ = 0;
  std::string_view remark_;
  std::string failure_, final_position_;
  int upcalls_ = 0;  // The body's own is the first.

  // With the frames, these are the thread's state.
  uint64_t private_values_ = 0;  // A hash of how its private variables differ from their initial values.
  uint64_t progress_ = 0;        // A hash of what the current hook has done so far.
  std::unordered_set<ObjectName> reached_through_finals_;
  std::unordered_map<Location, uint32_t> held_monitors_;  // How often each.

  // New objects that have been in its frames only, each with its share of `private_values_`. Those that die are
  // forgotten, so that a loop which makes garbage can still come back to a state that it has been in.
  std::unordered_map<ObjectName, uint64_t> temporaries_;
  bool has_new_temporary_ = false;
  uint32_t thread_ids_made_ = 0;

  // Since its last action.
  uint64_t new_objects_ = 0;
  LoopWatch loop_{64};
  uint64_t unobserved_stores_ = 0;
  bool is_disturbed_ = false;
};

}  // namespace weft::model
