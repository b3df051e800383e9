#include "runtime/continuations/freezing.h"

#include <algorithm>
#include <memory>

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
constexpr ptrdiff_t kFirstSegmentBudget = 24, kLastSegmentBudget = 256;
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

[[gnu::noinline]] Slot** list_scattered_references(FrameLink frame, Slot** list) {
  visit_frame_roots(frame, [&](Ref* slot) {
    if (*slot) *list++ = reinterpret_cast<Slot*>(slot);
  });
  return list;
}

// Appends the slots whose references are not null to `list`, and returns its end.
[[gnu::always_inline]] inline Slot** list_references(const FrameShape& shape, FrameLink frame, Slot* base,
                                                     Slot** list) {
  if (shape.origin == FrameShape::kScattered) [[unlikely]]
    return list_scattered_references(frame, list);
  Slot* origin = base + shape.origin;
  for (uint64_t bits = shape.references; bits != 0; bits &= bits - 1) {
    Slot* slot = origin + std::countr_zero(bits);
    if (*slot != 0) *list++ = slot;
  }
  return list;
}

}  // namespace

// One for each thread that has yielded.
class Freezer {
 public:
  [[gnu::always_inline]] Result<bool> freeze(Thread& self, NewestFrame newest, ChunkSpace extra) {
    ContinuationEntry& entry = *self.continuation;
    if (!plan(entry, newest)) return false;
    ChunkSpace needed = {words_needed_ + extra.words, references_needed_ + extra.references};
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
    Slot** references_end;
    Ref* anchors_end;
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
      for (Ref anchor : std::span(anchors_.get(), segments_end_[-1].anchors_end)) kept.add(anchor);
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
    Slot *slot = newest.return_slot, *const end = entry.return_slot();
    Slot* low = slot - (newest.has_saved_registers ? kReturnPosition : 0);
    if (static_cast<size_t>(end - low) > plannable_slots_) [[unlikely]]
      prepare_for(static_cast<size_t>(end - low));
    Segment* segment = segments_.get();
    Slot** reference = references_.get();
    Ref* anchor = anchors_.get();
    ptrdiff_t words = 0, budget = kFirstSegmentBudget + (slot - low);
    InterpretedFrame* frame = nullptr;  // The next frame, if the last was interpreted and called by the interpreter.
    const void* anchored = nullptr;
    lacks_anchors_ = false;
    while (slot != end) {
      if (!frame && from_slot<const void*>(*slot) == frame_transitions.return_to_interpreter)
        frame = linked_frame(slot + 1);
      InterpretedFrame* callee = frame;
      if (frame) {
        const Method& method = *frame->method;
        if (size_t{method.max_locals} + method.max_stack > kLargestFrameSlots) return false;
        reference = list_references(shapes_.of_interpreted(*frame), FrameLink(frame), reinterpret_cast<Slot*>(frame),
                                    reference);
        const LoaderData* loader = method.holder->loader_data;
        if (!loader->is_immortal() && std::exchange(anchored, loader) != loader) *anchor++ = method.holder->mirror();
        slot = frame->locals() + 1;
        frame = frame->caller_distance != 0 ? caller_of(frame).interpreted() : nullptr;
      } else {
        const FrameShape& shape = shapes_.of_compiled(slot);
        if (shape.slots > kLargestFrameSlots) return false;
        if (std::exchange(anchored, shape.code) != shape.code) {
          *anchor = find_anchor(*shape.code);
          if (!*anchor++) lacks_anchors_ = true;
        }
        // The frames of a recursion follow without another look-up, and without waiting for one to find the next.
        do {
          reference = list_references(shape, FrameLink(slot), slot, reference);
          slot += shape.slots;
        } while (from_slot<const void*>(*slot) == shape.place && !shape.is_marked && slot - low < budget);
      }
      if (slot - low < budget && slot != end) continue;
      *segment++ = {low, slot, reference, anchor, frame ? callee : nullptr};
      words += slot - low + 1;
      low = frame ? slot - kLinkSlots : slot;
      budget = std::min(2 * budget, kLastSegmentBudget);
      anchored = nullptr;
    }
    segments_end_ = segment;
    words_needed_ = static_cast<uint32_t>(words);
    references_needed_ = static_cast<uint32_t>((reference - references_.get()) + (anchor - anchors_.get()));
    return true;
  }

  [[gnu::noinline]] void prepare_for(size_t slots) {
    plannable_slots_ = std::bit_ceil(slots);
    segments_ = std::make_unique_for_overwrite<Segment[]>(plannable_slots_ / (kFirstSegmentBudget - kLinkSlots) + 1);
    references_ = std::make_unique_for_overwrite<Slot*[]>(plannable_slots_);
    anchors_ = std::make_unique_for_overwrite<Ref[]>(plannable_slots_);
  }

  // Newest first, so that a link can be written over a callee that has been copied already.
  [[gnu::always_inline]] void copy_to(StackChunk& chunk, NewestFrame newest) const {
    chunk.used = {chunk.used.words + words_needed_, chunk.used.references + references_needed_};
    chunk.save();
    size_t first_word = chunk.used.words, first_reference = chunk.used.references;
    Slot** reference = references_.get();
    Ref* anchor = anchors_.get();
    auto kind = newest.has_saved_registers ? SegmentHeader::Kind::kFramesAndRegisters : SegmentHeader::Kind::kFrames;
    for (const Segment& segment : std::span(segments_.get(), segments_end_)) {
      auto [low, high, references_end, anchors_end, severed] = segment;
      auto words = static_cast<uint32_t>(high - low);
      auto anchors = static_cast<uint8_t>(anchors_end - anchor);
      first_word -= words + 1;
      first_reference -= static_cast<size_t>(references_end - reference) + anchors;
      InterpretedFrame* caller = severed ? caller_of(severed).interpreted() : nullptr;
      if (caller) severed->caller_distance = 0;
      chunk.write_words(first_word, low, words);

      size_t index = first_reference;
      uint16_t last = SegmentHeader::kNoPosition;
      while (anchor != anchors_end) chunk.references.set(index++, *anchor++);
      for (; reference != references_end; ++reference) {
        auto position = static_cast<uint16_t>(*reference - low);
        chunk.references.set(index++, from_slot<Ref>(low[position]));
        chunk.set_word(first_word + position, std::exchange(last, position));
      }
      SegmentHeader header = {words, last, anchors, std::exchange(kind, SegmentHeader::Kind::kFrames)};
      chunk.set_word(first_word + words, std::bit_cast<Slot>(header));
      if (caller) push_return_to_interpreter(caller, slots_of(severed->method->result_type));
    }
    chunk.references.report_stores(first_reference, references_needed_);
  }

  // The plan. Its arrays are long enough for any frames of `plannable_slots_` slots.
  size_t plannable_slots_ = 0;
  std::unique_ptr<Segment[]> segments_;  // Newest first.
  Segment* segments_end_ = nullptr;
  std::unique_ptr<Slot*[]> references_;
  std::unique_ptr<Ref[]> anchors_;
  uint32_t words_needed_ = 0;
  bool lacks_anchors_ = false;
  uint32_t references_needed_ = 0;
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

}  // namespace

Result<bool> freeze_frames(Thread& self, NewestFrame newest, bool will_block) {
  uint32_t locks = self.continuation->is_virtual_thread ? static_cast<uint32_t>(lock_count_of(self)) : 0;
  ChunkSpace extra = locks != 0 || will_block ? ChunkSpace{locks + 2, locks} : ChunkSpace{};
  Freezer& freezer = self.freezer ? *self.freezer : create_freezer(self);
  if (!TRY(freezer.freeze(self, newest, extra))) return false;
  self.last_frame = FrameLink(self.continuation->return_slot());
  return true;
}

void freeze_locks(Thread& self) {
  ContinuationEntry& entry = *self.continuation;
  auto count = static_cast<uint32_t>(lock_count_of(self));
  unbias_held_locks(self);
  StackChunk chunk(continuation_tail.get(entry.continuation()));
  for (Ref lock : std::span(self.locks.base, count)) {
    chunk.references.set(chunk.used.references++, LockStack::object_of(lock));
    chunk.set_word(chunk.used.words++, LockStack::has_flag(lock));
  }
  chunk.references.report_stores(chunk.used.references - count, count);
  self.locks.top = self.locks.base;
  chunk.set_word(chunk.used.words++, to_slot(entry.blocked));
  SegmentHeader header = {count + 1, SegmentHeader::kNoPosition, 0, SegmentHeader::Kind::kLocks};
  chunk.set_word(chunk.used.words++, std::bit_cast<Slot>(header));
  chunk.save();
}

}  // namespace weft
