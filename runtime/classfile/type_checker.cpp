#include "runtime/classfile/type_checker.h"

#include <algorithm>

namespace weft {
namespace {

constexpr const char* kStackSizesDiffer = "Current frame's stack size doesn't match stackmap.";

std::vector<VerificationType> first_slots(const CurrentSlots& slots, uint32_t most) {
  std::vector<VerificationType> types(std::min(slots.size(), most));
  for (uint32_t i = 0; i < types.size(); ++i) types[i] = slots[i];
  return types;
}

}  // namespace

std::optional<TypeCheckFailure> TypeChecker::check_class() {
  for (const Method& method : class_.methods) {
    if (!method.code.empty()) check_method(method);
    if (failure_) break;
  }
  return std::move(failure_);
}

void TypeChecker::check_method(const Method& method) {
  method_ = &method;
  code_ = method.code;
  handlers_.assign(method.handlers.begin(), method.handlers.end());
  enter_method();
  mark_instructions();
  check_handler_table();
  check_local_variable_ranges();
  if (failure_) return;
  if (std::optional<StackMapTable::Fault> fault =
          declared_.read(method, marks_, first_slots(locals_, method.argument_slots)))
    return fault->kind == Rejection::kVerifyError ? fail(fault->message) : fail_format(fault->message, fault->kind);
  check_instructions();
}

void TypeChecker::enter_method() {
  bci_ = 0;
  locals_.clear();
  stack_.clear();
  popped_.clear();
  is_this_uninitialized_ = class_.super && method_->is_constructor();
  if (!method_->is_static()) locals_.push(is_this_uninitialized_ ? Type::kUninitializedThis : types_.current());
  // The descriptor's index is the last thing before the attributes.
  TypeSystem::Signature signature = types_.signature(read_u16(method_->attributes.table - 2));
  for (Type parameter : signature.parameters) set_local(locals_.size(), parameter);
  result_ = signature.result;
  handlers_are_checked_ = false;
}

void TypeChecker::mark_instructions() {
  marks_.assign(code_.size() + 1, 0);
  marks_.back() = kInstructionStart;
  while (bci_ < code_.size()) {
    uint32_t length = checked_instruction_length(code_, bci_);
    if (length == 0) return fail("Bad instruction");
    marks_[bci_] = kInstructionStart | (opcode_at(code_, bci_) == Opcode::kNew ? kNewInstruction : 0);
    bci_ += length;
  }
  bci_ = 0;
}

VerificationType TypeChecker::caught_type(const ExceptionHandler& entry) {
  return entry.catch_type_index ? types_.of_class_entry(entry.catch_type_index) : types_.named("java/lang/Throwable");
}

void TypeChecker::check_handler_table() {
  for (const ExceptionHandler& entry : handlers_) {
    if (!marks_[entry.start]) return fail_format(fmt::format("Illegal exception table start_pc {}", entry.start));
    if (!marks_[entry.end]) return fail_format(fmt::format("Illegal exception table end_pc {}", entry.end));
    if (!marks_[entry.handler]) return fail_format(fmt::format("Illegal exception table handler_pc {}", entry.handler));
    Type throwable = types_.named("java/lang/Throwable");
    if (!is_assignable(caught_type(entry), throwable)) {
      bci_ = entry.handler;
      return fail(fmt::format("Catch type is not a subclass of Throwable in exception handler {}", entry.handler),
                  explain(caught_type(entry), "constant pool", throwable));
    }
  }
}

void TypeChecker::check_local_variable_ranges() {
  method_->code_attributes.for_each(pool_, [&](std::string_view name, Bytes body) {
    if (name != "LocalVariableTable") return;
    for (size_t at = 2; at < body.size() && !failure_; at += 10) {
      uint32_t start = read_u16(&body[at]), length = read_u16(&body[at + 2]);
      if (!marks_[start]) fail_format(fmt::format("Illegal local variable table start_pc {}", start));
      if (!marks_[start + length]) fail_format(fmt::format("Illegal local variable table length {}", length));
    }
  });
}

void TypeChecker::check_instructions() {
  std::span<const Frame> ahead = declared_.frames();
  std::ranges::sort(handlers_, {}, &ExceptionHandler::start);
  std::span<const ExceptionHandler> ranges_ahead = handlers_;
  catching_.clear();
  catches_until_.assign(handlers_.empty() ? 0 : ahead.size(), 0);
  bool is_reached = true;
  for (; bci_ < code_.size(); bci_ += instruction_length(code_, bci_)) {
    popped_.clear();
    if (!ahead.empty() && ahead.front().offset == bci_) {
      adopt(ahead.front(), is_reached);
      ahead = ahead.subspan(1);
    } else if (!is_reached) {
      fail("Expecting a stack map frame", "Expected stackmap frame at this location.");
    }
    if (!handlers_are_checked_) check_handlers(is_this_uninitialized_);
    for (; !ranges_ahead.empty() && ranges_ahead.front().start == bci_; ranges_ahead = ranges_ahead.subspan(1))
      enter_handler_range(ranges_ahead.front());
    handlers_are_checked_ = true;
    Opcode opcode = opcode_at(code_, bci_);
    check_instruction(opcode);
    if (failure_) return;
    is_reached = falls_through(opcode);
  }
  if (is_reached) fail("Control flow falls through code end");
}

void TypeChecker::adopt(const Frame& frame, bool is_reached) {
  if (is_reached) {
    std::string reason = mismatch(frame);
    if (!reason.empty()) return fail("Instruction type does not match stack map", reason);
  }
  locals_.adopt(frame.locals);
  stack_.adopt(frame.stack);
  is_this_uninitialized_ = frame.is_this_uninitialized;
  handlers_are_checked_ = false;
}

void TypeChecker::check_jump(uint32_t target) {
  if (failure_) return;
  const Frame* frame = declared_.frame_at(target);
  if (!frame) {
    return fail(fmt::format("Expecting a stackmap frame at branch target {}", static_cast<int32_t>(target)),
                "Expected stackmap frame at this location.");
  }
  std::string reason = mismatch(*frame);
  if (!reason.empty()) fail(fmt::format("Inconsistent stackmap frames at branch target {}", target), reason);
}

void TypeChecker::enter_handler_range(const ExceptionHandler& entry) {
  if (failure_) return;
  if (method_->max_stack == 0) return fail("Operand stack overflow", "Exceeded max stack size.");
  const Frame* frame = declared_.frame_at(entry.handler);
  if (!frame) return check_jump(entry.handler);
  if (frame->stack.count != 1) return fail_at_handler(*frame, kStackSizesDiffer);
  fail_at_handler(*frame, mismatch_of_locals(*frame, is_this_uninitialized_));
  if (Type expected = declared_.type_of(frame->stack.last); !is_assignable(caught_type(entry), expected))
    fail_at_handler(*frame, explain(caught_type(entry), "current frame, stack[0]", expected) + " (stack map)");
  uint16_t& until = catches_until_[frame - declared_.frames().data()];
  if (until == 0) catching_.push_back(frame);
  until = std::max(until, entry.end);
}

void TypeChecker::check_handlers(bool is_this_uninitialized) {
  std::erase_if(catching_, [&](const Frame* frame) {
    uint16_t& until = catches_until_[frame - declared_.frames().data()];
    if (bci_ >= until) until = 0;
    if (until > 0 && !failure_) fail_at_handler(*frame, mismatch_of_locals(*frame, is_this_uninitialized));
    return until == 0;
  });
}

// Unless there is no reason to.
void TypeChecker::fail_at_handler(const Frame& frame, std::string_view reason) {
  if (!reason.empty())
    fail(fmt::format("Stack map does not match the one at exception handler {}", frame.offset), reason);
}

std::string TypeChecker::mismatch(const Frame& frame) {
  if (stack_.size() != frame.stack.count) return kStackSizesDiffer;
  std::string reason = mismatch_of_locals(frame, is_this_uninitialized_);
  return reason.empty() ? mismatch_of(stack_, frame.stack, "stack") : reason;
}

std::string TypeChecker::mismatch_of_locals(const Frame& frame, bool is_this_uninitialized) {
  std::string reason = mismatch_of(locals_, frame.locals, "locals");
  if (reason.empty() && is_this_uninitialized && !frame.is_this_uninitialized)
    return "Current frame's flags are not assignable to stack map frame's.";
  return reason;
}

std::string TypeChecker::mismatch_of(CurrentSlots& current, StackMapTable::Slots declared, std::string_view part) {
  std::optional<uint32_t> position =
      current.find_mismatch(declared, [&](Type found, Type expected) { return is_assignable(found, expected); });
  if (!position) return {};
  return explain(current[*position], fmt::format("current frame, {}[{}]", part, *position),
                 declared_.type_at(declared, *position)) +
         " (stack map)";
}

void TypeChecker::push(Type type) {
  if (stack_.size() + (type.is_wide() ? 2 : 1) > method_->max_stack)
    return fail("Operand stack overflow", "Exceeded max stack size.");
  stack_.push(type);
  if (type.is_wide()) stack_.push(Type::kSecondHalf);
}

VerificationType TypeChecker::pop(Type expected) {
  uint32_t slots = expected.is_wide() ? 2 : 1;
  if (stack_.size() == 0) {
    fail("Operand stack underflow", "Attempt to pop empty stack.");
    return {};
  }
  uint32_t position = stack_.size() - std::min(slots, stack_.size());
  Type found = stack_[position];
  if (!is_assignable(found, expected)) {
    fail("Bad type on operand stack", explain(found, fmt::format("current frame, stack[{}]", position), expected));
    return {};
  }
  for (; slots > 0; --slots) popped_.push_back(stack_.pop());
  return found;
}

VerificationType TypeChecker::local(uint32_t index, Type expected) {
  Type found = locals_[index];
  if (index + (expected.is_wide() ? 1 : 0) >= method_->max_locals) {
    fail(expected.is_wide() ? "get long/double overflows locals" : "Local variable table overflow",
         fmt::format("Local index {} is invalid", index));
  } else if (!is_assignable(found, expected)) {
    fail("Bad local variable type", explain(found, fmt::format("current frame, locals[{}]", index), expected));
  }
  return found;
}

void TypeChecker::set_local(uint32_t index, Type type) {
  uint32_t end = index + (type.is_wide() ? 2 : 1);
  if (end > method_->max_locals)
    return fail("Local variable table overflow", fmt::format("Local index {} is invalid", index));
  if (end > locals_.size()) locals_.resize(end);
  if (locals_[index] == type) return;
  // Half of a long or a double is of no use.
  if (locals_[index] == Type::kSecondHalf) locals_.set(index - 1, Type::kTop);
  if (locals_[end - 1].is_wide()) locals_.set(end, Type::kTop);
  locals_.set(index, type);
  if (type.is_wide()) locals_.set(index + 1, Type::kSecondHalf);
  handlers_are_checked_ = false;
}

void TypeChecker::replace_everywhere(Type uninitialized, Type initialized) {
  locals_.replace(uninitialized, initialized);
  stack_.replace(uninitialized, initialized);
}

std::string TypeChecker::explain(Type found, std::string_view where, Type expected) const {
  return fmt::format("Type {} ({}) is not assignable to {}", types_.describe(found), where, types_.describe(expected));
}

void TypeChecker::fail_operand(Type found, std::string_view expected) {
  fail(fmt::format("Bad type on operand stack in {}", opcode_name(opcode_at(code_, bci_))),
       fmt::format("Type {} is not {}", types_.describe(found), expected));
}

void TypeChecker::fail_format(std::string_view message, Rejection kind) {
  if (!failure_) failure_ = {kind, method_, std::string(message)};
}

void TypeChecker::fail(std::string_view message, std::string_view reason) {
  if (failure_) return;
  if (types_.has_failed_to_load()) {
    failure_ = {Rejection::kLoadingFailed, method_, {}};
    return;
  }
  constexpr uint32_t kMostShown = 64;
  auto list = [&](const std::vector<Type>& slots) {
    std::string text = "{";
    for (size_t i = 0; i < slots.size() && i < kMostShown; ++i) {
      bool is_half = i > 0 && slots[i] == Type::kSecondHalf;
      text +=
          fmt::format("{} {}{}", i > 0 ? "," : "", types_.describe(slots[is_half ? i - 1 : i]), is_half ? "_2nd" : "");
    }
    return text + (slots.size() > kMostShown ? ", ... }" : " }");
  };
  std::vector<Type> stack_before = first_slots(stack_, kMostShown + 1);
  stack_before.insert(stack_before.end(), popped_.rbegin(), popped_.rend());
  bool is_known = bci_ < code_.size() && code_[bci_] < kOpcodeCount;
  std::string text = fmt::format(
      "{}\nException Details:\n  Location:\n    {}.{}{} @{}: {}\n  Reason:\n    {}\n  Current Frame:\n    bci: @{}\n"
      "    flags: {{ {}}}\n    locals: {}\n    stack: {}\n",
      message, class_.name->view(), method_->name->view(), method_->descriptor->view(), bci_,
      is_known ? opcode_name(opcode_at(code_, bci_)) : "<invalid>",
      reason.empty() ? "Error exists in the bytecode" : reason, bci_, is_this_uninitialized_ ? "flagThisUninit " : "",
      list(first_slots(locals_, kMostShown + 1)), list(stack_before));
  failure_ = {Rejection::kVerifyError, method_, std::move(text)};
}

}  // namespace weft
