// The registers' numbers and roles; see objects/frame.h for the calling convention.
#pragma once

#include "jit/regalloc/target.h"
#include "objects/frame.h"

namespace weft::jit {

enum : Location { kRax, kRcx, kRdx, kRbx, kRsp, kRbp, kRsi, kRdi, kR8, kR9, kR10, kR11, kR12, kR13, kR14, kR15 };

inline constexpr Location kThreadRegister = kR15;
// Never allocated: any one instruction's code may use them.
inline constexpr Location kScratchRegister = kR14;
inline constexpr Location kFloatScratchRegister = kFirstFloatRegister + 15;

inline constexpr RegisterSet kAllocatableRegisters =
    ~(register_set(kRsp) | register_set(kThreadRegister) | register_set(kScratchRegister) |
      register_set(kFloatScratchRegister));
inline constexpr RegisterSet kPreservedByC =
    register_set(kRbx) | register_set(kRbp) | register_set(kR12) | register_set(kR13);

// The first six are also those of C.
inline constexpr Location kArgumentLocations[kArgumentRegisters] = {kRdi, kRsi, kRdx, kRcx, kR8, kR9, kR10, kR11};

// Calls visit(input index, register) for each input of a call. An argument slot beyond the registers is passed as
// visit_overflow(input index, slot).
template <typename Visit, typename VisitOverflow>
void for_each_argument(const Node& call, Visit&& visit, VisitOverflow&& visit_overflow) {
  // The VM's functions take the thread first.
  uint32_t slot = call.is(Opcode::kCallRuntime) ? 1 : 0;
  Location next_float = kFirstFloatRegister;
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    Type type = call.input(i)->type;
    if (call.is(Opcode::kCall) && i == 0) {
      visit(i, kRax);
    } else if (call.is(Opcode::kCallLeaf) && is_floating(type)) {
      visit(i, next_float++);
    } else {
      if (slot < kArgumentRegisters)
        visit(i, kArgumentLocations[slot]);
      else
        visit_overflow(i, slot);
      slot += call.is(Opcode::kCall) && (type == Type::kLong || type == Type::kDouble) ? 2 : 1;
    }
  }
}

constexpr bool fits_immediate(int64_t value) { return value == static_cast<int32_t>(value); }

// Whether the base of an access needs no register.
inline bool has_absolute_base(const Node& access) {
  const Node& base = *access.input(0);
  return base.is_constant() && fits_immediate(base.value) && fits_immediate(base.value + access.value) &&
         base.value + access.value >= 0;
}

// The operands and temporaries of each operation, as the emitter needs them.
extern const Target kX86Target;

}  // namespace weft::jit
