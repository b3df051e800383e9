// The operations of the IR and what each may do besides computing its result.
//
// To add one: list it here, give its rule in verifier.cpp, its operands in x86/constraints.cpp and its code in x86/.
#pragma once

#include <cstdint>
#include <string_view>

namespace weft::jit {

// Booleans, bytes, chars and shorts are kInt. Class*, Method* and other raw addresses are kLong. A kRef is null or
// the start of an object; there are no interior pointers. A kVector is never live at a safepoint, a guard or a call.
enum class Type : uint8_t { kVoid, kInt, kLong, kFloat, kDouble, kRef, kVector };

inline constexpr uint32_t kVectorBytes = 32;

constexpr bool is_floating(Type type) { return type == Type::kFloat || type == Type::kDouble; }
constexpr bool is_integral(Type type) { return type == Type::kInt || type == Type::kLong; }

// A test of two values of one type.
enum class Condition : uint8_t {
  kEqual,
  kNotEqual,  // True if either is NaN.
  // Signed. False if either is NaN.
  kLess,
  kGreaterEqual,
  kGreater,
  kLessEqual,
  // Unsigned for integers. For floating point they are the four above, but true if either is NaN.
  kBelow,
  kAboveEqual,
  kAbove,
  kBelowEqual,
  // Whether a & b is zero.
  kNoBits,
  kAnyBits,
  // Of two Class*, neither null. Fastest when the second is a constant.
  kSubtype,
  kNotSubtype,
};

constexpr bool is_ordering(Condition condition) {
  return condition >= Condition::kLess && condition <= Condition::kBelowEqual;
}
constexpr bool is_subtype_test(Condition condition) { return condition >= Condition::kSubtype; }

constexpr Condition negate(Condition condition, Type operands) {
  int opposite = static_cast<int>(condition) ^ 1;
  if (is_floating(operands) && is_ordering(condition)) opposite += condition < Condition::kBelow ? 4 : -4;
  return static_cast<Condition>(opposite);
}

// The same test with its operands exchanged. Not for subtype tests.
constexpr Condition commute(Condition condition) {
  if (!is_ordering(condition)) return condition;
  return static_cast<Condition>(((static_cast<int>(condition) - 2) ^ 2) + 2);
}

enum Effect : uint16_t {
  kPure = 0,
  kReads = 1 << 0,   // The memory that Node::location names.
  kWrites = 1 << 1,  // The same.
  // May read and write anything, or synchronises: no access moves across it. See also Node::effects().
  kOrders = 1 << 2,
  kSafepoint = 1 << 3,    // Objects may move and the frame may be deoptimised. Needs a state.
  kDeoptimizes = 1 << 4,  // May leave for the interpreter by itself.
  kThrows = 1 << 5,       // See OnThrow.
  kPinned = 1 << 6,       // Is valid only below the checks that precede it, so it cannot be hoisted on its own.
  kEndsBlock = 1 << 7,
  kCommutes = 1 << 8,
};

// OPCODE(name, effects). The comments give inputs, then the Node members that matter. Unless they say otherwise,
// inputs have the type of the result. Arithmetic is Java's: it wraps, and masks shift counts.
#define WEFT_IR_OPCODES(OPCODE)                                                                                       \
  /* Constants belong to no block. */                                                                                 \
  OPCODE(Constant, kPure)    /* value: an int sign-extended, the bits of a float or double, or 0 for null */          \
  OPCODE(Object, kPure)      /* value: an index in CompiledCode::constants; never null */                             \
  OPCODE(Eliminated, kPure)  /* only in states; value: the bci of the FrameState::is_object that describes it */      \
  OPCODE(Parameter, kPinned) /* value: the argument slot; in the entry block, at most one for each slot */            \
  OPCODE(Phi, kPinned)       /* one input for each predecessor */                                                     \
  OPCODE(Thread, kPure)      /* the Thread*, as kLong */                                                              \
  /* Integers and floating point. */                                                                                  \
  OPCODE(Add, kCommutes)                                                                                              \
  OPCODE(Sub, kPure)                                                                                                  \
  OPCODE(Mul, kCommutes)                                                                                              \
  OPCODE(Div, kPinned) /* an integer divisor is not zero; MIN_VALUE / -1 wraps */                                     \
  OPCODE(Neg, kPure)                                                                                                  \
  OPCODE(Abs, kPure)                                                                                                  \
  OPCODE(Min, kCommutes) /* as Math.min, NaN and -0.0 included */                                                     \
  OPCODE(Max, kCommutes)                                                                                              \
  /* Integers. */                                                                                                     \
  OPCODE(Rem, kPinned)       /* as Div; frem and drem are leaf calls */                                               \
  OPCODE(MulHigh, kCommutes) /* kLong only */                                                                         \
  OPCODE(UnsignedMulHigh, kCommutes)                                                                                  \
  OPCODE(And, kCommutes)                                                                                              \
  OPCODE(Or, kCommutes)                                                                                               \
  OPCODE(Xor, kCommutes)                                                                                              \
  OPCODE(Shl, kPure) /* value, kInt count */                                                                          \
  OPCODE(Shr, kPure)                                                                                                  \
  OPCODE(Ushr, kPure)                                                                                                 \
  OPCODE(RotateLeft, kPure)                                                                                           \
  OPCODE(ReverseBytes, kPure)                                                                                         \
  OPCODE(BitCount, kPure) /* these three take kInt or kLong and give kInt; see is_supported() */                      \
  OPCODE(LeadingZeros, kPure)                                                                                         \
  OPCODE(TrailingZeros, kPure)                                                                                        \
  /* Floating point. For all but Sqrt see is_supported(). */                                                          \
  OPCODE(Sqrt, kPure)                                                                                                 \
  OPCODE(Floor, kPure)                                                                                                \
  OPCODE(Ceil, kPure)                                                                                                 \
  OPCODE(Rint, kPure)                                                                                                 \
  OPCODE(Fma, kPure) /* a * b + c */                                                                                  \
  /* Conversions and tests. */                                                                                        \
  OPCODE(Convert, kPure) /* between any two numeric types, as i2l, d2i and the rest */                                \
  OPCODE(Narrow, kPure)  /* kInt; memory_type: kByte, kChar or kShort, as i2b, i2c and i2s */                         \
  OPCODE(Bitcast, kPure) /* kInt to or from kFloat, kLong to or from kDouble */                                       \
  OPCODE(Compare, kPure) /* a, b; gives kInt -1, 0 or 1; value: the result for NaN. Fuses with a test against 0 */    \
  OPCODE(Test, kPure)    /* a, b; condition; gives kInt 0 or 1. Fuses with a test against 0 */                        \
  OPCODE(Select, kPure)  /* a, b, if true, if false; condition */                                                     \
  /* Vectors; see is_supported(). Arithmetic, Load and Store also take them, lane by lane, as Node::lane says. A */   \
  /* Load whose memory_type is narrower than the lane widens each element. A Select compares memory_type lanes. */    \
  OPCODE(Broadcast, kPure) /* a scalar, into every lane; value: 1 adds its number to each lane */                     \
  OPCODE(Reduce, kPure)    /* a vector, for the last time; value: the Opcode that combines its integer lanes */       \
  OPCODE(EndVectors, kOrders | kPinned) /* follows the last use of any vector */                                      \
  /* Memory. The address is base + (index << shift) + value. The base is kRef or kLong; the index is a kLong, or a */ \
  /* kInt that is not negative, and the constant 0 if there is none. value fits 32 bits. memory_type, mode and */     \
  /* location describe the access. kReference is an encoded heap slot, with its barriers, unless kRawReference. */    \
  OPCODE(Load, kReads | kPinned)                /* base, index */                                                     \
  OPCODE(Store, kWrites | kPinned)              /* base, index, value; truncates but does not mask booleans */        \
  OPCODE(CompareAndSet, kOrders | kPinned)      /* base, index, expected, desired; gives kInt 0 or 1 */               \
  OPCODE(CompareAndExchange, kOrders | kPinned) /* the same; gives the value found */                                 \
  OPCODE(GetAndAdd, kOrders | kPinned)          /* base, index, addend */                                             \
  OPCODE(GetAndSet, kOrders | kPinned)          /* base, index, value. Atomics take no floating point */              \
  OPCODE(Fence, kOrders | kPinned)              /* mode: only kVolatile costs an instruction */                       \
  OPCODE(SpinWait, kOrders | kPinned)           /* Thread.onSpinWait */                                               \
  OPCODE(KeepAlive, kWrites | kPinned)          /* any value; Reference.reachabilityFence */                          \
  OPCODE(Observe, kWrites | kPinned)            /* object, position, operand; value: an ObservedSite* */              \
  /* Objects. Their inputs are not null. */                                                                           \
  OPCODE(ClassOf, kPinned)     /* object; gives its Class* */                                                         \
  OPCODE(ArrayLength, kPinned) /* array */                                                                            \
  /* Class*; value: an interface's Method*. Gives Class::select(), so 0 on failure. */                                \
  OPCODE(SelectInterface, kPinned)                                                                                    \
  /* These two give zeroed objects. Their state is the one before the instruction: if the slow path throws, or the */ \
  /* code is invalidated meanwhile, the frame deoptimises there. */                                                   \
  OPCODE(New, kSafepoint | kPinned)                    /* Class*, which is concrete and initialised */                \
  OPCODE(NewArray, kSafepoint | kPinned)               /* the array's Class*, kInt length, which may be negative */   \
  OPCODE(MonitorEnter, kSafepoint | kOrders | kPinned) /* object; the state is the one with the lock held */          \
  /* object. If the thread is not the owner it deoptimises (reason), or with no state does nothing. */                \
  OPCODE(MonitorExit, kDeoptimizes | kOrders | kPinned)                                                               \
  OPCODE(Poll, kSafepoint | kPinned)                                                                                  \
  OPCODE(Guard, kDeoptimizes | kPinned) /* a, b; deoptimises (reason) unless condition holds */                       \
  /* These two do not reach the back end. A Checkpoint marks a place where an object could be allocated. */           \
  OPCODE(Checkpoint, kDeoptimizes | kPinned) /* value: 1 + the id of an allocation that is better made here */        \
  OPCODE(Materialize, kSafepoint | kPinned)  /* an object that is about to be replaced; gives it for real */          \
  /* Calls. Arguments are values, not slots: a long is one input. */                                                  \
  OPCODE(Call, kSafepoint | kThrows | kOrders | kPinned) /* Method*, arguments; on_throw */                           \
  /* Up to 5 arguments; on_throw; value: a function R(Thread&, ...) of integers and pointers, where floating */       \
  /* point travels as bits, and a kInt result is a whole int. It throws by leaving an exception pending. */           \
  OPCODE(CallRuntime, kSafepoint | kThrows | kOrders | kPinned)                                                       \
  /* Up to 6 integer and 8 floating arguments; value: a C function that reaches no safepoint. A kInt result must */   \
  /* be a whole int, not a bool. location: all that it reads and writes. See also kNoSideEffects. */                  \
  OPCODE(CallLeaf, kOrders | kPinned)                                                                                 \
  OPCODE(TakeException, kOrders | kPinned) /* gives Thread::pending_exception and clears it */                        \
  /* The last node of each block. */                                                                                  \
  OPCODE(Jump, kEndsBlock)                                                                                            \
  OPCODE(Branch, kEndsBlock) /* a, b; to successor 0 if condition holds, else to successor 1 */                       \
  OPCODE(Switch, kEndsBlock) /* kInt; Block::cases, else successor 0 */                                               \
  /* Directly follows a call with OnThrow::kCatch. Successor 0 is the normal one. Successor 1 is entered with the */  \
  /* exception pending, must take it before any safepoint, and cannot use the call's result. */                       \
  OPCODE(Catch, kEndsBlock)                                                                                           \
  OPCODE(Return, kEndsBlock)                    /* nothing, or the result */                                          \
  OPCODE(Throw, kEndsBlock)                     /* an exception, not null: drops the frame, throws at the caller */   \
  OPCODE(Deoptimize, kEndsBlock | kDeoptimizes) /* reason */                                                          \
  OPCODE(Unreachable, kEndsBlock)               /* after a call that always throws */

enum class Opcode : uint8_t {
#define WEFT_DECLARE_OPCODE(name, effects) k##name,
  WEFT_IR_OPCODES(WEFT_DECLARE_OPCODE)
#undef WEFT_DECLARE_OPCODE
};

inline constexpr uint16_t kOpcodeEffects[] = {
#define WEFT_OPCODE_EFFECTS(name, effects) effects,
    WEFT_IR_OPCODES(WEFT_OPCODE_EFFECTS)
#undef WEFT_OPCODE_EFFECTS
};

inline constexpr std::string_view kOpcodeNames[] = {
#define WEFT_OPCODE_NAME(name, effects) #name,
    WEFT_IR_OPCODES(WEFT_OPCODE_NAME)
#undef WEFT_OPCODE_NAME
};

constexpr uint16_t effects_of(Opcode opcode) { return kOpcodeEffects[static_cast<int>(opcode)]; }
constexpr std::string_view name_of(Opcode opcode) { return kOpcodeNames[static_cast<int>(opcode)]; }
// Whether its first two inputs are a base and an index.
constexpr bool has_address(Opcode opcode) { return opcode >= Opcode::kLoad && opcode <= Opcode::kGetAndSet; }
constexpr bool is_call(Opcode opcode) { return opcode >= Opcode::kCall && opcode <= Opcode::kCallLeaf; }
// Whether Node::condition tests its first two inputs.
constexpr bool has_condition(Opcode opcode) {
  return opcode == Opcode::kTest || opcode == Opcode::kSelect || opcode == Opcode::kGuard || opcode == Opcode::kBranch;
}

}  // namespace weft::jit
