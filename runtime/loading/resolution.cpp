#include "runtime/loading/resolution.h"

#include "objects/type_names.h"
#include "runtime/loading/access_checks.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/descriptions.h"
#include "runtime/loading/known.h"
#include "runtime/loading/loader_constraints.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/failure_summary.h"

namespace weft {
namespace {

// An array's clone() is public, although the method found is Object's (JLS 10.7).
AccessFlags flags_for_access(const Class& referenced, const Method& method) {
  return {referenced.is_array() && method.name->view() == "clone" ? kAccPublic : method.access_flags};
}
AccessFlags flags_for_access(const Class&, const Field& field) { return field; }

std::string_view describe_restriction(AccessFlags member) {
  if (member.is_private()) return "private ";
  return member.is_protected() ? "protected " : "";
}

Thrown throw_inaccessible(Thread& self, const Class& accessor, const Field& field) {
  return throw_new(self, kIllegalAccessError, "class {} tried to access {}field {}.{} ({})", accessor.external_name(),
                   describe_restriction(field), field.holder->external_name(), field.name->view(),
                   describe_locations(accessor, *field.holder));
}

Thrown throw_inaccessible(Thread& self, const Class& accessor, const Method& method) {
  return throw_new(self, kIllegalAccessError, "class {} tried to access {}{}method '{}' ({})", accessor.external_name(),
                   method.is_abstract() ? "abstract " : "", describe_restriction(method), describe_method(method),
                   describe_locations(accessor, *method.holder));
}

Thrown throw_constraint_violation(Thread& self, const Class& accessor, const Field& field, std::string_view type) {
  const Class& holder = *field.holder;
  return throw_new(
      self, kLinkageError,
      "loader constraint violation: when resolving field \"{0}\" of type {1}, the class loader {2} of the "
      "current class, {3}, and the class loader {4} for the field's defining {5}, {6}, have different Class "
      "objects for type {1} ({7}; {8})",
      field.name->view(), dotted(type), describe_loader(*accessor.loader_data), accessor.external_name(),
      describe_loader(*holder.loader_data), describe_kind(holder), holder.external_name(),
      describe_location_with_parent(accessor), describe_location_with_parent(holder));
}

Thrown throw_constraint_violation(Thread& self, const Class& accessor, const Method& method, std::string_view type) {
  const Class& holder = *method.holder;
  return throw_new(
      self, kLinkageError,
      "loader constraint violation: when resolving {}method '{}' the class loader {} of the current class, "
      "{}, and the class loader {} for the method's defining class, {}, have different Class objects for the "
      "type {} used in the signature ({}; {})",
      holder.is_interface() ? "interface " : "", describe_method(method), describe_loader(*accessor.loader_data),
      accessor.name->view(), describe_loader(*holder.loader_data), holder.name->view(), type,
      describe_location_with_parent(accessor), describe_location_with_parent(holder));
}

template <typename Member>
Result<Member*> check_member(Thread& self, Class* accessor, const Class& referenced, Member& member) {
  if (!accessor) return &member;
  std::optional<bool> allowed =
      can_access_member(*accessor, referenced, *member.holder, flags_for_access(referenced, member));
  if (!allowed) allowed = TRY(are_nestmates(self, *accessor, *member.holder));
  if (!*allowed) return throw_inaccessible(self, *accessor, member);
  if (auto type = impose_constraints(self, *accessor, *member.holder, member.descriptor->view()))
    return throw_constraint_violation(self, *accessor, member, *type);
  return &member;
}

// Whether check_member would pass without changing anything.
template <typename Member>
bool passes_checks_already(Thread& self, Class& accessor, const Class& referenced, Member& member) {
  std::optional<bool> allowed =
      can_access_member(accessor, referenced, *member.holder, flags_for_access(referenced, member));
  return (allowed ? *allowed : are_known_nestmates(self, accessor, *member.holder)) &&
         constraints_are_met(accessor, *member.holder, member.descriptor->view());
}

// `outcome` is what the entry holds, and is not zero.
template <typename T>
Result<T*> recorded_outcome(Thread& self, uintptr_t outcome) {
  if (!(outcome & ConstantPool::kFailed)) return reinterpret_cast<T*>(outcome);
  return throw_recorded_failure(self, load_root(reinterpret_cast<Ref*>(outcome & ~ConstantPool::kFailed)));
}

// The first outcome that any thread records is that of all (JVMS 5.4.3).
template <typename T>
Result<T*> record_outcome(Thread& self, ConstantPool& pool, uint32_t index, Result<T*> result) {
  if (result.ok())
    return recorded_outcome<T>(self, pool.resolved[index].publish(reinterpret_cast<uintptr_t>(result.value())));
  record_resolution_failure(self, pool, index);
  T* winner = pool.resolved_at<T>(index);
  if (!winner) return Thrown{};
  take_exception(self);
  return winner;
}

// Null if the entry has failed in the meantime.
template <typename T>
T* record_quietly(ConstantPool& pool, uint32_t index, T* value) {
  pool.resolved[index].publish(reinterpret_cast<uintptr_t>(value));
  return pool.resolved_at<T>(index);
}

Result<Class*> resolve_class_entry(Thread& self, ConstantPool& pool, uint32_t index) {
  Class* klass = TRY(load_class(self, *pool.loader_data, pool.class_name_at(index)));
  TRY(check_class_access(self, *pool.holder, *klass));
  return klass;
}

Result<Field*> resolve_field_entry(Thread& self, ConstantPool& pool, uint32_t index) {
  Class* referenced = TRY(resolve_class(self, pool, pool.first_at(index)));
  return resolve_field_in(self, *referenced, pool.symbol_at(pool.name_index_of(index)),
                          pool.symbol_at(pool.descriptor_index_of(index)), pool.holder);
}

bool fits_reference_kind(const ConstantPool& pool, uint32_t index, const Class& referenced) {
  return referenced.is_interface() == (pool.tag_at(index) == ConstantTag::kInterfaceMethodref);
}

Result<Method*> resolve_method_entry(Thread& self, ConstantPool& pool, uint32_t index) {
  Class* referenced = TRY(resolve_class(self, pool, pool.first_at(index)));
  if (!fits_reference_kind(pool, index, *referenced)) {
    bool is_interface = referenced->is_interface();
    return throw_new(self, kIncompatibleClassChangeError, "Found {} {}, but {} was expected",
                     is_interface ? "interface" : "class", referenced->external_name(),
                     is_interface ? "class" : "interface");
  }
  return resolve_method_in(self, *referenced, pool.symbol_at(pool.name_index_of(index)),
                           pool.symbol_at(pool.descriptor_index_of(index)), pool.holder);
}

}  // namespace

void record_resolution_failure(Thread& self, ConstantPool& pool, uint32_t index) {
  if (pool.resolved[index].load_acquire() != 0 || !pending_exception_is(self, kLinkageError)) return;
  Ref* error = pool.loader_data->add_root(summarize_link_failure(self));
  pool.resolved[index].publish(reinterpret_cast<uintptr_t>(error) | ConstantPool::kFailed);
}

Result<Class*> resolve_class(Thread& self, ConstantPool& pool, uint32_t index) {
  if (uintptr_t outcome = pool.resolved[index].load_acquire()) return recorded_outcome<Class>(self, outcome);
  return record_outcome(self, pool, index, resolve_class_entry(self, pool, index));
}

Result<Field*> resolve_field(Thread& self, ConstantPool& pool, uint32_t index) {
  if (uintptr_t outcome = pool.resolved[index].load_acquire()) return recorded_outcome<Field>(self, outcome);
  return record_outcome(self, pool, index, resolve_field_entry(self, pool, index));
}

Result<Method*> resolve_method(Thread& self, ConstantPool& pool, uint32_t index) {
  uintptr_t outcome = pool.resolved[index].load_acquire();
  if (outcome != 0 && !(outcome & ConstantPool::kLinkedCall)) return recorded_outcome<Method>(self, outcome);
  Result<Method*> method = resolve_method_entry(self, pool, index);
  if (method.ok() && is_signature_polymorphic(*method.value())) return method;
  return record_outcome(self, pool, index, method);
}

Class* try_resolve_class(Thread&, ConstantPool& pool, uint32_t index) {
  if (pool.resolved[index].load_acquire() != 0) return pool.resolved_at<Class>(index);
  Class* klass = find_loaded_class(*pool.loader_data, pool.class_name_at(index));
  return klass && can_access_class(*pool.holder, klass->element_class()) ? record_quietly(pool, index, klass) : nullptr;
}

Field* try_resolve_field(Thread& self, ConstantPool& pool, uint32_t index) {
  if (pool.resolved[index].load_acquire() != 0) return pool.resolved_at<Field>(index);
  Class* referenced = try_resolve_class(self, pool, pool.first_at(index));
  if (!referenced) return nullptr;
  Field* field = lookup_field(*referenced, pool.symbol_at(pool.name_index_of(index)),
                              pool.symbol_at(pool.descriptor_index_of(index)));
  if (!field || !passes_checks_already(self, *pool.holder, *referenced, *field)) return nullptr;
  return record_quietly(pool, index, field);
}

Method* try_resolve_method(Thread& self, ConstantPool& pool, uint32_t index) {
  uintptr_t outcome = pool.resolved[index].load_acquire();
  if (outcome != 0 && !(outcome & ConstantPool::kLinkedCall)) return pool.resolved_at<Method>(index);
  Class* referenced = try_resolve_class(self, pool, pool.first_at(index));
  if (!referenced || !fits_reference_kind(pool, index, *referenced)) return nullptr;
  Method* method = lookup_method(*referenced, pool.symbol_at(pool.name_index_of(index)),
                                 pool.symbol_at(pool.descriptor_index_of(index)));
  if (!method || !passes_checks_already(self, *pool.holder, *referenced, *method)) return nullptr;
  return is_signature_polymorphic(*method) ? method : record_quietly(pool, index, method);
}

Result<Field*> resolve_field_in(Thread& self, Class& referenced, const Symbol* name, const Symbol* descriptor,
                                Class* accessor) {
  if (Field* field = lookup_field(referenced, name, descriptor))
    return check_member(self, accessor, referenced, *field);
  return throw_new(self, kNoSuchFieldError, "Class {} does not have member field '{} {}'", referenced.external_name(),
                   source_type_name(descriptor->view()), name->view());
}

Result<Method*> resolve_method_in(Thread& self, Class& referenced, const Symbol* name, const Symbol* descriptor,
                                  Class* accessor) {
  if (Method* method = lookup_method(referenced, name, descriptor))
    return check_member(self, accessor, referenced, *method);
  return throw_new(self, kNoSuchMethodError, "'{}'", describe_signature(&referenced, name->view(), descriptor->view()));
}

}  // namespace weft
