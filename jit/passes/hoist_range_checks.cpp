// In a counted loop, an index that is an invariant multiple of the counter plus an invariant is in bounds if it is so
// for the counter's first and last values. The two invariants have the index's type, and wrap as it would. The new
// checks compute in long, where nothing wraps for ints. Where longs take part, the counter and its factor are bounded
// so that their product does not.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <optional>
#include <utility>
#include <vector>

#include "jit/frontend/folding.h"
#include "jit/passes/counted_loop.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

constexpr int64_t kFarthestLongCounter = int64_t{1} << 40, kLargestLongScale = 1 << 20;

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
  Node* converted(Type type, Node* value) {
    return value->type == type ? value : make(Opcode::kConvert, type, {value});
  }
  Node* widened(Node* value) { return converted(Type::kLong, value); }

  static bool has_small_scale(const Affine& form) {
    return form.scale->is_constant() && form.scale->value >= -kLargestLongScale &&
           form.scale->value <= kLargestLongScale;
  }

  std::optional<Affine> affine_form(Node* value, int depth) {
    Type type = value->type;
    if (value == counter_->phi) return Affine{graph_.constant(type, 1), graph_.constant(type, 0)};
    if (entry_.is_invariant(value)) return Affine{graph_.constant(type, 0), value};
    if (int64_t step = step_of(loop_, value); step != 0 && step % counter_->step == 0) {
      Node* scale = graph_.constant(type, step / counter_->step);
      Node* start = binary(Opcode::kMul, converted(type, entry_.initial_value(counter_->phi)), scale);
      return Affine{scale, binary(Opcode::kSub, entry_.initial_value(value), start)};
    }
    if (value->is(Opcode::kConvert) && is_integral(value->input(0)->type) && depth > 0) {
      std::optional<Affine> form = affine_form(value->input(0), depth - 1);
      if (!form || (type == Type::kLong && !has_small_scale(*form))) return std::nullopt;
      if (type == Type::kLong && value->input(0) != counter_->phi) must_not_wrap_.push_back(*form);
      return Affine{converted(type, form->scale), converted(type, form->offset)};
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
  Node* if_it_runs(Node* value, Node* otherwise) {
    return make(Opcode::kSelect, value->type, {first_, farthest_, value, otherwise},
                counter_->step > 0 ? Condition::kLessEqual : Condition::kGreaterEqual);
  }

  void require_at_most(Node* value, Node* bound) {
    if (fold_condition(Condition::kLessEqual, value, bound) == true) return;
    make(Opcode::kGuard, Type::kVoid, {if_it_runs(value, bound), bound}, Condition::kLessEqual);
  }

  void find_bounds() {
    if (first_) return;
    int64_t shortfall = counter_->reaches_limit ? 0 : counter_->step > 0 ? -1 : 1;
    first_ = widened(entry_.initial_value(counter_->phi));
    farthest_ = binary(Opcode::kAdd, widened(counter_->limit), graph_.long_constant(shortfall));
  }

  void find_last() {
    if (last_) return;
    find_bounds();
    int64_t step = counter_->step;
    last_ = farthest_;
    if (std::abs(step) != 1) {
      Node* beyond = binary(Opcode::kRem, binary(Opcode::kSub, farthest_, first_), graph_.long_constant(step));
      last_ = binary(Opcode::kSub, farthest_, beyond);
    }
    if (counter_->phi->type == Type::kLong) {
      require_at_most(graph_.long_constant(-kFarthestLongCounter), step > 0 ? first_ : farthest_);
      return require_at_most(step > 0 ? farthest_ : first_, graph_.long_constant(kFarthestLongCounter));
    }
    if (std::abs(step) == 1 && !counter_->reaches_limit) return;
    // The step from the last value must not wrap.
    if (step > 0) return require_at_most(last_, graph_.long_constant(INT32_MAX - step));
    require_at_most(graph_.long_constant(INT32_MIN - step), last_);
  }

  Node* value_at(const Affine& form, Node* counter) {
    return binary(Opcode::kAdd, binary(Opcode::kMul, counter, widened(form.scale)), widened(form.offset));
  }

  // The lowest and the highest.
  std::pair<Node*, Node*> extremes_of(const Affine& form) {
    find_last();
    Node *at_first = value_at(form, first_), *at_last = value_at(form, last_);
    if (!form.scale->is_constant())
      return {binary(Opcode::kMin, at_first, at_last), binary(Opcode::kMax, at_first, at_last)};
    return (form.scale->value > 0) == (counter_->step > 0) ? std::pair(at_first, at_last)
                                                           : std::pair(at_last, at_first);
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
    if (!check.is(Opcode::kGuard) || !is_integral(check.input(0)->type) || !entry_.is_invariant(check.input(1)))
      return false;
    must_not_wrap_.clear();
    if (check.condition == Condition::kNoBits) return try_hoist_alignment(check.input(0), check.input(1));
    return check.condition == Condition::kBelow && try_hoist_bounds(check);
  }

  bool try_hoist_bounds(const Node& check) {
    Node* length = check.input(1);
    std::optional<Affine> index = affine_form(check.input(0), kDeepest);
    // An invariant check that is still here has its reasons.
    if (!index || index->scale->is_constant(0) || leaves_before_failing(check)) return false;
    if ((length->type == Type::kLong || counter_->phi->type == Type::kLong) && !has_small_scale(*index)) return false;
    for (const Affine& part : must_not_wrap_) {
      auto [lowest, highest] = extremes_of(part);
      require_at_most(graph_.long_constant(INT32_MIN), lowest);
      require_at_most(highest, graph_.long_constant(INT32_MAX));
    }
    auto [lowest, highest] = extremes_of(*index);
    require_at_most(graph_.long_constant(0), lowest);
    if (length->type == Type::kLong) {
      // The offset may be anything, so the index could wrap on its way.
      require_at_most(lowest, highest);
      require_at_most(highest, binary(Opcode::kAdd, length, graph_.long_constant(-1)));
      return true;
    }
    Node *end = binary(Opcode::kAdd, highest, graph_.long_constant(1)), *wide_length = widened(length);
    if (!computes_the_same(*end, *wide_length)) require_at_most(end, wide_length);
    return true;
  }

  // Low bits that no step changes are those of the first iteration, whatever wraps.
  bool try_hoist_alignment(Node* address, Node* mask) {
    if (!mask->is_constant() || mask->value <= 0 || mask->value >= kLargestLongScale ||
        !std::has_single_bit(static_cast<uint64_t>(mask->value) + 1))
      return false;
    if (address->is(Opcode::kOr) && address->input(1)->is_constant() && (address->input(1)->value & mask->value) == 0)
      address = address->input(0);
    std::optional<Affine> form = affine_form(address, kDeepest);
    if (!form || !has_small_scale(*form) || form->scale->is_constant(0) ||
        (form->scale->value * counter_->step & mask->value) != 0)
      return false;
    find_bounds();
    Node* first = if_it_runs(value_at(*form, first_), graph_.long_constant(0));
    make(Opcode::kGuard, Type::kVoid, {first, widened(mask)}, Condition::kNoBits);
    return true;
  }

  static constexpr int kDeepest = 6;

  Graph& graph_;
  const Loop& loop_;
  LoopEntry entry_;
  std::optional<Counter> counter_;
  const Block* source_ = nullptr;
  std::vector<Affine> must_not_wrap_;  // The ints that the index at hand makes longs of.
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
