#pragma once

#include <span>
#include <vector>

#include "runtime/threading/thread_locks.h"
#include "runtime/threading/thread_object.h"

namespace weft {

// A platform or virtual thread at one moment. It holds Refs, and nothing keeps its methods loaded.
struct ThreadView {
  std::vector<Activation> activations{};
  Blocker blocker{};
  std::span<const Ref> lock_entries{};  // As in a LockStack.
  Ref carrier = nullptr;                // Of a mounted virtual thread.
};

}  // namespace weft
