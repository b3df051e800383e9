// The IR: values in SSA form, in order within the blocks of a control-flow graph.
//
// There are no use lists. A pass sets Node::replacement, and Graph::apply_replacements() rewrites all uses in one
// sweep. Ids are dense, so what a pass knows about nodes or blocks goes in arrays of its own. Loops may be irreducible
// and edges critical. To make a graph, see builder.h.
#pragma once

#include <bit>
#include <initializer_list>
#include <span>
#include <unordered_map>

#include "jit/ir/arena.h"
#include "jit/ir/opcodes.h"
#include "memory_model/access_mode.h"
#include "objects/basic_type.h"

namespace weft {
struct Method;
}

namespace weft::jit {

struct Block;
struct Node;

constexpr Type type_of(BasicType type) {
  switch (type) {
    case BasicType::kLong: return Type::kLong;
    case BasicType::kFloat: return Type::kFloat;
    case BasicType::kDouble: return Type::kDouble;
    case BasicType::kReference: return Type::kRef;
    case BasicType::kVoid: return Type::kVoid;
    default: return Type::kInt;
  }
}

// One interpreter frame that deoptimisation would build, and the source of stack traces. Nodes and inner states may
// share one. Held monitors are on the thread's lock stack and need no entry.
struct FrameState {
  FrameState* caller = nullptr;  // The scope that this one is inlined into, at its invoke, without the arguments.
  Method* method = nullptr;
  uint32_t bci = 0;
  uint32_t local_count = 0;
  // Whether the instruction at bci is a call in progress, as opposed to one still to be executed. The back end only
  // hands this to Scope::is_in_call.
  bool is_in_call = false;
  // Not a frame but an object that was never allocated; these are the innermost of a chain. `bci` numbers it. The
  // values are its Class*, an array's length, and then for each member (offset << 8 | BasicType) and the contents.
  // A member at the lock word's offset counts how often the object is locked. Two references at offset 0 may come
  // first: unless they are the same, there is nothing to make, and the first is the object or null.
  bool is_object = false;
  // The locals, then the operands from the bottom, one entry for each slot. Null where a slot is dead or a filler.
  std::span<Node*> values;
  Node* locked = nullptr;           // What a synchronized method has locked.
  uint32_t visit_mark = 0;          // See Graph::new_visit_mark().
  FrameState* rewritten = nullptr;  // For StateRewriter.
};

// What happens to the frame when a call throws.
enum class OnThrow : uint8_t {
  kUnwind,      // It is dropped.
  kDeoptimize,  // It is deoptimised with the exception pending, which spares compiling handlers that never run.
  kCatch,       // The next node is a Catch.
};

enum NodeFlag : uint8_t {
  kImmutable = 1 << 0,      // Load: nothing ever changes the location.
  kRawReference = 1 << 1,   // Load, Store: a whole Ref outside the heap, as in a root or in Thread. No barrier.
  kNoBarrier = 1 << 2,      // Store: the card need not be dirtied.
  kNoSideEffects = 1 << 3,  // CallLeaf: a function of its arguments alone.
  kNonNull = 1 << 4,        // For passes; the back end ignores it.
  kNonNegative = 1 << 5,    // Phi: the value. Div, Rem: the dividend.
  // Store: the target is too new for a marking to care. Load with kMayBeReferent: the value is only compared.
  kUnreported = 1 << 6,
  kMayBeReferent = 1 << 7,  // Load: if it turns out to read Reference.referent, it does so as load_referent().
};

// Node::location for an access that may touch anything. Accesses with different other locations never overlap.
inline constexpr uint32_t kAnyLocation = 0;

// opcodes.h says which members matter to each operation.
struct Node {
  Opcode opcode;
  Type type;
  Condition condition = Condition::kEqual;
  BasicType memory_type = BasicType::kVoid;
  AccessMode mode = AccessMode::kPlain;
  OnThrow on_throw = OnThrow::kUnwind;
  uint8_t shift = 0;  // 0 to 3.
  uint8_t flags = 0;
  uint32_t id = 0;
  // Of an access. An Object has its Class* here, and a Phi that of its forward inputs if all are instances of just
  // that.
  uint32_t location = kAnyLocation;
  uint16_t reason = 0;                // Why it deoptimises. The back end only hands this to CompiledFrame::reason().
  uint16_t input_capacity = 0;        // For Graph::append_input().
  BasicType lane = BasicType::kVoid;  // Of the vectors that it takes or gives.
  int64_t value = 0;
  std::span<Node*> inputs = {};
  Block* block = nullptr;
  FrameState* state = nullptr;
  Node* replacement = nullptr;

  Node* input(size_t index) const { return inputs[index]; }
  bool is(Opcode other) const { return opcode == other; }
  // Has no block and is available everywhere.
  bool is_floating_constant() const { return opcode <= Opcode::kEliminated; }
  bool is_constant() const { return opcode == Opcode::kConstant; }
  bool is_constant(int64_t bits) const { return is_constant() && value == bits; }

  // Those of the opcode, adjusted for the access mode and the flags.
  uint16_t effects() const {
    uint16_t declared = effects_of(opcode);
    if (flags & kNoSideEffects) return kPure;
    if (opcode == Opcode::kCallLeaf && location != kAnyLocation) return kReads | kWrites | kPinned;
    if (flags & kImmutable) return declared & ~kReads;
    if (orders_other_accesses(mode)) return declared | kOrders;
    // An opaque load counts as a write of its location, so it is neither merged, hoisted nor removed.
    return may_merge_or_remove(mode) ? declared : declared | kWrites;
  }
  // As far as a load can tell.
  bool may_write_anything() const {
    return (effects() & kOrders) || ((effects() & kWrites) && location == kAnyLocation);
  }
  bool is_removable_if_unused() const {
    return opcode == Opcode::kNew || (effects() & ~(kReads | kPinned | kCommutes)) == 0;
  }
};

// What stands for `node` after all replacements so far.
inline Node* resolve(Node* node) {
  while (node->replacement) node = node->replacement;
  return node;
}

template <typename Visit>
void for_each_scope_value(FrameState& scope, Visit&& visit) {
  for (Node*& value : scope.values) {
    if (value) visit(value);
  }
  if (scope.locked) visit(scope.locked);
}

// Visits each Node*& of `state` and its callers that is not null.
template <typename Visit>
void for_each_state_value(FrameState* state, Visit&& visit) {
  for (; state; state = state->caller) for_each_scope_value(*state, visit);
}

// The same, but skips the states that have been visited with this `mark`; see Graph::new_visit_mark().
template <typename Visit>
void for_each_unvisited_state_value(FrameState* state, uint32_t mark, Visit&& visit) {
  for (; state && state->visit_mark != mark; state = state->caller) {
    state->visit_mark = mark;
    for_each_scope_value(*state, visit);
  }
}

struct SwitchCase {
  int32_t key;
  uint32_t successor;  // An index in Block::successors.
};

// A natural loop. Its blocks are Graph::blocks[header->index, end).
struct Loop {
  Block* header = nullptr;
  Loop* parent = nullptr;
  uint32_t depth = 1;
  uint32_t end = 0;
  bool is_innermost = true;
  float iterations = 1;  // Estimated for each entry.

  bool contains(const Block* block) const;
};

struct Block {
  Block(Arena& arena, uint32_t block_id)
      : id(block_id), phis(&arena), nodes(&arena), predecessors(&arena), successors(&arena) {}

  uint32_t id;
  ArenaVector<Node*> phis;
  ArenaVector<Node*> nodes;  // The last one ends the block.
  // One entry for each edge. If two blocks are joined twice, their phi inputs for the two edges are the same.
  ArenaVector<Block*> predecessors;
  ArenaVector<Block*> successors;
  std::span<SwitchCase> cases;  // By ascending key.
  std::span<float> shares;      // Of a Switch's successors, if they are known.
  float probability = 0.5F;     // That a Branch goes to successor 0. Cold successors and loop exits override 0.5.
  bool is_cold = false;         // Rarely runs: placed out of line, and given no say in register allocation.

  // Set by analyze_control_flow(), which also spreads is_cold.
  uint32_t index = 0;  // In Graph::blocks.
  Block* dominator = nullptr;
  uint32_t dominator_depth = 0;
  uint32_t first_dominated = 0, dominated_count = 0;  // In a preorder of the dominator tree.
  Loop* loop = nullptr;                               // The innermost one.
  float frequency = 1;                                // Estimated executions for each entry of the graph.

  // The share of this block's executions that go to a successor, before scaling to a sum of 1.
  float edge_weight(size_t successor_index) const;
  Node* terminator() const { return nodes.back(); }
  bool is_loop_header() const { return loop && loop->header == this; }
  size_t predecessor_index(const Block* predecessor) const;
  bool dominates(const Block* other) const { return other->first_dominated - first_dominated < dominated_count; }
};

inline bool Loop::contains(const Block* block) const { return block->index >= header->index && block->index < end; }

class Graph {
 public:
  explicit Graph(Arena& arena);
  Graph(const Graph&) = delete;

  Arena& arena() const { return arena_; }
  // It has no predecessors.
  Block* entry() const { return blocks[0]; }
  std::span<Block* const> blocks_of(const Loop& loop) const {
    return std::span(blocks).subspan(loop.header->index, loop.end - loop.header->index);
  }
  uint32_t node_id_limit() const { return next_node_id_; }
  uint32_t block_id_limit() const { return next_block_id_; }

  Block* new_block();
  // In no block yet.
  Node* new_node(Opcode opcode, Type type, std::span<Node* const> inputs);
  Node* new_node(Opcode opcode, Type type, std::initializer_list<Node*> inputs = {}) {
    return new_node(opcode, type, std::span(inputs.begin(), inputs.size()));
  }
  // Added to `block`, with no inputs.
  Node* new_phi(Block* block, Type type);
  // Amortised constant time. For phis.
  void append_input(Node* node, Node* input);
  // With all values null.
  FrameState* new_state(FrameState* caller, Method* method, uint32_t bci, uint32_t local_count, uint32_t stack_depth);

  // Equal constants are the same node.
  Node* constant(Type type, int64_t bits);
  Node* int_constant(int32_t value) { return constant(Type::kInt, value); }
  Node* long_constant(int64_t value) { return constant(Type::kLong, value); }
  Node* float_constant(float value) { return constant(Type::kFloat, std::bit_cast<int32_t>(value)); }
  Node* double_constant(double value) { return constant(Type::kDouble, std::bit_cast<int64_t>(value)); }
  Node* null_constant() { return constant(Type::kRef, 0); }
  Node* address_constant(const void* address) { return long_constant(reinterpret_cast<int64_t>(address)); }
  // The object that will be in CompiledCode::constants[index]. That table is as long as the largest index asks.
  Node* object_constant(uint32_t index);
  uint32_t object_count() const { return static_cast<uint32_t>(objects_.size()); }

  // The caller gives each phi of `to` its input.
  static void add_edge(Block* from, Block* to);
  // Also drops the phi inputs. The caller mends the terminator and the cases of `from`.
  static void remove_edge(Block* from, size_t successor_index);
  // Puts a new block that only jumps on the edge.
  Block* split_edge(Block* from, size_t successor_index);

  // Makes inputs and states use resolve(), and takes the replaced nodes out of their blocks.
  void apply_replacements();
  // A number that no FrameState::visit_mark holds yet, for visiting shared states once.
  uint32_t new_visit_mark() { return ++visit_mark_; }

  ArenaVector<Block*> blocks;
  ArenaVector<Loop*> loops;  // Set by analyze_control_flow(); outer ones come before those they contain.
  // An Object that the program cannot reach, or null. It takes the place of a replaced object among real ones.
  Node* stand_in = nullptr;

 private:
  using ConstantKey = std::pair<Type, int64_t>;
  struct ConstantHash {
    size_t operator()(const ConstantKey& key) const noexcept {
      return static_cast<size_t>(key.second) * 7 + static_cast<size_t>(key.first);
    }
  };

  Arena& arena_;
  std::pmr::unordered_map<ConstantKey, Node*, ConstantHash> constants_;
  ArenaVector<Node*> objects_;
  uint32_t next_node_id_ = 0;
  uint32_t next_block_id_ = 0;
  uint32_t visit_mark_ = 0;
};

}  // namespace weft::jit
