// What can be proved about integers at a place in a graph, from how they are computed and from the tests that they
// have passed on every way there.
#pragma once

#include <optional>
#include <vector>

#include "jit/frontend/folding.h"

namespace weft::jit {

// Before the node at `position`.
struct Place {
  const Block* block;
  size_t position;
};

// Control flow has been analysed. Answers stay true as tests that they have settled are taken away.
class Ranges {
 public:
  explicit Ranges(const Graph& graph);

  Range range_at(const Node* value, Place place) const { return range(value, place, kDepth); }
  std::optional<bool> decide(Condition condition, const Node* left, const Node* right, Place place) const;

 private:
  // Of the search through operands and facts, whose cost grows steeply with it.
  static constexpr int kDepth = 4;

  struct Fact {
    Condition condition;
    const Node* other;
    Place from;
    uint32_t previous;  // About the same value, or 0.
  };
  struct LoopPhi {
    Range range;
    const Node* first_and_largest = nullptr;  // Its value on entry, if it never grows.
  };

  void note_test(Condition condition, const Node& test, Place from);
  template <typename Visit>
  void for_each_fact(const Node* value, Place place, Visit&& visit) const;
  void bound_loop_phi(const Node* phi);
  Range range(const Node* value, Place place, int depth) const;
  Range range_of_operation(const Node* value, Place place, int depth) const;
  Range range_of_inputs(const Node* phi, int depth) const;
  // Null unless `sum` is an Add, Sub or Mul that cannot wrap.
  std::optional<Range> exact_range(const Node* sum, Place place, int depth) const;
  // Whether low + gap <= high.
  bool is_ordered(const Node* low, const Node* high, int64_t gap, Place place, int depth) const;

  std::vector<Fact> facts_;
  std::vector<uint32_t> newest_fact_;  // By id.
  std::vector<std::optional<LoopPhi>> loop_phis_;
};

}  // namespace weft::jit
