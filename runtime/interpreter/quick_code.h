// The interpreter's copy of a method's code. Once an instruction has linked, its opcode there is replaced by one that
// skips resolution; lengths and positions never change.
//
// An instruction that is not linked yet reads its operands from Method::code, so those in the copy are free to change.
// A thread that changes them first claims the instruction, by a CAS to a kClaimed opcode, and afterwards releases the
// new opcode. Dispatch acquires the opcode, so whoever sees it sees its operands and what they resolved to.
#pragma once

#include <cstring>

#include "memory_model/access_mode.h"
#include "objects/bytecodes.h"
#include "objects/method.h"

namespace weft {

enum class Quick : uint8_t {
  // The operand is the field's offset, in the machine's byte order.
  kGetByte = kOpcodeCount,
  kGetChar,
  kGetShort,
  kGetInt,
  kGetLong,
  kGetReference,
  kGetVolatileInt,
  kGetVolatileLong,
  kGetVolatileReference,
  kPutBoolean,
  kPutByte,
  kPutShort,
  kPutInt,
  kPutLong,
  kPutReference,
  kPutVolatileInt,
  kPutVolatileLong,
  kPutVolatileReference,
  // The operand is still a constant-pool index. The entry has resolved, and its class is initialised if that matters.
  kGetField,
  kPutField,
  kGetStatic,
  kPutStatic,
  kGetStaticInt,
  kGetStaticReference,
  kNew,
  kNewArray,
  kCheckCast,
  kInstanceOf,
  kCallStatic,
  kCallDirect,  // Has a receiver but needs no selection.
  kCallVtable,
  kCallSelected,  // invokevirtual of an interface's method.
  kCallObjectConstructor,
  kCallLinked,     // A signature-polymorphic method.
  kCallItable,     // invokeinterface of a method that the named interface declares.
  kCallInterface,  // Any other invokeinterface.
  kCallDynamic,    // The operand is the address of a LinkedCall.
  kReturnFromObjectConstructor,
  kClaimed,
  kClaimedDynamic,
};

inline uint8_t load_opcode(const uint8_t* pc) { return load<AccessMode::kAcquireRelease>(pc); }
inline void publish_opcode(const uint8_t* pc, Quick opcode) {
  store<AccessMode::kAcquireRelease>(const_cast<uint8_t*>(pc), static_cast<uint8_t>(opcode));
}

template <typename T>
T quick_operand(const uint8_t* pc) {
  T operand;
  std::memcpy(&operand, pc + 1, sizeof(T));
  return operand;
}

// Does nothing if another thread has claimed the instruction.
template <typename T>
void publish_with_operand(const uint8_t* pc, Opcode original, Quick opcode, T operand) {
  auto* instruction = const_cast<uint8_t*>(pc);
  auto unclaimed = static_cast<uint8_t>(original);
  auto claimed = static_cast<uint8_t>(original == Opcode::kInvokeDynamic ? Quick::kClaimedDynamic : Quick::kClaimed);
  if (compare_and_exchange(instruction, unclaimed, claimed) != unclaimed) return;
  std::memcpy(instruction + 1, &operand, sizeof(T));
  publish_opcode(pc, opcode);
}

// The length of the invoke instruction at `pc`, linked or not.
inline uint32_t invoke_length(const uint8_t* pc) {
  uint8_t opcode = load<AccessMode::kOpaque>(pc);
  if (opcode >= kOpcodeCount) return opcode >= static_cast<uint8_t>(Quick::kCallItable) ? 5 : 3;
  return opcode >= static_cast<uint8_t>(Opcode::kInvokeInterface) ? 5 : 3;
}

// Null unless the invokedynamic at `pc` has linked.
inline const LinkedCall* dynamic_call_at(const uint8_t* pc) {
  if (load_opcode(pc) != static_cast<uint8_t>(Quick::kCallDynamic)) return nullptr;
  return reinterpret_cast<const LinkedCall*>(uintptr_t{quick_operand<uint32_t>(pc)});
}

}  // namespace weft
