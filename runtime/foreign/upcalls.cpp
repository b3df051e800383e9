// Calls from C to Java through the foreign linker.
//
// The address that C gets is a trampoline in the code cache. It jumps to upcall_entry.S, which saves the registers
// for weft_run_upcall. Nothing of an upcall is touched once its method handle runs, so that may close its arena.
#include <alloca.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>

#include "objects/code_cache.h"
#include "runtime/foreign/signatures.h"
#include "runtime/interpreter/calls.h"
#include "runtime/invoke/member_names.h"
#include "runtime/jni/functions.h"
#include "runtime/launch/vm.h"
#include "runtime/natives/builtins.h"

namespace weft {

struct Upcall {
  struct Parameter {
    NativePlace place;
    uint32_t slot;
  };
  struct Results {
    NativePlace places[2];
    size_t count;
  };

  // A global one, of the method handle. Its form is shared and may get another entry, so that is read at each call.
  Ref* handle;
  std::vector<Parameter> parameters;
  uint32_t argument_slots;  // With the handle's.
  Results results;
  std::span<std::byte> code;
};

extern "C" [[gnu::visibility("hidden")]] void weft_upcall_entry();

namespace {

constexpr std::string_view kCallRegisters = "jdk/internal/foreign/abi/UpcallLinker$CallRegs";
constinit KnownField<Ref> upcall_argument_storages(kCallRegisters, "argRegs"),
    upcall_result_storages(kCallRegisters, "retRegs");
constinit KnownField<Ref> upcall_handle_type("java/lang/invoke/MethodHandle", "type");

struct [[gnu::packed]] Trampoline {
  uint8_t move_to_r10[2] = {0x49, 0xba};
  Upcall* upcall;
  uint8_t move_to_r11[2] = {0x49, 0xbb};
  void (*entry)() = weft_upcall_entry;
  uint8_t jump_to_r11[3] = {0x41, 0xff, 0xe3};
};

// A thread that C has made stays attached, as a daemon, until it ends. The destructor of a key runs again if another
// key's makes an upcall after it, which that of a thread_local would not.
Thread& attach_for_upcall() {
  static const pthread_key_t detaching = [] {
    pthread_key_t key;
    WEFT_CHECK(pthread_key_create(&key, [](void*) { java_vm()->DetachCurrentThread(); }) == 0);
    return key;
  }();
  void* env = nullptr;
  if (java_vm()->AttachCurrentThreadAsDaemon(&env, nullptr) != JNI_OK) {
    if (!is_vm_destroyed()) fatal("a native thread cannot be attached for an upcall");
    // There is no result to give, and the VM's own daemons have stopped like this.
    for (;;) pause();
  }
  pthread_setspecific(detaching, env);
  return *Thread::current();
}

// The library reports what the target throws, and exits. This is for what it could not catch.
[[noreturn]] void fail_upcall(Thread& self) {
  self.enter_safe_region();
  env_of(self)->ExceptionDescribe();
  fatal("Unrecoverable uncaught exception encountered");
}

Result<void*> make_upcall(Thread& self, Ref method_handle, Ref /*abi*/, Ref registers, bool /*has_result_buffer*/,
                          int64_t /*result_buffer_bytes*/) {
  Rooted handle(self, method_handle), storages(self, upcall_argument_storages.get(registers));
  std::vector<NativePlace> results = result_places(upcall_result_storages.get(registers));
  std::string descriptor = TRY(descriptor_of_method_type(self, upcall_handle_type.get(handle.get())));
  std::span<std::byte> code = allocate_code(sizeof(Trampoline), nullptr);
  if (code.empty()) return nullptr;

  auto* upcall = new Upcall{.handle = new_global_handle(handle.get()), .argument_slots = 1, .code = code};
  for_each_parameter(descriptor, [&](std::string_view parameter) {
    auto index = static_cast<int32_t>(upcall->parameters.size());
    upcall->parameters.push_back({argument_place(storages.get(), index), upcall->argument_slots});
    upcall->argument_slots += slots_of(basic_type_of(parameter[0]));
  });
  WEFT_CHECK(results.size() <= std::size(upcall->results.places));
  std::ranges::copy(results, upcall->results.places);
  upcall->results.count = results.size();
  return new (code.data()) Trampoline{.upcall = upcall};
}

bool free_upcall(Thread& /*self*/, int64_t address) {
  Upcall* upcall = from_slot<Trampoline*>(address)->upcall;
  delete_global_handle(upcall->handle);
  free_code(upcall->code);
  delete upcall;
  return true;
}

const BuiltinClass kUpcallLinkerBuiltins(
    "jdk/internal/foreign/abi/UpcallLinker",
    {
        kNothingToRegister,
        builtin<make_upcall>("makeUpcallStub",
                             "(Ljava/lang/invoke/MethodHandle;Ljdk/internal/foreign/abi/ABIDescriptor;"
                             "Ljdk/internal/foreign/abi/UpcallLinker$CallRegs;ZJ)J"),
    });
const BuiltinClass kUpcallStubsBuiltins("jdk/internal/foreign/abi/UpcallStubs",
                                        {kNothingToRegister, builtin<free_upcall>("freeUpcallStub0", "(J)Z")});

}  // namespace

// The results take the place of the first arguments in `registers`. So a function that returns a struct in memory
// gives back the address that it was passed, as the convention asks and the library omits.
extern "C" void weft_run_upcall(const Upcall& upcall, NativeRegisters& registers, uint64_t* stack) {
  Thread& self = Thread::current() ? *Thread::current() : attach_for_upcall();
  if (self.is_running()) fatal("a function that was linked as critical has made an upcall");
  ScopedVmEntry entry(self);
  ScopedExceptionDeferral deferral(self);

  uint64_t buffer[4];
  // No larger than need be, as calls may recurse through C.
  auto* slots = static_cast<Slot*>(alloca(upcall.argument_slots * sizeof(Slot)));
  Ref handle = load_root(upcall.handle);
  slots[0] = to_slot(handle);
  for (auto [place, slot] : upcall.parameters)
    slots[slot] = place.kind == NativePlace::kResultBuffer ? to_slot(+buffer) : registers.at(place, stack);
  const Upcall::Results results = upcall.results;
  Result<Slot> result = call_with_slots(self, *target_of_method_handle(handle), {slots, upcall.argument_slots});
  if (!result.ok()) fail_upcall(self);

  if (results.count == 1) buffer[0] = result.value();
  const uint64_t* next = buffer;
  for (NativePlace place : std::span(results.places, results.count)) {
    registers.at(place, stack) = *next;
    next += bytes_in_result_buffer(place) / sizeof *next;
  }
}

}  // namespace weft
