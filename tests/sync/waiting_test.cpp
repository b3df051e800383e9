#include <deque>
#include <vector>

#include "base/clock.h"
#include "tests/sync/sync_test_support.h"

namespace weft {
namespace {

class Waiting : public SyncTest {
 protected:
  void interrupt(WatchedThread& thread) {
    interrupted.set();
    thread.sync().interrupt();
  }
  auto interrupt_check() {
    return [this] { return interrupted.is_set(); };
  }

  Flag interrupted;
};

TEST_F(Waiting, GivesUpEveryLevelAndTakesThemBack) {
  WatchedThread waiter(self, [&](Thread& thread) {
    for (int i = 0; i < 3; i++) monitor_enter(thread, object);
    EXPECT_EQ(wait_on(thread, object), WaitOutcome::kNotified);
    for (int i = 0; i < 3; i++) EXPECT_TRUE(monitor_exit(thread, object));
    EXPECT_FALSE(monitor_exit(thread, object));
  });
  waiter.await(Activity::kWaiting);
  {
    Synchronized held(self, object);
  }
  EXPECT_TRUE(is_inflated(word_of(object)));
  Synchronized held(self, object);
  monitor_notify(object, false);
  EXPECT_EQ(waiter.activity(), Activity::kBlocked);
}

TEST_F(Waiting, NotifyTakesTheOldestWaiterAndNotifyAllTheRest) {
  std::vector<int> order;
  std::deque<WatchedThread> waiters;
  for (int index = 0; index < 4; index++) {
    waiters.emplace_back(self, [&, index](Thread& thread) {
      Synchronized held(thread, object);
      wait_on(thread, object);
      order.push_back(index);
    });
    waiters.back().await(Activity::kWaiting);
  }
  monitor_notify(Synchronized(self, object).object(), false);
  waiters[0].join();
  EXPECT_EQ(order, std::vector{0});
  EXPECT_EQ(waiters[1].activity(), Activity::kWaiting);
  monitor_notify(Synchronized(self, object).object(), true);
  waiters.clear();
  EXPECT_EQ(order, (std::vector{0, 1, 2, 3}));
}

TEST_F(Waiting, NeverTimesOutEarlyForAStalePermit) {
  Synchronized held(self, object);
  sync_of(self).interrupt();
  int64_t start = monotonic_nanos();
  EXPECT_EQ(wait_on(self, object, Deadline::after_millis(5)), WaitOutcome::kTimedOut);
  EXPECT_GE(monotonic_nanos() - start, 5 * kNanosPerMilli);
  sync_of(self).interrupt();
  sleep_until(self, Deadline::after_millis(5), interrupt_check());
  EXPECT_GE(monotonic_nanos() - start, 10 * kNanosPerMilli);
}

TEST_F(Waiting, AnInterruptedWaiterLeavesTheNotificationToAnother) {
  WatchedThread first(self, [&](Thread& thread) {
    Synchronized held(thread, object);
    EXPECT_EQ(monitor_wait(thread, object, Deadline::never(), interrupt_check()), WaitOutcome::kInterrupted);
  });
  first.await(Activity::kWaiting);
  WatchedThread second(self, [&](Thread& thread) {
    Synchronized held(thread, object);
    EXPECT_EQ(wait_on(thread, object), WaitOutcome::kNotified);
  });
  second.await(Activity::kWaiting);
  Synchronized held(self, object);
  interrupt(first);
  first.await(Activity::kBlocked);
  monitor_notify(object, false);
}

TEST_F(Waiting, ANotificationWinsOverAnInterruptThatTheWaiterHasSeen) {
  Flag checking, notified;
  WatchedThread waiter(self, [&](Thread& thread) {
    auto interrupted_late = [&] {
      checking.set();
      spin_until(notified);
      return true;
    };
    Synchronized held(thread, object);
    EXPECT_EQ(monitor_wait(thread, object, Deadline::never(), interrupted_late), WaitOutcome::kNotified);
  });
  poll_until(self, checking);
  Synchronized held(self, object);
  monitor_notify(object, false);
  notified.set();
}

TEST_F(Waiting, NoWakeUpIsLostInABoundedBuffer) {
  constexpr int kPairs = 3, kItems = 400;
  int slot = 0;
  long sum = 0;
  run_threads(self, 2 * kPairs, [&](Thread& thread, int index) {
    bool produces = index < kPairs;
    for (int item = 1; item <= kItems; item++) {
      Synchronized held(thread, object);
      // One thread's timeouts race with the notifications; the others would hang if one went missing.
      while ((slot == 0) != produces)
        wait_on(thread, object, index == 0 ? Deadline::after_nanos(1000) : Deadline::never());
      sum += std::exchange(slot, produces ? item : 0);
      monitor_notify(object, true);
      if (item % 100 == 0) at_safepoint(thread, "Test", [] {});
    }
  });
  EXPECT_EQ(sum, kPairs * kItems * (kItems + 1) / 2);
}

TEST_F(Waiting, PermitsDoNotAddUp) {
  Parker parker;
  parker.unpark();
  parker.unpark();
  EXPECT_TRUE(parker.park(self));
  EXPECT_FALSE(parker.park(self, Deadline::after_nanos(-1)));
  EXPECT_FALSE(parker.park(self, Deadline::at_epoch_millis(1)));
}

TEST_F(Waiting, DistantDeadlinesDoNotWrapAround) {
  for (Deadline distant : {Deadline::after_nanos(INT64_MAX), Deadline::after_millis(INT64_MAX / 1000),
                           Deadline::at_epoch_millis(INT64_MAX)}) {
    EXPECT_FALSE(distant.has_passed());
    EXPECT_FALSE(distant.is_never());
  }
  EXPECT_TRUE(Deadline::at_epoch_millis(INT64_MIN).has_passed());
}

TEST_F(Waiting, APermitPublishesWhatCameBeforeIt) {
  Parker parkers[2];
  int64_t ball = 0;
  parkers[0].unpark();
  run_threads(self, 2, [&](Thread& thread, int index) {
    for (int mine = index; mine < 1000; mine += 2) {
      EXPECT_TRUE(parkers[index].park(thread));
      EXPECT_EQ(ball++, mine);
      parkers[1 - index].unpark();
    }
  });
}

TEST_F(Waiting, MonitorsLeaveTheParkPermitAlone) {
  sync_of(self).permit.unpark();
  wait_on(self, Synchronized(self, object).object(), Deadline::after_nanos(1000));
  EXPECT_TRUE(sync_of(self).permit.try_take());
}

TEST_F(Waiting, AnInterruptEndsSleepAndEveryPark) {
  WatchedThread sleeper(self, [&](Thread& thread) {
    sleep_until(thread, Deadline::never(), interrupt_check());
    EXPECT_TRUE(interrupted.is_set());
    for (int i = 0; i < 3; i++) park(thread, Deadline::never(), interrupt_check());
  });
  sleeper.await(Activity::kSleeping);
  interrupt(sleeper);
}

TEST_F(Waiting, UnparkingAnEndedThreadLeavesNoPermitForTheNext) {
  ThreadSync* ended = &WatchedThread(self, [](Thread&) {}).sync();
  ended->permit.unpark();
  TestThread other(self, [&](Thread& thread) {
    EXPECT_EQ(&sync_of(thread), ended);
    EXPECT_FALSE(ended->permit.try_take());
  });
}

}  // namespace
}  // namespace weft
