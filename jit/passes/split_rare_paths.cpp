// A call that runs once in a hundred iterations keeps every load in the loop. Here the paths through such calls get
// their own copy of the loop's last block, and go round a new outer loop. The inner one then writes only what it names.
#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "jit/ir/builder.h"
#include "jit/ir/editing.h"
#include "jit/passes/loop_copier.h"
#include "jit/passes/loop_entry.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

class RarePathSplitter {
 public:
  RarePathSplitter(Graph& graph, const Loop& loop) : graph_(graph), loop_(loop), header_(loop.header) {}

  bool run() {
    LoopEntry entry(graph_, loop_);
    if (!loop_.is_innermost || !entry.exists() || header_->predecessors.size() != 2) return false;
    back_edge_ = loop_.contains(header_->predecessors[0]) ? 0 : 1;
    latch_ = header_->predecessors[back_edge_];
    if (!is_worthwhile(entry)) return false;
    wrap_in_outer_loop(copy_latch_for_rare_paths());
    return true;
  }

 private:
  static bool hides_writes(const Block* block) {
    return std::ranges::any_of(block->nodes, [](const Node* node) { return node->may_write_anything(); });
  }

  bool is_rare(const Block* block) const {
    constexpr float kLargestShare = 0.02F;
    return block->frequency <= kLargestShare * header_->frequency;
  }

  bool is_worthwhile(const LoopEntry& entry) const {
    constexpr size_t kMostNodesInLatch = 16;
    constexpr float kFewestIterations = 16;
    if (latch_ == header_ || !latch_->terminator()->is(Opcode::kJump) || latch_->nodes.size() > kMostNodesInLatch ||
        !header_->nodes.front()->is(Opcode::kPoll) || loop_.iterations < kFewestIterations ||
        std::ranges::all_of(
            latch_->predecessors, [&](const Block* from) { return is_rare(from); }) ||
        std::ranges::none_of(graph_.blocks_of(loop_), hides_writes))
      return false;
    // Backwards through what will be the inner loop.
    std::vector<bool> stays(graph_.blocks.size());
    stays[latch_->index] = true;
    bool has_invariant_load = false;
    for (uint32_t index = loop_.end; index-- > header_->index;) {
      const Block* block = graph_.blocks[index];
      if (!stays[index]) continue;
      if (hides_writes(block)) return false;
      has_invariant_load |=
          entry.runs_often(block) && std::ranges::any_of(block->nodes, [&](const Node* node) {
            return node->is(Opcode::kLoad) && entry.is_invariant(node->input(0)) && entry.is_invariant(node->input(1));
          });
      if (block == header_) break;
      for (const Block* from : block->predecessors) {
        if (from->index >= index) return false;  // Irreducible.
        if (block != latch_ || !is_rare(from)) stays[from->index] = true;
      }
    }
    return has_invariant_load;
  }

  Node* in_copy(Node* value) const {
    auto found = copies_.find(value);
    return found == copies_.end() ? value : found->second;
  }

  // Without a terminator. The latch dominates nothing, so only the header's phis use its values.
  Block* copy_latch_for_rare_paths() {
    Block* copy = graph_.new_block();
    for (Node* phi : latch_->phis) copies_[phi] = graph_.new_phi(copy, phi->type);
    for (size_t edge = latch_->predecessors.size(); edge-- > 0;) {
      Block* from = latch_->predecessors[edge];
      if (!is_rare(from)) continue;
      for (Node* phi : latch_->phis) graph_.append_input(copies_[phi], phi->input(edge));
      auto successor = std::ranges::find(from->successors, latch_) - from->successors.begin();
      Graph::remove_edge(from, static_cast<size_t>(successor));
      from->successors.insert(from->successors.begin() + successor, copy);
      copy->predecessors.push_back(from);
    }
    for (const Node* node : std::span(latch_->nodes).first(latch_->nodes.size() - 1)) append_copy(copy, node);
    return copy;
  }

  void append_copy(Block* block, const Node* original) {
    auto substitute = [&](Node* value) { return in_copy(value); };
    Node* node = block->nodes.emplace_back(copy_node(graph_, *original));
    node->block = block;
    for (Node*& input : node->inputs) input = in_copy(input);
    node->state = StateRewriter(graph_, substitute).rewrite(node->state);
    copies_[original] = node;
  }

  void wrap_in_outer_loop(Block* rare_latch) {
    size_t entry_edge = 1 - back_edge_;
    Block* outer = graph_.split_edge(header_->predecessors[entry_edge], 0);
    graph_.split_edge(outer, 0);
    Builder(graph_, rare_latch).jump(outer);
    std::vector<Node*> outer_phis;
    for (Node* phi : header_->phis) {
      Node* outer_phi = outer_phis.emplace_back(graph_.new_phi(outer, phi->type));
      graph_.append_input(outer_phi, std::exchange(phi->inputs[entry_edge], outer_phi));
      graph_.append_input(outer_phi, in_copy(phi->input(back_edge_)));
      phi->location = kAnyLocation;
    }
    // The inner loop may lose its poll, so the outer one has its own.
    for (size_t i = 0; i < outer_phis.size(); ++i) copies_[header_->phis[i]] = outer_phis[i];
    append_copy(outer, header_->nodes.front());
    std::swap(outer->nodes[0], outer->nodes[1]);
  }

  Graph& graph_;
  const Loop& loop_;
  Block* header_;
  Block* latch_ = nullptr;
  size_t back_edge_ = 0;
  std::unordered_map<const Node*, Node*> copies_;
};

bool split_one_loop(Graph& graph, const Loop& loop) { return RarePathSplitter(graph, loop).run(); }

}  // namespace

bool split_rare_paths(Graph& graph) { return transform_loops(graph, split_one_loop); }

}  // namespace weft::jit
