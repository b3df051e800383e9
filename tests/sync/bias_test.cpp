#include "sync/bias.h"

#include <vector>

#include "base/flags.h"
#include "tests/sync/sync_test_support.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

class Bias : public SyncTest {
 protected:
  std::vector<Object> biased_objects(size_t count) {
    std::vector<Object> biased(count, fresh_object());
    for (Object& each : biased) Synchronized held(self, &each);
    return biased;
  }
};

TEST_F(Bias, TheOwnerNeverWritesTheWordAgain) {
  monitor_enter(self, object);
  monitor_enter(self, &objects[1]);
  release_all_locks(self);
  uint32_t biased = word_of(object);
  ASSERT_TRUE(is_biased(biased));
  for (Ref next : {object, &objects[1], object}) ASSERT_TRUE(fast_monitor_enter(self->locks, next));
  EXPECT_EQ(word_of(object), biased);
  for (Ref next : {object, &objects[1], object}) ASSERT_TRUE(fast_monitor_exit(self->locks, next));
  EXPECT_EQ(word_of(object), biased);
  EXPECT_FALSE(holds_lock(self, object));
}

TEST_F(Bias, TheFlagTurnsItOff) {
  flags.UseBiasedLocking = false;
  EXPECT_EQ(word_of(Synchronized(self, object).object()), kThinBit | kHeldBit);
  flags.UseBiasedLocking = true;
}

TEST_F(Bias, RevokingAHeldLockKeepsItsDepthAndTheOtherBiases) {
  for (Ref next : {&objects[1], object, object}) monitor_enter(self, next);
  run_threads(self, 1, [&](Thread& thread, int) {
    EXPECT_EQ(try_identity_hash(thread, object), 0);
    EXPECT_GT(identity_hash(thread, object), 0);
    EXPECT_FALSE(try_monitor_enter(thread, object));
  });
  EXPECT_EQ(word_of(&objects[1]), self->locks.bias);
  for (bool is_last : {false, true}) {
    ASSERT_TRUE(monitor_exit(self, object));
    EXPECT_EQ(is_free(word_of(object)), is_last);
  }
  ASSERT_TRUE(monitor_exit(self, &objects[1]));
}

TEST_F(Bias, RevokingNeedsOnlyTheOwner) {
  Flag deaf, revoked;
  TestThread bystander(self, [&](Thread&) {
    deaf.set();
    spin_until(revoked);
  });
  spin_until(deaf);
  {
    Synchronized held(self, object);
  }
  TestThread other(self, [&](Thread& thread) {
    Synchronized held(thread, object);
    revoked.set();
  });
}

// The owner stays attached, so nothing but the retirement orders its critical section before the next.
TEST_F(Bias, RetiringPublishesTheOrphansCriticalSections) {
  int64_t value = 0;
  Flag retired, taken;
  TestThread taker(self, [&](Thread& thread) {
    spin_until(retired);
    ASSERT_TRUE(try_monitor_enter(thread, &objects[1]));
    EXPECT_EQ(value, 1);
    release_all_locks(thread);
    taken.set();
  });
  TestThread revoker(self, [&](Thread& thread) {
    poll_until(thread, [&] { return klass.is_never_biased.load_relaxed(); });
    revoke_foreign_bias(thread, object);
    retired.set();
    spin_until(taken);
  });
  monitor_enter(self, object);
  monitor_enter(self, &objects[1]);
  value = 1;
  release_all_locks(self);
  klass.is_never_biased.store_relaxed(true);
  poll_until(self, taken);
}

TEST_F(Bias, AnEndedThreadsObjectsAreRebiasedWithoutAHandshake) {
  run_threads(self, 1, [&](Thread& thread, int) { Synchronized held(thread, object); });
  uint32_t orphan = word_of(object);
  ASSERT_TRUE(is_biased(orphan));
  ASSERT_TRUE(try_monitor_enter(self, object));
  EXPECT_EQ(word_of(object), self->locks.bias);
  EXPECT_NE(word_of(object), orphan);
  release_all_locks(self);
}

TEST_F(Bias, ABatchChangesHandsForAFewHandshakes) {
  std::vector<Object> batch = biased_objects(1000);
  Synchronized held_meanwhile(self, object);
  run_threads(self, 1, [&](Thread& thread, int) {
    int handshakes = 0;
    for (Object& each : batch) {
      if (!try_monitor_enter(thread, &each)) {
        handshakes++;
        monitor_enter(thread, &each);
      }
      release_all_locks(thread);
    }
    // Four, unless the account is halved meanwhile.
    EXPECT_LE(handshakes, 8);
    EXPECT_FALSE(try_monitor_enter(thread, object));
  });
  EXPECT_EQ(word_of(object), kThinBit | kHeldBit);
}

TEST_F(Bias, AClassThatKeepsChangingHandsIsGivenUp) {
  for (int round = 0; round < 200 && !klass.is_never_biased.load_relaxed(); round++) {
    std::vector<Object> batch = biased_objects(1);
    run_threads(self, 1, [&](Thread& thread, int) { Synchronized held(thread, batch.data()); });
  }
  EXPECT_EQ(word_of(Synchronized(self, object).object()), kThinBit | kHeldBit);
}

TEST_F(Bias, ExcludesWhileOwnersEndAndObjectsMoveAndAreHashed) {
  constexpr size_t kObjects = 64;
  constexpr int kThreads = 3;
  for (int round = 0; round < 30; round++) {
    klass.bias_cost = 0;
    klass.is_never_biased = false;
    std::vector<Object> spaces[2] = {{kObjects, fresh_object()}, {kObjects, fresh_object()}};
    size_t current = 0;
    auto collect = [&] {
      Object *from = spaces[current].data(), *to = spaces[1 - current].data();
      std::swap_ranges(from, from + kObjects, to);
      current = 1 - current;
      auto move = [&](Ref* slot) { *slot = *slot ? to + (*slot - from) : nullptr; };
      for_each_thread([&](Thread& each) { visit_thread_roots(each, move); });
    };
    int counts[kObjects] = {};
    run_threads(self, kThreads, [&](Thread& thread, int index) {
      for (size_t step = 0; step < kObjects; step++) {
        size_t i = index == 0 ? kObjects - 1 - step : step;
        if (step % 8 == 7) identity_hash(thread, &spaces[current][(i + 1) % kObjects]);
        Synchronized held(thread, &spaces[current][i]);
        int before = counts[i];
        if (step % 20 == static_cast<size_t>(index)) at_safepoint(thread, "Test", collect);
        thread.poll();
        counts[i] = before + 1;
      }
    });
    for (int count : counts) ASSERT_EQ(count, kThreads);
  }
}

}  // namespace
}  // namespace weft
