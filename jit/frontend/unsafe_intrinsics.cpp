// Unsafe's accesses, which every VarHandle and atomic class comes down to. Their names say what they do:
// a verb, a type and a mode, as in getIntAcquire.
#include "jit/frontend/intrinsics.h"

namespace weft::jit {
namespace {

template <typename T>
struct Word {
  std::string_view text;
  T meaning;
};

// Longer words come before their prefixes.
constexpr Word<Opcode> kVerbs[] = {{"getAndAdd", Opcode::kGetAndAdd},
                                   {"getAndSet", Opcode::kGetAndSet},
                                   {"get", Opcode::kLoad},
                                   {"put", Opcode::kStore},
                                   {"compareAndSet", Opcode::kCompareAndSet},
                                   {"weakCompareAndSet", Opcode::kCompareAndSet},
                                   {"compareAndExchange", Opcode::kCompareAndExchange}};
constexpr Word<BasicType> kTypeWords[] = {
    {"Int", BasicType::kInt},         {"Long", BasicType::kLong},   {"Reference", BasicType::kReference},
    {"Boolean", BasicType::kBoolean}, {"Byte", BasicType::kByte},   {"Char", BasicType::kChar},
    {"Short", BasicType::kShort},     {"Float", BasicType::kFloat}, {"Double", BasicType::kDouble}};
constexpr Word<AccessMode> kModeWords[] = {{"Volatile", AccessMode::kVolatile},
                                           {"Acquire", AccessMode::kAcquireRelease},
                                           {"Release", AccessMode::kAcquireRelease},
                                           {"Opaque", AccessMode::kOpaque},
                                           {"Unaligned", AccessMode::kPlain},
                                           {"Plain", AccessMode::kPlain},
                                           {"", AccessMode::kPlain}};

template <typename T, size_t kCount>
std::optional<T> take_word(std::string_view& text, const Word<T> (&words)[kCount]) {
  for (const Word<T>& word : words) {
    if (!text.starts_with(word.text)) continue;
    text.remove_prefix(word.text.size());
    return word.meaning;
  }
  return std::nullopt;
}

const Field* instance_field_at(const Class* klass, int64_t offset, BasicType type) {
  for (; klass; klass = klass->super) {
    for (const Field& field : klass->fields) {
      if (!field.is_static() && field.offset == offset && field.type == type) return &field;
    }
  }
  return nullptr;
}

bool is_small_constant(const Node* node) { return node->is_constant() && node->value >= 0 && node->value < (1 << 24); }

}  // namespace

void Intrinsics::unsafe_access() {
  std::string_view name = method_.name->view();
  std::optional<Opcode> verb = take_word(name, kVerbs);
  std::optional<BasicType> type = take_word(name, kTypeWords);
  std::optional<AccessMode> mode = take_word(name, kModeWords);
  if (!verb || !type || !mode || !name.empty() || !method_.descriptor->view().starts_with("(Ljava/lang/Object;J"))
    return;
  bool is_update = *verb > Opcode::kStore;
  // The library makes narrower atomics from these.
  if (is_update && *type < BasicType::kInt) return;

  const Field* field = nullptr;
  // On x86-64 every atomic update is volatile, whatever it asks for.
  Access access = unsafe_place(*type, is_update ? AccessMode::kVolatile : *mode, &field);
  Node* result = nullptr;
  observe_unsafe(*verb, *type, field, false);
  if (*verb == Opcode::kStore) {
    // A load keeps its unknown location, so that it stays below the checks that the caller has made.
    Class* klass = build_.facts().type_of(argument(1)).klass;
    if (argument(1)->is_constant()) access.location = kOffHeapLocation;
    if (klass && klass->is_array()) access.location = element_location(klass->element_type);
    build_.store(access, argument(3));
  } else if (*verb == Opcode::kLoad) {
    if (*type == BasicType::kReference && may_name_referent(access.address)) access.flags |= kMayBeReferent;
    if (field) result = parser_.fold_field(argument(1), *field);
    if (!result) result = build_.load(access);
    if (*type == BasicType::kBoolean) result = build_.test(!build_.is_zero(result));
  } else if (arguments_.size() == 4) {
    result = build_.atomic(*verb, access, {argument(3)});
  } else {
    result = build_.atomic(*verb, access, {argument(3), argument(4)});
  }
  if (field && result && build_.is_new(result))
    build_.facts().set_declared_type(result, *field->holder, field->descriptor->view());
  observe_unsafe(*verb, *type, field, true);
  finish(result);
}

// Finds the field or the element that the object and the offset name, if their types and constants tell.
Access Intrinsics::unsafe_place(BasicType type, AccessMode mode, const Field** field) {
  Node* object = argument(1);
  Node* offset = argument(2);
  Access access = {type, {object}, kAnyLocation, mode};
  if (offset->is(Opcode::kAdd) && is_small_constant(offset->input(1))) {
    access.address.offset = static_cast<int32_t>(offset->input(1)->value);
    offset = offset->input(0);
  }
  if (object->is_constant()) {
    access.address.base = offset;
    return access;
  }
  if (is_small_constant(offset)) {
    access.address.offset = static_cast<int32_t>(offset->value);
    if (build_.facts().is_non_null(object))
      *field = instance_field_at(build_.facts().type_of(object).klass, offset->value, type);
    if (*field) access.location = parser_.field_access(object, **field).location;
    return access;
  }
  if (offset->is(Opcode::kShl) && is_small_constant(offset->input(1)) && offset->input(1)->value <= 3) {
    access.address.shift = static_cast<uint8_t>(offset->input(1)->value);
    offset = offset->input(0);
  }
  access.address.index = offset;
  return access;
}

bool Intrinsics::may_name_referent(const Address& address) {
  if (address.base->type != Type::kRef) return false;
  const Field& referent = parser_.boot_field("java/lang/ref/Reference", "referent");
  if (!address.index && address.offset != static_cast<int32_t>(referent.offset)) return false;
  const Class* klass = build_.facts().type_of(address.base).klass;
  return !klass || !klass->super || klass->is_interface() || klass->is_subtype_of(referent.holder);
}

void Intrinsics::fence() {
  build_.add(Opcode::kFence, Type::kVoid)->mode =
      method_.name->view() == "fullFence" ? AccessMode::kVolatile : AccessMode::kAcquireRelease;
  finish();
}

}  // namespace weft::jit
