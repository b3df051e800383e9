// Invoke instructions, method entry and return.
#pragma once

#include "jit/routines/routines.h"
#include "runtime/foreign/downcalls.h"
#include "runtime/interpreter/branch_handlers.h"
#include "runtime/interpreter/heap_handlers.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/interpreter/stack_overflow.h"
#include "runtime/invoke/member_names.h"
#include "runtime/jni/entry.h"
#include "runtime/natives/builtins.h"
#include "runtime/observation/observer.h"
#include "runtime/support/failure_summary.h"

namespace weft::interpreter {

// ---- Returning.

// Pops `frame` and gives its caller the value in `pc`.
#define RETURN_VALUE(slots)                                                                              \
  do {                                                                                                   \
    if (frame->caller_distance == 0) TAIL_CALL weft_return_machine(pc, locals + 1, locals, self, frame); \
    frame = caller_of(frame).interpreted();                                                              \
    sp = locals + 1;                                                                                     \
    push_slots(sp, reinterpret_cast<Slot>(pc), (slots));                                                 \
    locals = frame->locals();                                                                            \
    pc = frame->pc;                                                                                      \
    NEXT(invoke_length(pc));                                                                             \
  } while (false)

inline bool unlock_frame(Thread* self, InterpretedFrame* frame) {
  Ref locked = std::exchange(frame->locked, nullptr);
  if (!locked) return true;
  return self->observer ? self->observer->exit_monitor(*self, locked) : monitor_exit(*self, locked);
}

// A return that must poll or unlock first.
template <int kSlots>
HANDLER(return_with_care) {
  // A void method may have a stray result on its stack: the library's VarHandle guards drop results that way.
  save(self, frame, pc, kSlots == 0 ? empty_stack(frame) : sp);
  self->poll();
  if (!unlock_frame(self, frame)) GO_TO(not_monitor_owner);
  pc = as_pc(kSlots == 0 ? 0 : sp[kSlots - 1]);
  RETURN_VALUE(kSlots);
}
template <int kSlots>
HANDLER(return_value) {
  if (frame->locked || self->poll_requested()) [[unlikely]]
    GO_TO(return_with_care<kSlots>);
  pc = as_pc(kSlots == 0 ? 0 : sp[kSlots - 1]);
  RETURN_VALUE(kSlots);
}
inline HANDLER(return_int) {
  switch (frame->method->result_type) {
    case BasicType::kBoolean: sp[0] &= 1; break;
    case BasicType::kByte: sp[0] = to_slot(from_slot<int8_t>(sp[0])); break;
    case BasicType::kChar: sp[0] = to_slot(from_slot<uint16_t>(sp[0])); break;
    case BasicType::kShort: sp[0] = to_slot(from_slot<int16_t>(sp[0])); break;
    default: break;
  }
  GO_TO(return_value<1>);
}
inline HANDLER(return_from_object_constructor) {
  save(self, frame, pc, sp);
  if (!register_if_finalizable(*self, from_slot<Ref>(locals[0])).ok()) GO_TO(throw_pending);
  GO_TO(return_value<0>);
}

// ---- Entering. Until the frame is built, the parameters are those of call_method.

inline FrameLink caller_link(InterpretedFrame* caller, Slot* locals) {
  return caller ? FrameLink(caller) : FrameLink(locals + 1);
}

// Throws the pending exception in the caller.
[[gnu::cold]] inline HANDLER(fail_call) {
  if (frame) GO_TO(throw_pending);
  TAIL_CALL unwind_machine_frames(pc, locals + 1, locals, self, frame);
}

inline InterpretedFrame* header_below(Slot* locals, const Method& method) {
  return reinterpret_cast<InterpretedFrame*>(locals + 1 - method.max_locals) - 1;
}
// Beyond max_stack there is room for an appendix and for the link to a compiled callee.
inline Slot* frame_end(InterpretedFrame* frame, const Method& method) {
  return empty_stack(frame) - method.max_stack - 2;
}

[[gnu::always_inline]] inline InterpretedFrame* build_frame(Method* method, Slot* locals, InterpretedFrame* caller) {
  InterpretedFrame* frame = header_below(locals, *method);
  frame->method = method;
  frame->locked = nullptr;
  frame->caller_distance =
      caller ? static_cast<uint32_t>((empty_stack(caller) - empty_stack(frame)) * sizeof(Slot)) : 0;
  return frame;
}

inline Ref note_method_lock(InterpretedFrame* frame, Slot* locals) {
  const Method& method = *frame->method;
  return frame->locked = method.is_static() ? method.holder->mirror() : from_slot<Ref>(locals[0]);
}

inline HANDLER(run_without_bytecode) {
  Method* method = method_in(pc);
  frame = build_frame(method, locals, frame);
  save(self, frame, nullptr, empty_stack(frame));
  if (method->is_synchronized() && is_controlled(*self)) {
    self->observer->enter_monitor(*self, note_method_lock(frame, locals));
  } else if (method->is_synchronized()) {
    monitor_enter(*self, note_method_lock(frame, locals));
    report_monitor_entry(*self);
  }
  Slot result = method->kind == MethodKind::kBuiltin ? builtin_function(*method)(*self, locals)
                                                     : call_native_method(*self, *frame);
  if (self->pending_exception) [[unlikely]]
    GO_TO(throw_pending);
  if (!unlock_frame(self, frame)) [[unlikely]]
    TAIL_CALL not_monitor_owner(nullptr, sp, locals, self, frame);
  pc = as_pc(result);
  RETURN_VALUE(slots_of(method->result_type));
}

// The method that a method-handle primitive passes control to.
inline Result<Method*> primitive_target(Thread& self, const Method& primitive, const Slot* locals) {
  Ref last = from_slot<Ref>(*(locals + 1 - primitive.argument_slots));
  if (primitive.kind == MethodKind::kLinkToNative) return downcall_target.get(last);
  Ref receiver = from_slot<Ref>(locals[0]);
  if (primitive.kind != MethodKind::kLinkToStatic && !receiver) return throw_null_pointer(self);
  if (primitive.kind == MethodKind::kInvokeBasic) return target_of_method_handle(receiver);
  Method* target = target_of_member_name(last);
  if (primitive.kind == MethodKind::kLinkToStatic || primitive.kind == MethodKind::kLinkToSpecial) return target;
  if (Method* selected = receiver->klass()->select(target)) return selected;
  return throw_selection_error(self, *receiver->klass(), *target);
}

// Every entry but the commonest.
inline HANDLER(enter_with_care) {
  Method* method = method_in(pc);
  self->last_frame = caller_link(frame, locals);
  if (method->kind >= MethodKind::kInvokeBasic) {
    Result<Method*> target = primitive_target(*self, *method, locals);
    if (!target.ok()) GO_TO(fail_call);
    TAIL_CALL call_method(as_pc(target.value()), sp, locals, self, frame);
  }
  if (method->kind == MethodKind::kAbstract) {
    (void)throw_selection_error(*self, *from_slot<Ref>(locals[0])->klass(), *method);
    GO_TO(fail_call);
  }
  Slot* end = frame_end(header_below(locals, *method), *method);
  if (end < self->stack_limit && !claim_reserved_stack(*self, end).ok()) GO_TO(fail_call);
  if (jit::is_bound_to_routine(*method)) {
    if (std::optional<Slot> result = jit::run_routine(*self, *method, locals)) {
      frame = build_frame(method, locals, frame);
      pc = as_pc(*result);
      RETURN_VALUE(slots_of(method->result_type));
    }
    count_down(method->calls_left);  // Only the calls that its routine declines make a method hot.
  }
  if (method->kind != MethodKind::kBytecode) GO_TO(run_without_bytecode);
  if (!ensure_quick_code(*method)) {
    (void)throw_out_of_memory(*self, Exhausted::kMetaspace);
    GO_TO(fail_call);
  }

  frame = build_frame(method, locals, frame);
  pc = method->quick_code.load_acquire();
  sp = empty_stack(frame);
  save(self, frame, pc, sp);
  if (method->is_synchronized() && is_controlled(*self)) {
    self->observer->enter_monitor(*self, note_method_lock(frame, locals));
    if (has_frozen_to_enter(*self)) GO_TO(weft_go_on_frozen);
  } else if (method->is_synchronized() && monitor_enter_or_freeze(*self, note_method_lock(frame, locals))) {
    GO_TO(weft_go_on_frozen);
  }
  if (method->is_synchronized()) report_monitor_entry(*self);
  if (method->calls_left.load_relaxed() < 0) on_hot_method(*self, *method);
  DISPATCH();
}

inline HANDLER(enter_interpreted) {
  Method* method = method_in(pc);
  if (frame_end(header_below(locals, *method), *method) < self->stack_limit) [[unlikely]]
    GO_TO(enter_with_care);
  const uint8_t* code = method->quick_code.load_acquire();
  if (!code) {
    if (method->kind == MethodKind::kBuiltin) GO_TO(run_without_bytecode);
    GO_TO(enter_with_care);
  }
  if (method->builtin_index != 0 || count_down(method->calls_left) || method->is_synchronized()) [[unlikely]]
    GO_TO(enter_with_care);
  frame = build_frame(method, locals, frame);
  pc = code;
  sp = empty_stack(frame);
  DISPATCH();
}

// ---- Invoke instructions.

// Calls `target` with the operands from `arguments` down.
#define CALL(target, arguments)                                    \
  do {                                                             \
    locals = (arguments);                                          \
    record_position(frame, pc, locals + 1);                        \
    TAIL_CALL call_method(as_pc(target), sp, locals, self, frame); \
  } while (false)

inline Slot* arguments_of(const Method& method, Slot* sp) { return sp + method.argument_slots - 1; }

inline HANDLER(link_and_call) {
  save(self, frame, pc, sp);
  Result<Method*> target = link_call(*self, *frame);
  if (!target.ok()) GO_TO(throw_pending);
  if (!target.value()) DISPATCH();
  Slot* arguments = arguments_of(*target.value(), sp);
  if (!target.value()->is_static() && *arguments == 0) GO_TO(null_pointer);
  CALL(target.value(), arguments);
}

inline HANDLER(call_static) {
  Method* target = linked_entry<Method>(frame, pc);
  CALL(target, arguments_of(*target, sp));
}

[[gnu::cold]] inline HANDLER(bad_selection) {
  save(self, frame, pc, sp);
  (void)throw_call_error(*self, *frame, from_slot<Ref>(*arguments_of(*linked_entry<Method>(frame, pc), sp)));
  GO_TO(throw_pending);
}

template <Quick kHow>
HANDLER(call_on_receiver) {
  Method* target = linked_entry<Method>(frame, pc);
  Slot* arguments = arguments_of(*target, sp);
  Ref receiver = from_slot<Ref>(*arguments);
  if (!receiver) [[unlikely]]
    GO_TO(null_pointer);
  if constexpr (kHow != Quick::kCallDirect) profile_operand(frame, pc, receiver);
  if constexpr (kHow == Quick::kCallVtable) {
    target = receiver->klass()->vtable()[target->dispatch_index];
  } else if constexpr (kHow != Quick::kCallDirect) {
    if (kHow == Quick::kCallInterface &&
        !receiver->klass()->is_subtype_of(&referenced_class(*frame->method->pool, read_u16(pc + 1)))) {
      GO_TO(bad_selection);
    }
    target = receiver->klass()->select(target);
  }
  if (!target) [[unlikely]]
    GO_TO(bad_selection);
  CALL(target, arguments);
}

inline HANDLER(call_object_constructor) {
  if (from_slot<Ref>(sp[0])->klass()->has_finalizer) [[unlikely]]
    GO_TO(call_on_receiver<Quick::kCallDirect>);
  ++sp;
  NEXT(3);
}

[[gnu::cold]] inline HANDLER(rethrow_link_failure) {
  save(self, frame, pc, empty_stack(frame));
  (void)throw_recorded_failure(*self, load_root(dynamic_call_at(pc)->appendix));
  GO_TO(throw_pending);
}

template <bool kDynamic>
HANDLER(call_linked) {
  const LinkedCall& call = kDynamic ? *dynamic_call_at(pc) : *frame->method->pool->linked_call_at(read_u16(pc + 1));
  if (kDynamic && !call.invoker) [[unlikely]]
    GO_TO(rethrow_link_failure);
  if (call.appendix) push(sp, load_root(call.appendix));
  Slot* arguments = arguments_of(*call.invoker, sp);
  // The handle of an invoker is its receiver; the primitives check for themselves.
  if (!kDynamic && call.invoker->kind == MethodKind::kBytecode && *arguments == 0) [[unlikely]]
    GO_TO(null_pointer);
  CALL(call.invoker, arguments);
}

constexpr void add_call_handlers(HandlerTable& table) {
  using enum Opcode;
  table.set(return_value<0>, kReturn);
  table.set(return_int, kIreturn);
  table.set(return_value<1>, kFreturn, kAreturn);
  table.set(return_value<2>, kLreturn, kDreturn);
  table.set(return_from_object_constructor, Quick::kReturnFromObjectConstructor);
  table.set(link_and_call, kInvokeVirtual, kInvokeSpecial, kInvokeStatic, kInvokeInterface, kInvokeDynamic,
            Quick::kClaimedDynamic);
  table.set(call_static, Quick::kCallStatic);
  table.set(call_on_receiver<Quick::kCallDirect>, Quick::kCallDirect);
  table.set(call_on_receiver<Quick::kCallVtable>, Quick::kCallVtable);
  table.set(call_on_receiver<Quick::kCallSelected>, Quick::kCallSelected, Quick::kCallItable);
  table.set(call_on_receiver<Quick::kCallInterface>, Quick::kCallInterface);
  table.set(call_object_constructor, Quick::kCallObjectConstructor);
  table.set(call_linked<false>, Quick::kCallLinked);
  table.set(call_linked<true>, Quick::kCallDynamic);
}

}  // namespace weft::interpreter
