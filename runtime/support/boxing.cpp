#include "runtime/support/boxing.h"

#include "runtime/loading/known.h"
#include "runtime/support/allocation.h"

namespace weft {
namespace {

struct Wrapper {
  constexpr Wrapper(BasicType wrapped, std::string_view name) : type(wrapped), klass(name), value(name, "value") {}

  BasicType type;
  KnownClass klass;
  KnownField<Slot> value;  // Only for its offset.
};

// In the order of BasicType.
constinit Wrapper wrappers[] = {
    {BasicType::kBoolean, "java/lang/Boolean"}, {BasicType::kChar, "java/lang/Character"},
    {BasicType::kFloat, "java/lang/Float"},     {BasicType::kDouble, "java/lang/Double"},
    {BasicType::kByte, "java/lang/Byte"},       {BasicType::kShort, "java/lang/Short"},
    {BasicType::kInt, "java/lang/Integer"},     {BasicType::kLong, "java/lang/Long"},
};

// Position on the ladder byte, short, int, long, float, double. A char joins it just below int.
int widening_rank(BasicType type) {
  size_t rank = std::string_view("BSIJFD").find(type == BasicType::kChar ? 'S' : descriptor_letter(type));
  return rank == std::string_view::npos ? -1 : static_cast<int>(rank);
}

template <typename From>
Slot widen_to(From value, BasicType wanted) {
  if (wanted == BasicType::kDouble) return to_slot(static_cast<double>(value));
  if (wanted == BasicType::kFloat) return to_slot(static_cast<float>(value));
  return to_slot(static_cast<int64_t>(value));
}

}  // namespace

Result<Ref> box(Thread& self, TypedValue primitive) {
  if (primitive.type == BasicType::kVoid) return nullptr;
  if (primitive.type == BasicType::kReference) return from_slot<Ref>(primitive.value);
  Wrapper& wrapper = wrappers[static_cast<int>(primitive.type) - static_cast<int>(BasicType::kBoolean)];
  Ref boxed = TRY(new_instance(self, *TRY(wrapper.klass.initialize(self))));
  store_value(boxed, wrapper.value.offset(), wrapper.type, primitive.value);
  return boxed;
}

std::optional<TypedValue> unbox(Ref object) {
  for (Wrapper& wrapper : wrappers) {
    if (wrapper.klass.is_instance(object)) {
      return TypedValue{wrapper.type, load_value(object, wrapper.value.offset(), wrapper.type)};
    }
  }
  return std::nullopt;
}

std::optional<Slot> widen(TypedValue primitive, BasicType wanted) {
  if (primitive.type == wanted) return primitive.value;
  int rank = widening_rank(primitive.type);
  if (rank < 0 || wanted == BasicType::kChar || widening_rank(wanted) <= rank) return std::nullopt;
  if (primitive.type == BasicType::kFloat) return widen_to(from_slot<float>(primitive.value), wanted);
  if (primitive.type == BasicType::kLong) return widen_to(from_slot<int64_t>(primitive.value), wanted);
  return widen_to(from_slot<int32_t>(primitive.value), wanted);
}

}  // namespace weft
