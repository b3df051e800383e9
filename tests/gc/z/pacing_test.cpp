#include <gtest/gtest.h>

#include "base/clock.h"
#include "gc/z/assists.h"
#include "gc/z/requests.h"

namespace weft::z {
namespace {

constexpr size_t kPacedHeap = 1024 * kMiB;

// Runs young cycles that take `cycle_millis` each and leave `live`, while the program allocates a GiB a second on
// `busy` processors.
Policy settled_policy(size_t soft_max, size_t live, int64_t cycle_millis, int processors = 2, int busy = 1) {
  HeapSizes sizes{.region = kMiB, .max = kPacedHeap, .soft_max = soft_max, .concurrent_workers = 16};
  Reading now{.time = 1, .used = live, .old = live};
  Policy policy(sizes, kPacedHeap, processors, now);
  auto pass = [&](int64_t nanos) {
    now.time += nanos;
    now.process_cpu += busy * nanos;
    now.allocated += static_cast<size_t>(nanos);
  };
  for (int cycle = 0; cycle < 50; ++cycle) {
    pass(static_cast<int64_t>(std::max(policy.young_trigger(), now.allocated) - now.allocated));
    Reading start = now;
    policy.record_young_start(start);
    int64_t nanos = cycle_millis * kNanosPerMilli;
    pass(nanos);
    now.collector_cpu += nanos;
    now.process_cpu += nanos * policy.workers();
    now.used = live + now.allocated - start.allocated;
    policy.record_young(start, now, {});
  }
  return policy;
}

size_t peak_of(const Policy& policy, size_t live, int64_t cycle_millis) {
  return live + policy.eden_allowance() + static_cast<size_t>(cycle_millis * kNanosPerMilli);
}

TEST(ColoredPolicy, CheapCyclesKeepEdenSmallAndDearOnesEndBeforeTheTaxBegins) {
  EXPECT_LT(settled_policy(kPacedHeap, 100 * kMiB, 1).eden_allowance(), 64 * kMiB);
  Policy dear = settled_policy(kPacedHeap, 400 * kMiB, 100);
  EXPECT_GT(dear.eden_allowance(), 200 * kMiB);
  EXPECT_LT(peak_of(dear, 400 * kMiB, 100), kPacedHeap - dear.tax().below);
}

TEST(ColoredPolicy, TheSoftLimitHoldsUntilLiveDataPassesIt) {
  EXPECT_LT(peak_of(settled_policy(256 * kMiB, 100 * kMiB, 20), 100 * kMiB, 20), 256 * kMiB);
  Policy beyond = settled_policy(256 * kMiB, 500 * kMiB, 1);
  EXPECT_GT(beyond.eden_allowance(), 8 * kMiB);
  EXPECT_LT(beyond.tax().below, kPacedHeap - peak_of(beyond, 500 * kMiB, 1));
}

TEST(ColoredPolicy, WorkersTakeOnlyIdleProcessors) {
  EXPECT_EQ(settled_policy(kPacedHeap, kMiB, 50, 2, 1).workers(), 1);
  EXPECT_EQ(settled_policy(kPacedHeap, kMiB, 50, 16, 16).workers(), 1);
  EXPECT_EQ(settled_policy(kPacedHeap, kMiB, 50, 16, 10).workers(), 6);
}

TEST(Assists, TheTaxStartsAtNothingAndPaysForCyclesBeforeTheRoomIsGone) {
  constexpr size_t kBuffer = 64 * kKiB;
  const Tax tax{32 * kMiB, 20 * kNanosPerMilli};
  EXPECT_EQ(nanos_owed(tax, tax.below, kBuffer), 0);
  int64_t total = 0, last = 0;
  for (size_t room = tax.below; room > kMiB; room -= kBuffer) {
    int64_t owed = nanos_owed(tax, room, kBuffer);
    EXPECT_GE(owed, last);
    total += last = owed;
  }
  EXPECT_GT(total, 2 * tax.cycle_nanos);
}

TEST(Requests, OnlyALaterCollectionOfEnoughEffortMeetsOne) {
  Requests requests;
  uint64_t earlier = requests.begin(Effort::kUtmost);
  Requests::Ticket major = requests.add({Effort::kMajor, "A"}), minor = requests.add({Effort::kMinor, "B"});
  requests.end(Effort::kMinor, requests.begin(Effort::kMinor));
  requests.end(Effort::kUtmost, earlier);
  EXPECT_TRUE(requests.is_met(minor));
  EXPECT_FALSE(requests.is_met(major));
  requests.withdraw(minor);
  requests.withdraw(requests.add({Effort::kUtmost, "C"}));
  EXPECT_EQ(requests.greatest().value_or(Request{}).cause, "A");
  requests.end(Effort::kFull, requests.begin(Effort::kFull));
  EXPECT_TRUE(requests.is_met(major));
  EXPECT_FALSE(requests.greatest());
}

}  // namespace
}  // namespace weft::z
