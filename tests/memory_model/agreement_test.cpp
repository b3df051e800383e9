// The search and the axiomatic checker must find the same outcomes. WEFT_MODEL_PROGRAMS=N tries that many programs.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "memory_model/search.h"
#include "tests/memory_model/small_runner.h"

namespace weft::small {
namespace {

TEST(Agreement, RandomProgramsHaveTheOutcomesThatTheAxiomsAllow) {
  const char* wanted = std::getenv("WEFT_MODEL_PROGRAMS");
  uint64_t programs = wanted ? std::strtoull(wanted, nullptr, 10) : 2000;
  size_t outcomes = 0, with_stale_load = 0, with_early_store = 0;
  for (uint64_t seed = 1; seed <= programs; ++seed) {
    SmallProgram program = random_program(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + to_text(program));
    std::set<std::string> allowed;
    for (const Outcome& outcome : allowed_outcomes(program)) allowed.insert(to_text(outcome));
    outcomes += allowed.size();

    SmallRunner runner(program);
    model::SearchResult result = model::search(runner, {.reduce = seed % 8 != 0});
    ASSERT_EQ(result.limit, "");
    for (const auto& [conclusion, witness] : result.endings) {
      ASSERT_EQ(allowed.erase(conclusion.text), 1)
          << "forbidden: " << conclusion.text << testing::PrintToString(witness.lines);
      with_stale_load += witness.stale_loads != 0;
      with_early_store +=
          std::ranges::any_of(witness.lines, [](auto& line) { return line.ends_with("program order"); });
    }
    ASSERT_EQ(allowed, std::set<std::string>()) << "the search missed these";
  }
  std::cout << programs << " programs, " << outcomes << " outcomes: " << with_stale_load << " shown with a stale load, "
            << with_early_store << " with an early store\n";
  EXPECT_GT(with_stale_load, 0);
  EXPECT_GT(with_early_store, 0);
}

}  // namespace
}  // namespace weft::small
