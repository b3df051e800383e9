// In a counted loop, an index that is the counter plus an invariant is in bounds if it is so for the counter's first
// and last values. The new checks compute in long, where nothing wraps.
#include <algorithm>
#include <optional>

#include "jit/passes/counted_loop.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

class RangeCheckHoister {
 public:
  RangeCheckHoister(Graph& graph, const Loop& loop) : graph_(graph), loop_(loop), entry_(graph, loop) {}

  void run() {
    if (!entry_.exists() || !entry_.may_speculate()) return;
    std::span<Block* const> spine = entry_.spine();
    counter_ = find_counter(loop_, entry_);
    if (!counter_) return;
    for (Block* block : spine.subspan(counter_->first_block))
      std::erase_if(block->nodes, [&](const Node* node) { return try_hoist(*node); });
  }

 private:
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

  bool try_hoist(const Node& check) {
    if (!check.is(Opcode::kGuard) || check.condition != Condition::kBelow) return false;
    Node* length = check.input(1);
    std::vector<Node*> terms;
    if (!entry_.is_invariant(length) || !split_index(*counter_, entry_, check.input(0), terms)) return false;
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
