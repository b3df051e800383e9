#include "runtime/reflection/building.h"

#include "runtime/loading/class_loading.h"
#include "runtime/loading/resolution.h"
#include "runtime/support/allocation.h"
#include "runtime/support/strings.h"

namespace weft {

Result<> ObjectBuilder::allocate(KnownClass& klass) {
  object_.set(TRY(new_instance(self_, *TRY(klass.initialize(self_)))));
  return {};
}

Result<Ref> build_array(Thread& self, KnownClass& element, size_t length, FunctionRef<Result<Ref>(size_t)> make) {
  Rooted array(self, TRY(new_object_array(self, *TRY(element.load(self)), static_cast<int32_t>(length))));
  for (size_t i = 0; i < length; ++i) {
    Ref made = TRY(make(i));
    store_element<Ref>(array.get(), i, made);
  }
  return array.get();
}

Result<Ref> build_class_array(Thread& self, std::span<Class* const> classes) {
  return build_array(self, class_class, classes.size(), [&](size_t i) { return classes[i]->mirror(); });
}

Result<Ref> mirror_of_descriptor(Thread& self, const Class& context, std::string_view descriptor) {
  return TRY(load_class_by_descriptor(self, *context.loader_data, descriptor))->mirror();
}

Result<Ref> mirror_of_constant(Thread& self, ConstantPool& pool, uint32_t index) {
  return TRY(resolve_class(self, pool, index))->mirror();
}

std::optional<Bytes> find_attribute(const Class& holder, Attributes attributes, std::string_view name) {
  return holder.pool ? attributes.find(*holder.pool, name) : std::nullopt;
}

Result<Ref> attribute_bytes(Thread& self, const Class& holder, Attributes attributes, std::string_view name) {
  std::optional<Bytes> body = find_attribute(holder, attributes, name);
  if (!body) return Ref{};
  Ref array = TRY(new_primitive_array(self, BasicType::kByte, static_cast<int32_t>(body->size())));
  write_primitives(array, element_offset<int8_t>(0), body->data(), body->size());
  return array;
}

Result<Ref> generic_signature(Thread& self, const Class& holder, Attributes attributes) {
  std::optional<Bytes> body = find_attribute(holder, attributes, "Signature");
  if (!body) return Ref{};
  return new_string(self, holder.pool->utf8_at(read_u16(body->data())));
}

}  // namespace weft
