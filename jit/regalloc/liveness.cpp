#include "jit/regalloc/liveness.h"

#include <algorithm>
#include <numeric>

#include "jit/regalloc/target.h"

namespace weft::jit {
namespace {

auto first_demand_from(std::span<const Liveness::Demand> demands, uint32_t position) {
  return std::partition_point(demands.begin(), demands.end(),
                              [&](const Liveness::Demand& demand) { return demand.position < position; });
}

// Within cold code every block counts.
bool is_negligible(const Block& block) { return block.is_cold && !(block.loop && block.loop->header->is_cold); }

}  // namespace

Liveness::Liveness(const Graph& graph)
    : graph_(graph),
      live_in_(graph.blocks.size(), &graph.arena()),
      is_used_(graph.node_id_limit()),
      ranges_(graph.node_id_limit()),
      edge_indices_(graph.blocks.size()),
      loops_(graph.blocks.size()) {
  list_uses();
  list_demands();
  find_live_blocks();
  find_last_uses();
}

void Liveness::list_uses() {
  uses_.reserve(size_t{4} * graph_.node_id_limit());
  first_uses_.reserve(graph_.node_id_limit() + graph_.blocks.size() + 1);
  block_starts_.reserve(graph_.blocks.size() + 1);
  auto begin_position = [&] {
    first_uses_.push_back(static_cast<uint32_t>(uses_.size()));
    return static_cast<uint32_t>(first_uses_.size() - 1);
  };
  for (const Block* block : graph_.blocks) {
    uint32_t start = block_starts_.emplace_back(begin_position());
    for (const Node* phi : block->phis) ranges_[phi->id] = {start, start};
    for (uint32_t i = 0; i < block->predecessors.size(); ++i) edge_indices_[block->predecessors[i]->index] = i;
    for (const Node* node : block->nodes) {
      uint32_t position = begin_position();
      ranges_[node->id] = {position, position};
      for (Node* input : node->inputs) uses_.push_back({input, false});
      for_each_state_value(node->state, [&](Node* value) {
        if (!value->is_floating_constant()) uses_.push_back({value, false});
      });
    }
  }
  block_starts_.push_back(begin_position());
}

// Calls visit(value, position, is_state), skipping constants. The inputs of phis are used by the jump to them.
template <typename Visit>
void Liveness::for_each_use_in(const Block& block, Visit&& visit) const {
  uint32_t position = start_of(block);
  for (const Node* node : block.nodes) {
    std::span<const Use> uses = uses_at(++position);
    for (size_t i = 0; i < uses.size(); ++i) {
      if (!uses[i].value->is_floating_constant()) visit(uses[i].value, position, i >= node->inputs.size());
    }
  }
  if (block.successors.size() != 1) return;
  for (const Node* phi : block.successors[0]->phis) {
    Node* input = phi->input(edge_indices_[block.index]);
    if (!input->is_floating_constant()) visit(input, position, false);
  }
}

// A counting sort by value.
void Liveness::list_demands() {
  std::vector<std::pair<uint32_t, Demand>> unsorted;
  unsorted.reserve(size_t{2} * graph_.node_id_limit());
  first_demands_.resize(graph_.node_id_limit() + 2);
  for (const Block* block : graph_.blocks) {
    if (is_negligible(*block)) continue;
    for_each_use_in(*block, [&](const Node* value, uint32_t position, bool is_state) {
      if (is_state) return;
      unsorted.push_back({value->id, {position, block->frequency}});
      ++first_demands_[value->id + 2];
    });
  }
  std::partial_sum(first_demands_.begin(), first_demands_.end(), first_demands_.begin());
  demands_.resize(unsorted.size());
  for (auto [id, demand] : unsorted) demands_[first_demands_[id + 1]++] = demand;
}

// One value at a time, back from its uses to its definition. The cost is the size of the answer, whatever the loops.
void Liveness::find_live_blocks() {
  struct ForeignUse {
    Node* value;
    const Block* block;
    uint32_t previous;  // Of the same value, or 0.
  };
  std::vector<ForeignUse> foreign_uses(1);
  std::vector<uint32_t> newest(graph_.node_id_limit());
  for (const Block* block : graph_.blocks) {
    for_each_use_in(*block, [&](Node* value, uint32_t position, bool) {
      is_used_[value->id] = true;
      ranges_[value->id].last = position;
      uint32_t& head = newest[value->id];
      if (value->block == block || foreign_uses[head].block == block) return;
      foreign_uses.push_back({value, block, head});
      head = static_cast<uint32_t>(foreign_uses.size() - 1);
    });
  }

  std::vector<const Block*> pending;
  for (uint32_t head : newest) {
    if (head == 0) continue;
    Node* value = foreign_uses[head].value;
    for (uint32_t i = head; i != 0; i = foreign_uses[i].previous) pending.push_back(foreign_uses[i].block);
    uint32_t& last = ranges_[value->id].last;
    while (!pending.empty()) {
      const Block* block = pending.back();
      pending.pop_back();
      ArenaVector<Node*>& live = live_in_[block->index];
      if (block == value->block || (!live.empty() && live.back() == value)) continue;
      if (live.empty()) live.reserve(8);
      live.push_back(value);
      for (const Block* predecessor : block->predecessors) {
        last = std::max(last, end_of(*predecessor) - 1);
        pending.push_back(predecessor);
      }
    }
  }

  for (const Block* block : graph_.blocks) {
    for (const Node* phi : block->phis) {
      Range& range = ranges_[phi->id];
      for (const Block* predecessor : block->predecessors) {
        range.first = std::min(range.first, end_of(*predecessor) - 1);
        range.last = std::max(range.last, end_of(*predecessor) - 1);
      }
    }
  }
}

void Liveness::find_last_uses() {
  std::vector<const Block*> live_within(graph_.node_id_limit());
  for (const Block* block : graph_.blocks) {
    uint32_t live[2] = {};
    auto make_live = [&](const Node* value) {
      if (value->is_floating_constant() || live_within[value->id] == block) return false;
      live_within[value->id] = block;
      ++live[uses_float_register(value->type)];
      return true;
    };
    for (const Block* successor : block->successors) {
      for (const Node* value : live_in(*successor)) make_live(value);
      for (const Node* phi : successor->phis) make_live(phi->input(edge_indices_[block->index]));
    }

    LoopSummary summary;
    uint32_t position = end_of(*block);
    for (size_t i = block->nodes.size(); i-- > 0;) {
      const Node* node = block->nodes[i];
      --position;
      if (live_within[node->id] == block) --live[uses_float_register(node->type)];
      for (uint32_t use = first_uses_[position + 1]; use-- > first_uses_[position];)
        uses_[use].is_last = make_live(uses_[use].value);
      for (int kind : {0, 1}) summary.pressure[kind] = std::max(summary.pressure[kind], live[kind]);
      if (is_call(node->opcode)) summary.call_frequency = block->frequency;
    }

    if (is_negligible(*block)) continue;
    for (const Loop* loop = block->loop; loop; loop = loop->parent) {
      LoopSummary& total = loops_[loop->header->index];
      total.call_frequency += summary.call_frequency;
      for (int kind : {0, 1}) total.pressure[kind] = std::max(total.pressure[kind], summary.pressure[kind]);
    }
  }
}

uint32_t Liveness::distance_to_demand(const Node& value, const Block& block, uint32_t position) const {
  constexpr uint32_t kLoopExit = 1 << 16, kNever = 1 << 30;
  std::span<const Demand> demands = demands_of(value);
  auto next = first_demand_from(demands, position);
  uint32_t exits = 0;
  for (const Loop* loop = block.loop; loop; loop = loop->parent, exits += kLoopExit) {
    if (next != demands.end() && next->position < end_of(*loop)) break;
    if (loop->contains(value.block)) continue;
    if (auto again = first_demand_from(demands, start_of(*loop)); again != next)
      return exits + (end_of(*loop) - position) + (again->position - start_of(*loop));
  }
  return next == demands.end() ? kNever : exits + next->position - position;
}

float Liveness::demand_between(const Node& value, uint32_t start, uint32_t end) const {
  std::span<const Demand> demands = demands_of(value);
  float sum = 0;
  for (auto demand = first_demand_from(demands, start); demand != demands.end() && demand->position < end; ++demand)
    sum += demand->frequency;
  return sum;
}

}  // namespace weft::jit
