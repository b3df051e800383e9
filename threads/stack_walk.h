// Walks the Java frames of the current thread, or of one that is stopped. Nothing here reaches a safepoint.
#pragma once

#include "base/function_ref.h"
#include "objects/compiled_frame.h"
#include "threads/thread.h"

namespace weft {

// Physical frames, newest first, across calls from C++.
class FrameIterator {
 public:
  explicit FrameIterator(FrameLink newest) : link_(newest) { skip_transitions(); }
  bool done() const { return link_.is_empty(); }
  FrameLink link() const { return link_; }  // Interpreted, or else the return slot of a CompiledFrame.
  void next();

 private:
  void skip_transitions();
  FrameLink link_;
};

// Method activations, inlined ones included, newest first, until `visit` returns false.
void walk_activations(Thread& thread, FunctionRef<bool(Method&, uint32_t bci)> visit);

// Every root of one thread, once each: frames, handles, held locks and its own members. Slots may hold null.
// `visit` updates a slot at once or never: it must not keep the address.
void visit_thread_roots(Thread& thread, FunctionRef<void(Ref*)> visit);
// The same, in parts.
void visit_frame_roots(FrameLink frame, FunctionRef<void(Ref*)> visit);
void visit_roots_outside_frames(Thread& thread, FunctionRef<void(Ref*)> visit);
// What the thread's frames keep loaded. Slots may repeat and are owned elsewhere, so this marks but does not update.
void visit_thread_code(Thread& thread, FunctionRef<void(Ref)> keep_alive);

}  // namespace weft
