#include "objects/bytecodes.h"

#include "base/check.h"
#include "objects/descriptor.h"

namespace weft {
namespace {

uint64_t checked_switch_length(Bytes code, uint32_t bci) {
  uint32_t operands = Switch::operands_offset(bci);
  bool is_table = opcode_at(code, bci) == Opcode::kTableSwitch;
  uint32_t fixed = is_table ? 12 : 8;
  if (operands + fixed > code.size()) return 0;
  int64_t first = read_s32(&code[operands + 4]);
  int64_t count = is_table ? read_s32(&code[operands + 8]) - first + 1 : first;
  if (count < (is_table ? 1 : 0)) return 0;
  return operands - bci + fixed + count * (is_table ? 4 : 8);
}

uint64_t checked_wide_length(Bytes code, uint32_t bci) {
  using enum Opcode;
  if (bci + 1 >= code.size()) return 0;
  Opcode widened = opcode_at(code, bci + 1);
  if (widened == kIinc) return 6;
  return is_between(widened, kIload, kAload) || is_between(widened, kIstore, kAstore) || widened == kRet ? 4 : 0;
}

BasicType type_of_constant(const ConstantPool& pool, uint32_t index) {
  switch (pool.tag_at(index)) {
    case ConstantTag::kInteger: return BasicType::kInt;
    case ConstantTag::kFloat: return BasicType::kFloat;
    case ConstantTag::kLong: return BasicType::kLong;
    case ConstantTag::kDouble: return BasicType::kDouble;
    case ConstantTag::kDynamic: return basic_type_of(pool.utf8_at(pool.descriptor_index_of(index))[0]);
    default: return BasicType::kReference;
  }
}

StackEffect member_effect(Opcode opcode, std::string_view descriptor) {
  using enum Opcode;
  if (is_invoke(opcode)) {
    uint32_t slots = opcode == kInvokeStatic || opcode == kInvokeDynamic ? 0 : 1;
    std::string_view result = for_each_parameter(
        descriptor, [&](std::string_view parameter) { slots += slots_of(basic_type_of(parameter[0])); });
    return {slots, basic_type_of(result[0])};
  }
  BasicType type = basic_type_of(descriptor[0]);
  uint32_t receiver = opcode >= kGetField ? 1 : 0;
  if (opcode == kGetStatic || opcode == kGetField) return {receiver, type};
  return {receiver + slots_of(type), BasicType::kVoid};
}

}  // namespace

uint32_t checked_instruction_length(Bytes code, uint32_t bci) {
  if (bci >= code.size() || code[bci] >= kOpcodeCount) return 0;
  Opcode opcode = opcode_at(code, bci);
  uint64_t length = info_of(opcode).length;
  if (length == 0) length = opcode == Opcode::kWide ? checked_wide_length(code, bci) : checked_switch_length(code, bci);
  return length <= code.size() - bci ? static_cast<uint32_t>(length) : 0;
}

StackEffect stack_effect_at(const ConstantPool& pool, Bytes code, uint32_t bci) {
  using enum Opcode;
  Opcode opcode = opcode_at(code, bci);
  WEFT_ASSERT(!is_shuffle(opcode));
  if (opcode == kWide) opcode = opcode_at(code, bci + 1);
  const OpcodeInfo& info = info_of(opcode);
  if (info.pops[0] != '*') {
    uint32_t slots = 0;
    for (const char* letter = info.pops; *letter; ++letter) slots += slots_of(basic_type_of(*letter));
    return {slots, info.pushes[0] ? basic_type_of(info.pushes[0]) : BasicType::kVoid};
  }
  if (is_jsr(opcode)) return {0, BasicType::kInt};
  if (opcode == kMultiAnewArray) return {code[bci + 3], BasicType::kReference};
  uint16_t index = pool_index_at(code, bci);
  if (opcode <= kLdc2W) return {0, type_of_constant(pool, index)};
  return member_effect(opcode, pool.utf8_at(pool.descriptor_index_of(index)));
}

}  // namespace weft
