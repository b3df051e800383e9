// How compiled code reaches the seam for nondeterminism, for an observer that only watches.
//
// An Observe node follows each load, and comes before each store, that the observer must know of. Its code returns at
// once if the variable's shadow shows that there is nothing new. Otherwise it puts its operands in Thread::watch and
// calls the site's handler.
#pragma once

#include <compare>
#include <optional>
#include <vector>

#include "objects/class.h"

namespace weft {
class Thread;
}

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
  kClassUse,  // Acquires the initialisation of the field's class.
  // Of a lock of java.util.concurrent. The operand is the value that is stored, which is zero as the thread lets go.
  kNewOwner,
  kNewReader,
  // Acquires of a StampedLock's state. What is read between the two is thrown away if it raced.
  kBeginOptimism,
  kEndOptimism,
};

enum class ObservedPlace : uint8_t {
  kField,
  kElement,  // The position is its index. For a read or a write, the code passes the address of its shadow as operand.
  kOffset,   // The position is as for Unsafe, and the object may be null.
  kRange,    // As many elements as the operand says, from the position. The object may be anything.
  kObject,   // Its monitor, if anything.
};

struct SourcePosition {
  Method* method;
  uint32_t bci;

  auto operator<=>(const SourcePosition&) const = default;
};

struct ObservedAction {
  Observed action;
  ObservedPlace place;
  BasicType type = BasicType::kVoid;
  const Field* field = nullptr;
  // Of a read or a write: the scopes of its compiled frame, innermost first.
  std::vector<SourcePosition> scopes = {};

  auto operator<=>(const ObservedAction&) const = default;
};

struct ObservedSite : ObservedAction {
  // Runs on the C stack, reaches no safepoint, and keeps every register but r11.
  using Handler = void(__attribute__((preserve_all)) *)(Thread& self, const ObservedSite& site);

  // These are the observer's; see RuntimeEntries::prepare_site.
  Handler handler = nullptr;
  uint32_t shadow_offset = 0;
  uint16_t spot = 0;
  bool is_in_program = false, is_narrow = false;
  mutable Shared<uint32_t> bare_trace = 0;
};

// Whether `method` accesses memory only for its caller, as VarHandle's and Unsafe's do.
bool acts_for_caller(const Method& method);

// Bytes and chars are mostly text on its way through the library, and are checked only where the program touches them.
inline bool checks_elements(const Method& accessor, BasicType type) {
  return size_of(type) < sizeof(int32_t) ? accessor.holder->is_program : accessor.holder->is_checked;
}

// Whether a plain store to an element of that type is a release: the library fences it in a way of its own.
bool releases_elements(const Method& accessor, BasicType type);

// Null unless `object` is a class's mirror and has one there.
[[gnu::always_inline]] inline const Field* static_field_at(Ref object, size_t offset) {
  if (object->klass()->shape != Shape::kMirror) return nullptr;
  for (const Field& field : class_of_mirror(object)->fields) {
    if (field.is_static() && field.offset == offset) return &field;
  }
  return nullptr;
}

// What an instruction's access to a field amounts to, if anything.
std::optional<Observed> action_on_field(const Field& field, const Method& accessor, bool is_store);

}  // namespace weft::jit
