// The rule of each instruction (JVMS 4.10.1.9).
#include <algorithm>
#include <cstring>

#include "runtime/classfile/type_checker.h"

namespace weft {
namespace {

constexpr size_t kMaxVerifiedDimensions = 255;

template <typename... Tags>
constexpr uint32_t tag_set(Tags... tags) {
  return ((1u << static_cast<int>(tags)) | ...);
}

// For the letters of OpcodeInfo.
VerificationType type_of_letter(char letter) {
  switch (letter) {
    case 'I': return VerificationType::kInteger;
    case 'J': return VerificationType::kLong;
    case 'F': return VerificationType::kFloat;
    case 'D': return VerificationType::kDouble;
    default: return VerificationType::kAnyReference;
  }
}

// The class that declares the member if it is protected, looking from `klass` upwards; otherwise null.
const Class* protected_holder(const Class* klass, const Symbol* name, const Symbol* descriptor) {
  bool is_method = descriptor->view().starts_with('(');
  for (; klass; klass = klass->super) {
    const AccessFlags* member = is_method ? static_cast<const AccessFlags*>(klass->find_method(name, descriptor))
                                          : klass->find_field(name, descriptor);
    if (member) return member->is_protected() ? klass : nullptr;
  }
  return nullptr;
}

}  // namespace

void TypeChecker::check_instruction(Opcode opcode) {
  using enum Opcode;
  if (std::optional<LocalAccess> access = local_access_at(code_, bci_)) return check_local_access(*access);
  if (is_invoke(opcode)) return check_invocation(opcode);
  if (is_field_access(opcode)) return check_field_access(opcode);
  if (is_shuffle(opcode)) return check_shuffle(opcode);
  if (is_return(opcode)) return check_return(opcode);
  if (is_switch(opcode)) return check_switch();
  if (is_between(opcode, kLdc, kLdc2W)) return check_constant(opcode);
  if (is_between(opcode, kIaload, kSaload) || is_between(opcode, kIastore, kSastore)) return check_array_access(opcode);
  switch (opcode) {
    case kAconstNull: return push(Type::kNull);
    case kJsr:
    case kJsrW: return fail(fmt::format("Bad instruction: {:x}", code_[bci_]));
    case kNew:
    case kNewArray:
    case kAnewArray:
    case kMultiAnewArray: return check_allocation(opcode);
    case kAthrow: pop(types_.named("java/lang/Throwable")); return;
    case kArrayLength: {
      Type array = pop(Type::kAnyReference);
      if (array != Type::kNull && !types_.is_array(array)) fail_operand(array, "an array");
      return push(Type::kInteger);
    }
    case kCheckCast:
    case kInstanceOf:
      if (uint16_t index = pool_operand(bci_, tag_set(ConstantTag::kClass))) {
        pop(types_.object());
        push(opcode == kCheckCast ? types_.of_class_entry(index) : Type::kInteger);
      }
      return;
    default: return check_by_signature(opcode);
  }
}

void TypeChecker::check_by_signature(Opcode opcode) {
  const OpcodeInfo& info = info_of(opcode);
  for (size_t i = std::strlen(info.pops); i-- > 0;) pop(type_of_letter(info.pops[i]));
  if (info.pushes[0]) push(type_of_letter(info.pushes[0]));
  if (is_branch(opcode)) check_jump(branch_target(code_, bci_));
}

void TypeChecker::check_local_access(LocalAccess access) {
  if (access.opcode == Opcode::kRet)
    return fail(opcode_at(code_, bci_) == Opcode::kWide ? "Bad wide instruction"
                                                        : fmt::format("Bad instruction: {:x}", code_[bci_]));
  if (access.opcode == Opcode::kIinc) {
    local(access.index, Type::kInteger);
    return;
  }
  Type expected = type_of_letter(descriptor_letter(access.type()));
  if (access.is_load()) return push(local(access.index, expected));
  set_local(access.index, pop(expected));
}

// The forms of these instructions all come to this: they may not part the two halves of a value, nor move a top.
void TypeChecker::check_shuffle(Opcode opcode) {
  StackShuffle shuffle = shuffle_of(opcode);
  size_t pushes = std::strlen(shuffle.pushes);
  size_t moved = opcode == Opcode::kSwap ? 1 : pushes > 0 ? pushes - shuffle.pops : shuffle.pops;
  if (stack_.size() < shuffle.pops) return fail("Operand stack underflow", "Attempt to pop empty stack.");
  uint32_t base = stack_.size() - shuffle.pops;
  Type taken[4];
  for (uint32_t i = 0; i < shuffle.pops; ++i) {
    taken[i] = stack_[base + i];
    if (taken[i] == Type::kTop || (taken[i] == Type::kSecondHalf && (i == 0 || i == shuffle.pops - moved))) {
      return fail("Bad type on operand stack", fmt::format("Type {} (current frame, stack[{}]) is not a whole value",
                                                           types_.describe(taken[i]), base + i));
    }
  }
  if (base + pushes > method_->max_stack) return fail("Operand stack overflow", "Exceeded max stack size.");
  stack_.resize(base);
  for (size_t i = 0; i < pushes; ++i) stack_.push(taken[shuffle.pushes[i] - '0']);
}

void TypeChecker::check_array_access(Opcode opcode) {
  bool is_store = opcode >= Opcode::kIastore;
  char element = "IJFDLBCS"[opcode - (is_store ? Opcode::kIastore : Opcode::kIaload)];
  Type value = element == 'L' ? types_.object() : types_.of_descriptor({&element, 1});
  if (is_store) pop(value);
  pop(Type::kInteger);
  Type array = pop(Type::kAnyReference);
  if (array != Type::kNull) {
    char found = types_.is_array(array) ? types_.name_of(array)[1] : 'V';
    if ((found == '[' ? 'L' : found == 'Z' ? 'B' : found) != element) return fail_operand(array, "that kind of array");
  }
  if (is_store) return;
  push(element != 'L' ? value : array == Type::kNull ? array : types_.component_of(array));
}

void TypeChecker::check_switch() {
  Bytes padding = code_.subspan(bci_ + 1, Switch::operands_offset(bci_) - bci_ - 1);
  if (class_.major_version < 51 && std::any_of(padding.begin(), padding.end(), [](uint8_t byte) { return byte != 0; }))
    return fail("Nonzero padding byte in lookupswitch or tableswitch");
  pop(Type::kInteger);
  Switch cases(code_, bci_);
  for (uint32_t i = 1; i < cases.case_count(); ++i) {
    if (cases.key(i - 1) >= cases.key(i)) return fail("Bad lookupswitch instruction");
  }
  for_each_jump_target(code_, bci_, [&](uint32_t target) { check_jump(target); });
}

void TypeChecker::check_return(Opcode opcode) {
  if (opcode == Opcode::kReturn) {
    if (result_ != Type::kTop) return fail("Method expects a return value");
    if (is_this_uninitialized_ && method_->is_constructor())
      fail("Constructor must call super() or this() before return");
    return;
  }
  Type value = pop(type_of_letter(info_of(opcode).pops[0]));
  if (result_ == Type::kTop) return fail("Method does not expect a return value");
  if (!is_assignable(value, result_)) {
    fail("Bad return type",
         explain(value, fmt::format("current frame, stack[{}]", stack_.size()), result_) + " (from method signature)");
  }
}

uint16_t TypeChecker::pool_operand(uint32_t bci, uint32_t allowed_tags) {
  uint16_t index = pool_index_at(code_, bci);
  bool exists = index > 0 && index < pool_.length;
  if (exists && (allowed_tags & tag_set(pool_.tag_at(index)))) return index;
  fail(fmt::format("Illegal {} {} in class {}", exists ? "type at constant pool entry" : "constant pool index", index,
                   class_.external_name()),
       fmt::format("Constant pool index {} is invalid", index));
  return 0;
}

void TypeChecker::check_constant(Opcode opcode) {
  using enum ConstantTag;
  bool is_wide = opcode == Opcode::kLdc2W;
  uint32_t plain =
      is_wide ? tag_set(kLong, kDouble) : tag_set(kInteger, kFloat, kString, kClass, kMethodHandle, kMethodType);
  uint16_t index = pool_operand(bci_, plain | tag_set(kDynamic));
  if (index == 0) return;
  switch (pool_.tag_at(index)) {
    case kInteger: return push(Type::kInteger);
    case kFloat: return push(Type::kFloat);
    case kLong: return push(Type::kLong);
    case kDouble: return push(Type::kDouble);
    case kString: return push(types_.named("java/lang/String"));
    case kClass: return push(types_.named("java/lang/Class"));
    case kMethodHandle: return push(types_.named("java/lang/invoke/MethodHandle"));
    case kMethodType: return push(types_.named("java/lang/invoke/MethodType"));
    default: {
      Type type = types_.of_field_descriptor(pool_.descriptor_index_of(index));
      if (type.is_wide() != is_wide) pool_operand(bci_, plain);  // Fails.
      return push(type);
    }
  }
}

void TypeChecker::check_allocation(Opcode opcode) {
  if (opcode == Opcode::kNewArray) {
    constexpr std::string_view kArrays[] = {"[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"};
    uint32_t element = code_[bci_ + 1] - static_cast<uint32_t>(BasicType::kBoolean);
    if (element >= std::size(kArrays)) return fail("Illegal newarray instruction");
    pop(Type::kInteger);
    return push(types_.named(kArrays[element]));
  }
  uint16_t index = pool_operand(bci_, tag_set(ConstantTag::kClass));
  if (index == 0) return;
  Type type = types_.of_class_entry(index);
  size_t dimensions = types_.name_of(type).find_first_not_of('[');
  if (opcode == Opcode::kNew)
    return dimensions > 0 ? fail("Illegal new instruction") : push({Type::kUninitialized, bci_});
  if (opcode == Opcode::kAnewArray) {
    pop(Type::kInteger);
    if (dimensions >= kMaxVerifiedDimensions) fail("Illegal anewarray instruction, array has more than 255 dimensions");
    return push(types_.array_of(type));
  }
  uint32_t lengths = code_[bci_ + 3];
  if (dimensions == 0) return fail("Illegal constant pool index in multianewarray instruction");
  if (lengths == 0 || lengths > dimensions)
    return fail(fmt::format("Illegal dimension in multianewarray instruction: {}", lengths));
  for (; lengths > 0; --lengths) pop(Type::kInteger);
  push(type);
}

bool TypeChecker::declares_field(uint16_t index) const {
  return class_.find_field(pool_.symbol_at(pool_.name_index_of(index)),
                           pool_.symbol_at(pool_.descriptor_index_of(index)));
}

void TypeChecker::check_field_access(Opcode opcode) {
  uint16_t index = pool_operand(bci_, tag_set(ConstantTag::kFieldref));
  if (index == 0) return;
  Type referenced = types_.of_class_entry(pool_.first_at(index));
  Type value = types_.of_field_descriptor(pool_.descriptor_index_of(index));
  if (opcode >= Opcode::kGetField && types_.is_array(referenced)) {
    return fail(fmt::format("Expecting reference to class in class {} at constant pool index {}",
                            class_.external_name(), index));
  }
  if (opcode == Opcode::kGetStatic) return push(value);
  if (opcode == Opcode::kGetField) {
    check_protected_access(index, referenced, pop(referenced), "data in getfield");
    return push(value);
  }
  pop(value);
  if (opcode == Opcode::kPutStatic) return;
  Type receiver = pop(Type::kTop);
  // A constructor may set its own class's fields before it calls another.
  if (receiver == Type::kUninitializedThis && referenced == types_.current() && declares_field(index)) return;
  if (!is_assignable(receiver, referenced))
    return fail_operand(receiver, "assignable to " + types_.describe(referenced));
  check_protected_access(index, referenced, receiver, "data in putfield");
}

void TypeChecker::check_invocation(Opcode opcode) {
  using enum Opcode;
  uint32_t allowed = opcode == kInvokeDynamic     ? tag_set(ConstantTag::kInvokeDynamic)
                     : opcode == kInvokeInterface ? tag_set(ConstantTag::kInterfaceMethodref)
                                                  : tag_set(ConstantTag::kMethodref);
  if (class_.major_version >= 52 && (opcode == kInvokeSpecial || opcode == kInvokeStatic))
    allowed |= tag_set(ConstantTag::kInterfaceMethodref);
  uint16_t index = pool_operand(bci_, allowed);
  if (index == 0) return;
  Type referenced = opcode == kInvokeDynamic ? Type::kTop : types_.of_class_entry(pool_.first_at(index));
  TypeSystem::Signature signature = types_.signature(pool_.descriptor_index_of(index));
  std::string_view name = pool_.utf8_at(pool_.name_index_of(index));

  if (opcode == kInvokeInterface) {
    if (code_[bci_ + 3] != signature.parameter_slots + 1)
      return fail("Inconsistent args count operand in invokeinterface");
    if (code_[bci_ + 4] != 0) return fail("Fourth operand byte of invokeinterface must be zero");
  }
  if (opcode == kInvokeDynamic && read_u16(&code_[bci_ + 3]) != 0)
    return fail("Third and fourth operand bytes of invokedynamic must be zero");
  bool constructs = name[0] == '<';
  if (constructs && (opcode != kInvokeSpecial || name != "<init>")) return fail("Illegal call to internal method");
  if (opcode == kInvokeSpecial && !constructs) check_special_target(referenced);

  for (size_t i = signature.parameters.size(); i-- > 0 && !failure_;) pop(signature.parameters[i]);
  if (constructs) {
    check_construction(index, referenced);
    if (signature.result != Type::kTop) fail("Return type must be void in <init> method");
  } else if (opcode == kInvokeVirtual) {
    Type receiver = pop(referenced);
    // Arrays make clone public.
    if (name != "clone" || referenced != types_.object() || !types_.is_array(receiver))
      check_protected_access(index, referenced, receiver, "data in invokevirtual");
  } else if (opcode == kInvokeSpecial || opcode == kInvokeInterface) {
    pop(opcode == kInvokeSpecial ? types_.current() : referenced);
  }
  if (signature.result != Type::kTop) push(signature.result);
}

void TypeChecker::check_special_target(Type referenced) {
  auto is_referenced = [&](const Class* klass) { return klass && klass->name->view() == types_.name_of(referenced); };
  if (failure_ || referenced == types_.object() || is_referenced(&class_) || is_referenced(class_.super) ||
      std::any_of(class_.interfaces.begin(), class_.interfaces.end(), is_referenced))
    return;
  if (!is_assignable(types_.current(), referenced))
    return fail("Bad invokespecial instruction: current class isn't assignable to reference class.");
  if (types_.load(referenced)->is_interface())
    fail("Bad invokespecial instruction: interface method to invoke is not in a direct superinterface.");
}

void TypeChecker::check_construction(uint16_t index, Type referenced) {
  Type receiver = pop(Type::kAnyReference);
  bool was_uninitialized = is_this_uninitialized_;
  if (receiver == Type::kUninitializedThis) {
    if (referenced != types_.current() && (!class_.super || types_.name_of(referenced) != class_.super->name->view()))
      return fail("Bad <init> method call", explain(referenced, "constant pool", types_.current()));
    replace_everywhere(receiver, types_.current());
    is_this_uninitialized_ = false;
    was_uninitialized = true;
  } else if (receiver.kind() == Type::kUninitialized) {
    uint16_t created = pool_operand(receiver.payload(), tag_set(ConstantTag::kClass));
    if (created == 0) return;
    if (types_.of_class_entry(created) != referenced)
      return fail("Call to wrong <init> method", explain(types_.of_class_entry(created), "constant pool", referenced));
    check_protected_access(index, referenced, referenced, "<init> method");
    replace_everywhere(receiver, referenced);
  } else {
    return fail("Bad operand type when invoking <init>",
                fmt::format("Type {} is initialized", types_.describe(receiver)));
  }
  // A constructor that throws leaves its object neither new nor usable, so a handler must accept both states.
  check_handlers(was_uninitialized);
}

// JVMS 4.10.1.8.
void TypeChecker::check_protected_access(uint16_t index, Type referenced, Type receiver, std::string_view what) {
  if (failure_ || receiver == types_.current()) return;
  const Class* super = class_.super;
  while (super && super->name->view() != types_.name_of(referenced)) super = super->super;
  if (!super) return;
  const Class* loaded = types_.load(referenced);
  if (!loaded) return fail({});
  while (super && super != loaded) super = super->super;
  const Class* holder = protected_holder(super, pool_.symbol_at(pool_.name_index_of(index)),
                                         pool_.symbol_at(pool_.descriptor_index_of(index)));
  if (holder && holder->package != class_.package && !types_.is_assignable_to_current(receiver))
    fail(fmt::format("Bad access to protected {}", what), explain(receiver, "the receiver", types_.current()));
}

}  // namespace weft
