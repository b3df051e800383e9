// The integers of a loop that grow by the same small constant in every iteration, modulo their type's size.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "jit/ir/builder.h"
#include "jit/passes/loop_entry.h"

namespace weft::jit {

class Strides {
 public:
  static constexpr int64_t kLargest = 1 << 16;
  // What stands for values of the loop in some iteration.
  using Iteration = std::unordered_map<const Node*, Node*>;

  explicit Strides(const LoopEntry& entry) : entry_(entry) {}

  void find_in(const Loop& loop);
  // Zero for an invariant.
  std::optional<int64_t> of(const Node* value) const;
  // In bytes.
  std::optional<int64_t> of_address(const Node& access) const;
  // The header's phis that have a stride.
  const std::vector<Node*>& phis() const { return phis_; }
  // Ints that are made longs. Those keep their stride only as long as the int does not wrap.
  const std::vector<Node*>& widened() const { return widened_; }

  // Computes a value that has a stride, in an iteration that has all of phis().
  Node* compute(Builder& build, Node* value, Iteration& iteration) const;

 private:
  std::optional<int64_t> derive(const Node& node) const;

  const LoopEntry& entry_;
  std::unordered_map<const Node*, int64_t> strides_;
  std::vector<Node*> phis_, widened_;
};

}  // namespace weft::jit
