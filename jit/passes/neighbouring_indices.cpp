// Indices that lie a constant apart, as in a[i - 1] + a[i] + a[i + 1] or in an unrolled loop.
#include <algorithm>

#include "jit/frontend/folding.h"
#include "jit/ir/builder.h"
#include "jit/passes/linear_form.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

// Bounds the cost of looking for a neighbour.
constexpr size_t kMostNeighbourhoods = 24;

// The bounds checks in a block that have the length of the first and an index near its own.
struct CheckGroup {
  Node* first;
  LinearForm form;
  int32_t lowest = 0, highest = 0;
  std::vector<Node*> others = {};
};

bool is_bounds_check(const Node& node) {
  return node.is(Opcode::kGuard) && node.condition == Condition::kBelow && node.input(0)->type == Type::kInt &&
         range_of(node.input(1)).low >= 0;
}

std::vector<CheckGroup> group_checks(const Block& block) {
  std::vector<CheckGroup> groups;
  for (Node* node : block.nodes) {
    if (!is_bounds_check(*node)) continue;
    LinearForm form(node->input(0));
    auto group = std::ranges::find_if(groups, [&](const CheckGroup& earlier) {
      return earlier.first->input(1) == node->input(1) && earlier.form.distance_to(form);
    });
    if (group == groups.end()) {
      if (groups.size() < kMostNeighbourhoods) groups.push_back({node, form});
      continue;
    }
    int32_t distance = group->form.distance_to(form).value_or(0);
    group->lowest = std::min(group->lowest, distance);
    group->highest = std::max(group->highest, distance);
    group->others.push_back(node);
  }
  return groups;
}

// The checks of the two ends take the place of the first. If one fails although the program would not have come to it,
// the first is no longer a guard in the next compilation, so this settles.
bool merge_checks_in(Graph& graph, Block* block) {
  std::vector<CheckGroup> groups = group_checks(*block);
  std::erase_if(groups, [](const CheckGroup& group) {
    // A constant index needs no lower check.
    size_t needed = group.first->input(0)->is_constant() || group.lowest == group.highest ? 1 : 2;
    return group.others.size() < needed;
  });
  if (groups.empty()) return false;
  std::vector<Node*> nodes(block->nodes.begin(), block->nodes.end());
  block->nodes.clear();
  Builder build(graph, block);
  for (Node* node : nodes) {
    auto has_it = [&](const CheckGroup& group) { return std::ranges::count(group.others, node) != 0; };
    auto group = std::ranges::find(groups, node, &CheckGroup::first);
    if (group == groups.end()) {
      if (!node->is(Opcode::kGuard) || std::ranges::none_of(groups, has_it)) build.append(node);
      continue;
    }
    Node* index = node->input(0);
    for (int32_t distance : {group->highest, group->lowest}) {
      Node* end = distance == 0 ? index : build.binary(Opcode::kAdd, index, graph.int_constant(distance));
      build.guard(Condition::kBelow, end, node->input(1), node->state, node->reason);
      if (group->lowest == group->highest || (index->is_constant() && index->value + group->lowest >= 0)) break;
    }
  }
  return true;
}

struct Anchor {
  Node* index;  // Not negative.
  LinearForm form;
};

bool move_into_offset(Node& access, Node* index, int64_t distance) {
  int64_t offset = access.value + distance * (1 << access.shift);
  if (offset != static_cast<int32_t>(offset)) return false;
  access.value = offset;
  access.inputs[1] = index;
  return true;
}

bool share_index(Node& access, std::vector<Anchor>& anchors) {
  Node* index = access.input(1);
  bool has_changed = index->is(Opcode::kAdd) && index->input(1)->is_constant() && index->input(0)->is(Opcode::kPhi) &&
                     (index->input(0)->flags & kNonNegative) &&
                     move_into_offset(access, index->input(0), index->input(1)->value);
  index = access.input(1);
  LinearForm form(index);
  for (const Anchor& anchor : anchors) {
    if (anchor.index == index) return has_changed;
    std::optional<int32_t> distance = anchor.form.distance_to(form);
    if (distance && move_into_offset(access, anchor.index, *distance)) return true;
  }
  if (anchors.size() == kMostNeighbourhoods) anchors.erase(anchors.begin());
  anchors.push_back({index, form});
  return has_changed;
}

}  // namespace

bool merge_range_checks(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks) changed |= !block->is_cold && merge_checks_in(graph, block);
  return changed;
}

bool share_indices(Graph& graph) {
  bool changed = false;
  std::vector<std::vector<Anchor>> anchors_at_end(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    std::vector<Anchor>& anchors = anchors_at_end[block->index];
    // An anchor must not cost a register all through a loop, or a spill at a call.
    if (block->loop && block->loop == block->dominator->loop) anchors = anchors_at_end[block->dominator->index];
    for (Node* node : block->nodes) {
      if (is_call(node->opcode)) anchors.clear();
      if (has_address(node->opcode) && node->input(1)->type == Type::kInt && !node->input(1)->is_constant())
        changed |= share_index(*node, anchors);
    }
  }
  return changed;
}

}  // namespace weft::jit
