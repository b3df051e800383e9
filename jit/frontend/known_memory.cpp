#include "jit/frontend/known_memory.h"

#include <algorithm>

#include "objects/basic_type.h"

namespace weft::jit {
namespace {

// Nodes are numbered as they are built, and a value from before an allocation cannot be its object.
bool is_allocated_after(const Node* object, const Node* other) {
  return (object->is(Opcode::kNew) || object->is(Opcode::kNewArray)) &&
         (other->id < object->id || other->is_floating_constant());
}

bool has_same_base_and_index(const Node& a, const Node& b) {
  return a.input(0) == b.input(0) && a.input(1) == b.input(1) && a.shift == b.shift;
}

bool may_overlap(const Node& a, const Node& b) {
  if (a.location != b.location && a.location != kAnyLocation && b.location != kAnyLocation) return false;
  if (is_allocated_after(a.input(0), b.input(0)) || is_allocated_after(b.input(0), a.input(0))) return false;
  if (!has_same_base_and_index(a, b)) return true;
  auto end_of = [](const Node& access) {
    return access.value + (access.flags & kRawReference ? sizeof(Slot) : size_of(access.memory_type));
  };
  return a.value < static_cast<int64_t>(end_of(b)) && b.value < static_cast<int64_t>(end_of(a));
}

}  // namespace

template <typename Predicate>
void KnownMemory::forget_if(Predicate&& predicate) {
  count_ = std::remove_if(accesses_.begin(), accesses_.begin() + count_, predicate) - accesses_.begin();
}

Node* KnownMemory::find(const Node& load) const {
  for (size_t i = count_; i-- > 0;) {
    Node* known = accesses_[i];
    if (known->value == load.value && has_same_base_and_index(*known, load) && known->memory_type == load.memory_type)
      return known;
  }
  return nullptr;
}

void KnownMemory::update(Node* node) {
  uint16_t effects = node->effects();
  if (effects & kSafepoint) newest_object_ = node->is(Opcode::kNew) ? node : nullptr;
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
  newest_object_ = nullptr;
}

void KnownMemory::intersect(const KnownMemory& other) {
  auto others = std::span(other.accesses_.begin(), other.count_);
  forget_if([&](Node* known) { return std::find(others.begin(), others.end(), known) == others.end(); });
  if (newest_object_ != other.newest_object_) newest_object_ = nullptr;
}

}  // namespace weft::jit
