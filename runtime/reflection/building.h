// Makes the objects that reflection hands out. Functions that take the thread are safepoints.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/function_ref.h"
#include "runtime/loading/known.h"
#include "threads/handles.h"

namespace weft {

// An object whose fields are filled in one by one, in place of a constructor that would only store them.
class ObjectBuilder {
 public:
  explicit ObjectBuilder(Thread& self) : self_(self), object_(self, nullptr) {}
  Result<> allocate(KnownClass& klass);
  Ref get() const { return object_.get(); }

  template <typename T>
  void set(KnownField<T>& field, std::type_identity_t<T> value) {
    field.set(get(), value);
  }
  // Takes the outcome of the allocation, so that the object is read only after it.
  Result<> fill(KnownField<Ref>& field, Result<Ref> value) {
    Ref made = TRY(value);
    field.set(get(), made);
    return {};
  }

 private:
  Thread& self_;
  Rooted object_;
};

// `make` gives each element, in order.
Result<Ref> build_array(Thread& self, KnownClass& element, size_t length, FunctionRef<Result<Ref>(size_t)> make);
Result<Ref> build_class_array(Thread& self, std::span<Class* const> classes);
// The mirror of the type that a field descriptor or "V" names in the code of `context`.
Result<Ref> mirror_of_descriptor(Thread& self, const Class& context, std::string_view descriptor);
Result<Ref> mirror_of_constant(Thread& self, ConstantPool& pool, uint32_t index);

// Also for array and primitive classes, which have none.
std::optional<Bytes> find_attribute(const Class& holder, Attributes attributes, std::string_view name);
// A copy of an attribute as a byte[], and the text of Signature. Null if it is absent.
Result<Ref> attribute_bytes(Thread& self, const Class& holder, Attributes attributes, std::string_view name);
Result<Ref> generic_signature(Thread& self, const Class& holder, Attributes attributes);

inline constexpr std::string_view kAnnotations = "RuntimeVisibleAnnotations";
inline constexpr std::string_view kTypeAnnotations = "RuntimeVisibleTypeAnnotations";

}  // namespace weft
