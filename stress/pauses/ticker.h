#pragma once

#include <sys/prctl.h>

#include <cerrno>
#include <cstdint>
#include <ctime>

#include "base/clock.h"
#include "stress/pauses/delay_sample.h"

namespace weft::pauses {

// While one stands, the kernel does not round up the sleeps of this thread, or of what it starts, by its usual 50 us.
struct ExactSleeps {
  ExactSleeps() { prctl(PR_SET_TIMERSLACK, 1); }
  ~ExactSleeps() { prctl(PR_SET_TIMERSLACK, 0); }
  ExactSleeps(const ExactSleeps&) = delete;
};

// A tick is due in each period, however late the last one was. So a long stall counts once for each tick that it
// delayed, as it would for requests that kept arriving.
class Ticker {
 public:
  explicit Ticker(int64_t period) : period_(period) {}

  // Sleeps until the next tick, and runs `work`.
  template <typename Work>
  DelaySample tick(Work work) {
    due_ += period_;
    const timespec until{due_ / kNanosPerSecond, due_ % kNanosPerSecond};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr) == EINTR) {
    }
    work();
    return {due_, monotonic_nanos() - due_};
  }

 private:
  const int64_t period_;
  ExactSleeps exact_;
  int64_t due_ = monotonic_nanos();
};

}  // namespace weft::pauses
