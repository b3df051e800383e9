// Calls a native method: at first from the interpreter, and once it is hot through a stub for its signature.
#include <map>
#include <memory>
#include <vector>

#include "base/mutex.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jni/call_stubs.h"
#include "runtime/jni/local_frames.h"
#include "runtime/jni/native_lookup.h"
#include "runtime/jni/values.h"

namespace weft {

// system_v_call.S knows this layout. It loads every register, in use or not.
struct NativeArguments {
  NativeRegisters registers;
  size_t stack_count = 0;
  uint64_t stack[256];
};
static_assert(offsetof(NativeArguments, stack_count) == 112 && offsetof(NativeArguments, stack) == 120);

struct NativeResult {
  uint64_t rax, xmm0;
};

extern "C" NativeResult weft_system_v_call(void* function, const NativeArguments* arguments);

namespace {

void marshal_arguments(Thread& self, InterpretedFrame& frame, NativeArguments& arguments) {
  Slot* locals = frame.locals();
  auto value_of = [&](const NativeArgument& argument) -> uint64_t {
    Slot* slot = locals - argument.slot;
    switch (argument.source) {
      case NativeArgument::kEnvironment: return to_slot(env_of(self));
      case NativeArgument::kClass: return to_slot(frame.method->holder->mirror_root);
      case NativeArgument::kHandle: return *slot ? to_slot(slot) : 0;
      default: return *slot;
    }
  };
  for_each_jni_argument(*frame.method, [&](const NativeArgument& argument) {
    arguments.registers.at(argument.place, arguments.stack) = value_of(argument);
    arguments.stack_count += argument.place.kind == NativePlace::kStack;
  });
}

[[gnu::always_inline]] inline Result<void*> prepare_jni_call(Thread& self, InterpretedFrame& frame) {
  void* function = TRY(native_function_of(self, *frame.method));
  TRY(prepare_native_call(self, frame));
  return function;
}

// A function that throws may return anything.
Slot result_of_jni_call(Thread& self, const Method& method, uint64_t bits) {
  return self.pending_exception ? 0 : slot_from_native(bits, method.result_type);
}

void* begin_jni_call(Thread& self, void* scope) {
  Result<void*> function = prepare_jni_call(self, *self.last_frame.interpreted());
  if (!function.ok()) unwind_to(self, self.last_frame);
  new (scope) NativeCallScope(self);
  self.enter_safe_region();
  return function.value();
}

Slot end_jni_call(Thread& self, void* scope, uint64_t bits) {
  self.leave_safe_region();
  Slot result = result_of_jni_call(self, *self.last_frame.interpreted()->method, bits);
  std::destroy_at(static_cast<NativeCallScope*>(scope));
  if (self.pending_exception) unwind_to(self, self.last_frame);
  return result;
}

// Methods that pass the same things in the same places share a stub, which is never freed. Null if there is no room.
const void* jni_stub_for(const Method& method) {
  CallStubPlan plan{.argument_slots = method.argument_slots,
                    .results = {{travels_in_xmm(method.result_type) ? NativePlace::kVector : NativePlace::kInteger}},
                    .scope_bytes = sizeof(NativeCallScope),
                    .begin = begin_jni_call,
                    .end = end_jni_call};
  std::vector<uint32_t> shape = {plan.argument_slots, plan.results[0].kind};
  for_each_jni_argument(method, [&](const NativeArgument& argument) {
    plan.arguments.push_back(argument);
    shape.insert(shape.end(), {argument.source, argument.slot, argument.place.kind});
  });
  static constinit Mutex mutex;
  [[clang::no_destroy]] static std::map<std::vector<uint32_t>, const void*> stubs;
  MutexLock lock(mutex);
  const void*& stub = stubs[shape];
  if (!stub) stub = generate_call_stub(plan).data();
  return stub;
}

// Only the interpreter takes a method's lock, or offers a call to a routine.
void count_jni_call(Method& method) {
  int32_t left = method.calls_left.load_relaxed();
  method.calls_left.store_relaxed(left > 0 ? left - 1 : INT32_MAX);
  if (left > 0 || method.is_synchronized() || method.builtin_index != 0) return;
  // Pairs with the acquire of each call: publishes the code.
  if (const void* stub = jni_stub_for(method)) method.entry.store_release(stub);
}

}  // namespace

Slot call_native_method(Thread& self, InterpretedFrame& frame) {
  Result<void*> function = prepare_jni_call(self, frame);
  if (!function.ok()) return 0;
  count_jni_call(*frame.method);

  NativeCallScope scope(self);
  NativeArguments arguments;
  marshal_arguments(self, frame, arguments);
  NativeResult result;
  {
    SafeRegion in_native(self);
    result = weft_system_v_call(function.value(), &arguments);
  }
  return result_of_jni_call(self, *frame.method, travels_in_xmm(frame.method->result_type) ? result.xmm0 : result.rax);
}

}  // namespace weft
