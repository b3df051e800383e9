// What the IR's pure operations mean, written without regard to the back end.
#pragma once

#include "jit/ir/graph.h"

namespace weft::jit {

// Values are in the form of Node::value.
bool evaluate_condition(Condition condition, Type type, int64_t left, int64_t right);
int64_t evaluate_operation(const Node& node, std::span<const int64_t> inputs);
// The form of Node::value, with one pattern for all NaNs.
int64_t canonical(Type type, Slot bits);

}  // namespace weft::jit
