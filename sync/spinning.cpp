#include "sync/spinning.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <string_view>

#include "base/clock.h"
#include "base/flags.h"
#include "base/futex.h"
#include "base/machine.h"

namespace weft {
namespace {

// The processor time of the sleeper and its waker together.
constexpr int64_t kCostOfSleepNanos = 8'000;
constexpr int64_t kShortSpinNanos = kCostOfSleepNanos / 2;
// Long enough for a thread that was asleep to answer, so that two which take turns can both get out of sleeping.
constexpr int64_t kLongSpinNanos = 30'000;
constexpr int64_t kMostCreditNanos = 2 * kLongSpinNanos;
// What a sleep earns: any, and one so short that a long spin would have succeeded.
constexpr int64_t kSleepCreditNanos = 100, kShortSleepCreditNanos = 2'000;

constexpr int64_t kLoadSampleNanos = 4 * kNanosPerMilli;

// Of all processes, at this instant. Zero if the kernel does not tell.
long count_runnable_threads() {
  int file = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  char buffer[128];
  std::string_view text(buffer, static_cast<size_t>(std::max<ssize_t>(read(file, buffer, sizeof buffer), 0)));
  close(file);
  // As in "0.52 0.58 0.59 3/412 9876".
  text = text.substr(0, text.find('/'));
  text.remove_prefix(text.rfind(' ') + 1);
  long count = 0;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return count;
}

// Relaxed throughout: these only guide.
constinit std::atomic<int64_t> next_load_sample = 0;
constinit std::atomic<bool> machine_is_crowded = false;

bool is_processor_to_spare(int64_t now) {
  int64_t due = next_load_sample.load(std::memory_order_relaxed);
  if (now >= due && next_load_sample.compare_exchange_strong(due, now + kLoadSampleNanos, std::memory_order_relaxed)) {
    static const long kProcessors = sysconf(_SC_NPROCESSORS_ONLN);
    machine_is_crowded.store(count_runnable_threads() > kProcessors, std::memory_order_relaxed);
  }
  return !machine_is_crowded.load(std::memory_order_relaxed);
}

bool can_spin() {
  static const bool kCanOverlap = available_processors() > 1;
  return kCanOverlap && flags.UseSpinning;
}

}  // namespace

Spin::Spin(SpinAccount& account)
    : account_(account), start_(monotonic_nanos()), now_(start_), is_allowed_(account.credit_nanos > 0 && can_spin()) {}

bool Spin::pause() {
  int64_t spun = length();
  if (!is_allowed_ || spun >= kLongSpinNanos || (spun >= kShortSpinNanos && !is_processor_to_spare(now_))) {
    earn(kSleepCreditNanos - std::min(spun, kLongSpinNanos));
    return false;
  }
  linger();
  return true;
}

void Spin::linger() {
  spin_pause();
  now_ = monotonic_nanos();
}

// A spin that seems longer than it can be has lost its processor meanwhile.
void Spin::succeed() {
  earn(kCostOfSleepNanos - std::min(length(), kLongSpinNanos));
  account_.last_success = now_;
}

void Spin::note_wake_up() {
  if (!is_allowed_ && !machine_is_crowded.load(std::memory_order_relaxed) &&
      monotonic_nanos() - start_ < kLongSpinNanos + kCostOfSleepNanos)
    earn(kShortSleepCreditNanos);
}

void Spin::earn(int64_t nanos) {
  account_.credit_nanos = static_cast<int32_t>(std::min(account_.credit_nanos + nanos, kMostCreditNanos));
}

}  // namespace weft
