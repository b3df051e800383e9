#include "jit/frontend/path_builder.h"

#include <algorithm>

#include "jit/frontend/folding.h"
#include "jit/ir/editing.h"

namespace weft::jit {
namespace {

Block* common_dominator(Block* a, Block* b) {
  while (a != b) {
    if (a->dominator_depth < b->dominator_depth) std::swap(a, b);
    a = a->dominator;
  }
  return a;
}

void set_dominator(Block* block, Block* dominator) {
  block->dominator = dominator;
  block->dominator_depth = dominator->dominator_depth + 1;
}

ObjectType common_type(ObjectType a, ObjectType b) {
  if (!a.klass || !b.klass) return {};
  if (a.klass == b.klass) return {a.klass, a.is_exact && b.is_exact};
  if (a.klass->is_subtype_of(b.klass)) return {b.klass};
  Class* super = a.klass;
  while (super && !b.klass->is_subtype_of(super)) super = super->super;
  return {super};
}

// The condition on the operands of a Compare under which its result stands in `condition` to zero.
Condition condition_behind(const Node& compare, Condition condition) {
  if (!is_floating(compare.input(0)->type) || !is_ordering(condition)) return condition;
  bool wants_less = condition == Condition::kLess || condition == Condition::kLessEqual;
  bool holds_for_nan = wants_less == (compare.value < 0);
  return holds_for_nan ? static_cast<Condition>(static_cast<int>(condition) + 4) : condition;
}

}  // namespace

PathBuilder::PathBuilder(Graph& graph, Constants& constants, VmQuery& vm)
    : graph_(graph),
      constants_(constants),
      vm_(vm),
      facts_(graph, constants, vm),
      emit_(graph, graph.entry()),
      nowhere_(graph.arena().make<Block>(graph.arena(), UINT32_MAX)) {
  enter(graph.entry());
}

void PathBuilder::enter(Block* block) {
  emit_.set_block(block);
  if (block != nowhere_) facts_.enter(block);
}

Node* PathBuilder::append_copy(const Node& operation) {
  Node* node = copy_node(graph_, operation);
  memory_.update(node);
  return emit_.append(node);
}

Node* PathBuilder::compute(Node operation, std::initializer_list<Node*> inputs) {
  if (!is_reachable()) return zero(operation.type);
  Node* operands[4];
  operation.inputs = {operands, std::ranges::copy(inputs, operands).out};
  canonicalize(graph_, operation);
  if (Node* folded = fold(graph_, operation)) return folded;
  if (Node* available = facts_.find_equivalent(operation)) return available;
  Node* node = append_copy(operation);
  facts_.add_available(node);
  return node;
}

Node* PathBuilder::binary(Opcode opcode, Node* left, Node* right) {
  return compute({.opcode = opcode, .type = left->type}, {left, right});
}

Node* PathBuilder::narrow(BasicType type, Node* value) {
  if (type == BasicType::kBoolean) return binary(Opcode::kAnd, value, int_constant(1));
  if (type != BasicType::kByte && type != BasicType::kChar && type != BasicType::kShort) return value;
  return compute({.opcode = Opcode::kNarrow, .type = Type::kInt, .memory_type = type}, {value});
}

Node* PathBuilder::test(Test test) {
  test = simplified(test);
  if (std::optional<bool> outcome = decide(test)) return int_constant(*outcome);
  return compute({.opcode = Opcode::kTest, .type = Type::kInt, .condition = test.condition}, {test.left, test.right});
}

Node* PathBuilder::select(Test test, Node* if_true, Node* if_false) {
  test = simplified(test);
  if (if_true == if_false) return if_true;
  if (std::optional<bool> outcome = decide(test)) return *outcome ? if_true : if_false;
  return compute({.opcode = Opcode::kSelect, .type = if_true->type, .condition = test.condition},
                 {test.left, test.right, if_true, if_false});
}

Node* PathBuilder::class_of(Node* object) {
  if (ObjectType type = facts_.type_of(object); type.is_exact) return constants_.klass(*type.klass);
  return unary(Opcode::kClassOf, Type::kLong, object);
}

Node* PathBuilder::array_length(Node* array) {
  if (array->is(Opcode::kNewArray)) return array->input(1);
  Ref constant = constants_.value_of(array);
  if (constant && constant->klass()->is_array()) return int_constant(weft::array_length(constant));
  return unary(Opcode::kArrayLength, Type::kInt, array);
}

Node* PathBuilder::load_metadata(BasicType type, Node* record, size_t offset) {
  return load({type, {record, static_cast<int32_t>(offset)}, kMetadataLocation, AccessMode::kPlain, kImmutable});
}

Node* PathBuilder::mirror_of(Node* klass) {
  if (Class* known = constant_class(klass)) return constants_.object(known->mirror());
  Node* root = load_metadata(BasicType::kLong, klass, offsetof(Class, mirror_root));
  Node* mirror = load(
      {BasicType::kReference, {root}, kMetadataLocation, AccessMode::kPlain, kImmutable | kRawReference | kNonNull});
  if (is_reachable()) {
    facts_.mirrored_class(mirror) = klass;
    facts_.set_declared_type(mirror, *vm_.find_class(nullptr, "java/lang/Class"), "Ljava/lang/Class;");
  }
  return mirror;
}

Node* PathBuilder::class_of_mirror(Node* mirror) {
  if (Node* klass = facts_.mirrored_class(mirror)) return klass;
  Ref constant = constants_.value_of(mirror);
  if (constant && constant->klass()->shape == Shape::kMirror) return constants_.klass(*weft::class_of_mirror(constant));
  return load_metadata(BasicType::kLong, mirror, special_offsets.mirror_class);
}

// `inputs` has room for the base and the index at its start.
Node PathBuilder::access_node(Opcode opcode, Access access, std::span<Node*> inputs) {
  const Address& address = access.address;
  inputs[0] = address.base;
  inputs[1] = address.index ? address.index : int_constant(0);
  Node operation = {.opcode = opcode,
                    .type = opcode == Opcode::kStore           ? Type::kVoid
                            : opcode == Opcode::kCompareAndSet ? Type::kInt
                                                               : type_of(access.type),
                    .memory_type = access.type,
                    .mode = access.mode,
                    .shift = address.shift,
                    .flags = access.flags,
                    .location = access.location,
                    .value = address.offset,
                    .inputs = inputs};
  canonicalize(graph_, operation);
  return operation;
}

Node* PathBuilder::load(const Access& access) {
  if (!is_reachable()) return zero(type_of(access.type));
  Node* inputs[2];
  Node operation = access_node(Opcode::kLoad, access, inputs);
  Node* known = may_merge_or_remove(access.mode) ? memory_.find(operation) : nullptr;
  if (!known) return append_copy(operation);
  return known->is(Opcode::kLoad) ? known : narrow(access.type, known->input(2));
}

void PathBuilder::store(Access access, Node* value) {
  if (access.type == BasicType::kReference && value->is_constant()) access.flags |= kNoBarrier;
  Node* inputs[3] = {nullptr, nullptr, value};
  append_copy(access_node(Opcode::kStore, access, inputs));
}

Node* PathBuilder::atomic(Opcode opcode, const Access& access, std::initializer_list<Node*> operands) {
  Node* inputs[4];
  std::copy(operands.begin(), operands.end(), inputs + 2);
  return append_copy(access_node(opcode, access, std::span(inputs, 2 + operands.size())));
}

void PathBuilder::assume_loaded(const Access& access, Node* value) {
  std::span<Node*> inputs = graph_.arena().array<Node*>(3, value);
  memory_.update(graph_.arena().make<Node>(access_node(Opcode::kStore, access, inputs)));
}

Node* PathBuilder::add(Opcode opcode, Type type, std::span<Node* const> inputs, FrameState* state) {
  Node* node = graph_.new_node(opcode, type, inputs);
  node->state = state;
  memory_.update(node);
  return emit_.append(node);
}

Node* PathBuilder::call_leaf(Type result, const void* function, std::span<Node* const> arguments, uint8_t flags,
                             uint32_t location) {
  return append_copy({.opcode = Opcode::kCallLeaf,
                      .type = result,
                      .flags = flags,
                      .location = location,
                      .value = reinterpret_cast<int64_t>(function),
                      .inputs = {const_cast<Node**>(arguments.data()), arguments.size()}});
}

// Puts a constant on the right, and looks through operations that only prepare a test.
Test PathBuilder::simplified(Test test) {
  auto [condition, left, right] = test;
  if (is_subtype_test(condition)) {
    Class* wanted = constant_class(right);
    if (!wanted || !has_no_subtypes(*wanted)) return test;
    return simplified({condition == Condition::kSubtype ? Condition::kEqual : Condition::kNotEqual, left, right});
  }
  if (left->is_floating_constant() && !right->is_floating_constant())
    return simplified({commute(condition), right, left});
  bool is_equality = condition <= Condition::kNotEqual;
  if (left->type == Type::kRef && facts_.mirrored_class(left)) {
    Ref constant = constants_.value_of(right);
    if (facts_.mirrored_class(right) || (constant && constant->klass()->shape == Shape::kMirror))
      return {condition, class_of_mirror(left), class_of_mirror(right)};
  }
  if (!is_integral(left->type) || !right->is_constant(0)) return test;
  if (left->is(Opcode::kCompare) && condition < Condition::kBelow)
    return simplified({condition_behind(*left, condition), left->input(0), left->input(1)});
  if (left->is(Opcode::kTest) && is_equality) {
    Test inner = {left->condition, left->input(0), left->input(1)};
    return condition == Condition::kNotEqual ? inner : !inner;
  }
  if (left->is(Opcode::kRem) && is_equality && left->input(1)->is_constant() && left->input(1)->value > 0 &&
      std::has_single_bit(static_cast<uint64_t>(left->input(1)->value)))
    return {condition == Condition::kEqual ? Condition::kNoBits : Condition::kAnyBits, left->input(0),
            graph_.constant(left->type, left->input(1)->value - 1)};
  if (left->is(Opcode::kAnd) && is_equality && left->input(1)->is_constant())
    return {condition == Condition::kEqual ? Condition::kNoBits : Condition::kAnyBits, left->input(0), left->input(1)};
  return test;
}

std::optional<bool> PathBuilder::decide(Test test) {
  if (!is_reachable()) return true;
  test = simplified(test);
  return facts_.decide(test.condition, test.left, test.right);
}

void PathBuilder::guard(Test test, FrameState* state, Trap reason) {
  if (std::optional<bool> outcome = decide(test)) {
    if (!*outcome) deoptimize(state, reason);
    return;
  }
  test = simplified(test);
  emit_.guard(test.condition, test.left, test.right, state, static_cast<uint16_t>(reason));
  facts_.assume(test.condition, test.left, test.right);
}

Path PathBuilder::open_successor(float probability) {
  Block* successor = graph_.new_block();
  set_dominator(successor, block());
  successor->is_cold = probability <= kRarely;
  return {successor, frequency_ * probability, memory_};
}

Path PathBuilder::branch(Test test, float probability) {
  if (std::optional<bool> outcome = decide(test)) return *outcome ? Path{} : suspend();
  test = simplified(test);
  Path taken = open_successor(probability), other = open_successor(1 - probability - 1e-6F);
  block()->probability = probability;
  emit_.branch(test.condition, test.left, test.right, taken.block, other.block);
  enter(other.block);
  facts_.assume((!test).condition, test.left, test.right);
  resume(taken);
  facts_.assume(test.condition, test.left, test.right);
  return other;
}

std::span<Path> PathBuilder::switch_on(Node* key, std::span<const float> shares, std::span<const SwitchCase> cases) {
  size_t successors = shares.size();
  std::span<Path> paths = graph_.arena().array<Path>(successors);
  if (!is_reachable()) return paths;
  if (key->is_constant() || cases.empty()) {
    auto found = std::find_if(cases.begin(), cases.end(), [&](SwitchCase entry) { return entry.key == key->value; });
    paths[found == cases.end() ? 0 : found->successor] = suspend();
    return paths;
  }
  std::span<Block*> blocks = graph_.arena().array<Block*>(successors);
  for (size_t i = 0; i < successors; ++i) {
    paths[i] = open_successor(std::max(shares[i], 0.02F));
    blocks[i] = paths[i].block;
  }
  block()->shares = graph_.arena().copy(shares);
  emit_.switch_on(key, blocks, cases);
  enter(nowhere_);
  return paths;
}

void PathBuilder::deoptimize(FrameState* state, Trap reason) {
  if (is_reachable()) emit_.deoptimize(state, static_cast<uint16_t>(reason));
  enter(nowhere_);
}

void PathBuilder::end(Opcode terminator, std::initializer_list<Node*> inputs) {
  emit_.add(terminator, Type::kVoid, inputs);
  enter(nowhere_);
}

Path PathBuilder::catch_exception() {
  if (!is_reachable()) return {};
  Path returned = open_successor(1), thrown = open_successor(kRarely);
  emit_.catch_exception(returned.block, thrown.block);
  resume(returned);
  return thrown;
}

Path PathBuilder::suspend() {
  Path path = {is_reachable() ? block() : nullptr, frequency_, memory_};
  enter(nowhere_);
  return path;
}

void PathBuilder::resume(const Path& path) {
  enter(path.block ? path.block : nowhere_);
  frequency_ = path.frequency;
  memory_ = path.memory;
}

void PathBuilder::jump(Label& label, std::span<Node* const> values) {
  if (!is_reachable()) return;
  Arena& arena = graph_.arena();
  auto* arrival = arena.make<Label::Arrival>(Label::Arrival{nullptr, suspend(), arena.copy<Node*>(values)});
  (label.last ? label.last->next : label.first) = arrival;
  label.last = arrival;
}

void PathBuilder::jump_if(Test test, Label& label, std::initializer_list<Node*> values, float probability) {
  Path other = branch(test, probability);
  jump(label, values);
  resume(other);
}

std::span<Node*> PathBuilder::bind(Label& label) {
  Label arrivals = std::exchange(label, {});
  if (!arrivals.first) {
    enter(nowhere_);
    return {};
  }
  Path merged = arrivals.first->path;
  if (arrivals.first != arrivals.last) {
    Block* block = graph_.new_block();
    Block* dominator = merged.block;
    merged.frequency = 0;
    for (Label::Arrival* arrival = arrivals.first; arrival; arrival = arrival->next) {
      dominator = common_dominator(dominator, arrival->path.block);
      merged.frequency += arrival->path.frequency;
      merged.memory.intersect(arrival->path.memory);
      Builder(graph_, arrival->path.block).jump(block);
    }
    set_dominator(block, dominator);
    merged.block = block;
    for (size_t i = 0; i < arrivals.first->values.size(); ++i) arrivals.first->values[i] = merge(block, arrivals, i);
  }
  resume(merged);
  return arrivals.first->values;
}

// The result is as non-null and as narrow in type as the values are on every path, each in its own block.
Node* PathBuilder::merge(Block* block, const Label& label, size_t index) {
  Node* first = label.first->values[index];
  bool differs = false;
  for (Label::Arrival* arrival = label.first; arrival; arrival = arrival->next) {
    Node* value = arrival->values[index];
    if (!value || value->type != first->type) return nullptr;
    differs |= value != first;
  }
  if (!differs) return first;

  Node* phi = graph_.new_phi(block, first->type);
  bool is_non_null = true;
  std::optional<ObjectType> type;
  for (Label::Arrival* arrival = label.first; arrival; arrival = arrival->next) {
    Node* value = arrival->values[index];
    graph_.append_input(phi, value);
    if (phi->type != Type::kRef) continue;
    facts_.enter(arrival->path.block);
    is_non_null = is_non_null && facts_.is_non_null(value);
    if (!value->is_constant() && (!type || type->klass))
      type = type ? common_type(*type, facts_.type_of(value)) : facts_.type_of(value);
  }
  if (phi->type == Type::kRef && is_non_null) phi->flags |= kNonNull;
  if (type) facts_.set_type(phi, *type);
  if (type && type->is_exact && is_non_null) phi->location = location_of(*type->klass);
  return phi;
}

Block* PathBuilder::begin_loop(Block* dominator, bool keeps_immutable_loads) {
  Block* header = graph_.new_block();
  set_dominator(header, dominator);
  if (!keeps_immutable_loads) memory_ = {};
  memory_.keep_immutable();
  emit_.jump(header);
  enter(header);
  return header;
}

void PathBuilder::jump_back(Block* header, std::span<Node* const> phis, std::span<Node* const> values) {
  if (!is_reachable()) return;
  for (size_t i = 0; i < phis.size(); ++i) {
    if (phis[i]) graph_.append_input(phis[i], values[i]);
  }
  emit_.jump(header);
  enter(nowhere_);
}

}  // namespace weft::jit
