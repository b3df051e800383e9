#pragma once

#include <gtest/gtest.h>

#include "sync/lock_word.h"
#include "sync/locking.h"
#include "sync/monitor_table.h"
#include "tests/threads/test_threads.h"
#include "threads/handshake.h"

namespace weft {

class Synchronized {
 public:
  Synchronized(Thread& self, Ref object) : self_(self), object_(self, object) { monitor_enter(self, object); }
  ~Synchronized() { EXPECT_TRUE(monitor_exit(self_, object_.get())); }
  Ref object() const { return object_.get(); }

 private:
  Thread& self_;
  Rooted object_;
};

// The objects are bare headers outside any heap.
class SyncTest : public testing::Test {
 protected:
  // Before the objects go, so that no monitor refers to one.
  void TearDown() override {
    deflate();
    EXPECT_EQ(MonitorTable::instance().in_use(), 0);
  }

  void deflate() {
    at_safepoint(self, "Test", [] {});
  }
  static uint32_t tag_of(Ref locked) { return lock_tag(locked->lock_word.load_relaxed()); }
  static WaitOutcome wait_on(Thread& thread, Ref locked, Deadline deadline = Deadline::never()) {
    return monitor_wait(thread, locked, deadline, [] { return false; });
  }
  // For the owner.
  static void inflate(Thread& thread, Ref locked) {
    EXPECT_EQ(monitor_wait(thread, locked, Deadline::never(), [] { return true; }), WaitOutcome::kInterrupted);
  }

  AttachedThread self;
  Object objects[4];
  Ref object = &objects[0];
};

// A test thread whose blocking can be watched.
class WatchedThread {
 public:
  template <typename Body>
  WatchedThread(Thread& self, Body body)
      : self_(self), thread_(self, [this, body](Thread& thread) {
          sync_.store(&sync_of(thread));
          body(thread);
        }) {}

  ThreadSync& sync() {
    poll_until(self_, [&] { return sync_.load() != nullptr; });
    return *sync_.load();
  }
  Activity activity() { return sync().activity.load(std::memory_order_relaxed); }
  void await(Activity wanted) {
    poll_until(self_, [&] { return activity() == wanted; });
  }
  void join() { thread_.join(); }

 private:
  Thread& self_;
  std::atomic<ThreadSync*> sync_ = nullptr;
  TestThread thread_;
};

}  // namespace weft
