#include "runtime/invoke/constants.h"

#include <vector>

#include "objects/descriptor.h"
#include "runtime/interpreter/calls.h"
#include "runtime/invoke/member_names.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/resolution.h"
#include "runtime/reflection/building.h"
#include "runtime/support/boxing.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/failure_summary.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

constinit KnownMethod find_method_type(kMethodHandleNatives, "findMethodHandleType",
                                       "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;");
constinit KnownMethod link_handle_constant(
    kMethodHandleNatives, "linkMethodHandleConstant",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;");
constinit KnownMethod link_dynamic_constant(
    kMethodHandleNatives, "linkDynamicConstant",
    "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");

Result<Ref> resolve_accessible_type(Thread& self, Class& context, std::string_view descriptor) {
  Class* type = TRY(load_class_by_descriptor(self, *context.loader_data, descriptor));
  if (!type->is_primitive()) TRY(check_class_access(self, context, *type));
  return type->mirror();
}

Result<Ref> make_method_handle(Thread& self, ConstantPool& pool, uint32_t index) {
  int32_t kind = pool.entry_at(index)[0];
  uint16_t member = read_u16(pool.entry_at(index) + 1);
  Class* referenced = TRY(resolve_class(self, pool, pool.first_at(member)));
  ConstantTag tag = pool.tag_at(member);
  if (tag != ConstantTag::kFieldref && (tag == ConstantTag::kInterfaceMethodref) != referenced->is_interface()) {
    return throw_new(
        self, kIncompatibleClassChangeError,
        "Inconsistent constant pool data in classfile for class {}. Method '{}' at index {} is CONSTANT_{}MethodRef",
        pool.holder->external_name(), pool.utf8_at(pool.name_index_of(member)), member,
        referenced->is_interface() ? "" : "Interface");
  }
  Rooted type(self, TRY(resolve_descriptor(self, *pool.holder, pool.utf8_at(pool.descriptor_index_of(member)))));
  Method* linker = TRY(link_handle_constant.get(self));
  Ref name = TRY(intern_string(self, pool.utf8_at(pool.name_index_of(member))));
  return call<Ref>(self, *linker, pool.holder->mirror(), kind, referenced->mirror(), name, type.get());
}

Result<Ref> make_constant(Thread& self, ConstantPool& pool, uint32_t index) {
  TRY(check_c_stack(self));  // A dynamic constant may be among its own arguments.
  switch (pool.tag_at(index)) {
    case ConstantTag::kString: return intern_string(self, pool.utf8_at(pool.first_at(index)));
    case ConstantTag::kMethodType: return resolve_descriptor(self, *pool.holder, pool.utf8_at(pool.first_at(index)));
    case ConstantTag::kMethodHandle: return make_method_handle(self, pool, index);
    default: return call_bootstrap_linker(self, *TRY(link_dynamic_constant.get(self)), pool, index, nullptr);
  }
}

// Threads may race to make the constant. The first outcome recorded is everyone's.
Result<Ref> resolve_object_constant(Thread& self, ConstantPool& pool, uint32_t index) {
  if (!pool.resolved[index].load_acquire()) {
    Result<Ref> made = make_constant(self, pool, index);
    if (made.ok()) {
      Ref* root = pool.loader_data->add_root(made.value());
      pool.resolved[index].publish(reinterpret_cast<uintptr_t>(root));
      if (Ref* winner = pool.resolved_at<Ref>(index)) return load_root(winner);
    } else {
      Rooted error(self, self.pending_exception);
      bool is_final = pending_exception_is(self, kLinkageError);
      record_resolution_failure(self, pool, index);
      if (!is_final || !pool.resolved_at<Ref>(index)) return throw_object(self, error.get());
      self.pending_exception = nullptr;
    }
  }
  if (Ref* root = pool.resolved_at<Ref>(index)) return load_root(root);
  return throw_recorded_failure(
      self, load_root(reinterpret_cast<Ref*>(pool.resolved[index].load_acquire() - ConstantPool::kFailed)));
}

std::optional<TypedValue> numeric_constant(const ConstantPool& pool, uint32_t index) {
  switch (pool.tag_at(index)) {
    case ConstantTag::kInteger: return TypedValue{BasicType::kInt, pool.bits32_at(index)};
    case ConstantTag::kFloat: return TypedValue{BasicType::kFloat, pool.bits32_at(index)};
    case ConstantTag::kLong: return TypedValue{BasicType::kLong, pool.bits64_at(index)};
    case ConstantTag::kDouble: return TypedValue{BasicType::kDouble, pool.bits64_at(index)};
    default: return std::nullopt;
  }
}

// The library takes null for none, a lone argument as it is unless that would be ambiguous, and otherwise an array.
Result<Ref> load_static_arguments(Thread& self, ConstantPool& pool, const uint8_t* bootstrap) {
  size_t count = read_u16(bootstrap + 2);
  if (count == 0) return nullptr;
  Ref all = TRY(build_array(self, object_class, count, [&](size_t i) {
    return load_constant_object(self, pool, read_u16(bootstrap + 4 + 2 * i));
  }));
  Ref first = load_element<Ref>(all, 0);
  return count == 1 && first && !first->klass()->is_array() ? first : all;
}

}  // namespace

Result<Ref> load_constant_object(Thread& self, ConstantPool& pool, uint32_t index) {
  if (std::optional<TypedValue> number = numeric_constant(pool, index)) return box(self, *number);
  if (pool.tag_at(index) == ConstantTag::kClass) return TRY(resolve_class(self, pool, index))->mirror();
  return resolve_object_constant(self, pool, index);
}

Result<Slot> load_constant(Thread& self, ConstantPool& pool, uint32_t index) {
  if (std::optional<TypedValue> number = numeric_constant(pool, index)) return number->value;
  Ref object = TRY(load_constant_object(self, pool, index));
  bool is_boxed = pool.tag_at(index) == ConstantTag::kDynamic &&
                  basic_type_of(pool.utf8_at(pool.descriptor_index_of(index))[0]) != BasicType::kReference;
  if (!is_boxed) return to_slot(object);
  std::optional<TypedValue> primitive = unbox(object);
  if (!primitive) return throw_new(self, kInternalError, "primitive is not properly boxed");
  return primitive->value;
}

Result<Ref> resolve_descriptor(Thread& self, Class& context, std::string_view descriptor) {
  if (descriptor[0] != '(') return resolve_accessible_type(self, context, descriptor);
  std::vector<std::string_view> parameters;
  std::string_view result = for_each_parameter(descriptor, [&](std::string_view each) { parameters.push_back(each); });
  Method* finder = TRY(find_method_type.get(self));
  Rooted parameter_types(self, TRY(build_array(self, class_class, parameters.size(), [&](size_t i) {
                           return resolve_accessible_type(self, context, parameters[i]);
                         })));
  Ref result_type = TRY(resolve_accessible_type(self, context, result));
  return call<Ref>(self, *finder, result_type, parameter_types.get());
}

Result<Ref> call_bootstrap_linker(Thread& self, Method& linker, ConstantPool& pool, uint32_t index, const Ref* last) {
  const uint8_t* bootstrap = pool.bootstrap_methods[pool.first_at(index)];
  Rooted handle(self, TRY(load_constant_object(self, pool, read_u16(bootstrap))));
  Rooted name(self, TRY(intern_string(self, pool.utf8_at(pool.name_index_of(index)))));
  Rooted type(self, TRY(resolve_descriptor(self, *pool.holder, pool.utf8_at(pool.descriptor_index_of(index)))));
  Ref static_arguments = TRY(load_static_arguments(self, pool, bootstrap));
  ArgumentSlots slots(pool.holder->mirror(), handle.get(), name.get(), type.get(), static_arguments,
                      last ? *last : nullptr);
  return result_as<Ref>(call_with_slots(self, linker, slots.span().first(linker.argument_slots)));
}

}  // namespace weft
