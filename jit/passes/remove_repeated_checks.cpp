// Until its next release, a thread's second access to a variable races with nothing that the first did not.
#include <algorithm>
#include <functional>
#include <ranges>
#include <vector>

#include "base/flags.h"
#include "jit/observed_site.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

constexpr size_t kMostChecksRemembered = 32;

const ObservedSite& site_of_check(const Node& node) { return *reinterpret_cast<const ObservedSite*>(node.value); }

// An acquire never wears off.
bool is_class_use(const Node* node) { return site_of_check(*node).action == Observed::kClassUse; }

// Acquires begin no epoch.
bool may_release(const Node& node) {
  using enum Observed;
  if (!node.is(Opcode::kObserve)) return node.effects() & kOrders;
  Observed action = site_of_check(node).action;
  return action > kAcquire && action != kClassUse && action != kNewOwner;
}

bool covers_check(const Node& earlier, const Node& later) {
  const ObservedSite &first = site_of_check(earlier), &second = site_of_check(later);
  if (first.action == Observed::kClassUse || second.action == Observed::kClassUse)
    return first.action == second.action && first.field->holder == second.field->holder;
  return std::ranges::equal(earlier.inputs, later.inputs) && first.place == second.place &&
         first.field == second.field && (first.action == Observed::kWrite || second.action == Observed::kRead);
}

// As in `count++`: what races with the read also races with the write. A reference that is read by a race has more to
// it.
size_t remove_reads_before_writes(Block& block) {
  std::vector<const Node*> writes;
  for (Node*& node : block.nodes | std::views::reverse) {
    bool is_access = node->is(Opcode::kObserve) && site_of_check(*node).action <= Observed::kWrite;
    if (!is_access) {
      // An acquire between them could order the write but not the read.
      if (node->is(Opcode::kObserve) || (node->effects() & kOrders)) writes.clear();
    } else if (const ObservedSite& site = site_of_check(*node); site.action == Observed::kWrite) {
      bool is_simple = site.place <= ObservedPlace::kElement && site.type != BasicType::kReference;
      if (is_simple && writes.size() < kMostChecksRemembered) writes.push_back(node);
    } else if (std::ranges::any_of(writes, [&](const Node* write) { return covers_check(*write, *node); })) {
      node = nullptr;
    }
  }
  return std::erase(block.nodes, nullptr);
}

}  // namespace

bool remove_repeated_checks(Graph& graph) {
  if (!flags.DetectRaces) return false;
  size_t removed = 0;
  std::vector<std::vector<const Node*>> checked_at_end(graph.blocks.size());
  for (Block* block : graph.blocks) {
    removed += remove_reads_before_writes(*block);
    // Still empty for the source of a back edge.
    std::vector<const Node*> checked;
    if (!block->predecessors.empty()) checked = checked_at_end[block->predecessors[0]->index];
    for (const Block* from : block->predecessors) {
      std::erase_if(checked, [&](const Node* check) {
        bool lasts = from->index >= block->index && is_class_use(check);
        return !lasts && std::ranges::count(checked_at_end[from->index], check) == 0;
      });
    }
    for (Node*& node : block->nodes) {
      if (may_release(*node)) {
        std::erase_if(checked, std::not_fn(is_class_use));
      } else if (node->is(Opcode::kObserve) &&
                 (site_of_check(*node).action <= Observed::kWrite || is_class_use(node))) {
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
