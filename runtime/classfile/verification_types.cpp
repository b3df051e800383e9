#include "runtime/classfile/verification_types.h"

#include <fmt/core.h>

#include "objects/descriptor.h"

namespace weft {

TypeSystem::TypeSystem(Class& klass, ClassFinder find_class)
    : pool_(*klass.pool), find_class_(find_class), entry_types_(pool_.length), signature_numbers_(pool_.length) {
  numbers_.reserve(pool_.length / 4);
  object_ = named("java/lang/Object");
  // A hidden class is known only through this entry: to its own descriptors its declared name means another class.
  current_ = entry_types_[klass.this_class_index] = named(klass.name->view());
  names_[current_.payload()].loaded = &klass;
}

VerificationType TypeSystem::named(std::string_view name) {
  auto [entry, is_new] = numbers_.try_emplace(name, static_cast<uint32_t>(names_.size()));
  if (is_new) names_.push_back({name});
  return {Type::kNamed, entry->second};
}

VerificationType TypeSystem::of_descriptor(std::string_view descriptor) {
  switch (descriptor[0]) {
    case 'L': return named(descriptor.substr(1, descriptor.size() - 2));
    case '[': return named(descriptor);
    case 'F': return Type::kFloat;
    case 'D': return Type::kDouble;
    case 'J': return Type::kLong;
    case 'V': return Type::kTop;
    default: return Type::kInteger;
  }
}

VerificationType TypeSystem::of_class_entry(uint16_t index) {
  if (entry_types_[index] == Type::kTop) entry_types_[index] = named(pool_.class_name_at(index));
  return entry_types_[index];
}

VerificationType TypeSystem::of_field_descriptor(uint16_t index) {
  if (entry_types_[index] == Type::kTop) entry_types_[index] = of_descriptor(pool_.utf8_at(index));
  return entry_types_[index];
}

TypeSystem::Signature TypeSystem::signature(uint16_t index) {
  if (signature_numbers_[index] == 0) {
    StoredSignature made{static_cast<uint32_t>(parameters_.size()), 0, 0, {}};
    made.result = of_descriptor(for_each_parameter(pool_.utf8_at(index), [&](std::string_view parameter) {
      parameters_.push_back(of_descriptor(parameter));
      made.count += 1;
      made.slots += parameters_.back().is_wide() ? 2 : 1;
    }));
    signatures_.push_back(made);
    signature_numbers_[index] = static_cast<uint32_t>(signatures_.size());
  }
  const StoredSignature& stored = signatures_[signature_numbers_[index] - 1];
  return {std::span(parameters_).subspan(stored.first, stored.count), stored.slots, stored.result};
}

VerificationType TypeSystem::array_of(Type component) {
  if (names_[component.payload()].array == Type::kTop) {
    Type array = named(made_names_.emplace_back(is_array(component) ? fmt::format("[{}", name_of(component))
                                                                    : fmt::format("[L{};", name_of(component))));
    names_[component.payload()].array = array;
  }
  return names_[component.payload()].array;
}

VerificationType TypeSystem::component_of(Type array) {
  if (names_[array.payload()].component == Type::kTop) {
    Type component = of_descriptor(name_of(array).substr(1));
    names_[array.payload()].component = component;
  }
  return names_[array.payload()].component;
}

std::string TypeSystem::describe(Type type) const {
  constexpr const char* kNames[] = {"top",           "integer",           "float", "double", "long",
                                    "null",          "uninitializedThis", "",      "",       "second half",
                                    "reference type"};
  if (type.kind() == Type::kNamed) return fmt::format("'{}'", name_of(type));
  if (type.kind() == Type::kUninitialized) return fmt::format("uninitialized {}", type.payload());
  return kNames[type.kind()];
}

Class* TypeSystem::load(Type type) {
  if (has_failed_to_load_) return nullptr;
  Name& name = names_[type.payload()];
  if (!name.loaded) name.loaded = find_class_(name.text);
  has_failed_to_load_ = !name.loaded;
  return name.loaded;
}

bool TypeSystem::is_assignable_slow(Type from, Type to) {
  if (to == Type::kTop) return true;
  if (to == Type::kAnyReference) return from.is_reference();
  if (to.kind() != Type::kNamed) return false;
  if (from.kind() != Type::kNamed) return from == Type::kNull;
  while (is_array(to)) {
    if (!is_array(from)) return false;
    from = component_of(from);
    to = component_of(to);
    // The arrays differ, and so their components do, even if both are narrowed to int.
    if (from.kind() != Type::kNamed || to.kind() != Type::kNamed) return false;
  }
  if (to == object_) return true;
  const Class* target = load(to);
  if (!target) return false;
  if (is_array(from)) return name_of(to) == "java/lang/Cloneable" || name_of(to) == "java/io/Serializable";
  // invokeinterface and aastore check at run time.
  if (target->is_interface()) return true;
  const Class* source = load(from);
  while (source && source != target) source = source->super;
  return source;
}

bool TypeSystem::is_assignable_to_current(Type from) {
  return (from != object_ || current_ == object_) && is_assignable(from, current_);
}

}  // namespace weft
