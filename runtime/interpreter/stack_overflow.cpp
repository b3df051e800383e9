#include "runtime/interpreter/stack_overflow.h"

#include "runtime/support/exceptions.h"
#include "threads/stack_walk.h"

namespace weft {

Result<> claim_reserved_stack(Thread& self, const Slot* end) {
  constexpr size_t kReservedSlots = Thread::kStackSlack / 4 / sizeof(Slot);
  constexpr int kActivationsSearched = 200;
  bool is_reserved = false;
  if (end >= self.stack_limit - kReservedSlots) {
    int left = kActivationsSearched;
    walk_activations(self, [&](Method& method, uint32_t /*bci*/) {
      is_reserved = method.has_reserved_stack_access;
      return !is_reserved && --left > 0;
    });
  }
  return is_reserved ? Result<>() : throw_stack_overflow(self);
}

}  // namespace weft
