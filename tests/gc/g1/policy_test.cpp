#include "gc/g1/policy.h"

#include <gtest/gtest.h>

#include "base/clock.h"

namespace weft::g1 {
namespace {

class PolicyTest : public testing::Test {
 protected:
  PauseTimes pause_after(int64_t running_millis, int64_t pause_millis) {
    int64_t start = now_ + running_millis * kNanosPerMilli;
    return {start, now_ = start + pause_millis * kNanosPerMilli, pause_millis * kNanosPerMilli};
  }
  // A twentieth of eden survives.
  void young(Policy& policy, int64_t pause_millis, size_t old = 0) {
    EvacuationResult result;
    result.kept_young[0] = policy.eden_budget() * kMiB / 20;
    policy.record_young(pause_after(100, pause_millis), {policy.eden_budget(), 0, old},
                        {0, policy.eden_budget() / 20, old}, result);
  }

  int64_t now_ = 0;
  HeapSizes sizes_{.region = kMiB, .initial = 64 * kMiB, .max = 1000 * kMiB, .workers = 1};
  Policy policy_{sizes_, kMaxAge, now_};
};

TEST_F(PolicyTest, EdenGrowsOnlyWhilePausesAreCostly) {
  size_t first = policy_.eden_budget();
  for (int i = 0; i < 100; ++i) young(policy_, 1);
  young(policy_, 5);
  EXPECT_EQ(policy_.eden_budget(), first);
  for (int i = 0; i < 3; ++i) young(policy_, 5);
  EXPECT_GT(policy_.eden_budget(), first);
}

TEST_F(PolicyTest, PrefersAFullCollectionOnlyWhenSurvivorsSqueezeEden) {
  sizes_.initial = sizes_.min_young = sizes_.max;
  auto wants_full_after_copying = [&](size_t survivors) {
    Policy policy(sizes_, kMaxAge, now_);
    EvacuationResult result;
    result.kept_young[0] = survivors * kMiB;
    policy.record_young(pause_after(100, 10), {500, 0, 300}, {0, survivors, 300}, result);
    return policy.wants_full();
  };
  EXPECT_FALSE(wants_full_after_copying(50));
  EXPECT_TRUE(wants_full_after_copying(300));
}

TEST_F(PolicyTest, YoungSizeFlagsFixEden) {
  sizes_.min_young = sizes_.max_young = 40 * kMiB;
  Policy fixed(sizes_, kMaxAge, now_);
  EXPECT_EQ(fixed.eden_budget(), 40U);
  young(fixed, 20);
  EXPECT_LE(fixed.eden_budget(), 40U);
}

TEST_F(PolicyTest, OldGenerationMayGrowInProportionToLiveData) {
  policy_.record_full(pause_after(10'000, 1), {0, 0, 200}, true);
  young(policy_, 0, 390);
  EXPECT_FALSE(policy_.wants_full());
  young(policy_, 0, 410);
  EXPECT_TRUE(policy_.wants_full());
}

TEST_F(PolicyTest, AConcurrentCollectorAsksForACycleWhereOthersRunAFullPause) {
  sizes_.concurrent_workers = 1;
  Policy predicting(sizes_, kMaxAge, now_);
  predicting.record_full(pause_after(10'000, 1), {0, 0, 200}, true);
  EXPECT_FALSE(predicting.wants_cycle({0, 0, 250}));
  young(predicting, 0, 410);
  EXPECT_TRUE(predicting.wants_cycle({0, 0, 410}));
  EXPECT_FALSE(predicting.wants_full());

  sizes_.marking_threshold = 700 * kMiB;
  Policy told(sizes_, kMaxAge, now_);
  EXPECT_FALSE(told.wants_cycle({0, 0, 699}));
  EXPECT_TRUE(told.wants_cycle({0, 0, 700}));
}

TEST_F(PolicyTest, ThrashingNeedsBothAFullHeapAndNoProgress) {
  auto thrashes = [&](int64_t running_millis, size_t live) {
    for (int i = 0; i < 5; ++i) policy_.record_full(pause_after(running_millis, 500), {0, 0, live}, true);
    return policy_.is_thrashing();
  };
  EXPECT_FALSE(thrashes(1, 900));
  EXPECT_FALSE(thrashes(500, 995));
  EXPECT_TRUE(thrashes(1, 995));
  policy_.forgive_thrashing();
  EXPECT_FALSE(policy_.is_thrashing());
}

}  // namespace
}  // namespace weft::g1
