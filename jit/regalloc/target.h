// What the register allocator knows of a machine.
#pragma once

#include <bit>

#include "jit/ir/graph.h"

namespace weft::jit {

// A register's number, general ones first, or one of the places below.
using Location = uint8_t;
inline constexpr Location kFirstFloatRegister = 16;
inline constexpr Location kRegisterCount = 32;
inline constexpr Location kInSlot = 32;      // The value's own spill slot.
inline constexpr Location kAsConstant = 33;  // Made again wherever it is needed.
inline constexpr Location kNowhere = 34;

constexpr bool is_register(Location location) { return location < kRegisterCount; }

using RegisterSet = uint32_t;
inline constexpr RegisterSet kGeneralRegisters = 0x0000'ffff, kFloatRegisters = 0xffff'0000;
inline constexpr RegisterSet kAllRegisters = kGeneralRegisters | kFloatRegisters;

// Empty if `location` is not a register.
constexpr RegisterSet register_set(Location location) { return static_cast<RegisterSet>(uint64_t{1} << location); }
constexpr bool uses_float_register(Type type) { return is_floating(type) || type == Type::kVector; }
constexpr uint32_t slots_for(Type type) { return type == Type::kVector ? kVectorBytes / sizeof(Slot) : 1; }
constexpr RegisterSet registers_for(Type type) {
  return uses_float_register(type) ? kFloatRegisters : kGeneralRegisters;
}
constexpr Location lowest_register(RegisterSet set) { return static_cast<Location>(std::countr_zero(set)); }

template <typename Visit>
void for_each_register(RegisterSet set, Visit&& visit) {
  for (; set != 0; set &= set - 1) visit(lowest_register(set));
}

enum class Need : uint8_t {
  kAnywhere,
  kFlexible,  // Anywhere, but worth loading if it is used again.
  kRegisterOrConstant,
  kRegister,
};

struct Constraints {
  static constexpr size_t kMaxInputs = 4, kMaxTemporaries = 2;

  Need inputs[kMaxInputs] = {};  // Further inputs can be anywhere.
  // Overwritten once the inputs have been read. Inputs may lie there; values of the state and temporaries do not.
  RegisterSet clobbers = 0;
  Location fixed_result = kNowhere;  // One of `clobbers`.
  uint8_t temporaries = 0;           // General registers, distinct from everything else.
  bool result_is_early = false;      // It shares no register with an input or a value of the state.
};

struct Target {
  RegisterSet allocatable;
  Constraints (*constraints)(const Node& node);
  // May set hints[input->id] to the register in which `node` would like that input.
  void (*suggest_registers)(const Node& node, std::span<Location> hints);
};

}  // namespace weft::jit
