// How the rest of the VM reads a compiled frame.
#pragma once

#include "base/function_ref.h"
#include "objects/frame.h"

namespace weft {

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

 private:
  Slot* return_slot_;
  CompiledCode* code_;
  const void* site_;
};

}  // namespace weft
