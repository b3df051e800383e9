// Brings the class library up, in the order that it depends on.
#include <fmt/core.h>

#include "base/flags.h"
#include "base/units.h"
#include "gc/global_handles.h"
#include "gc/pause_log.h"
#include "runtime/agents/agents.h"
#include "runtime/compilation/tiering.h"
#include "runtime/exploration/exploration.h"
#include "runtime/interpreter/calls.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/signals.h"
#include "runtime/launch/vm.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/known.h"
#include "runtime/observation/observer.h"
#include "runtime/races/races.h"
#include "runtime/recording/pause_recording.h"
#include "runtime/snapshot/snapshot.h"
#include "runtime/support/backtrace.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"
#include "runtime/threading/java_thread.h"
#include "runtime/threading/thread_object.h"
#include "runtime/tools/attach_listener.h"
#include "runtime/tools/library_calls.h"
#include "sync/thread_sync.h"
#include "threads/handles.h"

namespace weft {
namespace {

std::string read_java_name(Thread& self) {
  Ref name = self.carrier_object ? ThreadObject(self.carrier_object).name() : nullptr;
  return name ? to_utf8(name) : "";
}

Result<> initialize_boot_classes(Thread& self, std::initializer_list<std::string_view> names) {
  for (std::string_view name : names) TRY(KnownClass(name).initialize(self));
  return {};
}

// The class's initialiser only keeps javac from folding these.
Result<> set_unsafe_constants(Thread& self) {
  constexpr std::string_view kName = "jdk/internal/misc/UnsafeConstants";
  Ref statics = TRY(KnownClass(kName).initialize(self))->mirror();
  KnownField<int32_t>(kName, "ADDRESS_SIZE0").set(statics, sizeof(void*));
  KnownField<int32_t>(kName, "PAGE_SIZE").set(statics, kPageSize);
  KnownField<bool>(kName, "UNALIGNED_ACCESS").set(statics, true);
  return {};
}

template <typename R = void, typename... Values>
Result<R> run_boot_phase(Thread& self, std::string_view name, std::string_view descriptor, Values... values) {
  return call<R>(self, *TRY(KnownMethod("java/lang/System", name, descriptor).get(self)), values...);
}

Result<> boot_library(Thread& self) {
  TRY(initialize_boot_classes(self, {"java/lang/String", "java/lang/System", "java/lang/Class"}));
  TRY(set_up_kept_classes(self));
  TRY(create_main_thread_object(self));
  TRY(initialize_boot_classes(self, {"java/lang/Module"}));
  TRY(set_unsafe_constants(self));
  TRY(initialize_boot_classes(self, {"java/lang/reflect/Method", "java/lang/ref/Finalizer"}));
  TRY(prepare_exhaustion_errors(self));
  TRY(run_boot_phase(self, "initPhase1", "()V"));
  if (!is_exploring() && !flags.DumpSharedSpaces) start_signal_dispatcher(self);
  TRY(initialize_boot_classes(
      self, {"java/lang/invoke/MethodHandle", "java/lang/invoke/MemberName", "java/lang/invoke/MethodHandleNatives"}));
  // It reports its own failure, on standard output and without a stack trace.
  if (TRY(run_boot_phase<int32_t>(self, "initPhase2", "(ZZ)I", false, false)) != 0 ||
      !TRY(complete_archived_layer(self)))
    exit_vm(1);
  TRY(run_boot_phase(self, "initPhase3", "()V"));
  if (flags.DumpSharedSpaces) return dump_snapshot(self);
  allow_attach_requests(self);
  start_agents(self);
  return start_agent_if_asked(self);
}

// The library may be unable to print yet.
std::string describe_boot_failure(Ref exception) {
  std::string text;
  for (int depth = 0; exception && depth < 8; ++depth) {
    text += (depth == 0 ? "" : "\nCaused by: ") + exception->klass()->external_name();
    if (Ref message = KnownField<Ref>("java/lang/Throwable", "detailMessage").get(exception))
      text += ": " + to_utf8(message);
    if (std::optional<Activation> origin = origin_of(exception)) {
      const Method& method = *origin->method;
      text += fmt::format("\n\tat {}.{}(line {})", method.holder->external_name(), method.name->view(),
                          method.line_at(origin->bci));
    }
    Ref cause = KnownField<Ref>("java/lang/Throwable", "cause").get(exception);
    exception = cause == exception ? nullptr : cause;
  }
  return text;
}

}  // namespace

jint start_vm(const JavaVMInitArgs& init_args) {
  if (jint status = parse_arguments(init_args); status != JNI_OK) return status;
  install_signal_handlers();
  std::string error;
  if (flags.RecordPauses && !start_pause_recording(flags.RecordPauses, error)) fail_initialization(error);
  the_heap = Heap::create(error).release();
  if (!the_heap) fail_initialization(error);
  open_snapshot();
  java_name_of_thread = read_java_name;
  print_requested_flags();
  for (RootSource* source :
       {&global_handle_roots(), &interned_string_roots(), &class_loading_roots(), &compiled_code_roots()}) {
    the_heap->add_root_source(*source);
  }
  if (flags.DetectRaces && !start_race_reports(error)) fail_initialization(error);
  if (flags.ObserveActions || flags.DetectRaces) observe_instructions(flags.DetectRaces);
  Thread* self = attach_native_thread();
  if (!self) fail_initialization("Could not allocate the main thread's stack");
  // The snapshot's objects take their identity hashes from a range that no thread of a later run has.
  if (flags.DumpSharedSpaces) sync_of(*self).hash_state = 0;
  if (!start_class_loading(*self, error)) fail_initialization(error);
  if (is_exploring()) start_exploration(*self);
  if (!boot_library(*self).ok()) fail_initialization(describe_boot_failure(self->pending_exception));
  return JNI_OK;
}

}  // namespace weft
