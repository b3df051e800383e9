#include "runtime/continuations/frame_shapes.h"

#include <algorithm>
#include <limits>

#include "objects/loader_data.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

void map_references(FrameShape& shape, FrameLink frame, const void* base) {
  auto position_of = [&](const Ref* slot) { return slot - static_cast<const Ref*>(base); };
  ptrdiff_t lowest = PTRDIFF_MAX, highest = PTRDIFF_MIN;
  visit_frame_roots(frame, [&](Ref* slot) {
    lowest = std::min(lowest, position_of(slot));
    highest = std::max(highest, position_of(slot));
  });
  if (lowest > highest) return;
  if (highest - lowest >= std::numeric_limits<uint64_t>::digits || lowest <= INT16_MIN || lowest > INT16_MAX) {
    shape.origin = FrameShape::kScattered;
    return;
  }
  shape.origin = static_cast<int16_t>(lowest);
  visit_frame_roots(frame, [&](Ref* slot) { shape.references |= uint64_t{1} << (position_of(slot) - lowest); });
}

}  // namespace

void FrameShapes::forget_freed_code() {
  uint64_t frees = CompiledCode::destructions() + LoaderData::unloadings();
  if (frees == frees_seen_) return;
  frees_seen_ = frees;
  shapes_.fill({});
}

const FrameShape& FrameShapes::of_patched(Slot* return_slot) {
  describe_compiled(patched_, nullptr, return_slot);
  return patched_;
}

void FrameShapes::describe_compiled(FrameShape& shape, const void* place, Slot* return_slot) {
  CompiledFrame frame(return_slot);
  shape = {.place = place,
           .code = &frame.code(),
           .slots = static_cast<uint32_t>(frame.caller().return_slot() - return_slot),
           .is_marked = frame.is_marked()};
  map_references(shape, FrameLink(return_slot), return_slot);
}

void FrameShapes::describe_interpreted(FrameShape& shape, const void* place, InterpretedFrame& frame) {
  shape = {.place = place, .slots = frame.stack_depth};
  map_references(shape, FrameLink(&frame), &frame);
}

}  // namespace weft
