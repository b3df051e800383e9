// Sleeping on a 32-bit word. These order no memory: the word's own accesses do that.
#pragma once

#include <atomic>
#include <cstdint>

namespace weft {

// A point in time, on the monotonic clock or the wall clock.
class Deadline {
 public:
  static constexpr Deadline never() { return {INT64_MAX, false}; }
  // These saturate just short of never(): a wait for Long.MAX_VALUE is still a timed one.
  static Deadline after_nanos(int64_t nanos);
  static Deadline after_millis(int64_t millis);
  static Deadline at_epoch_millis(int64_t millis);

  bool is_never() const { return nanos_ == INT64_MAX; }
  bool has_passed() const;

 private:
  friend bool futex_wait(const std::atomic<uint32_t>& word, uint32_t expected, Deadline deadline);
  constexpr Deadline(int64_t nanos, bool wall_clock) : nanos_(nanos), wall_clock_(wall_clock) {}

  int64_t nanos_;
  bool wall_clock_;
};

// Sleeps if `word` still holds `expected`. May return for no reason. False once the deadline has passed.
bool futex_wait(const std::atomic<uint32_t>& word, uint32_t expected, Deadline deadline = Deadline::never());
void futex_wake_one(const std::atomic<uint32_t>& word);
void futex_wake_all(const std::atomic<uint32_t>& word);

// One turn of a spin loop.
inline void spin_pause() { __builtin_ia32_pause(); }

}  // namespace weft
