#include "threads/stack_walk.h"

#include <bit>

#include "objects/class.h"
#include "objects/reference_maps.h"
#include "threads/handles.h"

namespace weft {
namespace {

void visit_lock_stack(LockStack& locks, FunctionRef<void(Ref*)> visit) {
  for (Ref* entry = locks.base; entry != locks.top; entry++) {
    bool flag = LockStack::has_flag(*entry);
    *entry = LockStack::object_of(*entry);
    visit(entry);
    *entry = LockStack::entry_for(*entry, flag);
  }
}

}  // namespace

void FrameIterator::next() {
  link_ = link_.is_interpreted() ? caller_of(link_.interpreted()) : CompiledFrame(link_.return_slot()).caller();
  skip_transitions();
}

void FrameIterator::skip_transitions() {
  while (!link_.is_empty() && !link_.is_interpreted()) {
    Slot* slot = link_.return_slot();
    const void* address = reinterpret_cast<const void*>(*slot);
    if (address == frame_transitions.return_to_native) {
      link_ = std::bit_cast<FrameLink>(slot[1]);
    } else if (address == frame_transitions.return_to_interpreter) {
      auto* link = reinterpret_cast<InterpreterLink*>(slot + 1);
      link_ = FrameLink(reinterpret_cast<InterpretedFrame*>(reinterpret_cast<std::byte*>(link) + link->frame_distance));
    } else {
      return;
    }
  }
}

void walk_activations(Thread& thread, FunctionRef<bool(Method&, uint32_t bci)> visit) {
  for (FrameIterator frames(thread.last_frame); !frames.done(); frames.next()) {
    FrameLink link = frames.link();
    bool go_on = link.is_interpreted() ? visit(*link.interpreted()->method, link.interpreted()->bci())
                                       : CompiledFrame(link.return_slot()).visit_scopes(visit);
    if (!go_on) return;
  }
}

void visit_frame_roots(FrameLink frame, FunctionRef<void(Ref*)> visit) {
  if (frame.is_interpreted())
    visit_frame_references(*frame.interpreted(), visit);
  else
    CompiledFrame(frame.return_slot()).visit_references(visit);
}

void visit_thread_roots(Thread& thread, FunctionRef<void(Ref*)> visit) {
  for (FrameIterator frames(thread.last_frame); !frames.done(); frames.next()) visit_frame_roots(frames.link(), visit);
  visit_roots_outside_frames(thread, visit);
}

void visit_roots_outside_frames(Thread& thread, FunctionRef<void(Ref*)> visit) {
  for (Rooted* rooted = thread.newest_rooted; rooted; rooted = rooted->older()) visit(rooted->address());
  thread.local_handles->visit(visit);
  visit_lock_stack(thread.locks, visit);
  visit(&thread.pending_exception);
  visit(&thread.current_object);
  visit(&thread.carrier_object);
  visit(&thread.scoped_value_cache);
}

void visit_thread_code(Thread& thread, FunctionRef<void(Ref)> keep_alive) {
  auto keep_root = [&](Ref* root) {
    if (root && *root) keep_alive(*root);
  };
  auto keep_holder = [&](Method& method, uint32_t /*bci*/) {
    keep_root(method.holder->mirror_root);
    return true;
  };
  for (FrameIterator frames(thread.last_frame); !frames.done(); frames.next()) {
    if (frames.link().is_interpreted()) {
      keep_holder(*frames.link().interpreted()->method, 0);
    } else {
      CompiledFrame frame(frames.link().return_slot());
      frame.visit_scopes(keep_holder);
      frame.visit_constants(keep_root);
    }
  }
}

}  // namespace weft
