// Object, Class and reflective allocation.
#include <vector>

#include "gc/access.h"
#include "gc/bulk_chunks.h"
#include "jit/frontend/intrinsics.h"
#include "sync/lock_word.h"
#include "sync/locking.h"

namespace weft::jit {
namespace {

// Where a bit-field lies, which C++ does not say.
struct ClassBit {
  size_t offset;
  int32_t mask;
};

ClassBit locate_finalizer_bit() {
  Class probe{};
  probe.has_finalizer = true;
  const auto* bytes = reinterpret_cast<const uint8_t*>(&probe);
  for (size_t offset = offsetof(Class, state) + 1;; ++offset) {
    if (bytes[offset]) return {offset, static_cast<int8_t>(bytes[offset])};
  }
}

}  // namespace

// The interpreter runs the constructor of a finalizable object, and registers it.
void Intrinsics::object_constructor() {
  Node* klass = build_.class_of(argument(0));
  if (Class* known = constant_class(klass)) return known->has_finalizer ? void() : finish();
  require_no_finalizer(klass);
  finish();
}

void Intrinsics::require_no_finalizer(Node* klass) {
  static const ClassBit kFinalizer = locate_finalizer_bit();
  require({Condition::kNoBits, build_.load_metadata(BasicType::kByte, klass, kFinalizer.offset),
           int_constant(kFinalizer.mask)});
}

void Intrinsics::get_class() { finish(build_.mirror_of(build_.class_of(argument(0)))); }

// As fast_identity_hash().
void Intrinsics::identity_hash() {
  Node* object = argument(0);
  Label results;
  build_.jump_if(build_.is_null(object), results, {int_constant(0)}, 0.01F);
  Node* word =
      build_.load({BasicType::kInt, {object, offsetof(Object, lock_word)}, kHeaderLocation, AccessMode::kOpaque});
  Node* hash = build_.binary(Opcode::kAnd, build_.binary(Opcode::kUshr, word, int_constant(kLockPayloadShift)),
                             int_constant(kLockPayloadMask));
  Label unhashed;
  build_.jump_if({Condition::kAnyBits, word, int_constant(kNoHashBit)}, unhashed, {}, 0.01F);
  build_.jump_if(!build_.is_zero(hash), results, {hash}, 0.95F);
  build_.jump(unhashed);
  build_.bind(unhashed);
  const void* function = reinterpret_cast<const void*>(&try_identity_hash);
  Node* assigned = build_.call_leaf(Type::kInt, function, std::array{build_.thread(), object});
  require(!build_.is_zero(assigned));
  build_.jump(results, {assigned});
  if (std::span<Node*> merged = build_.bind(results); !merged.empty()) finish(merged[0]);
}

// Only the method itself can poll. A negative count fails too.
void Intrinsics::require_short_copy(Node* count, const Class& array_class) {
  require({Condition::kBelowEqual, count, int_constant(kBulkBytesBetweenPolls >> array_class.element_shift)});
}

void Intrinsics::clone() {
  Node* original = argument(0);
  ObjectType type = build_.facts().type_of(original);
  Node* copy = nullptr;
  if (type.klass && type.klass->is_array()) {
    require_short_copy(build_.array_length(original), *type.klass);
    copy = parser_.new_array(build_.class_of(original), build_.array_length(original));
  } else if (!type.klass || type.klass->shape != Shape::kPlain || !type.klass->is_cloneable ||
             type.klass->has_finalizer || type.klass->is_interface()) {
    return;
  } else if (!type.klass->is_abstract() && (type.is_exact || parser_.has_no_subtypes_yet(*type.klass))) {
    copy = parser_.new_instance(*type.klass);
    type.is_exact = true;
  } else {
    require_no_finalizer(build_.class_of(original));
    copy = parser_.new_instance(build_.class_of(original));
  }
  build_.facts().set_type(copy, type);
  // A small copy is made member by member, which escape analysis can follow.
  constexpr size_t kMostMembers = 8;
  std::vector<Access> members;
  bool is_known = type.klass->is_array()
                      ? copy->input(1)->is_constant() && size_t(copy->input(1)->value) <= kMostMembers
                      : type.is_exact;
  if (!is_known && type.klass->shape == Shape::kPrimitiveArray) {
    copy_elements(*type.klass, original, int_constant(0), copy, int_constant(0), copy->input(1),
                  element_location(type.klass->element_type));
    return finish(copy);
  }
  for (const Class* klass = type.klass; is_known && klass; klass = klass->super) {
    for (const Field& field : klass->fields) {
      if (!field.is_static()) members.emplace_back(parser_.field_access(original, field)).mode = AccessMode::kPlain;
    }
  }
  for (int32_t i = 0; is_known && type.klass->is_array() && i < copy->input(1)->value; ++i) {
    // Bytecode reaches booleans as bytes.
    BasicType element = type.klass->element_type == BasicType::kBoolean ? BasicType::kByte : type.klass->element_type;
    auto offset = static_cast<int32_t>(type.klass->instance_size + (i << type.klass->element_shift));
    members.push_back({element, {original, offset}, element_location(element)});
  }
  if (!is_known || members.size() > kMostMembers) {
    build_.call_leaf(Type::kVoid, reinterpret_cast<const void*>(&copy_object_body), std::array{original, copy});
    return finish(copy);
  }
  for (Access member : members) {
    Node* value = build_.load(member);
    member.address.base = copy;
    build_.store(member, value);
  }
  finish(copy);
}

// The argument after the array says where the range starts. `count` is not negative.
void Intrinsics::require_range(size_t array, Node* count) {
  Node* length = build_.array_length(non_null_argument(array));
  require({Condition::kGreaterEqual, argument(array + 1), int_constant(0)});
  require({Condition::kLessEqual, count, build_.binary(Opcode::kSub, length, argument(array + 1))});
}

void Intrinsics::copy_elements(const Class& array_class, Node* source, Node* source_start, Node* target,
                               Node* target_start, Node* count, uint32_t location) {
  auto scaled = [&](Node* elements, int64_t base) {
    Node* size =
        build_.binary(Opcode::kShl, build_.convert(Type::kLong, elements), int_constant(array_class.element_shift));
    return build_.binary(Opcode::kAdd, size, build_.graph().long_constant(base));
  };
  std::array operands = {source, scaled(source_start, array_class.instance_size), target,
                         scaled(target_start, array_class.instance_size), scaled(count, 0)};
  build_.call_leaf(Type::kVoid, reinterpret_cast<const void*>(&copy_primitives), operands, 0, location);
}

// Between primitive arrays of one known type the checks are inline, and so is a short copy of constant length.
void Intrinsics::array_copy() {
  constexpr int64_t kMostInlineBytes = 16;
  Class* klass = build_.facts().type_of(argument(0)).klass;
  if (!klass || klass->shape != Shape::kPrimitiveArray || build_.facts().type_of(argument(2)).klass != klass)
    return leaf_routine();
  Node* count = argument(4);
  require_short_copy(count, *klass);
  require_range(0, count);
  require_range(2, count);

  uint8_t shift = klass->element_shift;
  uint32_t location = element_location(klass->element_type);
  int64_t bytes = count->is_constant() && count->value > 0 ? count->value << shift : 0;
  if (bytes == 0 || bytes > kMostInlineBytes) {
    copy_elements(*klass, argument(0), argument(1), argument(2), argument(3), count, location);
    return finish();
  }
  // The two ends, which may overlap, are both read before either is written.
  BasicType unit = bytes >= 8   ? BasicType::kLong
                   : bytes >= 4 ? BasicType::kInt
                   : bytes >= 2 ? BasicType::kShort
                                : BasicType::kByte;
  auto place = [&](size_t array, int64_t offset) -> Access {
    return {unit,
            {argument(array), static_cast<int32_t>(klass->instance_size + offset), argument(array + 1), shift},
            location};
  };
  int64_t last = bytes - size_of(unit);
  Node *head = build_.load(place(0, 0)), *tail = build_.load(place(0, last));
  build_.store(place(2, 0), head);
  if (last != 0) build_.store(place(2, last), tail);
  finish();
}

// Arrays of chars and of bytes have their elements at the same offset.
void Intrinsics::utf16_from_chars() {
  const Class& chars = parser_.vm_.primitive_array_class(BasicType::kChar);
  Node* count = argument(2);
  require_short_copy(count, chars);
  require_range(0, count);
  Node* bytes = parser_.new_array(build_.constants().klass(parser_.vm_.primitive_array_class(BasicType::kByte)),
                                  build_.binary(Opcode::kShl, count, int_constant(1)));
  copy_elements(chars, argument(0), argument(1), bytes, int_constant(0), count, kAnyLocation);
  finish(bytes);
}

void Intrinsics::is_instance() {
  if (call_.result != Type::kVoid) parser_.instance_of(argument(1), build_.class_of_mirror(argument(0)), call_.returns);
}

void Intrinsics::cast() {
  parser_.check_cast(argument(1), build_.class_of_mirror(argument(0)), true, [&](Test test) { require(test); });
  finish(argument(1));
}

void Intrinsics::is_assignable_from() {
  Node* subtype = build_.class_of_mirror(non_null_argument(1));
  Node* supertype = build_.class_of_mirror(argument(0));
  Path other = build_.branch({Condition::kEqual, subtype, supertype});
  finish(int_constant(1));
  build_.resume(other);
  finish(build_.test({Condition::kSubtype, subtype, supertype}));
}

void Intrinsics::class_property() {
  Node* klass = build_.class_of_mirror(argument(0));
  Class* known = constant_class(klass);
  if (method_.result_type == BasicType::kBoolean) return known ? finish(int_constant(known->is_hidden)) : void();
  if (known)
    return finish(build_.constants().object(known->super && !known->is_interface() ? known->super->mirror() : nullptr));
  Node* super = build_.load_metadata(BasicType::kLong, klass, offsetof(Class, super));
  Node* modifiers = build_.load_metadata(BasicType::kChar, klass, offsetof(Class, access_flags));
  Label has_none;
  build_.jump_if(build_.is_zero(super), has_none, {}, 0.2F);
  build_.jump_if({Condition::kAnyBits, modifiers, int_constant(kAccInterface)}, has_none, {}, 0.1F);
  finish(build_.mirror_of(super));
  build_.bind(has_none);
  finish(build_.zero(Type::kRef));
}

// Array.newArray and Unsafe.allocateUninitializedArray0. The first array of a class is left to them.
void Intrinsics::new_array() {
  size_t first = arguments_.size() - 2;
  Node* component = build_.class_of_mirror(non_null_argument(first));
  Class* known = constant_class(component);
  Class* array_class = known ? known->array_class.load_acquire() : nullptr;
  Node* klass =
      array_class
          ? build_.constants().klass(*array_class)
          : build_.load(
                {BasicType::kLong, {component, offsetof(Class, array_class)}, kMetadataLocation, AccessMode::kOpaque});
  build_.jump_if(build_.is_zero(klass), slow_path_, {}, kRarely);
  require({Condition::kGreaterEqual, argument(first + 1), int_constant(0)});
  if (!method_.is_static() && !(known && known->is_primitive())) return;
  finish(parser_.new_array(klass, argument(first + 1)));
}

void Intrinsics::array_length() {
  Node* array = non_null_argument(0);
  require(!build_.is_zero(build_.load_metadata(BasicType::kLong, build_.class_of(array), offsetof(Class, component))));
  finish(build_.array_length(array));
}

void Intrinsics::allocate_instance() {
  if (!argument(1)->is(Opcode::kObject)) return;
  Class* klass = constant_class(build_.class_of_mirror(argument(1)));
  bool is_ordinary = klass && klass->shape != Shape::kMirror && klass->shape < Shape::kPrimitiveArray;
  if (is_ordinary && klass->is_initialized() && !klass->is_abstract() && !klass->is_interface())
    finish(parser_.new_instance(*klass));
}

}  // namespace weft::jit
