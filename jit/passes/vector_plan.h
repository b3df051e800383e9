// Whether a loop can run a vector of iterations at a time, and what has to be tested before it does.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "jit/passes/counted_loop.h"
#include "jit/passes/strides.h"

namespace weft::jit {

class VectorPlan {
 public:
  struct Reduction {
    Node* phi;
    Opcode opcode;
  };
  using Pair = std::pair<Node*, Node*>;

  VectorPlan(Graph& graph, const Loop& planned) : loop(planned), entry(graph, planned), strides(entry), graph_(graph) {}

  // The members mean something only if this is true.
  bool make();

  Node* next_value(const Node* phi) const { return phi->input(loop.header->predecessor_index(entry.spine().back())); }
  // Narrow lanes hold the low bits of ints. An int in a wide lane is sign-extended, and can only become a long.
  BasicType lane_for(Type type) const;
  // Whether it gives the vector of its input unchanged.
  bool is_transparent(const Node& node) const;
  static bool is_shift(const Node& node) { return node.opcode >= Opcode::kShl && node.opcode <= Opcode::kUshr; }

  const Loop& loop;
  LoopEntry entry;
  Strides strides;
  Counter counter = {};
  std::vector<Node*> body;  // What is done lane by lane.
  uint32_t lane_size = 0;
  bool descends = false;  // The addresses do, so the last lane is the first iteration.
  std::vector<Reduction> reductions;
  std::vector<Pair> distinct_objects;
  std::vector<Pair> distant_accesses;  // Outside the heap.
  // Guards on an opaque load of one field, such as the test that an arena is open. They are needed once between polls.
  std::vector<Node*> watches;

 private:
  bool has_simple_shape();
  bool is_watched_load(const Node& node) const;
  bool choose_lanes();
  size_t uses_in_loop(const Node* value) const;
  std::optional<Opcode> accumulation_of(const Node* phi) const;
  bool find_reductions();
  bool is_access_supported(const Node& access) const;
  bool has_vector(const Node* value) const;
  bool is_supported_here(const Node& node) const;
  bool find_alias_tests();
  bool keep_apart(Node* store, Node* other);

  Graph& graph_;
};

}  // namespace weft::jit
