// How a pause spreads its work. The thread that runs the pause starts alone, and calls in workers only when the work
// outlasts the cost of waking them. Workers join whenever they get a processor, and none is waited for to begin.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "gc/work_queue.h"

namespace weft {

// Runs each job once. Jobs are begun in ascending order, so one may wait for an earlier one.
void share_jobs(int workers, size_t job_count, FunctionRef<void(size_t job)> run_job);

// One worker's part in a walk over the object graph.
class Tracer {
 public:
  virtual ~Tracer() = default;
  // Performs tasks until there are none or it has done about `limit`. All that it leaves undone is in the queue.
  virtual void drain(size_t limit) = 0;

  WorkQueue queue;
  // While no other tracer runs, an object can be claimed without an atomic instruction.
  bool is_alone = true;
};

// The loop of Tracer::drain. Tasks wait in a short line between `prefetch` and `perform`, so cache misses overlap.
template <typename Prefetch, typename Perform>
[[gnu::always_inline]] inline void perform_prefetched(WorkQueue& queue, const size_t& limit, Prefetch prefetch,
                                                      Perform perform) {
  constexpr size_t kWindow = 32;
  Task waiting[kWindow];
  for (size_t taken = 0, done = 0;; ++done) {
    while (taken - done < kWindow && taken < limit && !queue.is_empty()) {
      prefetch(waiting[taken++ % kWindow] = queue.pop());
    }
    if (taken == done) return;
    perform(waiting[done % kWindow]);
  }
}

// Runs jobs, which queue tasks, and drains the queues with work stealing until all are empty.
void trace(std::span<Tracer* const> tracers, size_t job_count, FunctionRef<void(Tracer&, size_t job)> run_job);

// Work beside the program, which any thread may take up for a while.
class SharedWork {
 public:
  // Until `must_stop` holds or there is nothing to take. False if there was nothing at all.
  virtual bool work(FunctionRef<bool()> must_stop) = 0;
  // Whether all is done, also what others have taken.
  virtual bool is_drained() = 0;

 protected:
  ~SharedWork() = default;
};

// On that many workers, for a fraction of a millisecond each, or until `must_stop`, which all of them ask.
void work_for_a_slice(SharedWork& work, int workers, FunctionRef<bool()> must_stop);

// The tracers of one pause.
template <typename T>
class TracerTeam {
 public:
  template <typename Shared>
  TracerTeam(int workers, Shared& shared) {
    for (int i = 0; i < workers; ++i) tracers_.push_back(members_.emplace_back(std::make_unique<T>(shared)).get());
  }

  void trace(size_t job_count, FunctionRef<void(T&, size_t job)> run_job) {
    weft::trace(tracers_, job_count, [&](Tracer& tracer, size_t job) { run_job(static_cast<T&>(tracer), job); });
  }
  // Between traces, tasks are queued here.
  T& first() const { return *members_[0]; }
  size_t size() const { return members_.size(); }
  auto begin() const { return members_.begin(); }
  auto end() const { return members_.end(); }

 private:
  std::vector<std::unique_ptr<T>> members_;
  std::vector<Tracer*> tracers_;
};

// Waits a little longer each time, and soon gives the processor away: there may be more workers than processors.
class IdleBackoff {
 public:
  void wait();

 private:
  int rounds_ = 0;
};

}  // namespace weft
