#include "base/futex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/clock.h"

namespace weft {
namespace {

constexpr int64_t kLatestDeadline = INT64_MAX - 1;

int64_t saturated_millis_to_nanos(int64_t millis) {
  return millis > kLatestDeadline / kNanosPerMilli ? kLatestDeadline : std::max<int64_t>(millis, 0) * kNanosPerMilli;
}

}  // namespace

Deadline Deadline::after_nanos(int64_t nanos) {
  int64_t now = monotonic_nanos();
  return {now + std::clamp<int64_t>(nanos, 0, kLatestDeadline - now), false};
}

Deadline Deadline::after_millis(int64_t millis) { return after_nanos(saturated_millis_to_nanos(millis)); }

Deadline Deadline::at_epoch_millis(int64_t millis) { return {saturated_millis_to_nanos(millis), true}; }

bool Deadline::has_passed() const { return !is_never() && (wall_clock_ ? epoch_nanos() : monotonic_nanos()) >= nanos_; }

bool futex_wait(const std::atomic<uint32_t>& word, uint32_t expected, Deadline deadline) {
  timespec when{deadline.nanos_ / kNanosPerSecond, deadline.nanos_ % kNanosPerSecond};
  // Only the bitset form takes an absolute time.
  int operation = FUTEX_WAIT_BITSET_PRIVATE | (deadline.wall_clock_ ? FUTEX_CLOCK_REALTIME : 0);
  long result = syscall(SYS_futex, &word, operation, expected, deadline.is_never() ? nullptr : &when, nullptr,
                        FUTEX_BITSET_MATCH_ANY);
  return result == 0 || errno != ETIMEDOUT;
}

void futex_wake_one(const std::atomic<uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1); }

void futex_wake_all(const std::atomic<uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT32_MAX); }

}  // namespace weft
