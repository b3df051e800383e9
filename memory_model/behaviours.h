// What each thread of a program does, as far as it has been asked: a graph whose nodes are the thread's own states,
// each with the action that it takes there, and whose edges are that action's results. A loop that only waits is a
// cycle.
//
// A search moves through these graphs and not through the program. The program runs only to find an edge that is not
// known yet, and to confirm a whole execution.
#pragma once

#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/function_ref.h"
#include "memory_model/program.h"

namespace weft::model {

using NodeId = uint32_t;  // In the order of discovery, so every cycle has an edge that does not lead to a greater one.
inline constexpr NodeId kNoNode = 0;

struct Step {
  bool operator==(const Step&) const = default;

  ThreadId thread;
  NodeId node;
  Value result;
};

// The steps that have led to the present state. It is called only if the program must run.
using History = FunctionRef<std::span<const Step>()>;

class Behaviours {
 public:
  struct Node {
    Action action;
    uint32_t position = 0, remark = 0;
  };

  explicit Behaviours(Program& program) : program_(program) { clear(); }

  const Node& operator[](NodeId node) const { return nodes_[node]; }
  NodeId node_count() const { return static_cast<NodeId>(nodes_.size()); }
  // Starting a thread also leads to that thread's first node.
  void for_each_edge(FunctionRef<void(NodeId from, NodeId to)> visit) const;
  Program& program() const { return program_; }

  // The first node of a thread that exists after `history` and then `steps`.
  NodeId first_node(ThreadId thread, History history, std::span<const Step> steps);
  // Where the last of `steps` leads.
  NodeId node_after(History history, std::span<const Step> steps);
  // Leaves the program at the end of `steps`, for the caller to conclude. False if that has made the graphs outdated.
  bool run_to_end(std::span<const Step> steps, std::span<const NodeId> last_nodes);
  void check_for_revision();

  // Whether the graphs were wrong, so that a search must begin again. It may get kNoNode meanwhile.
  bool is_outdated() const { return is_void_; }
  void clear();

  uint64_t runs() const { return runs_; }
  // How often the program has not done what it did before.
  uint32_t deviations() const { return deviations_; }

 private:
  struct Edge {
    bool operator==(const Edge&) const = default;
    size_t operator()(const Edge& edge) const { return mix(edge.from, edge.result); }

    NodeId from;
    Value result;
  };

  bool run(std::span<const Step> first, std::span<const Step> then);
  bool is_at(ThreadId thread, NodeId node);
  NodeId current_node(ThreadId thread);

  Program& program_;
  std::deque<Node> nodes_;
  std::unordered_map<uint64_t, NodeId> nodes_by_key_;
  std::unordered_map<Edge, NodeId, Edge> edges_;
  std::vector<NodeId> first_nodes_;
  std::vector<Step> steps_run_;  // By the program's current run, if `is_running_`.
  bool is_running_ = false;
  bool is_void_ = false;
  uint64_t runs_ = 0;
  uint32_t deviations_ = 0;
};

}  // namespace weft::model
