#include "jit/passes/counted_loop.h"

#include <cstdlib>

namespace weft::jit {
namespace {

bool fits_an_int(int64_t value) { return value == static_cast<int32_t>(value); }

}  // namespace

bool ExitTest::ends(int64_t step) const {
  if (step > 0) return stays == Condition::kLess || stays == Condition::kLessEqual;
  return step < 0 && (stays == Condition::kGreater || stays == Condition::kGreaterEqual);
}

std::optional<ExitTest> exit_test_of(const Loop& loop, const LoopEntry& entry, const Block& block) {
  const Node* test = block.terminator();
  if (!test->is(Opcode::kBranch) || block.loop != &loop || !is_integral(test->input(0)->type) ||
      test->condition > Condition::kLessEqual ||
      loop.contains(block.successors[0]) == loop.contains(block.successors[1]))
    return std::nullopt;
  Condition stays = staying_successor(loop, block) == 0 ? test->condition : negate(test->condition, Type::kInt);
  if (entry.is_invariant(test->input(1))) return ExitTest{test->input(0), stays, test->input(1)};
  if (entry.is_invariant(test->input(0))) return ExitTest{test->input(1), commute(stays), test->input(0)};
  return std::nullopt;
}

int64_t step_of(const Loop& loop, const Node* phi) {
  if (!phi->is(Opcode::kPhi) || phi->block != loop.header || !is_integral(phi->type)) return 0;
  int64_t step = 0;
  for (size_t edge = 0; edge < phi->inputs.size(); ++edge) {
    if (!loop.contains(loop.header->predecessors[edge])) continue;
    const Node* next = phi->input(edge);
    if (!next->is(Opcode::kAdd) || next->input(0) != phi || !next->input(1)->is_constant()) return 0;
    if (next->input(1)->value == 0 || (step != 0 && step != next->input(1)->value)) return 0;
    step = next->input(1)->value;
  }
  return fits_an_int(step) ? step : 0;
}

std::optional<Counter> find_counter(const Loop& loop, const LoopEntry& entry) {
  for (size_t place = 0; place + 1 < entry.spine().size(); ++place) {
    Block* block = entry.spine()[place];
    std::optional<ExitTest> test = exit_test_of(loop, entry, *block);
    if (!test) continue;
    int64_t step = step_of(loop, test->varying);
    if (test->ends(step)) return Counter{test->varying, step, test->limit, test->reaches_limit(), block};
  }
  return std::nullopt;
}

std::optional<int64_t> count_iterations(const Counter& counter, const LoopEntry& entry) {
  const Node* first = entry.initial_value(counter.phi);
  if (!first->is_constant() || !counter.limit->is_constant() || !fits_an_int(first->value) ||
      !fits_an_int(counter.limit->value))
    return std::nullopt;
  int64_t distance =
      (counter.limit->value - first->value) * (counter.step > 0 ? 1 : -1) - (counter.reaches_limit ? 0 : 1);
  int64_t count = distance < 0 ? 0 : distance / std::abs(counter.step) + 1;
  return fits_an_int(first->value + count * counter.step) ? std::optional(count) : std::nullopt;
}

Node* short_of_limit(Builder& build, Node* limit, int64_t span) {
  if (span == 0) return limit;
  Graph& graph = build.graph();
  int64_t largest = limit->type == Type::kInt ? INT32_MAX : INT64_MAX;
  Node* nearest = graph.constant(limit->type, (span > 0 ? -largest - 1 : largest) + span);
  Node* clamped = build.binary(span > 0 ? Opcode::kMax : Opcode::kMin, limit, nearest);
  return build.binary(Opcode::kAdd, clamped, graph.constant(limit->type, -span));
}

}  // namespace weft::jit
