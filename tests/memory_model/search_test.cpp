#include "memory_model/search.h"

#include <gtest/gtest.h>

#include "base/clock.h"
#include "tests/memory_model/small_runner.h"

namespace weft::small {
namespace {

using Code = std::vector<Instruction>;
using model::Ending;

constexpr int kX = 0, kY = 1;

Instruction get(int variable, Mode mode = Mode::kPlain) { return {Kind::kLoad, variable, mode}; }
Instruction set(int variable, uint64_t value, Mode mode = Mode::kPlain) {
  return {Kind::kStore, variable, Mode::kPlain, mode, value};
}
Instruction repeat_until(int input, uint64_t value) {
  return {.kind = Kind::kRepeatUntil, .value = value, .input = input};
}
Instruction end_unless(int input, uint64_t value) { return {.kind = Kind::kEndUnless, .value = value, .input = input}; }
Instruction swap_in(int variable, uint64_t value) {
  return {Kind::kSwap, variable, Mode::kVolatile, Mode::kVolatile, value};
}

model::SearchResult search_threads(std::vector<Code> threads, model::SearchOptions options = {}) {
  SmallRunner runner({std::move(threads), 2});
  return model::search(runner, options);
}

std::set<std::string> endings_of(std::vector<Code> threads) {
  model::SearchResult result = search_threads(std::move(threads));
  EXPECT_EQ(result.limit, "");
  std::set<std::string> texts;
  for (const auto& [conclusion, witness] : result.endings) {
    Ending ending = conclusion.ending;
    texts.insert(ending == Ending::kDeadlock ? "deadlock" : ending == Ending::kEndless ? "endless" : conclusion.text);
  }
  return texts;
}

using Texts = std::set<std::string>;
using Lines = std::vector<std::string>;

TEST(Search, NamesTheStoreThatAStaleLoadMissed) {
  auto result = search_threads({{set(kX, 1), set(kY, 1)}, {get(kY), get(kX)}});
  EXPECT_EQ(
      result.endings.at({Ending::kCompleted, "1 0 1 1"}).lines,
      (Lines{"1. T0  line 1  stores 1 to x", "2. T0  line 2  stores 1 to y", "3. T1  line 1  loads 1 from y",
             "4. T1  line 2  loads 0 from x; stale: saw the initial value, missed the store of 1 at line 1 (step 1)"}));
}

TEST(Search, TellsAnInterleavingWithoutStaleLoads) {
  auto result = search_threads({{set(kX, 1), get(kY)}, {set(kY, 1), get(kX)}});
  ASSERT_EQ(result.endings.size(), 4);
  for (const auto& [conclusion, witness] : result.endings) EXPECT_EQ(witness.stale_loads, conclusion.text == "0 0 1 1");
}

TEST(Search, BuffersLoadsButMakesNothingFromThinAir) {
  EXPECT_TRUE(endings_of({{get(kX), set(kY, 1)}, {get(kY), end_unless(0, 1), set(kX, 1)}}).contains("1 1 1 1"));
  EXPECT_EQ(endings_of({{get(kX), end_unless(0, 1), set(kY, 1)}, {get(kY), end_unless(0, 1), set(kX, 1)}}),
            Texts{"0 0 0 0"});
}

// A limit that docs/memory-model.md states: the store to z depends on the 1 in y, which its thread does not know of.
TEST(Search, ARacyLoadJustifiesNoEarlyStore) {
  constexpr int kZ = 2;
  SmallProgram program{
      {{get(kX), get(kY), end_unless(1, 1), set(kZ, 1)}, {set(kY, 1), get(kZ), end_unless(1, 1), set(kX, 1)}}};
  SmallRunner runner(program);
  model::SearchResult result = model::search(runner);
  EXPECT_TRUE(result.endings.contains({Ending::kCompleted, "0 1 1 1 1 1"}));
  EXPECT_FALSE(result.endings.contains({Ending::kCompleted, "1 1 1 1 1 1"}));
  EXPECT_EQ(result.endings.size(), allowed_outcomes(program).size());
}

TEST(Search, OnlyAPlainSpinMayMissItsSignalForEver) {
  EXPECT_EQ(endings_of({{get(kX), repeat_until(0, 1)}, {set(kX, 1)}}), (Texts{"1 1 0", "endless"}));
  for (Mode mode : {Mode::kOpaque, Mode::kOrdered, Mode::kVolatile})
    EXPECT_EQ(endings_of({{get(kX, mode), repeat_until(0, 1)}, {set(kX, 1, mode)}}), Texts{"1 1 0"});
}

TEST(Search, ASpinThatStoresEndsTheSearchToo) {
  Code locked{swap_in(kX, 1), repeat_until(0, 0), get(kY), set(kY, 1), set(kX, 0, Mode::kVolatile)};
  EXPECT_EQ(endings_of({locked, locked}), (Texts{"0 0 0 1 0 1", "0 1 0 0 0 1"}));
  Code never_unlocks{swap_in(kX, 1), repeat_until(0, 0)};
  EXPECT_EQ(endings_of({never_unlocks, never_unlocks}), Texts{"endless"});
}

TEST(Search, ReportsADeadlockAndWhoWaitsForWhat) {
  auto nested = [](int outer, int inner) {
    return Code{{Kind::kLock, outer}, {Kind::kLock, inner}, {Kind::kUnlock, inner}, {Kind::kUnlock, outer}};
  };
  EXPECT_EQ(endings_of({nested(0, 1), nested(0, 1)}), Texts{"0 0"});
  Lines lines = search_threads({nested(0, 1), nested(1, 0)}).endings.at({Ending::kDeadlock, ""}).lines;
  ASSERT_EQ(lines.size(), 4);
  EXPECT_EQ(lines[2], "   T0  line 2  waits for the lock of n");
  EXPECT_EQ(lines[3], "   T1  line 2  waits for the lock of m");
}

TEST(Search, SaysWhenItHasNotSeenEverything) {
  Code many_stores;
  for (uint64_t value = 1; value <= 70; ++value) many_stores.push_back(set(kX, value));
  auto result = search_threads({many_stores, {get(kX)}});
  EXPECT_EQ(result.limit, "more than 62 stores were in flight at once");
  EXPECT_TRUE(result.endings.contains({Ending::kCompleted, "70 70 0"}));
  EXPECT_EQ(search_threads({{set(kX, 1)}, {get(kX)}}, {.deadline = monotonic_nanos()}).limit, "the time ran out");
}

TEST(Search, GivesUpOnAProgramThatDoesNotRepeatItself) {
  struct Fickle : SmallRunner {
    using SmallRunner::SmallRunner;
    void restart() override {
      SmallRunner::restart();
      first = SmallRunner::pending_action(0);
      first.initial = ++restarts;
    }
    const model::Action& pending_action(model::ThreadId thread) const override {
      const model::Action& action = SmallRunner::pending_action(thread);
      return thread == 0 && action.loads() ? first : action;
    }
    model::Action first;
    uint64_t restarts = 0;
  } fickle({{{get(kX)}, {set(kX, 1)}}, 2});
  EXPECT_EQ(model::search(fickle).limit, "the test does not act the same way each time that it reads the same values");
}

}  // namespace
}  // namespace weft::small
