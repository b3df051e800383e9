// A counted loop has an int or long phi that moves by a constant step, and a test against an invariant limit that
// every iteration passes. Below that test the phi lies between its first value and the limit.
#pragma once

#include <optional>

#include "jit/ir/builder.h"
#include "jit/passes/loop_entry.h"

namespace weft::jit {

// A branch that leaves the loop unless an integer stands in `stays` to an invariant.
struct ExitTest {
  Node* varying;
  Condition stays;
  Node* limit;

  // Whether a value that moves by `step` comes to fail it.
  bool ends(int64_t step) const;
  bool reaches_limit() const { return stays == Condition::kLessEqual || stays == Condition::kGreaterEqual; }
};

struct Counter {
  Node* phi;
  int64_t step;
  Node* limit;
  bool reaches_limit;  // The test is <= or >=.
  Block* test;
};

inline size_t staying_successor(const Loop& loop, const Block& test) {
  return loop.contains(test.successors[0]) ? 0 : 1;
}
std::optional<ExitTest> exit_test_of(const Loop& loop, const LoopEntry& entry, const Block& block);
// Zero unless `phi` is an integer of the header to which every back edge adds the same constant, which fits an int.
int64_t step_of(const Loop& loop, const Node* phi);
std::optional<Counter> find_counter(const Loop& loop, const LoopEntry& entry);
// How often the test is passed, if the bounds are constants and the counter stays within an int.
std::optional<int64_t> count_iterations(const Counter& counter, const LoopEntry& entry);
// limit - span, or as near to that as its type comes.
Node* short_of_limit(Builder& build, Node* limit, int64_t span);

}  // namespace weft::jit
