#include "runtime/foreign/downcalls.h"

#include "objects/code_cache.h"
#include "runtime/foreign/signatures.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/invoke/call_sites.h"
#include "runtime/jni/call_stubs.h"
#include "runtime/natives/builtins.h"
#include "threads/handles.h"

namespace weft {
namespace {

constinit KnownMethod link_to_native("java/lang/invoke/MethodHandle", "linkToNative",
                                     "([Ljava/lang/Object;)Ljava/lang/Object;");

// It is only called. Frames name the primitive, which outlives it.
struct Downcall : Method {
  std::span<std::byte> code;
};

template <bool kIsCritical>
void* begin_downcall(Thread& self, NativeCallScope& /*scope*/) {
  if (!prepare_native_call(self).ok()) unwind_to(self, self.last_frame);
  if (!kIsCritical) self.enter_safe_region();
  return nullptr;
}

Slot end_downcall(Thread& self, NativeCallScope& /*scope*/, uint64_t result) {
  resume_after_native_call(self);
  // The function may have found its JNIEnv.
  if (self.pending_exception) unwind_to(self, self.last_frame);
  return result;
}

// An object stands for a heap segment. The long after it is the offset, and has no storage of its own.
std::vector<NativeArgument> downcall_arguments(std::string_view descriptor, Ref storages) {
  std::vector<NativeArgument> arguments;
  uint32_t slot = 0;
  int32_t index = 0;
  for_each_parameter(descriptor, [&](std::string_view parameter) {
    BasicType type = basic_type_of(parameter[0]);
    auto source = type == BasicType::kReference ? NativeArgument::kHeapAddress : NativeArgument::kValue;
    if (load_element<Ref>(storages, index)) arguments.push_back({source, slot, argument_place(storages, index)});
    slot += slots_of(type);
    ++index;
  });
  return arguments;
}

// The storages already say whether there is a result buffer, and errno is the only state to capture.
Result<Downcall*> make_downcall(Thread& self, Ref method_type, Ref /*abi*/, Ref argument_storages, Ref result_storages,
                                bool /*has_result_buffer*/, int32_t /*captured_state*/, bool needs_transition) {
  CallStubPlan plan{.kind = needs_transition ? CallStubPlan::kForeign : CallStubPlan::kCritical,
                    .results = result_places(result_storages),
                    .begin = needs_transition ? begin_downcall<false> : begin_downcall<true>,
                    .end = end_downcall};
  Rooted storages(self, argument_storages);
  std::string descriptor = TRY(descriptor_of_method_type(self, method_type));
  plan.arguments = downcall_arguments(descriptor, storages.get());

  descriptor.insert(descriptor.find(')'), "Ljava/lang/Object;");
  const Method* primitive = TRY(method_handle_primitive(self, *TRY(link_to_native.get(self)), descriptor));
  plan.frame_method = primitive;
  plan.argument_slots = primitive->argument_slots;
  plan.result_type = primitive->result_type;
  std::span<std::byte> code = generate_call_stub(plan);
  if (code.empty()) return nullptr;
  auto* downcall = new Downcall{*primitive, code};
  downcall->entry.store_relaxed(code.data());  // Relaxed: the NativeEntryPoint publishes it.
  return downcall;
}

bool free_downcall(Thread& /*self*/, int64_t address) {
  auto* downcall = from_slot<Downcall*>(address);
  free_code(downcall->code);
  delete downcall;
  return true;
}

const BuiltinClass kDowncallBuiltins(
    kNativeEntryPoint,
    {
        kNothingToRegister,
        builtin<make_downcall>("makeDowncallStub",
                               "(Ljava/lang/invoke/MethodType;Ljdk/internal/foreign/abi/ABIDescriptor;"
                               "[Ljdk/internal/foreign/abi/VMStorage;[Ljdk/internal/foreign/abi/VMStorage;ZIZ)J"),
        builtin<free_downcall>("freeDowncallStub0", "(J)Z"),
    });

}  // namespace
}  // namespace weft
