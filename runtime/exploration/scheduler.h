// Runs the threads of a whole program one at a time on the launcher's native thread, in virtual time.
//
// The main thread keeps its own stack, and is the host of the others whenever it does not run. A thread stops only in a
// call of this class. A *service* is a thread of the library's own, such as the reference handler: it runs when no
// other can or one gives way, and its time-outs keep no program alive.
//
// Time passes with each step, and jumps to the next time-out when no thread can run.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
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
};

struct ScheduledThread : Contender {
  ScheduledThread(Thread& own, std::unique_ptr<ControlledThread> stacks) : self(own), controlled(std::move(stacks)) {}
  virtual ~ScheduledThread() = default;

  // It could go on, but another thread will, or `stall_nanos` will pass.
  virtual void on_hold_up(int64_t stall_nanos) = 0;

  Thread& self;
  std::unique_ptr<ControlledThread> controlled;  // Null for the main thread.
  const Wait* wait = nullptr;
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

  // Steps are counted, and limited, from here on.
  void begin_counting(uint64_t limit);
  uint64_t steps() const { return steps_; }
  int64_t now() const { return now_; }
  void pass_time(int64_t nanos) { now_ += nanos; }
  int64_t deadline_after(int64_t nanos) const;
  // Counts all that could end another thread's loop.
  void note_change() { ++changes_; }
  uint64_t changes() const { return changes_; }

  // The rest are for the running thread. A step that is only counted reaches no safepoint.
  void count_step(ScheduledThread& thread);
  bool is_turn_over() const;
  // Any thread may run before this step. If the caller gives way, another does, if one can.
  void step(ScheduledThread& thread, bool gives_way = false);
  // Returns when the wait is over or has timed out.
  void block(ScheduledThread& thread, const Wait& wait);
  void let_services_run(ScheduledThread& thread);
  // A controlled thread's last call before its body returns. The host frees it.
  void retire(ScheduledThread& thread);

 private:
  bool can_run(const ScheduledThread& thread) const;
  ScheduledThread* find_runnable_service(const ScheduledThread* except) const;
  int64_t list_runnable();
  ScheduledThread& pick(ScheduledThread& thread, bool gives_way);
  void switch_to(ScheduledThread& thread, ScheduledThread& next);

  Chooser& chooser_;
  std::function<void(Standstill)> on_standstill_;
  std::vector<std::unique_ptr<ScheduledThread>> threads_;  // By id.
  std::unique_ptr<ScheduledThread> retired_;
  std::vector<Contender*> runnable_;
  ScheduledThread* current_ = nullptr;
  uint32_t next_id_ = 0, alive_ = 0, started_ = 0;
  uint64_t steps_ = 0, step_limit_ = UINT64_MAX, turn_start_ = 0, changes_ = 0;
  int64_t now_ = 0, stalled_nanos_ = 0;
};

}  // namespace weft::exploration
