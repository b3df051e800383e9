// The searches of resolution (JVMS 5.4.3.2 to 5.4.3.4) and of invokespecial, and the reasons why selection fails.
#include <algorithm>
#include <vector>

#include "runtime/loading/class_loading.h"
#include "runtime/loading/descriptions.h"
#include "runtime/loading/dispatch_tables.h"
#include "runtime/loading/resolution.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

// The specification searches depth first, which takes exponential time on a lattice. This follows only the branch
// that has the field.
Field* lookup_interface_field(const Class& klass, const Symbol* name, const Symbol* descriptor) {
  auto declares = [&](const ItableEntry& entry) { return entry.interface->find_field(name, descriptor) != nullptr; };
  auto leads_to_field = [&](const Class* interface) {
    return interface->find_field(name, descriptor) ||
           std::any_of(interface->itable.begin(), interface->itable.end(), declares);
  };
  for (std::span<Class*> choices = klass.interfaces;;) {
    auto branch = std::find_if(choices.begin(), choices.end(), leads_to_field);
    if (branch == choices.end()) return nullptr;
    if (Field* field = (*branch)->find_field(name, descriptor)) return field;
    choices = (*branch)->interfaces;
  }
}

bool may_declare_polymorphic_methods(const Class& klass) {
  return klass.name->view() == "java/lang/invoke/MethodHandle" || klass.name->view() == "java/lang/invoke/VarHandle";
}

Method* find_polymorphic_method(const Class& klass, const Symbol* name) {
  if (!may_declare_polymorphic_methods(klass)) return nullptr;
  for (Method& method : klass.methods) {
    if (method.name == name && is_signature_polymorphic(method)) return &method;
  }
  return nullptr;
}

Method* find_public_object_method(const Class& interface, const Symbol* name, const Symbol* descriptor) {
  Method* method = interface.super->find_method(name, descriptor);
  return method && method->is_public() && !method->is_static() ? method : nullptr;
}

Thrown throw_abstract_method(Thread& self, const Class& receiver, const Method& resolved, const Method* selected) {
  std::string detail;
  if (selected && selected != &resolved)
    detail = fmt::format(" Selected method is 'abstract {}'.", describe_method(*selected));
  return throw_new(
      self, kAbstractMethodError,
      "Receiver class {} does not define or inherit an implementation of the resolved method '{}{}' of {} {}.{}",
      receiver.external_name(), resolved.is_abstract() ? "abstract " : "",
      describe_signature(nullptr, resolved.name->view(), resolved.descriptor->view()), describe_kind(*resolved.holder),
      resolved.holder->external_name(), detail);
}

}  // namespace

bool is_signature_polymorphic(const Method& method) {
  return method.is_native() && (method.access_flags & kAccVarargs) && may_declare_polymorphic_methods(*method.holder) &&
         method.descriptor->view().starts_with("([Ljava/lang/Object;)");
}

Field* lookup_field(Class& referenced, const Symbol* name, const Symbol* descriptor) {
  for (const Class* klass = &referenced; klass; klass = klass->super) {
    if (Field* field = klass->find_field(name, descriptor)) return field;
    if (Field* field = lookup_interface_field(*klass, name, descriptor)) return field;
  }
  return nullptr;
}

Method* lookup_method(Class& referenced, const Symbol* name, const Symbol* descriptor) {
  if (referenced.is_interface()) {
    if (Method* method = referenced.find_method(name, descriptor)) return method;
    if (Method* method = find_public_object_method(referenced, name, descriptor)) return method;
  } else {
    for (const Class* klass = &referenced; klass; klass = klass->super) {
      if (Method* method = klass->find_method(name, descriptor)) return method;
      if (Method* method = find_polymorphic_method(*klass, name)) return method;
    }
  }
  std::vector<Method*> candidates = maximally_specific_methods(referenced, name, descriptor);
  if (Method* method = only_default_method(candidates)) return method;
  return candidates.empty() ? nullptr : candidates.front();
}

Method* select_special(const Class& caller, Class& referenced, Method& resolved) {
  if (resolved.is_constructor()) return resolved.holder == &referenced ? &resolved : nullptr;
  bool is_super_call = !referenced.is_interface() && &referenced != &caller && caller.is_subtype_of(&referenced);
  const Class& start = is_super_call ? *caller.super : referenced;
  for (const Class* klass = &start; klass; klass = klass->super) {
    Method* method = klass->find_method(resolved.name, resolved.descriptor);
    if (method && !method->is_static() && (klass == &start || !start.is_interface() || method->is_public()))
      return method;
  }
  return only_default_method(maximally_specific_methods(start, resolved.name, resolved.descriptor));
}

Thrown throw_selection_error(Thread& self, Class& receiver, Method& resolved) {
  if (resolved.is_constructor()) {
    return throw_new(self, kNoSuchMethodError, "{}: method '{}' not found", receiver.external_name(),
                     describe_signature(nullptr, resolved.name->view(), resolved.descriptor->view()));
  }
  if (!receiver.is_subtype_of(resolved.holder)) {
    return throw_new(self, kIncompatibleClassChangeError, "Class {} does not implement the requested interface {}",
                     receiver.external_name(), resolved.holder->external_name());
  }
  if (!resolved.holder->is_interface())
    return throw_abstract_method(self, receiver, resolved, receiver.select(&resolved));
  if (const Method* found = find_overriding_candidate(receiver, resolved.name, resolved.descriptor)) {
    if (found->is_public()) return throw_abstract_method(self, receiver, resolved, found);
    return throw_new(self, kIllegalAccessError, "'{}'", describe_method(*found));
  }
  std::string defaults;
  size_t count = 0;
  for (const Method* method : maximally_specific_methods(receiver, resolved.name, resolved.descriptor)) {
    if (method->is_abstract()) continue;
    defaults += fmt::format(" {}.{}", method->holder->name->view(), method->name->view());
    ++count;
  }
  if (count > 1) return throw_new(self, kIncompatibleClassChangeError, "Conflicting default methods:{}", defaults);
  return throw_abstract_method(self, receiver, resolved, nullptr);
}

}  // namespace weft
