// Assembles the handlers, and holds those that pass between frames of different kinds.
#include "runtime/interpreter/interpreter.h"

#include "objects/compiled_frame.h"
#include "runtime/interpreter/call_handlers.h"

namespace weft::interpreter {
namespace {

HANDLER(throw_operand) {
  if (sp[0] == 0) GO_TO(null_pointer);
  self->pending_exception = from_slot<Ref>(sp[0]);
  frame->pc = pc;
  GO_TO(throw_pending);
}

// Subroutines have been inlined, and no other opcode passes the verifier.
HANDLER(reject_opcode) {
  save(self, frame, pc, empty_stack(frame));
  (void)throw_new(*self, kVerifyError, "Bad instruction");
  GO_TO(throw_pending);
}

HANDLER(dispatch_instruction) { DISPATCH(); }

HANDLER(call_compiled) {
  Method* method = method_in(pc);
  const uint8_t* entry = as_pc(sp);
  for (int i = 0; i < method->argument_slots; ++i) self->arguments[i] = locals[-i];
  if (!frame) TAIL_CALL weft_jump_machine(entry, locals + 1, locals, self, as_frame(method));
  TAIL_CALL weft_call_machine(entry, push_interpreter_link(locals, frame, *method), locals, self, as_frame(method));
}

constexpr HandlerTable make_handler_table() {
  HandlerTable table;
  for (int opcode = 0; opcode < 256; ++opcode) table.set(reject_opcode, opcode);
  add_value_handlers(table);
  add_branch_handlers(table);
  add_heap_handlers(table);
  add_call_handlers(table);
  table.set(throw_operand, Opcode::kAthrow);
  return table;
}

}  // namespace

constinit HandlerTable handlers = make_handler_table();

HANDLER(call_method) {
  // Pairs with the release that installs compiled code.
  const void* entry = method_in(pc)->entry.load_acquire();
  if (entry == frame_transitions.enter_interpreter) GO_TO(enter_interpreted);
  TAIL_CALL call_compiled(pc, static_cast<Slot*>(const_cast<void*>(entry)), locals, self, frame);
}

// Compiled code also comes here when its frame does not fit, so this never goes back to it. The arguments are copied
// before the check for overflow, into the slack if need be.
HANDLER(weft_interpret_call) {
  locals = sp - 1;
  for (int i = 0, count = method_in(pc)->argument_slots; i < count; ++i) locals[-i] = self->arguments[i];
  TAIL_CALL enter_interpreted(pc, sp, locals, self, nullptr);
}

HANDLER(weft_pass_entry_barrier) {
  Method* method = method_in(pc);
  TAIL_CALL weft_jump_machine(as_pc(pass_entry_barrier(*method)), sp, locals, self, as_frame(method));
}

HANDLER(weft_resume_caller) {
  frame = linked_frame(sp);
  uint32_t result_slots = reinterpret_cast<InterpreterLink*>(sp)->result_slots;
  ++sp;
  push_slots(sp, reinterpret_cast<Slot>(pc), result_slots);
  locals = frame->locals();
  pc = frame->pc;
  NEXT(invoke_length(pc));
}

HANDLER(resume_with_monitor) {
  if (self->observer) self->observer->on_resumption(*self);
  if (self->pending_exception) GO_TO(throw_pending);
  sp = empty_stack(frame) - frame->stack_depth;
  locals = frame->locals();
  pc = frame->pc;
  if (!pc) RETURN_VALUE(0);  // From Object.wait0.
  // A synchronized method has yet to begin. No monitorenter can be at bci 0, as it takes an operand.
  NEXT(frame->bci() == 0 ? 0 : 1);
}

HANDLER(null_pointer) {
  save(self, frame, pc, empty_stack(frame));
  (void)throw_null_pointer(*self);
  GO_TO(throw_pending);
}

HANDLER(throw_pending) {
  sp = empty_stack(frame);
  save(self, frame, frame->pc, sp);
  self->poll();  // A handler can close a loop.
  int32_t handler = frame->pc ? find_handler(*self, *frame->method, frame->bci()) : -1;
  if (handler >= 0) {
    pc = frame->method->quick_code.load_relaxed() + handler;
    locals = frame->locals();
    push(sp, take_exception(*self));
    DISPATCH();
  }
  if (!unlock_frame(self, frame)) (void)throw_not_monitor_owner(*self);
  FrameLink caller = caller_of(frame);
  if (caller.is_interpreted()) TAIL_CALL throw_pending(pc, sp, locals, self, caller.interpreted());
  TAIL_CALL unwind_machine_frames(pc, caller.return_slot(), locals, self, frame);
}

HANDLER(unwind_machine_frames) {
  for (;;) {
    const auto* return_address = from_slot<const void*>(*sp);
    if (return_address == frame_transitions.return_to_native ||
        return_address == frame_transitions.return_to_continuation)
      TAIL_CALL weft_return_machine(nullptr, sp, locals, self, frame);
    if (return_address == frame_transitions.return_to_interpreter) {
      TAIL_CALL throw_pending(pc, sp, locals, self, linked_frame(sp + 1));
    }
    CompiledFrame compiled(sp);
    if (const void* pad = compiled.landing_pad()) TAIL_CALL weft_jump_machine(as_pc(pad), sp + 1, locals, self, frame);
    sp = compiled.caller().return_slot();
  }
}

}  // namespace weft::interpreter

namespace weft {

void resume_interpreter(Thread& self, InterpretedFrame* frame, Resume how) {
  using namespace interpreter;
  if (self.observer) self.observer->on_resumption(self);
  const uint8_t* pc = frame->pc + (how == Resume::kAfter ? invoke_length(frame->pc) : 0);
  weft_restart(pc, empty_stack(frame) - frame->stack_depth, frame->locals(), &self, frame,
               how == Resume::kThrow ? throw_pending : dispatch_instruction);
}

void unwind_to(Thread& self, FrameLink link) {
  if (link.is_interpreted()) resume_interpreter(self, link.interpreted(), Resume::kThrow);
  interpreter::weft_restart(nullptr, link.return_slot(), nullptr, &self, nullptr, interpreter::unwind_machine_frames);
}

}  // namespace weft
