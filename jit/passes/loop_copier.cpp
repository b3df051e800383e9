#include "jit/passes/loop_copier.h"

#include <algorithm>

#include "jit/ir/builder.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/editing.h"
#include "jit/passes/passes.h"

namespace weft::jit {

LoopCopier::LoopCopier(Graph& graph, const Loop& loop)
    : graph_(graph), loop_(loop), first_new_block_(graph.block_id_limit()), numbers_(graph.node_id_limit(), kOutside) {
  for (const Block* block : graph.blocks_of(loop)) {
    for (const Node* phi : block->phis) numbers_[phi->id] = value_count_++;
    for (const Node* node : block->nodes) numbers_[node->id] = value_count_++;
  }
  while (loop.contains(loop.header->predecessors[entry_edge_])) ++entry_edge_;
  entry_.block = loop.header->predecessors[entry_edge_];
  entry_.block->nodes.pop_back();
  entry_.block->successors.clear();
  for (const Node* phi : loop.header->phis) entry_.values.push_back(phi->input(entry_edge_));
}

Node* LoopCopier::in_iteration(size_t iteration, Node* value) const {
  uint32_t number = number_of(value);
  return number == kOutside ? value : iterations_[iteration][number];
}

LoopCopier::OpenEdge LoopCopier::copy_iteration(const OpenEdge& from, bool keeps_poll) {
  size_t iteration = iterations_.size();
  // The header's phis are numbered first.
  std::vector<Node*>& values = iterations_.emplace_back(from.values);
  values.resize(value_count_);
  blocks_.clear();
  for (uint32_t index = loop_.header->index; index < loop_.end; ++index) {
    const Block& original = *graph_.blocks[index];
    Block* copy = blocks_.emplace_back(graph_.new_block());
    copy->cases = original.cases;
    copy->shares = original.shares;
    copy->probability = original.probability;
    copy->is_cold = original.is_cold;
    auto copy_into = [&](ArenaVector<Node*>& nodes, const Node* node) {
      nodes.emplace_back(values[number_of(node)] = copy_node(graph_, *node))->block = copy;
    };
    bool is_header = &original == loop_.header;
    for (const Node* phi : std::span(original.phis).first(is_header ? 0 : original.phis.size()))
      copy_into(copy->phis, phi);
    bool drops_poll = is_header && !keeps_poll && original.nodes[0]->is(Opcode::kPoll);
    for (const Node* node : std::span(original.nodes).subspan(drops_poll ? 1 : 0)) copy_into(copy->nodes, node);
  }
  iteration_of_block_.resize(graph_.block_id_limit());

  auto substitute = [&](Node* value) { return in_iteration(iteration, value); };
  StateRewriter states(graph_, substitute);
  OpenEdge next = {graph_.new_block(), {}};
  blocks_.push_back(next.block);
  for (const Block* original : graph_.blocks_of(loop_)) {
    Block* copy = copy_of(original);
    iteration_of_block_[copy->id] = static_cast<uint32_t>(iteration);
    for (const ArenaVector<Node*>* nodes : {&copy->phis, &copy->nodes}) {
      for (Node* node : *nodes) {
        for (Node*& input : node->inputs) input = substitute(input);
        node->state = states.rewrite(node->state);
      }
    }
    copy_edges(*original, copy);
  }
  join_back_edges(next);
  Builder(graph_, from.block).jump(blocks_.front());
  return next;
}

void LoopCopier::copy_edges(const Block& original, Block* copy) {
  if (&original != loop_.header) {
    for (const Block* predecessor : original.predecessors) copy->predecessors.push_back(copy_of(predecessor));
  }
  for (Block* successor : original.successors) {
    if (loop_.contains(successor)) {
      copy->successors.push_back(successor == loop_.header ? blocks_.back() : copy_of(successor));
      continue;
    }
    size_t edge = successor->predecessor_index(&original);
    for (Node* phi : successor->phis) graph_.append_input(phi, in_iteration(iterations_.size() - 1, phi->input(edge)));
    Graph::add_edge(copy, successor);
  }
}

void LoopCopier::join_back_edges(OpenEdge& next) {
  const Block& header = *loop_.header;
  for (size_t edge = 0; edge < header.predecessors.size(); ++edge) {
    if (edge != entry_edge_) next.block->predecessors.push_back(copy_of(header.predecessors[edge]));
  }
  for (const Node* phi : header.phis) {
    auto value_on = [&](size_t edge) { return in_iteration(iterations_.size() - 1, phi->input(edge)); };
    if (header.predecessors.size() == 2) {
      next.values.push_back(value_on(1 - entry_edge_));
      continue;
    }
    Node* joined = next.values.emplace_back(graph_.new_phi(next.block, phi->type));
    for (size_t edge = 0; edge < header.predecessors.size(); ++edge) {
      if (edge != entry_edge_) graph_.append_input(joined, value_on(edge));
    }
  }
}

LoopCopier::OpenEdge LoopCopier::begin_loop(const OpenEdge& from) {
  OpenEdge header = {graph_.new_block(), {}};
  Builder(graph_, from.block).jump(header.block);
  for (size_t i = 0; i < from.values.size(); ++i) {
    Node* phi = header.values.emplace_back(graph_.new_phi(header.block, from.values[i]->type));
    phi->flags = loop_.header->phis[i]->flags;
    graph_.append_input(phi, from.values[i]);
  }
  return header;
}

void LoopCopier::close_loop(const OpenEdge& header, const OpenEdge& last) {
  Builder(graph_, last.block).jump(header.block);
  for (size_t i = 0; i < last.values.size(); ++i) graph_.append_input(header.values[i], last.values[i]);
}

void LoopCopier::enter_loop(const OpenEdge& from) {
  Block* header = loop_.header;
  Builder(graph_, from.block).add(Opcode::kJump, Type::kVoid);
  from.block->successors.push_back(header);
  header->predecessors[entry_edge_] = from.block;
  for (size_t i = 0; i < from.values.size(); ++i) {
    header->phis[i]->inputs[entry_edge_] = from.values[i];
    header->phis[i]->location = kAnyLocation;
  }
}

// `block` is in the loop, in a copy, or behind them.
Node* LoopCopier::at_end_of(const Block* block, Node* value) {
  uint32_t number = number_of(value);
  if (number == kOutside || is_original(block)) return value;
  if (block->id >= first_new_block_) return in_iteration(iteration_of_block_[block->id], value);
  Block* place = meeting_places_[block->id];
  std::vector<Node*>& merged = merged_[place->id];
  merged.resize(value_count_);
  if (merged[number]) return merged[number];
  Node* phi = merged[number] = graph_.new_phi(place, value->type);
  for (const Block* predecessor : place->predecessors) graph_.append_input(phi, at_end_of(predecessor, value));
  return phi;
}

// Only blocks that the header dominates can use the loop's values. One whose dominator is behind the loop as well sees
// what that sees.
void LoopCopier::finish() {
  meeting_places_.resize(first_new_block_);
  merged_.resize(first_new_block_);
  std::vector<Block*> behind;
  for (uint32_t index = loop_.end; index < graph_.blocks.size(); ++index) {
    Block* block = graph_.blocks[index];
    if (block->id >= first_new_block_ || !loop_.header->dominates(block)) continue;
    meeting_places_[block->id] = loop_.contains(block->dominator) ? block : meeting_places_[block->dominator->id];
    behind.push_back(block);
  }
  const Block* place = nullptr;
  auto substitute = [&](Node* value) { return at_end_of(place, value); };
  StateRewriter states(graph_, substitute);
  for (Block* block : behind) {
    if (std::exchange(place, meeting_places_[block->id]) != meeting_places_[block->id]) states.forget_copies();
    for (Node* node : block->nodes) node->state = states.rewrite(node->state);
    repair_uses_in(block);
  }
}

// The new phis are right from the start, and repairing an input twice does no harm.
void LoopCopier::repair_uses_in(Block* block) {
  for (Node* node : block->nodes) {
    for (Node*& input : node->inputs) input = at_end_of(block, input);
  }
  for (Block* successor : block->successors) {
    for (size_t edge = 0; edge < successor->predecessors.size(); ++edge) {
      if (successor->predecessors[edge] != block) continue;
      // NOLINTNEXTLINE(modernize-loop-convert): the list may grow.
      for (size_t i = 0; i < successor->phis.size(); ++i) {
        Node* phi = successor->phis[i];
        phi->inputs[edge] = at_end_of(block, phi->input(edge));
      }
    }
  }
}

size_t size_of_loop(const Graph& graph, const Loop& loop) {
  size_t size = 0;
  for (const Block* block : graph.blocks_of(loop)) {
    for (const Node* node : block->nodes) {
      constexpr size_t kOfACall = 8;
      bool is_free = node->is(Opcode::kJump) || node->is(Opcode::kCheckpoint) || node->is(Opcode::kPoll) ||
                     node->is(Opcode::kKeepAlive);
      size += is_free ? 0 : node->effects() & kSafepoint ? kOfACall : 1;
    }
  }
  return size;
}

bool repays_unrolling(const Graph& graph, const Loop& loop) {
  // Below this, the remainder and the second loop cost what the main loop saves.
  constexpr float kFewestIterations = 14;
  // Beside a call a test costs nothing, and copies of branches would only be harder to predict.
  auto usually_calls = [&](const Block* block) {
    constexpr float kRarely = 0.02F;
    return block->frequency > kRarely * loop.header->frequency &&
           std::ranges::any_of(block->nodes, [](const Node* node) { return is_call(node->opcode); });
  };
  return loop.is_innermost && loop.iterations >= kFewestIterations &&
         std::ranges::none_of(graph.blocks_of(loop), usually_calls);
}

bool transform_loops(Graph& graph, bool (*transform)(Graph&, const Loop&)) {
  constexpr uint32_t kMostNewNodes = 4000;
  uint32_t limit = graph.node_id_limit() + kMostNewNodes;
  std::vector<Block*> headers;
  for (size_t i = graph.loops.size(); i-- > 0;) headers.push_back(graph.loops[i]->header);
  bool changed = false;
  for (const Block* header : headers) {
    if (graph.node_id_limit() > limit || header->is_cold || !header->is_loop_header()) continue;
    if (!transform(graph, *header->loop)) continue;
    analyze_control_flow(graph);
    simplify_phis(graph);
    changed = true;
  }
  if (changed) merge_blocks(graph);
  return changed;
}

}  // namespace weft::jit
