#pragma once

#include <gtest/gtest.h>

#include "base/virtual_memory.h"
#include "objects/class.h"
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

// The objects are bare headers outside any heap, and of a class of the test's own.
class SyncTest : public testing::Test {
 protected:
  SyncTest() {
    for (Object& each : objects) each = fresh_object();
  }
  ~SyncTest() override { release_memory(&klass, kPageSize); }

  void TearDown() override {
    for (Object& each : objects) EXPECT_FALSE(is_inflated(word_of(&each)));
  }

  Object fresh_object() const { return {static_cast<uint32_t>(reinterpret_cast<uintptr_t>(&klass)), 0}; }
  static uint32_t word_of(Ref locked) { return locked->lock_word.load_relaxed(); }
  static WaitOutcome wait_on(Thread& thread, Ref locked, Deadline deadline = Deadline::never()) {
    return monitor_wait(thread, locked, deadline, [] { return false; });
  }
  // For the owner. The lock is deflated again afterwards.
  static void inflate(Thread& thread, Ref locked, FunctionRef<void()> meanwhile = [] {}) {
    auto interrupted = [&] {
      meanwhile();
      return true;
    };
    EXPECT_EQ(monitor_wait(thread, locked, Deadline::never(), interrupted), WaitOutcome::kInterrupted);
  }

  AttachedThread self;
  Class& klass = *reinterpret_cast<Class*>(
      reserve_memory_within(kPreferredMetaspace, 16 * kMiB, kLowAddressLimit, kPageSize, Protection::kReadWrite));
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
