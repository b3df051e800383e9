// A carrier's cache of stack maps. Decoding one costs many times more than freezing the frame that it describes.
#pragma once

#include <array>

#include "objects/compiled_code.h"
#include "objects/frame.h"

namespace weft {

// What all frames have in common that stand at one place in the code.
struct FrameShape {
  // For references that are spread over more slots than the mask has bits.
  static constexpr int16_t kScattered = INT16_MIN;

  const void* place = nullptr;
  // Bit i stands for slot `origin + i`, counted from the frame's header or return slot.
  uint64_t references = 0;
  CompiledCode* code = nullptr;  // Null for an interpreted frame.
  uint32_t slots = 0;            // From one return slot to the next; or the operands of an interpreted frame.
  int16_t origin = 0;
  bool is_marked = false;  // See CompiledFrame::mark().
};

// Nothing here reaches a safepoint. A result is good until the next call.
class FrameShapes {
 public:
  // Must come between the last safepoint and a look-up, as the addresses of code are reused.
  void forget_freed_code();

  // Both also wipe out the frame's mark, which would be wrong on any other stack; see gc/stack_summary.h.
  const FrameShape& of_compiled(Slot* return_slot) {
    const auto* place = from_slot<const void*>(*return_slot);
    if (place == deoptimize_on_return) [[unlikely]]
      return of_patched(return_slot);
    FrameShape& shape = entry_for(place);
    if (shape.place != place) [[unlikely]]
      describe_compiled(shape, place, return_slot);
    if (shape.is_marked) [[unlikely]]
      --*return_slot;
    return shape;
  }
  const FrameShape& of_interpreted(InterpretedFrame& frame) {
    frame.is_marked = 0;
    const void* place = frame.pc ? static_cast<const void*>(frame.pc) : frame.method;
    FrameShape& shape = entry_for(place);
    if (shape.place != place || shape.slots != frame.stack_depth) [[unlikely]]
      describe_interpreted(shape, place, frame);
    return shape;
  }

 private:
  static constexpr int kIndexBits = 10;

  FrameShape& entry_for(const void* place) {
    constexpr uint32_t kGoldenRatio = 0x9e37'79b9;
    return shapes_[static_cast<uint32_t>(reinterpret_cast<uintptr_t>(place)) * kGoldenRatio >> (32 - kIndexBits)];
  }
  const FrameShape& of_patched(Slot* return_slot);
  static void describe_compiled(FrameShape& shape, const void* place, Slot* return_slot);
  static void describe_interpreted(FrameShape& shape, const void* place, InterpretedFrame& frame);

  uint64_t frees_seen_ = 0;
  FrameShape patched_;
  std::array<FrameShape, size_t{1} << kIndexBits> shapes_;
};

}  // namespace weft
