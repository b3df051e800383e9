#include "jit/passes/loop_entry.h"

#include <algorithm>

#include "jit/ir/editing.h"
#include "jit/passes/passes.h"
#include "objects/method_profile.h"

namespace weft::jit {

LoopEntry::LoopEntry(Graph& graph, const Loop& loop) : graph_(graph), loop_(loop), spine_(&graph.arena()) {
  Block* header = loop.header;
  Block* last = nullptr;  // That dominates every back edge.
  size_t entries = 0;
  for (size_t edge = 0; edge < header->predecessors.size(); ++edge) {
    Block* predecessor = header->predecessors[edge];
    if (!loop.contains(predecessor)) {
      ++entries;
      edge_ = edge;
    } else if (!last) {
      last = predecessor;
    } else {
      while (!last->dominates(predecessor)) last = last->dominator;
    }
  }
  if (!last || entries != 1 || !header->predecessors[edge_]->terminator()->is(Opcode::kJump)) return;
  preheader_ = header->predecessors[edge_];
  Node* first = header->nodes.front();
  if (first->is(Opcode::kPoll) && first->value != kHoistsNoChecks) poll_ = first;
  for (; last != header->dominator; last = last->dominator) spine_.push_back(last);
  std::reverse(spine_.begin(), spine_.end());
}

bool LoopEntry::runs_often(const Block* block) const {
  constexpr float kLeastShare = 0.04F;
  return is_on_spine(block) || (!block->is_cold && block->frequency >= kLeastShare * loop_.header->frequency &&
                                block->frequency > preheader_->frequency);
}

bool LoopEntry::may_take_checks_from(const Block* block) const {
  return poll_ && (is_on_spine(block) || (poll_->value == kHoistsLikelyChecks && runs_often(block)));
}

Node* LoopEntry::initial_value(Node* value) const {
  return value && value->is(Opcode::kPhi) && value->block == loop_.header ? value->input(edge_) : value;
}

FrameState* LoopEntry::state() {
  if (state_) return state_;
  // The scopes further out do not change within the loop.
  state_ = poll_->state;
  for (FrameState** link = &state_;; link = &(*link)->caller) {
    FrameState* copy = *link = graph_.arena().make<FrameState>(**link);
    copy->values = graph_.arena().copy<Node*>(copy->values);
    for (Node*& value : copy->values) value = initial_value(value);
    if (!copy->is_object) return state_;
  }
}

Node* LoopEntry::append(Node* node, const Block* source) {
  if (node->is(Opcode::kGuard)) {
    node->state = state();
    node->reason = static_cast<uint16_t>(is_on_spine(source) ? Trap::kHoisted : Trap::kHoistedAside);
  }
  insert_before_terminator(preheader_, node);
  return node;
}

}  // namespace weft::jit
