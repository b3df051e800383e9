// A counted loop has an int phi that moves by a constant step, and a test against an invariant limit that every
// iteration passes. Below that test the phi lies between its first value and the limit, so an index that is the phi
// plus an invariant is in bounds if both of those are. The new checks compute in long, where nothing wraps.
#include <algorithm>
#include <optional>

#include "jit/passes/loop_entry.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

struct Counter {
  Node* phi;
  int64_t step;
  Node* limit;
  bool reaches_limit;  // The test is <= or >=.
  size_t first_block;  // In the spine: the first that is below the test.
};

class RangeCheckHoister {
 public:
  RangeCheckHoister(Graph& graph, const Loop& loop) : graph_(graph), loop_(loop), entry_(graph, loop) {}

  void run() {
    if (!entry_.exists() || !entry_.may_speculate()) return;
    std::span<Block* const> spine = entry_.spine();
    for (size_t i = 0; i + 1 < spine.size() && !counter_; ++i) counter_ = counter_tested_by(*spine[i], i + 1);
    if (!counter_) return;
    for (Block* block : spine.subspan(counter_->first_block))
      std::erase_if(block->nodes, [&](const Node* node) { return try_hoist(*node); });
  }

 private:
  // Zero unless every back edge adds the same constant.
  int64_t step_of(Node* phi) const {
    if (!phi->is(Opcode::kPhi) || phi->block != loop_.header || phi->type != Type::kInt) return 0;
    int64_t step = 0;
    for (size_t edge = 0; edge < phi->inputs.size(); ++edge) {
      if (!loop_.contains(loop_.header->predecessors[edge])) continue;
      const Node* next = phi->input(edge);
      if (!next->is(Opcode::kAdd) || next->input(0) != phi || !next->input(1)->is_constant()) return 0;
      if (step != 0 && step != next->input(1)->value) return 0;
      step = next->input(1)->value;
    }
    return step;
  }

  std::optional<Counter> counter_tested_by(const Block& block, size_t next_in_spine) const {
    const Node* test = block.terminator();
    if (!test->is(Opcode::kBranch) || loop_.contains(block.successors[0]) == loop_.contains(block.successors[1]))
      return std::nullopt;
    Node* phi = test->input(0);
    Node* limit = test->input(1);
    if (phi->type != Type::kInt) return std::nullopt;
    Condition stays = loop_.contains(block.successors[0]) ? test->condition : negate(test->condition, Type::kInt);
    if (entry_.is_invariant(phi)) {
      std::swap(phi, limit);
      stays = commute(stays);
    }
    int64_t step = step_of(phi);
    bool counts_up = step > 0 && (stays == Condition::kLess || stays == Condition::kLessEqual);
    bool counts_down = step < 0 && (stays == Condition::kGreater || stays == Condition::kGreaterEqual);
    if (!entry_.is_invariant(limit) || !(counts_up || counts_down)) return std::nullopt;
    return Counter{phi, step, limit, stays == Condition::kLessEqual || stays == Condition::kGreaterEqual,
                   next_in_spine};
  }

  Node* make(Opcode opcode, Type type, std::initializer_list<Node*> inputs, Condition condition = Condition::kEqual) {
    Node* node = graph_.new_node(opcode, type, inputs);
    node->condition = condition;
    return entry_.append(node);
  }
  Node* widened(Node* value) {
    return value->is_constant() ? graph_.long_constant(value->value) : make(Opcode::kConvert, Type::kLong, {value});
  }
  Node* sum(Node* left, Node* right) {
    if (right->is_constant(0)) return left;
    if (left->is_constant() && right->is_constant()) return graph_.long_constant(left->value + right->value);
    return left->is_constant() ? sum(right, left) : make(Opcode::kAdd, Type::kLong, {left, right});
  }

  // A loop that will not run at all needs nothing.
  void require_at_most(Node* value, Node* bound) {
    if (value->is_constant() && bound->is_constant() && value->value <= bound->value) return;
    Node* if_it_runs = make(Opcode::kSelect, Type::kLong, {lowest_, highest_, value, bound}, Condition::kLessEqual);
    make(Opcode::kGuard, Type::kVoid, {if_it_runs, bound}, Condition::kLessEqual);
  }

  void find_extremes() {
    bool counts_up = counter_->step > 0;
    Node* first = widened(entry_.initial_value(counter_->phi));
    Node* last = sum(widened(counter_->limit), graph_.long_constant(counter_->reaches_limit ? 0 : counts_up ? -1 : 1));
    lowest_ = counts_up ? first : last;
    highest_ = counts_up ? last : first;
    if (!counter_->reaches_limit && std::abs(counter_->step) == 1) return;
    // The step from the last value must not wrap.
    if (counts_up) return require_at_most(last, graph_.long_constant(INT32_MAX - counter_->step));
    require_at_most(graph_.long_constant(INT32_MIN - counter_->step), last);
  }

  // Adds the invariant terms of `index` to `terms`. False unless the rest is the counter.
  bool split_index(Node* index, std::vector<Node*>& terms) const {
    constexpr size_t kMaxTerms = 3;
    while (index->is(Opcode::kAdd) && terms.size() < kMaxTerms) {
      size_t invariant = entry_.is_invariant(index->input(0)) ? 0 : 1;
      if (!entry_.is_invariant(index->input(invariant))) return false;
      terms.push_back(index->input(invariant));
      index = index->input(1 - invariant);
    }
    return index == counter_->phi;
  }

  bool try_hoist(const Node& check) {
    if (!check.is(Opcode::kGuard) || check.condition != Condition::kBelow) return false;
    Node* length = check.input(1);
    std::vector<Node*> terms;
    if (!entry_.is_invariant(length) || !split_index(check.input(0), terms)) return false;
    if (!lowest_) find_extremes();
    Node* offset = graph_.long_constant(0);
    for (Node* term : terms) offset = sum(offset, widened(term));
    require_at_most(graph_.long_constant(0), sum(lowest_, offset));
    bool ends_at_length = counter_->step > 0 && !counter_->reaches_limit && counter_->limit == length;
    if (!ends_at_length || !offset->is_constant() || offset->value > 0)
      require_at_most(sum(sum(highest_, offset), graph_.long_constant(1)), widened(length));
    return true;
  }

  Graph& graph_;
  const Loop& loop_;
  LoopEntry entry_;
  std::optional<Counter> counter_;
  Node* lowest_ = nullptr;
  Node* highest_ = nullptr;
};

}  // namespace

void hoist_range_checks(Graph& graph) {
  for (const Loop* loop : graph.loops) RangeCheckHoister(graph, *loop).run();
}

}  // namespace weft::jit
