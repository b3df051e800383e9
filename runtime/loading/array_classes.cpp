#include "runtime/loading/array_classes.h"

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include "base/flags.h"
#include "objects/type_names.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/hierarchy.h"
#include "runtime/loading/keyed_lock.h"
#include "runtime/loading/known.h"
#include "runtime/loading/mirrors.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

constexpr size_t kMaxArrayDimensions = 255;

// Written while the VM has one thread.
WEFT_IN_SNAPSHOT constinit Class* primitive_classes[static_cast<size_t>(BasicType::kVoid) + 1];
WEFT_IN_SNAPSHOT constinit std::span<Class*> array_interfaces;
WEFT_IN_SNAPSHOT constinit std::span<ItableEntry> array_itable;

Result<Class*> new_synthetic_class(MetadataDraft& draft, std::string_view name, uint32_t vtable_length) {
  auto* klass =
      static_cast<Class*>(TRY(draft.allocate(sizeof(Class) + vtable_length * sizeof(void*), kClassAlignment)));
  klass->name = intern(draft.owner(), name);
  klass->loader_data = &draft.owner();
  klass->vtable_length = vtable_length;
  klass->state.store_relaxed(ClassState::kInitialized);
  klass->nest_host.store_relaxed(klass);
  return klass;
}

std::string array_name_for(const Class& component) {
  if (component.is_primitive()) return {'[', descriptor_letter(component.element_type)};
  std::string name(component.name->view());
  return component.is_array() ? "[" + name : "[L" + name + ";";
}

Result<Class*> create_array_class(Thread& self, Class& component, std::span<Class* const> supertypes) {
  Class& object = *supertypes[0];
  MetadataDraft draft(self, *component.loader_data);
  Class& array = *TRY(new_synthetic_class(draft, array_name_for(component), object.vtable_length));
  std::copy_n(object.vtable(), object.vtable_length, array.vtable());
  // Unlike the mirror's modifiers, these say final only where no other class can be a subtype.
  bool is_final = component.is_final();
  array.access_flags = (component.access_flags & kAccPublic) | kAccAbstract | (is_final ? kAccFinal : 0);
  array.has_subclass.store_relaxed(!is_final);
  array.shape = component.is_primitive() ? Shape::kPrimitiveArray : Shape::kReferenceArray;
  array.element_type = component.is_primitive() ? component.element_type : BasicType::kReference;
  array.element_shift = static_cast<uint8_t>(std::countr_zero(size_of(array.element_type)));
  array.instance_size = array_base_offset(size_of(array.element_type));
  array.is_cloneable = true;
  array.is_checked = flags.DetectRaces;
  array.component = &component;
  array.package = component.package;
  array.super = &object;
  array.interfaces = array_interfaces;
  array.itable = array_itable;
  TRY(set_supertypes(draft, array, supertypes, component.depth + 1));
  TRY(create_mirror(self, array));
  draft.keep();
  component.array_class.store_release(&array);
  return &array;
}

}  // namespace

Result<Class*> array_class_of(Thread& self, Class& component) {
  // Pairs with the release in create_array_class.
  if (Class* known = component.array_class.load_acquire()) return known;
  if (&component == &primitive_class(BasicType::kVoid) ||
      component.name->view().find_first_not_of('[') >= kMaxArrayDimensions)
    return throw_new(self, kIllegalArgumentException);
  TRY(check_c_stack(self));

  std::vector<Class*> supertypes = {object_class.if_loaded(), array_interfaces[0], array_interfaces[1]};
  for (Class* supertype : supertypes_of(component)) {
    if (supertype != &component) supertypes.push_back(TRY(array_class_of(self, *supertype)));
  }
  KeyedLock lock(self, &component.array_class);
  if (Class* known = component.array_class.load_acquire()) return known;
  return create_array_class(self, component, supertypes);
}

Result<> create_primitive_classes(Thread& self) {
  MetadataDraft tables(self, boot_loader_data());
  array_interfaces = TRY(tables.allocate_array<Class*>(2));
  array_itable = TRY(tables.allocate_array<ItableEntry>(2));
  tables.keep();
  array_interfaces[0] = TRY(load_class(self, boot_loader_data(), "java/lang/Cloneable"));
  array_interfaces[1] = TRY(load_class(self, boot_loader_data(), "java/io/Serializable"));
  for (size_t i = 0; i < std::size(array_interfaces); ++i) {
    array_itable[i].interface = array_interfaces[i];
    array_interfaces[i]->implementor.store_relaxed(array_interfaces[i]);
  }
  for (char letter : std::string_view("VZCFDBSIJ")) {
    BasicType type = basic_type_of(letter);
    MetadataDraft draft(self, boot_loader_data());
    Class& klass = *TRY(new_synthetic_class(draft, primitive_name(type), 0));
    klass.access_flags = kAccPublic | kAccAbstract | kAccFinal;
    klass.shape = Shape::kPrimitive;
    klass.element_type = type;
    klass.display[0] = &klass;
    klass.package = object_class.if_loaded()->package;
    TRY(create_mirror(self, klass));
    draft.keep();
    primitive_classes[static_cast<size_t>(type)] = &klass;
    if (type != BasicType::kVoid) TRY(array_class_of(self, klass));
  }
  return {};
}

Class& primitive_class(BasicType type) { return *primitive_classes[static_cast<size_t>(type)]; }

// Relaxed: it was written while the VM had one thread.
Class& primitive_array_class(BasicType element) { return *primitive_class(element).array_class.load_relaxed(); }

}  // namespace weft
