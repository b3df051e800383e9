// Random graphs are evaluated and then compiled, and the two runs must leave the same trace. Every safepoint records
// the frame's scopes and then moves all objects. To try other seeds: --gtest_random_seed=N --gtest_shuffle.
#include <cstring>
#include <random>
#include <utility>

#include "jit/ir/text.h"
#include "jit/ir/verifier.h"
#include "jit/passes/pipeline.h"
#include "jit/regalloc/allocation.h"
#include "jit/x86/lowering.h"
#include "jit/x86/registers.h"
#include "tests/jit/evaluator.h"
#include "tests/jit/machine.h"
#include "tests/jit/random_graph.h"

namespace weft::jit {
namespace {

using Trace = std::vector<int64_t>;

constexpr uint32_t kSeedsPerTest = 1000;
constexpr int64_t kDeoptimizedMark = -12345;

// An object is a number, and its address is that number with the count of moves so far in the high half.
constexpr int kEpochShift = 32;
Trace machine_trace;
int64_t epoch, objects_made;

Slot address_of_object(int64_t number) { return number == 0 ? 0 : to_slot(number | epoch << kEpochShift); }
int64_t machine_value(Type type, Slot bits) {
  return canonical(type, type == Type::kRef && bits != 0 ? bits ^ to_slot(epoch << kEpochShift) : bits);
}

void trace_scopes(const std::vector<Scope>& scopes) {
  for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
    for (size_t i = 0; i < scope->values.size(); ++i)
      machine_trace.push_back(machine_value(static_cast<Type>(scope->bci >> 3 * i & 7), scope->values[i]));
    machine_trace.push_back(machine_value(Type::kRef, to_slot(scope->locked)));
  }
}

void trace_and_move(Thread& self) {
  CompiledFrame frame = newest_frame(self);
  trace_scopes(frame.read_scopes());
  ++epoch;
  auto move = [](Ref* slot) {
    if (*slot) *slot = from_slot<Ref>(to_slot(*slot) + (Slot{1} << kEpochShift));
  };
  frame.visit_references(move);
  frame.visit_constants(move);
}

int64_t mix(std::span<const int64_t> values) {
  uint64_t hash = 1;
  for (int64_t value : values) hash = (hash ^ static_cast<uint64_t>(value)) * 0x9e37'79b9'7f4a'7c15 + (hash >> 29);
  return static_cast<int64_t>(hash);
}

int64_t observe_arguments(Thread& self, Slot a, Slot b, Slot c, Slot d, Slot e) {
  const int64_t arguments[] = {machine_value(Type::kLong, a), machine_value(Type::kDouble, b),
                               machine_value(Type::kRef, c), machine_value(Type::kFloat, d),
                               machine_value(Type::kInt, e)};
  machine_trace.push_back(mix(arguments));
  trace_and_move(self);
  return mix(arguments);
}

bool should_throw(int64_t hash) { return hash < 0; }

int64_t observe_or_throw(Thread& self, Slot a, Slot b, Slot c, Slot d, Slot e) {
  int64_t hash = observe_arguments(self, a, b, c, d, e);
  if (should_throw(hash)) self.pending_exception = from_slot<Ref>(address_of_object(++objects_made));
  return hash;
}

double weigh(int64_t a, float b, int32_t c, double d) { return static_cast<double>(a) - b + 3.0 * c + d / 7; }

// The references stay out of the result, as their addresses change.
constexpr std::string_view kCalleeText = R"(
b0:
  v0 = Parameter.int value=0
  v1 = Parameter.double value=1
  v3 = Parameter.long value=4
  v4 = Parameter.float value=6
  v5 = Parameter.int value=7
  v6 = Parameter.long value=8
  v7 = Parameter.ref value=10
  v8 = Parameter.double value=11
  v9 = Sub.int v0 v5
  v10 = Sub.long v3 v6
  v11 = Sub.double v1 v8
  v12 = CallLeaf.double v10 v4 v9 v11 value=$0
  v13 = Convert.long v12
  v14 = Select.long v7 null v10 v13 if=eq
  Return v14
)";

class GraphEvaluator {
 public:
  GraphEvaluator(const Graph& graph, const RandomWorld& world) : world_(world), values_(graph.node_id_limit()) {}

  Trace run(const Block* block, std::span<const Slot> arguments) {
    arguments_ = arguments;
    for (const Block* from = nullptr; block; from = std::exchange(block, run_block(*block))) {
      std::vector<int64_t> incoming;
      for (const Node* phi : block->phis) incoming.push_back(value_of(phi->input(block->predecessor_index(from))));
      for (size_t i = 0; i < incoming.size(); ++i) values_[block->phis[i]->id] = incoming[i];
    }
    return trace_;
  }

 private:
  int64_t value_of(const Node* node) const {
    if (!node) return 0;
    if (node->is(Opcode::kObject)) return node->value + 1;
    return node->is_constant() ? canonical(node->type, to_slot(node->value)) : values_[node->id];
  }

  void trace_state(const Node& node) {
    for (const FrameState* scope = node.state; scope; scope = scope->caller) {
      for (const Node* value : scope->values) trace_.push_back(value_of(value));
      trace_.push_back(value_of(scope->locked));
    }
  }

  const Block* run_block(const Block& block) {
    for (const Node* node : block.nodes) {
      std::vector<int64_t> in;
      for (const Node* input : node->inputs) in.push_back(value_of(input));
      auto holds = [&] { return evaluate_condition(node->condition, node->input(0)->type, in[0], in[1]); };
      switch (node->opcode) {
        case Opcode::kKeepAlive: break;
        case Opcode::kJump: return block.successors[0];
        case Opcode::kBranch: return block.successors[holds() ? 0 : 1];
        case Opcode::kCatch: return block.successors[exception_ != 0];
        case Opcode::kSwitch:
          for (SwitchCase entry : block.cases) {
            if (entry.key == in[0]) return block.successors[entry.successor];
          }
          return block.successors[0];
        case Opcode::kReturn: trace_.push_back(in[0]); return nullptr;
        case Opcode::kGuard:
          if (holds()) break;
          trace_state(*node);
          trace_.push_back(kDeoptimizedMark);
          return nullptr;
        default: values_[node->id] = canonical(node->type, to_slot(run_node(*node, in)));
      }
    }
    return nullptr;
  }

  int64_t run_node(const Node& node, std::span<const int64_t> in) {
    auto real = [&](size_t i) { return std::bit_cast<double>(in[i]); };
    auto single = [&](size_t i) { return from_slot<float>(to_slot(in[i])); };
    if (has_address(node.opcode)) return run_access(node, in);
    switch (node.opcode) {
      case Opcode::kParameter: return from_slot<int64_t>(arguments_[static_cast<size_t>(node.value)]);
      case Opcode::kTakeException: return std::exchange(exception_, 0);
      case Opcode::kNew: trace_state(node); return ++objects_made_;
      case Opcode::kCallLeaf:
        return std::bit_cast<int64_t>(weigh(in[0], single(1), static_cast<int32_t>(in[2]), real(3)));
      case Opcode::kCallRuntime:
        trace_.push_back(mix(in));
        trace_state(node);
        if (node.value == from_slot<int64_t>(to_slot(world_.observe_or_throw)) && should_throw(mix(in)))
          exception_ = ++objects_made_;
        return mix(in);
      case Opcode::kCall: {
        auto difference = static_cast<int64_t>(to_slot(in[4]) - to_slot(in[7]));
        if (in[8] == 0) return difference;
        Node real_input{.type = Type::kDouble}, *inputs[] = {&real_input};
        const int64_t weight[] = {std::bit_cast<int64_t>(
            weigh(difference, single(5), static_cast<int32_t>(in[1] - in[6]), real(2) - real(9)))};
        return evaluate_operation({.opcode = Opcode::kConvert, .type = Type::kLong, .inputs = inputs}, weight);
      }
      default: return evaluate_operation(node, in);
    }
  }

  static int64_t run_access(const Node& node, std::span<const int64_t> in) {
    auto* address = from_slot<std::byte*>(to_slot(in[0] + (in[1] << node.shift) + node.value));
    size_t size = size_of(node.memory_type);
    int64_t found = 0;
    std::memcpy(&found, address, size);
    auto write = [&](Slot value) { std::memcpy(address, &value, size); };
    if (node.is(Opcode::kStore) || node.is(Opcode::kGetAndSet)) write(to_slot(in[2]));
    if (node.is(Opcode::kGetAndAdd)) write(to_slot(in[2]) + to_slot(found));
    bool matches = in.size() == 4 && std::memcmp(address, &in[2], size) == 0;
    if (matches) write(to_slot(in[3]));
    if (node.is(Opcode::kCompareAndSet)) return matches;
    if (node.memory_type == BasicType::kByte) return static_cast<int8_t>(found);
    return node.memory_type == BasicType::kShort ? static_cast<int16_t>(found) : found;
  }

  const RandomWorld& world_;
  std::vector<int64_t> values_;
  std::span<const Slot> arguments_;
  Trace trace_;
  int64_t exception_ = 0, objects_made_ = kRandomObjects;
};

class RandomProgramTest : public MachineTest {
 protected:
  RandomProgramTest() {
    allocate_slowly = [](Thread& thread, const Class&, int32_t) {
      trace_and_move(thread);
      return from_slot<Ref>(address_of_object(++objects_made));
    };
  }

  static uint32_t first_seed() {
    return GTEST_FLAG_GET(shuffle)
               ? static_cast<uint32_t>(testing::UnitTest::GetInstance()->random_seed()) * kSeedsPerTest
               : 0;
  }

  void compare_runs(bool runs_passes = false) {
    for (uint32_t seed = first_seed(); seed < first_seed() + kSeedsPerTest; ++seed) {
      Arena arena;
      Graph graph(arena);
      generate_random_graph(graph, seed, world_);
      ASSERT_EQ(verify(graph), "") << "seed " << seed;
      keep_allocations(graph);
      std::vector<Slot> arguments = random_arguments(seed);
      Trace expected = with_memory([&] { return GraphEvaluator(graph, world_).run(graph.entry(), arguments); });
      if (runs_passes) run_passes(graph, seed % 2 ? Pipeline::kQuick : Pipeline::kFull, [](std::string_view) {});
      Method& method = compile(graph);
      ASSERT_EQ(with_memory([&] { return run_machine(method, arguments); }), expected) << "seed " << seed << "\n"
                                                                                       << to_text(graph);
    }
  }

  // An unused allocation would be removed, and its safepoint be missing from the trace.
  static void keep_allocations(Graph& graph) {
    for (Block* block : graph.blocks) {
      for (size_t i = 0; i < block->nodes.size(); ++i) {
        if (!block->nodes[i]->is(Opcode::kNew)) continue;
        Node* keeper = graph.new_node(Opcode::kKeepAlive, Type::kVoid, {block->nodes[i]});
        keeper->block = block;
        block->nodes.insert(block->nodes.begin() + static_cast<ptrdiff_t>(i + 1), keeper);
      }
    }
  }

  static std::vector<Slot> random_arguments(uint32_t seed) {
    std::mt19937_64 random(seed);
    std::vector<Slot> slots;
    for (Type type : kRandomParameters) {
      Slot bits = type == Type::kRef ? random() % (kRandomObjects + 1) : to_slot(interesting_value(type, random()));
      if (type == Type::kInt || type == Type::kFloat) bits ^= random() << 32;
      slots.insert(slots.end(), type == Type::kLong || type == Type::kDouble ? 2 : 1, bits);
    }
    return slots;
  }

  template <typename Run>
  Trace with_memory(Run run) {
    std::fill(memory_.begin(), memory_.end(), 0x0123'4567'89ab'cdef);
    memory_[kFuelOffset] = 12;
    Trace trace = run();
    trace.insert(trace.end(), memory_.begin(), memory_.end());
    return trace;
  }

  Trace run_machine(Method& method, std::span<const Slot> arguments) {
    machine_trace.clear();
    epoch = 0;
    objects_made = kRandomObjects;
    int64_t number = 0;
    for (Ref& constant : method.compiled.load_relaxed()->constants)
      constant = from_slot<Ref>(address_of_object(++number));
    Outcome outcome = run(method, arguments);
    trace_scopes(outcome.scopes);
    machine_trace.push_back(outcome.kind == Outcome::kDeoptimized ? kDeoptimizedMark
                                                                  : from_slot<int64_t>(outcome.result));
    return machine_trace;
  }

  std::span<int64_t> memory_{allocate_low<int64_t>(kRandomMemorySize), kRandomMemorySize / sizeof(int64_t)};
  RandomWorld world_{memory_.data(),
                     &new_class(),
                     address_of(observe_arguments),
                     address_of(observe_or_throw),
                     address_of(weigh),
                     &compile(kCalleeText, {address_of(weigh)})};
};

TEST_F(RandomProgramTest, MachineCodeAgreesWithTheEvaluator) { compare_runs(); }

TEST_F(RandomProgramTest, MachineCodeAgreesAfterThePasses) { compare_runs(true); }

TEST_F(RandomProgramTest, MachineCodeAgreesWithoutCpuExtensions) {
  flags.UseCpuExtensions = false;
  compare_runs();
}

TEST_F(RandomProgramTest, AllocationsPassTheCheckerWithFewRegisters) {
  Target cramped = kX86Target;
  cramped.allocatable &= 0x000f'0fcf;
  for (uint32_t seed = first_seed(); seed < first_seed() + kSeedsPerTest; ++seed) {
    Arena arena;
    Graph graph(arena);
    generate_random_graph(graph, seed, world_);
    lower_for_x86(graph);
    ASSERT_EQ(check_allocation(graph, cramped, allocate_registers(graph, cramped)), "") << "seed " << seed;
  }
}

TEST_F(RandomProgramTest, TextSurvivesParsingAndPrinting) {
  for (uint32_t seed = first_seed(); seed < first_seed() + 100; ++seed) {
    Arena arena;
    Graph graph(arena), parsed(arena);
    generate_random_graph(graph, seed, world_);
    ASSERT_EQ(parse_graph(to_text(graph), parsed), "") << "seed " << seed;
    ASSERT_EQ(verify(parsed), "") << "seed " << seed;
    std::vector<Slot> arguments = random_arguments(seed);
    auto trace_of = [&](const Graph& evaluated) {
      return with_memory([&] { return GraphEvaluator(evaluated, world_).run(evaluated.entry(), arguments); });
    };
    ASSERT_EQ(trace_of(parsed), trace_of(graph)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace weft::jit
