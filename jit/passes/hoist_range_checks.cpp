// In a counted loop, an index that is an invariant multiple of the counter plus an invariant is in bounds if it is so
// for the counter's first and last values. The two invariants are ints, and wrap as the index would. The new checks
// compute in long, where nothing wraps.
#include <algorithm>
#include <optional>
#include <utility>

#include "jit/frontend/folding.h"
#include "jit/passes/counted_loop.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

class RangeCheckHoister {
 public:
  RangeCheckHoister(Graph& graph, const Loop& loop) : graph_(graph), loop_(loop), entry_(graph, loop) {}

  bool run() {
    if (!entry_.exists()) return false;
    counter_ = find_counter(loop_, entry_);
    if (!counter_) return false;
    size_t hoisted = 0;
    for (Block* block : graph_.blocks_of(loop_)) {
      if (block->loop != &loop_ || !counter_->test->dominates(block) || block == counter_->test) continue;
      if (!entry_.may_take_checks_from(block)) continue;
      source_ = block;
      hoisted += std::erase_if(block->nodes, [&](const Node* node) { return try_hoist(*node); });
    }
    return hoisted != 0;
  }

 private:
  // scale * counter + offset
  struct Affine {
    Node *scale, *offset;
  };

  Node* make(Opcode opcode, Type type, std::initializer_list<Node*> inputs, Condition condition = Condition::kEqual) {
    Node* node = graph_.new_node(opcode, type, inputs);
    node->condition = condition;
    canonicalize(graph_, *node);
    Node* folded = node->effects() & kDeoptimizes ? nullptr : fold(graph_, *node);
    return folded ? folded : entry_.append(node, source_);
  }
  Node* binary(Opcode opcode, Node* left, Node* right) { return make(opcode, left->type, {left, right}); }
  Node* widened(Node* value) { return make(Opcode::kConvert, Type::kLong, {value}); }

  std::optional<Affine> affine_form(Node* value, int depth) {
    if (value == counter_->phi) return Affine{graph_.int_constant(1), graph_.int_constant(0)};
    if (entry_.is_invariant(value)) return Affine{graph_.int_constant(0), value};
    if (int64_t step = step_of(loop_, value); step != 0 && step % counter_->step == 0) {
      Node* scale = graph_.constant(Type::kInt, step / counter_->step);
      Node* start = binary(Opcode::kMul, entry_.initial_value(counter_->phi), scale);
      return Affine{scale, binary(Opcode::kSub, entry_.initial_value(value), start)};
    }
    bool adds = value->is(Opcode::kAdd) || value->is(Opcode::kSub);
    if (depth == 0 || !(adds || value->is(Opcode::kMul) || value->is(Opcode::kShl))) return std::nullopt;
    std::optional<Affine> left = affine_form(value->input(0), depth - 1);
    std::optional<Affine> right = left ? affine_form(value->input(1), depth - 1) : std::nullopt;
    if (!left || !right) return std::nullopt;
    if (value->is(Opcode::kMul) && left->scale->is_constant(0)) std::swap(left, right);
    if (!adds && !right->scale->is_constant(0)) return std::nullopt;
    return Affine{binary(value->opcode, left->scale, adds ? right->scale : right->offset),
                  binary(value->opcode, left->offset, right->offset)};
  }

  // A loop that will not run at all needs nothing.
  void require_at_most(Node* value, Node* bound) {
    if (fold_condition(Condition::kLessEqual, value, bound) == true) return;
    Node* if_it_runs = make(Opcode::kSelect, Type::kLong, {first_, farthest_, value, bound},
                            counter_->step > 0 ? Condition::kLessEqual : Condition::kGreaterEqual);
    make(Opcode::kGuard, Type::kVoid, {if_it_runs, bound}, Condition::kLessEqual);
  }

  void find_extremes() {
    int64_t step = counter_->step;
    first_ = widened(entry_.initial_value(counter_->phi));
    last_ = farthest_ = binary(Opcode::kAdd, widened(counter_->limit),
                               graph_.long_constant(counter_->reaches_limit ? 0
                                                    : step > 0              ? -1
                                                                            : 1));
    if (std::abs(step) != 1) {
      Node* beyond = binary(Opcode::kRem, binary(Opcode::kSub, farthest_, first_), graph_.long_constant(step));
      last_ = binary(Opcode::kSub, farthest_, beyond);
    } else if (!counter_->reaches_limit) {
      return;
    }
    // The step from the last value must not wrap.
    if (step > 0) return require_at_most(last_, graph_.long_constant(INT32_MAX - step));
    require_at_most(graph_.long_constant(INT32_MIN - step), last_);
  }

  // As where an array is about to be replaced by a larger one. The loop's own limit then says nothing.
  bool leaves_before_failing(const Node& check) const {
    return std::ranges::any_of(entry_.spine(), [&](const Block* block) {
      const Node& test = *block->terminator();
      return block != counter_->test && test.is(Opcode::kBranch) && !check.input(1)->is_constant() &&
             std::ranges::count(test.inputs, check.input(1)) != 0;
    });
  }

  bool try_hoist(const Node& check) {
    constexpr int kDeepest = 5;
    if (!check.is(Opcode::kGuard) || check.condition != Condition::kBelow || check.input(0)->type != Type::kInt)
      return false;
    Node* length = check.input(1);
    std::optional<Affine> index = entry_.is_invariant(length) ? affine_form(check.input(0), kDeepest) : std::nullopt;
    // An invariant check that is still here has its reasons.
    if (!index || index->scale->is_constant(0) || leaves_before_failing(check)) return false;
    if (!first_) find_extremes();
    auto index_at = [&](Node* counter) {
      return binary(Opcode::kAdd, binary(Opcode::kMul, counter, widened(index->scale)), widened(index->offset));
    };
    Node *lowest = index_at(first_), *highest = index_at(last_);
    if (!index->scale->is_constant()) {
      Node* least = binary(Opcode::kMin, lowest, highest);
      highest = binary(Opcode::kMax, std::exchange(lowest, least), highest);
    } else if ((index->scale->value > 0) != (counter_->step > 0)) {
      std::swap(lowest, highest);
    }
    require_at_most(graph_.long_constant(0), lowest);
    Node *end = binary(Opcode::kAdd, highest, graph_.long_constant(1)), *wide_length = widened(length);
    if (!computes_the_same(*end, *wide_length)) require_at_most(end, wide_length);
    return true;
  }

  Graph& graph_;
  const Loop& loop_;
  LoopEntry entry_;
  std::optional<Counter> counter_;
  const Block* source_ = nullptr;
  // The counter's values, and the nearest to the limit that would pass its test.
  Node *first_ = nullptr, *last_ = nullptr, *farthest_ = nullptr;
};

}  // namespace

bool hoist_range_checks(Graph& graph) {
  bool changed = false;
  for (const Loop* loop : graph.loops) changed |= RangeCheckHoister(graph, *loop).run();
  return changed;
}

}  // namespace weft::jit
