// A loop that qualifies gets a second way back to its header, taken while at least a vector of iterations is left:
//
//   header:  poll; leave unless i < limit
//            if few are left, or arrays that must differ are the same: the body as it was
//            else: an inner loop over one strip, a vector at a time, and then back to the header
//
// So the loop keeps its poll, its states and its last iterations, and a strip bounds the time to a safepoint. The body
// has no checks left, which means that every iteration below the limit makes all of its accesses.
#include <algorithm>

#include "jit/backend.h"
#include "jit/ir/builder.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/editing.h"
#include "jit/passes/counted_loop.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

constexpr size_t kMostBodyNodes = 64;
constexpr size_t kMostAliasTests = 6;
constexpr int32_t kStripLength = 16384;

class LoopVectorizer {
 public:
  LoopVectorizer(Graph& graph, const Loop& loop)
      : graph_(graph),
        loop_(loop),
        entry_(graph, loop),
        build_(graph, nullptr),
        vectors_(&graph.arena()),
        first_lanes_(&graph.arena()) {}

  bool run() {
    bool qualifies =
        has_simple_shape() && choose_lanes() && find_reductions() && is_body_supported() && find_alias_tests();
    if (qualifies) transform();
    return qualifies;
  }

 private:
  struct Reduction {
    Node* phi;
    Opcode opcode;
  };

  Node* next_value(const Node* phi) const { return phi->input(loop_.header->predecessor_index(entry_.spine().back())); }
  size_t uses_in_loop(const Node* value) const {
    size_t uses = 0;
    for (const Node* node : body_)
      uses += static_cast<size_t>(std::count(node->inputs.begin(), node->inputs.end(), value));
    for (const Node* phi : loop_.header->phis) uses += next_value(phi) == value;
    return uses;
  }

  bool has_simple_shape() {
    const Block& header = *loop_.header;
    if (!entry_.exists() || header.is_cold || header.predecessors.size() != 2 ||
        header.nodes.size() != (header.nodes[0]->is(Opcode::kPoll) ? 2 : 1) ||
        entry_.spine().size() != loop_.end - header.index)
      return false;
    counter_ = find_counter(loop_, entry_);
    if (!counter_ || counter_->step != 1 || counter_->test != &header) return false;
    for (const Block* block : entry_.spine().subspan(1)) {
      if (!block->phis.empty() || !block->terminator()->is(Opcode::kJump) ||
          body_.size() + block->nodes.size() > kMostBodyNodes)
        return false;
      body_.insert(body_.end(), block->nodes.begin(), block->nodes.end() - 1);
    }
    return true;
  }

  bool is_index(Node* node) const {
    std::vector<Node*> terms;
    return split_index(*counter_, entry_, node, terms);
  }

  // Lanes are as wide as the elements that are stored, or else as the values that are accumulated.
  bool choose_lanes() {
    std::vector<uint32_t> sizes;
    for (const Node* node : body_) {
      if (node->is(Opcode::kStore)) sizes.push_back(size_of(node->memory_type));
    }
    for (const Node* phi : loop_.header->phis) {
      if (phi != counter_->phi) sizes.push_back(phi->type == Type::kLong ? 8 : 4);
    }
    if (sizes.empty()) return false;
    lane_size_ = sizes[0];
    return std::all_of(sizes.begin(), sizes.end(), [&](uint32_t size) { return size == lane_size_; });
  }

  // Narrow lanes hold the low bits of ints. An int in a wide lane is sign-extended, and can only become a long.
  BasicType lane_for(Type type) const {
    if (type == Type::kFloat) return lane_size_ == 4 ? BasicType::kFloat : BasicType::kVoid;
    if (type == Type::kDouble) return lane_size_ == 8 ? BasicType::kDouble : BasicType::kVoid;
    if (type == Type::kLong) return lane_size_ == 8 ? BasicType::kLong : BasicType::kVoid;
    if (type != Type::kInt || lane_size_ == 8) return BasicType::kVoid;
    return lane_size_ == 4 ? BasicType::kInt : lane_size_ == 2 ? BasicType::kShort : BasicType::kByte;
  }

  // The phi goes through a chain of one associative operation, and nothing else in the loop sees it on the way.
  std::optional<Opcode> accumulation_of(const Node* phi) const {
    std::optional<Opcode> opcode;
    const Node* link = phi;
    for (const Node* node : body_) {
      if (std::find(node->inputs.begin(), node->inputs.end(), link) == node->inputs.end()) continue;
      Opcode operation = node->is(Opcode::kSub) && node->input(0) == link ? Opcode::kAdd : node->opcode;
      if (uses_in_loop(link) != 1 || !(effects_of(operation) & kCommutes) || opcode.value_or(operation) != operation)
        return std::nullopt;
      opcode = operation;
      link = node;
    }
    return link == next_value(phi) && uses_in_loop(link) == 1 ? opcode : std::nullopt;
  }

  bool find_reductions() {
    return std::all_of(loop_.header->phis.begin(), loop_.header->phis.end(), [&](Node* phi) {
      if (phi == counter_->phi) return true;
      std::optional<Opcode> opcode = is_integral(phi->type) ? accumulation_of(phi) : std::nullopt;
      if (opcode) reductions_.push_back({phi, *opcode});
      return opcode.has_value();
    });
  }

  bool is_access_supported(const Node& access) const {
    uint32_t size = size_of(access.memory_type);
    bool can_widen = access.type == Type::kInt && lane_size_ >= 4 && size < lane_size_;
    return access.mode == AccessMode::kPlain && access.location != kAnyLocation &&
           access.memory_type != BasicType::kReference && access.input(0)->type == Type::kRef &&
           entry_.is_invariant(access.input(0)) && is_index(access.input(1)) && 1U << access.shift == size &&
           (size == lane_size_ || can_widen);
  }

  // Whether it gives the vector of its input unchanged.
  bool is_transparent(const Node& node) const {
    if (node.is(Opcode::kNarrow)) return size_of(node.memory_type) >= lane_size_;
    return node.is(Opcode::kConvert) && node.type == Type::kLong && lane_size_ == 8 &&
           node.input(0)->type == Type::kInt && node.input(0)->is(Opcode::kLoad) && !entry_.is_invariant(node.input(0));
  }

  static bool is_shift(const Node& node) { return node.opcode >= Opcode::kShl && node.opcode <= Opcode::kUshr; }

  bool is_supported_here(Node* node) const {
    if (is_index(node)) return true;
    if (node->is(Opcode::kLoad)) return is_access_supported(*node);
    // An index is a value too, in int lanes.
    std::span<Node* const> operands = node->inputs.subspan(node->is(Opcode::kStore) ? 2 : 0);
    if (lane_size_ != 4 && std::ranges::any_of(operands, [&](Node* input) { return is_index(input); })) return false;
    if (node->is(Opcode::kStore))
      return is_access_supported(*node) && lane_for(node->input(2)->type) != BasicType::kVoid;
    if (is_transparent(*node)) return true;
    BasicType lane = lane_for(node->type);
    if (lane == BasicType::kVoid) return false;
    if (node->is(Opcode::kConvert)) return lane_size_ == 4 && lane_for(node->input(0)->type) != BasicType::kVoid;
    if (!has_condition(node->opcode))
      return is_supported(node->opcode, lane) && (!is_shift(*node) || node->input(1)->is_constant());
    // Narrow lanes lack the bits that a comparison needs.
    Type compared = node->input(0)->type;
    return lane_size_ >= 4 && lane_for(compared) != BasicType::kVoid &&
           (is_floating(compared) || node->condition < Condition::kBelow);
  }

  bool is_body_supported() const {
    return std::all_of(body_.begin(), body_.end(), [&](Node* node) { return is_supported_here(node); });
  }

  // A store and another access touch the same element only in the same iteration if their addresses are computed
  // alike. Otherwise their arrays have to differ.
  bool find_alias_tests() {
    for (const Node* store : body_) {
      if (!store->is(Opcode::kStore)) continue;
      for (const Node* other : body_) {
        if (!has_address(other->opcode) || other->location != store->location ||
            (other->input(1) == store->input(1) && other->shift == store->shift && other->value == store->value))
          continue;
        std::pair<Node*, Node*> arrays = {store->input(0), other->input(0)};
        if (arrays.first == arrays.second) return false;
        if (std::find(alias_tests_.begin(), alias_tests_.end(), arrays) == alias_tests_.end())
          alias_tests_.push_back(arrays);
      }
    }
    return alias_tests_.size() <= kMostAliasTests;
  }

  int32_t lane_count() const { return static_cast<int32_t>(kVectorBytes / lane_size_); }

  // A strip runs if more iterations than this are left, as an unsigned number.
  Node* make_threshold() {
    Node* threshold = graph_.int_constant(lane_count() - 1);
    for (auto [first, second] : alias_tests_)
      threshold = entry_.append(
          graph_.new_node(Opcode::kSelect, Type::kInt, {first, second, graph_.int_constant(-1), threshold}));
    return threshold;
  }

  Node* broadcast(Node* scalar) {
    Node* vector = graph_.new_node(Opcode::kBroadcast, Type::kVector, {scalar});
    vector->lane = lane_for(scalar->type);
    insert_before_terminator(strip_, vector);
    return vector;
  }

  Node* vector_of(Node* scalar) {
    Node*& vector = vectors_[scalar];
    if (vector) return vector;
    if (entry_.is_invariant(scalar)) return vector = broadcast(scalar);
    vector = build_.add(Opcode::kBroadcast, Type::kVector, {first_lanes_.at(scalar)});
    vector->lane = BasicType::kInt;
    vector->value = 1;
    return vector;
  }

  // An index stays a scalar: that of the first lane.
  void copy_into_strip(Node* node) {
    if (is_transparent(*node)) {
      Node* vector = vector_of(node->input(0));
      vectors_[node] = vector;
      return;
    }
    Node* copy = copy_node(graph_, *node);
    if (node->is(Opcode::kTest)) {
      copy->opcode = Opcode::kSelect;
      for (int32_t outcome : {1, 0}) graph_.append_input(copy, graph_.int_constant(outcome));
    }
    bool is_scalar = is_index(node);
    for (size_t i = 0; i < copy->inputs.size(); ++i) {
      Node*& input = copy->inputs[i];
      bool stays_scalar = is_scalar || (has_address(node->opcode) && i < 2) || (is_shift(*node) && i == 1);
      input = !stays_scalar ? vector_of(input) : entry_.is_invariant(input) ? input : first_lanes_.at(input);
    }
    if (!is_scalar) {
      copy->lane = lane_for(node->is(Opcode::kStore) ? node->input(2)->type : node->type);
      if (copy->lane == BasicType::kVoid) copy->lane = BasicType::kLong;
      if (copy->is(Opcode::kSelect)) copy->memory_type = lane_for(node->input(0)->type);
      if (node->type != Type::kVoid) copy->type = Type::kVector;
    }
    (is_scalar ? first_lanes_ : vectors_)[node] = build_.append(copy);
  }

  // Every lane may start from the value so far if combining it again changes nothing.
  Node* initial_lanes(Reduction reduction) {
    Opcode opcode = reduction.opcode;
    if (opcode != Opcode::kAdd && opcode != Opcode::kXor && opcode != Opcode::kMul) return broadcast(reduction.phi);
    return broadcast(graph_.constant(reduction.phi->type, opcode == Opcode::kMul));
  }

  void transform() {
    Block* header = loop_.header;
    Node* counter = counter_->phi;
    size_t body_edge = loop_.contains(header->successors[0]) ? 0 : 1;
    Node* threshold = make_threshold();
    Block *choice = graph_.split_edge(header, body_edge), *inner = graph_.new_block(), *after = graph_.new_block();
    strip_ = graph_.new_block();

    choice->nodes.clear();
    build_.set_block(choice);
    Node* left = build_.binary(Opcode::kSub, counter_->limit, counter);
    build_.add(Opcode::kBranch, Type::kVoid, {left, threshold})->condition = Condition::kBelowEqual;
    Graph::add_edge(choice, strip_);
    choice->probability = 0.7F;

    build_.set_block(strip_);
    Node* longest = graph_.int_constant(kStripLength);
    Node* length = build_.select(Condition::kBelow, left, longest, left, longest);
    Node* end =
        build_.binary(Opcode::kAdd, build_.binary(Opcode::kAnd, length, graph_.int_constant(-lane_count())), counter);
    build_.jump(inner);

    build_.set_block(inner);
    Node* first_lane = first_lanes_[counter] = graph_.new_phi(inner, Type::kInt);
    graph_.append_input(first_lane, counter);
    for (Reduction reduction : reductions_)
      graph_.append_input(vectors_[reduction.phi] = graph_.new_phi(inner, Type::kVector), initial_lanes(reduction));
    for (Node* node : body_) copy_into_strip(node);
    Node* advanced = build_.binary(Opcode::kAdd, first_lane, graph_.int_constant(lane_count()));
    graph_.append_input(first_lane, advanced);
    build_.branch(Condition::kNotEqual, advanced, end, inner, after);

    build_.set_block(after);
    for (auto [phi, opcode] : reductions_) {
      Node* lanes = vectors_[next_value(phi)];
      graph_.append_input(vectors_[phi], lanes);
      Node* total = build_.add(Opcode::kReduce, phi->type, {lanes});
      total->lane = lanes->lane;
      total->value = static_cast<int64_t>(opcode);
      graph_.append_input(phi, build_.binary(opcode, phi, total));
    }
    graph_.append_input(counter, advanced);
    build_.add(Opcode::kEndVectors, Type::kVoid);
    build_.jump(header);
  }

  Graph& graph_;
  const Loop& loop_;
  LoopEntry entry_;
  Builder build_;
  std::optional<Counter> counter_;
  std::vector<Node*> body_;
  uint32_t lane_size_ = 0;
  std::vector<Reduction> reductions_;
  std::vector<std::pair<Node*, Node*>> alias_tests_;
  Block* strip_ = nullptr;
  std::pmr::unordered_map<const Node*, Node*> vectors_;      // What stands in the strip for each value of the loop.
  std::pmr::unordered_map<const Node*, Node*> first_lanes_;  // And for each index.
};

}  // namespace

bool vectorize_loops(Graph& graph) {
  if (!is_supported(Opcode::kLoad, BasicType::kInt)) return false;
  bool changed = false;
  for (const Loop* loop : graph.loops) changed |= loop->is_innermost && LoopVectorizer(graph, *loop).run();
  if (changed) analyze_control_flow(graph);
  return changed;
}

}  // namespace weft::jit
