// The frames of local references that native code opens with PushLocalFrame.
#pragma once

#include <utility>
#include <vector>

#include "threads/handles.h"

namespace weft {

// Where each open frame begins. Thread::jni_state points at those of the running native code, or is null.
using LocalFrames = std::vector<LocalHandles::Mark>;

// The local references of one call of a native method. They all die with it, whatever frames it leaves open.
class NativeCallScope {
 public:
  explicit NativeCallScope(Thread& self)
      : self_(self), handles_(self), outer_(std::exchange(self.jni_state, &frames_)) {}
  ~NativeCallScope() { self_.jni_state = outer_; }

 private:
  Thread& self_;
  HandleScope handles_;
  LocalFrames frames_;
  void* outer_;
};

}  // namespace weft
