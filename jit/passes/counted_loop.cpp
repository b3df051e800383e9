#include "jit/passes/counted_loop.h"

#include <cstdlib>

namespace weft::jit {
namespace {

std::optional<Counter> counter_tested_by(const Loop& loop, const LoopEntry& entry, size_t place) {
  Block& block = *entry.spine()[place];
  const Node* test = block.terminator();
  if (!test->is(Opcode::kBranch) || block.loop != &loop ||
      loop.contains(block.successors[0]) == loop.contains(block.successors[1]))
    return std::nullopt;
  Node* phi = test->input(0);
  Node* limit = test->input(1);
  if (phi->type != Type::kInt) return std::nullopt;
  Condition stays = loop.contains(block.successors[0]) ? test->condition : negate(test->condition, Type::kInt);
  if (entry.is_invariant(phi)) {
    std::swap(phi, limit);
    stays = commute(stays);
  }
  int64_t step = step_of(loop, phi);
  bool counts_up = step > 0 && (stays == Condition::kLess || stays == Condition::kLessEqual);
  bool counts_down = step < 0 && (stays == Condition::kGreater || stays == Condition::kGreaterEqual);
  if (!entry.is_invariant(limit) || !(counts_up || counts_down)) return std::nullopt;
  return Counter{phi, step, limit, stays == Condition::kLessEqual || stays == Condition::kGreaterEqual, &block};
}

}  // namespace

int64_t step_of(const Loop& loop, Node* phi) {
  if (!phi->is(Opcode::kPhi) || phi->block != loop.header || phi->type != Type::kInt) return 0;
  int64_t step = 0;
  for (size_t edge = 0; edge < phi->inputs.size(); ++edge) {
    if (!loop.contains(loop.header->predecessors[edge])) continue;
    const Node* next = phi->input(edge);
    if (!next->is(Opcode::kAdd) || next->input(0) != phi || !next->input(1)->is_constant()) return 0;
    if (step != 0 && step != next->input(1)->value) return 0;
    step = next->input(1)->value;
  }
  return step;
}

std::optional<Counter> find_counter(const Loop& loop, const LoopEntry& entry) {
  for (size_t place = 0; place + 1 < entry.spine().size(); ++place) {
    if (std::optional<Counter> counter = counter_tested_by(loop, entry, place)) return counter;
  }
  return std::nullopt;
}

std::optional<int64_t> count_iterations(const Counter& counter, const LoopEntry& entry) {
  const Node* first = entry.initial_value(counter.phi);
  if (!first->is_constant() || !counter.limit->is_constant()) return std::nullopt;
  int64_t distance =
      (counter.limit->value - first->value) * (counter.step > 0 ? 1 : -1) - (counter.reaches_limit ? 0 : 1);
  int64_t count = distance < 0 ? 0 : distance / std::abs(counter.step) + 1;
  int64_t beyond = first->value + count * counter.step;
  return beyond == static_cast<int32_t>(beyond) ? std::optional(count) : std::nullopt;
}

bool split_index(const Counter& counter, const LoopEntry& entry, Node* index, std::vector<Node*>& terms) {
  constexpr size_t kMaxTerms = 3;
  while (index->is(Opcode::kAdd) && terms.size() < kMaxTerms) {
    size_t invariant = entry.is_invariant(index->input(0)) ? 0 : 1;
    if (!entry.is_invariant(index->input(invariant))) return false;
    terms.push_back(index->input(invariant));
    index = index->input(1 - invariant);
  }
  return index == counter.phi;
}

}  // namespace weft::jit
