// How compiled code reaches the seam for nondeterminism, for an observer that only watches.
//
// An Observe node follows each load, and comes before each store, that the observer must know of. Its code returns at
// once if the variable's shadow shows that there is nothing new. Otherwise it puts its operands in Thread::watch and
// calls RuntimeEntries::observe with its site.
#pragma once

#include <compare>
#include <vector>

#include "objects/class.h"

namespace weft::jit {

enum class Observed : uint8_t {
  kRead,
  kWrite,
  kAcquire,
  kRelease,
  kUpdate,  // Both of those, ahead of an atomic update.
  kOpaqueLoad,
  kOpaqueStore,  // The operand is the value, if that is a reference.
  kAcquireFence,
  kReleaseFence,
  kFullFence,
  kNewOwner,  // Of a lock of java.util.concurrent. The operand is the thread, or null.
};

enum class ObservedPlace : uint8_t {
  kField,
  kElement,  // The position is its index.
  kOffset,   // The position is as for Unsafe, and the object may be null.
  kRange,    // As many elements as the operand says, from the position. The object may be anything.
  kObject,   // Its monitor, if anything.
};

struct SourcePosition {
  Method* method;
  uint32_t bci;

  auto operator<=>(const SourcePosition&) const = default;
};

struct ObservedSite {
  Observed action;
  ObservedPlace place;
  BasicType type = BasicType::kVoid;
  const Field* field = nullptr;
  // Of a read or a write: the scopes of its compiled frame, innermost first.
  std::vector<SourcePosition> scopes = {};

  auto operator<=>(const ObservedSite&) const = default;
};

// Whether `method` accesses memory only for its caller, as VarHandle's and Unsafe's do.
inline bool acts_for_caller(const Method& method) {
  std::string_view name = method.holder->name->view();
  return !method.holder->is_checked && (method.kind != MethodKind::kBytecode || name.starts_with("java/lang/invoke/") ||
                                        name.ends_with("misc/Unsafe"));
}

// Bytes and chars are mostly text on its way through the library, and are checked only where the program touches them.
inline bool checks_elements(const Method& accessor, BasicType type) {
  return size_of(type) < sizeof(int32_t) ? accessor.holder->is_program : accessor.holder->is_checked;
}

inline bool is_lock_owner(const Field& field) {
  return field.name->view() == "exclusiveOwnerThread" && !field.holder->is_checked;
}

}  // namespace weft::jit
