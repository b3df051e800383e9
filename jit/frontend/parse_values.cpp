// Constants, locals, the operand stack and arithmetic.
#include <algorithm>

#include "jit/frontend/parser.h"
#include "objects/java_arithmetic.h"

namespace weft::jit {
namespace {

bool takes_two_slots(const Node* value) { return value->type == Type::kLong || value->type == Type::kDouble; }

Type pushed_type(Bytecode opcode) { return type_of(basic_type_of(*info_of(opcode).pushes)); }

}  // namespace

void Parser::push(Node* value) {
  scope_->slots[scope_->top++] = value;
  if (takes_two_slots(value)) scope_->slots[scope_->top++] = nullptr;
}

Node* Parser::pop() {
  Node* value = scope_->slots[--scope_->top];
  return value ? value : scope_->slots[--scope_->top];
}

std::span<Node*> Parser::pop_arguments(uint32_t slots, Node* appendix) {
  scope_->top -= slots;
  std::span<Node*> arguments = graph_.arena().array<Node*>(slots + 1);
  size_t count = 0;
  for (Node* value : scope_->slots.subspan(scope_->top, slots)) {
    if (value) arguments[count++] = value;
  }
  if (appendix) arguments[count++] = appendix;
  return arguments.first(count);
}

void Parser::parse_simple_constant(Bytecode opcode) {
  using enum weft::Opcode;
  const uint8_t* operand = code().data() + scope_->bci + 1;
  if (opcode == kAconstNull) return push(graph_.null_constant());
  if (opcode <= kIconst5) return push(graph_.int_constant(opcode - kIconst0));
  if (opcode <= kLconst1) return push(graph_.long_constant(opcode - kLconst0));
  if (opcode <= kFconst2) return push(graph_.float_constant(static_cast<float>(opcode - kFconst0)));
  if (opcode <= kDconst1) return push(graph_.double_constant(opcode - kDconst0));
  push(graph_.int_constant(opcode == kBipush ? static_cast<int8_t>(*operand) : read_s16(operand)));
}

void Parser::parse_pool_constant() {
  uint16_t index = pool_index();
  switch (pool().tag_at(index)) {
    case ConstantTag::kInteger: return push(graph_.constant(Type::kInt, static_cast<int32_t>(pool().bits32_at(index))));
    case ConstantTag::kFloat: return push(graph_.constant(Type::kFloat, static_cast<int32_t>(pool().bits32_at(index))));
    case ConstantTag::kLong: return push(graph_.constant(Type::kLong, static_cast<int64_t>(pool().bits64_at(index))));
    case ConstantTag::kDouble:
      return push(graph_.constant(Type::kDouble, static_cast<int64_t>(pool().bits64_at(index))));
    case ConstantTag::kClass:
      if (Class* klass = resolved_class()) push(constants_.object(klass->mirror()));
      return;
    default: break;
  }
  Ref* root = pool().resolved_at<Ref>(index);
  if (!root) return trap(Trap::kUnlinked);
  BasicType type = stack_effect_at(pool(), code(), scope_->bci).result;
  Ref constant = load_root(root);
  if (type == BasicType::kReference) return push(constants_.object(constant));
  const Field& value = boot_field(constant->klass()->name->view(), "value");
  push(constant_at(constant, value.offset, value.type));
}

void Parser::parse_local(LocalAccess access) {
  Node*& local = scope_->slots[access.index];
  if (access.is_load()) return push(local);
  local = access.is_store() ? pop() : build_.binary(Opcode::kAdd, local, build_.int_constant(access.increment));
}

void Parser::parse_shuffle(Bytecode opcode) {
  StackShuffle shuffle = shuffle_of(opcode);
  Node* taken[4];
  scope_->top -= shuffle.pops;
  std::copy_n(scope_->slots.data() + scope_->top, shuffle.pops, taken);
  for (char position : std::string_view(shuffle.pushes)) scope_->slots[scope_->top++] = taken[position - '0'];
}

void Parser::parse_arithmetic(Bytecode opcode) {
  if (is_between(opcode, Bytecode::kIdiv, Bytecode::kDrem)) return parse_division(opcode);
  Node* right = pop();
  if (is_between(opcode, Bytecode::kIneg, Bytecode::kDneg)) return push(build_.unary(Opcode::kNeg, right->type, right));
  constexpr Opcode kForAllTypes[] = {Opcode::kAdd, Opcode::kSub, Opcode::kMul};
  constexpr Opcode kForIntegers[] = {Opcode::kShl, Opcode::kShr, Opcode::kUshr,
                                     Opcode::kAnd, Opcode::kOr,  Opcode::kXor};
  Opcode operation = opcode < Bytecode::kIshl ? kForAllTypes[(opcode - Bytecode::kIadd) / 4]
                                              : kForIntegers[(opcode - Bytecode::kIshl) / 2];
  push(build_.binary(operation, pop(), right));
}

void Parser::parse_division(Bytecode opcode) {
  Node* right = pop();
  Node* left = pop();
  Opcode operation = opcode < Bytecode::kIrem ? Opcode::kDiv : Opcode::kRem;
  if (is_integral(left->type)) {
    check(!build_.is_zero(right), Failure::kDivisionByZero);
  } else if (operation == Opcode::kRem) {
    const void* function = left->type == Type::kFloat ? reinterpret_cast<const void*>(&java::remainder<float>)
                                                      : reinterpret_cast<const void*>(&java::remainder<double>);
    return push(build_.call_leaf(left->type, function, std::array{left, right}, kNoSideEffects));
  }
  push(build_.binary(operation, left, right));
}

void Parser::parse_conversion(Bytecode opcode) {
  constexpr BasicType kNarrowTypes[] = {BasicType::kByte, BasicType::kChar, BasicType::kShort};
  if (opcode >= Bytecode::kI2b) return push(build_.narrow(kNarrowTypes[opcode - Bytecode::kI2b], pop()));
  push(build_.convert(pushed_type(opcode), pop()));
}

// Together with the branch that follows, so that no state needs the three-way result.
void Parser::parse_comparison(Bytecode opcode) {
  Node* right = pop();
  Node* left = pop();
  int for_nan = opcode == Bytecode::kFcmpl || opcode == Bytecode::kDcmpl ? -1 : 1;
  Node* result = build_.compute({.opcode = Opcode::kCompare, .type = Type::kInt, .value = for_nan}, {left, right});
  uint32_t next_bci = scope_->next_bci;
  Bytecode next = next_bci < scope_->block->end ? opcode_at(code(), next_bci) : Bytecode::kNop;
  if (!is_between(next, Bytecode::kIfeq, Bytecode::kIfle)) return push(result);
  parse_branch({static_cast<Condition>(next - Bytecode::kIfeq), result, build_.int_constant(0)}, next_bci);
}

}  // namespace weft::jit
