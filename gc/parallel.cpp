#include "gc/parallel.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "base/clock.h"
#include "base/workers.h"

namespace weft {
namespace {

// About the processor time that waking one worker costs.
constexpr int64_t kSoloNanos = 250'000;
constexpr size_t kTasksBetweenOffers = 256;

class JobCounter {
 public:
  explicit JobCounter(size_t count) : count_(count) {}
  // Relaxed: what the jobs need was written before the fork.
  bool claim(size_t& job) {
    return next_.load(std::memory_order_relaxed) < count_ &&
           (job = next_.fetch_add(1, std::memory_order_relaxed)) < count_;
  }

 private:
  size_t count_;
  std::atomic<size_t> next_ = 0;
};

// Repeats `step` until it returns false, or until it is time for more workers. Returns whether all is done.
bool finish_alone(size_t workers, FunctionRef<bool()> step) {
  int64_t deadline = monotonic_nanos() + kSoloNanos;
  while (step()) {
    if (workers > 1 && monotonic_nanos() > deadline) return false;
  }
  return true;
}

// Termination: a worker counts as busy from before it takes any work until it has no task and no offer, and has seen
// the jobs run out. So when an idle worker finds none busy, nothing is left. One that arrives late finds the same.
class SharedTrace {
 public:
  SharedTrace(std::span<Tracer* const> tracers, size_t job_count, FunctionRef<void(Tracer&, size_t)> run_job)
      : tracers_(tracers), jobs_(job_count), run_job_(run_job) {}

  void run() {
    if (finish_alone(tracers_.size(), [&] { return step(*tracers_[0]); })) return;
    for (Tracer* tracer : tracers_) tracer->is_alone = false;
    // The first tracer holds tasks already. Relaxed, here and below: the join orders the results.
    busy_.store(1, std::memory_order_relaxed);
    run_workers(static_cast<int>(tracers_.size()), [&](int index) { work(static_cast<size_t>(index)); });
    for (Tracer* tracer : tracers_) tracer->is_alone = true;
  }

 private:
  bool step(Tracer& tracer) {
    if (!tracer.queue.is_empty()) {
      tracer.drain(kTasksBetweenOffers);
    } else if (size_t job; jobs_.claim(job)) {
      run_job_(tracer, job);
    } else {
      return false;
    }
    return true;
  }

  void work(size_t index) {
    Tracer& tracer = *tracers_[index];
    if (index != 0) busy_.fetch_add(1, std::memory_order_relaxed);
    do {
      do {
        while (step(tracer)) tracer.queue.offer();
      } while (steal(index));
      busy_.fetch_sub(1, std::memory_order_relaxed);
    } while (await_offer());
  }

  // Its own offer first.
  bool steal(size_t thief) {
    for (size_t i = 0; i < tracers_.size(); ++i) {
      if (tracers_[thief]->queue.steal_from(tracers_[(thief + i) % tracers_.size()]->queue)) return true;
    }
    return false;
  }

  // Returns true, and busy again, when there is an offer; false when the trace is over.
  bool await_offer() {
    for (IdleBackoff backoff; busy_.load(std::memory_order_relaxed) != 0; backoff.wait()) {
      if (std::any_of(tracers_.begin(), tracers_.end(), [](Tracer* other) { return other->queue.has_offer(); })) {
        busy_.fetch_add(1, std::memory_order_relaxed);
        return true;
      }
    }
    return false;
  }

  std::span<Tracer* const> tracers_;
  JobCounter jobs_;
  FunctionRef<void(Tracer&, size_t)> run_job_;
  std::atomic<int> busy_ = 0;
};

}  // namespace

void share_jobs(int workers, size_t job_count, FunctionRef<void(size_t)> run_job) {
  JobCounter jobs(job_count);
  auto step = [&] {
    size_t job;
    if (!jobs.claim(job)) return false;
    run_job(job);
    return true;
  };
  if (finish_alone(static_cast<size_t>(workers), step)) return;
  run_workers(workers, [&](int) {
    while (step()) {
    }
  });
}

void trace(std::span<Tracer* const> tracers, size_t job_count, FunctionRef<void(Tracer&, size_t)> run_job) {
  SharedTrace(tracers, job_count, run_job).run();
}

void work_for_a_slice(SharedWork& work, int workers, FunctionRef<bool()> must_stop) {
  // Waking workers for each slice costs more, the more there are.
  constexpr int64_t kSliceNanos = 200'000;
  int64_t deadline = monotonic_nanos() + kSliceNanos * workers * workers;
  auto is_over = [&] { return must_stop() || monotonic_nanos() > deadline; };
  run_workers(workers, [&](int) {
    for (IdleBackoff backoff; !is_over() && !work.is_drained();) {
      if (!work.work(is_over)) backoff.wait();
    }
  });
}

void IdleBackoff::wait() {
  constexpr int kSpins = 200, kYields = 20;
  constexpr useconds_t kNapMicros = 30;
  if (rounds_ >= kSpins + kYields) {
    usleep(kNapMicros);
  } else if (rounds_++ >= kSpins) {
    sched_yield();
  } else {
    __builtin_ia32_pause();
  }
}

}  // namespace weft
