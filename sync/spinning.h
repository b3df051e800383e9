// Whether to spin before sleeping, and for how long.
//
// A thread keeps an account for each kind of waiting. A spin that succeeds earns what a sleep would have cost, every
// spin is charged its length, and a thread in debt sleeps at once. So spinning never takes much more processor time
// than it saves, whatever the program does. A debt melts slowly, which pays for an occasional new attempt.
//
// A spin outlasts the system calls that it may save only while the machine has a processor to spare.
#pragma once

#include <cstdint>

namespace weft {

struct SpinAccount {
  int32_t credit_nanos = 30'000;
  int64_t last_success = 0;
};

// One wait.
class Spin {
 public:
  explicit Spin(SpinAccount& account);
  Spin(const Spin&) = delete;

  // One turn. False, at once, when it is time to sleep instead.
  bool pause();
  // One turn, for a caller that sets its own limit.
  void linger();

  // In nanoseconds: up to the last turn, and from the account's last success to the start.
  int64_t length() const { return now_ - start_; }
  int64_t time_since_success() const { return start_ - account_.last_success; }

  // What it waited for has come while it spun.
  void succeed();
  // It has come during the sleep that followed.
  void note_wake_up();

 private:
  void earn(int64_t nanos);

  SpinAccount& account_;
  int64_t start_, now_;
  bool is_allowed_;
};

}  // namespace weft
