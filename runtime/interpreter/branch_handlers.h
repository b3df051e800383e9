// Branches and switches, with the polls and on-stack replacement that backward ones carry.
#pragma once

#include <compare>

#include "runtime/compilation/tiering.h"
#include "runtime/interpreter/dispatch.h"
#include "runtime/interpreter/transitions.h"
#include "runtime/interpreter/value_handlers.h"

namespace weft::interpreter {

// Relaxed: a lost update only delays a compilation.
[[gnu::always_inline]] inline bool count_down(Shared<int32_t>& counter) {
  int32_t left = counter.load_relaxed() - 1;
  counter.store_relaxed(left);
  return left < 0;
}

inline InterpretedFrame* as_frame(Method* method) { return reinterpret_cast<InterpretedFrame*>(method); }

// Leaves, just below the arguments' place, what a return to `caller` from machine code needs.
inline Slot* push_interpreter_link(Slot* arguments, InterpretedFrame* caller, const Method& callee) {
  write_interpreter_link(arguments, caller, slots_of(callee.result_type));
  return arguments;
}

// `pc` is at the target.
[[gnu::cold]] inline HANDLER(attend_to_loop) {
  Method& method = *frame->method;
  save(self, frame, pc, sp);
  self->poll();
  if (method.loops_left.load_relaxed() >= 0) DISPATCH();
  if (sp != empty_stack(frame) || method.max_locals >= kMaxArgumentSlots) {
    method.loops_left.store_relaxed(initial_loop_count());
    DISPATCH();
  }
  const void* entry = on_hot_loop(*self, method, frame->bci());
  if (!entry) DISPATCH();

  for (int i = 0; i < method.max_locals; ++i) self->arguments[i] = locals[-i];
  self->arguments[method.max_locals] = to_slot(frame->locked);
  FrameLink caller = caller_of(frame);
  if (!caller.is_interpreted())
    TAIL_CALL weft_jump_machine(as_pc(entry), caller.return_slot(), locals, self, as_frame(&method));
  sp = push_interpreter_link(locals, caller.interpreted(), method);
  TAIL_CALL weft_call_machine(as_pc(entry), sp, locals, self, as_frame(&method));
}

#define JUMP(distance)                                                                                         \
  do {                                                                                                         \
    int32_t jump = (distance);                                                                                 \
    pc += jump;                                                                                                \
    if (jump <= 0 && (count_down(frame->method->loops_left) || self->poll_requested())) GO_TO(attend_to_loop); \
    DISPATCH();                                                                                                \
  } while (false)

inline HANDLER(jump_near) { JUMP(read_s16(pc + 1)); }
inline HANDLER(jump_far) { JUMP(read_s32(pc + 1)); }

using Relation = bool (*)(std::partial_ordering);

template <typename T, Relation kHolds, bool kAgainstZero>
HANDLER(branch_if) {
  T right = kAgainstZero ? T{} : pop<T>(sp);
  T left = pop<T>(sp);
  bool is_taken = kHolds(left <=> right);
  if (MethodProfile* profile = profile_in(frame)) profile->record_branch(bci_at(frame, pc), is_taken);
  if (is_taken) JUMP(read_s16(pc + 1));
  NEXT(3);
}

inline HANDLER(switch_on_key) {
  const uint8_t* code = frame->method->quick_code.load_relaxed();
  auto bci = static_cast<uint32_t>(pc - code);
  Switch cases(frame->method->code, bci);
  auto key = pop<int32_t>(sp);
  uint32_t index = 0;
  uint32_t count = cases.case_count();
  if (cases.is_table()) {
    index = static_cast<uint32_t>(java::subtract(key, cases.key(0)));
  } else {
    for (uint32_t end = count; index < end;) {
      uint32_t middle = (index + end) / 2;
      if (cases.key(middle) < key)
        index = middle + 1;
      else
        end = middle;
    }
  }
  if (index >= count || cases.key(index) != key) index = count;
  if (MethodProfile* profile = profile_in(frame)) profile->record_case(bci, index, count);
  uint32_t target = index < count ? cases.target(index) : cases.default_target();
  JUMP(static_cast<int32_t>(target - bci));
}

template <Relation... kRelations>
constexpr void add_int_branches(HandlerTable& table) {
  int count = 0;
  ((table.set(branch_if<int32_t, kRelations, true>, nth_after(Opcode::kIfeq, count)),
    table.set(branch_if<int32_t, kRelations, false>, nth_after(Opcode::kIfIcmpeq, count)), ++count),
   ...);
}

constexpr void add_branch_handlers(HandlerTable& table) {
  using enum Opcode;
  add_int_branches<std::is_eq, std::is_neq, std::is_lt, std::is_gteq, std::is_gt, std::is_lteq>(table);
  table.set(branch_if<Ref, std::is_eq, false>, kIfAcmpeq);
  table.set(branch_if<Ref, std::is_neq, false>, kIfAcmpne);
  table.set(branch_if<Ref, std::is_eq, true>, kIfNull);
  table.set(branch_if<Ref, std::is_neq, true>, kIfNonNull);
  table.set(jump_near, kGoto);
  table.set(jump_far, kGotoW);
  table.set(switch_on_key, kTableSwitch, kLookupSwitch);
}

}  // namespace weft::interpreter
