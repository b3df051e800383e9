#include "gc/heap_sizes.h"

#include <gtest/gtest.h>

#include "base/units.h"

namespace weft {
namespace {

HeapSizes chosen_sizes(const Flags& given, size_t memory = 16 * kGiB, int processors = 4) {
  std::string error;
  return HeapSizes::choose(given, memory, processors, error).value();
}

std::string sizing_error(const Flags& given) {
  std::string error;
  return HeapSizes::choose(given, 16 * kGiB, 4, error) ? "" : error;
}

TEST(HeapSizes, DefaultsFollowTheMachine) {
  EXPECT_EQ(chosen_sizes({}).max, 4 * kGiB);
  EXPECT_EQ(chosen_sizes({}).initial, 256 * kMiB);
  EXPECT_EQ(chosen_sizes({}, 128 * kMiB).max, 64 * kMiB);
  EXPECT_EQ(chosen_sizes({}, 1024 * kGiB).max, 30 * kGiB);
  EXPECT_EQ(chosen_sizes({}, 16 * kGiB, 32).workers, 23);
}

TEST(HeapSizes, FlagsPullTheDefaultsAlong) {
  EXPECT_EQ(chosen_sizes({.InitialHeapSize = 8 * kGiB}).max, 8 * kGiB);
  EXPECT_EQ(chosen_sizes({.MaxHeapSize = 16 * kMiB}).initial, 16 * kMiB);
  EXPECT_EQ(chosen_sizes({.MaxHeapSize = 16 * kMiB, .NewSize = kGiB}).min_young, 16 * kMiB);
}

TEST(HeapSizes, OnlyTheDefaultCollectorIsConcurrentAndHasAGoal) {
  EXPECT_EQ(chosen_sizes({}).concurrent_workers, 1);
  EXPECT_EQ(chosen_sizes({}).pause_goal_nanos, 3'000'000);
  HeapSizes parallel = chosen_sizes({.UseParallelGC = true}), serial = chosen_sizes({.UseSerialGC = true});
  EXPECT_EQ(parallel.workers, 4);
  EXPECT_EQ(serial.workers, 1);
  EXPECT_EQ(parallel.concurrent_workers + serial.concurrent_workers, 0);
  EXPECT_EQ(parallel.pause_goal_nanos + serial.pause_goal_nanos, 0);
}

TEST(HeapSizes, TuningFlagsAct) {
  EXPECT_EQ(chosen_sizes({.ConcGCThreads = 3}).concurrent_workers, 3);
  EXPECT_EQ(chosen_sizes({.MaxGCPauseMillis = 50}).pause_goal_nanos, 50'000'000);
  EXPECT_DOUBLE_EQ(chosen_sizes({.GCTimeRatio = 99}).tolerated_share, 0.01);
  EXPECT_EQ(chosen_sizes({.MaxHeapSize = 100 * kMiB, .InitiatingHeapOccupancyPercent = 45}).marking_threshold,
            45 * kMiB);
  EXPECT_EQ(chosen_sizes({.G1HeapRegionSize = 5 * kMiB}).region, 4 * kMiB);
  EXPECT_EQ(chosen_sizes({.MaxHeapSize = 16 * kMiB, .G1HeapRegionSize = 32 * kMiB}).region, 2 * kMiB);
}

TEST(HeapSizes, UnusableSizesGiveHotSpotsMessages) {
  EXPECT_EQ(sizing_error({.MaxHeapSize = kMiB}), "Too small maximum heap");
  EXPECT_EQ(sizing_error({.MaxHeapSize = 64 * kMiB, .InitialHeapSize = 128 * kMiB}),
            "Initial heap size set to a larger value than the maximum heap size");
  EXPECT_EQ(sizing_error({.InitialHeapSize = kKiB}), "Too small initial heap");
  EXPECT_EQ(sizing_error({.MaxHeapSize = 1024 * kGiB}), "Could not reserve enough space for 1073741824KB object heap");
}

}  // namespace
}  // namespace weft
