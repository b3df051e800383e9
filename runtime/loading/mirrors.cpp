#include "runtime/loading/mirrors.h"

#include <algorithm>
#include <vector>

#include "gc/heap.h"
#include "runtime/loading/field_layout.h"
#include "runtime/loading/known.h"
#include "runtime/loading/loader_tables.h"
#include "runtime/support/allocation.h"

namespace weft {
namespace {

constinit KnownField<Ref> mirror_loader_field("java/lang/Class", "classLoader");
constinit KnownField<Ref> mirror_module_field("java/lang/Class", "module");
constinit KnownField<Ref> mirror_component_field("java/lang/Class", "componentType");
constinit KnownField<Ref> mirror_protection_domain_field("java/lang/Class", "protectionDomain");
constinit KnownField<Ref> mirror_class_data_field("java/lang/Class", "classData");
constinit KnownField<uint16_t> mirror_modifiers_field("java/lang/Class", "modifiers");
constinit KnownField<bool> mirror_primitive_field("java/lang/Class", "primitive");

// Both change only while the VM has one thread.
WEFT_IN_SNAPSHOT constinit const Class* class_of_mirrors = nullptr;
constinit std::vector<Class*> classes_without_mirrors;

// A nested class has the flags of its entry in InnerClasses (JVMS 4.7.6).
uint16_t source_level_flags(const Class& klass) {
  std::optional<Bytes> inner_classes = klass.attributes.find(*klass.pool, "InnerClasses");
  if (!inner_classes) return klass.access_flags;
  std::string_view own_name = klass.pool->class_name_at(klass.this_class_index);
  for (size_t at = 2; at + 8 <= inner_classes->size(); at += 8) {
    const uint8_t* entry = inner_classes->data() + at;
    if (read_u16(entry) == 0 || klass.pool->class_name_at(read_u16(entry)) != own_name) continue;
    uint16_t flags = read_u16(entry + 6);
    return flags & kAccInterface ? flags | kAccAbstract : flags;  // Old compilers left it out.
  }
  return klass.access_flags;
}

}  // namespace

uint16_t modifiers_of(const Class& klass) {
  if (klass.is_primitive()) return kAccPublic | kAccAbstract | kAccFinal;
  if (klass.is_array())
    return (modifiers_of(klass.element_class()) & (kAccPublic | kAccPrivate | kAccProtected)) | kAccAbstract |
           kAccFinal;
  return source_level_flags(klass) & (kAccPublic | kAccPrivate | kAccProtected | kAccStatic | kAccFinal |
                                      kAccInterface | kAccAbstract | kAccSynthetic | kAccAnnotation | kAccEnum);
}

Result<> create_mirror(Thread& self, Class& klass, const Ref* protection_domain, const Ref* class_data) {
  if (!class_of_mirrors) {
    classes_without_mirrors.push_back(&klass);
    return {};
  }
  place_static_fields(klass, class_of_mirrors->instance_size);
  Ref mirror = make_instance(TRY(allocate_object_memory(self, klass.mirror_size)), *class_of_mirrors);
  store_field<uint32_t>(mirror, special_offsets.mirror_size, klass.mirror_size);
  store_field<Class*>(mirror, special_offsets.mirror_class, &klass);
  mirror_loader_field.set(mirror, klass.loader_data->loader());
  mirror_modifiers_field.set(mirror, modifiers_of(klass));
  mirror_primitive_field.set(mirror, klass.is_primitive());
  if (klass.component) mirror_component_field.set(mirror, klass.component->mirror());
  if (protection_domain) mirror_protection_domain_field.set(mirror, *protection_domain);
  if (class_data) mirror_class_data_field.set(mirror, *class_data);
  klass.mirror_root = klass.loader_data->add_root(mirror);

  // Under the lock, either the module has its object already or set_boot_module_object will see the class.
  MutexLock lock(defining_loader_of(klass).mutex);
  mirror_module_field.set(mirror, module_of(klass).object());
  klass.next_in_loader = klass.loader_data->classes.load_relaxed();
  klass.loader_data->classes.store_release(&klass);
  return {};
}

Result<> create_first_mirrors(Thread& self, Class& mirror_class) {
  class_of_mirrors = &mirror_class;
  for (Class* klass : std::vector(std::move(classes_without_mirrors))) TRY(create_mirror(self, *klass));
  return {};
}

void set_boot_module_object(Module& module, Ref object) {
  LoaderData& boot = *module.loader_data;
  Ref* root = boot.add_root(object);
  MutexLock lock(boot.tables->mutex);
  module.root.store_release(root);
  // This spares a look at each of the snapshot's classes.
  if (std::ranges::none_of(boot.tables->packages, [&](const auto& each) { return each.second->module == &module; }))
    return;
  for (Class* klass = boot.classes.load_relaxed(); klass; klass = klass->next_in_loader) {
    if (&module_of(*klass) == &module) mirror_module_field.set(klass->mirror(), object);
  }
}

}  // namespace weft
