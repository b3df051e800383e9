#include "runtime/compilation/runtime_query.h"

#include "gc/global_handles.h"
#include "jit/backend.h"
#include "runtime/compilation/deoptimization.h"
#include "runtime/compilation/tiering.h"
#include "runtime/continuations/blocking.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/known.h"
#include "runtime/loading/resolution.h"
#include "runtime/races/races.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

// Generated code looks for a pending exception instead.
Ref object_or_null(Result<Ref> result) { return result.ok() ? result.value() : nullptr; }

Ref new_multi_array_for_code(Thread& self, const Class& array_class, int32_t dimensions) {
  int32_t lengths[UINT8_MAX];
  for (int32_t i = 0; i < dimensions; ++i) lengths[i] = from_slot<int32_t>(self.arguments[i]);
  return object_or_null(new_multi_array(self, array_class, std::span(lengths, dimensions)));
}

// A throw leaves a method as a return does, and a recursion that only ever throws passes no other poll.
void poll_and_unwind(Thread& self) {
  self.poll();
  unwind_to(self, self.last_frame);
}

constexpr jit::RuntimeCalls kRuntimeCalls = {
    .throw_null_pointer = [](Thread& self) { (void)throw_null_pointer(self); },
    .throw_division_by_zero = [](Thread& self) { (void)throw_division_by_zero(self); },
    .throw_index_out_of_bounds = [](Thread& self, int32_t index,
                                    int32_t length) { (void)throw_index_out_of_bounds(self, index, length); },
    .throw_class_cast = [](Thread& self, const Class& actual,
                           const Class& wanted) { (void)throw_class_cast(self, actual, wanted); },
    .throw_array_store = [](Thread& self, const Class& actual) { (void)throw_array_store(self, actual); },
    .initialize_class = [](Thread& self, Class& klass) { (void)initialize_class(self, klass); },
    .new_multi_array = new_multi_array_for_code,
    .stress_deoptimization = stress_deoptimization,
};

constexpr jit::RuntimeEntries kRuntimeEntries = {
    .new_instance = [](Thread& self, const Class& klass) { return object_or_null(new_instance(self, klass)); },
    .new_array = [](Thread& self, const Class& array_class,
                    int32_t length) { return object_or_null(new_array(self, array_class, length)); },
    .deoptimize = deoptimize_newest_frame,
    .unwind = poll_and_unwind,
    .monitor_enter_in_continuation = monitor_enter_in_continuation,
    .budget_spent = on_hot_compiled_loop,
    .prepare_site = prepare_site_for_races,
};

}  // namespace

RuntimeQuery::RuntimeQuery(Thread& self) : self_(self) {
  [[maybe_unused]] static const jit::RuntimeEntries& kInstalled = jit::runtime_entries = kRuntimeEntries;
}

Class* RuntimeQuery::resolve_class(ConstantPool& pool, uint32_t index) { return try_resolve_class(self_, pool, index); }

Field* RuntimeQuery::resolve_field(ConstantPool& pool, uint32_t index) { return try_resolve_field(self_, pool, index); }

// A signature-polymorphic call has no target until it is linked.
Method* RuntimeQuery::resolve_method(ConstantPool& pool, uint32_t index) {
  Method* method = try_resolve_method(self_, pool, index);
  return method && is_signature_polymorphic(*method) ? nullptr : method;
}

Method* RuntimeQuery::select_special(const Class& caller, Class& referenced, Method& resolved) {
  return weft::select_special(caller, referenced, resolved);
}

const LinkedCall* RuntimeQuery::linked_dynamic_call(const Method& method, uint32_t bci) {
  return weft::linked_dynamic_call(method, bci);
}

Class* RuntimeQuery::find_class(const Class* context, std::string_view name) {
  return find_loaded_class(context ? *context->loader_data : boot_loader_data(), name);
}

Class& RuntimeQuery::primitive_array_class(BasicType element) { return weft::primitive_array_class(element); }

bool RuntimeQuery::is_boot_class(const Class& klass) { return klass.loader_data->tables == boot_loader_data().tables; }

bool RuntimeQuery::prepare_to_interpret(Method& method) { return ensure_quick_code(method); }

// Without one, as when the heap is nearly full, the compiler just replaces fewer objects.
Ref RuntimeQuery::stand_in() {
  static constinit Shared<Ref*> handle{};
  // Pairs with publish(): the handle holds the object.
  if (Ref* known = handle.load_acquire()) return load_root(known);
  const Class& klass = *object_class.if_loaded();
  std::byte* memory = allocate_in_tlab(self_.tlab, klass.instance_size);
  if (!memory) memory = the_heap->allocate_slow(self_, klass.instance_size);
  if (!memory) return nullptr;
  Ref* made = new_global_handle(make_instance(memory, klass));
  Ref* winner = handle.publish(made);
  if (winner != made) delete_global_handle(made);
  return load_root(winner);
}

const jit::RuntimeCalls& RuntimeQuery::runtime_calls() { return kRuntimeCalls; }

}  // namespace weft
