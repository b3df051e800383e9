#include "threads/hold_ups.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <vector>

#include "threads/attach.h"
#include "threads/handshake.h"
#include "threads/thread_control.h"

namespace weft {
namespace {

// Only one thread reports in each test, and has ended before the reports are read.
class HoldUps : public testing::Test, public HoldUpRecorder {
 protected:
  struct Report {
    Thread* thread;
    HoldUpKind kind;
    std::string_view cause;
    HoldUpTimes times;
  };

  void SetUp() override { hold_up_recorder = this; }
  void TearDown() override { hold_up_recorder = nullptr; }

  void add_hold_up(Thread& self, HoldUpKind kind, std::string_view cause, HoldUpTimes times) override {
    reports.push_back({&self, kind, cause, times});
  }
  void set_late_thread(Thread&, int64_t) override {}
  void set_collection(std::string_view, std::string_view, std::string_view) override {}
  void add_phase(SafepointPhase) override {}
  void end_safepoint(const SafepointReport&) override {}
  void add_occupancy(size_t, size_t) override {}
  bool wants_region_map() override { return false; }
  void add_region_map(size_t, std::string_view) override {}

  // Runs `closure` for a thread that runs `body`, which calls its second argument once it is ready.
  void shake_hands(FunctionRef<void(Thread&, FunctionRef<void()>)> body, FunctionRef<void(Thread&)> closure) {
    std::atomic<Thread*> target = nullptr;
    std::thread other([&] {
      AttachedThread self;
      body(*self, [&] { target = &*self; });
    });
    while (!target) std::this_thread::yield();
    {
      AttachedThread self;
      handshake(*self, [&] { return target.load(); }, closure, "Probe");
    }
    is_over = true;
    other.join();
    if (!reports.empty()) EXPECT_EQ(reports[0].thread, target);
  }

  std::vector<Report> reports;
  std::atomic<bool> has_begun = false, is_over = false;
};

TEST_F(HoldUps, AThreadThatServesAHandshakeIsHeldUp) {
  int64_t during = 0;
  shake_hands(
      [&](Thread& self, FunctionRef<void()> ready) {
        for (ready(); !has_begun; self.poll()) std::this_thread::yield();
      },
      [&](Thread&) { during = monotonic_nanos(), has_begun = true; });
  ASSERT_EQ(reports.size(), 1u);
  EXPECT_EQ(reports[0].cause, "Probe");
  EXPECT_LE(reports[0].times.start, during);
  EXPECT_GE(reports[0].times.end, during);
}

TEST_F(HoldUps, AThreadThatSleepsThroughAHandshakeIsNot) {
  shake_hands(
      [&](Thread& self, FunctionRef<void()> ready) {
        SafeRegion safe(self);
        for (ready(); !is_over;) std::this_thread::yield();
      },
      [](Thread&) {});
  EXPECT_TRUE(reports.empty());
}

TEST_F(HoldUps, AThreadThatWakesDuringAHandshakeIsHeldUpFromThen) {
  int64_t woke = 0;
  shake_hands(
      [&](Thread& self, FunctionRef<void()> ready) {
        SafeRegion safe(self);
        for (ready(); !has_begun;) std::this_thread::yield();
        woke = monotonic_nanos();
      },
      [&](Thread&) {
        for (has_begun = true; threads_resuming == 0;) std::this_thread::yield();
      });
  ASSERT_EQ(reports.size(), 1u);
  EXPECT_EQ(reports[0].cause, "Probe");
  EXPECT_GE(reports[0].times.start, woke);
}

TEST_F(HoldUps, NestedOnesShareTheProcessorTime) {
  AttachedThread self;
  const int64_t start = read_clock(CLOCK_THREAD_CPUTIME_ID);
  {
    HoldUp stall(*self, HoldUpKind::kAllocationStall, "outer");
    HoldUp assist(*self, HoldUpKind::kAssist, "inner");
    const int64_t inner_start = read_clock(CLOCK_THREAD_CPUTIME_ID);
    while (read_clock(CLOCK_THREAD_CPUTIME_ID) - inner_start < kNanosPerMilli) {
    }
  }
  ASSERT_EQ(reports.size(), 2u);
  EXPECT_EQ(reports[0].kind, HoldUpKind::kAssist);
  EXPECT_GE(reports[0].times.cpu_nanos, kNanosPerMilli);
  EXPECT_LE(reports[0].times.cpu_nanos + reports[1].times.cpu_nanos, read_clock(CLOCK_THREAD_CPUTIME_ID) - start);
}

}  // namespace
}  // namespace weft
