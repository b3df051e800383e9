#include "jit/passes/vector_plan.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "jit/backend.h"

namespace weft::jit {

bool VectorPlan::make() {
  return has_simple_shape() && choose_lanes() && find_reductions() &&
         std::ranges::all_of(body, [&](const Node* node) { return is_supported_here(*node); }) && find_alias_tests();
}

bool VectorPlan::has_simple_shape() {
  constexpr size_t kMostBodyNodes = 64;
  constexpr int64_t kLargestStep = 64;
  const Block& header = *loop.header;
  if (!entry.exists() || header.is_cold || header.predecessors.size() != 2 ||
      entry.spine().size() != loop.end - header.index)
    return false;
  std::optional<Counter> found = find_counter(loop, entry);
  if (!found || found->test != &header || std::abs(found->step) > kLargestStep ||
      !std::has_single_bit(static_cast<uint64_t>(std::abs(found->step))))
    return false;
  counter = *found;
  strides.find_in(loop);
  for (const Block* block : entry.spine()) {
    if (block != &header && (!block->phis.empty() || !block->terminator()->is(Opcode::kJump))) return false;
    for (Node* node : std::span(block->nodes).first(block->nodes.size() - 1)) {
      if (strides.of(node) || (node == header.nodes[0] && node->is(Opcode::kPoll))) continue;
      if (block == &header || body.size() == kMostBodyNodes) return false;
      // The scalar body keeps the object alive at every poll.
      if (is_watched_load(*node) || (node->is(Opcode::kKeepAlive) && entry.is_invariant(node->input(0)))) continue;
      bool is_watch = node->is(Opcode::kGuard) && is_watched_load(*node->input(0)) && node->input(1)->is_constant();
      (is_watch ? watches : body).push_back(node);
    }
  }
  return true;
}

bool VectorPlan::is_watched_load(const Node& node) const {
  return node.is(Opcode::kLoad) && !entry.is_invariant(&node) && node.mode == AccessMode::kOpaque &&
         node.type == Type::kInt && node.location != kAnyLocation && node.input(0)->type == Type::kRef &&
         entry.is_invariant(node.input(0)) && node.input(1)->is_constant(0);
}

// Lanes are as wide as the elements that are stored, or else as the values that are accumulated.
bool VectorPlan::choose_lanes() {
  std::vector<uint32_t> sizes;
  for (const Node* node : body) {
    if (node->is(Opcode::kStore)) sizes.push_back(size_of(node->memory_type));
    if (has_address(node->opcode)) descends = strides.of_address(*node).value_or(0) < 0;
  }
  for (const Node* phi : loop.header->phis) {
    if (!strides.of(phi)) sizes.push_back(phi->type == Type::kLong ? 8 : 4);
  }
  if (sizes.empty()) return false;
  lane_size = sizes[0];
  return std::ranges::all_of(sizes, [&](uint32_t size) { return size == lane_size; });
}

BasicType VectorPlan::lane_for(Type type) const {
  if (type == Type::kFloat) return lane_size == 4 ? BasicType::kFloat : BasicType::kVoid;
  if (type == Type::kDouble) return lane_size == 8 ? BasicType::kDouble : BasicType::kVoid;
  if (type == Type::kLong) return lane_size == 8 ? BasicType::kLong : BasicType::kVoid;
  if (type != Type::kInt || lane_size == 8) return BasicType::kVoid;
  return lane_size == 4 ? BasicType::kInt : lane_size == 2 ? BasicType::kShort : BasicType::kByte;
}

size_t VectorPlan::uses_in_loop(const Node* value) const {
  size_t uses = 0;
  for (const Node* node : body)
    uses += static_cast<size_t>(std::count(node->inputs.begin(), node->inputs.end(), value));
  for (const Node* phi : loop.header->phis) uses += next_value(phi) == value;
  return uses;
}

// The phi goes through a chain of one associative operation, and nothing else in the loop sees it on the way.
std::optional<Opcode> VectorPlan::accumulation_of(const Node* phi) const {
  std::optional<Opcode> opcode;
  const Node* link = phi;
  for (const Node* node : body) {
    if (std::find(node->inputs.begin(), node->inputs.end(), link) == node->inputs.end()) continue;
    Opcode operation = node->is(Opcode::kSub) && node->input(0) == link ? Opcode::kAdd : node->opcode;
    if (uses_in_loop(link) != 1 || !(effects_of(operation) & kCommutes) || opcode.value_or(operation) != operation)
      return std::nullopt;
    opcode = operation;
    link = node;
  }
  return link == next_value(phi) && uses_in_loop(link) == 1 ? opcode : std::nullopt;
}

bool VectorPlan::find_reductions() {
  return std::ranges::all_of(loop.header->phis, [&](Node* phi) {
    if (strides.of(phi)) return true;
    std::optional<Opcode> opcode = is_integral(phi->type) ? accumulation_of(phi) : std::nullopt;
    // Folding the lanes of a product of longs would take more registers than a Reduce has.
    if (!opcode || (opcode == Opcode::kMul && phi->type == Type::kLong)) return false;
    reductions.push_back({phi, *opcode});
    return true;
  });
}

// An int index is valid in every iteration, and so does not wrap.
bool VectorPlan::is_access_supported(const Node& access) const {
  if (access.mode != AccessMode::kPlain || access.memory_type == BasicType::kReference) return false;
  constexpr int64_t kLargestOffset = 1 << 30;
  int64_t size = size_of(access.memory_type);
  bool can_widen = access.type == Type::kInt && lane_size >= 4 && size < lane_size;
  return strides.of_address(access) == (descends ? -size : size) && (size == lane_size || can_widen) &&
         std::abs(access.value) < kLargestOffset &&
         (access.input(0)->type == Type::kRef || access.input(1)->is_constant(0));
}

bool VectorPlan::is_transparent(const Node& node) const {
  if (node.is(Opcode::kNarrow)) return size_of(node.memory_type) >= lane_size;
  if (node.is(Opcode::kBitcast))
    return lane_for(node.type) != BasicType::kVoid && lane_for(node.input(0)->type) != BasicType::kVoid;
  return node.is(Opcode::kConvert) && node.type == Type::kLong && lane_size == 8 && node.input(0)->type == Type::kInt &&
         node.input(0)->is(Opcode::kLoad) && !entry.is_invariant(node.input(0));
}

// What has a stride is a value too, in lanes of its own size.
bool VectorPlan::has_vector(const Node* value) const {
  if (entry.is_invariant(value)) return true;
  if (strides.of(value)) return lane_size >= 4 && lane_for(value->type) != BasicType::kVoid;
  return !is_watched_load(*value);
}

bool VectorPlan::is_supported_here(const Node& node) const {
  if (node.is(Opcode::kLoad)) return is_access_supported(node);
  std::span<Node* const> operands = node.inputs.subspan(node.is(Opcode::kStore) ? 2 : 0);
  if (!std::ranges::all_of(operands, [&](const Node* input) { return has_vector(input); })) return false;
  if (node.is(Opcode::kStore)) return is_access_supported(node) && lane_for(node.input(2)->type) != BasicType::kVoid;
  if (is_transparent(node)) return true;
  BasicType lane = lane_for(node.type);
  if (lane == BasicType::kVoid) return false;
  if (node.is(Opcode::kConvert)) return lane_size == 4 && lane_for(node.input(0)->type) != BasicType::kVoid;
  if (!has_condition(node.opcode))
    return is_supported(node.opcode, lane) && (!is_shift(node) || node.input(1)->is_constant());
  // Narrow lanes lack the bits that a comparison needs.
  Type compared = node.input(0)->type;
  return lane_size >= 4 && lane_for(compared) != BasicType::kVoid &&
         (is_floating(compared) || node.condition < Condition::kBelow);
}

bool VectorPlan::find_alias_tests() {
  constexpr size_t kMostTests = 6;
  for (Node* store : body) {
    if (!store->is(Opcode::kStore)) continue;
    auto may_touch = [&](const Node* other) {
      return other->location == store->location || other->location == kAnyLocation || store->location == kAnyLocation;
    };
    if (std::ranges::any_of(watches, [&](const Node* watch) { return may_touch(watch->input(0)); })) return false;
    for (Node* other : body) {
      if (has_address(other->opcode) && may_touch(other) && !keep_apart(store, other)) return false;
    }
  }
  return distinct_objects.size() + distant_accesses.size() <= kMostTests;
}

// Two accesses touch the same bytes only in the same iteration if their addresses are computed alike. Otherwise their
// objects have to differ, or their addresses outside the heap to lie far enough apart.
bool VectorPlan::keep_apart(Node* store, Node* other) {
  Pair bases = {store->input(0), other->input(0)};
  bool is_alike = other->input(1) == store->input(1) && other->shift == store->shift && other->value == store->value;
  if (bases.first->type == Type::kLong && bases.second->type == Type::kLong) {
    if (!(is_alike && bases.first == bases.second) && std::ranges::count(distant_accesses, Pair{other, store}) == 0)
      distant_accesses.emplace_back(store, other);
    return true;
  }
  if (bases.first->type != bases.second->type) {
    // Unsafe reaches outside the heap from null.
    const Node* in_object = bases.first->type == Type::kRef ? store : other;
    if (in_object->input(1)->type == Type::kInt) return true;
    bases = {in_object->input(0), graph_.null_constant()};
  } else if (is_alike) {
    return true;
  }
  if (std::ranges::count(distinct_objects, bases) == 0) distinct_objects.push_back(bases);
  return bases.first != bases.second;
}

}  // namespace weft::jit
