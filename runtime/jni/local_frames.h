// The local references of a call of a native method. They all die with it, whatever frames it leaves open.
//
// Many native methods never enter the VM, so a call's scope opens only when it does. Thread::jni_state is one of:
//   a NativeCallScope* with kUnopenedScope   the running native code has not entered the VM yet
//   null or a LocalFrames*                   it has, or the thread is in no native method
#pragma once

#include <utility>
#include <vector>

#include "threads/handles.h"

namespace weft {

// Where each frame begins that native code has opened with PushLocalFrame.
using LocalFrames = std::vector<LocalHandles::Mark>;

inline constexpr uintptr_t kUnopenedScope = 1;

// Call stubs begin one, and end an unopened one, in line.
struct NativeCallScope {
  void begin(Thread& self) { outer = std::exchange(self.jni_state, from_slot<void*>(to_slot(this) | kUnopenedScope)); }

  // Whenever native code enters the VM.
  static void open(Thread& self) {
    if (!(to_slot(self.jni_state) & kUnopenedScope)) return;
    Slot scope = to_slot(std::exchange(self.jni_state, nullptr)) - kUnopenedScope;
    from_slot<NativeCallScope*>(scope)->mark = self.local_handles->mark();
  }

  void end(Thread& self) const {
    void* state = std::exchange(self.jni_state, outer);
    if (to_slot(state) & kUnopenedScope) return;
    delete static_cast<LocalFrames*>(state);
    self.local_handles->release_to(mark);
  }

  void* outer;
  LocalHandles::Mark mark;
};

}  // namespace weft
