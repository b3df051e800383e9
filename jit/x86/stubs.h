// The machine code that all compiled methods share. It switches to the C stack and sets Thread::last_frame.
#pragma once

namespace weft::jit {

struct Stubs {
  // Calls the function in the scratch register with the thread and the arguments from rsi on. Keeps no register.
  // Unwinds if the function throws.
  const void* call_vm;
  // Jumped to, with a return address on top: throws the pending exception there.
  const void* unwind;
  // Called, and does not return.
  const void* deoptimize;

  // Slow paths. They keep all registers, saved below the return address for the collector and deoptimisation. The
  // scratch register holds the argument and then the result. The two that allocate deoptimise if that throws.
  const void* poll;
  const void* budget_spent;
  const void* new_instance;
  const void* new_array;  // The length is in the floating scratch register.
  const void* monitor_enter;
  const void* monitor_exit;  // Gives 0 if the thread is not the owner.

  // Slow paths of the collectors' barriers, which are no safepoints. The second argument is in the floating scratch
  // register.
  const void* note_store;      // The slot, and the value.
  const void* load_any_field;  // An object, and the address of a slot that may be its referent.
  const void* peek_any_field;  // The same, without keeping a referent alive.
  const void* load_colored;    // A slot.
  const void* load_root;       // A root; see objects/root.h.
  const void* observe;         // An ObservedSite.
};

// Generated at first use. Null if the code cache cannot hold them.
const Stubs* stubs();

}  // namespace weft::jit
