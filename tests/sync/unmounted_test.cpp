#include "sync/unmounted.h"

#include <deque>
#include <vector>

#include "tests/sync/sync_test_support.h"

namespace weft {
namespace {

// A virtual thread, which the test's own thread carries when it likes.
struct Passenger final : UnmountedWaiter {
  void on_notified() override { notifications++; }
  void unblock() override { unblocks++; }

  void unmount(Thread& carrier) {
    unbias_held_locks(carrier);
    entries.assign(carrier.locks.base, std::exchange(carrier.locks.top, carrier.locks.base));
  }
  void mount(Thread& carrier) { carrier.locks.top = std::copy(entries.begin(), entries.end(), carrier.locks.base); }

  std::atomic<int> notifications = 0, unblocks = 0;
  std::vector<Ref> entries;
};

class Unmounted : public SyncTest {
 protected:
  // Leaves `object` held by `owner`, with `entrant` queued.
  void block(Passenger& entrant) {
    monitor_enter(self, object);
    owner.unmount(self);
    ASSERT_FALSE(monitor_enter_without_sleeping(self, object));
    ASSERT_FALSE(monitor_enter_or_queue(self, object, entrant));
  }
  void let_owner_exit() {
    owner.mount(self);
    ASSERT_TRUE(monitor_exit(self, object));
  }
  void starve(Passenger& entrant) {
    block(entrant);
    let_owner_exit();
    block(entrant);
    sleep_until(self, Deadline::after_millis(1), [] { return false; });
    let_owner_exit();
  }

  Passenger owner;
};

TEST_F(Unmounted, LocksTravelToAnotherCarrier) {
  for (Ref next : {object, &objects[1], object}) monitor_enter(self, next);
  owner.unmount(self);
  EXPECT_FALSE(try_monitor_enter(self, object));
  run_threads(self, 1, [&](Thread& carrier, int) {
    owner.mount(carrier);
    for (Ref next : {object, &objects[1], object}) EXPECT_TRUE(monitor_exit(carrier, next));
  });
  EXPECT_TRUE(is_free(word_of(object)) && is_free(word_of(&objects[1])));
}

TEST_F(Unmounted, AnEntrantIsUnblockedOnceAndMayResumeEarly) {
  Passenger entrant;
  block(entrant);
  EXPECT_FALSE(monitor_enter_or_queue(self, object, entrant));
  EXPECT_EQ(entrant.unblocks, 0);
  let_owner_exit();
  {
    Synchronized overtaking(self, object);
  }
  EXPECT_EQ(entrant.unblocks, 1);
  EXPECT_TRUE(monitor_enter_or_queue(self, object, entrant));
  EXPECT_TRUE(monitor_exit(self, object));
}

TEST_F(Unmounted, ANativeThreadDoesNotWaitForASuccessorThatHasNoCarrier) {
  Passenger entrant;
  block(entrant);
  WatchedThread carrier(self, [&](Thread& thread) { Synchronized held(thread, object); });
  carrier.await(Activity::kBlocked);
  let_owner_exit();
  carrier.join();
  EXPECT_TRUE(monitor_enter_or_queue(self, object, entrant));
  EXPECT_TRUE(monitor_exit(self, object));
}

TEST_F(Unmounted, AStarvingEntrantIsHandedTheLock) {
  Passenger entrant;
  starve(entrant);
  EXPECT_FALSE(monitor_enter_without_sleeping(self, object));
  EXPECT_TRUE(monitor_enter_or_queue(self, object, entrant));
  EXPECT_TRUE(monitor_exit(self, object));
}

TEST_F(Unmounted, ACarrierTakesTheLockFromAnOwnerThatHasYetToRun) {
  Passenger entrant;
  starve(entrant);
  monitor_enter(self, object);
  owner.unmount(self);
  EXPECT_FALSE(monitor_enter_or_queue(self, object, entrant));
  let_owner_exit();
  EXPECT_TRUE(monitor_enter_or_queue(self, object, entrant));
  EXPECT_TRUE(monitor_exit(self, object));
}

TEST_F(Unmounted, AWaitEndsByNotificationOrByItself) {
  for (bool notifies : {true, false}) {
    Passenger waiter;
    monitor_enter(self, object);
    monitor_begin_wait(self, object, waiter);
    waiter.unmount(self);
    if (notifies) {
      Synchronized held(self, object);
      monitor_notify(object, false);
      EXPECT_EQ(waiter.unblocks, 0);
    }
    EXPECT_EQ(waiter.notifications, notifies);
    EXPECT_EQ(waiter.unblocks, notifies);
    waiter.mount(self);
    EXPECT_TRUE(monitor_end_wait_or_queue(self, object, waiter));
    EXPECT_EQ(waiter.was_notified, notifies);
    EXPECT_TRUE(monitor_exit(self, object));
  }
}

TEST_F(Unmounted, ManyObjectsHaveWaitersAtOnce) {
  std::vector<Object> many(10'000, fresh_object());
  std::deque<Passenger> waiters(many.size());
  for (size_t i = 0; i < many.size(); i++) {
    monitor_enter(self, &many[i]);
    monitor_begin_wait(self, &many[i], waiters[i]);
    waiters[i].unmount(self);
  }
  for (size_t i = 0; i < many.size(); i++) {
    monitor_notify(Synchronized(self, &many[i]).object(), true);
    waiters[i].mount(self);
    ASSERT_TRUE(monitor_end_wait_or_queue(self, &many[i], waiters[i]) && waiters[i].was_notified);
    ASSERT_TRUE(monitor_exit(self, &many[i]));
    ASSERT_FALSE(is_inflated(word_of(&many[i])));
  }
}

}  // namespace
}  // namespace weft
