// How the rest of the VM reads a compiled frame.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "objects/frame.h"

namespace weft {

struct CallSite;

// The contents of one interpreted frame that a compiled frame stands for. Without a method, those of an object that was
// never allocated; see jit::FrameState::is_object.
struct Scope {
  struct EliminatedValue {
    uint32_t position, object_number;
  };

  Method* method;
  uint32_t bci;
  uint32_t local_count;
  bool is_in_call;
  Ref locked;
  std::vector<Slot> values;                 // The locals, then the operands from the bottom. Dead ones are 0.
  std::vector<EliminatedValue> eliminated;  // Which of the values stand for such objects. They are 0 as well. The
                                            // position after the last is `locked`.
};

class CompiledFrame {
 public:
  // `return_slot` holds an address in compiled code, or what deoptimisation has put in its place.
  explicit CompiledFrame(Slot* return_slot);

  CompiledCode& code() const { return *code_; }
  Slot* return_slot() const { return return_slot_; }
  FrameLink caller() const;
  // The methods in progress, innermost first, until `visit` returns false. Returns whether it got through all.
  bool visit_scopes(FunctionRef<bool(Method&, uint32_t bci)> visit) const;
  void visit_references(FunctionRef<void(Ref*)> visit) const;
  // The constants of the code. They are weak unless a frame runs it, and keep every inlined method's class loaded.
  void visit_constants(FunctionRef<void(Ref*)> visit) const;
  // Where to continue when the call in progress throws, or null if the frame is simply dropped. It is entered with rsp
  // just above `return_slot` and the exception still pending in the thread.
  const void* landing_pad() const;

  // Makes the call in progress return, or throw, into deoptimisation. The thread is stopped or is the current one.
  // Does nothing the second time.
  void patch_for_deoptimization();
  bool is_patched() const;

  // A mark lasts until the frame runs again: it is the return address, moved past the one-byte no-op that follows a
  // Java call. False if the frame is at any other kind of site.
  bool mark();
  bool is_marked() const;

  // These three are for deoptimisation, which is entered with all registers saved.
  // Outermost first, and then the objects. The references in them are not roots.
  std::vector<Scope> read_scopes() const;
  // What the call in progress has returned.
  Slot call_result() const;
  // That of the guard that failed, or kNoReason.
  uint16_t reason() const;

 private:
  Slot* return_slot_;
  CompiledCode* code_;
  const CallSite* site_;
};

}  // namespace weft
