#include "threads/stack_walk.h"

#include <bit>

#include "objects/class.h"
#include "objects/reference_maps.h"
#include "threads/continuation_entry.h"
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
    } else if (address == frame_transitions.return_to_interpreter ||
               address == frame_transitions.return_to_continuation) {
      link_ = FrameLink(linked_frame(slot + 1));
    } else {
      return;
    }
  }
}

void walk_call_stack(Thread& thread, FrameLink newest, FunctionRef<bool(FrameLink)> visit,
                     const ContinuationEntry* last) {
  ContinuationEntry* entry = thread.continuation;
  while (entry && reinterpret_cast<uintptr_t>(entry) < std::bit_cast<uintptr_t>(newest)) entry = entry->outer;
  for (FrameIterator frames(newest); !frames.done(); frames.next()) {
    if (!entry || frames.link() != FrameLink(entry->frame())) {
      if (!visit(frames.link())) return;
    } else {
      if (!frozen_frame_visitor.load_relaxed()(entry->continuation(), visit) || entry->is_virtual_thread ||
          entry == last)
        return;
      entry = entry->outer;
    }
  }
}

FrameLink newest_platform_frame(Thread& thread) {
  ContinuationEntry* entry = virtual_thread_entry(thread);
  return entry ? FrameLink(entry->caller_return_slot()) : thread.last_frame;
}

bool visit_activations(FrameLink frame, FunctionRef<bool(Method&, uint32_t bci)> visit) {
  return frame.is_interpreted() ? visit(*frame.interpreted()->method, frame.interpreted()->bci())
                                : CompiledFrame(frame.return_slot()).visit_scopes(visit);
}

void walk_activations(Thread& thread, FunctionRef<bool(Method&, uint32_t bci)> visit) {
  walk_call_stack(thread, thread.last_frame, [&](FrameLink frame) { return visit_activations(frame, visit); });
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
    if (Ref object = root ? load_root(root) : nullptr) keep_alive(object);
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
