// Class initialisation (JVMS 5.5). The initialising thread holds the class's KeyedLock throughout, and that is
// where the others wait for it.
#include "runtime/interpreter/calls.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/keyed_lock.h"
#include "runtime/loading/known.h"
#include "runtime/snapshot/kept_classes.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/failure_summary.h"
#include "runtime/support/strings.h"
#include "threads/handles.h"

namespace weft {
namespace {

constexpr std::string_view kInitializerError = "java/lang/ExceptionInInitializerError";

constinit KnownMethod initializer_error_from_cause(kInitializerError, "<init>", "(Ljava/lang/Throwable;)V");
constinit KnownField<Ref> initializing_thread_name("java/lang/Thread", "name");

Result<> assign_constant_values(Thread& self, Class& klass) {
  const ConstantPool& pool = *klass.pool;
  for (const Field& field : klass.fields) {
    uint16_t index = field.constant_value_index;
    if (index == 0 || !field.is_static()) continue;
    Slot value;
    if (field.type == BasicType::kReference)
      value = to_slot(TRY(intern_string(self, pool.utf8_at(pool.first_at(index)))));
    else
      value = size_of(field.type) == 8 ? pool.bits64_at(index) : pool.bits32_at(index);
    store_value(klass.mirror(), field.offset, field.type, value);
  }
  return {};
}

Result<> initialize_supertypes(Thread& self, Class& klass) {
  if (klass.is_interface() || !klass.super) return {};
  TRY(initialize_class(self, *klass.super));
  for (Class* direct : klass.interfaces) {
    // An itable lists each interface after its own superinterfaces, which is the order of step 7.
    for (const ItableEntry& entry : direct->itable) {
      if (entry.interface->has_default_methods) TRY(initialize_class(self, *entry.interface));
    }
    if (direct->has_default_methods) TRY(initialize_class(self, *direct));
  }
  return {};
}

Result<> run_class_initializer(Thread& self, Class& klass) {
  static const Symbol* const name = intern("<clinit>");
  static const Symbol* const descriptor = intern("()V");
  Method* initializer = klass.find_method(name, descriptor);
  return initializer && initializer->is_static() ? call(self, *initializer) : Result<>();
}

// Records what later attempts get as their cause. Leaves the pending exception as it is.
void remember_failure(Thread& self, Class& klass) {
  Rooted failure(self, take_exception(self));
  Ref thread_name = self.current_object ? initializing_thread_name.get(self.current_object) : nullptr;
  std::string message = fmt::format("Exception {} [in thread \"{}\"]", describe_failure(failure.get()),
                                    thread_name ? to_utf8(thread_name) : "");
  Result<Ref> summary = summarize_failure(self, failure, kInitializerError, message);
  if (summary.ok()) klass.initialization_error = klass.loader_data->add_root(summary.value());
  self.pending_exception = failure.get();
}

Thrown wrap_initializer_failure(Thread& self) {
  if (pending_exception_is(self, "java/lang/Error")) return {};
  Rooted cause(self, take_exception(self));
  Method* constructor = TRY(initializer_error_from_cause.get(self));
  Rooted error(self, TRY(new_instance(self, *constructor->holder)));
  TRY(call(self, *constructor, error.get(), cause.get()));
  return throw_object(self, error.get());
}

Result<> run_initialization(Thread& self, Class& klass) {
  TRY(assign_constant_values(self, klass));
  TRY(initialize_supertypes(self, klass));
  InitializerWatch watch(klass);
  return run_class_initializer(self, klass);
}

}  // namespace

Result<> initialize_class_slow(Thread& self, Class& klass) {
  // Relaxed: only this thread can have written its own address.
  if (klass.initializing_thread.load_relaxed() == &self) return {};
  TRY(check_c_stack(self));
  TRY(link_class(self, klass));
  bool failed_here = false;
  {
    KeyedLock lock(self, &klass.initializing_thread);
    // Relaxed: the lock orders these.
    if (klass.state.load_relaxed() == ClassState::kLinked) {
      klass.initializing_thread.store_relaxed(&self);
      klass.state.store_release(ClassState::kInitializing);
      failed_here = !run_initialization(self, klass).ok();
      if (failed_here) remember_failure(self, klass);
      klass.initializing_thread.store_relaxed(nullptr);
      // Pairs with the acquire in Class::is_initialized().
      klass.state.store_release(failed_here ? ClassState::kFailed : ClassState::kInitialized);
    }
    if (klass.state.load_relaxed() != ClassState::kFailed) return {};
  }
  if (failed_here) return wrap_initializer_failure(self);
  Ref cause = klass.initialization_error ? load_root(klass.initialization_error) : nullptr;
  return throw_message(self, kNoClassDefFoundError, "Could not initialize class " + klass.external_name(), cause);
}

}  // namespace weft
