// Random executions, against vector clocks as the textbook has them: one for each thread and lock, and every access
// kept.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <thread>
#include <vector>

#include "memory_model/access_history.h"

namespace weft {
namespace {

constexpr size_t kRacers = 6, kRaceLocks = 3, kRaceVariables = 12;

class RandomRaces {
 public:
  // With `ample` clocks, threads that rest may lose theirs.
  RandomRaces(uint32_t seed, uint32_t ample) : random_(seed), set_(ample) {
    for (size_t thread = 0; thread < kRacers; ++thread) textbook_[thread][thread] = 1;
  }

  void step() {
    size_t thread = random_() % kRacers, lock = random_() % kRaceLocks;
    if (!clocks_[thread] && rests_[thread] != 0) clocks_[thread] = set_.take_back(rests_[thread]);
    if (!clocks_[thread]) clocks_[thread] = set_.take(rests_[thread]);
    uint32_t choice = random_() % 10;
    if (choice == 0) {
      clocks_[thread]->update(words_[lock]);
      join(textbook_[thread], locks_[lock]);
      join(locks_[lock], textbook_[thread]);
      ++textbook_[thread][thread];
    } else if (choice < 3) {
      clocks_[thread]->acquire(words_[lock].load_acquire());
      join(textbook_[thread], locks_[lock]);
    } else if (choice < 6) {
      clocks_[thread]->release_into(words_[lock]);
      join(locks_[lock], textbook_[thread]);
      ++textbook_[thread][thread];
    } else if (choice < 9) {
      access(thread, variables_[random_() % kRaceVariables], random_() % accesses_per_write == 0);
    } else if (may_rest) {
      rests_[thread] = set_.give_back(*clocks_[thread]);
      clocks_[thread] = nullptr;
    }
  }

  bool may_rest = false;
  uint32_t accesses_per_write = 3;
  int found = 0, missed = 0, invented = 0, logged = 0;

 private:
  using Vector = std::array<uint32_t, kRacers>;
  struct Past {
    size_t thread;
    uint32_t time;
    bool is_write;
  };
  struct Variable {
    AccessHistory history;
    std::vector<Past> past;
  };

  static void join(Vector& into, const Vector& from) {
    for (size_t i = 0; i < kRacers; ++i) into[i] = std::max(into[i], from[i]);
  }

  void access(size_t thread, Variable& variable, bool is_write) {
    bool races = std::ranges::any_of(variable.past, [&](const Past& past) {
      return (is_write || past.is_write) && past.time > textbook_[thread][past.thread];
    });
    variable.past.push_back({thread, textbook_[thread][thread], is_write});
    Stamp stamp = make_access(clocks_[thread]->use_epoch(), 1, kWholeVariable);
    bool is_reported = !try_check(*clocks_[thread], variable.history, kWholeVariable, is_write, [&] {
      return random_() % 4;
    }) && (is_write ? check_write : check_read)(*clocks_[thread], variable.history, stamp).stamp != 0;
    logged += variable.history.reads.load_relaxed() >= access_detail::kLoggedReads;
    found += races && is_reported;
    missed += races && !is_reported;
    invented += !races && is_reported;
    // FastTrack answers for a variable's first race only.
    if (races) variable = {};
  }

  std::mt19937 random_;
  ClockSet set_;
  std::array<ThreadClock*, kRacers> clocks_{};
  std::array<Stamp, kRacers> rests_{};
  std::array<Shared<Stamp>, kRaceLocks> words_{};
  std::array<Vector, kRacers> textbook_{};
  std::array<Vector, kRaceLocks> locks_{};
  std::array<Variable, kRaceVariables> variables_;
};

TEST(RaceDetection, FindsJustTheRacesThatThereAre) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    RandomRaces run(seed, kRacers);
    for (int i = 0; i < 5000; ++i) run.step();
    EXPECT_GT(run.found, 50) << "seed " << seed;
    EXPECT_EQ(run.missed, 0) << "seed " << seed;
    EXPECT_EQ(run.invented, 0) << "seed " << seed;
  }
}

TEST(RaceDetection, FindsJustTheRacesOnWidelyReadVariables) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    RandomRaces run(seed, kRacers);
    run.accesses_per_write = 30;
    for (int i = 0; i < 10000; ++i) run.step();
    EXPECT_GT(run.logged, 500) << "seed " << seed;
    EXPECT_GT(run.found, 20) << "seed " << seed;
    EXPECT_EQ(run.missed, 0) << "seed " << seed;
    EXPECT_EQ(run.invented, 0) << "seed " << seed;
  }
}

TEST(RaceDetection, InventsNoneWhenThreadsShareClocks) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    RandomRaces run(seed, 2);
    run.may_rest = true;
    for (int i = 0; i < 5000; ++i) run.step();
    EXPECT_GT(run.found, 50) << "seed " << seed;
    EXPECT_EQ(run.invented, 0) << "seed " << seed;
  }
}

TEST(RaceDetection, AReleaseOlderThanTheHistoryStillPassesOnWhatWasKnown) {
  ClockSet set;
  ThreadClock &first = *set.take(0), &second = *set.take(0), &third = *set.take(0);
  Stamp original = first.release();
  second.acquire(original);
  Stamp passed_on = second.release();
  for (size_t i = 0; i < 2 * ClockHistory::kDepth; ++i) {
    first.use_epoch();
    second.acquire(first.release());
    second.release();
  }
  EXPECT_FALSE(third.knows(original));
  third.acquire(passed_on);
  EXPECT_TRUE(third.knows(original));
  EXPECT_FALSE(third.knows(first.epoch()));
}

// The writer replaces the entries as fast as they are read.
TEST(RaceDetection, AHistoryNeverGivesATornOrEarlierVector) {
  constexpr uint32_t kVectors = 300'000, kWidest = 40;
  ClockHistory history;
  auto record = [&](uint32_t key) {
    return history.record(key, std::vector(1 + key * (kWidest - 1) / kVectors, key), 0, key);
  };
  uint32_t place = record(1);
  std::jthread writer([&] {
    for (uint32_t key = 2; key <= kVectors; ++key) record(key);
  });
  Times times;
  do {
    uint32_t width = history.copy(place, times);
    ASSERT_GE(times[0], 1U);
    ASSERT_EQ(std::count(times.begin(), times.begin() + width, times[0]), width);
  } while (times[0] + 2 * ClockHistory::kDepth < kVectors);
}

TEST(RaceDetection, ClocksRunOutOnlyWhileAllAreInUse) {
  ClockSet set;
  ThreadClock* last = nullptr;
  for (uint32_t i = 0; i < kIndirect; ++i) ASSERT_NE(last = set.take(0), nullptr);
  EXPECT_EQ(set.take(0), nullptr);
  set.give_back(*last);
  EXPECT_EQ(set.take(0), last);
}

}  // namespace
}  // namespace weft
