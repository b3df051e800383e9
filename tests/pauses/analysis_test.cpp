#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "stress/pauses/analysis/quantities.h"
#include "stress/pauses/analysis/run_record.h"

namespace weft::pauses {
namespace {

constexpr int64_t kMs = kNanosPerMilli;

TEST(Histogram, AgreesWithSorting) {
  for (unsigned seed = 1; seed <= 20; seed++) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    std::vector<int64_t> values(seed % 2 ? 1000 * seed : 1 + random() % 3000);
    Histogram histogram;
    for (int64_t& value : values) histogram.add(value = static_cast<int64_t>(random() >> (20 + random() % 44)));
    std::ranges::sort(values);
    for (size_t per_mille : {1, 500, 990, 999, 1000}) {
      const int64_t exact = values[(values.size() * per_mille + 999) / 1000 - 1];
      EXPECT_GE(histogram.quantile(per_mille / 1000.0), exact);
      EXPECT_LE(histogram.quantile(per_mille / 1000.0), exact + exact / 1000);
    }
    EXPECT_EQ(histogram.quantile(1), values.back());
  }
}

// Against a mark for each quarter of a millisecond, and every window tried.
TEST(Utilisation, AgreesWithTryingEveryWindow) {
  constexpr int64_t kStep = kMs / 4, kSteps = 4000;
  for (unsigned seed = 1; seed <= 20; seed++) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<int> held(kSteps);
    Utilisation utilisation;
    for (unsigned i = 0; i < 10 * seed; i++) {
      const int64_t start = random() % (kSteps - 60), end = start + random() % (seed % 3 ? 4 : 60);
      std::fill(held.begin() + start, held.begin() + end, 1);
      utilisation.add(start * kStep, end * kStep);
    }
    std::vector<int> before(kSteps + 1);
    std::partial_sum(held.begin(), held.end(), before.begin() + 1);
    EXPECT_EQ(utilisation.held_nanos(), before.back() * kStep);
    for (size_t w = 0; Utilisation::kWindows[w] <= kSteps * kStep; w++) {
      const int64_t steps = Utilisation::kWindows[w] / kStep;
      int most = 0;
      for (int64_t at = 0; at + steps <= kSteps; at++) most = std::max(most, before[at + steps] - before[at]);
      EXPECT_NEAR(utilisation.minimum(w), 1 - 1.0 * most / steps, 1e-12);
    }
  }
}

TEST(RunRecord, StaysSmallOverAnHourAndKeepsItsPeaks) {
  RunRecord record{.start = 0};
  constexpr int64_t kGap = 100 * kMs, kCount = 36'000, kPeak = 777;
  for (int64_t i = 0; i < kCount; i++) {
    record.add_pause(
        {.kind = kAssist, .start = i * kGap, .nanos = i == kPeak ? 50 * kMs : kMs, .cause = std::to_string(i)});
    record.add_occupancy(i * kGap, {i == kPeak ? 1 : 5, 9});
    record.add_region_map(i * kGap, {1, "EO"});
  }
  EXPECT_EQ(record.pauses.count(), kCount);
  EXPECT_EQ(record.utilisation.held_nanos(), (kCount + 49) * kMs);
  EXPECT_DOUBLE_EQ(record.utilisation.minimum(Utilisation::kWindows.size() - 1), 1 - 149.0 / 10'000);
  EXPECT_LT(record.utilisation.remembered_spans(), 210u);
  EXPECT_EQ(record.causes.size(), RunRecord::kMostCauses + 1);
  EXPECT_EQ(record.worst.size(), RunRecord::kWorstKept);
  EXPECT_EQ(record.worst[0].start, kPeak * kGap);
  EXPECT_LE(record.region_maps.entries().size(), RunRecord::kMapSlots);

  const auto pauses = record.pause_timelines[kAssist].entries();
  EXPECT_LE(pauses.size(), RunRecord::kTimelineSlots);
  EXPECT_GE(pauses.size(), RunRecord::kTimelineSlots / 2);
  EXPECT_EQ(std::ranges::count_if(pauses, [](auto& entry) { return entry.value.nanos == 50 * kMs; }), 1);
  EXPECT_EQ(std::ranges::count_if(record.heap_troughs.entries(), [](auto& entry) { return entry.value.used == 1; }), 1);
}

TEST(RunRecord, CountsOnlyTheMeasuredTime) {
  RunRecord record{.start = 100, .end = 200};
  for (int64_t start : {0, 95, 150, 195, 200}) {
    record.add_pause({.start = start, .nanos = 10}, 3);
    record.add_delay(start, 10);
  }
  EXPECT_EQ(record.pauses.count(), 3);
  EXPECT_EQ(record.utilisation.held_nanos(), 20);
  EXPECT_EQ(record.collector_cpu_in_pauses, 9);
  EXPECT_EQ(record.delays.count(), 2);
  EXPECT_EQ(record.finished_in_time, 1);
}

TEST(Quantities, DurationsNeedAUnit) {
  EXPECT_EQ(parse_duration("1.5ms"), 1'500'000);
  EXPECT_EQ(parse_duration("2m"), 120'000 * kMs);
  EXPECT_EQ(parse_duration("0"), 0);
  for (const char* text : {"", "5", "ms", "-1s", "nans", "infs", "1e30h", "5 ms"})
    EXPECT_FALSE(parse_duration(text)) << text;
}

}  // namespace
}  // namespace weft::pauses
