// Linking (JVMS 5.4). Layout and dispatch tables are made when a class is derived, so what is left is verification and
// the loader constraints of overriding.
#include "runtime/classfile/verifier.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/descriptions.h"
#include "runtime/loading/keyed_lock.h"
#include "runtime/loading/loader_constraints.h"
#include "runtime/loading/resolution.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

// Pairs with the release in link_class: publishes rewritten code.
bool is_linked(const Class& klass) { return klass.state.load_acquire() != ClassState::kLoaded; }

Result<> constrain_vtable(Thread& self, const Class& klass) {
  for (uint32_t slot = 0; slot < klass.super->vtable_length; ++slot) {
    const Method& selected = *klass.vtable()[slot];
    if (selected.holder != &klass) continue;
    const Class& super = *klass.super->vtable()[slot]->holder;
    auto type = impose_constraints(self, klass, super, selected.descriptor->view());
    if (!type) continue;
    return throw_new(
        self, kLinkageError,
        "loader constraint violation for class {0}: when selecting overriding method '{1}' the class loader "
        "{2} of the selected method's type {0}, and the class loader {3} for its super type {4} have "
        "different Class objects for the type {5} used in the signature ({6}; {7})",
        klass.external_name(), describe_method(selected), describe_loader(*klass.loader_data),
        describe_loader(*super.loader_data), super.external_name(), dotted(*type), describe_location_with_parent(klass),
        describe_location_with_parent(super));
  }
  return {};
}

Result<> constrain_itable_entry(Thread& self, const Class& klass, const ItableEntry& entry) {
  const Class& interface = *entry.interface;
  for (const Method& declared : interface.methods) {
    const Method* selected =
        declared.dispatch_index == Method::kNoDispatch ? nullptr : entry.methods[declared.dispatch_index];
    if (!selected) continue;
    const Class& holder = *selected->holder;
    auto type = impose_constraints(self, interface, holder, declared.descriptor->view());
    if (!type) continue;
    return throw_new(
        self, kLinkageError,
        "loader constraint violation in interface itable initialization for class {}: when selecting method "
        "'{}' the class loader {} for super interface {}, and the class loader {} of the selected method's "
        "{}, {} have different Class objects for the type {} used in the signature ({}; {})",
        klass.external_name(), describe_method(declared), describe_loader(*interface.loader_data),
        interface.external_name(), describe_loader(*holder.loader_data), describe_kind(holder), holder.external_name(),
        dotted(*type), describe_location_with_parent(interface), describe_location_with_parent(holder));
  }
  return {};
}

Result<> constrain_overriding(Thread& self, const Class& klass) {
  // All the supertypes of a boot class are boot classes.
  if (klass.is_interface() || defining_loader_of(klass).kind == LoaderKind::kBoot) return {};
  TRY(constrain_vtable(self, klass));
  for (const ItableEntry& entry : klass.itable) TRY(constrain_itable_entry(self, klass, entry));
  return {};
}

}  // namespace

Result<> link_class(Thread& self, Class& klass) {
  if (is_linked(klass)) return {};
  TRY(check_c_stack(self));
  if (klass.super) TRY(link_class(self, *klass.super));
  for (Class* interface : klass.interfaces) TRY(link_class(self, *interface));

  KeyedLock lock(self, &klass.state);
  if (is_linked(klass)) return {};
  TRY(verify_class(self, klass));
  if (is_linked(klass)) return {};  // By a class loader that verification called.
  TRY(constrain_overriding(self, klass));
  TRY(inline_subroutines(self, klass));
  klass.state.store_release(ClassState::kLinked);
  return {};
}

}  // namespace weft
