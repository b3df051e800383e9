// Keeps a blocked virtual thread and its monitor's object alive. There may be a million of those, and a pause visits
// every global handle, so they are elements of shared arrays, which it treats like any other part of the heap.
#pragma once

#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

struct WaiterRootPage;

// Any Running thread may use one. Only take() reaches a safepoint.
class WaiterRoots {
 public:
  // Two roots that hold null.
  static Result<WaiterRoots> take(Thread& self);
  void give_back() const;

  void set(Ref thread, Ref object) const;
  Ref thread() const;
  Ref object() const;

 private:
  WaiterRootPage* page_ = nullptr;
  size_t seat_ = 0;
};

}  // namespace weft
