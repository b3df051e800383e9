#include "jit/frontend/intrinsics.h"

#include "base/flags.h"
#include "gc/access.h"
#include "jit/backend.h"
#include "jit/routines/routines.h"

namespace weft::jit {

// Each entry stands for all overloads that the library marks as candidates, or that the VM implements itself.
const Intrinsics::Entry Intrinsics::kEntries[] = {
    {"java/lang/Object", "<init>", &Intrinsics::object_constructor},
    {"java/lang/Object", "getClass", &Intrinsics::get_class},
    {"java/lang/Object", "hashCode", &Intrinsics::identity_hash},
    {"java/lang/Object", "clone", &Intrinsics::clone},
    {"java/lang/System", "identityHashCode", &Intrinsics::identity_hash},
    {"java/lang/System", "arraycopy", &Intrinsics::array_copy},
    {"java/lang/Class", "isInstance", &Intrinsics::is_instance},
    {"java/lang/Class", "cast", &Intrinsics::cast},
    {"java/lang/Class", "isAssignableFrom", &Intrinsics::is_assignable_from},
    {"java/lang/Class", "getSuperclass", &Intrinsics::class_property},
    {"java/lang/Class", "isHidden", &Intrinsics::class_property},
    {"java/lang/reflect/Array", "newArray", &Intrinsics::new_array},
    {"java/lang/reflect/Array", "getLength", &Intrinsics::array_length},
    {"java/lang/Thread", "currentThread", &Intrinsics::thread_member},
    {"java/lang/Thread", "currentCarrierThread", &Intrinsics::thread_member},
    {"java/lang/Thread", "scopedValueCache", &Intrinsics::thread_member},
    {"java/lang/Thread", "setCurrentThread", &Intrinsics::set_thread_member},
    {"java/lang/Thread", "setScopedValueCache", &Intrinsics::set_thread_member},
    {"jdk/internal/vm/Continuation", "pin", &Intrinsics::count_pins},
    {"jdk/internal/vm/Continuation", "unpin", &Intrinsics::count_pins},
    {"java/lang/VirtualThread", "notifyJvmtiStart", &Intrinsics::do_nothing},
    {"java/lang/VirtualThread", "notifyJvmtiEnd", &Intrinsics::do_nothing},
    {"java/lang/VirtualThread", "notifyJvmtiMount", &Intrinsics::do_nothing},
    {"java/lang/VirtualThread", "notifyJvmtiUnmount", &Intrinsics::do_nothing},
    {"java/lang/VirtualThread", "notifyJvmtiDisableSuspend", &Intrinsics::do_nothing},
    {"java/lang/Thread", "onSpinWait", &Intrinsics::spin_wait},
    {"java/lang/Thread", "ensureMaterializedForStackWalk", &Intrinsics::keep_alive},
    {"java/lang/ref/Reference", "reachabilityFence", &Intrinsics::keep_alive},
    {"java/lang/ref/Reference", "get", &Intrinsics::get_referent},
    {"java/lang/ref/Reference", "refersTo0", &Intrinsics::refers_to},
    {"java/lang/ref/PhantomReference", "refersTo0", &Intrinsics::refers_to},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", &Intrinsics::is_compile_constant},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", &Intrinsics::profile_boolean},
    {"jdk/internal/reflect/Reflection", "getCallerClass", &Intrinsics::caller_class},
    {"jdk/internal/util/Preconditions", "checkIndex", &Intrinsics::check_index},
    {"jdk/internal/misc/Unsafe", "allocateInstance", &Intrinsics::allocate_instance},
    {"jdk/internal/misc/Unsafe", "allocateUninitializedArray0", &Intrinsics::new_array},
    {"jdk/internal/misc/Unsafe", "loadFence", &Intrinsics::fence},
    {"jdk/internal/misc/Unsafe", "storeFence", &Intrinsics::fence},
    {"jdk/internal/misc/Unsafe", "storeStoreFence", &Intrinsics::fence},
    {"jdk/internal/misc/Unsafe", "fullFence", &Intrinsics::fence},
    {"java/lang/StringLatin1", "indexOfChar", &Intrinsics::index_of_char},
    {"java/lang/StringUTF16", "getChar", &Intrinsics::utf16_char},
    {"java/lang/StringUTF16", "putChar", &Intrinsics::utf16_char},
    {"java/lang/StringUTF16", "toBytes", &Intrinsics::utf16_from_chars},
    {"java/lang/Math", "multiplyExact", &Intrinsics::multiply_exact},
    {"java/lang/Math", "abs", &Intrinsics::operation, Opcode::kAbs},
    {"java/lang/Math", "min", &Intrinsics::operation, Opcode::kMin},
    {"java/lang/Math", "max", &Intrinsics::operation, Opcode::kMax},
    {"java/lang/Math", "sqrt", &Intrinsics::operation, Opcode::kSqrt},
    {"java/lang/Math", "floor", &Intrinsics::operation, Opcode::kFloor},
    {"java/lang/Math", "ceil", &Intrinsics::operation, Opcode::kCeil},
    {"java/lang/Math", "rint", &Intrinsics::operation, Opcode::kRint},
    {"java/lang/Math", "fma", &Intrinsics::operation, Opcode::kFma},
    {"java/lang/Math", "pow", &Intrinsics::power},
    {"java/lang/Math", "multiplyHigh", &Intrinsics::operation, Opcode::kMulHigh},
    {"java/lang/Math", "unsignedMultiplyHigh", &Intrinsics::operation, Opcode::kUnsignedMulHigh},
    {"java/lang/StrictMath", "sqrt", &Intrinsics::operation, Opcode::kSqrt},
    {"java/lang/Integer", "bitCount", &Intrinsics::operation, Opcode::kBitCount},
    {"java/lang/Integer", "numberOfLeadingZeros", &Intrinsics::operation, Opcode::kLeadingZeros},
    {"java/lang/Integer", "numberOfTrailingZeros", &Intrinsics::operation, Opcode::kTrailingZeros},
    {"java/lang/Integer", "reverseBytes", &Intrinsics::operation, Opcode::kReverseBytes},
    {"java/lang/Integer", "compareUnsigned", &Intrinsics::compare_unsigned},
    {"java/lang/Integer", "valueOf", &Intrinsics::box},
    {"java/lang/Long", "bitCount", &Intrinsics::operation, Opcode::kBitCount},
    {"java/lang/Long", "numberOfLeadingZeros", &Intrinsics::operation, Opcode::kLeadingZeros},
    {"java/lang/Long", "numberOfTrailingZeros", &Intrinsics::operation, Opcode::kTrailingZeros},
    {"java/lang/Long", "reverseBytes", &Intrinsics::operation, Opcode::kReverseBytes},
    {"java/lang/Long", "compareUnsigned", &Intrinsics::compare_unsigned},
    {"java/lang/Long", "valueOf", &Intrinsics::box},
    {"java/lang/Float", "floatToRawIntBits", &Intrinsics::operation, Opcode::kBitcast},
    {"java/lang/Float", "intBitsToFloat", &Intrinsics::operation, Opcode::kBitcast},
    {"java/lang/Double", "doubleToRawLongBits", &Intrinsics::operation, Opcode::kBitcast},
    {"java/lang/Double", "longBitsToDouble", &Intrinsics::operation, Opcode::kBitcast},
};

void Intrinsics::expand() {
  std::string_view class_name = method_.holder->name->view(), name = method_.name->view();
  bool is_ordinary = method_.kind == MethodKind::kBytecode && !is_bound_to_routine(method_);
  if (is_ordinary && !method_.is_intrinsic_candidate && name != "reachabilityFence") return;
  if (flags.DetectRaces && !observe_call()) return;
  Expansion expansion =
      class_name == "jdk/internal/misc/Unsafe" ? &Intrinsics::unsafe_access : &Intrinsics::leaf_routine;
  for (const Entry& entry : kEntries) {
    if (entry.name != name || entry.class_name != class_name) continue;
    expansion = entry.expansion;
    opcode_ = entry.opcode;
    break;
  }
  (this->*expansion)();
  build_.jump(slow_path_);
  build_.bind(slow_path_);
}

void Intrinsics::require(Test test) {
  if (parser_.has_trapped(Trap::kSlowPath) || build_.decide(test) == false) {
    build_.jump_if(!test, slow_path_, {}, kRarely);
  } else {
    parser_.guard(test, Trap::kSlowPath);
  }
}

Node* Intrinsics::non_null_argument(size_t index) {
  require(!build_.is_null(argument(index)));
  return argument(index);
}

void Intrinsics::operation() {
  if (!is_supported(opcode_)) return;
  Type type = type_of(method_.result_type);
  if (arguments_.size() == 1) return finish(build_.unary(opcode_, type, argument(0)));
  if (arguments_.size() == 2) return finish(build_.binary(opcode_, argument(0), argument(1)));
  finish(build_.compute({.opcode = opcode_, .type = type}, {argument(0), argument(1), argument(2)}));
}

// As java::power().
void Intrinsics::power() {
  if (argument(1) != build_.graph().double_constant(2)) return leaf_routine();
  finish(build_.binary(Opcode::kMul, argument(0), argument(0)));
}

// The library's own code for longs divides to find an overflow.
void Intrinsics::multiply_exact() {
  if (argument(0)->type != Type::kLong || argument(1)->type != Type::kLong) return;
  Node* product = build_.binary(Opcode::kMul, argument(0), argument(1));
  require({Condition::kEqual, build_.binary(Opcode::kMulHigh, argument(0), argument(1)),
           build_.binary(Opcode::kShr, product, int_constant(63))});
  finish(product);
}

void Intrinsics::compare_unsigned() {
  finish(build_.binary(Opcode::kSub, build_.test({Condition::kAbove, argument(0), argument(1)}),
                       build_.test({Condition::kBelow, argument(0), argument(1)})));
}

void Intrinsics::check_index() {
  require({Condition::kGreaterEqual, argument(1), build_.zero(argument(1)->type)});
  require({Condition::kBelow, argument(0), argument(1)});
  finish(argument(0));
}

// The library has checked the index, but the load may be hoisted only if the graph shows that.
void Intrinsics::utf16_char() {
  Node* bytes = non_null_argument(0);
  require({Condition::kBelow, argument(1), build_.binary(Opcode::kShr, build_.array_length(bytes), int_constant(1))});
  Access access = {BasicType::kChar, {bytes, array_base_offset(1), argument(1), 1}, element_location(BasicType::kByte)};
  if (arguments_.size() == 2) return finish(build_.load(access));
  build_.store(access, argument(2));
  finish();
}

// A short constant string is a set of characters, as in "+-".indexOf(c).
void Intrinsics::index_of_char() {
  constexpr int64_t kMostChars = 8;
  Ref text = build_.constants().value_of(argument(0));
  bool is_short_constant = text && build_.facts().stable_dimensions(argument(0)) > 0 && argument(2)->is_constant(0) &&
                           argument(3)->is_constant(weft::array_length(text)) && argument(3)->value <= kMostChars;
  if (!is_short_constant) return leaf_routine();
  Node *wanted = build_.narrow(BasicType::kByte, argument(1)), *index = int_constant(-1);
  for (int32_t i = weft::array_length(text) - 1; i >= 0; --i)
    index =
        build_.select({Condition::kEqual, wanted, int_constant(load_element<int8_t>(text, i))}, int_constant(i), index);
  finish(index);
}

void Intrinsics::thread_member() {
  std::string_view name = method_.name->view();
  bool is_thread = name != "scopedValueCache";
  size_t offset = !is_thread                ? offsetof(Thread, scoped_value_cache)
                  : name == "currentThread" ? offsetof(Thread, current_object)
                                            : offsetof(Thread, carrier_object);
  // A virtual thread keeps its identity wherever it runs, but not its carrier.
  bool is_fixed = name == "currentThread" && !parser_.request_.method.changes_current_thread;
  Node* value = build_.load({BasicType::kReference,
                             {build_.thread(), static_cast<int32_t>(offset)},
                             kThreadLocation,
                             AccessMode::kPlain,
                             static_cast<uint8_t>(kRawReference | (is_fixed ? kImmutable : 0))});
  if (is_thread) {
    value->flags |= kNonNull;
    build_.facts().set_type(value, {method_.holder});
  }
  finish(value);
}

void Intrinsics::spin_wait() {
  build_.add(Opcode::kSpinWait, Type::kVoid);
  finish();
}

void Intrinsics::keep_alive() {
  if (!argument(0)->is_constant()) build_.add(Opcode::kKeepAlive, Type::kVoid, {argument(0)})->location = kNoLocation;
  finish();
}

void Intrinsics::is_compile_constant() { finish(int_constant(argument(0)->is_floating_constant())); }

// All handles with a guard share one lambda form, and so its profile, but each has its own counts of false and true.
// Only the interpreter adds to them, as it does when this bet is lost.
void Intrinsics::profile_boolean() {
  constexpr int32_t kCountToBet = 20;
  Ref counts = build_.constants().value_of(argument(1));
  if (!counts || !parser_.prunes_unreached_ || argument(0)->is_constant()) return finish(argument(0));
  int32_t noes = load_element<int32_t>(counts, 0), ayes = load_element<int32_t>(counts, 1);
  if (std::min(noes, ayes) > 0 || std::max(noes, ayes) < kCountToBet) return finish(argument(0));
  Test is_false = build_.is_zero(argument(0));
  parser_.guard(ayes > 0 ? !is_false : is_false, Trap::kUnreached);
  finish(int_constant(ayes > 0));
}

// The current scope is the method that asks. Reflection and method handles between it and its caller do not count.
void Intrinsics::caller_class() {
  const MethodScope* caller = parser_.scope_->caller;
  if (!caller || !parser_.scope_->method.is_caller_sensitive || caller->method.is_hidden) return;
  std::string_view name = caller->method.holder->name->view();
  if (caller->method.is_lambda_form || name.starts_with("java/lang/reflect/") ||
      name.starts_with("jdk/internal/reflect/"))
    return;
  finish(build_.constants().object(caller->method.holder->mirror()));
}

Node* Intrinsics::load_referent(bool keeps_alive) {
  Access access = parser_.field_access(argument(0), parser_.boot_field("java/lang/ref/Reference", "referent"));
  access.flags |= keeps_alive ? kMayBeReferent : kMayBeReferent | kUnreported;
  return build_.load(access);
}

void Intrinsics::get_referent() { finish(load_referent(true)); }

void Intrinsics::refers_to() { finish(build_.test({Condition::kEqual, load_referent(false), argument(1)})); }

// The method itself does the work, but whichever box it chooses holds the argument.
void Intrinsics::box() {
  if (call_.result == Type::kVoid || !parser_.should_inline(method_, arguments_)) return;
  Invocation boxing{Type::kRef};
  parser_.inline_call(method_, arguments_, boxing);
  std::span<Node*> results = build_.bind(boxing.returns);
  if (results.empty()) return;
  if (results[0]->is(Opcode::kPhi)) results[0]->location = location_of(*method_.holder);
  build_.facts().assume(Condition::kNotEqual, results[0], build_.zero(Type::kRef));
  build_.assume_loaded(parser_.field_access(results[0], parser_.boot_field(method_.holder->name->view(), "value")),
                       argument(0));
  finish(results[0]);
}

void Intrinsics::leaf_routine() {
  const Routine* routine = find_routine(method_);
  if (!routine) return;
  const Routine::Traits& traits = routine->traits;
  Node* result =
      build_.call_leaf(routine->gives_answer ? Type::kLong : type_of(method_.result_type), routine->function,
                       arguments_.subspan(traits.skips_receiver, routine->arity), traits.is_pure ? kNoSideEffects : 0,
                       traits.elements == BasicType::kVoid ? kAnyLocation : element_location(traits.elements));
  if (routine->gives_answer || result->type == Type::kRef) {
    Test accepted = routine->gives_answer ? Test{Condition::kGreaterEqual, result, build_.zero(Type::kLong)}
                                          : !build_.is_null(result);
    // A guard may fail for no reason, and the interpreter would then make the call again.
    traits.is_repeatable ? require(accepted) : build_.jump_if(!accepted, slow_path_, {}, kRarely);
  }
  finish(routine->gives_answer ? build_.convert(Type::kInt, result) : result);
}

}  // namespace weft::jit
