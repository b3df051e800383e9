#include <algorithm>

#include "jit/frontend/folding.h"
#include "jit/ir/builder.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/dead_code.h"
#include "jit/ir/editing.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

// The successor that the terminator takes with these inputs, if that is certain.
std::optional<size_t> decided_successor(const Block& block, const Node* left, const Node* right) {
  const Node& terminator = *block.terminator();
  if (terminator.is(Opcode::kSwitch)) {
    if (!left->is_constant()) return std::nullopt;
    auto found = std::partition_point(block.cases.begin(), block.cases.end(),
                                      [&](SwitchCase entry) { return entry.key < left->value; });
    return found != block.cases.end() && found->key == left->value ? found->successor : 0;
  }
  if (!left->is_floating_constant() || is_subtype_test(terminator.condition)) return std::nullopt;
  std::optional<bool> holds = fold_condition(terminator.condition, left, right);
  return holds ? std::optional<size_t>(*holds ? 0 : 1) : std::nullopt;
}

bool ends_in_choice(const Block& block) {
  return block.terminator()->is(Opcode::kBranch) || block.terminator()->is(Opcode::kSwitch);
}

bool fold_switch(Block* block) {
  if (!block->terminator()->is(Opcode::kSwitch)) return false;
  std::optional<size_t> successor = decided_successor(*block, block->terminator()->input(0), nullptr);
  if (successor) keep_only_successor(block, *successor);
  return successor.has_value();
}

// A join that does nothing but choose by its one phi. If the phi has no other use, paths can go round it.
bool only_chooses_by_phi(const Block& block) {
  return block.phis.size() == 1 && block.nodes.size() == 1 && !block.is_loop_header() && ends_in_choice(block) &&
         block.terminator()->input(0) == block.phis[0];
}

bool bypass_choice(Graph& graph, Block* join) {
  bool changed = false;
  for (size_t edge = join->predecessors.size(); edge-- > 0;) {
    Block* from = join->predecessors[edge];
    std::optional<size_t> successor =
        decided_successor(*join, join->phis[0]->input(edge), join->terminator()->inputs.back());
    if (!successor || !from->terminator()->is(Opcode::kJump)) continue;
    Block* to = join->successors[*successor];
    // Loop passes rely on a loop having one way in.
    if (to->is_loop_header()) continue;
    for (Node* phi : to->phis) graph.append_input(phi, phi->input(to->predecessor_index(join)));
    Graph::remove_edge(from, 0);
    Graph::add_edge(from, to);
    changed = true;
  }
  return changed;
}

// Whether it is safe, and costs about a cycle, on a path that would not have run it.
bool is_cheap_to_speculate(const Node* node) {
  switch (node->opcode) {
    case Opcode::kAdd:
    case Opcode::kSub:
    case Opcode::kNeg:
    case Opcode::kAnd:
    case Opcode::kOr:
    case Opcode::kXor:
    case Opcode::kShl:
    case Opcode::kShr:
    case Opcode::kUshr:
    case Opcode::kNarrow: return is_integral(node->type);
    default: return node->is(Opcode::kJump);
  }
}

bool is_light_arm(const Block& arm) {
  constexpr size_t kMostNodes = 3;
  return arm.predecessors.size() == 1 && arm.phis.empty() && !arm.is_cold && arm.nodes.size() <= kMostNodes &&
         std::all_of(arm.nodes.begin(), arm.nodes.end(), is_cheap_to_speculate);
}

// Min or Max, if the branch chooses between the two integers that it compares.
std::optional<Opcode> extreme_chosen_by(const Node& branch, const Node* if_true, const Node* if_false) {
  bool takes_left = if_true == branch.input(0) && if_false == branch.input(1);
  if (!takes_left && (if_true != branch.input(1) || if_false != branch.input(0))) return std::nullopt;
  if (!is_integral(if_true->type) || !is_ordering(branch.condition) || branch.condition >= Condition::kBelow)
    return std::nullopt;
  bool left_is_less = branch.condition == Condition::kLess || branch.condition == Condition::kLessEqual;
  return left_is_less == takes_left ? Opcode::kMin : Opcode::kMax;
}

Node* make_choice(Builder& build, const Node& branch, Node* if_true, Node* if_false) {
  Node *left = branch.input(0), *right = branch.input(1);
  if (std::optional<Opcode> extreme = extreme_chosen_by(branch, if_true, if_false))
    return build.binary(*extreme, left, right);
  // Choosing what to add keeps the choice out of the chain of a sum.
  if (Node* zero = is_integral(if_true->type) ? build.graph().constant(if_true->type, 0) : nullptr) {
    if (if_true->is(Opcode::kAdd) && if_true->input(0) == if_false)
      return build.binary(Opcode::kAdd, if_false, make_choice(build, branch, if_true->input(1), zero));
    if (if_false->is(Opcode::kAdd) && if_false->input(0) == if_true)
      return build.binary(Opcode::kAdd, if_true, make_choice(build, branch, zero, if_false->input(1)));
  }
  if (if_true->type == Type::kInt && if_true->is_constant(1) && if_false->is_constant(0))
    return build.test(branch.condition, left, right);
  if (if_true->type == Type::kInt && if_true->is_constant(0) && if_false->is_constant(1))
    return build.test(negate(branch.condition, left->type), left, right);
  return build.select(branch.condition, left, right, if_true, if_false);
}

bool convert_diamond(Graph& graph, Block* block) {
  // A branch that mostly goes one way is predicted, and then costs less than waiting for its operands.
  constexpr float kLeastShare = 0.04F;
  constexpr int kMostSelects = 2;
  Node* branch = block->terminator();
  if (!branch->is(Opcode::kBranch) || std::min(block->probability, 1 - block->probability) < kLeastShare) return false;
  Block *first = block->successors[0], *second = block->successors[1];
  if (!is_light_arm(*first) || !is_light_arm(*second) || first->successors[0] != second->successors[0]) return false;
  Block* join = first->successors[0];
  size_t first_edge = join->predecessor_index(first), second_edge = join->predecessor_index(second);
  auto differs = [&](const Node* phi) { return phi->input(first_edge) != phi->input(second_edge); };
  int selects = 0;
  for (const Node* phi : join->phis) {
    if (differs(phi) && (is_floating(phi->type) || ++selects > kMostSelects)) return false;
  }

  Builder build(graph, block);
  block->nodes.pop_back();
  for (Block* arm : {first, second}) {
    for (Node* node : std::span(arm->nodes).first(arm->nodes.size() - 1)) build.append(node);
    arm->nodes.erase(arm->nodes.begin(), arm->nodes.end() - 1);
  }
  for (Node* phi : join->phis) {
    if (differs(phi))
      phi->inputs[first_edge] = make_choice(build, *branch, phi->input(first_edge), phi->input(second_edge));
  }
  build.append(branch);
  keep_only_successor(block, 0);
  return true;
}

}  // namespace

bool simplify_branches(Graph& graph) {
  bool changed = false;
  std::vector<uint32_t> uses;
  for (Block* block : graph.blocks) {
    changed |= fold_switch(block);
    if (!only_chooses_by_phi(*block)) continue;
    if (uses.empty()) uses = count_uses(graph);
    if (uses[block->phis[0]->id] == 1) changed |= bypass_choice(graph, block);
  }
  for (Block* block : graph.blocks) changed |= convert_diamond(graph, block);
  if (changed) analyze_control_flow(graph);
  return changed;
}

}  // namespace weft::jit
