// Calls a native method by the System V convention.
#include "objects/descriptor.h"
#include "runtime/jni/local_frames.h"
#include "runtime/jni/native_lookup.h"
#include "runtime/jni/values.h"
#include "runtime/natives/unsafe_faults.h"
#include "runtime/observation/observer.h"
#include "runtime/support/exceptions.h"

namespace weft {

// system_v_call.S knows this layout. It loads every register, in use or not.
struct NativeArguments {
  uint64_t integers[6];
  uint64_t floats[8];
  size_t stack_count = 0;
  uint64_t stack[256];
  size_t integer_count = 0;
  size_t float_count = 0;

  void add_integer(uint64_t bits) {
    (integer_count < std::size(integers) ? integers[integer_count++] : stack[stack_count++]) = bits;
  }
  void add_float(uint64_t bits) {
    (float_count < std::size(floats) ? floats[float_count++] : stack[stack_count++]) = bits;
  }
};
static_assert(offsetof(NativeArguments, floats) == 48 && offsetof(NativeArguments, stack_count) == 112 &&
              offsetof(NativeArguments, stack) == 120);

struct NativeResult {
  uint64_t rax, xmm0;
};

extern "C" NativeResult weft_system_v_call(void* function, const NativeArguments* arguments);

namespace {

bool travels_in_xmm(BasicType type) { return type == BasicType::kFloat || type == BasicType::kDouble; }

// The frame's slots are roots already, so they serve as local references.
void marshal_arguments(Thread& self, InterpretedFrame& frame, NativeArguments& arguments) {
  const Method& method = *frame.method;
  Slot* next = frame.locals();
  arguments.add_integer(to_slot(env_of(self)));
  arguments.add_integer(method.is_static() ? to_slot(method.holder->mirror_root) : to_slot(next--));
  for_each_parameter(method.descriptor->view(), [&](std::string_view parameter) {
    BasicType type = basic_type_of(parameter[0]);
    if (type == BasicType::kReference)
      arguments.add_integer(*next ? to_slot(next) : 0);
    else if (travels_in_xmm(type))
      arguments.add_float(*next);
    else
      arguments.add_integer(*next);
    next -= slots_of(type);
  });
}

}  // namespace

Slot call_native_method(Thread& self, InterpretedFrame& frame) {
  if (!check_c_stack(self).ok() || !check_deferred_fault(self).ok()) return 0;
  Result<void*> function = native_function_of(self, *frame.method);
  if (!function.ok()) return 0;

  if (self.observer) self.observer->before_native_call(self);
  NativeCallScope scope(self);
  NativeArguments arguments;
  marshal_arguments(self, frame, arguments);
  BasicType type = frame.method->result_type;
  NativeResult result;
  {
    SafeRegion in_native(self);
    result = weft_system_v_call(function.value(), &arguments);
  }
  // A function that throws may return anything.
  if (self.pending_exception) return 0;
  return slot_from_native(travels_in_xmm(type) ? result.xmm0 : result.rax, type);
}

}  // namespace weft
