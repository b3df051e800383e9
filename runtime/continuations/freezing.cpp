#include "runtime/continuations/freezing.h"

#include <algorithm>
#include <vector>

#include "objects/loader_data.h"
#include "objects/site_encoding.h"
#include "runtime/compilation/installed_code.h"
#include "runtime/continuations/frame_shapes.h"
#include "runtime/continuations/stack_chunk.h"
#include "runtime/support/allocation.h"
#include "sync/unmounted.h"
#include "threads/attach.h"
#include "threads/handles.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

// A segment ends with the first frame that reaches its budget, which doubles from one to the next. A thread that
// yields again near the top of its stack thus copies little, and one that returns all the way stops rarely.
constexpr ptrdiff_t kFirstSegmentBudget = 16, kLastSegmentBudget = 256;
// Thawed frames alone count against the stack's limit, so this is what ends a recursion that keeps yielding.
constexpr size_t kMostFrozenStacks = 16, kMostFrozenWords = size_t{1} << 28;
constexpr ptrdiff_t kLinkSlots = 2;

// The constants of the code, which are weak in the code itself, and the class of its method.
Result<Ref> anchor_for(Thread& self, CompiledCode& code) {
  if (Ref anchor = find_anchor(code)) return anchor;
  size_t count = code.constants.size();
  Ref anchor = TRY(new_object_array(self, *object_class.if_loaded(), static_cast<int32_t>(count + 1)));
  for (size_t i = 0; i < count; ++i) store_element<Ref>(anchor, i, load_root(&code.constants[i]));
  store_element<Ref>(anchor, count, code.method->holder->mirror());
  return publish_anchor(code, anchor);
}

}  // namespace

// One for each thread that has yielded.
class Freezer {
 public:
  Result<bool> freeze(Thread& self, NewestFrame newest, ChunkSpace extra) {
    ContinuationEntry& entry = *self.continuation;
    if (!plan(entry, newest)) return false;
    ChunkSpace needed = {space_.words + extra.words, space_.references + extra.references};
    if (Ref tail = continuation_tail.get(entry.continuation()); tail && !lacks_anchors_) [[likely]] {
      if (StackChunk chunk(tail); chunk.suits(needed)) [[likely]] {
        copy_to(chunk, newest);
        return true;
      }
    }
    return allocate_and_freeze(self, newest, needed);
  }

 private:
  struct Segment {
    Slot *low, *high;
    uint32_t references_end, anchors_end;
    // If the segment ends between two interpreted frames, the callee. Its caller then needs an InterpreterLink.
    InterpretedFrame* severed;
  };

  [[gnu::noinline]] Result<bool> allocate_and_freeze(Thread& self, NewestFrame newest, ChunkSpace needed) {
    ContinuationEntry& entry = *self.continuation;
    Ref tail = continuation_tail.get(entry.continuation());
    size_t limit =
        std::min(kMostFrozenStacks * static_cast<size_t>(self.stack_base - self.stack_limit), kMostFrozenWords);
    if (tail && StackChunk(tail).total_words() + size_t{needed.words} > limit) return false;
    bool has_room = tail && StackChunk(tail).suits(needed);

    HandleScope kept(self);
    if (lacks_anchors_) {
      for (FrameIterator frames(self.last_frame); frames.link() != FrameLink(entry.frame()); frames.next()) {
        if (!frames.link().is_interpreted())
          kept.add(TRY(anchor_for(self, CompiledFrame(frames.link().return_slot()).code())));
      }
    } else {
      for (Ref anchor : anchors_) kept.add(anchor);
    }
    if (!has_room) TRY(StackChunk::make_room(self, entry, needed));
    // A safepoint moves objects and marks frames, but changes no count.
    plan(entry, newest);
    WEFT_ASSERT(!lacks_anchors_);
    StackChunk chunk(continuation_tail.get(entry.continuation()));
    copy_to(chunk, newest);
    return true;
  }

  // Divides the frames into segments and finds their references. False if a frame is too large.
  bool plan(ContinuationEntry& entry, NewestFrame newest) {
    shapes_.forget_freed_code();
    segments_.clear();
    references_.clear();
    anchors_.clear();
    lacks_anchors_ = false;
    space_.words = 0;
    Slot* slot = newest.return_slot;
    Slot* low = slot - (newest.has_saved_registers ? kReturnPosition : 0);
    ptrdiff_t budget = kFirstSegmentBudget + (slot - low);
    InterpretedFrame* frame = nullptr;  // The next frame, if the last was interpreted and called by the interpreter.
    const void* anchored = nullptr;
    while (slot != entry.return_slot()) {
      if (!frame && from_slot<const void*>(*slot) == frame_transitions.return_to_interpreter)
        frame = linked_frame(slot + 1);
      InterpretedFrame* callee = frame;
      if (frame) {
        const Method& method = *frame->method;
        if (size_t{method.max_locals} + method.max_stack > kLargestFrameSlots) return false;
        add_references(shapes_.of_interpreted(*frame), FrameLink(frame), reinterpret_cast<Slot*>(frame));
        const LoaderData* loader = method.holder->loader_data;
        if (!loader->is_immortal() && std::exchange(anchored, loader) != loader)
          anchors_.push_back(method.holder->mirror());
        slot = frame->locals() + 1;
        frame = frame->caller_distance != 0 ? caller_of(frame).interpreted() : nullptr;
      } else {
        const FrameShape& shape = shapes_.of_compiled(slot);
        if (shape.slots > kLargestFrameSlots) return false;
        add_references(shape, FrameLink(slot), slot);
        if (std::exchange(anchored, shape.code) != shape.code)
          lacks_anchors_ |= !anchors_.emplace_back(find_anchor(*shape.code));
        slot += shape.slots;
      }
      if (slot - low < budget && slot != entry.return_slot()) continue;
      segments_.push_back({low, slot, static_cast<uint32_t>(references_.size()), static_cast<uint32_t>(anchors_.size()),
                           frame ? callee : nullptr});
      space_.words += static_cast<uint32_t>(slot - low) + 1;
      low = frame ? slot - kLinkSlots : slot;
      budget = std::min(2 * budget, kLastSegmentBudget);
      anchored = nullptr;
    }
    space_.references = static_cast<uint32_t>(references_.size() + anchors_.size());
    return true;
  }

  [[gnu::always_inline]] void add_references(const FrameShape& shape, FrameLink frame, Slot* base) {
    if (shape.origin == FrameShape::kScattered) [[unlikely]]
      return add_scattered_references(frame);
    for (uint64_t bits = shape.references; bits != 0; bits &= bits - 1) {
      Slot* slot = base + shape.origin + std::countr_zero(bits);
      if (*slot != 0) references_.push_back(slot);
    }
  }

  [[gnu::noinline]] void add_scattered_references(FrameLink frame) {
    visit_frame_roots(frame, [&](Ref* slot) {
      if (*slot) references_.push_back(reinterpret_cast<Slot*>(slot));
    });
  }

  // Newest first, so that a link can be written over a callee that has been copied already.
  void copy_to(StackChunk& chunk, NewestFrame newest) const {
    chunk.used = {chunk.used.words + space_.words, chunk.used.references + space_.references};
    chunk.save();
    ChunkSpace next = chunk.used;
    uint32_t reference = 0, anchor = 0;
    auto kind = newest.has_saved_registers ? SegmentHeader::Kind::kFramesAndRegisters : SegmentHeader::Kind::kFrames;
    for (const Segment& segment : segments_) {
      SegmentHeader header = {static_cast<uint32_t>(segment.high - segment.low), SegmentHeader::kNoPosition,
                              static_cast<uint8_t>(segment.anchors_end - anchor),
                              std::exchange(kind, SegmentHeader::Kind::kFrames)};
      next.words -= header.words + 1;
      next.references -= segment.references_end - reference + header.anchors;
      InterpretedFrame* caller = segment.severed ? caller_of(segment.severed).interpreted() : nullptr;
      if (caller) segment.severed->caller_distance = 0;
      chunk.write_words(next.words, segment.low, header.words);

      uint32_t index = next.references;
      while (anchor < segment.anchors_end) chunk.set_reference(index++, anchors_[anchor++]);
      while (reference < segment.references_end) {
        Slot* slot = references_[reference++];
        auto position = static_cast<uint16_t>(slot - segment.low);
        chunk.set_reference(index++, from_slot<Ref>(*slot));
        chunk.set_word(next.words + position, std::exchange(header.last_reference, position));
      }
      chunk.set_word(next.words + header.words, std::bit_cast<Slot>(header));
      if (caller) push_return_to_interpreter(caller, slots_of(segment.severed->method->result_type));
    }
  }

  std::vector<Segment> segments_;  // Newest first.
  std::vector<Slot*> references_;
  std::vector<Ref> anchors_;
  bool lacks_anchors_ = false;
  ChunkSpace space_;
  FrameShapes shapes_;
};

namespace {

struct FreezerReaper : ThreadObserver {
  FreezerReaper() { add_thread_observer(*this); }
  void on_detach(Thread& thread) override { delete thread.freezer; }
};

[[gnu::noinline]] Freezer& create_freezer(Thread& self) {
  // Never destroyed: daemon threads outlive static destructors.
  [[maybe_unused]] static const auto* const kReaper = new FreezerReaper;
  return *(self.freezer = new Freezer);
}

uint32_t travelling_locks(const Thread& self) {
  return self.continuation->is_virtual_thread ? static_cast<uint32_t>(lock_count_of(self)) : 0;
}

}  // namespace

Result<bool> freeze_frames(Thread& self, NewestFrame newest, bool will_block) {
  uint32_t locks = travelling_locks(self);
  ChunkSpace extra = locks != 0 || will_block ? ChunkSpace{locks + 2, locks} : ChunkSpace{};
  Freezer& freezer = self.freezer ? *self.freezer : create_freezer(self);
  if (!TRY(freezer.freeze(self, newest, extra))) return false;
  self.last_frame = FrameLink(self.continuation->return_slot());
  return true;
}

void freeze_locks(Thread& self) {
  ContinuationEntry& entry = *self.continuation;
  uint32_t count = travelling_locks(self);
  if (count == 0 && !entry.blocked) return;
  if (count != 0) unbias_held_locks(self);
  StackChunk chunk(continuation_tail.get(entry.continuation()));
  for (Ref lock : std::span(self.locks.base, count)) {
    chunk.set_reference(chunk.used.references++, LockStack::object_of(lock));
    chunk.set_word(chunk.used.words++, LockStack::has_flag(lock));
  }
  self.locks.top = self.locks.base;
  chunk.set_word(chunk.used.words++, to_slot(entry.blocked));
  SegmentHeader header = {count + 1, SegmentHeader::kNoPosition, 0, SegmentHeader::Kind::kLocks};
  chunk.set_word(chunk.used.words++, std::bit_cast<Slot>(header));
  chunk.save();
}

}  // namespace weft
