#include "memory_model/behaviours.h"

namespace weft::model {

void Behaviours::clear() {
  nodes_.assign(1, {.action = {.kind = ActionKind::kGiveUp}});
  nodes_by_key_.clear();
  edges_.clear();
  first_nodes_.assign(kMaxThreads, kNoNode);
  is_running_ = is_void_ = false;
}

void Behaviours::for_each_edge(FunctionRef<void(NodeId, NodeId)> visit) const {
  for (const auto& [edge, to] : edges_) {
    visit(edge.from, to);
    if (const Action& action = nodes_[edge.from].action; action.kind == ActionKind::kStart)
      visit(edge.from, first_nodes_[action.location]);
  }
}

void Behaviours::check_for_revision() { is_void_ |= program_.take_revision(); }

bool Behaviours::is_at(ThreadId thread, NodeId node) {
  if (program_.pending_action(thread) == nodes_[node].action) return true;
  ++deviations_;
  is_void_ = true;
  return false;
}

bool Behaviours::run(std::span<const Step> first, std::span<const Step> then) {
  if (is_void_) return false;
  size_t total = first.size() + then.size();
  auto step_at = [&](size_t index) { return index < first.size() ? first[index] : then[index - first.size()]; };
  bool can_go_on = is_running_ && steps_run_.size() <= total;
  for (size_t i = steps_run_.size(); can_go_on && i-- > 0;) can_go_on = steps_run_[i] == step_at(i);
  if (!can_go_on) {
    ++runs_;
    steps_run_.clear();
    program_.restart();
    is_running_ = true;
  }
  for (check_for_revision(); !is_void_ && steps_run_.size() < total; check_for_revision()) {
    Step step = step_at(steps_run_.size());
    if (!is_at(step.thread, step.node)) break;
    program_.advance(step.thread, step.result);
    steps_run_.push_back(step);
  }
  return !is_void_;
}

bool Behaviours::run_to_end(std::span<const Step> steps, std::span<const NodeId> last_nodes) {
  bool is_confirmed = run(steps, {});
  is_running_ = false;
  for (ThreadId thread = 0; is_confirmed && thread < last_nodes.size(); ++thread)
    is_confirmed = last_nodes[thread] == kNoNode || is_at(thread, last_nodes[thread]);
  return is_confirmed;
}

NodeId Behaviours::first_node(ThreadId thread, History history, std::span<const Step> steps) {
  if (first_nodes_[thread] == kNoNode && run(history(), steps)) first_nodes_[thread] = current_node(thread);
  return first_nodes_[thread];
}

NodeId Behaviours::node_after(History history, std::span<const Step> steps) {
  Edge edge{steps.back().node, steps.back().result};
  if (auto known = edges_.find(edge); known != edges_.end()) return known->second;
  if (!run(history(), steps)) return kNoNode;
  return edges_[edge] = current_node(steps.back().thread);
}

NodeId Behaviours::current_node(ThreadId thread) {
  const Action& action = program_.pending_action(thread);
  Snapshot snapshot = program_.snapshot(thread);
  uint64_t key = 0;
  for (uint64_t part : {snapshot.fingerprint, uint64_t{thread}, uint64_t{snapshot.remark}, uint64_t{action.location},
                        static_cast<uint64_t>(action.kind), action.update.operand, action.new_objects})
    key = mix(key, part);
  auto [entry, is_new] = nodes_by_key_.try_emplace(key, static_cast<NodeId>(nodes_.size()));
  if (!is_new) return is_at(thread, entry->second) ? entry->second : kNoNode;
  nodes_.push_back({action, snapshot.position, snapshot.remark});
  return entry->second;
}

}  // namespace weft::model
