// What a call of a native method means for a run.
#pragma once

#include <string_view>

#include "objects/frame.h"
#include "runtime/exploration/descriptors.h"

namespace weft::exploration {

struct NativeCall {
  enum class Kind : uint8_t {
    kHarmless,
    kInput,           // From the world outside, which no seed controls.
    kEffect,          // On that world.
    kOpen,            // An effect if the file is opened for writing, else input.
    kHalt,            // Ends the process.
    kCollect,         // System.gc().
    kAwaitCollector,  // Blocks until there are references to enqueue.
    kAwaitUnblock,    // Blocks until a virtual thread that has unmounted for a monitor can go on.
  };

  Kind kind = Kind::kHarmless;
  std::string_view subject = "";
  DescriptorUse use = DescriptorUse::kNone;
};

NativeCall classify_native_method(const Method& method);
// The input or the effect that a kOpen is, by the arguments in its frame.
NativeCall classify_open(InterpretedFrame& frame);

}  // namespace weft::exploration
