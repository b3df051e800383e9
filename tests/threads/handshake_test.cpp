#include "threads/handshake.h"

#include <gtest/gtest.h>

#include <vector>

#include "base/machine.h"
#include "tests/threads/test_threads.h"
#include "threads/safe_mutex.h"
#include "threads/thread_control.h"

namespace weft {
namespace {

bool handshake_with(Thread& self, Thread& target, FunctionRef<void(Thread&)> closure) {
  return handshake(self, [&] { return &target; }, closure);
}

int count_threads(Thread& self) {
  int count = 0;
  at_safepoint(self, "Test", [&] { for_each_thread([&](Thread&) { count++; }); });
  return count;
}

TEST(Handshake, ARunningThreadRunsTheClosureItself) {
  AttachedThread self;
  Flag running, finished;
  TestThread target(self, [&](Thread& thread) {
    running.set();
    poll_until(thread, finished);
  });
  spin_until(running);
  // Plain data crosses in both directions with nothing but the handshake to order it.
  for (int question = 0; question < 200; question++) {
    int64_t answer = 0;
    Thread* ran_on = nullptr;
    EXPECT_TRUE(handshake_with(self, target.thread(), [&](Thread&) {
      answer = question + 1;
      ran_on = Thread::current();
    }));
    EXPECT_EQ(answer, question + 1);
    EXPECT_EQ(ran_on, &target.thread());
  }
  finished.set();
}

TEST(Handshake, TheRequesterActsForAThreadInASafeRegion) {
  AttachedThread self;
  Flag safe_now, served;
  int64_t value = 0;
  TestThread target(self, [&](Thread& thread) {
    value = 1;
    {
      SafeRegion safe(thread);
      safe_now.set();
      spin_until(served);
    }
    EXPECT_EQ(value, 2);
  });
  spin_until(safe_now);
  handshake_with(self, target.thread(), [&](Thread& thread) {
    EXPECT_EQ(&thread, &target.thread());
    EXPECT_EQ(Thread::current(), &*self);
    EXPECT_EQ(value, 1);
    value = 2;
  });
  served.set();
}

TEST(Handshake, AClaimedThreadCannotLeaveItsSafeRegion) {
  AttachedThread self;
  Flag safe_now, claimed, leaving;
  bool closure_ended = false;
  TestThread target(self, [&](Thread& thread) {
    {
      SafeRegion safe(thread);
      safe_now.set();
      spin_until(claimed);
      leaving.set();
    }
    EXPECT_TRUE(closure_ended);
  });
  spin_until(safe_now);
  handshake_with(self, target.thread(), [&](Thread&) {
    claimed.set();
    spin_until(leaving);
    for (int i = 0; i < 20; i++) sched_yield();
    closure_ended = true;
  });
}

TEST(Handshake, AThreadThatBecomesSafeWithoutPollingIsServed) {
  AttachedThread self;
  Flag running, served;
  TestThread target(self, [&](Thread& thread) {
    running.set();
    spin_until([&] { return thread.poll_requested(); });
    SafeRegion safe(thread);
    spin_until(served);
  });
  spin_until(running);
  handshake_with(self, target.thread(), [&](Thread&) { EXPECT_EQ(Thread::current(), &*self); });
  served.set();
}

TEST(Handshake, ADetachingThreadServesWhatWasPosted) {
  AttachedThread self;
  Flag running;
  TestThread target(self, [&](Thread& thread) {
    running.set();
    spin_until([&] { return thread.poll_requested(); });
  });
  spin_until(running);
  int runs = 0;
  EXPECT_TRUE(handshake_with(self, target.thread(), [&](Thread&) { runs++; }));
  EXPECT_EQ(runs, 1);
}

TEST(Handshake, WithOneselfAndWithNobody) {
  AttachedThread self;
  int runs = 0;
  EXPECT_TRUE(handshake_with(self, self, [&](Thread&) { runs++; }));
  EXPECT_FALSE(handshake(self, []() -> Thread* { return nullptr; }, [&](Thread&) { runs++; }));
  EXPECT_EQ(runs, 1);
}

TEST(Handshake, RequestersThatAimAtEachOtherAllFinish) {
  constexpr int kThreads = 4, kRounds = 100;
  AttachedThread self;
  std::atomic<int> working = kThreads;
  run_threads(self, kThreads, [&](Thread& thread, int) {
    for (int round = 0; round < kRounds; round++) {
      // A plain member that only the holder of the stack may touch.
      thread.tlab.retired_bytes += 1000;
      handshake_all(thread, [](Thread& target) { target.tlab.retired_bytes++; });
      if (round % 10 == 0) at_safepoint(thread, "Test", [] {});
    }
    working--;
    poll_until(thread, [&] { return working == 0; });
    EXPECT_EQ(thread.tlab.retired_bytes, 1000 * kRounds + kThreads * kRounds);
  });
  EXPECT_EQ(self->tlab.retired_bytes, kThreads * kRounds);
}

TEST(Safepoint, EveryThreadStandsBetweenPolls) {
  constexpr int kWorkers = 4;
  struct Pair {
    long first = 0, second = 0;
  } pairs[kWorkers];
  AttachedThread self;
  Flag finished;
  run_threads(self, kWorkers + 1, [&](Thread& thread, int index) {
    if (index == kWorkers) {
      for (int round = 0; round < 100; round++) {
        at_safepoint(thread, "Test", [&] {
          for (Pair& pair : pairs) {
            EXPECT_EQ(pair.first, pair.second);
            pair = {round, round};
          }
        });
      }
      finished.set();
    }
    while (!finished.is_set()) {
      pairs[index].first++;
      sched_yield();
      pairs[index].second++;
      if (index % 2 == 0)
        thread.poll();
      else
        SafeRegion safe(thread);
    }
  });
}

TEST(Safepoint, ALoopOfThemDoesNotStarveTheOthers) {
  AttachedThread self;
  Flag running, finished;
  long steps = 0;
  TestThread worker(self, [&](Thread& thread) {
    running.set();
    for (; !finished.is_set(); steps++) {
      spin_until([&] { return thread.poll_requested() || finished.is_set(); });
      thread.poll();
    }
  });
  spin_until(running);
  for (long round = 0; round < 100; round++) at_safepoint(self, "Test", [&] { EXPECT_EQ(steps, round); });
  finished.set();
}

TEST(Safepoint, ThreadsAttachAndDetachMeanwhile) {
  AttachedThread self;
  std::atomic<int> churning = 2;
  auto churn = [&] {
    for (int i = 0; i < 100; i++) AttachedThread brief;
    churning--;
  };
  std::jthread first(churn), second(churn);
  while (churning > 0) {
    int count = count_threads(self);
    EXPECT_TRUE(count >= 1 && count <= 3) << count;
    handshake_all(self, [](Thread& target) { target.tlab.retired_bytes++; });
    sched_yield();
  }
  EXPECT_EQ(count_threads(self), 1);
}

TEST(Handshake, TheFirstRequestComesBeforeEarlierAndLaterOnesAndBeforeASafepoint) {
  AttachedThread self;
  Thread& other = prepare_thread(self);
  std::string order;
  auto recorder = [&](char letter) {
    return [&, letter](Thread& thread) {
      if (&thread == &other) order += letter;
    };
  };
  auto first = recorder('f'), ordinary = recorder('o');
  for (bool by_safepoint : {false, true}) {
    PendingHandshake earlier(ordinary);
    std::optional<PendingHandshake> pass;
    at_safepoint(self, "Test", [&] { pass.emplace(first, "Test", HandshakeOrder::kFirst); });
    by_safepoint ? at_safepoint(self, "Test", [&] { order += 's'; }) : handshake_all(self, ordinary);
    earlier.finish(self);
    pass->finish(self);
  }
  EXPECT_EQ(order, "foofso");
  abandon_thread(self, other);
}

// The late thread polls only once the requester has let the punctual one go and turned to a handshake.
TEST(Safepoint, ABriefOneIsGivenUpWhileAThreadIsLate) {
  if (available_processors() < 2) GTEST_SKIP() << "no thread spins on one processor";
  AttachedThread self;
  Thread& punctual = prepare_thread(self);
  Flag is_running, is_over;
  bool has_polled = false;
  TestThread late(self, [&](Thread& thread) {
    is_running.set();
    spin_until([&] { return thread.poll_word.load(std::memory_order_relaxed) == kHandshakeBit; });
    spin_until([&] { return punctual.state.load(std::memory_order_relaxed) == ThreadState::kSafe; });
    has_polled = true;
    poll_until(thread, is_over);
  });
  spin_until(is_running);
  int runs = 0;
  at_safepoint(self, "Test", [&] { runs += has_polled ? 1 : 100; }, SafepointLength::kBrief);
  is_over.set();
  EXPECT_EQ(runs, 1);
  abandon_thread(self, punctual);
}

TEST(Attach, ObserversHearOfEveryEnd) {
  struct Recorder : ThreadObserver {
    void on_detach(Thread& thread) override { ended.push_back(&thread); }
    std::vector<Thread*> ended;
  } recorder;
  AttachedThread self;
  add_thread_observer(recorder);
  Thread* never_started = &prepare_thread(self);
  EXPECT_EQ(count_threads(self), 2);
  abandon_thread(self, *never_started);
  Thread* started = &TestThread(self, [](Thread&) {}).thread();
  remove_thread_observer(recorder);
  EXPECT_EQ(count_threads(self), 1);
  EXPECT_EQ(recorder.ended, (std::vector{never_started, started}));
}

TEST(Attach, TheJavaStackHasItsSizeAndItsSlack) {
  Thread* self = attach_current_thread(200'000);
  ASSERT_EQ(Thread::current(), self);
  EXPECT_EQ((self->stack_base - self->stack_limit) * sizeof(Slot), 200'704);
  EXPECT_EQ((self->stack_limit - self->stack_end) * sizeof(Slot), Thread::kStackSlack);
  self->stack_end[0] = self->stack_base[-1] = 1;
  EXPECT_LT(static_cast<const void*>(self->c_stack_limit), __builtin_frame_address(0));
  detach_current_thread(*self);
  EXPECT_EQ(Thread::current(), nullptr);
}

TEST(SafeMutex, ItsHolderMayStopTheThreadsThatWaitForIt) {
  constexpr int kThreads = 4, kRounds = 25;
  AttachedThread self;
  SafeMutex mutex;
  SafeCondition turn_taken;
  int turn = 0;
  run_threads(self, kThreads, [&](Thread& thread, int index) {
    for (int round = 0; round < kRounds; round++) {
      SafeMutexLock lock(thread, mutex);
      while (turn % kThreads != index) turn_taken.wait(thread, mutex);
      turn_taken.notify_all();
      at_safepoint(thread, "Test", [&] { turn++; });
    }
  });
  EXPECT_EQ(turn, kThreads * kRounds);
}

}  // namespace
}  // namespace weft
