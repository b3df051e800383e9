#include "gc/z/colors.h"
#include "jit/x86/cpu_features.h"
#include "jit/x86/registers.h"
#include "objects/class.h"

namespace weft::jit {
namespace {

using enum Need;

Constraints fixed_result_in(Location reg, RegisterSet clobbers) {
  return {.clobbers = clobbers | register_set(reg), .fixed_result = reg};
}

Constraints condition_constraints(const Node& node) {
  if (is_subtype_test(node.condition)) {
    const Node& super = *node.input(1);
    bool may_search = !super.is_constant() || reinterpret_cast<const Class*>(super.value)->depth == Class::kSecondary;
    return {.inputs = {kRegister, kRegisterOrConstant}, .temporaries = may_search};
  }
  if (is_floating(node.input(0)->type)) return {.inputs = {kRegister, kRegister}};
  return {.inputs = {node.input(1)->is_constant() && !node.input(0)->is_floating_constant() ? kFlexible : kRegister,
                     kFlexible}};
}

Constraints access_constraints(const Node& node) {
  Constraints constraints;
  if (node.is(Opcode::kStore)) {
    const Node& value = *node.input(2);
    constraints.inputs[2] = value.is_constant() && fits_immediate(value.value) ? kAnywhere : kRegister;
  } else if (node.is(Opcode::kCompareAndSet) || node.is(Opcode::kCompareAndExchange)) {
    constraints = fixed_result_in(kRax, 0);
    constraints.temporaries = z::colors && node.memory_type == BasicType::kReference ? 2 : 1;
  } else if (!node.is(Opcode::kLoad)) {
    constraints.result_is_early = true;
  }
  constraints.inputs[0] = has_absolute_base(node) ? kAnywhere : kRegister;
  constraints.inputs[1] = node.input(1)->is_constant(0) ? kAnywhere : kRegister;
  return constraints;
}

Constraints call_constraints(const Node& node) {
  bool is_leaf = node.is(Opcode::kCallLeaf);
  Location result = !is_floating(node.type) ? Location{kRax} : kFirstFloatRegister;
  return fixed_result_in(result, is_leaf ? ~kPreservedByC : kAllRegisters);
}

Constraints x86_constraints(const Node& node) {
  if (has_address(node.opcode)) return access_constraints(node);
  if (node.is(Opcode::kBroadcast)) return {};
  if (node.lane != BasicType::kVoid) {
    if (node.is(Opcode::kSelect)) return {.inputs = {kRegister, kRegister, kRegister, kRegister}};
    bool is_extreme = node.is(Opcode::kMin) || node.is(Opcode::kMax);
    bool takes_steps = node.is(Opcode::kConvert) || (is_extreme && is_floating(type_of(node.lane))) ||
                       (node.is(Opcode::kMul) && node.lane == BasicType::kLong);
    return {.inputs = {kRegister, takes_steps ? kRegister : kFlexible}, .result_is_early = takes_steps};
  }
  if (has_condition(node.opcode)) return condition_constraints(node);
  if (is_call(node.opcode)) return call_constraints(node);
  switch (node.opcode) {
    case Opcode::kParameter:
      if (node.value >= kArgumentRegisters || is_floating(node.type)) return {};
      return fixed_result_in(kArgumentLocations[node.value], 0);
    case Opcode::kDiv:
      if (is_floating(node.type)) return {.inputs = {kFlexible, kFlexible}};
      return fixed_result_in(kRax, register_set(kRdx));
    case Opcode::kRem:
    case Opcode::kMulHigh:
    case Opcode::kUnsignedMulHigh: return fixed_result_in(kRdx, register_set(kRax));
    case Opcode::kShl:
    case Opcode::kShr:
    case Opcode::kUshr:
    case Opcode::kRotateLeft:
      if (node.input(1)->is_constant()) return {.inputs = {kFlexible}};
      if (cpu_features().bmi2 && !node.is(Opcode::kRotateLeft)) return {.inputs = {kFlexible, kRegister}};
      return {.clobbers = register_set(kRcx)};
    case Opcode::kMin:
    case Opcode::kMax:
    case Opcode::kCompare:
    case Opcode::kFma: return {.inputs = {kRegister, kRegister, kFlexible}};
    case Opcode::kFloor:
    case Opcode::kCeil:
    case Opcode::kRint:
    case Opcode::kSwitch:
    case Opcode::kClassOf:
    case Opcode::kArrayLength: return {.inputs = {kRegister}};
    case Opcode::kConvert:
      // Xbyak 6.68 encodes cvtsi2sd from 64 bits of memory as if from 32.
      return {.inputs = {is_floating(node.input(0)->type) != is_floating(node.type) ? kRegister : kFlexible}};
    case Opcode::kNarrow: return {.inputs = {kRegister}};
    case Opcode::kSelectInterface: return {.inputs = {kRegister}, .result_is_early = true};
    case Opcode::kNew: return {.inputs = {kRegisterOrConstant}, .result_is_early = true};
    case Opcode::kNewArray: return {.inputs = {kRegisterOrConstant, kRegisterOrConstant}, .result_is_early = true};
    case Opcode::kMonitorEnter:
    case Opcode::kMonitorExit: return {.inputs = {kRegister}};
    case Opcode::kObserve: return {.inputs = {kRegister, kFlexible}, .temporaries = 2};
    case Opcode::kKeepAlive:
    case Opcode::kReturn:
    case Opcode::kThrow: return {};
    default: return {.inputs = {kFlexible, kFlexible}};
  }
}

void suggest_x86_registers(const Node& node, std::span<Location> hints) {
  auto suggest = [&](size_t input, Location reg) {
    Location& hint = hints[node.input(input)->id];
    if (hint == kNowhere && (register_set(reg) & registers_for(node.input(input)->type))) hint = reg;
  };
  if (is_call(node.opcode)) for_each_argument(node, suggest, [](size_t, uint32_t) {});
  if (node.is(Opcode::kReturn) && !node.inputs.empty()) suggest(0, kRax);
}

}  // namespace

constinit const Target kX86Target = {kAllocatableRegisters, x86_constraints, suggest_x86_registers};

}  // namespace weft::jit
