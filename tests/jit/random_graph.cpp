#include "tests/jit/random_graph.h"

#include <cmath>
#include <random>
#include <utility>

#include "jit/backend.h"
#include "jit/ir/builder.h"
#include "jit/ir/control_flow.h"

namespace weft::jit {
namespace {

// First the blocks and edges; then each block is filled from the values that its dominator leaves.
class GraphGenerator {
 public:
  GraphGenerator(Graph& graph, uint32_t seed, const RandomWorld& world)
      : graph_(graph), world_(world), build_(graph, graph.entry()), random_(seed), call_odds_(3 + below(60)) {}

  void generate() {
    make_control_flow();
    analyze_control_flow(graph_);
    std::vector<std::vector<Node*>> pools(graph_.blocks.size());
    for (Block* block : graph_.blocks) {
      pool_ = block->dominator ? pools[block->dominator->index] : std::vector<Node*>();
      fill(block);
      pools[block->index] = pool_;
    }
    for (Block* block : graph_.blocks) {
      for (Block* predecessor : block->predecessors) {
        pool_ = pools[predecessor->index];
        size_t twin = block->predecessor_index(predecessor);
        for (Node* phi : block->phis)
          graph_.append_input(phi, twin < phi->inputs.size() ? phi->input(twin) : pick(phi->type));
      }
    }
  }

 private:
  uint32_t below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }
  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  Type integer_type() { return one_of({Type::kInt, Type::kLong}); }
  Type numeric_type() { return one_of({Type::kInt, Type::kLong, Type::kFloat, Type::kDouble}); }
  Type any_type() { return below(5) == 0 ? Type::kRef : numeric_type(); }

  Node* constant(Type type) {
    if (type == Type::kRef)
      return below(4) == 0 ? graph_.null_constant() : graph_.object_constant(below(kRandomObjects));
    return graph_.constant(type, interesting_value(type, random_()));
  }

  Node* pick(Type type) {
    if (below(8) == 0) return constant(type);
    size_t window = below(2) == 0 ? std::min<size_t>(pool_.size(), 6) : pool_.size();
    for (int attempt = 0; attempt < 20; ++attempt) {
      if (Node* value = pool_[pool_.size() - 1 - below(window)]; value->type == type) return value;
    }
    return constant(type);
  }

  void make_control_flow() {
    size_t count = 1 + below(24);
    while (graph_.blocks.size() < count) graph_.new_block()->is_cold = below(12) == 0;
    for (size_t i = 0; i < count; ++i) {
      Block* block = graph_.blocks[i];
      auto ahead = [&] { return graph_.blocks[i + 1 + below(std::min<size_t>(count - i - 1, 4))]; };
      Opcode opcode = one_of({Opcode::kJump, Opcode::kBranch, Opcode::kBranch, Opcode::kBranch, Opcode::kBranch,
                              Opcode::kSwitch, Opcode::kCatch});
      if (i + 1 == count) opcode = Opcode::kReturn;
      build_.set_block(block);
      Node* terminator = build_.add(opcode, Type::kVoid);
      if (opcode == Opcode::kReturn) return;
      if (opcode == Opcode::kBranch && i > 0 && below(2) == 0) {
        terminator->value = 1;
        Graph::add_edge(block, graph_.blocks[1 + below(i)]);
      } else if (opcode != Opcode::kJump) {
        for (uint32_t edges = opcode == Opcode::kSwitch ? 1 + below(4) : 1; edges > 0; --edges)
          Graph::add_edge(block, ahead());
      }
      Graph::add_edge(block, graph_.blocks[i + 1]);
      if (opcode == Opcode::kCatch) graph_.split_edge(block, 1)->terminator()->value = 1;
    }
  }

  void fill(Block* block) {
    Node* terminator = block->terminator();
    bool is_special = std::exchange(terminator->value, 0);
    block->nodes.clear();
    build_.set_block(block);
    if (is_special && terminator->is(Opcode::kJump)) pool_.push_back(build_.add(Opcode::kTakeException, Type::kRef));
    if (block == graph_.entry()) {
      uint32_t slot = 0;
      for (Type type : kRandomParameters) {
        pool_.push_back(build_.parameter(type, slot));
        slot += type == Type::kLong || type == Type::kDouble ? 2 : 1;
      }
    }
    if (block->predecessors.size() > 1) {
      for (uint32_t i = below(below(4) == 0 ? 40 : 6); i > 0; --i) pool_.push_back(graph_.new_phi(block, any_type()));
    }
    for (uint32_t i = below(below(4) == 0 ? 60 : 10); i > 0; --i) {
      Node* node = below(call_odds_) == 0 ? add_call() : below(6) == 0 ? add_access() : add_operation();
      if (node->type != Type::kVoid) pool_.push_back(node);
    }
    finish(terminator, is_special);
  }

  void finish(Node* terminator, bool goes_back) {
    if (terminator->is(Opcode::kReturn)) {
      add_observation(world_.observe);
      graph_.append_input(terminator, pick(Type::kLong));
    } else if (terminator->is(Opcode::kCatch)) {
      add_observation(world_.observe_or_throw)->on_throw = OnThrow::kCatch;
    } else if (terminator->is(Opcode::kSwitch)) {
      graph_.append_input(terminator,
                          build_.binary(Opcode::kShr, pick(Type::kInt), graph_.int_constant(one_of({0, 28}))));
      Block* block = terminator->block;
      block->cases = graph_.arena().array<SwitchCase>(below(14));
      int32_t key = -9;
      for (SwitchCase& entry : block->cases) entry = {key += one_of({1, 1, 1, 2, 40}), below(block->successors.size())};
    } else if (terminator->is(Opcode::kBranch) && goes_back) {
      Address fuel = {graph_.address_constant(world_.memory), kFuelOffset};
      Node* left = build_.binary(Opcode::kSub, build_.load(BasicType::kInt, fuel), graph_.int_constant(1));
      build_.store(BasicType::kInt, fuel, left);
      terminator->condition = Condition::kGreater;
      graph_.append_input(terminator, left);
      graph_.append_input(terminator, graph_.int_constant(0));
    } else if (terminator->is(Opcode::kBranch)) {
      add_condition(terminator);
    }
    build_.append(terminator);
  }

  void add_condition(Node* node) {
    Type type = any_type();
    node->condition = static_cast<Condition>(below(type == Type::kRef ? 2 : is_floating(type) ? 10 : 12));
    Node *left = pick(type), *right = pick(type);
    if (type == Type::kInt && below(2) == 0) {
      left = below(2) == 0 ? add_compare() : add_operation(Type::kInt);
      right = graph_.int_constant(0);
    }
    graph_.append_input(node, left);
    graph_.append_input(node, right);
  }

  Node* add_compare() {
    Type type = numeric_type();
    Node* node = build_.add(Opcode::kCompare, Type::kInt, {pick(type), pick(type)});
    node->value = one_of({-1, 1});
    return node;
  }

  Node* add_operation() { return add_operation(any_type()); }
  Node* add_operation(Type type) {
    using enum Opcode;
    Opcode opcode = kSelect;
    if (is_floating(type))
      opcode = one_of({kAdd, kSub, kMul, kDiv, kNeg, kAbs, kMin, kMax, kSqrt, kFloor, kCeil, kRint, kFma, kConvert,
                       kConvert, kBitcast, kSelect});
    else if (type != Type::kRef && below(4) != 0)
      opcode = one_of({kAdd, kAdd, kSub, kMul, kDiv, kRem,  kNeg,        kAbs,          kMin,     kMax,
                       kAnd, kOr,  kXor, kShl, kShr, kUshr, kRotateLeft, kReverseBytes, kConvert, kSelect});
    else if (type != Type::kRef)
      opcode = type == Type::kLong
                   ? one_of({kMulHigh, kUnsignedMulHigh, kXor})
                   : one_of({kBitCount, kLeadingZeros, kTrailingZeros, kNarrow, kCompare, kTest, kTest});
    if (!is_supported(opcode)) opcode = kAdd;

    Node* node = graph_.new_node(opcode, type);
    auto add_inputs = [&](std::initializer_list<Type> types) {
      for (Type input : types) graph_.append_input(node, pick(input));
    };
    if (has_condition(opcode)) add_condition(node);
    if (opcode == kCompare) return add_compare();
    if (opcode == kNarrow) node->memory_type = one_of({BasicType::kByte, BasicType::kChar, BasicType::kShort});
    if (opcode == kConvert) {
      Type from = numeric_type();
      while (from == type) from = numeric_type();
      add_inputs({from});
    } else if (opcode == kBitcast) {
      add_inputs({type == Type::kFloat ? Type::kInt : Type::kLong});
    } else if (opcode >= kBitCount && opcode <= kTrailingZeros) {
      add_inputs({integer_type()});
    } else if (opcode >= kShl && opcode <= kRotateLeft) {
      add_inputs({type, Type::kInt});
    } else if (opcode == kFma) {
      add_inputs({type, type, type});
    } else if (opcode == kNeg || opcode == kAbs || opcode == kNarrow || (opcode >= kReverseBytes && opcode <= kRint)) {
      add_inputs({type});
    } else if (opcode != kTest) {
      add_inputs({type, type});
    }
    if ((opcode == kDiv || opcode == kRem) && is_integral(type) &&
        !(node->input(1)->is_constant() && node->input(1)->value != 0))
      node->inputs[1] = build_.binary(kOr, node->input(1), graph_.constant(type, 1));
    return build_.append(node);
  }

  // Only integers are written, as the payload of a NaN is not specified.
  Node* add_access() {
    using enum BasicType;
    BasicType type = one_of({kByte, kChar, kShort, kInt, kLong});
    Type index_type = integer_type();
    Node* index = build_.binary(Opcode::kAnd, pick(index_type), graph_.constant(index_type, 3));
    if (below(2) == 0) index = build_.binary(Opcode::kAdd, index, graph_.constant(index_type, 2));
    if (below(2) == 0) index = build_.binary(Opcode::kShl, index, graph_.int_constant(1));
    Node* base = graph_.address_constant(world_.memory);
    if (below(2) == 0)
      base = build_.binary(Opcode::kAdd, build_.binary(Opcode::kAnd, pick(Type::kLong), graph_.long_constant(8)), base);
    Address address = {base, kScratchOffset, below(4) == 0 ? graph_.constant(index_type, below(4)) : index,
                       static_cast<uint8_t>(std::countr_zero(size_of(type)))};
    Opcode opcode =
        one_of({Opcode::kLoad, Opcode::kLoad, Opcode::kStore, Opcode::kStore, Opcode::kStore, Opcode::kGetAndAdd,
                Opcode::kGetAndSet, Opcode::kCompareAndSet, Opcode::kCompareAndExchange});
    if (opcode == Opcode::kLoad) return build_.load(one_of({type, type, kBoolean, kFloat, kDouble}), address);
    Node* value = pick(type_of(type));
    if (opcode != Opcode::kCompareAndSet && opcode != Opcode::kCompareAndExchange)
      return build_.access(opcode, type, address, {value}, one_of({AccessMode::kPlain, AccessMode::kVolatile}));
    return build_.access(opcode, type, address,
                         {below(2) == 0 ? build_.load(type, address) : pick(value->type), value});
  }

  // The bci spells out the types of the values, in octal.
  FrameState* random_state() {
    FrameState* state = nullptr;
    for (uint32_t scopes = 1 + below(3); scopes > 0; --scopes) {
      state = graph_.new_state(state, nullptr, 0, below(7), below(4));
      for (size_t i = 0; i < state->values.size(); ++i) {
        if (below(6) == 0) continue;
        state->values[i] = pick(any_type());
        state->bci |= static_cast<uint32_t>(state->values[i]->type) << 3 * i;
      }
      if (below(4) == 0) state->locked = pick(Type::kRef);
    }
    return state;
  }

  Node* add_observation(const void* function) {
    return build_.call_runtime(
        Type::kLong, function,
        {pick(Type::kLong), pick(Type::kDouble), pick(Type::kRef), pick(Type::kFloat), pick(Type::kInt)},
        random_state());
  }

  Node* add_call() {
    switch (below(6)) {
      case 0: return add_observation(world_.observe);
      case 1:
        return build_.call_leaf(Type::kDouble, world_.leaf,
                                {pick(Type::kLong), pick(Type::kFloat), pick(Type::kInt), pick(Type::kDouble)});
      case 2: {
        std::vector<Node*> arguments;
        for (Type type : kRandomParameters) arguments.push_back(pick(type));
        return build_.call(Type::kLong, graph_.address_constant(world_.method), arguments, random_state());
      }
      case 3: {
        Node* rarely_zero = build_.binary(Opcode::kAnd, pick(Type::kInt), graph_.int_constant(63));
        return build_.guard(Condition::kNotEqual, rarely_zero, graph_.int_constant(37), random_state(), 0);
      }
      default: return build_.add(Opcode::kNew, Type::kRef, {graph_.address_constant(world_.klass)}, random_state());
    }
  }

  Graph& graph_;
  const RandomWorld& world_;
  Builder build_;
  std::mt19937_64 random_;
  uint32_t call_odds_;
  std::vector<Node*> pool_;
};

}  // namespace

void generate_random_graph(Graph& graph, uint32_t seed, const RandomWorld& world) {
  GraphGenerator(graph, seed, world).generate();
}

int64_t interesting_value(Type type, uint64_t random) {
  constexpr int64_t kIntegers[] = {0,  1,  -1,  2,    3,         5,         7,          8,         -8,       10,
                                   31, 63, 255, 1000, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN};
  constexpr double kReals[] = {0.0,    -0.0,    1.0,    -1.5, 2.5,      0.25,      8.0,
                               0x1p31, -0x1p31, 0x1p63, 1e30, INFINITY, -INFINITY, NAN};
  uint64_t choice = random >> 8;
  bool is_corner = random % 3 != 0;
  if (is_integral(type)) {
    int64_t value = is_corner ? kIntegers[choice % std::size(kIntegers)] : static_cast<int64_t>(random);
    return type == Type::kInt ? static_cast<int32_t>(value) : value;
  }
  double value = is_corner ? kReals[choice % std::size(kReals)] : static_cast<int32_t>(choice) / 1000.0;
  return type == Type::kFloat ? std::bit_cast<int32_t>(static_cast<float>(value)) : std::bit_cast<int64_t>(value);
}

}  // namespace weft::jit
