#include "runtime/interpreter/calls.h"

#include "runtime/interpreter/transitions.h"
#include "runtime/loading/resolution.h"
#include "runtime/observation/observer.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

Slot* free_java_stack(const Thread& self) {
  FrameLink newest = self.last_frame;
  if (newest.is_empty()) return self.stack_base;
  if (!newest.is_interpreted()) return newest.return_slot() - kSavedRegisterSlots;
  return newest.interpreted()->stack() - newest.interpreted()->method->max_stack;
}

}  // namespace

Result<Slot> call_with_slots(Thread& self, Method& method, std::span<const Slot> arguments) {
  WEFT_ASSERT(!self.pending_exception && arguments.size() == method.argument_slots);
  TRY(check_c_stack(self));
  if (self.observer) self.observer->on_upcall(self, method);
  // Slot by slot: they have just been stored, and a wider load would wait for those stores.
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < arguments.size(); ++i) self.arguments[i] = arguments[i];
  Slot result = interpreter::weft_call_java(&self, &method, free_java_stack(self));
  if (self.observer) self.observer->on_upcall_return(self, method);
  if (self.pending_exception) return Thrown{};
  return result;
}

Result<Slot> call_virtual_with_slots(Thread& self, Method& resolved, std::span<const Slot> arguments) {
  Ref receiver = from_slot<Ref>(arguments[0]);
  if (!receiver) return throw_null_pointer(self);
  Method* selected = receiver->klass()->select(&resolved);
  if (!selected) return throw_selection_error(self, *receiver->klass(), resolved);
  return call_with_slots(self, *selected, arguments);
}

}  // namespace weft
