// The plain loads and stores on a path whose values are still what a load of the same address would give.
#pragma once

#include <array>

#include "jit/ir/graph.h"

namespace weft::jit {

class KnownMemory {
 public:
  // The Load or Store that has the address and the memory type of `load`, or null.
  Node* find(const Node& load) const;
  // Takes account of a node that has been added to the path.
  void update(Node* node);
  // What survives code that is not known, such as the rest of a loop.
  void keep_immutable();
  // What survives `node`, whatever its operands are.
  void forget_what_may_change(const Node& node);
  void intersect(const KnownMemory& other);

 private:
  static constexpr size_t kCapacity = 20;

  template <typename Predicate>
  void forget_if(Predicate&& predicate);

  std::array<Node*, kCapacity> accesses_;  // Oldest first.
  size_t count_ = 0;
};

}  // namespace weft::jit
