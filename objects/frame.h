// The Java stack and the calling convention, shared by interpreted and compiled code.
//
// Each thread has a Java stack, growing down, apart from its C stack. Compiled code runs with rsp on it, at no
// particular alignment. The interpreter and all other C++ run on the C stack, below Thread::c_stack_top.
//
// A machine call is `call [rax + Method::entry]`, with the Thread in r15 and the Method in rax. Argument slot i (the
// receiver is slot 0; a long or double takes two, see Slot) is in the i-th of rdi, rsi, rdx, rcx, r8, r9, r10, r11,
// and from slot 8 on in Thread::arguments[i]. The callee takes them before its first safepoint. Floating-point values
// travel as their bits. The result comes back in rax, with boolean, byte, char and short widened to int. Only r15 and
// rsp survive a call. No argument lies in the caller's frame, so frames have a fixed size and can be moved or replaced.
//
// A frame is found from the frame it called, through a FrameLink. Above a return address lies:
//   return_to_native        the FrameLink to the Java frames that called into C++, or an empty one
//   return_to_interpreter   an InterpreterLink
//   return_to_continuation  the same, in a ContinuationEntry
//   anything else           a compiled frame; see objects/compiled_code.h
#pragma once

#include "objects/method.h"

namespace weft {

inline constexpr uint32_t kArgumentRegisters = 8;
// The size of Thread::arguments. On-stack replacement passes a frame's locals there.
inline constexpr uint32_t kMaxArgumentSlots = 320;
// Compiled code may keep this many slots of saved registers below the return address of a call into the VM.
inline constexpr uint32_t kSavedRegisterSlots = 34;

// From high addresses to low: local 0, the other locals, this header, the operand stack. The arguments on an
// interpreted caller's operand stack become the first locals in place. Native and builtin methods have such frames too.
struct InterpretedFrame {
  Method* method;
  const uint8_t* pc;  // In Method::quick_code, at the instruction being executed; null without bytecode.
  Ref locked;         // What a synchronized method has locked, else null.
  // Bytes up to an interpreted caller's header, or 0 if a return address lies just above local 0.
  uint32_t caller_distance;
  // The operand slots that this frame still owns: the bottom part of the stack as it was before the instruction at pc.
  // During a call that excludes the arguments. Like pc, it is valid only while the frame is not running.
  uint16_t stack_depth;
  // See gc/stack_summary.h. Written as zero with each stack_depth; as wide as that, so that the two are one store.
  uint16_t is_marked = 0;

  Slot* locals() { return reinterpret_cast<Slot*>(this + 1) + method->max_locals - 1; }  // Local i is locals()[-i].
  Slot* stack() { return reinterpret_cast<Slot*>(this) - 1; }                            // Operand i is stack()[-i].
  uint32_t bci() const { return pc ? static_cast<uint32_t>(pc - method->quick_code.load_relaxed()) : 0; }
};

// Pushed when the interpreter calls machine code.
struct InterpreterLink {
  uint32_t frame_distance;  // Bytes up to the caller's header.
  uint32_t result_slots;
};

// Names a frame that is not running: an interpreted one by its header, any other by the slot with its return address.
class FrameLink {
 public:
  constexpr FrameLink() = default;
  explicit FrameLink(InterpretedFrame* frame) : bits_(reinterpret_cast<uintptr_t>(frame) | 1) {}
  // Compiled code stores rsp as it is.
  explicit FrameLink(Slot* return_slot) : bits_(reinterpret_cast<uintptr_t>(return_slot)) {}

  bool operator==(const FrameLink&) const = default;
  bool is_empty() const { return bits_ == 0; }
  bool is_interpreted() const { return bits_ & 1; }
  InterpretedFrame* interpreted() const { return reinterpret_cast<InterpretedFrame*>(bits_ - 1); }
  Slot* return_slot() const { return reinterpret_cast<Slot*>(bits_); }

 private:
  uintptr_t bits_ = 0;
};

inline FrameLink caller_of(InterpretedFrame* frame) {
  if (frame->caller_distance == 0) return FrameLink(frame->locals() + 1);
  return FrameLink(reinterpret_cast<InterpretedFrame*>(reinterpret_cast<uintptr_t>(frame) + frame->caller_distance));
}

// Labels in the interpreter's machine code, filled in when the VM loads.
struct FrameTransitions {
  const void* enter_interpreter;  // The entry of a method that is not compiled.
  const void* return_to_interpreter;
  const void* return_to_native;
  const void* enter_through_barrier;  // The entry of a compiled method that has not run since a marking began.
  const void* return_to_continuation;
};
inline constinit FrameTransitions frame_transitions{};

// Both of these take the slot of an InterpreterLink.
inline InterpretedFrame* linked_frame(Slot* link) {
  return reinterpret_cast<InterpretedFrame*>(link +
                                             reinterpret_cast<InterpreterLink*>(link)->frame_distance / sizeof(Slot));
}
inline void write_interpreter_link(Slot* link, InterpretedFrame* caller, uint32_t result_slots) {
  *reinterpret_cast<InterpreterLink*>(link) = {
      static_cast<uint32_t>((reinterpret_cast<Slot*>(caller) - link) * sizeof(Slot)), result_slots};
}

}  // namespace weft
