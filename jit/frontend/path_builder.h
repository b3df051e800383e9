// Builds a graph along one path of control at a time, and optimises as it goes: it folds constants, reuses equal
// computations and known loads, and drops tests whose outcome is known.
//
// A path that has ended, or that a folded test has cut off, is unreachable. Building may go on there, and leaves no
// trace in the graph, so callers need not check after each step.
#pragma once

#include "jit/frontend/facts.h"
#include "jit/frontend/known_memory.h"
#include "jit/ir/builder.h"
#include "objects/method_profile.h"

namespace weft::jit {

struct Test {
  Condition condition;
  Node* left;
  Node* right;

  Test operator!() const { return {negate(condition, left->type), left, right}; }
};

// A path that has been set aside. Its block has no terminator yet.
struct Path {
  Block* block = nullptr;  // Null if unreachable.
  float frequency = 0;     // Estimated executions for each entry of the graph.
  KnownMemory memory;
};

// Where paths meet, each with the same number of values. A null value is dead.
struct Label {
  struct Arrival {
    Arrival* next;
    Path path;
    std::span<Node*> values;
  };

  Arrival* first = nullptr;
  Arrival* last = nullptr;
};

// A place in memory, and how it is reached.
struct Access {
  BasicType type;
  Address address;
  uint32_t location = kAnyLocation;
  AccessMode mode = AccessMode::kPlain;
  uint8_t flags = 0;
};

inline constexpr float kRarely = 0.001F;

class PathBuilder {
 public:
  PathBuilder(Graph& graph, Constants& constants, VmQuery& vm);

  Graph& graph() const { return graph_; }
  Constants& constants() const { return constants_; }
  Facts& facts() { return facts_; }
  Block* block() const { return emit_.block(); }
  bool is_reachable() const { return block() != nowhere_; }
  float frequency() const { return frequency_; }
  void set_frequency(float frequency) { frequency_ = frequency; }

  Node* int_constant(int32_t value) const { return graph_.int_constant(value); }
  Node* zero(Type type) const { return graph_.constant(type, 0); }
  Test is_null(Node* object) const { return {Condition::kEqual, object, graph_.null_constant()}; }
  Test is_zero(Node* value) const { return {Condition::kEqual, value, zero(value->type)}; }

  // Operations without effects.
  Node* compute(Node operation, std::initializer_list<Node*> inputs);
  Node* unary(Opcode opcode, Type type, Node* input) { return compute({.opcode = opcode, .type = type}, {input}); }
  Node* binary(Opcode opcode, Node* left, Node* right);
  Node* convert(Type type, Node* input) { return input->type == type ? input : unary(Opcode::kConvert, type, input); }
  // As a store and a load of `type` would leave it.
  Node* narrow(BasicType type, Node* value);
  Node* test(Test test);
  Node* select(Test test, Node* if_true, Node* if_false);
  Node* thread() { return compute({.opcode = Opcode::kThread, .type = Type::kLong}, {}); }
  Node* class_of(Node* object);
  Node* array_length(Node* array);
  Node* mirror_of(Node* klass);
  Node* class_of_mirror(Node* mirror);
  // A member of a Class or the like that never changes.
  Node* load_metadata(BasicType type, Node* record, size_t offset);

  Node* load(const Access& access);
  // Whether `value` has just been made. One that was there before may have another type on other paths.
  bool is_new(const Node* value) const { return !block()->nodes.empty() && block()->nodes.back() == value; }
  void store(Access access, Node* value);
  Node* atomic(Opcode opcode, const Access& access, std::initializer_list<Node*> operands);
  // Notes that `access` would load `value`, without storing it.
  void assume_loaded(const Access& access, Node* value);
  // Any other operation that does not end a block.
  Node* add(Opcode opcode, Type type, std::span<Node* const> inputs, FrameState* state = nullptr);
  Node* add(Opcode opcode, Type type, std::initializer_list<Node*> inputs = {}, FrameState* state = nullptr) {
    return add(opcode, type, std::span(inputs.begin(), inputs.size()), state);
  }
  Node* call_leaf(Type result, const void* function, std::span<Node* const> arguments, uint8_t flags = 0,
                  uint32_t location = kAnyLocation);

  std::optional<bool> decide(Test test);
  // Deoptimises unless `test` holds.
  void guard(Test test, FrameState* state, Trap reason);
  // Goes on where `test` holds, and returns the other path.
  Path branch(Test test, float probability = 0.5F);
  // Each of these ends the path. switch_on() returns one for each successor.
  std::span<Path> switch_on(Node* key, std::span<const float> shares, std::span<const SwitchCase> cases);
  void deoptimize(FrameState* state, Trap reason);
  void end(Opcode terminator, std::initializer_list<Node*> inputs = {});
  // Goes on after `call` has returned, and returns the path on which it has thrown.
  Path catch_exception();

  Path suspend();
  void resume(const Path& path);
  void jump(Label& label, std::span<Node* const> values);
  void jump(Label& label, std::initializer_list<Node*> values = {}) {
    jump(label, std::span(values.begin(), values.size()));
  }
  // Sends the paths on which `test` holds to `label`.
  void jump_if(Test test, Label& label, std::initializer_list<Node*> values = {}, float probability = 0.5F);
  // Goes on from all that have jumped to `label`, and returns their merged values: none if nothing has.
  std::span<Node*> bind(Label& label);
  // Goes on in a new block that later paths can jump back to. Of all facts, those of `dominator` remain.
  Block* begin_loop(Block* dominator, bool keeps_immutable_loads);
  // The header's phis are in `phis`, and take the value at the same place.
  void jump_back(Block* header, std::span<Node* const> phis, std::span<Node* const> values);

 private:
  Test simplified(Test test);
  Node access_node(Opcode opcode, Access access, std::span<Node*> inputs);
  Node* append_copy(const Node& operation);
  Path open_successor(float probability);
  Node* merge(Block* block, const Label& label, size_t index);
  void enter(Block* block);

  Graph& graph_;
  Constants& constants_;
  VmQuery& vm_;
  Facts facts_;
  Builder emit_;
  Block* nowhere_;  // In no graph; takes what is built on an unreachable path.
  KnownMemory memory_;
  float frequency_ = 1;
};

// Node::location of what the front end reads and writes. A field's is the address of its Field.
constexpr uint32_t element_location(BasicType type) {
  return static_cast<uint32_t>(type == BasicType::kBoolean ? BasicType::kByte : type);
}
inline constexpr uint32_t kMetadataLocation = 16, kThreadLocation = 17, kHeaderLocation = 18, kOffHeapLocation = 19,
                          kNoLocation = 20;

}  // namespace weft::jit
