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

// Set before any continuation is mounted; see visit_frozen_frames(). Relaxed: a mount publishes it.
inline constinit Shared<bool (*)(Ref continuation, FunctionRef<bool(FrameLink)> visit)> frozen_frame_visitor;

// The calls in progress as the program sees them, from `newest` on, until `visit` returns false: with copies of the
// frames that are still frozen, and without those of the carrier under a virtual thread, or any under `last`.
void walk_call_stack(Thread& thread, FrameLink newest, FunctionRef<bool(FrameLink)> visit,
                     const ContinuationEntry* last = nullptr);
// Where the frames of the platform thread itself begin.
FrameLink newest_platform_frame(Thread& thread);

// Method activations, inlined ones included, newest first, until `visit` returns false: of one frame, which returns
// whether it got through all, or of the whole call stack.
bool visit_activations(FrameLink frame, FunctionRef<bool(Method&, uint32_t bci)> visit);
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
