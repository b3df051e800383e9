// Verification by type checking (JVMS 4.9 and 4.10.1): one pass over each method, against the frames it declares. It
// needs no VM beyond a way to find classes. The first line of each message is HotSpot's.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>

#include "objects/bytecodes.h"
#include "runtime/classfile/current_slots.h"

namespace weft {

struct TypeCheckFailure {
  Rejection kind;
  const Method* method;
  std::string message;
};

// The first failure is kept. Steps after it are harmless but load no class, so most need not report back.
class TypeChecker {
 public:
  // The class has passed the format checks.
  TypeChecker(Class& klass, ClassFinder find_class)
      : class_(klass),
        pool_(*klass.pool),
        types_(klass, find_class),
        declared_(types_),
        locals_(declared_),
        stack_(declared_) {}

  std::optional<TypeCheckFailure> check_class();

 private:
  using Type = VerificationType;
  using Frame = StackMapTable::Frame;

  // type_checker.cpp: the method as a whole, and the current frame.
  void check_method(const Method& method);
  void enter_method();
  void mark_instructions();
  void check_handler_table();
  void check_local_variable_ranges();
  void check_instructions();
  void adopt(const Frame& frame, bool is_reached);
  void check_jump(uint32_t target);
  void enter_handler_range(const ExceptionHandler& entry);
  void check_handlers(bool is_this_uninitialized);
  void fail_at_handler(const Frame& frame, std::string_view reason);
  Type caught_type(const ExceptionHandler& entry);
  // These are empty if the current frame, or that part of it, suits the declared one.
  std::string mismatch(const Frame& frame);
  std::string mismatch_of_locals(const Frame& frame, bool is_this_uninitialized);
  std::string mismatch_of(CurrentSlots& current, StackMapTable::Slots declared, std::string_view part);
  void push(Type type);
  Type pop(Type expected);
  Type local(uint32_t index, Type expected);
  void set_local(uint32_t index, Type type);
  void replace_everywhere(Type uninitialized, Type initialized);

  // type_checker_instructions.cpp
  void check_instruction(Opcode opcode);
  void check_by_signature(Opcode opcode);
  void check_local_access(LocalAccess access);
  void check_shuffle(Opcode opcode);
  void check_array_access(Opcode opcode);
  void check_switch();
  void check_return(Opcode opcode);
  void check_constant(Opcode opcode);
  void check_allocation(Opcode opcode);
  void check_field_access(Opcode opcode);
  void check_invocation(Opcode opcode);
  void check_special_target(Type referenced);
  void check_construction(uint16_t index, Type referenced);
  void check_protected_access(uint16_t index, Type referenced, Type receiver, std::string_view what);
  // The pool index of the instruction at `bci`, or 0 after failing if it is not of an allowed kind.
  uint16_t pool_operand(uint32_t bci, uint32_t allowed_tags);
  bool declares_field(uint16_t index) const;

  // type_checker.cpp
  bool is_assignable(Type from, Type to) { return from == to || (!failure_ && types_.is_assignable(from, to)); }
  std::string explain(Type found, std::string_view where, Type expected) const;
  [[gnu::cold]] void fail(std::string_view message, std::string_view reason = {});
  [[gnu::cold]] void fail_format(std::string_view message, Rejection kind = Rejection::kClassFormatError);
  [[gnu::cold]] void fail_operand(Type found, std::string_view expected);

  Class& class_;
  const ConstantPool& pool_;
  TypeSystem types_;
  StackMapTable declared_;
  std::optional<TypeCheckFailure> failure_;

  const Method* method_ = nullptr;
  Bytes code_;
  std::vector<ExceptionHandler> handlers_;  // By start.
  std::vector<const Frame*> catching_;      // The handlers of the ranges that have been entered, each once.
  std::vector<uint16_t> catches_until_;     // By number of frame. 0 for those that are not in catching_.
  Type result_;
  std::vector<uint8_t> marks_;
  uint32_t bci_ = 0;

  CurrentSlots locals_, stack_;
  std::vector<Type> popped_;  // By this instruction, for messages.
  bool is_this_uninitialized_ = false;
  bool handlers_are_checked_ = false;  // Against the locals as they are.
};

}  // namespace weft
