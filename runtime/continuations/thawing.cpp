#include "runtime/continuations/thawing.h"

#include "objects/site_encoding.h"
#include "runtime/compilation/installed_code.h"
#include "runtime/continuations/stack_chunk.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

// Takes the newest segment off `chunk`, without saving that, and puts it just below `end`. A reference that stayed
// behind would keep its object alive after the frame has dropped it.
template <bool kClears>
[[gnu::always_inline]] inline NewestFrame pop_segment(StackChunk& chunk, SegmentHeader header, Slot* end) {
  Slot* low = end - header.words;
  chunk.used.words -= header.words + 1;
  chunk.read_words(chunk.used.words, low, header.words);
  for (size_t position = header.last_reference; position != SegmentHeader::kNoPosition;) {
    low[position] = to_slot(chunk.references.get(--chunk.used.references));
    position = chunk.word(chunk.used.words + position);
    if constexpr (kClears) chunk.references.set(chunk.used.references, nullptr);
  }
  for (int i = 0; i < header.anchors; ++i) {
    --chunk.used.references;
    if constexpr (kClears) chunk.references.set(chunk.used.references, nullptr);
  }
  bool has_registers = header.kind == SegmentHeader::Kind::kFramesAndRegisters;
  return {low + (has_registers ? kReturnPosition : 0), has_registers};
}

// Frozen frames have missed whatever handshakes and collections did to the frames on stacks.
void catch_up_with_code(Slot* slot, const Slot* end) {
  Slot known_address = 0;
  size_t known_slots = 0;
  while (slot != end) {
    if (*slot == known_address) {
      slot += known_slots;
    } else if (from_slot<const void*>(*slot) == frame_transitions.return_to_interpreter) {
      InterpretedFrame* frame = linked_frame(slot + 1);
      while (frame->caller_distance != 0) frame = caller_of(frame).interpreted();
      slot = frame->locals() + 1;
    } else {
      const auto* address = from_slot<const std::byte*>(*slot);
      bool is_patched = address == deoptimize_on_return;
      CompiledCode& code = is_patched ? CompiledFrame(slot).code() : *CompiledCode::containing(address - 1);
      if (!admit_thawed_frame(code)) {
        CompiledFrame(slot).patch_for_deoptimization();
      } else if (!is_patched) {
        known_address = *slot;
        known_slots = 1 + code.frame_slots;
      }
      slot += 1 + code.frame_slots;
    }
  }
}

// A mark that came along from another stack would make a pause skip frames; see gc/stack_summary.h.
[[maybe_unused]] bool has_marked_frame(NewestFrame newest, ContinuationEntry& entry) {
  for (FrameIterator frames{FrameLink(newest.return_slot)}; frames.link() != FrameLink(entry.frame()); frames.next()) {
    FrameLink link = frames.link();
    if (link.is_interpreted() ? link.interpreted()->is_marked : CompiledFrame(link.return_slot()).is_marked())
      return true;
  }
  return false;
}

// Takes the kLocks segment off `chunk`, without saving that.
template <typename Visit>
BlockedThread* pop_locks(StackChunk& chunk, SegmentHeader header, Visit&& visit) {
  uint32_t count = header.words - 1;
  chunk.used = {chunk.used.words - header.words - 1, chunk.used.references - count};
  for (uint32_t i = 0; i < count; ++i)
    visit(LockStack::entry_for(chunk.references.get(chunk.used.references + i), chunk.word(chunk.used.words + i) != 0));
  return from_slot<BlockedThread*>(chunk.word(chunk.used.words + count));
}

[[gnu::noinline]] void thaw_locks(Thread& self, Ref tail) {
  StackChunk chunk(tail);
  uint32_t end = chunk.used.references;
  self.continuation->blocked = pop_locks(chunk, chunk.newest_header(), [&](Ref lock) {
    if (self.locks.top == self.locks.end) self.locks.grow();
    *self.locks.top++ = lock;
  });
  for (uint32_t i = chunk.used.references; i < end; ++i) chunk.references.set(i, nullptr);
  chunk.save();
}

}  // namespace

NewestFrame thaw_frames(Thread& self) {
  ContinuationEntry& entry = *self.continuation;
  Ref tail = continuation_tail.get(entry.continuation());
  if (!tail) return {};
  StackChunk chunk(tail);
  if (chunk.is_empty()) [[unlikely]] {
    if (chunk.total_words() == 0) return {};
    continuation_tail.set(entry.continuation(), chunk.parent());
    return thaw_frames(self);
  }
  SegmentHeader header = chunk.newest_header();
  if (header.kind == SegmentHeader::Kind::kLocks) [[unlikely]] {
    thaw_locks(self, tail);
    return entry.blocked ? NewestFrame{} : thaw_frames(self);
  }
  NewestFrame newest = pop_segment<true>(chunk, header, entry.return_slot());
  chunk.save();
  WEFT_ASSERT(!has_marked_frame(newest, entry));
  if (header.anchors != 0) catch_up_with_code(newest.return_slot, entry.return_slot());
  return newest;
}

bool visit_frozen_frames(Ref continuation, FunctionRef<bool(FrameLink)> visit) {
  std::vector<Slot> copy;
  for (Ref object = continuation_tail.get(continuation); object; object = StackChunk(object).parent()) {
    for (StackChunk chunk(object); !chunk.is_empty();) {
      SegmentHeader header = chunk.newest_header();
      if (header.kind == SegmentHeader::Kind::kLocks) {
        pop_locks(chunk, header, [](Ref) {});
        continue;
      }
      // Closed as the oldest frames of a thread are.
      copy.assign(header.words + 2, 0);
      copy[header.words] = to_slot(frame_transitions.return_to_native);
      FrameLink newest(pop_segment<false>(chunk, header, &copy[header.words]).return_slot);
      for (FrameIterator frames(newest); !frames.done(); frames.next()) {
        if (!visit(frames.link())) return false;
      }
    }
  }
  return true;
}

FrozenLocks frozen_locks_of(Ref continuation) {
  FrozenLocks locks;
  Ref tail = continuation_tail.get(continuation);
  if (!tail) return locks;
  StackChunk chunk(tail);
  if (!chunk.is_empty() && chunk.newest_header().kind == SegmentHeader::Kind::kLocks)
    locks.blocked = pop_locks(chunk, chunk.newest_header(), [&](Ref lock) { locks.entries.push_back(lock); });
  return locks;
}

}  // namespace weft
