#include "jit/passes/ranges.h"

#include <algorithm>

namespace weft::jit {
namespace {

using Wide = __int128;

Range whole_range(Type type) { return type == Type::kInt ? Range{INT32_MIN, INT32_MAX} : Range{INT64_MIN, INT64_MAX}; }
Range hull_of(Range a, Range b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }
bool lies_within(Range inner, Range outer) { return inner.low >= outer.low && inner.high <= outer.high; }
Place end_of_block(const Block* block) { return {block, SIZE_MAX}; }

std::optional<Range> range_if_it_fits(Type type, std::initializer_list<Wide> extremes) {
  auto [low, high] = std::minmax(extremes);
  if (low < whole_range(type).low || high > whole_range(type).high) return std::nullopt;
  return Range{static_cast<int64_t>(low), static_cast<int64_t>(high)};
}

// What is left of `range` for a value that stands in `condition` to one within `other`. Nothing is left only where
// the program never comes, so any answer will do for that.
Range narrowed(Range range, Condition condition, Range other) {
  Wide low = range.low, high = range.high;
  switch (condition) {
    case Condition::kEqual: low = other.low, high = other.high; break;
    case Condition::kNotEqual:
      if (other.low == other.high) low += low == other.low, high -= high == other.low;
      break;
    case Condition::kLess: high = Wide{other.high} - 1; break;
    case Condition::kLessEqual: high = other.high; break;
    case Condition::kGreater: low = Wide{other.low} + 1; break;
    case Condition::kGreaterEqual: low = other.low; break;
    case Condition::kBelow:
      if (other.low >= 0) low = 0, high = other.high - 1;
      break;
    case Condition::kAbove:
      if (range.low >= 0) low = std::max<int64_t>(other.low, 0) + Wide{1};
      break;
    default: break;
  }
  low = std::max<Wide>(low, range.low);
  high = std::min<Wide>(high, range.high);
  return low <= high ? Range{static_cast<int64_t>(low), static_cast<int64_t>(high)} : range;
}

}  // namespace

Ranges::Ranges(const Graph& graph) : facts_(1), newest_fact_(graph.node_id_limit()), loop_phis_(graph.node_id_limit()) {
  for (const Block* block : graph.blocks) {
    const Block* before = block->predecessors.size() == 1 ? block->predecessors[0] : nullptr;
    if (const Node* test = before ? before->terminator() : nullptr; test && test->is(Opcode::kBranch))
      note_test(before->successors[0] == block ? test->condition : negate(test->condition, Type::kInt), *test,
                {block, 0});
    for (size_t i = 0; i < block->nodes.size(); ++i) {
      if (const Node* node = block->nodes[i]; node->is(Opcode::kGuard))
        note_test(node->condition, *node, {block, i + 1});
    }
  }
  for (const Loop* loop : graph.loops) {
    for (const Node* phi : loop->header->phis) {
      if (is_integral(phi->type)) bound_loop_phi(phi);
    }
  }
}

void Ranges::note_test(Condition condition, const Node& test, Place from) {
  if (!is_integral(test.input(0)->type) || condition >= Condition::kNoBits) return;
  for (size_t side : {0, 1}) {
    const Node* value = test.input(side);
    if (value->is_constant()) continue;
    facts_.push_back({side == 0 ? condition : commute(condition), test.input(1 - side), from, newest_fact_[value->id]});
    newest_fact_[value->id] = static_cast<uint32_t>(facts_.size() - 1);
  }
}

template <typename Visit>
void Ranges::for_each_fact(const Node* value, Place place, Visit&& visit) const {
  constexpr int kMostSearched = 64, kMostUsed = 6;
  int searched = 0, used = 0;
  uint32_t next = value->id < newest_fact_.size() ? newest_fact_[value->id] : 0;
  for (; next != 0 && searched < kMostSearched && used < kMostUsed; next = facts_[next].previous, ++searched) {
    const Fact& fact = facts_[next];
    if (fact.from.block == place.block ? fact.from.position > place.position : !fact.from.block->dominates(place.block))
      continue;
    ++used;
    visit(fact);
  }
}

// By induction: a bound holds if the first value is within it, and each iteration that starts within it ends so.
void Ranges::bound_loop_phi(const Node* phi) {
  const Block& header = *phi->block;
  auto is_entry = [&](const Block* predecessor) { return !header.loop->contains(predecessor); };
  if (std::ranges::count_if(header.predecessors, is_entry) != 1) return;
  auto entry = static_cast<size_t>(std::ranges::find_if(header.predecessors, is_entry) - header.predecessors.begin());
  Range first = range(phi->input(entry), end_of_block(header.predecessors[entry]), kDepth);
  Range known = whole_range(phi->type);
  LoopPhi& result = loop_phis_[phi->id].emplace(LoopPhi{known});
  auto try_bound = [&](Range bound) {
    if (lies_within(known, bound) || !lies_within(first, bound)) return;
    result.range = bound;
    if (Range found = range_of_inputs(phi, kDepth); lies_within(found, bound)) known = found;
    result.range = known;
  };
  try_bound({first.low, known.high});
  try_bound({0, known.high});
  try_bound({known.low, first.high});
  for (size_t edge = 0; edge < phi->inputs.size(); ++edge) {
    if (edge != entry && !is_ordered(phi->input(edge), phi, 0, end_of_block(header.predecessors[edge]), 2)) return;
  }
  result.first_and_largest = phi->input(entry);
}

Range Ranges::range_of_inputs(const Node* phi, int depth) const {
  constexpr size_t kMostInputs = 6;
  if (phi->inputs.size() > kMostInputs) return whole_range(phi->type);
  Range hull = {INT64_MAX, INT64_MIN};
  for (size_t edge = 0; edge < phi->inputs.size(); ++edge)
    hull = hull_of(hull, range(phi->input(edge), end_of_block(phi->block->predecessors[edge]), depth));
  return hull;
}

Range Ranges::range(const Node* value, Place place, int depth) const {
  Range result = range_of(value);
  if (value->is_constant()) return result;
  if (const std::optional<LoopPhi>& phi = loop_phis_[value->id]) {
    result = phi->range;
  } else if (depth > 0) {
    result = narrowed(result, Condition::kEqual, range_of_operation(value, place, depth - 1));
  }
  for_each_fact(value, place, [&](const Fact& fact) {
    result = narrowed(result, fact.condition, depth > 2 ? range(fact.other, place, 1) : range_of(fact.other));
  });
  return result;
}

std::optional<Range> Ranges::exact_range(const Node* sum, Place place, int depth) const {
  if (!sum->is(Opcode::kAdd) && !sum->is(Opcode::kSub) && !sum->is(Opcode::kMul)) return std::nullopt;
  Range a = range(sum->input(0), place, depth), b = range(sum->input(1), place, depth);
  if (sum->is(Opcode::kAdd)) return range_if_it_fits(sum->type, {Wide{a.low} + b.low, Wide{a.high} + b.high});
  if (sum->is(Opcode::kSub)) return range_if_it_fits(sum->type, {Wide{a.low} - b.high, Wide{a.high} - b.low});
  return range_if_it_fits(sum->type,
                          {Wide{a.low} * b.low, Wide{a.low} * b.high, Wide{a.high} * b.low, Wide{a.high} * b.high});
}

Range Ranges::range_of_operation(const Node* value, Place place, int depth) const {
  Range any = whole_range(value->type);
  auto operand = [&](size_t index) { return range(value->input(index), place, depth); };
  switch (value->opcode) {
    case Opcode::kPhi: return value->block->is_loop_header() ? any : range_of_inputs(value, depth);
    case Opcode::kSelect: return hull_of(operand(2), operand(3));
    case Opcode::kConvert: return value->input(0)->type == Type::kInt ? operand(0) : any;
    case Opcode::kMin:
    case Opcode::kMax: {
      Range a = operand(0), b = operand(1);
      if (value->is(Opcode::kMin)) return {std::min(a.low, b.low), std::min(a.high, b.high)};
      return {std::max(a.low, b.low), std::max(a.high, b.high)};
    }
    case Opcode::kAnd:
      for (Range mask : {operand(0), operand(1)}) {
        if (mask.low >= 0) any = {0, std::min(any.high, mask.high)};
      }
      return any;
    case Opcode::kShl:
    case Opcode::kShr:
    case Opcode::kUshr: {
      if (!value->input(1)->is_constant()) return any;
      int count = static_cast<int>(value->input(1)->value) & (value->type == Type::kInt ? 31 : 63);
      Range a = operand(0);
      if (value->is(Opcode::kShl))
        return range_if_it_fits(value->type, {a.low * (Wide{1} << count), a.high * (Wide{1} << count)}).value_or(any);
      return value->is(Opcode::kShr) || a.low >= 0 ? Range{a.low >> count, a.high >> count} : any;
    }
    case Opcode::kDiv:
    case Opcode::kRem: {
      Range a = operand(0), b = operand(1);
      if (b.low <= 0) return any;
      if (value->is(Opcode::kRem)) return {a.low >= 0 ? 0 : 1 - b.high, b.high - 1};
      return a.low >= 0 ? Range{a.low / b.high, a.high / b.low} : any;
    }
    default: return exact_range(value, place, depth).value_or(any);
  }
}

bool Ranges::is_ordered(const Node* low, const Node* high, int64_t gap, Place place, int depth) const {
  constexpr int64_t kLargestGap = int64_t{1} << 40;
  if (low == high) return gap <= 0;
  if (Wide{range(low, place, depth).high} + gap <= range(high, place, depth).low) return true;
  if (depth == 0 || low->type != Type::kInt || std::abs(gap) > kLargestGap) return false;
  auto through = [&](const Node* bound, int64_t slack) {
    return is_ordered(bound, high, gap - slack, place, depth - 1);
  };
  auto lowest = [&](const Node* value) { return range(value, place, 2).low; };

  bool follows = false;
  for_each_fact(low, place, [&](const Fact& fact) {
    if (follows || fact.other->is_constant()) return;
    bool is_less =
        fact.condition == Condition::kLess || (fact.condition == Condition::kBelow && lowest(fact.other) >= 0);
    if (is_less || fact.condition == Condition::kLessEqual) follows = through(fact.other, is_less);
  });
  if (follows) return true;
  switch (low->opcode) {
    case Opcode::kAdd:
      return low->input(1)->is_constant() && exact_range(low, place, 2) &&
             through(low->input(0), -low->input(1)->value);
    case Opcode::kSub: return exact_range(low, place, 2) && through(low->input(0), lowest(low->input(1)));
    case Opcode::kAnd:
      return std::ranges::any_of(low->inputs, [&](const Node* mask) { return lowest(mask) >= 0 && through(mask, 0); });
    case Opcode::kMin: return through(low->input(0), 0) || through(low->input(1), 0);
    case Opcode::kRem: return lowest(low->input(1)) > 0 && through(low->input(1), 1);
    case Opcode::kShr:
    case Opcode::kUshr: return lowest(low->input(0)) >= 0 && through(low->input(0), 0);
    case Opcode::kPhi: {
      const std::optional<LoopPhi>& phi = loop_phis_[low->id];
      return phi && phi->first_and_largest && through(phi->first_and_largest, 0);
    }
    default: return false;
  }
}

std::optional<bool> Ranges::decide(Condition condition, const Node* left, const Node* right, Place place) const {
  constexpr int kOrderDepth = 3;
  if (!is_integral(left->type) || condition >= Condition::kNoBits) return std::nullopt;
  if (static_cast<int>(condition) % 2 != 0) {
    std::optional<bool> opposite = decide(negate(condition, left->type), left, right, place);
    return opposite ? std::optional(!*opposite) : std::nullopt;
  }
  if (condition == Condition::kGreater || condition == Condition::kAbove)
    return decide(commute(condition), right, left, place);
  if (condition == Condition::kEqual) {
    Range a = range_at(left, place), b = range_at(right, place);
    return a.high < b.low || b.high < a.low ? std::optional(false) : std::nullopt;
  }
  if (condition == Condition::kBelow && range_at(left, place).low < 0) return std::nullopt;
  if (is_ordered(left, right, 1, place, kOrderDepth)) return true;
  if (condition == Condition::kLess && is_ordered(right, left, 0, place, kOrderDepth)) return false;
  return std::nullopt;
}

}  // namespace weft::jit
