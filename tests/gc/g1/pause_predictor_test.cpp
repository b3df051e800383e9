#include "gc/g1/pause_predictor.h"

#include <gtest/gtest.h>

#include "base/clock.h"

namespace weft::g1 {
namespace {

// A machine on which a unit of work takes 2 ns, and a program that allocates a byte every `nanos_per_byte`.
struct SimulatedPauses {
  int64_t settle(double copy_work_per_byte, size_t card_work, double nanos_per_byte) {
    int64_t pause = 0;
    for (int i = 0; i < 100; ++i) {
      EvacuationResult result;
      result.work.eden = static_cast<size_t>(static_cast<double>(eden) * copy_work_per_byte);
      result.work.cards = card_work;
      result.trace_nanos = static_cast<int64_t>(2 * (result.work.eden + card_work + 100'000));
      pause = result.trace_nanos + 50'000;
      predictor.record(
          result, {result.trace_nanos, pause, pause + static_cast<int64_t>(static_cast<double>(eden) * nanos_per_byte)},
          eden);
      eden = std::clamp(predictor.eden_bytes(false), kMiB, 2 * eden);
    }
    return pause;
  }

  int64_t goal;
  PausePredictor predictor{goal};
  size_t eden = 16 * kMiB;
};

TEST(PausePredictorTest, PausesSettleJustUnderAnyGoal) {
  for (int64_t millis : {3, 10, 200}) {
    for (double survival : {0.01, 0.1, 0.5}) {
      SimulatedPauses pauses{millis * kNanosPerMilli};
      int64_t pause = pauses.settle(survival, 0, 4);
      EXPECT_LE(pause, pauses.goal) << millis << " ms, " << survival;
      EXPECT_GE(pause, pauses.goal / 2) << millis << " ms, " << survival;
    }
  }
}

TEST(PausePredictorTest, EdenDoesNotShrinkForACostThatItDoesNotCause) {
  SimulatedPauses pauses{3 * kNanosPerMilli};
  int64_t pause = pauses.settle(0.001, 5'000'000, 1);
  EXPECT_GT(pause, pauses.goal);
  EXPECT_GT(static_cast<int64_t>(pauses.eden), pause) << "the program must get most of the time";
}

TEST(PacerTest, StartsEarlierWhenGrowthIsFasterOrCyclesAreSlower) {
  auto first_due = [](size_t growth_per_tenth, int64_t cycle_millis) {
    Pacer pacer(0);
    for (int i = 1; i <= 20; ++i) {
      pacer.record_growth(growth_per_tenth, i * 100 * kNanosPerMilli);
      pacer.record_cycle(500, cycle_millis * kNanosPerMilli);
    }
    size_t used = 0;
    while (!pacer.is_cycle_due(used, 1000)) ++used;
    return used;
  };
  EXPECT_EQ(first_due(0, 100), 1000U);
  EXPECT_LT(first_due(10, 100), 1000U - 10);
  EXPECT_LT(first_due(50, 100), first_due(10, 100));
  EXPECT_LT(first_due(10, 500), first_due(10, 100));
}

}  // namespace
}  // namespace weft::g1
