// Attached threads for tests. Nothing here orders memory between them while they run, so ThreadSanitizer sees only the
// ordering that the code under test provides.
#pragma once

#include <sched.h>

#include <atomic>
#include <deque>
#include <memory>
#include <thread>

#include "threads/attach.h"

namespace weft {

// Alone in its word: ThreadSanitizer remembers only a few accesses to each, and spinning would push out a neighbour's.
class alignas(8) Flag {
 public:
  void set() { set_.store(true, std::memory_order_relaxed); }
  bool is_set() const { return set_.load(std::memory_order_relaxed); }

 private:
  std::atomic<bool> set_ = false;
};

// Without polling.
template <typename Condition>
void spin_until(Condition condition) {
  while (!condition()) sched_yield();
}

template <typename Condition>
void poll_until(Thread& self, Condition condition) {
  spin_until([&] {
    self.poll();
    return condition();
  });
}

inline void spin_until(const Flag& flag) {
  spin_until([&] { return flag.is_set(); });
}
inline void poll_until(Thread& self, const Flag& flag) {
  poll_until(self, [&] { return flag.is_set(); });
}

// Runs `body(thread)` on a new attached thread, which has attached when the constructor returns.
class TestThread {
 public:
  template <typename Body>
  TestThread(Thread& self, Body body)
      : self_(self), thread_(prepare_thread(self)), native_([this, body] {
          auto stack = std::make_unique_for_overwrite<std::byte[]>(Thread::kStackSlack);
          adopt_thread(thread_, {stack.get(), Thread::kStackSlack});
          body(thread_);
          detach_current_thread(thread_);
        }) {}
  ~TestThread() { join(); }

  // Until its body returns.
  Thread& thread() const { return thread_; }
  void join() {
    SafeRegion safe(self_);
    if (native_.joinable()) native_.join();
  }

 private:
  Thread& self_;
  Thread& thread_;
  std::thread native_;
};

// Runs `body(thread, index)` on that many threads at once, and joins them.
template <typename Body>
void run_threads(Thread& self, int count, Body body) {
  Flag start;
  std::deque<TestThread> threads;
  for (int index = 0; index < count; index++) {
    threads.emplace_back(self, [&, index](Thread& thread) {
      poll_until(thread, start);
      body(thread, index);
    });
  }
  start.set();
}

}  // namespace weft
