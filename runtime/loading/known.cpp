#include "runtime/loading/known.h"

#include <fmt/core.h>

#include "runtime/loading/class_loading.h"

namespace weft {

// The acquires in this file pair with the releases beside them, and pass on what the dictionary published.

Result<Class*> KnownClass::load(Thread& self) {
  if (Class* known = class_.load_acquire()) return known;
  Class* klass = TRY(load_class(self, boot_loader_data(), name_));
  class_.store_release(klass);
  return klass;
}

Result<Class*> KnownClass::initialize(Thread& self) {
  Class* klass = TRY(load(self));
  TRY(initialize_class(self, *klass));
  return klass;
}

Class* KnownClass::if_loaded() {
  if (Class* known = class_.load_acquire()) return known;
  Class* klass = find_loaded_class(boot_loader_data(), name_);
  if (klass) class_.store_release(klass);
  return klass;
}

uint32_t known_field_offset(std::string_view class_name, std::string_view field_name) {
  const Class* klass = find_loaded_class(boot_loader_data(), class_name);
  if (!klass) fatal(fmt::format("{} is not loaded, but its field {} is needed", class_name, field_name));
  for (const Field& field : klass->fields) {
    if (field.name->view() == field_name) return field.offset;
  }
  fatal(fmt::format("the class library has no field {}.{}", class_name, field_name));
}

Result<Method*> KnownMethod::get(Thread& self) {
  Class* holder = TRY(holder_.initialize(self));
  if (Method* known = method_.load_acquire()) return known;
  Method* method = holder->find_method(intern(name_), intern(descriptor_));
  if (!method) fatal(fmt::format("the class library has no method {}.{}{}", holder->name->view(), name_, descriptor_));
  method_.store_release(method);
  return method;
}

}  // namespace weft
