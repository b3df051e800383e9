// Until its next release, a thread's second access to a variable races with nothing that the first did not.
#include <algorithm>
#include <vector>

#include "base/flags.h"
#include "jit/observed_site.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

constexpr size_t kMostChecksRemembered = 32;

const ObservedSite& site_of_check(const Node& node) { return *reinterpret_cast<const ObservedSite*>(node.value); }

bool covers_check(const Node& earlier, const Node& later) {
  const ObservedSite &first = site_of_check(earlier), &second = site_of_check(later);
  return std::ranges::equal(earlier.inputs, later.inputs) && first.place == second.place &&
         first.field == second.field && (first.action == Observed::kWrite || second.action == Observed::kRead);
}

}  // namespace

bool remove_repeated_checks(Graph& graph) {
  if (!flags.DetectRaces) return false;
  size_t removed = 0;
  std::vector<std::vector<const Node*>> checked_at_end(graph.blocks.size());
  for (Block* block : graph.blocks) {
    // Still empty for the source of a back edge.
    std::vector<const Node*> checked;
    if (!block->predecessors.empty()) checked = checked_at_end[block->predecessors[0]->index];
    for (const Block* from : block->predecessors) {
      std::erase_if(checked,
                    [&](const Node* check) { return std::ranges::count(checked_at_end[from->index], check) == 0; });
    }
    for (Node*& node : block->nodes) {
      bool is_observed = node->is(Opcode::kObserve);
      if (is_observed ? site_of_check(*node).action > Observed::kWrite : node->effects() & kOrders) {
        checked.clear();
      } else if (is_observed) {
        if (std::ranges::any_of(checked, [&](const Node* earlier) { return covers_check(*earlier, *node); }))
          node = nullptr;
        else if (checked.size() < kMostChecksRemembered)
          checked.push_back(node);
      }
    }
    removed += std::erase(block->nodes, nullptr);
    checked_at_end[block->index] = std::move(checked);
  }
  return removed != 0;
}

}  // namespace weft::jit
