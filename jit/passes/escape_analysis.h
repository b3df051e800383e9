// Finds the objects that need not exist, for replace_scalars().
//
// An object is virtual from its allocation to the first use that needs it whole. Such a use is an escape; the object is
// then made at the last checkpoint before it, and is real from there on. If paths on which it is virtual and real meet,
// it is made on all of them. That is worth it only if it is made less often than it would have been allocated.
//
// A phi of objects of one class, none of which has another use from there on, is a virtual object too, whose fields are
// phis. It is mixed if it may also be null, or a real object that is only read, as a box from a cache is. A mixed one
// has an identity: that null or real object, or else Graph::stand_in.
//
// All of that needs the graph to have a stand-in. Without one, an object is virtual throughout or not at all.
//
// An object that another holds counts as escaping. Once the holder is gone, the next round finds it.
#pragma once

#include <vector>

#include "jit/ir/graph.h"
#include "objects/object.h"

namespace weft::jit {

// No other thread can see a virtual object's lock, so that is one more member: how often it is held.
inline constexpr int64_t kLockCountOffset = offsetof(Object, lock_word);

// Node::location of a phi that is an identity.
inline constexpr uint32_t kIdentityLocation = 1;

struct VirtualMember {
  int64_t offset;
  BasicType type;
  uint32_t location;
  bool is_read_through_phi = false;
};

// Allocations and the phis that join them.
struct VirtualFamily {
  Node* allocation;  // Any one, for its inputs.
  std::vector<Node*> objects = {};
  std::vector<VirtualMember> members = {};
  bool is_mixed = false;
};

// Gives each escape of the objects that it returns a Materialize to use instead. What is left of their uses are loads
// and stores of whole members, locking, ClassOf, tests against other values, states, and phis of the same family.
std::vector<VirtualFamily> analyze_escapes(Graph& graph);

inline bool is_locking(const Node& node) { return node.is(Opcode::kMonitorEnter) || node.is(Opcode::kMonitorExit); }

}  // namespace weft::jit
