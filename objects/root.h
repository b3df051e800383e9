// Reading a root that is not one of the current thread's own frame slots or local handles.
//
// A collector that moves objects beside the program updates such roots after its pause, not in it. They hold plain
// addresses, which is unambiguous because no evacuated memory is reused until all of them have been updated.
#pragma once

#include <atomic>

#include "memory_model/access_mode.h"
#include "objects/object.h"

namespace weft {

// Gives the present address of a root's object. It is set in a pause, and null again once no root is stale.
inline constinit std::atomic<Ref (*)(const Ref*)> load_stale_root = nullptr;

// For a Running thread. No safepoint.
[[gnu::always_inline]] inline Ref load_root(const Ref* root) {
  // Pairs with the release that clears it: whoever finds null finds the root updated.
  if (Ref(*slow_path)(const Ref*) = load_stale_root.load(std::memory_order_acquire)) [[unlikely]]
    return slow_path(root);
  // Pairs with update_root(): publishes the copy.
  return load<AccessMode::kAcquireRelease>(root);
}

// For the collector, where others may be reading.
inline void update_root(Ref* root, Ref object) {
  if (load<AccessMode::kPlain>(root) != object) store<AccessMode::kAcquireRelease>(root, object);
}

}  // namespace weft
