// Runs the threads of a whole program one at a time on the launcher's native thread, in virtual time.
//
// The main thread keeps its own stack, and is the host of the others whenever it does not run. A thread stops only in a
// call of this class. A *service* is a thread of the library's own, such as the reference handler: it runs when no
// other can or one gives way, and its time-outs keep no program alive.
//
// Time passes with each step, and jumps to the next time-out when no thread can run.
//
// A thread is *solo* once it has taken many steps during which no other could run, or was soon to. Until it wakes one,
// the order of its accesses cannot matter, which is how a test framework spends most of a run.
#pragma once

#include <poll.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "runtime/exploration/chooser.h"
#include "sync/thread_sync.h"
#include "threads/controlled_thread.h"

namespace weft::exploration {

inline constexpr int64_t kNever = INT64_MAX;

// Lives on the waiting thread's stack. The functions are called by whichever thread runs, and reach no safepoint.
struct Wait {
  Activity activity;  // kRunnable for a loop that only another thread can end.
  FunctionRef<bool()> is_over;
  FunctionRef<std::string()> describe;
  int64_t deadline = kNever;
  std::span<const pollfd> descriptors{};  // It is over when one of these is ready.
};

struct ScheduledThread : Contender {
  ScheduledThread(Thread& own, std::unique_ptr<ControlledThread> stacks) : self(own), controlled(std::move(stacks)) {}
  virtual ~ScheduledThread() = default;

  // It could go on, but another thread will, or `stall_nanos` will pass.
  virtual void on_hold_up(int64_t stall_nanos) = 0;

  Thread& self;
  std::unique_ptr<ControlledThread> controlled;  // Null for the main thread.
  const Wait* wait = nullptr;
  uint64_t waits_since_step = 0;
  bool is_service = false;
  bool has_ended = false;  // As far as Java can tell.
};

enum class Standstill : uint8_t { kDeadlock, kEndlessLoop, kTooManySteps };

class Scheduler {
 public:
  // `on_standstill` does not return.
  Scheduler(Chooser& chooser, std::function<void(Standstill)> on_standstill)
      : chooser_(chooser), on_standstill_(std::move(on_standstill)) {}

  void add(std::unique_ptr<ScheduledThread> thread);
  const std::vector<std::unique_ptr<ScheduledThread>>& threads() const { return threads_; }
  // These two leave out the services.
  bool has_rivals() const { return alive_ > 1; }
  uint32_t threads_started() const { return started_; }
  // Of the running thread.
  bool is_solo() const { return lonely_steps_ >= kStepsBeforeSolo; }
  // It may have woken another.
  void note_company() { has_company_ = true, lonely_steps_ = 0; }

  // Steps are counted, and limited, from here on.
  void begin_counting(uint64_t limit);
  uint64_t steps() const { return steps_; }
  int64_t now() const { return now_; }
  void pass_time(int64_t nanos) { now_ += nanos; }
  int64_t deadline_after(int64_t time_out) const;
  // Counts all that could end another thread's loop.
  void note_change() { ++changes_; }
  uint64_t changes() const { return changes_; }
  // Counts all that could make a descriptor ready.
  void note_system_call() { ++system_calls_; }
  uint64_t system_calls() const { return system_calls_; }
  // From now on another process may do that, so waiting for one takes real time.
  void expect_outside_peers() { has_outside_peers_ = true; }

  // The rest are for the running thread. A step that is only counted reaches no safepoint.
  void count_step(ScheduledThread& thread, uint64_t count = 1);
  bool is_turn_over() const;
  // Any thread may run before this step. If the caller gives way, another does, if one can.
  void step(ScheduledThread& thread, bool gives_way = false);
  // Returns when the wait is over or has timed out.
  void block(ScheduledThread& thread, const Wait& wait);
  void let_services_run(ScheduledThread& thread);
  // A controlled thread's last call before its body returns. The host frees it.
  void retire(ScheduledThread& thread);

 private:
  static constexpr uint64_t kStepsBeforeSolo = 1000;

  bool can_run(const ScheduledThread& thread) const;
  ScheduledThread* find_runnable_service(const ScheduledThread* except) const;
  const ScheduledThread* list_runnable(const ScheduledThread& running);
  bool await_descriptors(int64_t deadline);
  void idle_until(const ScheduledThread* first_to_time_out);
  bool cuts_time_short(ScheduledThread& thread, const ScheduledThread& first_to_time_out);
  ScheduledThread& pick(ScheduledThread& thread, bool gives_way);
  void switch_to(ScheduledThread& thread, ScheduledThread& next);

  Chooser& chooser_;
  std::function<void(Standstill)> on_standstill_;
  std::vector<std::unique_ptr<ScheduledThread>> threads_;  // By id.
  std::unique_ptr<ScheduledThread> retired_;
  std::vector<Contender*> runnable_;
  ScheduledThread* current_ = nullptr;
  uint32_t next_id_ = 0, alive_ = 0, started_ = 0;
  uint64_t steps_ = 0, step_limit_ = UINT64_MAX, turn_start_ = 0, changes_ = 0, system_calls_ = 0;
  uint64_t lonely_steps_ = kStepsBeforeSolo;
  int64_t now_ = 0, stalled_nanos_ = 0;
  uint32_t hopeless_idles_ = 0;  // With no time-out but those of services, since another thread could run.
  bool has_company_ = false, has_outside_peers_ = false;
};

}  // namespace weft::exploration
