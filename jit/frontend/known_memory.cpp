#include "jit/frontend/known_memory.h"

#include <algorithm>

#include "jit/ir/places.h"

namespace weft::jit {
namespace {

// Passes copy and move nodes, so their numbers do not tell which came first.
bool is_older_or_new(const Node* value) {
  return value->is(Opcode::kNew) || value->is(Opcode::kNewArray) || value->is(Opcode::kParameter) ||
         value->is_floating_constant();
}

bool is_other_than_new(const Node* object, const Node* other) {
  if ((!object->is(Opcode::kNew) && !object->is(Opcode::kNewArray)) || other == object) return false;
  return is_older_or_new(other) || (other->block && other->block->dominator_depth < object->block->dominator_depth);
}

bool may_overlap(const Node& a, const Node& b) {
  if (a.location != b.location && a.location != kAnyLocation && b.location != kAnyLocation) return false;
  if (is_other_than_new(a.input(0), b.input(0)) || is_other_than_new(b.input(0), a.input(0))) return false;
  return !lie_side_by_side(a, b);
}

}  // namespace

template <typename Predicate>
void KnownMemory::forget_if(Predicate&& predicate) {
  count_ = std::remove_if(accesses_.begin(), accesses_.begin() + count_, predicate) - accesses_.begin();
}

Node* KnownMemory::find(const Node& load) const {
  for (size_t i = count_; i-- > 0;) {
    Node* known = accesses_[i];
    if (has_same_place(*known, load)) return known;
  }
  return nullptr;
}

void KnownMemory::update(Node* node) {
  uint16_t effects = node->effects();
  if (effects & kOrders) keep_immutable();
  if (node->is(Opcode::kCallLeaf) && (effects & kWrites))
    forget_if([&](const Node* known) { return known->location == node->location || known->location == kAnyLocation; });
  if (!has_address(node->opcode)) return;
  // A later plain load must not see an older value than an opaque one did.
  if (!node->is(Opcode::kLoad) || node->mode == AccessMode::kOpaque)
    forget_if([&](const Node* known) { return may_overlap(*known, *node); });
  if (node->opcode > Opcode::kStore || !may_merge_or_remove(node->mode)) return;
  if (count_ == kCapacity) count_ = std::shift_left(accesses_.begin(), accesses_.end(), 1) - accesses_.begin();
  accesses_[count_++] = node;
}

void KnownMemory::keep_immutable() {
  forget_if([](const Node* known) { return !(known->flags & kImmutable); });
}

void KnownMemory::forget_what_may_change(const Node& node) {
  uint16_t effects = node.effects();
  if ((effects & kOrders) || ((effects & kWrites) && node.location == kAnyLocation)) keep_immutable();
  if (effects & kWrites)
    forget_if([&](const Node* known) { return known->location == node.location || known->location == kAnyLocation; });
}

void KnownMemory::intersect(const KnownMemory& other) {
  auto others = std::span(other.accesses_.begin(), other.count_);
  forget_if([&](Node* known) { return std::find(others.begin(), others.end(), known) == others.end(); });
}

}  // namespace weft::jit
