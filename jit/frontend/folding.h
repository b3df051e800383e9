// Arithmetic at compile time, with the results that Java gives at run time.
#pragma once

#include <optional>

#include "jit/ir/graph.h"

namespace weft::jit {

// Bounds on an integer, both inclusive.
struct Range {
  int64_t low, high;
};

// What follows from the node's own operation and those just behind it.
Range range_of(const Node* node);

// A constant or an input that equals the result of `operation`, or null. It need not be in a graph. A constant operand
// of a commutative operation is on the right.
Node* fold(Graph& graph, const Node& operation);

// Rewrites `operation` in place to the form that folds and matches best: constants go right, added ones are summed, and
// a constant index becomes an offset. Returns whether it has.
bool canonicalize(Graph& graph, Node& operation);

// For two operations without effects.
bool computes_the_same(const Node& a, const Node& b);

// The outcome, if the operands alone settle it.
std::optional<bool> fold_condition(Condition condition, const Node* left, const Node* right);

// Whether `known` holding for two integers or references makes `asked` hold for the same two.
bool implies(Condition known, Condition asked);

}  // namespace weft::jit
