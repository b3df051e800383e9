#include "runtime/loading/supertype_checks.h"

#include "runtime/loading/access_checks.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/descriptions.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

constexpr uint16_t kFirstSealedVersion = 61;

Result<> check_permitted(Thread& self, const Class& klass, const Class& super) {
  if (super.major_version < kFirstSealedVersion || !super.attributes.find(*super.pool, "PermittedSubclasses"))
    return {};
  if (&module_of(klass) != &module_of(super)) {
    auto name_of = [](const Module& module) { return module.is_named() ? module.name : "unnamed module"; };
    return throw_new(
        self, kIncompatibleClassChangeError,
        "Failed same module check: subclass {} is in module '{}' with loader {}, and sealed class {} is in "
        "module '{}' with loader {}",
        klass.external_name(), name_of(module_of(klass)), describe_loader(*klass.loader_data), super.external_name(),
        name_of(module_of(super)), describe_loader(*super.loader_data));
  }
  if (!klass.is_public() && klass.package != super.package) {
    auto name_of = [](const Package& package) { return package.name.empty() ? "unnamed" : package.name; };
    return throw_new(self, kIncompatibleClassChangeError,
                     "Failed same package check: non-public subclass {} is in package '{}' with classloader {}, and "
                     "sealed class {} is in package '{}' with classloader {}",
                     klass.external_name(), name_of(*klass.package), describe_loader(*klass.loader_data),
                     super.external_name(), name_of(*super.package), describe_loader(*super.loader_data));
  }
  if (attribute_lists_class(super, "PermittedSubclasses", klass.name->view())) return {};
  return throw_new(self, kIncompatibleClassChangeError,
                   "Failed listed permitted subclass check: class {} is not a permitted subclass of {}",
                   klass.external_name(), super.external_name());
}

Result<> check_inheritance(Thread& self, const Class& klass, const Class& super) {
  TRY(check_permitted(self, klass, super));
  if (can_access_class(klass, super)) return {};
  bool is_interface = super.is_interface();
  if (auto denial = describe_module_denial(self, klass, super)) {
    return throw_new(self, kIllegalAccessError, "{} check failed: {}",
                     is_interface ? "superinterface" : "superclass access", *denial);
  }
  std::string_view role = super.is_abstract() ? "abstract superclass" : "superclass";
  return throw_new(self, kIllegalAccessError, "class {} cannot access its {} {} ({})", klass.external_name(),
                   is_interface ? "superinterface" : role, super.external_name(), describe_locations(klass, super));
}

}  // namespace

Result<> check_is_interface(Thread& self, std::string_view implementor, const Class& interface) {
  if (interface.is_interface()) return {};
  return throw_new(self, kIncompatibleClassChangeError,
                   "class {} can not implement {}, because it is not an interface ({})", dotted(implementor),
                   interface.external_name(), describe_location(interface));
}

Result<> check_supertypes(Thread& self, const Class& klass) {
  if (!klass.super) return {};
  if (klass.super->is_interface()) {
    return throw_new(self, kIncompatibleClassChangeError, "class {} has interface {} as super class",
                     klass.external_name(), klass.super->external_name());
  }
  if (klass.super->is_final()) {
    return throw_new(self, kIncompatibleClassChangeError, "class {} cannot inherit from final class {}",
                     klass.external_name(), klass.super->external_name());
  }
  TRY(check_inheritance(self, klass, *klass.super));
  for (const Class* interface : klass.interfaces) TRY(check_inheritance(self, klass, *interface));
  return {};
}

}  // namespace weft
