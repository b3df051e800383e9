// A loop that qualifies gets a second way back to its header, taken while at least a vector of iterations is left:
//
//   header:  poll; leave unless i < limit
//            if few are left, or one of the plan's tests fails: the body as it was
//            else: an inner loop over one strip, a vector at a time, and then back to the header
//
// So the loop keeps its poll, its states and its last iterations, and a strip bounds the time to a safepoint. The body
// has no checks left but the plan's watches, which means that every iteration of a strip makes all of its accesses.
#include <algorithm>
#include <cstdlib>

#include "jit/backend.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/editing.h"
#include "jit/passes/passes.h"
#include "jit/passes/vector_plan.h"

namespace weft::jit {
namespace {

constexpr int64_t kStripLength = 16384;

class LoopVectorizer {
 public:
  LoopVectorizer(Graph& graph, VectorPlan& plan)
      : graph_(graph),
        plan_(plan),
        lane_count_(kVectorBytes / plan.lane_size),
        before_(graph, nullptr),
        inner_(graph, graph.new_block()) {}

  void run() {
    for (Node* phi : plan_.strides.phis()) at_start_[phi] = phi;
    Node* end = choose_strip();
    Block *inner = inner_.block(), *after = graph_.new_block();
    for (Node* phi : plan_.strides.phis()) first_lanes_[phi] = carried_from(phi);
    for (VectorPlan::Reduction reduction : plan_.reductions)
      vectors_[reduction.phi] = carried_from(initial_lanes(reduction));
    for (Node* node : plan_.body) vectors_[node] = copy_into_strip(node);
    for (auto [phi, increment] : increments_)
      graph_.append_input(phi, lane_by_lane(inner_, Opcode::kAdd, phi, increment));
    for (Node* phi : plan_.strides.phis()) {
      Node* advanced = plus(inner_, first_lanes_[phi], lane_count_ * stride_of(phi));
      graph_.append_input(first_lanes_[phi], advanced);
      graph_.append_input(phi, advanced);
    }
    before_.jump(inner);
    inner_.branch(Condition::kNotEqual, first_lanes_[plan_.counter.phi]->input(1), end, inner, after);
    finish_strip(after);
  }

 private:
  int64_t stride_of(const Node* value) const { return plan_.strides.of(value).value_or(0); }
  Node* at_start(Node* value) { return plan_.strides.compute(before_, value, at_start_); }
  Node* plus(Builder& build, Node* value, int64_t addend) {
    return build.binary(Opcode::kAdd, value, graph_.constant(value->type, addend));
  }

  // Returns the counter's value after the strip. Distances to the limit are unsigned.
  Node* choose_strip() {
    const Counter& counter = plan_.counter;
    Type type = counter.phi->type;
    int64_t vector_span = lane_count_ * std::abs(counter.step);
    Node* threshold = graph_.constant(type, vector_span - 1);
    for (auto [first, second] : plan_.distinct_objects)
      threshold = plan_.entry.append(
          graph_.new_node(Opcode::kSelect, type, {first, second, graph_.constant(type, -1), threshold}));

    Block* choice = graph_.split_edge(counter.test, staying_successor(plan_.loop, *counter.test));
    scalar_body_ = choice->successors[0];
    choice->nodes.clear();
    before_.set_block(choice);
    Node* left = counter.step > 0 ? before_.binary(Opcode::kSub, counter.limit, counter.phi)
                                  : before_.binary(Opcode::kSub, counter.phi, counter.limit);
    before_.add(Opcode::kBranch, Type::kVoid, {left, threshold})->condition = Condition::kBelowEqual;
    before_.set_block(graph_.new_block());
    Graph::add_edge(choice, before_.block());
    choice->probability = 0.7F;
    test_before_strip();

    Node* longest = graph_.constant(type, kStripLength * std::abs(counter.step));
    Node* length = before_.binary(Opcode::kAnd, before_.select(Condition::kBelow, left, longest, left, longest),
                                  graph_.constant(type, -vector_span));
    return before_.binary(counter.step > 0 ? Opcode::kAdd : Opcode::kSub, counter.phi, length);
  }

  void require(Condition condition, Node* left, Node* right) {
    Block* next = graph_.new_block();
    before_.block()->probability = 0.99F;
    before_.branch(condition, left, right, next, scalar_body_);
    before_.set_block(next);
  }

  void test_before_strip() {
    for (const Node* watch : plan_.watches)
      require(watch->condition, before_.append(copy_node(graph_, *watch->input(0))), watch->input(1));
    for (Node* value : plan_.strides.widened()) {
      if (value == plan_.counter.phi) continue;
      int64_t span = kStripLength * stride_of(value);
      require(span > 0 ? Condition::kLessEqual : Condition::kGreaterEqual, at_start(value),
              graph_.constant(Type::kInt, (span > 0 ? INT32_MAX : INT32_MIN) - span));
    }
    for (auto [store, other] : plan_.distant_accesses) require_distance(*store, *other);
  }

  // Accesses of one size keep their distance, and are in order unless different lanes of one vector meet. Others must
  // not meet in the whole strip.
  void require_distance(const Node& store, const Node& other) {
    bool keep_distance = size_of(store.memory_type) == size_of(other.memory_type);
    int64_t least = keep_distance ? kVectorBytes : (kStripLength + 1) * plan_.lane_size;
    Node *stored = at_start(store.input(0)), *accessed = at_start(other.input(0));
    Node* distance = plus(before_, before_.binary(Opcode::kSub, stored, accessed), store.value - other.value);
    if (keep_distance)
      distance =
          before_.select(Condition::kEqual, distance, graph_.long_constant(0), graph_.long_constant(least), distance);
    require(Condition::kAbove, plus(before_, distance, least - 1), graph_.long_constant(2 * (least - 1)));
  }

  Node* carried_from(Node* first) {
    Node* phi = graph_.new_phi(inner_.block(), first->type);
    graph_.append_input(phi, first);
    return phi;
  }

  Node* broadcast(Node* scalar, bool adds_lane_numbers = false) {
    Node* vector = before_.add(Opcode::kBroadcast, Type::kVector, {scalar});
    vector->lane = plan_.lane_for(scalar->type);
    vector->value = adds_lane_numbers;
    return vector;
  }

  static Node* lane_by_lane(Builder& build, Opcode opcode, Node* left, Node* right) {
    Node* vector = build.binary(opcode, left, right);
    vector->lane = right->lane;
    return vector;
  }

  // A value that has a stride becomes a vector that the inner loop carries, and adds to.
  Node* progression_of(Node* scalar) {
    int64_t stride = stride_of(scalar), between_lanes = plan_.descends ? -stride : stride;
    auto constant = [&](int64_t value) { return graph_.constant(scalar->type, value); };
    Node* lowest = plan_.descends ? plus(before_, at_start(scalar), (lane_count_ - 1) * stride) : at_start(scalar);
    Node* first = broadcast(lowest, between_lanes == 1);
    if (between_lanes != 1) {
      Node* numbers = broadcast(constant(0), true);
      Node* offsets = lane_by_lane(before_, Opcode::kMul, numbers, broadcast(constant(between_lanes)));
      first = lane_by_lane(before_, Opcode::kAdd, first, offsets);
    }
    return increments_.emplace_back(carried_from(first), broadcast(constant(lane_count_ * stride))).first;
  }

  Node* vector_of(Node* scalar) {
    Node*& vector = vectors_[scalar];
    if (!vector) vector = plan_.entry.is_invariant(scalar) ? broadcast(scalar) : progression_of(scalar);
    return vector;
  }

  // An address stays a scalar: that of the vector's first iteration.
  Node* copy_into_strip(Node* node) {
    if (plan_.is_transparent(*node)) return vector_of(node->input(0));
    Node* copy = copy_node(graph_, *node);
    if (node->is(Opcode::kTest)) {
      copy->opcode = Opcode::kSelect;
      for (int32_t outcome : {1, 0}) graph_.append_input(copy, graph_.int_constant(outcome));
    }
    for (size_t i = 0; i < copy->inputs.size(); ++i) {
      Node*& input = copy->inputs[i];
      bool stays_scalar = (has_address(node->opcode) && i < 2) || (VectorPlan::is_shift(*node) && i == 1);
      input = stays_scalar ? plan_.strides.compute(inner_, input, first_lanes_) : vector_of(input);
    }
    if (has_address(node->opcode) && plan_.descends) copy->value -= (lane_count_ - 1) * size_of(node->memory_type);
    copy->lane = plan_.lane_for(node->is(Opcode::kStore) ? node->input(2)->type : node->type);
    if (copy->lane == BasicType::kVoid) copy->lane = BasicType::kLong;
    if (copy->is(Opcode::kSelect)) copy->memory_type = plan_.lane_for(node->input(0)->type);
    if (node->type != Type::kVoid) copy->type = Type::kVector;
    return inner_.append(copy);
  }

  // Every lane may start from the value so far if combining it again changes nothing.
  Node* initial_lanes(VectorPlan::Reduction reduction) {
    Opcode opcode = reduction.opcode;
    if (opcode != Opcode::kAdd && opcode != Opcode::kXor && opcode != Opcode::kMul) return broadcast(reduction.phi);
    return broadcast(graph_.constant(reduction.phi->type, opcode == Opcode::kMul));
  }

  void finish_strip(Block* after) {
    Builder build(graph_, after);
    for (auto [phi, opcode] : plan_.reductions) {
      Node* lanes = vectors_[plan_.next_value(phi)];
      graph_.append_input(vectors_[phi], lanes);
      Node* total = build.add(Opcode::kReduce, phi->type, {lanes});
      total->lane = lanes->lane;
      total->value = static_cast<int64_t>(opcode);
      graph_.append_input(phi, build.binary(opcode, phi, total));
    }
    build.add(Opcode::kEndVectors, Type::kVoid);
    build.jump(plan_.loop.header);
  }

  Graph& graph_;
  VectorPlan& plan_;
  int64_t lane_count_;
  Builder before_, inner_;
  Block* scalar_body_ = nullptr;
  Strides::Iteration at_start_, first_lanes_;
  Strides::Iteration vectors_;                // What stands in the strip for each value of the loop.
  std::vector<VectorPlan::Pair> increments_;  // Of the progressions.
};

}  // namespace

bool vectorize_loops(Graph& graph) {
  if (!is_supported(Opcode::kLoad, BasicType::kInt)) return false;
  bool changed = false;
  for (const Loop* loop : graph.loops) {
    if (!loop->is_innermost) continue;
    VectorPlan plan(graph, *loop);
    if (!plan.make()) continue;
    LoopVectorizer(graph, plan).run();
    changed = true;
  }
  if (changed) analyze_control_flow(graph);
  return changed;
}

}  // namespace weft::jit
