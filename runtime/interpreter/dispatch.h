// What the interpreter's handlers share. Each bytecode has a handler, which ends by tail-calling the next, so the
// C stack never grows with Java calls, and a handler can hand the thread to machine code by a jump.
//
// The rules:
//   1. `sp` points at the top operand, or at the frame's header if there is none. Local i is locals[-i].
//   2. Before anything that can reach a safepoint, save() the frame with the operands that are to survive it, and
//      read them again afterwards.
//   3. No object with a destructor lives across a tail call.
#pragma once

#include <array>

#include "objects/class.h"
#include "objects/frame.h"
#include "objects/method_profile.h"
#include "runtime/interpreter/quick_code.h"
#include "threads/thread.h"

// preserve_none keeps these in r12, r13, r14, r15 and rdi, which transitions.cpp relies on.
#define HANDLER_PARAMETERS                                                                      \
  [[maybe_unused]] const uint8_t *pc, [[maybe_unused]] Slot *sp, [[maybe_unused]] Slot *locals, \
      [[maybe_unused]] Thread *self, [[maybe_unused]] InterpretedFrame *frame
#define HANDLER(name) __attribute__((preserve_none, noinline)) void name(HANDLER_PARAMETERS)
#define TAIL_CALL [[clang::musttail]] return
#define GO_TO(...) TAIL_CALL __VA_ARGS__(pc, sp, locals, self, frame)
#define DISPATCH() GO_TO(handlers[load_opcode(pc)])
#define NEXT(length) \
  do {               \
    pc += (length);  \
    DISPATCH();      \
  } while (false)

namespace weft::interpreter {

using Handler = void(__attribute__((preserve_none)) *)(HANDLER_PARAMETERS);

class HandlerTable {
 public:
  constexpr Handler operator[](uint8_t opcode) const { return handlers_[opcode]; }
  template <typename... Opcodes>
  constexpr void set(Handler handler, Opcodes... opcodes) {
    ((handlers_[static_cast<uint8_t>(opcodes)] = handler), ...);
  }

 private:
  std::array<Handler, 256> handlers_{};
};
// Changed only by observe_instructions().
[[gnu::visibility("hidden")]] extern HandlerTable handlers;

// Some handlers are passed something other than their usual parameter.
template <typename T>
const uint8_t* as_pc(T value) {
  return reinterpret_cast<const uint8_t*>(value);
}
inline Method* method_in(const uint8_t* pc) { return reinterpret_cast<Method*>(const_cast<uint8_t*>(pc)); }

inline Slot* empty_stack(InterpretedFrame* frame) { return reinterpret_cast<Slot*>(frame); }

inline void record_position(InterpretedFrame* frame, const uint8_t* pc, const Slot* sp) {
  frame->pc = pc;
  frame->stack_depth = static_cast<uint16_t>(empty_stack(frame) - sp);
  frame->is_marked = 0;
}
inline void save(Thread* self, InterpretedFrame* frame, const uint8_t* pc, const Slot* sp) {
  record_position(frame, pc, sp);
  self->last_frame = FrameLink(frame);
}

template <typename T>
inline constexpr int kSlotsOf = std::is_arithmetic_v<T> && sizeof(T) == 8 ? 2 : 1;

template <typename T>
[[gnu::always_inline]] inline T pop(Slot*& sp) {
  sp += kSlotsOf<T>;
  return from_slot<T>(sp[-1]);
}
template <typename T>
[[gnu::always_inline]] inline void push(Slot*& sp, T value) {
  sp[-1] = to_slot(value);
  sp -= kSlotsOf<T>;
}
// Needs one free slot even for void.
[[gnu::always_inline]] inline void push_slots(Slot*& sp, Slot value, uint32_t slots) {
  sp[-1] = value;
  sp -= slots;
}

// The constant-pool entry that a linked instruction names. Relaxed: acquiring the opcode made it visible.
template <typename T>
[[gnu::always_inline]] inline T* linked_entry(InterpretedFrame* frame, const uint8_t* pc) {
  return reinterpret_cast<T*>(frame->method->pool->resolved[read_u16(pc + 1)].load_relaxed());
}

// Null until the method is warm. Pairs with the release in profile_of().
inline MethodProfile* profile_in(InterpretedFrame* frame) { return frame->method->profile.load_acquire(); }
inline uint32_t bci_at(InterpretedFrame* frame, const uint8_t* pc) {
  return static_cast<uint32_t>(pc - frame->method->quick_code.load_relaxed());
}
[[gnu::always_inline]] inline void profile_operand(InterpretedFrame* frame, const uint8_t* pc, Ref object) {
  if (MethodProfile* profile = profile_in(frame)) profile->record_object(bci_at(frame, pc), object);
}

// Throws the pending exception in `frame`, at the position that it has saved.
HANDLER(throw_pending);
// Throws it in the caller of the frame whose return address is at `sp`.
HANDLER(unwind_machine_frames);
HANDLER(null_pointer);
// Goes on in `frame`, which was frozen while it waited for a monitor and now has it.
HANDLER(resume_with_monitor);
// Calls the method in `pc`, whose arguments start at `locals`. The caller is `frame`, which has recorded its
// position; or, if that is null, machine code with its return address just above `locals`.
HANDLER(call_method);

}  // namespace weft::interpreter
