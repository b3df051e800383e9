#include <random>
#include <set>
#include <vector>

#include "sync/unmounted.h"
#include "tests/sync/sync_test_support.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

using Locking = SyncTest;

TEST_F(Locking, AHashedObjectTakesTheFastPaths) {
  int32_t hash = identity_hash(self, object);
  uint32_t unlocked = word_of(object);
  ASSERT_TRUE(fast_monitor_enter(self->locks, object));
  EXPECT_EQ(word_of(object), unlocked | kHeldBit);
  EXPECT_EQ(fast_identity_hash(object), hash);
  EXPECT_FALSE(fast_monitor_exit(self->locks, &objects[1]));
  EXPECT_TRUE(fast_monitor_exit(self->locks, object));
  EXPECT_EQ(word_of(object), unlocked);
  EXPECT_FALSE(fast_monitor_exit(self->locks, object));
}

TEST_F(Locking, AnyOrderOfEntriesAndExitsMatchesACount) {
  unsigned seed = std::random_device()();
  SCOPED_TRACE(seed);
  std::mt19937 random(seed);
  int depths[4] = {};
  for (int step = 0; step < 10'000; step++) {
    size_t i = random() % 4;
    // Long climbs, which grow the lock stack, and then long descents.
    if (random() % 8 < (step / 1000 % 2 == 0 ? 5 : 2)) {
      monitor_enter(self, &objects[i]);
      depths[i]++;
      if (i != 0 && random() % 500 == 0) inflate(self, &objects[i]);
    } else {
      ASSERT_EQ(monitor_exit(self, &objects[i]), depths[i] > 0);
      if (depths[i] > 0) depths[i]--;
    }
    ASSERT_EQ(holds_lock(self, &objects[i]), depths[i] > 0);
  }
  release_all_locks(self);
  run_threads(self, 1, [&](Thread& thread, int) {
    for (Object& each : objects) Synchronized held(thread, &each);
  });
}

TEST_F(Locking, OnlyTheOwnerHoldsOrExits) {
  Synchronized held(self, object);
  for (bool inflated : {false, true}) {
    if (inflated) inflate(self, object);
    TestThread other(self, [&](Thread& thread) {
      EXPECT_FALSE(holds_lock(thread, object));
      EXPECT_FALSE(try_monitor_enter(thread, object));
      EXPECT_FALSE(monitor_exit(thread, object));
    });
    other.join();
    EXPECT_TRUE(holds_lock(self, object));
  }
}

TEST_F(Locking, AContenderInflatesAndGetsTheLockAtTheLastExit) {
  monitor_enter(self, object);
  monitor_enter(self, object);
  int64_t value = 0;
  WatchedThread contender(self, [&](Thread& thread) {
    Synchronized held(thread, object);
    EXPECT_EQ(value, 1);
  });
  contender.await(Activity::kBlocked);
  EXPECT_TRUE(is_inflated(word_of(object)));
  ASSERT_TRUE(monitor_exit(self, object));
  value = 1;
  ASSERT_TRUE(monitor_exit(self, object));
}

// Nobody sleeps here, so nothing but the lock itself orders the two threads.
void hand_over_without_contention(Thread& self, Ref object) {
  std::atomic<int> turn = 0;
  int64_t value = 0;
  run_threads(self, 2, [&](Thread& thread, int index) {
    for (int mine = index; mine < 20; mine += 2) {
      poll_until(thread, [&] { return turn.load(std::memory_order_relaxed) == mine; });
      {
        Synchronized held(thread, object);
        EXPECT_EQ(value++, mine);
      }
      turn.store(mine + 1, std::memory_order_relaxed);
    }
  });
}

TEST_F(Locking, AThinLockPublishesItsCriticalSection) {
  klass.is_never_biased = true;
  hand_over_without_contention(self, object);
  EXPECT_EQ(word_of(object), kThinBit);
}

TEST_F(Locking, AMonitorPublishesItsCriticalSection) {
  // It sends the release through the monitor, and stays out of the way.
  struct Entrant final : UnmountedWaiter {
    void on_notified() override {}
    void unblock() override {}
  } entrant;
  int64_t value = 0;
  Flag released;
  klass.is_never_biased = true;
  monitor_enter(self, object);
  ASSERT_FALSE(acquire_or_queue(object, entrant));
  TestThread barger(self, [&](Thread& thread) {
    poll_until(thread, released);
    Synchronized held(thread, object);
    EXPECT_EQ(value, 1);
  });
  value = 1;
  ASSERT_TRUE(monitor_exit(self, object));
  released.set();
  barger.join();
  ASSERT_TRUE(monitor_enter_or_queue(self, object, entrant));
  ASSERT_TRUE(monitor_exit(self, object));
}

TEST_F(Locking, AThreadThatIsAlwaysOvertakenIsHandedTheLock) {
  Flag entered;
  monitor_enter(self, object);
  WatchedThread starving(self, [&](Thread& thread) {
    Synchronized held(thread, object);
    entered.set();
  });
  starving.await(Activity::kBlocked);
  // The stopped thread cannot take the lock in the moment that it is free.
  auto overtake = [&] {
    bool overtook = false;
    at_safepoint(self, "Test", [&] { overtook = monitor_exit(self, object) && try_monitor_enter(self, object); });
    return overtook;
  };
  ThreadSync& sync = starving.sync();
  ASSERT_TRUE(overtake());
  poll_until(self, [&] { return sync.place.load() == Waiter::Place::kEntryQueue; });
  sleep_until(self, Deadline::after_millis(1), [] { return false; });
  EXPECT_FALSE(overtake());
  release_all_locks(self);
  poll_until(self, entered);
}

TEST_F(Locking, ExcludesWhileObjectsMoveInflateAndDeflate) {
  constexpr int kThreads = 6, kRounds = 1500;
  // A safepoint moves the object to the other place, as a collector would.
  auto move = [&](Ref* slot) {
    if (*slot) *slot = &objects[*slot == &objects[0] ? 1 : 0];
  };
  auto collect = [&] {
    std::swap(objects[0], objects[1]);
    move(&object);
    for_each_thread([&](Thread& each) { visit_thread_roots(each, move); });
  };
  int count = 0;
  int32_t hash = 0;
  run_threads(self, kThreads, [&](Thread& thread, int index) {
    for (int round = 0; round < kRounds; round++) {
      int32_t seen = identity_hash(thread, object);
      {
        Synchronized held(thread, object);
        int before = count;
        if (round % 100 == index) at_safepoint(thread, "Test", collect);
        if (round % 64 == 0) sched_yield();
        count = before + 1;
        if (hash == 0) hash = seen;
        EXPECT_EQ(seen, hash);
        if (round % 250 == 0) inflate(thread, object);
      }
      if (round % 150 == index) at_safepoint(thread, "Test", collect);
      thread.poll();
    }
  });
  EXPECT_EQ(count, kThreads * kRounds);
}

TEST_F(Locking, AHashSurvivesEveryChangeOfTheLockWord) {
  for (int hashed_at = 0; hashed_at < 4; hashed_at++) {
    Ref fresh = &objects[hashed_at];
    std::set<int32_t> hashes;
    auto hash_from = [&](int stage) {
      if (stage >= hashed_at) hashes.insert(identity_hash(self, fresh));
    };
    hash_from(0);
    {
      Synchronized held(self, fresh);
      hash_from(1);
      inflate(self, fresh, [&] {
        EXPECT_EQ(fast_identity_hash(fresh), 0);
        hash_from(2);
      });
      hash_from(3);
    }
    EXPECT_EQ(hashes, std::set{fast_identity_hash(fresh)});
    EXPECT_GT(fast_identity_hash(fresh), 0);
  }
}

TEST_F(Locking, HashingAnotherThreadsLockLeavesTheOwnersByteAlone) {
  klass.is_never_biased = true;
  for (Object& each : objects) {
    Synchronized held(self, &each);
    run_threads(self, 1, [&](Thread& thread, int) { EXPECT_GT(identity_hash(thread, &each), 0); });
    EXPECT_EQ(word_of(&each) >> 24, (kThinBit | kHeldBit) >> 24);
  }
}

TEST_F(Locking, RacingThreadsAgreeOnWellSpreadHashes) {
  constexpr size_t kObjects = 8192, kBuckets = 64;
  std::vector<Object> many(kObjects, fresh_object());
  std::vector<int32_t> seen[3];
  run_threads(self, 3, [&](Thread& thread, int index) {
    for (Object& each : many) {
      if (index == 0) inflate(thread, Synchronized(thread, &each).object());
      seen[index].push_back(identity_hash(thread, &each));
      thread.poll();
    }
  });
  EXPECT_EQ(seen[0], seen[1]);
  EXPECT_EQ(seen[0], seen[2]);
  size_t low_bits[kBuckets] = {};
  for (int32_t hash : seen[0]) low_bits[static_cast<size_t>(hash) % kBuckets]++;
  for (size_t count : low_bits) EXPECT_GT(count, kObjects / kBuckets / 3);
}

TEST_F(Locking, TheLastWaiterToLeaveGivesTheMonitorBack) {
  std::vector<Object> many(10'000, fresh_object());
  size_t before = monitor_count();
  for (Object& each : many) {
    inflate(self, Synchronized(self, &each).object());
    ASSERT_EQ(word_of(&each), kThinBit | kFencedBit);
  }
  EXPECT_LE(monitor_count(), before + 1);
}

}  // namespace
}  // namespace weft
