// The instruction set (JVMS 6.5) and its encoding. Except where noted, the functions expect well-formed code.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "objects/basic_type.h"
#include "objects/constant_pool.h"

// OPCODE(name, mnemonic, length, pops, pushes), in the order of their values. The length is 0 if it varies. Pops and
// pushes have a letter for each value, deepest first: I, J, F, D or L. They are "*" if the opcode alone does not tell.
#define WEFT_OPCODES(OPCODE)                               \
  OPCODE(kNop, "nop", 1, "", "")                           \
  OPCODE(kAconstNull, "aconst_null", 1, "", "L")           \
  OPCODE(kIconstM1, "iconst_m1", 1, "", "I")               \
  OPCODE(kIconst0, "iconst_0", 1, "", "I")                 \
  OPCODE(kIconst1, "iconst_1", 1, "", "I")                 \
  OPCODE(kIconst2, "iconst_2", 1, "", "I")                 \
  OPCODE(kIconst3, "iconst_3", 1, "", "I")                 \
  OPCODE(kIconst4, "iconst_4", 1, "", "I")                 \
  OPCODE(kIconst5, "iconst_5", 1, "", "I")                 \
  OPCODE(kLconst0, "lconst_0", 1, "", "J")                 \
  OPCODE(kLconst1, "lconst_1", 1, "", "J")                 \
  OPCODE(kFconst0, "fconst_0", 1, "", "F")                 \
  OPCODE(kFconst1, "fconst_1", 1, "", "F")                 \
  OPCODE(kFconst2, "fconst_2", 1, "", "F")                 \
  OPCODE(kDconst0, "dconst_0", 1, "", "D")                 \
  OPCODE(kDconst1, "dconst_1", 1, "", "D")                 \
  OPCODE(kBipush, "bipush", 2, "", "I")                    \
  OPCODE(kSipush, "sipush", 3, "", "I")                    \
  OPCODE(kLdc, "ldc", 2, "*", "*")                         \
  OPCODE(kLdcW, "ldc_w", 3, "*", "*")                      \
  OPCODE(kLdc2W, "ldc2_w", 3, "*", "*")                    \
  OPCODE(kIload, "iload", 2, "", "I")                      \
  OPCODE(kLload, "lload", 2, "", "J")                      \
  OPCODE(kFload, "fload", 2, "", "F")                      \
  OPCODE(kDload, "dload", 2, "", "D")                      \
  OPCODE(kAload, "aload", 2, "", "L")                      \
  OPCODE(kIload0, "iload_0", 1, "", "I")                   \
  OPCODE(kIload1, "iload_1", 1, "", "I")                   \
  OPCODE(kIload2, "iload_2", 1, "", "I")                   \
  OPCODE(kIload3, "iload_3", 1, "", "I")                   \
  OPCODE(kLload0, "lload_0", 1, "", "J")                   \
  OPCODE(kLload1, "lload_1", 1, "", "J")                   \
  OPCODE(kLload2, "lload_2", 1, "", "J")                   \
  OPCODE(kLload3, "lload_3", 1, "", "J")                   \
  OPCODE(kFload0, "fload_0", 1, "", "F")                   \
  OPCODE(kFload1, "fload_1", 1, "", "F")                   \
  OPCODE(kFload2, "fload_2", 1, "", "F")                   \
  OPCODE(kFload3, "fload_3", 1, "", "F")                   \
  OPCODE(kDload0, "dload_0", 1, "", "D")                   \
  OPCODE(kDload1, "dload_1", 1, "", "D")                   \
  OPCODE(kDload2, "dload_2", 1, "", "D")                   \
  OPCODE(kDload3, "dload_3", 1, "", "D")                   \
  OPCODE(kAload0, "aload_0", 1, "", "L")                   \
  OPCODE(kAload1, "aload_1", 1, "", "L")                   \
  OPCODE(kAload2, "aload_2", 1, "", "L")                   \
  OPCODE(kAload3, "aload_3", 1, "", "L")                   \
  OPCODE(kIaload, "iaload", 1, "LI", "I")                  \
  OPCODE(kLaload, "laload", 1, "LI", "J")                  \
  OPCODE(kFaload, "faload", 1, "LI", "F")                  \
  OPCODE(kDaload, "daload", 1, "LI", "D")                  \
  OPCODE(kAaload, "aaload", 1, "LI", "L")                  \
  OPCODE(kBaload, "baload", 1, "LI", "I")                  \
  OPCODE(kCaload, "caload", 1, "LI", "I")                  \
  OPCODE(kSaload, "saload", 1, "LI", "I")                  \
  OPCODE(kIstore, "istore", 2, "I", "")                    \
  OPCODE(kLstore, "lstore", 2, "J", "")                    \
  OPCODE(kFstore, "fstore", 2, "F", "")                    \
  OPCODE(kDstore, "dstore", 2, "D", "")                    \
  OPCODE(kAstore, "astore", 2, "L", "")                    \
  OPCODE(kIstore0, "istore_0", 1, "I", "")                 \
  OPCODE(kIstore1, "istore_1", 1, "I", "")                 \
  OPCODE(kIstore2, "istore_2", 1, "I", "")                 \
  OPCODE(kIstore3, "istore_3", 1, "I", "")                 \
  OPCODE(kLstore0, "lstore_0", 1, "J", "")                 \
  OPCODE(kLstore1, "lstore_1", 1, "J", "")                 \
  OPCODE(kLstore2, "lstore_2", 1, "J", "")                 \
  OPCODE(kLstore3, "lstore_3", 1, "J", "")                 \
  OPCODE(kFstore0, "fstore_0", 1, "F", "")                 \
  OPCODE(kFstore1, "fstore_1", 1, "F", "")                 \
  OPCODE(kFstore2, "fstore_2", 1, "F", "")                 \
  OPCODE(kFstore3, "fstore_3", 1, "F", "")                 \
  OPCODE(kDstore0, "dstore_0", 1, "D", "")                 \
  OPCODE(kDstore1, "dstore_1", 1, "D", "")                 \
  OPCODE(kDstore2, "dstore_2", 1, "D", "")                 \
  OPCODE(kDstore3, "dstore_3", 1, "D", "")                 \
  OPCODE(kAstore0, "astore_0", 1, "L", "")                 \
  OPCODE(kAstore1, "astore_1", 1, "L", "")                 \
  OPCODE(kAstore2, "astore_2", 1, "L", "")                 \
  OPCODE(kAstore3, "astore_3", 1, "L", "")                 \
  OPCODE(kIastore, "iastore", 1, "LII", "")                \
  OPCODE(kLastore, "lastore", 1, "LIJ", "")                \
  OPCODE(kFastore, "fastore", 1, "LIF", "")                \
  OPCODE(kDastore, "dastore", 1, "LID", "")                \
  OPCODE(kAastore, "aastore", 1, "LIL", "")                \
  OPCODE(kBastore, "bastore", 1, "LII", "")                \
  OPCODE(kCastore, "castore", 1, "LII", "")                \
  OPCODE(kSastore, "sastore", 1, "LII", "")                \
  OPCODE(kPop, "pop", 1, "*", "*")                         \
  OPCODE(kPop2, "pop2", 1, "*", "*")                       \
  OPCODE(kDup, "dup", 1, "*", "*")                         \
  OPCODE(kDupX1, "dup_x1", 1, "*", "*")                    \
  OPCODE(kDupX2, "dup_x2", 1, "*", "*")                    \
  OPCODE(kDup2, "dup2", 1, "*", "*")                       \
  OPCODE(kDup2X1, "dup2_x1", 1, "*", "*")                  \
  OPCODE(kDup2X2, "dup2_x2", 1, "*", "*")                  \
  OPCODE(kSwap, "swap", 1, "*", "*")                       \
  OPCODE(kIadd, "iadd", 1, "II", "I")                      \
  OPCODE(kLadd, "ladd", 1, "JJ", "J")                      \
  OPCODE(kFadd, "fadd", 1, "FF", "F")                      \
  OPCODE(kDadd, "dadd", 1, "DD", "D")                      \
  OPCODE(kIsub, "isub", 1, "II", "I")                      \
  OPCODE(kLsub, "lsub", 1, "JJ", "J")                      \
  OPCODE(kFsub, "fsub", 1, "FF", "F")                      \
  OPCODE(kDsub, "dsub", 1, "DD", "D")                      \
  OPCODE(kImul, "imul", 1, "II", "I")                      \
  OPCODE(kLmul, "lmul", 1, "JJ", "J")                      \
  OPCODE(kFmul, "fmul", 1, "FF", "F")                      \
  OPCODE(kDmul, "dmul", 1, "DD", "D")                      \
  OPCODE(kIdiv, "idiv", 1, "II", "I")                      \
  OPCODE(kLdiv, "ldiv", 1, "JJ", "J")                      \
  OPCODE(kFdiv, "fdiv", 1, "FF", "F")                      \
  OPCODE(kDdiv, "ddiv", 1, "DD", "D")                      \
  OPCODE(kIrem, "irem", 1, "II", "I")                      \
  OPCODE(kLrem, "lrem", 1, "JJ", "J")                      \
  OPCODE(kFrem, "frem", 1, "FF", "F")                      \
  OPCODE(kDrem, "drem", 1, "DD", "D")                      \
  OPCODE(kIneg, "ineg", 1, "I", "I")                       \
  OPCODE(kLneg, "lneg", 1, "J", "J")                       \
  OPCODE(kFneg, "fneg", 1, "F", "F")                       \
  OPCODE(kDneg, "dneg", 1, "D", "D")                       \
  OPCODE(kIshl, "ishl", 1, "II", "I")                      \
  OPCODE(kLshl, "lshl", 1, "JI", "J")                      \
  OPCODE(kIshr, "ishr", 1, "II", "I")                      \
  OPCODE(kLshr, "lshr", 1, "JI", "J")                      \
  OPCODE(kIushr, "iushr", 1, "II", "I")                    \
  OPCODE(kLushr, "lushr", 1, "JI", "J")                    \
  OPCODE(kIand, "iand", 1, "II", "I")                      \
  OPCODE(kLand, "land", 1, "JJ", "J")                      \
  OPCODE(kIor, "ior", 1, "II", "I")                        \
  OPCODE(kLor, "lor", 1, "JJ", "J")                        \
  OPCODE(kIxor, "ixor", 1, "II", "I")                      \
  OPCODE(kLxor, "lxor", 1, "JJ", "J")                      \
  OPCODE(kIinc, "iinc", 3, "", "")                         \
  OPCODE(kI2l, "i2l", 1, "I", "J")                         \
  OPCODE(kI2f, "i2f", 1, "I", "F")                         \
  OPCODE(kI2d, "i2d", 1, "I", "D")                         \
  OPCODE(kL2i, "l2i", 1, "J", "I")                         \
  OPCODE(kL2f, "l2f", 1, "J", "F")                         \
  OPCODE(kL2d, "l2d", 1, "J", "D")                         \
  OPCODE(kF2i, "f2i", 1, "F", "I")                         \
  OPCODE(kF2l, "f2l", 1, "F", "J")                         \
  OPCODE(kF2d, "f2d", 1, "F", "D")                         \
  OPCODE(kD2i, "d2i", 1, "D", "I")                         \
  OPCODE(kD2l, "d2l", 1, "D", "J")                         \
  OPCODE(kD2f, "d2f", 1, "D", "F")                         \
  OPCODE(kI2b, "i2b", 1, "I", "I")                         \
  OPCODE(kI2c, "i2c", 1, "I", "I")                         \
  OPCODE(kI2s, "i2s", 1, "I", "I")                         \
  OPCODE(kLcmp, "lcmp", 1, "JJ", "I")                      \
  OPCODE(kFcmpl, "fcmpl", 1, "FF", "I")                    \
  OPCODE(kFcmpg, "fcmpg", 1, "FF", "I")                    \
  OPCODE(kDcmpl, "dcmpl", 1, "DD", "I")                    \
  OPCODE(kDcmpg, "dcmpg", 1, "DD", "I")                    \
  OPCODE(kIfeq, "ifeq", 3, "I", "")                        \
  OPCODE(kIfne, "ifne", 3, "I", "")                        \
  OPCODE(kIflt, "iflt", 3, "I", "")                        \
  OPCODE(kIfge, "ifge", 3, "I", "")                        \
  OPCODE(kIfgt, "ifgt", 3, "I", "")                        \
  OPCODE(kIfle, "ifle", 3, "I", "")                        \
  OPCODE(kIfIcmpeq, "if_icmpeq", 3, "II", "")              \
  OPCODE(kIfIcmpne, "if_icmpne", 3, "II", "")              \
  OPCODE(kIfIcmplt, "if_icmplt", 3, "II", "")              \
  OPCODE(kIfIcmpge, "if_icmpge", 3, "II", "")              \
  OPCODE(kIfIcmpgt, "if_icmpgt", 3, "II", "")              \
  OPCODE(kIfIcmple, "if_icmple", 3, "II", "")              \
  OPCODE(kIfAcmpeq, "if_acmpeq", 3, "LL", "")              \
  OPCODE(kIfAcmpne, "if_acmpne", 3, "LL", "")              \
  OPCODE(kGoto, "goto", 3, "", "")                         \
  OPCODE(kJsr, "jsr", 3, "*", "*")                         \
  OPCODE(kRet, "ret", 2, "", "")                           \
  OPCODE(kTableSwitch, "tableswitch", 0, "I", "")          \
  OPCODE(kLookupSwitch, "lookupswitch", 0, "I", "")        \
  OPCODE(kIreturn, "ireturn", 1, "I", "")                  \
  OPCODE(kLreturn, "lreturn", 1, "J", "")                  \
  OPCODE(kFreturn, "freturn", 1, "F", "")                  \
  OPCODE(kDreturn, "dreturn", 1, "D", "")                  \
  OPCODE(kAreturn, "areturn", 1, "L", "")                  \
  OPCODE(kReturn, "return", 1, "", "")                     \
  OPCODE(kGetStatic, "getstatic", 3, "*", "*")             \
  OPCODE(kPutStatic, "putstatic", 3, "*", "*")             \
  OPCODE(kGetField, "getfield", 3, "*", "*")               \
  OPCODE(kPutField, "putfield", 3, "*", "*")               \
  OPCODE(kInvokeVirtual, "invokevirtual", 3, "*", "*")     \
  OPCODE(kInvokeSpecial, "invokespecial", 3, "*", "*")     \
  OPCODE(kInvokeStatic, "invokestatic", 3, "*", "*")       \
  OPCODE(kInvokeInterface, "invokeinterface", 5, "*", "*") \
  OPCODE(kInvokeDynamic, "invokedynamic", 5, "*", "*")     \
  OPCODE(kNew, "new", 3, "", "L")                          \
  OPCODE(kNewArray, "newarray", 2, "I", "L")               \
  OPCODE(kAnewArray, "anewarray", 3, "I", "L")             \
  OPCODE(kArrayLength, "arraylength", 1, "L", "I")         \
  OPCODE(kAthrow, "athrow", 1, "L", "")                    \
  OPCODE(kCheckCast, "checkcast", 3, "L", "L")             \
  OPCODE(kInstanceOf, "instanceof", 3, "L", "I")           \
  OPCODE(kMonitorEnter, "monitorenter", 1, "L", "")        \
  OPCODE(kMonitorExit, "monitorexit", 1, "L", "")          \
  OPCODE(kWide, "wide", 0, "*", "*")                       \
  OPCODE(kMultiAnewArray, "multianewarray", 4, "*", "*")   \
  OPCODE(kIfNull, "ifnull", 3, "L", "")                    \
  OPCODE(kIfNonNull, "ifnonnull", 3, "L", "")              \
  OPCODE(kGotoW, "goto_w", 5, "", "")                      \
  OPCODE(kJsrW, "jsr_w", 5, "*", "*")

namespace weft {

enum class Opcode : uint8_t {
#define WEFT_OPCODE_NAME(name, mnemonic, length, pops, pushes) name,
  WEFT_OPCODES(WEFT_OPCODE_NAME)
#undef WEFT_OPCODE_NAME
};
inline constexpr uint32_t kOpcodeCount = 202;
static_assert(static_cast<uint32_t>(Opcode::kJsrW) + 1 == kOpcodeCount);

struct OpcodeInfo {
  char mnemonic[16];
  uint8_t length;
  char pops[4];
  char pushes[2];
};
inline constexpr OpcodeInfo kOpcodeInfo[kOpcodeCount] = {
#define WEFT_OPCODE_INFO(name, mnemonic, length, pops, pushes) {mnemonic, length, pops, pushes},
    WEFT_OPCODES(WEFT_OPCODE_INFO)
#undef WEFT_OPCODE_INFO
};

constexpr const OpcodeInfo& info_of(Opcode opcode) { return kOpcodeInfo[static_cast<uint8_t>(opcode)]; }
constexpr std::string_view opcode_name(Opcode opcode) { return info_of(opcode).mnemonic; }
constexpr int operator-(Opcode left, Opcode right) { return static_cast<int>(left) - static_cast<int>(right); }
constexpr bool is_between(Opcode opcode, Opcode first, Opcode last) { return opcode >= first && opcode <= last; }

constexpr bool is_conditional_branch(Opcode opcode) {
  return is_between(opcode, Opcode::kIfeq, Opcode::kIfAcmpne) ||
         is_between(opcode, Opcode::kIfNull, Opcode::kIfNonNull);
}
// Has one target: a conditional branch, a goto or a jsr.
constexpr bool is_branch(Opcode opcode) {
  return is_between(opcode, Opcode::kIfeq, Opcode::kJsr) || is_between(opcode, Opcode::kIfNull, Opcode::kJsrW);
}
constexpr bool is_jsr(Opcode opcode) { return opcode == Opcode::kJsr || opcode == Opcode::kJsrW; }
constexpr bool is_switch(Opcode opcode) { return is_between(opcode, Opcode::kTableSwitch, Opcode::kLookupSwitch); }
constexpr bool is_return(Opcode opcode) { return is_between(opcode, Opcode::kIreturn, Opcode::kReturn); }
constexpr bool is_invoke(Opcode opcode) { return is_between(opcode, Opcode::kInvokeVirtual, Opcode::kInvokeDynamic); }
constexpr bool is_field_access(Opcode opcode) { return is_between(opcode, Opcode::kGetStatic, Opcode::kPutField); }
// Whether control can pass straight to the next instruction.
constexpr bool falls_through(Opcode opcode) {
  return !is_between(opcode, Opcode::kGoto, Opcode::kReturn) && opcode != Opcode::kAthrow && opcode < Opcode::kGotoW;
}

inline Opcode opcode_at(Bytes code, uint32_t bci) { return static_cast<Opcode>(code[bci]); }
inline int16_t read_s16(const uint8_t* at) { return static_cast<int16_t>(read_u16(at)); }
inline int32_t read_s32(const uint8_t* at) { return static_cast<int32_t>(read_u32(at)); }

// The constant-pool operand.
inline uint16_t pool_index_at(Bytes code, uint32_t bci) {
  return opcode_at(code, bci) == Opcode::kLdc ? code[bci + 1] : read_u16(&code[bci + 1]);
}

inline uint32_t branch_target(Bytes code, uint32_t bci) {
  return bci + (opcode_at(code, bci) >= Opcode::kGotoW ? read_s32(&code[bci + 1]) : read_s16(&code[bci + 1]));
}

// A tableswitch or a lookupswitch. Keys ascend.
class Switch {
 public:
  Switch(Bytes code, uint32_t bci)
      : operands_(code.data() + operands_offset(bci)),
        bci_(bci),
        is_table_(opcode_at(code, bci) == Opcode::kTableSwitch) {}

  static constexpr uint32_t operands_offset(uint32_t bci) { return (bci + 4) & ~3u; }

  bool is_table() const { return is_table_; }
  uint32_t default_target() const { return bci_ + word(0); }
  uint32_t case_count() const { return is_table_ ? word(2) - word(1) + 1 : word(1); }
  int32_t key(uint32_t index) const { return static_cast<int32_t>(is_table_ ? word(1) + index : word(2 + 2 * index)); }
  uint32_t target(uint32_t index) const { return bci_ + word(is_table_ ? 3 + index : 3 + 2 * index); }
  uint32_t length() const {
    return operands_offset(bci_) - bci_ + (is_table_ ? 12 + 4 * case_count() : 8 + 8 * case_count());
  }

 private:
  uint32_t word(size_t index) const { return read_u32(operands_ + 4 * index); }

  const uint8_t* operands_;
  uint32_t bci_;
  bool is_table_;
};

inline uint32_t instruction_length(Bytes code, uint32_t bci) {
  Opcode opcode = opcode_at(code, bci);
  if (uint32_t length = info_of(opcode).length) return length;
  if (opcode == Opcode::kWide) return opcode_at(code, bci + 1) == Opcode::kIinc ? 6 : 4;
  return Switch(code, bci).length();
}

// For any bytes: 0 unless a whole instruction is at `bci`.
uint32_t checked_instruction_length(Bytes code, uint32_t bci);

// The targets of a branch or a switch, perhaps with repeats; none for any other instruction.
template <typename Visit>
void for_each_jump_target(Bytes code, uint32_t bci, Visit&& visit) {
  Opcode opcode = opcode_at(code, bci);
  if (is_branch(opcode)) {
    visit(branch_target(code, bci));
  } else if (is_switch(opcode)) {
    Switch cases(code, bci);
    visit(cases.default_target());
    for (uint32_t i = 0, count = cases.case_count(); i < count; ++i) visit(cases.target(i));
  }
}

// An instruction that names a local, whichever of the short, plain and wide forms it has.
struct LocalAccess {
  Opcode opcode;  // kIload to kAload, kIstore to kAstore, kIinc or kRet.
  uint16_t index;
  int16_t increment;

  bool is_load() const { return opcode <= Opcode::kAload; }
  bool is_store() const { return is_between(opcode, Opcode::kIstore, Opcode::kAstore); }
  // Of a load or a store.
  BasicType type() const { return basic_type_of(*(is_load() ? info_of(opcode).pushes : info_of(opcode).pops)); }
};

inline std::optional<LocalAccess> local_access_at(Bytes code, uint32_t bci) {
  using enum Opcode;
  auto short_form = [](Opcode plain, int ordinal) {
    return LocalAccess{static_cast<Opcode>(static_cast<int>(plain) + ordinal / 4), static_cast<uint16_t>(ordinal % 4),
                       0};
  };
  Opcode opcode = opcode_at(code, bci);
  if (is_between(opcode, kIload0, kAload3)) return short_form(kIload, opcode - kIload0);
  if (is_between(opcode, kIstore0, kAstore3)) return short_form(kIstore, opcode - kIstore0);
  if (is_between(opcode, kIload, kAload) || is_between(opcode, kIstore, kAstore) || opcode == kRet)
    return LocalAccess{opcode, code[bci + 1], 0};
  if (opcode == kIinc) return LocalAccess{opcode, code[bci + 1], static_cast<int8_t>(code[bci + 2])};
  if (opcode != kWide) return std::nullopt;
  opcode = opcode_at(code, bci + 1);
  return LocalAccess{opcode, read_u16(&code[bci + 2]), opcode == kIinc ? read_s16(&code[bci + 4]) : int16_t{0}};
}

// What kPop to kSwap do: they take `pops` slots, then push the taken ones that `pushes` numbers, 0 being the deepest.
struct StackShuffle {
  uint8_t pops;
  char pushes[7];
};
constexpr StackShuffle shuffle_of(Opcode opcode) {
  constexpr StackShuffle kShuffles[] = {{1, ""},     {2, ""},      {1, "00"},     {2, "101"}, {3, "2012"},
                                        {2, "0101"}, {3, "12012"}, {4, "230123"}, {2, "10"}};
  return kShuffles[opcode - Opcode::kPop];
}
constexpr bool is_shuffle(Opcode opcode) { return is_between(opcode, Opcode::kPop, Opcode::kSwap); }

// What any other instruction does to the operand stack. The result of jsr is given as an int.
struct StackEffect {
  uint32_t popped_slots;
  BasicType result;  // kVoid if nothing is pushed.
};
StackEffect stack_effect_at(const ConstantPool& pool, Bytes code, uint32_t bci);

}  // namespace weft
