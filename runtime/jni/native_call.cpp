// Calls a native method: at first from the interpreter, and once it is hot through a stub for its signature.
#include <map>
#include <vector>

#include "base/mutex.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jni/call_stubs.h"
#include "runtime/jni/native_lookup.h"
#include "runtime/jni/values.h"
#include "runtime/observation/observer.h"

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

// On success the thread is in a safe region.
Result<void*> enter_native_method(Thread& self, NativeCallScope& scope) {
  void* function = TRY(native_function_of(self, *self.last_frame.interpreted()->method));
  TRY(prepare_native_call(self));
  scope.begin(self);
  self.enter_safe_region();
  return function;
}

[[gnu::always_inline]] inline Slot leave_native_method(Thread& self, NativeCallScope& scope, uint64_t bits) {
  resume_after_native_call(self);
  if (self.observer) [[unlikely]]
    self.observer->after_native_call(self);
  // A function that throws may return anything.
  Slot result = self.pending_exception ? 0 : slot_from_native(bits, self.last_frame.interpreted()->method->result_type);
  scope.end(self);
  return result;
}

void* begin_jni_call(Thread& self, NativeCallScope& scope) {
  Result<void*> function = enter_native_method(self, scope);
  if (!function.ok()) unwind_to(self, self.last_frame);
  return function.value();
}

Slot end_jni_call(Thread& self, NativeCallScope& scope, uint64_t bits) {
  Slot result = leave_native_method(self, scope, bits);
  if (self.pending_exception) unwind_to(self, self.last_frame);
  return result;
}

// Methods that pass the same things in the same places share a stub, which is never freed. Null if there is no room.
const void* jni_stub_for(const Method& method) {
  CallStubPlan plan{.kind = CallStubPlan::kJni,
                    .argument_slots = method.argument_slots,
                    .result_type = method.result_type,
                    .begin = begin_jni_call,
                    .end = end_jni_call};
  std::vector<uint32_t> shape = {plan.argument_slots, static_cast<uint32_t>(plan.result_type)};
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
  Method& method = *frame.method;
  count_jni_call(method);
  NativeArguments arguments;
  marshal_arguments(self, frame, arguments);
  NativeCallScope scope;
  Result<void*> function = enter_native_method(self, scope);
  if (!function.ok()) return 0;
  NativeResult result = weft_system_v_call(function.value(), &arguments);
  return leave_native_method(self, scope, travels_in_xmm(method.result_type) ? result.xmm0 : result.rax);
}

}  // namespace weft
