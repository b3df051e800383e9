// A counted loop has an int phi that moves by a constant step, and a test against an invariant limit that every
// iteration passes. Below that test the phi lies between its first value and the limit.
#pragma once

#include <optional>

#include "jit/passes/loop_entry.h"

namespace weft::jit {

struct Counter {
  Node* phi;
  int64_t step;
  Node* limit;
  bool reaches_limit;  // The test is <= or >=.
  Block* test;
};

// Zero unless `phi` is an int of the header to which every back edge adds the same constant.
int64_t step_of(const Loop& loop, Node* phi);
std::optional<Counter> find_counter(const Loop& loop, const LoopEntry& entry);
// How often the test is passed, if the bounds are constants and the counter does not wrap.
std::optional<int64_t> count_iterations(const Counter& counter, const LoopEntry& entry);

// Adds the invariant terms of `index` to `terms`. False unless the rest is the counter.
bool split_index(const Counter& counter, const LoopEntry& entry, Node* index, std::vector<Node*>& terms);

}  // namespace weft::jit
